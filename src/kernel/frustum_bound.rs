//! A frustum against a box or a sphere, which may lie under a matrix. Twin of `frustum_bound.wgsl`.
//!
//! The object is the image of the cube `[−1, 1]³` or of the unit ball, so each plane is pulled back to
//! that space as a [`Cut`]. No matrix is inverted, and a flat or collapsed object is no special case.
//!
//! By Helly's theorem, an object misses a frustum that is not empty only if it misses what one, two or
//! three of its planes enclose. By Farkas' lemma some blend of those planes, with positive weights,
//! then has all of the object outside. The best weights are known in closed form:
//!
//! - for the cube, those that make one or two components of the blended normal zero;
//! - for the ball, the multipliers of the nearest point on an edge, or of a corner.

use crate::number::{Number, Truth, cross, dot, squared_length};

/// The points `q` with `normal·q + offset ≥ 0`.
#[derive(Clone)]
pub(crate) struct Cut<N> {
    pub normal: [N; 3],
    pub offset: N,
}

/// Planes, of which only those that may pass through the object matter.
pub(crate) trait Cuts<N: Number> {
    #[inline(always)]
    fn count(&self) -> usize {
        6
    }

    fn get(&self, plane: usize) -> Cut<N>;
    /// Where the object is not proved to lie wholly inside the plane.
    fn crosses(&self, plane: usize) -> N::Mask;
    fn any(mask: N::Mask) -> bool;
}

impl<N: Number> Cut<N> {
    /// Whether the object lies wholly outside the plane, and whether some of it does.
    pub fn excludes(&self, is_round: bool) -> [Truth<N::Mask>; 2] {
        if is_round {
            let (clearance, is_behind) = (
                self.offset.squared().minus(&squared_length(&self.normal)),
                self.offset.is_negative(),
            );
            return [is_behind & clearance.is_positive(), is_behind | clearance.is_negative()];
        }
        let [x, y, z] = &self.normal;
        let reach = x.absolute().plus(&y.absolute()).plus(&z.absolute());
        [self.offset.plus(&reach).is_negative(), self.offset.minus(&reach).is_negative()]
    }
}

/// Whether two or three planes together exclude an object that none excludes alone.
#[inline(always)]
pub(crate) fn is_parted<N: Number, C: Cuts<N>>(cuts: &C, is_round: bool) -> Truth<N::Mask> {
    let mut parted = Truth::from(cuts.crosses(0) & !cuts.crosses(0));
    for i in 0..cuts.count() {
        for j in 0..i {
            let both = cuts.crosses(i) & cuts.crosses(j) & !parted.yes;
            if !C::any(both) {
                continue;
            }
            let (a, b) = (cuts.get(i), cuts.get(j));
            let edge = if is_round { ball_beyond_edge(&a, &b) } else { cube_beyond_edge(&a, &b) };
            parted = parted | edge & both.into();
            for k in 0..j {
                let all = both & cuts.crosses(k) & !parted.yes;
                if C::any(all) {
                    let c = cuts.get(k);
                    let corner = if is_round {
                        ball_beyond_corner(&a, &b, &c)
                    } else {
                        cube_beyond_corner(&a, &b, &c)
                    };
                    parted = parted | corner & all.into();
                }
            }
        }
    }
    parted
}

#[inline(always)]
fn cube_beyond_edge<N: Number>(a: &Cut<N>, b: &Cut<N>) -> Truth<N::Mask> {
    let [x, y, z] = cross(&a.normal, &b.normal);
    let (x, y, z) = (x.absolute(), y.absolute(), z.absolute());
    beyond_edge_along(a, b, 0, y.plus(&z))
        | beyond_edge_along(a, b, 1, z.plus(&x))
        | beyond_edge_along(a, b, 2, x.plus(&y))
}

/// The blend that is parallel to an axis. `reach` is how far the cube extends along its normal.
#[inline(always)]
fn beyond_edge_along<N: Number>(a: &Cut<N>, b: &Cut<N>, axis: usize, reach: N) -> Truth<N::Mask> {
    let (p, q) = (&a.normal[axis], &b.normal[axis]);
    let are_opposed = p.is_positive() & q.is_negative() | p.is_negative() & q.is_positive();
    are_opposed
        & reach
            .plus_product(&q.absolute(), &a.offset)
            .plus_product(&p.absolute(), &b.offset)
            .is_negative()
}

#[inline(always)]
fn cube_beyond_corner<N: Number>(a: &Cut<N>, b: &Cut<N>, c: &Cut<N>) -> Truth<N::Mask> {
    let edges =
        [cross(&b.normal, &c.normal), cross(&c.normal, &a.normal), cross(&a.normal, &b.normal)];
    let (reach, offsets) =
        (dot(&edges[0], &a.normal).absolute(), [&a.offset, &b.offset, &c.offset]);
    beyond_corner_across(&edges, offsets, 0, &reach)
        | beyond_corner_across(&edges, offsets, 1, &reach)
        | beyond_corner_across(&edges, offsets, 2, &reach)
}

/// The blend that is parallel to a face.
#[inline(always)]
fn beyond_corner_across<N: Number>(
    edges: &[[N; 3]; 3],
    offsets: [&N; 3],
    axis: usize,
    reach: &N,
) -> Truth<N::Mask> {
    let (p, q, r) = (&edges[0][axis], &edges[1][axis], &edges[2][axis]);
    let agree = p.is_positive() & q.is_positive() & r.is_positive()
        | p.is_negative() & q.is_negative() & r.is_negative();
    let furthest =
        reach.plus_product(&p.absolute(), offsets[0]).plus_product(&q.absolute(), offsets[1]);
    agree & furthest.plus_product(&r.absolute(), offsets[2]).is_negative()
}

/// The edge's distance from the centre is `|moment| / |direction|`.
#[inline(always)]
fn ball_beyond_edge<N: Number>(a: &Cut<N>, b: &Cut<N>) -> Truth<N::Mask> {
    let moment = plus_scaled(&scaled(&b.normal, &a.offset), &a.normal, &b.offset.negated());
    let is_nearest = dot(&moment, &a.normal).is_positive() & dot(&moment, &b.normal).is_negative();
    is_nearest
        & squared_length(&moment).minus(&squared_length(&cross(&a.normal, &b.normal))).is_positive()
}

/// The corner lies at `−spoke / volume`.
#[inline(always)]
fn ball_beyond_corner<N: Number>(a: &Cut<N>, b: &Cut<N>, c: &Cut<N>) -> Truth<N::Mask> {
    let (p, q, r) =
        (cross(&b.normal, &c.normal), cross(&c.normal, &a.normal), cross(&a.normal, &b.normal));
    let spoke = plus_scaled(&plus_scaled(&scaled(&p, &a.offset), &q, &b.offset), &r, &c.offset);
    let is_nearest = dot(&spoke, &p).is_negative()
        & dot(&spoke, &q).is_negative()
        & dot(&spoke, &r).is_negative();
    is_nearest & squared_length(&spoke).minus(&dot(&p, &a.normal).squared()).is_positive()
}

#[inline(always)]
fn scaled<N: Number>([x, y, z]: &[N; 3], factor: &N) -> [N; 3] {
    [x.times(factor), y.times(factor), z.times(factor)]
}

#[inline(always)]
fn plus_scaled<N: Number>(sum: &[N; 3], [x, y, z]: &[N; 3], factor: &N) -> [N; 3] {
    [sum[0].plus_product(x, factor), sum[1].plus_product(y, factor), sum[2].plus_product(z, factor)]
}
