//! The lists that a query's answers come in, and how they are joined and parted.

use crate::engine::HitList;
use crate::error::{Error, Result};

/// One answer for each item of a batch: a `Vec`, or a [`HitList`].
pub trait Answers: Default + Send + 'static + sealed::List {
    /// One item's answer.
    type Answer;

    /// Each item's answer.
    fn into_each(self) -> impl Iterator<Item = Self::Answer>;
}

pub(super) mod sealed {
    pub trait List {
        /// What one answer takes, at least.
        const BYTES: usize;

        fn count(&self) -> usize;
        fn make_room(&mut self, count: usize) -> crate::Result<()>;
        fn append(&mut self, later: Self);
        fn split_off(&mut self, at: usize) -> Self;
    }
}

impl<T: Send + 'static> Answers for Vec<T> {
    type Answer = T;

    fn into_each(self) -> impl Iterator<Item = T> {
        self.into_iter()
    }
}

impl<T> sealed::List for Vec<T> {
    const BYTES: usize = size_of::<T>();

    fn count(&self) -> usize {
        self.len()
    }

    fn make_room(&mut self, count: usize) -> Result<()> {
        self.try_reserve_exact(count).map_err(|_| Error::OutOfMemory { what: "answers", count })
    }

    fn append(&mut self, later: Self) {
        self.extend(later);
    }

    fn split_off(&mut self, at: usize) -> Self {
        self.drain(at..).collect()
    }
}

impl<T: Clone + Send + 'static> Answers for HitList<T> {
    type Answer = Vec<T>;

    fn into_each(self) -> impl Iterator<Item = Vec<T>> {
        (0..self.query_count()).map(move |query| self[query].to_vec())
    }
}

impl<T> sealed::List for HitList<T> {
    const BYTES: usize = size_of::<usize>() + size_of::<T>();

    fn count(&self) -> usize {
        self.query_count()
    }

    fn make_room(&mut self, count: usize) -> Result<()> {
        self.offsets.make_room(count)
    }

    fn append(&mut self, later: Self) {
        let start = self.hits.len();
        self.offsets.extend(later.offsets[1..].iter().map(|offset| start + offset));
        self.hits.extend(later.hits);
    }

    fn split_off(&mut self, at: usize) -> Self {
        let start = self.offsets[at];
        let offsets = self.offsets[at..].iter().map(|offset| offset - start).collect();
        self.offsets.truncate(at + 1);
        HitList { offsets, hits: self.hits.drain(start..).collect() }
    }
}
