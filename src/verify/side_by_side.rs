//! Rays that the CPU takes in bundles, at triangles that it cuts into pieces.

use super::Case;
use crate::sample::{self, Camera};
use crate::scene::{Mesh, Scene};
use crate::shape::DRay;
use fastrand::Rng;
use glam::{DVec3, Vec3};

/// Slats that run across a cube between points of a lattice, over ground on a grid.
pub(super) fn case() -> Case {
    let rng = &mut Rng::with_seed(1);
    let mut point = |reach: i32| Vec3::from_array([(); 3].map(|()| rng.i32(-reach..=reach) as f32));
    let mut slat = |_| {
        let (start, end, side) = (point(4), point(4), point(1) / 16.0);
        [start, end, end + side, start + side]
    };
    let corners: Vec<Vec3> = (0..200).flat_map(&mut slat).collect();
    let halves =
        (0..200).flat_map(|slat| [[0, 1, 2], [0, 2, 3]].map(|half| half.map(|at| 4 * slat + at)));
    let slats = Mesh::new(corners, halves.collect::<Vec<_>>()).expect("the slats are finite");
    let scene = Scene::new([slats, sample::terrain(8)]).expect("it is small");

    let eye = DVec3::new(3.0, 5.0, 9.0);
    let camera = Camera { eye, forward: -eye, up: DVec3::Y, fov_degrees: 3.0, size: [128, 8] };
    let grid = |ray: u32| {
        DVec3::new(f64::from(ray % 128) / 32.0 - 2.0, 5.0, f64::from(ray / 128) / 2.0 - 2.0)
    };
    let down = (0..1024).map(|ray| DRay::new(grid(ray), DVec3::NEG_Y));
    let to_lamp = (0..1024).map(|ray| DRay::new(grid(ray), DVec3::NEG_Y - grid(ray)));
    Case::new(
        "rays side by side, at slanted slats",
        scene,
        camera.rays().chain(down).chain(to_lamp).collect(),
    )
}

#[test]
fn the_rays_at_the_slats_are_enough_to_bring_a_second_tree() {
    let Case { scene, rays, .. } = case();
    let plain = scene.size_in_bytes();
    crate::Engine::new().count_hits(&scene, &rays).unwrap();
    assert!(scene.size_in_bytes() > 2 * plain);
}
