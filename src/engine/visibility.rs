//! The two forms of culling's answer.

use crate::cpu::Masks;
use fearless_simd::Level;

/// What culling can write for one frustum: an ascending `Vec<u32>` of indices, or a [`BitMask`].
pub trait Visibility: Send + Sync + sealed::Filled {}

impl Visibility for Vec<u32> {}
impl Visibility for BitMask {}

/// A bit for each object, which is set if it is visible.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct BitMask {
    words: Vec<u32>,
    len: usize,
}

impl BitMask {
    /// The number of objects, visible or not.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no objects.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Whether this object is visible. One that does not exist is not.
    pub fn contains(&self, index: usize) -> bool {
        self.words.get(index / 32).is_some_and(|word| word >> (index % 32) & 1 != 0)
    }

    /// The number of visible objects.
    pub fn count_visible(&self) -> usize {
        self.words.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// The bits, from the lowest of the first word on, as on a device. Those past the end are zero.
    pub fn words(&self) -> &[u32] {
        &self.words
    }
}

pub(super) mod sealed {
    use super::*;

    /// What a pass has found for one frustum.
    pub struct Found<'a>(pub(in crate::engine) Finding<'a>);

    pub(in crate::engine) enum Finding<'a> {
        Masks(Masks<'a>),
        /// Ascending.
        Ids(Vec<u32>),
    }

    pub trait Filled {
        fn fill(&mut self, level: Level, objects: usize, found: Found);
        fn has(&self, index: usize) -> bool;
    }

    impl Filled for Vec<u32> {
        fn fill(&mut self, level: Level, _: usize, found: Found) {
            match found.0 {
                Finding::Masks(masks) => masks.list(level, self),
                Finding::Ids(ids) => ids.clone_into(self),
            }
        }

        fn has(&self, index: usize) -> bool {
            self.binary_search(&(index as u32)).is_ok()
        }
    }

    impl Filled for BitMask {
        fn fill(&mut self, _: Level, objects: usize, found: Found) {
            self.len = objects;
            self.words.clear();
            match found.0 {
                Finding::Masks(masks) => masks.pack(&mut self.words),
                Finding::Ids(ids) => {
                    self.words.resize(objects.div_ceil(32), 0);
                    ids.iter().for_each(|&id| self.words[id as usize / 32] |= 1 << (id % 32));
                }
            }
        }

        fn has(&self, index: usize) -> bool {
            self.contains(index)
        }
    }
}
