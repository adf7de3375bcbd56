//! Ray against box: the line is inside from the last entry into a slab to the first exit from one.

use super::{Meeting, Passage, Rule, Target};
use crate::number::{Estimate, Float, Root, Scalar, Truth, decide};
use crate::shape::{Aabb, Path};
use fearless_simd::prelude::*;
use std::cmp::Ordering;

/// 2⁶⁰. With distances and directions within this factor of 1, `t` does not overflow.
const RANGE: f64 = (1u64 << 60) as f64;

impl Target for Aabb {
    const IS_SOLID: bool = true;

    /// A plane's `t` has four roundings, and may underflow. A ray along an axis gives infinities, and
    /// NaN if it lies in a face.
    ///
    /// The line passes if each slab's entry is before the other slabs' exits, which also holds for a
    /// flat box. Two such values that are close lie between the box's exit and its entry, so they err
    /// by at most 8u of the larger of those, which the two radii of 12u cover.
    #[inline(always)]
    fn passage<S: Simd, V: Float<S>>(path: &Path<V>, fields: &[V], _: Rule) -> Passage<S, V> {
        let zero = fields[0].constant(0.0);
        let (mut nears, mut fars, mut total) = ([zero; 3], [zero; 3], zero);
        let mut is_sound = V::Mask::splat(zero.token(), true);
        let mut is_empty = !is_sound;
        for axis in 0..3 {
            let (low, high) =
                (fields[axis] - path.origin[axis], fields[axis + 3] - path.origin[axis]);
            let step = path.head[axis] - path.tail[axis];
            let inverse = zero.constant(1.0) / step;
            let is_backward = inverse.simd_lt(zero);
            nears[axis] = is_backward.select(high, low) * inverse;
            fars[axis] = is_backward.select(low, high) * inverse;
            total = total + (high - low).abs() + low.abs() + step.abs();
            is_sound &= nears[axis].simd_le(fars[axis])
                & (inverse.abs().simd_le(zero.constant(RANGE)) | step.simd_eq(zero));
            is_empty |= fields[axis].simd_gt(fields[axis + 3]);
        }
        is_sound &= total.simd_le(zero.constant(RANGE / 2.0));
        let beyond = zero.constant(4.0 * RANGE * RANGE);
        let enter = estimate(nears[0].max(nears[1]).max(nears[2]).min(beyond), is_sound);
        let exit = estimate(fars[0].min(fars[1]).min(fars[2]).max(-beyond), is_sound);
        let slack = enter.radius + exit.radius;
        let mut yes = !is_empty;
        for axis in 0..3 {
            yes &= (nears[axis] + slack).simd_lt(fars[(axis + 1) % 3].min(fars[(axis + 2) % 3]));
        }
        let no = is_empty | (exit.value + slack).simd_lt(enter.value);
        Passage::of_solid(Truth { yes, no }, [enter, exit])
    }

    fn meeting<N: Scalar>(&self, path: &Path, rule: Rule) -> Option<Option<Meeting<N>>> {
        let Some([(_, enter), (_, mut exit)]) = span::<N>(self, path, rule)? else {
            return Some(None);
        };
        if rule == Rule::Closed
            && find_sliding_face::<N>(self, path).is_some()
            && enter.compare_with(path.t_min)?.is_lt()
            && exit.compare_with(path.t_max)?.is_gt()
            && !N::is_below(path.t_max, path.t_min).yes
        {
            // The whole range lies in a face, so it leaves the surface where it ends.
            exit = Root::fraction(&N::of(path.t_max), &N::of(1.0))?;
        }
        Some(Some(Meeting::Solid([enter, exit])))
    }
}

#[inline(always)]
fn estimate<S: Simd, V: Float<S>>(t: V, is_sound: V::Mask) -> Estimate<V> {
    let radius = t.abs().mul_add(t.roundings(12.0), t.smallest_normal());
    Estimate { value: t, radius: is_sound.select(radius, t.constant(f64::NAN)) }
}

/// The axis of the first face whose plane holds the line, and whether it is the high one.
fn find_sliding_face<N: Scalar>(aabb: &Aabb, path: &Path) -> Option<(usize, bool)> {
    (0..3).filter(|&axis| N::is_equal(path.head[axis], path.tail[axis]).yes).find_map(|axis| {
        let is_high = N::is_equal(path.origin[axis], aabb.max[axis]).yes;
        (is_high || N::is_equal(path.origin[axis], aabb.min[axis]).yes).then_some((axis, is_high))
    })
}

/// An entry or exit, and the axis of its face.
type End<N> = (usize, Root<N>);

fn span<N: Scalar>(aabb: &Aabb, path: &Path, rule: Rule) -> Option<Option<[End<N>; 2]>> {
    let is_forward = |axis: usize| N::is_below(path.tail[axis], path.head[axis]).yes;
    // The nudge moves an axis's planes by −εᵃˣⁱˢ⁺¹/d, so of two tied ones the lower axis decides.
    let order = |(ours, our_t): &End<N>, (theirs, their_t): &End<N>| {
        let is_earlier = is_forward(*ours.min(theirs)) == (ours < theirs);
        let tie = if is_earlier { Ordering::Less } else { Ordering::Greater };
        let order = our_t.compare(their_t)?;
        Some(if rule == Rule::Nudged { order.then(tie) } else { order })
    };
    let mut ends: Option<[End<N>; 2]> = None;
    for (axis, step) in path.direction::<N>().iter().enumerate() {
        let (origin, mut planes) = (path.origin[axis], [aabb.min[axis], aabb.max[axis]]);
        if N::is_below(planes[1], planes[0]).yes {
            return Some(None);
        }
        if N::is_equal(path.head[axis], path.tail[axis]).yes {
            if N::is_below(origin, planes[0]).yes
                || N::is_below(planes[1], origin).yes
                || rule == Rule::Nudged && N::is_equal(origin, planes[1]).yes
            {
                return Some(None);
            }
            continue;
        }
        if !is_forward(axis) {
            planes.reverse();
        }
        let end = |plane| Some((axis, Root::fraction(&N::difference(plane, origin), step)?));
        let (near, far) = (end(planes[0])?, end(planes[1])?);
        ends = Some(match ends {
            None => [near, far],
            Some([enter, exit]) => [
                if order(&near, &enter)?.is_gt() { near } else { enter },
                if order(&far, &exit)?.is_lt() { far } else { exit },
            ],
        });
    }
    let Some([enter, exit]) = ends else { return Some(None) };
    Some((enter.0 == exit.0 || order(&enter, &exit)?.is_le()).then_some([enter, exit]))
}

/// The axis of the face that a line enters or leaves through, and whether that is the high one.
pub(crate) fn face_at(path: &Path, aabb: &Aabb, is_entry: bool) -> Option<(usize, bool)> {
    fn attempt<N: Scalar>(
        path: &Path,
        aabb: &Aabb,
        is_entry: bool,
    ) -> Option<Option<(usize, bool)>> {
        let Some([enter, exit]) = span::<N>(aabb, path, Rule::Closed)? else { return Some(None) };
        let (axis, t) = if is_entry { enter } else { exit };
        let sliding = find_sliding_face::<N>(aabb, path);
        let ends_in_face = t.compare_with(path.t_max)?.is_gt();
        let crossed = (axis, (path.head[axis] > path.tail[axis]) != is_entry);
        Some(Some(sliding.filter(|_| ends_in_face).unwrap_or(crossed)))
    }
    decide!(attempt(path, aabb, is_entry))
}
