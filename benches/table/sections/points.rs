//! The queries that no Rust peer has. The Python section has most of them beside Open3D.

use crate::Bench;
use crate::common::best_times;
use crate::sizes::{Size, small_sizes};
use crate::table::Table;
use anyhow::Result;
use secant::{Engine, Fill, Grid, Report, Voxels};
use std::ops::Range;

const POINTS: usize = 1_000_000;
const WINDINGS: usize = 10_000;
const CHECKED: usize = 100;

pub fn run(bench: &Bench) -> Result<()> {
    let (subject, mut table) = (&bench.subjects[0], Table::new("Query"));
    let (scene, points, checker) =
        (&subject.scene, &subject.probes(POINTS).points, bench.checker()?);
    let mut row =
        |name: &str,
         items,
         query: &mut dyn FnMut(&Engine, Range<usize>) -> secant::Result<Report>| {
            query(&checker, 0..CHECKED)?;
            for size in small_sizes(items).chain([Size::large(items)]) {
                let calls = &mut || {
                    size.ranges()
                        .for_each(|range| drop(query(&bench.engine, range).expect("it is valid")))
                };
                let [seconds] = best_times(bench.arguments.runs, [calls]);
                table.put_number(name, size.column, seconds * 1e6 / size.count as f64);
            }
            anyhow::Ok(())
        };
    let (mut flags, mut windings) = (vec![true; POINTS], vec![1.0; WINDINGS]);
    // An open mesh has no inside.
    if bench.engine.inside(scene, &points[..1]).is_ok() {
        row("inside", POINTS, &mut |engine, range| {
            engine.inside_into(scene, &points[range.clone()], &mut flags[range])
        })?;
    }
    row("winding number", WINDINGS, &mut |engine, range| {
        engine.winding_numbers_into(scene, &points[range.clone()], &mut windings[range])
    })?;
    table.print(&format!("Microseconds a point in the {}, by the points in a call:", subject.name));

    let mut voxels = Voxels::default();
    checker.voxels_into(scene, &Grid::around(scene, 16)?, Fill::Surface, &mut voxels)?;
    let grid = Grid::around(scene, 256)?;
    let fill = &mut || {
        drop(
            bench
                .engine
                .voxels_into(scene, &grid, Fill::Surface, &mut voxels)
                .expect("it is valid"),
        )
    };
    let [seconds] = best_times(bench.arguments.runs, [fill]);
    println!("\nIts surface voxels take {:.1} ms, with 256 along the longest side.", seconds * 1e3);
    Ok(())
}
