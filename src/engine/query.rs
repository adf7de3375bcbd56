//! What the engine needs to know of each kind of query with one answer for each ray.

use super::formats::FormattedResult;
use super::reference::agreement;
use crate::cpu::{self, AnyHit, ClosestHit, HitCount};
use crate::gpu::{DeviceHit, Search, Status, Verdict};
use crate::scene::{Hit, Scene};
use crate::shape::Path;

pub(crate) trait RayQuery:
    cpu::Query<Answer: std::fmt::Debug + Default + PartialEq + FormattedResult>
{
    const SEARCH: Search;
    /// What a [`Recorder`](crate::Recorder) writes for one ray.
    type Record: Sync;

    /// The answer, if the device resolved it.
    fn decode(scene: &Scene, record: &Self::Record) -> Option<Self::Answer>;

    /// Whether the decisions are the reference's, and the magnitudes as close as promised.
    fn agrees(_: &Scene, _: &Path, answer: &Self::Answer, expected: &Self::Answer) -> bool {
        answer == expected
    }
}

impl RayQuery for AnyHit {
    const SEARCH: Search = Search::Any;
    type Record = Verdict;

    #[inline]
    fn decode(_: &Scene, record: &Verdict) -> Option<bool> {
        record.proved().map(Verdict::is_hit)
    }
}

impl RayQuery for HitCount {
    const SEARCH: Search = Search::Count;
    type Record = Verdict;

    #[inline]
    fn decode(_: &Scene, record: &Verdict) -> Option<u32> {
        record.proved().map(Verdict::count)
    }
}

impl RayQuery for ClosestHit {
    const SEARCH: Search = Search::Closest;
    type Record = DeviceHit;

    /// A record of another scene may name what does not exist in this one.
    #[inline]
    fn decode(scene: &Scene, record: &DeviceHit) -> Option<Hit> {
        let hit = record.hit();
        (record.status() == Status::Proved
            && (!hit.is_hit() || scene.member_with(hit.name()).is_some()))
        .then_some(hit)
    }

    fn agrees(scene: &Scene, path: &Path, answer: &Hit, expected: &Hit) -> bool {
        scene.figure(expected.name()).map_or(answer == expected, |figure| {
            agreement::of_hits(&figure, path, answer, expected)
        })
    }
}
