//! Batches of every length, and many callers at once.

use crate::engines;
use rayon::prelude::*;
use secant::{Hit, Scene, reference, sample};

fn decisions(hits: &[Hit]) -> Vec<(u32, u32)> {
    hits.iter().map(|hit| (hit.object, hit.primitive)).collect()
}

#[test]
fn every_length_gives_the_same_answers() {
    let scene = Scene::new([sample::knot(48), sample::cube(1.0)]).unwrap();
    let rays = sample::random_rays(&scene, 5000, 1);
    let expected = decisions(&reference::closest_hits(&scene, &rays).unwrap());
    for (name, engine) in engines() {
        for count in [5000, 0, 1, 15, 16, 17, 63, 65, 511, 513, 1023, 1025, 4097] {
            assert!(
                decisions(&engine.closest_hits(&scene, &rays[..count]).unwrap())
                    == expected[..count],
                "{name}, {count}"
            );
        }
    }
}

#[test]
fn a_batch_of_many_chunks_keeps_its_order() {
    let scene = Scene::new([sample::blob(4)]).unwrap();
    let pattern = sample::random_rays(&scene, 1009, 2);
    let rays: Vec<_> = pattern.iter().cycle().take(1_200_000).copied().collect();
    let expected = decisions(&reference::closest_hits(&scene, &pattern).unwrap());
    for (name, engine) in engines() {
        let mut hits = vec![Hit::MISS; rays.len()];
        let report = engine.closest_hits_into(&scene, &rays, &mut hits).unwrap();
        assert!(
            decisions(&hits).iter().zip(expected.iter().cycle()).all(|(a, b)| a == b),
            "{name}"
        );
        assert_eq!((report.items, report.checked >= 1024), (rays.len(), name != "Cpu"));
    }
}

#[test]
fn rayon_tasks_share_an_engine_and_its_new_scenes() {
    let scenes = [32, 48, 64].map(|size| Scene::new([sample::knot(size)]).unwrap());
    for (name, engine) in engines() {
        (0..24).into_par_iter().for_each(|task| {
            let scene = &scenes[task % 3];
            let rays = sample::random_rays(scene, 700 * task, task as u64);
            let hits = engine.closest_hits(scene, &rays).unwrap();
            assert!(
                reference::compare_closest_hits(scene, &rays, &hits).unwrap().is_none(),
                "{name}"
            );
        });
    }
}

#[test]
fn the_comparison_notices_each_kind_of_difference() {
    let scene = Scene::new([sample::cube(2.0)]).unwrap();
    let rays = [secant::Ray::new([0.5, 0.25, 5.0], [0.0, 0.0, -1.0])];
    let right = reference::closest_hits(&scene, &rays).unwrap()[0];
    let wrong = [
        Hit::MISS,
        Hit { primitive: 3, ..right },
        Hit { front: !right.front, ..right },
        Hit { t: right.t * 1.0002, ..right },
        Hit { t: f32::NAN, ..right },
        Hit { u: right.u + 0.001, ..right },
    ];
    for hit in wrong {
        assert!(
            reference::compare_closest_hits(&scene, &rays, &[hit]).unwrap().is_some(),
            "{hit:?}"
        );
    }
}

#[test]
fn thousands_of_rayon_tasks_do_not_nest_in_an_engine_with_its_own_threads() {
    let engine = secant::Engine::builder().threads(2).build().unwrap();
    let scene = Scene::new([sample::cube(1.0)]).unwrap();
    let rays = sample::random_rays(&scene, 600, 1);
    rayon::scope(|scope| {
        for _ in 0..20_000 {
            scope.spawn(|_| assert_eq!(engine.any_hits(&scene, &rays).unwrap(), [true; 600]));
        }
    });
}
