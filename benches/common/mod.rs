//! What the benchmarks share.

#![allow(dead_code, reason = "each benchmark uses a part")]

use secant::{DRay, Ray};
use std::time::Instant;

/// The best time of each call. Taking turns gives them the same share of the machine's noise.
pub fn best_times<const N: usize>(runs: usize, mut calls: [&mut dyn FnMut(); N]) -> [f64; N] {
    let mut best = [f64::INFINITY; N];
    for _ in 0..runs {
        for (best, call) in best.iter_mut().zip(&mut calls) {
            *best = best.min(timed(call).0);
        }
    }
    best
}

pub fn timed<T>(call: impl FnOnce() -> T) -> (f64, T) {
    let start = Instant::now();
    let result = call();
    (start.elapsed().as_secs_f64(), result)
}

pub fn narrow(rays: impl IntoIterator<Item = DRay>) -> Vec<Ray> {
    rays.into_iter().map(DRay::rounded).collect()
}

pub fn geometric_mean(ratios: &[f64]) -> f64 {
    (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp()
}
