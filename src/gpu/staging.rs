//! Carries bytes to the device inside an encoder, and learns whether they got there.

use crate::gpu::Gpu;
use crate::gpu::resources::BufferRange;
use crate::threads::lock;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use wgpu::util::StagingBelt;
use wgpu::{BufferSize, BufferUsages, MapRangeError};

/// What the uniforms of a usual call fit in.
const CHUNK_BYTES: u64 = 1 << 13;

pub(super) struct StagingUploader {
    belt: StagingBelt,
    max_bytes: u64,
}

impl StagingUploader {
    pub fn new(gpu: &Gpu) -> StagingUploader {
        StagingUploader {
            belt: StagingBelt::new(gpu.device.clone(), CHUNK_BYTES),
            max_bytes: gpu.device.limits().max_buffer_size / 4 * 4,
        }
    }

    /// Sizes are rounded up, so that the belt's chunks suit later frames too. There must be some bytes.
    pub fn stage(&mut self, bytes: &[u8]) -> Result<BufferRange, MapRangeError> {
        let sizes = [(bytes.len().next_power_of_two() as u64).min(self.max_bytes), 4];
        let [size, alignment] = sizes.map(|size| BufferSize::new(size).expect("it is not zero"));
        let slice = self.belt.allocate(size, alignment);
        slice.get_mapped_range_mut()?.slice(..bytes.len()).copy_from_slice(bytes);
        Ok(BufferRange::whole(slice.buffer()).part(slice.offset() as usize, bytes.len()))
    }

    /// What has been staged is used again once this encoder is done.
    pub fn recall_on_submit(&mut self, encoder: &wgpu::CommandEncoder) {
        self.belt.finish_and_recall_on_submit(encoder);
    }
}

/// A set's changes that are on their way. If it is dropped before they are known to have arrived, they are
/// sent again.
pub(super) struct PendingUploadGuard {
    /// The set's total of changes before them.
    pub since: u64,
    pub lost_since: Arc<AtomicU64>,
}

impl PendingUploadGuard {
    pub fn acknowledge(mut self) {
        self.since = u64::MAX;
    }
}

impl Drop for PendingUploadGuard {
    fn drop(&mut self) {
        self.lost_since.fetch_min(self.since, Ordering::Relaxed);
    }
}

/// Buffers of one word, for proof that an encoder has run. wgpu calls back even if it was invalid.
#[derive(Default)]
pub(super) struct UploadAckPool(Arc<Mutex<Vec<wgpu::Buffer>>>);

impl UploadAckPool {
    pub fn take_buffer(&self, gpu: &Gpu) -> wgpu::Buffer {
        let (idle, usage) = (lock(&self.0).pop(), BufferUsages::MAP_READ | BufferUsages::COPY_DST);
        idle.unwrap_or_else(|| gpu.create_buffer("upload acknowledgement", size_of::<u32>(), usage))
    }

    /// Calls `acknowledge` once the encoder has run. `staged` holds `stamp`, which no earlier request has had.
    pub fn request(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        buffer: wgpu::Buffer,
        (stamp, staged): (u32, &BufferRange),
        acknowledge: impl FnOnce() + Send + 'static,
    ) {
        staged.copy_to(encoder, &BufferRange::whole(&buffer));
        let idle = self.0.clone();
        encoder.map_buffer_on_submit(&buffer.clone(), wgpu::MapMode::Read, .., move |outcome| {
            if outcome.is_ok() {
                if buffer.get_mapped_range(..).is_ok_and(|view| *view == stamp.to_ne_bytes()) {
                    acknowledge();
                }
                buffer.unmap();
                lock(&idle).push(buffer);
            }
        });
    }
}
