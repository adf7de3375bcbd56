//! Gathers the ratios of all sections by the target that they belong to.

use crate::common::geometric_mean;
use crate::table::rounded;
use std::sync::Mutex;

/// One line of the summary.
#[derive(Clone, Default, PartialEq, serde::Deserialize)]
#[serde(default)]
pub struct Target {
    pub work: String,
    pub beside: String,
    goal: String,
    /// Its ratios are Secant's time over the baseline's, so the highest is the worst.
    is_cost: bool,
    pub is_headline: bool,
}

impl Target {
    pub fn new(work: &str, beside: &str) -> Target {
        Target { work: work.into(), beside: beside.into(), ..Target::default() }
    }

    pub fn at_least(self, ratio: f64) -> Target {
        Target { goal: format!("≥ {ratio}"), ..self }
    }

    pub fn costs_at_most(self, ratio: f64) -> Target {
        Target { goal: format!("≤ {ratio}"), is_cost: true, ..self }
    }

    pub fn headline(self) -> Target {
        Target { is_headline: true, ..self }
    }
}

pub struct Line {
    pub target: Target,
    cases: Vec<(String, f64)>,
}

impl Line {
    pub fn mean(&self) -> f64 {
        geometric_mean(&self.cases.iter().map(|case| case.1).collect::<Vec<_>>())
    }

    fn worst(&self) -> &(String, f64) {
        let merit = |ratio: f64| if self.target.is_cost { -ratio } else { ratio };
        self.cases.iter().min_by(|a, b| merit(a.1).total_cmp(&merit(b.1))).expect("it has a case")
    }
}

#[derive(Default)]
pub struct Summary(Mutex<Vec<Line>>);

impl Summary {
    pub fn note(&self, target: &Target, case: &str, ratio: f64) {
        let (mut lines, case) =
            (self.0.lock().expect("a panic ends the run"), (case.into(), ratio));
        match lines.iter_mut().find(|line| line.target == *target) {
            Some(line) => line.cases.push(case),
            None => lines.push(Line { target: target.clone(), cases: vec![case] }),
        }
    }

    pub fn into_lines(self) -> Vec<Line> {
        self.0.into_inner().expect("a panic ends the run")
    }
}

pub fn print(lines: &[Line]) {
    if lines.is_empty() {
        return;
    }
    println!(
        "\n## Summary\n\nWhere the target has ≤, the ratio is Secant's time over the baseline's.\n"
    );
    println!(
        "| Work | Beside | Target | Geometric mean | Worst | Its case |\n|---|---|--:|--:|--:|---|"
    );
    for line in lines {
        let (Target { work, beside, goal, .. }, (case, worst)) = (&line.target, line.worst());
        let [mean, worst] = [line.mean(), *worst].map(rounded);
        println!("| {work} | {beside} | {goal} | {mean} | {worst} | {case} |");
    }
}
