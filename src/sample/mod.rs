//! Generated objects and rays, for trying Secant out, testing it and timing it.

mod culling;
mod degenerate;
mod meshes;
mod objects;
mod pairs;
mod probes;
mod rays;

pub use culling::{Culling, culling};
pub use degenerate::degenerate_meshes;
pub use meshes::{blob, cube, knot, terrain};
pub use objects::{crowd, crowd_matrices, particles, still_life};
pub use pairs::{Pairs, pairs};
pub use probes::{box_points, surface_points};
pub use rays::{Camera, bounce_rays, cosine_direction, random_rays, seam_rays};
