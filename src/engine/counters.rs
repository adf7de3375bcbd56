//! Running totals of what an engine has done.

use super::Engine;
use std::sync::atomic::{AtomicU64, Ordering};

/// What an [`Engine`] and its clones have done since it was built.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counters {
    /// The queries that the CPU has answered, by itself or beside a GPU.
    pub on_cpu: u64,
    /// The queries that a GPU has answered, or has left to the CPU.
    pub on_gpu: u64,
    /// Of both, those that a floating-point filter left uncertain, and that were then resolved exactly.
    pub settled: u64,
    /// Of those, the ones that the CPU resolved.
    pub resolved_on_cpu: u64,
    /// Of the CPU's, those that it answered because the GPU had failed on their batch.
    pub redone: u64,
    /// The answers that were compared with the reference.
    pub checked: u64,
    /// How many times the GPU was given up.
    pub faults: u64,
    /// The chunks that were sent to the GPU.
    pub dispatches: u64,
    /// What the engine and its recorders have sent to the GPU of scenes and kept sets. After an edit that is what
    /// changed.
    pub uploaded_bytes: u64,
    /// What has been sent to the GPU of queries. An origin, a direction or a range that a chunk's rays share counts once.
    pub streamed_bytes: u64,
    /// The submitted batches that ran together with others.
    pub merged_batches: u64,
    /// What the submitted batches that are not finished hold now.
    pub queued_bytes: u64,
}

#[derive(Default)]
pub(super) struct Tally {
    pub on_cpu: Count,
    pub on_gpu: Count,
    pub settled: Count,
    pub resolved_on_cpu: Count,
    pub redone: Count,
    pub checked: Count,
}

#[derive(Default)]
pub(super) struct Count(AtomicU64);

impl Count {
    #[inline]
    pub fn add(&self, count: usize) {
        if count > 0 {
            self.0.fetch_add(count as u64, Ordering::Relaxed);
        }
    }
}

impl Engine {
    /// What has run where, so far.
    ///
    /// ```
    /// use secant::{Engine, Scene, sample};
    ///
    /// let (engine, scene) = (Engine::new(), Scene::new([sample::cube(1.0)])?);
    /// engine.any_hits(&scene, &sample::random_rays(&scene, 100, 1))?;
    /// assert_eq!((engine.counters().on_cpu, engine.counters().faults), (100, 0));
    /// # Ok::<(), secant::Error>(())
    /// ```
    pub fn counters(&self) -> Counters {
        let (read, core) = (|count: &AtomicU64| count.load(Ordering::Relaxed), &*self.core);
        let (merged_batches, queued_bytes) = core.queue.counts();
        Counters {
            on_cpu: read(&core.tally.on_cpu.0),
            on_gpu: read(&core.tally.on_gpu.0),
            settled: read(&core.tally.settled.0),
            resolved_on_cpu: read(&core.tally.resolved_on_cpu.0),
            redone: read(&core.tally.redone.0),
            checked: read(&core.tally.checked.0),
            faults: read(&core.selection.link.faults),
            dispatches: read(&core.traffic.dispatches),
            uploaded_bytes: read(&core.traffic.uploaded_bytes),
            streamed_bytes: read(&core.traffic.streamed_bytes),
            merged_batches,
            queued_bytes,
        }
    }
}
