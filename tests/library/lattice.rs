//! Shapes of whole numbers from −2 to 2, which are then nudged or scaled.

use fastrand::Rng;
use secant::glam::Vec3;
use secant::{Aabb, Disk, Plane, Ray, Shape, Sphere, Triangle};

#[derive(Clone, Copy, Debug)]
pub enum Warp {
    Whole,
    /// Half of the values are moved to a neighbouring `f32`.
    Nudged,
    /// Times this power of two.
    Scaled(i32),
    /// Times a random one.
    Spread,
}

pub struct Lattice {
    pub rng: Rng,
    space: Warp,
    speed: Warp,
}

impl Lattice {
    pub fn new(seed: u64, space: Warp, speed: Warp) -> Lattice {
        Lattice { rng: Rng::with_seed(seed), space, speed }
    }

    fn number(&mut self, warp: Warp) -> f32 {
        let whole = f32::from(self.rng.i8(-2..=2));
        let scaled = |exponent| (f64::from(whole) * 2f64.powi(exponent)) as f32;
        match warp {
            // Nudging zero would make every rational hundreds of bits long.
            Warp::Nudged if whole != 0.0 => {
                [whole.next_up(), whole.next_down(), whole, whole][self.rng.usize(..4)]
            }
            Warp::Whole | Warp::Nudged => whole,
            Warp::Scaled(exponent) => scaled(exponent),
            Warp::Spread => scaled(self.rng.i32(-149..126)),
        }
    }

    pub fn vector(&mut self, warp: Warp) -> Vec3 {
        [(); 3].map(|()| self.number(warp)).into()
    }

    pub fn point(&mut self) -> Vec3 {
        self.vector(self.space)
    }

    fn valid<T: Shape>(&mut self, count: usize, sample: impl Fn(&mut Lattice) -> T) -> Vec<T> {
        std::iter::repeat_with(|| sample(self))
            .filter(|shape| shape.flaw().is_none())
            .take(count)
            .collect()
    }

    /// Half-lines, lines, segments, single points and empty ranges.
    pub fn rays(&mut self, count: usize) -> Vec<Ray> {
        let ranges = [
            (0.0, f32::INFINITY),
            (f32::NEG_INFINITY, f32::INFINITY),
            (0.0, 1.0),
            (1.0, 1.0),
            (-1.0, 0.5),
            (1.0, 0.0),
        ];
        let rays = self.valid(count, |it| Ray::new(it.point(), it.vector(it.speed)));
        rays.iter()
            .zip(ranges.iter().cycle())
            .map(|(ray, &(t_min, t_max))| ray.with_range(t_min, t_max))
            .collect()
    }

    pub fn triangles(&mut self, count: usize) -> Vec<Triangle> {
        self.valid(count, |it| Triangle::new(it.point(), it.point(), it.point()))
    }

    pub fn spheres(&mut self, count: usize) -> Vec<Sphere> {
        self.valid(count, |it| Sphere::new(it.point(), it.number(it.space)))
    }

    /// Some are flat, and some empty.
    pub fn boxes(&mut self, count: usize) -> Vec<Aabb> {
        self.valid(count, |it| match (it.point(), it.point(), it.rng.u8(..8)) {
            (a, b, 0) => Aabb::new(a, b),
            (a, b, _) => Aabb::new(a.min(b), a.max(b)),
        })
    }

    pub fn disks(&mut self, count: usize) -> Vec<Disk> {
        self.valid(count, |it| Disk::new(it.point(), it.vector(it.speed), it.number(it.space)))
    }

    pub fn planes(&mut self, count: usize) -> Vec<Plane> {
        self.valid(count, |it| Plane::new(it.vector(Warp::Nudged), it.number(it.space)))
    }
}
