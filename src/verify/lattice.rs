//! Shapes of small whole numbers, which reach what random floats never do: exact ties, edges,
//! corners and tangents. Their numbers are then nudged or scaled.

use super::Probes;
use crate::frustum::{Depth, Frustum};
use crate::scene::Mesh;
use crate::shape::{Aabb, Disk, Plane, Ray, Shape, Sphere, Triangle};
use crate::voxel::Grid;
use fastrand::Rng;
use glam::{Affine3A, Mat3, Mat4, Vec3};

/// What becomes of a whole number.
#[derive(Clone, Copy)]
pub(super) enum Warp {
    Whole,
    /// Times this power of two, and one value in four then moved to a neighbouring `f32`.
    Nudged(i32),
    /// Times a random power of two.
    Spread,
    /// Positions are moved far from zero.
    Far,
}

pub(super) struct Lattice {
    pub rng: Rng,
    pub space: Warp,
    pub speed: Warp,
}

fn nudge(rng: &mut Rng, value: f32) -> f32 {
    match rng.u8(..8) {
        0 => value.next_up(),
        1 => value.next_down(),
        _ => value,
    }
}

impl Lattice {
    fn number(&mut self, warp: Warp, is_position: bool) -> f32 {
        let whole = f32::from(self.rng.i8(-2..=2));
        match warp {
            Warp::Nudged(exponent) => {
                nudge(&mut self.rng, (f64::from(whole) * 2f64.powi(exponent)) as f32)
            }
            Warp::Spread => whole * 2f32.powi(self.rng.i32(-60..36)),
            Warp::Far if is_position => whole + 8_000_000.0,
            Warp::Far | Warp::Whole => whole,
        }
    }

    pub fn point(&mut self) -> Vec3 {
        [(); 3].map(|()| self.number(self.space, true)).into()
    }

    fn vector(&mut self, warp: Warp) -> Vec3 {
        [(); 3].map(|()| self.number(warp, false)).into()
    }

    fn radius(&mut self) -> f32 {
        self.number(self.space, false).abs()
    }

    pub fn valid<T: Sampled>(&mut self, count: usize) -> Vec<T> {
        std::iter::repeat_with(|| T::sample(self))
            .filter(|shape| shape.flaw().is_none())
            .take(count)
            .collect()
    }

    /// The grid has half the lattice's spacing, and lies across its middle.
    pub fn probes(&mut self, count: usize) -> Probes {
        let boxes: Vec<Aabb> = self.valid(count);
        let cell = match self.space {
            Warp::Nudged(exponent) => 2f64.powi(exponent - 1) as f32,
            Warp::Far => 0.75,
            Warp::Whole | Warp::Spread => 0.5,
        };
        Probes {
            points: boxes.iter().map(|aabb| aabb.min.into()).collect(),
            corners: boxes.iter().map(|aabb| aabb.max.into()).collect(),
            radii: (0..count).map(|_| self.radius()).collect(),
            motions: (0..count).map(|_| self.vector(self.space)).collect(),
            grid: Grid::new((self.point() - 2.0 * cell).as_dvec3(), cell, [4, 3, 5]).ok(),
        }
    }

    /// A closed mesh: a tetrahedron, which may be flat, and one in four has a face turned over.
    pub fn tetrahedron(&mut self, is_local: bool) -> Mesh {
        let corners =
            [(); 4].map(|()| if is_local { self.vector(self.space) } else { self.point() });
        let last = if self.rng.u8(..4) == 0 { [1, 3, 2] } else { [1, 2, 3] };
        Mesh::new(corners, [[0, 2, 1], [0, 1, 3], [0, 3, 2], last]).expect("the corners are finite")
    }

    /// A triangle about zero, for a model.
    pub fn local_triangle(&mut self) -> Triangle {
        Triangle::new(self.vector(self.space), self.vector(self.space), self.vector(self.space))
    }

    /// It may mirror and shear, and may be singular.
    pub fn matrix(&mut self) -> Affine3A {
        let warp = if matches!(self.space, Warp::Whole) { Warp::Whole } else { Warp::Nudged(0) };
        let linear = Mat3::from_cols(self.vector(warp), self.vector(warp), self.vector(warp));
        Affine3A::from_mat3_translation(linear, self.point())
    }

    /// Of any planes through lattice points, or of a matrix whose rows are such planes. Many are endless.
    pub fn frustum(&mut self, is_of_matrix: bool) -> Frustum {
        let attempt = || {
            let planes: [Plane; 6] = self.valid(6).try_into().ok()?;
            let rows = Mat4::from_cols_slice(bytemuck::cast_slice(&planes));
            let depth = if self.rng.bool() { Depth::ZeroToOne } else { Depth::OneToMinusOne };
            if is_of_matrix {
                Frustum::new(rows.transpose(), depth)
            } else {
                Frustum::from_planes(planes)
            }
            .ok()
        };
        std::iter::repeat_with(attempt).flatten().next().expect("the attempts never end")
    }
}

pub(super) trait Sampled: Shape {
    fn sample(lattice: &mut Lattice) -> Self;
}

impl Sampled for Ray {
    fn sample(lattice: &mut Lattice) -> Self {
        let (ray, rng) =
            (Ray::new(lattice.point(), lattice.vector(lattice.speed)), &mut lattice.rng);
        let ends = [f32::NEG_INFINITY, -1.0, 0.0, 0.5, 1.0, 2.0, f32::INFINITY];
        let [t_min, t_max] =
            [(); 2].map(|()| ends[rng.usize(..ends.len())]).map(|end| nudge(rng, end));
        [ray, Ray::line(ray.origin, ray.direction), ray.with_range(t_min, t_max)][rng.usize(..3)]
    }
}

impl Sampled for Vec3 {
    fn sample(lattice: &mut Lattice) -> Self {
        lattice.point()
    }
}

impl Sampled for Triangle {
    fn sample(lattice: &mut Lattice) -> Self {
        Triangle::new(lattice.point(), lattice.point(), lattice.point())
    }
}

impl Sampled for Sphere {
    fn sample(lattice: &mut Lattice) -> Self {
        Sphere::new(lattice.point(), lattice.radius())
    }
}

impl Sampled for Aabb {
    fn sample(lattice: &mut Lattice) -> Self {
        let (a, b) = (lattice.point(), lattice.point());
        // Most boxes of two random corners would be empty.
        if lattice.rng.u8(..8) == 0 { Aabb::new(a, b) } else { Aabb::new(a.min(b), a.max(b)) }
    }
}

impl Sampled for Disk {
    fn sample(lattice: &mut Lattice) -> Self {
        Disk::new(lattice.point(), lattice.vector(lattice.speed), lattice.radius())
    }
}

impl Sampled for Plane {
    fn sample(lattice: &mut Lattice) -> Self {
        Plane::through(lattice.point(), lattice.vector(lattice.speed))
    }
}
