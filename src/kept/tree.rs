//! The tree of a kept set. It has no links: node `i` of a level has the nodes `16i..16i + 16` below it.

use crate::shape::Aabb;
use glam::Vec3;
use rayon::prelude::*;

/// Objects in a leaf, and children of a node.
pub(crate) const LEAF: usize = 16;
/// Keys that one thread arranges.
const TASK_KEYS: usize = 1 << 13;
/// Keys that the direction of a split is chosen by.
const SAMPLES: usize = 64;

/// Empty, and the identity of [`union`]. It is finite, so that the fast paths drop it.
const NO_BOX: Aabb = Aabb { min: Vec3::ONE, max: Vec3::ZERO };

pub(super) struct Key {
    pub centre: Vec3,
    pub id: u32,
}

/// Splits at powers of two, so that every aligned run of such a length is compact.
pub(super) fn arrange(keys: &mut [Key]) {
    if keys.len() <= LEAF {
        return;
    }
    let samples = keys.iter().step_by(keys.len().div_ceil(SAMPLES)).map(|key| key.centre);
    let [min, max] = samples
        .fold([Vec3::MAX, Vec3::MIN], |[min, max], centre| [min.min(centre), max.max(centre)]);
    let (axis, middle) = ((max - min).max_position(), keys.len().next_power_of_two() / 2);
    keys.select_nth_unstable_by(middle, |a, b| a.centre[axis].total_cmp(&b.centre[axis]));
    let (left, right) = keys.split_at_mut(middle);
    if middle >= TASK_KEYS {
        rayon::join(|| arrange(left), || arrange(right));
    } else {
        arrange(left);
        arrange(right);
    }
}

pub(crate) fn union(boxes: impl IntoIterator<Item = Aabb>) -> Aabb {
    let full = boxes.into_iter().filter(|aabb| !aabb.is_empty());
    full.reduce(|a, b| Aabb::new(a.min.min(b.min), a.max.max(b.max))).unwrap_or(NO_BOX)
}

/// The boxes of each level, from those of the leaves up to one node's worth.
pub(super) fn levels(
    leaf_count: usize,
    leaf_box: impl Fn(usize) -> Aabb + Sync,
) -> Vec<Vec<[Aabb; LEAF]>> {
    fn level(count: usize, box_of: impl Fn(usize) -> Aabb + Sync) -> Vec<[Aabb; LEAF]> {
        let child = |index: usize| if index < count { box_of(index) } else { NO_BOX };
        let nodes = (0..count.div_ceil(LEAF)).into_par_iter().with_min_len(32);
        nodes.map(|node| std::array::from_fn(|lane| child(node * LEAF + lane))).collect()
    }
    let above = |below: &Vec<[Aabb; LEAF]>| {
        (below.len() > 1).then(|| level(below.len(), |node| union(below[node])))
    };
    std::iter::successors((leaf_count > 0).then(|| level(leaf_count, leaf_box)), above).collect()
}
