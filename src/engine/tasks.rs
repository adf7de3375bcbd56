//! Shares a batch out among threads.

use crate::threads::give_way;
use rayon::prelude::*;
use std::ops::{Range, RangeInclusive};

/// A task's rays: too many to be done before another thread has woken, and enough to keep its queues
/// full for most of the time.
pub(super) const TASK_RAYS: RangeInclusive<usize> = 512..=2048;
/// The same for pairs, which are far quicker, though less so with a triangle.
pub(super) const TASK_PAIRS: RangeInclusive<usize> = 16_384..=65_536;
pub(super) const TASK_TRIANGLE_PAIRS: RangeInclusive<usize> = 4096..=65_536;

/// A thread's tasks between two pauses, in which rayon takes up what other callers have brought.
const WAVE_TASKS: usize = 64;
/// A buffer grows by fewer items on one thread.
const GROWTH_ITEMS: usize = 1 << 16;

pub(super) fn task_size(count: usize, sizes: RangeInclusive<usize>) -> usize {
    (count / (4 * rayon::current_num_threads()))
        .next_multiple_of(64)
        .clamp(*sizes.start(), *sizes.end())
}

/// `task` gets the positions of its answers, and returns how many it found unsure, or `None` for an
/// invalid item.
pub(super) fn in_tasks<A: Send>(
    answers: &mut [A],
    sizes: RangeInclusive<usize>,
    task: impl Fn(Range<usize>, &mut [A]) -> Option<usize> + Sync,
) -> Option<usize> {
    if answers.len() <= *sizes.start() {
        return task(0..answers.len(), answers);
    }
    let size = task_size(answers.len(), sizes);
    in_waves(answers.chunks_mut(size).enumerate(), |(index, answers)| {
        task(shifted(0..answers.len(), index * size), answers)
    })
}

/// Sums what `work` returns for each task, unless that is `None`.
pub(super) fn in_waves<T: Send>(
    mut tasks: impl Iterator<Item = T>,
    work: impl Fn(T) -> Option<usize> + Sync,
) -> Option<usize> {
    let polite = |task| {
        give_way();
        work(task)
    };
    let mut sum = 0;
    loop {
        let wave: Vec<_> = tasks.by_ref().take(WAVE_TASKS * rayon::current_num_threads()).collect();
        if wave.is_empty() {
            return Some(sum);
        }
        sum += wave.into_par_iter().with_max_len(1).map(polite).sum::<Option<usize>>()?;
    }
}

pub(super) fn shifted(range: Range<usize>, start: usize) -> Range<usize> {
    start + range.start..start + range.end
}

/// Keeps what is there. Touching fresh memory is slow, so the threads share a large growth.
pub(crate) fn resize<T: Clone + Send>(buffer: &mut Vec<T>, len: usize, filler: T) {
    buffer.reserve(len.saturating_sub(buffer.len()));
    while let growth @ GROWTH_ITEMS.. = len.saturating_sub(buffer.len()) {
        let wave = growth.min(4 * GROWTH_ITEMS * rayon::current_num_threads());
        buffer.par_extend(rayon::iter::repeat_n(filler.clone(), wave));
    }
    buffer.resize(len, filler);
}
