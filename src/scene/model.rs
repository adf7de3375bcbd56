use super::mesh::{Topology, Vertices};
use super::{Geometry, MAX_PRIMITIVES, Mesh};
use crate::error::{Error, Result};
use crate::shape::Triangle;
use fearless_simd::Level;
use glam::DVec3;
use std::sync::{Arc, OnceLock};

/// A mesh with its tree, for any number of instances in any number of scenes. A clone shares it.
///
/// ```
/// use secant::glam::{Affine3A, Vec3};
/// use secant::{Engine, Model, Object, Ray, Scene, sample};
///
/// let cube = Model::new(sample::cube(1.0))?;
/// let at = |x| Object::instance(&cube, Affine3A::from_translation(Vec3::X * x));
/// let scene = Scene::new([at(0.0), at(2.0), at(4.0)])?;
/// let hits = Engine::new().closest_hits(&scene, &[Ray::new([2.5, 0.5, 9.0], [0.0, 0.0, -1.0])])?;
/// assert_eq!((hits[0].object, hits[0].t), (1, 8.0));
/// # Ok::<(), secant::Error>(())
/// ```
#[derive(Clone)]
pub struct Model(pub(crate) Arc<ModelContent>);

pub(crate) struct ModelContent {
    pub geometry: Geometry,
    pub(super) topology: Arc<Topology>,
    /// The point that its vertices are measured from.
    pub(super) origin: DVec3,
    pub(super) is_f64: bool,
}

impl Model {
    /// Builds the tree, on the threads of the current rayon pool.
    pub fn new(mesh: Mesh) -> Result<Model> {
        Error::check_limit("triangles", mesh.triangles().len(), MAX_PRIMITIVES)?;
        let is_f64 = mesh.is_f64();
        let origin = if is_f64 { crate::shape::origin_for(mesh.corners()) } else { DVec3::ZERO };
        let topology = mesh.topology.clone();
        let vertices = mesh.vertices.localize(&topology, origin)?;
        let triangle = |id| topology.triangle(&vertices, id);
        Ok(Self::build(topology.clone(), Level::new(), origin, is_f64, triangle))
    }

    pub(super) fn build(
        topology: Arc<Topology>,
        level: Level,
        origin: DVec3,
        is_f64: bool,
        triangle: impl Fn(u32) -> Triangle + Sync,
    ) -> Model {
        let geometry = Geometry::build(topology.triangles.len(), level, false, triangle);
        Model(Arc::new(ModelContent { geometry, topology, origin, is_f64 }))
    }

    /// The same triangles between other vertices, of which there must be as many. The tree is kept,
    /// which is far quicker than building one, unless that makes it poor.
    pub fn refit(&self, vertices: impl Into<Vertices>) -> Result<Model> {
        let ModelContent { geometry, topology, origin, is_f64 } = &*self.0;
        let vertices = vertices.into().localize(topology, *origin)?;
        let geometry = geometry.refit_mesh(topology, &vertices);
        Ok(Model(Arc::new(ModelContent {
            geometry,
            topology: topology.clone(),
            origin: *origin,
            is_f64: *is_f64,
        })))
    }

    /// The number of triangles.
    pub fn triangle_count(&self) -> usize {
        self.0.geometry.len()
    }

    /// Tells models apart for as long as they live.
    pub(crate) fn address(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }
}

impl std::fmt::Debug for Model {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Model").field("triangles", &self.triangle_count()).finish()
    }
}

/// A mesh whose tree is built with the first scene that needs it, as a loader's is.
#[derive(Debug)]
pub(crate) struct LazyModel {
    pub(super) mesh: Mesh,
    model: OnceLock<Model>,
}

impl LazyModel {
    #[cfg(feature = "io")]
    pub fn new(mesh: Mesh) -> Arc<Self> {
        Arc::new(LazyModel { mesh, model: OnceLock::new() })
    }

    /// It holds no lock while it builds, as the thread may take up other work meanwhile.
    pub(super) fn get(&self) -> Result<Model> {
        if let Some(model) = self.model.get() {
            return Ok(model.clone());
        }
        let built = Model::new(self.mesh.clone())?;
        Ok(self.model.get_or_init(|| built).clone())
    }
}
