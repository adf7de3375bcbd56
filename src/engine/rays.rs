use crate::cpu::{Casts, share};
use crate::error::{Error, Flaw, Result};
use crate::scene::Filter;
use crate::shape::{DRay, Path, Ray, RayInput, paired_length};
use glam::{DVec3, Vec3};
use rayon::prelude::*;
use std::borrow::Cow;
use std::ops::Range;

/// A batch of rays with its filters. A slice of [`Ray`] or [`DRay`] converts into one.
///
/// ```
/// use secant::{Engine, Filter, Object, Rays, Scene, sample};
///
/// const GLASS: u32 = 0b10;
/// let scene = Scene::new([Object::from(sample::cube(2.0)).with_mask(GLASS)])?;
/// let (eye, target) = ([[1.0f32, 1.0, 9.0]], [[1.0f32, 1.0, -9.0]]);
/// let (sight, engine) = (Rays::between(&eye, &target), Engine::new());
/// assert_eq!(engine.count_hits(&scene, sight)?, [2]);
/// assert_eq!(engine.count_hits(&scene, sight.filtered(&[Filter::ALL.mask(!GLASS)]))?, [0]);
/// # Ok::<(), secant::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Rays<'a> {
    source: Source<'a>,
    filters: Option<&'a [Filter]>,
}

#[derive(Clone, Copy, Debug)]
enum Source<'a> {
    Single(&'a [Ray]),
    Double(&'a [DRay]),
    Between([PointList<'a>; 2]),
}

/// A point that batches can be made of: `Vec3`, `DVec3`, `[f32; 3]` or `[f64; 3]`.
pub trait PointInput: bytemuck::Pod + sealed::Point {}

mod sealed {
    pub trait Point {}
}

macro_rules! point_inputs {
    ($($point:ty),*) => {$(
        impl PointInput for $point {}
        impl sealed::Point for $point {}
    )*};
}
point_inputs!(Vec3, DVec3, [f32; 3], [f64; 3]);

#[derive(Clone, Copy, Debug)]
pub(super) enum PointList<'a> {
    Single(&'a [Vec3]),
    Double(&'a [DVec3]),
}

impl<'a> PointList<'a> {
    pub fn of<P: PointInput>(points: &'a [P]) -> Self {
        if size_of::<P>() == size_of::<Vec3>() {
            PointList::Single(bytemuck::cast_slice(points))
        } else {
            PointList::Double(bytemuck::cast_slice(points))
        }
    }

    pub fn len(&self) -> usize {
        match self {
            PointList::Single(points) => points.len(),
            PointList::Double(points) => points.len(),
        }
    }

    /// A single point stands for all.
    #[inline]
    pub fn get(&self, index: usize) -> DVec3 {
        match self {
            PointList::Single(points) => points[index.min(points.len() - 1)].into(),
            PointList::Double(points) => points[index.min(points.len() - 1)],
        }
    }
}

impl<'a> Rays<'a> {
    /// These rays, with no filter.
    pub fn new<R: RayInput>(rays: &'a [R]) -> Self {
        let source = if size_of::<R>() == size_of::<Ray>() {
            Source::Single(bytemuck::cast_slice(rays))
        } else {
            Source::Double(bytemuck::cast_slice(rays))
        };
        Rays { source, filters: None }
    }

    /// The segments from each start, at `t = 0`, to its end, at `t = 1`. Either list may have one point
    /// for all.
    ///
    /// Unlike [`Ray::segment`] they are not rounded, so they end exactly at their ends. One of no
    /// length hits nothing.
    pub fn between(starts: &'a [impl PointInput], ends: &'a [impl PointInput]) -> Self {
        Rays {
            source: Source::Between([PointList::of(starts), PointList::of(ends)]),
            filters: None,
        }
    }

    /// With one filter for the whole batch, or one for each ray.
    pub fn filtered(self, filters: &'a [Filter]) -> Self {
        Rays { filters: Some(filters), ..self }
    }

    /// The number of rays, if the lists agree on it.
    pub(crate) fn count(&self) -> Result<usize> {
        let count = match self.source {
            Source::Single(rays) => rays.len(),
            Source::Double(rays) => rays.len(),
            Source::Between([starts, ends]) => paired_length("ends", starts.len(), ends.len())?,
        };
        match self.filters.map(<[_]>::len) {
            Some(found) if found != 1 && found != count => {
                Err(Error::Length { what: "filters", expected: count, found })
            }
            _ => Ok(count),
        }
    }

    pub(crate) fn is_sight(&self) -> bool {
        matches!(self.source, Source::Between(_))
    }

    /// None, if they hide nothing.
    pub(super) fn filters(&self) -> &'a [Filter] {
        self.filters.filter(|&filters| filters != [Filter::ALL]).unwrap_or_default()
    }

    /// Some of the rays as a scene sees them: moved by its origin, then rounded.
    pub(super) fn localize(&self, range: Range<usize>, origin: DVec3) -> Cow<'a, [Ray]> {
        match self.source {
            Source::Single(rays) if origin == DVec3::ZERO => Cow::Borrowed(&rays[range]),
            Source::Single(rays) => {
                rays[range].iter().map(|&ray| DRay::from(ray).to_local(origin)).collect()
            }
            Source::Double(rays) => rays[range].iter().map(|ray| ray.to_local(origin)).collect(),
            Source::Between(points) => {
                let ends = |index| points.map(|points| (points.get(index) - origin).as_vec3());
                range
                    .map(ends)
                    .map(|[start, end]| Ray::new(start, end).with_range(0.0, 1.0))
                    .collect()
            }
        }
    }

    pub(super) fn with_casts<T>(
        &self,
        range: Range<usize>,
        origin: DVec3,
        work: impl FnOnce(Casts) -> T,
    ) -> T {
        let rays = &self.localize(range.clone(), origin);
        work(Casts { rays, filters: share(self.filters(), range), is_sight: self.is_sight() })
    }

    pub(crate) fn get(&self, index: usize, origin: DVec3) -> (Path, Filter) {
        self.with_casts(index..index + 1, origin, |casts| (casts.path(0), *casts.filter(0)))
    }

    /// Names the first invalid ray, or returns their number.
    pub(super) fn validate(&self, origin: DVec3) -> Result<usize> {
        let in_point = |field, point: DVec3| {
            let is_lost = !(point - origin).as_vec3().is_finite();
            Flaw::in_coordinates(field, point).or(is_lost.then_some(Flaw::OutOfRange(field)))
        };
        let flaw = |index: usize| match self.source {
            Source::Single(rays) => DRay::from(rays[index]).flaw(origin),
            Source::Double(rays) => rays[index].flaw(origin),
            Source::Between([starts, ends]) => {
                in_point("start", starts.get(index)).or(in_point("end", ends.get(index)))
            }
        };
        let (count, kind) = (self.count()?, if self.is_sight() { "segment" } else { "ray" });
        let flawed = (0..count).into_par_iter().find_map_first(|index| Some((index, flaw(index)?)));
        flawed.map_or(Ok(count), |(index, flaw)| Err(Error::Invalid { kind, index, flaw }))
    }
}

impl<'a, R: RayInput> From<&'a [R]> for Rays<'a> {
    fn from(rays: &'a [R]) -> Self {
        Rays::new(rays)
    }
}

impl<'a, R: RayInput> From<&'a Vec<R>> for Rays<'a> {
    fn from(rays: &'a Vec<R>) -> Self {
        Rays::new(rays)
    }
}

impl<'a, R: RayInput, const N: usize> From<&'a [R; N]> for Rays<'a> {
    fn from(rays: &'a [R; N]) -> Self {
        Rays::new(rays)
    }
}
