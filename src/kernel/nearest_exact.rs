//! The nearest point on one shape, with an error relative to its distance, however large the shape is.
//!
//! Every sum and difference is exact, and only the last quotients and roots are rounded. No rounded values cancel.

use super::Figure;
use crate::number::{Rounding, cross, difference, dot, squared_length, vector};
use crate::shape::{Aabb, Disk, Sphere};
use glam::Vec3;

impl Figure {
    /// The vector from `point` to the nearest point on the surface.
    pub(super) fn compute_offset<N: Rounding>(&self, point: Vec3) -> Option<[N; 3]> {
        match self {
            Figure::Sphere(sphere) => offset_to_sphere(sphere, point),
            Figure::Aabb(aabb) => offset_to_box(aabb, point),
            Figure::Disk(disk) => offset_to_disk(disk, point),
            Figure::Plane(plane) => {
                let normal = vector::<N>(plane.normal.into());
                let height = dot(&normal, &vector(point.into())).plus(&N::of(plane.offset));
                Some(scale_vector(&normal, &height.negated(), &squared_length(&normal)))
            }
            _ => offset_to_triangle(&self.corners_from(point)?, &self.edges()?),
        }
    }
}

fn scale_vector<N: Rounding>(vector: &[N; 3], numerator: &N, denominator: &N) -> [N; 3] {
    vector.each_ref().map(|component| component.times(numerator).divide(denominator))
}

/// `1 − radius / length`, as a fraction. For `length² = square / scale` it is
/// `(square − radius²·scale) / (square + radius·√(square·scale))`, whose denominator does not cancel.
fn excess_fraction<N: Rounding>(square: &N, scale: &N, radius: f32) -> [N; 2] {
    let radius = N::of(radius);
    [
        square.minus(&radius.squared().times(scale)),
        square.plus_product(&radius, &square.times(scale).sqrt()),
    ]
}

fn offset_to_sphere<N: Rounding>(sphere: &Sphere, point: Vec3) -> Option<[N; 3]> {
    let to_centre = difference::<N>(sphere.centre.into(), point.into());
    let square = squared_length(&to_centre);
    if !square.is_positive().known()? {
        return Some(vector([sphere.radius, 0.0, 0.0]));
    }
    let [numerator, denominator] = excess_fraction(&square, &N::of(1.0), sphere.radius);
    Some(scale_vector(&to_centre, &numerator, &denominator))
}

fn offset_to_disk<N: Rounding>(disk: &Disk, point: Vec3) -> Option<[N; 3]> {
    let (normal, to_centre) =
        (vector::<N>(disk.normal.into()), difference(disk.centre.into(), point.into()));
    let (scale, moment) = (squared_length(&normal), cross(&to_centre, &normal));
    let to_plane = scale_vector(&normal, &dot(&normal, &to_centre), &scale);
    let [numerator, denominator] = excess_fraction(&squared_length(&moment), &scale, disk.radius);
    if !numerator.is_positive().known()? {
        return Some(to_plane);
    }
    // The two vectors are perpendicular, so their sum is as long as either.
    let to_rim = scale_vector(&cross(&normal, &moment), &numerator, &denominator.times(&scale));
    Some([0, 1, 2].map(|axis| to_plane[axis].plus(&to_rim[axis])))
}

fn offset_to_box<N: Rounding>(aabb: &Aabb, point: Vec3) -> Option<[N; 3]> {
    let [low, high] =
        [aabb.min, aabb.max].map(|corner| difference::<N>(corner.into(), point.into()));
    let (mut offset, mut is_outside) = (vector::<N>([0.0; 3]), false);
    for axis in 0..3 {
        if low[axis].is_positive().known()? {
            (offset[axis], is_outside) = (low[axis].clone(), true);
        } else if high[axis].is_negative().known()? {
            (offset[axis], is_outside) = (high[axis].clone(), true);
        }
    }
    if !is_outside {
        let mut nearest = (0, &high[0]);
        for face in low.iter().enumerate().chain(high.iter().enumerate().skip(1)) {
            if face.1.absolute().minus(&nearest.1.absolute()).is_negative().known()? {
                nearest = face;
            }
        }
        offset[nearest.0] = nearest.1.clone();
    }
    Some(offset)
}

/// Finds the Voronoi region of the origin: that of a corner, an edge or the face. A triangle of zero area has no face
/// region, and its longest edge or an end of that takes every point.
fn offset_to_triangle<N: Rounding>(corners: &[[N; 3]; 3], edges: &[[N; 3]; 3]) -> Option<[N; 3]> {
    let is_past_start = |edge: usize| dot(&corners[edge], &edges[edge]).is_negative().known();
    let is_before_end =
        |edge: usize| dot(&corners[(edge + 1) % 3], &edges[edge]).is_positive().known();
    for (index, corner) in corners.iter().enumerate() {
        if !is_past_start(index)? && !is_before_end((index + 2) % 3)? {
            return Some(corner.clone());
        }
    }
    let normal = cross(&edges[0], &edges[1]);
    for (index, edge) in edges.iter().enumerate() {
        let moment = cross(&corners[index], edge);
        if is_past_start(index)?
            && is_before_end(index)?
            && !dot(&moment, &normal).is_positive().known()?
        {
            return Some(scale_vector(&cross(edge, &moment), &N::of(1.0), &squared_length(edge)));
        }
    }
    Some(scale_vector(&normal, &dot(&normal, &corners[0]), &squared_length(&normal)))
}
