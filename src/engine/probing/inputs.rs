//! Batches of points, of regions and of moving boxes.

use crate::cpu::probing::Region;
use crate::engine::rays::{PointInput, PointList};
use crate::error::{Error, Flaw, Result};
use crate::scene::Filter;
use crate::shape::{Aabb, Shape, Sphere, check_max_distance, paired_length};
use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec3};
use rayon::prelude::*;

/// Items that one task prepares.
const TASK_ITEMS: usize = 1 << 13;

/// A batch of points. A slice of any [`PointInput`] converts into one.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Points<'a> {
    list: PointList<'a>,
    reach: f32,
    filters: &'a [Filter],
}

/// A batch of boxes or of balls. A slice of [`Aabb`] or [`Sphere`] converts into one.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Regions<'a> {
    source: Source<'a>,
    filters: &'a [Filter],
}

/// A batch of boxes, each with its motion.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Sweeps<'a> {
    boxes: Regions<'a>,
    motions: &'a [Vec3],
}

#[derive(Clone, Copy, Debug)]
enum Source<'a> {
    Boxes(&'a [Aabb]),
    Spheres(&'a [Sphere]),
    Corners([PointList<'a>; 2]),
    Centres(PointList<'a>, &'a [f32]),
}

/// Twin of the input of `shaders/entry/sweep.wgsl`.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Sweep {
    pub aabb: Aabb,
    pub motion: Vec3,
}

/// Queries in a scene's own coordinates.
pub(crate) struct Prepared<'a, T> {
    pub items: Vec<T>,
    /// One for all, or one for each.
    pub filters: &'a [Filter],
}

impl<'a, T: Pod + Send> Prepared<'a, T> {
    /// Names the first invalid item.
    fn new(
        kind: &'static str,
        count: usize,
        filters: &'a [Filter],
        item: impl Fn(usize) -> Result<T, Flaw> + Sync,
    ) -> Result<Self> {
        if filters.len() != 1 && filters.len() != count {
            return Err(Error::Length { what: "filters", expected: count, found: filters.len() });
        }
        let task = |(task, items): (usize, &mut [T])| {
            (task * TASK_ITEMS..).zip(items).find_map(|(index, place)| {
                item(index).map(|item| *place = item).err().map(|flaw| Error::Invalid {
                    kind,
                    index,
                    flaw,
                })
            })
        };
        let mut items = bytemuck::zeroed_vec(count);
        let error = match count {
            ..=TASK_ITEMS => task((0, &mut items)),
            _ => items.par_chunks_mut(TASK_ITEMS).enumerate().find_map_first(task),
        };
        error.map_or(Ok(Prepared { items, filters }), Err)
    }
}

impl<T> Prepared<'_, T> {
    #[inline]
    pub fn filter(&self, index: usize) -> &Filter {
        one_or_each(self.filters, index)
    }

    /// The bits of all filters' masks.
    pub fn mask(&self) -> u32 {
        self.filters.iter().fold(0, |all, filter| all | filter.mask)
    }
}

#[inline]
pub(super) fn one_or_each<T>(items: &[T], index: usize) -> &T {
    &items[index.min(items.len() - 1)]
}

/// Moves a row by the origin. A valid one takes the quick way.
#[inline]
fn localized<T: Shape>(row: &[f64], quick: T, origin: DVec3) -> Result<T, Flaw> {
    if quick.flaw().is_none() { Ok(quick) } else { T::from_row(row, origin) }
}

macro_rules! filtered {
    ($batch:ident, $($field:ident).*) => {
        impl<'a> $batch<'a> {
            /// With one filter for the whole batch, or one for each item. Its sides do not count.
            pub fn filtered(mut self, filters: &'a [Filter]) -> Self {
                self.$($field).* = filters;
                self
            }
        }
    };
}
filtered!(Points, filters);
filtered!(Regions, filters);
filtered!(Sweeps, boxes.filters);

macro_rules! from_lists {
    ($(<$($name:ident: $bound:ident)?> $item:ty => $batch:ident: $make:expr;)*) => {$(
        impl<'a, $($name: $bound)?> From<&'a [$item]> for $batch<'a> {
            fn from(items: &'a [$item]) -> Self {
                $make(items)
            }
        }

        impl<'a, $($name: $bound)?> From<&'a Vec<$item>> for $batch<'a> {
            fn from(items: &'a Vec<$item>) -> Self {
                items[..].into()
            }
        }

        impl<'a, const N: usize, $($name: $bound)?> From<&'a [$item; N]> for $batch<'a> {
            fn from(items: &'a [$item; N]) -> Self {
                items[..].into()
            }
        }
    )*};
}
from_lists! {
    <P: PointInput> P => Points: Points::new;
    <> Aabb => Regions: |boxes| Regions::of(Source::Boxes(boxes));
    <> Sphere => Regions: |spheres| Regions::of(Source::Spheres(spheres));
}

impl<'a> Points<'a> {
    /// These points, with no filter and no greatest distance.
    pub fn new(points: &'a [impl PointInput]) -> Self {
        Points { list: PointList::of(points), reach: f32::INFINITY, filters: &[Filter::ALL] }
    }

    /// Nearest points are sought only up to this distance, which other queries pass over.
    pub fn within(self, distance: f32) -> Self {
        Points { reach: distance, ..self }
    }

    pub(crate) fn count(&self) -> usize {
        self.list.len()
    }

    /// As balls of the greatest distance, or of none.
    pub(crate) fn prepare(&self, origin: DVec3, has_reach: bool) -> Result<Prepared<'a, Sphere>> {
        let radius = if has_reach { check_max_distance(self.reach)? } else { 0.0 };
        Prepared::new("point", self.count(), self.filters, |index| {
            let point = self.list.get(index);
            Ok(Sphere::new(
                localized(&point.to_array(), (point - origin).as_vec3(), origin)?,
                radius,
            ))
        })
    }
}

impl<'a> Regions<'a> {
    fn of(source: Source<'a>) -> Self {
        Regions { source, filters: &[Filter::ALL] }
    }

    /// The boxes between these corners, which may be `f64`. Either list may have one point for all.
    pub fn boxes(mins: &'a [impl PointInput], maxs: &'a [impl PointInput]) -> Self {
        Regions::of(Source::Corners([PointList::of(mins), PointList::of(maxs)]))
    }

    /// The balls about these centres, which may be `f64`. Either list may have one item for all.
    pub fn spheres(centres: &'a [impl PointInput], radii: &'a [f32]) -> Self {
        Regions::of(Source::Centres(PointList::of(centres), radii))
    }

    pub(crate) fn count(&self) -> Result<usize> {
        match self.source {
            Source::Boxes(boxes) => Ok(boxes.len()),
            Source::Spheres(spheres) => Ok(spheres.len()),
            Source::Corners([mins, maxs]) => {
                paired_length("highest corners", mins.len(), maxs.len())
            }
            Source::Centres(centres, radii) => paired_length("radii", centres.len(), radii.len()),
        }
    }

    #[inline]
    fn get(&self, index: usize, origin: DVec3) -> Result<Region, Flaw> {
        let moved = |point: DVec3| (point - origin).as_vec3();
        let aabb = |min: DVec3, max: DVec3| {
            localized(
                [min, max].map(<[f64; 3]>::from).as_flattened(),
                Aabb::new(moved(min), moved(max)),
                origin,
            )
        };
        let ball = |centre: DVec3, radius: f32| {
            localized(
                &centre.extend(radius.into()).to_array(),
                Sphere::new(moved(centre), radius + 0.0),
                origin,
            )
        };
        Ok(match self.source {
            Source::Boxes(boxes) => {
                aabb(one_or_each(boxes, index).min.into(), one_or_each(boxes, index).max.into())?
                    .into()
            }
            Source::Corners([mins, maxs]) => aabb(mins.get(index), maxs.get(index))?.into(),
            Source::Spheres(spheres) => {
                ball(spheres[index].centre.into(), spheres[index].radius)?.into()
            }
            Source::Centres(centres, radii) => {
                ball(centres.get(index), *one_or_each(radii, index))?.into()
            }
        })
    }

    pub(crate) fn prepare(&self, origin: DVec3) -> Result<Prepared<'a, Region>> {
        let kind = if matches!(self.source, Source::Boxes(_) | Source::Corners(_)) {
            "box"
        } else {
            "sphere"
        };
        Prepared::new(kind, self.count()?, self.filters, |index| self.get(index, origin))
    }
}

impl<'a> Sweeps<'a> {
    /// Either list may have one item for all.
    pub fn new(boxes: &'a [Aabb], motions: &'a [Vec3]) -> Self {
        Sweeps { boxes: boxes.into(), motions }
    }

    /// The same for the boxes between these corners, which may be `f64`.
    pub fn between(
        mins: &'a [impl PointInput],
        maxs: &'a [impl PointInput],
        motions: &'a [Vec3],
    ) -> Self {
        Sweeps { boxes: Regions::boxes(mins, maxs), motions }
    }

    pub(crate) fn count(&self) -> Result<usize> {
        paired_length("motions", self.boxes.count()?, self.motions.len())
    }

    pub(crate) fn prepare(&self, origin: DVec3) -> Result<Prepared<'a, Sweep>> {
        Prepared::new("sweep", self.count()?, self.boxes.filters, |index| {
            let (aabb, motion) =
                (self.boxes.get(index, origin)?.aabb, *one_or_each(self.motions, index));
            Flaw::in_coordinates("motion", motion.into()).map_or(Ok(Sweep { aabb, motion }), Err)
        })
    }
}
