//! Points, regions, sweeps and characters against a scene.

use crate::batch::{Outcome, Piece, Progress, Table, append, convert};
use crate::engine::Engine;
use crate::records::{Flag, MovementRecord, NearestRecord, PrimitiveRecord, SweepRecord, regroup};
use pyo3::prelude::*;
use secant::glam::{DVec3, Vec3};
use secant::{Character, Filter, Points, Regions, Scene, Sweeps};

pub fn ask<'py>(
    py: Python<'py>,
    caller: (&Engine, Progress),
    scene: &Scene,
    query: &str,
    table: &Table,
) -> PyResult<Bound<'py, PyAny>> {
    match query {
        "nearest" => table.answer::<NearestRecord>(py, caller, |engine, piece, records| {
            convert(&with_points(piece, |points| engine.nearest(scene, points))?, records)
        }),
        "signed nearest" => table.answer::<NearestRecord>(py, caller, |engine, piece, records| {
            convert(&with_points(piece, |points| engine.signed_nearest(scene, points))?, records)
        }),
        "inside" => table.answer::<Flag>(py, caller, |engine, piece, records| {
            convert(&with_points(piece, |points| engine.inside(scene, points))?, records)
        }),
        "winding" => table.answer(py, caller, |engine, piece, numbers| {
            with_points(piece, |points| engine.winding_numbers_into(scene, points, numbers))
                .map(drop)
        }),
        "touches" => table.answer::<Flag>(py, caller, |engine, piece, records| {
            convert(&with_regions(piece, |regions| engine.touches(scene, regions))?, records)
        }),
        "overlaps" => table.list(py, caller, |engine, piece, all| {
            let lists = with_regions(piece, |regions| engine.overlaps(scene, regions))?;
            append(piece, &lists, all, |_, primitive| PrimitiveRecord::from(primitive))
        }),
        "sweep" => table.answer::<SweepRecord>(py, caller, |engine, piece, records| {
            let (mins, maxs, motions) =
                (points(piece, "mins"), points(piece, "maxs"), vectors(piece, "motions"));
            convert(
                &engine.sweep(
                    scene,
                    Sweeps::between(&mins, &maxs, &motions).filtered(&filters(piece)?),
                )?,
                records,
            )
        }),
        _ => table.answer::<MovementRecord>(py, caller, |engine, piece, records| {
            convert(
                &engine.walk(
                    scene,
                    &characters(piece)?,
                    &points(piece, "positions"),
                    &vectors(piece, "motions"),
                )?,
                records,
            )
        }),
    }
}

fn points(piece: &Piece, name: &str) -> Vec<DVec3> {
    regroup(piece.rows::<f64>(&[name]))
}

fn vectors(piece: &Piece, name: &str) -> Vec<Vec3> {
    regroup(piece.rows::<f32>(&[name]))
}

fn filters(piece: &Piece) -> Outcome<Vec<Filter>> {
    Ok(piece.filters()?.unwrap_or_else(|| vec![Filter::ALL]))
}

fn with_points<T>(piece: &Piece, query: impl FnOnce(Points) -> secant::Result<T>) -> Outcome<T> {
    let (narrow, wide);
    let batch = if piece.table.is_f32(&["points"]) {
        narrow = vectors(piece, "points");
        Points::new(&narrow)
    } else {
        wide = points(piece, "points");
        Points::new(&wide)
    };
    let [within] = piece.setting("within").unwrap_or([f64::INFINITY]);
    Ok(query(batch.within(within as f32).filtered(&filters(piece)?))?)
}

fn with_regions<T>(piece: &Piece, query: impl FnOnce(Regions) -> secant::Result<T>) -> Outcome<T> {
    let ([mins, maxs, centres], radii) =
        (["mins", "maxs", "centres"].map(|name| points(piece, name)), piece.rows(&["radii"]));
    let regions = if piece.table.has("radii") {
        Regions::spheres(&centres, &radii)
    } else {
        Regions::boxes(&mins, &maxs)
    };
    Ok(query(regions.filtered(&filters(piece)?))?)
}

fn characters(piece: &Piece) -> Outcome<Vec<Character>> {
    let (rows, skins) = (
        piece.rows::<f32>(&["half_size", "up", "max_slope", "step_height"]),
        piece.rows::<f32>(&["skin"]),
    );
    let filters = filters(piece)?;
    let character =
        |(item, &[x, y, z, up_x, up_y, up_z, max_slope, step_height]): (usize, &[f32; 8])| {
            let mut character = Character::new([x, y, z]).with_step_height(step_height);
            (character.up, character.max_slope) =
                (Vec3::new(up_x, up_y, up_z), max_slope.to_radians());
            character.skin = skins.get(item).copied().unwrap_or(character.skin);
            character.filter = *filters.get(item).unwrap_or(&filters[0]);
            character
        };
    Ok(rows.as_chunks().0.iter().enumerate().map(character).collect())
}
