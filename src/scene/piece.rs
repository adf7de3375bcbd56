//! An object in the scene's own coordinates, on its way into a layer.

use super::instances::Instance;
use super::mesh::Topology;
use super::{Geometry, Kind, Model, Stored};
use crate::shape::{Placement, fields};
use fearless_simd::Level;
use glam::{DVec3, Vec3};
use std::ops::Range;
use std::sync::Arc;

#[derive(Clone)]
pub(super) enum Piece {
    Shapes(Shapes),
    Instance(Instance),
}

/// An object that is to join a layer.
#[derive(Clone)]
pub(super) struct Member {
    pub object: u32,
    pub mask: u32,
    pub piece: Piece,
}

#[derive(Clone)]
pub(super) enum Shapes {
    Mesh(Vec<Vec3>, Arc<Topology>),
    Table(Kind, Vec<f32>),
    /// These ids of a layer's geometry.
    Kept(Arc<Geometry>, Range<u32>, Option<Arc<Topology>>),
}

impl Piece {
    /// Pieces of one class can share a layer. Instances have no kind.
    pub fn class(&self) -> Option<Kind> {
        match self {
            Piece::Shapes(shapes) => Some(shapes.kind()),
            Piece::Instance(_) => None,
        }
    }

    /// What it adds to the cost of building a layer.
    pub fn weight(&self) -> usize {
        match self {
            Piece::Shapes(shapes) => shapes.len() + 1,
            Piece::Instance(_) => 1,
        }
    }
}

impl Shapes {
    pub fn kind(&self) -> Kind {
        match self {
            Shapes::Mesh(..) => Kind::Triangle,
            Shapes::Table(kind, _) => *kind,
            Shapes::Kept(geometry, ..) => geometry.kind,
        }
    }

    pub fn len(&self) -> usize {
        match self {
            Shapes::Mesh(_, topology) => topology.triangles.len(),
            Shapes::Table(kind, rows) => rows.len() / kind.fields(),
            Shapes::Kept(_, ids, _) => ids.len(),
        }
    }

    pub fn topology(&self) -> Option<&Arc<Topology>> {
        match self {
            Shapes::Mesh(_, topology) => Some(topology),
            Shapes::Table(..) => None,
            Shapes::Kept(.., topology) => topology.as_ref(),
        }
    }

    /// `T` is of its kind.
    #[inline(always)]
    pub fn get<T: Stored>(&self, index: u32) -> T {
        match self {
            Shapes::Mesh(vertices, topology) => {
                bytemuck::cast_slice(&fields(&topology.triangle(vertices, index))[..T::FIELDS])[0]
            }
            Shapes::Table(_, rows) => {
                bytemuck::cast_slice(&rows[index as usize * T::FIELDS..][..T::FIELDS])[0]
            }
            Shapes::Kept(geometry, ids, _) => geometry.by_id(ids.start + index),
        }
    }

    /// A mesh as an instance of a model of its own, standing where it is.
    pub fn to_instance(&self, level: Level, scene_origin: DVec3) -> Option<Instance> {
        let model =
            Model::build(self.topology()?.clone(), level, scene_origin, false, |id| self.get(id));
        Some(Instance::new(model, Placement::IDENTITY))
    }
}
