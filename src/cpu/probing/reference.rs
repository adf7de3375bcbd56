//! The reference's walk: boxes in `f64`, and every shape in them decided by itself.

use super::leaf::Source;
use super::{Class, Search};
use crate::bvh::{Link, WideTree};
use crate::scene::{Body, Filter, Instances, Layer, Scene, moved_box};
use crate::shape::{Aabb, Placement};
use glam::{DVec3, Vec3};

pub(super) fn walk(scene: &Scene, filter: &Filter, search: &mut impl Search) {
    for layer in scene.layers() {
        match &layer.body {
            Body::Shapes(geometry) => walk_shapes(
                Source { layer, geometry, instance: None, filter, index: 0 },
                None,
                search,
            ),
            Body::Instances(all) => {
                visit_leaves(&all.tree, None, None, search, &mut |search, member| {
                    walk_instance(layer, all, member, filter, search)
                })
            }
        }
    }
}

#[inline(never)]
pub(super) fn walk_instance(
    layer: &Layer,
    all: &Instances,
    member: usize,
    filter: &Filter,
    search: &mut impl Search,
) {
    if layer.mask(member) & filter.mask != 0 {
        let source = Source {
            layer,
            geometry: &all.model(member).0.geometry,
            instance: Some(member),
            filter,
            index: 0,
        };
        walk_shapes(source, Some(&all.placements[member]), search);
    }
}

fn walk_shapes<Q: Search>(source: Source, placement: Option<&Placement>, search: &mut Q) {
    let (geometry, class) = (source.geometry, Some(source.geometry.kind));
    let mut visit = |search: &mut Q, index: usize| {
        for lane in 0..geometry.ids_in(index).len() {
            let Some((name, figure)) = Source { index, ..source }.get(lane) else { continue };
            let matters = |aabb| search.wide_key(class, world_box(&aabb, placement)).is_some();
            if !search.is_done() && figure.own_triangle_box().is_none_or(matters) {
                search.consider(name, &figure);
            }
        }
    };
    geometry.large_leaves().for_each(|index| visit(search, index));
    visit_leaves(&geometry.tree, class, placement, search, &mut visit);
}

fn visit_leaves<Q: Search>(
    tree: &WideTree,
    class: Class,
    placement: Option<&Placement>,
    search: &mut Q,
    visit: &mut impl FnMut(&mut Q, usize),
) {
    let mut stack = vec![(0.0, Link::ROOT, None)];
    while let Some((_, link, aabb)) = stack.pop().filter(|_| !search.is_done()) {
        if aabb.is_some_and(|aabb| search.wide_key(class, aabb).is_none()) {
            continue;
        }
        if !link.is_node() {
            visit(search, link.index());
            continue;
        }
        let start = stack.len();
        let children = tree.children(link).filter(|(_, aabb)| !aabb.is_empty());
        let moved = children.map(|(link, aabb)| (link, world_box(&aabb, placement)));
        stack
            .extend(moved.filter_map(|(link, aabb)| {
                Some((search.wide_key(class, aabb)?, link, Some(aabb)))
            }));
        stack[start..].sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
    }
}

/// It is grown by 2⁻⁴⁸ of the terms, which covers its own few roundings.
fn world_box(aabb: &Aabb, placement: Option<&Placement>) -> [DVec3; 2] {
    let Some(affine) = placement.map(Placement::affine) else {
        // A plane beyond the range of `f32` is stored as its last value.
        let min = Vec3::select(aabb.min.cmpeq(Vec3::MIN), Vec3::NEG_INFINITY, aabb.min);
        return [min, Vec3::select(aabb.max.cmpeq(Vec3::MAX), Vec3::INFINITY, aabb.max)]
            .map(DVec3::from);
    };
    let terms = affine.matrix3.abs() * aabb.min.abs().max(aabb.max.abs()).as_dvec3()
        + affine.translation.abs();
    let ([min, max], slack) = (moved_box(&affine, aabb), terms / (1u64 << 48) as f64);
    [min - slack, max + slack]
}
