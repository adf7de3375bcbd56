use super::{Object, Scene};
use crate::error::{Error, Flaw, Result};
use crate::shape::origin_for;
use glam::DVec3;

/// Collects the objects of a [`Scene`].
///
/// ```
/// use secant::{Mesh, Scene};
///
/// let plot = [[600000.0, 5000000.0, 10.0], [600001.0, 5000000.0, 10.0], [600000.0, 5000000.1, 10.0]];
/// let scene = Scene::builder()
///     .object(Mesh::from_f64(plot, [[0, 1, 2]])?)
///     .origin([600000.0, 5000000.0, 0.0])
///     .build()?;
/// assert_eq!(scene.triangle(0, 0).unwrap().c.y, 0.1);
/// # Ok::<(), secant::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct SceneBuilder {
    objects: Vec<Object>,
    origin: Option<DVec3>,
}

impl SceneBuilder {
    /// Adds the next object.
    pub fn object(mut self, object: impl Into<Object>) -> Self {
        self.objects.push(object.into());
        self
    }

    /// Sets the [origin](Scene::origin), in place of the automatic choice.
    pub fn origin(mut self, origin: impl Into<DVec3>) -> Self {
        self.origin = Some(origin.into());
        self
    }

    /// Builds the trees, on the threads of the current rayon pool.
    pub fn build(mut self) -> Result<Scene> {
        Object::build_models(&mut self.objects);
        let origin = self.origin.unwrap_or_else(|| self.automatic_origin());
        if let Some(flaw) = Flaw::in_coordinates("scene origin", origin) {
            return Err(Error::Setting(flaw));
        }
        let mut edit = Scene::empty(origin, fearless_simd::Level::new()).edit();
        for object in self.objects {
            edit.add(object)?;
        }
        edit.commit()
    }

    fn automatic_origin(&self) -> DVec3 {
        if !self.objects.iter().any(Object::is_f64) {
            return DVec3::ZERO;
        }
        origin_for(self.objects.iter().filter_map(Object::extent).flatten())
    }
}
