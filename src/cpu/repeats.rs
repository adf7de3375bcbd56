//! Lets a ray meet each triangle once in a [second tree](crate::scene::Geometry::second), which has some in several leaves.
//!
//! A ray remembers the first few. One that has no room left walks the plain tree for the rest, where none comes twice.

use super::frame::BLOCK;
use super::lanes::load;
use bytemuck::Zeroable;
use fearless_simd::{prelude::*, u32x16};

/// Ids that one comparison covers.
const ROW: usize = 16;
const ROOM: usize = 2 * ROW;

/// The ids that each ray of a block has met in one layer.
#[derive(Zeroable)]
#[repr(C, align(64))]
pub(super) struct Met {
    ids: [[u32; ROOM]; BLOCK],
    counts: [u8; BLOCK],
    is_in_plain_tree: bool,
}

impl Met {
    pub fn start(&mut self, rays: usize) {
        self.counts[..rays].fill(0);
        self.is_in_plain_tree = false;
    }

    /// Returns whether a candidate is to be decided now.
    #[inline(always)]
    pub fn admit<S: Simd>(&mut self, simd: S, ray: usize, id: u32) -> bool {
        let (ids, count) = (&mut self.ids[ray], self.counts[ray]);
        let mut equal = load::<S, u32x16<S>>(simd, ids, 0).simd_eq(id).to_bitmask();
        if usize::from(count) > ROW {
            equal |= load::<S, u32x16<S>>(simd, ids, ROW).simd_eq(id).to_bitmask() << ROW;
        }
        let is_new = equal.trailing_zeros() >= count.into();
        let Some(next) = ids.get_mut(usize::from(count)) else {
            return is_new && self.is_in_plain_tree;
        };
        *next = id;
        self.counts[ray] += u8::from(is_new);
        is_new
    }

    #[inline(always)]
    pub fn must_wait(&self, ray: usize) -> bool {
        !self.is_in_plain_tree && usize::from(self.counts[ray]) == ROOM
    }

    /// Moves those of some rays that have waited to the front, and returns how many they are.
    pub fn turn_to_plain_tree(&mut self, rays: &mut [u32]) -> usize {
        let mut count = 0;
        for at in 0..rays.len() {
            rays[count] = rays[at];
            count += usize::from(self.must_wait(rays[at] as usize));
        }
        self.is_in_plain_tree = true;
        count
    }
}
