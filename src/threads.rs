//! Locks, and running work on another rayon pool.

use rayon::ThreadPool;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// What Secant's locks guard is whole after any panic.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

static URGENT: AtomicUsize = AtomicUsize::new(0);

/// While one lives, long work [gives way](give_way).
pub(crate) struct Urgency(());

impl Urgency {
    pub fn new() -> Urgency {
        URGENT.fetch_add(1, Ordering::Relaxed);
        Urgency(())
    }
}

impl Drop for Urgency {
    fn drop(&mut self) {
        URGENT.fetch_sub(1, Ordering::Relaxed);
    }
}

/// A thread that wakes while every core is busy may wait for a whole time slice, unless one is offered.
pub(crate) fn give_way() {
    if URGENT.load(Ordering::Relaxed) > 0 {
        std::thread::yield_now();
    }
}

/// [`ThreadPool::install`], except that a worker of another pool just waits. There it would run its
/// own pool's queued tasks meanwhile, each on top of the last, and with whatever locks are held.
pub(crate) fn install<T: Send>(pool: &ThreadPool, work: impl FnOnce() -> T + Send) -> T {
    if rayon::current_thread_index().is_none() || pool.current_thread_index().is_some() {
        return pool.install(work);
    }
    std::thread::scope(|scope| scope.spawn(|| pool.install(work)).join())
        .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
