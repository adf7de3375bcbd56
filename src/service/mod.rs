//! Batches that run without their caller: submitted to a queue, or drawn from an iterator.

mod answers;
mod batch;
mod budget;
mod lane;
mod pending;
mod query;
mod streaming;

pub use answers::Answers;
pub use pending::{Pending, Progress};
pub use query::Query;

use crate::engine::Engine;
use batch::Batch;
use budget::{Budget, Class, Room};
use lane::Lane;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::task::{Poll, Waker};

pub(crate) const DEFAULT_QUEUE_BYTES: usize = 1 << 30;

/// Small and large batches have a lane each, with its own threads, so that neither waits for the other.
pub(crate) struct Queue {
    budget: Arc<Budget>,
    small: Arc<Lane>,
    large: Arc<Lane>,
}

impl Queue {
    pub fn new(bytes: usize) -> Queue {
        Queue { budget: Budget::new(bytes), small: Arc::default(), large: Arc::default() }
    }

    /// The batches that have been merged, and the bytes that are held.
    pub fn counts(&self) -> (u64, u64) {
        (self.small.merged.load(Ordering::Relaxed), self.budget.used() as u64)
    }
}

/// The queue has no room for a batch. Its items come back.
#[derive(thiserror::Error)]
#[error("the engine's queue is full")]
pub struct QueueFull<B>(pub B);

impl<B> std::fmt::Debug for QueueFull<B> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("QueueFull")
    }
}

/// `items` is anything that owns a slice, such as a `Vec` or an `Arc<[_]>`.
impl Engine {
    /// Starts a batch in the background. It waits only while the queue is full.
    ///
    /// ```
    /// use secant::{Engine, Query, Ray, Scene, sample};
    ///
    /// let (engine, scene) = (Engine::new(), Scene::new([sample::cube(2.0)])?);
    /// let rays = vec![Ray::new([1.0, 1.0, 5.0], [0.0, 0.0, -1.0])];
    /// let pending = engine.submit(&Query::closest_hits(&scene), rays);
    /// assert_eq!(pending.wait()?[0].t, 3.0);
    /// # Ok::<(), secant::Error>(())
    /// ```
    pub fn submit<I: Clone + Send + 'static, A: Answers>(
        &self,
        query: &Query<I, A>,
        items: impl AsRef<[I]> + Send + 'static,
    ) -> Pending<A> {
        pollster::block_on(self.submit_async(query, items))
    }

    /// [`Self::submit`] for asynchronous code: it yields while the queue is full.
    pub async fn submit_async<I: Clone + Send + 'static, A: Answers>(
        &self,
        query: &Query<I, A>,
        items: impl AsRef<[I]> + Send + 'static,
    ) -> Pending<A> {
        let count = items.as_ref().len();
        let room = std::future::poll_fn(|context| {
            self.room_for(query, count, Some(context.waker())).map_or(Poll::Pending, Poll::Ready)
        });
        self.enqueue(query, room.await, Box::new(items))
    }

    /// [`Self::submit`] that never waits.
    pub fn try_submit<I: Clone + Send + 'static, A: Answers, B: AsRef<[I]> + Send + 'static>(
        &self,
        query: &Query<I, A>,
        items: B,
    ) -> Result<Pending<A>, QueueFull<B>> {
        match self.room_for(query, items.as_ref().len(), None) {
            Some(room) => Ok(self.enqueue(query, room, Box::new(items))),
            None => Err(QueueFull(items)),
        }
    }

    fn room_for<I, A: Answers>(
        &self,
        query: &Query<I, A>,
        count: usize,
        waker: Option<&Waker>,
    ) -> Option<Room> {
        let bytes = count
            .saturating_mul(size_of::<I>() + A::BYTES)
            .saturating_add(size_of::<Batch<I, A>>());
        let class = if count <= query.small_items { Class::Small } else { Class::Large };
        self.queue().budget.take(bytes, class, waker)
    }

    fn enqueue<I: Clone + Send + 'static, A: Answers>(
        &self,
        query: &Query<I, A>,
        room: Room,
        items: Box<dyn AsRef<[I]> + Send>,
    ) -> Pending<A> {
        let (queue, count) = (self.queue(), (*items).as_ref().len());
        let (pending, promise) = Pending::new(count, count <= query.small_items);
        let batch = Box::new(Batch::new(self.without_pool(), query.clone(), items, promise, room));
        if count <= query.small_items {
            let weight = count as f32 / query.small_items.max(1) as f32;
            queue.small.push(batch, Some((query.key, weight)), self.thread_count());
        } else {
            queue.large.push(batch, None, self.thread_count());
        }
        pending
    }
}
