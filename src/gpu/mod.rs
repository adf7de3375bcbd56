//! The GPU path, and the only user of wgpu.

mod adapter;
mod answers;
mod cache;
mod commands;
mod completion;
mod device;
#[cfg(test)]
pub(crate) mod faults;
mod host;
mod job;
mod layout;
mod passes;
mod pipeline_cache;
mod pipelines;
mod ray_packing;
mod recording;
mod resources;
mod scene;
mod shaders;
mod staging;
mod stream;
mod upload;
mod visible_devices;
mod workspace;

pub(crate) use adapter::{Adapter, usable_adapters};
pub use adapter::{AdapterInfo, Api, adapters};
pub(crate) use answers::{Candidate, Least};
pub use answers::{
    DeviceCounts, DeviceHit, DeviceListedHit, DeviceNearest, DevicePair, Status, Verdict,
};
pub(crate) use device::{Gpu, Settings, Traffic};
pub use host::{FilteredRay, OnDevice, WGSL_LAYOUTS, wanted_features, wanted_limits};
pub(crate) use job::{Chunk, Input, Job, ResultFormat};
pub(crate) use layout::{MAX_LISTED_HITS, OverlapOutput};
pub(crate) use passes::QueryPlan;
pub use recording::{DeviceObjects, DevicePoints, DeviceRays, Draws, MeshRange, Visible};
pub(crate) use scene::is_in_range;
pub use shaders::shader_sources;
pub(crate) use shaders::{Probe, Query, Search};
pub(crate) use stream::ChunkResults;
pub(crate) use workspace::Workspace;
