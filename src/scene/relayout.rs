//! Copies of a scene for verification: for other vector instructions, or cut down.

use super::instances::Instance;
use super::piece::{Member, Piece, Shapes};
use super::{Layer, Mesh, Model, Name, Scene};
use crate::kernel::Figure;
use crate::shape::{PlacedTriangle, Triangle, fields};
use fearless_simd::Level;
use glam::DVec3;
use std::collections::HashMap;
use std::mem::discriminant;
use std::sync::Arc;

impl Scene {
    /// The same layers, with the same objects removed from them, laid out for other instructions.
    pub(crate) fn for_level(&self, level: Level) -> Scene {
        if discriminant(&level) == discriminant(&self.0.level) {
            return self.clone();
        }
        let (mut content, mut models) =
            (super::SceneContent { level, ..(*self.0).clone() }, HashMap::new());
        for layer in &mut content.layers {
            let mut members: Vec<_> =
                (0..layer.masks.len()).map(|member| layer.member(member)).collect();
            for member in &mut members {
                if let Piece::Instance(Instance { model, .. }) = &mut member.piece {
                    *model = models
                        .entry(model.address())
                        .or_insert_with(|| model.for_level(level))
                        .clone();
                }
            }
            let mut rebuilt = Layer {
                first_number: layer.first_number,
                ..Layer::build(layer.serial, &members, level)
            };
            for (member, &object) in rebuilt.members.clone().objects.iter().enumerate() {
                if self.0.directory.get(object).0 == layer.serial {
                    content.directory.set(object, (layer.serial, member as u32));
                } else {
                    rebuilt.remove(member, None);
                }
            }
            *layer = rebuilt;
        }
        Scene(Arc::new(content))
    }

    /// A scene in which each of these primitives is an object of its own, with its mask.
    pub(crate) fn excerpt(&self, names: &[Name]) -> Scene {
        let mut edit = Scene::empty(DVec3::ZERO, self.level()).edit();
        let mesh_of = |triangle: Triangle| {
            let topology =
                Mesh::new(triangle.corners(), [[0, 1, 2]]).expect("it is finite").topology;
            Shapes::Mesh(vec![triangle.a, triangle.b, triangle.c], topology)
        };
        for (object, &name) in (0..).zip(names) {
            let Some((layer, member)) = self.member_with(name) else { continue };
            let table = |values: &[f32]| {
                Piece::Shapes(Shapes::Table(layer.class().expect("it is a table"), values.into()))
            };
            let piece = match layer.figure(member, name[1]) {
                Figure::Triangle(triangle) => Piece::Shapes(mesh_of(triangle)),
                Figure::PlacedTriangle(PlacedTriangle { triangle, placement }) => {
                    let instance = mesh_of(triangle).to_instance(self.level(), DVec3::ZERO);
                    Piece::Instance(Instance { placement, ..instance.expect("it is a mesh") })
                }
                Figure::Sphere(shape) => table(fields(&shape)),
                Figure::Aabb(shape) => table(fields(&shape)),
                Figure::Disk(shape) => table(fields(&shape)),
                Figure::Plane(shape) => table(fields(&shape)),
            };
            edit.put_member(Member { object, mask: layer.masks[member], piece });
        }
        edit.commit().expect("a part of a scene is within the limits")
    }
}

impl Model {
    fn for_level(&self, level: Level) -> Model {
        let old = &self.0;
        Model::build(old.topology.clone(), level, old.origin, old.is_f64, |id| {
            old.geometry.by_id(id)
        })
    }
}
