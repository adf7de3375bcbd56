//! `secant render`: places a camera, and draws what it sees.

use crate::run::{Options, Run, path_ending_in};
use crate::scene::{SceneFiles, some_scene};
use crate::shading::{Painter, Shade};
use crate::view::View;
use anyhow::Result;
use clap::Args;
use secant::io::OutputFile;
use std::path::PathBuf;

const MAX_SIDE: u32 = 16_384;

#[derive(Args)]
#[command(group = some_scene())]
pub struct Arguments {
    #[command(flatten)]
    scene: SceneFiles,
    /// The picture to write
    #[arg(short, long, value_name = "X.png", value_parser = path_ending_in(&["png"]))]
    output: PathBuf,
    #[command(flatten)]
    view: View,
    /// Width and height in pixels
    #[arg(long, value_name = "WxH", value_parser = parse_size, default_value = "1024x768")]
    size: [u32; 2],
    /// What the colours show
    #[arg(long, value_enum, default_value = "normal")]
    shade: Shade,
}

pub fn parse_size(text: &str) -> Result<[u32; 2], String> {
    let side = |text: &str| text.trim().parse().ok().filter(|side| (1..=MAX_SIDE).contains(side));
    let size =
        text.split_once(['x', 'X']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    size.ok_or(format!("two numbers from 1 to {MAX_SIDE} are needed, as in 1024x768"))
}

pub fn run(arguments: &Arguments, options: &Options) -> Result<()> {
    options.check_files(arguments.scene.paths(), Some(&arguments.output))?;
    let output = OutputFile::create(&arguments.output)?;
    let mut run = Run::start(options)?;
    let crate::scene::Loaded { scene, times, .. } = arguments.scene.load(options)?;
    let camera = arguments.view.camera(&scene, arguments.size)?;
    let picture =
        Painter::new(&mut run, &scene, times, camera, arguments.shade)?.paint(|_, _| Ok(()))?;
    run.finish(|| picture.save(output))
}
