//! Going down one wide tree, leaf by leaf.

use super::{Class, RANGE, Search};
use crate::bvh::{LINK_ROW, Link, MAX_WIDTH, NODE_ROWS, WideTree};
use crate::cpu::lanes::{lane_numbers, load, record, row, store};
use crate::kernel::touch::Boxes;
use crate::number::{ROUNDOFF, Triple};
use crate::shape::Placement;
use fearless_simd::prelude::*;
use glam::Vec3;

const LANE_BITS: u32 = MAX_WIDTH as u32 - 1;

/// What a coordinate in world space may be off by. A corner has 4 roundings of the placement's reach and a box's plane 7,
/// so 8 of them also cover a corner's distance, or its coordinate and a sum with the slack.
#[inline(always)]
pub(super) fn slack_of(reach: f32) -> f32 {
    reach * (8.0 * ROUNDOFF) + f32::MIN_POSITIVE
}

/// Takes an instance's boxes and triangles into world space, where distances are measured.
pub(super) struct Frame {
    rows: [Vec3; 3],
    translation: Vec3,
    pub slack: f32,
}

impl Frame {
    /// `extent` is the model's largest coordinate. It has no frame if it reaches out of range.
    #[inline(always)]
    pub fn new(placement: &Placement, extent: f32) -> Option<Frame> {
        let reach = placement.reach(extent);
        (reach <= RANGE).then_some(Frame {
            rows: bytemuck::cast(placement.rows),
            translation: placement.translation,
            slack: slack_of(reach),
        })
    }

    #[inline(always)]
    pub fn point<S: Simd>(&self, simd: S, local: Triple<S>) -> Triple<S> {
        local.under(self.rows) + Triple::splat(simd, self.translation)
    }

    #[inline(always)]
    fn boxes<S: Simd>(&self, simd: S, [low, high]: Boxes<S>) -> Boxes<S> {
        let ([x, y, z], low, high) = (self.rows, low.halved(), high.halved());
        let half = (high - low).under([x.abs(), y.abs(), z.abs()])
            + Triple::splat(simd, Vec3::splat(self.slack));
        let centre = self.point(simd, low + high);
        [centre - half, centre + half]
    }
}

/// Keys with their lanes in the last bits, which rounds them down, so one minimum finds both.
#[derive(Clone, Copy)]
pub(super) struct Ranking<S: Simd>(S::u32s);

impl<S: Simd> Ranking<S> {
    #[inline(always)]
    pub fn new(simd: S, chosen: S::mask32s, keys: S::f32s) -> Self {
        let ranks = keys.to_bits() & (i32::MAX as u32 & !LANE_BITS) | lane_numbers(simd);
        Ranking(chosen.select(ranks, S::u32s::splat(simd, u32::MAX)))
    }

    /// Takes out the lane with the least key, if that is within the limit.
    #[inline(always)]
    pub fn take(&mut self, limit: f32) -> Option<usize> {
        let least = self.0.reduce_min();
        self.0 = self.0.simd_eq(least).select(S::u32s::splat(self.0.token(), u32::MAX), self.0);
        (least <= limit.to_bits() | LANE_BITS).then_some((least & LANE_BITS) as usize)
    }
}

/// A node some of whose children are yet to be visited.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Fork([u32; MAX_WIDTH]);

#[derive(Default)]
pub(super) struct Descent {
    /// For a search in order, the nodes on the way down and their rankings. Otherwise the links that wait.
    links: Vec<u32>,
    forks: Vec<Fork>,
    height: usize,
    has_begun: bool,
}

impl Descent {
    #[inline(always)]
    pub fn restart(&mut self) {
        (self.height, self.has_begun) = (0, false);
    }

    #[inline(always)]
    pub fn next_leaf<S: Simd, Q: Search>(
        &mut self,
        simd: S,
        tree: &WideTree,
        class: Class,
        frame: Option<&Frame>,
        search: &Q,
    ) -> Option<usize> {
        let (words, width): (&[u32], _) = (&tree.words, S::u32s::LEN);
        let mut next = (!std::mem::replace(&mut self.has_begun, true)).then_some(Link::ROOT);
        loop {
            if let Some(link) = next.take() {
                if !link.is_node() {
                    return Some(link.index());
                }
                let node = record::<S>(words, NODE_ROWS, link.0);
                let low = Triple([row(simd, node, 0), row(simd, node, 2), row(simd, node, 4)]);
                let high = Triple([row(simd, node, 1), row(simd, node, 3), row(simd, node, 5)]);
                let boxes = if let Some(frame) = frame {
                    frame.boxes(simd, [low, high])
                } else {
                    [low, high]
                };
                let (matters, keys) = search.keys(simd, class, boxes);
                let links: S::u32s = load(simd, node, LINK_ROW * width);
                let chosen = matters & links.simd_ne(Link::NONE.0);
                if self.links.len() < self.height + MAX_WIDTH {
                    self.grow();
                }
                if Q::IS_ORDERED {
                    self.links[self.height] = link.0;
                    store(Ranking::new(simd, chosen, keys).0, &mut self.forks[self.height].0, 0);
                    self.height += 1;
                } else if let Some(last) = chosen.to_bitmask().checked_ilog2() {
                    store(links.compress(chosen), &mut self.links, self.height);
                    // The next link comes from the node, as it would be slow to pass through the stack.
                    self.height += chosen.to_bitmask().count_ones() as usize - 1;
                    next = Some(Link(node[LINK_ROW * width + last as usize % width]));
                    continue;
                }
            }
            let top = self.height.checked_sub(1)?;
            if !Q::IS_ORDERED {
                (self.height, next) = (top, Some(Link(self.links[top])));
                continue;
            }
            let mut ranking = Ranking::<S>(load(simd, &self.forks[top].0, 0));
            match ranking.take(search.limit()) {
                Some(lane) => {
                    store(ranking.0, &mut self.forks[top].0, 0);
                    next = Some(Link(
                        words[(self.links[top] as usize * NODE_ROWS + LINK_ROW) * width + lane],
                    ));
                }
                None => self.height = top,
            }
        }
    }

    #[cold]
    fn grow(&mut self) {
        self.links.resize(2 * (self.links.len() + MAX_WIDTH), 0);
        self.forks.resize(self.links.len(), Fork([0; MAX_WIDTH]));
    }
}
