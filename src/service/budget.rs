//! The bytes that queued batches may hold.
//!
//! Small batches may hold a quarter of them. Large ones are let in while they hold under a half, and each is at most
//! a quarter. One larger still has a seat of its own, or it would keep the others out for as long as it runs.

use crate::threads::lock;
use std::sync::{Arc, Mutex};
use std::task::Waker;

#[derive(Clone, Copy)]
pub(super) enum Class {
    Small,
    Large,
    Oversize,
}

pub(super) struct Budget {
    limit: usize,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// By class.
    used: [usize; 3],
    waiting: [Vec<Waker>; 3],
}

/// A batch's bytes, which are free again when this is dropped.
pub(super) struct Room {
    budget: Arc<Budget>,
    class: Class,
    bytes: usize,
}

impl Budget {
    pub fn new(limit: usize) -> Arc<Budget> {
        Arc::new(Budget { limit, state: Mutex::default() })
    }

    pub fn used(&self) -> usize {
        lock(&self.state).used.into_iter().fold(0, usize::saturating_add)
    }

    /// Without room, the waker is woken when there may be some.
    pub fn take(
        self: &Arc<Self>,
        bytes: usize,
        class: Class,
        waker: Option<&Waker>,
    ) -> Option<Room> {
        let class = if bytes > self.limit / 4 { Class::Oversize } else { class };
        let state = &mut *lock(&self.state);
        let (used, waiting) = (&mut state.used[class as usize], &mut state.waiting[class as usize]);
        let fits = match class {
            Class::Small => *used + bytes <= self.limit / 4,
            Class::Large => *used < self.limit / 2,
            Class::Oversize => *used == 0,
        };
        if !fits {
            let is_new = |waker: &&Waker| waiting.last().is_none_or(|last| !last.will_wake(waker));
            waiting.extend(waker.filter(is_new).cloned());
            return None;
        }
        *used += bytes;
        Some(Room { budget: self.clone(), class, bytes })
    }
}

impl Drop for Room {
    fn drop(&mut self) {
        let mut state = lock(&self.budget.state);
        state.used[self.class as usize] -= self.bytes;
        let waiting = std::mem::take(&mut state.waiting[self.class as usize]);
        drop(state);
        waiting.into_iter().for_each(Waker::wake);
    }
}
