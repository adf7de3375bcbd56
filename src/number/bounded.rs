//! Floating-point values that derive their own error bound.
//!
//! Multiply a polynomial out into products of inputs and of differences of inputs. Evaluating it
//! in floating point scales each product by at most `k` factors `1 + δ`, with `|δ| ≤ u`, one for
//! every rounding that the product passes through. So the error is at most `((1 + u)ᵏ − 1)·M`, where
//! the *magnitude* `M` is the same polynomial with every product made positive.
//!
//! `M` is computed beside the value and comes out at least `(1 − u)ᵏ·M`. For `k ≤ 1000` these
//! second-order terms and the rounding of the bound itself stay under one part in 2048, so
//!
//! ```text
//! error ≤ k · u · (1 + 2⁻¹⁰) · computed M.
//! ```
//!
//! `k` depends on the formula alone, and the compiler folds it into a constant.
//!
//! In `f64`, up to degree 7, a polynomial in `f32` inputs is a multiple of 2^(−149·7) and below
//! 2^(131·7), so it is rounded as if there were no underflow or overflow. A magnitude of zero proves a
//! zero.
//!
//! In `f32` a product that underflows errs by 2⁻¹⁵⁰. Its magnitude is raised by 2⁻¹⁰⁰, which makes that
//! 2⁻²⁶ of one rounding. In `f64` above degree 7, 2⁻⁹⁰⁰ does the same. A magnitude overflows no later than
//! its value, and then proves nothing.

use super::float::{Format, Real, Vector};
use super::{Arithmetic, Number, Scalar, Truth};

/// An `f64` with a bound: the reference's first stage.
pub(crate) type Double = Bounded<f64>;
/// A vector of `f32` or `f64`, with a bound in each lane.
pub(crate) type Lanes<V> = Bounded<Vector<V>>;

const MAX_DEGREE: u8 = 7;
const HIGH_DEGREE_FLOOR: f64 = f64::from_bits((1023 - 900) << 52);
/// A value that exceeds its error by this factor counts as approximated.
const PRECISION: f64 = (1 << 24) as f64;

pub(crate) struct Bounded<F: Format> {
    pub value: F::Value,
    magnitude: F::Value,
    roundings: u16,
    degree: u8,
}

impl<F: Format> Clone for Bounded<F> {
    #[inline(always)]
    fn clone(&self) -> Self {
        Bounded { ..*self }
    }
}

impl<F: Format> Bounded<F> {
    /// The true value lies within this distance of [`Self::value`].
    #[inline(always)]
    pub fn error(&self) -> F::Value {
        let second_order = 1.0 + 1.0 / 1024.0;
        let factor = f64::from(self.roundings) * <F::Real as Real>::ROUNDOFF * second_order;
        self.magnitude * <F::Real as Real>::nearest(factor)
    }

    /// Stands for every number within `radius` of `value`, as if that were one rounding.
    #[inline(always)]
    pub fn within(value: F::Value, radius: F::Value) -> Self {
        let magnitude = radius * <F::Real as Real>::nearest(1.0 / <F::Real as Real>::ROUNDOFF);
        Bounded { value, magnitude: magnitude + F::abs(value), roundings: 1, degree: 1 }
    }

    #[inline(always)]
    fn product_magnitude(a: F::Value, b: F::Value, degree: u8) -> F::Value {
        let product = F::floored_product(a, b);
        if degree > MAX_DEGREE {
            product + <F::Real as Real>::nearest(HIGH_DEGREE_FLOOR)
        } else {
            product
        }
    }
}

impl<F: Format> Arithmetic for Bounded<F> {
    type Input = F::Input;

    #[inline(always)]
    fn of(input: F::Input) -> Self {
        let value = F::widen(input);
        Bounded { value, magnitude: F::abs(value), roundings: 0, degree: 1 }
    }

    #[inline(always)]
    fn difference(a: F::Input, b: F::Input) -> Self {
        let value = F::widen(a) - F::widen(b);
        Bounded { value, magnitude: F::abs(value), roundings: 1, degree: 1 }
    }

    #[inline(always)]
    fn plus(&self, other: &Self) -> Self {
        Bounded {
            value: self.value + other.value,
            magnitude: self.magnitude + other.magnitude,
            roundings: self.roundings.max(other.roundings) + 1,
            degree: self.degree.max(other.degree),
        }
    }

    #[inline(always)]
    fn negated(&self) -> Self {
        Bounded { value: -self.value, ..*self }
    }

    #[inline(always)]
    fn times(&self, other: &Self) -> Self {
        Bounded {
            value: self.value * other.value,
            magnitude: Self::product_magnitude(
                self.magnitude,
                other.magnitude,
                self.degree + other.degree,
            ),
            roundings: self.roundings + other.roundings + 1,
            degree: self.degree + other.degree,
        }
    }

    /// Counts the roundings of the unfused form.
    #[inline(always)]
    fn plus_product(&self, a: &Self, b: &Self) -> Self {
        if self.degree < 2 || self.degree <= MAX_DEGREE && a.degree + b.degree > MAX_DEGREE {
            // The sum has no floor yet.
            return self.plus(&a.times(b));
        }
        Bounded {
            value: F::mul_add(a.value, b.value, self.value),
            magnitude: F::mul_add(a.magnitude, b.magnitude, self.magnitude),
            roundings: self.roundings.max(a.roundings + b.roundings + 1) + 1,
            degree: self.degree.max(a.degree + b.degree),
        }
    }

    /// An error `e` in `x` is at most `2e·(|x| + e)` in its square. After cancellation that is far
    /// less than a product's bound.
    #[inline(always)]
    fn squared(&self) -> Self {
        Bounded {
            magnitude: Self::product_magnitude(
                self.magnitude,
                F::abs(self.value) + self.error(),
                2 * self.degree,
            ),
            ..self.times(self)
        }
    }
}

impl<F: Format> Number for Bounded<F> {
    type Mask = F::Mask;

    #[inline(always)]
    fn is_positive(&self) -> Truth<F::Mask> {
        let error = self.error();
        let can_overflow =
            self.roundings > 0 && (<F::Real as Real>::FLOOR > 0.0 || self.degree > MAX_DEGREE);
        let no = if can_overflow {
            F::is_below(self.value, -error)
        } else {
            F::is_at_most(error, -self.value)
        };
        Truth { yes: F::is_below(error, self.value), no }
    }

    #[inline(always)]
    fn is_below(a: F::Input, b: F::Input) -> Truth<F::Mask> {
        F::is_below(F::widen(a), F::widen(b)).into()
    }

    #[inline(always)]
    fn is_equal(a: F::Input, b: F::Input) -> Truth<F::Mask> {
        F::is_equal(F::widen(a), F::widen(b)).into()
    }

    #[inline(always)]
    fn absolute(&self) -> Self {
        Bounded { value: F::abs(self.value), ..*self }
    }

    /// A choice between two values errs by no more than the worse of them.
    #[inline(always)]
    fn times_either(&self, a: &Self, b: &Self) -> [Self; 2] {
        debug_assert!(a.degree == b.degree && a.roundings == b.roundings);
        let bound = self.times(&Bounded { magnitude: F::max(a.magnitude, b.magnitude), ..*a });
        let (a, b) = (self.value * a.value, self.value * b.value);
        [Bounded { value: F::min(a, b), ..bound }, Bounded { value: F::max(a, b), ..bound }]
    }
}

impl Scalar for Double {
    #[inline]
    fn approximate(&self) -> Option<f64> {
        (self.degree <= MAX_DEGREE && self.error() * PRECISION <= self.value.abs())
            .then_some(self.value)
    }
}
