//! The parts of the table.

mod batches;
mod builds;
mod crossings;
mod edits;
mod extremes;
mod outside;
mod pairs;
mod points;
mod probes;
mod rays;
mod service;
mod shapes;
mod threads;
mod ties;
mod walk;

use crate::Bench;
use anyhow::Result;

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub enum Section {
    /// The closest and any hit, beside each peer
    Rays,
    /// Calls of 1, 100 and 10,000 rays
    Batches,
    /// Rays at vertices and edges, beside ordinary ones
    Ties,
    /// All threads beside one
    Threads,
    /// The tree's build
    Builds,
    /// The builds of huge and degenerate meshes
    Extremes,
    /// All hits, and their count
    Crossings,
    /// Rays at spheres
    Spheres,
    /// Rays at instances of the first scene
    Instances,
    /// Moved instances, and a refit
    Edits,
    /// Tests of pairs of shapes
    Pairs,
    /// Overlaps, sweeps and nearest points
    Probes,
    /// Inside tests, winding numbers and voxels
    Points,
    /// Characters
    Walk,
    /// Frustums, flat and with a kept set
    Culling,
    /// Small batches beside a huge one
    Service,
    /// The command line: small jobs, files and a large job
    Commands,
    /// The Python package, beside Open3D and trimesh
    Python,
}

impl Section {
    pub fn run(self, bench: &Bench) -> Result<()> {
        println!("\n## {self:?}");
        match self {
            Section::Rays => rays::run(bench),
            Section::Batches => batches::run(bench),
            Section::Ties => ties::run(bench),
            Section::Threads => threads::run(bench),
            Section::Builds => builds::run(bench),
            Section::Extremes => extremes::run(bench),
            Section::Crossings => crossings::run(bench),
            Section::Spheres => shapes::spheres(bench),
            Section::Instances => shapes::instances(bench),
            Section::Edits => edits::run(bench),
            Section::Pairs => pairs::run(bench),
            Section::Probes => probes::run(bench),
            Section::Points => points::run(bench),
            Section::Walk => walk::run(bench),
            Section::Culling => outside::culling(),
            Section::Service => service::run(bench),
            Section::Commands => outside::commands(bench),
            Section::Python => outside::package(bench),
        }
    }
}
