//! The nearest point on one shape, in `f64`.

use super::Figure;
use crate::number::{Exact, Scalar, decide, dot, vector};
use crate::shape::{Aabb, PlacedTriangle, Plane, Triangle};
use glam::{DVec3, Vec3};

const ROUNDOFF_F64: f64 = f64::EPSILON / 2.0;
/// What a triangle's corners may be off by, as a share of the furthest one's distance.
const CORNER_SHARE: f64 = 1.0 / (1 << 28) as f64;

impl Figure {
    /// A triangle's corners as seen from a point, and a bound on their error beyond a few roundings.
    #[inline]
    pub fn wide_corners_from(&self, eye: Vec3) -> Option<([DVec3; 3], f64)> {
        let Figure::PlacedTriangle(PlacedTriangle { triangle, placement }) = self else {
            return Some((self.corners()?.map(|corner| corner - eye.as_dvec3()), 0.0));
        };
        let (matrix, local) = (placement.affine().matrix3, [triangle.a, triangle.b, triangle.c]);
        let shift = placement.translation.as_dvec3() - eye.as_dvec3();
        let corners = local.map(|corner| matrix * corner.as_dvec3() + shift);
        let extent = local[0].abs().max(local[1].abs()).max(local[2].abs()).as_dvec3();
        let error = (matrix.abs() * extent + shift.abs()).max_element() * 4.0 * f64::EPSILON;
        if error <= CORNER_SHARE * furthest(&corners) {
            return Some((corners, error));
        }
        let exact = self.corners_from::<Exact>(eye)?;
        Some((exact.map(|corner| corner.map(|part| part.to_f64()).into()), 0.0))
    }

    /// The box around a triangle, in its mesh's own space.
    pub fn own_triangle_box(&self) -> Option<Aabb> {
        let (Figure::Triangle(Triangle { a, b, c })
        | Figure::PlacedTriangle(PlacedTriangle { triangle: Triangle { a, b, c }, .. })) = *self
        else {
            return None;
        };
        Some(Aabb::new(a.min(b).min(c), a.max(b).max(c)))
    }

    /// The vector from a point to the nearest one on the surface. Its length errs by under 2⁻²⁰ of itself plus 2⁻²⁴ of the
    /// point's largest coordinate, however large the shape is.
    #[inline]
    pub fn way_from(&self, point: Vec3) -> DVec3 {
        let (offset, error) = self.estimate_offset(point);
        let tolerance = 8.0 * offset.abs().max_element() + f64::from(point.abs().max_element());
        if error <= tolerance / f64::from(1 << 24) {
            offset
        } else {
            self.offset_from_exact_terms(point)
        }
    }

    #[cold]
    fn offset_from_exact_terms(&self, point: Vec3) -> DVec3 {
        let offset =
            self.compute_offset::<Exact>(point).expect("exact arithmetic decides everything");
        offset.map(|component| component.to_f64()).into()
    }

    /// [`Self::way_from`] in `f64`, and a bound on the part of its error that is not relative to its length. A sphere's and a
    /// disk's have under 32 roundings of the radius.
    #[inline]
    fn estimate_offset(&self, point: Vec3) -> (DVec3, f64) {
        let from = |other: Vec3| other.as_dvec3() - point.as_dvec3();
        match self {
            Figure::Sphere(sphere) => {
                let (spoke, radius) = (from(sphere.centre), f64::from(sphere.radius));
                (spoke - spoke.normalize_or(DVec3::NEG_X) * radius, 32.0 * ROUNDOFF_F64 * radius)
            }
            Figure::Aabb(aabb) => {
                let (low, high) = (from(aabb.min), from(aabb.max));
                let faces = DVec3::select((-low).cmplt(high), low, high);
                match DVec3::ZERO.clamp(low, high) {
                    DVec3::ZERO => (faces * DVec3::AXES[faces.abs().min_position()], 0.0),
                    outside => (outside, 0.0),
                }
            }
            Figure::Disk(disk) => {
                let (spoke, radius) = (from(disk.centre), f64::from(disk.radius));
                let radial = spoke.reject_from(disk.normal.as_dvec3()).clamp_length_max(radius);
                (spoke - radial, 32.0 * ROUNDOFF_F64 * radius)
            }
            Figure::Plane(plane) => {
                let normal = plane.normal.as_dvec3();
                (normal * (-decide!(height(plane, point)) / normal.length_squared()), 0.0)
            }
            _ => self.wide_corners_from(point).map_or((DVec3::ZERO, 0.0), |(corners, error)| {
                (on_triangle(corners), 2.0 * error + bound_triangle_error(corners))
            }),
        }
    }

    /// The longest distance within it. For a plane it is that of a point from zero.
    pub fn size(&self, point: Vec3) -> f64 {
        match self {
            Figure::Sphere(sphere) => 2.0 * f64::from(sphere.radius),
            Figure::Disk(disk) => 2.0 * f64::from(disk.radius),
            Figure::Aabb(aabb) => aabb.max.as_dvec3().distance(aabb.min.into()),
            Figure::Plane(_) => point.as_dvec3().length(),
            _ => self.wide_corners_from(point).map_or(0.0, |([a, b, c], _)| {
                a.distance_squared(b).max(b.distance_squared(c)).max(c.distance_squared(a)).sqrt()
            }),
        }
    }
}

/// Bounds the error of [`on_triangle`], for corners within `L` of zero on each axis.
///
/// The normal errs by under 16 roundings of `L²`, and each weight by under 64 roundings of `L²` times the normal's length. So
/// the point on the face moves by under `512·u·L³ / |normal|`. In a sliver the bound of `√u·L` is the smaller.
#[inline]
fn bound_triangle_error(corners @ [a, b, c]: [DVec3; 3]) -> f64 {
    let size = furthest(&corners);
    let aspect = size * size / (b - a).cross(c - a).abs().max_element();
    size * (512.0 * ROUNDOFF_F64 * aspect).min(1.0 / f64::from(1 << 22))
}

fn height<N: Scalar>(plane: &Plane, point: Vec3) -> Option<f64> {
    dot::<N>(&vector(plane.normal.into()), &vector(point.into()))
        .plus(&N::of(plane.offset))
        .approximate()
}

/// The largest coordinate.
#[inline]
pub(super) fn furthest([a, b, c]: &[DVec3; 3]) -> f64 {
    a.abs().max(b.abs()).max(c.abs()).max_element()
}

/// The point nearest to zero. Each candidate is a blend of the corners, so none is too near. In a sliver of
/// length `L` and width `w` that on the face slips by about `u·L²/w`, and one on an edge is within `w` of the
/// truth, so the better errs by `√u·L`.
#[inline]
fn on_triangle([a, b, c]: [DVec3; 3]) -> DVec3 {
    // The weights are of degree four, and the square of an instance's coordinate may be 2⁵¹².
    let normal = (b - a).cross(c - a) / furthest(&[a, b, c]).powi(2);
    let on_edge = |start: DVec3, edge: DVec3| {
        start
            + edge
                * (-start.dot(edge) / edge.length_squared().max(f64::MIN_POSITIVE)).clamp(0.0, 1.0)
    };
    let nearer = |p: DVec3, q: DVec3| if q.length_squared() < p.length_squared() { q } else { p };
    let best = nearer(nearer(on_edge(a, b - a), on_edge(b, c - b)), on_edge(c, a - c));
    let weights = DVec3::new(
        normal.dot(b.cross(c - b)),
        normal.dot(c.cross(a - c)),
        normal.dot(a.cross(b - a)),
    );
    if weights.cmpgt(DVec3::ZERO).all() {
        let shares = weights / weights.element_sum();
        return nearer(best, a * shares.x + b * shares.y + c * shares.z);
    }
    best
}
