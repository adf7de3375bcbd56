//! The sieve for large triangles, with a ray in each lane.

use super::{INDEX, Large, with};
use crate::bvh::MAX_WIDTH;
use crate::cpu::block::Block;
use crate::cpu::frame::{Consecutive, Reader};
use crate::cpu::lanes::{load, store};
use crate::kernel::bundle_sieve::{Facets, spokes};
use crate::kernel::triangle_sieve::{self, Errors, Sieve, Sifted, blurred};
use crate::scene::Sheet;
use crate::shape::fields;
use fearless_simd::prelude::*;
use glam::Vec3A;

/// A sheet in all lanes.
#[derive(Clone, Copy)]
struct SpreadSheet<S: Simd> {
    facets: Facets<S>,
    index: S::i32s,
    bits: [S::u32s; 2],
    has_two_halves: bool,
}

impl<S: Simd> SpreadSheet<S> {
    #[inline(always)]
    fn of(facets: &Facets<S>, sheet: &Sheet, lane: usize) -> Self {
        let simd = facets.distance.token();
        SpreadSheet {
            facets: facets.of_lane(lane),
            index: S::i32s::splat(simd, sheet.index as i32),
            bits: [S::u32s::splat(simd, 1 << sheet.index), S::u32s::splat(simd, 2 << sheet.index)],
            has_two_halves: sheet.blur.is_some(),
        }
    }
}

impl Large {
    /// Up to a vector of them. They are mostly alike in size, so a ray has one bound for all.
    #[inline(always)]
    pub(super) fn sieve_sheets<S: Simd>(
        &mut self,
        simd: S,
        block: &Block,
        hub: Vec3A,
        sheets: &[Sheet],
    ) {
        let zero = S::f32s::splat(simd, 0.0);
        let (mut corners, mut blur) = ([zero; 9], zero);
        for lane in 0..S::f32s::LEN {
            let sheet = &sheets[lane.min(sheets.len() - 1)];
            for (lanes, &value) in corners.iter_mut().zip(fields(&sheet.triangle)) {
                lanes[lane] = value;
            }
            blur[lane] = sheet.blur.unwrap_or(0.0);
            self.second_halves |= sheet.blur.map_or(0, |_| 2 << sheet.index);
        }
        let facets = Facets::<S>::new(hub, &corners);
        let size = S::f32s::splat(simd, triangle_sieve::size::<S>(&corners).reduce_max());
        let distance = blurred::<S>(facets.distance, blur).reduce_max();
        let mut each = [SpreadSheet::<S>::of(&facets, &sheets[0], 0); MAX_WIDTH];
        for (lane, (one, sheet)) in each.iter_mut().zip(sheets).enumerate() {
            *one = SpreadSheet::of(&facets, sheet, lane);
        }
        let each = &each[..sheets.len()];

        for first in block.vectors::<S>() {
            if block.is_bundled(first) {
                continue;
            }
            let rays = Consecutive(simd, first);
            let sieve = block.world.sieve(rays, rays.read(&block.behind));
            let spokes = spokes::<S>(hub, [sieve.origin, sieve.direction]);
            let [x, y, z] = spokes[0];
            let errors =
                Errors::<S>::new(sieve.slack, x.abs() + y.abs() + (z.abs() + distance), size);
            if load::<S, S::i32s>(simd, &self.ranks[1], first).simd_gt(0).any_true() {
                self.note::<S, true>(first, each, &sieve, spokes, errors);
            } else {
                self.note::<S, false>(first, each, &sieve, spokes, errors);
            }
        }
    }

    /// Notes which of some sheets pass for a vector of rays.
    #[inline(always)]
    fn note<S: Simd, const RANKS: bool>(
        &mut self,
        first: usize,
        sheets: &[SpreadSheet<S>],
        sieve: &Sieve<S>,
        spokes: [[S::f32s; 3]; 2],
        errors: Errors<S>,
    ) {
        let simd = sieve.slack.token();
        let mut passed: S::u32s = load(simd, &self.passed, first);
        let mut ranks: [S::i32s; 2] =
            [load(simd, &self.ranks[0], first), load(simd, &self.ranks[1], first)];
        for sheet in sheets {
            let sifted = Sifted::new(
                &sheet.facets.terms(sieve.direction, Some(spokes)),
                errors,
                sieve.behind,
            );
            let passes = if sheet.has_two_halves {
                let [near, far] = sifted.halves();
                passed = with::<S>(with::<S>(passed, sheet.bits[0], near), sheet.bits[1], far);
                near | far
            } else {
                passed = with::<S>(passed, sheet.bits[0], sifted.passes());
                sifted.passes()
            };
            if RANKS {
                let rank = sifted.t_bounds()[0].bitcast::<S::i32s>() & !INDEX | sheet.index;
                let rank = passes.select(rank, ranks[1]);
                ranks = [ranks[0].min(rank), ranks[1].min(ranks[0].max(rank))];
            }
        }
        store(passed, &mut self.passed, first);
        store(ranks[0], &mut self.ranks[0], first);
        store(ranks[1], &mut self.ranks[1], first);
    }
}
