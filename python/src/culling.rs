//! Frustums, and what they cull.

use crate::batch::{Outcome, Piece, Progress, Table, fill};
use crate::engine::Engine;
use crate::failure::{Failure, raised};
use crate::names::{Named, with_shape};
use crate::pairs::origin_of;
use crate::records::{self, Flag};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use secant::glam::{DMat4, DVec3, Vec3};
use secant::{Aabb, BitMask, Bounds, Depth, Face, Plane, Shape, Sphere};

const BOUNDS: &str = "bounds are Boxes, Spheres or an array of points";

/// It stays in `f64` until the origin is known.
#[pyclass(frozen, module = "secant._native")]
pub struct Frustum(Source);

enum Source {
    Matrix(DMat4, Depth),
    /// The fields of up to six.
    Planes(Vec<f64>),
}

#[pymethods]
impl Frustum {
    #[staticmethod]
    fn of_matrix(matrix: &Bound<PyAny>, depth: &str) -> PyResult<Frustum> {
        let depth = match depth {
            "zero-to-one" => Depth::ZeroToOne,
            "minus-one-to-one" => Depth::MinusOneToOne,
            "one-to-zero" => Depth::OneToZero,
            "one-to-minus-one" => Depth::OneToMinusOne,
            _ => {
                let names = "zero-to-one, minus-one-to-one, one-to-zero or one-to-minus-one";
                return Err(PyValueError::new_err(format!("depth must be {names}, not {depth:?}")));
            }
        };
        let matrix = crate::objects::matrix(matrix)?.0;
        if !matrix.is_finite() {
            return Err(PyValueError::new_err("matrix: it has NaN or an infinite entry"));
        }
        Ok(Frustum(Source::Matrix(matrix, depth)))
    }

    #[staticmethod]
    fn of_planes(py: Python, arguments: &Bound<PyDict>) -> PyResult<Frustum> {
        let table = Table::new(arguments)?;
        if !(4..=6).contains(&table.len) {
            return Err(PyValueError::new_err(format!(
                "a frustum has 4 to 6 planes, not {}",
                table.len
            )));
        }
        let rows = table.whole(py, &Engine::default(), |all| {
            Ok(Plane::from_rows(&all.rows(Plane::NAMES), DVec3::ZERO)
                .map(|_| all.rows(Plane::NAMES))?)
        });
        Ok(Frustum(Source::Planes(rows?)))
    }

    /// NaN stands for one at infinity.
    fn corners(&self) -> PyResult<[[f32; 3]; 8]> {
        let corners = self.at(DVec3::ZERO, false).map_err(raised)?.corners();
        Ok(corners.map(|corner| corner.unwrap_or(Vec3::NAN).into()))
    }

    fn planes(&self) -> PyResult<[[f32; 4]; 6]> {
        let frustum = self.at(DVec3::ZERO, false).map_err(raised)?;
        Ok(Face::ALL.map(|face| frustum.unit_plane(face).map_or([f32::NAN; 4], bytemuck::cast)))
    }

    fn keeps<'py>(
        &self,
        engine: &Engine,
        tight: bool,
        arguments: &Bound<'py, PyDict>,
        progress: Progress,
    ) -> PyResult<Bound<'py, PyAny>> {
        let table = Table::new(arguments)?;
        let frustum = [self
            .at(origin_of(&Piece { table: &table, items: 0..table.len }), tight)
            .map_err(raised)?];
        with_shape!(table, BOUNDS, T in [Sphere, Aabb, Vec3] => {
            table.answer(arguments.py(), (engine, progress), |engine, piece, flags| {
                let mut masks = [BitMask::default()];
                with_bounds::<T, _>(piece, origin_of(piece), |bounds| engine.cull_into(&frustum, bounds, &mut masks))?;
                fill(flags, |item| Flag::from(&masks[0].contains(item)));
                Ok(())
            })
        })
    }

    fn classify<'py>(
        &self,
        engine: &Engine,
        arguments: &Bound<'py, PyDict>,
        progress: Progress,
    ) -> PyResult<Bound<'py, PyAny>> {
        let table = Table::new(arguments)?;
        let frustum = self
            .at(origin_of(&Piece { table: &table, items: 0..table.len }), false)
            .map_err(raised)?;
        with_shape!(table, BOUNDS, T in [Sphere, Aabb, Vec3] => {
            table.answer(arguments.py(), (engine, progress), |_, piece, classes| {
                let bounds = T::from_rows(&piece.rows(T::NAMES), origin_of(piece))?;
                fill(classes, |item| frustum.classify(&bounds[item]).map_or(u8::MAX, |class| class as u8));
                Ok(())
            })
        })
    }
}

impl Frustum {
    fn at(&self, origin: DVec3, tight: bool) -> secant::Result<secant::Frustum> {
        let frustum = match &self.0 {
            Source::Matrix(matrix, depth) => {
                secant::Frustum::new((*matrix * DMat4::from_translation(origin)).as_mat4(), *depth)
            }
            Source::Planes(rows) => {
                let planes = Plane::from_rows(rows, origin)?;
                secant::Frustum::from_planes(std::array::from_fn(|face| planes.get(face).copied()))
            }
        };
        frustum.map(|frustum| if tight { frustum.tight() } else { frustum })
    }
}

fn with_bounds<B: Named + secant::Bound, T>(
    piece: &Piece,
    origin: DVec3,
    work: impl FnOnce(Bounds) -> secant::Result<T>,
) -> Outcome<T> {
    if !piece.table.has("matrices") {
        return Ok(work(Bounds::new(&piece.shapes::<B>(origin)?))?);
    }
    let placed = |rows| {
        let mut matrix = DMat4::from_cols_array(rows).transpose();
        matrix.w_axis -= origin.extend(0.0);
        matrix.as_mat4()
    };
    let matrices: Vec<_> =
        piece.rows::<f64>(&["matrices"]).as_chunks().0.iter().map(placed).collect();
    Ok(work(Bounds::new(&piece.shapes::<B>(DVec3::ZERO)?).placed(&matrices))?)
}

#[pyclass(module = "secant._native")]
pub struct CullSet {
    set: secant::CullSet,
    origin: DVec3,
    engine: Engine,
}

#[pymethods]
impl CullSet {
    #[new]
    fn new(engine: Engine, arguments: &Bound<PyDict>, origin: [f64; 3]) -> PyResult<CullSet> {
        let set = with_all(&engine, arguments, origin.into(), |_, bounds| {
            Ok(secant::CullSet::new(bounds)?)
        })?;
        Ok(CullSet { set, origin: origin.into(), engine })
    }

    fn __len__(&self) -> usize {
        self.set.len()
    }

    fn update(&mut self, arguments: &Bound<PyDict>) -> PyResult<()> {
        with_all(&self.engine, arguments, self.origin, |all, bounds| {
            Ok(self.set.update(&all.words("indices", false)?, bounds)?)
        })
    }

    fn extend(&mut self, arguments: &Bound<PyDict>) -> PyResult<(u32, u32)> {
        let added = with_all(&self.engine, arguments, self.origin, |_, bounds| {
            Ok(self.set.extend(bounds)?)
        })?;
        Ok((added.start, added.end))
    }

    fn remove(&mut self, indices: &Bound<PyAny>) -> PyResult<()> {
        Table::single("indices", indices)?.whole(indices.py(), &self.engine, |all| {
            Ok(self.set.remove(&all.words("indices", false)?)?)
        })
    }

    fn cull<'py>(
        &mut self,
        py: Python<'py>,
        frustum: &Frustum,
        tight: bool,
    ) -> PyResult<Bound<'py, PyAny>> {
        let cull =
            |engine: &secant::Engine| engine.cull(&frustum.at(self.origin, tight)?, &mut self.set);
        records::from_slice(py, &self.engine.run(py, true, cull)?.map_err(raised)?)
    }
}

fn with_all<T: Send>(
    engine: &Engine,
    arguments: &Bound<PyDict>,
    origin: DVec3,
    work: impl FnOnce(&Piece, Bounds) -> Result<T, Failure> + Send,
) -> PyResult<T> {
    let table = Table::new(arguments)?;
    with_shape!(table, BOUNDS, B in [Sphere, Aabb, Vec3] => {
        table.whole(arguments.py(), engine, |all| with_bounds::<B, _>(all, origin, |bounds| Ok(work(all, bounds)))?)
    })
}
