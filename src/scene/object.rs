use super::instances::Instance;
use super::piece::{Piece, Shapes};
use super::{Kind, LazyModel, Mesh, Model, Stored, for_kind};
use crate::error::{Error, Result};
use crate::shape::sealed::Fields;
use crate::shape::{Aabb, Disk, Plane, Shape, Sphere, Transform};
use glam::DVec3;
use rayon::prelude::*;
use std::sync::Arc;

/// What a scene is made of: a mesh, an instance, or a table of shapes.
///
/// A [`Mesh`] becomes one with `into`, and so does a `Vec` of spheres, boxes, disks or planes.
///
/// ```
/// use secant::{Object, Plane, Scene, Sphere, sample};
///
/// let scene = Scene::builder()
///     .object(sample::knot(64))
///     .object(vec![Plane::new([0.0, 1.0, 0.0], 2.0)])
///     .object(Object::from(vec![Sphere::new([0.0, 3.0, 0.0], 0.5)]).with_mask(0b10))
///     .build()?;
/// assert_eq!(scene.object_count(), 3);
/// # Ok::<(), secant::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Object {
    form: Form,
    pub(super) mask: u32,
}

#[derive(Clone, Debug)]
enum Form {
    Mesh(Mesh),
    Instance(Model, Box<Transform>),
    #[cfg_attr(not(feature = "io"), expect(dead_code))]
    LazyInstance(Arc<LazyModel>, Box<Transform>),
    Table(Kind, Vec<f32>),
    WideTable(Kind, Vec<f64>),
}

/// A shape that a scene takes in tables: [`Sphere`], [`Aabb`], [`Disk`] or [`Plane`].
pub trait Tabled: Shape + sealed::Tabled {}

mod sealed {
    pub trait Tabled {
        /// Its position in `Kind::ALL`.
        const KIND_INDEX: usize;
    }
}

macro_rules! tabled {
    ($($shape:ty),*) => {$(
        impl Tabled for $shape {}
        impl sealed::Tabled for $shape {
            const KIND_INDEX: usize = <$shape>::KIND as usize;
        }
    )*};
}
tabled!(Sphere, Aabb, Disk, Plane);

impl From<Mesh> for Object {
    fn from(mesh: Mesh) -> Self {
        Object::of(Form::Mesh(mesh))
    }
}

impl<T: Tabled> From<Vec<T>> for Object {
    fn from(shapes: Vec<T>) -> Self {
        Object::of(Form::Table(Kind::ALL[T::KIND_INDEX], bytemuck::cast_vec(shapes)))
    }
}

impl Object {
    fn of(form: Form) -> Object {
        Object { form, mask: u32::MAX }
    }

    /// A model under a matrix, which is applied exactly. It may mirror and scale unevenly.
    pub fn instance(model: &Model, matrix: impl Into<Transform>) -> Object {
        Object::of(Form::Instance(model.clone(), matrix.into().into()))
    }

    #[cfg(feature = "io")]
    pub(crate) fn lazy_instance(model: Arc<LazyModel>, matrix: impl Into<Transform>) -> Object {
        Object::of(Form::LazyInstance(model, matrix.into().into()))
    }

    /// Builds the trees that loaders have left for later, side by side. One that fails does so again
    /// when its object is added.
    pub(super) fn build_models(objects: &mut [Object]) {
        let lazy = objects.iter().filter_map(|object| match &object.form {
            Form::LazyInstance(model, _) => Some((Arc::as_ptr(model).addr(), model.clone())),
            _ => None,
        });
        lazy.collect::<std::collections::HashMap<_, _>>()
            .into_par_iter()
            .for_each(|(_, model)| drop(model.get()));
        for object in objects {
            if let Form::LazyInstance(model, transform) = &object.form
                && let Ok(model) = model.get()
            {
                object.form = Form::Instance(model, transform.clone());
            }
        }
    }

    /// A table in `f64`: the [fields](Shape) of one shape after another. They are moved by the
    /// [scene's origin](crate::Scene::origin) before they are rounded.
    pub fn from_rows<T: Tabled>(rows: Vec<f64>) -> Object {
        Object::of(Form::WideTable(Kind::ALL[T::KIND_INDEX], rows))
    }

    /// A ray hits the object only if its [filter](crate::Filter::mask) shares a bit with this mask.
    /// By default all are set.
    pub fn with_mask(self, mask: u32) -> Object {
        Object { mask, ..self }
    }

    /// The number of its triangles or shapes.
    pub fn primitive_count(&self) -> usize {
        match &self.form {
            Form::Mesh(mesh) => mesh.triangles().len(),
            Form::Instance(model, _) => model.triangle_count(),
            Form::LazyInstance(model, _) => model.mesh.triangles().len(),
            Form::Table(kind, rows) => rows.len() / kind.fields(),
            Form::WideTable(kind, rows) => rows.len() / kind.fields(),
        }
    }

    /// The mesh, if it is one and no instance.
    pub fn as_mesh(&self) -> Option<&Mesh> {
        if let Form::Mesh(mesh) = &self.form { Some(mesh) } else { None }
    }

    /// The mesh of any object that was read from a file, with its matrix if it is an instance. Instances of one
    /// mesh give the same reference.
    pub fn as_loaded(&self) -> Option<(&Mesh, Option<glam::DMat4>)> {
        match &self.form {
            Form::LazyInstance(model, transform) => {
                Some((&model.mesh, Some(transform.affine().into())))
            }
            _ => self.as_mesh().map(|mesh| (mesh, None)),
        }
    }

    pub(super) fn is_f64(&self) -> bool {
        match &self.form {
            Form::Mesh(mesh) => mesh.is_f64(),
            Form::Instance(model, transform) => model.0.is_f64 || transform.is_f64,
            Form::Table(..) | Form::LazyInstance(..) => false,
            Form::WideTable(..) => true,
        }
    }

    /// The corners of a box around it, in the user's coordinates.
    pub(super) fn extent(&self) -> Option<[DVec3; 2]> {
        use crate::shape::extent_of;
        match &self.form {
            Form::Mesh(mesh) => extent_of(mesh.corners()),
            Form::LazyInstance(..) => None,
            Form::Instance(model, transform) => {
                let (affine, bounds) = (transform.affine(), model.0.geometry.bounds);
                let moved = affine * glam::DAffine3::from_translation(model.0.origin);
                (!bounds.is_empty()).then(|| super::instances::moved_box(&moved, &bounds.or_zero()))
            }
            Form::Table(kind, rows) => for_kind!(*kind, T => {
                let rows = bytemuck::cast_slice::<_, T>(rows).iter().map(crate::shape::widened);
                extent_of(rows.filter_map(|row| T::extent(&row)).flatten())
            }),
            Form::WideTable(kind, rows) => for_kind!(*kind, T => {
                extent_of(rows.chunks(T::FIELDS).filter_map(T::extent).flatten())
            }),
        }
    }

    /// Checks it, moves it by the scene's origin and rounds it.
    pub(super) fn localize(self, origin: DVec3) -> Result<Piece> {
        Ok(match self.form {
            Form::Mesh(Mesh { vertices, topology }) => {
                Piece::Shapes(Shapes::Mesh(vertices.localize(&topology, origin)?, topology))
            }
            Form::Instance(model, transform) => {
                let placement = transform.place(model.0.origin, origin).map_err(Error::Setting)?;
                Piece::Instance(Instance::new(model, placement))
            }
            Form::LazyInstance(model, transform) => {
                return Object::instance(&model.get()?, *transform).localize(origin);
            }
            Form::Table(kind, rows) if origin == DVec3::ZERO => for_kind!(kind, T => {
                crate::shape::validate::<T>(bytemuck::cast_slice(&rows))?;
                Piece::Shapes(Shapes::Table(kind, rows))
            }),
            Form::Table(kind, rows) => {
                let rows = rows.par_iter().map(|&value| value.into()).collect();
                return Object::of(Form::WideTable(kind, rows)).localize(origin);
            }
            Form::WideTable(kind, rows) => for_kind!(kind, T => {
                Piece::Shapes(Shapes::Table(kind, bytemuck::cast_vec(T::from_rows(&rows, origin)?)))
            }),
        })
    }
}
