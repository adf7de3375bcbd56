//! What scenes are made of.

use crate::batch::Table;
use crate::engine::Engine;
use crate::failure::{Failure, raised};
use crate::names::{Named, with_shape};
use crate::records;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use rayon::prelude::*;
use secant::glam::{DMat4, DVec3};
use secant::{Aabb, Disk, Error, Model, Plane, Shape, Sphere, Transform, Vertices};
use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

#[pyclass(frozen, from_py_object, module = "secant._native")]
#[derive(Clone)]
pub struct Mesh(Arc<Source>);

struct Source {
    mesh: secant::Mesh,
    /// Built when an instance first needs it.
    model: OnceLock<Model>,
}

#[pymethods]
impl Mesh {
    #[new]
    fn new(py: Python, vertices: &Bound<PyAny>, faces: &Bound<PyAny>) -> PyResult<Mesh> {
        let engine = &Engine::default();
        let (vertices, faces) = (rows_of("vertices", vertices)?, rows_of("faces", faces)?);
        let points = vertices.whole(py, engine, |all| {
            Ok(match vertices.is_f32(&["vertices"]) {
                true => Vertices::Single(records::regroup(all.rows::<f32>(&["vertices"]))),
                false => Vertices::Double(records::regroup(all.rows::<f64>(&["vertices"]))),
            })
        })?;
        let triangles: Vec<[u32; 3]> =
            faces.whole(py, engine, |all| all.words("faces", false).map(records::regroup))?;
        let mesh = py.detach(|| match points {
            Vertices::Single(points) => secant::Mesh::new(points, triangles),
            Vertices::Double(points) => secant::Mesh::from_f64(points, triangles),
        });
        mesh.map(Mesh::of).map_err(|error| match error {
            Error::InvalidCorner { triangle, vertex, flaw: secant::Flaw::NoSuchVertex(count) } => {
                PyValueError::new_err(format!("faces[{triangle}]: index {vertex} is out of range, as there are {count} vertices"))
            }
            Error::InvalidCorner { vertex: index, flaw, .. } | Error::Invalid { index, flaw, .. } => {
                PyValueError::new_err(format!("vertices[{index}]: {flaw}"))
            }
            other => raised(other),
        })
    }

    fn vertices<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        match self.0.mesh.positions() {
            Vertices::Single(points) => {
                records::from_slice::<[f32; 3]>(py, bytemuck::cast_slice(points))
            }
            Vertices::Double(points) => {
                records::from_slice::<[f64; 3]>(py, bytemuck::cast_slice(points))
            }
        }
    }

    fn faces<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        records::from_slice(py, self.0.mesh.triangles())
    }

    fn source_faces<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        records::from_slice(py, self.0.mesh.source_faces())
    }

    #[getter]
    fn nbytes(&self) -> usize {
        size_of_val(self.0.mesh.triangles()) + self.0.mesh.vertices().len() * size_of::<DVec3>()
    }
}

/// An argument with one axis in front of its items.
fn rows_of(name: &str, value: &Bound<PyAny>) -> PyResult<Table> {
    let table = Table::single(name, value)?;
    match table.shape.len() {
        1 => Ok(table),
        axes => Err(PyValueError::new_err(format!(
            "{name} must have the shape (n, 3), and has {} axes",
            axes + 1
        ))),
    }
}

impl Mesh {
    fn of(mesh: secant::Mesh) -> Mesh {
        Mesh(Arc::new(Source { mesh, model: OnceLock::new() }))
    }

    pub fn positions(&self) -> Vertices {
        self.0.mesh.positions().clone()
    }

    /// It holds no lock while it builds, as the thread may take up other work meanwhile.
    fn model(&self) -> secant::Result<&Model> {
        if let Some(model) = self.0.model.get() {
            return Ok(model);
        }
        Model::new(self.0.mesh.clone()).map(|built| self.0.model.get_or_init(|| built))
    }
}

#[pyclass(frozen, from_py_object, module = "secant._native")]
#[derive(Clone)]
pub struct Object(Form);

#[derive(Clone)]
enum Form {
    Mesh(Mesh),
    Instance(Mesh, Transform),
    Table(Arc<secant::Object>),
}

#[pymethods]
impl Object {
    #[staticmethod]
    fn mesh(mesh: Mesh, matrix: Option<&Bound<PyAny>>) -> PyResult<Object> {
        Ok(Object(match matrix {
            Some(matrix) => Form::Instance(mesh, transform(matrix)?),
            None => Form::Mesh(mesh),
        }))
    }

    #[staticmethod]
    fn table(py: Python, arguments: &Bound<PyDict>) -> PyResult<Object> {
        let table = Table::new(arguments)?;
        let object = with_shape!(table, "a scene holds Mesh, Instance, Spheres, Boxes, Disks and Planes",
            T in [Disk, Sphere, Aabb, Plane] => table.whole(py, &Engine::default(), |all| {
                let rows = all.rows(T::NAMES);
                let shapes = T::from_rows(&rows, DVec3::ZERO).map_err(Failure::Library)?;
                Ok(if table.is_f32(T::NAMES) { shapes.into() } else { secant::Object::from_rows::<T>(rows) })
            })
        )?;
        Ok(Object(Form::Table(object.into())))
    }
}

impl Object {
    pub fn build(&self, mask: u32) -> secant::Result<secant::Object> {
        let object = match &self.0 {
            Form::Mesh(mesh) => mesh.0.mesh.clone().into(),
            Form::Instance(mesh, transform) => secant::Object::instance(mesh.model()?, *transform),
            Form::Table(table) => (**table).clone(),
        };
        Ok(object.with_mask(mask))
    }

    /// Builds each instanced mesh's tree once, side by side.
    pub fn build_models<'a>(objects: impl Iterator<Item = &'a Object>) -> secant::Result<()> {
        let meshes = objects.filter_map(|object| match &object.0 {
            Form::Instance(mesh, _) => Some((Arc::as_ptr(&mesh.0).addr(), mesh)),
            _ => None,
        });
        meshes
            .collect::<HashMap<_, _>>()
            .into_par_iter()
            .try_for_each(|(_, mesh)| mesh.model().map(drop))
    }
}

/// A matrix as in mathematics, and whether it came as `f32`.
pub fn matrix(value: &Bound<PyAny>) -> PyResult<(DMat4, bool)> {
    let table = Table::single("matrix", value)?;
    let rows = crate::batch::Piece { table: &table, items: 0..table.len }
        .setting("matrix")
        .filter(|_| table.shape.is_empty());
    let rows = rows.ok_or_else(|| PyValueError::new_err("matrix must have the shape (4, 4)"))?;
    Ok((DMat4::from_cols_array(&rows).transpose(), table.is_f32(&["matrix"])))
}

pub fn transform(value: &Bound<PyAny>) -> PyResult<Transform> {
    matrix(value)
        .map(|(matrix, is_f32)| if is_f32 { matrix.as_mat4().into() } else { matrix.into() })
}

/// Each object's mesh as a place in the first list, and its matrix if it is an instance.
type Loaded = (Vec<Mesh>, Vec<(usize, Option<[[f64; 4]; 4]>)>);

#[pyfunction]
pub fn load(py: Python, path: std::path::PathBuf) -> PyResult<Loaded> {
    let objects =
        Engine::default().run(py, true, |_| secant::io::read_objects(path))?.map_err(raised)?;
    let (mut meshes, mut places) = (Vec::new(), HashMap::new());
    let placed = objects.iter().filter_map(|object| {
        let (mesh, matrix) = object.as_loaded()?;
        let place = *places.entry(std::ptr::from_ref(mesh)).or_insert_with(|| {
            meshes.push(Mesh::of(mesh.clone()));
            meshes.len() - 1
        });
        Some((place, matrix.map(|matrix| matrix.transpose().to_cols_array_2d())))
    });
    let placed = placed.collect();
    Ok((meshes, placed))
}
