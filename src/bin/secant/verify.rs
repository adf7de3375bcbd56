//! `secant verify`: a table of back end by query.

use crate::run::{BackendName, Options, progress};
use crate::scene::SceneFiles;
use anyhow::{Result, bail};
use clap::{Args, ValueEnum};
use secant::Processor;
use secant::verify::{self, Case, Outcome, Target};
use std::fmt::Write as _;
use std::io::Write as _;

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    scene: SceneFiles,
}

pub fn run(arguments: &Arguments, options: &Options) -> Result<()> {
    let mut cases = verify::hard_cases();
    if arguments.scene.paths().next().is_some() {
        cases.push(Case::of_scene("the given scene", arguments.scene.load(options)?.scene));
    }
    let targets = targets(options)?;
    let bar = progress(Some(cases.len()), "cases");
    let mut rows: Vec<_> =
        targets.iter().map(|target| (target.name.as_str(), Vec::new())).collect();
    for case in bar.wrap_iter(cases.iter()) {
        for ((_, totals), outcomes) in rows.iter_mut().zip(case.run(&targets)) {
            outcomes.into_iter().for_each(|outcome| add(totals, outcome, case));
        }
    }
    let describe = |name, total: &Outcome| {
        Some(format!("{name}, {}, {}", total.query, total.failure.as_ref()?))
    };
    let failures: Vec<_> = rows
        .iter()
        .flat_map(|(name, totals)| totals.iter().filter_map(move |total| describe(name, total)))
        .collect();
    drop(bar);

    let printed = std::io::stdout().write_all(table(&rows)?.as_bytes());
    if !failures.is_empty() {
        bail!("{} checks failed\n\n{}", failures.len(), failures.join("\n\n"));
    }
    eprintln!("every back end agrees with the reference on {} cases", cases.len());
    Ok(printed?)
}

/// Everything, unless the options name a back end or an adapter.
fn targets(options: &Options) -> Result<Vec<Target>> {
    // This reports a back end or adapter that does not exist.
    let chosen = options.engine().build()?.prepare(&secant::Scene::default(), 0)?;
    let mut targets = match (options.backend, &options.adapter) {
        (BackendName::Cpu, _) => return Ok(verify::cpu_targets()),
        (BackendName::Auto, None) => verify::cpu_targets(),
        _ => Vec::new(),
    };
    let api = options
        .backend
        .to_possible_value()
        .filter(|_| !matches!(options.backend, BackendName::Auto | BackendName::Gpu));
    let name = options.adapter.as_deref().unwrap_or_default().to_lowercase();
    let is_index = name.len() <= 2 && name.parse::<usize>().is_ok();
    let is_selected = |adapter: &secant::AdapterInfo| {
        let description = adapter.to_string().to_lowercase();
        let has_api = api.as_ref().is_none_or(|api| adapter.api.to_string() == api.get_name());
        has_api
            && if is_index {
                chosen == Processor::Gpu(adapter.clone())
            } else {
                description.contains(&name)
            }
    };
    targets.extend(
        secant::adapters()
            .iter()
            .filter(|adapter| is_selected(adapter))
            .flat_map(verify::adapter_targets),
    );
    Ok(targets)
}

/// Keeps each query's first failure.
fn add(totals: &mut Vec<Outcome>, mut outcome: Outcome, case: &Case) {
    outcome.failure = outcome.failure.map(|failure| format!("{}: {failure}", case.name));
    let Some(total) = totals.iter_mut().find(|total| total.query == outcome.query) else {
        return totals.push(outcome);
    };
    total.items += outcome.items;
    total.resolved_on_cpu += outcome.resolved_on_cpu;
    total.failure = total.failure.take().or(outcome.failure);
}

/// A row for each query, and a numbered column for each back end.
fn table(columns: &[(&str, Vec<Outcome>)]) -> Result<String> {
    let mut text = String::new();
    (1..).zip(columns).try_for_each(|(number, (name, _))| writeln!(text, "{number}: {name}"))?;
    write!(text, "\n{:15}", "")?;
    (1..=columns.len()).try_for_each(|number| write!(text, "  {number:>8}"))?;
    for (row, first) in columns.iter().take(1).flat_map(|(_, totals)| totals).enumerate() {
        write!(text, "\n{:15}", first.query)?;
        for total in columns.iter().map(|(_, totals)| &totals[row]) {
            let proved = 100 - (100 * total.resolved_on_cpu).div_ceil(total.items.max(1));
            let cell = match total {
                Outcome { failure: Some(_), .. } => "FAILED".into(),
                Outcome { items: 0, .. } => "-".into(),
                _ => format!("ok {proved:>3} %"),
            };
            write!(text, "  {cell:>8}")?;
        }
    }
    Ok(
        text + "\n\nThe percentage is the fraction of these hard cases that did not need the CPU's exact arithmetic.\n"
    )
}
