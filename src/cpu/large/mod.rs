//! Tests a layer's largest shapes, such as walls and planes, against a vector of rays at a time.
//!
//! Nearly every ray would reach them in a tree. This way they cost a fraction of a leaf's step, and
//! their hits shorten the walk, or end it before it starts.

mod sheets;

use super::block::Block;
use super::candidates::Candidates;
use super::frame::{Column, Consecutive, Reader, Spread};
use super::group::{GROUP, NOWHERE, Run};
use super::lanes::{lane_numbers, load, store};
use super::sieve::{may_hit, shapes_of};
use super::wavefront::{Goal, Stage};
use crate::number::dispatch;
use crate::scene::{Geometry, Kind, MAX_LARGE, Stored, for_kind};
use crate::shape::MAX_FIELDS;
use bytemuck::Zeroable;
use fearless_simd::prelude::*;
use std::ops::Range;

/// Each has a bit in a word.
const SHAPES_AT_ONCE: usize = 32;
// Only planes can be more.
const _: () = assert!(MAX_LARGE <= SHAPES_AT_ONCE);
/// The bits of a rank that hold a shape's index.
const INDEX: i32 = SHAPES_AT_ONCE as i32 - 1;

/// So few rays would leave most lanes idle, and each takes a vector of shapes instead.
const FEW_RAYS: usize = 12;

#[derive(Zeroable)]
#[repr(C, align(64))]
pub(super) struct Large {
    /// A bit for each shape that a ray may hit, until that is decided.
    passed: Column<u32>,
    /// The lowest two *ranks* of those. A rank is the bits of a `t` that is no later than the hit, cut short to make room for
    /// the sheet's index. At zero or below, it rules out nothing.
    ranks: [Column<i32>; 2],
    /// A bit for each triangle that shares the rank of the one before it, as they are one sheet.
    second_halves: u32,
}

impl Large {
    pub fn test(&mut self, stage: &mut Stage, candidates: &mut Candidates) {
        let Some(geometry) = stage.geometry else { return };
        let (level, all) = (stage.scene.level(), &geometry.layout.large);
        if stage.block.len() <= FEW_RAYS {
            for leaves in chunks(geometry.large_leaves(), SHAPES_AT_ONCE / geometry.tree.width) {
                let count = for_kind!(geometry.kind, T => {
                    dispatch!(level, simd => sieve_for_few::<_, T>(simd, stage, leaves, candidates))
                });
                candidates.decide(stage, count);
            }
            return;
        }
        if (0..stage.block.len()).step_by(GROUP).all(|first| stage.block.is_bundled(first)) {
            return;
        }
        for large in chunks(all.clone(), SHAPES_AT_ONCE) {
            for_kind!(geometry.kind, T => {
                dispatch!(level, simd => self.sieve::<_, T>(simd, stage, geometry, &large));
                dispatch!(level, simd => self.decide_firsts::<_, T>(simd, stage, &large, candidates));
            });
            while let count @ 1.. =
                dispatch!(level, simd => self.list_next(simd, stage.block, large.start, candidates))
            {
                candidates.decide(stage, count);
            }
        }
    }

    #[inline(always)]
    fn sieve<S: Simd, T: Stored>(
        &mut self,
        simd: S,
        stage: &Stage,
        geometry: &Geometry,
        large: &Range<usize>,
    ) {
        let (block, width, zero) = (&*stage.block, S::u32s::LEN, S::i32s::splat(simd, 0));
        for first in block.vectors::<S>() {
            // Ranks pay where a hit or the range's end may hide a triangle.
            let [t_min, horizon] = block.range(Consecutive(simd, first));
            let has_ranks = T::KIND == Kind::Triangle
                && (stage.goal == Goal::Closest || horizon.abs().simd_lt(f32::INFINITY).any_true());
            let rank = t_min.simd_ge(0.0).select(zero + i32::MAX * i32::from(has_ranks), zero);
            store(S::u32s::splat(simd, 0), &mut self.passed, first);
            store(rank, &mut self.ranks[0], first);
            store(rank, &mut self.ranks[1], first);
        }
        self.second_halves = 0;
        if T::KIND == Kind::Triangle {
            for sheets in geometry.sheets().chunks(width) {
                self.sieve_sheets(simd, block, geometry.bounds.centre(), sheets);
            }
            return;
        }
        for start in large.clone().step_by(width) {
            let (shapes, size) = shapes_of::<S, T>(simd, &geometry.leaves, (start / width) as u32);
            for lane in 0..width.min(large.end - start) {
                let mut shape = [size; MAX_FIELDS];
                for (lanes, field) in shape.iter_mut().zip(&shapes) {
                    *lanes = field[lane].simd_into(simd);
                }
                let bit = S::u32s::splat(simd, 1 << (start + lane - large.start));
                for first in block.vectors::<S>() {
                    let passes = may_hit::<S, T>(
                        block,
                        Consecutive(simd, first),
                        &shape,
                        size[lane].simd_into(simd),
                    );
                    store(
                        with::<S>(load(simd, &self.passed, first), bit, passes),
                        &mut self.passed,
                        first,
                    );
                }
            }
        }
    }

    /// Most rays have a candidate, so the first of each is decided where the ray lies.
    #[inline(always)]
    fn decide_firsts<S: Simd, T: Stored>(
        &mut self,
        simd: S,
        stage: &mut Stage,
        large: &Range<usize>,
        candidates: &mut Candidates,
    ) {
        for first in (0..stage.block.len()).step_by(GROUP) {
            if stage.block.is_bundled(first) {
                continue;
            }
            let count = GROUP.min(stage.block.len() - first);
            let mut places = [NOWHERE; GROUP];
            for at in (0..count).step_by(S::u32s::LEN) {
                let (has_one, index) = self.take_one(simd, stage.block, 0, first + at);
                store(
                    has_one.select(index + large.start as u32, S::u32s::splat(simd, NOWHERE)),
                    &mut places,
                    at,
                );
            }
            let run = Run { group: first / GROUP, places: &places };
            candidates.group.gather_large::<S, T>(simd, stage, large.clone(), run);
            candidates.group.decide(stage, run);
        }
    }

    /// Lists one more candidate for each ray that has one, and returns how many that is.
    #[inline(always)]
    fn list_next<S: Simd>(
        &mut self,
        simd: S,
        block: &Block,
        first_place: usize,
        candidates: &mut Candidates,
    ) -> usize {
        let mut count = 0;
        for first in block.vectors::<S>() {
            let (has_one, index) = self.take_one(simd, block, 1, first);
            count = candidates.append::<S>(
                count,
                has_one,
                lane_numbers(simd) + first as u32,
                index + first_place as u32,
            );
        }
        count
    }

    /// Clears the lowest bit of the sheet that each ray's rank names, or else of all. Returns whether there was one that
    /// still matters, and which.
    #[inline(always)]
    fn take_one<S: Simd>(
        &mut self,
        simd: S,
        block: &Block,
        rank: usize,
        first: usize,
    ) -> (S::mask32s, S::u32s) {
        let (bits, rank): (S::u32s, S::i32s) =
            (load(simd, &self.passed, first), load(simd, &self.ranks[rank], first));
        let first_half = S::u32s::splat(simd, 1) << (rank & INDEX).bitcast::<S::u32s>();
        let named = bits & (first_half | (first_half + first_half) & self.second_halves);
        let wanted = named.simd_eq(0).select(bits, named);
        let below = (wanted - 1) & !wanted;
        // If the other half has passed too, it is next.
        let next = (named & (named - 1)).simd_eq(0).select(load(simd, &self.ranks[1], first), rank);
        store(next, &mut self.ranks[1], first);
        store(bits & !(below + 1), &mut self.passed, first);
        let horizon = Consecutive(simd, first).read(&block.horizon);
        let is_hidden =
            rank.simd_gt(INDEX) & (rank & !INDEX).simd_gt(horizon.abs().bitcast::<S::i32s>());
        (bits.simd_ne(0) & horizon.simd_gt(f32::NEG_INFINITY) & !is_hidden, below.count_ones())
    }
}

#[inline(always)]
fn with<S: Simd>(bits: S::u32s, bit: S::u32s, is_set: S::mask32s) -> S::u32s {
    bits | is_set.select(bit, S::u32s::splat(bits.token(), 0))
}

fn chunks(all: Range<usize>, len: usize) -> impl Iterator<Item = Range<usize>> {
    all.clone().step_by(len).map(move |start| start..all.end.min(start + len))
}

/// Returns the number of candidates.
#[inline(always)]
fn sieve_for_few<S: Simd, T: Stored>(
    simd: S,
    stage: &Stage,
    leaves: Range<usize>,
    candidates: &mut Candidates,
) -> usize {
    let mut count = 0;
    for leaf in leaves.map(|leaf| leaf as u32) {
        let (shapes, size) = shapes_of::<S, T>(simd, stage.room.leaves, leaf);
        for ray in 0..stage.block.len() {
            if stage.block.horizon[ray] > f32::NEG_INFINITY {
                let passes = may_hit::<S, T>(stage.block, Spread(simd, ray), &shapes, size);
                count = candidates.append_of::<S>(count, passes, ray, leaf);
            }
        }
    }
    count
}
