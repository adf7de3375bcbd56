//! Culling in `f32`, a vector of objects at a time. The few that stay unsure go to the reference.
//!
//! Objects come in *leaves* of 16 that follow each other. The answer for a leaf and a frustum is a mask.

mod body;
mod descent;
mod masks;

pub(crate) use descent::visible_in;
pub(crate) use masks::{Masks, mask_where, masks_of};

use super::lanes::prefetch;
use crate::frustum::{Frustum, MAX_FRUSTUMS, View};
use crate::kept::LEAF;
use crate::number::dispatch;
use crate::shape::{Bounds, Form};
use body::Body;
use fearless_simd::{Level, prelude::*};

/// Masks that are found before their unsure objects are settled.
const TILE: usize = 8 * MAX_FRUSTUMS;
/// How many leaves ahead the inputs are prefetched.
const LOOKAHEAD: usize = 16;
const MATRIX_FIELDS: usize = 16;

/// Writes a mask for each frustum, leaf after leaf. Returns how many tests needed the reference, or
/// `None` if an object is invalid.
pub(crate) fn cull_leaves(
    level: Level,
    frustums: &[Frustum],
    bounds: &Bounds,
    leaves: &[u32],
    masks: &mut [u16],
) -> Option<usize> {
    macro_rules! cull_as {
        ($fields:literal, $is_placed:literal) => {
            dispatch!(level, simd => cull::<_, $fields, $is_placed>(simd, frustums, bounds, leaves, masks))
        };
    }
    match (bounds.form, bounds.matrices) {
        (Form::Point, None) => cull_as!(3, false),
        (Form::Point, Some(_)) => cull_as!(3, true),
        (Form::Sphere, None) => cull_as!(4, false),
        (Form::Sphere, Some(_)) => cull_as!(4, true),
        (Form::Box, None) => cull_as!(6, false),
        (Form::Box, Some(_)) => cull_as!(6, true),
    }
}

/// A list of records, read a leaf at a time.
struct Records<'a, const FIELDS: usize> {
    leaves: &'a [[[u32; FIELDS]; LEAF]],
    /// The last leaf, filled up with its last record. For a list of one that is every leaf.
    rest: [[u32; FIELDS]; LEAF],
}

impl<'a, const FIELDS: usize> Records<'a, FIELDS> {
    #[inline]
    fn new(words: &'a [u32]) -> Self {
        let (leaves, rest) = words.as_chunks().0.as_chunks();
        let mut padded = [rest.last().copied().unwrap_or([0; FIELDS]); LEAF];
        padded[..rest.len()].copy_from_slice(rest);
        Records { leaves, rest: padded }
    }

    #[inline(always)]
    fn words(&self, leaf: u32, first: usize) -> &[u32] {
        self.leaves.get(leaf as usize).unwrap_or(&self.rest)[first..].as_flattened()
    }
}

#[inline(always)]
fn cull<S: Simd, const FIELDS: usize, const IS_PLACED: bool>(
    simd: S,
    frustums: &[Frustum],
    bounds: &Bounds,
    leaves: &[u32],
    masks: &mut [u16],
) -> Option<usize> {
    let values = Records::<FIELDS>::new(bytemuck::cast_slice(bounds.values));
    let matrices =
        Records::<MATRIX_FIELDS>::new(bytemuck::cast_slice(bounds.matrices.unwrap_or_default()));
    let (views, count, mut unsure, mut open) =
        (frustums.len(), bounds.count().ok()?, 0, [0u16; TILE]);
    // If the compiler sees the padded leaf, it chooses between that and the list for each load anew.
    let (tile_leaves, lists) = (TILE / views, std::hint::black_box((&values, &matrices)));
    for (tile, masks) in masks.chunks_mut(tile_leaves * views).enumerate() {
        let leaves = &leaves[tile * tile_leaves..];
        // With a copy of the only frustum, its planes stay in registers.
        let any_open = match frustums {
            [only] if !only.is_tight() => {
                let view = only.rounded().loose();
                sweep::<S, FIELDS, IS_PLACED>(
                    simd,
                    std::iter::once(&view),
                    lists,
                    leaves,
                    masks,
                    &mut open,
                )
            }
            _ => {
                let views = frustums.iter().map(Frustum::rounded);
                sweep::<S, FIELDS, IS_PLACED>(simd, views, lists, leaves, masks, &mut open)
            }
        };
        for at in 0..if any_open { masks.len() } else { 0 } {
            if open[at] == 0 {
                continue;
            }
            let (leaf, frustum) = (leaves[at / views], &frustums[at % views]);
            for first in (0..LEAF).step_by(S::f32s::LEN).filter(|_| frustum.is_tight()) {
                let body = Body::<S, FIELDS, IS_PLACED>::load(
                    simd,
                    values.words(leaf, first),
                    matrices.words(leaf, first),
                );
                let chosen = lanes_of(simd, open[at] >> first);
                let meets = body.meets(frustum.rounded(), chosen);
                masks[at] |= ((meets.yes & chosen).to_bitmask() as u16) << first;
                open[at] &= !(((meets.yes | meets.no).to_bitmask() as u16) << first);
            }
            let open = open[at] & present(leaf, count);
            masks[at] |= settle(frustum, bounds, leaf as usize * LEAF, open)?;
            unsure += open.count_ones() as usize;
        }
    }
    // Only the last leaf can be short, as they ascend.
    if let Some(&last) = leaves.last() {
        masks[(leaves.len() - 1) * views..]
            .iter_mut()
            .for_each(|mask| *mask &= present(last, count));
    }
    Some(unsure)
}

/// Fills the masks from the first leaves, and says whether any object is left open. It calls nothing, so its
/// values stay in registers.
#[inline(always)]
fn sweep<'a, S: Simd, const FIELDS: usize, const IS_PLACED: bool>(
    simd: S,
    views: impl ExactSizeIterator<Item = &'a View> + Clone,
    (values, matrices): (&Records<FIELDS>, &Records<MATRIX_FIELDS>),
    leaves: &[u32],
    masks: &mut [u16],
    open: &mut [u16],
) -> bool {
    let mut any_open = 0;
    let count = masks.len() / views.len();
    for (at, &leaf) in leaves[..count].iter().enumerate() {
        let ahead =
            leaves.get(at + LOOKAHEAD).map_or(leaf as usize + LOOKAHEAD, |&leaf| leaf as usize);
        prefetch(values.leaves, 1, ahead);
        if IS_PLACED {
            prefetch(matrices.leaves, 1, ahead);
        }
        for first in (0..LEAF).step_by(S::f32s::LEN) {
            let body = Body::<S, FIELDS, IS_PLACED>::load(
                simd,
                values.words(leaf, first),
                matrices.words(leaf, first),
            );
            for (index, view) in views.clone().enumerate() {
                let place = at * views.len() + index;
                let (mask, open) = (&mut masks[place], &mut open[place]);
                let kept = if view.is_tight != 0 {
                    body.is_kept::<true>(view)
                } else {
                    body.is_kept::<false>(view)
                };
                let earlier = if first == 0 { [0; 2] } else { [*mask, *open] };
                *mask = earlier[0] | (kept.yes.to_bitmask() as u16) << first;
                *open = earlier[1] | ((!(kept.yes | kept.no)).to_bitmask() as u16) << first;
                any_open |= *open;
            }
        }
    }
    any_open != 0
}

/// The objects of a leaf that exist.
#[inline]
pub(crate) fn present(leaf: u32, count: usize) -> u16 {
    ((1u32 << (count - leaf as usize * LEAF).min(LEAF)) - 1) as u16
}

#[inline(always)]
fn lanes_of<S: Simd>(simd: S, bits: u16) -> S::mask32s {
    S::mask32s::from_bitmask(simd, bits.into())
}

/// Which of the open objects from `first` on are kept, unless one is invalid.
#[inline(never)]
fn settle(frustum: &Frustum, bounds: &Bounds, first: usize, open: u16) -> Option<u16> {
    mask_where(open, |lane| frustum.keeps_if_valid(bounds, first + lane))
}
