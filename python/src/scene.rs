//! Scenes and their edits.

use crate::batch::{Progress, Table};
use crate::engine::Engine;
use crate::failure::raised;
use crate::objects::{Mesh, Object, transform};
use crate::{grids, probes, rays};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use secant::glam::DVec3;

/// A call of fewer items cannot pay for a device by itself.
const ANNOUNCED_ITEMS: usize = 1 << 20;

#[pyclass(frozen, module = "secant._native")]
pub struct Scene {
    scene: secant::Scene,
    engine: Engine,
}

#[pymethods]
impl Scene {
    /// Each object comes with its mask. In place of one that has been removed there is `None`.
    #[new]
    fn new(
        py: Python,
        engine: Engine,
        objects: Vec<Option<(Object, u32)>>,
        origin: Option<[f64; 3]>,
    ) -> PyResult<Scene> {
        let build = |_: &_| {
            Object::build_models(objects.iter().flatten().map(|(object, _)| object))?;
            let mut builder =
                origin.into_iter().fold(secant::Scene::builder(), secant::SceneBuilder::origin);
            for object in &objects {
                let gap = || secant::Mesh::new([[0.0; 3]; 0], []).map(Into::into);
                builder = builder.object(
                    object.as_ref().map_or_else(gap, |(object, mask)| object.build(*mask))?,
                );
            }
            builder.build()
        };
        Ok(Scene { scene: engine.run(py, true, build)?.map_err(raised)?, engine })
    }

    #[getter]
    fn origin(&self) -> [f64; 3] {
        self.scene.origin().into()
    }

    #[getter]
    fn bounds(&self) -> Option<[[f64; 3]; 2]> {
        let placed = |corner| (DVec3::from(corner) + self.scene.origin()).into();
        self.scene.bounds().map(|bounds| [bounds.min, bounds.max].map(placed))
    }

    #[getter]
    fn primitive_count(&self) -> usize {
        self.scene.primitive_count()
    }

    fn edit(&self) -> Edit {
        Edit { edit: Some(self.scene.edit()), engine: self.engine.clone() }
    }

    fn ask<'py>(
        &self,
        query: &str,
        arguments: &Bound<'py, PyDict>,
        progress: Progress,
    ) -> PyResult<Bound<'py, PyAny>> {
        let (py, table, scene) = (arguments.py(), &Table::new(arguments)?, &self.scene);
        if table.len >= ANNOUNCED_ITEMS && query != "surface" {
            self.engine
                .run(py, true, |engine| engine.prepare(scene, table.len))?
                .map_err(raised)?;
        }
        let ask = if table.has("origins") || table.has("starts") || table.has("t") {
            rays::ask
        } else {
            probes::ask
        };
        ask(py, (&self.engine, progress), scene, query, table)
    }

    fn grid(&self, resolution: u32) -> PyResult<grids::Description> {
        let grid = secant::Grid::around(&self.scene, resolution).map_err(raised)?;
        Ok((grid.origin().into(), grid.cell(), grid.size()))
    }

    fn fill_grid<'py>(
        &self,
        py: Python<'py>,
        content: &str,
        grid: grids::Description,
        mask: u32,
        progress: Progress,
    ) -> PyResult<Bound<'py, PyAny>> {
        let grid = secant::Grid::new(grid.0, grid.1, grid.2).map_err(raised)?.with_mask(mask);
        grids::fill(py, (&self.engine, progress), &self.scene, content, &grid)
    }
}

#[pyclass(module = "secant._native")]
pub struct Edit {
    edit: Option<secant::Edit>,
    engine: Engine,
}

#[pymethods]
impl Edit {
    fn add(&mut self, py: Python, object: Object, mask: u32) -> PyResult<u32> {
        self.change(py, |edit| edit.add(object.build(mask)?))
    }

    fn remove(&mut self, py: Python, id: u32) -> PyResult<()> {
        self.change(py, |edit| edit.remove(id))
    }

    fn replace(&mut self, py: Python, id: u32, object: Object, mask: u32) -> PyResult<()> {
        self.change(py, |edit| edit.replace(id, object.build(mask)?))
    }

    fn set_transform(&mut self, py: Python, id: u32, matrix: &Bound<PyAny>) -> PyResult<()> {
        let matrix = transform(matrix)?;
        self.change(py, |edit| edit.set_transform(id, matrix))
    }

    fn set_vertices(&mut self, py: Python, id: u32, mesh: Mesh) -> PyResult<()> {
        self.change(py, |edit| edit.set_vertices(id, mesh.positions()))
    }

    fn set_mask(&mut self, py: Python, id: u32, mask: u32) -> PyResult<()> {
        self.change(py, |edit| edit.set_mask(id, mask))
    }

    fn commit(&mut self, py: Python) -> PyResult<Scene> {
        let edit = self.edit.take().ok_or_else(committed)?;
        let scene = self.engine.run(py, true, |_| edit.commit())?.map_err(raised)?;
        Ok(Scene { scene, engine: self.engine.clone() })
    }
}

impl Edit {
    fn change<T: Send>(
        &mut self,
        py: Python,
        change: impl FnOnce(&mut secant::Edit) -> secant::Result<T> + Send,
    ) -> PyResult<T> {
        let edit = self.edit.as_mut().ok_or_else(committed)?;
        self.engine.run(py, true, |_| change(edit))?.map_err(raised)
    }
}

fn committed() -> PyErr {
    PyValueError::new_err("this edit has been committed")
}
