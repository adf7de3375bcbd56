//! Chooses which nodes of a two-child tree become nodes of the wide one.
//!
//! A ray visits a node in proportion to its area, and the leaves are fixed. So the best choice
//! has the least total area of nodes, which dynamic programming finds from the leaves up.

use super::binary::{BinaryNode, PARALLEL_ITEMS};
use super::{BinaryTree, MAX_WIDTH};

/// For each binary node, `[n − 1]` is how many of `n` slots go to its first child. Zero means that
/// it takes a single slot itself.
pub(super) struct Plan {
    shares: Vec<[u8; MAX_WIDTH]>,
}

impl Plan {
    pub fn new(tree: &BinaryTree, width: usize) -> Self {
        let mut shares = vec![[0; MAX_WIDTH]; tree.nodes.len()];
        if !shares.is_empty() {
            Self::least_areas(&tree.nodes, &mut shares, width, tree.bounds().unit_scale());
        }
        Plan { shares }
    }

    /// At `[n − 1]`, the least area of wide nodes that the subtree needs if it may fill `n` slots.
    fn least_areas(
        nodes: &[BinaryNode],
        shares: &mut [[u8; MAX_WIDTH]],
        width: usize,
        scale: f32,
    ) -> [f64; MAX_WIDTH] {
        let (root, mut areas) = (&nodes[0], [0.0; MAX_WIDTH]);
        if root.is_leaf() {
            return areas;
        }
        let (shares, second_shares) = shares.split_at_mut(root.second_offset as usize);
        let (shares, first_shares) = shares.split_first_mut().expect("the root comes first");
        let mut first = || Self::least_areas(&nodes[1..], first_shares, width, scale);
        let mut second = || {
            Self::least_areas(&nodes[root.second_offset as usize..], second_shares, width, scale)
        };
        let (first, second) = if root.items().len() < PARALLEL_ITEMS {
            (first(), second())
        } else {
            rayon::join(first, second)
        };
        for slots in 2..=width {
            let (mut least, mut best_share) = (f64::INFINITY, 1);
            for share in 1..slots {
                let area = first[share - 1] + second[slots - share - 1];
                if area < least {
                    (least, best_share) = (area, share);
                }
            }
            areas[slots - 1] = least;
            shares[slots - 1] = best_share as u8;
        }
        // The constant makes nodes of no area count, so that they too are filled.
        areas[0] = areas[width - 1] + f64::from(root.bounds.area(scale)) + 1e-9;
        for slots in 2..width {
            if areas[0] < areas[slots - 1] {
                areas[slots - 1] = areas[0];
                shares[slots - 1] = 0;
            }
        }
        areas
    }

    /// How `slots` are shared between the children of `node`, or `None` if it stays whole.
    pub fn shares(&self, node: usize, slots: usize) -> Option<[usize; 2]> {
        let first = usize::from(self.shares[node][slots - 1]);
        (first > 0).then(|| [first, slots - first])
    }
}
