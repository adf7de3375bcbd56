//! When a new tree is worth its cost.
//!
//! Strays that keep moving would leave a new tree too, so only those at rest count. The tree is rebuilt once
//! testing them has cost as much as that does, which is never more than twice the best choice in hindsight.

use super::store::put;

/// A stray is at rest if it has not moved during this many culls.
const REVIEW_CULLS: usize = 64;
/// Building the tree takes about as long as testing this many strays for each object.
const BUILD_COST: usize = 32;
/// With fewer than one stray at rest in this many objects, a new tree is never worth the wait.
const NEGLIGIBLE_STRAYS: usize = 256;

#[derive(Default)]
pub(super) struct Upkeep {
    pub is_manual: bool,
    /// For each stray, since the last review.
    has_moved: Vec<bool>,
    culls: usize,
    /// The tests that a new tree would have saved.
    waste: usize,
}

impl Upkeep {
    pub fn new(is_manual: bool) -> Upkeep {
        Upkeep { is_manual, ..Upkeep::default() }
    }

    #[inline]
    pub fn note_move(&mut self, stray: usize) {
        put(&mut self.has_moved, stray, &[true]);
    }

    /// Counts a cull.
    pub fn calls_for_rebuild(&mut self, objects: usize) -> bool {
        self.culls += 1;
        if !self.culls.is_multiple_of(REVIEW_CULLS) || self.is_manual {
            return false;
        }
        let resting = self.has_moved.iter().filter(|&&has_moved| !has_moved).count();
        self.has_moved.fill(false);
        self.waste += resting * REVIEW_CULLS;
        resting > objects / NEGLIGIBLE_STRAYS && self.waste > BUILD_COST * objects
    }

    pub fn bytes(&self) -> usize {
        self.has_moved.capacity()
    }
}
