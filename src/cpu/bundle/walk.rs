//! One group's way through one tree.

use super::{Bundle, STACK_SIZE};
use crate::bvh::{LINK_ROW, Link, NODE_ROWS, ORDER_ROW};
use crate::cpu::Casts;
use crate::cpu::block::Block;
use crate::cpu::candidates::Candidates;
use crate::cpu::frame::{BLOCK, Consecutive, Reader};
use crate::cpu::group::{GROUP, NOWHERE};
use crate::cpu::lanes::{
    Packing, columns, load, ones, permute, permute_floats, planes, prefetch_line, record, store,
};
use crate::cpu::wavefront::{Goal, Stage};
use crate::kernel::beam::{MAX_BEAMS, Sheaves};
use crate::kernel::bundle_sieve::{Hub, spokes};
use crate::number::Triple;
use crate::scene::{Geometry, Layer, Stored};
use crate::shape::{Aabb, Ray, Triangle, fields};
use fearless_simd::{f32x8, f32x16, i32x16, mask32x16, prelude::*, u32x16};

/// The tests that a vector may take for each of its rays. Where they share their origin, single rays would meet much the same.
/// Other vectors are mostly slow for being wide.
const STEPS_FOR_A_RAY: i32 = 32;
const STEPS_FOR_A_SHARED_RAY: i32 = 96;
/// Origins that are this many times as far apart as in the narrowest vector have jumped from one surface to another,
const JUMP: f32 = 8.0;
/// unless that is under this share of the scene.
const LEAST_JUMP: f32 = 1.0 / 128.0;
/// What a visit costs apart from its tests, in the same steps. The vectors share it.
const VISIT_STEPS: i32 = 6;
const LINE: usize = 64;
const WARMED_LINES: usize = 2;

pub(super) struct Walk<'a, S: Simd> {
    pub simd: S,
    pub bundle: &'a mut Bundle,
    pub block: &'a Block,
    pub geometry: &'a Geometry,
    nodes: &'a [u32],
    pub leaves: &'a [u32],
    pub candidates: &'a mut Candidates,
    pub goal: Goal,
    pub first: usize,
    /// How many candidates there are for `f64` to decide.
    pub listed: usize,
    /// A bit for each vector that is left to the walk of single rays.
    pub dropped: u32,
    rays: &'a [Ray; GROUP],
    pub casts: Casts<'a>,
    /// The layer, if something in it may be hidden from some ray.
    pub filtered: Option<&'a Layer>,
    /// Where this group's answers go, and the bytes that they take.
    answers: (*const u8, usize),
    /// The bytes of those, and of the next block's rays, that have been asked for.
    warmed: usize,
}

impl<'a, S: Simd> Walk<'a, S> {
    pub const WIDTH: usize = S::f32s::LEN;
    pub const VECTORS: usize = GROUP / Self::WIDTH;
    const ALL: u32 = (1 << Self::VECTORS) - 1;

    #[inline(always)]
    pub fn new(
        simd: S,
        bundle: &'a mut Bundle,
        stage: &'a Stage,
        geometry: &'a Geometry,
        candidates: &'a mut Candidates,
        group: usize,
        listed: usize,
    ) -> Self {
        let (first, (answers, answer_bytes)) = (group % (BLOCK / GROUP) * GROUP, stage.answers);
        Walk {
            simd,
            bundle,
            block: stage.block,
            geometry,
            nodes: stage.room.nodes,
            leaves: stage.room.leaves,
            candidates,
            goal: stage.goal,
            first,
            listed,
            dropped: 0,
            rays: stage.casts.rays[first..].first_chunk().expect("the group is whole"),
            casts: stage.casts,
            filtered: stage.is_filtered.then_some(stage.layer),
            answers: (answers.wrapping_add(first * answer_bytes), GROUP * answer_bytes),
            warmed: 0,
        }
    }

    /// Returns a bit for each ray that is done with the tree, and how many candidates are listed by now. Unless there is
    /// no such ray, all are done with the large shapes.
    #[inline(always)]
    pub fn run<const NEAREST: bool>(mut self, scene: &Aabb) -> (u64, usize) {
        let listed_before = self.listed;
        let Some(hub) = self.start(scene) else { return (0, listed_before) };
        let (mut large, mut height) = (self.geometry.large_leaves(), self.push_roots());
        let mut counts_of_large = [0; GROUP];
        loop {
            self.warm();
            let (is_large, link, visitors) = if let Some(leaf) = large.next() {
                (true, Link(Link::LEAF | leaf as u32), self.reaching(0.0))
            } else if height > 0 {
                height = (height - 1) % STACK_SIZE;
                self.prefetch(Link(self.bundle.links[height.saturating_sub(1)]));
                let Bundle { links, visitors, entries, .. } = &*self.bundle;
                (
                    false,
                    Link(links[height]),
                    visitors[height] & !self.dropped & self.reaching(entries[height]),
                )
            } else {
                break;
            };
            if visitors == 0 {
                continue;
            } else if link.is_node() {
                height = self.visit_node::<NEAREST>(link, visitors, height);
            } else {
                self.visit_leaf::<NEAREST>(&hub, link.index() as u32, visitors, is_large);
            }
            if !NEAREST && is_large {
                counts_of_large = self.bundle.counts;
            }
        }
        while self.warmed < size_of_val(self.rays) {
            self.warm();
        }
        match self.dropped {
            0 => (u64::MAX, self.listed),
            dropped if dropped == Self::ALL => (0, listed_before),
            _ => (self.forget_dropped(listed_before, &counts_of_large), self.listed),
        }
    }

    /// There is no hub if no vector is narrow, or a ray reaches behind its origin.
    #[inline(always)]
    fn start(&mut self, scene: &Aabb) -> Option<Hub> {
        let whole = self.extremes();
        let (simd, bundle, mut girths) = (self.simd, &mut *self.bundle, [0.0; MAX_BEAMS]);
        for first in (0..Self::VECTORS).step_by(Self::WIDTH) {
            let lows = columns(simd, bytemuck::cast_slice(&bundle.extremes[0][first..]), 8);
            let highs = columns(simd, bytemuck::cast_slice(&bundle.extremes[1][first..]), 8);
            let sheaves = Sheaves::<S> {
                origins: [Triple::at(&lows, 0), Triple::at(&highs, 0)],
                directions: [Triple::at(&lows, 3), Triple::at(&highs, 3)],
            };
            self.dropped |= ((!sheaves.are_narrow(scene)).to_bitmask() as u32) << first & Self::ALL;
            if self.dropped == Self::ALL || whole[0].t_min < 0.0 {
                return None;
            }
            store(sheaves.girth(), &mut girths, first);
            bundle.beams.set(first, &sheaves, scene);
        }
        girths[Self::VECTORS..].fill(f32::INFINITY);
        let girths = f32x16::from_slice(simd, &girths);
        let widest =
            (JUMP * girths.reduce_min()).max(LEAST_JUMP * (scene.max - scene.min).max_element());
        self.dropped |= girths.simd_gt(widest).to_bitmask() as u32 & Self::ALL;
        if self.dropped == Self::ALL {
            return None;
        }

        let hub = Hub::new(whole);
        let steps = if hub.is_shared { STEPS_FOR_A_SHARED_RAY } else { STEPS_FOR_A_RAY };
        (bundle.counts, bundle.steps) = ([0; GROUP], [steps * Self::WIDTH as i32; MAX_BEAMS]);
        if self.goal == Goal::Closest {
            (bundle.places, bundle.ids, bundle.held) =
                ([NOWHERE; GROUP], [NOWHERE; GROUP], [f32::INFINITY; GROUP]);
        }
        for vector in 0..Self::VECTORS {
            let (at, rays) =
                (vector * Self::WIDTH, Consecutive(simd, self.first + vector * Self::WIDTH));
            let horizon = rays.read(&self.block.horizon);
            store(horizon, &mut bundle.horizon, at);
            bundle.furthest[vector] = horizon.reduce_max();
            if !hub.is_shared {
                let spokes = spokes::<S>(hub.centre, self.block.world.line(rays));
                for (row, &value) in bundle.spokes.iter_mut().zip(spokes.as_flattened()) {
                    store(value, row, at);
                }
            }
        }
        Some(hub)
    }

    /// Notes each vector's extremes, and returns those of all.
    #[inline(always)]
    fn extremes(&mut self) -> [Ray; 2] {
        let mut whole = [self.fields(0); 2];
        for vector in 0..Self::VECTORS {
            let [mut least, mut most] = [self.fields(vector * Self::WIDTH); 2];
            for ray in (1..Self::WIDTH).map(|lane| vector * Self::WIDTH + lane) {
                (least, most) = (least.min(self.fields(ray)), most.max(self.fields(ray)));
            }
            let each = &mut self.bundle.extremes;
            (each[0][vector], each[1][vector]) = (bytemuck::cast(*least), bytemuck::cast(*most));
            whole = [whole[0].min(least), whole[1].max(most)];
        }
        [bytemuck::cast(*whole[0]), bytemuck::cast(*whole[1])]
    }

    /// With the direction in place of a line of sight's end.
    #[inline(always)]
    fn fields(&self, ray: usize) -> f32x8<S> {
        let fields = f32x8::from_slice(self.simd, fields(&self.rays[ray]));
        let [x, y, z, ..] = *fields;
        if self.casts.is_sight {
            fields - f32x8::from_slice(self.simd, &[0.0, 0.0, 0.0, x, y, z, 0.0, 0.0])
        } else {
            fields
        }
    }

    /// The vectors of each octant walk together, as they enter boxes through the same planes. Returns how many that makes.
    #[inline(always)]
    fn push_roots(&mut self) -> usize {
        let (bundle, mut rest, mut height) = (&mut *self.bundle, Self::ALL & !self.dropped, 0);
        let octants = u32x16::from_slice(self.simd, &bundle.beams.octants);
        while let Some(first) = ones(rest.into()).next() {
            let visitors = octants.simd_eq(bundle.beams.octants[first]).to_bitmask() as u32 & rest;
            (bundle.links[height], bundle.visitors[height], bundle.entries[height]) =
                (Link::ROOT.0, visitors, 0.0);
            (rest, height) = (rest & !visitors, height + 1);
        }
        height
    }

    /// The furthest horizon of all.
    #[inline(always)]
    pub fn furthest(&self) -> f32 {
        self.bundle.furthest[..Self::VECTORS]
            .iter()
            .fold(0.0, |all, &one| if one > all { one } else { all })
    }

    /// The vectors for which a hit at `t` would still matter.
    #[inline(always)]
    fn reaching(&self, t: f32) -> u32 {
        f32x16::from_slice(self.simd, &self.bundle.furthest).simd_ge(t).to_bitmask() as u32
            & Self::ALL
    }

    /// Pushes the children that a vector may meet, and returns the stack's new height.
    #[inline(always)]
    fn visit_node<const NEAREST: bool>(
        &mut self,
        link: Link,
        visitors: u32,
        height: usize,
    ) -> usize {
        let (simd, width) = (self.simd, Self::WIDTH);
        let node = record::<S>(self.nodes, NODE_ROWS, link.0);
        let (mut meeting, mut entries) =
            (S::u32s::splat(simd, 0), S::f32s::splat(simd, f32::INFINITY));
        let octant = self.octant(visitors);
        let planes = planes(simd, node, octant);
        for vector in ones(visitors.into()) {
            let (meets, near) = self.meets(planes, vector);
            meeting = meets.select(meeting | 1 << vector, meeting);
            entries = meets.select(entries.min(near), entries);
        }
        self.spend(visitors, 0);
        let mut links: S::u32s = load(simd, node, LINK_ROW * width);
        if NEAREST {
            let order = load::<S, S::u32s>(simd, node, ORDER_ROW * width) >> (4 * octant);
            (links, meeting) = (permute::<S>(links, order), permute::<S>(meeting, order));
            entries = permute_floats::<S>(entries, order);
        }
        let (met, bundle) = (Packing::<S>::of(meeting.simd_ne(0)), &mut *self.bundle);
        store(met.apply(meeting), &mut bundle.visitors, height);
        store(met.apply_to_floats(entries), &mut bundle.entries, height);
        store(met.apply(links), &mut bundle.links, height);
        height + met.count()
    }

    /// Vectors that visit a node together have the same.
    #[inline(always)]
    pub fn octant(&self, visitors: u32) -> u32 {
        self.bundle.beams.octants[visitors.trailing_zeros() as usize % MAX_BEAMS]
    }

    #[inline(always)]
    pub fn meets(&self, planes: [[S::f32s; 3]; 2], vector: usize) -> (S::mask32s, S::f32s) {
        let vector = vector % MAX_BEAMS;
        self.bundle.beams.meets::<S>(vector, planes, self.bundle.furthest[vector])
    }

    /// Shares the cost of a visit and its tests of triangles among its vectors, and drops those that have spent all.
    #[inline(always)]
    pub fn spend(&mut self, visitors: u32, tests: u32) {
        let (simd, steps) = (self.simd, &mut self.bundle.steps);
        let cost = i32x16::splat(
            simd,
            1 + ((VISIT_STEPS + 2 * tests as i32) >> (visitors | 1).count_ones().ilog2()),
        );
        let left = i32x16::from_slice(simd, steps)
            - mask32x16::from_bitmask(simd, visitors.into()).select(cost, i32x16::splat(simd, 0));
        left.store_slice(steps);
        self.dropped |= left.simd_lt(0).to_bitmask() as u32;
    }

    #[inline(always)]
    fn prefetch(&self, link: Link) {
        let node = self.nodes.as_ptr().wrapping_add(link.index() * NODE_ROWS * Self::WIDTH);
        let leaf = self.leaves.as_ptr().wrapping_add(link.index() * Triangle::ROWS * Self::WIDTH);
        let record = std::hint::select_unpredictable(link.is_node(), node, leaf);
        for line in 0..(Triangle::ROWS * size_of::<S::u32s>()).div_ceil(LINE) {
            prefetch_line(record.wrapping_byte_add(line * LINE));
        }
    }

    /// Memory is slow beside a bundle, so a little of what comes next is asked for at each step.
    #[inline(always)]
    fn warm(&mut self) {
        let at = self.warmed.min(size_of_val(self.rays) - WARMED_LINES * LINE);
        for line in 0..WARMED_LINES {
            prefetch_line(
                self.rays.as_ptr().wrapping_add(BLOCK).wrapping_byte_add(at + line * LINE),
            );
            prefetch_line(self.answers.0.wrapping_add(at.min(self.answers.1) + line * LINE));
        }
        self.warmed = at + WARMED_LINES * LINE;
    }

    /// Takes back what dropped vectors have found in the tree, as it will be found again. Returns the other rays.
    #[inline(always)]
    fn forget_dropped(&mut self, listed_before: usize, counts_of_large: &[u32; GROUP]) -> u64 {
        let (first_large, mut finished) = (self.geometry.layout.large.start as u32, u64::MAX);
        for vector in ones(self.dropped.into()) {
            finished &= !(((1 << Self::WIDTH) - 1) << (vector * Self::WIDTH));
            for at in vector * Self::WIDTH..(vector + 1) * Self::WIDTH {
                if self.bundle.places[at] < first_large {
                    self.bundle.places[at] = NOWHERE;
                }
                if self.goal != Goal::Any {
                    self.bundle.counts[at] = counts_of_large[at];
                }
            }
        }
        let stays =
            |ray: u32, place| place >= first_large || finished >> (ray % GROUP as u32) & 1 == 1;
        self.listed = self.candidates.retain(listed_before..self.listed, stays);
        finished
    }
}
