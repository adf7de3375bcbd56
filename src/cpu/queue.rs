use super::lanes::{Packing, prefetch, store};
use super::stacks::Walker;
use crate::bvh::MAX_WIDTH;
use bytemuck::Zeroable;
use fearless_simd::prelude::*;

/// A byte indexes this many without a check.
pub(super) const QUEUE: usize = 256;

/// Walkers, and the link that each is to visit.
#[derive(Zeroable)]
#[repr(C, align(64))]
pub(super) struct Queue {
    pub walkers: [u32; QUEUE + MAX_WIDTH],
    pub links: [u32; QUEUE + MAX_WIDTH],
    /// At leaves, a bit for each shape that has passed the sieve.
    pub passed: [u32; QUEUE + MAX_WIDTH],
    pub len: u8,
}

impl Queue {
    #[inline(always)]
    pub fn ray(&self, at: usize) -> usize {
        Walker(self.walkers[at]).ray()
    }

    /// Past the queue's end this asks for something stale, which does no harm.
    #[inline(always)]
    pub fn prefetch<S: Simd>(&self, _: S, records: &[u32], rows: usize, at: usize) {
        prefetch(records, rows * S::u32s::LEN, self.links[at] as usize);
    }

    #[inline(always)]
    pub fn push(&mut self, walker: Walker, link: u32) {
        (self.walkers[self.len as usize], self.links[self.len as usize]) = (walker.0, link);
        self.len += 1;
    }

    #[inline(always)]
    pub fn append<S: Simd>(&mut self, chosen: S::mask32s, walkers: S::u32s, links: S::u32s) {
        let (len, packing) = (self.len, Packing::<S>::of(chosen));
        store(packing.apply(walkers), &mut self.walkers, len as usize);
        store(packing.apply(links), &mut self.links, len as usize);
        self.len = len + packing.count() as u8;
    }
}
