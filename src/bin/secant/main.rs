//! The `secant` command line.

/// Stands in for the standard macro, which panics when standard error is a closed pipe.
macro_rules! eprintln {
    ($($message:tt)*) => {{
        use std::io::Write;
        drop(writeln!(std::io::stderr(), $($message)*))
    }};
}

mod bench;
mod cast;
mod cull;
mod demo;
mod devices;
mod intersect;
mod picture;
mod points;
mod render;
mod run;
mod scene;
mod shaders;
mod shading;
mod signals;
mod tables;
mod verify;
mod view;
mod voxelize;

use clap::{Parser, Subcommand};
use std::io::ErrorKind;
use std::process::ExitCode;

/// Exact geometric intersection queries in massive batches, on the GPU and on SIMD CPUs
#[derive(Parser)]
#[command(version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    options: run::Options,
}

#[derive(Subcommand)]
enum Command {
    /// Cast millions of rays at a built-in scene, check them, and write a picture
    Demo(demo::Arguments),
    /// List the adapters, their limits, and which one `auto` takes
    Devices,
    /// Compare every query on every adapter with the CPU reference
    Verify(verify::Arguments),
    /// Time a GPU on rays, pair tests and culling, with every answer checked
    Bench(bench::Arguments),
    /// Draw a scene as a PNG
    Render(render::Arguments),
    /// Cast a table of rays at a scene
    Cast(cast::Arguments),
    /// Test each row of one table against the same row of another, or against its only row
    Intersect(intersect::Arguments),
    /// List the boxes, spheres or points of a table that a frustum keeps
    Cull(cull::Arguments),
    /// Write the voxels of a scene's surface or inside, or its signed distances, as a 3-D array
    Voxelize(voxelize::Arguments),
    /// Find the nearest point on a scene for each point of a table
    Nearest(points::NearestArguments),
    /// Say which points of a table are inside a scene
    Inside(points::InsideArguments),
    /// Write each pipeline's WGSL to a directory
    Shaders(shaders::Arguments),
}

fn main() -> ExitCode {
    quieten_wayland();
    let Arguments { command, options } = Arguments::parse();
    let started = signals::watch().and_then(|()| options.start_threads());
    let outcome = started.and_then(|()| match command {
        Command::Demo(arguments) => demo::run(&arguments, &options),
        Command::Shaders(arguments) => shaders::run(&arguments),
        Command::Devices => devices::run(),
        Command::Verify(arguments) => verify::run(&arguments, &options),
        Command::Bench(arguments) => bench::run(&arguments, &options),
        Command::Render(arguments) => render::run(&arguments, &options),
        Command::Cast(arguments) => cast::run(&arguments, &options),
        Command::Intersect(arguments) => intersect::run(&arguments, &options),
        Command::Cull(arguments) => cull::run(&arguments, &options),
        Command::Voxelize(arguments) => voxelize::run(&arguments, &options),
        Command::Nearest(arguments) => points::nearest(&arguments, &options),
        Command::Inside(arguments) => points::inside(&arguments, &options),
    });
    signals::obey();
    match outcome {
        Err(error) if !is_closed_pipe(&error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}

/// Graphics drivers look for a Wayland display, and without this variable, as on a server, its
/// library prints an "error" that is none.
#[allow(unsafe_code)]
fn quieten_wayland() {
    if cfg!(target_os = "linux") && std::env::var_os("XDG_RUNTIME_DIR").is_none() {
        // SAFETY: no other thread has been started.
        unsafe { std::env::set_var("XDG_RUNTIME_DIR", "/nonexistent") };
    }
}

/// The reader of our output has seen enough, as `head` does.
fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let cause = match error.downcast_ref() {
        Some(secant::Error::Output(cause)) => Some(cause),
        _ => error.downcast_ref::<std::io::Error>(),
    };
    cause.is_some_and(|cause| cause.kind() == ErrorKind::BrokenPipe)
}
