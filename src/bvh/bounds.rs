//! The builder's box, held in vector registers.

use crate::shape::{Aabb, Triangle};
use glam::{DVec3, Vec3A, Vec3Swizzles};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Bounds {
    pub min: Vec3A,
    pub max: Vec3A,
}

impl Bounds {
    pub const EMPTY: Bounds = Bounds { min: Vec3A::INFINITY, max: Vec3A::NEG_INFINITY };

    #[inline]
    pub fn of_point(point: Vec3A) -> Self {
        Bounds { min: point, max: point }
    }

    /// Rounds corners outward. Their few roundings in `f64` are taken to be under 2⁻⁴⁸ of the larger.
    #[inline]
    pub fn around([min, max]: [DVec3; 2]) -> Self {
        let slack = min.abs().max(max.abs()) / (1u64 << 48) as f64;
        Bounds { min: (min - slack).as_vec3a(), max: (max + slack).as_vec3a() }.stepped_outward()
    }

    /// Makes up for one rounding of each plane. One beyond `f32`'s range is stored as its last value.
    #[inline]
    pub fn stepped_outward(self) -> Self {
        let step = |corner: Vec3A| corner.abs().min(Vec3A::MAX) * f32::EPSILON + f32::MIN_POSITIVE;
        let clamped = |corner: Vec3A| corner.clamp(Vec3A::MIN, Vec3A::MAX);
        Bounds { min: clamped(self.min - step(self.min)), max: clamped(self.max + step(self.max)) }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.min.x > self.max.x
    }

    /// The box, or the point zero if it is empty.
    #[inline]
    pub fn or_zero(self) -> Aabb {
        if self.is_empty() { bytemuck::Zeroable::zeroed() } else { Aabb::new(self.min, self.max) }
    }

    /// In proportion to the surface area.
    #[inline]
    pub fn wide_area(&self) -> f64 {
        let size = self.half_size().max(Vec3A::ZERO).as_dvec3();
        size.dot(size.yzx())
    }

    #[inline]
    pub fn union(self, other: Self) -> Self {
        Bounds { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    // Halving first keeps the sum and difference of the largest coordinates finite.

    #[inline]
    pub fn centre(&self) -> Vec3A {
        self.min * 0.5 + self.max * 0.5
    }

    #[inline]
    pub fn half_size(&self) -> Vec3A {
        self.max * 0.5 - self.min * 0.5
    }

    /// A factor that brings the box to about unit size.
    #[inline]
    pub fn unit_scale(&self) -> f32 {
        self.half_size().max_element().max(f32::MIN_POSITIVE).recip()
    }

    /// In proportion to the surface area after scaling, which keeps it within `f32`'s range.
    #[inline]
    pub fn area(&self, scale: f32) -> f32 {
        let size = self.half_size() * scale;
        size.dot(size.yzx())
    }
}

impl From<&Triangle> for Bounds {
    #[inline]
    fn from(triangle: &Triangle) -> Self {
        let [a, b, c] = [triangle.a, triangle.b, triangle.c].map(Vec3A::from);
        Bounds { min: a.min(b).min(c), max: a.max(b).max(c) }
    }
}

impl From<&Aabb> for Bounds {
    #[inline]
    fn from(aabb: &Aabb) -> Self {
        Bounds { min: aabb.min.into(), max: aabb.max.into() }
    }
}
