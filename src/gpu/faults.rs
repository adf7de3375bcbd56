//! Makes a device fail, for the tests.

use super::ChunkResults;
use super::shaders::Kernel;
use crate::threads::lock;
use std::borrow::Cow;
use std::sync::Mutex;
use std::time::Duration;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Fault {
    Loss,
    OutOfMemory,
    Validation,
    /// No submission is ever reported as done.
    Hang,
    /// No submission is done before it is waited for.
    Busy,
    /// Half of each dispatch's workgroups do not run.
    EarlyStop,
    /// Submissions are reported as done, but their commands do not run.
    SkippedSubmission,
    /// One result in this many is all zeros.
    Wrong(usize),
    /// Every answer is random bits.
    Garbage,
    /// A buffer of a scene that has more bytes than this finds no room.
    SmallMemory(usize),
}

/// The fault that a device has. It lasts as long as the device does.
#[derive(Default)]
pub(crate) struct Faults(Mutex<Option<Fault>>);

impl Faults {
    pub fn inject(&self, fault: Fault) {
        lock(&self.0).get_or_insert(fault);
    }

    /// Time passes a thousand times as fast for a device that hangs.
    pub(super) fn scale_timeout(&self, timeout: Duration) -> Duration {
        timeout / if *lock(&self.0) == Some(Fault::Hang) { 1000 } else { 1 }
    }

    pub(super) fn hides_completion(&self, is_waiting: bool) -> bool {
        let fault = *lock(&self.0);
        fault == Some(Fault::Hang) || fault == Some(Fault::Busy) && !is_waiting
    }

    pub(super) fn skips_submissions(&self) -> bool {
        *lock(&self.0) == Some(Fault::SkippedSubmission)
    }

    /// Comes before a dispatch, and returns how many of its workgroups are to run.
    pub(super) fn inject_dispatch_fault(
        &self,
        device: &wgpu::Device,
        kernel: Kernel,
        groups: usize,
    ) -> usize {
        let fault = *lock(&self.0);
        match fault {
            Some(Fault::Loss) => device.destroy(),
            Some(Fault::OutOfMemory) => exhaust(device),
            Some(Fault::Validation) => drop(device.create_buffer(&wgpu::BufferDescriptor {
                label: Some("secant injected fault"),
                size: 4,
                usage: wgpu::BufferUsages::empty(),
                mapped_at_creation: false,
            })),
            Some(Fault::EarlyStop) if kernel != Kernel::FormatResults => return groups / 2,
            _ => {}
        }
        groups
    }

    pub(super) fn allocate(&self, device: &wgpu::Device, bytes: usize) {
        if matches!(*lock(&self.0), Some(Fault::SmallMemory(room)) if bytes > room) {
            exhaust(device);
        }
    }

    pub(super) fn corrupt_results<'a>(&self, results: &ChunkResults<'a>) -> Cow<'a, [u8]> {
        let mut bytes = Cow::Borrowed(results.bytes);
        match *lock(&self.0) {
            Some(Fault::Wrong(stride)) => {
                let result_bytes = (bytes.len() / results.items.len()).max(1);
                bytes
                    .to_mut()
                    .chunks_mut(result_bytes)
                    .step_by(stride)
                    .for_each(|result| result.fill(0));
            }
            Some(Fault::Garbage) => {
                fastrand::Rng::with_seed(results.items.end as u64).fill(bytes.to_mut())
            }
            _ => {}
        }
        bytes
    }
}

/// Asks for a texture of terabytes, which the device's limits allow.
fn exhaust(device: &wgpu::Device) {
    let limits = device.limits();
    drop(device.create_texture(&wgpu::TextureDescriptor {
        label: Some("secant injected fault"),
        size: wgpu::Extent3d {
            width: limits.max_texture_dimension_2d,
            height: limits.max_texture_dimension_2d,
            depth_or_array_layers: limits.max_texture_array_layers,
        },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Rgba32Uint,
        usage: wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
        texture_binding_view_dimension: None,
    }));
}
