//! Times before which a moving box cannot touch a vector of shapes. Twin of `shaders/kernel/sweep.wgsl`.
//!
//! Any axis gives such a time, so only the projections' errors count. The box's centre and motion have one
//! rounding each, a projection 4, and a time 3 more, all of at most `|centre| + half + |motion|`; the box is padded
//! by 16 of those. A triangle's corners add 4 of their own distance, and are padded by 8.

use super::sweep::Mover;
use super::touch::Boxes;
use crate::number::{ROUNDOFF, Triple};
use fearless_simd::prelude::*;
use glam::Vec3;

/// 2⁻¹⁰⁰, for what underflows.
const FLOOR: f32 = 1.0 / (1u128 << 100) as f32;
/// A slower speed counts as this, which the floor covers.
const LEAST_SPEED: f32 = FLOOR / 16.0;

pub(crate) struct SweepSieve {
    centre: Vec3,
    half: Vec3,
    motion: Vec3,
    slowness: Vec3,
}

/// When each lane may be touched.
#[derive(Clone, Copy)]
pub(crate) struct Window<S: Simd> {
    pub enter: S::f32s,
    exit: S::f32s,
}

impl<S: Simd> Window<S> {
    #[inline(always)]
    pub fn is_open(&self) -> S::mask32s {
        self.enter.simd_le(self.exit)
    }

    /// For the corners' heights along an axis, the box's reach along it, and its speed.
    #[inline(always)]
    fn narrow(&mut self, heights: Triple<S>, reach: S::f32s, speed: S::f32s) {
        let slowness = speed.abs().max(LEAST_SPEED).copysign(speed).recip();
        let (first, second) =
            ((heights.least() - reach) * slowness, (heights.largest() + reach) * slowness);
        (self.enter, self.exit) =
            (self.enter.max(first.min(second)), self.exit.min(first.max(second)));
    }
}

impl SweepSieve {
    #[inline]
    pub fn new(mover: &Mover) -> Self {
        let (centre, half, motion) =
            (mover.centre.as_vec3(), mover.half.as_vec3(), mover.motion.as_vec3());
        let half = half + (centre.abs() + half + motion.abs()) * (16.0 * ROUNDOFF) + FLOOR;
        let slowness = motion.abs().max(Vec3::splat(LEAST_SPEED)).copysign(motion).recip();
        SweepSieve { centre, half, motion, slowness }
    }

    #[inline(always)]
    pub fn boxes<S: Simd>(&self, simd: S, [low, high]: Boxes<S>, latest: f32) -> Window<S> {
        let slowness = Triple::splat(simd, self.slowness);
        let first = (low - Triple::splat(simd, self.centre + self.half)) * slowness;
        let second = (high - Triple::splat(simd, self.centre - self.half)) * slowness;
        Window {
            enter: first.min(second).largest().max(0.0),
            exit: first.max(second).least().min(latest),
        }
    }

    /// Narrows the window of triangles' boxes by the other ten axes. Their corners are off by up to `slack`.
    #[inline(always)]
    pub fn triangles<S: Simd>(
        &self,
        simd: S,
        [a, b, c]: [Triple<S>; 3],
        slack: f32,
        window: &mut Window<S>,
    ) {
        let (centre, motion) = (Triple::splat(simd, self.centre), Triple::splat(simd, self.motion));
        let (edges, [a, b, c]) = ([b - a, c - b, a - c], [a - centre, b - centre, c - centre]);
        let half = Triple::splat(simd, self.half + slack)
            + a.abs().max(b.abs()).max(c.abs()) * Triple::splat(simd, Vec3::splat(8.0 * ROUNDOFF));
        let normal = edges[0].cross(edges[1]);
        let heights = Triple([normal.dot(a), normal.dot(b), normal.dot(c)]);
        window.narrow(heights, normal.abs().dot(half) + FLOOR, normal.dot(motion));
        for edge in edges {
            // A cross product holds the heights along three axes.
            let (heights, speeds, size) =
                ([edge.cross(a), edge.cross(b), edge.cross(c)], edge.cross(motion), edge.abs());
            for axis in 0..3 {
                let (y, z) = ((axis + 1) % 3, (axis + 2) % 3);
                let reach = size.0[y].mul_add(half.0[z], size.0[z].mul_add(half.0[y], FLOOR));
                let heights = Triple([heights[0].0[axis], heights[1].0[axis], heights[2].0[axis]]);
                window.narrow(heights, reach, speeds.0[axis]);
            }
        }
    }
}
