//! Quotients and roots on vectors, which are no polynomials and so carry their error as a radius.

use super::{Float, Lanes, Truth};
use fearless_simd::{ExtractToken, prelude::*};

const PLENTY: f64 = (1 << 24) as f64;

/// The true value lies within `radius` of `value`. A radius of NaN says nothing.
#[derive(Clone, Copy)]
pub(crate) struct Estimate<V> {
    pub value: V,
    pub radius: V,
}

impl<S: Simd, V: ExtractToken<S = S> + Float<S>> Estimate<V> {
    #[inline(always)]
    pub fn of(number: &Lanes<V>) -> Self {
        Estimate { value: number.value, radius: number.error() }
    }

    /// For true terms `n + δn` and `d + δd`, the quotient differs from `q = n/d` by
    /// `|δn − q·δd| / |d + δd|`. While `x = |δd/d|` is under ¼, `1.001 + 1.5x` covers `1/(1 − x)` and
    /// the radius's own rounding. `q` errs by 5u if the inverse is subnormal, and adding the radius to it by one more.
    /// Unless it is exactly zero it may also underflow, as may `q·δd`, which the 0.001 of `δn` covers.
    #[inline(always)]
    pub fn over(self, divisor: Self) -> Self {
        let like = self.value;
        let inverse = like.constant(1.0) / divisor.value;
        let value = self.value * inverse;
        if like.is_wide() {
            // Digits are plentiful, so it is quicker to ask for 24 of each term than to count them.
            // For rays and scenes within the range of the vector path, the quotient is over 2⁻¹⁰²⁰ or zero.
            let is_clear = (self.radius * like.constant(PLENTY)).simd_le(self.value.abs())
                & (divisor.radius * like.constant(PLENTY)).simd_lt(divisor.value.abs());
            let radius = value.abs() * like.constant(3.0 / PLENTY);
            return Estimate { value, radius: is_clear.select(radius, like.constant(f64::NAN)) };
        }
        let rounding =
            value.abs().mul_add(like.roundings(8.0), self.radius.min(like.smallest_normal()));
        let share = divisor.radius * inverse.abs();
        let growth = share.mul_add(like.constant(1.5), like.constant(1.001));
        let radius = value
            .abs()
            .mul_add(divisor.radius, self.radius)
            .mul_add(inverse.abs() * growth, rounding);
        let is_clear = share.simd_lt(like.constant(0.25));
        Estimate { value, radius: is_clear.select(radius, like.constant(f64::NAN)) }
    }

    #[inline(always)]
    pub fn choose(is_first: V::Mask, first: Self, second: Self) -> Self {
        Estimate {
            value: is_first.select(first.value, second.value),
            radius: is_first.select(first.radius, second.radius),
        }
    }

    #[inline(always)]
    pub fn is_at_least(&self, limit: V) -> Truth<V::Mask> {
        Truth {
            yes: (self.value - self.radius).simd_ge(limit),
            no: (self.value + self.radius).simd_lt(limit),
        }
    }

    #[inline(always)]
    pub fn is_at_most(&self, limit: V) -> Truth<V::Mask> {
        Truth {
            yes: (self.value + self.radius).simd_le(limit),
            no: (self.value - self.radius).simd_gt(limit),
        }
    }

    /// Whether the value is finite, and errs by at most this share of itself.
    #[inline(always)]
    pub fn is_within(&self, share: f64) -> V::Mask {
        let allowance = self.value.abs().mul_add(self.value.constant(share), -self.radius);
        allowance.simd_ge(self.value.constant(0.0))
    }
}
