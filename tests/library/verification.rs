//! Every set of vector instructions and every adapter, whole and in parts, before settling too. The
//! built-in hard cases run in the test of `secant verify`.

use crate::engines;
use secant::verify::{self, Case, Target};
use secant::{Object, Scene, sample};
use std::sync::LazyLock;

fn targets() -> &'static [Target] {
    static TARGETS: LazyLock<Vec<Target>> =
        LazyLock::new(|| verify::cpu_targets().into_iter().chain(verify::gpu_targets()).collect());
    // This fails if the adapters are missing.
    engines();
    &TARGETS
}

/// A fast path that called everything unsure would pass every other test.
fn assert_mostly_proved(objects: Vec<Object>, one_unsure_in: usize, has_instances: bool) {
    let scene = Scene::new(objects).unwrap();
    let random = sample::random_rays(&scene, 5000, 1);
    let hits = secant::reference::closest_hits(&scene, &random).unwrap();
    let bounce = sample::bounce_rays(&scene, &random, &hits, 5000, 2);
    let mut case = Case::of_scene("ordinary", scene);
    case.segments.iter_mut().for_each(|points| points.truncate(2000));
    for rays in [random, bounce] {
        case.rays = rays;
        for (target, outcomes) in targets().iter().zip(case.run(targets())) {
            for outcome in outcomes {
                assert_eq!(outcome.failure, None);
                // A shader's error in an instance grows with its distance from zero, where these two need it small.
                let is_coarse = has_instances
                    && !target.name.starts_with("CPU")
                    && ["nearest", "recorded points", "winding"].contains(&outcome.query);
                let one_unsure_in = match outcome.query {
                    _ if is_coarse => 2,
                    "voxels" => 100,
                    _ => one_unsure_in,
                };
                assert!(
                    outcome.unsure * one_unsure_in <= outcome.items,
                    "{}: {outcome:?}",
                    target.name
                );
            }
        }
        case.probes = Default::default();
    }
}

#[test]
fn the_fast_paths_prove_ordinary_culling_by_themselves() {
    let case =
        Case { culling: sample::culling(3000, 2), ..Case::of_scene("ordinary", Scene::default()) };
    for (target, outcomes) in targets().iter().zip(case.run(targets())) {
        for outcome in outcomes.iter().filter(|outcome| outcome.query.ends_with("cull")) {
            assert!(
                outcome.failure.is_none() && outcome.unsure * 2000 <= outcome.items,
                "{}: {outcome:?}",
                target.name
            );
        }
    }
}

#[test]
fn the_fast_paths_prove_ordinary_queries_of_meshes_by_themselves() {
    assert_mostly_proved(
        vec![sample::knot(256).into(), sample::terrain(64).into(), sample::cube(9.0).into()],
        200,
        false,
    );
}

#[test]
fn the_fast_paths_prove_ordinary_queries_of_other_shapes_and_instances_by_themselves() {
    assert_mostly_proved(sample::still_life(96), 100, true);
    assert_mostly_proved(vec![sample::particles(3000, 1).into()], 100, false);
}
