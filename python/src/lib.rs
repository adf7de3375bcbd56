//! The native module of the Python package. It only converts: arrays to queries, and answers to records.

#[cfg(feature = "as-tested")]
use {naga as _, num_rational as _, wgpu as _};

mod argument;
mod batch;
mod culling;
mod engine;
mod failure;
mod grids;
mod names;
mod objects;
mod pairs;
mod probes;
mod rays;
mod records;
mod scene;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        culling::{CullSet, Frustum},
        engine::{Engine, after_fork, devices},
        names::item_shapes,
        objects::{Mesh, Object, load},
        pairs::{intersect, origin_for},
        rays::pinhole_directions,
        scene::{Edit, Scene},
    };

    #[pymodule_export]
    const ORIGIN_ROWS: usize = secant::io::PIECE_ROWS;
}
