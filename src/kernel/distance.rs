//! Bounds on the distances from a point to a vector of shapes. Twin of `shaders/kernel/distance.wgsl`.
//!
//! Coordinates are within 2³⁸, apart from a plane's. Inside a sphere or box the distance is negative.

use crate::number::{ROUNDOFF, Triple};
use fearless_simd::prelude::*;

/// 2⁻⁶⁰: the root of a sum of squares that have underflowed.
pub(super) const FLOOR: f32 = 1.0 / (1u64 << 60) as f32;

/// The least and the most that it can be.
pub(crate) type Interval<S> = [<S as Simd>::f32s; 2];

#[inline(always)]
fn about<S: Simd>(value: S::f32s, magnitude: S::f32s, roundings: f32) -> Interval<S> {
    let error = magnitude.mul_add(roundings * ROUNDOFF, FLOOR);
    [value - error, value + error]
}

/// For corners as seen from the point, which are off by up to `slack`.
///
/// The nearest point is found with no care for errors, as each bound has a witness that is easy to check. No
/// point of the triangle is nearer than its corners are along *any* direction, and *any* blend of its corners is
/// on it. Scaled to at most 1, a corner has 2 roundings and a length under √3. A witness adds 3 for a product, 3.5
/// for a length and 2 for quotients, or 6 for a blend and 2.5 for its length: under `20u` in all.
#[inline(always)]
pub(crate) fn to_triangle<S: Simd>([a, b, c]: [Triple<S>; 3], slack: f32) -> Interval<S> {
    let size = a.abs().max(b.abs()).max(c.abs()).largest().max(FLOOR);
    let scale = size.recip();
    let [a, b, c] = [a.scaled(scale), b.scaled(scale), c.scaled(scale)];
    let on_edge = nearer(nearer(on_segment(a, b), on_segment(b, c)), on_segment(c, a));
    let normal = (b - a).cross(c - a);
    let low = clearance([a, b, c], on_edge).max(clearance([a, b, c], normal));

    let weights = Triple::<S>([
        normal.dot(b.cross(c - b)),
        normal.dot(c.cross(a - c)),
        normal.dot(a.cross(b - a)),
    ]);
    let [x, y, z] = weights.scaled(weights.sum().recip()).0;
    let on_face = a.scaled(x) + b.scaled(y) + c.scaled(z);
    let high = Triple::choose(weights.least().simd_gt(FLOOR * FLOOR), on_face, on_edge).length();
    let error = size.mul_add(24.0 * ROUNDOFF, slack + FLOOR);
    [low * size - error, high * size + error]
}

#[inline(always)]
fn on_segment<S: Simd>(start: Triple<S>, end: Triple<S>) -> Triple<S> {
    let edge = end - start;
    let share = -start.dot(edge) / edge.dot(edge).max(FLOOR * FLOOR);
    start + edge.scaled(share.max(0.0).min(1.0))
}

#[inline(always)]
fn nearer<S: Simd>(a: Triple<S>, b: Triple<S>) -> Triple<S> {
    Triple::choose(a.dot(a).simd_lt(b.dot(b)), a, b)
}

/// How far all corners lie from zero, along a direction or against it.
#[inline(always)]
fn clearance<S: Simd>([a, b, c]: [Triple<S>; 3], direction: Triple<S>) -> S::f32s {
    let heights = Triple::<S>([a.dot(direction), b.dot(direction), c.dot(direction)]);
    heights.least().max(-heights.largest()).max(0.0)
        / (direction.dot(direction) + FLOOR * FLOOR).sqrt()
}

/// The length has 3.5 roundings, and the difference and the bound one each.
#[inline(always)]
pub(crate) fn to_sphere<S: Simd>(spoke: Triple<S>, radius: S::f32s) -> Interval<S> {
    let length = spoke.length();
    about::<S>(length - radius, length + radius, 6.0)
}

#[inline(always)]
pub(crate) fn to_box<S: Simd>(point: Triple<S>, low: Triple<S>, high: Triple<S>) -> Interval<S> {
    let gaps = (low - point).max(point - high);
    let distance = gaps.positive().length() + gaps.largest().min(0.0);
    about::<S>(distance, distance.abs(), 6.0)
}

/// A plane's coefficients with a normal of unit length. Each has up to 6 roundings, or is not finite.
#[inline(always)]
pub(super) fn normalized<S: Simd>(normal: Triple<S>, offset: S::f32s) -> (Triple<S>, S::f32s) {
    let size = normal.abs().largest();
    let scaled = Triple::<S>([normal.0[0] / size, normal.0[1] / size, normal.0[2] / size]);
    let shrink = scaled.length().recip();
    (scaled.scaled(shrink), offset / size * shrink)
}

/// The height of a point above planes, which has 4 roundings beyond those of the coefficients.
#[inline(always)]
pub(super) fn above_plane<S: Simd>(
    point: Triple<S>,
    unit: Triple<S>,
    offset: S::f32s,
) -> Interval<S> {
    // A plane that is further away than this may as well be here.
    let offset = offset.max(-1.0 / (FLOOR * FLOOR)).min(1.0 / (FLOOR * FLOOR));
    about::<S>(unit.dot(point) + offset, unit.abs().dot(point.abs()) + offset.abs(), 12.0)
}

#[inline(always)]
pub(crate) fn to_plane<S: Simd>(
    point: Triple<S>,
    normal: Triple<S>,
    offset: S::f32s,
) -> Interval<S> {
    let (unit, offset) = normalized(normal, offset);
    let [low, high] = above_plane(point, unit, offset);
    let most = high.max(-low);
    [low.max(-high), most.simd_lt(0.5 / (FLOOR * FLOOR)).select(most, most + f32::INFINITY)]
}

/// The height has 10 roundings and the distance from the axis 16, both of the spoke's length. Their root
/// errs by 19 and adds 4 of its own.
#[inline(always)]
pub(crate) fn to_disk<S: Simd>(
    spoke: Triple<S>,
    normal: Triple<S>,
    radius: S::f32s,
) -> Interval<S> {
    let unit = normalized(normal, radius).0;
    let (height, beyond) = (unit.dot(spoke), (unit.cross(spoke).length() - radius).max(0.0));
    about::<S>(height.mul_add(height, beyond * beyond).sqrt(), spoke.length(), 28.0)
}
