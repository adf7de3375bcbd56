//! From masks and from ids in any order to ascending lists.

use crate::cpu::lanes::{Packing, lane_numbers, load, ones, store, store_where};
use crate::kept::LEAF;
use crate::number::dispatch;
use fearless_simd::{Level, prelude::*};
use rayon::prelude::*;

/// Leaves that one task lists.
const TASK_LEAVES: usize = 1 << 13;
/// With fewer than one object in this many visible, it pays to skip empty words.
const SPARSE: usize = 32;
/// The fewest ids that are worth another thread's pass over all of them.
const TASK_IDS: usize = 1 << 13;
/// Words, or ids, that are sifted in one go.
const TILE: usize = 512;

/// One frustum's masks among those of several.
#[derive(Clone, Copy)]
pub(crate) struct Masks<'a> {
    pub all: &'a [u16],
    pub view: usize,
    pub views: usize,
}

impl Masks<'_> {
    pub fn len(&self) -> usize {
        self.all.len() / self.views
    }

    /// Zero past the end.
    #[inline(always)]
    pub fn get(&self, leaf: usize) -> u16 {
        self.all.get(leaf * self.views + self.view).copied().unwrap_or(0)
    }

    /// Replaces `list` with the positions of the set bits.
    pub fn list(&self, level: Level, list: &mut Vec<u32>) {
        if self.len() <= TASK_LEAVES {
            list.resize(self.count(level), 0);
            return self.write(level, 0, list);
        }
        let pieces: Vec<_> =
            self.all.chunks(TASK_LEAVES * self.views).map(|all| Masks { all, ..*self }).collect();
        let counts: Vec<_> = pieces.par_iter().map(|piece| piece.count(level)).collect();
        list.resize(counts.iter().sum(), 0);
        let mut rest = &mut list[..];
        let targets: Vec<_> =
            counts.iter().filter_map(|&count| rest.split_off_mut(..count)).collect();
        let tasks = pieces.par_iter().zip(targets).enumerate();
        tasks.for_each(|(task, (piece, target))| {
            piece.write(level, (task * TASK_LEAVES * LEAF) as u32, target)
        });
    }

    /// Appends them two to a word.
    pub fn pack(&self, words: &mut Vec<u32>) {
        let word = |low: u16, high: u16| u32::from(low) | u32::from(high) << LEAF;
        let start = words.len();
        if self.views == 1 {
            words.extend(self.all.as_chunks().0.iter().map(|&[low, high]| word(low, high)));
        }
        let rest = words.len() - start..self.len().div_ceil(2);
        words.extend(rest.map(|at| word(self.get(2 * at), self.get(2 * at + 1))));
    }

    fn count(&self, level: Level) -> usize {
        if self.views == 1 {
            return dispatch!(level, _ => self.all.iter().map(|mask| mask.count_ones()).sum::<u32>())
                as usize;
        }
        dispatch!(level, _ => (0..self.len()).map(|leaf| self.get(leaf).count_ones()).sum::<u32>())
            as usize
    }

    fn write(&self, level: Level, first: u32, target: &mut [u32]) {
        if target.len() * SPARSE < self.len() * LEAF && self.len() >= 2 * TILE {
            let mut words = Vec::with_capacity(self.len().div_ceil(2).next_multiple_of(TILE));
            self.pack(&mut words);
            words.resize(words.len().next_multiple_of(TILE), 0);
            return dispatch!(level, simd => write_sparse(simd, words.as_chunks().0, first, target));
        }
        match self.views {
            // The compiler makes use of the constant.
            1 => {
                dispatch!(level, simd => Masks { view: 0, views: 1, ..*self }.write_dense(simd, first, target))
            }
            _ => dispatch!(level, simd => self.write_dense(simd, first, target)),
        }
    }

    #[inline(always)]
    fn write_dense<S: Simd>(&self, simd: S, first: u32, target: &mut [u32]) {
        let (mut ids, mut at, mut leaf) = (lane_numbers(simd) + first, 0, 0);
        while leaf < self.len() && at + LEAF <= target.len() {
            for lane in (0..LEAF).step_by(S::u32s::LEN) {
                let packing = Packing::of_bits(simd, (self.get(leaf) >> lane).into());
                store(packing.apply(ids), target, at);
                at += packing.count();
                ids += S::u32s::LEN as u32;
            }
            leaf += 1;
        }
        // Here a whole vector no longer fits.
        let rest = (leaf..self.len())
            .flat_map(|leaf| ones(self.get(leaf).into()).map(move |lane| leaf * LEAF + lane));
        target[at..].iter_mut().zip(rest).for_each(|(id, index)| *id = first + index as u32);
    }
}

#[inline(always)]
fn write_sparse<S: Simd>(simd: S, tiles: &[[u32; TILE]], first: u32, target: &mut [u32]) {
    let (mut words, mut starts, mut at) = ([0; TILE], [0; TILE], 0);
    let mut next_starts = lane_numbers(simd) * u32::BITS + first;
    for tile in tiles {
        let mut len = 0;
        for lane in (0..TILE).step_by(S::u32s::LEN) {
            let vector: S::u32s = load(simd, tile, lane);
            let packing = Packing::<S>::of(!vector.simd_eq(0));
            store(packing.apply(next_starts), &mut starts, len);
            store(packing.apply(vector), &mut words, len);
            len += packing.count();
            next_starts += S::u32s::LEN as u32 * u32::BITS;
        }
        for (&(mut word), &start) in words[..len].iter().zip(&starts) {
            // Two at a time, the second perhaps in vain, make the loop's end easy to predict.
            while word != 0 {
                let rest = word & (word - 1);
                target[at] = start + word.trailing_zeros();
                if let Some(next) = target.get_mut(at + 1) {
                    *next = start + rest.trailing_zeros();
                }
                (at, word) = (at + 1 + usize::from(rest != 0), rest & rest.wrapping_sub(1));
            }
        }
    }
}

/// Those of the open bits that are chosen, unless the choice fails for one.
#[inline]
pub(crate) fn mask_where(open: u16, is_chosen: impl Fn(usize) -> Option<bool>) -> Option<u16> {
    ones(open.into()).map(|lane| Some(u16::from(is_chosen(lane)?) << lane)).sum()
}

/// The masks of `count` objects, from lists of ids in any order. Each thread takes a range of objects.
pub(crate) fn masks_of(level: Level, lists: &[Vec<u32>], count: usize) -> Vec<u16> {
    let mut masks = vec![0; count.div_ceil(LEAF)];
    let tasks = lists.iter().map(Vec::len).sum::<usize>() / TASK_IDS;
    let size = masks.len().div_ceil(tasks.clamp(1, rayon::current_num_threads()));
    let task = |(task, masks): (usize, &mut [u16])| {
        let first = (task * size * LEAF) as u32;
        lists.iter().for_each(|ids| dispatch!(level, simd => mark(simd, ids, first, masks)));
    };
    if size == masks.len() {
        task((0, &mut masks));
    } else {
        masks.par_chunks_mut(size).enumerate().for_each(task);
    }
    masks
}

/// Sets the bits of those ids that fall in the masks, which begin at `first`.
#[inline(always)]
fn mark<S: Simd>(simd: S, ids: &[u32], first: u32, masks: &mut [u16]) {
    let (mut own, end) = ([0; TILE + LEAF], (masks.len() * LEAF) as u32);
    for tile in ids.chunks(TILE) {
        let (mut len, mut vectors) = (0, tile.chunks_exact(S::u32s::LEN));
        for vector in &mut vectors {
            let offsets = S::u32s::from_slice(simd, vector) - first;
            len += store_where::<S>(offsets, offsets.simd_lt(end), &mut own, len);
        }
        for &id in vectors.remainder() {
            own[len] = id.wrapping_sub(first);
            len += usize::from(own[len] < end);
        }
        for &offset in &own[..len] {
            masks[offset as usize / LEAF] |= 1 << (offset as usize % LEAF);
        }
    }
}
