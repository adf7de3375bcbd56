//! An `f64` whose error bound stays zero for as long as nothing has been rounded.
//!
//! On a grid most sums and products are exact, so this proves the zeros that [`Double`](super::Double) cannot, at a
//! fraction of the cost of big integers.
//!
//! A sum's own rounding is found exactly (Knuth's two-sum). A product is exact if a factor is a power of two or both have
//! at most 26 significant bits, and otherwise errs by at most `u` of itself. Errors `e` and `f` in `a` and `b` add
//! `e·(|b| + f) + f·|a|` to their product's. Up to degree 6 every value, and so every true error, is a multiple of 2⁻⁸⁹⁴, beside which
//! any underflow in the bound is nothing. One part in 1024 covers that, and the bound's own few hundred roundings.

use super::{Arithmetic, Number, Scalar, Truth};

const ROUNDOFF: f64 = f64::EPSILON / 2.0;
const SECOND_ORDER: f64 = 1.0 + 1.0 / 1024.0;
/// A value that exceeds its error by this factor counts as approximated.
const PRECISION: f64 = (1 << 24) as f64;

/// For polynomials of degree 6 at most.
#[derive(Clone, Copy)]
pub(crate) struct Tracked {
    value: f64,
    error: f64,
}

impl Arithmetic for Tracked {
    type Input = f32;

    #[inline(always)]
    fn of(input: f32) -> Self {
        Tracked { value: input.into(), error: 0.0 }
    }

    #[inline(always)]
    fn difference(a: f32, b: f32) -> Self {
        Self::of(a).plus(&Self::of(-b))
    }

    #[inline(always)]
    fn plus(&self, other: &Self) -> Self {
        let value = self.value + other.value;
        let share = value - self.value;
        let lost = (self.value - (value - share)) + (other.value - share);
        Tracked { value, error: self.error + other.error + lost.abs() }
    }

    #[inline(always)]
    fn negated(&self) -> Self {
        Tracked { value: -self.value, ..*self }
    }

    #[inline(always)]
    fn times(&self, other: &Self) -> Self {
        let (value, [a, b]) =
            (self.value * other.value, [self.value, other.value].map(f64::to_bits));
        let is_exact = ((a | b) << (64 - 27) == 0) | (a << 12 == 0) | (b << 12 == 0);
        let own = f64::from_bits((value.abs() * ROUNDOFF).to_bits() * u64::from(!is_exact));
        Tracked {
            value,
            error: self.error * (other.value.abs() + other.error)
                + other.error * self.value.abs()
                + own,
        }
    }
}

impl Number for Tracked {
    type Mask = bool;

    #[inline(always)]
    fn is_positive(&self) -> Truth<bool> {
        let error = self.error * SECOND_ORDER;
        Truth { yes: self.value > error, no: self.value <= -error }
    }

    fn is_below(a: f32, b: f32) -> Truth<bool> {
        Truth::from(a < b)
    }

    fn is_equal(a: f32, b: f32) -> Truth<bool> {
        Truth::from(a == b)
    }

    fn absolute(&self) -> Self {
        Tracked { value: self.value.abs(), ..*self }
    }

    /// A choice between two values errs by no more than the worse of them.
    fn times_either(&self, a: &Self, b: &Self) -> [Self; 2] {
        let (a, b) = (self.times(a), self.times(b));
        [a.value.min(b.value), a.value.max(b.value)]
            .map(|value| Tracked { value, error: a.error.max(b.error) })
    }
}

impl Scalar for Tracked {
    #[inline(always)]
    fn approximate(&self) -> Option<f64> {
        (self.error * (SECOND_ORDER * PRECISION) <= self.value.abs()).then_some(self.value)
    }
}
