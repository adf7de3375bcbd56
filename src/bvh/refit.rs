//! Gives a wide tree new boxes, and tells when it would be better to build another.

use super::{Bounds, LINK_ROW, Link, NODE_ROWS, ORDER_ROW, Pages, WideTree};
use glam::Vec3A;
use rayon::prelude::*;

/// A tree that costs rays this many times what it did is poor.
const TOLERANCE: f64 = 1.6;
const TASK_NODES: usize = 512;

/// The area of a tree's boxes, which rays pay for, over that of two things that no tree can change.
/// Either alone can hide a decline: the root grows with one stray shape, the shapes if they stretch.
#[derive(Clone, Copy)]
pub(crate) struct Quality {
    over_root: f64,
    over_shapes: f64,
}

impl Quality {
    pub fn is_far_worse_than(&self, other: &Quality) -> bool {
        // A tree that was built around a point or a line has no quality, and says nothing of its shapes.
        let is_worse =
            |ours: f64, theirs: f64| ours > TOLERANCE * theirs || theirs.is_nan() && !ours.is_nan();
        is_worse(self.over_root, other.over_root) || is_worse(self.over_shapes, other.over_shapes)
    }
}

impl WideTree {
    /// The same tree around leaves with these boxes, in as many `words` as it has.
    pub fn refit(
        &self,
        mut words: Pages,
        leaf_bounds: impl Fn(usize) -> Bounds + Sync,
    ) -> WideTree {
        let width = self.width;
        let around_leaves = |(node, old): (&mut [u32], &[u32])| {
            node.copy_from_slice(old);
            fit(node, width, |link| (!link.is_node()).then(|| leaf_bounds(link.index())))
        };
        let nodes =
            words.par_chunks_mut(NODE_ROWS * width).zip(self.words.par_chunks(NODE_ROWS * width));
        let mut node_bounds: Vec<_> = nodes.with_min_len(TASK_NODES).map(around_leaves).collect();
        // Children lie behind their parents.
        for (index, node) in words.chunks_mut(NODE_ROWS * width).enumerate().rev() {
            let around_nodes =
                fit(node, width, |link| link.is_node().then(|| node_bounds[link.index()]));
            node_bounds[index] = node_bounds[index].union(around_nodes);
        }
        WideTree { words, bounds: node_bounds[0], ..*self }
    }

    /// `shape_area` is the sum of the areas of the shapes' boxes.
    pub fn quality(&self, shape_area: f64) -> Quality {
        let node_words = NODE_ROWS * self.width;
        let task_area = |(task, nodes): (usize, &[u32])| {
            let (mut children, mut area) = (Vec::with_capacity(self.width), 0.0);
            for (index, node) in (task * TASK_NODES..).zip(nodes.chunks(node_words)) {
                children.clear();
                children
                    .extend(self.children(Link(index as u32)).map(|(_, aabb)| Bounds::from(&aabb)));
                let orders = &node[ORDER_ROW * self.width..][..children.len()];
                let own_area: f64 = children.iter().map(Bounds::wide_area).sum();
                area += own_area * (1.0 + 2.0 * backward_share(&children, orders));
            }
            area
        };
        // In this order, the sum does not depend on the threads.
        let areas: Vec<f64> =
            self.words.par_chunks(TASK_NODES * node_words).enumerate().map(task_area).collect();
        let area: f64 = areas.iter().sum();
        Quality { over_root: area / self.bounds.wide_area(), over_shapes: area / shape_area }
    }
}

/// Gives some of a node's children new boxes, and returns the one around those.
#[inline]
fn fit(node: &mut [u32], width: usize, new_bounds: impl Fn(Link) -> Option<Bounds>) -> Bounds {
    let mut all = Bounds::EMPTY;
    for lane in 0..width {
        let link = Link(node[LINK_ROW * width + lane]);
        if link != Link::NONE
            && let Some(bounds) = new_bounds(link)
        {
            WideTree::store_bounds(node, lane, &bounds);
            all = all.union(bounds);
        }
    }
    all
}

/// The share of directions for which the child that is taken first lies behind the last, as it does
/// once a mesh has turned round.
fn backward_share(children: &[Bounds], orders: &[u32]) -> f64 {
    let (Some(far), Some(near)) = (orders.first(), orders.last()) else { return 0.0 };
    let is_backward = |octant: &u32| {
        let centre = |order: &u32| children[(order >> (4 * octant) & 15) as usize].centre();
        let direction = [0, 1, 2].map(|axis| if octant >> axis & 1 == 1 { -1.0 } else { 1.0 });
        (centre(far) - centre(near)).dot(Vec3A::from(direction)) < 0.0
    };
    // The other four octants have the opposite orders.
    (0..4).filter(is_backward).count() as f64 / 4.0
}
