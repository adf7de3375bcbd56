//! `secant shaders`.

use anyhow::{Context, Result};
use secant::io::OutputFile;
use std::io::Write;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    /// The directory for the files, which is created if it does not exist
    #[arg(short, long, value_name = "DIRECTORY")]
    output: PathBuf,
}

pub fn run(Arguments { output }: &Arguments) -> Result<()> {
    std::fs::create_dir_all(output).with_context(|| output.display().to_string())?;
    let mut file_count = 0;
    for (name, source) in secant::shader_sources() {
        let mut file = OutputFile::create(output.join(name).with_extension("wgsl"))?;
        file.write_with(|file| file.write_all(source.as_bytes()))?;
        file.finish()?;
        file_count += 1;
    }
    eprintln!("{file_count} shaders in {}", output.display());
    Ok(())
}
