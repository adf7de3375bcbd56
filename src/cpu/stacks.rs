//! The stacks of the rays in flight, and the steps that use them. None of them branches.

use super::block::Block;
use super::frame::{BLOCK, Spread};
use super::lanes::{Packing, load, permute, permute_floats, planes, store};
use crate::bvh::{LINK_ROW, Link, MAX_WIDTH, ORDER_ROW};
use bytemuck::Zeroable;
use fearless_simd::prelude::*;

/// The bits of a walker that hold the top of its stack.
pub(super) const TOP_BITS: u32 = 15;
const POOL: usize = 1 << TOP_BITS;

/// A ray in flight: its id in the high bits, and the top of its stack in the low ones.
#[derive(Clone, Copy)]
pub(crate) struct Walker(pub u32);

impl Walker {
    #[inline(always)]
    pub(super) fn ray(self) -> usize {
        (self.0 >> TOP_BITS) as usize % BLOCK
    }

    #[inline(always)]
    fn top(self) -> usize {
        self.0 as usize % POOL
    }
}

/// A node's children, as one ray sees them.
pub(super) struct Children<S: Simd> {
    are_met: S::mask32s,
    links: S::u32s,
    entries: S::f32s,
    /// Bits for all links.
    tag: u32,
}

impl<S: Simd> Children<S> {
    /// They are by distance with the nearest last, or as stored. An `INNER` node is one of an instance.
    #[inline(always)]
    pub fn of<const NEAREST: bool, const INNER: bool>(
        simd: S,
        block: &Block,
        walker: Walker,
        node: &[u32],
    ) -> Self {
        let (frame, slot, tag) = if INNER {
            (&block.inside.local, block.inside.slot_of(walker.ray()), Link::INNER)
        } else {
            (&block.world, walker.ray(), 0)
        };
        let (width, shift) = (S::u32s::LEN, frame.order_shift(slot));
        let ([entry, exit], range) =
            (planes(simd, node, shift >> 2), block.range(Spread(simd, walker.ray())));
        let [mut near, mut far] = frame.slabs(Spread(simd, slot)).span(entry, exit, range);
        let mut links = load::<S, S::u32s>(simd, node, LINK_ROW * width);
        if NEAREST {
            let order =
                load::<S, S::u32s>(simd, node, ORDER_ROW * width) >> S::u32s::splat(simd, shift);
            (near, far) = (permute_floats::<S>(near, order), permute_floats::<S>(far, order));
            links = permute::<S>(links, order);
        }
        Children { are_met: near.simd_le(far), links, entries: near, tag }
    }
}

/// Links that wait, and for each a `t` at or before the ray enters it. Every stack rests on a vector
/// of entries that lead nowhere and are never dropped.
#[derive(Zeroable)]
#[repr(C, align(64))]
pub(super) struct Stacks {
    links: [u32; POOL + 8 * MAX_WIDTH],
    entries: [f32; POOL + MAX_WIDTH],
    /// The entries from one stack to the next.
    stride: u32,
    inverse_stride: f32,
}

impl Stacks {
    /// Makes up to `wanted` stacks for this many links each, and returns their bottoms.
    pub fn arrange(&mut self, max_pending: usize, wanted: usize) -> impl Iterator<Item = u32> {
        // An odd number of cache lines keeps the stacks' tops off each other's cache sets.
        let stride = ((max_pending.div_ceil(MAX_WIDTH) + 2) | 1) * MAX_WIDTH;
        (self.stride, self.inverse_stride) = (stride as u32, 1.0 / stride as f32);
        (0..wanted.min(POOL / stride)).map(move |stack| {
            let bottom = stack * stride + MAX_WIDTH;
            self.links[bottom - MAX_WIDTH..bottom].fill(Link::NONE.0);
            self.entries[bottom - MAX_WIDTH..bottom].fill(f32::NEG_INFINITY);
            bottom as u32
        })
    }

    /// The bottoms of the stacks that these walkers have been using.
    #[inline(always)]
    pub fn bottoms<S: Simd>(&self, walkers: S::u32s) -> S::u32s {
        // A top is never near a multiple of the stride, so the rounded quotient has the right whole part.
        let tops: S::f32s = (walkers & (POOL as u32 - 1)).to_float();
        (tops * self.inverse_stride).to_int::<S::u32s>() * self.stride + MAX_WIDTH as u32
    }

    /// Pushes the children that a walker has seen. Only a search for the nearest keeps their entries.
    #[inline(always)]
    pub fn push<S: Simd, const NEAREST: bool>(
        &mut self,
        walker: Walker,
        children: Children<S>,
    ) -> Walker {
        let packing = Packing::<S>::of(children.are_met);
        if NEAREST {
            store(packing.apply_to_floats(children.entries), &mut self.entries, walker.top());
        }
        store(packing.apply(children.links) | children.tag, &mut self.links, walker.top());
        Walker(walker.0 + packing.count() as u32)
    }

    /// Drops those of the top entries that lie beyond `t`. Deeper ones are rare, and fail their own
    /// test.
    #[inline(always)]
    pub fn drop_beyond<S: Simd>(&mut self, simd: S, walker: Walker, t: f32) -> Walker {
        let walker = Walker(walker.0 - S::u32s::LEN as u32);
        let entries: S::f32s = load(simd, &self.entries, walker.top());
        let links = load(simd, &self.links, walker.top());
        self.push::<S, true>(
            walker,
            Children { are_met: entries.simd_le(t), links, entries, tag: 0 },
        )
    }

    /// Ends the walk at the next pop, if the condition holds.
    #[inline(always)]
    pub fn stop_if(&mut self, walker: Walker, condition: bool) -> Walker {
        self.links[walker.top()] = Link::NONE.0;
        Walker(walker.0 + u32::from(condition))
    }

    /// The link is [`Link::NONE`] once the walk is over.
    #[inline(always)]
    pub fn pop(&self, walker: Walker) -> (Walker, Link) {
        let walker = Walker(walker.0 - 1);
        (walker, Link(self.links[walker.top()]))
    }
}
