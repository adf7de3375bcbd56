//! Puts one ray's crossings in their exact order.

use super::reference::Contact;
use crate::scene::{Hit, Scene};
use crate::shape::Path;

/// Each `t` errs by at most `share` of itself. Returns whether some were too close for that to do.
#[inline]
pub(crate) fn put_in_order(scene: &Scene, path: &Path, hits: &mut [Hit], share: f32) -> bool {
    hits.sort_unstable_by(|a, b| a.t.total_cmp(&b.t));
    let are_close = |a: &Hit, b: &Hit| b.t - a.t <= a.t.abs() * (2.5 * share) + f32::MIN_POSITIVE;
    let mut had_ties = false;
    for run in hits.chunk_by_mut(are_close).filter(|run| run.len() > 1) {
        order_exactly(scene, path, run);
        had_ties = true;
    }
    had_ties
}

#[cold]
fn order_exactly(scene: &Scene, path: &Path, hits: &mut [Hit]) {
    let figure = |hit: &Hit| scene.figure(hit.name()).expect("the hit is in this scene");
    let mut entries: Vec<_> = hits.iter().map(|hit| (*hit, figure(hit))).collect();
    entries.sort_by(|a, b| {
        Contact::exact_order(path, [a, b].map(|(hit, figure)| (hit.name(), figure, hit.front)))
    });
    hits.iter_mut().zip(entries).for_each(|(hit, entry)| *hit = entry.0);
    level_t(hits);
}

/// Raises each `t` to the one before it. The true values ascend, so that adds no error.
pub(super) fn level_t(hits: &mut [Hit]) {
    for index in 1..hits.len() {
        hits[index].t = hits[index].t.max(hits[index - 1].t);
    }
}
