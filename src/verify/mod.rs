//! Runs hard cases on every back end of this machine, and compares them with the reference.
//!
//! ```
//! use secant::verify;
//!
//! let case = verify::Case::of_scene("cube", secant::Scene::new([secant::sample::cube(2.0)])?);
//! let outcomes = case.run(&verify::cpu_targets());
//! assert!(outcomes.iter().flatten().all(|outcome| outcome.failure.is_none()));
//! # Ok::<(), secant::Error>(())
//! ```

mod cases;
mod culling;
mod lattice;
mod probing;
mod recorded;
mod running;
mod shrink;
mod side_by_side;

pub use cases::hard_cases;
pub use probing::Probes;

use crate::engine::Engine;
use crate::error::Result;
use crate::sample::{Culling, Pairs};
use crate::scene::{Filter, Scene};
use crate::shape::DRay;
use crate::{AdapterInfo, Backend, cpu};
use fearless_simd::Level;
use glam::DVec3;

/// With bindings this small, the larger cases are traced in parts, as huge scenes are.
const SMALL_BINDING_BYTES: u64 = 1 << 14;
/// No scene is cut into more than a few hundred of those.
const MAX_SHAPES_IN_PARTS: usize = 50_000;

/// One back end to verify.
#[derive(Debug)]
pub struct Target {
    /// Its description.
    pub name: String,
    engine: Result<Engine>,
    level: Level,
    max_shapes: usize,
}

/// The CPU path, with each set of vector instructions that the processor has.
pub fn cpu_targets() -> Vec<Target> {
    let target = |level| Target {
        name: Engine::new().cpu(level).to_string(),
        engine: Engine::builder().backend(Backend::Cpu).build(),
        level,
        max_shapes: usize::MAX,
    };
    cpu::levels().into_iter().map(target).collect()
}

/// The [targets](adapter_targets) of every adapter.
pub fn gpu_targets() -> Vec<Target> {
    crate::adapters().iter().flat_map(adapter_targets).collect()
}

/// A usable adapter twice: as it is, and under wgpu's downlevel limits, with no optional feature and with scenes cut into parts.
pub fn adapter_targets(info: &AdapterInfo) -> Vec<Target> {
    if !info.is_usable {
        return Vec::new();
    }
    let target =
        |name, engine, max_shapes| Target { name, engine, level: Level::new(), max_shapes };
    let small = AdapterInfo { max_binding_bytes: SMALL_BINDING_BYTES, ..info.clone() };
    let downlevel = Engine::with_adapter(&small, Some(wgpu::Limits::downlevel_defaults()));
    vec![
        target(info.to_string(), Engine::with_adapter(info, None), usize::MAX),
        target(format!("{info} downlevel, in parts"), downlevel, MAX_SHAPES_IN_PARTS),
    ]
}

/// A scene, and queries to put to it.
#[derive(Clone, Debug)]
pub struct Case {
    /// The hazard that it holds.
    pub name: String,
    /// The geometry.
    pub scene: Scene,
    /// The rays.
    pub rays: Vec<DRay>,
    /// One for all rays, or one for each.
    pub filters: Vec<Filter>,
    /// The starts and the ends of lines of sight.
    pub segments: [Vec<DVec3>; 2],
    /// The shapes for the pair tests.
    pub pairs: Pairs,
    /// Up to 16 frustums, and what they cull.
    pub culling: Culling,
    /// Points and boxes. They take the first of the filters.
    pub probes: Probes,
}

/// How one kind of query fared on one case.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outcome {
    /// The kind of query.
    pub query: &'static str,
    /// How many were made.
    pub items: usize,
    /// How many of those a floating-point filter left uncertain.
    pub unsure: usize,
    /// How many of these the CPU had to resolve.
    pub resolved_on_cpu: usize,
    /// The error, or the smallest input found that gives a wrong answer.
    pub failure: Option<String>,
}
