use crate::number::{Estimate, Float, Truth};
use crate::shape::Path;
use fearless_simd::prelude::*;

/// What floating point proves about a vector of lines, each against its own shape.
pub(crate) struct Passage<S: Simd, V: Float<S>> {
    /// Whether the line meets the shape.
    pub passes: Truth<V::Mask>,
    /// If it does, where it enters and leaves. For a flat shape these are the same.
    pub t: [Estimate<V>; 2],
    /// Whether the first crossing is at the front, if `passes` is proved.
    pub is_front: V::Mask,
    /// A triangle's `u` and `v`, and else zero.
    pub weights: [V; 2],
    /// Bounds their error, and that of the third weight.
    pub weight_error: V,
}

impl<S: Simd, V: Float<S>> Passage<S, V> {
    #[inline(always)]
    pub fn of_solid(passes: Truth<V::Mask>, t: [Estimate<V>; 2]) -> Self {
        let zero = t[0].value.constant(0.0);
        let is_front = V::Mask::splat(zero.token(), true);
        Passage { passes, t, is_front, weights: [zero; 2], weight_error: zero }
    }

    /// `facing` is negative where the line runs against the normal.
    #[inline(always)]
    pub fn of_flat(passes: Truth<V::Mask>, t: Estimate<V>, facing: V) -> Self {
        Passage { is_front: facing.simd_lt(facing.constant(0.0)), ..Self::of_solid(passes, [t; 2]) }
    }

    /// Whether the first or second crossing exists, and lies in the range.
    #[inline(always)]
    pub fn is_hit(&self, path: &Path<V>, end: usize) -> Truth<V::Mask> {
        self.passes & self.t[end].is_at_least(path.t_min) & self.t[end].is_at_most(path.t_max)
    }
}
