//! A kept set through changes.

use super::usual;
use crate::engines;
use fastrand::Rng;
use secant::{Aabb, Backend, CullSet, Engine, Sphere, sample};

#[test]
fn any_run_of_changes_gives_what_a_flat_pass_does() {
    let (all, rng) = (sample::culling(20_000, 3), &mut Rng::with_seed(1));
    let (frustums, gone) =
        ([all.frustums[0], all.frustums[3].tight()], Aabb::new([1.0; 3], [0.0; 3]));
    let mut boxes = all.boxes[..1001].to_vec();
    let mut set = CullSet::new(&boxes).unwrap();
    for round in 0..120 {
        let chosen: Vec<_> = (0..rng.usize(..[5, 100, 3000][round % 3]))
            .map(|_| rng.u32(..boxes.len() as u32))
            .collect();
        let changed = |&index: &u32| match (boxes[index as usize], rng.u8(..4)) {
            (old, 0) => Aabb::new(old.min + 1e-3, old.max - 1e-3),
            _ => all.boxes[rng.usize(..all.boxes.len())],
        };
        let mut new: Vec<_> = chosen.iter().map(changed).collect();
        match rng.u8(..12) {
            0 => set.rebuild(),
            1 | 2 => {
                assert_eq!(set.extend(&new[..new.len() / 8]).unwrap().start as usize, boxes.len());
                boxes.extend(&new[..new.len() / 8]);
            }
            3 => {
                set.remove(&chosen).unwrap();
                new.fill(gone);
            }
            _ => {}
        }
        if new.iter().any(|aabb| *aabb != gone) {
            set.update(&chosen, &new).unwrap();
        }
        chosen.iter().zip(new).for_each(|(&index, aabb)| boxes[index as usize] = aabb);
        let expected = frustums.map(|frustum| engines()[0].1.cull(&frustum, &boxes).unwrap());
        // An engine that skips rounds has more to catch up on.
        for (name, engine) in engines().iter().filter(|_| rng.u8(..4) > 0) {
            let mut found = [Vec::new(), Vec::new()];
            engine.cull_into(&frustums, &mut set, &mut found).unwrap();
            assert!(found == expected, "{name} in round {round}");
        }
    }
}

#[test]
fn a_set_can_start_empty_and_rebuilds_itself_once_its_strays_have_cost_enough() {
    let (all, engine) = (sample::culling(5000, 4), &engines()[0].1);
    let mut set = CullSet::new(&[] as &[Aabb]).unwrap();
    assert!(
        engines().iter().all(|(_, engine)| engine.cull(&usual(), &mut set).unwrap().is_empty())
    );
    set.extend(&all.boxes).unwrap();
    let (as_strays, expected) =
        (set.memory_bytes(), engine.cull(&all.frustums[0], &all.boxes).unwrap());
    (0..130).for_each(|_| assert_eq!(engine.cull(&all.frustums[0], &mut set).unwrap(), expected));
    assert!(set.memory_bytes() < as_strays);
    assert_eq!(set.memory_bytes(), CullSet::new(&all.boxes).unwrap().memory_bytes());
}

#[test]
fn strays_that_keep_moving_cause_no_rebuild_and_neither_do_any_if_that_is_turned_off() {
    let (all, engine, indices) =
        (sample::culling(2000, 4), &engines()[0].1, (0..1000).collect::<Vec<_>>());
    for keep_moving in [true, false] {
        let mut set = CullSet::new(&all.boxes).unwrap();
        set.set_automatic_rebuilds(keep_moving);
        set.update(&indices, &all.boxes[1000..]).unwrap();
        let with_strays = set.memory_bytes();
        for cull in 0..600 {
            if keep_moving && cull % 3 == 0 {
                set.update(&indices, &all.boxes[1000..]).unwrap();
            }
            engine.cull(&usual(), &mut set).unwrap();
        }
        assert_eq!(set.memory_bytes(), with_strays);
    }
}

#[test]
fn a_device_gets_the_bounds_once_and_then_only_what_changes() {
    let (all, engine) =
        (sample::culling(50_000, 5), Engine::builder().backend(Backend::Gpu).build().unwrap());
    let mut set = CullSet::new(&all.boxes).unwrap();
    let sent_by_a_frame = |set: &mut CullSet| {
        let before = engine.counters().uploaded_bytes;
        engine.cull(&all.frustums[0], set).unwrap();
        engine.counters().uploaded_bytes - before
    };
    assert!((24 * 50_000..30 * 50_000).contains(&sent_by_a_frame(&mut set)));
    assert_eq!(sent_by_a_frame(&mut set), 0);
    set.update(&[5, 40_000, 5], &all.boxes[..3]).unwrap();
    assert!((2 * 24..=2 * 44).contains(&sent_by_a_frame(&mut set)));
    set.rebuild();
    assert!(sent_by_a_frame(&mut set) < 5 * 50_000);
}

#[test]
fn a_bad_change_is_named_and_changes_nothing() {
    let (inside, outside) = (Sphere::new([0.0, 0.0, -5.0], 1.0), Sphere::new([0.0; 3], 1.0));
    let mut set = CullSet::new(&[inside; 3]).unwrap();
    let errors = [
        set.update(&[0, 3], &[outside; 2]),
        set.update(&[0, 1], &[outside, Sphere::new([0.0; 3], -1.0)]),
        set.update(&[0, 1], &[outside; 3]),
        set.update(&[0], &[[0.0; 3]]),
        set.extend(&[inside, Sphere::new([f32::NAN; 3], 1.0)]).map(drop),
        set.remove(&[1, 9]),
    ];
    assert_eq!(
        errors.map(|outcome| outcome.unwrap_err().to_string()),
        [
            "there is no object 3",
            "sphere 1: the radius is negative",
            "3 objects were given where 2 are needed",
            "points were given to a set of spheres",
            "sphere 1: NaN in the centre",
            "there is no object 9",
        ]
    );
    assert_eq!(engines()[0].1.cull(&usual(), &mut set).unwrap(), [0, 1, 2]);
}
