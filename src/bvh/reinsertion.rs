//! Lowers a BVH's surface area cost after the build, by moving subtrees to where they add the least area.
//!
//! A top-down build fixes its upper splits before it has seen the detail below them. Rays visit a node in proportion to its
//! area, so only the subtrees under the largest nodes are worth moving.

use super::binary::BinaryNode;
use super::{BinaryTree, Bounds, Item};
use std::collections::BinaryHeap;

const ROUND_COUNT: usize = 2;
/// Each round moves one node in this many, and at least `MIN_CANDIDATES`.
const CANDIDATE_STRIDE: usize = 16;
const MIN_CANDIDATES: usize = 512;
/// Among many equal boxes a search could visit every node.
const MAX_SEARCH_STEPS: usize = 256;
/// A deeper result is discarded, as traversal stacks and recursion are bounded.
const MAX_DEPTH: usize = 80;
const NONE: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Node {
    bounds: Bounds,
    area: f32,
    parent: u32,
    /// `NONE` in a leaf.
    children: [u32; 2],
}

/// A tree with parent links. Each node keeps its index in the [`BinaryTree`].
struct LinkedTree {
    nodes: Vec<Node>,
    root: u32,
    scale: f32,
    /// For searches: the complement of a cost's bits, so that the least comes first, and a node.
    heap: BinaryHeap<(u32, u32)>,
}

impl BinaryTree {
    /// Reorders `items` to match.
    pub(super) fn optimize_by_reinsertion(&mut self, items: &mut [Item]) {
        if self.nodes.len() < 7 {
            return;
        }
        let mut tree = LinkedTree::new(self);
        for _ in 0..ROUND_COUNT {
            tree.select_candidates().into_iter().for_each(|node| tree.reinsert_node(node));
        }
        let (mut nodes, mut ordered) =
            (Vec::with_capacity(self.nodes.len()), Vec::with_capacity(items.len()));
        if tree.append_subtree(tree.root, 0, (self, items), &mut nodes, &mut ordered).is_some() {
            self.nodes = nodes;
            items.copy_from_slice(&ordered);
        }
    }
}

impl LinkedTree {
    fn new(source: &BinaryTree) -> Self {
        let scale = source.bounds().unit_scale();
        let unlinked = |&BinaryNode { bounds, .. }: &BinaryNode| Node {
            bounds,
            area: bounds.area(scale),
            parent: NONE,
            children: [NONE; 2],
        };
        let mut nodes: Vec<_> = source.nodes.iter().map(unlinked).collect();
        for index in (0..nodes.len()).filter(|&index| !source.nodes[index].is_leaf()) {
            nodes[index].children = source.children(index).map(|child| {
                nodes[child].parent = index as u32;
                child as u32
            });
        }
        LinkedTree { nodes, root: 0, scale, heap: BinaryHeap::new() }
    }

    fn node(&self, index: u32) -> &Node {
        &self.nodes[index as usize]
    }

    /// The nodes with the largest parents, largest first.
    fn select_candidates(&self) -> Vec<u32> {
        let children = (0..).zip(&self.nodes).filter(|(_, node)| node.parent != NONE);
        let mut keyed: Vec<_> =
            children.map(|(index, node)| (!self.node(node.parent).area.to_bits(), index)).collect();
        let count = (keyed.len() / CANDIDATE_STRIDE).max(MIN_CANDIDATES).min(keyed.len() - 1);
        let (largest, ..) = keyed.select_nth_unstable(count);
        largest.sort_unstable();
        largest.iter().map(|&(_, index)| index).collect()
    }

    /// The node's parent leaves the tree with it, and becomes the parent of it and its new sibling.
    fn reinsert_node(&mut self, index: u32) {
        let parent = self.node(index).parent;
        // An earlier move may have made it the root.
        if parent == NONE {
            return;
        }
        let sibling = self.node(parent).children.into_iter().fold(index, |xor, child| xor ^ child);
        self.replace_child(parent, sibling);
        self.refit_ancestors(sibling);

        let sibling = self.find_best_sibling(self.node(index).bounds, sibling);
        self.replace_child(sibling, parent);
        self.nodes[parent as usize].children = [sibling, index];
        self.nodes[sibling as usize].parent = parent;
        // The refit stops at a box that is unchanged, and this one is stale.
        self.nodes[parent as usize].bounds = Bounds::EMPTY;
        self.refit_ancestors(index);
    }

    fn replace_child(&mut self, old: u32, new: u32) {
        let parent = self.node(old).parent;
        self.nodes[new as usize].parent = parent;
        match self.nodes.get_mut(parent as usize) {
            Some(Node { children, .. }) => children[usize::from(children[1] == old)] = new,
            None => self.root = new,
        }
    }

    fn refit_ancestors(&mut self, mut index: u32) {
        while self.node(index).parent != NONE {
            let parent = self.node(index).parent;
            let [first, second] = self.node(parent).children.map(|child| self.node(child).bounds);
            let (bounds, node) = (first.union(second), &mut self.nodes[parent as usize]);
            if (bounds.min, bounds.max) == (node.bounds.min, node.bounds.max) {
                return;
            }
            (node.bounds, node.area, index) = (bounds, bounds.area(self.scale), parent);
        }
    }

    /// Branch and bound. A sibling costs the area of the new parent, plus the growth of its ancestors. Only a gain displaces
    /// `current`, so ties do not deepen the tree.
    fn find_best_sibling(&mut self, bounds: Bounds, current: u32) -> u32 {
        let (nodes, heap, own_area) = (&self.nodes, &mut self.heap, bounds.area(self.scale));
        let merged_area = |node: &Node| node.bounds.union(bounds).area(self.scale);
        let parent = |node: &&Node| nodes.get(node.parent as usize);
        let ancestors = std::iter::successors(Some(&nodes[current as usize]), parent).skip(1);
        let growth: f32 = ancestors.map(|node| merged_area(node) - node.area).sum();
        let mut best = (0.999 * (merged_area(&nodes[current as usize]) + growth), current);

        heap.clear();
        heap.push((!0, self.root));
        for _ in 0..MAX_SEARCH_STEPS {
            let Some((key, index)) = heap.pop() else { break };
            let (growth, node) = (f32::from_bits(!key), &nodes[index as usize]);
            if growth + own_area >= best.0 {
                break;
            }
            let cost = growth + merged_area(node);
            if cost < best.0 {
                best = (cost, index);
            }
            let growth = (cost - node.area).max(0.0);
            if node.children[0] != NONE && growth + own_area < best.0 {
                heap.extend(node.children.map(|child| (!growth.to_bits(), child)));
            }
        }
        best.1
    }

    /// Writes a subtree in depth-first order. Returns `None` past `MAX_DEPTH`.
    fn append_subtree(
        &self,
        index: u32,
        depth: usize,
        source: (&BinaryTree, &[Item]),
        nodes: &mut Vec<BinaryNode>,
        items: &mut Vec<Item>,
    ) -> Option<()> {
        let (Node { bounds, children, .. }, position) = (*self.node(index), nodes.len());
        let first = items.len() as u32;
        nodes.push(BinaryNode { bounds, first, count: 0, second_offset: 0, axis: 0 });
        if children[0] == NONE {
            items.extend(&source.1[source.0.nodes[index as usize].items()]);
        } else {
            let depth = (depth < MAX_DEPTH).then_some(depth + 1)?;
            self.append_subtree(children[0], depth, source, nodes, items)?;
            nodes[position].second_offset = (nodes.len() - position) as u32;
            self.append_subtree(children[1], depth, source, nodes, items)?;
        }
        nodes[position].count = items.len() as u32 - first;
        Some(())
    }
}

#[test]
fn reinsertion_lowers_the_total_area_and_keeps_each_item_within_its_ancestors() {
    let rng = &mut fastrand::Rng::with_seed(1);
    let mut point = || glam::Vec3A::new(rng.f32(), rng.f32(), rng.f32());
    let create_item = |id| {
        let (min, size) = (point(), point().powf(40.0));
        Item::new(Bounds { min, max: min + size }, 0.5, id)
    };
    let mut items: Vec<_> = (0..3000).map(create_item).collect();
    let mut tree = BinaryTree::build(&mut items, 2);
    let total_area = |tree: &BinaryTree| tree.nodes.iter().map(|node| node.bounds.area(1.0)).sum();
    let area_before: f32 = total_area(&tree);
    tree.optimize_by_reinsertion(&mut items);
    assert!(total_area(&tree) < 0.97 * area_before, "{} of {area_before}", total_area(&tree));
    for node in &tree.nodes {
        let bounds =
            items[node.items()].iter().map(Item::bounds).fold(Bounds::EMPTY, Bounds::union);
        assert_eq!((bounds.min, bounds.max), (node.bounds.min, node.bounds.max));
    }
    items.sort_by_key(|item| item.id);
    assert!(items.iter().map(|item| item.id).eq(0..3000));
}
