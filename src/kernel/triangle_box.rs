//! Triangle against box: they are apart if one of 13 axes separates them. Three are the box's, one is
//! the triangle's normal, and nine are an edge crossed with an axis of the box.

use super::triple;
use crate::number::{Number, Scalar, Truth, cross, decide, difference};
use crate::shape::{Aabb, Triangle, fields};

/// Whether they overlap, for the fields of a [`Triangle`] and of an [`Aabb`].
#[inline(always)]
pub(crate) fn overlap<N: Number>(triangle: &[N::Input], aabb: &[N::Input]) -> Truth<N::Mask> {
    !(box_axes_separate::<N>(triangle, aabb) | other_axes_separate::<N>(triangle, aabb))
}

/// Decides that exactly.
pub(crate) fn overlaps(triangle: &Triangle, aabb: &Aabb) -> bool {
    fn attempt<N: Scalar>(triangle: &[f32], aabb: &[f32]) -> Option<bool> {
        Some(
            box_axes_separate::<N>(triangle, aabb).no
                && !other_axes_separate::<N>(triangle, aabb).known()?,
        )
    }
    decide!(attempt(fields(triangle), fields(aabb)))
}

/// Also true for an empty box.
#[inline(always)]
fn box_axes_separate<N: Number>(triangle: &[N::Input], aabb: &[N::Input]) -> Truth<N::Mask> {
    axis_separates::<N>(triangle, aabb, 0)
        | axis_separates::<N>(triangle, aabb, 1)
        | axis_separates::<N>(triangle, aabb, 2)
}

#[inline(always)]
fn axis_separates<N: Number>(
    triangle: &[N::Input],
    aabb: &[N::Input],
    axis: usize,
) -> Truth<N::Mask> {
    let ([a, b, c], low, high) =
        ([triangle[axis], triangle[3 + axis], triangle[6 + axis]], aabb[axis], aabb[3 + axis]);
    N::is_below(high, low)
        | N::is_below(a, low) & N::is_below(b, low) & N::is_below(c, low)
        | N::is_below(high, a) & N::is_below(high, b) & N::is_below(high, c)
}

#[inline(always)]
fn other_axes_separate<N: Number>(triangle: &[N::Input], aabb: &[N::Input]) -> Truth<N::Mask> {
    let [a, b, c] = [triple(triangle, 0), triple(triangle, 3), triple(triangle, 6)];
    let edges = [Edge::<N>::new(a, b, aabb), Edge::new(b, c, aabb), Edge::new(c, a, aabb)];
    let normal = cross(&edges[0].vector, &edges[1].vector);

    let [x, y, z] = [
        edges[0].reach(0, &normal[0]),
        edges[0].reach(1, &normal[1]),
        edges[0].reach(2, &normal[2]),
    ];
    x[0].plus(&y[0]).plus(&z[0]).is_positive()
        | x[1].plus(&y[1]).plus(&z[1]).is_negative()
        | edges_separate(&edges, &normal, 0)
        | edges_separate(&edges, &normal, 1)
        | edges_separate(&edges, &normal, 2)
}

/// Seen along an axis, the triangle lies to the left of its edges if that part of its normal is
/// positive, and to the right if it is negative. Where the box is beyond an edge either way, the sign
/// need not be known.
#[inline(always)]
fn edges_separate<N: Number>(edges: &[Edge<N>; 3], normal: &[N; 3], axis: usize) -> Truth<N::Mask> {
    let [first, second, third] = [edges[0].sides(axis), edges[1].sides(axis), edges[2].sides(axis)];
    let (right, left) = (first[0] | second[0] | third[0], first[1] | second[1] | third[1]);
    right & !normal[axis].is_negative() | left & !normal[axis].is_positive() | right & left
}

/// An edge, and the box's corners as seen from its start.
struct Edge<N: Number> {
    vector: [N; 3],
    low: [N; 3],
    high: [N; 3],
    ends: [[N::Input; 3]; 2],
}

impl<N: Number> Edge<N> {
    #[inline(always)]
    fn new(start: [N::Input; 3], end: [N::Input; 3], aabb: &[N::Input]) -> Self {
        Edge {
            vector: difference(end, start),
            low: difference(triple(aabb, 0), start),
            high: difference(triple(aabb, 3), start),
            ends: [start, end],
        }
    }

    /// The least and the greatest value over the box of `factor` times a coordinate.
    #[inline(always)]
    fn reach(&self, axis: usize, factor: &N) -> [N; 2] {
        factor.times_either(&self.low[axis], &self.high[axis])
    }

    /// Seen along an axis, whether the box lies wholly to the right of the edge, and to the left.
    /// An edge that runs along another axis adds nothing to the box's own test, and says no.
    #[inline(always)]
    fn sides(&self, axis: usize) -> [Truth<N::Mask>; 2] {
        let (y, z) = ((axis + 1) % 3, (axis + 2) % 3);
        let (gain, loss) = (self.reach(z, &self.vector[y]), self.reach(y, &self.vector[z]));
        let is_slanted = self.moves_along(y) & self.moves_along(z);
        [
            is_slanted & gain[1].minus(&loss[0]).is_negative(),
            is_slanted & gain[0].minus(&loss[1]).is_positive(),
        ]
    }

    #[inline(always)]
    fn moves_along(&self, axis: usize) -> Truth<N::Mask> {
        !N::is_equal(self.ends[0][axis], self.ends[1][axis])
    }
}
