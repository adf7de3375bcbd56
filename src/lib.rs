//! Exact geometric intersection queries in massive batches, on the GPU and on SIMD CPUs.
//!
//! Build a [`Scene`] of meshes, instances and other shapes, and hand an [`Engine`] slices of [`Ray`]s:
//!
//! ```
//! use secant::{Engine, Mesh, Ray, Scene};
//!
//! let vertices = [[0.0, 0.0, 0.0], [4.0, 0.0, 0.0], [0.0, 4.0, 0.0]];
//! let scene = Scene::new([Mesh::new(vertices, [[0, 1, 2]])?])?;
//! let rays = [Ray::new([1.0, 1.0, 3.0], [0.0, 0.0, -1.0])];
//!
//! let hits = Engine::new().closest_hits(&scene, &rays)?;
//! assert_eq!((hits[0].t, hits[0].primitive), (3.0, 0));
//! # Ok::<(), secant::Error>(())
//! ```
//!
//! An engine also takes [`Points`], [`Regions`], [`Sweeps`], a [`Grid`] or a crowd of [`Character`]s.
//! Single shapes are tested by [`intersect`], with no engine. A [`Frustum`] culls lists of bounds or a
//! [`CullSet`], and a [`Recorder`] puts queries into the host's own command encoder.
//!
//! A [`Query`] can be [submitted](Engine::submit) without blocking, or [streamed](Engine::stream) over an iterator.
//!
//! Every decision (hit or miss, which primitive, which side) is the one that exact real arithmetic
//! gives for the `f32` inputs. So no ray leaks between triangles, and all back ends agree.
//!
//! # Features
//!
//! - `io`: mesh and table files.
//! - `cli` (default): the `secant` program. A library user turns default features off.

// Only a benchmark uses them, but a development dependency cannot be optional.
#[cfg(feature = "bench-peers")]
use {obvhs as _, parry3d as _};

mod bvh;
mod character;
mod cpu;
mod engine;
mod error;
mod frustum;
mod gpu;
#[cfg(feature = "io")]
pub mod io;
mod kept;
mod kernel;
mod number;
mod pair;
pub mod sample;
mod scene;
mod service;
mod shape;
mod threads;
pub mod verify;
mod voxel;

pub use character::{Character, Contact, ContactKind, Movement, Start};
pub use engine::{
    Backend, BitMask, Counters, Engine, EngineBuilder, HitList, Objects, PointInput, Points,
    Processor, Rays, Recorder, Regions, Report, Sweeps, Visibility, reference,
};
pub use error::{Error, Flaw, Result};
pub use frustum::{Clipped, Containment, Corner, Depth, Face, Frustum, MAX_FRUSTUMS};
pub use glam;
pub use gpu::{
    AdapterInfo, Api, DeviceCounts, DeviceHit, DeviceListedHit, DeviceNearest, DeviceObjects,
    DevicePair, DevicePoints, DeviceRays, Draws, FilteredRay, MeshRange, OnDevice, Status, Verdict,
    Visible, WGSL_LAYOUTS, adapters, shader_sources, wanted_features, wanted_limits,
};
pub use kept::{CullSet, MAX_CULLED};
pub use pair::{FlatHit, Intersect, Span, SphereSpan, TriangleHit, intersect, nearest_point};
pub use scene::{
    Edit, Filter, Hit, MAX_OBJECTS, MAX_PRIMITIVES, Mesh, Model, Nearest, Object, Primitive, Scene,
    SceneBuilder, Side, Surface, SweepHit, Tabled, Vertices,
};
pub use service::{Answers, Pending, Progress, Query, QueueFull};
pub use shape::{
    Aabb, Bound, Bounds, DRay, Disk, Plane, Ray, RayInput, Shape, Sphere, Transform, Triangle,
};
pub use voxel::{Fill, Grid, MAX_DISTANCES, MAX_GRID_SIDE, MAX_VOXELS, Voxels};
pub use wgpu;

/// Runs the manual's examples.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/scenes.md")]
#[doc = include_str!("../docs/queries.md")]
#[doc = include_str!("../docs/proximity.md")]
#[doc = include_str!("../docs/culling.md")]
#[doc = include_str!("../docs/device.md")]
#[doc = include_str!("../docs/service.md")]
struct Manual;
