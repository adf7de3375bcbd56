//! A scene's meshes as a tree of patches, for winding numbers. The CPU and the shaders read the same words.
//!
//! It follows the scene's own trees, and has a lane for each child as they do. A node is [`PATCH_FIELDS`] rows and
//! one of links, a leaf the 9 rows of its triangles, and an instance a [`Stand`]. A link counts rows.

use super::moments::{Moments, PATCH_FIELDS};
use super::{Body, Geometry, Kind, Scene};
use crate::bvh::{Link, WideTree};
use crate::error::{Error, Result};
use crate::kernel::slabs::RANGE;
use crate::number::lane_count;
use crate::shape::{Placement, Triangle, fields};
use bytemuck::{Pod, Zeroable};
use glam::DVec3;
use std::sync::{Arc, PoisonError};

/// A scene keeps the trees of this many masks.
const KEPT_MASKS: usize = 4;

pub(crate) struct Patches {
    pub words: Vec<u32>,
    pub width: usize,
    pub root: u32,
    /// Whether the shader can take every number in it.
    pub is_in_range: bool,
}

/// An instance. Twin of `load_stand` in `shaders/entry/winding.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Stand {
    pub placement: Placement,
    pub stretch: f32,
    /// The model's largest coordinate.
    pub extent: f32,
    pub root: u32,
}

type Child = (u32, Moments);

impl Scene {
    /// Of the meshes with one of these mask bits.
    pub(crate) fn patches(&self, mask: u32) -> Result<Arc<Patches>> {
        let kept = || self.0.derived.patches.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, patches)) = kept().iter().find(|kept| kept.0 == mask) {
            return Ok(patches.clone());
        }
        let patches = Arc::new(Patches::of(self, mask));
        Error::check_limit(
            "rows of patches",
            patches.words.len() / patches.width,
            Link::INNER as usize,
        )?;
        let mut kept = kept();
        kept.truncate(KEPT_MASKS - 1);
        kept.insert(0, (mask, patches.clone()));
        Ok(patches)
    }
}

impl Patches {
    fn of(scene: &Scene, mask: u32) -> Patches {
        let mut all = Patches {
            words: Vec::new(),
            width: lane_count(scene.level()),
            root: 0,
            is_in_range: true,
        };
        let mut roots = Vec::new();
        for layer in scene.layers() {
            let is_seen = |member: usize| layer.mask(member) & mask != 0;
            match &layer.body {
                Body::Shapes(geometry) if geometry.kind == Kind::Triangle => {
                    roots.extend(
                        all.add_geometry(geometry, &|id| is_seen(layer.members.holding(id).0)),
                    );
                }
                Body::Shapes(_) => {}
                Body::Instances(instances) => {
                    let mut models = vec![None; instances.models.len()];
                    roots.extend(all.add_tree(&instances.tree, Link::ROOT, &mut |all, member| {
                        let geometry =
                            &is_seen(member).then_some(instances.model(member))?.0.geometry;
                        let model = &mut models[instances.entrances[member].model as usize];
                        let (root, moments) =
                            (*model.get_or_insert_with(|| all.add_geometry(geometry, &|_| true)))?;
                        let placement = instances.placements[member];
                        let stand = Stand {
                            placement,
                            stretch: placement.stretch() as f32,
                            extent: geometry.extent(),
                            root,
                        };
                        all.note_range(&[
                            stand.stretch,
                            stand.stretch.recip(),
                            placement.reach(stand.extent),
                        ]);
                        let row = all.add_rows(size_of::<Stand>() / size_of::<u32>() / all.width);
                        all.words[row * all.width..]
                            .copy_from_slice(bytemuck::cast_slice(&[stand]));
                        Some((Link::INNER | row as u32, moments.placed(&placement)))
                    }));
                }
            }
        }
        let root = all.group(roots);
        all.root = all.add_node(root.as_slice()).0;
        all.words.shrink_to_fit();
        all
    }

    fn add_geometry(
        &mut self,
        geometry: &Geometry,
        is_seen: &dyn Fn(u32) -> bool,
    ) -> Option<Child> {
        let mut add_leaf = |all: &mut Patches, leaf: usize| {
            let ids = geometry.ids_in(leaf).iter().copied().filter(|&id| is_seen(id));
            all.add_leaf(&ids.map(|id| geometry.by_id(id)).collect::<Vec<_>>())
        };
        let mut parts = Vec::from_iter(self.add_tree(&geometry.tree, Link::ROOT, &mut add_leaf));
        parts.extend(geometry.large_leaves().filter_map(|leaf| add_leaf(self, leaf)));
        self.group(parts)
    }

    fn add_tree(
        &mut self,
        tree: &WideTree,
        link: Link,
        add_leaf: &mut dyn FnMut(&mut Patches, usize) -> Option<Child>,
    ) -> Option<Child> {
        if !link.is_node() {
            return add_leaf(self, link.index());
        }
        let children = tree
            .children(link)
            .filter_map(|(link, _)| self.add_tree(tree, link, add_leaf))
            .collect();
        self.group(children)
    }

    /// One child that stands for all.
    fn group(&mut self, mut children: Vec<Child>) -> Option<Child> {
        while children.len() > 1 {
            children = children.chunks(self.width).map(|some| self.add_node(some)).collect();
        }
        children.pop()
    }

    fn add_node(&mut self, children: &[Child]) -> Child {
        let (row, width) = (self.add_rows(PATCH_FIELDS + 1), self.width);
        let patches: Vec<_> =
            children.iter().map(|(link, moments)| (link, moments.fields())).collect();
        self.note_range(&patches.iter().flat_map(|patch| patch.1).collect::<Vec<_>>());
        let node = &mut self.words[row * width..];
        node[PATCH_FIELDS * width..].fill(Link::NONE.0);
        for (lane, (link, moments)) in patches.into_iter().enumerate() {
            let words = moments.map(f32::to_bits).into_iter().chain([*link]);
            node[lane..]
                .iter_mut()
                .step_by(width)
                .zip(words)
                .for_each(|(place, word)| *place = word);
        }
        (row as u32, Moments::of_parts(&children.iter().map(|child| child.1).collect::<Vec<_>>()))
    }

    /// Unused lanes have a corner of the first triangle three times.
    fn add_leaf(&mut self, triangles: &[Triangle]) -> Option<Child> {
        let (point, width) = (triangles.first()?.a, self.width);
        let (row, unused) = (self.add_rows(9), Triangle::new(point, point, point));
        for lane in 0..width {
            let places = self.words[row * width + lane..].iter_mut().step_by(width);
            let values = fields(triangles.get(lane).unwrap_or(&unused));
            places.zip(values).for_each(|(place, value)| *place = value.to_bits());
        }
        let corners: Vec<_> =
            triangles.iter().map(|&Triangle { a, b, c }| [a, b, c].map(DVec3::from)).collect();
        Some((Link::LEAF | row as u32, Moments::of_triangles(&corners)))
    }

    /// A patch holds its triangles, so they need no look of their own.
    fn note_range(&mut self, values: &[f32]) {
        self.is_in_range &= values.iter().all(|value| value.abs() <= RANGE);
    }

    /// Returns the first.
    fn add_rows(&mut self, count: usize) -> usize {
        let first = self.words.len() / self.width;
        self.words.resize((first + count) * self.width, 0);
        first
    }
}
