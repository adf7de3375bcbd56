//! Rays in columns, in the space of the tree that they walk.
//!
//! They are set up a vector of rays at a time. A step of the walk then reads the columns of one ray,
//! and spreads each value over a node's children or a leaf's shapes.

use super::lanes::load;
use crate::bvh::MAX_WIDTH;
use crate::kernel::slabs::SlabRay;
use crate::kernel::triangle_sieve::Sieve;
use bytemuck::Zeroable;
use fearless_simd::prelude::*;

pub(super) const BLOCK: usize = 2048;

/// The spare vector takes whole stores at the end, and keeps the columns off each other's cache sets.
pub(super) type Column<T> = [T; BLOCK + MAX_WIDTH];

pub(super) const FRAME_COLUMNS: usize = 17;
pub(super) const ORIGIN: usize = 0;
const DIRECTION: usize = 3;
pub(super) const SLABS: usize = 6;
const SLACK: usize = 15;
const ORDER_SHIFT: usize = 16;

/// The origin, the direction, the fields of [`SlabRay`], the slack of [`Sieve`], and as bits four
/// times the octant of the direction.
#[derive(Zeroable)]
#[repr(C, align(64))]
pub(super) struct Frame(pub [Column<f32>; FRAME_COLUMNS]);

/// Reads a column for the lanes of a vector: one ray for all of them, or the next ray for each.
pub(super) trait Reader<S: Simd>: Copy {
    fn read(self, column: &Column<f32>) -> S::f32s;

    #[inline(always)]
    fn read3(self, columns: &[Column<f32>]) -> [S::f32s; 3] {
        [self.read(&columns[0]), self.read(&columns[1]), self.read(&columns[2])]
    }
}

#[derive(Clone, Copy)]
pub(super) struct Spread<S>(pub S, pub usize);

#[derive(Clone, Copy)]
pub(super) struct Consecutive<S>(pub S, pub usize);

impl<S: Simd> Reader<S> for Spread<S> {
    #[inline(always)]
    fn read(self, column: &Column<f32>) -> S::f32s {
        column[self.1].simd_into(self.0)
    }
}

impl<S: Simd> Reader<S> for Consecutive<S> {
    #[inline(always)]
    fn read(self, column: &Column<f32>) -> S::f32s {
        load(self.0, column, self.1)
    }
}

impl Frame {
    /// The columns' values for a vector of rays.
    #[inline(always)]
    pub fn values<S: Simd>(
        origin: [S::f32s; 3],
        direction: [S::f32s; 3],
        slabs: &SlabRay<S>,
    ) -> [S::f32s; FRAME_COLUMNS] {
        let mut values = [Sieve::<S>::slack(direction); FRAME_COLUMNS];
        let mut order_shift = S::u32s::splat(origin[0].token(), 0);
        for axis in 0..3 {
            (values[ORIGIN + axis], values[DIRECTION + axis]) = (origin[axis], direction[axis]);
            values[SLABS + axis] = slabs.inverse[axis];
            values[SLABS + 3 + axis] = slabs.entry_offset[axis];
            values[SLABS + 6 + axis] = slabs.exit_offset[axis];
            order_shift |= slabs.inverse[axis].to_bits() >> 31 << (2 + axis as u32);
        }
        values[ORDER_SHIFT] = order_shift.bitcast();
        values
    }

    #[inline(always)]
    pub fn order_shift(&self, ray: usize) -> u32 {
        self.0[ORDER_SHIFT][ray].to_bits()
    }

    #[inline(always)]
    pub fn slabs<S: Simd>(&self, lanes: impl Reader<S>) -> SlabRay<S> {
        SlabRay {
            inverse: lanes.read3(&self.0[SLABS..]),
            entry_offset: lanes.read3(&self.0[SLABS + 3..]),
            exit_offset: lanes.read3(&self.0[SLABS + 6..]),
        }
    }

    /// The origin and the direction.
    #[inline(always)]
    pub fn line<S: Simd>(&self, lanes: impl Reader<S>) -> [[S::f32s; 3]; 2] {
        [lanes.read3(&self.0[ORIGIN..]), lanes.read3(&self.0[DIRECTION..])]
    }

    #[inline(always)]
    pub fn sieve<S: Simd>(&self, lanes: impl Reader<S>, behind: S::f32s) -> Sieve<S> {
        let [origin, direction] = self.line(lanes);
        Sieve { origin, direction, slack: lanes.read(&self.0[SLACK]), behind }
    }
}
