//! What is culled: points, spheres or boxes, in world space or each under a matrix.

use super::{Aabb, Shape, Sphere, TASK_SHAPES, paired_length};
use crate::error::{Error, Flaw, Result};
use glam::{Mat4, Vec3};
use rayon::prelude::*;
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Form {
    Point = 3,
    Sphere = 4,
    Box = 6,
}

impl Form {
    /// How many `f32` describe one.
    #[inline(always)]
    pub(crate) const fn fields(self) -> usize {
        self as usize
    }
}

/// What a frustum can be tested against: [`Aabb`], [`Sphere`], or a point as `Vec3` or `[f32; 3]`.
pub trait Bound: bytemuck::Pod + sealed::Bound {}

pub(crate) mod sealed {
    pub trait Bound {
        const FORM: super::Form;
    }
}

macro_rules! bounds {
    ($($bound:ty => $form:ident),*) => {$(
        impl Bound for $bound {}
        impl sealed::Bound for $bound {
            const FORM: Form = Form::$form;
        }
    )*};
}
bounds!(Vec3 => Point, [f32; 3] => Point, Sphere => Sphere, Aabb => Box);

/// The bounds of many objects. A slice of any [`Bound`] converts into one.
///
/// ```
/// use secant::glam::{Mat4, Vec3};
/// use secant::{Aabb, Bounds, Depth, Engine, Frustum};
///
/// let frustum = Frustum::new(Mat4::IDENTITY, Depth::MinusOneToOne)?;
/// let crate_box = [Aabb::new([0.0; 3], [1.0; 3])];
/// let places = [5.0, 1.0].map(|x| Mat4::from_translation(Vec3::X * x));
/// assert_eq!(Engine::new().cull(&frustum, Bounds::new(&crate_box).placed(&places))?, [1]);
/// # Ok::<(), secant::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Bounds<'a> {
    pub(crate) form: Form,
    pub(crate) values: &'a [f32],
    pub(crate) matrices: Option<&'a [Mat4]>,
}

impl<'a> Bounds<'a> {
    /// Bounds in world space.
    pub fn new<B: Bound>(bounds: &'a [B]) -> Self {
        Bounds { form: B::FORM, values: bytemuck::cast_slice(bounds), matrices: None }
    }

    /// Takes them as local, each under its affine matrix. Either list may have one item for all.
    ///
    /// A matrix is applied exactly, so a box may turn and a sphere become an ellipsoid. It may mirror,
    /// and may be singular.
    pub fn placed(self, matrices: &'a [Mat4]) -> Self {
        Bounds { matrices: Some(matrices), ..self }
    }

    #[inline]
    pub(crate) fn bound_count(&self) -> usize {
        self.values.len() / self.form.fields()
    }

    /// The number of objects, if the lists agree on it.
    pub(crate) fn count(&self) -> Result<usize> {
        let bounds = self.bound_count();
        self.matrices
            .map_or(Ok(bounds), |matrices| paired_length("matrices", bounds, matrices.len()))
    }

    #[inline]
    pub(crate) fn get(&self, index: usize) -> (&'a [f32], Option<&'a Mat4>) {
        let Bounds { values, matrices, .. } = self.slice(index..index + 1);
        (values, matrices.map(|matrices| &matrices[0]))
    }

    /// A list of one item still stands for all.
    #[inline]
    pub(crate) fn slice(&self, range: Range<usize>) -> Self {
        let fields = self.form.fields();
        let is_single = self.values.len() == fields;
        Bounds {
            form: self.form,
            values: if is_single {
                self.values
            } else {
                &self.values[range.start * fields..range.end * fields]
            },
            matrices: self.matrices.map(|all| if all.len() == 1 { all } else { &all[range] }),
        }
    }

    /// What makes one object invalid, and what to call its invalid part.
    #[inline]
    pub(crate) fn flaw(&self, index: usize) -> Option<(&'static str, Flaw)> {
        let (values, matrix) = self.get(index);
        let (kind, flaw) = match self.form {
            Form::Point => ("point", Vec3::from_slice(values).flaw()),
            Form::Sphere => ("sphere", bytemuck::cast_slice::<_, Sphere>(values)[0].flaw()),
            Form::Box => ("box", bytemuck::cast_slice::<_, Aabb>(values)[0].flaw()),
        };
        flaw.map(|flaw| (kind, flaw))
            .or_else(|| Some(("object", Flaw::in_affine(&matrix?.as_dmat4())?)))
    }

    /// Names the first invalid object, or returns their number.
    pub(crate) fn validate(&self) -> Result<usize> {
        let count = self.count()?;
        let flaw_at =
            |index| self.flaw(index).map(|(kind, flaw)| Error::Invalid { kind, index, flaw });
        let flawed = if count <= TASK_SHAPES {
            (0..count).find_map(flaw_at)
        } else {
            (0..count).into_par_iter().with_min_len(TASK_SHAPES).find_map_first(flaw_at)
        };
        flawed.map_or(Ok(count), Err)
    }

    pub(crate) fn description(&self) -> &'static str {
        match (self.form, self.matrices) {
            (Form::Point, None) => "points",
            (Form::Sphere, None) => "spheres",
            (Form::Box, None) => "boxes",
            (Form::Point, Some(_)) => "points with matrices",
            (Form::Sphere, Some(_)) => "spheres with matrices",
            (Form::Box, Some(_)) => "boxes with matrices",
        }
    }
}

impl<'a, B: Bound> From<&'a [B]> for Bounds<'a> {
    fn from(bounds: &'a [B]) -> Self {
        Bounds::new(bounds)
    }
}

impl<'a, B: Bound> From<&'a Vec<B>> for Bounds<'a> {
    fn from(bounds: &'a Vec<B>) -> Self {
        Bounds::new(bounds)
    }
}

impl<'a, B: Bound, const N: usize> From<&'a [B; N]> for Bounds<'a> {
    fn from(bounds: &'a [B; N]) -> Self {
        Bounds::new(bounds)
    }
}
