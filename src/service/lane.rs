//! Runs queued batches in turn, on threads of its own.
//!
//! They are not the caller's, as all of those may be waiting for these very batches.

use super::batch::Work;
use super::query::Key;
use crate::error::Error;
use crate::threads::lock;
use std::collections::VecDeque;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

/// One turn holds this many times the largest small batch, at most.
const MAX_WEIGHT: f32 = 32.0;
/// How many of the last turns a new batch may join.
const SEARCHED_TURNS: usize = 64;

#[derive(Default)]
pub(super) struct Lane {
    state: Mutex<State>,
    pub merged: AtomicU64,
}

#[derive(Default)]
struct State {
    pool: Option<rayon::ThreadPool>,
    turns: VecDeque<Turn>,
    is_running: bool,
}

struct Turn {
    first: Box<dyn Work>,
    /// Batches of the same query, which run with the first.
    others: Vec<Box<dyn Work>>,
    /// The query, if others may join, and their weight.
    company: Option<(Key, f32)>,
}

impl Lane {
    pub fn push(
        self: &Arc<Self>,
        work: Box<dyn Work>,
        company: Option<(Key, f32)>,
        threads: usize,
    ) {
        let mut state = lock(&self.state);
        let State { pool, turns, is_running } = &mut *state;
        let builder = || {
            rayon::ThreadPoolBuilder::new()
                .num_threads(threads)
                .thread_name(|_| "secant".into())
                .build()
        };
        let pool = match pool.take().map_or_else(builder, Ok) {
            Ok(started) => pool.insert(started),
            Err(error) => {
                drop(state);
                return work.fail(Error::Threads(error.to_string()));
            }
        };
        if let Some((key, weight)) = company {
            for turn in turns.iter_mut().rev().take(SEARCHED_TURNS) {
                if let Some((other, total)) = &mut turn.company
                    && *other == key
                    && *total < MAX_WEIGHT
                {
                    *total += weight;
                    return turn.others.push(work);
                }
            }
        }
        turns.push_back(Turn { first: work, others: Vec::new(), company });
        if !std::mem::replace(is_running, true) {
            let lane = self.clone();
            pool.spawn(move || lane.run());
        }
    }

    fn run(&self) {
        let mut unfinished = None;
        loop {
            let mut state = lock(&self.state);
            state.turns.extend(unfinished.map(|first| Turn {
                first,
                others: Vec::new(),
                company: None,
            }));
            let Some(Turn { first, others, .. }) = state.turns.pop_front() else {
                return state.is_running = false;
            };
            drop(state);
            unfinished = if others.is_empty() {
                first.advance()
            } else {
                self.merged.fetch_add(1 + others.len() as u64, Ordering::Relaxed);
                first.finish_with(others);
                None
            };
        }
    }
}
