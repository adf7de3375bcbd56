use super::objects::in_cube;
use crate::shape::{Aabb, Disk, Plane, Ray, Sphere, Triangle};
use fastrand::Rng;

/// Lists of one length, for the pair tests.
#[derive(Clone, Debug, Default)]
#[expect(missing_docs, reason = "the types say it all")]
pub struct Pairs {
    pub rays: Vec<Ray>,
    pub spheres: Vec<Sphere>,
    pub boxes: Vec<Aabb>,
    pub planes: Vec<Plane>,
    pub disks: Vec<Disk>,
    pub triangles: Vec<Triangle>,
}

/// Random shapes of about unit size near zero, and rays from around them that are aimed near zero.
/// Between a tenth and most of each kind of pair meet.
pub fn pairs(count: usize, seed: u64) -> Pairs {
    let (rng, mut pairs) = (&mut Rng::with_seed(seed), Pairs::default());
    for _ in 0..count {
        let (origin, centre, size) = (in_cube(rng) * 8.0, in_cube(rng), in_cube(rng) * 0.5 + 0.5);
        let aim = in_cube(rng) * 1.5 - origin;
        pairs.rays.push(Ray::new(origin, aim.normalize_or(glam::Vec3::X)));
        pairs.spheres.push(Sphere::new(centre, size.x));
        pairs.boxes.push(Aabb::new(centre - size, centre + size));
        let normal = in_cube(rng).normalize_or(glam::Vec3::X);
        pairs.planes.push(Plane::through(centre, normal));
        pairs.disks.push(Disk::new(centre, normal, size.x + 0.3));
        pairs.triangles.push(Triangle::new(
            in_cube(rng) * 3.0,
            in_cube(rng) * 3.0,
            in_cube(rng) * 3.0,
        ));
    }
    pairs
}
