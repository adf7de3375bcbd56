//! Rays against a scene.

use crate::batch::{Outcome, Piece, Progress, Table, append, convert, fill};
use crate::engine::Engine;
use crate::names::Named;
use crate::records::{self, Both, Flag, HitRecord, Line, SurfaceRecord};
use bytemuck::cast_slice;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use secant::glam::DVec3;
use secant::{DRay, Hit, Ray, Rays, Scene};

pub fn ask<'py>(
    py: Python<'py>,
    caller: (&Engine, Progress),
    scene: &Scene,
    query: &str,
    table: &Table,
) -> PyResult<Bound<'py, PyAny>> {
    let mut input = Input { is_at_zero: scene.origin() == DVec3::ZERO, ..Default::default() };
    let mut hits = Vec::new();
    match query {
        "closest" => table.answer::<HitRecord>(py, caller, |engine, piece, records| {
            hits.resize(records.len(), Hit::MISS);
            input.with_rays(piece, |rays| engine.closest_hits_into(scene, rays, &mut hits))?;
            convert(&hits, records)
        }),
        // A hit on a shape other than a triangle needs its ray to be placed.
        "closest with lines" => table.answer(py, caller, |engine, piece, records| {
            let (hits, lines) =
                (input.with_rays(piece, |rays| engine.closest_hits(scene, rays))?, lines(piece));
            fill(records, |item| Both(Line::from(&lines[item]), HitRecord::from(&hits[item])));
            Ok(())
        }),
        "all" => table.list(py, caller, |engine, piece, all| {
            append(
                piece,
                &input.with_rays(piece, |rays| engine.all_hits(scene, rays))?,
                all,
                |_, hit| HitRecord::from(hit),
            )
        }),
        "all with lines" => table.list(py, caller, |engine, piece, all| {
            let (lists, lines) =
                (input.with_rays(piece, |rays| engine.all_hits(scene, rays))?, lines(piece));
            append(piece, &lists, all, |item, hit| {
                Both(Line::from(&lines[item]), HitRecord::from(hit))
            })
        }),
        "any" => table.answer::<Flag>(py, caller, |engine, piece, records| {
            convert(&input.with_rays(piece, |rays| engine.any_hits(scene, rays))?, records)
        }),
        "count" => table.answer(py, caller, |engine, piece, counts| {
            input.with_rays(piece, |rays| engine.count_hits_into(scene, rays, counts)).map(drop)
        }),
        _ => table.answer(py, caller, |_, piece, records| surfaces(scene, piece, records)),
    }
}

fn lines(piece: &Piece) -> Vec<DRay> {
    records::regroup(piece.rows::<f64>(Ray::NAMES))
}

/// The memory for a piece's rays, which the next piece uses again.
#[derive(Default)]
struct Input {
    /// Whether the scene has no origin to subtract, so that rays may be rounded as they are read.
    is_at_zero: bool,
    narrow: Vec<f32>,
    wide: [Vec<f64>; 2],
}

impl Input {
    fn with_rays<T>(
        &mut self,
        piece: &Piece,
        mut query: impl FnMut(Rays) -> secant::Result<T>,
    ) -> Outcome<T> {
        let (filters, [wide, ends]) = (piece.filters()?, &mut self.wide);
        let mut ask =
            |rays: Rays| query(filters.as_ref().map_or(rays, |filters| rays.filtered(filters)));
        if piece.table.has("starts") {
            piece.rows_into(&["starts"], wide);
            piece.rows_into(&["ends"], ends);
            return Ok(ask(Rays::between(
                cast_slice::<_, DVec3>(wide),
                cast_slice::<_, DVec3>(ends),
            ))?);
        }
        let is_f32 = piece.table.is_f32(Ray::NAMES);
        if is_f32 || self.is_at_zero {
            piece.rows_into(Ray::NAMES, &mut self.narrow);
            match ask(Rays::new(cast_slice::<_, Ray>(&self.narrow))) {
                // Rounding may have changed the flaw.
                Err(secant::Error::Invalid { .. }) if !is_f32 => {}
                outcome => return Ok(outcome?),
            }
        }
        piece.rows_into(Ray::NAMES, wide);
        Ok(ask(Rays::new(cast_slice::<_, DRay>(wide)))?)
    }
}

fn surfaces(scene: &Scene, piece: &Piece, records: &mut [SurfaceRecord]) -> Outcome {
    let hits: Vec<[f64; 6]> =
        records::regroup(piece.rows::<f64>(&["t", "u", "v", "object", "primitive", "front"]));
    let lines: Vec<DRay> = records::regroup(piece.rows::<f64>(&["line"]));
    fill(records, |item| {
        let [t, u, v, object, primitive, front] = hits[item];
        let ([t, u, v], [object, primitive]) =
            ([t, u, v].map(|value| value as f32), [object, primitive].map(|id| id as u32));
        SurfaceRecord::from(&match lines.get(item) {
            Some(ray) => {
                scene.surface(ray, &Hit { t, u, v, object, primitive, front: front != 0.0 })
            }
            None => scene.surface_at(object, primitive, [u, v]),
        })
    });
    Ok(())
}

#[pyfunction]
pub fn pinhole_directions(
    py: Python,
    forward: [f64; 3],
    up: [f64; 3],
    fov_degrees: f64,
    size: [u32; 2],
) -> PyResult<Bound<PyAny>> {
    use numpy::PyArrayMethods;
    let (forward, up) = (DVec3::from(forward), DVec3::from(up));
    if forward.try_normalize().is_none()
        || !up.is_finite()
        || !(fov_degrees > 0.0 && fov_degrees < 180.0)
    {
        return Err(PyValueError::new_err(
            "look_at must differ from eye, all must be finite, and fov must be between 0 and 180",
        ));
    }
    let (camera, shape) = (
        secant::sample::Camera { eye: DVec3::ZERO, forward, up, fov_degrees, size },
        size.map(|side| side as usize),
    );
    let bytes = records::allocate::<[f32; 3]>(py, shape[0] * shape[1])?;
    for (place, ray) in
        bytes.readwrite().as_slice_mut()?.as_chunks_mut().0.iter_mut().zip(camera.rays())
    {
        *place = bytemuck::cast::<_, [u8; 12]>(ray.direction.as_vec3());
    }
    records::view::<[f32; 3]>(bytes.as_any(), &[shape[1], shape[0]])
}
