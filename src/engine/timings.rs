//! What batches have cost on this machine, and where the next one will be quicker.

use std::collections::HashMap;

/// Guesses, in seconds, that stand until they have been measured: a query and a shape's upload on one thread,
/// and opening a device with its first shader.
const QUERY_GUESS: f64 = 8e-8;
const UPLOAD_GUESS: f64 = 4e-7;
const START_UP_GUESS: f64 = 0.4;
/// A batch that the CPU answers sooner than this cannot gain from a round trip.
const ROUND_TRIP: f64 = 5e-4;
/// The share of its time that an engine risks on what may not pay: getting a device ready for batches that are
/// too small to pay for it singly, and trying the side that was slower.
const STAKE: f64 = 0.05;
/// An upload of fewer shapes is mostly overhead.
const MIN_TIMED_SHAPES: usize = 10_000;

/// A batch, as far as its cost goes.
#[derive(Clone, Copy)]
pub(super) struct Load {
    pub query: &'static str,
    pub shapes: usize,
    pub items: usize,
}

#[derive(Default)]
pub(super) struct Timings {
    /// By query, and by the logarithm of the scene's size.
    records: HashMap<(&'static str, u32), Record>,
    upload: Rate,
    /// The CPU's seconds on batches that a device was not ready for.
    forgone: f64,
}

#[derive(Default)]
struct Record {
    cpu: Rate,
    /// By the logarithm of the batch's size, as a round trip weighs more on a small one.
    gpu: HashMap<u32, Trials>,
}

#[derive(Default)]
struct Trials {
    rate: Rate,
    /// The first batch compiles and allocates, and does not count.
    is_warm: bool,
    /// The batches since the slower side was last tried.
    streak: f64,
}

/// Sums in which each earlier term counts half as much as the next.
#[derive(Clone, Copy, Default)]
struct Rate {
    seconds: f64,
    items: f64,
}

impl Rate {
    fn add(&mut self, seconds: f64, items: usize) {
        *self =
            Rate { seconds: self.seconds / 2.0 + seconds, items: self.items / 2.0 + items as f64 };
    }

    fn seconds_for(&self, items: usize) -> Option<f64> {
        (self.items > 0.0).then(|| self.seconds / self.items * items as f64)
    }
}

fn size_class(count: usize) -> u32 {
    count.max(1).ilog(4)
}

impl Timings {
    fn record(&mut self, load: Load) -> &mut Record {
        self.records.entry((load.query, size_class(load.shapes))).or_default()
    }

    fn cpu_seconds(&mut self, load: Load, threads: usize) -> f64 {
        let measured = self.record(load).cpu.seconds_for(load.items);
        measured.unwrap_or(QUERY_GUESS * load.items as f64 / threads as f64)
    }

    pub fn outweighs_round_trip(&mut self, load: Load, threads: usize) -> bool {
        self.cpu_seconds(load, threads) >= ROUND_TRIP
    }

    /// Whether to use the GPU. `missing` is how many shapes an open device lacks.
    pub fn favours_gpu(&mut self, load: Load, threads: usize, missing: Option<usize>) -> bool {
        let on_cpu = self.cpu_seconds(load, threads);
        let trials = self.record(load).gpu.entry(size_class(load.items)).or_default();
        if let Some(ratio) = trials.rate.seconds_for(load.items).map(|on_gpu| on_gpu / on_cpu) {
            trials.streak += 1.0;
            let is_trial = trials.streak * STAKE >= ratio.max(ratio.recip());
            trials.streak *= f64::from(!is_trial);
            if (ratio < 1.0) == is_trial {
                return false;
            }
        }
        let shapes = missing.unwrap_or(load.shapes);
        let upload = self
            .upload
            .seconds_for(shapes)
            .unwrap_or(UPLOAD_GUESS * shapes as f64 / threads as f64);
        let price = upload + missing.map_or(START_UP_GUESS, |_| 0.0);
        // At best a device takes no time at all. It is asked to be twice as fast.
        let is_paid_for = on_cpu / 2.0 + STAKE * self.forgone >= price;
        self.forgone = if is_paid_for {
            (self.forgone - price / STAKE).max(0.0)
        } else {
            self.forgone + on_cpu
        };
        is_paid_for
    }

    pub fn note_cpu(&mut self, load: Load, seconds: f64) {
        self.record(load).cpu.add(seconds, load.items);
    }

    pub fn note_gpu(&mut self, load: Load, seconds: f64) {
        let trials = self.record(load).gpu.entry(size_class(load.items)).or_default();
        if std::mem::replace(&mut trials.is_warm, true) {
            trials.rate.add(seconds, load.items);
        }
    }

    pub fn note_upload(&mut self, shapes: usize, seconds: f64) {
        if shapes >= MIN_TIMED_SHAPES {
            self.upload.add(seconds, shapes);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Load, Timings};

    const LOAD: Load = Load { query: "rays", shapes: 100_000, items: 1 << 20 };

    /// Which of 200 batches run on a ready GPU, where one takes these seconds on the CPU and the GPU.
    fn choices(timings: &mut Timings, on_cpu: f64, on_gpu: f64) -> usize {
        let choice = |_: &usize| {
            let takes_gpu = timings.favours_gpu(LOAD, 4, Some(0));
            if takes_gpu {
                timings.note_gpu(LOAD, on_gpu)
            } else {
                timings.note_cpu(LOAD, on_cpu)
            }
            takes_gpu
        };
        (0..200).filter(choice).count()
    }

    #[test]
    fn the_side_that_measures_faster_gets_nearly_all_batches_also_after_they_change_places() {
        let timings = &mut Timings::default();
        assert!((2..=6).contains(&choices(timings, 0.02, 0.06)));
        choices(timings, 0.02, 0.002);
        assert!(choices(timings, 0.02, 0.002) >= 199);
        assert!(choices(timings, 0.02, 0.2) <= 3);
    }

    #[test]
    fn a_device_is_opened_for_one_long_batch_or_for_many_short_ones() {
        let timings = &mut Timings::default();
        assert!(timings.favours_gpu(Load { items: 100_000_000, ..LOAD }, 4, None));
        timings.note_cpu(LOAD, 0.1);
        let waited = (0..1000).position(|_| timings.favours_gpu(LOAD, 4, None));
        assert!(waited.is_some_and(|batches| (50..100).contains(&batches)), "{waited:?}");
    }
}
