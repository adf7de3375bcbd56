use super::{knot, terrain};
use crate::scene::{Model, Object};
use crate::shape::{Aabb, Disk, Plane, Sphere};
use fastrand::Rng;
use glam::{Affine3A, Quat, Vec3};
use std::f32::consts::TAU;

/// Spheres of radius 0.1 to 0.3 at random in a cube about zero, one in each unit of volume.
pub fn particles(count: usize, seed: u64) -> Vec<Sphere> {
    let (mut rng, side) = (Rng::with_seed(seed), (count as f32).cbrt());
    (0..count).map(|_| Sphere::new(in_cube(&mut rng) * side, 0.1 + 0.2 * rng.f32())).collect()
}

/// Instances of a model of about unit radius, at random in a cube about zero, one in 40 units of volume.
/// They are turned and unevenly scaled, and half are mirrored.
pub fn crowd(model: &Model, count: usize, seed: u64) -> Vec<Object> {
    crowd_matrices(count, seed).into_iter().map(|matrix| Object::instance(model, matrix)).collect()
}

/// The matrices of a [`crowd`].
pub fn crowd_matrices(count: usize, seed: u64) -> Vec<Affine3A> {
    let (mut rng, side) = (Rng::with_seed(seed), (40.0 * count as f32).cbrt());
    let matrix = |_| {
        let scale = (1.0 + 0.5 * in_cube(&mut rng)) * if rng.bool() { 1.0 } else { -1.0 };
        let turn = Quat::from_axis_angle(in_cube(&mut rng).normalize_or(Vec3::Y), TAU * rng.f32());
        Affine3A::from_scale_rotation_translation(scale, turn, in_cube(&mut rng) * side)
    };
    (0..count).map(matrix).collect()
}

/// Every kind of object, within 8 of zero: a [`knot`] of this many segments over a [`terrain`], a ring of
/// small instances of it, spheres, boxes, disks, and a plane that floods the valleys.
pub fn still_life(segments: u32) -> Vec<Object> {
    let ring = |count: usize, radius: f32, phase: f32| {
        (0..count).map(move |index| {
            let angle = phase + TAU * index as f32 / count as f32;
            (angle, Vec3::new(angle.sin(), 0.0, angle.cos()) * radius)
        })
    };
    let spheres = ring(5, 2.1, 0.75).map(|(_, at)| Sphere::new(at - Vec3::Y * 1.0, 0.42));
    let boxes = ring(5, 2.2, 1.35).map(|(_, at)| {
        Aabb::new(at - Vec3::new(0.25, 1.8, 0.25), at + Vec3::new(0.25, -0.7, 0.25))
    });
    let disks = ring(5, 2.2, 1.35)
        .map(|(_, at)| Disk::new(at - Vec3::Y * 0.3, at * 0.3 + Vec3::new(0.0, 1.0, 0.6), 0.38));
    let mut objects: Vec<Object> = vec![
        knot(segments).into(),
        terrain(segments / 3).into(),
        spheres.collect::<Vec<_>>().into(),
        boxes.collect::<Vec<_>>().into(),
        disks.collect::<Vec<_>>().into(),
        vec![Plane::new(Vec3::Y, 1.58)].into(),
    ];
    let small = Model::new(knot(segments / 4)).expect("a generated mesh is valid");
    objects.extend(ring(14, 3.8, 0.9).map(|(angle, at)| {
        let (scale, turn) = (Vec3::new(-0.3, 0.4, 0.3), Quat::from_rotation_y(angle));
        Object::instance(
            &small,
            Affine3A::from_scale_rotation_translation(scale, turn, at - Vec3::Y * 0.85),
        )
    }));
    objects
}

/// A point within ½ of zero on each axis.
pub(super) fn in_cube(rng: &mut Rng) -> Vec3 {
    Vec3::new(rng.f32(), rng.f32(), rng.f32()) - 0.5
}
