//! Walks a tree once for each group of rays that run side by side, as those of a camera, a lidar or the sun do.
//!
//! Each vector of the group has a [beam](Beams), and one test of that covers a node's children or a leaf's triangles. What
//! passes is put to the rays themselves. Most crossings are proved in `f32`, so only the nearest of each ray is measured. A
//! vector that is too wide, or turns out to take too many steps, is left for the walk of single rays.

mod leaf;
mod walk;

use super::block::Block;
use super::candidates::{CAPACITY, Candidates};
use super::frame::BLOCK;
use super::group::{GROUP, NOWHERE, Run};
use super::lanes::{Stencil, load, store};
use super::wavefront::{Goal, Stage};
use crate::bvh::MAX_WIDTH;
use crate::kernel::beam::{Beams, MAX_BEAMS};
use crate::number::dispatch;
use crate::scene::{Kind, MAX_LARGE};
use crate::shape::Ray;
use bytemuck::Zeroable;
use fearless_simd::prelude::*;
use walk::Walk;

const STACK_SIZE: usize = 2048;
const OCTANTS: usize = 8;
/// After groups in a row have been given up, up to this many are not tried.
const MAX_PASSED_OVER: usize = 7;

/// Fewer candidates wait for the next group's. That leaves room for all of its large triangles, where no vector may be dropped.
const MAX_WAITING: usize = CAPACITY / 4;
const _: () = assert!(MAX_WAITING + GROUP * (MAX_LARGE + MAX_WIDTH) <= CAPACITY);

#[derive(Zeroable)]
#[repr(C, align(64))]
pub(super) struct Bundle {
    /// No hit beyond this `t` matters.
    horizon: [f32; GROUP],
    /// For the closest hit, the place and id of the proved crossing that each ray holds, and a `t` at or before it.
    places: [u32; GROUP],
    ids: [u32; GROUP],
    held: [f32; GROUP],
    /// The crossings that are proved.
    counts: [u32; GROUP],
    /// The rays' [spokes](crate::kernel::bundle_sieve::spokes).
    spokes: [[f32; GROUP]; 6],
    /// The least and the greatest of each field of each vector's rays.
    extremes: [[Ray; MAX_BEAMS]; 2],
    /// For each vector: the furthest horizon, how many more steps it may take, and its beam.
    furthest: [f32; MAX_BEAMS],
    steps: [i32; MAX_BEAMS],
    beams: Beams,
    /// The stack: links, a bit for each vector that may meet them, and a `t` at or before that.
    links: [u32; STACK_SIZE + MAX_WIDTH],
    visitors: [u32; STACK_SIZE + MAX_WIDTH],
    entries: [f32; STACK_SIZE + MAX_WIDTH],
}

impl Bundle {
    /// Notes in the block which rays it has taken through the layer.
    pub fn trace(&mut self, stage: &mut Stage, candidates: &mut Candidates) {
        stage.block.bundled.fill(0);
        let Some(geometry) = stage.geometry else { return };
        if geometry.kind != Kind::Triangle || geometry.tree.max_pending + OCTANTS > STACK_SIZE {
            return;
        }
        let scene = geometry.bounds.or_zero();
        let (mut listed, mut failures, mut next) = (0, 0, 0);
        for group in 0..stage.block.len() / GROUP {
            if group < next || stage.block.has_unusual(group) {
                continue;
            }
            let finished;
            (finished, listed) = dispatch!(stage.scene.level(), simd => {
                let walk = Walk::new(simd, self, stage, geometry, candidates, group, listed);
                if stage.goal == Goal::Closest { walk.run::<true>(&scene) } else { walk.run::<false>(&scene) }
            });
            if finished == 0 {
                next = group + 1 + MAX_PASSED_OVER.min(failures / 2);
                failures += 1;
                continue;
            }
            (stage.block.bundled[group], failures) = (finished, 0);
            self.keep(stage, group, candidates);
            if listed >= MAX_WAITING {
                candidates.decide(stage, std::mem::take(&mut listed));
            }
        }
        candidates.decide(stage, listed);
    }

    /// Hands what a group's walk has found to the block.
    fn keep(&self, stage: &mut Stage, group: usize, candidates: &mut Candidates) {
        let run = Run { group, places: &self.places };
        if stage.goal == Goal::Closest {
            if self.places != [NOWHERE; GROUP] {
                dispatch!(stage.scene.level(), simd => candidates.group.gather_held(simd, stage, run));
                candidates.group.keep_proved(stage, run);
            }
            return;
        }
        let (block, first) = (&mut *stage.block, group % (BLOCK / GROUP) * GROUP);
        dispatch!(stage.scene.level(), simd => self.keep_counts(simd, stage.goal, block, first))
    }

    #[inline(always)]
    fn keep_counts<S: Simd>(&self, simd: S, goal: Goal, block: &mut Block, first: usize) {
        let whole = Stencil::whole(simd);
        for at in (0..GROUP / S::u32s::LEN).map(|vector| vector * S::u32s::LEN) {
            let (counts, ray): (S::u32s, _) = (load(simd, &self.counts, at), first + at);
            if goal == Goal::Any {
                block.end(whole.only(counts.simd_ne(0)), ray);
            } else {
                store(
                    counts + load::<S, S::u32s>(simd, &block.best_id, ray),
                    &mut block.best_id,
                    ray,
                );
            }
        }
    }
}

#[test]
fn rays_side_by_side_walk_in_bundles_whatever_they_seek_and_with_any_filter() {
    use crate::{Filter, Scene, Side, sample};
    let scene = Scene::new([sample::terrain(16)]).unwrap();
    let rays: Vec<_> =
        (0..GROUP).map(|ray| Ray::new([ray as f32 / 256.0, 9.0, 0.1], [0.0, -1.0, 0.1])).collect();
    for filters in [&[][..], &[Filter::ALL.only(Side::Front)], &[Filter::ALL.ignoring(0, 1); GROUP]]
    {
        for goal in [Goal::Closest, Goal::Any, Goal::Count, Goal::All] {
            let (casts, mut bundled) = (super::Casts { rays: &rays, filters, is_sight: false }, 0);
            super::wavefront::trace(
                &scene,
                casts,
                goal,
                (std::ptr::null(), 0),
                &mut |_, block, _| bundled = block.bundled[0],
            );
            assert_eq!(bundled, u64::MAX);
        }
    }
}
