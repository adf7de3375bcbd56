//! Puts a case's frustums and objects to one back end.

use super::{Outcome, Target};
use crate::engine::{BitMask, Engine};
use crate::error::Result;
use crate::frustum::Frustum;
use crate::kept::CullSet;
use crate::sample::Culling;
use crate::shape::Bounds;
use rayon::prelude::*;

/// The reference's answers: for each kind of bounds, a list for each plain frustum and then each tight one.
pub(super) struct Expected<'a> {
    pub frustums: Vec<Frustum>,
    pub lists: [(Bounds<'a>, Vec<Vec<u32>>); 6],
    pub objects: usize,
}

impl<'a> Expected<'a> {
    pub fn of(culling: &'a Culling) -> Self {
        let frustums: Vec<_> = culling
            .frustums
            .iter()
            .copied()
            .chain(culling.frustums.iter().map(|frustum| frustum.tight()))
            .collect();
        let objects = culling.points.len();
        let lists = culling.all_bounds().map(|bounds| {
            let count = bounds.validate().unwrap_or(0) as u32;
            let list = |frustum: &Frustum| {
                (0..count)
                    .into_par_iter()
                    .filter(|&index| frustum.keeps_valid(&bounds, index as usize))
                    .collect()
            };
            (bounds, frustums.iter().map(list).collect())
        });
        Expected { frustums, lists, objects }
    }
}

/// Describes the first object that is in one list and not the other.
pub(super) fn difference(
    frustum: &Frustum,
    bounds: &Bounds,
    found: &[u32],
    expected: &[u32],
) -> Option<String> {
    let at = (0..found.len().max(expected.len())).find(|&at| found.get(at) != expected.get(at))?;
    let index = *found.get(at).into_iter().chain(expected.get(at)).min()? as usize;
    let object = (index < bounds.count().unwrap_or(0)).then(|| bounds.get(index));
    let verdict = if found.get(at) == Some(&(index as u32)) { "listed" } else { "left out" };
    Some(format!(
        "object {index} of {} is wrongly {verdict}\n  {object:?}\n  {frustum:?}",
        bounds.description()
    ))
}

impl Target {
    pub(super) fn cull(&self, expected: &Expected) -> [Outcome; 3] {
        let (all, plain) = (expected.frustums.len(), expected.frustums.len() / 2);
        let flat = |query, views: std::ops::Range<usize>| {
            self.tally(query, 6 * views.len() * expected.objects, |engine, stats| {
                for (bounds, lists) in &expected.lists {
                    let (frustums, mut found) =
                        (&expected.frustums[views.clone()], vec![Vec::new(); views.len()]);
                    *stats +=
                        (&engine.cull_at(self.level, frustums, (*bounds).into(), &mut found)?)
                            .into();
                    if let failure @ Some(_) =
                        first_difference(frustums, bounds, &found, &lists[views.clone()])
                    {
                        return Ok(failure);
                    }
                }
                Ok(None)
            })
        };
        let kept = self.tally("kept cull", 6 * all * expected.objects, |engine, stats| {
            let failures = expected.lists.iter().map(|(bounds, lists)| {
                self.cull_kept(engine, &expected.frustums, bounds, lists, stats)
            });
            failures.filter_map(Result::transpose).next().transpose()
        });
        [flat("cull", 0..plain), flat("tight cull", plain..all), kept]
    }

    /// The set gets there by changes: its first objects are wrong at first, and its last ones missing.
    fn cull_kept(
        &self,
        engine: &Engine,
        frustums: &[Frustum],
        bounds: &Bounds,
        lists: &[Vec<u32>],
        stats: &mut crate::engine::BatchStats,
    ) -> Result<Option<String>> {
        let count = bounds.count()?;
        if count < 16 {
            return Ok(None);
        }
        let (few, mut masks) = (count / 8, vec![BitMask::default(); frustums.len()]);
        let first: Vec<_> = (0..few as u32).collect();
        let mut set = CullSet::new(bounds.slice(0..count - 2 * few))?;
        set.update(&first[..few / 2], bounds.slice(count - few / 2..count))?;
        engine.cull_at(self.level, frustums, (&mut set).into(), &mut masks)?;
        set.extend(bounds.slice(count - 2 * few..count - few / 2))?;
        set.remove(&first[few / 4..])?;
        engine.cull_at(self.level, frustums, (&mut set).into(), &mut masks)?;
        set.extend(bounds.slice(count - few / 2..count))?;
        set.update(&first, bounds.slice(0..few))?;
        *stats += (&engine.cull_at(self.level, frustums, (&mut set).into(), &mut masks)?).into();
        let listed = |mask: &BitMask| {
            (0..count as u32).filter(|&index| mask.contains(index as usize)).collect()
        };
        Ok(first_difference(frustums, bounds, &masks.iter().map(listed).collect::<Vec<_>>(), lists))
    }
}

fn first_difference(
    frustums: &[Frustum],
    bounds: &Bounds,
    found: &[Vec<u32>],
    expected: &[Vec<u32>],
) -> Option<String> {
    (0..frustums.len())
        .find_map(|view| difference(&frustums[view], bounds, &found[view], &expected[view]))
}
