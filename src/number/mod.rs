//! The numbers that predicates are evaluated in.
//!
//! A predicate is a few signs of polynomials in `f32` inputs, written once over [`Number`]. In
//! [`Double`] and [`Lanes`] a sign may stay unproved; in [`Exact`] it never does.

mod bounded;
mod estimate;
mod exact;
mod float;
pub(crate) mod recording;
mod root;
mod rounded;
mod tracked;
mod triple;
mod truth;
mod vectors;

pub(crate) use bounded::{Double, Lanes};
pub(crate) use estimate::Estimate;
pub(crate) use exact::Exact;
pub(crate) use float::Float;
pub(crate) use root::Root;
pub(crate) use rounded::{ROUNDOFF, Rounded};
pub(crate) use tracked::Tracked;
pub(crate) use triple::Triple;
pub(crate) use truth::{Mask, Truth};
pub(crate) use vectors::{align_frame, dispatch, lane_count};

/// Polynomial arithmetic on `f32` inputs.
pub(crate) trait Arithmetic: Clone {
    /// One input, or one for each lane.
    type Input: Copy;

    fn of(input: Self::Input) -> Self;
    /// `a − b`, with an error relative to the result, however far from zero the inputs lie.
    fn difference(a: Self::Input, b: Self::Input) -> Self;
    fn plus(&self, other: &Self) -> Self;
    fn negated(&self) -> Self;
    fn times(&self, other: &Self) -> Self;

    /// `self + a·b`.
    #[inline(always)]
    fn plus_product(&self, a: &Self, b: &Self) -> Self {
        self.plus(&a.times(b))
    }

    #[inline(always)]
    fn minus(&self, other: &Self) -> Self {
        self.plus(&other.negated())
    }

    #[inline(always)]
    fn squared(&self) -> Self {
        self.times(self)
    }
}

/// Arithmetic that can prove signs.
pub(crate) trait Number: Arithmetic {
    /// One `bool`, or one for each lane.
    type Mask: Mask;

    fn is_positive(&self) -> Truth<Self::Mask>;
    /// Compares two inputs, which is never unsure.
    fn is_below(a: Self::Input, b: Self::Input) -> Truth<Self::Mask>;
    fn is_equal(a: Self::Input, b: Self::Input) -> Truth<Self::Mask>;
    fn absolute(&self) -> Self;
    /// The lower and the higher of its products with `a` and with `b`.
    fn times_either(&self, a: &Self, b: &Self) -> [Self; 2];

    #[inline(always)]
    fn is_negative(&self) -> Truth<Self::Mask> {
        self.negated().is_positive()
    }
}

/// A [`Number`] with one lane: the two stages of the reference.
pub(crate) trait Scalar: Number<Input = f32, Mask = bool> {
    /// The value to within 2⁻²⁴ of itself, if that much is proved. Its degree is at most 6.
    fn approximate(&self) -> Option<f64>;

    /// How the number compares with zero, if that is proved.
    #[inline(always)]
    fn sign(&self) -> Option<std::cmp::Ordering> {
        Some(self.is_positive().known()?.cmp(&self.is_negative().known()?))
    }
}

/// Exact arithmetic with two operations that round, each to within 2⁻²⁷ of the result. They turn exact terms into
/// magnitudes, at any exponent.
pub(crate) trait Rounding: Scalar {
    /// The divisor is zero only if `self` is, which gives zero.
    fn divide(&self, divisor: &Self) -> Self;
    /// `self` is not negative.
    fn sqrt(&self) -> Self;
}

/// Calls a function that is generic over [`Scalar`] in `f64`, and exactly if that proves nothing.
macro_rules! decide {
    ($function:ident($($argument:expr),*)) => {
        $function::<$crate::number::Double>($($argument),*)
            .or_else(|| $function::<$crate::number::Exact>($($argument),*))
            .expect("exact arithmetic decides everything")
    };
}
pub(crate) use decide;

// Vector code calls no closure: one that is not inlined would lose the processor's features.

#[inline(always)]
pub(crate) fn vector<N: Arithmetic>(a: [N::Input; 3]) -> [N; 3] {
    [N::of(a[0]), N::of(a[1]), N::of(a[2])]
}

#[inline(always)]
pub(crate) fn difference<N: Arithmetic>(a: [N::Input; 3], b: [N::Input; 3]) -> [N; 3] {
    [N::difference(a[0], b[0]), N::difference(a[1], b[1]), N::difference(a[2], b[2])]
}

#[inline(always)]
pub(crate) fn dot<N: Arithmetic>(a: &[N; 3], b: &[N; 3]) -> N {
    a[0].times(&b[0]).plus_product(&a[1], &b[1]).plus_product(&a[2], &b[2])
}

#[inline(always)]
pub(crate) fn squared_length<N: Arithmetic>(a: &[N; 3]) -> N {
    a[0].squared().plus(&a[1].squared()).plus(&a[2].squared())
}

#[inline(always)]
pub(crate) fn cross<N: Arithmetic>(a: &[N; 3], b: &[N; 3]) -> [N; 3] {
    [
        a[1].times(&b[2]).plus_product(&a[2].negated(), &b[1]),
        a[2].times(&b[0]).plus_product(&a[0].negated(), &b[2]),
        a[0].times(&b[1]).plus_product(&a[1].negated(), &b[0]),
    ]
}

pub(crate) fn approximate_vector<N: Scalar>([x, y, z]: &[N; 3]) -> Option<glam::DVec3> {
    Some([x.approximate()?, y.approximate()?, z.approximate()?].into())
}

/// The nearest finite `f32`.
#[inline(always)]
pub(crate) fn nearest_finite(value: f64) -> f32 {
    (value as f32).clamp(f32::MIN, f32::MAX)
}
