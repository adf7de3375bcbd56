//! Whether boxes touch shapes, a vector of each at a time. Twin of `shaders/kernel/touch.wgsl`.
//!
//! With `is_hollow`, a sphere or box is only its surface. No box is empty.

use super::distance::{FLOOR, above_plane, normalized, to_box};
use crate::number::{ROUNDOFF, Triple, Truth};
use fearless_simd::prelude::*;

/// The lowest and the highest corners.
pub(crate) type Boxes<S> = [Triple<S>; 2];

#[inline(always)]
pub(crate) fn boxes_meet<S: Simd>([low, high]: Boxes<S>, [min, max]: Boxes<S>) -> S::mask32s {
    low.is_at_most(max) & min.is_at_most(high)
}

#[inline(always)]
pub(crate) fn with_box<S: Simd>(
    ours: Boxes<S>,
    theirs: Boxes<S>,
    is_hollow: bool,
) -> Truth<S::mask32s> {
    let mut meets = boxes_meet(ours, theirs);
    if is_hollow {
        meets &= (ours[0] - theirs[0]).min(theirs[1] - ours[1]).least().simd_le(0.0);
    }
    meets.into()
}

/// Whether all of a box is nearer to a point than the radius.
#[inline(always)]
fn is_swallowed<S: Simd>(
    [low, high]: Boxes<S>,
    centre: Triple<S>,
    radius: S::f32s,
) -> Truth<S::mask32s> {
    let furthest = (centre - low).max(high - centre).length();
    let error = furthest.mul_add(6.0 * ROUNDOFF, FLOOR);
    Truth { yes: (furthest + error).simd_lt(radius), no: (furthest - error).simd_ge(radius) }
}

#[inline(always)]
pub(crate) fn with_sphere<S: Simd>(
    ours: Boxes<S>,
    centre: Triple<S>,
    radius: S::f32s,
    is_hollow: bool,
) -> Truth<S::mask32s> {
    let [low, high] = to_box(centre, ours[0], ours[1]);
    let meets = Truth { yes: high.simd_le(radius), no: low.simd_gt(radius) };
    if is_hollow { meets & !is_swallowed(ours, centre, radius) } else { meets }
}

#[inline(always)]
pub(crate) fn with_plane<S: Simd>(
    [low, high]: Boxes<S>,
    normal: Triple<S>,
    offset: S::f32s,
) -> Truth<S::mask32s> {
    let ((unit, offset), mut bottom, mut top) = (normalized(normal, offset), low, high);
    for axis in 0..3 {
        let rises = normal.0[axis].simd_ge(0.0);
        bottom.0[axis] = rises.select(low.0[axis], high.0[axis]);
        top.0[axis] = rises.select(high.0[axis], low.0[axis]);
    }
    let (bottom, top) = (above_plane(bottom, unit, offset), above_plane(top, unit, offset));
    Truth {
        yes: bottom[1].simd_le(0.0) & top[0].simd_ge(0.0),
        no: bottom[0].simd_gt(0.0) | top[1].simd_lt(0.0),
    }
}

/// A box that meets both its plane and the surface of its ball stays unsure, unless it holds the centre.
#[inline(always)]
pub(crate) fn with_disk<S: Simd>(
    ours: Boxes<S>,
    [centre, normal]: [Triple<S>; 2],
    radius: S::f32s,
) -> Truth<S::mask32s> {
    // These differences add one rounding, for which the height has room.
    let zero = S::f32s::splat(radius.token(), 0.0);
    let crosses = with_plane([ours[0] - centre, ours[1] - centre], normal, zero);
    Truth {
        yes: crosses.yes & is_swallowed(ours, centre, radius).yes | boxes_meet(ours, [centre; 2]),
        no: crosses.no | with_sphere(ours, centre, radius, false).no,
    }
}
