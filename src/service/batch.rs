//! One submitted batch: run a slice at a time, or whole and together with others.

use super::budget::Room;
use super::pending::Promise;
use super::{Answers, Query};
use crate::engine::Engine;
use crate::error::{Error, Result};
use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

/// What a large batch runs for before the next has its turn, and before it notices that it is cancelled.
const SLICE_TIME: Duration = Duration::from_millis(30);

/// A [`Batch`] of any types.
pub(super) trait Work: Any + Send {
    /// Runs the next slice, and returns the batch if there are more.
    fn advance(self: Box<Self>) -> Option<Box<dyn Work>>;
    /// Runs it as one with others of the same query.
    fn finish_with(self: Box<Self>, others: Vec<Box<dyn Work>>);
    fn fail(self: Box<Self>, error: Error);
}

pub(super) struct Batch<I, A> {
    engine: Engine,
    query: Query<I, A>,
    items: Box<dyn AsRef<[I]> + Send>,
    answers: A,
    slice_items: usize,
    promise: Promise<A>,
    _room: Room,
}

impl<I: Clone + Send + 'static, A: Answers> Batch<I, A> {
    pub fn new(
        engine: Engine,
        query: Query<I, A>,
        items: Box<dyn AsRef<[I]> + Send>,
        promise: Promise<A>,
        room: Room,
    ) -> Self {
        let slice_items = query.small_items.max(1);
        Batch { engine, query, items, answers: A::default(), slice_items, promise, _room: room }
    }

    fn items(&self) -> &[I] {
        (*self.items).as_ref()
    }

    /// Returns whether that was the last.
    fn run_slice(&mut self) -> Result<bool> {
        let (items, first) = ((*self.items).as_ref(), self.answers.count());
        if first == 0 && items.len() > self.slice_items {
            self.answers.make_room(items.len())?;
            self.query.announce(&self.engine, items.len())?;
        }
        let (slice, start) =
            (&items[first..items.len().min(first + self.slice_items)], Instant::now());
        self.query
            .ask(&self.engine, slice, &mut self.answers)
            .map_err(|error| error.after(first))?;
        let growth = SLICE_TIME.div_duration_f64(start.elapsed()).min(4.0);
        self.slice_items =
            ((slice.len() as f64 * growth) as usize).max(self.query.small_items).max(1);
        self.promise.note_done(self.answers.count());
        Ok(self.answers.count() == items.len())
    }

    /// All that it holds is free by the time that its caller hears.
    fn finish(self: Box<Self>, outcome: std::thread::Result<Result<A>>) {
        let promise = { self }.promise;
        promise.keep(outcome);
    }
}

impl<I: Clone + Send + 'static, A: Answers> Work for Batch<I, A> {
    fn advance(mut self: Box<Self>) -> Option<Box<dyn Work>> {
        if self.promise.is_cancelled() {
            return None;
        }
        match catch_unwind(AssertUnwindSafe(|| self.run_slice())) {
            Ok(Ok(false)) => return Some(self),
            outcome => {
                let answers = std::mem::take(&mut self.answers);
                self.finish(outcome.map(|outcome| outcome.map(|_| answers)));
            }
        }
        None
    }

    fn finish_with(self: Box<Self>, others: Vec<Box<dyn Work>>) {
        let alike = |other: Box<dyn Work>| {
            (other as Box<dyn Any>).downcast().expect("a query has one type")
        };
        let mut batches: Vec<Box<Self>> =
            [self].into_iter().chain(others.into_iter().map(alike)).collect();
        batches.retain(|batch| !batch.promise.is_cancelled());
        let mut answers = A::default();
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            let items = batches.iter().map(|batch| batch.items()).collect::<Vec<_>>().concat();
            batches.first().map(|first| first.query.ask(&first.engine, &items, &mut answers))
        }));
        for batch in batches.into_iter().rev() {
            if let Ok(Some(Ok(()))) = outcome {
                let own = answers.split_off(answers.count() - batch.items().len());
                batch.finish(Ok(Ok(own)));
            } else {
                // Only the batch that is to blame should fail. Each is small, and so one slice.
                batch.advance();
            }
        }
    }

    fn fail(self: Box<Self>, error: Error) {
        self.finish(Ok(Err(error)));
    }
}
