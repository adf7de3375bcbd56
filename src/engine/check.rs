//! Compares a batch's answers with the reference.

use super::executor::BatchStats;
use super::reference::Difference;
use super::{Processor, Report};
use crate::error::{Error, Result};
use rayon::prelude::*;
use std::hash::BuildHasher;

/// A GPU that gets 1 % of a batch wrong escapes this many samples once in 800 million batches.
const SAMPLES: usize = 2048;
/// A huge batch is sampled at least this densely.
const MAX_SAMPLE_STRIDE: usize = 1 << 14;

/// Which answers are compared.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Check {
    /// For verification, which does its own comparing.
    Nothing,
    GpuSample,
    All,
}

impl Check {
    /// Compares one answer in each run of them, at a place that differs each time.
    pub fn report(
        self,
        processor: Processor,
        items: usize,
        stats: BatchStats,
        difference_at: &(dyn Fn(usize) -> Option<Difference> + Sync),
    ) -> Result<Report> {
        let (unsure, resolved_on_cpu) = (stats.uncertain_count, stats.resolved_on_cpu);
        let report =
            Report { processor, items, unsure, resolved_on_cpu, checked: 0, fallback: None };
        let stride = match (self, &report.processor) {
            (Check::All, _) => 1,
            (Check::GpuSample, Processor::Gpu(_)) => (items / SAMPLES).clamp(1, MAX_SAMPLE_STRIDE),
            _ => return Ok(report),
        };
        let (checked, places) = (items.div_ceil(stride), std::hash::RandomState::new());
        let sample = |run: usize| {
            run * stride + places.hash_one(run) as usize % stride.min(items - run * stride)
        };
        match (0..checked).into_par_iter().find_map_first(|run| difference_at(sample(run))) {
            None => Ok(Report { checked, ..report }),
            Some(difference) => Err(Error::Device {
                adapter: report.processor.to_string(),
                cause: difference.to_string(),
            }),
        }
    }
}
