//! Whether a triangle lies straight above a point, along +z. Twin of `shaders/kernel/column.wgsl`.

use super::meeting::first_sign;
use super::{Figure, Site};
use crate::number::{ROUNDOFF, Scalar, Triple, Truth, cross, decide, dot};
use fearless_simd::prelude::*;

/// 2⁻¹⁰⁰, for what underflows.
const FLOOR: f32 = 1.0 / (1u128 << 100) as f32;

/// What a triangle adds to the winding number of a point that is not on it: 1 if it lies above and faces up,
/// and −1 if it faces down. The point counts as moved by an infinitely small (ε, ε², 0). Unless `looks_up`, those that lie
/// below count instead, which gives a closed mesh the opposite sum.
pub(crate) fn crossing(site: &Site, figure: &Figure, looks_up: bool) -> i32 {
    decide!(find_crossing(site, figure, looks_up))
}

/// [`crossing`], if this number type can decide it.
pub(super) fn find_crossing<N: Scalar>(
    site: &Site,
    figure: &Figure,
    looks_up: bool,
) -> Option<i32> {
    let Some([a, b, c]) = &site.corners::<N>(figure) else { return Some(0) };
    let side = |start: &[N; 3], end: &[N; 3]| {
        let area = start[0].times(&end[1]).minus(&start[1].times(&end[0]));
        first_sign(&[area, start[1].minus(&end[1]), end[0].minus(&start[0])])
    };
    let sign = side(a, b)?;
    let is_above = sign.is_ne()
        && side(b, c)? == sign
        && side(c, a)? == sign
        && dot(a, &cross(b, c)).sign()? == if looks_up { sign } else { sign.reverse() };
    Some(if is_above { sign as i32 } else { 0 })
}

/// Whether triangles lie above zero, and then whether they face up. Where either answer is proved, zero is not
/// on the triangle. Each coordinate has one rounding, and is off by up to `slack` besides.
///
/// An edge's area has four roundings, and the height three more. One each covers the bounds' own.
#[inline(always)]
pub(crate) fn is_above<S: Simd>(
    corners: [Triple<S>; 3],
    slack: f32,
) -> (Truth<S::mask32s>, S::mask32s) {
    let [a, b, c] = corners;
    let (mut lows, mut highs) = (a, a);
    let zero = S::f32s::splat(a.0[0].token(), 0.0);
    let (mut height, mut height_error) = (zero, zero + FLOOR);
    for at in 0..3 {
        let ([x, y, _], [next_x, next_y, _]) = (corners[at].0, corners[(at + 1) % 3].0);
        let (gain, loss, z) = (x * next_y, y * next_x, corners[(at + 2) % 3].0[2]);
        let spread = x.abs() + y.abs() + next_x.abs() + next_y.abs() + 2.0 * slack;
        let error =
            (gain.abs() + loss.abs()).mul_add(5.0 * ROUNDOFF, spread.mul_add(1.01 * slack, FLOOR));
        let area = gain - loss;
        (lows.0[at], highs.0[at]) = (area - error, area + error);
        height = area.mul_add(z, height);
        height_error += error * (z.abs() + slack) * 1.01
            + area.abs() * z.abs().mul_add(5.0 * ROUNDOFF, 1.01 * slack);
    }
    let (faces_up, faces_down) = (lows.least().simd_gt(0.0), highs.largest().simd_lt(0.0));
    let (low, high) = (a.min(b).min(c), a.max(b).max(c));
    let is_aside = low.0[0].max(low.0[1]).max(-high.least()).simd_gt(1.01 * slack)
        | lows.largest().simd_gt(0.0) & highs.least().simd_lt(0.0);
    let (is_over, rise) = (faces_up | faces_down, faces_up.select(height, -height));
    let yes = is_over & rise.simd_gt(height_error);
    (Truth { yes, no: is_aside | is_over & rise.simd_lt(-height_error) }, faces_up)
}
