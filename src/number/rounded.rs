//! Plain arithmetic on vectors, for a caller that bounds the error itself.

use super::{Arithmetic, Float};
use fearless_simd::{ExtractToken, prelude::*};

/// The greatest relative error of one rounding to `f32`, written `u` in derivations.
pub(crate) const ROUNDOFF: f32 = f32::EPSILON / 2.0;

#[derive(Clone, Copy)]
pub(crate) struct Rounded<V>(pub V);

impl<S: Simd, V: ExtractToken<S = S> + Float<S>> Arithmetic for Rounded<V> {
    type Input = V;

    #[inline(always)]
    fn of(input: V) -> Self {
        Rounded(input)
    }
    #[inline(always)]
    fn difference(a: V, b: V) -> Self {
        Rounded(a - b)
    }
    #[inline(always)]
    fn plus(&self, other: &Self) -> Self {
        Rounded(self.0 + other.0)
    }
    #[inline(always)]
    fn negated(&self) -> Self {
        Rounded(-self.0)
    }
    #[inline(always)]
    fn times(&self, other: &Self) -> Self {
        Rounded(self.0 * other.0)
    }
    #[inline(always)]
    fn plus_product(&self, a: &Self, b: &Self) -> Self {
        Rounded(a.0.mul_add(b.0, self.0))
    }
}
