//! The CPU's tree: a node has as many children as a vector has lanes, so one test covers them all.
//!
//! A node is [`NODE_ROWS`] rows, each with a lane for every child: the low and high plane of each
//! axis, the links, and the orders. An unused lane has an empty box.
//!
//! Children are stored by how soon they are likely to stop a ray, the best last, which is the order
//! for finding any hit. For finding the closest, bits `4·octant..` of the order row's lanes name the
//! children from far to near. Bit `axis` of an octant is set where the direction is negative.

use super::collapse::Plan;
use super::{BinaryTree, Bounds, Item, Link, Pages};
use crate::shape::Aabb;
use std::ops::Range;

pub(crate) const MAX_WIDTH: usize = 16;
pub(crate) const NODE_ROWS: usize = 8;
pub(crate) const LINK_ROW: usize = 6;
pub(crate) const ORDER_ROW: usize = 7;
/// The time that a leaf's test takes, where a node's takes 1.
const LEAF_COST: f32 = 2.0;

/// The root is always a node, even with one leaf or none.
pub(crate) struct WideTree {
    pub width: usize,
    pub words: Pages,
    pub bounds: Bounds,
    /// The most links that can be waiting on a walk's stack.
    pub max_pending: usize,
}

impl WideTree {
    /// Also returns the range of items in each leaf.
    pub fn collapse(tree: &BinaryTree, items: &[Item], width: usize) -> (Self, Vec<Range<usize>>) {
        let mut layout = Layout {
            tree,
            items,
            width,
            plan: Plan::new(tree, width),
            words: Vec::new(),
            leaves: Vec::new(),
        };
        let root = layout.new_node();
        let max_pending = if tree.nodes.is_empty() { 0 } else { layout.fill(root, 0).max_pending };
        let mut words = Pages::zeroed(layout.words.len());
        words.copy_from_slice(&layout.words);
        (WideTree { width, words, bounds: tree.bounds(), max_pending }, layout.leaves)
    }

    #[inline]
    pub(super) fn store_bounds(node: &mut [u32], lane: usize, bounds: &Bounds) {
        let width = node.len() / NODE_ROWS;
        for axis in 0..3 {
            node[2 * axis * width + lane] = bounds.min[axis].to_bits();
            node[(2 * axis + 1) * width + lane] = bounds.max[axis].to_bits();
        }
    }

    pub fn children(&self, node: Link) -> impl Iterator<Item = (Link, Aabb)> + '_ {
        let node = &self.words[node.index() * NODE_ROWS * self.width..][..NODE_ROWS * self.width];
        let child = move |lane: usize| {
            let corner = |side: usize| {
                [0, 1, 2].map(|axis| f32::from_bits(node[(2 * axis + side) * self.width + lane]))
            };
            (Link(node[LINK_ROW * self.width + lane]), Aabb::new(corner(0), corner(1)))
        };
        (0..self.width).map(child).take_while(|(link, _)| *link != Link::NONE)
    }
}

struct Layout<'a> {
    tree: &'a BinaryTree,
    items: &'a [Item],
    width: usize,
    plan: Plan,
    words: Vec<u32>,
    leaves: Vec<Range<usize>>,
}

/// What a ray that enters a subtree's box can expect, if it stops at any hit.
#[derive(Clone, Copy)]
struct Outlook {
    chance_of_hit: f32,
    cost: f32,
    max_pending: usize,
}

struct Child {
    /// Its position among its siblings in the binary tree.
    rank: usize,
    link: u32,
    bounds: Bounds,
    outlook: Outlook,
}

impl Layout<'_> {
    fn new_node(&mut self) -> u32 {
        let [low, high] = [f32::INFINITY, f32::NEG_INFINITY].map(f32::to_bits);
        let index = self.words.len() / (NODE_ROWS * self.width);
        for word in [low, high, low, high, low, high, Link::NONE.0] {
            self.words.extend(std::iter::repeat_n(word, self.width));
        }
        self.words.extend((0..self.width as u32).map(|lane| lane * 0x1111_1111));
        index as u32
    }

    /// Makes wide node `index` from the binary node `source`. Siblings end up side by side.
    fn fill(&mut self, index: u32, source: usize) -> Outlook {
        let mut members = Vec::with_capacity(self.width);
        let orders = self.gather(source, self.width, &mut members);
        let links: Vec<u32> = members.iter().map(|&member| self.new_link(member)).collect();
        let mut children: Vec<Child> = (members.into_iter().zip(links).enumerate())
            .map(|(rank, (member, link))| {
                let outlook = if Link(link).is_node() {
                    self.fill(link, member)
                } else {
                    self.leaf_outlook(member)
                };
                Child { rank, link, bounds: self.tree.nodes[member].bounds, outlook }
            })
            .collect();
        let promise = |child: &Child| child.outlook.chance_of_hit / child.outlook.cost;
        children.sort_by(|a, b| promise(a).total_cmp(&promise(b)));
        self.store(index as usize, &children, orders);
        node_outlook(&self.tree.nodes[source].bounds, &children)
    }

    fn new_link(&mut self, member: usize) -> u32 {
        let member = &self.tree.nodes[member];
        if !member.is_leaf() {
            return self.new_node();
        }
        self.leaves.push(member.items());
        Link::LEAF | (self.leaves.len() - 1) as u32
    }

    fn leaf_outlook(&self, leaf: usize) -> Outlook {
        let leaf = &self.tree.nodes[leaf];
        let scale = leaf.bounds.unit_scale();
        let covered: f32 =
            self.items[leaf.items()].iter().map(|item| item.covered_area(scale)).sum();
        Outlook {
            chance_of_hit: (covered / leaf.bounds.area(scale)).min(1.0),
            cost: LEAF_COST,
            max_pending: 0,
        }
    }

    fn store(&mut self, index: usize, children: &[Child], orders: [u64; 8]) {
        let width = self.width;
        let node = &mut self.words[index * NODE_ROWS * width..][..NODE_ROWS * width];
        let mut lane_of_rank = [0; MAX_WIDTH];
        for (lane, child) in children.iter().enumerate() {
            lane_of_rank[child.rank] = lane as u32;
            WideTree::store_bounds(node, lane, &child.bounds);
            node[LINK_ROW * width + lane] = child.link;
        }
        for position in 0..children.len() {
            let lanes =
                orders.iter().map(|ranks| lane_of_rank[(ranks >> (4 * position) & 15) as usize]);
            node[ORDER_ROW * width + position] = lanes.rev().fold(0, |word, lane| word << 4 | lane);
        }
    }

    /// Appends the binary nodes that share these slots. Returns, for each octant, their ranks from
    /// far to near, four bits each from the lowest.
    fn gather(&self, node: usize, slots: usize, members: &mut Vec<usize>) -> [u64; 8] {
        let start = members.len();
        let Some(shares) = self.plan.shares(node, slots) else {
            members.push(node);
            return [start as u64; 8];
        };
        let [low, high] = self.tree.children(node);
        let low = self.gather(low, shares[0], members);
        let low_bits = 4 * (members.len() - start);
        let high = self.gather(high, shares[1], members);
        let high_bits = 4 * (members.len() - start) - low_bits;
        std::array::from_fn(|octant| {
            let low_is_far = octant >> self.tree.nodes[node].axis & 1 == 1;
            if low_is_far {
                low[octant] | high[octant] << low_bits
            } else {
                high[octant] | low[octant] << high_bits
            }
        })
    }
}

/// A ray enters a child in proportion to its area, if no child before it has stopped the ray.
fn node_outlook(bounds: &Bounds, children: &[Child]) -> Outlook {
    let scale = bounds.unit_scale();
    let (mut chance_of_miss, mut cost, mut max_pending) = (1.0, 1.0, 0);
    for child in children.iter().rev() {
        let chance_of_entry = (child.bounds.area(scale) / bounds.area(scale)).min(1.0);
        cost += chance_of_miss * chance_of_entry * child.outlook.cost;
        chance_of_miss *= 1.0 - chance_of_entry * child.outlook.chance_of_hit;
        max_pending = max_pending.max(child.outlook.max_pending);
    }
    Outlook { chance_of_hit: 1.0 - chance_of_miss, cost, max_pending: max_pending + children.len() }
}
