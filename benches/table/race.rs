//! Times Secant beside the best of a peer's calls.

use crate::Bench;
use crate::common::timed;
use anyhow::{Result, ensure};
use secant::Engine;

/// A call that is this much slower than the best gets no further run.
const HOPELESS: f64 = 1.2;
/// Peers round, so they may differ on near ties. Beyond this share they are doing other work.
const MOST_DIFFERING: f64 = 0.005;

/// The best seconds of each side.
pub struct Timing {
    pub ours: f64,
    /// The peer's calls by their number, the fastest first.
    pub calls: Vec<(usize, f64)>,
}

impl Timing {
    pub fn theirs(&self) -> f64 {
        self.calls[0].1
    }

    /// How many of the first calls are worth another run.
    pub fn contenders(&self) -> usize {
        self.calls.partition_point(|call| call.1 <= self.theirs() * HOPELESS)
    }

    pub fn fastest(&self, count: usize) -> Vec<usize> {
        self.calls.iter().take(count).map(|call| call.0).collect()
    }

    pub fn ratio(&self) -> f64 {
        self.theirs() / self.ours
    }
}

impl Bench {
    /// The sides take turns, which gives them the same share of the machine's noise. The peer's last call is its best,
    /// so those are the answers that remain to be checked.
    pub fn race(
        &self,
        calls: &[usize],
        theirs: &mut dyn FnMut(usize),
        ours: &mut dyn FnMut(&Engine) -> Result<()>,
    ) -> Result<Timing> {
        let calls = calls.iter().map(|&call| (call, f64::INFINITY)).collect();
        let (mut timing, mut last) = (Timing { ours: f64::INFINITY, calls }, 0);
        for _ in 0..self.arguments.runs {
            let contenders = timing.contenders();
            for (call, best) in timing.calls[..contenders].iter_mut().rev() {
                (*best, last) = (best.min(timed(|| theirs(*call)).0), *call);
            }
            timing.calls.sort_by(|a, b| a.1.total_cmp(&b.1));
            let (seconds, outcome) = timed(|| ours(&self.engine));
            timing.ours = timing.ours.min(outcome.map(|()| seconds)?);
        }
        if last != timing.calls[0].0 {
            theirs(timing.calls[0].0);
        }
        Ok(timing)
    }

    /// Fails if the peer differs on too many of the `items`.
    pub fn judge(
        &self,
        case: &str,
        (timing, calls): (&Timing, &[&str]),
        items: usize,
        differing: usize,
    ) -> Result<()> {
        let call = calls[timing.calls[0].0];
        if self.arguments.verbose {
            let [ours, theirs] =
                [timing.ours, timing.theirs()].map(|time| items as f64 / time / 1e6);
            eprintln!(
                "{case:<36} {:5.2}×  {ours:7.3} M/s beside {theirs:7.3} ({call}); {differing} differ",
                timing.ratio()
            );
        }
        ensure!(
            differing as f64 <= items as f64 * MOST_DIFFERING,
            "{case}: {call} differs on {differing} of {items} answers"
        );
        Ok(())
    }
}

/// The two or three calls that are worth timing in full, from trials on a part of the work.
pub fn shortlist(calls: usize, trial: &mut dyn FnMut(usize)) -> Vec<usize> {
    let mut best = vec![f64::INFINITY; calls];
    for call in (0..calls).cycle().take(2 * calls) {
        best[call] = best[call].min(timed(|| trial(call)).0);
    }
    let mut trials = Timing { ours: f64::INFINITY, calls: best.into_iter().enumerate().collect() };
    trials.calls.sort_by(|a, b| a.1.total_cmp(&b.1));
    trials.fastest(trials.contenders().clamp(2, 3))
}
