//! Runs any query with a list of results for each item. A GPU counts first, and then writes each list to its own slots.

use super::executor::{Batch, BatchStats, stream_chunks};
use super::reference::Difference;
use super::tasks::{resize, shifted, task_size};
use super::{Engine, GpuSession, HitList, Plan, Report};
use crate::error::Result;
use crate::gpu::{Chunk, ChunkResults, Gpu, Input, Job, MAX_LISTED_HITS, Verdict};
use rayon::prelude::*;
use std::ops::Range;

/// A thread's tasks between two gatherings of their lists: few enough for those to stay in the cache.
const GROUP_TASKS: usize = 16;
/// The most items and slots of a chunk. The exact pass's state for them fits the smallest binding that a device may have.
const MAX_CHUNK_ITEMS: usize = 1 << 18;
const MAX_CHUNK_SLOTS: usize = 1 << 18;

/// A batch with a list of results for each item.
pub(crate) trait ListQuery: Batch {
    type Element: Copy + Default + Send + Sync;
    /// What a shader writes for each element.
    type Slot: bytemuck::Pod + Sync;

    /// Appends the lists of the items from `start` on, and writes their lengths. Returns how many were uncertain, or `None` if
    /// one is invalid.
    fn list_on_cpu(
        &self,
        start: usize,
        lengths: &mut [u32],
        elements: &mut Vec<Self::Element>,
    ) -> Option<usize>;
    /// Without `slots`, which have each item's first slot and their number, the job gives that number as a count.
    fn create_job<'a>(&'a self, gpu: &Gpu, slots: Option<Input<'a>>) -> Result<Job<'a>>;
    /// Appends an item's list from its slots. Returns whether the CPU had to decide any of them.
    fn read_list(
        &self,
        index: usize,
        slots: &[Self::Slot],
        elements: &mut Vec<Self::Element>,
    ) -> bool;
    fn compare_with_reference(&self, index: usize, list: &[Self::Element]) -> Option<Difference>;
}

impl Engine {
    /// Chooses the back end, runs the batch, cross-checks it, and falls back. After an error `lists` is empty.
    pub(crate) fn execute_lists<Q: ListQuery>(
        &self,
        query: &Q,
        count: usize,
        lists: &mut HitList<Q::Element>,
    ) -> Result<Report> {
        let run = |session: Option<&GpuSession>, lists: &mut HitList<_>| {
            lists.offsets.truncate(1);
            lists.offsets.reserve(count);
            let stats = match session {
                Some(session) => list_on_gpu(session, query, count, lists)?,
                None => BatchStats::from_cpu(append_lists(
                    query,
                    0..count,
                    lists,
                    |start, lengths, elements| query.list_on_cpu(start, lengths, elements),
                )?),
            };
            lists.hits.truncate(lists.offsets[count]);
            Ok(stats)
        };
        let compare =
            |lists: &HitList<_>, index| query.compare_with_reference(index, &lists[index]);
        let outcome = self.run_batch(Plan::for_batch(query, count), lists, run, compare);
        outcome.inspect_err(|_| *lists = HitList::default())
    }
}

/// Runs `task`, which is like [`ListQuery::list_on_cpu`], on all threads, and returns the sum of its counts. Elements beyond the
/// last offset are kept, so that their memory needs no filling.
fn append_lists<Q: ListQuery>(
    query: &Q,
    items: Range<usize>,
    lists: &mut HitList<Q::Element>,
    task: impl Fn(usize, &mut [u32], &mut Vec<Q::Element>) -> Option<usize> + Sync,
) -> Result<usize> {
    let size = task_size(items.len(), query.task_sizes());
    let task_count =
        items.len().div_ceil(size).clamp(1, GROUP_TASKS * rayon::current_num_threads());
    let (mut buffers, mut lengths) =
        (vec![Vec::new(); task_count], vec![0; items.len().min(task_count * size)]);
    let mut total_count = 0;
    for start in items.clone().step_by(task_count * size) {
        let lengths = &mut lengths[..(items.end - start).min(task_count * size)];
        let buffers = &mut buffers[..lengths.len().div_ceil(size)];
        let run_task = |(index, (buffer, lengths)): (usize, (&mut Vec<_>, &mut [u32]))| {
            buffer.clear();
            task(start + index * size, lengths, buffer)
        };
        let tasks = buffers.par_iter_mut().zip(lengths.par_chunks_mut(size)).with_max_len(1);
        total_count += tasks
            .enumerate()
            .map(run_task)
            .sum::<Option<usize>>()
            .ok_or_else(|| query.find_invalid_item())?;

        let (first, end) = (lists.offsets[lists.query_count()], lists.add_lists(lengths));
        if end > lists.hits.len() {
            resize(&mut lists.hits, end, Default::default());
        }
        let mut rest = &mut lists.hits[first..end];
        let split_target =
            |buffer: &Vec<_>| rest.split_off_mut(..buffer.len()).expect("the lengths add up");
        let targets: Vec<_> = buffers.iter().map(split_target).collect();
        targets
            .into_par_iter()
            .zip(buffers)
            .for_each(|(target, buffer)| target.copy_from_slice(buffer));
    }
    Ok(total_count)
}

fn list_on_gpu<Q: ListQuery>(
    session: &GpuSession,
    query: &Q,
    count: usize,
    lists: &mut HitList<Q::Element>,
) -> Result<BatchStats> {
    // An item that is not resolved here gets some number of slots, and the second job shows that it is the wrong one.
    let read_counts = |results: ChunkResults, counts: &mut [u32]| {
        counts.copy_from_slice(bytemuck::cast_slice(results.bytes));
        Ok(BatchStats::default())
    };
    let (mut counts, no_cpu) =
        (vec![0; count], None::<fn(usize, &mut [u32]) -> Result<BatchStats>>);
    let (_, chunk_items) =
        stream_chunks(session, query.create_job(session, None)?, &mut counts, read_counts, no_cpu)?;
    let (slots, chunks) = assign_slots(&counts, chunk_items.min(MAX_CHUNK_ITEMS));

    let mut stats = BatchStats::default();
    let job = query.create_job(session, Some(Input::from_slice(&slots)))?;
    session.start_stream(job).run(chunks.into_iter(), |results| {
        let (verdicts, records) =
            results.bytes.split_at(results.items.len() * size_of::<Verdict>());
        let (verdicts, records): (&[Verdict], &[Q::Slot]) =
            (bytemuck::cast_slice(verdicts), bytemuck::cast_slice(records));
        let get_slots = |index: usize| {
            let ([first, length], verdict) = (slots[index], verdicts[index - results.items.start]);
            (verdict.proved()?.count() == length)
                .then(|| &records[first as usize..][..length as usize])
        };
        let read_lists = |start: usize, lengths: &mut [u32], elements: &mut Vec<Q::Element>| {
            let (mut index, end, mut resolved_on_cpu) = (start, start + lengths.len(), 0);
            while index < end {
                let (length_before, mut run_length) = (elements.len(), 1);
                if let Some(slots) = get_slots(index) {
                    resolved_on_cpu += usize::from(query.read_list(index, slots, elements));
                    lengths[index - start] = (elements.len() - length_before) as u32;
                } else {
                    run_length =
                        (index..end).take_while(|&index| get_slots(index).is_none()).count();
                    query.list_on_cpu(
                        index,
                        &mut lengths[shifted(0..run_length, index - start)],
                        elements,
                    )?;
                    resolved_on_cpu += run_length;
                }
                index += run_length;
            }
            Some(resolved_on_cpu)
        };
        let resolved_on_cpu = append_lists(query, results.items.clone(), lists, read_lists)?;
        stats += BatchStats::from_gpu(results.uncertain_count, resolved_on_cpu);
        Ok(())
    })?;
    Ok(stats)
}

/// Each item's first slot in its chunk and its number of slots, and the chunks.
fn assign_slots(counts: &[u32], chunk_items: usize) -> (Vec<[u32; 2]>, Vec<Chunk>) {
    let (mut slots, mut chunks, mut start, mut slot_count) =
        (Vec::with_capacity(counts.len()), Vec::new(), 0, 0);
    for (index, &count) in counts.iter().enumerate() {
        // A faulty device must not be able to name any size.
        let length = if count as usize > MAX_LISTED_HITS { 0 } else { count };
        if index - start == chunk_items || slot_count + length as usize > MAX_CHUNK_SLOTS {
            chunks.push(Chunk { items: start..index, slot_count });
            (start, slot_count) = (index, 0);
        }
        slots.push([slot_count as u32, length]);
        slot_count += length as usize;
    }
    chunks
        .extend((start < counts.len()).then_some(Chunk { items: start..counts.len(), slot_count }));
    (slots, chunks)
}
