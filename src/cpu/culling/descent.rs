//! Culls a kept set from the top of its tree down.

use super::body::Body;
use super::{LOOKAHEAD, cull_leaves, lanes_of};
use crate::cpu::lanes::ones;
use crate::cpu::lanes::{load, prefetch, store_where};
use crate::frustum::{Frustum, View};
use crate::kept::{CullSet, LEAF, UNLISTED};
use crate::number::dispatch;
use crate::shape::{Aabb, Form};
use fearless_simd::{Level, prelude::*};
use rayon::prelude::*;

/// Leaves on the frustum's boundary, or leaves of strays, in one task.
const TASK_LEAVES: usize = 512;

/// Lists of the objects that a frustum keeps, in no order, and how many needed the reference.
pub(crate) fn visible_in(level: Level, frustum: &Frustum, set: &CullSet) -> (Vec<Vec<u32>>, usize) {
    let [inside, crossed] =
        dispatch!(level, simd => descend(simd, frustum.rounded(), set.levels()));
    let tasks = crossed
        .len()
        .max(inside.len() / 4)
        .max(set.strays().len() / LEAF)
        .div_ceil(TASK_LEAVES)
        .max(1);
    let task = |task: usize| {
        let [inside, crossed, strays] = [&inside[..], &crossed[..], set.strays()]
            .map(|all| &all[task * all.len() / tasks..(task + 1) * all.len() / tasks]);
        let (mut ids, mut masks) = (Vec::new(), vec![0; crossed.len()]);
        let mut unsure =
            cull_leaves(level, std::slice::from_ref(frustum), &set.by_slot(), crossed, &mut masks);
        dispatch!(level, simd => {
            append_ids(simd, set.ids(), inside, &[], &mut ids);
            append_ids(simd, set.ids(), crossed, &masks, &mut ids);
        });
        if !strays.is_empty() {
            let (mut owners, copies) = set.gather(strays);
            let leaves: Vec<_> = (0..owners.len().div_ceil(LEAF) as u32).collect();
            masks.resize(leaves.len(), 0);
            owners.resize(leaves.len() * LEAF, UNLISTED);
            let more = cull_leaves(
                level,
                std::slice::from_ref(frustum),
                &copies.bounds(),
                &leaves,
                &mut masks,
            );
            unsure = unsure.zip(more).map(|(some, more)| some + more);
            dispatch!(level, simd => append_ids(simd, &owners, &leaves, &masks, &mut ids));
        }
        (ids, unsure.expect("a set holds valid objects"))
    };
    if tasks == 1 {
        let (ids, unsure) = task(0);
        return (vec![ids], unsure);
    }
    let (pieces, unsure): (Vec<_>, Vec<_>) = (0..tasks).into_par_iter().map(task).unzip();
    (pieces, unsure.iter().sum())
}

/// The leaves that lie wholly inside, and in ascending order those that may cross the boundary.
#[inline(always)]
fn descend<S: Simd>(simd: S, view: &View, levels: &[Vec<[Aabb; LEAF]>]) -> [Vec<u32>; 2] {
    let (mut inside, mut crossed) = (Vec::new(), vec![0; levels.len().min(1)]);
    for (height, nodes) in levels.iter().enumerate().rev() {
        let parents = std::mem::take(&mut crossed);
        let (span, leaf_count) = (LEAF.pow(height as u32), levels[0].len() * LEAF);
        for (at, &parent) in parents.iter().enumerate() {
            prefetch(nodes, 1, parents[(at + LOOKAHEAD).min(parents.len() - 1)] as usize);
            for first in (0..LEAF).step_by(S::f32s::LEN) {
                let children = bytemuck::cast_slice(&nodes[parent as usize][first..]);
                let body = Body::<S, { Form::Box.fields() }, false>::load(simd, children, &[]);
                let (is_inside, is_outside) =
                    (body.is_inside(view), body.is_kept::<false>(view).no);
                let first = parent as usize * LEAF + first;
                for child in ones(is_inside.to_bitmask()).map(|lane| first + lane) {
                    inside
                        .extend((child * span) as u32..((child + 1) * span).min(leaf_count) as u32);
                }
                crossed.extend(
                    ones((!(is_inside | is_outside)).to_bitmask())
                        .map(|lane| (first + lane) as u32),
                );
            }
        }
    }
    [inside, crossed]
}

/// Appends the listed ids of some leaves: those in each one's mask, or without masks all.
#[inline(always)]
fn append_ids<S: Simd>(
    simd: S,
    all_ids: &[u32],
    leaves: &[u32],
    masks: &[u16],
    ids: &mut Vec<u32>,
) {
    let mut len = ids.len();
    ids.resize(len + leaves.len() * LEAF, 0);
    for (at, &leaf) in leaves.iter().enumerate() {
        prefetch(all_ids, LEAF, leaves[(at + 2 * LOOKAHEAD).min(leaves.len() - 1)] as usize);
        let Some(leaf_ids) = all_ids.get(leaf as usize * LEAF..(leaf as usize + 1) * LEAF) else {
            continue;
        };
        let mask = masks.get(at).copied().unwrap_or(u16::MAX);
        for first in (0..LEAF).step_by(S::u32s::LEN) {
            let vector: S::u32s = load(simd, leaf_ids, first);
            len += store_where::<S>(
                vector,
                lanes_of(simd, mask >> first) & vector.simd_lt(UNLISTED),
                ids,
                len,
            );
        }
    }
    ids.truncate(len);
}
