//! The sections that other programs measure.

use crate::Bench;
use crate::inputs::{Source, Subject};
use crate::summary::Target;
use crate::table::Table;
use anyhow::{Result, ensure};
use std::process::{Command, Stdio};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// A line of a Python script's output, as `report.py` writes it.
#[derive(serde::Deserialize)]
#[serde(untagged)]
enum Record {
    Cell { row: String, column: String, value: f64 },
    Ratio { target: Target, case: String, ratio: f64 },
    EndOfTable { caption: String },
}

pub fn culling() -> Result<()> {
    // With the same features, Cargo does not build the library again.
    let arguments = ["bench", "--quiet", "--features", "bench-peers", "--bench", "culling"];
    println!();
    ensure!(
        Command::new(env!("CARGO")).args(arguments).current_dir(ROOT).status()?.success(),
        "culling failed"
    );
    Ok(())
}

pub fn commands(bench: &Bench) -> Result<()> {
    python(bench, "commands.py", &[bench.last_given()])
}

pub fn package(bench: &Bench) -> Result<()> {
    let subjects: Vec<_> =
        bench.subjects.iter().filter(|subject| subject.source != Source::Turned).collect();
    python(bench, "package.py", &subjects)
}

fn python(bench: &Bench, script: &str, subjects: &[&Subject]) -> Result<()> {
    let (folder, arguments) = (tempfile::tempdir()?, &bench.arguments);
    let meshes =
        subjects.iter().map(|subject| subject.file(folder.path())).collect::<Result<Vec<_>>>()?;
    let settings = serde_json::json!({
        "program": env!("CARGO_BIN_EXE_secant"),
        "folder": folder.path(),
        "meshes": meshes,
        "runs": arguments.runs,
        "threads": rayon::current_num_threads(),
        "is_verbose": arguments.verbose,
    });
    let output = Command::new(format!("{ROOT}/scripts/bench-python"))
        .args([format!("{ROOT}/benches/table/python/{script}"), settings.to_string()])
        .stderr(Stdio::inherit())
        .output()?;
    ensure!(output.status.success(), "{script} failed");
    let mut table = Table::new("Work");
    for record in serde_json::Deserializer::from_slice(&output.stdout).into_iter() {
        match record? {
            Record::Cell { row, column, value } => table.blend(&row, &column, value),
            Record::Ratio { target, case, ratio } => bench.summary.note(&target, &case, ratio),
            Record::EndOfTable { caption } => {
                std::mem::replace(&mut table, Table::new("Work")).print(&caption)
            }
        }
    }
    Ok(())
}
