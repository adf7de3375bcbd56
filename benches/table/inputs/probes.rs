//! Points, boxes, spheres and motions in a scene.

use super::{Subject, in_cube};
use secant::glam::{DVec3, Vec3};
use secant::{Aabb, Sphere, sample};

/// Every other one lies near a surface. Sizes are up to a hundredth of the scene's diagonal, and motions about a tenth.
pub struct Probes {
    pub points: Vec<Vec3>,
    pub boxes: Vec<Aabb>,
    pub spheres: Vec<Sphere>,
    pub motions: Vec<Vec3>,
}

impl Subject {
    pub fn probes(&self, count: usize) -> Probes {
        let (rng, size) = (&mut fastrand::Rng::with_seed(1), self.diagonal() as f32 / 200.0);
        let near = sample::surface_points(&self.scene, count / 2, 1);
        let pairs = near.into_iter().zip(sample::box_points(&self.scene, count / 2, 2));
        let points: Vec<_> = pairs.flat_map(<[_; 2]>::from).map(DVec3::as_vec3).collect();
        let sized: Vec<_> =
            points.iter().map(|&at| (at, (in_cube(rng) * 0.4 + 0.6) * size)).collect();
        Probes {
            boxes: sized.iter().map(|(at, half)| Aabb::new(at - half, at + half)).collect(),
            spheres: sized.iter().map(|&(at, half)| Sphere::new(at, half.x)).collect(),
            motions: points.iter().map(|_| in_cube(rng) * size * 12.0).collect(),
            points,
        }
    }
}
