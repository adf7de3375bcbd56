//! What a box or a ball touches.

use super::leaf::Leaf;
use super::{Class, Prober, Search};
use crate::kernel::touch::{Boxes, boxes_meet};
use crate::kernel::{Figure, Zone};
use crate::number::{ROUNDOFF, Triple, Truth};
use crate::scene::{Filter, Kind, Name, Primitive};
use crate::shape::{Aabb, Sphere};
use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;
use glam::{DVec3, Vec3};

/// A box or a ball. Twin of `Region` in `shaders/entry/overlap.wgsl`.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Region {
    /// For a ball, both corners are its centre.
    pub aabb: Aabb,
    /// Negative for a box.
    pub radius: f32,
    /// How far inside these faces the true ones may lie, as a voxel's do.
    pub slack: f32,
}

impl From<Aabb> for Region {
    #[inline]
    fn from(aabb: Aabb) -> Self {
        Region { aabb, radius: -1.0, slack: 0.0 }
    }
}

impl From<Sphere> for Region {
    #[inline]
    fn from(Sphere { centre, radius }: Sphere) -> Self {
        Region { aabb: Aabb::new(centre, centre), radius, slack: 0.0 }
    }
}

impl Region {
    /// It has no slack, and is not empty.
    #[inline]
    pub fn zone(&self) -> Zone {
        if self.radius < 0.0 {
            Zone::of_box(&self.aabb, Vec3::ZERO)
        } else {
            Zone::Ball { centre: self.aabb.min.into(), radius: self.radius }
        }
    }
}

struct TouchSearch<'a> {
    region: Region,
    /// Unless the region is exact.
    voxel: Option<Zone>,
    only_solids: bool,
    count: usize,
    /// Without a list, one is enough.
    list: Option<&'a mut Vec<Primitive>>,
}

impl TouchSearch<'_> {
    fn new(region: Region) -> Self {
        TouchSearch { region, voxel: None, only_solids: false, count: 0, list: None }
    }

    #[inline]
    fn note(&mut self, name: Name) {
        self.count += 1;
        if let Some(list) = &mut self.list {
            list.push(Primitive::named(name));
        }
    }

    #[inline(always)]
    fn wants(&self, class: Class) -> bool {
        !self.only_solids || matches!(class, Some(Kind::Sphere | Kind::Box))
    }
}

impl Search for TouchSearch<'_> {
    const IS_ORDERED: bool = false;

    #[inline]
    fn extent(&self) -> f32 {
        let Region { aabb, radius, .. } = self.region;
        aabb.largest_coordinate().max(radius)
    }

    fn wide_key(&self, class: Class, [low, high]: [DVec3; 2]) -> Option<f64> {
        let Region { aabb, radius, .. } = self.region;
        let gap =
            (low - aabb.max.as_dvec3()).max(aabb.min.as_dvec3() - high).max(DVec3::ZERO).length();
        (self.wants(class) && gap <= f64::from(radius.max(0.0)) * 1.000_001).then_some(gap)
    }

    fn consider(&mut self, name: Name, figure: &Figure) {
        let is_wanted = !self.only_solids || matches!(figure, Figure::Sphere(_) | Figure::Aabb(_));
        if is_wanted
            && self.voxel.unwrap_or_else(|| self.region.zone()).meets(figure, self.voxel.is_some())
        {
            self.note(name);
        }
    }

    #[inline(always)]
    fn is_done(&self) -> bool {
        self.count > 0 && self.list.is_none()
    }

    #[inline(always)]
    fn keys<S: Simd>(&self, simd: S, class: Class, [low, high]: Boxes<S>) -> (S::mask32s, S::f32s) {
        let Region { aabb, radius, .. } = self.region;
        let ours = [Triple::splat(simd, aabb.min), Triple::splat(simd, aabb.max)];
        let meets = if radius < 0.0 {
            boxes_meet(ours, [low, high])
        } else {
            // The squares have 5 roundings, and may underflow.
            let gaps = (low - ours[0]).max(ours[0] - high).positive();
            gaps.dot(gaps).simd_le(radius * radius * (1.0 + 8.0 * ROUNDOFF) + f32::MIN_POSITIVE)
        };
        (meets & S::mask32s::splat(simd, self.wants(class)), low.0[0])
    }

    #[inline(always)]
    fn examine<S: Simd>(&mut self, simd: S, leaf: &Leaf<S>) -> bool {
        let (Region { aabb, radius, .. }, shapes) = (self.region, &leaf.shapes);
        let near = self.keys(simd, Some(shapes.kind), shapes.boxes(simd)).0 & leaf.present;
        if !near.any_true() {
            return false;
        }
        let ours = [Triple::splat(simd, aabb.min), Triple::splat(simd, aabb.max)];
        let touches = if radius < 0.0 {
            shapes.touch_between(simd, ours, None, near, false)
        } else {
            let [low, high] = shapes.distance(ours[0]);
            Truth { yes: high.simd_le(radius), no: low.simd_gt(radius) }
        };
        for lane in leaf.lanes(near & touches.yes) {
            if let Some(name) = leaf.source.name(lane) {
                self.note(name);
                if self.is_done() {
                    return false;
                }
            }
        }
        let mut is_unsure = false;
        for lane in leaf.lanes(near & !touches.yes & !touches.no) {
            if !self.is_done()
                && let Some((name, figure)) = leaf.source.get(lane)
            {
                self.consider(name, &figure);
                is_unsure = true;
            }
        }
        is_unsure
    }
}

impl Prober<'_> {
    pub fn touches_any(&mut self, region: Region, filter: &Filter) -> bool {
        let mut search = TouchSearch::new(region);
        if !region.aabb.is_empty() {
            self.run(filter, &mut search);
        }
        search.count > 0
    }

    /// Appends what it touches, in order, and returns how many.
    pub fn touched(&mut self, region: Region, filter: &Filter, list: &mut Vec<Primitive>) -> usize {
        let start = list.len();
        if !region.aabb.is_empty() {
            self.run(filter, &mut TouchSearch { list: Some(list), ..TouchSearch::new(region) });
        }
        list[start..].sort_unstable();
        list.len() - start
    }

    /// How many spheres and boxes hold a point.
    pub fn solids_holding(&mut self, point: Vec3, filter: &Filter) -> usize {
        let (mut list, ball) = (Vec::new(), Sphere::new(point, 0.0).into());
        if self
            .scene
            .layers()
            .iter()
            .any(|layer| matches!(layer.class(), Some(Kind::Sphere | Kind::Box)))
        {
            self.run(
                filter,
                &mut TouchSearch {
                    only_solids: true,
                    list: Some(&mut list),
                    ..TouchSearch::new(ball)
                },
            );
        }
        list.len()
    }

    /// Whether a voxel meets a surface, by the reference. `outer` is a box around it.
    pub fn touches_voxel(&self, voxel: Zone, outer: Aabb, filter: &Filter) -> bool {
        let mut search = TouchSearch { voxel: Some(voxel), ..TouchSearch::new(outer.into()) };
        super::reference::walk(self.scene, filter, &mut search);
        search.count > 0
    }
}
