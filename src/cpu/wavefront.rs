//! Traces a block of rays through a scene on one thread, a layer at a time.

use super::Casts;
use super::block::Block;
use super::bundle::Bundle;
use super::candidates::Candidates;
use super::frame::BLOCK;
use super::keeping::Found;
use super::large::Large;
use super::repeats::Met;
use super::walk::Walk;
use crate::kernel::Rule;
use crate::number::dispatch;
use crate::scene::{Body, Geometry, Kind, Layer, Scene};
use bytemuck::Zeroable;
use std::cell::RefCell;
use std::ops::Range;

/// What a walk looks for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Goal {
    /// Children are taken nearest first, and a hit hides what lies behind it.
    Closest,
    Any,
    Count,
    All,
}

impl Goal {
    #[inline(always)]
    pub fn is_measured(self) -> bool {
        matches!(self, Goal::Closest | Goal::All)
    }

    #[inline(always)]
    pub fn rule(self) -> Rule {
        if matches!(self, Goal::Count | Goal::All) { Rule::Nudged } else { Rule::Closed }
    }
}

/// The tree that a ray is in.
#[derive(Clone, Copy, Default)]
pub(super) struct Room<'a> {
    pub nodes: &'a [u32],
    pub leaves: &'a [u32],
}

impl<'a> Room<'a> {
    #[inline(always)]
    pub fn of(geometry: &'a Geometry) -> Self {
        Room { nodes: &geometry.tree.words, leaves: &geometry.leaves }
    }
}

/// One block's way through one layer.
pub(super) struct Stage<'a, 'b> {
    pub scene: &'a Scene,
    pub layer: &'a Layer,
    pub goal: Goal,
    pub casts: Casts<'a>,
    /// Where the block's answers go, and the size of each, so that their memory can be asked for early.
    pub answers: (*const u8, usize),
    /// Whether some surface may be hidden from some ray.
    pub is_filtered: bool,
    /// The shapes of a layer that has those, in the tree that is being walked.
    pub geometry: Option<&'a Geometry>,
    /// The layer's own tree.
    pub room: Room<'a>,
    /// In a layer of instances, the tree of the one that each ray has entered last.
    pub inner_rooms: &'b mut Vec<Room<'a>>,
    pub block: &'b mut Block,
    pub found: &'b mut Vec<Found>,
    /// Where each crossing counts, and the tree may lead to it twice.
    pub met: Option<&'b mut Met>,
}

impl Stage<'_, '_> {
    /// Then a crossing that a sieve proves needs nothing more.
    #[inline(always)]
    pub fn counts_every_triangle(&self) -> bool {
        self.goal == Goal::Count && !self.is_filtered && self.layer.class() == Some(Kind::Triangle)
    }

    /// Returns whether the layer has one. It has the same large shapes.
    fn use_second_tree(&mut self) -> bool {
        let Some(geometry) = self.geometry.and_then(Geometry::second) else { return false };
        (self.geometry, self.room) = (Some(geometry), Room::of(geometry));
        true
    }
}

#[derive(Zeroable)]
struct Workspace {
    block: Block,
    bundle: Bundle,
    candidates: Candidates,
    large: Large,
    met: Met,
    walk: Walk,
}

/// Takes a finished block, with its rays' range and the crossings that [`Goal::All`] has found. It is to
/// ask the reference about the block's unusual rays.
type Answer<'a> = dyn FnMut(Range<usize>, &mut Block, &[Found]) + 'a;

/// Returns how many rays were unsure, or `None` if one is invalid.
pub(super) fn trace(
    scene: &Scene,
    casts: Casts,
    goal: Goal,
    (answers, answer_bytes): (*const u8, usize),
    answer: &mut Answer,
) -> Option<usize> {
    thread_local! {
        static WORKSPACE: RefCell<(Box<Workspace>, Vec<Found>)> = RefCell::new((bytemuck::zeroed_box(), Vec::new()));
    }
    WORKSPACE.with_borrow_mut(|(workspace, found)| {
        let Workspace { block, bundle, candidates, large, met, walk } = &mut **workspace;
        let (bounds, inner_rooms) = (scene.bounds().unwrap_or(Zeroable::zeroed()), &mut Vec::new());
        let mut unsure = 0;
        for first in (0..casts.rays.len()).step_by(BLOCK) {
            let range = first..casts.rays.len().min(first + BLOCK);
            let casts = casts.slice(range.clone());
            dispatch!(scene.level(), simd => block.start(simd, casts, &bounds));
            found.clear();
            if goal.rule() == Rule::Nudged {
                block.best_id[..range.len()].fill(0);
            }
            for layer in scene.layers() {
                let (room, geometry) = match &layer.body {
                    Body::Shapes(geometry) => (Room::of(geometry), Some(&**geometry)),
                    Body::Instances(all) => (Room { nodes: &all.tree.words, leaves: &[] }, None),
                };
                let stage = &mut Stage {
                    scene,
                    layer,
                    goal,
                    casts,
                    answers: (answers.wrapping_add(first * answer_bytes), answer_bytes),
                    is_filtered: layer.hides_some || !casts.filters.is_empty(),
                    geometry,
                    room,
                    inner_rooms,
                    block,
                    found,
                    met: None,
                };
                if goal.rule() == Rule::Closed {
                    stage.use_second_tree();
                }
                bundle.trace(stage, candidates);
                if dispatch!(scene.level(), simd => stage.block.prepare_singles(simd, &bounds)) {
                    large.test(stage, candidates);
                    // A bundle counts crossings as it proves them, and could not tell one that it has met before.
                    if goal.rule() == Rule::Nudged && stage.use_second_tree() {
                        met.start(range.len());
                        stage.met = Some(met);
                    }
                    walk.run(stage, candidates);
                }
            }
            for ray in block.unusual().collect::<Vec<_>>() {
                let path = casts.path(ray);
                // A line of sight may have no length.
                if !path.is_valid() || path.head == path.tail && !casts.is_sight {
                    return None;
                }
                if !path.is_empty() {
                    block.note_unsure(ray);
                }
            }
            answer(range, block, found);
            unsure += block.unsure_count();
        }
        found.clear();
        found.shrink_to(64 * BLOCK);
        Some(unsure)
    })
}
