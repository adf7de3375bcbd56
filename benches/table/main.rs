//! Prints Secant's speed beside its peers as Markdown, with answers checked. `scripts/bench` runs it.

mod arguments;
mod casting;
mod chart;
#[path = "../common/mod.rs"]
mod common;
mod inputs;
mod peers;
mod race;
mod sections;
mod sizes;
mod summary;
mod table;

use anyhow::Result;
use arguments::Arguments;
use clap::Parser;
use inputs::Subject;
use peers::Embree;
use secant::{Backend, Engine, Scene};
use summary::Summary;

/// What every section works with.
struct Bench {
    arguments: Arguments,
    engine: Engine,
    embree: Embree,
    subjects: Vec<Subject>,
    summary: Summary,
}

impl Bench {
    /// An engine that fails on any answer that is not the exact reference's.
    fn checker(&self) -> secant::Result<Engine> {
        Engine::builder().backend(Backend::Cpu).check_all(true).build()
    }

    /// The last scene that was given, for sections that need just one.
    fn last_given(&self) -> &Subject {
        self.subjects.iter().rfind(|subject| subject.is_given()).unwrap_or(&self.subjects[0])
    }
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    std::env::set_current_dir(&arguments.folder)?;
    rayon::ThreadPoolBuilder::new().num_threads(arguments.threads).build_global()?;
    let bench = Bench {
        engine: Engine::builder().backend(Backend::Cpu).build()?,
        embree: Embree::load(&arguments.embree)?,
        subjects: inputs::subjects(&arguments.files, &arguments.scenes)?,
        summary: Summary::default(),
        arguments,
    };
    println!(
        "Secant on the {}, and Embree {}. A ratio is the peer's time over Secant's, each the best of {} runs.",
        bench.engine.prepare(&Scene::default(), 0)?,
        bench.embree.version(),
        bench.arguments.runs
    );
    for section in arguments::chosen(&bench.arguments.sections) {
        let (seconds, outcome) = common::timed(|| section.run(&bench));
        outcome?;
        eprintln!("{section:?} took {seconds:.0} s");
    }
    let lines = bench.summary.into_lines();
    summary::print(&lines);
    if let Some(path) = bench.arguments.chart {
        std::fs::write(path, chart::svg(&lines))?;
    }
    Ok(())
}
