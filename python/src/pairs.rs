//! Pair tests, and the origin that they and culling measure from.

use crate::batch::{Piece, Progress, Table, convert};
use crate::engine::Engine;
use crate::names::{Named, with_shape};
use crate::records::{
    FlatRecord, Record, SpanRecord, SphereSpanRecord, TouchRecord, TriangleRecord,
};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use secant::glam::{DVec3, Vec3};
use secant::{Aabb, Disk, Intersect, Plane, Ray, Shape, Sphere, Triangle};

#[pyfunction]
pub fn intersect<'py>(
    engine: &Engine,
    pair: &str,
    arguments: &Bound<'py, PyDict>,
    progress: Progress,
) -> PyResult<Bound<'py, PyAny>> {
    let test = match pair {
        "Rays and Spheres" => test::<Ray, Sphere, SphereSpanRecord>,
        "Rays and Boxes" => test::<Ray, Aabb, SpanRecord>,
        "Rays and Planes" => test::<Ray, Plane, FlatRecord>,
        "Rays and Disks" => test::<Ray, Disk, FlatRecord>,
        "Rays and Triangles" => test::<Ray, Triangle, TriangleRecord>,
        "Triangles and Boxes" => test::<Triangle, Aabb, TouchRecord>,
        _ => return Err(PyTypeError::new_err(format!("there is no test between {pair}"))),
    };
    test(arguments.py(), (engine, progress), &Table::new(arguments)?)
}

fn test<'py, A: Named + Intersect<B>, B: Named, R: Record + for<'a> From<&'a A::Answer>>(
    py: Python<'py>,
    caller: (&Engine, Progress),
    table: &Table,
) -> PyResult<Bound<'py, PyAny>> {
    table.answer::<R>(py, caller, |engine, piece, records| {
        let origin = origin_of(piece);
        convert(
            &engine.intersect(&piece.shapes::<A>(origin)?, &piece.shapes::<B>(origin)?)?,
            records,
        )
    })
}

pub fn origin_of(piece: &Piece) -> DVec3 {
    piece.setting("origin").map_or(DVec3::ZERO, DVec3::from)
}

/// Zero, unless the first shapes are in `f64` and far from it. With matrices, it is their translations that count.
#[pyfunction]
pub fn origin_for(py: Python, arguments: &Bound<PyDict>) -> PyResult<[f64; 3]> {
    let table = &Table::new(arguments)?;
    let first = Piece { table, items: 0..table.len.min(secant::io::PIECE_ROWS) };
    let origin = Engine::default().run(py, false, |_| {
        if table.has("matrices") {
            let matrices = if table.is_f32(&["matrices"]) { Vec::new() } else { first.rows::<f64>(&["matrices"]) };
            let translations = matrices.as_chunks::<16>().0.iter().flat_map(|rows| [rows[3], rows[7], rows[11]]);
            return Ok(Vec3::origin_for(&translations.collect::<Vec<_>>()));
        }
        with_shape!(table, "these are not shapes", T in [Disk, Sphere, Aabb, Plane, Triangle, Vec3] => {
            Ok(if table.is_f32(T::NAMES) { DVec3::ZERO } else { T::origin_for(&first.rows(T::NAMES)) })
        })
    })??;
    // An invalid shape is for the query to name.
    Ok(if origin.is_finite() { origin.into() } else { [0.0; 3] })
}
