//! Rules out in `f32` all but about one shape for each ray.

use super::block::Block;
use super::frame::{Reader, Spread};
use super::lanes::{record, row};
use super::queue::Queue;
use super::walk::LOOKAHEAD;
use super::wavefront::Stage;
use crate::kernel::Rule;
use crate::scene::{Kind, Stored};
use crate::shape::{MAX_FIELDS, Path, Triangle};
use fearless_simd::prelude::*;

/// The lanes where a ray may hit a shape. A size of NaN never passes.
#[inline(always)]
pub(super) fn may_hit<S: Simd, T: Stored>(
    block: &Block,
    rays: impl Reader<S>,
    shapes: &[S::f32s; MAX_FIELDS],
    size: S::f32s,
) -> S::mask32s {
    if T::KIND == Kind::Triangle {
        return block.world.sieve(rays, rays.read(&block.behind)).sift(shapes, size, None).passes();
    }
    // The bounds allow for one rounding of the direction, which is all that a line of sight has had.
    let ([origin, head], [t_min, t_max]) = (block.world.line(rays), block.range(rays));
    let path = Path { origin, head, tail: [S::f32s::splat(size.token(), 0.0); 3], t_min, t_max };
    !T::passage::<S, S::f32s>(&path, shapes, Rule::Closed).passes.no & size.simd_eq(size)
}

/// A leaf's shapes, and their sizes.
#[inline(always)]
pub(super) fn shapes_of<S: Simd, T: Stored>(
    simd: S,
    leaves: &[u32],
    index: u32,
) -> ([S::f32s; MAX_FIELDS], S::f32s) {
    let leaf = record::<S>(leaves, T::ROWS, index);
    let size = row(simd, leaf, T::SIZE_ROW);
    let mut shapes = [size; MAX_FIELDS];
    for (index, field) in shapes.iter_mut().enumerate().take(T::FIELDS) {
        *field = row(simd, leaf, index);
    }
    (shapes, size)
}

/// Notes in the queue which shapes of its leaves pass.
#[inline(always)]
pub(super) fn sieve_leaves<S: Simd, T: Stored>(simd: S, stage: &Stage, queue: &mut Queue) {
    let (leaves, block) = (stage.room.leaves, &*stage.block);
    for at in 0..queue.len as usize {
        queue.prefetch(simd, leaves, T::ROWS, at + LOOKAHEAD);
        let (ray, index) = (queue.ray(at), queue.links[at]);
        let (shapes, size) = shapes_of::<S, T>(simd, leaves, index);
        let passes = may_hit::<S, T>(block, Spread(simd, ray), &shapes, size);
        queue.passed[at] = passes.to_bitmask() as u32;
    }
}

/// [`sieve_leaves`] for triangles that all count. What it proves is no candidate.
#[inline(always)]
pub(super) fn count_in_leaves<S: Simd>(simd: S, stage: &mut Stage, queue: &mut Queue) {
    let (leaves, block) = (stage.room.leaves, &mut *stage.block);
    for at in 0..queue.len as usize {
        queue.prefetch(simd, leaves, Triangle::ROWS, at + LOOKAHEAD);
        let (ray, (shapes, size)) =
            (queue.ray(at), shapes_of::<S, Triangle>(simd, leaves, queue.links[at]));
        let lanes = Spread(simd, ray);
        let sifted = block.world.sieve(lanes, lanes.read(&block.behind)).sift(&shapes, size, None);
        let is_hit = sifted.is_hit([lanes.read(&block.t_min), lanes.read(&block.t_max)]).yes;
        let proved = is_hit.to_bitmask() * u64::from(block.t_min[ray] >= 0.0);
        block.best_id[ray] += proved.count_ones();
        queue.passed[at] = (sifted.passes().to_bitmask() & !proved) as u32;
    }
}

/// [`sieve_leaves`] for those of instances.
#[inline(always)]
pub(super) fn sieve_inner_leaves<S: Simd>(simd: S, stage: &Stage, queue: &mut Queue) {
    let (rooms, block) = (&stage.inner_rooms[..], &*stage.block);
    for at in 0..queue.len as usize {
        if let Some(ahead) = rooms.get(queue.ray(at + LOOKAHEAD)) {
            queue.prefetch(simd, ahead.leaves, Triangle::ROWS, at + LOOKAHEAD);
        }
        let (ray, index) = (queue.ray(at), queue.links[at]);
        let (shapes, size) = shapes_of::<S, Triangle>(simd, rooms[ray].leaves, index);
        let (inside, lanes) = (&block.inside, Spread(simd, block.inside.slot_of(ray)));
        let passes = inside
            .local
            .sieve(lanes, Spread(simd, ray).read(&block.behind))
            .sift(&shapes, size, Some(lanes.read(&inside.blur)))
            .passes();
        queue.passed[at] = passes.to_bitmask() as u32;
    }
}
