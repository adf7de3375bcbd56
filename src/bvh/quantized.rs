//! The GPU's BVH: four children to a 64-byte node, with their planes quantised to 8 bits. Twin of `shaders/bvh/node.wgsl`.

use super::binary::BinaryNode;
use super::collapse::Plan;
use super::{BinaryTree, Bounds, Item, Link};
use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec3};
use rayon::prelude::*;

const WIDTH: usize = 4;
/// A shader turns a byte `q` into the float `BIAS + q` with bit operations, which are faster than a conversion.
const BIAS: f64 = 32768.0;
/// Planes are moved outwards by this fraction of a grid step. It covers the slab test's roundings of terms that have the
/// size of the grid: 4 roundings of 2⁻²³ of `BIAS + 255` steps are under 1/63 of a step.
const PADDING: f64 = 1.0 / 32.0;
/// 2⁻⁸⁰. A step times the reciprocal of a direction, which is at least 2⁻⁴⁰, does not underflow.
const MIN_STEP: f64 = 1.0 / (1u128 << 80) as f64;
/// One leaf is split for this many references at most, as that takes memory and few rays reach a small one.
const REFERENCES_PER_SPLIT_LEAF: usize = 64;
/// Nodes that one task encodes.
const TASK_NODES: usize = 1024;

/// On each axis, byte `q` stands for the plane `origin + (BIAS + q)·step`. Steps are powers of two, and every plane is an `f32`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct QuantizedNode {
    origin: Vec3,
    step: Vec3,
    /// A byte for each child, by axis.
    low: [[u8; WIDTH]; 3],
    high: [[u8; WIDTH]; 3],
    /// The first two are in use, and the others may be [`Link::NONE`].
    links: [u32; WIDTH],
}

impl QuantizedNode {
    /// A child without points gets the lowest cell of the grid.
    fn new(children: &[Bounds; WIDTH], links: [u32; WIDTH]) -> Self {
        let bounds = children.iter().copied().fold(Bounds::EMPTY, Bounds::union).or_zero();
        let (min, max) = (bounds.min.as_dvec3(), bounds.max.as_dvec3());
        // 253 steps leave room for the padding and for rounding the lowest plane down. With at most 2²² steps from zero to
        // any plane, the origin and each plane are multiples of the step that have under 24 bits.
        let min_step = ((max - min) / 253.0).max(min.abs().max(max.abs()) / f64::from(1 << 22));
        let step = min_step.map(|step| round_up_to_power_of_two(step.max(MIN_STEP)));
        let first_plane = (min / step - PADDING).floor();
        let mut node = QuantizedNode {
            origin: ((first_plane - BIAS) * step).as_vec3(),
            step: step.as_vec3(),
            links,
            ..Zeroable::zeroed()
        };
        for (slot, child) in children.iter().enumerate().filter(|(_, child)| !child.is_empty()) {
            let to_steps = |corner: DVec3| corner / step - first_plane;
            let low = (to_steps(child.min.as_dvec3()) - PADDING).floor();
            let high = (to_steps(child.max.as_dvec3()) + PADDING).ceil();
            for axis in 0..3 {
                (node.low[axis][slot], node.high[axis][slot]) = (low[axis] as u8, high[axis] as u8);
            }
        }
        node
    }
}

fn round_up_to_power_of_two(value: f64) -> f64 {
    const FRACTION: u64 = (1 << 52) - 1;
    f64::from_bits((value.to_bits() + FRACTION) & !FRACTION)
}

/// The BVH without its boxes, so that it can be encoded again when the primitives have moved.
pub(crate) struct QuantizedBvh {
    root: Link,
    /// Siblings are adjacent, and children come after their parents.
    nodes: Vec<[Link; WIDTH]>,
    /// The primitive of each reference, leaf by leaf. A pre-split triangle has several.
    pub ids: Vec<u32>,
    /// For each reference, whether it is the last of its leaf.
    pub ends_leaf: Vec<bool>,
}

impl QuantizedBvh {
    /// There is at least one item. Also returns the references, in the order of [`Self::ids`].
    pub fn build(mut items: Vec<Item>, leaf_size: usize) -> (Self, Vec<Item>) {
        Item::settle_empty(&mut items);
        let mut binary = BinaryTree::build(&mut items, leaf_size);
        split_sparse_leaves(&mut binary, &items);
        binary.optimize_by_reinsertion(&mut items);
        let plan = Plan::new(&binary, WIDTH);
        let (mut references, mut ends_leaf) =
            (Vec::with_capacity(items.len()), Vec::with_capacity(items.len()));
        // A new node is added to `pending`, with its binary node.
        let mut allocate_child = |source: usize, nodes: &mut Vec<_>, pending: &mut Vec<_>| {
            let node = &binary.nodes[source];
            if !node.is_leaf() {
                pending.push((nodes.len(), source));
                nodes.push([Link::NONE; WIDTH]);
                return Link(nodes.len() as u32 - 1);
            }
            let link = Link(Link::LEAF | references.len() as u32);
            references.extend(merge_pieces(&items[node.items()]));
            ends_leaf.resize(references.len() - 1, false);
            ends_leaf.push(true);
            link
        };
        let (mut nodes, mut pending) = (Vec::with_capacity(binary.nodes.len() / 4), Vec::new());
        let root = allocate_child(0, &mut nodes, &mut pending);
        let mut children = Vec::with_capacity(WIDTH);
        while let Some((index, source)) = pending.pop() {
            collect_children(&binary, &plan, source, WIDTH, &mut children);
            for (slot, child) in children.drain(..).enumerate() {
                nodes[index][slot] = allocate_child(child, &mut nodes, &mut pending);
            }
        }
        let ids = references.iter().map(|item| item.id).collect();
        (QuantizedBvh { root, nodes, ids, ends_leaf }, references)
    }

    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    /// Writes the nodes around references with these boxes, and returns the root's link and box. `get_address` gives the
    /// link that a shader is to follow.
    pub fn encode(
        &self,
        nodes: &mut [QuantizedNode],
        reference_bounds: &[Bounds],
        get_address: impl Fn(Link) -> u32 + Sync,
    ) -> (u32, Bounds) {
        let get_bounds = |link: Link, node_bounds: &[Bounds]| match link {
            Link::NONE => Bounds::EMPTY,
            _ if link.is_node() => node_bounds[link.index()],
            _ => {
                let others = self.ends_leaf[link.index()..].iter().take_while(|&&ends| !ends);
                let references = &reference_bounds[link.index()..][..1 + others.count()];
                references.iter().copied().fold(Bounds::EMPTY, Bounds::union)
            }
        };
        let mut node_bounds = vec![Bounds::EMPTY; self.nodes.len()];
        for (index, links) in self.nodes.iter().enumerate().rev() {
            let children = links.iter().map(|&link| get_bounds(link, &node_bounds));
            node_bounds[index] = children.fold(Bounds::EMPTY, Bounds::union);
        }
        nodes.par_iter_mut().zip(&self.nodes).with_min_len(TASK_NODES).for_each(|(node, links)| {
            *node = QuantizedNode::new(
                &links.map(|link| get_bounds(link, &node_bounds)),
                links.map(|link| if link == Link::NONE { link.0 } else { get_address(link) }),
            );
        });
        (get_address(self.root), get_bounds(self.root, &node_bounds))
    }
}

/// Gives each primitive of a large leaf of two a leaf of its own, if that saves a ray more tests than the node costs it.
///
/// A leaf of area `A` costs `2A` tests. Its halves cost their own areas, and a third more of a node, at about `0.6A`.
fn split_sparse_leaves(binary: &mut BinaryTree, items: &[Item]) {
    let scale = binary.bounds().unit_scale();
    // What the split saves, in tests times area.
    let get_gain = |node: &BinaryNode| match &items[node.items()] {
        [first, second] if node.is_leaf() && first.id != second.id => {
            1.4 * node.bounds.area(scale) - first.bounds().area(scale) - second.bounds().area(scale)
        }
        _ => 0.0,
    };
    let gains: Vec<f32> = binary.nodes.par_iter().with_min_len(TASK_NODES).map(get_gain).collect();
    let rank = (items.len() / REFERENCES_PER_SPLIT_LEAF).min(gains.len() - 1);
    let min_gain = gains.clone().select_nth_unstable_by(rank, |a, b| b.total_cmp(a)).1.max(0.0);
    let (mut nodes, mut new_indices) =
        (Vec::with_capacity(binary.nodes.len()), Vec::with_capacity(binary.nodes.len()));
    for (node, gain) in binary.nodes.iter().zip(gains) {
        new_indices.push(nodes.len() as u32);
        if gain > min_gain {
            nodes.push(BinaryNode { second_offset: 2, ..*node });
            let create_leaf = |index: usize| BinaryNode {
                bounds: items[index].bounds(),
                first: index as u32,
                count: 1,
                ..*node
            };
            nodes.extend(node.items().map(create_leaf));
        } else {
            nodes.push(*node);
        }
    }
    for (index, node) in binary.nodes.iter().enumerate().filter(|(_, node)| !node.is_leaf()) {
        nodes[new_indices[index] as usize].second_offset =
            new_indices[index + node.second_offset as usize] - new_indices[index];
    }
    binary.nodes = nodes;
}

/// Adjacent pieces of one triangle become one reference, so that a ray tests it once in their leaf.
fn merge_pieces(leaf: &[Item]) -> impl Iterator<Item = Item> {
    leaf.chunk_by(|a, b| a.id == b.id).map(|pieces| {
        pieces[0].with_bounds(pieces.iter().map(Item::bounds).fold(Bounds::EMPTY, Bounds::union))
    })
}

/// The binary nodes that fill up to `slot_count` slots in place of `source`.
fn collect_children(
    binary: &BinaryTree,
    plan: &Plan,
    source: usize,
    slot_count: usize,
    children: &mut Vec<usize>,
) {
    let Some(slot_counts) = plan.shares(source, slot_count) else { return children.push(source) };
    for (child, slot_count) in binary.children(source).into_iter().zip(slot_counts) {
        collect_children(binary, plan, child, slot_count, children);
    }
}

#[test]
fn quantized_planes_are_floats_and_enclose_each_child_with_padding_at_any_scale() {
    let rng = &mut fastrand::Rng::with_seed(1);
    for _ in 0..20_000 {
        let [centre, size] = [(); 2].map(|()| 2f64.powi(rng.i32(-149..40)) as f32);
        let children = [(); WIDTH].map(|()| {
            let mut point =
                || glam::Vec3A::from([(); 3].map(|()| centre + size * (rng.f32() - 0.5)));
            Bounds::of_point(point()).union(Bounds::of_point(point()))
        });
        let node = QuantizedNode::new(&children, [0; WIDTH]);
        for (slot, axis) in (0..WIDTH).flat_map(|slot| (0..3).map(move |axis| (slot, axis))) {
            let step = f64::from(node.step[axis]);
            let [low, high] = [node.low, node.high].map(|bytes| {
                f64::from(node.origin[axis]) + (BIAS + f64::from(bytes[axis][slot])) * step
            });
            assert_eq!([low, high], [low, high].map(|plane| f64::from(plane as f32)));
            assert!(f64::from(children[slot].min[axis]) - low >= step / 63.0);
            assert!(high - f64::from(children[slot].max[axis]) >= step / 63.0);
        }
    }
}
