//! Streams a job through the device in chunks.
//!
//! Several chunks are in flight at once, each with its own mappable buffers. While the host reads the oldest and fills the
//! next, the device works on the others.

mod transfer;

use super::commands::CommandList;
use super::completion::Completion;
use super::job::JobKind;
use super::layout::WorkHeader;
use super::resources::BufferRange;
use super::{Chunk, Gpu, Job, Workspace};
use crate::error::Result;
use crate::threads::lock;
use std::collections::VecDeque;
use std::ops::Range;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};
use transfer::{Transfer, get_total_bytes, lay_out_inputs};
use wgpu::MapMode;

const MAX_CHUNKS_IN_FLIGHT: usize = 3;
/// A chunk should take less than this, which is a fortieth of what Windows allows.
const CHUNK_TIME: Duration = Duration::from_millis(50);
/// The items of a batch's first chunks, and of the smallest ones.
const FIRST_CHUNK_ITEMS: usize = 1 << 14;
const MIN_CHUNK_ITEMS: usize = 1 << 10;
/// A larger chunk would leave the host and the device waiting for each other at a batch's ends.
const MAX_CHUNK_ITEMS: usize = 1 << 19;
/// Idle streams whose buffers a device keeps.
const MAX_IDLE_STREAMS: usize = 2;

/// What one stream leaves for the next.
pub(super) struct StreamBuffers {
    workspace: Workspace,
    idle_transfers: Vec<Transfer>,
}

/// One job on its way through the device.
pub(crate) struct Stream<'a> {
    gpu: &'a Gpu,
    /// They are taken only when it is dropped.
    resources: Option<(Job<'a>, StreamBuffers)>,
    in_flight: VecDeque<ChunkInFlight>,
    chunk_items: usize,
    /// Since when the host has had nothing to do for the device but wait.
    idle_since: Instant,
}

struct ChunkInFlight {
    transfer: Transfer,
    chunk: Chunk,
    expected_token: u32,
    completion: Completion,
}

/// What came back for a chunk, in the layout of its [`JobKind`].
pub(crate) struct ChunkResults<'a> {
    pub items: Range<usize>,
    pub bytes: &'a [u8],
    /// For formatted results, a bit for each item that the device has not resolved.
    pub unresolved_mask: &'a [u32],
    /// The items that went through the exact pass.
    pub uncertain_count: usize,
}

impl<'a> Stream<'a> {
    /// Hands each chunk's results to `consume`, in order.
    pub fn run(
        mut self,
        mut chunks: impl Iterator<Item = Chunk>,
        mut consume: impl FnMut(ChunkResults) -> Result<()>,
    ) -> Result<()> {
        loop {
            chunks
                .by_ref()
                .take(self.free_capacity())
                .try_for_each(|chunk| self.send_chunk(chunk))?;
            if !self.receive_chunk(&mut consume)? {
                return Ok(());
            }
        }
    }

    /// How many more chunks may be sent now.
    pub fn free_capacity(&self) -> usize {
        MAX_CHUNKS_IN_FLIGHT - self.in_flight.len()
    }

    /// How many items keep a dispatch short, going by the chunks so far.
    pub fn chunk_items(&self) -> usize {
        self.chunk_items
    }

    pub fn send_chunk(&mut self, chunk: Chunk) -> Result<()> {
        let (gpu, (job, buffers)) = (self.gpu, self.resources.as_mut().expect("it is not dropped"));
        let (layout, workspace) = (lay_out_inputs(job, &chunk.items), &mut buffers.workspace);
        let result_bytes = job.get_result_words(&chunk) * size_of::<u32>();
        let sizes = [get_total_bytes(&layout), result_bytes + size_of::<WorkHeader>()];
        let transfer = Transfer::reuse_or_create(gpu, buffers.idle_transfers.pop(), sizes)?;

        let (mut commands, download) =
            (CommandList::default(), BufferRange::whole(&transfer.download));
        let lists =
            transfer.send_inputs(gpu, workspace, &mut commands, (job, &chunk.items), &layout)?;
        let mapped_results = gpu.has_unified_memory.then(|| download.part(0, result_bytes));
        let output =
            job.append_commands(gpu, workspace, &mut commands, (&chunk, &lists), mapped_results)?;
        commands.output_copies.push([output.status, download.part(result_bytes, 0)]);
        if output.results.buffer != download.buffer {
            commands.output_copies.push([output.results, download]);
        }
        let mut encoder = gpu.create_encoder("chunk")?;
        workspace.encode_commands(gpu, &mut encoder, commands)?;
        let completion = gpu.submit(
            encoder,
            &[(&transfer.upload, MapMode::Write), (&transfer.download, MapMode::Read)],
        )?;

        self.in_flight.push_back(ChunkInFlight {
            transfer,
            chunk,
            expected_token: output.expected_token,
            completion,
        });
        gpu.settings.traffic.dispatches.fetch_add(1, Ordering::Relaxed);
        self.idle_since = Instant::now();
        Ok(())
    }

    /// Whether [`Self::receive_chunk`] would have to wait.
    pub fn is_busy(&mut self) -> Result<bool> {
        let Some(oldest) = self.in_flight.front_mut() else { return Ok(false) };
        Ok(!self.gpu.is_complete(&mut oldest.completion, false, self.idle_since)?)
    }

    /// Hands the oldest chunk's results to `consume`, and returns whether there was one.
    pub fn receive_chunk(
        &mut self,
        consume: impl FnOnce(ChunkResults) -> Result<()>,
    ) -> Result<bool> {
        let (gpu, Some(oldest)) = (self.gpu, self.in_flight.front_mut()) else { return Ok(false) };
        let (job, buffers) = self.resources.as_mut().expect("it is not dropped");
        gpu.wait_for_completion(&mut oldest.completion)?;
        self.chunk_items =
            adapt_chunk_size(self.chunk_items, oldest.chunk.items.len(), self.idle_since.elapsed())
                .min(MAX_CHUNK_ITEMS.min(gpu.get_max_dispatch_items()));

        let download = &oldest.transfer.download;
        let view = download.get_mapped_range(..).map_err(|error| gpu.loss_or(error))?;
        let results = check_results(gpu, job, oldest, bytemuck::cast_slice(&view))?;
        #[cfg(test)]
        let bytes = gpu.faults.corrupt_results(&results);
        #[cfg(test)]
        let results = ChunkResults { bytes: &bytes, ..results };
        consume(results)?;
        drop(view);
        gpu.with_error_scopes(|| download.unmap())?;
        buffers.idle_transfers.extend(self.in_flight.pop_front().map(|done| done.transfer));
        self.idle_since = Instant::now();
        Ok(true)
    }
}

/// A command buffer may fail without any report, as on Metal.
fn check_results<'a>(
    gpu: &Gpu,
    job: &Job,
    sent: &ChunkInFlight,
    words: &'a [u32],
) -> Result<ChunkResults<'a>> {
    let (results, status) = words.split_at(job.get_result_words(&sent.chunk));
    let header: WorkHeader =
        bytemuck::cast_slice(&status[..size_of::<WorkHeader>() / size_of::<u32>()])[0];
    let (items, bytes) = (sent.chunk.items.clone(), bytemuck::cast_slice(results));
    let (token, has_gaps, results) = match job.kind {
        JobKind::Query(_, format) => {
            let (bytes, unresolved_mask, has_gaps) = match format {
                Some(format) => (
                    &bytes[..items.len() * format.result_bytes()],
                    &results[format.get_mask_start(items.len())..],
                    header.has_gaps != 0,
                ),
                None => (bytes, &[][..], results[..items.len()].contains(&0)),
            };
            let uncertain_count = items.len().min(header.uncertain_count as usize);
            (
                header.stamp_sum,
                has_gaps,
                ChunkResults { items, bytes, unresolved_mask, uncertain_count },
            )
        }
        _ => (
            status[0],
            false,
            ChunkResults { items, bytes, unresolved_mask: &[], uncertain_count: 0 },
        ),
    };
    if has_gaps {
        Err(gpu.failure("a shader stopped early"))
    } else if token != sent.expected_token {
        Err(gpu.failure("a dispatch did not run to its end"))
    } else {
        Ok(results)
    }
}

impl Gpu {
    pub fn start_stream<'a>(&'a self, job: Job<'a>) -> Stream<'a> {
        let idle = lock(&self.idle_streams).pop();
        let buffers = idle.unwrap_or_else(|| StreamBuffers {
            workspace: Workspace::new(self),
            idle_transfers: Vec::new(),
        });
        Stream {
            gpu: self,
            resources: Some((job, buffers)),
            in_flight: VecDeque::new(),
            chunk_items: FIRST_CHUNK_ITEMS,
            idle_since: Instant::now(),
        }
    }
}

impl Drop for Stream<'_> {
    fn drop(&mut self) {
        let (job, buffers) = self.resources.take().unzip();
        let mut idle = lock(&self.gpu.idle_streams);
        idle.extend(buffers);
        let evicted = (idle.len() > MAX_IDLE_STREAMS).then(|| idle.remove(0));
        drop(idle);
        self.gpu.release((std::mem::take(&mut self.in_flight), job, evicted));
    }
}

/// The next chunks' size, after the host has waited this long for one of `item_count`.
fn adapt_chunk_size(size: usize, item_count: usize, wait: Duration) -> usize {
    let fitting = item_count as f64 * CHUNK_TIME.div_duration_f64(wait);
    (fitting as usize).min(size.max(4 * item_count)).max(MIN_CHUNK_ITEMS)
}

#[test]
fn chunks_grow_while_they_are_quick_and_shrink_at_once_when_they_are_slow() {
    assert_eq!(adapt_chunk_size(1 << 14, 1 << 14, Duration::ZERO), 1 << 16);
    assert_eq!(adapt_chunk_size(1 << 16, 1 << 14, Duration::from_millis(1)), 1 << 16);
    assert_eq!(adapt_chunk_size(1 << 16, 1 << 16, 8 * CHUNK_TIME), 1 << 13);
    assert_eq!(adapt_chunk_size(1 << 16, 1 << 16, Duration::from_secs(60)), MIN_CHUNK_ITEMS);
}
