//! The reference that every back end is compared with.
//!
//! It takes one ray at a time and decides each shape in `f64` with an error bound, then in exact
//! arithmetic. It is about ten times slower than an [`Engine`](crate::Engine), and decides the same.
//! For pair tests it is [`intersect`](crate::intersect).
//!
//! ```
//! use secant::{Engine, reference, sample};
//!
//! let scene = secant::Scene::new([sample::knot(64)])?;
//! let rays = sample::random_rays(&scene, 1000, 7);
//! let hits = Engine::new().closest_hits(&scene, &rays)?;
//! assert!(reference::compare_closest_hits(&scene, &rays, &hits)?.is_none());
//! # Ok::<(), secant::Error>(())
//! ```

pub(crate) mod agreement;

use super::{HitList, RayQuery, Rays};
use crate::cpu::{self, AnyHit, ClosestHit, HitCount};
use crate::error::{Error, Result};
use crate::scene::{Hit, Scene};
use rayon::prelude::*;
use std::fmt::Debug;

/// An answer that is not the reference's.
#[derive(Clone, Debug, thiserror::Error)]
#[error("query {index} gave {answer}, and the reference gives {expected}")]
pub struct Difference {
    /// The query's position in its batch.
    pub index: usize,
    answer: String,
    expected: String,
}

impl Difference {
    pub(crate) fn unless(
        agree: bool,
        index: usize,
        answer: &dyn Debug,
        expected: &dyn Debug,
    ) -> Option<Self> {
        (!agree).then(|| Difference {
            index,
            answer: format!("{answer:?}"),
            expected: format!("{expected:?}"),
        })
    }
}

/// The first hit of each ray.
pub fn closest_hits<'a>(scene: &Scene, rays: impl Into<Rays<'a>>) -> Result<Vec<Hit>> {
    answers(scene, rays.into(), <ClosestHit as cpu::Query>::reference)
}

/// Whether each ray hits anything.
pub fn any_hits<'a>(scene: &Scene, rays: impl Into<Rays<'a>>) -> Result<Vec<bool>> {
    answers(scene, rays.into(), <AnyHit as cpu::Query>::reference)
}

/// The number of crossings of each ray.
pub fn count_hits<'a>(scene: &Scene, rays: impl Into<Rays<'a>>) -> Result<Vec<u32>> {
    answers(scene, rays.into(), <HitCount as cpu::Query>::reference)
}

/// The crossings of each ray, in order.
pub fn all_hits<'a>(scene: &Scene, rays: impl Into<Rays<'a>>) -> Result<HitList> {
    Ok(answers(scene, rays.into(), cpu::reference::all_hits)?.into_iter().collect())
}

/// The first hit whose decisions are not the reference's, or whose magnitudes are further from it
/// than promised.
pub fn compare_closest_hits<'a>(
    scene: &Scene,
    rays: impl Into<Rays<'a>>,
    hits: &[Hit],
) -> Result<Option<Difference>> {
    let rays = rays.into();
    compare(scene, rays, "hits", hits.len(), |index| {
        difference::<ClosestHit>(scene, rays, index, &hits[index], None)
    })
}

/// The same for the first ray whose list differs.
pub fn compare_all_hits<'a>(
    scene: &Scene,
    rays: impl Into<Rays<'a>>,
    lists: &HitList,
) -> Result<Option<Difference>> {
    let rays = rays.into();
    compare(scene, rays, "lists", lists.query_count(), |index| {
        list_difference(scene, rays, index, &lists[index], None)
    })
}

fn compare(
    scene: &Scene,
    rays: Rays,
    what: &'static str,
    found: usize,
    difference_at: impl Fn(usize) -> Option<Difference> + Sync + Send,
) -> Result<Option<Difference>> {
    match rays.validate(scene.origin())? {
        expected if expected != found => Err(Error::Length { what, expected, found }),
        count => Ok((0..count).into_par_iter().find_map_first(difference_at)),
    }
}

fn answers<A: Send>(
    scene: &Scene,
    rays: Rays,
    answer: fn(&Scene, &crate::shape::Path, &crate::Filter) -> A,
) -> Result<Vec<A>> {
    let all = (0..rays.validate(scene.origin())?)
        .into_par_iter()
        .map(|index| rays.get(index, scene.origin()));
    Ok(all.map(|(path, filter)| answer(scene, &path, &filter)).collect())
}

/// How an answer differs from the reference's. That is `expected`, if it has been asked already.
pub(crate) fn difference<Q: RayQuery>(
    scene: &Scene,
    rays: Rays,
    index: usize,
    answer: &Q::Answer,
    expected: Option<&Q::Answer>,
) -> Option<Difference> {
    let (path, filter) = rays.get(index, scene.origin());
    let expected =
        expected.copied().or_else(|| path.is_valid().then(|| Q::reference(scene, &path, &filter)));
    let Some(expected) = expected else {
        return Difference::unless(false, index, answer, &"an error");
    };
    Difference::unless(Q::agrees(scene, &path, answer, &expected), index, answer, &expected)
}

/// The same for all hits.
pub(crate) fn list_difference(
    scene: &Scene,
    rays: Rays,
    index: usize,
    hits: &[Hit],
    expected: Option<&[Hit]>,
) -> Option<Difference> {
    let (path, filter) = rays.get(index, scene.origin());
    let expected = expected
        .map(<[_]>::to_vec)
        .or_else(|| path.is_valid().then(|| cpu::reference::all_hits(scene, &path, &filter)));
    let Some(expected) = expected else {
        return Difference::unless(false, index, &hits, &"an error");
    };
    let agree = hits.len() == expected.len()
        && hits.is_sorted_by_key(|hit| hit.t)
        && hits
            .iter()
            .zip(&expected)
            .all(|(hit, expected)| ClosestHit::agrees(scene, &path, hit, expected));
    Difference::unless(agree, index, &hits, &expected)
}
