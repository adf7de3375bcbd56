//! Edits beside Embree's. Each side makes a run of them, and its mean counts, as some edits merge layers.

use crate::Bench;
use crate::casting::{Cast, Query};
use crate::common::narrow;
use crate::peers::{Caster, embree::Mode};
use crate::race::Timing;
use crate::summary::Target;
use crate::table::Table;
use anyhow::Result;
use secant::glam::{Affine3A, Vec3};
use secant::{Model, Object, Scene, sample};

const EDITS: usize = 24;

pub fn run(bench: &Bench) -> Result<()> {
    let mut table = Table::new("Edit");
    moves(bench, &mut table)?;
    refits(bench, &mut table)?;
    table.print("Beside Embree, in milliseconds an edit:");
    Ok(())
}

fn moves(bench: &Bench, table: &mut Table) -> Result<()> {
    let (mesh, matrices) = (&bench.subjects[0].mesh, sample::crowd_matrices(100_000, 1));
    let (model, peer_model) =
        (Model::new(mesh.clone())?, bench.embree.build(mesh, Mode::Default).0);
    let peers = [Mode::Default, Mode::Dynamic]
        .map(|mode| bench.embree.instances(&peer_model, &matrices, mode));
    let mut scene = Scene::new(matrices.iter().map(|&matrix| Object::instance(&model, matrix)))?;
    let mut rng = fastrand::Rng::with_seed(1);
    let mut step = |_| {
        let id = rng.usize(..matrices.len());
        (id as u32, Affine3A::from_translation(Vec3::X * rng.f32()) * matrices[id])
    };
    let edits: Vec<Vec<_>> = (0..EDITS).map(|_| (0..1000).map(&mut step).collect()).collect();
    let timing = bench.race(
        &[0, 1],
        &mut |call| edits.iter().for_each(|moves| peers[call].move_instances(moves)),
        &mut |_| {
            for moves in &edits {
                let mut edit = scene.edit();
                moves.iter().try_for_each(|&(id, matrix)| edit.set_transform(id, matrix))?;
                scene = edit.commit()?;
            }
            Ok(())
        },
    )?;
    conclude(
        bench,
        table,
        "Move 1,000 of 100,000 instances",
        &timing,
        (&scene, &peers[timing.calls[0].0]),
    )
}

fn refits(bench: &Bench, table: &mut Table) -> Result<()> {
    let knot = sample::knot(2000);
    let pose = |edit: usize| -> Vec<Vec3> {
        let bend = |at: Vec3| at + Vec3::Y * 0.05 * (3.0 * at.x + 0.1 * edit as f32).sin();
        knot.vertices().map(|vertex| bend(vertex.as_vec3())).collect()
    };
    let poses: Vec<_> = (0..EDITS).map(pose).collect();
    let (peer, mut scene) = (bench.embree.build(&knot, Mode::Dynamic).0, Scene::new([knot])?);
    let timing =
        bench.race(&[0], &mut |_| poses.iter().for_each(|pose| peer.refit(pose)), &mut |_| {
            for pose in &poses {
                let mut edit = scene.edit();
                edit.set_vertices(0, pose.clone())?;
                scene = edit.commit()?;
            }
            Ok(())
        })?;
    conclude(bench, table, "Refit a million triangles", &timing, (&scene, &peer))
}

/// A cast shows that the two sides ended with the same scene.
fn conclude(
    bench: &Bench,
    table: &mut Table,
    row: &str,
    timing: &Timing,
    (scene, peer): (&Scene, &dyn Caster),
) -> Result<()> {
    let rays = narrow(sample::random_rays(scene, 1 << 14, 3));
    bench.cast(&format!("{row}, then rays"), &Cast::new(scene, &rays), Query::Closest, peer)?;
    table.put_number(row, "Embree", timing.theirs() * 1e3 / EDITS as f64);
    table.put_number(row, "Secant", timing.ours * 1e3 / EDITS as f64);
    table.put_number(row, "Ratio", timing.ratio());
    bench.summary.note(&Target::new("Edits", "Embree"), row, timing.ratio());
    Ok(())
}
