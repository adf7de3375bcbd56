//! A group's rays against a leaf's triangles.
//!
//! *Pairs* have a bit for each vector of rays and each lane of the leaf. They are thinned out in one loop after another, in
//! none of which a branch waits for a result.

use super::walk::Walk;
use super::{BLOCK, GROUP, MAX_BEAMS};
use crate::bvh::MAX_WIDTH;
use crate::cpu::candidates::CAPACITY;
use crate::cpu::frame::Consecutive;
use crate::cpu::lanes::{Stencil, lane_numbers, load, ones, planes, record, store};
use crate::cpu::sides::{masks_of_sides, on_sides};
use crate::cpu::sieve::shapes_of;
use crate::cpu::wavefront::Goal;
use crate::kernel::bundle_sieve::{Facets, Hub};
use crate::kernel::triangle_sieve::{Errors, Sifted};
use crate::number::Truth;
use crate::scene::{Layer, Stored};
use crate::shape::Triangle;
use fearless_simd::prelude::*;

/// So many pairs are worth a test of the triangles' edges first.
const MANY_PAIRS: u32 = 12;

type Leaf<S> = (Facets<S>, Errors<S>);

impl<S: Simd> Walk<'_, S> {
    /// The boxes of large triangles would say little, and most rays cross the few that their edges let through.
    #[inline(always)]
    pub(super) fn visit_leaf<const NEAREST: bool>(
        &mut self,
        hub: &Hub,
        index: u32,
        visitors: u32,
        is_large: bool,
    ) {
        if self.listed + GROUP * Self::WIDTH >= CAPACITY {
            self.dropped |= visitors;
            return;
        }
        let ((corners, size), each_vector) = (
            shapes_of::<S, Triangle>(self.simd, self.leaves, index),
            u64::MAX / ((1 << Self::WIDTH) - 1),
        );
        let mut pairs = size.simd_eq(size).to_bitmask() * each_vector;
        pairs &= if is_large {
            Self::all_pairs(visitors)
        } else {
            self.pairs_by_box(&corners, visitors)
        };
        let facets = Facets::<S>::new(hub.centre, &corners);
        let errors = hub.errors(&facets, size);
        if is_large || pairs.count_ones() >= MANY_PAIRS {
            let crosses = hub.crosses(&facets, &errors, self.furthest());
            if !NEAREST
                && self.goal == Goal::Any
                && self.filtered.is_none()
                && crosses.yes.any_true()
            {
                (self.bundle.counts, self.dropped) = ([1; GROUP], 0);
                self.bundle.furthest.fill(f32::NEG_INFINITY);
                return;
            }
            pairs &= !(crosses.no.to_bitmask() * each_vector);
        }
        let leaf = &(facets, errors);
        if !is_large {
            self.spend(visitors, pairs.count_ones());
        }
        // Rays that leave a surface cross a large triangle just behind them, and often one past their ends.
        for pair in ones(if is_large && hub.is_shared { 0 } else { pairs }) {
            let (sifted, (_, at)) = (self.sift(hub, leaf, pair), Self::lane_and_ray(pair));
            let is_within = sifted.may_be_within(load(self.simd, &self.bundle.horizon, at));
            pairs ^= u64::from(!(sifted.passes() & is_within).any_true()) << pair;
        }
        self.test::<NEAREST>(hub, leaf, index, pairs);
    }

    #[inline(always)]
    fn all_pairs(visitors: u32) -> u64 {
        let mut firsts = 0;
        for vector in 0..Self::VECTORS {
            firsts |= u64::from(visitors >> vector & 1) << (vector * Self::WIDTH);
        }
        firsts * ((1 << Self::WIDTH) - 1)
    }

    #[inline(always)]
    fn pairs_by_box(&self, corners: &[S::f32s; 9], visitors: u32) -> u64 {
        let mut boxes = [0; 6 * MAX_WIDTH];
        for axis in 0..3 {
            let [a, b, c] = [corners[axis], corners[3 + axis], corners[6 + axis]];
            store(a.min(b).min(c).to_bits(), &mut boxes, 2 * axis * Self::WIDTH);
            store(a.max(b).max(c).to_bits(), &mut boxes, (2 * axis + 1) * Self::WIDTH);
        }
        let (planes, mut pairs) = (planes(self.simd, &boxes, self.octant(visitors)), 0);
        for vector in ones(visitors.into()) {
            pairs |= self.meets(planes, vector).0.to_bitmask() << (vector * Self::WIDTH);
        }
        pairs
    }

    #[inline(always)]
    fn sift(&self, hub: &Hub, (facets, errors): &Leaf<S>, pair: usize) -> Sifted<S> {
        let (lane, at) = Self::lane_and_ray(pair);
        let [_, direction] =
            self.block.world.line(Consecutive(self.simd, self.first.min(BLOCK - GROUP) + at));
        let mut spokes = [direction; 2];
        for (value, row) in spokes.as_flattened_mut().iter_mut().zip(&self.bundle.spokes) {
            *value = load(self.simd, row, at);
        }
        let terms = facets.of_lane(lane).terms(direction, (!hub.is_shared).then_some(spokes));
        Sifted::new(&terms, errors.of_lane(lane), S::f32s::splat(self.simd, 0.0))
    }

    /// A pair's lane in the leaf, and its first ray in the group.
    #[inline(always)]
    fn lane_and_ray(pair: usize) -> (usize, usize) {
        (pair % Self::WIDTH, pair % GROUP / Self::WIDTH * Self::WIDTH)
    }

    /// Those of a triangle that each of a vector of rays can hit.
    #[inline(always)]
    fn sides(&self, layer: &Layer, id: u32, first_ray: usize) -> S::u32s {
        let (member, name) = layer.members.holding(id);
        let mask = layer.mask(member);
        let Some(filters) = self.casts.filters.get(first_ray..first_ray + Self::WIDTH) else {
            return self.casts.filter(first_ray).sides_of(name, mask).simd_into(self.simd);
        };
        let mut sides = S::u32s::splat(self.simd, 0);
        for (lane, filter) in filters.iter().enumerate() {
            sides[lane] = filter.sides_of(name, mask);
        }
        sides
    }

    #[inline(always)]
    fn test<const NEAREST: bool>(&mut self, hub: &Hub, leaf: &Leaf<S>, index: u32, pairs: u64) {
        let (simd, block) = (self.simd, self.block);
        let (first, whole) = (self.first.min(BLOCK - GROUP), Stencil::whole(simd));
        let ids =
            &record::<S>(self.leaves, Triangle::ROWS, index)[Triangle::ID_ROW * Self::WIDTH..];
        for pair in ones(pairs) {
            let ((lane, at), sifted) = (Self::lane_and_ray(pair), self.sift(hub, leaf, pair));
            let place = S::u32s::splat(simd, index * Self::WIDTH as u32 + lane as u32);
            let range =
                [load(simd, &block.t_min, first + at), load(simd, &block.t_max, first + at)];
            let (mut is_proved, mut is_open) = (sifted.is_hit(range).yes, sifted.passes());
            if let Some(layer) = self.filtered {
                let wanted = masks_of_sides::<S>(self.sides(layer, ids[lane], first + at));
                let is_hit = Truth { yes: is_proved, no: !is_open };
                let Truth { yes, no } = on_sides(is_hit, sifted.pierces(), sifted.is_front, wanted);
                (is_proved, is_open) = (yes, !no);
            }
            let bundle = &mut *self.bundle;
            let ([low, high], mut horizon) =
                (sifted.t_bounds(), load::<S, S::f32s>(simd, &bundle.horizon, at));
            is_open &= low.simd_le(horizon);
            if NEAREST {
                horizon = is_proved.select(horizon.min(high), horizon);
                // The crossing that a ray holds gives way once it lies behind another.
                let is_taken = is_open
                    & is_proved
                    & load::<S, S::f32s>(simd, &bundle.held, at).simd_gt(horizon);
                let taken = whole.only(is_taken);
                taken.put_floats(low, &mut bundle.held, at);
                taken.put(place, &mut bundle.places, at);
                let id = S::u32s::splat(simd, ids[lane]);
                is_open &= !is_taken & id.simd_ne(load::<S, S::u32s>(simd, &bundle.ids, at));
                taken.put(id, &mut bundle.ids, at);
            } else if self.goal != Goal::All {
                let counts: S::u32s = load(simd, &bundle.counts, at);
                store(is_proved.select(counts + 1, counts), &mut bundle.counts, at);
                if self.goal == Goal::Any {
                    horizon = is_proved.select(S::f32s::splat(simd, f32::NEG_INFINITY), horizon);
                }
                is_open &= !is_proved;
            }
            store(horizon, &mut bundle.horizon, at);
            bundle.furthest[at / Self::WIDTH % MAX_BEAMS] = horizon.reduce_max();
            if is_open.any_true() {
                let rays = lane_numbers(simd) + (first + at) as u32;
                self.listed = self.candidates.append::<S>(self.listed, is_open, rays, place);
            }
        }
    }
}
