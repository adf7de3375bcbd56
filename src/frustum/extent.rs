//! A frustum's corners, what encloses them, and where it is seen from.

use super::polyhedron::{Vertex, choices, is_unbounded};
use super::{Face, Frustum};
use crate::number::{Arithmetic, Exact, Number, nearest_finite};
use crate::shape::{Aabb, Sphere};
use glam::{DMat3, DVec3, Vec3};

/// Rounded planes do not quite meet in one eye. They may be apart by this share of the distances involved.
const EYE_SPREAD: f64 = 1e-4;

/// One of a frustum's corners, named after the [faces](Face) that meet there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Corner {
    NearBottomLeft,
    NearBottomRight,
    NearTopLeft,
    NearTopRight,
    FarBottomLeft,
    FarBottomRight,
    FarTopLeft,
    FarTopRight,
}

impl Corner {
    /// In the order of [`Frustum::corners`].
    pub const ALL: [Corner; 8] = {
        use Corner::*;
        [
            NearBottomLeft,
            NearBottomRight,
            NearTopLeft,
            NearTopRight,
            FarBottomLeft,
            FarBottomRight,
            FarTopLeft,
            FarTopRight,
        ]
    };
}

/// A coordinate or radius beyond the range of `f32` is the nearest finite value.
impl Frustum {
    /// A corner, unless its three planes do not meet on the frustum, as those at infinity do not.
    pub fn corner(&self, corner: Corner) -> Option<Vec3> {
        self.precise_corner(corner).map(rounded)
    }

    /// Every [corner](Self::corner), in the order of [`Corner::ALL`].
    pub fn corners(&self) -> [Option<Vec3>; 8] {
        Corner::ALL.map(|corner| self.corner(corner))
    }

    fn precise_corner(&self, corner: Corner) -> Option<DVec3> {
        let [x, y, z] =
            [0, 1, 2].map(|axis| self.sides[2 * axis + (corner as usize >> axis & 1)].as_ref());
        Some(Vertex::of_region([x?, y?, z?], &self.sides)?.point())
    }

    /// Its vertices, whichever planes meet there, unless it reaches to infinity.
    fn vertices(&self) -> Option<Vec<Vertex<Exact>>> {
        let vertex = |three| Vertex::of_region(three, &self.sides);
        (!is_unbounded(&self.sides)).then(|| choices(&self.sides).filter_map(vertex).collect())
    }

    /// The smallest `f32` box around it, unless it reaches to infinity.
    pub fn bounding_box(&self) -> Option<Aabb> {
        let around = |vertex: &Vertex<Exact>| {
            let nearest = rounded(vertex.point());
            let mut aabb = Aabb::new(nearest, nearest);
            for axis in 0..3 {
                let excess =
                    vertex.scaled[axis].minus(&Exact::of(nearest[axis]).times(&vertex.weight));
                if excess.is_positive().yes {
                    aabb.max[axis] = nearest[axis].next_up().min(f32::MAX);
                } else if excess.is_negative().yes {
                    aabb.min[axis] = nearest[axis].next_down().max(f32::MIN);
                }
            }
            aabb
        };
        self.vertices()?
            .iter()
            .map(around)
            .reduce(|a, b| Aabb::new(a.min.min(b.min), a.max.max(b.max)))
    }

    /// The smallest sphere around it, rounded outwards, unless it reaches to infinity.
    pub fn bounding_sphere(&self) -> Option<Sphere> {
        let mut points: Vec<_> = self.vertices()?.iter().map(Vertex::point).collect();
        points
            .sort_by(|a, b| a.to_array().partial_cmp(&b.to_array()).expect("vertices are finite"));
        points.dedup();
        let radius_about =
            |centre: DVec3| points.iter().map(|point| point.distance(centre)).fold(0.0, f64::max);
        // It rests on two to four of the points. Every other centre needs a larger radius.
        let centres = (0..1u32 << points.len())
            .filter(|chosen| chosen.count_ones() <= 4)
            .filter_map(|chosen| {
                circumcentre(
                    (0..points.len())
                        .filter(|point| chosen >> point & 1 != 0)
                        .map(|point| points[point]),
                )
            });
        let (_, centre) = centres
            .map(|centre| (radius_about(centre), centre))
            .min_by(|a, b| a.0.total_cmp(&b.0))?;
        let centre = rounded(centre);
        // The points and distances have a few roundings to `f64`.
        let radius = radius_about(centre.into());
        let radius = radius + (radius + centre.as_dvec3().length()) * 8.0 * f64::EPSILON;
        Some(Sphere::new(centre, nearest_finite(radius).next_up().min(f32::MAX)))
    }

    /// The camera's position: where the four side planes meet. In a parallel view they do not, and it is
    /// known only from a [view matrix](Self::view).
    pub fn eye(&self) -> Option<Vec3> {
        let from_view = || {
            let eye = self.view()?.as_dmat4().inverse().w_axis;
            Some(eye.truncate() / eye.w).filter(|eye| eye.is_finite())
        };
        self.apex().or_else(from_view).map(rounded)
    }

    fn apex(&self) -> Option<DVec3> {
        let [left, right, bottom, top, ..] = self.sides.each_ref().map(Option::as_ref);
        let threes = [
            [left?, right?, bottom?],
            [left?, right?, top?],
            [bottom?, top?, left?],
            [bottom?, top?, right?],
        ];
        let apexes: Vec<_> = threes
            .into_iter()
            .map(|three| Some(Vertex::at(three)?.point()))
            .collect::<Option<_>>()?;
        let mean = apexes.iter().sum::<DVec3>() / 4.0;
        let scale = mean.length() + self.height_above_near(mean).map_or(0.0, f64::abs);
        apexes.iter().all(|apex| apex.distance(mean) <= EYE_SPREAD * scale).then_some(mean)
    }

    /// The distance from the near plane to the far one. Where they are not parallel, it is the mean for
    /// the far corners.
    pub fn depth(&self) -> Option<f32> {
        let heights = Corner::ALL[4..]
            .iter()
            .map(|&corner| self.height_above_near(self.precise_corner(corner)?));
        heights.sum::<Option<f64>>().map(|sum| nearest_finite(sum / 4.0))
    }

    fn height_above_near(&self, point: DVec3) -> Option<f64> {
        Some(self.sides[Face::Near as usize]?.normalized().dot(point.extend(1.0)))
    }
}

fn rounded(point: DVec3) -> Vec3 {
    point.to_array().map(nearest_finite).into()
}

/// The nearest point that is equally far from up to four.
fn circumcentre(mut points: impl Iterator<Item = DVec3>) -> Option<DVec3> {
    let first = points.next()?;
    let [a, b, c] = [(); 3].map(|()| points.next().map(|point| point - first));
    let Some(a) = a else { return Some(first) };
    let Some(b) = b else { return Some(first + a / 2.0) };
    let (last_row, last_square) = c.map_or((a.cross(b), 0.0), |c| (c, c.length_squared()));
    let squares = DVec3::new(a.length_squared(), b.length_squared(), last_square);
    let adjugate = DMat3::from_cols(b.cross(last_row), last_row.cross(a), a.cross(b));
    Some(first + adjugate * squares / (2.0 * a.dot(adjugate.x_axis)))
        .filter(|centre| centre.is_finite())
}
