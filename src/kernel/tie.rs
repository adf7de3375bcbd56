//! Sees without exact arithmetic that a line crosses two triangles at one point, as it does in most ties.
//!
//! A crossing is a mean of the corners that have weight. So it lies in the other triangle's plane if all of those do.

use super::ray_triangle::View;
use crate::number::{Double, Scalar, Tracked, cross, difference, dot};
use crate::shape::{Path, Triangle, fields};
use glam::Vec3A;
use std::cmp::Ordering;

/// A bit for each corner.
const CORNERS: u32 = 0b111;

/// For a line that crosses both.
pub(super) fn are_tied(path: &Path, first: &Triangle, second: &Triangle) -> bool {
    let crosses_in_plane = |ours, theirs| are_weightless(path, ours, off_plane(ours, theirs));
    crosses_within(path, first, 0, second)
        || crosses_in_plane(first, second)
        || crosses_in_plane(second, first)
}

/// As copies and faces along the axes are.
pub(super) fn are_coplanar(first: &Triangle, second: &Triangle) -> bool {
    off_plane(first, second) == 0
}

/// Whether a line that crosses `ours` at all does so at a corner or an edge that `theirs` has too. Some corners may be known
/// to be `weightless`.
#[inline]
pub(crate) fn crosses_within(
    path: &Path,
    ours: &Triangle,
    weightless: u32,
    theirs: &Triangle,
) -> bool {
    let unshared = unshared(ours, theirs);
    if weightless == 0 { are_weightless(path, ours, unshared) } else { unshared & !weightless == 0 }
}

#[inline(always)]
fn unshared(ours: &Triangle, theirs: &Triangle) -> u32 {
    let [a, b, c] = theirs.corners().map(Vec3A::from);
    let is_unshared = |corner: Vec3A| u32::from((corner != a) & (corner != b) & (corner != c));
    is_unshared(ours.a.into()) | is_unshared(ours.b.into()) << 1 | is_unshared(ours.c.into()) << 2
}

/// Our corners that are not seen to lie in their plane.
fn off_plane(ours: &Triangle, theirs: &Triangle) -> u32 {
    let (corners, unshared) = (ours.corners(), unshared(ours, theirs));
    let is_off = |&at: &usize| {
        unshared >> at & 1 == 1
            && !is_zero(&View::<Double>::plain(corners[at], fields(theirs)).depth())
    };
    (0..3).filter(is_off).map(|at| 1 << at).sum()
}

/// Whether the line is seen to pass through the corner that is left, or to lie in one plane with the edge. It is not parallel
/// to an edge of a triangle that it crosses, so then they meet.
fn are_weightless(path: &Path, triangle: &Triangle, corners: u32) -> bool {
    let (points, left) = (triangle.corners(), CORNERS & !corners);
    if corners == 0 || left == 0 {
        return corners == 0;
    }
    let (from, to) = (points[left.trailing_zeros() as usize], points[left.ilog2() as usize]);
    let moment = cross::<Tracked>(&path.direction(), &difference(from, path.origin));
    if left.is_power_of_two() {
        moment.iter().all(is_zero)
    } else {
        is_zero(&dot(&moment, &difference(to, from)))
    }
}

#[inline(always)]
fn is_zero(number: &impl Scalar) -> bool {
    number.sign() == Some(Ordering::Equal)
}
