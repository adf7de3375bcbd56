use std::collections::VecDeque;
use std::sync::Arc;

/// Which objects of a set have changed, for the devices that have a copy.
#[derive(Default)]
pub(crate) struct Changes {
    /// What the copies are kept under.
    pub identity: Arc<()>,
    /// How many times the tree has been built.
    pub builds: u64,
    latest: VecDeque<u32>,
    total: u64,
}

impl Changes {
    /// Only as many are remembered as are cheaper to send than the whole set.
    pub(super) fn note(&mut self, id: u32, object_count: usize) {
        self.total += 1;
        if Arc::weak_count(&self.identity) == 0 {
            return self.latest.clear();
        }
        if self.latest.len() > object_count / 2 {
            self.latest.pop_front();
        }
        self.latest.push_back(id);
    }

    pub fn total(&self) -> u64 {
        self.total
    }

    /// The objects that have changed since there was this [total](Self::total), if they are remembered.
    pub fn since(&self, total: u64) -> Option<Vec<u32>> {
        let first = self.latest.len().checked_sub(usize::try_from(self.total - total).ok()?)?;
        let mut ids: Vec<_> = self.latest.range(first..).copied().collect();
        ids.sort_unstable();
        ids.dedup();
        Some(ids)
    }

    pub(super) fn bytes(&self) -> usize {
        self.latest.capacity() * size_of::<u32>()
    }
}
