//! Floating-point numbers, alone and in vectors, behind one interface.

use super::Mask;
use fearless_simd::{ExtractToken, SimdFloatElement, prelude::*};
use std::marker::PhantomData;
use std::ops::{Add, Mul, Neg, Sub};

/// `f32` or `f64`.
pub(crate) trait Real: SimdFloatElement {
    /// The greatest relative error of one rounding, written `u` in derivations.
    const ROUNDOFF: f64;
    const SMALLEST_NORMAL: f64;
    /// Added to the magnitude of each product, to cover its underflow.
    const FLOOR: f64;

    fn nearest(value: f64) -> Self;
}

impl Real for f32 {
    const ROUNDOFF: f64 = f32::EPSILON as f64 / 2.0;
    const SMALLEST_NORMAL: f64 = f32::MIN_POSITIVE as f64;
    const FLOOR: f64 = 1.0 / (1u128 << 100) as f64;

    #[inline(always)]
    fn nearest(value: f64) -> f32 {
        value as f32
    }
}

impl Real for f64 {
    const ROUNDOFF: f64 = f64::EPSILON / 2.0;
    const SMALLEST_NORMAL: f64 = f64::MIN_POSITIVE;
    const FLOOR: f64 = 0.0;

    #[inline(always)]
    fn nearest(value: f64) -> f64 {
        value
    }
}

/// A vector of `f32` or of `f64`.
pub(crate) trait Float<S: Simd>: SimdFloat<S, Element: Real> {
    /// A constant in each lane.
    #[inline(always)]
    fn constant(self, value: f64) -> Self {
        Self::splat(self.token(), Real::nearest(value))
    }

    /// The error of this many roundings, relative to the value.
    #[inline(always)]
    fn roundings(self, count: f64) -> Self {
        self.constant(count * <Self::Element as Real>::ROUNDOFF)
    }

    /// Whether it is of `f64`.
    #[inline(always)]
    fn is_wide(self) -> bool {
        size_of::<Self::Element>() == size_of::<f64>()
    }

    #[inline(always)]
    fn smallest_normal(self) -> Self {
        self.constant(<Self::Element as Real>::SMALLEST_NORMAL)
    }
}

impl<S: Simd, V: SimdFloat<S, Element: Real>> Float<S> for V {}

pub(crate) trait Format {
    type Real: Real;
    /// Holds an `f32` value in each lane.
    type Input: Copy;
    type Value: Copy
        + Add<Output = Self::Value>
        + Sub<Output = Self::Value>
        + Mul<Output = Self::Value>
        + Add<Self::Real, Output = Self::Value>
        + Mul<Self::Real, Output = Self::Value>
        + Neg<Output = Self::Value>;
    type Mask: Mask;

    fn widen(input: Self::Input) -> Self::Value;
    fn abs(a: Self::Value) -> Self::Value;
    fn min(a: Self::Value, b: Self::Value) -> Self::Value;
    fn max(a: Self::Value, b: Self::Value) -> Self::Value;
    /// `a·b + c`, fused or not.
    fn mul_add(a: Self::Value, b: Self::Value, c: Self::Value) -> Self::Value;
    /// `a·b`, plus the floor.
    fn floored_product(a: Self::Value, b: Self::Value) -> Self::Value;
    fn is_equal(a: Self::Value, b: Self::Value) -> Self::Mask;
    fn is_below(a: Self::Value, b: Self::Value) -> Self::Mask;
    fn is_at_most(a: Self::Value, b: Self::Value) -> Self::Mask;
}

impl Format for f64 {
    type Real = f64;
    type Input = f32;
    type Value = f64;
    type Mask = bool;

    #[inline(always)]
    fn widen(input: f32) -> f64 {
        input.into()
    }
    #[inline(always)]
    fn abs(a: f64) -> f64 {
        a.abs()
    }
    #[inline(always)]
    fn min(a: f64, b: f64) -> f64 {
        a.min(b)
    }
    #[inline(always)]
    fn max(a: f64, b: f64) -> f64 {
        a.max(b)
    }
    #[inline(always)]
    fn mul_add(a: f64, b: f64, c: f64) -> f64 {
        a * b + c
    }
    #[inline(always)]
    fn floored_product(a: f64, b: f64) -> f64 {
        a * b
    }
    #[inline(always)]
    fn is_equal(a: f64, b: f64) -> bool {
        a == b
    }
    #[inline(always)]
    fn is_below(a: f64, b: f64) -> bool {
        a < b
    }
    #[inline(always)]
    fn is_at_most(a: f64, b: f64) -> bool {
        a <= b
    }
}

pub(crate) struct Vector<V>(PhantomData<V>);

impl<S: Simd, V: ExtractToken<S = S> + Float<S>> Format for Vector<V> {
    type Real = V::Element;
    type Input = V;
    type Value = V;
    type Mask = V::Mask;

    #[inline(always)]
    fn widen(input: V) -> V {
        input
    }
    #[inline(always)]
    fn abs(a: V) -> V {
        a.abs()
    }
    #[inline(always)]
    fn min(a: V, b: V) -> V {
        a.min(b)
    }
    #[inline(always)]
    fn max(a: V, b: V) -> V {
        a.max(b)
    }
    #[inline(always)]
    fn mul_add(a: V, b: V, c: V) -> V {
        a.mul_add(b, c)
    }
    #[inline(always)]
    fn floored_product(a: V, b: V) -> V {
        let floor = <V::Element as Real>::FLOOR;
        if floor > 0.0 { a.mul_add(b, a.constant(floor)) } else { a * b }
    }
    #[inline(always)]
    fn is_equal(a: V, b: V) -> V::Mask {
        a.simd_eq(b)
    }
    #[inline(always)]
    fn is_below(a: V, b: V) -> V::Mask {
        a.simd_lt(b)
    }
    #[inline(always)]
    fn is_at_most(a: V, b: V) -> V::Mask {
        a.simd_le(b)
    }
}
