//! `secant cast`: a table of rays in, a table of hits out.

use crate::run::{Options, Run, progress};
use crate::scene::{SceneFiles, some_scene};
use crate::tables::{self, Output};
use anyhow::Result;
use clap::{Args, ValueEnum, error::ErrorKind};
use rayon::prelude::*;
use secant::glam::{DVec3, Vec3};
use secant::io::{Cell, Columns, Float, Row, TableReader};
use secant::{DRay, Filter, Hit, HitList, Ray, RayInput, Rays, Scene, Side};
use std::path::PathBuf;

/// Rays in one call for all hits, each of which may have very many.
const LIST_BATCH: usize = 1 << 18;

#[derive(Args)]
#[command(group = some_scene())]
pub struct Arguments {
    #[command(flatten)]
    scene: SceneFiles,
    /// A CSV or .npy table with the columns ox oy oz dx dy dz [t_min t_max], or - for standard input
    #[arg(long, value_name = "FILE")]
    rays: PathBuf,
    /// What to find for each ray
    #[arg(long, value_enum, default_value = "closest")]
    hits: Hits,
    /// Which sides of surfaces the rays can hit
    #[arg(long, value_enum, default_value = "both")]
    side: Sides,
    /// Add each hit's point and normal, as the columns x y z nx ny nz
    #[arg(long)]
    surface: bool,
    #[command(flatten)]
    output: Output,
}

#[derive(Clone, Copy, ValueEnum)]
enum Hits {
    /// The first hit
    Closest,
    /// Whether there is a hit
    Any,
    /// Every crossing, in order, one to a row
    All,
    /// The number of crossings
    Count,
}

#[derive(Clone, Copy, ValueEnum)]
enum Sides {
    Both,
    Front,
    Back,
}

pub fn run(arguments: &Arguments, options: &Options) -> Result<()> {
    if arguments.surface && !matches!(arguments.hits, Hits::Closest | Hits::All) {
        clap::Error::raw(ErrorKind::ArgumentConflict, "--surface needs --hits closest or all\n")
            .exit();
    }
    options
        .check_files(arguments.scene.paths().chain([&arguments.rays]), arguments.output.path())?;
    let rays = tables::open(&arguments.rays, &Columns::RAYS)?;
    let mut run = Run::start(options)?;
    let crate::scene::Loaded { scene, times, .. } = arguments.scene.load(options)?;
    let batch = run.prepare(&scene, times, rays.row_count().unwrap_or(0))?;
    let job = Job { arguments, rays, run, batch, scene: &scene };
    // Rays may be rounded as they are read only if there is no origin to subtract first.
    if scene.origin() == DVec3::ZERO { job.cast::<f32, Ray>() } else { job.cast::<f64, DRay>() }
}

struct Job<'a> {
    arguments: &'a Arguments,
    scene: &'a Scene,
    rays: TableReader,
    run: Run,
    batch: usize,
}

/// Some of the table's rays.
struct RayRun<'a, R> {
    first: usize,
    rays: &'a [R],
    batch: Rays<'a>,
}

impl Job<'_> {
    fn cast<T: Float, R: RayInput>(mut self) -> Result<()> {
        let (scene, mut hits, mut lists) = (self.scene, Vec::new(), HitList::default());
        let closest = |run: &mut Run, piece: &RayRun<R>, hits: &mut Vec<Hit>| {
            run.query(piece.rays.len(), hits, |engine, hits| {
                engine.closest_hits_into(scene, piece.batch, hits)
            })
        };
        let mut all = |run: &mut Run, piece: &RayRun<R>, rows: &mut Vec<Crossing>| {
            run.time(|engine| engine.all_hits_into(scene, piece.batch, &mut lists))?;
            rows.clear();
            for (ray, hits) in (piece.first..).zip(lists.iter()) {
                rows.extend(hits.iter().map(|&hit| Crossing { ray, hit }));
            }
            Ok(())
        };
        if let Hits::All = self.arguments.hits {
            self.batch = self.batch.min(LIST_BATCH);
        }
        match (self.arguments.hits, self.arguments.surface) {
            (Hits::Closest, false) => self.stream::<T, R, _>(closest),
            (Hits::All, false) => self.stream::<T, R, _>(all),
            (Hits::Any, _) => self.stream::<T, R, _>(|run, piece, rows| {
                run.query(piece.rays.len(), rows, |engine, rows| {
                    engine.any_hits_into(scene, piece.batch, rows)
                })
            }),
            (Hits::Count, _) => self.stream::<T, R, _>(|run, piece, rows| {
                run.query(piece.rays.len(), rows, |engine, rows| {
                    engine.count_hits_into(scene, piece.batch, rows)
                })
            }),
            (Hits::Closest, true) => self.stream::<T, R, _>(|run, piece, rows| {
                closest(run, piece, &mut hits)?;
                let located = hits
                    .par_iter()
                    .zip(piece.rays)
                    .map(|(hit, ray)| Located::new(*hit, scene, ray, hit));
                located.collect_into_vec(rows);
                Ok(())
            }),
            (Hits::All, true) => self.stream::<T, R, _>(|run, piece, rows| {
                let mut crossings = Vec::new();
                all(run, piece, &mut crossings)?;
                let locate = |row: &Crossing| {
                    Located::new(*row, scene, &piece.rays[row.ray - piece.first], &row.hit)
                };
                crossings.par_iter().map(locate).collect_into_vec(rows);
                Ok(())
            }),
        }
    }

    fn stream<T: Float, R: RayInput, A: Row>(
        mut self,
        mut answer: impl FnMut(&mut Run, &RayRun<R>, &mut Vec<A>) -> secant::Result<()>,
    ) -> Result<()> {
        let filter = match self.arguments.side {
            Sides::Both => None,
            Sides::Front => Some([Filter::ALL.only(Side::Front)]),
            Sides::Back => Some([Filter::ALL.only(Side::Back)]),
        };
        let (mut table, bar) =
            (self.arguments.output.create()?, progress(self.rays.row_count(), "rays"));
        let (mut values, mut rows, mut first) = (Vec::<T>::new(), Vec::new(), 0);
        // A pipe may keep a read waiting, and a failure to write must not wait with it.
        let reads_ahead = !tables::is_stdin(&self.arguments.rays) && self.arguments.rays.is_file();
        let mut count = self.rays.read(self.batch, &mut values)?;
        while count > 0 {
            let rays = bytemuck::cast_slice(&values);
            let batch = filter.iter().fold(Rays::new(rays), |batch, filter| batch.filtered(filter));
            answer(&mut self.run, &RayRun { first, rays, batch }, &mut rows)
                .map_err(|error| self.rays.locate(error))?;
            let mut write = || bar.suspend(|| table.write(&rows));
            let mut read = || self.rays.read(self.batch, &mut values);
            let next = if reads_ahead {
                // Each is mostly a copy by the system, which keeps only one core busy.
                let (written, next) = rayon::join(write, read);
                written.and(next)
            } else {
                write().and_then(|()| read())
            };
            bar.inc(count as u64);
            first += count;
            count = next?;
        }
        drop(bar);
        self.run.finish(|| tables::finish(table))
    }
}

/// A row of all hits.
#[derive(Clone, Copy, Default)]
struct Crossing {
    ray: usize,
    hit: Hit,
}

impl Row for Crossing {
    #[inline]
    fn cells(&self) -> impl IntoIterator<Item = (&'static str, Cell)> {
        [("ray", Cell::U64(self.ray as u64))]
            .into_iter()
            .chain(self.hit.cells().into_iter().skip(1))
    }
}

/// A row with its hit's point and normal, which are zero for a miss.
#[derive(Default)]
struct Located<A> {
    row: A,
    point: DVec3,
    normal: Vec3,
}

impl<A> Located<A> {
    fn new(row: A, scene: &Scene, ray: &impl RayInput, hit: &Hit) -> Self {
        let (point, normal) = scene
            .surface(ray, hit)
            .map(|surface| (surface.point(), surface.normal()))
            .unwrap_or_default();
        // Adding zero turns −0 into 0.
        Located { row, point: point + 0.0, normal: normal + 0.0 }
    }
}

impl<A: Row> Row for Located<A> {
    #[inline]
    fn cells(&self) -> impl IntoIterator<Item = (&'static str, Cell)> {
        let point = ["x", "y", "z"].into_iter().zip(self.point.to_array().map(Cell::F64));
        let normal = ["nx", "ny", "nz"].into_iter().zip(self.normal.to_array().map(Cell::F32));
        self.row.cells().into_iter().chain(point).chain(normal)
    }
}
