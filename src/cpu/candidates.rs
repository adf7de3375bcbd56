//! The pairs of ray and shape that a sieve has let through: about one for each ray.

use super::group::{GROUP, Group};
use super::lanes::{Packing, lane_numbers, load, store, store_where};
use super::queue::{QUEUE, Queue};
use super::repeats::Met;
use super::stacks::TOP_BITS;
use super::wavefront::Stage;
use crate::bvh::MAX_WIDTH;
use crate::number::dispatch;
use crate::scene::{Body, Stored, for_kind, lane_at};
use crate::shape::Triangle;
use bytemuck::Zeroable;
use fearless_simd::prelude::*;

/// Every lane of a whole queue of leaves.
pub(super) const CAPACITY: usize = QUEUE * MAX_WIDTH;

#[derive(Zeroable)]
#[repr(C, align(64))]
pub(super) struct Candidates {
    rays: [u32; CAPACITY + MAX_WIDTH],
    places: [u32; CAPACITY + MAX_WIDTH],
    /// While they are [listed](Self::list), a bit for each lane of a leaf that an entry stands for.
    lanes: [u32; CAPACITY + MAX_WIDTH],
    pub group: Group,
}

impl Candidates {
    /// Appends the chosen lanes to the first `count` candidates, and returns how many there are then.
    #[inline(always)]
    pub fn append<S: Simd>(
        &mut self,
        count: usize,
        chosen: S::mask32s,
        rays: S::u32s,
        places: S::u32s,
    ) -> usize {
        let packing = Packing::<S>::of(chosen);
        store(packing.apply(rays), &mut self.rays, count % CAPACITY);
        store(packing.apply(places), &mut self.places, count % CAPACITY);
        count + packing.count()
    }

    /// Starts the list anew with the lanes that have passed in a queue's leaves, and returns how many there are.
    #[inline(always)]
    pub fn list<S: Simd>(&mut self, simd: S, queue: &Queue) -> usize {
        let (width, mut count) = (S::u32s::LEN, 0);
        for at in (0..queue.len as usize).step_by(width) {
            let rays = load::<S, S::u32s>(simd, &queue.walkers, at) >> TOP_BITS;
            let places = load::<S, S::u32s>(simd, &queue.links, at) << width.ilog2();
            let lanes = load(simd, &queue.passed, at);
            count = self.append_lanes::<S>(count, queue.len as usize - at, [rays, places, lanes]);
        }
        // Each entry keeps its lowest lane, and its others go to the end of the list.
        let mut at = 0;
        while at < count {
            let (places, lanes): (S::u32s, S::u32s) =
                (load(simd, &self.places, at), load(simd, &self.lanes, at));
            store(places + ((lanes - 1) & !lanes).count_ones(), &mut self.places, at);
            let (others, len) =
                ([load(simd, &self.rays, at), places, lanes & (lanes - 1)], count - at);
            count = self.append_lanes::<S>(count, len, others);
            at += len.min(width);
        }
        count
    }

    /// Appends those of the first `len` entries that have a lane.
    #[inline(always)]
    fn append_lanes<S: Simd>(
        &mut self,
        count: usize,
        len: usize,
        [rays, places, lanes]: [S::u32s; 3],
    ) -> usize {
        let chosen = lanes.simd_ne(0) & lane_numbers(lanes.token()).simd_lt(len as u32);
        store_where::<S>(lanes, chosen, &mut self.lanes, count % CAPACITY);
        self.append::<S>(count, chosen, rays, places)
    }

    /// [`Self::append`] for one ray and one leaf.
    #[inline(always)]
    pub fn append_of<S: Simd>(
        &mut self,
        count: usize,
        chosen: S::mask32s,
        ray: usize,
        leaf: u32,
    ) -> usize {
        let places = lane_numbers(chosen.token()) + leaf * S::u32s::LEN as u32;
        store(S::u32s::splat(places.token(), ray as u32), &mut self.rays, count % CAPACITY);
        count + store_where::<S>(places, chosen, &mut self.places, count % CAPACITY)
    }

    /// Keeps those of the last candidates whose ray and place pass a test, and returns how many there are in all.
    #[inline(always)]
    pub fn retain(
        &mut self,
        last: std::ops::Range<usize>,
        mut stays: impl FnMut(u32, u32) -> bool,
    ) -> usize {
        let mut count = last.start;
        for at in last {
            (self.rays[count], self.places[count]) = (self.rays[at], self.places[at]);
            count += usize::from(stays(self.rays[at], self.places[at]));
        }
        count
    }

    #[inline(always)]
    fn keep_unmet<S: Simd>(
        &mut self,
        simd: S,
        leaves: &[u32],
        met: &mut Met,
        count: usize,
    ) -> usize {
        let id =
            |place| lane_at::<Triangle>(leaves, S::u32s::LEN, place as usize)[Triangle::ID_ROW];
        self.retain(
            0..count,
            #[inline(always)]
            |ray, place| met.admit(simd, ray as usize, id(place)),
        )
    }

    /// Decides the first `count` candidates.
    pub fn decide(&mut self, stage: &mut Stage, mut count: usize) {
        let (level, leaves) = (stage.scene.level(), stage.room.leaves);
        if let Some(met) = &mut stage.met {
            count = dispatch!(level, simd => self.keep_unmet(simd, leaves, met, count));
        }
        let group = &mut self.group;
        for (rays, places) in self.rays[..count].chunks(GROUP).zip(self.places.chunks(GROUP)) {
            match &stage.layer.body {
                Body::Shapes(geometry) => for_kind!(geometry.kind, T => {
                    dispatch!(level, simd => group.gather::<_, T>(simd, stage, rays, places))
                }),
                Body::Instances(all) => {
                    dispatch!(level, simd => group.gather_placed(simd, stage, all, rays, places))
                }
            }
            group.decide(stage, rays);
        }
    }
}
