//! A ray along an axis against a triangle, which is a question about their shadows across that axis.
//!
//! Measured from the ray, a corner's weight is the cross product of the other two: `p − q`, where each is a product of two
//! differences. In `f64` that has the true sign if it is at least `8u·(|p| + |q|)`, as it has four roundings. It also has where
//! the differences are exact and have at most 26 bits, as only the last step rounds then. Between them these two cover a ray
//! of a grid through a corner or an edge.

use super::Rule;
use crate::number::{Float, Truth};
use crate::shape::Path;
use fearless_simd::prelude::*;

/// Whether each line passes through a triangle, given by its fields. It is unsure for a line that is not along an axis.
/// Also returns a bit for each corner whose weight is proved to be zero.
#[inline(always)]
pub(super) fn passes<S: Simd>(
    path: &Path<S::f64s>,
    fields: &[S::f64s],
    rule: Rule,
) -> (Truth<S::mask64s>, S::u64s) {
    let (Path { origin, head, tail, .. }, zero) = (path, fields[0].constant(0.0));
    let [x, y, z] = [head[0].simd_eq(tail[0]), head[1].simd_eq(tail[1]), head[2].simd_eq(tail[2])];
    let (along_x, along_z) = (y & z, x & y);
    let mut is_known = along_x | along_z | x & z;
    let mut weightless = zero.to_bits();
    if !is_known.any_true() {
        return (Truth { yes: is_known, no: is_known }, weightless);
    }

    // The other two axes, the lower first.
    let (mut corners, mut offsets, mut are_short) = ([[zero; 2]; 3], [[zero; 2]; 3], [is_known; 3]);
    let start = [along_x.select(origin[1], origin[0]), along_z.select(origin[1], origin[2])];
    for (corner, point) in fields.as_chunks::<3>().0[..3].iter().enumerate() {
        corners[corner] = [along_x.select(point[1], point[0]), along_z.select(point[1], point[2])];
        for axis in 0..2 {
            let (end, offset) = (corners[corner][axis], corners[corner][axis] - start[axis]);
            // The one of these that takes the offset from the larger end is itself exact.
            let is_exact =
                (end - offset).simd_eq(start[axis]) & (offset + start[axis]).simd_eq(end);
            are_short[corner] &= is_exact & (offset.to_bits() << (64 - 27)).simd_eq(0);
            offsets[corner][axis] = offset;
        }
    }

    let (mut least, mut most) = (zero, zero);
    for (corner, from, to) in [(0, 1, 2), (1, 2, 0), (2, 0, 1)] {
        let (p, q) = (offsets[from][0] * offsets[to][1], offsets[from][1] * offsets[to][0]);
        let mut weight = p - q;
        is_known &= are_short[from] & are_short[to]
            | weight.abs().simd_ge((p.abs() + q.abs()) * p.roundings(8.0));
        weightless = (is_known & weight.simd_eq(0.0)).select(weightless | 1 << corner, weightless);
        if rule == Rule::Nudged {
            // A weight of zero takes the sign of its change as the origin moves.
            for change in [corners[from][1] - corners[to][1], corners[to][0] - corners[from][0]] {
                weight = weight.simd_eq(0.0).select(change, weight);
            }
        }
        (least, most) = (least.min(weight), most.max(weight));
    }
    let passes = least.simd_lt(0.0) ^ most.simd_gt(0.0);
    (Truth { yes: is_known & passes, no: is_known & !passes }, weightless)
}
