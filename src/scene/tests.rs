//! How edits arrange layers and trees, which answers do not show.

use super::{Body, Model, Scene};
use crate::sample;
use glam::{Affine3A, Quat, Vec3};
use std::sync::Arc;

fn keeps_its_tree(change: impl Fn(usize, &[Vec3]) -> Vec3) -> bool {
    let knot = sample::knot(128);
    let (model, vertices): (_, Vec<_>) = (
        Model::new(knot.clone()).unwrap(),
        knot.vertices().map(|vertex| vertex.as_vec3()).collect(),
    );
    let moved: Vec<_> = (0..vertices.len()).map(|index| change(index, &vertices)).collect();
    Arc::ptr_eq(&model.0.geometry.layout, &model.refit(moved).unwrap().0.geometry.layout)
}

#[test]
fn a_refit_keeps_a_tree_that_is_still_good() {
    assert!(keeps_its_tree(|index, all| all[index] * 1000.0 + 7.0));
    assert!(keeps_its_tree(|index, all| all[index] + Vec3::Y * 0.1 * (3.0 * all[index].x).sin()));
}

#[test]
fn a_refit_replaces_a_tree_that_has_become_poor() {
    assert!(!keeps_its_tree(|index, all| all[index * 101 % all.len()]));
    assert!(!keeps_its_tree(|index, all| Quat::from_rotation_y(std::f32::consts::PI) * all[index]));
}

#[test]
fn a_tree_that_was_built_around_one_point_is_not_kept() {
    let knot = sample::knot(64);
    let model = Model::new(
        crate::Mesh::new(knot.vertices().map(|_| Vec3::ZERO), knot.triangles()).unwrap(),
    )
    .unwrap();
    let refit = model.refit(knot.vertices().collect::<Vec<_>>()).unwrap();
    assert!(!Arc::ptr_eq(&model.0.geometry.layout, &refit.0.geometry.layout));
}

#[test]
fn what_has_been_removed_is_freed() {
    let mut scene =
        Scene::new(sample::crowd(&Model::new(sample::cube(1.0)).unwrap(), 10, 1)).unwrap();
    let (before, large) = (scene.size_in_bytes(), Model::new(sample::knot(128)).unwrap());
    for count in [1, 2000, 2000, 2000] {
        let mut edit = scene.edit();
        let ids: Vec<_> = sample::crowd(&large, count, 1)
            .into_iter()
            .chain(sample::crowd(&Model::new(sample::cube(1.0)).unwrap(), 2, 1))
            .map(|object| edit.add(object).unwrap())
            .collect();
        let mut edit = edit.commit().unwrap().edit();
        ids.into_iter().for_each(|id| edit.remove(id).unwrap());
        scene = edit.commit().unwrap();
        assert!(scene.size_in_bytes() < before + 4000, "{count}: {}", scene.size_in_bytes());
    }
}

#[test]
fn particles_that_have_mixed_get_a_new_tree() {
    let layout = |scene: &Scene| match scene.layers() {
        [super::Layer { body: Body::Shapes(geometry), .. }] => geometry.layout.clone(),
        _ => panic!("there is one table"),
    };
    let scene = Scene::new([sample::particles(2000, 1)]).unwrap();
    for (seed, is_kept) in [(1, true), (2, false)] {
        let mut edit = scene.edit();
        edit.replace(0, sample::particles(2000, seed)).unwrap();
        assert_eq!(Arc::ptr_eq(&layout(&scene), &layout(&edit.commit().unwrap())), is_kept);
    }
}

#[test]
fn layers_stay_few_and_mostly_full_however_instances_move() {
    let mut scene =
        Scene::new(sample::crowd(&Model::new(sample::cube(1.0)).unwrap(), 3000, 1)).unwrap();
    let (mut rng, mut rebuilt) = (fastrand::Rng::with_seed(1), 0);
    for _ in 0..600 {
        let mut edit = scene.edit();
        (0..5).for_each(|_| {
            edit.set_transform(rng.u32(..3000), Affine3A::from_translation(Vec3::X * rng.f32()))
                .unwrap()
        });
        scene = edit.commit().unwrap();
        rebuilt += scene.layers().last().unwrap().weight;
        assert!(
            scene.layers().len() <= 5
                && scene.layers().iter().all(|layer| 2 * layer.live_weight >= layer.weight)
        );
    }
    assert!(rebuilt < 20 * 600 * 5, "{rebuilt}");
}
