//! The Rust twins of what lies in the shaders' buffers.

use crate::frustum::{MAX_FRUSTUMS, View};
use crate::scene::Filter;
use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use std::sync::atomic::{AtomicU32, Ordering};

pub(super) const WORKGROUP_SIZE: usize = 64;
/// The side of the square of pixels that one workgroup traces.
pub(super) const TILE_SIDE: usize = WORKGROUP_SIZE.isqrt();
/// Objects that one workgroup of the flat pass culls.
pub(super) const FLAT_GROUP_OBJECTS: usize = 8 * WORKGROUP_SIZE;
/// Words of a mask that one workgroup counts or lists.
pub(super) const BLOCK_WORDS: usize = 4 * WORKGROUP_SIZE;
/// The objects of a kept set that share a box.
pub(super) const CLUSTER_SIZE: usize = WORKGROUP_SIZE;
pub(super) const QUEUED_WORDS: usize = 3;
/// The most workgroups in a dispatch.
pub(super) const MAX_GROUPS: usize = 65_535;
/// Offsets that are multiples of this suit every device.
pub(super) const ALIGNMENT: usize = 256;
/// The uniform buffer starts with the frustums, and has a dispatch's parameters at each aligned offset behind them.
pub(super) const VIEWS_BYTES: usize =
    (MAX_FRUSTUMS * size_of::<View>()).next_multiple_of(ALIGNMENT);
/// The steps that the filter pass takes for one query in one part.
pub(super) const STEP_LIMIT: usize = 4096;
/// A longer list of one query is left to the CPU.
pub(crate) const MAX_LISTED_HITS: usize = 4096;
/// The words that the exact pass keeps of the `t` of one hit.
pub(super) const ROOT_WORDS: usize = 32;

/// Set in a link to an instance, or to a node above instances.
pub(super) const UPPER: u32 = 1 << 30;
/// Set in a triangle's fourth word if it lies in several leaves. No float from −1 to 1 has this bit.
pub(super) const IS_SPLIT: u32 = 1 << 30;

/// The unit that a scene's buffers are read in.
pub(super) type Quad = [u32; 4];

/// Twin of the struct in `shaders/batch.wgsl`, which describes the fields.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Batch {
    pub count: u32,
    pub zero: u32,
    pub first_item: u32,
    pub state_start: u32,
    pub round_size: u32,
    pub invocation_count: u32,
    pub memory_start: u32,
    pub stamp: u32,
    pub starts: [u32; 4],
    pub strides: [u32; 4],
    pub shared_filter: Filter,
    pub parameters: Quad,
}

/// Twin of `Parameters` in `shaders/ray/input.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct RayParameters {
    pub is_segment: u32,
    pub tile_columns: u32,
    pub tiled_count: u32,
    pub placeholder_object: u32,
}

/// Twin of `Parameters` in `shaders/probe/parameters.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct ProximityParameters {
    pub max_distance: f32,
    pub overlap_output: u32,
    pub is_surface_only: u32,
    pub placeholder_object: u32,
}

/// Which result the shader for overlaps gives.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum OverlapOutput {
    #[default]
    Any,
    /// How many [`Candidate`](super::Candidate)s there are.
    Count,
    /// The same, with them in the slots that the third input names.
    List,
}

/// Twin of the fixed part of `Work` in `shaders/work.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct WorkHeader {
    pub uncertain_count: u32,
    pub unresolved_count: u32,
    pub stamp_sum: u32,
    pub has_gaps: u32,
    pub queue_length: u32,
    pub task_count: u32,
}

/// Twin of the struct in `shaders/cull/parameters.wgsl`, which describes the fields.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct CullParameters {
    pub count: u32,
    pub zero: u32,
    pub stamp: u32,
    pub stamp_at: u32,
    pub starts: [u32; 4],
    pub strides: [u32; 4],
    pub views: u32,
    pub view_words: u32,
    pub first: u32,
    pub end: u32,
    pub clusters: u32,
    pub queue_at: u32,
    pub groups: u32,
    pub meshes: u32,
    pub list_at: u32,
    pub padding: [u32; 3],
}

/// Odd, and different each time.
pub(super) fn new_stamp() -> u32 {
    static STAMPS: AtomicU32 = AtomicU32::new(1);
    STAMPS.fetch_add(2, Ordering::Relaxed)
}

/// Twin of the struct in `shaders/bvh/part.wgsl`, which describes the fields.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Part {
    pub low: Vec3,
    pub root: u32,
    pub high: Vec3,
    pub index: u32,
    pub is_last: u32,
    pub is_ordinary: u32,
    pub hides_some: u32,
    pub checksum: u32,
    pub first_primitive: u32,
    pub first_owner: u32,
    pub owner_stride: u32,
    pub has_split_models: u32,
}
