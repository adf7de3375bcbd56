//! The upper level of a two-level tree: each of its leaves is one instance.

use super::Model;
use crate::bvh::{BinaryTree, Bounds, Item, Link, WideTree};
use crate::kernel::Figure;
use crate::kernel::local_ray::Doorway;
use crate::shape::{Aabb, PlacedTriangle, Placement};
use bytemuck::{Pod, Zeroable};
use glam::{DAffine3, DVec3};
use rayon::prelude::*;

/// About the share of the rays through an instance's box that hit it.
const COVER: f32 = 0.3;
/// Instances that one task prepares.
const TASK_INSTANCES: usize = 256;

#[derive(Clone)]
pub(crate) struct Instance {
    pub model: Model,
    pub placement: Placement,
}

impl Instance {
    pub(super) fn new(model: Model, placement: Placement) -> Self {
        Instance { model, placement }
    }

    /// Moving the boxes below the root fits a turned mesh far better than moving the root's.
    ///
    /// A corner errs by a few roundings of its terms, which are at most `|M|·|mesh| + |T|`.
    fn bounds(&self) -> Bounds {
        let (affine, geometry) = (self.placement.affine(), &self.model.0.geometry);
        let boxes = geometry.tree.children(Link::ROOT).map(|(_, aabb)| moved_box(&affine, &aabb));
        let Some([min, max]) = crate::shape::extent_of(boxes.flatten()) else {
            return Bounds::EMPTY;
        };
        let extent = geometry.bounds.min.abs().max(geometry.bounds.max.abs()).as_dvec3();
        let slack =
            (affine.matrix3.abs() * extent + affine.translation.abs()) / (1u64 << 48) as f64;
        Bounds::around([min - slack, max + slack])
    }
}

/// The corners of the box around a box under a matrix.
#[inline]
pub(crate) fn moved_box(affine: &DAffine3, aabb: &Aabb) -> [DVec3; 2] {
    let (min, max) = (aabb.min.as_dvec3(), aabb.max.as_dvec3());
    let (centre, reach) =
        (affine.transform_point3(min.midpoint(max)), affine.matrix3.abs() * (max - min) * 0.5);
    [centre - reach, centre + reach]
}

/// What a ray reads as it enters an instance, in one cache line.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Entrance {
    pub doorway: Doorway,
    /// A position in [`Instances::models`].
    pub model: u32,
    padding: [u32; 2],
}

/// The lists are in the order of the tree's leaves.
pub(crate) struct Instances {
    pub tree: WideTree,
    pub entrances: Vec<Entrance>,
    pub placements: Vec<Placement>,
    pub bounds: Vec<Bounds>,
    /// Each model once.
    pub models: Vec<Model>,
    /// The most links that can be waiting on a walk's stack, on both levels together.
    pub max_pending: usize,
}

impl Instances {
    /// Also returns which of the given instances each leaf is.
    pub(super) fn build(instances: &[&Instance], width: usize) -> (Self, Vec<u32>) {
        let all = instances.par_iter().with_min_len(TASK_INSTANCES);
        let mut items: Vec<_> = all
            .enumerate()
            .map(|(id, instance)| Item::new(instance.bounds(), COVER, id as u32))
            .collect();
        Item::settle_empty(&mut items);
        let (tree, leaves) = WideTree::collapse(&BinaryTree::build(&mut items, 1), &items, width);
        let order: Vec<u32> = leaves.iter().map(|leaf| items[leaf.start].id).collect();

        let (mut models, mut positions) = (Vec::new(), std::collections::HashMap::new());
        let mut position_of = |model: &Model| {
            *positions.entry(model.address()).or_insert_with(|| {
                models.push(model.clone());
                models.len() as u32 - 1
            })
        };
        let model_of: Vec<_> =
            instances.iter().map(|instance| position_of(&instance.model)).collect();
        let entrance = |&id: &u32| {
            let Instance { model, placement } = instances[id as usize];
            let doorway = Doorway::new(placement, &model.0.geometry.bounds.or_zero());
            Entrance { doorway, model: model_of[id as usize], padding: [0; 2] }
        };
        let deepest = models.iter().map(|model| model.0.geometry.tree.max_pending).max();
        let built = Instances {
            entrances: order.par_iter().with_min_len(TASK_INSTANCES).map(entrance).collect(),
            placements: order.iter().map(|&id| instances[id as usize].placement).collect(),
            bounds: leaves.iter().map(|leaf| items[leaf.start].bounds()).collect(),
            max_pending: tree.max_pending + deepest.unwrap_or(0),
            tree,
            models,
        };
        (built, order)
    }

    #[inline]
    pub fn model(&self, index: usize) -> &Model {
        &self.models[self.entrances[index].model as usize]
    }

    pub fn figure(&self, index: usize, primitive: u32) -> Figure {
        let triangle = self.model(index).0.geometry.by_id(primitive);
        PlacedTriangle { triangle, placement: self.placements[index] }.into()
    }

    /// Without the models.
    pub(super) fn size_in_bytes(&self) -> usize {
        let each = size_of::<Entrance>() + size_of::<Placement>() + size_of::<Bounds>();
        size_of_val(&*self.tree.words) + each * self.entrances.len()
    }
}
