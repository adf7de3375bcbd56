//! Lays primitives and instances out for the device, each run of them behind its own BVH's nodes.
//!
//! A triangle is three quads, each a corner and one more word: two for its normal, and its tag. Any other primitive is two quads,
//! with the tag last. Twin of `shaders/bvh/part.wgsl`.

use crate::bvh::pieces::presplit;
use crate::bvh::{Bounds, Item, Link, QuantizedBvh, QuantizedNode};
use crate::gpu::layout::{IS_SPLIT, Part, Quad, STEP_LIMIT, UPPER};
use crate::kernel::ray_triangle::compute_scaled_normal;
use crate::kernel::slabs::RANGE;
use crate::scene::{Geometry, Instances, Kind, Members, Stored, for_kind};
use crate::shape::{Aabb, MAX_FIELDS, Triangle, fields};
use glam::DMat3;
use rayon::prelude::*;

const NODE_QUADS: usize = size_of::<QuantizedNode>() / size_of::<Quad>();
const INSTANCE_QUADS: usize = 7;
/// For a primitive, with its pieces and its part of the nodes. A BVH that takes more than its page holds is built again in halves.
const USUAL_QUADS: usize = 5;
/// Primitives in a leaf.
const LEAF_SIZE: usize = 2;
/// Items that one task writes.
const TASK_ITEMS: usize = 4096;
/// The pieces of a triangle that wastes the whole scene's box.
const MAX_PIECE_COUNT: f32 = 96.0;
/// Pre-splitting adds up to one reference for this many triangles. That keeps a scene under 80 bytes a triangle, as a reference
/// takes 48, about 15 for nodes, and 8 more if it needs an owner.
const TRIANGLES_PER_EXTRA_PIECE: [usize; 2] = [5, 12];
/// A tag's axis, for a primitive that no ray can hit.
const NO_AXIS: u32 = 3;

/// Whether the shaders' error bounds hold for geometry in this box. Otherwise they prove nothing.
pub(crate) fn is_in_range(bounds: &Aabb) -> bool {
    bounds.largest_coordinate() <= RANGE
}

fn get_record_quads(kind: Kind) -> usize {
    if kind == Kind::Triangle { 3 } else { 2 }
}

/// The pieces of a slanted triangle still cover only about a third of their boxes, so only the area beyond that can be saved. The
/// cube root spreads the budget over triangles of medium size.
fn get_piece_count(item: &Item, scene_bounds: &Bounds) -> f32 {
    let scale = scene_bounds.unit_scale();
    let avoidable_area = (item.bounds().area(scale) - 3.0 * item.covered_area(scale)).max(0.0);
    MAX_PIECE_COUNT * (avoidable_area / scene_bounds.area(scale)).cbrt()
}

/// A BVH over some of a geometry's primitives.
pub(super) struct GeometryBvh {
    bvh: QuantizedBvh,
    /// If triangles were pre-split, the box of each reference, and whether its triangle has others.
    pieces: Option<Vec<(Bounds, bool)>>,
}

impl GeometryBvh {
    /// Cuts a geometry into BVHs of at most `max_quads` each. `members` is `None` for a model.
    ///
    /// A geometry that has been refitted is likely to be again, and the boxes of pieces would not follow it.
    pub fn build_all(
        geometry: &Geometry,
        members: Option<&Members>,
        max_quads: usize,
    ) -> Vec<GeometryBvh> {
        let is_splittable = geometry.kind == Kind::Triangle && !geometry.is_refit;
        let divisor = TRIANGLES_PER_EXTRA_PIECE[get_owner_stride(members)];
        // Planes have no nodes, and take a step each.
        let (capacity, leaf_size) = match geometry.kind {
            Kind::Plane => (STEP_LIMIT / 2, STEP_LIMIT),
            _ => (usize::MAX, LEAF_SIZE),
        };
        let build = |ids: &[u32]| {
            let all = ids.par_iter().with_min_len(TASK_ITEMS);
            let items: Vec<_> = if is_splittable {
                let triangles = all.map(|&id| (geometry.by_id::<Triangle>(id), id));
                let triangles = triangles.map(|(triangle, id)| (triangle, triangle.item(id)));
                presplit(
                    triangles,
                    |item| get_piece_count(item, &geometry.bounds),
                    ids.len() / divisor,
                )
            } else {
                all.map(|&id| for_kind!(geometry.kind, T => geometry.by_id::<T>(id).item(id)))
                    .collect()
            };
            let runs = items.chunk_by(|a, b| a.id == b.id).filter(|run| run.len() > 1);
            let mut split_ids: Vec<_> = runs.map(|run| run[0].id).collect();
            split_ids.sort_unstable();
            let (bvh, items) = QuantizedBvh::build(items, leaf_size);
            let describe = |item: &Item| (item.bounds(), split_ids.binary_search(&item.id).is_ok());
            let pieces = (!split_ids.is_empty()).then(|| items.par_iter().map(describe).collect());
            GeometryBvh { bvh, pieces }
        };
        let ids = geometry.ids_by_place();
        let mut pending: Vec<_> = ids.chunks(capacity.min(max_quads / USUAL_QUADS)).rev().collect();
        let mut bvhs = Vec::new();
        while let Some(ids) = pending.pop() {
            let bvh = build(ids);
            if bvh.get_quad_count(geometry.kind, members) <= max_quads {
                bvhs.push(bvh);
            } else {
                pending.extend(ids.chunks(ids.len().div_ceil(2)).rev());
            }
        }
        bvhs
    }

    pub fn can_refit(&self) -> bool {
        self.pieces.is_none()
    }

    pub fn get_quad_count(&self, kind: Kind, members: Option<&Members>) -> usize {
        let owner_count =
            members.map_or(0, |_| (get_owner_stride(members) * self.bvh.ids.len()).max(1));
        NODE_QUADS * self.bvh.node_count()
            + get_record_quads(kind) * self.bvh.ids.len()
            + owner_count.div_ceil(2)
    }

    /// Writes it to `quads`, which start at `base` in their page. Returns the fields of a part that depend on it alone.
    pub fn pack(
        &self,
        geometry: &Geometry,
        members: Option<&Members>,
        base: usize,
        quads: &mut [Quad],
    ) -> Part {
        let (bvh, stride) = (&self.bvh, get_record_quads(geometry.kind));
        let (nodes, rest) = quads.split_at_mut(NODE_QUADS * bvh.node_count());
        let (records, owners) = rest.split_at_mut(stride * bvh.ids.len());
        let pack_record = |(index, record): (usize, &mut [Quad])| {
            let id = bvh.ids[index];
            let primitive = members.map_or(id, |members| members.holding(id).1[1]);
            let (bounds, is_ordinary) =
                for_kind!(geometry.kind, T => pack_primitive::<T>(geometry, id, record));
            record[stride - 1][3] |= primitive << 3 | u32::from(bvh.ends_leaf[index]);
            let (bounds, is_split) =
                self.pieces.as_ref().map_or((bounds, false), |pieces| pieces[index]);
            record[0][3] |= if is_split { IS_SPLIT } else { 0 };
            (bounds, is_ordinary)
        };
        let (bounds, are_ordinary): (Vec<Bounds>, Vec<bool>) = records
            .par_chunks_mut(stride)
            .enumerate()
            .with_min_len(TASK_ITEMS)
            .map(pack_record)
            .unzip();
        if let Some(members) = members {
            let owners: &mut [[u32; 2]] = bytemuck::cast_slice_mut(owners);
            owners.par_iter_mut().zip(&bvh.ids).with_min_len(TASK_ITEMS).for_each(
                |(owner, &id)| {
                    let (member, [object, _]) = members.holding(id);
                    *owner = [object, member as u32];
                },
            );
        }
        let part = encode_nodes(bvh, nodes, &bounds, [base, stride], 0);
        Part {
            is_ordinary: part.is_ordinary & u32::from(!are_ordinary.contains(&false)),
            first_owner: part.first_primitive + records.len() as u32,
            owner_stride: get_owner_stride(members) as u32,
            ..part
        }
    }
}

/// The primitives of a single object share one owner.
fn get_owner_stride(members: Option<&Members>) -> usize {
    members.is_some_and(|members| members.objects.len() > 1).into()
}

/// Writes the fields and the tag's axis. Returns the primitive's box, and whether it is in range.
fn pack_primitive<T: Stored>(geometry: &Geometry, id: u32, record: &mut [Quad]) -> (Bounds, bool) {
    let (shape, is_hittable) = geometry.hittable::<T>(id);
    let mut values = [0.0; MAX_FIELDS];
    if shape.has_points() {
        values[..T::FIELDS].copy_from_slice(fields(&shape));
    }
    let mut axis = is_hittable.then_some(0);
    if T::KIND == Kind::Triangle {
        let normal = compute_scaled_normal(&bytemuck::cast(values)).filter(|_| is_hittable);
        let [first, second] = normal.map_or([0.0; 2], |(_, components)| components);
        axis = normal.map(|(axis, _)| axis as u32);
        for ((quad, &[x, y, z]), last) in
            record.iter_mut().zip(values.as_chunks().0).zip([first, second, 0.0])
        {
            *quad = bytemuck::cast([x, y, z, last]);
        }
    } else {
        record.copy_from_slice(bytemuck::cast_slice(&values[..8]));
    }
    record[record.len() - 1][3] = axis.unwrap_or(NO_AXIS) << 1;
    (shape.bounds(), values.iter().all(|value| value.abs() <= RANGE))
}

/// The most instances whose BVH fits in `max_quads`.
pub(super) fn get_instance_capacity(max_quads: usize) -> usize {
    max_quads / (NODE_QUADS + INSTANCE_QUADS)
}

/// A BVH of these members of a layer, each with the link to a root in the same page.
pub(super) fn pack_instances(
    all: &Instances,
    objects: &[u32],
    chosen: &[(usize, u32)],
) -> (Part, Vec<Quad>) {
    let items = (0..).zip(chosen).map(|(id, &(member, _))| Item::new(all.bounds[member], 0.0, id));
    let (bvh, _) = QuantizedBvh::build(items.collect(), 1);
    let mut quads = vec![[0; 4]; NODE_QUADS * bvh.node_count() + INSTANCE_QUADS * chosen.len()];
    let (nodes, records) = quads.split_at_mut(NODE_QUADS * bvh.node_count());
    let records = records.par_chunks_mut(INSTANCE_QUADS).zip(&bvh.ids).with_min_len(TASK_ITEMS);
    let pack = |(record, &id): (&mut [Quad], &u32)| {
        let (member, root) = chosen[id as usize];
        let (to_object, placement) = (&all.entrances[member].doorway, &all.placements[member]);
        for (axis, [x, y, z]) in to_object.inverse.into_iter().enumerate() {
            record[axis] = bytemuck::cast([x, y, z, to_object.translation[axis]]);
        }
        let stretch = bound_norm(placement.affine().matrix3);
        let shrink =
            bound_norm(glam::Mat3::from_cols_array_2d(&to_object.inverse).as_dmat3()).recip();
        let extent = if stretch <= RANGE { to_object.extent } else { f32::INFINITY };
        let tag = (member as u32) << 1 | u32::from(placement.handedness < 0.0);
        record[3] = [extent.to_bits(), root, objects[member], tag];
        let ([[a, b, c], [d, e, f], [g, h, i]], reach) = (placement.rows, placement.reach(extent));
        let rest = [[stretch.min(RANGE), shrink.min(RANGE), reach, i], [a, b, c, g], [d, e, f, h]];
        record[4..].copy_from_slice(bytemuck::cast_slice(&rest));
        all.bounds[member]
    };
    let bounds: Vec<_> = records.map(pack).collect();
    (encode_nodes(&bvh, nodes, &bounds, [0, INSTANCE_QUADS], UPPER), quads)
}

fn bound_norm(matrix: DMat3) -> f32 {
    (crate::shape::norm(matrix) as f32).max(1.0 / RANGE / 2.0)
}

/// The nodes start at `base`, and records of `stride` quads follow them. Every link gets the bits of `tag`.
fn encode_nodes(
    bvh: &QuantizedBvh,
    nodes: &mut [Quad],
    bounds: &[Bounds],
    [base, stride]: [usize; 2],
    tag: u32,
) -> Part {
    let first_record = base + nodes.len();
    let get_address = |link: Link| {
        let (start, stride) =
            if link.is_node() { (base, NODE_QUADS) } else { (first_record, stride) };
        link.0 & Link::LEAF | tag | (start + stride * link.index()) as u32
    };
    let (root, bounds) = bvh.encode(bytemuck::cast_slice_mut(nodes), bounds, get_address);
    let aabb = bounds.or_zero();
    Part {
        low: aabb.min,
        high: aabb.max,
        root,
        is_ordinary: is_in_range(&aabb).into(),
        first_primitive: first_record as u32,
        ..Part::default()
    }
}
