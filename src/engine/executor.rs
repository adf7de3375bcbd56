//! Runs any query with one result for each item: on the CPU, or in chunks on the GPU with the CPU behind it.

use super::reference::Difference;
use super::tasks::{in_tasks, shifted};
use super::{Engine, GpuSession, Plan, Report};
use crate::error::{Error, Result};
use crate::gpu::{ChunkResults, Gpu, Job, ResultFormat};
use crate::scene::Scene;
use fearless_simd::Level;
use std::ops::{Range, RangeInclusive};
use std::time::{Duration, Instant};

/// How long the CPU works at a time beside a busy device, before it checks on that again.
const CPU_TIME_SLICE: Duration = Duration::from_micros(500);
/// The least that the CPU then takes for each of its threads.
const MIN_THREAD_ITEMS: usize = 64;

/// What the executors need to know of any batch.
pub(crate) trait Batch: Sync {
    fn scene(&self) -> Option<&Scene>;
    /// The vector instructions of the CPU path.
    fn level(&self) -> Level;
    /// The least and the most items of a task on the CPU.
    fn task_sizes(&self) -> RangeInclusive<usize>;
    /// Names the first invalid item, after a task has met one.
    fn find_invalid_item(&self) -> Error;
}

/// A batch with one result for each item.
pub(crate) trait BatchQuery: Batch {
    type Output: Send + Sync;
    /// The layout in which the device returns each.
    const FORMAT: ResultFormat;

    /// Answers the items from `start` on. Returns how many were uncertain, or `None` if one is invalid.
    fn run_on_cpu(&self, start: usize, outputs: &mut [Self::Output]) -> Option<usize>;
    /// There is none if the device has no room for it.
    fn create_job(&self, gpu: &Gpu) -> Result<Option<Job<'_>>>;
    /// Takes the device's results of the items from `start` on. The index in `outputs` of any that the CPU has to answer after
    /// all is added to `rejected`.
    fn read_results(
        &self,
        start: usize,
        bytes: &[u8],
        outputs: &mut [Self::Output],
        rejected: &mut Vec<usize>,
    );
    fn compare_with_reference(&self, index: usize, output: &Self::Output) -> Option<Difference>;
}

#[derive(Clone, Copy, Default)]
pub(crate) struct BatchStats {
    /// The items that a floating-point filter left uncertain.
    pub uncertain_count: usize,
    /// Those of them that the CPU resolved.
    pub resolved_on_cpu: usize,
}

impl BatchStats {
    pub fn from_cpu(uncertain_count: usize) -> Self {
        BatchStats { uncertain_count, resolved_on_cpu: uncertain_count }
    }

    /// For a chunk. A query without an exact pass counts no uncertain items on the device.
    pub(super) fn from_gpu(uncertain_count: usize, resolved_on_cpu: usize) -> Self {
        BatchStats { uncertain_count: uncertain_count.max(resolved_on_cpu), resolved_on_cpu }
    }
}

impl From<&Report> for BatchStats {
    fn from(report: &Report) -> Self {
        // A grid's count may exceed its voxels, as each takes several tests.
        let [uncertain_count, resolved_on_cpu] =
            [report.unsure, report.resolved_on_cpu].map(|count| count.min(report.items));
        BatchStats { uncertain_count, resolved_on_cpu }
    }
}

impl std::ops::AddAssign for BatchStats {
    fn add_assign(&mut self, other: Self) {
        self.uncertain_count += other.uncertain_count;
        self.resolved_on_cpu += other.resolved_on_cpu;
    }
}

impl Engine {
    /// Chooses the back end, runs the batch, cross-checks it, and falls back.
    pub(crate) fn execute<Q: BatchQuery>(
        &self,
        query: &Q,
        outputs: &mut [Q::Output],
    ) -> Result<Report> {
        self.run_batch(
            Plan::for_batch(query, outputs.len()),
            outputs,
            |session, outputs| run_query(session, query, outputs),
            |outputs, index| query.compare_with_reference(index, &outputs[index]),
        )
    }
}

/// On the GPU if there is a session.
pub(super) fn run_query<Q: BatchQuery>(
    session: Option<&GpuSession>,
    query: &Q,
    outputs: &mut [Q::Output],
) -> Result<BatchStats> {
    let run_on_cpu = |start, outputs: &mut _| {
        query
            .run_on_cpu(start, outputs)
            .map(BatchStats::from_cpu)
            .ok_or_else(|| query.find_invalid_item())
    };
    let job = session.map(|session| query.create_job(session)).transpose()?.flatten();
    let (Some(session), Some(job)) = (session, job) else {
        session.inspect(|session| session.count_cpu_items(outputs.len()));
        return run_on_cpu(0, outputs);
    };
    let consume = |results: ChunkResults, outputs: &mut [Q::Output]| {
        let read = |range: Range<usize>, outputs: &mut _, rejected: &mut Vec<usize>| {
            let bytes = &results.bytes
                [range.start * Q::FORMAT.result_bytes()..range.end * Q::FORMAT.result_bytes()];
            query.read_results(results.items.start + range.start, bytes, outputs, rejected);
            rejected.extend(
                iter_set_bits(results.unresolved_mask, range.clone())
                    .map(|index| index - range.start),
            );
        };
        let resolved_on_cpu = complete_results(query, results.items.start, outputs, read)?;
        Ok(BatchStats::from_gpu(results.uncertain_count, resolved_on_cpu))
    };
    let cpu_beside = session.is_shared.then_some(run_on_cpu);
    stream_chunks(session, job, outputs, consume, cpu_beside).map(|(stats, _)| stats)
}

/// Fills `outputs`, which start at item `start`, on all threads. `read` takes a range of them from a device's results, and lists
/// those that it lacks by their index in that range. The CPU answers these, and their number is returned.
pub(super) fn complete_results<Q: BatchQuery>(
    query: &Q,
    start: usize,
    outputs: &mut [Q::Output],
    read: impl Fn(Range<usize>, &mut [Q::Output], &mut Vec<usize>) + Sync,
) -> Result<usize> {
    let task = |range: Range<usize>, outputs: &mut [Q::Output]| {
        let mut missing = Vec::new();
        read(range.clone(), outputs, &mut missing);
        missing.sort_unstable();
        missing.dedup();
        for run in missing.chunk_by(|a, b| a + 1 == *b) {
            query.run_on_cpu(
                start + range.start + run[0],
                &mut outputs[shifted(0..run.len(), run[0])],
            )?;
        }
        Some(missing.len())
    };
    in_tasks(outputs, query.task_sizes(), task).ok_or_else(|| query.find_invalid_item())
}

fn iter_set_bits(mask: &[u32], range: Range<usize>) -> impl Iterator<Item = usize> {
    let words = (range.start / 32..range.end.div_ceil(32)).filter(|&word| mask[word] != 0);
    let bits = words.flat_map(|word| 32 * word..32 * (word + 1));
    bits.filter(move |bit| range.contains(bit) && mask[bit / 32] >> (bit % 32) & 1 == 1)
}

/// Sends a job's items in chunks that are sized by their time, and returns the last size too.
///
/// `cpu_beside` takes items only while this thread would otherwise wait for the device, so the two need no estimate of each other.
pub(super) fn stream_chunks<O>(
    session: &GpuSession,
    job: Job,
    outputs: &mut [O],
    consume: impl Fn(ChunkResults, &mut [O]) -> Result<BatchStats>,
    cpu_beside: Option<impl Fn(usize, &mut [O]) -> Result<BatchStats>>,
) -> Result<(BatchStats, usize)> {
    let (mut stream, mut remaining, mut stats) =
        (session.start_stream(job), 0..outputs.len(), BatchStats::default());
    let min_cpu_items = MIN_THREAD_ITEMS * rayon::current_num_threads();
    let mut cpu_items = min_cpu_items;
    let take_items = |remaining: &mut Range<usize>, max_count: usize| {
        let end = remaining.end.min(remaining.start + max_count);
        std::mem::replace(&mut remaining.start, end)..end
    };
    loop {
        while stream.free_capacity() > 0 && !remaining.is_empty() {
            stream.send_chunk(take_items(&mut remaining, stream.chunk_items()).into())?;
        }
        while let Some(run_on_cpu) = &cpu_beside
            && !remaining.is_empty()
            && stream.is_busy()?
        {
            let (items, start) = (take_items(&mut remaining, cpu_items), Instant::now());
            session.count_cpu_items(items.len());
            stats += run_on_cpu(items.start, &mut outputs[items])?;
            cpu_items = if start.elapsed() < CPU_TIME_SLICE {
                2 * cpu_items
            } else {
                min_cpu_items.max(cpu_items * 3 / 4)
            };
        }
        let has_received = stream.receive_chunk(|results| {
            let items = results.items.clone();
            consume(results, &mut outputs[items]).map(|chunk_stats| stats += chunk_stats)
        })?;
        if !has_received {
            return Ok((stats, stream.chunk_items()));
        }
    }
}
