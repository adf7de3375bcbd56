//! `secant demo`: the main job, with no input file.

use crate::render::parse_size;
use crate::run::{Options, Run, path_ending_in};
use crate::shading::{Painter, Shade};
use anyhow::Result;
use secant::glam::DVec3;
use secant::io::OutputFile;
use secant::{reference, sample};
use std::io::Write;
use std::path::PathBuf;
use std::time::Instant;

#[derive(clap::Args)]
pub struct Arguments {
    /// The picture to write
    #[arg(short, long, value_name = "X.png", value_parser = path_ending_in(&["png"]), default_value = "secant-demo.png")]
    output: PathBuf,
    /// Width and height in pixels
    #[arg(long, value_name = "WxH", value_parser = parse_size, default_value = "1920x1080")]
    size: [u32; 2],
}

pub fn run(arguments: &Arguments, options: &Options) -> Result<()> {
    options.check_files([], Some(&arguments.output))?;
    let output = OutputFile::create(&arguments.output)?;
    let mut run = Run::start(options)?;
    let start = Instant::now();
    let objects = sample::still_life(1024);
    let generated = Instant::now();
    let scene = options.build_scene(objects)?;
    let times = [generated - start, generated.elapsed()];

    let (eye, forward) = (DVec3::new(1.2, 2.2, 6.0), DVec3::new(-1.1, -2.7, -6.0));
    let camera =
        sample::Camera { eye, forward, up: DVec3::Y, fov_degrees: 38.0, size: arguments.size };
    let mut compared = 0;
    let picture =
        Painter::new(&mut run, &scene, times, camera, Shade::Shadow)?.paint(|rays, hits| {
            compared += rays.len();
            reference::compare_closest_hits(&scene, rays, hits)?
                .map_or(Ok(()), |difference| Err(difference.into()))
        })?;

    run.finish(|| picture.save(output))?;
    let mut out = std::io::stdout().lock();
    writeln!(
        out,
        "{} triangles, spheres, boxes, disks and planes, built in {:.3} s",
        scene.primitive_count(),
        times[1].as_secs_f64()
    )?;
    writeln!(out, "all {compared} camera rays agree with the exact reference")?;
    Ok(writeln!(out, "wrote {}", arguments.output.display())?)
}
