//! One file for each test between two shapes. Those that the GPU runs have a twin in `shaders/kernel`.
//!
//! A shape that rays can hit is a [`Target`]. It says twice where a ray's line meets it: as a
//! [`Passage`] for a vector of rays in floating point, and as a [`Meeting`] for the reference. All
//! queries of rays are built on those two. Points and boxes have a file for each question instead.

mod angles;
mod axial;
pub(crate) mod beam;
pub(crate) mod bundle_sieve;
pub(crate) mod column;
pub(crate) mod distance;
pub(crate) mod frustum_bound;
pub(crate) mod local_ray;
mod meeting;
pub(crate) mod nearest;
mod nearest_exact;
mod passage;
mod programs;
pub(crate) mod ray_box;
mod ray_disk;
mod ray_plane;
pub(crate) mod ray_sphere;
pub(crate) mod ray_triangle;
pub(crate) mod slabs;
pub(crate) mod solid_angle;
pub(crate) mod sweep;
pub(crate) mod sweep_sieve;
pub(crate) mod tie;
pub(crate) mod touch;
pub(crate) mod triangle_box;
pub(crate) mod triangle_sieve;
mod zone;

pub(crate) use meeting::{Crossing, Figure, Meeting, Rule};
pub(crate) use passage::Passage;
pub(crate) use programs::Program;
pub(crate) use zone::{Site, Zone};

use crate::number::{Float, Scalar};
use crate::shape::Path;
use fearless_simd::prelude::*;

pub(crate) trait Target: bytemuck::Pod + Into<Figure> {
    /// Whether a line enters and leaves it, or crosses it once.
    const IS_SOLID: bool;

    /// `fields` are this type's, with a shape in each lane. Under [`Rule::Nudged`] a mere touch is
    /// never proved.
    fn passage<S: Simd, V: Float<S>>(path: &Path<V>, fields: &[V], rule: Rule) -> Passage<S, V>;

    /// Adds to a passage what can be told of lines that touch an edge. Returns a bit for each corner whose weight is proved
    /// to be zero.
    #[inline(always)]
    fn decide_ties<S: Simd>(
        _: &Path<S::f64s>,
        fields: &[S::f64s],
        _: Rule,
        _: &mut Passage<S, S::f64s>,
    ) -> S::u64s {
        S::u64s::splat(fields[0].token(), 0)
    }

    /// The `u` and `v` of a passage's first or second crossing.
    #[inline(always)]
    fn coordinates<S: Simd, V: Float<S>>(
        _path: &Path<V>,
        _fields: &[V],
        passage: &Passage<S, V>,
        _is_first: V::Mask,
    ) -> [V; 2] {
        passage.weights
    }

    /// The outer `None` means that this number type cannot tell.
    fn meeting<N: Scalar>(&self, path: &Path, rule: Rule) -> Option<Option<Meeting<N>>>;
}

#[inline(always)]
fn triple<I: Copy>(fields: &[I], first: usize) -> [I; 3] {
    [fields[first], fields[first + 1], fields[first + 2]]
}
