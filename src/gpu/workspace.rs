//! The buffers that a series of command lists uses again and again.

use super::Gpu;
use super::cache::Cache;
use super::recording::ResidentSet;
use super::resources::BufferRange;
use super::staging::{StagingUploader, UploadAckPool};
use crate::error::{Error, Result};
use wgpu::BufferUsages;

/// The buffers for a large change are freed after this many command lists that need far less.
const IDLE_LIST_LIMIT: usize = 256;
/// Smaller ones are not worth freeing.
const LARGE_CHANGE_BYTES: usize = 1 << 16;

/// A queue runs command lists in order, so each may use all of the scratch buffers.
pub(crate) struct Workspace {
    /// They are apart, so that a few uniforms never take the chunk that a large change needs.
    uniform_staging: StagingUploader,
    change_staging: StagingUploader,
    largest_change_bytes: usize,
    /// The command lists since a change came near that size.
    idle_list_count: usize,
    pub(super) acknowledgements: UploadAckPool,
    scratch: [Option<wgpu::Buffer>; Scratch::COUNT],
    pub(super) sets: Cache<(), ResidentSet>,
    pub(super) limits: wgpu::Limits,
    /// Where the times of the filter pass and of the exact pass are written.
    pub timestamps: Option<wgpu::QuerySet>,
}

#[derive(Clone, Copy)]
pub(super) enum Scratch {
    Uniforms,
    /// Stands for inputs that a pipeline does not read.
    Unused,
    Work,
    ExactPassArguments,
    PackedRays,
    Inputs,
    Records,
    Results,
    Changes,
    Masks,
    Regrouped,
    Counts,
}

impl Scratch {
    const COUNT: usize = Scratch::Counts as usize + 1;

    fn describe(self) -> (&'static str, BufferUsages) {
        let storage = BufferUsages::STORAGE | BufferUsages::COPY_SRC;
        match self {
            Scratch::Uniforms => ("uniforms", BufferUsages::UNIFORM),
            Scratch::Unused => ("unused input", storage),
            Scratch::Work => ("exact pass queue and state", storage),
            Scratch::ExactPassArguments => {
                ("exact pass arguments", storage | BufferUsages::INDIRECT)
            }
            Scratch::PackedRays => ("packed rays", storage),
            Scratch::Inputs => ("query inputs", storage),
            Scratch::Records => ("query records", storage),
            Scratch::Results => ("formatted results", storage),
            Scratch::Changes => ("cull set changes", storage),
            Scratch::Masks => ("visibility masks", storage),
            Scratch::Regrouped => ("visibility masks by mesh", storage),
            Scratch::Counts => ("visibility counts", storage),
        }
    }
}

impl Workspace {
    pub fn new(gpu: &Gpu) -> Workspace {
        Workspace {
            uniform_staging: StagingUploader::new(gpu),
            change_staging: StagingUploader::new(gpu),
            largest_change_bytes: 0,
            idle_list_count: 0,
            acknowledgements: UploadAckPool::default(),
            scratch: Default::default(),
            sets: Cache::default(),
            limits: gpu.device.limits(),
            timestamps: None,
        }
    }

    /// The bytes of its buffers, cull sets included, and staging buffers not.
    pub fn size_in_bytes(&self) -> u64 {
        let scratch = self.scratch.iter().flatten().map(wgpu::Buffer::size);
        scratch.chain(self.sets.values().map(ResidentSet::bytes)).sum()
    }

    /// The buffer grows in steps, so that a size that creeps up seldom needs a new one.
    pub(super) fn get_scratch(
        &mut self,
        gpu: &Gpu,
        which: Scratch,
        word_count: usize,
    ) -> Result<BufferRange> {
        let bytes = word_count.max(1) * size_of::<u32>();
        self.check_binding(bytes)?;
        let buffer = match &mut self.scratch[which as usize] {
            Some(buffer) if buffer.size() >= bytes as u64 => buffer,
            slot => {
                let capacity =
                    round_up_capacity(bytes).min(self.limits.max_buffer_size as usize / 4 * 4);
                let (name, usage) = which.describe();
                let create = || gpu.create_buffer(name, capacity, usage | BufferUsages::COPY_DST);
                slot.insert(gpu.with_error_scopes(create)?)
            }
        };
        Ok(BufferRange::whole(buffer).part(0, bytes))
    }

    pub(super) fn get_max_binding_bytes(&self) -> usize {
        self.limits.max_storage_buffer_binding_size.min(self.limits.max_buffer_size) as usize
    }

    /// For what cannot be cut into pages.
    pub(super) fn check_binding(&self, bytes: usize) -> Result<()> {
        let limit = self.get_max_binding_bytes();
        if bytes > limit {
            let need = format!(
                "max_storage_buffer_binding_size and max_buffer_size of {bytes} for this many objects, not {limit}"
            );
            return Err(Error::Unfit { what: "the device", need });
        }
        Ok(())
    }

    /// Returns where the uniforms and each change are staged.
    pub(super) fn stage_parameters(
        &mut self,
        gpu: &Gpu,
        uniforms: &[u8],
        changes: &[(Vec<u32>, BufferRange)],
    ) -> Result<(BufferRange, Vec<BufferRange>)> {
        let change_bytes = changes.iter().map(|(words, _)| size_of_val(&words[..])).sum();
        self.release_unused(gpu, change_bytes);
        gpu.count_upload(change_bytes);
        let staged = gpu.with_error_scopes(|| {
            let changes = changes
                .iter()
                .map(|(words, _)| self.change_staging.stage(bytemuck::cast_slice(words)));
            let changes = changes.collect::<Result<_, _>>()?;
            Result::<_, wgpu::MapRangeError>::Ok((self.uniform_staging.stage(uniforms)?, changes))
        });
        // A belt would keep a chunk that could not be created.
        staged.and_then(|staged| staged.map_err(|error| gpu.failure(error))).inspect_err(|_| {
            self.uniform_staging = StagingUploader::new(gpu);
            self.change_staging = StagingUploader::new(gpu);
        })
    }

    pub(super) fn recall_staging_on_submit(&mut self, encoder: &wgpu::CommandEncoder) {
        self.uniform_staging.recall_on_submit(encoder);
        self.change_staging.recall_on_submit(encoder);
    }

    /// Frees the sets that the host has dropped, and the buffers for changes of a size that has long not occurred.
    fn release_unused(&mut self, gpu: &Gpu, change_bytes: usize) {
        let is_far_smaller = 4 * change_bytes < self.largest_change_bytes;
        self.idle_list_count = if is_far_smaller { self.idle_list_count + 1 } else { 0 };
        self.largest_change_bytes = self.largest_change_bytes.max(change_bytes);
        if self.largest_change_bytes >= LARGE_CHANGE_BYTES
            && self.idle_list_count == IDLE_LIST_LIMIT
        {
            let staging = std::mem::replace(&mut self.change_staging, StagingUploader::new(gpu));
            gpu.release((staging, self.scratch[Scratch::Changes as usize].take()));
            (self.largest_change_bytes, self.idle_list_count) = (0, 0);
        }
        let dropped = self.sets.take_orphans();
        if !dropped.is_empty() {
            gpu.release(dropped);
        }
    }
}

/// At most a quarter more, and a multiple of 16.
pub(super) fn round_up_capacity(bytes: usize) -> usize {
    bytes.next_multiple_of(bytes.next_power_of_two().div_ceil(8).max(16))
}
