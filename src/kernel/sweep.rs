//! When a moving box first touches one shape, in `f64`.
//!
//! Along any axis the two can touch only for an interval of time, so each axis gives a time that is not late,
//! however it was rounded. The box is padded by 2⁻⁴² of the lengths involved, which covers the few roundings of a
//! projection.

use super::Figure;
use super::nearest::furthest;
use crate::shape::{Aabb, Disk};
use glam::DVec3;

const PADDING: f64 = 1.0 / (1u64 << 42) as f64;
/// Halving a quarter of a rim this often leaves arcs that are straight to within the padding.
const RIM_HALVINGS: u32 = 21;
/// Each at least halves the gap to a sphere that is only grazed.
const MAX_ADVANCES: usize = 64;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Mover {
    pub centre: DVec3,
    pub half: DVec3,
    pub motion: DVec3,
}

/// A convex shape, as seen from where the box's centre starts.
#[derive(Clone, Copy, Debug)]
enum Piece {
    Triangle([DVec3; 3]),
    /// A box, with its corners rounded by a radius. A sphere has no more than that.
    Rounded {
        centre: DVec3,
        half: DVec3,
        radius: f64,
    },
    /// Only for a box that starts in it. The normal has unit length.
    Disk {
        centre: DVec3,
        normal: DVec3,
        radius: f64,
    },
    /// The points whose product with the unit normal is `height`.
    Plane {
        normal: DVec3,
        height: f64,
    },
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Impact {
    /// From 0 to 1.
    pub t: f64,
    /// About when they part again, or 1.
    exit: f64,
    piece: Piece,
}

impl Piece {
    /// Axes of any length, of which one separates it from a box if anything does. The first is a flat one's normal.
    #[inline(always)]
    fn try_axes(
        &self,
        at: DVec3,
        own_half: DVec3,
        mut visit: impl FnMut(DVec3) -> Option<()>,
    ) -> Option<()> {
        match *self {
            Piece::Plane { normal, .. } => visit(normal),
            Piece::Disk { centre, normal, .. } => {
                [normal, (at - centre).reject_from_normalized(normal)]
                    .into_iter()
                    .chain(DVec3::AXES)
                    .try_for_each(visit)
            }
            Piece::Rounded { centre, half, radius } => {
                DVec3::AXES.into_iter().try_for_each(&mut visit)?;
                if radius > 0.0 { visit(gap(at - centre, half + own_half)) } else { Some(()) }
            }
            Piece::Triangle([a, b, c]) => {
                visit((b - a).cross(c - a))?;
                DVec3::AXES.into_iter().try_for_each(&mut visit)?;
                for DVec3 { x, y, z } in [b - a, c - b, a - c] {
                    visit(DVec3::new(0.0, -z, y))?;
                    visit(DVec3::new(z, 0.0, -x))?;
                    visit(DVec3::new(-y, x, 0.0))?;
                }
                Some(())
            }
        }
    }

    /// Where along an axis the centre of a box must be, for that to touch it.
    #[inline(always)]
    fn span(&self, axis: DVec3, own_half: DVec3) -> [f64; 2] {
        let [low, high] = match *self {
            Piece::Plane { height, .. } => [height; 2],
            Piece::Disk { centre, normal, radius } => [-radius, radius]
                .map(|reach| axis.dot(centre) + reach * axis.cross(normal).length()),
            Piece::Rounded { centre, half, radius } => {
                let reach = axis.abs().dot(half) + radius * axis.length();
                [axis.dot(centre) - reach, axis.dot(centre) + reach]
            }
            Piece::Triangle(corners) => {
                let heights = DVec3::from(corners.map(|corner| axis.dot(corner)));
                [heights.min_element(), heights.max_element()]
            }
        };
        let reach = axis.abs().dot(own_half);
        [low - reach, high + reach]
    }
}

/// The way from a box about zero to a point.
fn gap(point: DVec3, half: DVec3) -> DVec3 {
    point - point.clamp(-half, half)
}

impl Mover {
    pub fn of(aabb: &Aabb, motion: glam::Vec3) -> Mover {
        let (min, max) = (aabb.min.as_dvec3(), aabb.max.as_dvec3());
        Mover { centre: min.midpoint(max), half: (max - min) * 0.5, motion: motion.into() }
    }

    /// The first touch, unless it comes after `latest`. Spheres and boxes are solid.
    pub fn impact(&self, figure: &Figure, latest: f64) -> Option<Impact> {
        let from = |point: glam::Vec3| point.as_dvec3() - self.centre;
        let (piece, size, error) = match figure {
            Figure::Disk(disk) => return self.disk_impact(disk, latest),
            Figure::Sphere(sphere) => {
                let (centre, radius) = (from(sphere.centre), sphere.radius.into());
                (
                    Piece::Rounded { centre, half: DVec3::ZERO, radius },
                    centre.abs().max_element() + radius,
                    0.0,
                )
            }
            Figure::Aabb(aabb) => {
                let (low, high) = (from(aabb.min), from(aabb.max));
                let piece = Piece::Rounded {
                    centre: low.midpoint(high),
                    half: (high - low) * 0.5,
                    radius: 0.0,
                };
                (piece, furthest(&[low, high, high]), 0.0)
            }
            Figure::Plane(plane) => {
                let length = plane.normal.as_dvec3().length();
                let normal = plane.normal.as_dvec3() / length;
                let height = -f64::from(plane.offset) / length - normal.dot(self.centre);
                (Piece::Plane { normal, height }, normal.abs().dot(self.centre.abs()), 0.0)
            }
            _ => {
                let eye = self.centre.as_vec3();
                let (corners, error) = figure.wide_corners_from(eye)?;
                let (shift, size) = (from(eye), furthest(&corners));
                (
                    Piece::Triangle(corners.map(|corner| corner + shift)),
                    size + shift.abs().max_element(),
                    error,
                )
            }
        };
        self.piece_impact(piece, self.padding(size) + error, latest)
    }

    fn padding(&self, size: f64) -> f64 {
        PADDING * (size + (self.half + self.motion.abs()).max_element())
    }

    fn piece_impact(&self, piece: Piece, padding: f64, latest: f64) -> Option<Impact> {
        let (half, mut enter, mut exit) = (self.half + padding, 0.0f64, 1.0f64);
        let is_round = matches!(piece, Piece::Rounded { radius, .. } if radius > 0.0);
        for _ in 0..MAX_ADVANCES {
            let before = enter;
            piece.try_axes(self.motion * enter, half, |axis| {
                let ([low, high], speed) = (piece.span(axis, half), axis.dot(self.motion));
                if speed == 0.0 {
                    return (low <= 0.0 && high >= 0.0).then_some(());
                }
                let (first, second) = (low / speed, high / speed);
                (enter, exit) = (enter.max(first.min(second)), exit.min(first.max(second)));
                (enter <= exit.min(latest)).then_some(())
            })?;
            // A sphere's best axis turns as the box comes closer.
            if !is_round || (enter - before) * self.motion.abs().max_element() <= padding {
                break;
            }
        }
        Some(Impact { t: enter, exit, piece })
    }

    /// A disk is triangles, of which ever smaller ones line its rim. An arc is searched only if the triangle of its
    /// tangents is touched sooner than anything so far. That has less padding, so ties end the search.
    fn disk_impact(&self, disk: &Disk, latest: f64) -> Option<Impact> {
        let (centre, radius) = (disk.centre.as_dvec3() - self.centre, f64::from(disk.radius));
        let padding = self.padding(centre.abs().max_element() + radius);
        let normal = disk.normal.as_dvec3().normalize();
        let (x, y) = normal.any_orthonormal_pair();
        let mut arcs = vec![(x, y, 0), (y, -x, 0), (-x, -y, 0), (-y, x, 0)];
        let mut best: Option<Impact> = None;
        let sooner = |spokes: [DVec3; 3], paddings: f64, best: &Option<Impact>| {
            let piece = Piece::Triangle(spokes.map(|spoke| centre + spoke * radius));
            let impact = self.piece_impact(piece, paddings * padding, latest)?;
            best.is_none_or(|best| impact.t < best.t).then_some(impact)
        };
        for &(start, end, ..) in &arcs {
            best = sooner([start, end, DVec3::ZERO], 4.0, &best).or(best);
        }
        while let Some((start, end, halvings)) = arcs.pop() {
            let apex = (start + end) / (1.0 + start.dot(end));
            if halvings < RIM_HALVINGS && sooner([start, apex, end], 2.0, &best).is_some() {
                let middle = apex.normalize();
                best = sooner([start, middle, end], 4.0, &best).or(best);
                arcs.extend([(start, middle, halvings + 1), (middle, end, halvings + 1)]);
            }
        }
        // The way out of one of its triangles may lead into the next.
        best.map(|best| {
            if best.t > 0.0 {
                best
            } else {
                Impact { piece: Piece::Disk { centre, normal, radius }, ..best }
            }
        })
    }

    /// A box of `f32` within the moving one, half way through the impact. It may be empty.
    #[inline]
    pub fn midway(&self, impact: &Impact) -> Option<Aabb> {
        let centre = self.centre + self.motion * impact.t.midpoint(impact.exit);
        // This covers the roundings here and to `f32`.
        let slack = (self.centre.abs() + self.half + self.motion.abs()) * f64::from(f32::EPSILON)
            + f64::from(f32::MIN_POSITIVE);
        let aabb = Aabb::new(
            (centre - self.half + slack).as_vec3(),
            (centre + self.half - slack).as_vec3(),
        );
        (aabb.min.is_finite() && aabb.max.is_finite()).then_some(aabb)
    }

    /// How far the box would have to move along a unit vector to be clear of the shape, if that is finite.
    pub fn way_past(&self, impact: &Impact, direction: DVec3) -> Option<f64> {
        (!matches!(impact.piece, Piece::Plane { .. }))
            .then(|| impact.piece.span(direction, self.half)[1])
    }

    /// The unit axis along which the box is furthest from the shape at the impact, pointing towards the box, and
    /// how far that is. It is negative in an overlap. A flat shape's own normal wins if it is within `bias`.
    pub fn normal(&self, &Impact { t, piece, .. }: &Impact, bias: f64) -> (DVec3, f64) {
        let (at, mut best, mut best_score) = (self.motion * t, (DVec3::X, f64::MIN), f64::MIN);
        let mut bonus = if matches!(piece, Piece::Triangle(_)) { bias } else { 0.0 };
        piece.try_axes(at, self.half, |axis| {
            let bonus = std::mem::take(&mut bonus);
            let [low, high] = piece.span(axis, self.half);
            let (above, below, shrink) =
                (axis.dot(at) - high, low - axis.dot(at), axis.length().recip());
            let gap = above.max(below) * shrink;
            if shrink.is_finite() && gap + bonus > best_score {
                let is_above = above > below || above == below && axis.dot(self.motion) <= 0.0;
                (best, best_score) =
                    ((axis * if is_above { shrink } else { -shrink }, gap), gap + bonus);
            }
            Some(())
        });
        best
    }

    /// About the middle of where the shape touches the box at the impact.
    pub fn point(&self, &Impact { t, piece, .. }: &Impact) -> DVec3 {
        let at = self.motion * t;
        let (low, high) = (at - self.half, at + self.half);
        self.centre
            + match piece {
                Piece::Plane { normal, height } => {
                    let side = normal * (height - normal.dot(at)).signum();
                    let corner = at
                        + DVec3::select(
                            side.cmpeq(DVec3::ZERO),
                            DVec3::ZERO,
                            self.half.copysign(side),
                        );
                    corner + normal * (height - normal.dot(corner))
                }
                Piece::Rounded { centre, half, radius: 0.0 } => {
                    let middle = low.max(centre - half).midpoint(high.min(centre + half));
                    middle.clamp(centre - half, centre + half)
                }
                Piece::Rounded { centre, .. } => centre.clamp(low, high),
                Piece::Disk { centre, normal, radius } => {
                    centre + (at - centre).reject_from_normalized(normal).clamp_length_max(radius)
                }
                Piece::Triangle(corners) => {
                    let margin = (1 << 16) as f64 * self.padding(furthest(&corners));
                    middle_within(corners, low - margin, high + margin)
                }
            }
    }
}

/// The mean corner of what is left of a triangle in a box. A face that would leave nothing is passed over.
fn middle_within(corners: [DVec3; 3], low: DVec3, high: DVec3) -> DVec3 {
    let (mut polygon, mut clipped) = (Vec::with_capacity(9), Vec::with_capacity(9));
    polygon.extend(corners);
    for (axis, limit, sign) in
        (0..3).flat_map(|axis| [(axis, low[axis], 1.0), (axis, high[axis], -1.0)])
    {
        clipped.clear();
        for (at, &start) in polygon.iter().enumerate() {
            let end: DVec3 = polygon[if at + 1 == polygon.len() { 0 } else { at + 1 }];
            let (from, to) = ((start[axis] - limit) * sign, (end[axis] - limit) * sign);
            clipped.extend((from >= 0.0).then_some(start));
            clipped
                .extend(((from < 0.0) != (to < 0.0)).then(|| start.lerp(end, from / (from - to))));
        }
        if !clipped.is_empty() {
            std::mem::swap(&mut polygon, &mut clipped);
        }
    }
    polygon.iter().sum::<DVec3>() / polygon.len() as f64
}
