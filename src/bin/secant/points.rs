//! `secant nearest` and `secant inside`: a scene and a table of points in, a row for each point out.

use crate::run::{Options, Run, progress};
use crate::scene::{SceneFiles, some_scene};
use crate::tables::{self, Output};
use anyhow::Result;
use clap::Args;
use secant::glam::DVec3;
use secant::io::{Cell, Columns, Row};
use secant::{Engine, Nearest, Points, Report, Scene};
use std::path::PathBuf;

#[derive(Args)]
#[command(group(some_scene()))]
struct Common {
    #[command(flatten)]
    scene: SceneFiles,
    /// A table of x y z, or - for standard input
    #[arg(long, value_name = "FILE")]
    points: PathBuf,
    #[command(flatten)]
    output: Output,
}

#[derive(Args)]
pub struct NearestArguments {
    #[command(flatten)]
    common: Common,
    /// Make the distance negative inside. Every mesh must be closed
    #[arg(long)]
    signed: bool,
    /// Look no further than this
    #[arg(long, value_name = "DISTANCE", allow_hyphen_values = true)]
    within: Option<f32>,
}

#[derive(Args)]
pub struct InsideArguments {
    #[command(flatten)]
    common: Common,
    /// For meshes with holes: give the generalised winding number, and call a point inside if that is over a half in size
    #[arg(long)]
    winding: bool,
}

#[derive(Default)]
struct Inside(bool);

impl Row for Inside {
    fn cells(&self) -> impl IntoIterator<Item = (&'static str, Cell)> {
        [("inside", Cell::Bool(self.0))]
    }
}

#[derive(Default)]
struct Winding(f32);

impl Row for Winding {
    fn cells(&self) -> impl IntoIterator<Item = (&'static str, Cell)> {
        [("inside", Cell::Bool(self.0.abs() > 0.5)), ("winding", Cell::F32(self.0))]
    }
}

pub fn nearest(arguments: &NearestArguments, options: &Options) -> Result<()> {
    let query = |engine: &Engine, scene: &Scene, points: Points, answers: &mut [Nearest]| {
        let points = points.within(arguments.within.unwrap_or(f32::INFINITY));
        if arguments.signed {
            engine.signed_nearest_into(scene, points, answers)
        } else {
            engine.nearest_into(scene, points, answers)
        }
    };
    stream(&arguments.common, options, query, |nearest| nearest)
}

pub fn inside(
    InsideArguments { common, winding }: &InsideArguments,
    options: &Options,
) -> Result<()> {
    if *winding {
        stream(
            common,
            options,
            |engine, scene, points, answers| engine.winding_numbers_into(scene, points, answers),
            Winding,
        )
    } else {
        stream(
            common,
            options,
            |engine, scene, points, answers| engine.inside_into(scene, points, answers),
            Inside,
        )
    }
}

fn stream<A: Copy + Default + Send, R: Row>(
    arguments: &Common,
    options: &Options,
    query: impl Fn(&Engine, &Scene, Points, &mut [A]) -> secant::Result<Report>,
    row: impl Fn(A) -> R,
) -> Result<()> {
    options
        .check_files(arguments.scene.paths().chain([&arguments.points]), arguments.output.path())?;
    let mut reader = tables::open(&arguments.points, &Columns::POINTS)?;
    let (mut run, mut table) = (Run::start(options)?, arguments.output.create()?);
    let loaded = arguments.scene.load(options)?;
    let batch = run.prepare(&loaded.scene, loaded.times, reader.row_count().unwrap_or(0))?;
    let (bar, mut values, mut answers) =
        (progress(reader.row_count(), "points"), Vec::<f64>::new(), Vec::new());
    loop {
        let count = reader.read(batch, &mut values)?;
        let points = Points::new(bytemuck::cast_slice::<_, DVec3>(&values));
        run.query(count, &mut answers, |engine, answers| {
            query(engine, &loaded.scene, points, answers)
        })
        .map_err(|error| loaded.explain(reader.locate(error)))?;
        bar.suspend(|| table.write(&answers.iter().copied().map(&row).collect::<Vec<_>>()))?;
        bar.inc(count as u64);
        if count < batch {
            break;
        }
    }
    drop(bar);
    run.finish(|| tables::finish(table))
}
