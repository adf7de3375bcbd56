//! A point in each lane, in plain `f32`, for a caller that bounds the error itself.

use fearless_simd::prelude::*;
use glam::Vec3;
use std::ops::{Add, Mul, Sub};

#[derive(Clone, Copy)]
pub(crate) struct Triple<S: Simd>(pub [S::f32s; 3]);

impl<S: Simd> Triple<S> {
    #[inline(always)]
    pub fn splat(simd: S, Vec3 { x, y, z }: Vec3) -> Self {
        Triple([S::f32s::splat(simd, x), S::f32s::splat(simd, y), S::f32s::splat(simd, z)])
    }

    /// Three fields of a shape.
    #[inline(always)]
    pub fn at(fields: &[S::f32s], first: usize) -> Self {
        Triple([fields[first], fields[first + 1], fields[first + 2]])
    }

    #[inline(always)]
    pub fn min(self, Triple([x, y, z]): Self) -> Self {
        Triple([self.0[0].min(x), self.0[1].min(y), self.0[2].min(z)])
    }

    #[inline(always)]
    pub fn max(self, Triple([x, y, z]): Self) -> Self {
        Triple([self.0[0].max(x), self.0[1].max(y), self.0[2].max(z)])
    }

    #[inline(always)]
    pub fn abs(self) -> Self {
        Triple([self.0[0].abs(), self.0[1].abs(), self.0[2].abs()])
    }

    #[inline(always)]
    pub fn largest(self) -> S::f32s {
        self.0[0].max(self.0[1]).max(self.0[2])
    }

    #[inline(always)]
    pub fn least(self) -> S::f32s {
        self.0[0].min(self.0[1]).min(self.0[2])
    }

    #[inline(always)]
    pub fn sum(self) -> S::f32s {
        self.0[0] + self.0[1] + self.0[2]
    }

    #[inline(always)]
    pub fn dot(self, Triple([x, y, z]): Self) -> S::f32s {
        self.0[0].mul_add(x, self.0[1].mul_add(y, self.0[2] * z))
    }

    #[inline(always)]
    pub fn cross(self, Triple([x, y, z]): Self) -> Self {
        let [a, b, c] = self.0;
        Triple([b.mul_sub(z, c * y), c.mul_sub(x, a * z), a.mul_sub(y, b * x)])
    }

    #[inline(always)]
    pub fn length(self) -> S::f32s {
        self.dot(self).sqrt()
    }

    #[inline(always)]
    pub fn scaled(self, factor: S::f32s) -> Self {
        self * Triple([factor; 3])
    }

    #[inline(always)]
    pub fn halved(self) -> Self {
        Triple([self.0[0] * 0.5, self.0[1] * 0.5, self.0[2] * 0.5])
    }

    /// With zero for each negative part.
    #[inline(always)]
    pub fn positive(self) -> Self {
        Triple([self.0[0].max(0.0), self.0[1].max(0.0), self.0[2].max(0.0)])
    }

    #[inline(always)]
    pub fn is_at_most(self, Triple([x, y, z]): Self) -> S::mask32s {
        self.0[0].simd_le(x) & self.0[1].simd_le(y) & self.0[2].simd_le(z)
    }

    #[inline(always)]
    pub fn choose(is_first: S::mask32s, Triple([x, y, z]): Self, Triple(other): Self) -> Self {
        Triple([
            is_first.select(x, other[0]),
            is_first.select(y, other[1]),
            is_first.select(z, other[2]),
        ])
    }

    /// `matrix · self`, for a matrix given by its rows.
    #[inline(always)]
    pub fn under(self, [x, y, z]: [Vec3; 3]) -> Self {
        let simd = self.0[0].token();
        Triple([
            self.dot(Self::splat(simd, x)),
            self.dot(Self::splat(simd, y)),
            self.dot(Self::splat(simd, z)),
        ])
    }
}

impl<S: Simd> Add for Triple<S> {
    type Output = Self;
    #[inline(always)]
    fn add(self, Triple([x, y, z]): Self) -> Self {
        Triple([self.0[0] + x, self.0[1] + y, self.0[2] + z])
    }
}

impl<S: Simd> Sub for Triple<S> {
    type Output = Self;
    #[inline(always)]
    fn sub(self, Triple([x, y, z]): Self) -> Self {
        Triple([self.0[0] - x, self.0[1] - y, self.0[2] - z])
    }
}

impl<S: Simd> Mul for Triple<S> {
    type Output = Self;
    #[inline(always)]
    fn mul(self, Triple([x, y, z]): Self) -> Self {
        Triple([self.0[0] * x, self.0[1] * y, self.0[2] * z])
    }
}
