//! The CPU's two paths: the plain exact reference, and the vector path that is built on it.

mod answers;
mod block;
mod bundle;
mod candidates;
mod culling;
mod entering;
mod frame;
mod group;
mod judging;
mod keeping;
mod lanes;
mod large;
mod lists;
mod ordering;
mod pairs;
pub(crate) mod probing;
mod queue;
pub(crate) mod reference;
mod repeats;
mod sides;
mod sieve;
mod stacks;
mod walk;
mod wavefront;
#[cfg(target_arch = "x86_64")]
mod x86;

pub(crate) use answers::{AnyHit, ClosestHit, HitCount};
pub(crate) use culling::{Masks, cull_leaves, mask_where, masks_of, present, visible_in};
pub(crate) use lanes::{instruction_set, levels, prefetch};
pub(crate) use lists::trace_all;
pub(crate) use ordering::put_in_order;
pub(crate) use pairs::PairTest;

use crate::scene::{Filter, Scene};
use crate::shape::{Path, Ray};
use std::ops::Range;

/// Rays in a scene's own coordinates.
#[derive(Clone, Copy)]
pub(crate) struct Casts<'a> {
    pub rays: &'a [Ray],
    /// None, one for all, or one for each.
    pub filters: &'a [Filter],
    /// Each direction is the point at `t = 1`, as in [`Path::of`].
    pub is_sight: bool,
}

impl Casts<'_> {
    #[inline(always)]
    pub fn path(&self, index: usize) -> Path {
        Path::of(&self.rays[index], self.is_sight)
    }

    #[inline(always)]
    pub fn filter(&self, index: usize) -> &Filter {
        self.filters.get(index).or(self.filters.first()).unwrap_or(&Filter::ALL)
    }

    fn slice(&self, range: Range<usize>) -> Self {
        Casts { rays: &self.rays[range.clone()], filters: share(self.filters, range), ..*self }
    }
}

/// A range of a list, unless it has one item that stands for all, or none.
pub(crate) fn share<T>(items: &[T], range: Range<usize>) -> &[T] {
    if items.len() > 1 { &items[range] } else { items }
}

/// A kind of query with one answer for each ray, on both paths.
pub(crate) trait Query {
    type Answer: Copy + Send + Sync;
    const MISS: Self::Answer;

    fn reference(scene: &Scene, path: &Path, filter: &Filter) -> Self::Answer;
    /// Answers the rays on this thread. Returns how many needed the reference, or `None` if one is
    /// invalid. It is not generic, so that it is compiled here and not in each program that calls it.
    fn trace(scene: &Scene, casts: Casts, answers: &mut [Self::Answer]) -> Option<usize>;
}
