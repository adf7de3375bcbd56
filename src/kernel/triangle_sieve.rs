//! A quick test in `f32` that rules out most triangles for a ray, and never one that it hits.
//!
//! It computes the [`Terms`] without their own bounds, and bounds all of them by norms instead. Let
//! `D` be the direction's largest component, `S = |a − o|₁`, and the *size* `E = |b − a|₁ + |c − a|₁`.
//!
//! - The magnitudes of `det`, `u` and `v` sum to at most `D·E·(S + E/4)`. With one for the direction,
//!   the third weight has at most eleven roundings, and the others nine.
//! - The weights are turned by the sign of `det`. If that sign is wrong and the line does cross, no
//!   true weight exceeds `det`'s error. So none is computed below `−(11 + 9)u` times that sum, and one
//!   more `u` covers the rounding of the bound: the *margin* is `21u·D·E·(S + E)`.
//! - `t`'s term has at most nine roundings and a magnitude of at most `S·E²/4`, so it errs by under `3u·S·E²`.
//! - An origin that is off by a *blur* `δ` on each axis moves a weight by at most `2δ·D·E`, and `t`'s term
//!   by `δ·E²/4`. Adding `δ/(8u)` to `S` covers both.
//! - The other half of the triangle's parallelogram has the weights `det − u`, `det − v` and minus the third, which err no more
//!   than the third does. If its last corner is off by `δ`, a hit on it is one on the true half from an origin with that blur.
//!
//! The same terms can prove a crossing, and bound its `t`:
//!
//! - No weight errs by the margin, so three that exceed it share the true sign of `det`.
//! - `det` has eight roundings and a magnitude of at most `D·E²/4`, so it errs by under a quarter of `21u·D·E²`. Both that
//!   and the bound on `t`'s term have room for the rounding of their sums, and `4u` covers the quotient's.
//! - Where the sign of `det` is wrong and the lower bound positive, the true `t` is negative.
//!
//! Rays are within [`RANGE`](super::slabs::RANGE), so `E < 2⁴⁴` and nothing overflows. A product
//! that underflows errs by 2⁻¹⁵⁰ and is then multiplied by under 2⁴⁵, which [`FLOOR`] covers.

use super::ray_triangle::{Terms, View};
use crate::number::{ROUNDOFF, Rounded, Truth, vector};
use fearless_simd::prelude::*;

/// 2⁻¹⁰⁰.
const FLOOR: f32 = 1.0 / (1u128 << 100) as f32;
pub(super) const SLACK: f32 = 21.0 * ROUNDOFF;

/// A triangle's size. For a single point, which no bound could rule out, it is NaN.
#[inline(always)]
pub(crate) fn size<S: Simd>(corners: &[S::f32s; 9]) -> S::f32s {
    let mut size = S::f32s::splat(corners[0].token(), 0.0);
    for field in 3..9 {
        size += (corners[field] - corners[field % 3]).abs();
    }
    size.simd_gt(0.0).select(size, size + f32::NAN)
}

#[inline(always)]
pub(crate) fn blurred<S: Simd>(distance: S::f32s, blur: S::f32s) -> S::f32s {
    blur.mul_add(0.125 / ROUNDOFF, distance)
}

pub(crate) struct Sieve<S: Simd> {
    pub origin: [S::f32s; 3],
    pub direction: [S::f32s; 3],
    /// `21u·D`.
    pub slack: S::f32s,
    /// Zero, or −∞ for a ray that reaches behind its origin.
    pub behind: S::f32s,
}

impl<S: Simd> Sieve<S> {
    #[inline(always)]
    pub fn slack([x, y, z]: [S::f32s; 3]) -> S::f32s {
        x.abs().max(y.abs()).max(z.abs()) * SLACK
    }

    #[inline(always)]
    pub fn behind(t_min: S::f32s) -> S::f32s {
        let simd = t_min.token();
        t_min
            .simd_ge(0.0)
            .select(S::f32s::splat(simd, 0.0), S::f32s::splat(simd, f32::NEG_INFINITY))
    }

    #[inline(always)]
    pub fn sift(&self, corners: &[S::f32s; 9], size: S::f32s, blur: Option<S::f32s>) -> Sifted<S> {
        let terms = Terms::<Rounded<S::f32s>>::new(
            &vector(self.direction),
            &View::plain(self.origin, corners),
        );
        let ([ax, ay, az, ..], [ox, oy, oz]) = (*corners, self.origin);
        let mut distance = (ax - ox).abs() + (ay - oy).abs() + (az - oz).abs();
        if let Some(blur) = blur {
            distance = blurred::<S>(distance, blur);
        }
        Sifted::new(&terms, Errors::<S>::new(self.slack, distance, size), self.behind)
    }
}

/// Bounds on the errors of the weights, of `det` and of `t`'s term.
#[derive(Clone, Copy)]
pub(crate) struct Errors<S: Simd> {
    pub margin: S::f32s,
    pub det: S::f32s,
    pub t: S::f32s,
}

impl<S: Simd> Errors<S> {
    #[inline(always)]
    pub fn new(slack: S::f32s, distance: S::f32s, size: S::f32s) -> Self {
        Errors {
            // The blurred distance may be far over 2⁴⁵, so it must not multiply what has underflowed.
            margin: (slack * (distance + size)).mul_add(size, FLOOR),
            det: (slack * 0.25 * size).mul_add(size, FLOOR),
            // In this order, what underflows is multiplied by one size alone.
            t: (distance * size * (3.0 * ROUNDOFF)).mul_add(size, FLOOR),
        }
    }

    #[inline(always)]
    pub fn of_lane(&self, lane: usize) -> Self {
        let simd = self.t.token();
        Errors {
            margin: self.margin[lane].simd_into(simd),
            det: self.det[lane].simd_into(simd),
            t: self.t[lane].simd_into(simd),
        }
    }
}

/// The terms, turned by the sign of `det`, with their bounds.
pub(crate) struct Sifted<S: Simd> {
    /// It holds where the line [pierces](Self::pierces).
    pub is_front: S::mask32s,
    u: S::f32s,
    v: S::f32s,
    det: S::f32s,
    t: S::f32s,
    errors: Errors<S>,
    behind: S::f32s,
}

impl<S: Simd> Sifted<S> {
    #[inline(always)]
    pub fn new(terms: &Terms<Rounded<S::f32s>>, errors: Errors<S>, behind: S::f32s) -> Self {
        let (det, sign) = (terms.det.0.abs(), terms.det.0.to_bits() & (1 << 31));
        let t = S::f32s::from_bits(terms.t.0.to_bits() ^ sign);
        let u = S::f32s::from_bits(terms.u.0.to_bits() ^ sign);
        let v = S::f32s::from_bits(terms.v.0.to_bits() ^ sign);
        Sifted { is_front: terms.det.0.simd_lt(0.0), u, v, det, t, errors, behind }
    }

    /// The lanes where the ray may hit the triangle. A size of NaN never passes.
    #[inline(always)]
    pub fn passes(&self) -> S::mask32s {
        self.least_weight().simd_ge(-self.errors.margin) & self.may_be_ahead()
    }

    /// The same for the triangle and for the other half of its parallelogram.
    #[inline(always)]
    pub fn halves(&self) -> [S::mask32s; 2] {
        let (u, v, det, margin) = (self.u, self.v, self.det, self.errors.margin);
        let passes = u.min(v).min(det - u.max(v)).simd_ge(-margin) & self.may_be_ahead();
        let third = det - u - v;
        [passes & third.simd_ge(-margin), passes & third.simd_le(margin)]
    }

    #[inline(always)]
    fn least_weight(&self) -> S::f32s {
        self.u.min(self.v).min(self.det - self.u - self.v)
    }

    #[inline(always)]
    fn may_be_ahead(&self) -> S::mask32s {
        // Both of these are negative only where the signs of `t` and `det` are proved, and differ.
        (self.t + self.errors.t).max(self.errors.margin - self.det).simd_ge(self.behind)
    }

    /// As [`Self::t_bounds`] would tell, without a division.
    #[inline(always)]
    pub fn may_be_within(&self, horizon: S::f32s) -> S::mask32s {
        (self.t - self.errors.t)
            .simd_le((self.det + self.errors.det) * (horizon * (1.0 + 4.0 * ROUNDOFF)))
    }

    /// Where the line is proved to pass between the edges.
    #[inline(always)]
    pub fn pierces(&self) -> S::mask32s {
        self.least_weight().simd_gt(self.errors.margin)
    }

    /// Whether the ray crosses between the edges, within a range that does not reach behind its origin.
    #[inline(always)]
    pub fn is_hit(&self, [t_min, t_max]: [S::f32s; 2]) -> Truth<S::mask32s> {
        let ([low, high], pierces) = (self.t_bounds(), self.pierces());
        Truth {
            yes: pierces & low.simd_ge(t_min) & high.simd_le(t_max),
            no: low.simd_gt(t_max) | pierces & high.max(0.0).simd_lt(t_min),
        }
    }

    /// The first is at or before any crossing that is not behind the origin. The second is at or after a positive
    /// one, where the line [pierces](Self::pierces).
    #[inline(always)]
    pub fn t_bounds(&self) -> [S::f32s; 2] {
        let (t_error, det_error) = (self.errors.t, self.errors.det);
        let (low, high) = (
            (self.t - t_error) / (self.det + det_error),
            (self.t + t_error) / (self.det - det_error),
        );
        [
            low.mul_add(1.0 - 4.0 * ROUNDOFF, -f32::MIN_POSITIVE),
            high.mul_add(1.0 + 4.0 * ROUNDOFF, f32::MIN_POSITIVE),
        ]
    }
}
