//! The spherical angles of a vector of directions.

use crate::number::Float;
use fearless_simd::prelude::*;
use std::f64::consts::{PI, SQRT_2};

/// φ from +x towards +y, and θ from +z, both scaled to 0..1.
#[inline(always)]
pub(super) fn angles<S: Simd, V: Float<S>>([x, y, z]: [V; 3]) -> [V; 2] {
    let half_phi = half_turns(y.abs(), x) * x.constant(0.5);
    let phi = y.simd_lt(x.constant(0.0)).select(x.constant(1.0) - half_phi, half_phi);
    [phi, half_turns(x.mul_add(x, y * y).sqrt(), z)]
}

/// `atan2(y, x) / π` for `y ≥ 0`. Symmetry brings the tangent under tan(π/8), where the Taylor series
/// up to the 15th power errs by under 2e-8.
#[inline(always)]
pub(super) fn half_turns<S: Simd, V: Float<S>>(y: V, x: V) -> V {
    let (zero, small, large) = (x.constant(0.0), y.min(x.abs()), y.max(x.abs()));
    let is_wide = small.simd_gt(large * x.constant(SQRT_2 - 1.0));
    let tangent = is_wide.select(small - large, small)
        / is_wide.select(small + large, large).max(x.smallest_normal());
    let mut series = zero;
    for term in (0..8).rev() {
        series =
            series.mul_add(-tangent * tangent, x.constant(1.0 / (PI * f64::from(2 * term + 1))));
    }
    let angle = series.mul_add(tangent, is_wide.select(x.constant(0.25), zero));
    let angle = y.simd_gt(x.abs()).select(x.constant(0.5) - angle, angle);
    x.simd_lt(zero).select(x.constant(1.0) - angle, angle)
}
