//! Scattered rays at spheres and at instances, beside Embree.

use crate::Bench;
use crate::arguments::name;
use crate::casting::{Cast, Query};
use crate::common::narrow;
use crate::inputs::RAYS;
use crate::peers::{Caster, embree::Mode};
use crate::summary::Target;
use crate::table::Table;
use anyhow::Result;
use secant::{Model, Object, Scene, sample};

const CAPTION: &str = "Beside Embree, for the closest / any hit:";

pub fn spheres(bench: &Bench) -> Result<()> {
    let (mut table, target) =
        (Table::new("Spheres"), Target::new("Rays at spheres", "Embree").headline());
    for count in [20_000, 2_000_000] {
        let spheres = sample::particles(count, 1);
        let peer = bench.embree.spheres(&spheres);
        scattered(
            bench,
            (&mut table, &target),
            &count.to_string(),
            &peer,
            &Scene::new([spheres])?,
        )?;
    }
    table.print(CAPTION);
    Ok(())
}

pub fn instances(bench: &Bench) -> Result<()> {
    let (mut table, target) =
        (Table::new("Instances"), Target::new("Rays at instances", "Embree").headline());
    let subject = &bench.subjects[0];
    let (model, peer_model) =
        (Model::new(subject.mesh.clone())?, bench.embree.build(&subject.mesh, Mode::Default).0);
    for count in [100, 10_000] {
        let (matrices, row) =
            (sample::crowd_matrices(count, 1), format!("{count} × {}", subject.name));
        let scene = Scene::new(matrices.iter().map(|&matrix| Object::instance(&model, matrix)))?;
        let peer = bench.embree.instances(&peer_model, &matrices, Mode::Default);
        scattered(bench, (&mut table, &target), &row, &peer, &scene)?;
        table.put_number(&row, "Secant's MB", scene.size_in_bytes() as f64 / 1e6);
    }
    table.print(CAPTION);
    Ok(())
}

fn scattered(
    bench: &Bench,
    (table, target): (&mut Table, &Target),
    row: &str,
    peer: &dyn Caster,
    scene: &Scene,
) -> Result<()> {
    let random = narrow(sample::random_rays(scene, RAYS / 8, 2));
    let hits = bench.engine.closest_hits(scene, &random)?;
    let bounce = narrow(sample::bounce_rays(scene, &random, &hits, random.len(), 1));
    for (set, rays) in [("random", random), ("bounce", bounce)] {
        for query in Query::BOTH {
            let case = format!("{row}, {set}, {}", name(query));
            let ratio = bench.cast(&case, &Cast::new(scene, &rays), query, peer)?.0.ratio();
            table.put_number(row, set, ratio);
            bench.summary.note(target, &case, ratio);
        }
    }
    Ok(())
}
