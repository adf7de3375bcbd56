//! Turns the crossings that a block has found, in any order, into a sorted list for each ray.

use super::answers::{hit_in_one_mesh, is_one_mesh, list_rays};
use super::block::Block;
use super::judging::T_MARGIN;
use super::keeping::{Found, identify};
use super::lanes::{lane_numbers, load};
use super::wavefront::{Goal, trace};
use super::{Casts, put_in_order, reference};
use crate::bvh::MAX_WIDTH;
use crate::number::dispatch;
use crate::scene::{Hit, Scene};
use fearless_simd::prelude::*;
use std::borrow::Cow;

/// [`Query::trace`](super::Query::trace) for all hits. It appends them, ray after ray, and gives each
/// ray's count.
pub(crate) fn trace_all(
    scene: &Scene,
    casts: Casts,
    counts: &mut [u32],
    hits: &mut Vec<Hit>,
) -> Option<usize> {
    let mut sorter = Sorter::default();
    trace(
        scene,
        casts,
        Goal::All,
        (counts.as_ptr().cast(), size_of::<u32>()),
        &mut |range, block, found| {
            let (casts, counts) = (casts.slice(range.clone()), &mut counts[range]);
            let by_reference =
                |ray| (ray, reference::all_hits(scene, &casts.path(ray), casts.filter(ray)));
            let unusual: Vec<_> = block.unusual().map(by_reference).collect();
            counts.copy_from_slice(&block.best_id[..counts.len()]);
            unusual.iter().for_each(|(ray, list)| counts[*ray] = list.len() as u32);
            let mut found = Cow::from(found);
            if !unusual.is_empty() {
                found.to_mut().retain(|found| !block.is_unusual(found.ray as usize));
            }

            sorter.make_room(counts);
            dispatch!(scene.level(), simd => sorter.rank(simd, &found, counts));
            let first = hits.len();
            sorter.write(scene, &found, hits);
            let hits = &mut hits[first..];
            for (ray, list) in &unusual {
                hits[sorter.starts[*ray]..][..list.len()].copy_from_slice(list);
            }
            sorter.finish(scene, casts, block, counts, hits);
        },
    )
}

#[derive(Default)]
struct Sorter {
    /// Where each ray's list starts.
    starts: Vec<usize>,
    /// Whether its list is too long for a vector, or has a `t` that is too close to another.
    is_unsorted: Vec<bool>,
    /// The `t` of each crossing, by ray and then as found.
    ts: Vec<f32>,
    /// Which crossing each hit is. The places of the reference's hits name none.
    order: Vec<u32>,
}

impl Sorter {
    fn make_room(&mut self, counts: &[u32]) {
        let mut total = 0;
        self.starts.clear();
        self.starts.extend(counts.iter().map(|&count| {
            total += count as usize;
            total - count as usize
        }));
        self.is_unsorted.clear();
        self.is_unsorted.resize(counts.len(), false);
        self.ts.resize(total + MAX_WIDTH, 0.0);
        self.order.clear();
        self.order.resize(total, u32::MAX);
    }

    /// A crossing's place is the number of its ray's others that come before it. One comparison of
    /// vectors finds that, where a sort would take branches that cannot be predicted.
    #[inline(always)]
    fn rank<S: Simd>(&mut self, simd: S, found: &[Found], counts: &[u32]) {
        let (starts, is_unsorted) =
            (&self.starts[..counts.len()], &mut self.is_unsorted[..counts.len()]);
        let (all_ts, order, lanes) = (&mut self.ts[..], &mut self.order[..], lane_numbers(simd));
        for found in found {
            all_ts[starts[found.ray as usize] + found.slot as usize] = found.t_u_v[0];
        }
        for (index, found) in (0..).zip(found) {
            let (ray, t) = (found.ray as usize, S::f32s::splat(simd, found.t_u_v[0]));
            let (start, count) = (starts[ray], counts[ray]);
            let (ts, is_listed): (S::f32s, _) = (load(simd, all_ts, start), lanes.simd_lt(count));
            let is_close = (ts - t).abs().simd_le(t.abs().mul_add(T_MARGIN, f32::MIN_POSITIVE));
            let is_before = ts.simd_lt(t) | ts.simd_eq(t) & lanes.simd_lt(found.slot);
            let [rank, close] = [
                (is_before & is_listed).to_bitmask().count_ones(),
                (is_close & is_listed).to_bitmask().count_ones(),
            ];
            let is_long = count as usize > S::f32s::LEN;
            is_unsorted[ray] |= is_long | (close > 1);
            order[start + if is_long { found.slot } else { rank } as usize] = index;
        }
    }

    /// Hits are written in a row, as their memory is seldom in the cache.
    fn write(&self, scene: &Scene, found: &[Found], hits: &mut Vec<Hit>) {
        let is_one_mesh = is_one_mesh(scene);
        hits.extend(self.order.iter().map(|&index| {
            let Some(found) = found.get(index as usize) else { return Hit::MISS };
            let mut hit = hit_in_one_mesh(found.t_u_v, found.number);
            if !is_one_mesh {
                [hit.object, hit.primitive] = identify(scene, found.number, found.instance);
            }
            hit
        }));
    }

    fn finish(
        &self,
        scene: &Scene,
        casts: Casts,
        block: &mut Block,
        counts: &[u32],
        hits: &mut [Hit],
    ) {
        for at in 0..list_rays(block, self.is_unsorted.iter().copied()) {
            let ray = block.walkers[at] as usize;
            if put_in_order(
                scene,
                &casts.path(ray),
                &mut hits[self.starts[ray]..][..counts[ray] as usize],
                T_MARGIN / 2.0,
            ) {
                block.note_unsure(ray);
            }
        }
    }
}
