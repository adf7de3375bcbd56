//! Grids of voxels, and what is set in them.

mod bits;
mod grid;
mod planes;

pub use bits::Voxels;
pub(crate) use bits::{Slab, next_set, set_range};
pub use grid::{Fill, Grid, MAX_DISTANCES, MAX_GRID_SIDE, MAX_VOXELS};
pub(crate) use planes::{Block, Planes};
