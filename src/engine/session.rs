//! One batch's use of the GPU.

use crate::gpu::Gpu;
use std::sync::atomic::{AtomicUsize, Ordering};

pub(crate) struct GpuSession<'a> {
    gpu: &'a Gpu,
    /// Whether the CPU may work beside the device.
    pub is_shared: bool,
    /// The items that the CPU has answered in the device's place.
    cpu_item_count: AtomicUsize,
}

impl<'a> GpuSession<'a> {
    pub fn new(gpu: &'a Gpu, is_shared: bool) -> Self {
        GpuSession { gpu, is_shared, cpu_item_count: AtomicUsize::new(0) }
    }

    pub fn cpu_item_count(&self) -> usize {
        self.cpu_item_count.load(Ordering::Relaxed)
    }

    pub fn count_cpu_items(&self, count: usize) {
        self.cpu_item_count.fetch_add(count, Ordering::Relaxed);
    }
}

impl std::ops::Deref for GpuSession<'_> {
    type Target = Gpu;

    fn deref(&self) -> &Gpu {
        self.gpu
    }
}
