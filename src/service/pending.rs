//! The two ends of a submitted batch's answer.

use crate::error::{Error, Result};
use crate::threads::{Urgency, lock};
use std::pin::Pin;
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::task::{Context, Poll, Waker};
use std::time::Duration;

/// A batch that has been [submitted](crate::Engine::submit). It is a future of the answers, on any executor.
///
/// Dropping it cancels the batch.
#[must_use = "dropping it cancels the batch"]
pub struct Pending<A>(Arc<Shared<A>>);

/// How far a batch has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    /// The items that have their answers.
    pub done: usize,
    /// All of its items.
    pub total: usize,
}

pub(super) struct Promise<A>(Arc<Shared<A>>);

struct Shared<A> {
    state: Mutex<State<A>>,
    finished: Condvar,
    /// For a small batch. It lasts until the caller has woken too.
    _urgency: Option<Urgency>,
}

struct State<A> {
    progress: Progress,
    is_finished: bool,
    /// Until it is taken. A panic in a query's own function is passed on.
    outcome: Option<std::thread::Result<Result<A>>>,
    waker: Option<Waker>,
}

impl<A> Shared<A> {
    /// The first outcome stands.
    fn finish(&self, outcome: std::thread::Result<Result<A>>) {
        let mut state = lock(&self.state);
        if std::mem::replace(&mut state.is_finished, true) {
            return;
        }
        if let Ok(Ok(_)) = outcome {
            state.progress.done = state.progress.total;
        }
        state.outcome = Some(outcome);
        let waker = state.waker.take();
        drop(state);
        self.finished.notify_all();
        waker.into_iter().for_each(Waker::wake);
    }
}

impl<A> Pending<A> {
    pub(super) fn new(total: usize, is_small: bool) -> (Pending<A>, Promise<A>) {
        let state = State {
            progress: Progress { done: 0, total },
            is_finished: false,
            outcome: None,
            waker: None,
        };
        let shared = Arc::new(Shared {
            state: Mutex::new(state),
            finished: Condvar::new(),
            _urgency: is_small.then(Urgency::new),
        });
        (Pending(shared.clone()), Promise(shared))
    }

    /// Blocks until the answers are there.
    pub fn wait(self) -> Result<A> {
        pollster::block_on(self)
    }

    /// Whether [`Self::wait`] would return at once.
    pub fn is_finished(&self) -> bool {
        lock(&self.0.state).is_finished
    }

    /// Blocks until it [is finished](Self::is_finished), or for this long, and says whether it is.
    pub fn finishes_within(&self, timeout: Duration) -> bool {
        let waited = self
            .0
            .finished
            .wait_timeout_while(lock(&self.0.state), timeout, |state| !state.is_finished);
        waited.unwrap_or_else(PoisonError::into_inner).0.is_finished
    }

    /// How far it has come.
    pub fn progress(&self) -> Progress {
        lock(&self.0.state).progress
    }

    /// Ends it with [`Error::Cancelled`], unless it is finished. The work stops within a slice.
    pub fn cancel(&self) {
        self.0.finish(Ok(Err(Error::Cancelled)));
    }
}

impl<A> Future for Pending<A> {
    type Output = Result<A>;

    fn poll(self: Pin<&mut Self>, context: &mut Context) -> Poll<Result<A>> {
        let mut state = lock(&self.0.state);
        let Some(outcome) = state.outcome.take() else {
            state.waker = Some(context.waker().clone());
            return Poll::Pending;
        };
        drop(state);
        Poll::Ready(outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    }
}

impl<A> Drop for Pending<A> {
    fn drop(&mut self) {
        self.cancel();
    }
}

impl<A> std::fmt::Debug for Pending<A> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_tuple("Pending").field(&self.progress()).finish()
    }
}

impl<A> Promise<A> {
    pub fn is_cancelled(&self) -> bool {
        lock(&self.0.state).is_finished
    }

    pub fn note_done(&self, items: usize) {
        lock(&self.0.state).progress.done = items;
    }

    pub fn keep(self, outcome: std::thread::Result<Result<A>>) {
        self.0.finish(outcome);
    }
}
