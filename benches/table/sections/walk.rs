//! Characters on a random walk, none of which may end in overlap or pass through a wall.

use crate::Bench;
use crate::common::timed;
use crate::inputs::{Subject, in_cube};
use crate::table::Table;
use anyhow::{Result, ensure};
use secant::glam::{DVec3, Vec3};
use secant::{Character, Engine, Mesh, Regions, Scene, Start, sample};
use std::hint::black_box;

const CROWD: usize = 1000;
const ROUNDS: usize = 100;

pub fn run(bench: &Bench) -> Result<()> {
    let mut table = Table::new("Scene");
    for subject in bench.subjects.iter().filter(|subject| subject.is_given()) {
        walk(&bench.engine, subject, &mut table)?;
    }
    table.print(&format!("{CROWD} characters make {ROUNDS} moves each, in µs a move:"));
    Ok(())
}

/// A thousand characters of many sizes make their moves, one in eight of them across the whole scene. A cage
/// of no thickness stands around it, and now and then one starts again at a random place.
fn walk(engine: &Engine, subject: &Subject, table: &mut Table) -> Result<()> {
    let (bounds, rng) = (subject.bounds(), &mut fastrand::Rng::with_seed(3));
    let (cube, mut edit) = (sample::cube(1.0), subject.scene.edit());
    let corner = |unit: DVec3| {
        subject.scene.origin()
            + bounds.min.as_dvec3()
            + (unit * 1.2 - 0.1) * (bounds.max - bounds.min).as_dvec3()
    };
    let cage = Mesh::from_f64(cube.vertices().map(corner), cube.triangles())?;
    edit.add(cage.clone())?;
    let (scene, cage) = (&edit.commit()?, Scene::new([cage])?);
    let size = (bounds.max - bounds.min).min_element();
    let crowd: Vec<_> = (0..CROWD)
        .map(|_| {
            Character::new((in_cube(rng) * 0.45 + 0.55) * size / 20.0).with_step_height(size / 30.0)
        })
        .collect();
    let (mut positions, mut totals) = (sample::box_points(&subject.scene, crowd.len(), 4), [0; 4]);
    let (mut seconds, mut single) = (0.0, 0.0);
    for round in 0..ROUNDS {
        let motion =
            |_| (in_cube(rng) - Vec3::Y * 0.5) * size * if rng.u8(..8) == 0 { 3.0 } else { 0.03 };
        let motions: Vec<_> = (0..crowd.len()).map(motion).collect();
        let (time, moves) = timed(|| engine.walk(scene, &crowd, &positions, &motions));
        single += timed(|| black_box(crowd[round].walk(scene, positions[round], motions[round]))).0;
        let (moves, restarts) =
            (moves?, sample::box_points(&subject.scene, crowd.len(), round as u64));
        let corners = |sign: f64| {
            crowd
                .iter()
                .zip(&moves)
                .map(|(who, moved)| moved.position + who.half_size.as_dvec3() * sign)
                .collect::<Vec<_>>()
        };
        let overlaps = engine.touches(scene, Regions::boxes(&corners(-1.0), &corners(1.0)))?;
        let are_caged = engine.inside(&cage, &corners(0.0))?;
        for (index, moved) in moves.iter().enumerate() {
            ensure!(moved.start == Start::Stuck || !overlaps[index], "{moved:?} is in overlap");
            ensure!(are_caged[index], "{moved:?} has passed through the cage");
            let counts = [
                moved.start == Start::Stuck,
                moved.start == Start::PushedOut,
                !moved.contacts().is_empty(),
                moved.is_grounded,
            ];
            totals.iter_mut().zip(counts).for_each(|(total, count)| *total += usize::from(count));
            positions[index] = if moved.start == Start::Stuck || rng.u8(..64) == 0 {
                restarts[index]
            } else {
                moved.position
            };
        }
        seconds += time;
    }
    table.put_number(&subject.name, "Alone", single * 1e6 / ROUNDS as f64);
    table.put_number(&subject.name, "In the crowd", seconds * 1e6 / (ROUNDS * CROWD) as f64);
    for (column, total) in
        ["Stuck", "Pushed out", "With contacts", "Grounded"].into_iter().zip(totals)
    {
        table.put(&subject.name, column, total);
    }
    Ok(())
}
