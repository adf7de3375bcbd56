//! `secant voxelize`: a scene in, a grid out, a slab at a time.

use crate::run::{Options, Run, parse_point, path_ending_in, progress};
use crate::scene::{SceneFiles, some_scene};
use anyhow::Result;
use clap::{ArgGroup, Args};
use secant::glam::DVec3;
use secant::io::GridWriter;
use secant::{Fill, Grid, Voxels};
use std::path::PathBuf;

/// What a slab may take.
const SLAB_BYTES: usize = 1 << 24;

#[derive(Args)]
#[command(group(some_scene()), group(ArgGroup::new("grid").required(true)))]
pub struct Arguments {
    #[command(flatten)]
    scene: SceneFiles,
    /// A .npy file, indexed [x, y, z]
    #[arg(short, long, value_name = "FILE", value_parser = path_ending_in(&["npy"]))]
    output: PathBuf,
    /// Fit the grid to the scene, with this many voxels along its longest side
    #[arg(long, value_name = "N", group = "grid", conflicts_with_all = ["cell", "size"])]
    resolution: Option<u32>,
    /// The grid's lowest corner
    #[arg(long, value_name = "X,Y,Z", value_parser = parse_point, allow_hyphen_values = true, group = "grid", requires_all = ["cell", "size"])]
    origin: Option<DVec3>,
    /// The side of a voxel
    #[arg(long, value_name = "S", allow_hyphen_values = true)]
    cell: Option<f32>,
    /// The number of voxels along each axis
    #[arg(long, value_name = "NX,NY,NZ", value_parser = parse_size)]
    size: Option<[u32; 3]>,
    /// Set the voxels whose centre is inside, not those that meet a surface. Every mesh must be closed
    #[arg(long)]
    solid: bool,
    /// Write the signed distance at each voxel's centre, as f32. Every mesh must be closed
    #[arg(long, conflicts_with = "solid")]
    distances: bool,
}

fn parse_size(text: &str) -> Result<[u32; 3], &'static str> {
    let numbers: Option<Vec<u32>> =
        text.split(',').map(|number| number.trim().parse().ok()).collect();
    numbers
        .and_then(|numbers| numbers.try_into().ok())
        .ok_or("three whole numbers are needed, as in 64,32,64")
}

pub fn run(arguments: &Arguments, options: &Options) -> Result<()> {
    options.check_files(arguments.scene.paths(), Some(&arguments.output))?;
    let given = arguments.origin.zip(arguments.cell).zip(arguments.size);
    let given = given.map(|((origin, cell), size)| Grid::new(origin, cell, size)).transpose()?;
    let (mut run, loaded) = (Run::start(options)?, arguments.scene.load(options)?);
    let grid = given.map_or_else(
        || Grid::around(&loaded.scene, arguments.resolution.unwrap_or_default()),
        Ok,
    )?;
    run.prepare(&loaded.scene, loaded.times, 0)?;

    let (mut file, bar) = (
        GridWriter::create(&arguments.output, &grid)?,
        progress(Some(grid.size()[0] as usize), "layers"),
    );
    let (mut voxels, mut distances) = (Voxels::default(), Vec::new());
    let fill = if arguments.solid { Fill::Solid } else { Fill::Surface };
    for slab in
        grid.slabs(if arguments.distances { SLAB_BYTES / size_of::<f32>() } else { SLAB_BYTES * 8 })
    {
        let written = if arguments.distances {
            run.query(slab.voxel_count() as usize, &mut distances, |engine, distances| {
                engine.signed_distances_into(&loaded.scene, &slab, distances)
            })
            .and_then(|()| file.write_distances(&distances))
        } else {
            run.time(|engine| engine.voxels_into(&loaded.scene, &slab, fill, &mut voxels))
                .and_then(|()| file.write_voxels(&voxels))
        };
        written.map_err(|error| loaded.explain(error))?;
        bar.inc(slab.size()[0].into());
    }
    drop(bar);
    let (DVec3 { x, y, z }, [nx, ny, nz]) = (grid.origin(), grid.size());
    if arguments.resolution.is_some() {
        eprintln!("the grid is --origin {x},{y},{z} --cell {} --size {nx},{ny},{nz}", grid.cell());
    }
    run.finish(|| file.finish())
}
