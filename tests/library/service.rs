//! Submitted batches and streams.

use crate::engines;
use secant::glam::Vec3;
use secant::{
    Answers, Character, CullSet, Engine, Error, Fill, Grid, Pending, Progress, Query, Ray, Scene,
    Sphere, Sweeps, sample,
};
use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;

fn cpu() -> &'static Engine {
    &engines()[0].1
}

/// A query that doubles numbers. It tells of each slice's length, and then waits for leave to go on.
fn gated() -> (Query<u64, Vec<u64>>, mpsc::Receiver<usize>, mpsc::Sender<()>) {
    let ((started, starts), (gate, passes)) = (mpsc::channel(), mpsc::channel());
    let passes = Mutex::new(passes);
    let query = Query::new(move |_, items: &[u64]| {
        started.send(items.len()).ok();
        passes.lock().unwrap().recv().ok();
        Ok(items.iter().map(|item| 2 * item).collect())
    });
    (query, starts, gate)
}

/// Whole, as three batches that are merged, and streamed.
#[track_caller]
fn assert_answers<I: Clone + Send + 'static, A: Answers<Answer: PartialEq>>(
    query: Query<I, A>,
    items: Vec<I>,
    expected: A,
) {
    let (expected, (blocker, starts, gate)): (Vec<_>, _) =
        (expected.into_each().collect(), gated());
    let engine = Engine::new();
    let _first = engine.submit(&blocker, [0]);
    starts.recv().unwrap();
    let parts: Vec<_> = items
        .chunks(1 + items.len() / 500)
        .take(3)
        .map(|part| engine.submit(&query, part.to_vec()))
        .collect();
    drop(gate);
    let start: Vec<_> =
        parts.into_iter().flat_map(|part| part.wait().unwrap().into_each()).collect();
    assert!(start[..] == expected[..start.len()] && !start.is_empty());
    assert!(
        engine.submit(&query, items.clone()).wait().unwrap().into_each().collect::<Vec<_>>()
            == expected
    );
    assert!(engine.stream(query, items).collect::<Result<Vec<_>, _>>().unwrap() == expected);
}

#[test]
fn every_query_gives_the_answers_of_its_blocking_call() -> secant::Result<()> {
    let (scene, engine) = (&Scene::new([sample::blob(6)])?, cpu());
    let (rays, pairs) = (sample::random_rays(scene, 20_000, 1), sample::pairs(2000, 1));
    let points: Vec<_> = rays[..2000].iter().map(|ray| ray.origin.as_vec3()).collect();
    let balls: Vec<_> = points.iter().map(|&point| Sphere::new(point, 0.2)).collect();
    let (eye, walker, culling) =
        ([Vec3::splat(3.0)], Character::new([0.1; 3]), sample::culling(2000, 1));
    let (frustum, grid) = (&culling.frustums[0], Grid::around(scene, 12)?);

    assert_answers(Query::closest_hits(scene), rays.clone(), engine.closest_hits(scene, &rays)?);
    assert_answers(Query::any_hits(scene), rays.clone(), engine.any_hits(scene, &rays)?);
    assert_answers(Query::count_hits(scene), rays.clone(), engine.count_hits(scene, &rays)?);
    assert_answers(Query::all_hits(scene), rays.clone(), engine.all_hits(scene, &rays)?);
    let sights = points.iter().map(|&point| [eye[0], point]).collect();
    assert_answers(
        Query::lines_of_sight(scene),
        sights,
        engine.lines_of_sight(scene, &eye, &points)?,
    );
    assert_answers(Query::nearest(scene), points.clone(), engine.nearest(scene, &points)?);
    assert_answers(
        Query::signed_nearest(scene),
        points.clone(),
        engine.signed_nearest(scene, &points)?,
    );
    assert_answers(Query::inside(scene), points.clone(), engine.inside(scene, &points)?);
    assert_answers(
        Query::winding_numbers(scene),
        points.clone(),
        engine.winding_numbers(scene, &points)?,
    );
    assert_answers(Query::touches(scene), balls.clone(), engine.touches(scene, &balls)?);
    assert_answers(Query::overlaps(scene), balls.clone(), engine.overlaps(scene, &balls)?);
    let sweeps = pairs.boxes.iter().copied().zip(points.iter().copied()).collect();
    assert_answers(
        Query::sweep(scene),
        sweeps,
        engine.sweep(scene, Sweeps::new(&pairs.boxes, &points))?,
    );
    let walks = points.iter().map(|&motion| (walker, eye[0], motion)).collect();
    assert_answers(Query::walk(scene), walks, engine.walk(scene, &[walker], &eye, &points)?);
    assert_answers(
        Query::voxels(scene),
        vec![(grid.clone(), Fill::Solid)],
        vec![engine.voxels(scene, &grid, Fill::Solid)?],
    );
    assert_answers(
        Query::signed_distances(scene),
        vec![grid.clone()],
        vec![engine.signed_distances(scene, &grid)?],
    );
    let both = pairs.rays.iter().copied().zip(pairs.boxes.iter().copied()).collect();
    assert_answers(Query::intersect(), both, engine.intersect(&pairs.rays, &pairs.boxes)?);
    let visible = engine.cull(frustum, &culling.boxes)?;
    let are_kept = (0..culling.boxes.len() as u32).map(|index| visible.contains(&index)).collect();
    assert_answers(Query::cull(frustum), culling.boxes.clone(), are_kept);
    let set = Arc::new(Mutex::new(CullSet::new(&culling.boxes)?));
    assert_answers(Query::cull_set(set), vec![*frustum], vec![visible]);
    Ok(())
}

#[test]
fn small_batches_share_a_dispatch_and_only_the_invalid_one_fails() {
    let (scene, (name, engine)) = (Scene::new([sample::cube(2.0)]).unwrap(), &engines()[1]);
    let engine =
        Engine::builder().adapter(engine.prepare(&scene, 1).unwrap().to_string()).build().unwrap();
    let ray = |height: u32, z| Ray::new([1.0, 0.5, 2.0 + height as f32], [0.0, 0.0, z]);
    for has_invalid in [false, true] {
        let (blocker, starts, gate) = gated();
        let _first = engine.submit(&blocker, [0]);
        starts.recv().unwrap();
        let submit = |height| {
            let z = if has_invalid && height == 7 { 0.0 } else { -1.0 };
            engine.submit(&Query::closest_hits(&scene), [ray(height, -1.0), ray(height, z)])
        };
        let all: Vec<_> = (0..20).map(submit).collect();
        drop(gate);
        for (height, pending) in (0..).zip(all) {
            match pending.wait() {
                Err(error) => assert_eq!(
                    (height, error.to_string()),
                    (7, "ray 1: the direction is zero".into())
                ),
                Ok(hits) => assert!(
                    hits.len() == 2
                        && (hits[1].t - height as f32).abs() < 1e-3
                        && !(has_invalid && height == 7)
                ),
            }
        }
        if !has_invalid {
            assert_eq!(
                (engine.counters().dispatches, engine.counters().merged_batches),
                (1, 20),
                "{name}"
            );
        }
    }
}

#[test]
fn a_large_batch_holds_up_no_other_and_shows_its_progress_until_it_is_cancelled() {
    let (engine, (query, starts, gate)) = (Engine::new(), gated());
    let huge = engine.submit(&query, vec![1; 10_000_000]);
    let first_slice = starts.recv().unwrap();
    let echo = Query::new(|_, items: &[u8]| Ok(items.to_vec()));
    assert_eq!(engine.submit(&echo, [7]).wait().unwrap(), [7]);

    let large = engine.submit(&echo, [7; 600]);
    gate.send(()).unwrap();
    starts.recv().unwrap();
    assert_eq!(huge.progress(), Progress { done: first_slice, total: 10_000_000 });
    gate.send(()).unwrap();
    assert_eq!(large.wait().unwrap().len(), 600);

    assert!(!huge.finishes_within(Duration::from_millis(1)));
    huge.cancel();
    assert!(matches!(huge.wait(), Err(Error::Cancelled)));
    drop((gate, query));
    assert!(starts.iter().count() <= 1);
}

#[test]
fn a_full_queue_pushes_back_and_returns_the_items() {
    let (engine, (query, _starts, gate)) =
        (Engine::builder().queue_bytes(100_000).build().unwrap(), gated());
    let fill = |count| {
        std::iter::from_fn(|| engine.try_submit(&query, vec![1; count]).ok())
            .take(1000)
            .collect::<Vec<Pending<_>>>()
    };
    let (small, large) = (fill(100), fill(1000));
    assert!(small.len() > 5 && large.len() > 1 && engine.counters().queued_bytes <= 100_000);
    assert_eq!(engine.try_submit(&query, vec![3; 100]).unwrap_err().0, [3; 100]);
    let oversize = fill(50_000);
    assert_eq!(oversize.len(), 1);

    let mut waiting = std::pin::pin!(engine.submit_async(&query, vec![3; 100]));
    assert!(
        waiting
            .as_mut()
            .poll(&mut std::task::Context::from_waker(std::task::Waker::noop()))
            .is_pending()
    );
    drop(gate);
    assert_eq!(pollster::block_on(async { waiting.await.await }).unwrap(), [6; 100]);
    small
        .into_iter()
        .chain(large)
        .chain(oversize)
        .for_each(|pending| assert_eq!(pending.wait().unwrap()[99], 2));
    assert_eq!(engine.counters().queued_bytes, 0);
}

#[test]
fn an_error_names_its_item_in_the_whole_batch_and_a_stream_answers_all_before_it() {
    let scene = Scene::new([sample::cube(2.0)]).unwrap();
    let ray = |index| Ray::new([1.0; 3], [0.0, 0.0, f32::from(index != 300_000)]);
    let message = "ray 300000: the direction is zero";
    let rays: Vec<_> = (0..400_000).map(ray).collect();
    assert_eq!(
        cpu().submit(&Query::any_hits(&scene), rays).wait().unwrap_err().to_string(),
        message
    );

    let mut answers: Vec<_> = cpu().stream(Query::any_hits(&scene), (0..).map(ray)).collect();
    assert_eq!(answers.pop().unwrap().unwrap_err().to_string(), message);
    assert!(answers.len() == 300_000 && answers.into_iter().all(Result::unwrap));
}

#[test]
fn a_faulty_function_fails_its_own_batch_alone() {
    let engine = Engine::new();
    let query = Query::new(|_, items: &[usize]| Ok(vec![0u8; 1 / items[0]]));
    let panicking = engine.submit(&query, [0]);
    assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| panicking.wait())).is_err());
    assert!(matches!(engine.submit(&query, [2]).wait(), Err(Error::Length { .. })));
    assert_eq!(engine.submit(&query, [1]).wait().unwrap(), [0]);
}

#[test]
fn batches_outlive_their_engine_and_can_be_waited_for_on_all_of_its_threads() {
    let (engine, scene) =
        (Engine::builder().threads(1).build().unwrap(), Scene::new([sample::cube(2.0)]).unwrap());
    let (query, rays) = (Query::any_hits(&scene), vec![Ray::new([1.0; 3], [1.0; 3]); 50_000]);
    assert_eq!(
        engine.install(|| engine.submit(&query, rays.clone()).wait()).unwrap(),
        [true; 50_000]
    );
    let pending = engine.submit(&query, rays);
    drop((engine, scene, query));
    assert_eq!(pending.wait().unwrap(), [true; 50_000]);
}
