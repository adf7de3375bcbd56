//! The leaves that shapes are stored in.
//!
//! A leaf is [`Stored::ROWS`] rows with a lane for each shape: its fields, its id, and its size, which
//! is NaN where no ray can hit. A *place* is a leaf's index times the width, plus a lane.

use super::{Kind, Stored};
use crate::bvh::Bounds;
use crate::kernel::triangle_sieve;
use crate::number::dispatch;
use crate::number::lane_count;
use crate::shape::{MAX_FIELDS, Triangle, fields};
use fearless_simd::{Level, prelude::*};
use rayon::prelude::*;

/// Leaves that one task fills.
const TASK_LEAVES: usize = 256;

/// The box around a leaf's shapes, and the sum of the areas of their own boxes.
pub(super) type Summary = (Bounds, f64);

/// `keys` gives a key for each of a leaf's shapes, and `shape` turns that into its id and the shape.
pub(super) fn fill<'a, T: Stored, K: 'a>(
    leaves: &mut [u32],
    level: Level,
    keys: impl Fn(usize) -> &'a [K] + Sync,
    shape: impl Fn(&K) -> (u32, T) + Sync,
) -> Vec<Summary> {
    let leaf_words = T::ROWS * lane_count(level);
    let mut summaries = vec![(Bounds::EMPTY, 0.0); leaves.len() / leaf_words];
    let tasks =
        leaves.par_chunks_mut(TASK_LEAVES * leaf_words).zip(summaries.par_chunks_mut(TASK_LEAVES));
    tasks.enumerate().for_each(|(task, (leaves, summaries))| {
        dispatch!(level, simd => {
            let keys = |index| keys(task * TASK_LEAVES + index);
            for (index, (leaf, summary)) in leaves.chunks_exact_mut(leaf_words).zip(&mut *summaries).enumerate() {
                *summary = fill_leaf(simd, leaf, keys(index), &shape);
            }
            // Right after its words were stored, a row would have to wait for them.
            if T::KIND == Kind::Triangle {
                for (index, (leaf, summary)) in leaves.chunks_exact_mut(leaf_words).zip(summaries).enumerate() {
                    *summary = measure_triangles(simd, leaf, keys(index).len());
                }
            }
        })
    });
    summaries
}

/// Triangles are left to be [measured](measure_triangles).
#[inline(always)]
fn fill_leaf<S: Simd, T: Stored, K>(
    _: S,
    leaf: &mut [u32],
    keys: &[K],
    shape: &impl Fn(&K) -> (u32, T),
) -> Summary {
    let (width, mut all, mut area) = (S::f32s::LEN, Bounds::EMPTY, 0.0);
    let leaf = &mut leaf[..T::ROWS * width];
    leaf[T::SIZE_ROW * width..].fill(f32::NAN.to_bits());
    for (lane, key) in keys[..keys.len().min(width)].iter().enumerate() {
        let (id, shape) = shape(key);
        for (row, value) in fields(&shape).iter().enumerate() {
            leaf[row * width + lane] = value.to_bits();
        }
        leaf[T::ID_ROW * width + lane] = id;
        if T::KIND != Kind::Triangle {
            let bounds = shape.bounds();
            leaf[T::SIZE_ROW * width + lane] =
                if shape.has_points() { 0.0 } else { f32::NAN }.to_bits();
            (all, area) = (all.union(bounds), area + bounds.wide_area());
        }
    }
    (all, area)
}

/// Writes their sizes too.
#[inline(always)]
fn measure_triangles<S: Simd>(simd: S, leaf: &mut [u32], count: usize) -> Summary {
    let (width, infinity) = (S::f32s::LEN, S::f32s::splat(simd, f32::INFINITY));
    let is_used = S::mask32s::from_bitmask(simd, (1 << count) - 1);
    let (mut corners, mut extents, mut all) = ([infinity; 9], [infinity; 3], [[0.0; 3]; 2]);
    for (row, lanes) in corners.iter_mut().enumerate() {
        *lanes = S::u32s::from_slice(simd, &leaf[row * width..][..width]).bitcast();
    }
    for axis in 0..3 {
        let [a, b, c] = [corners[axis], corners[3 + axis], corners[6 + axis]];
        let (low, high) =
            (is_used.select(a.min(b).min(c), infinity), is_used.select(a.max(b).max(c), -infinity));
        (all[0][axis], all[1][axis]) = (low.reduce_min(), high.reduce_max());
        extents[axis] = (high * 0.5 - low * 0.5).max(0.0);
    }
    let sizes = is_used.select(triangle_sieve::size::<S>(&corners), infinity * 0.0);
    sizes.to_bits().store_slice(&mut leaf[Triangle::SIZE_ROW * width..][..width]);
    let [x, y, z] = extents;
    (Bounds { min: all[0].into(), max: all[1].into() }, (x * y + y * z + z * x).reduce_sum().into())
}

/// Each row's word at a place, then zeros. The width is a power of two.
#[inline(always)]
pub(crate) fn lane_at<T: Stored>(
    leaves: &[u32],
    width: usize,
    place: usize,
) -> [u32; MAX_FIELDS + 2] {
    let lane = place & (width - 1);
    let words = &leaves[(place - lane) * T::ROWS + lane..][..=T::SIZE_ROW * width];
    std::array::from_fn(|row| if row < T::ROWS { words[row * width] } else { 0 })
}
