//! Times culling: flat beside a plain glam loop and a copy, and a kept set beside the flat pass.

mod common;

use common::{best_times, timed};
use rayon::prelude::*;
use secant::glam::{Vec3A, Vec4};
use secant::{Aabb, Backend, BitMask, Bounds, CullSet, Engine, Face, Frustum, Result, sample};
use std::hint::black_box;

const IN_CACHE: usize = 8192;
const LARGE: usize = 10_000_000;

/// What a renderer would write, without any error bound. It stops at the first plane that drops an object
/// or tests all six, and the quicker of the two counts.
fn glam_loop<const STOPS_EARLY: bool, T>(
    planes: &[Vec4; 6],
    objects: &[T],
    height: impl Fn(&T, Vec4) -> f32,
    list: &mut Vec<u32>,
) {
    list.clear();
    for (index, object) in (0..).zip(objects) {
        let passes = |plane: &Vec4| height(object, *plane) >= 0.0;
        if if STOPS_EARLY {
            planes.iter().all(passes)
        } else {
            planes.iter().fold(true, |so_far, plane| so_far & passes(plane))
        } {
            list.push(index);
        }
    }
}

fn box_height(aabb: &Aabb, plane: Vec4) -> f32 {
    let (normal, min, max) =
        (Vec3A::from_vec4(plane), Vec3A::from(aabb.min), Vec3A::from(aabb.max));
    normal.dot(Vec3A::select(normal.cmpge(Vec3A::ZERO), max, min)) + plane.w
}

fn beside_glam<T>(
    engine: &Engine,
    name: &str,
    frustum: Frustum,
    bounds: Bounds,
    objects: &[T],
    height: impl Fn(&T, Vec4) -> f32 + Copy,
) -> Result<()> {
    let planes = Face::ALL.map(|face| {
        frustum.unit_plane(face).map_or(Vec4::W, |plane| plane.normal.extend(plane.offset))
    });
    let (mut early, mut whole, mut ours, mut tight) =
        (Vec::new(), Vec::new(), [Vec::new()], [Vec::new()]);
    let [a, b, plain, tightly] = best_times(
        3000,
        [
            &mut || glam_loop::<true, T>(black_box(&planes), objects, height, &mut early),
            &mut || glam_loop::<false, T>(black_box(&planes), objects, height, &mut whole),
            &mut || drop(engine.cull_into(&[frustum], bounds, &mut ours)),
            &mut || drop(engine.cull_into(&[frustum.tight()], bounds, &mut tight)),
        ],
    )
    .map(|seconds| seconds * 1e9 / objects.len() as f64);
    let differ = ours[0].iter().filter(|index| early.binary_search(index).is_err()).count()
        + early.iter().filter(|index| ours[0].binary_search(index).is_err()).count();
    assert!(differ <= 2 && early == whole, "{differ} answers differ");
    let settled = engine.cull_into(&[frustum.tight()], bounds, &mut tight)?.unsure;
    println!(
        "| {name} | {:.0} % | {:.2} | {plain:.2} | {:.1} | {tightly:.2} | {settled} |",
        100.0 * early.len() as f64 / objects.len() as f64,
        a.min(b),
        a.min(b) / plain
    );
    Ok(())
}

fn in_cache(engine: &Engine) -> Result<()> {
    println!("\n{IN_CACHE} objects on one thread, in nanoseconds each\n");
    println!(
        "| Bounds | Visible | glam loop | Secant | Ratio | Tight | Settled |\n|---|--:|--:|--:|--:|--:|--:|"
    );
    let all = sample::culling(IN_CACHE, 1);
    let [points, spheres, boxes, _, placed_spheres, placed_boxes] = all.all_bounds();
    let frustum = all.frustums[0];
    beside_glam(engine, "points", frustum, points, &all.points, |point, plane| {
        plane.dot(point.extend(1.0))
    })?;
    beside_glam(engine, "spheres", frustum, spheres, &all.spheres, |sphere, plane| {
        plane.dot(sphere.centre.extend(1.0)) + sphere.radius
    })?;
    beside_glam(engine, "boxes", frustum, boxes, &all.boxes, box_height)?;
    let placed: Vec<_> = all.spheres.iter().copied().zip(all.matrices.iter().copied()).collect();
    beside_glam(
        engine,
        "spheres with matrices",
        frustum,
        placed_spheres,
        &placed,
        |(sphere, matrix), plane| {
            let local = matrix.transpose_mul_vec4(plane);
            local.dot(sphere.centre.extend(1.0)) + sphere.radius * Vec3A::from_vec4(local).length()
        },
    )?;
    let placed: Vec<_> = all.boxes.iter().copied().zip(all.matrices.iter().copied()).collect();
    beside_glam(
        engine,
        "boxes with matrices",
        frustum,
        placed_boxes,
        &placed,
        |(aabb, matrix), plane| box_height(aabb, matrix.transpose_mul_vec4(plane)),
    )
}

fn beyond_cache(engine: &Engine, all: &sample::Culling) -> Result<()> {
    println!("\n{LARGE} objects on all threads\n");
    println!("| Bounds | Frustums | Milliseconds | GB/s | Of a copy |\n|---|---|--:|--:|--:|");
    let source: &[u8] = bytemuck::cast_slice(&all.boxes);
    let mut target = source.to_vec();
    let [points, spheres, boxes, _, _, placed] = all.all_bounds();
    let tight = [all.frustums[0].tight()];
    for (name, bounds, bytes, mode, frustums) in [
        ("points", points, 12, "1", &all.frustums[..1]),
        ("spheres", spheres, 16, "1", &all.frustums[..1]),
        ("boxes", boxes, 24, "1", &all.frustums[..1]),
        ("boxes", boxes, 24, "1, tight", &tight[..]),
        ("boxes", boxes, 24, "4", &all.frustums[..]),
        ("boxes with matrices", placed, 88, "1", &all.frustums[..1]),
    ] {
        let mut lists = vec![Vec::<u32>::new(); frustums.len()];
        let [copy, ours] = best_times(
            7,
            [
                &mut || {
                    target
                        .par_chunks_mut(1 << 20)
                        .zip(source.par_chunks(1 << 20))
                        .for_each(|(to, from)| to.copy_from_slice(from))
                },
                &mut || drop(engine.cull_into(frustums, bounds, &mut lists)),
            ],
        );
        let rate = (bytes * LARGE + 4 * lists.iter().map(Vec::len).sum::<usize>()) as f64 / ours;
        println!(
            "| {name} | {mode} | {:.1} | {:.1} | {:.0} % |",
            ours * 1e3,
            rate / 1e9,
            100.0 * rate * copy / (2 * source.len()) as f64
        );
    }
    Ok(())
}

/// Each frame looks another way, so that it finds little of the last one in the cache.
fn turning(frustum: Frustum) -> Result<Vec<Frustum>> {
    (0..16)
        .map(|turn| frustum.transformed(secant::glam::Mat4::from_rotation_y(turn as f32 * 2.4)))
        .collect()
}

fn kept(engine: &Engine, all: &sample::Culling) -> Result<()> {
    let (build, set) = timed(|| CullSet::new(&all.boxes));
    let (mut set, frames) = (set?, turning(all.frustums[1])?);
    println!(
        "\nA kept set of those boxes is built in {build:.2} s, and takes {:.1} bytes for each\n",
        set.memory_bytes() as f64 / LARGE as f64
    );
    println!("| Strays | Visible | Flat | Kept | Ratio | As masks |\n|--:|--:|--:|--:|--:|--:|");
    for strays in [0, 10_000, 100_000] {
        let moved: Vec<_> = (0..strays).map(|index| index * 97).collect();
        let mut boxes = all.boxes.clone();
        moved.iter().for_each(|&index| boxes[index as usize] = all.boxes[index as usize + 1]);
        set.update(&moved, &moved.iter().map(|&index| boxes[index as usize]).collect::<Vec<_>>())?;
        let (mut flat, mut kept, mut masks) =
            ([Vec::<u32>::new()], [Vec::<u32>::new()], [BitMask::default()]);
        let set = std::cell::RefCell::new(&mut set);
        let [flat_time, kept_time, mask_time] = best_times(
            5,
            [
                &mut || {
                    frames
                        .chunks(1)
                        .for_each(|frame| drop(engine.cull_into(frame, &boxes, &mut flat)))
                },
                &mut || {
                    frames.chunks(1).for_each(|frame| {
                        drop(engine.cull_into(frame, &mut **set.borrow_mut(), &mut kept))
                    })
                },
                &mut || {
                    frames.chunks(1).for_each(|frame| {
                        drop(engine.cull_into(frame, &mut **set.borrow_mut(), &mut masks))
                    })
                },
            ],
        )
        .map(|seconds| seconds * 1e3 / frames.len() as f64);
        assert!(flat == kept && masks[0].count_visible() == flat[0].len());
        let share = 100.0 * flat[0].len() as f64 / LARGE as f64;
        println!(
            "| {strays} | {share:.2} % | {flat_time:.2} ms | {kept_time:.3} ms | {:.1} | {mask_time:.3} ms |",
            flat_time / kept_time
        );
    }
    let everything: Vec<_> = (0..LARGE as u32).collect();
    let mut scattered = CullSet::new(&all.boxes[..1].repeat(LARGE))?;
    let seconds = timed(|| scattered.update(&everything, &all.boxes)).0;
    println!(
        "\nA change takes {:.0} ns. With every box a stray, each takes {:.1} bytes",
        seconds * 1e9 / LARGE as f64,
        scattered.memory_bytes() as f64 / LARGE as f64
    );
    Ok(())
}

fn small_calls(engine: &Engine, all: &sample::Culling) {
    let (frustum, mut list) = (all.frustums[0], [Vec::<u32>::new()]);
    let (view, projection) =
        (frustum.view().unwrap_or_default(), frustum.projection().unwrap_or_default());
    let mut boxes = all.boxes.iter().cycle();
    let time =
        |call: &mut dyn FnMut()| best_times(50, [&mut || (0..100).for_each(|_| call())])[0] * 1e7;
    println!("\nSingle calls, in nanoseconds\n\n| Call | Time |\n|---|--:|");
    for (name, nanoseconds) in [
        (
            "`Frustum::from_view_projection`",
            time(&mut || {
                drop(black_box(Frustum::from_view_projection(
                    view,
                    projection,
                    secant::Depth::ZeroToOne,
                )))
            }),
        ),
        ("`corners`", time(&mut || _ = black_box(frustum.corners()))),
        ("`bounding_sphere`", time(&mut || _ = black_box(frustum.bounding_sphere()))),
        (
            "`classify`",
            time(&mut || drop(black_box(boxes.next().map(|aabb| frustum.classify(aabb))))),
        ),
        (
            "`cull_into`, 1 box",
            time(&mut || drop(engine.cull_into(&[frustum], &all.boxes[..1], &mut list))),
        ),
        (
            "`cull_into`, 100 boxes",
            time(&mut || drop(engine.cull_into(&[frustum], &all.boxes[..100], &mut list))),
        ),
    ] {
        println!("| {name} | {nanoseconds:.0} |");
    }
}

fn main() -> Result<()> {
    let (engine, all) =
        (Engine::builder().backend(Backend::Cpu).build()?, sample::culling(LARGE, 2));
    small_calls(&engine, &all);
    in_cache(&engine)?;
    beyond_cache(&engine, &all)?;
    kept(&engine, &all)
}
