//! Whether a ball, a box or a box's whole sweep meets a shape, decided exactly.
//!
//! Everything is measured from one `f32` point of the zone, so the first stage's errors do not grow with the
//! distance from zero.

use super::Figure;
use super::frustum_bound::{Cut, Cuts, is_parted};
use super::meeting::axes;
use crate::number::{Scalar, Truth, cross, decide, difference, dot, squared_length, vector};
use crate::shape::{Aabb, Disk, PlacedTriangle, Plane, Sphere};
use glam::{DVec3, Vec3};

/// The point `base + steps·step`, unrounded, as on a grid.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Site {
    pub base: Vec3,
    pub steps: Vec3,
    pub step: f32,
}

impl From<Vec3> for Site {
    #[inline]
    fn from(base: Vec3) -> Self {
        Site { base, steps: Vec3::ZERO, step: 0.0 }
    }
}

impl Site {
    /// With one rounding.
    #[inline]
    pub fn widened(&self) -> DVec3 {
        self.base.as_dvec3() + self.steps.as_dvec3() * f64::from(self.step)
    }

    fn seen_from<N: Scalar>(&self, eye: Vec3) -> [N; 3] {
        let base = difference::<N>(self.base.into(), eye.into());
        if self.step == 0.0 {
            return base;
        }
        [0, 1, 2].map(|axis| base[axis].plus_product(&N::of(self.steps[axis]), &N::of(self.step)))
    }

    /// The way from here to each of a triangle's corners.
    pub(super) fn corners<N: Scalar>(&self, figure: &Figure) -> Option<[[N; 3]; 3]> {
        let corners = figure.corners_from::<N>(self.base)?;
        if self.step == 0.0 {
            return Some(corners);
        }
        let shift = self.seen_from(self.base);
        Some(corners.map(|corner| minus(&corner, &shift)))
    }
}

/// A closed convex region that is not empty.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Zone {
    Ball {
        centre: Site,
        radius: f32,
    },
    /// Everywhere that the box is on its way.
    Box {
        low: Site,
        high: Site,
        motion: Vec3,
    },
}

impl Zone {
    pub fn of_box(aabb: &Aabb, motion: Vec3) -> Zone {
        Zone::Box { low: aabb.min.into(), high: aabb.max.into(), motion }
    }

    /// With `is_hollow`, a sphere or box is only its surface. A zone that moves takes them as solid.
    pub fn meets(&self, figure: &Figure, is_hollow: bool) -> bool {
        match self {
            Zone::Ball { centre, radius } => {
                decide!(ball_meets(centre, *radius, figure, is_hollow))
            }
            Zone::Box { low, high, motion } => {
                decide!(box_meets(low, high, *motion, figure, is_hollow))
            }
        }
    }
}

impl Figure {
    /// From each of a triangle's corners to the next. A part that is zero is then known to be.
    pub(super) fn edges<N: Scalar>(&self) -> Option<[[N; 3]; 3]> {
        let own = |[a, b, c]: [[f32; 3]; 3]| [difference(b, a), difference(c, b), difference(a, c)];
        match self {
            Figure::Triangle(triangle) => Some(own(triangle.corners())),
            Figure::PlacedTriangle(PlacedTriangle { triangle, placement }) => Some(
                own(triangle.corners())
                    .map(|edge| placement.rows.map(|row| dot(&vector(row), &edge))),
            ),
            _ => None,
        }
    }

    /// A triangle's corners as seen from a point.
    pub(super) fn corners_from<N: Scalar>(&self, eye: Vec3) -> Option<[[N; 3]; 3]> {
        match self {
            Figure::Triangle(triangle) => {
                Some(triangle.corners().map(|corner| difference(corner, eye.into())))
            }
            Figure::PlacedTriangle(PlacedTriangle { triangle, placement }) => {
                let shift = difference::<N>(placement.translation.into(), eye.into());
                Some(triangle.corners().map(|corner| {
                    [0, 1, 2].map(|axis| {
                        dot::<N>(&vector(placement.rows[axis]), &vector(corner)).plus(&shift[axis])
                    })
                }))
            }
            _ => None,
        }
    }
}

pub(super) fn minus<N: Scalar>(a: &[N; 3], b: &[N; 3]) -> [N; 3] {
    [0, 1, 2].map(|axis| a[axis].minus(&b[axis]))
}

fn twice<N: Scalar>(value: &N) -> N {
    value.plus(value)
}

fn is_at_most<N: Scalar>(a: &N, b: &N) -> Truth<bool> {
    !a.minus(b).is_positive()
}

fn any_of(truths: impl IntoIterator<Item = Truth<bool>>) -> Truth<bool> {
    let mut any = Truth::from(false);
    for truth in truths {
        any = any | truth;
        if any.yes {
            break;
        }
    }
    any
}

/// Whether a box comes within a radius of a point, for the ways from that to its two corners.
fn box_is_within<N: Scalar>(low: &[N; 3], high: &[N; 3], radius: f32) -> Truth<bool> {
    // Twice the positive part of `x` is `|x| + x`.
    let gaps = [0, 1, 2].map(|axis| {
        low[axis].absolute().plus(&low[axis]).plus(&high[axis].absolute().minus(&high[axis]))
    });
    let holds_it = !any_of((0..3).map(|axis| low[axis].is_positive() | high[axis].is_negative()));
    holds_it | is_at_most(&squared_length(&gaps), &twice(&N::of(radius)).squared())
}

pub(super) fn ball_meets<N: Scalar>(
    centre: &Site,
    radius: f32,
    figure: &Figure,
    is_hollow: bool,
) -> Option<bool> {
    let reach = N::of(radius);
    let is_within = |square: &N, divisor: &N| is_at_most(square, &reach.squared().times(divisor));
    match figure {
        Figure::Sphere(sphere) => {
            let (gap, own) = (squared_length::<N>(&centre.seen_from(sphere.centre)), sphere.radius);
            let is_swallowed = Truth::from(is_hollow)
                & N::is_below(radius, own)
                & !is_at_most(&N::difference(own, radius).squared(), &gap);
            is_at_most(&gap, &N::difference(own, -radius).squared()) & !is_swallowed
        }
        Figure::Aabb(Aabb { min, max }) => {
            let [above, below] = [min, max].map(|&corner| centre.seen_from::<N>(corner));
            let reaches_a_face = any_of((0..3).map(|axis| {
                is_at_most(&above[axis], &reach) | is_at_most(&below[axis].negated(), &reach)
            }));
            box_is_within(&below, &above, radius) & (Truth::from(!is_hollow) | reaches_a_face)
        }
        Figure::Plane(plane) => {
            let normal = vector::<N>(plane.normal.into());
            let height = dot(&normal, &centre.seen_from(Vec3::ZERO)).plus(&N::of(plane.offset));
            is_within(&height.squared(), &squared_length(&normal))
        }
        Figure::Disk(disk) => {
            let (normal, spoke) = (vector(disk.normal.into()), centre.seen_from::<N>(disk.centre));
            let (scale, own) = (squared_length(&normal), N::of(disk.radius).squared());
            // The distance from its axis, squared and scaled.
            let aside = squared_length(&cross(&normal, &spoke));
            let excess = squared_length(&spoke).plus(&own).minus(&reach.squared());
            let meets_rim = !excess.is_positive()
                | is_at_most(&excess.squared().times(&scale), &twice(&twice(&own)).times(&aside));
            meets_rim
                | is_at_most(&aside, &own.times(&scale))
                    & is_within(&dot(&normal, &spoke).squared(), &scale)
        }
        _ => {
            let corners = centre.corners::<N>(figure)?;
            let edges = figure.edges::<N>()?;
            let (normal, moments) =
                (cross(&edges[0], &edges[1]), [0, 1, 2].map(|at| cross(&corners[at], &edges[at])));
            let on_edges = any_of((0..3).map(|at| {
                let (start, end, edge) = (&corners[at], &corners[(at + 1) % 3], &edges[at]);
                is_at_most(&squared_length(start), &reach.squared())
                    | dot(start, edge).is_negative()
                        & dot(end, edge).is_positive()
                        & is_within(&squared_length(&moments[at]), &squared_length(edge))
            }));
            on_edges
                | !any_of(moments.iter().map(|moment| !dot(moment, &normal).is_positive()))
                    & is_within(&dot(&normal, &corners[0]).squared(), &squared_length(&normal))
        }
    }
    .known()
}

/// A box's sweep at twice its size, which needs no halves.
struct Hull<N> {
    /// What it is measured from.
    eye: Vec3,
    centre: [N; 3],
    extent: [N; 3],
    motion: Option<[N; 3]>,
}

impl<N: Scalar> Hull<N> {
    /// Where its centre lies along an axis, and how far it extends to each side.
    fn span(&self, axis: &[N; 3]) -> [N; 2] {
        let (middle, reach) =
            (dot(axis, &self.centre), dot(&axis.each_ref().map(N::absolute), &self.extent));
        match self.motion.as_ref().map(|motion| dot(axis, motion)) {
            Some(speed) => [middle.plus(&speed), reach.plus(&speed.absolute())],
            None => [middle, reach],
        }
    }

    /// The directions of its edges.
    fn edges(&self) -> impl Iterator<Item = [N; 3]> {
        axes().into_iter().chain(self.motion.clone())
    }

    /// The normals of its faces.
    fn normals(&self) -> impl Iterator<Item = [N; 3]> {
        let slanted = self.motion.iter().flat_map(|motion| axes().map(|axis| cross(&axis, motion)));
        axes().into_iter().chain(slanted)
    }

    fn meets_triangle(&self, corners: &[[N; 3]; 3], edges: &[[N; 3]; 3]) -> Truth<bool> {
        let separates = |axis: [N; 3]| {
            let [middle, reach] = self.span(&axis);
            let heights =
                corners.each_ref().map(|corner| twice(&dot(&axis, corner)).minus(&middle));
            !any_of(heights.iter().map(|height| is_at_most(height, &reach)))
                | !any_of(heights.iter().map(|height| is_at_most(&height.negated(), &reach)))
        };
        let across = self.edges().flat_map(|own| edges.each_ref().map(|edge| cross(&own, edge)));
        !any_of(self.normals().chain([cross(&edges[0], &edges[1])]).chain(across).map(separates))
    }

    fn meets_box(&self, Aabb { min, max }: &Aabb) -> Truth<bool> {
        let [low, high] = [min, max].map(|&corner| difference::<N>(corner.into(), self.eye.into()));
        let other = Hull {
            centre: [0, 1, 2].map(|axis| low[axis].plus(&high[axis])),
            extent: difference((*max).into(), (*min).into()),
            motion: None,
            eye: self.eye,
        };
        !any_of(self.normals().map(|axis| {
            let ([ours, our_reach], [theirs, their_reach]) = (self.span(&axis), other.span(&axis));
            !is_at_most(&ours.minus(&theirs).absolute(), &our_reach.plus(&their_reach))
        }))
    }

    /// `height` is that of the eye above the plane.
    fn meets_plane(&self, normal: &[N; 3], height: &N) -> Truth<bool> {
        let [middle, reach] = self.span(normal);
        is_at_most(&middle.plus(&twice(height)).absolute(), &reach)
    }

    /// Whether it meets a ball, or the half of it that a normal points into. It must reach into that half-space.
    fn meets_ball(&self, Sphere { centre, radius }: Sphere, normal: Option<[N; 3]>) -> Truth<bool> {
        let (centre, size) =
            (difference::<N>(centre.into(), self.eye.into()), twice(&N::of(radius)));
        let cut = |normal: &[N; 3], offset| Cut {
            normal: normal.each_ref().map(|part| part.times(&size)),
            offset,
        };
        let sides = self.normals().flat_map(|axis| {
            let [middle, reach] = self.span(&axis);
            let height = twice(&dot(&axis, &centre)).minus(&middle);
            [
                cut(&axis, reach.plus(&height)),
                cut(&axis.each_ref().map(N::negated), reach.minus(&height)),
            ]
        });
        let (mut crossing, mut is_out) = (Vec::new(), Truth::from(false));
        for cut in sides.chain(normal.map(|normal| cut(&normal, N::of(0.0)))) {
            let [wholly, partly] = cut.excludes(true);
            is_out = is_out | wholly;
            crossing.extend((!partly.no).then_some(cut));
        }
        !if is_out.yes || crossing.len() < 2 { is_out } else { is_out | is_parted(&crossing, true) }
    }

    /// Both sets are convex, so if they share a point on each side of the disk's plane, they do on it.
    fn meets_disk(&self, &Disk { centre, normal, radius }: &Disk) -> Truth<bool> {
        let (ball, up) = (Sphere::new(centre, radius), vector(normal.into()));
        let crosses = self.meets_plane(&up, &dot(&up, &difference(self.eye.into(), centre.into())));
        if !crosses.yes {
            return crosses;
        }
        self.meets_ball(ball, Some(up)) & self.meets_ball(ball, Some(vector((-normal).into())))
    }
}

impl<N: Scalar> Cuts<N> for Vec<Cut<N>> {
    fn count(&self) -> usize {
        self.len()
    }

    fn get(&self, plane: usize) -> Cut<N> {
        self[plane].clone()
    }

    fn crosses(&self, _: usize) -> bool {
        true
    }

    fn any(mask: bool) -> bool {
        mask
    }
}

fn box_meets<N: Scalar>(
    low: &Site,
    high: &Site,
    motion: Vec3,
    figure: &Figure,
    is_hollow: bool,
) -> Option<bool> {
    let (eye, is_still, is_solid) = (low.base, motion == Vec3::ZERO, Truth::from(!is_hollow));
    let [first, last] = [low, high].map(|site| site.seen_from::<N>(eye));
    let hull = Hull {
        eye,
        centre: [0, 1, 2].map(|axis| first[axis].plus(&last[axis])),
        extent: minus(&last, &first),
        motion: (!is_still).then(|| vector(motion.into())),
    };
    match figure {
        Figure::Sphere(sphere) if is_still => {
            let [low, high] = [low, high].map(|site| site.seen_from::<N>(sphere.centre));
            let furthest = [0, 1, 2]
                .map(|axis| low[axis].plus(&high[axis]).absolute().plus(&hull.extent[axis]));
            let sticks_out =
                is_at_most(&twice(&N::of(sphere.radius)).squared(), &squared_length(&furthest));
            box_is_within(&low, &high, sphere.radius) & (is_solid | sticks_out)
        }
        Figure::Sphere(sphere) => hull.meets_ball(*sphere, None),
        Figure::Aabb(aabb) => {
            let (above, below) = (low.seen_from::<N>(aabb.min), high.seen_from::<N>(aabb.max));
            let sticks_out =
                any_of((0..3).map(|axis| !above[axis].is_positive() | !below[axis].is_negative()));
            hull.meets_box(aabb) & (is_solid | sticks_out)
        }
        Figure::Plane(Plane { normal, offset }) => {
            let normal = vector((*normal).into());
            hull.meets_plane(&normal, &dot(&normal, &vector(eye.into())).plus(&N::of(*offset)))
        }
        Figure::Disk(disk) => hull.meets_disk(disk),
        _ => hull.meets_triangle(&figure.corners_from(eye)?, &figure.edges()?),
    }
    .known()
}
