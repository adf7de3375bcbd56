//! The command line.

use crate::inputs::RaySet;
use crate::peers::Peer;
use crate::sections::Section;
use clap::{Parser, ValueEnum};
use std::path::PathBuf;

/// Prints Secant's speed beside its peers. Each filter is a list with commas, and takes everything by default.
#[derive(Parser)]
#[command(bin_name = "scripts/bench")]
pub struct Arguments {
    /// Each is FILE, or FILE@EYE@FORWARD@FOV as in room.ply@0,1,3@0,0,-1@60 [default: a generated knot and room]
    pub files: Vec<String>,
    /// Only these scenes: a file's name without its extension, cad, terrain, or turned (the last file, off the axes)
    #[arg(long, value_delimiter = ',')]
    pub scenes: Vec<String>,
    /// Only these sections
    #[arg(long, value_delimiter = ',')]
    pub sections: Vec<Section>,
    /// Only these sets of rays
    #[arg(long, value_delimiter = ',')]
    pub rays: Vec<RaySet>,
    /// Only these peers, in the section `rays`
    #[arg(long, value_delimiter = ',')]
    pub peers: Vec<Peer>,
    /// Runs of each call; the best counts
    #[arg(long, default_value_t = 3, value_parser = clap::builder::RangedU64ValueParser::<usize>::new().range(1..))]
    pub runs: usize,
    /// Threads for all sides [default: one for each core]
    #[arg(long, default_value_t = 0, hide_default_value = true)]
    pub threads: usize,
    /// Writes the headline ratios to this SVG file
    #[arg(long, value_name = "FILE")]
    pub chart: Option<PathBuf>,
    /// Prints each case's rates, the peer's best call and its differing answers on standard error
    #[arg(long, short)]
    pub verbose: bool,
    #[arg(long, hide = true)]
    pub embree: PathBuf,
    /// Where paths start from, as Cargo changes the working folder.
    #[arg(long, hide = true, default_value = ".")]
    pub folder: PathBuf,
    #[arg(long, hide = true)]
    bench: bool,
}

impl Arguments {
    /// For sections that do not take every set of rays by default.
    pub fn rays_or(&self, default: &[RaySet]) -> Vec<RaySet> {
        if self.rays.is_empty() { default } else { &self.rays }.to_vec()
    }
}

/// What a filter lets through.
pub fn chosen<T: ValueEnum>(filter: &[T]) -> Vec<T> {
    if filter.is_empty() { T::value_variants() } else { filter }.to_vec()
}

pub fn name(value: impl ValueEnum) -> String {
    value.to_possible_value().expect("no value is skipped").get_name().to_owned()
}
