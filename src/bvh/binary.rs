//! The parallel top-down build of a two-child tree, which every layout is made from.

use super::Bounds;
use super::split::{Extent, split};
use crate::shape::Triangle;
use glam::{Vec3, Vec3A};
use rayon::prelude::*;
use std::ops::Range;

/// Subtrees with fewer items than this are not worth another task.
pub(super) const PARALLEL_ITEMS: usize = 4096;
/// Each task's nodes are copied once for each task above it, so there are not many more than this.
const TASKS_FOR_A_THREAD: usize = 8;
/// Below this depth items are halved by count, so that no input makes the build quadratic.
const SAH_DEPTH: u32 = 48;

/// A primitive's box and id. The layout lets each corner load as one vector.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(16))]
pub(crate) struct Item {
    min_and_cover: [f32; 4],
    max: Vec3,
    pub id: u32,
}

impl Item {
    /// `cover` is the share of the box's surface that the primitive fills.
    #[inline]
    pub fn new(bounds: Bounds, cover: f32, id: u32) -> Self {
        Item { min_and_cover: bounds.min.extend(cover).into(), max: bounds.max.into(), id }
    }

    /// A part of the primitive, which is taken to fill as much of its box.
    #[inline]
    pub fn with_bounds(self, bounds: Bounds) -> Self {
        Item::new(bounds, self.min_and_cover[3], self.id)
    }

    /// Returns the box around the items, and turns the empty ones into a point of it.
    pub fn settle_empty(items: &mut [Item]) -> Bounds {
        let boxes = items.par_iter().map(|item| (item.bounds(), item.bounds().is_empty()));
        let (bounds, any_empty) =
            boxes.reduce(|| (Bounds::EMPTY, false), |a, b| (a.0.union(b.0), a.1 | b.1));
        for item in
            items.iter_mut().take_while(|_| any_empty).filter(|item| item.bounds().is_empty())
        {
            *item = Item::new(Bounds::of_point(bounds.or_zero().min.into()), 0.0, item.id);
        }
        bounds
    }

    #[inline(always)]
    pub fn of_triangle(triangle: &Triangle, id: u32) -> Self {
        let bounds = Bounds::from(triangle);
        let scale = bounds.unit_scale();
        let [a, b, c] = [triangle.a, triangle.b, triangle.c].map(Vec3A::from);
        // A random line meets a shape in proportion to its surface, here both of a triangle's sides.
        let cover = ((b - a) * scale).cross((c - a) * scale).length() / (8.0 * bounds.area(scale));
        Item::new(bounds, cover.min(1.0), id)
    }

    /// The primitive's surface, in the units of [`Bounds::area`].
    #[inline]
    pub fn covered_area(&self, scale: f32) -> f32 {
        self.min_and_cover[3] * self.bounds().area(scale)
    }

    /// What smaller boxes around it could save, likewise. Two triangles that make up a face along the axes waste nothing.
    #[inline]
    pub fn wasted_area(&self, scale: f32) -> f32 {
        (1.0 - 2.0 * self.min_and_cover[3]).max(0.0) * self.bounds().area(scale)
    }

    /// Its centre's coordinate.
    #[inline]
    pub(super) fn place_along(&self, axis: usize) -> f32 {
        let fields: &[f32; 8] = bytemuck::cast_ref(self);
        fields[axis % 4] * 0.5 + fields[4 + axis % 4] * 0.5
    }

    #[inline]
    pub fn bounds(&self) -> Bounds {
        Bounds { min: Vec3A::from_vec4(self.min_and_cover.into()), max: self.max.into() }
    }
}

#[derive(Clone, Copy)]
pub(super) struct BinaryNode {
    pub bounds: Bounds,
    /// The items below this node.
    pub first: u32,
    pub count: u32,
    /// How far behind this node its second child lies, or 0 in a leaf. The first child is next.
    pub second_offset: u32,
    /// Along this axis the first child lies before the second.
    pub axis: u8,
}

impl BinaryNode {
    pub fn is_leaf(&self) -> bool {
        self.second_offset == 0
    }

    pub fn items(&self) -> Range<usize> {
        self.first as usize..(self.first + self.count) as usize
    }
}

/// Nodes in depth-first order. With no items there are none.
pub(crate) struct BinaryTree {
    pub(super) nodes: Vec<BinaryNode>,
}

impl BinaryTree {
    /// Reorders `items` so that each leaf covers a range of them. A leaf holds up to `leaf_size`
    /// items, and is taken to cost the same however full it is.
    pub fn build(items: &mut [Item], leaf_size: usize) -> Self {
        let mut nodes = room_for_nodes(items.len(), leaf_size);
        let task_items =
            PARALLEL_ITEMS.max(items.len() / (TASKS_FOR_A_THREAD * rayon::current_num_threads()));
        if !items.is_empty() {
            let extent = items
                .par_chunks(PARALLEL_ITEMS)
                .map(Extent::of)
                .reduce(|| Extent::EMPTY, Extent::union);
            Subtree { items, first: 0, extent, depth: 0 }
                .append_to(&mut nodes, leaf_size, task_items);
        }
        BinaryTree { nodes }
    }

    pub fn bounds(&self) -> Bounds {
        self.nodes.first().map_or(Bounds::EMPTY, |root| root.bounds)
    }

    pub(super) fn children(&self, node: usize) -> [usize; 2] {
        [node + 1, node + self.nodes[node].second_offset as usize]
    }
}

/// Leaves are mostly over two thirds full.
fn room_for_nodes(items: usize, leaf_size: usize) -> Vec<BinaryNode> {
    Vec::with_capacity((3 * items / leaf_size).min(2 * items))
}

struct Subtree<'a> {
    items: &'a mut [Item],
    first: u32,
    extent: Extent,
    depth: u32,
}

impl Subtree<'_> {
    fn append_to(self, nodes: &mut Vec<BinaryNode>, leaf_size: usize, task_items: usize) {
        let Subtree { items, first, extent, depth } = self;
        let (index, count) = (nodes.len(), items.len());
        nodes.push(BinaryNode {
            bounds: extent.bounds,
            first,
            count: count as u32,
            second_offset: 0,
            axis: 0,
        });
        if count <= leaf_size {
            return;
        }

        let split = split(items, &extent, leaf_size, depth < SAH_DEPTH);
        let (low, high) = items.split_at_mut(split.low_count);
        let depth = depth + 1;
        let low = Subtree { items: low, first, extent: split.extents[0], depth };
        let high = Subtree {
            items: high,
            first: first + split.low_count as u32,
            extent: split.extents[1],
            depth,
        };

        let second;
        if count < task_items || low.items.len().min(high.items.len()) < PARALLEL_ITEMS {
            low.append_to(nodes, leaf_size, task_items);
            second = nodes.len();
            high.append_to(nodes, leaf_size, task_items);
        } else {
            let mut high_nodes = room_for_nodes(high.items.len(), leaf_size);
            rayon::join(
                || low.append_to(nodes, leaf_size, task_items),
                || high.append_to(&mut high_nodes, leaf_size, task_items),
            );
            second = nodes.len();
            nodes.append(&mut high_nodes);
        }
        nodes[index].second_offset = (second - index) as u32;
        nodes[index].axis = split.axis as u8;
    }
}
