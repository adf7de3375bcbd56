//! All hits and their count.

use crate::{list_everywhere, scene_of};
use secant::glam::Vec3;
use secant::{Ray, Scene, Sphere, sample};

fn distances(scene: &Scene, ray: Ray) -> Vec<f32> {
    list_everywhere(scene, &[ray])[0].iter().map(|hit| hit.t).collect()
}

#[test]
fn a_crossing_through_a_shared_edge_or_corner_counts_once() {
    let cube = Scene::new([sample::cube(2.0)]).unwrap();
    assert_eq!(distances(&cube, Ray::new([1.0, 1.0, 5.0], -Vec3::Z)), [3.0, 5.0]);
    assert_eq!(distances(&cube, Ray::new([-1.0; 3], [1.0; 3])), [1.0, 3.0]);
}

#[test]
fn a_ray_that_only_brushes_a_solid_has_an_even_count() {
    let cube = Scene::new([sample::cube(2.0)]).unwrap();
    // The step along x takes it into the cube, for no length.
    assert_eq!(distances(&cube, Ray::new([-3.0, -1.0, -2.0], [1.0; 3])), [3.0, 3.0]);
    let ball = Scene::new([vec![Sphere::new([0.0; 3], 1.0)]]).unwrap();
    assert_eq!(distances(&ball, Ray::new([-1.0, 0.0, 4.0], -Vec3::Z)), [4.0, 4.0]);
    assert_eq!(distances(&ball, Ray::new([1.0, 0.0, 4.0], -Vec3::Z)).len(), 0);
}

#[test]
fn an_empty_scene_has_no_crossings() {
    assert_eq!(distances(&Scene::default(), Ray::new([0.0; 3], Vec3::X)).len(), 0);
    assert_eq!(list_everywhere(&Scene::default(), &Vec::<Ray>::new()).offsets(), [0]);
}

#[test]
fn one_ray_may_have_any_number_of_hits() {
    let sheets: Vec<_> = (0..20_000)
        .rev()
        .map(|z| [[0.0, 0.0], [4.0, 0.0], [0.0, 4.0]].map(|[x, y]| [x, y, z as f32]))
        .collect();
    let ray = Ray::new([1.0, 1.0, -1.0], Vec3::Z);
    let lists = list_everywhere(
        &scene_of(&sheets),
        &[ray.with_range(0.0, 300.5), ray, ray.with_range(0.5, 2.5)],
    );
    assert_eq!(lists.offsets(), [0, 300, 20_300, 20_302]);
    assert!(lists[1].iter().map(|hit| hit.primitive).eq((0..20_000).rev()));
}

#[test]
fn long_batches_keep_each_list_with_its_ray() {
    // More hits than one chunk on a GPU has room for, and more rays than one wave on the CPU.
    let nested: Vec<_> = (1..=8).map(|radius| Sphere::new([0.0; 3], radius as f32)).collect();
    let rays: Vec<_> = (0..270_000)
        .map(|index| Ray::line([(index % 9) as f32 + 0.5, 0.0, 20.0], Vec3::Z))
        .collect();
    let scene = Scene::new([nested]).unwrap();
    for (name, engine) in crate::engines() {
        let lists = engine.all_hits(&scene, &rays).unwrap();
        let is_right = |(index, hits): (usize, &[secant::Hit])| {
            let crossed = index as u32 % 9..8;
            hits.iter().map(|hit| hit.primitive).eq(crossed.clone().rev().chain(crossed))
        };
        assert!(
            lists.query_count() == rays.len() && lists.iter().enumerate().all(is_right),
            "{name}"
        );
    }
}
