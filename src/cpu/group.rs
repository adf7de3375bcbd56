//! Gathers candidates into rows. Packed together, each costs only a fraction of a vector.

use super::frame::BLOCK;
use super::lanes::{columns, load, permute, prefetch, record, store};
use super::wavefront::Stage;
use crate::bvh::MAX_WIDTH;
use crate::scene::{Instances, Stored, lane_at};
use crate::shape::{PlacedTriangle, Ray, Shape, Triangle, fields};
use bytemuck::Zeroable;
use fearless_simd::prelude::*;
use std::ops::Range;

pub(super) const GROUP: usize = 4 * MAX_WIDTH;
/// The place of a candidate that is none.
pub(super) const NOWHERE: u32 = u32::MAX;
pub(super) const ROWS: usize = size_of::<PlacedTriangle>() / size_of::<f32>();

#[derive(Zeroable)]
#[repr(C, align(64))]
pub(super) struct Group {
    /// The shapes' fields.
    pub shapes: [[u32; GROUP]; ROWS],
    /// Their ids in their geometry.
    pub ids: [u32; GROUP],
    /// The rays' fields, in the order of a ray's table.
    pub rays: [[f32; GROUP]; 8],
    /// The same rays before they are transposed.
    records: [Ray; GROUP],
    /// The sides that may be hit, where that is not both for all.
    pub sides: [u32; GROUP],
    /// A hit whose `t` is rounded to under this comes first. Infinite for a miss.
    pub low: [f32; GROUP],
    /// A hit whose `t` is rounded to over this comes later. NaN where the hit is not proved.
    pub high: [f32; GROUP],
    pub t_u_v: [[f32; GROUP]; 3],
    /// The shapes' numbers, with [`FRONT`](super::block::FRONT) and [`PLACED`](super::block::PLACED).
    pub numbers: [u32; GROUP],
    /// A bit for each of a triangle's corners whose weight is proved to be zero.
    pub weightless: [u32; GROUP],
    pub is_doubtful: [u32; GROUP],
}

/// The rays that a group's candidates belong to.
pub(super) trait Owners: Copy {
    fn len(self) -> usize;
    fn ray(self, at: usize) -> usize;
    /// A bit for each that has a candidate.
    fn candidates<S: Simd>(self, simd: S) -> u64;
    fn as_run(&self) -> Option<Run<'_>> {
        None
    }
}

impl Owners for &[u32] {
    #[inline(always)]
    fn len(self) -> usize {
        <[u32]>::len(self).min(GROUP)
    }
    #[inline(always)]
    fn ray(self, at: usize) -> usize {
        self[at] as usize % BLOCK
    }
    #[inline(always)]
    fn candidates<S: Simd>(self, _: S) -> u64 {
        u64::MAX.unbounded_shr((GROUP - Owners::len(self)) as u32)
    }
}

/// A whole group of rays in a row, with a place or [`NOWHERE`] for each.
#[derive(Clone, Copy)]
pub(super) struct Run<'a> {
    pub group: usize,
    pub places: &'a [u32; GROUP],
}

impl Owners for Run<'_> {
    #[inline(always)]
    fn len(self) -> usize {
        GROUP
    }
    #[inline(always)]
    fn ray(self, at: usize) -> usize {
        self.group % (BLOCK / GROUP) * GROUP + at
    }
    #[inline(always)]
    fn candidates<S: Simd>(self, simd: S) -> u64 {
        let mut candidates = 0;
        for at in (0..GROUP / S::u32s::LEN).map(|vector| vector * S::u32s::LEN) {
            candidates |=
                load::<S, S::u32s>(simd, self.places, at).simd_ne(NOWHERE).to_bitmask() << at;
        }
        candidates
    }
    #[inline(always)]
    fn as_run(&self) -> Option<Run<'_>> {
        Some(*self)
    }
}

impl Group {
    #[inline(always)]
    pub fn gather<S: Simd, T: Stored>(
        &mut self,
        simd: S,
        stage: &Stage,
        rays: &[u32],
        places: &[u32],
    ) {
        for (at, &place) in places.iter().enumerate().take(rays.len().min(GROUP)) {
            self.put_shape::<S, T>(at, stage.room.leaves, place);
        }
        self.gather_rays(simd, stage, rays);
    }

    #[inline(always)]
    pub fn gather_placed<S: Simd>(
        &mut self,
        simd: S,
        stage: &Stage,
        all: &Instances,
        rays: &[u32],
        places: &[u32],
    ) {
        let instance = |ray: u32| stage.block.inside.instance[ray as usize % BLOCK] as usize;
        for &ray in rays {
            prefetch(&all.placements, 1, instance(ray));
            // It may end in the line where the next one starts.
            prefetch(&all.placements, 1, instance(ray) + 1);
            prefetch(stage.casts.rays, 1, ray as usize);
        }
        for (at, (&ray, &place)) in rays.iter().zip(places).enumerate().take(GROUP) {
            self.put_shape::<S, Triangle>(at, stage.inner_rooms[ray as usize].leaves, place);
        }
        for (at, &ray) in rays.iter().enumerate().take(GROUP) {
            let placement = &all.placements[instance(ray)];
            for (row, value) in self.shapes[Triangle::FIELDS..].iter_mut().zip(fields(placement)) {
                row[at] = value.to_bits();
            }
        }
        self.gather_rays(simd, stage, rays);
    }

    #[inline(always)]
    fn gather_rays<S: Simd>(&mut self, simd: S, stage: &Stage, rays: &[u32]) {
        for (record, &ray) in self.records.iter_mut().zip(rays) {
            *record = stage.casts.rays[ray as usize];
        }
        for at in (0..rays.len().min(GROUP)).step_by(S::u32s::LEN) {
            let fields = columns(simd, bytemuck::cast_slice(&self.records[at..]), 8);
            for (row, field) in self.rays.iter_mut().zip(fields) {
                store(field, row, at);
            }
        }
    }

    #[inline(always)]
    fn put_shape<S: Simd, T: Stored>(&mut self, at: usize, leaves: &[u32], place: u32) {
        let words = lane_at::<T>(leaves, S::u32s::LEN, place as usize);
        for (row, word) in self.shapes[..T::FIELDS].iter_mut().zip(words) {
            row[at] = word;
        }
        self.ids[at] = words[T::ID_ROW];
    }

    /// A candidate's shape, in a layer of triangles.
    #[inline(always)]
    pub fn triangle(&self, at: usize) -> Triangle {
        bytemuck::cast(std::array::from_fn::<_, 9, _>(|field| self.shapes[field][at % GROUP]))
    }

    /// [`Self::gather`] for a run of rays, whose places are among a few large shapes. Those
    /// fill so few leaves that whole vectors can be shuffled out of them.
    #[inline(always)]
    pub fn gather_large<S: Simd, T: Stored>(
        &mut self,
        simd: S,
        stage: &Stage,
        large: Range<usize>,
        run: Run,
    ) {
        let width = S::u32s::LEN;
        for leaf_start in large.step_by(width) {
            let leaf = record::<S>(stage.room.leaves, T::ROWS, (leaf_start / width) as u32);
            for at in (0..GROUP / width).map(|vector| vector * width) {
                let places: S::u32s = load(simd, run.places, at);
                self.put_from::<S, T>(leaf, places, Some(places.simd_ge(leaf_start as u32)), at);
            }
        }
        self.gather_run(stage, run);
    }

    /// The same for triangles anywhere, of which neighbours mostly lie in one leaf.
    #[inline(always)]
    pub fn gather_held<S: Simd>(&mut self, simd: S, stage: &Stage, run: Run) {
        let width = S::u32s::LEN;
        for at in (0..GROUP / width).map(|vector| vector * width) {
            let places: S::u32s = load(simd, run.places, at);
            let (mut lanes, mut is_first) = (places.simd_ne(NOWHERE).to_bitmask(), true);
            while lanes != 0 {
                let index = run.places[at + lanes.trailing_zeros() as usize % width] / width as u32;
                let is_here = (places >> width.ilog2()).simd_eq(index);
                let leaf = record::<S>(stage.room.leaves, Triangle::ROWS, index);
                self.put_from::<S, Triangle>(leaf, places, (!is_first).then_some(is_here), at);
                (lanes, is_first) = (lanes & !is_here.to_bitmask(), false);
            }
        }
        self.gather_run(stage, run);
    }

    /// Takes a vector of shapes from one leaf, perhaps only for some lanes.
    #[inline(always)]
    fn put_from<S: Simd, T: Stored>(
        &mut self,
        leaf: &[u32],
        places: S::u32s,
        chosen: Option<S::mask32s>,
        at: usize,
    ) {
        let simd = places.token();
        for index in 0..=T::FIELDS {
            let row = if index == T::ID_ROW { &mut self.ids } else { &mut self.shapes[index] };
            let mut words = permute::<S>(load(simd, leaf, index * S::u32s::LEN), places);
            if let Some(chosen) = chosen {
                words = chosen.select(words, load(simd, row, at));
            }
            store(words, row, at);
        }
    }

    /// The rays of a run whose shapes are in place.
    #[inline(always)]
    fn gather_run(&mut self, stage: &Stage, run: Run) {
        for (row, column) in self.rays.iter_mut().zip(stage.block.ray_columns()) {
            row.copy_from_slice(&column[run.ray(0)..][..GROUP]);
        }
    }
}
