//! Overlaps, sweeps and nearest points, beside parry3d.

use crate::Bench;
use crate::inputs::{Probes, Subject};
use crate::peers::parry::{self, vector};
use crate::sizes::{Duel, item_by_item};
use crate::summary::Target;
use crate::table::Table;
use anyhow::Result;
use parry3d::math::{Pose, Vector};
use parry3d::query::{self, PointQuery, ShapeCastOptions, details};
use parry3d::shape::{Ball, Cuboid, TriMesh};
use secant::{Aabb, HitList, Nearest, SweepHit, Sweeps};

/// The items of the large calls, which are as many as parry3d answers in a fraction of a second.
const BOXES: usize = 300_000;
const OTHERS: usize = 20_000;
const LISTS: usize = 1000;

pub fn run(bench: &Bench) -> Result<()> {
    let mut table = Table::new("Query");
    for subject in &bench.subjects {
        compare(bench, &mut table, subject)?;
    }
    table.print(&format!(
        "Beside parry3d, by the queries in a call, as the geometric mean of the scenes. \
         Many is {BOXES} in the first row, {LISTS} in the last, and else {OTHERS}:"
    ));
    Ok(())
}

fn compare(bench: &Bench, table: &mut Table, subject: &Subject) -> Result<()> {
    let (scene, mesh) = (&subject.scene, &parry::mesh(&subject.mesh));
    let Probes { points, boxes, spheres, motions } = &subject.probes(BOXES);
    let (checker, few) = (bench.checker()?, ..LISTS);
    checker.overlaps(scene, &boxes[..LISTS / 10])?;
    checker.touches(scene, &boxes[few]).and(checker.touches(scene, &spheres[few]))?;
    checker.sweep(scene, Sweeps::new(&boxes[few], &motions[few]))?;
    checker.nearest(scene, &points[few])?;

    let target = Target::new("Overlaps, sweeps and nearest", "parry3d").headline();
    let duel = |query, items| Duel::beside_parry(query, &subject.name, items, target.clone());
    duel("box, any", BOXES).at_each_size(
        bench,
        table,
        (true, &mut |call, range, flags| {
            item_by_item(call, range, flags, |at| touches(mesh, boxes[at]))
        }),
        (true, &mut |engine, range, flags| engine.touches_into(scene, &boxes[range], flags)),
        bool::eq,
    )?;

    let ball = |at: usize| {
        let (pose, ball) =
            (Pose::from_translation(vector(spheres[at].centre)), Ball::new(spheres[at].radius));
        query::intersection_test(&Pose::IDENTITY, mesh, &pose, &ball)
            .expect("it has this test")
            .intersecting
    };
    duel("sphere, any", OTHERS).at_each_size(
        bench,
        table,
        (true, &mut |call, range, flags| item_by_item(call, range, flags, ball)),
        (true, &mut |engine, range, flags| engine.touches_into(scene, &spheres[range], flags)),
        bool::eq,
    )?;

    let sweep = |at: usize| {
        let (Aabb { min, max }, options) =
            (boxes[at], ShapeCastOptions::with_max_time_of_impact(1.0));
        let (pose, cuboid) = (
            Pose::from_translation(vector(min.midpoint(max))),
            Cuboid::new(vector((max - min) / 2.0)),
        );
        let hit = query::cast_shapes(
            &pose,
            vector(motions[at]),
            &cuboid,
            &Pose::IDENTITY,
            Vector::ZERO,
            mesh,
            options,
        );
        (at, hit.expect("it has this cast").is_some())
    };
    // Its shape cast is iterative and often differs. Then its own test of a box at rest is the judge.
    let is_upheld = |at: usize, t: f32| {
        let touches_at = |t: f32, scale: f32| {
            let Aabb { min, max } = boxes[at];
            let (centre, half) = (min.midpoint(max) + motions[at] * t, (max - min) / 2.0 * scale);
            touches(mesh, Aabb::new(centre - half, centre + half))
        };
        let touches_before =
            || (0..=200).any(|step| touches_at(t.min(1.0) * step as f32 / 200.0, 0.999));
        (t > 1.0 || touches_at(t, 1.001)) && (t == 0.0 || !touches_before())
    };
    duel("sweep", OTHERS).at_each_size(
        bench,
        table,
        ((0, true), &mut |call, range, hits| item_by_item(call, range, hits, sweep)),
        (SweepHit::MISS, &mut |engine, range, hits| {
            engine.sweep_into(scene, Sweeps::new(&boxes[range.clone()], &motions[range]), hits)
        }),
        |ours, &(at, theirs)| ours.is_hit() == theirs || is_upheld(at, ours.t),
    )?;

    let distance = |at: usize| mesh.distance_to_local_point(vector(points[at]), false);
    let tolerance = 1e-5 * subject.diagonal() as f32;
    duel("nearest", OTHERS).at_each_size(
        bench,
        table,
        (f32::INFINITY, &mut |call, range, distances| {
            item_by_item(call, range, distances, distance)
        }),
        (Nearest::NONE, &mut |engine, range, found| {
            engine.nearest_into(scene, &points[range], found)
        }),
        |ours, theirs| (ours.distance - theirs).abs() <= tolerance,
    )?;

    let mut lists = HitList::default();
    duel("box, list", LISTS).at_each_size(
        bench,
        table,
        (Vec::new(), &mut |call, range, lists| {
            item_by_item(call, range, lists, |at| touched(mesh, &parry::aabb(&boxes[at])).collect())
        }),
        (0, &mut |engine, range, counts| {
            let report = engine.overlaps_into(scene, &boxes[range], &mut lists);
            counts.iter_mut().zip(lists.iter()).for_each(|(count, list)| *count = list.len());
            report
        }),
        // Among thousands of triangles, one may be a near tie.
        |&ours, theirs| ours.abs_diff(theirs.len()) <= ours / 500,
    )?;
    Ok(())
}

/// This is quicker than parry3d's general test with a cuboid.
fn touched<'a>(
    mesh: &'a TriMesh,
    aabb: &'a parry3d::bounding_volume::Aabb,
) -> impl Iterator<Item = u32> {
    let near = mesh.bvh().intersect_aabb(aabb);
    near.filter(|&id| details::intersection_test_aabb_triangle(aabb, &mesh.triangle(id)))
}

fn touches(mesh: &TriMesh, aabb: Aabb) -> bool {
    touched(mesh, &parry::aabb(&aabb)).next().is_some()
}
