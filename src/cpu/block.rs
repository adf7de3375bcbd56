//! A block of rays in columns, with what the walk knows of each.

use super::Casts;
use super::frame::{BLOCK, Column, Consecutive, Frame, Reader, SLABS};
use super::group::GROUP;
use super::lanes::{Stencil, columns, lane_numbers, ones, prefetch, store, store_where};
use crate::bvh::MAX_WIDTH;
use crate::kernel::slabs::{Reach, SlabRay};
use crate::kernel::triangle_sieve::Sieve;
use crate::shape::{Aabb, Ray};
use bytemuck::Zeroable;
use fearless_simd::prelude::*;

/// Set beside the number of a shape whose front is hit.
pub(super) const FRONT: u32 = 1 << 31;
/// Set beside the id of a triangle in an instance.
pub(super) const PLACED: u32 = 1 << 30;
/// The `t` of a ray that has hit nothing. Every hit on the vector path is far below it.
pub(super) const NO_HIT: f32 = f32::MAX;
/// 2¹⁰⁰. Only a plane can be hit further out, and that ray is left to the reference.
pub(super) const MAX_T: f64 = (1u128 << 100) as f64;

// A group is a word of `is_unusual` and the like.
const _: () = assert!(GROUP == 64);

#[derive(Zeroable)]
#[repr(C, align(64))]
pub(super) struct Block {
    pub world: Frame,
    /// Where lines of sight end.
    heads: [Column<f32>; 3],
    pub t_min: Column<f32>,
    pub t_max: Column<f32>,
    /// The bound of [`Sieve`].
    pub behind: Column<f32>,
    /// The rounded `t` of the nearest hit so far, or [`NO_HIT`]. It is −∞ once no further hit
    /// matters.
    pub best_t: Column<f32>,
    pub best_u: Column<f32>,
    pub best_v: Column<f32>,
    /// The shape's number, with [`FRONT`] and [`PLACED`]. Where hits are counted, their count.
    pub best_id: Column<u32>,
    /// Nothing beyond this `t` matters. It is −∞ for a ray that is not to walk.
    pub horizon: Column<f32>,
    /// The rays that are to walk a tree.
    pub walkers: Column<u32>,
    /// A bit for each ray that the vector path cannot take, and for each that the reference has been asked about.
    is_unusual: [u64; BLOCK / 64],
    was_unsure: [u64; BLOCK / 64],
    /// A bit for each ray that has been through this layer's tree in a bundle.
    pub bundled: [u64; BLOCK / 64],
    /// A bit for the first ray of each vector that is ready for the walk of single rays.
    prepared: [u64; BLOCK / 64],
    is_sight: bool,
    count: usize,
    pub inside: Inside,
}

/// What only scenes with instances need.
#[derive(Zeroable)]
#[repr(C, align(64))]
pub(super) struct Inside {
    /// By [slot](super::entering), the rays in the instance that each has entered last.
    pub local: Frame,
    /// NaN for one that is out of range there.
    pub blur: Column<f32>,
    pub slot: Column<u32>,
    /// By ray, as `slot` is: that instance's position in its layer.
    pub instance: Column<u32>,
    /// The number of the instance that has the nearest hit, if that is [`PLACED`].
    pub best_instance: Column<u32>,
}

impl Inside {
    #[inline(always)]
    pub fn slot_of(&self, ray: usize) -> usize {
        self.slot[ray] as usize % BLOCK
    }
}

impl Block {
    #[inline(always)]
    pub fn start<S: Simd>(&mut self, simd: S, casts: Casts, bounds: &Aabb) {
        let width = S::f32s::LEN;
        (self.is_unusual, self.was_unsure, self.prepared) = Zeroable::zeroed();
        let mut padded = [Ray::zeroed(); MAX_WIDTH];
        (self.count, self.is_sight) = (casts.rays.len(), casts.is_sight);
        for (first, rays) in self.vectors::<S>().zip(casts.rays.chunks(width)) {
            // The processor's own prefetcher is slow to start after the walk.
            prefetch(rays, width, 8);
            let is_ray = lane_numbers(simd).simd_lt(rays.len() as u32);
            let rays = if rays.len() == width {
                rays
            } else {
                padded[..rays.len()].copy_from_slice(rays);
                &padded[..width]
            };
            let [ox, oy, oz, x, y, z, t_min, t_max, _] =
                columns(simd, bytemuck::cast_slice(rays), 8);
            let origin = [ox, oy, oz];
            let direction = if casts.is_sight { [x - ox, y - oy, z - oz] } else { [x, y, z] };
            let reach = Reach::<S>::of_box(origin, direction, bounds);
            for (column, &value) in self.world.0.iter_mut().zip([origin, direction].as_flattened())
            {
                store(value, column, first);
            }
            for (column, value) in self.heads.iter_mut().zip([x, y, z]).filter(|_| casts.is_sight) {
                store(value, column, first);
            }
            store(t_min, &mut self.t_min, first);
            store(t_max, &mut self.t_max, first);
            store(S::f32s::splat(simd, NO_HIT), &mut self.best_t, first);

            let is_ordinary = reach.is_in_range & t_min.simd_le(t_max);
            store(
                is_ordinary.select(t_max, S::f32s::splat(simd, f32::NEG_INFINITY)),
                &mut self.horizon,
                first,
            );
            self.is_unusual[first / 64] |= (is_ray & !is_ordinary).to_bitmask() << (first % 64);
        }
    }

    /// Fills the columns that bundles do without. Returns whether any ray is left for them.
    #[inline(always)]
    pub fn prepare_singles<S: Simd>(&mut self, simd: S, bounds: &Aabb) -> bool {
        if self.bundled[..self.groups()].iter().all(|&rays| rays == u64::MAX) {
            return false;
        }
        for first in self.vectors::<S>() {
            let (group, ray) = (first / GROUP, 1 << (first % GROUP));
            if (self.bundled[group] | self.prepared[group]) & ray != 0 {
                continue;
            }
            self.prepared[group] |= ray;
            let [origin, direction] = self.world.line(Consecutive(simd, first));
            let slabs = SlabRay::new(
                origin,
                direction,
                &Reach::<S>::of_box(origin, direction, bounds),
                None,
            );
            let values = Frame::values(origin, direction, &slabs);
            for (column, &value) in self.world.0[SLABS..].iter_mut().zip(&values[SLABS..]) {
                store(value, column, first);
            }
            store(
                Sieve::<S>::behind(Consecutive(simd, first).read(&self.t_min)),
                &mut self.behind,
                first,
            );
        }
        true
    }

    /// Lists the rays that may still meet something in a tree's box, and returns how many.
    #[inline(always)]
    pub fn choose_walkers<S: Simd>(&mut self, simd: S, bounds: &Aabb) -> usize {
        let mut count = 0;
        for first in self.vectors::<S>() {
            if self.bundled[first / GROUP] >> (first % GROUP) & 1 == 1 {
                continue;
            }
            let range = self.range(Consecutive(simd, first));
            let meets = self.world.slabs(Consecutive(simd, first)).meets(bounds, range);
            let is_walker = range[1].simd_gt(f32::NEG_INFINITY) & meets;
            count += store_where::<S>(
                lane_numbers(simd) + first as u32,
                is_walker,
                &mut self.walkers,
                count,
            );
        }
        count
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.count.min(BLOCK)
    }

    /// The first ray of each vector.
    #[inline(always)]
    pub fn vectors<S: Simd>(&self) -> impl Iterator<Item = usize> + use<S> {
        (0..self.len().div_ceil(S::f32s::LEN)).map(|vector| vector * S::f32s::LEN)
    }

    /// The range of `t` that still matters.
    #[inline(always)]
    pub fn range<S: Simd>(&self, lanes: impl Reader<S>) -> [S::f32s; 2] {
        [lanes.read(&self.t_min), lanes.read(&self.horizon)]
    }

    /// The columns of the fields of [`Ray`].
    #[inline(always)]
    pub fn ray_columns(&self) -> [&Column<f32>; 8] {
        let [ox, oy, oz, dx, dy, dz, ..] = &self.world.0;
        let [x, y, z] = if self.is_sight { self.heads.each_ref() } else { [dx, dy, dz] };
        [ox, oy, oz, x, y, z, &self.t_min, &self.t_max]
    }

    /// Notes that the reference is asked about a ray.
    pub fn note_unsure(&mut self, ray: usize) {
        self.was_unsure[ray / 64] |= 1 << (ray % 64);
    }

    /// Notes for some of a vector's rays that no further hit matters.
    #[inline(always)]
    pub fn end<S: Simd>(&mut self, rays: Stencil<S>, first: usize) {
        rays.fill(f32::NEG_INFINITY, &mut self.best_t, first);
        rays.fill(f32::NEG_INFINITY, &mut self.horizon, first);
    }

    /// Leaves the whole ray to the reference.
    #[cold]
    pub fn give_up(&mut self, ray: usize) {
        self.is_unusual[ray / 64] |= 1 << (ray % 64);
        (self.best_t[ray], self.horizon[ray]) = (f32::NEG_INFINITY, f32::NEG_INFINITY);
    }

    #[inline(always)]
    pub fn is_unusual(&self, ray: usize) -> bool {
        self.is_unusual[ray / 64] >> (ray % 64) & 1 == 1
    }

    /// Whether a group of 64 has such a ray.
    #[inline(always)]
    pub fn has_unusual(&self, group: usize) -> bool {
        self.is_unusual[group] != 0
    }

    /// Whether a ray's group has met this layer's large shapes as a bundle.
    #[inline(always)]
    pub fn is_bundled(&self, ray: usize) -> bool {
        self.bundled[ray % BLOCK / GROUP] != 0
    }

    pub fn unsure_count(&self) -> usize {
        self.was_unsure[..self.groups()].iter().map(|bits| bits.count_ones() as usize).sum()
    }

    pub fn unusual(&self) -> impl Iterator<Item = usize> {
        let groups = self.is_unusual[..self.groups()].iter().enumerate();
        groups.flat_map(|(group, &rays)| ones(rays).map(move |ray| group * GROUP + ray))
    }

    #[inline(always)]
    fn groups(&self) -> usize {
        self.len().div_ceil(GROUP)
    }
}
