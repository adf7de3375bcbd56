//! Turns a traced block into one answer for each ray.

use super::block::{Block, FRONT, NO_HIT};
use super::keeping::identify;
use super::lanes::{Stencil, load};
use super::wavefront::{Goal, trace};
use super::{Casts, Query, reference};
use crate::number::dispatch;
use crate::scene::{Filter, Hit, Kind, Scene};
use crate::shape::Path;
use fearless_simd::prelude::*;

pub(crate) struct AnyHit;
pub(crate) struct ClosestHit;
pub(crate) struct HitCount;

/// `read` answers a block's ordinary rays.
fn trace_each<Q: Query>(
    scene: &Scene,
    casts: Casts,
    goal: Goal,
    answers: &mut [Q::Answer],
    read: impl Fn(&mut Block, &mut [Q::Answer]),
) -> Option<usize> {
    trace(
        scene,
        casts,
        goal,
        (answers.as_ptr().cast(), size_of::<Q::Answer>()),
        &mut |range, block, _| {
            read(block, &mut answers[range.clone()]);
            for ray in block.unusual().map(|ray| range.start + ray) {
                answers[ray] = Q::reference(scene, &casts.path(ray), casts.filter(ray));
            }
        },
    )
}

impl Query for AnyHit {
    type Answer = bool;
    const MISS: bool = false;

    fn reference(scene: &Scene, path: &Path, filter: &Filter) -> bool {
        reference::any_hit(scene, path, filter)
    }

    fn trace(scene: &Scene, casts: Casts, answers: &mut [bool]) -> Option<usize> {
        trace_each::<Self>(scene, casts, Goal::Any, answers, |block, answers| {
            answers.iter_mut().zip(&block.best_t).for_each(|(answer, &t)| *answer = t != NO_HIT);
        })
    }
}

impl Query for HitCount {
    type Answer = u32;
    const MISS: u32 = 0;

    fn reference(scene: &Scene, path: &Path, filter: &Filter) -> u32 {
        reference::all_hits(scene, path, filter).len() as u32
    }

    fn trace(scene: &Scene, casts: Casts, counts: &mut [u32]) -> Option<usize> {
        trace_each::<Self>(scene, casts, Goal::Count, counts, |block, counts| {
            counts.copy_from_slice(&block.best_id[..counts.len()]);
        })
    }
}

impl Query for ClosestHit {
    type Answer = Hit;
    const MISS: Hit = Hit::MISS;

    fn reference(scene: &Scene, path: &Path, filter: &Filter) -> Hit {
        reference::closest_hit(scene, path, filter)
    }

    fn trace(scene: &Scene, casts: Casts, hits: &mut [Hit]) -> Option<usize> {
        trace_each::<Self>(scene, casts, Goal::Closest, hits, |block, hits| {
            dispatch!(scene.level(), simd => read_as_one_mesh(simd, block, hits));
            if !is_one_mesh(scene) {
                name_hits(scene, block, hits);
            }
        })
    }
}

/// Whether a shape's number is its position in object 0, a mesh.
pub(super) fn is_one_mesh(scene: &Scene) -> bool {
    matches!(scene.layers(), [layer] if layer.class() == Some(Kind::Triangle) && layer.members.objects == [0])
}

#[inline(always)]
pub(super) fn hit_in_one_mesh([t, u, v]: [f32; 3], number: u32) -> Hit {
    Hit { t, u, v, object: 0, primitive: number & !FRONT, front: number >= FRONT }
}

#[inline(always)]
fn read_as_one_mesh<S: Simd>(simd: S, block: &mut Block, hits: &mut [Hit]) {
    let whole = Stencil::whole(simd);
    for first in block.vectors::<S>() {
        let t: S::f32s = load(simd, &block.best_t, first);
        let misses = whole.only(!t.abs().simd_lt(NO_HIT));
        for (column, miss) in
            [(&mut block.best_t, f32::INFINITY), (&mut block.best_u, 0.0), (&mut block.best_v, 0.0)]
        {
            misses.fill(miss, column, first);
        }
        misses.put(u32::MAX.simd_into(simd), &mut block.best_id, first);
    }
    for (ray, hit) in hits.iter_mut().enumerate().take(block.len()) {
        let (number, t_u_v) =
            (block.best_id[ray], [block.best_t[ray], block.best_u[ray], block.best_v[ray]]);
        let object = if number == u32::MAX { u32::MAX } else { 0 };
        *hit = Hit {
            object,
            primitive: number & !FRONT | object,
            ..hit_in_one_mesh(t_u_v, number & !object)
        };
    }
}

fn name_hits(scene: &Scene, block: &mut Block, hits: &mut [Hit]) {
    let count = list_rays(block, hits.iter().map(Hit::is_hit));
    for ray in block.walkers[..count].iter().map(|&ray| ray as usize) {
        [hits[ray].object, hits[ray].primitive] =
            identify(scene, block.best_id[ray], block.inside.best_instance[ray]);
    }
}

/// Writes the chosen rays to the block's walkers without a branch, and returns how many there are.
#[inline(always)]
pub(super) fn list_rays(block: &mut Block, are_chosen: impl Iterator<Item = bool>) -> usize {
    let mut count = 0;
    for (ray, is_chosen) in (0..).zip(are_chosen) {
        block.walkers[count] = ray;
        count += usize::from(is_chosen);
    }
    count
}
