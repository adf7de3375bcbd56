//! A ray in an instance's own space, good enough to walk its tree but not to decide a hit.
//!
//! With `W` the rounded inverse, the origin is `W·(o − T)` and the direction `W·d`. A product passes
//! through three roundings in `W`, one in its vector, and three in the sum. So each errs by under 8u
//! times the same sum over absolute values, `e₀` and `e₁` on the worst axis, plus a floor for underflow.
//!
//! The mesh lies within `reach` of the origin, and the direction's largest component is `D`. So a hit
//! has `|t| ≤ (reach + e₀) / (D − e₁)`, and lies within `e₀ + |t|·e₁` of the rounded ray's point at that
//! `t`. It is therefore a hit, at the same `t`, of the rounded direction from an origin that is off by
//! no more than this *blur*. While `e₁ ≤ D/16`, the factor 1.125 covers the divisor and all rounding.

use super::slabs::{RANGE, Reach};
use crate::number::ROUNDOFF;
use crate::shape::{Aabb, Placement};
use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;
use glam::Vec3;

/// 2⁻¹⁰⁰: an entry of `W` that underflows errs by 2⁻¹⁵⁰, and is multiplied by at most 2⁴².
const FLOOR: f32 = 1.0 / (1u128 << 100) as f32;

/// What leads from world space into an instance's.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Doorway {
    /// The rows of `W`.
    pub inverse: [[f32; 3]; 3],
    pub translation: Vec3,
    /// The mesh's largest coordinate. Infinite if any value here is out of [`RANGE`].
    pub extent: f32,
}

impl Doorway {
    pub const FIELDS: usize = size_of::<Self>() / size_of::<f32>();

    pub fn new(placement: &Placement, mesh: &Aabb) -> Self {
        let inverse = placement.inverse().as_mat3().transpose().to_cols_array_2d();
        let extent = mesh.largest_coordinate();
        let doorway = Doorway { inverse, translation: placement.translation, extent };
        if crate::shape::fields(&doorway).iter().all(|field| field.abs() <= RANGE) {
            doorway
        } else {
            Doorway { extent: f32::INFINITY, ..Zeroable::zeroed() }
        }
    }
}

pub(crate) struct LocalRay<S: Simd> {
    pub origin: [S::f32s; 3],
    pub direction: [S::f32s; 3],
    pub reach: Reach<S>,
    pub blur: S::f32s,
}

impl<S: Simd> LocalRay<S> {
    /// The world ray is within [`RANGE`].
    #[inline(always)]
    pub fn new(
        origin: [S::f32s; 3],
        direction: [S::f32s; 3],
        doorway: &[S::f32s; Doorway::FIELDS],
    ) -> Self {
        let offset = [origin[0] - doorway[9], origin[1] - doorway[10], origin[2] - doorway[11]];
        let (origin, origin_error) = product::<S>(doorway, offset);
        let (direction, direction_error) = product::<S>(doorway, direction);
        let distance = origin[0].abs().max(origin[1].abs()).max(origin[2].abs()) + doorway[12];
        let mut reach = Reach::<S>::new(origin, direction, distance + origin_error);
        let drift = direction_error / reach.speed;
        reach.is_in_range &= drift.simd_le(1.0 / 16.0);
        let blur = reach.distance.mul_add(drift, origin_error) * 1.125;
        reach.distance += blur;
        LocalRay { origin, direction, reach, blur }
    }
}

/// `W·vector`, and its error on the worst axis.
#[inline(always)]
fn product<S: Simd>(rows: &[S::f32s], [x, y, z]: [S::f32s; 3]) -> ([S::f32s; 3], S::f32s) {
    let (mut values, mut magnitudes) = ([x; 3], [x; 3]);
    for axis in 0..3 {
        let [a, b, c] = super::triple(rows, 3 * axis);
        values[axis] = c.mul_add(z, b.mul_add(y, a * x));
        magnitudes[axis] = c.abs().mul_add(z.abs(), b.abs().mul_add(y.abs(), a.abs() * x.abs()));
    }
    (values, magnitudes[0].max(magnitudes[1]).max(magnitudes[2]).mul_add(8.0 * ROUNDOFF, FLOOR))
}
