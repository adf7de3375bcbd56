//! Plain geometric data.

mod aabb;
mod bounds;
mod disk;
mod half_space;
mod origin;
mod path;
mod placement;
mod plane;
mod point;
mod ray;
mod sphere;
mod triangle;

pub use aabb::Aabb;
pub(crate) use bounds::Form;
pub use bounds::{Bound, Bounds};
pub use disk::Disk;
pub(crate) use half_space::HalfSpace;
pub(crate) use origin::{extent_of, origin_for};
pub(crate) use path::Path;
pub use placement::Transform;
pub(crate) use placement::{PlacedTriangle, Placement, norm};
pub use plane::Plane;
pub use ray::{DRay, Ray, RayInput};
pub use sphere::Sphere;
pub use triangle::Triangle;

use crate::error::{Error, Flaw};
use bytemuck::Pod;
use glam::DVec3;
use rayon::prelude::*;

/// The most `f32` fields that a [`Shape`] has.
pub(crate) const MAX_FIELDS: usize = 9;
/// Shapes that one task checks.
const TASK_SHAPES: usize = 4096;

/// Plain data whose `f32` fields are the columns of its table, in order.
///
/// ```
/// use secant::{Shape, Sphere, glam::DVec3};
///
/// let sphere = Sphere::from_row(&[600000.5, 0.0, 0.0, 2.0], DVec3::new(600000.0, 0.0, 0.0));
/// assert_eq!(sphere, Ok(Sphere::new([0.5, 0.0, 0.0], 2.0)));
/// ```
pub trait Shape: Pod + Send + Sync + std::fmt::Debug + sealed::Fields {
    /// The number of fields.
    const FIELDS: usize = size_of::<Self>() / size_of::<f32>();

    /// The shape of a row in `f64`, measured from `origin` and then rounded.
    ///
    /// # Panics
    ///
    /// If the row does not have [`Self::FIELDS`] values.
    fn from_row(row: &[f64], origin: DVec3) -> Result<Self, Flaw> {
        let (mut moved, mut shape) = ([0.0; MAX_FIELDS], Self::zeroed());
        let moved = &mut moved[..Self::FIELDS];
        moved.copy_from_slice(row);
        Self::move_row(moved, origin);
        let fields: &mut [f32] = bytemuck::cast_slice_mut(std::slice::from_mut(&mut shape));
        fields.iter_mut().zip(moved).for_each(|(field, value)| *field = *value as f32);
        let rounded = || shape.flaw().map(Flaw::after_rounding);
        Self::flaw_in(row).or_else(rounded).map_or(Ok(shape), Err)
    }

    /// [`Self::from_row`] for one row after another. An error names the first invalid one.
    fn from_rows(rows: &[f64], origin: DVec3) -> crate::Result<Vec<Self>> {
        if !rows.len().is_multiple_of(Self::FIELDS) {
            let expected = rows.len().next_multiple_of(Self::FIELDS);
            return Err(Error::Length { what: "values", expected, found: rows.len() });
        }
        let shapes = rows
            .par_chunks(Self::FIELDS)
            .with_min_len(TASK_SHAPES)
            .map(|row| Self::from_row(row, origin));
        let converted: Vec<Self> =
            shapes.map(|shape| shape.unwrap_or_else(|_| invalid())).collect();
        // NaN in every field marks the rows that failed.
        match converted.iter().position(|shape| fields(shape)[0].is_nan()) {
            None => Ok(converted),
            Some(index) => {
                let row = &rows[index * Self::FIELDS..][..Self::FIELDS];
                Self::from_row(row, origin).map(|_| converted).map_err(|flaw| Error::Invalid {
                    kind: Self::NAME,
                    index,
                    flaw,
                })
            }
        }
    }

    /// The origin for these rows in `f64`, one after another: zero unless they lie far from it.
    fn origin_for(rows: &[f64]) -> DVec3 {
        #[expect(clippy::chunks_exact_to_as_chunks, reason = "the size is generic")]
        origin_for(rows.chunks_exact(Self::FIELDS).filter_map(Self::extent).flatten())
    }

    /// What makes the shape invalid, if anything.
    #[inline]
    fn flaw(&self) -> Option<Flaw> {
        Self::flaw_in(&widened(self)[..Self::FIELDS])
    }
}

fn invalid<T: Shape>() -> T {
    bytemuck::cast_slice(&[f32::NAN; MAX_FIELDS][..T::FIELDS])[0]
}

/// The length of a batch of pairs, where a list of one item stands for as many as the other has.
pub(crate) fn paired_length(
    what: &'static str,
    first: usize,
    second: usize,
) -> crate::Result<usize> {
    match (first, second) {
        (1, length) | (length, 1) => Ok(length),
        _ if first == second => Ok(first),
        _ => Err(Error::Length { what, expected: first, found: second }),
    }
}

/// Returns the distance, with −0 as 0.
pub(crate) fn check_max_distance(distance: f32) -> crate::Result<f32> {
    match distance {
        _ if distance.is_nan() => Err(Error::Setting(Flaw::Nan("greatest distance"))),
        ..0.0 => Err(Error::Setting(Flaw::Negative("greatest distance"))),
        _ => Ok(distance.abs()),
    }
}

/// Names the first invalid shape.
pub(crate) fn validate<T: Shape>(shapes: &[T]) -> crate::Result<()> {
    let all = shapes.par_iter().with_min_len(TASK_SHAPES).enumerate();
    let flawed = all.find_map_first(|(index, shape)| Some((index, shape.flaw()?)));
    flawed.map_or(Ok(()), |(index, flaw)| Err(Error::Invalid { kind: T::NAME, index, flaw }))
}

/// The shape's fields, followed by zeros.
#[inline]
pub(crate) fn widened<T: Shape>(shape: &T) -> [f64; MAX_FIELDS] {
    std::array::from_fn(|index| fields(shape).get(index).copied().unwrap_or(0.0).into())
}

#[inline(always)]
pub(crate) fn fields<T: Pod>(shape: &T) -> &[f32] {
    bytemuck::cast_slice(std::slice::from_ref(shape))
}

pub(crate) mod sealed {
    use super::*;

    pub trait Fields {
        /// What errors call it.
        const NAME: &str;
        const PLURAL: &str;
        /// How many points the row starts with.
        const POINTS: usize;
        /// The first field of a vector that may not be zero.
        const NON_ZERO: Option<usize> = None;
        /// The field that may not be negative.
        const RADIUS: Option<usize> = None;
        /// How many fields must be finite. The rest are a ray's range.
        const FINITE: usize;

        fn flaw_in(row: &[f64]) -> Option<Flaw>;

        /// The corners of a box around a valid row, if it has one.
        #[inline]
        fn extent(row: &[f64]) -> Option<[DVec3; 2]> {
            let points = (0..Self::POINTS).map(|point| DVec3::from_slice(&row[3 * point..]));
            let radius = Self::RADIUS.map_or(0.0, |field| row[field]);
            Some([points.clone().reduce(DVec3::min)? - radius, points.reduce(DVec3::max)? + radius])
        }

        #[inline]
        fn move_row(row: &mut [f64], origin: DVec3) {
            for (field, value) in row[..3 * Self::POINTS].iter_mut().enumerate() {
                *value -= origin[field % 3];
            }
        }
    }
}

#[inline]
fn flaw_in_point(name: &'static str, values: &[f64]) -> Option<Flaw> {
    Flaw::in_coordinates(name, DVec3::from_slice(values))
}

#[inline]
fn flaw_in_direction(name: &'static str, values: &[f64]) -> Option<Flaw> {
    flaw_in_point(name, values).or((values[..3] == [0.0; 3]).then_some(Flaw::Zero(name)))
}

#[inline]
fn flaw_in_radius(radius: f64) -> Option<Flaw> {
    flaw_in_point("radius", &[radius; 3]).or((radius < 0.0).then_some(Flaw::Negative("radius")))
}
