//! `secant intersect`: two tables of shapes in, a table of answers out.

use crate::run::{Options, Run, progress};
use crate::tables::{self, Output};
use anyhow::{Result, bail};
use clap::{Args, ValueEnum};
use secant::glam::DVec3;
use secant::io::{InTable, Row, ShapeReader};
use secant::{Aabb, Disk, Intersect, Plane, Ray, Sphere, Triangle};
use std::path::{Path, PathBuf};

#[derive(Args)]
pub struct Arguments {
    /// The shapes of the two tables
    #[arg(value_enum)]
    pair: Pair,
    /// A CSV or .npy table of the first shape
    a: PathBuf,
    /// A table of the second. It has as many rows, unless one of the two has just one
    b: PathBuf,
    #[command(flatten)]
    output: Output,
}

#[derive(Clone, Copy, ValueEnum)]
enum Pair {
    /// ox oy oz dx dy dz [t_min t_max], and x y z radius
    RaySphere,
    /// A ray, and min_x min_y min_z max_x max_y max_z
    RayBox,
    /// A ray, and nx ny nz d
    RayPlane,
    /// A ray, and x y z nx ny nz radius
    RayDisk,
    /// A ray, and ax ay az bx by bz cx cy cz
    RayTriangle,
    /// A triangle, and a box
    TriangleBox,
}

pub fn run(arguments: &Arguments, options: &Options) -> Result<()> {
    options.check_files([&arguments.a, &arguments.b], arguments.output.path())?;
    let stream = match arguments.pair {
        Pair::RaySphere => stream::<Ray, Sphere>,
        Pair::RayBox => stream::<Ray, Aabb>,
        Pair::RayPlane => stream::<Ray, Plane>,
        Pair::RayDisk => stream::<Ray, Disk>,
        Pair::RayTriangle => stream::<Ray, Triangle>,
        Pair::TriangleBox => stream::<Triangle, Aabb>,
    };
    stream(arguments, options)
}

/// One of the two tables, a piece at a time.
struct Operand<T> {
    reader: ShapeReader<T>,
    piece: Vec<T>,
    /// The rows so far.
    count: usize,
}

impl<T: InTable> Operand<T> {
    fn open(path: &Path) -> Result<Self> {
        Ok(Operand { reader: tables::open_shapes(path)?, piece: Vec::new(), count: 0 })
    }

    /// A table of one row keeps it for all.
    fn is_single(&self) -> bool {
        self.count == 1
    }

    fn advance(&mut self, origin: DVec3) -> Result<()> {
        if !self.is_single() {
            self.reader.read(origin, &mut self.piece)?;
            self.count += self.piece.len();
        }
        Ok(())
    }

    fn count_to_end(&mut self, origin: DVec3) -> Result<String> {
        while !self.piece.is_empty() && !self.is_single() {
            self.advance(origin)?;
        }
        Ok(format!("{} has {} rows", self.reader.table().path().display(), self.count))
    }
}

fn stream<A: InTable + Intersect<B, Answer: Row>, B: InTable>(
    arguments: &Arguments,
    options: &Options,
) -> Result<()> {
    let (mut a, mut b) = (Operand::<A>::open(&arguments.a)?, Operand::<B>::open(&arguments.b)?);
    let origin = options.scene_origin.unwrap_or_else(|| b.reader.origin());
    let (mut run, mut table) = (Run::start(options)?, arguments.output.create()?);
    let bar = progress(a.reader.table().row_count().max(b.reader.table().row_count()), "pairs");
    let mut answers = Vec::new();
    loop {
        a.advance(origin)?;
        b.advance(origin)?;
        if a.count != b.count && !a.is_single() && !b.is_single() {
            let counts = [a.count_to_end(origin)?, b.count_to_end(origin)?];
            bail!("{}, where both need as many, or one needs just one", counts.join(" and "));
        }
        let count = if a.is_single() { b.piece.len() } else { a.piece.len() };
        run.query(count, &mut answers, |engine, answers| {
            engine.intersect_into(&a.piece, &b.piece, answers)
        })
        .map_err(|error| {
            let is_first = a.piece.iter().any(|shape| shape.flaw().is_some());
            if is_first { a.reader.table() } else { b.reader.table() }.locate(error)
        })?;
        bar.suspend(|| table.write(&answers))?;
        bar.inc(count as u64);
        if count == 0 || a.is_single() && b.is_single() {
            break;
        }
    }
    drop(bar);
    run.finish(|| tables::finish(table))
}
