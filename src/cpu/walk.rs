//! Walks many rays at once through one layer's tree.
//!
//! Each ray in flight waits in the queue for its next kind of step. A pass over a queue runs the
//! same branch-free code for unrelated rays, so their work overlaps in the processor, and what a
//! step reads is prefetched several steps before. Rays are then sorted into the queues again, a
//! vector at a time.
//!
//! In a layer of instances a leaf is an instance. A ray that reaches one goes on to that model's tree,
//! on the same stack, through the two inner queues.

use super::candidates::Candidates;
use super::entering::Entering;
use super::lanes::{lane_numbers, load, prefetch, record, store, store_where};
use super::queue::Queue;
use super::sieve::{count_in_leaves, sieve_inner_leaves, sieve_leaves};
use super::stacks::{Children, Stacks, TOP_BITS, Walker};
use super::wavefront::{Goal, Room, Stage};
use crate::bvh::{Link, NODE_ROWS};
use crate::number::dispatch;
use crate::scene::{Body, Stored, for_kind};
use bytemuck::Zeroable;
use fearless_simd::prelude::*;

const IN_FLIGHT: usize = 192;
/// How many steps ahead a node or leaf is prefetched.
pub(super) const LOOKAHEAD: usize = 6;
/// Fewer nodes than this stay so close to the core that prefetching them costs more than it saves. A node of 16
/// lanes takes twice the prefetches, and processors that have those have more cache.
const fn cached_node_bytes(lanes: usize) -> usize {
    if lanes == 16 { 4 << 20 } else { 256 << 10 }
}

#[derive(Zeroable)]
pub(super) struct Walk {
    stacks: Stacks,
    at_node: Queue,
    at_leaf: Queue,
    at_inner_node: Queue,
    at_inner_leaf: Queue,
    /// Walkers that have made their step in this round.
    moved: Queue,
    /// Walkers that have finished, for their stacks.
    idle: Queue,
    entering: Entering,
}

impl Walk {
    pub fn run(&mut self, stage: &mut Stage, candidates: &mut Candidates) {
        let (tree, max_pending) = match &stage.layer.body {
            Body::Shapes(plain) => {
                let tree = &stage.geometry.unwrap_or(plain).tree;
                (tree, tree.max_pending)
            }
            Body::Instances(all) => {
                stage.inner_rooms.resize(stage.block.len(), Default::default());
                (&all.tree, all.max_pending)
            }
        };
        if tree.bounds.is_empty() {
            return;
        }
        let (level, bounds) = (stage.scene.level(), tree.bounds.or_zero());
        let walker_count = dispatch!(level, simd => stage.block.choose_walkers(simd, &bounds));
        self.take_through(stage, candidates, walker_count, max_pending);
        if let (Some(met), Body::Shapes(plain)) = (&mut stage.met, &stage.layer.body) {
            let waiting = met.turn_to_plain_tree(&mut stage.block.walkers[..walker_count]);
            (stage.geometry, stage.room) = (Some(&**plain), Room::of(plain));
            self.take_through(stage, candidates, waiting, plain.tree.max_pending);
        }
    }

    /// Takes the first of the block's walkers through the stage's tree.
    fn take_through(
        &mut self,
        stage: &mut Stage,
        candidates: &mut Candidates,
        walker_count: usize,
        max_pending: usize,
    ) {
        self.idle.len = 0;
        for bottom in self.stacks.arrange(max_pending, IN_FLIGHT.min(walker_count)) {
            self.idle.push(Walker(bottom), 0);
        }
        let (stack_count, mut admitted) = (self.idle.len, 0);
        while admitted < walker_count || self.idle.len < stack_count {
            let count = (walker_count - admitted).min(self.idle.len.into()) as u8;
            if stage.goal == Goal::Closest {
                self.round::<true>(stage, candidates, admitted, count);
            } else {
                self.round::<false>(stage, candidates, admitted, count);
            }
            admitted += usize::from(count);
        }
    }

    /// Starts `count` more walkers, and takes every walker at least one step further.
    fn round<const NEAREST: bool>(
        &mut self,
        stage: &mut Stage,
        candidates: &mut Candidates,
        admitted: usize,
        count: u8,
    ) {
        let level = stage.scene.level();
        dispatch!(level, simd => {
            if let Some(kind) = stage.layer.class() {
                for_kind!(kind, T => for at in 0..LOOKAHEAD.min(self.at_leaf.len.into()) {
                    self.at_leaf.prefetch(simd, stage.room.leaves, T::ROWS, at);
                });
            }
            if let Body::Instances(all) = &stage.layer.body {
                for &index in &self.at_leaf.links[..self.at_leaf.len.into()] {
                    prefetch(&all.entrances, 1, index as usize);
                }
            }
            self.admit(simd, &stage.block.walkers[admitted..], count);
            self.visit_nodes::<_, NEAREST>(simd, stage)
        });
        match &stage.layer.body {
            Body::Shapes(geometry) => {
                let queue = &mut self.at_leaf;
                if stage.counts_every_triangle() && stage.met.is_none() {
                    dispatch!(level, simd => count_in_leaves(simd, stage, queue));
                } else {
                    for_kind!(geometry.kind, T => dispatch!(level, simd => sieve_leaves::<_, T>(simd, stage, queue)));
                }
                let count = dispatch!(level, simd => candidates.list(simd, queue));
                candidates.decide(stage, count);
                dispatch!(level, simd => self.finish_round::<_, NEAREST, false>(simd, stage));
            }
            Body::Instances(all) => {
                let Walk { entering, at_leaf, at_inner_node, at_inner_leaf, moved, .. } = self;
                dispatch!(level, simd => entering.free_slots(simd, stage.block, all, [at_inner_node, at_inner_leaf]));
                dispatch!(level, simd => entering.enter(simd, stage, all, at_leaf, at_inner_node, moved));
                dispatch!(level, simd => self.visit_inner_nodes::<_, NEAREST>(simd, stage));
                dispatch!(level, simd => sieve_inner_leaves(simd, stage, &mut self.at_inner_leaf));
                let count = dispatch!(level, simd => candidates.list(simd, &self.at_inner_leaf));
                candidates.decide(stage, count);
                dispatch!(level, simd => self.finish_round::<_, NEAREST, true>(simd, stage));
            }
        }
    }

    /// Gives idle stacks to new rays.
    #[inline(always)]
    fn admit<S: Simd>(&mut self, simd: S, rays: &[u32], count: u8) {
        self.idle.len -= count;
        let idle = &self.idle.walkers[self.idle.len as usize..];
        for at in (0..count as usize).step_by(S::u32s::LEN) {
            let bottoms = self.stacks.bottoms::<S>(load(simd, idle, at));
            store(
                load::<S, S::u32s>(simd, rays, at) << TOP_BITS | bottoms,
                &mut self.moved.walkers,
                at,
            );
        }
        self.moved.len = count;
    }

    #[inline(always)]
    fn visit_nodes<S: Simd, const NEAREST: bool>(&mut self, simd: S, stage: &Stage) {
        let (nodes, block) = (stage.room.nodes, &*stage.block);
        let prefetches = size_of_val(nodes) > cached_node_bytes(S::u32s::LEN);
        for at in 0..if prefetches { LOOKAHEAD.min(self.at_node.len.into()) } else { 0 } {
            self.at_node.prefetch(simd, nodes, NODE_ROWS, at);
        }
        let (at_root, others) = self.moved.walkers.split_at_mut(self.moved.len as usize);
        let root = record::<S>(nodes, NODE_ROWS, Link::ROOT.0);
        for walker in at_root {
            let children = Children::of::<NEAREST, false>(simd, block, Walker(*walker), root);
            Walker(*walker) = self.stacks.push::<S, NEAREST>(Walker(*walker), children);
        }
        // Two at a time fill each other's waits.
        let (queue, len) = (&self.at_node, self.at_node.len as usize);
        for (pair, moved) in
            others.as_chunks_mut::<2>().0.iter_mut().take(len.div_ceil(2)).enumerate()
        {
            let [a, b] = [2 * pair, (2 * pair + 1).min(len - 1)];
            if prefetches {
                queue.prefetch(simd, nodes, NODE_ROWS, a + LOOKAHEAD);
                queue.prefetch(simd, nodes, NODE_ROWS, a + 1 + LOOKAHEAD);
            }
            let (first, second) = (Walker(queue.walkers[a]), Walker(queue.walkers[b]));
            let nodes = [
                record::<S>(nodes, NODE_ROWS, queue.links[a]),
                record::<S>(nodes, NODE_ROWS, queue.links[b]),
            ];
            let ours = Children::of::<NEAREST, false>(simd, block, first, nodes[0]);
            let theirs = Children::of::<NEAREST, false>(simd, block, second, nodes[1]);
            *moved = [
                self.stacks.push::<S, NEAREST>(first, ours).0,
                self.stacks.push::<S, NEAREST>(second, theirs).0,
            ];
        }
        self.moved.len += self.at_node.len;
        // A lone ray would pay for a whole round at each step.
        while self.moved.len == 1
            && let (walker, link) = self.stacks.pop(Walker(self.moved.walkers[0]))
            && link.0 < Link::INNER
        {
            let node = record::<S>(nodes, NODE_ROWS, link.0);
            let children = Children::of::<NEAREST, false>(simd, block, walker, node);
            Walker(self.moved.walkers[0]) = self.stacks.push::<S, NEAREST>(walker, children);
        }
    }

    #[inline(always)]
    fn visit_inner_nodes<S: Simd, const NEAREST: bool>(&mut self, simd: S, stage: &Stage) {
        let (queue, block, rooms) = (&self.at_inner_node, &*stage.block, &stage.inner_rooms[..]);
        let moved = &mut self.moved.walkers[self.moved.len as usize..];
        for (at, moved) in moved.iter_mut().take(queue.len as usize).enumerate() {
            let node = record::<S>(rooms[queue.ray(at)].nodes, NODE_ROWS, queue.links[at]);
            let walker = Walker(queue.walkers[at]);
            let children = Children::of::<NEAREST, true>(simd, block, walker, node);
            Walker(*moved) = self.stacks.push::<S, NEAREST>(walker, children);
        }
        self.moved.len += queue.len;
    }

    #[inline(always)]
    fn finish_round<S: Simd, const NEAREST: bool, const TWO_LEVELS: bool>(
        &mut self,
        simd: S,
        stage: &Stage,
    ) {
        let may_shorten = NEAREST || stage.goal == Goal::Any || stage.met.is_some();
        let Walk { stacks, at_leaf, at_inner_leaf, moved, .. } = self;
        let queue = if TWO_LEVELS { at_inner_leaf } else { at_leaf };
        let (total, mut with_candidates) = (queue.len as usize, 0);
        for at in (0..total).step_by(S::u32s::LEN) {
            let walkers: S::u32s = load(simd, &queue.walkers, at);
            let is_walker = lane_numbers(simd).simd_lt((total - at) as u32);
            let has_none = load::<S, S::u32s>(simd, &queue.passed, at).simd_eq(0)
                | S::mask32s::splat(simd, !may_shorten);
            moved.len += store_where::<S>(
                walkers,
                is_walker & has_none,
                &mut moved.walkers,
                moved.len.into(),
            ) as u8;
            with_candidates +=
                store_where::<S>(walkers, is_walker & !has_none, &mut queue.links, with_candidates);
        }
        // Takes off the stacks what the new hits have made needless.
        for (moved, &walker) in
            moved.walkers[moved.len as usize..].iter_mut().zip(&queue.links[..with_candidates])
        {
            let horizon = stage.block.horizon[Walker(walker).ray()];
            Walker(*moved) = if NEAREST {
                stacks.drop_beyond(simd, Walker(walker), horizon)
            } else {
                let must_wait =
                    stage.met.as_ref().is_some_and(|met| met.must_wait(Walker(walker).ray()));
                stacks.stop_if(Walker(walker), (horizon == f32::NEG_INFINITY) | must_wait)
            };
        }
        moved.len += with_candidates as u8;
        self.requeue::<S, TWO_LEVELS>(simd);
    }

    /// Sorts the walkers that have moved by what is on top of their stacks.
    #[inline(always)]
    fn requeue<S: Simd, const TWO_LEVELS: bool>(&mut self, simd: S) {
        let Walk { stacks, at_node, at_leaf, at_inner_node, at_inner_leaf, moved, idle, .. } = self;
        let total = moved.len;
        // A pop right after its push would stall until the pushed vector had reached the cache.
        for at in 0..total as usize {
            (Walker(moved.walkers[at]), Link(moved.links[at])) =
                stacks.pop(Walker(moved.walkers[at]));
        }
        (at_node.len, at_leaf.len, at_inner_node.len, at_inner_leaf.len) = (0, 0, 0, 0);
        for at in (0..total as usize).step_by(S::u32s::LEN) {
            let walkers: S::u32s = load(simd, &moved.walkers, at);
            let links: S::u32s = load(simd, &moved.links, at);
            let is_walker = lane_numbers(simd).simd_lt(u32::from(total) - at as u32);
            let is_over = is_walker & links.simd_eq(Link::NONE.0);
            let mut is_node = is_walker & links.simd_lt(Link::LEAF);
            let mut is_leaf = is_walker & !is_node & !is_over;
            let indices = links & (Link::INNER - 1);
            if TWO_LEVELS {
                let is_inner = (links & Link::INNER).simd_ne(0);
                at_inner_node.append::<S>(is_node & is_inner, walkers, indices);
                at_inner_leaf.append::<S>(is_leaf & is_inner, walkers, indices);
                (is_node, is_leaf) = (is_node & !is_inner, is_leaf & !is_inner);
            }
            at_node.append::<S>(is_node, walkers, indices);
            at_leaf.append::<S>(is_leaf, walkers, indices);
            idle.len +=
                store_where::<S>(walkers, is_over, &mut idle.walkers, idle.len.into()) as u8;
        }
    }
}
