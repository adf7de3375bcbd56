//! The share of all directions in which triangles are seen from behind. Twin of `shaders/kernel/solid_angle.wgsl`.

use super::angles::half_turns;
use super::{Figure, zone::minus};
use crate::number::{ROUNDOFF, Scalar, Triple, approximate_vector, cross, decide, dot};
use fearless_simd::prelude::*;
use glam::Vec3;
use std::f64::consts::PI;

/// For one triangle, to within 10⁻⁷. One whose plane holds the point has none.
///
/// By Girard's theorem the solid angle is the sum of the three angles between the planes through the point and
/// each edge, less π. Their sines and cosines come from polynomials, so they are good even beside an edge.
pub(crate) fn share_of(figure: &Figure, point: Vec3) -> f64 {
    fn attempt<N: Scalar>(figure: &Figure, point: Vec3) -> Option<f64> {
        let Some(corners) = figure.corners_from::<N>(point) else { return Some(0.0) };
        let plane = |at: usize| cross(&corners[at], &minus(&corners[(at + 1) % 3], &corners[at]));
        let planes = [0, 1, 2].map(plane);
        let volume = dot(&planes[0], &corners[2]).approximate()?;
        if volume == 0.0 {
            return Some(0.0);
        }
        let mut sum = -PI;
        for at in 0..3 {
            let (next, last) =
                (approximate_vector(&planes[at])?, approximate_vector(&planes[(at + 2) % 3])?);
            let [next_size, last_size] = [next, last].map(|normal| normal.abs().max_element());
            let sine =
                volume.abs() / next_size * (approximate_vector(&corners[at])?.length() / last_size);
            sum += sine.atan2(-(next / next_size).dot(last / last_size));
        }
        Some(sum.copysign(volume) / (4.0 * PI))
    }
    decide!(attempt(figure, point))
}

/// The same in `f32` by Van Oosterom and Strackee's formula, for corners as seen from the point that are off by
/// up to `slack`. The second value bounds the error, unless it is NaN.
///
/// Each unit vector errs by `e`, which is 6 roundings and twice the slack over the distance. With `s` the spread
/// between them, the sine then errs by `4e·(s + e)` and the cosine by `8e`, their own roundings included. While
/// both are under a quarter of the radius `r`, the half angle errs by under `2·(Δsine + Δcosine·|sine|/r)/r`. The
/// series errs by 2⁻¹⁹ of its value.
#[inline(always)]
pub(crate) fn shares<S: Simd>(mut corners: [Triple<S>; 3], slack: f32) -> [S::f32s; 2] {
    let mut closeness = S::f32s::splat(corners[0].0[0].token(), 0.0);
    for corner in &mut corners {
        let shrink = corner.abs().largest().recip();
        let scaled = corner.scaled(shrink);
        (*corner, closeness) = (scaled.scaled(scaled.length().recip()), closeness.max(shrink));
    }
    let ([a, b, c], error) = (corners, closeness.mul_add(2.0 * slack, 6.0 * ROUNDOFF));
    let (sine, cosine) = (a.dot((b - a).cross(c - a)), a.dot(b) + b.dot(c) + c.dot(a) + 1.0);
    let spread = (b - a).abs().sum() + (c - a).abs().sum();
    let (sine_error, cosine_error) = (error * (spread + error) * 4.0, error * 8.0);
    let radius = sine.mul_add(sine, cosine * cosine).sqrt();
    let share = half_turns::<S, S::f32s>(sine.abs(), cosine) * 0.5;
    let bound =
        (sine_error + cosine_error * sine.abs() / radius) / radius * std::f32::consts::FRAC_1_PI;
    let is_clear = (sine_error.max(cosine_error) * 4.0).simd_lt(radius)
        & (cosine.simd_gt(cosine_error) | sine.abs().simd_gt(sine_error));
    [share.copysign(sine), is_clear.select(share.mul_add(32.0 * ROUNDOFF, bound), bound + f32::NAN)]
}
