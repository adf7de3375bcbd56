//! What Secant asks of the host's device and buffers.

use super::layout::{ALIGNMENT, MAX_GROUPS, VIEWS_BYTES, WORKGROUP_SIZE};
use super::resources::BufferRange;
use crate::error::{Error, Result};
use crate::scene::Filter;
use crate::shape::Ray;
use bytemuck::{Pod, Zeroable};
use std::marker::PhantomData;
use wgpu::{BufferSlice, BufferUsages};

/// WGSL structs and functions for every buffer that a [`Recorder`](crate::Recorder) reads or writes. Put
/// it in front of your own shader.
pub const WGSL_LAYOUTS: &str = include_str!("../../shaders/layouts.wgsl");

/// The limits to ask an adapter for. Merge them into your own with `Limits::or_better_values_from`.
///
/// wgpu's downlevel defaults are enough. These add the adapter's largest buffers, which save dispatches
/// and let lists be longer.
pub fn wanted_limits(adapter: &wgpu::Adapter) -> wgpu::Limits {
    let best = adapter.limits();
    wgpu::Limits {
        max_buffer_size: best.max_buffer_size,
        max_storage_buffer_binding_size: best.max_storage_buffer_binding_size,
        ..wgpu::Limits::downlevel_defaults()
            .using_resolution(best.clone())
            .or_worse_values_from(&best)
    }
}

/// Those of an adapter's features that Secant would use. It needs none.
///
/// - With `INDIRECT_FIRST_INSTANCE`, all of a frustum's [`Draws`](crate::Draws) are one call.
/// - With `PIPELINE_CACHE`, compiled pipelines are kept between runs.
/// - With `MAPPABLE_PRIMARY_BUFFERS`, an adapter that shares the host's memory needs no copies of a batch.
pub fn wanted_features(adapter: &wgpu::Adapter) -> wgpu::Features {
    let mut features = wgpu::Features::INDIRECT_FIRST_INSTANCE | wgpu::Features::PIPELINE_CACHE;
    features.set(wgpu::Features::MAPPABLE_PRIMARY_BUFFERS, has_unified_memory(&adapter.get_info()));
    adapter.features() & features
}

pub(super) fn has_unified_memory(info: &wgpu::AdapterInfo) -> bool {
    matches!(info.device_type, wgpu::DeviceType::IntegratedGpu | wgpu::DeviceType::Cpu)
}

pub(super) fn check_limits(limits: &wgpu::Limits) -> Result<()> {
    macro_rules! shortfalls {
        ($($limit:ident: $least:expr),*) => {
            [$((stringify!($limit), $least as u64, u64::from(limits.$limit))),*]
        };
    }
    let all = shortfalls!(
        max_storage_buffers_per_shader_stage: 4,
        max_uniform_buffers_per_shader_stage: 2,
        max_sampled_textures_per_shader_stage: 5,
        max_bind_groups: 2,
        max_compute_invocations_per_workgroup: WORKGROUP_SIZE,
        max_compute_workgroup_size_x: WORKGROUP_SIZE,
        max_compute_workgroups_per_dimension: MAX_GROUPS,
        max_compute_workgroup_storage_size: 10_240,
        max_uniform_buffer_binding_size: VIEWS_BYTES,
        max_storage_buffer_binding_size: 64 << 20,
        max_buffer_size: 64 << 20
    );
    let lacking = all.iter().filter(|(_, least, found)| found < least);
    let mut needs: Vec<_> =
        lacking.map(|(limit, least, found)| format!("{limit} of {least}, not {found}")).collect();
    if limits.min_storage_buffer_offset_alignment.max(limits.min_uniform_buffer_offset_alignment)
        as usize
        > ALIGNMENT
    {
        needs.push(format!("offset alignments of at most {ALIGNMENT}"));
    }
    if needs.is_empty() {
        Ok(())
    } else {
        Err(Error::Unfit { what: "the device", need: needs.join("; ") })
    }
}

/// A ray with its own filter, in a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct FilteredRay {
    /// Measured from the scene's origin.
    pub ray: Ray,
    /// What it can hit.
    pub filter: Filter,
}

/// Items of type `T` at the start of a slice of one of the host's buffers.
///
/// The buffer needs the usage `STORAGE`, and the slice must start at a multiple of the device's
/// `min_storage_buffer_offset_alignment`.
#[derive(Debug)]
pub struct OnDevice<'a, T> {
    slice: BufferSlice<'a>,
    count: usize,
    items: PhantomData<T>,
}

impl<T> Clone for OnDevice<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for OnDevice<'_, T> {}

impl<'a, T> OnDevice<'a, T> {
    /// The first `count` items of the slice.
    pub fn new(slice: BufferSlice<'a>, count: usize) -> Self {
        OnDevice { slice, count, items: PhantomData }
    }

    pub(crate) fn untyped(self) -> HostList<'a> {
        HostList { slice: self.slice, count: self.count, item_bytes: size_of::<T>() }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct HostList<'a> {
    pub slice: BufferSlice<'a>,
    pub count: usize,
    pub item_bytes: usize,
}

impl HostList<'_> {
    /// Refuses a buffer that wgpu would, before the host's encoder is touched.
    pub(super) fn check(&self, what: &'static str, limits: &wgpu::Limits) -> Result<()> {
        let (slice, bytes) = (self.slice, self.count as u128 * self.item_bytes as u128);
        let alignment = limits.min_storage_buffer_offset_alignment.into();
        let need = if !slice.buffer().usage().contains(BufferUsages::STORAGE) {
            "the usage STORAGE".into()
        } else if bytes > slice.size().into() {
            format!("{bytes} bytes for {} items, and has {}", self.count, slice.size())
        } else if !slice.offset().is_multiple_of(alignment) {
            format!("an offset that is a multiple of {alignment}, not {}", slice.offset())
        } else {
            return Ok(());
        };
        Err(Error::Unfit { what, need })
    }

    /// wgpu lets no dispatch read and write one buffer, even in different places.
    pub(super) fn check_apart(&self, what: &'static str, inputs: &[HostList]) -> Result<()> {
        if inputs.iter().any(|input| input.slice.buffer() == self.slice.buffer()) {
            return Err(Error::Unfit {
                what,
                need: "to be another buffer than those of the inputs".into(),
            });
        }
        Ok(())
    }

    /// Some of the items. A single one stands for all.
    pub(super) fn region(&self, items: &std::ops::Range<usize>) -> BufferRange {
        let items = if self.count == 1 { &(0..1) } else { items };
        let offset = self.slice.offset() as usize + items.start * self.item_bytes;
        BufferRange {
            buffer: self.slice.buffer().clone(),
            offset,
            bytes: items.len() * self.item_bytes,
        }
    }

    /// In words.
    pub(super) fn stride(&self) -> u32 {
        if self.count == 1 { 0 } else { (self.item_bytes / size_of::<u32>()) as u32 }
    }
}
