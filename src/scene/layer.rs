//! Some of a scene's objects under one tree.
//!
//! A layer's tree never changes. An object that an edit moves or removes is only marked here, and
//! lives on in a newer, smaller layer if at all. So scenes share their large layers.

use super::instances::{Instance, Instances};
use super::mesh::Topology;
use super::piece::{Member, Piece, Shapes};
use super::{Geometry, Kind, Name, for_kind};
use crate::bvh::Bounds;
use crate::kernel::Figure;
use crate::number::lane_count;
use fearless_simd::Level;
use std::ops::Range;
use std::sync::Arc;

#[derive(Clone)]
pub(crate) struct Layer {
    /// Tells it from the scene's other layers, through refits and removals.
    pub(super) serial: u64,
    pub body: Body,
    pub members: Arc<Members>,
    /// For each member.
    pub masks: Arc<[u32]>,
    /// A bit for each member.
    pub removed: Arc<[u32]>,
    /// Whether a member is removed, or has a mask of zero.
    pub hides_some: bool,
    /// The weight of all its members, and of those that are left.
    pub(super) weight: usize,
    pub(super) live_weight: usize,
    /// For each model of its instances, how many of them have not been given up.
    pub(super) model_uses: Arc<[u32]>,
    /// The triangles of the models that it keeps alive for nothing.
    pub(super) idle_triangles: usize,
    /// Shapes are numbered through all of a scene's layers, and so are instances. This is the first here.
    pub first_number: u32,
}

#[derive(Clone)]
pub(crate) enum Body {
    /// Its members' shapes, numbered through in their order.
    Shapes(Arc<Geometry>),
    /// Each is a member.
    Instances(Arc<Instances>),
}

pub(crate) struct Members {
    pub objects: Vec<u32>,
    /// In a layer of shapes, each member's first id, and then the end of the last.
    first_ids: Vec<u32>,
    topologies: Vec<Option<Arc<Topology>>>,
}

impl Members {
    /// The member that a shape belongs to, and the shape's name.
    #[inline(always)]
    pub fn holding(&self, id: u32) -> (usize, Name) {
        let member = self.first_ids[1..self.objects.len()].partition_point(|&first| first <= id);
        (member, [self.objects[member], id - self.first_ids[member]])
    }

    pub(super) fn ids(&self, member: usize) -> Range<u32> {
        self.first_ids[member]..self.first_ids[member + 1]
    }

    /// Shape `id`, from the shapes of each member.
    #[inline(always)]
    fn shape<T: super::Stored>(&self, shapes: &[&Shapes], id: u32) -> T {
        let (member, [_, primitive]) = self.holding(id);
        shapes[member].get(primitive)
    }
}

impl Layer {
    /// There is at least one member, and all are of one class.
    pub(super) fn build(serial: u64, members: &[Member], level: Level) -> Layer {
        let (mut shapes, mut instances) = (Vec::new(), Vec::new());
        for member in members {
            match &member.piece {
                Piece::Shapes(some) => shapes.push(some),
                Piece::Instance(instance) => instances.push(instance),
            }
        }
        let (instances, order) = match shapes[..] {
            [] => Some(Instances::build(&instances, lane_count(level))).unzip(),
            _ => (None, None),
        };
        let member =
            |index: usize| &members[order.as_ref().map_or(index, |order| order[index] as usize)];
        let ends = shapes.iter().scan(0, |end, shapes| {
            *end += shapes.len() as u32;
            Some(*end)
        });
        let listed = Members {
            objects: (0..members.len()).map(|index| member(index).object).collect(),
            first_ids: [0].into_iter().chain(ends).collect(),
            topologies: shapes.iter().map(|shapes| shapes.topology().cloned()).collect(),
        };
        let body =
            instances.map(|instances| Body::Instances(instances.into())).unwrap_or_else(|| {
                let count = listed.first_ids[shapes.len()] as usize;
                Body::Shapes(Arc::new(for_kind!(shapes[0].kind(), T => {
                    Geometry::build(count, level, true, #[inline(always)] |id| listed.shape::<T>(&shapes, id))
                })))
            });
        let weight = members.iter().map(|member| member.piece.weight()).sum();
        let mut model_uses = Vec::new();
        if let Body::Instances(all) = &body {
            model_uses.resize(all.models.len(), 0);
            all.entrances.iter().for_each(|entrance| model_uses[entrance.model as usize] += 1);
        }
        Layer {
            serial,
            body,
            model_uses: model_uses.into(),
            idle_triangles: 0,
            members: listed.into(),
            masks: (0..members.len()).map(|index| member(index).mask).collect(),
            removed: vec![0; members.len().div_ceil(32)].into(),
            hides_some: members.iter().any(|member| member.mask == 0),
            weight,
            live_weight: weight,
            first_number: 0,
        }
    }

    /// Whether new shapes can take the places of a member's.
    pub(super) fn can_refit(&self, member: usize, shapes: &Shapes) -> bool {
        self.class() == Some(shapes.kind())
            && self.members.ids(member).len() == shapes.len()
            && self.members.topologies[member].as_ref().map(Arc::as_ptr)
                == shapes.topology().map(Arc::as_ptr)
    }

    /// Gives some members shapes that [fit](Self::can_refit).
    pub(super) fn refit(&mut self, changes: &[(usize, &Shapes)]) {
        let Body::Shapes(geometry) = &self.body else { return };
        let kept: Vec<_> =
            (0..self.masks.len()).map(|member| self.kept(geometry, member)).collect();
        let mut shapes: Vec<_> = kept.iter().collect();
        changes.iter().for_each(|&(member, new)| shapes[member] = new);
        let geometry = match shapes[..] {
            [Shapes::Mesh(vertices, topology)] => geometry.refit_mesh(topology, vertices),
            _ => {
                for_kind!(geometry.kind, T => geometry.refit(|id| self.members.shape::<T>(&shapes, id)))
            }
        };
        self.body = Body::Shapes(geometry.into());
    }

    /// `successor` is what takes the member's id, if anything.
    pub(super) fn remove(&mut self, member: usize, successor: Option<&Piece>) {
        if let Body::Instances(all) = &self.body
            && !matches!(successor, Some(Piece::Instance(next)) if next.model.address() == all.model(member).address())
        {
            let uses =
                &mut Arc::make_mut(&mut self.model_uses)[all.entrances[member].model as usize];
            *uses -= 1;
            self.idle_triangles += if *uses == 0 { all.model(member).triangle_count() } else { 0 };
        }
        Arc::make_mut(&mut self.removed)[member / 32] |= 1 << (member % 32);
        self.hides_some = true;
        self.live_weight -= self.class().map_or(0, |_| self.primitive_count(member)) + 1;
    }

    pub(super) fn set_mask(&mut self, member: usize, mask: u32) {
        if self.masks[member] != mask {
            Arc::make_mut(&mut self.masks)[member] = mask;
            self.hides_some |= mask == 0;
        }
    }

    fn kept(&self, geometry: &Arc<Geometry>, member: usize) -> Shapes {
        Shapes::Kept(
            geometry.clone(),
            self.members.ids(member),
            self.members.topologies[member].clone(),
        )
    }

    pub(super) fn member(&self, member: usize) -> Member {
        let piece = match &self.body {
            Body::Shapes(geometry) => Piece::Shapes(self.kept(geometry, member)),
            Body::Instances(all) => {
                Piece::Instance(Instance::new(all.model(member).clone(), all.placements[member]))
            }
        };
        Member { object: self.members.objects[member], mask: self.masks[member], piece }
    }

    pub(super) fn live_members(&self) -> impl Iterator<Item = usize> {
        (0..self.masks.len()).filter(|&member| !self.is_removed(member))
    }

    #[inline(always)]
    fn is_removed(&self, member: usize) -> bool {
        self.removed[member / 32] >> (member % 32) & 1 == 1
    }

    /// A member's mask, or zero if it is removed.
    #[inline(always)]
    pub fn mask(&self, member: usize) -> u32 {
        if self.is_removed(member) { 0 } else { self.masks[member] }
    }

    /// The kind of its shapes. A layer of instances has none.
    #[inline]
    pub fn class(&self) -> Option<Kind> {
        match &self.body {
            Body::Shapes(geometry) => Some(geometry.kind),
            Body::Instances(_) => None,
        }
    }

    /// How many numbers it takes.
    pub fn len(&self) -> usize {
        match &self.body {
            Body::Shapes(geometry) => geometry.len(),
            Body::Instances(_) => self.masks.len(),
        }
    }

    pub(super) fn bounds(&self) -> Bounds {
        match &self.body {
            Body::Shapes(geometry) => geometry.bounds,
            Body::Instances(all) if all.models.iter().all(|model| model.triangle_count() == 0) => {
                Bounds::EMPTY
            }
            Body::Instances(all) => all.tree.bounds,
        }
    }

    #[inline]
    pub(super) fn primitive_count(&self, member: usize) -> usize {
        match &self.body {
            Body::Shapes(_) => self.members.ids(member).len(),
            Body::Instances(all) => all.model(member).triangle_count(),
        }
    }

    pub fn figure(&self, member: usize, primitive: u32) -> Figure {
        match &self.body {
            Body::Shapes(geometry) => geometry.figure(self.members.first_ids[member] + primitive),
            Body::Instances(all) => all.figure(member, primitive),
        }
    }

    pub(super) fn topology(&self, member: usize) -> Option<&Topology> {
        match &self.body {
            Body::Shapes(_) => self.members.topologies[member].as_deref(),
            Body::Instances(all) => Some(&all.model(member).0.topology),
        }
    }

    /// Without the models of its instances.
    pub(super) fn size_in_bytes(&self) -> usize {
        let body = match &self.body {
            Body::Shapes(geometry) => geometry.size_in_bytes() + 12 * self.masks.len(),
            Body::Instances(all) => all.size_in_bytes(),
        };
        let topologies =
            self.members.topologies.iter().flatten().map(|topology| topology.size_in_bytes());
        body + 2 * size_of_val(&*self.masks) + topologies.sum::<usize>()
    }
}
