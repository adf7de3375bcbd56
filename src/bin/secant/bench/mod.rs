//! `secant bench`: tables of a GPU's speed, beside plain copies in the same run.

mod bus;
mod card;
mod culling;
mod output;
mod pairs;
mod rays;

use crate::run::Options;
use crate::scene::SceneFiles;
use crate::view::View;
use anyhow::Result;
use card::Card;
use output::Output;
use secant::sample;
use std::time::Instant;

/// Each call is timed this often after a first, and the best counts.
const RUNS: usize = 5;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    scene: SceneFiles,
    #[command(flatten)]
    view: View,
    /// What to time
    #[arg(long, value_enum, value_delimiter = ',', default_value = "device,host,pairs,culling")]
    work: Vec<Work>,
    /// A batch is this many items squared, a multiple of 32 [default: up to 4096, and 128 on a software driver]
    #[arg(long, value_name = "N", value_parser = parse_side)]
    side: Option<u32>,
    /// Print one JSON object in place of the tables
    #[arg(long)]
    json: bool,
}

fn parse_side(text: &str) -> Result<u32, &'static str> {
    let side = text
        .parse()
        .ok()
        .filter(|side: &u32| (32..=4096).contains(side) && side.is_multiple_of(32));
    side.ok_or("a multiple of 32 from 32 to 4096 is needed")
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Work {
    /// Rays and their answers on the device
    Device,
    /// Rays from host memory to answers in host memory
    Host,
    /// Pair tests on the device
    Pairs,
    /// Culling on the device
    Culling,
}

pub fn run(arguments: &Arguments, options: &Options) -> Result<()> {
    let card = &Card::open(options, arguments.side)?;
    let mut output = Output::new(&card.info, arguments.json)?;
    let out = &mut output;
    let wants = |work| arguments.work.contains(&work);
    if wants(Work::Device) || wants(Work::Host) {
        let scene = match arguments.scene.paths().next() {
            Some(_) => arguments.scene.load(options)?.scene,
            None => options.build_scene(sample::still_life(card.side() / 2))?,
        };
        let sets = rays::Sets::new(&scene, arguments.view.camera(&scene, [card.side(); 2])?)?;
        if wants(Work::Device) {
            sets.on_device(card, out)?;
        }
        if wants(Work::Host) {
            sets.through_host(card, options, out)?;
        }
    }
    if wants(Work::Pairs) {
        pairs::run(card, out)?;
    }
    if wants(Work::Culling) {
        culling::run(card, out)?;
    }
    output.finish()
}

/// The best time that a call returns.
fn best_of(mut call: impl FnMut() -> Result<f64>) -> Result<f64> {
    call()?;
    (0..RUNS).try_fold(f64::INFINITY, |best, _| Ok(best.min(call()?)))
}

fn seconds<T>(call: impl FnOnce() -> Result<T>) -> Result<f64> {
    let start = Instant::now();
    call().map(|_| start.elapsed().as_secs_f64())
}

fn compute_percent(part: usize, whole: usize) -> f64 {
    100.0 * part as f64 / whole as f64
}
