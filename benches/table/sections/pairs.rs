//! The pair tests, beside a loop over parry3d's and beside a copy of as many bytes.

use crate::Bench;
use crate::common::best_times;
use crate::peers::parry::{self, vector};
use crate::sizes::{Duel, item_by_item};
use crate::summary::Target;
use crate::table::Table;
use anyhow::Result;
use parry3d::query::{RayCast, details};
use rayon::prelude::*;
use secant::sample::{self, Pairs};
use secant::{Intersect, Shape};
use std::hint::black_box;

/// Far more than the caches hold.
const PAIRS: usize = 4_000_000;
const PLAIN_CALLS: usize = 10_000;

pub fn run(bench: &Bench) -> Result<()> {
    let Pairs { rays, spheres, boxes, planes, disks, triangles } = sample::pairs(PAIRS, 1);
    let corners = |triangle: &secant::Triangle| [triangle.a, triangle.b, triangle.c].map(vector);
    let mut table = Table::new("Pair");
    compare(
        bench,
        &mut table,
        "ray-sphere",
        (&rays, &spheres),
        |ray, sphere| (parry::ray(ray), vector(sphere.centre), sphere.radius),
        |(ray, centre, radius)| details::ray_toi_with_ball(*centre, *radius, ray, true).1,
    )?;
    compare(
        bench,
        &mut table,
        "ray-box",
        (&rays, &boxes),
        |ray, aabb| (parry::ray(ray), parry::aabb(aabb)),
        |(ray, aabb)| aabb.cast_local_ray(ray, f32::MAX, true),
    )?;
    compare(
        bench,
        &mut table,
        "ray-plane",
        (&rays, &planes),
        |ray, plane| (parry::ray(ray), vector(plane.normal * -plane.offset), vector(plane.normal)),
        |(ray, point, normal)| details::ray_toi_with_halfspace(*point, *normal, ray),
    )?;
    // parry3d has no disk, so this is its plane and a distance.
    compare(
        bench,
        &mut table,
        "ray-disk",
        (&rays, &disks),
        |ray, disk| (parry::ray(ray), vector(disk.centre), vector(disk.normal), disk.radius),
        |(ray, centre, normal, radius)| {
            details::ray_toi_with_halfspace(*centre, *normal, ray)
                .filter(|&t| ray.point_at(t).distance_squared(*centre) <= radius * radius)
        },
    )?;
    compare(
        bench,
        &mut table,
        "ray-triangle",
        (&rays, &triangles),
        |ray, triangle| (parry::ray(ray), corners(triangle)),
        |(ray, [a, b, c])| {
            details::local_ray_intersection_with_triangle(*a, *b, *c, ray)
                .map(|(hit, weights)| (hit.time_of_impact, weights))
        },
    )?;
    compare(
        bench,
        &mut table,
        "triangle-box",
        (&triangles, &boxes),
        |triangle, aabb| (parry3d::shape::Triangle::from(corners(triangle)), parry::aabb(aabb)),
        |(triangle, aabb)| details::intersection_test_aabb_triangle(aabb, triangle).then_some(()),
    )?;
    table.print(&format!("Beside parry3d, by the pairs in a call. Many is {PAIRS}, whose bytes a second are also given over a plain copy's:"));
    Ok(())
}

/// `peer` takes the shapes as `convert` gives them, which is not timed.
fn compare<A: Intersect<B>, B: Shape, P: Sync, R: Clone + Send>(
    bench: &Bench,
    table: &mut Table,
    row: &str,
    (first, second): (&[A], &[B]),
    convert: impl Fn(&A, &B) -> P,
    peer: impl Fn(&P) -> Option<R> + Sync,
) -> Result<()> {
    let converted: Vec<_> = first.iter().zip(second).map(|(a, b)| convert(a, b)).collect();
    let duel = Duel::beside_parry(row, "", PAIRS, Target::new("Pair tests", "parry3d").headline());
    let (seconds, _) = duel.at_each_size(
        bench,
        table,
        (None, &mut |call, range, answers| {
            item_by_item(call, range, answers, |at| peer(&converted[at]))
        }),
        (A::Answer::default(), &mut |engine, range, answers| {
            engine.intersect_into(&first[range.clone()], &second[range], answers)
        }),
        |ours, theirs| (*ours != A::Answer::default()) == theirs.is_some(),
    )?;

    // A copy reads one half of the bytes, and writes the other.
    let bytes = PAIRS * (size_of::<A>() + size_of::<B>() + size_of::<A::Answer>());
    let (source, mut target) = (vec![1u8; bytes / 2], vec![2u8; bytes / 2]);
    let copy = &mut || {
        let pieces = black_box(&mut target).par_chunks_mut(1 << 20).zip(source.par_chunks(1 << 20));
        pieces.for_each(|(to, from)| to.copy_from_slice(from));
    };
    let plain = &mut || {
        first
            .iter()
            .zip(&second[..PLAIN_CALLS])
            .for_each(|(a, b)| drop(black_box(secant::intersect(a, b))));
    };
    let [copy, plain] = best_times(bench.arguments.runs, [copy, plain]);
    table.put_number(row, "Of a copy", copy / seconds);
    table.put_number(row, "`intersect`, ns", plain * 1e9 / PLAIN_CALLS as f64);
    Ok(())
}
