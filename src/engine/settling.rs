//! Resolves what a [`Recorder`](super::Recorder) left past the limits of the exact pass, once the host has read it back.

use super::executor::{BatchQuery, complete_results};
use super::pairs::{PairBatch, pair_count};
use super::ray_batch::RayBatch;
use super::{Engine, RayQuery, Rays};
use crate::cpu::{AnyHit, ClosestHit, HitCount};
use crate::error::{Error, Result};
use crate::gpu::{DeviceHit, Verdict};
use crate::pair::Intersect;
use crate::scene::{Hit, Scene};
use crate::shape::Shape;
use fearless_simd::Level;
use glam::DVec3;

/// Each of these takes the queries as they lay on the device, so rays are measured from the scene's origin.
/// Only those that are not proved are run again, on the CPU. An invalid one is an error.
impl Engine {
    /// Settles the answers of [`Recorder::closest_hits`](super::Recorder::closest_hits).
    pub fn settle_closest_hits<'a>(
        &self,
        scene: &Scene,
        rays: impl Into<Rays<'a>>,
        hits: &[DeviceHit],
    ) -> Result<Vec<Hit>> {
        self.settle::<ClosestHit>(scene, rays.into(), hits)
    }

    /// Settles the answers of [`Recorder::any_hits`](super::Recorder::any_hits).
    pub fn settle_any_hits<'a>(
        &self,
        scene: &Scene,
        rays: impl Into<Rays<'a>>,
        verdicts: &[Verdict],
    ) -> Result<Vec<bool>> {
        self.settle::<AnyHit>(scene, rays.into(), verdicts)
    }

    /// Settles the answers of [`Recorder::count_hits`](super::Recorder::count_hits).
    pub fn settle_counts<'a>(
        &self,
        scene: &Scene,
        rays: impl Into<Rays<'a>>,
        verdicts: &[Verdict],
    ) -> Result<Vec<u32>> {
        self.settle::<HitCount>(scene, rays.into(), verdicts)
    }

    /// Settles the answers of [`Recorder::intersect`](super::Recorder::intersect).
    pub fn settle_pairs<A: Intersect<B>, B: Shape>(
        &self,
        first: &[A],
        second: &[B],
        records: &[A::OnDevice],
    ) -> Result<Vec<A::Answer>> {
        let batch = PairBatch { first, second, level: Level::new() };
        self.settle_records(&batch, pair_count(first, second)?, records, A::decode)
    }

    fn settle<Q: RayQuery>(
        &self,
        scene: &Scene,
        rays: Rays,
        records: &[Q::Record],
    ) -> Result<Vec<Q::Answer>> {
        let batch = RayBatch::<Q>::new(scene, rays, DVec3::ZERO)?;
        self.settle_records(&batch, batch.count, records, |record| Q::decode(scene, record))
    }

    fn settle_records<Q: BatchQuery<Output: Clone + Default>, R: Sync>(
        &self,
        query: &Q,
        count: usize,
        records: &[R],
        decode: impl Fn(&R) -> Option<Q::Output> + Sync,
    ) -> Result<Vec<Q::Output>> {
        if records.len() != count {
            return Err(Error::Length { what: "answers", expected: count, found: records.len() });
        }
        let read = |range: std::ops::Range<usize>,
                    outputs: &mut [Q::Output],
                    unresolved: &mut Vec<usize>| {
            for (index, (record, output)) in records[range].iter().zip(outputs).enumerate() {
                match decode(record) {
                    Some(decoded) => *output = decoded,
                    None => unresolved.push(index),
                }
            }
        };
        let mut outputs = self.blank(count, Default::default());
        self.install(|| complete_results(query, 0, &mut outputs, read)).map(|_| outputs)
    }
}
