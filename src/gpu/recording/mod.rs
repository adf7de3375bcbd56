//! Turns a [`Recorder`](crate::Recorder)'s calls into command lists, from and to the host's buffers.

mod culling;
mod draws;
mod kept;
mod lists;
mod queries;
mod resident_set;

pub(super) use culling::begin_culling;
pub use culling::{DeviceObjects, Visible};
pub use draws::{Draws, MeshRange};
pub use queries::{DevicePoints, DeviceRays};
pub(super) use resident_set::ResidentSet;

use super::commands::CommandList;
use super::shaders::Kernel;
use super::workspace::Scratch;
use super::{Gpu, Workspace};

/// Ranges of items that fit a binding each, and start at aligned offsets.
fn pages(
    gpu: &Gpu,
    count: usize,
    item_bytes: usize,
    max_items: usize,
) -> impl Iterator<Item = std::ops::Range<usize>> + use<> {
    let fitting = (gpu.info.max_binding_bytes / item_bytes as u64).min(max_items as u64) as usize;
    let step = super::layout::ALIGNMENT / size_of::<u32>();
    let size = (fitting / step).max(1) * step;
    (0..count).step_by(size).map(move |start| start..count.min(start + size))
}
