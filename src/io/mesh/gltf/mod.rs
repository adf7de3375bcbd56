//! glTF and GLB: each node with a mesh, as an instance in its place in the world.

mod accessor;
mod buffers;
mod container;
mod document;
mod geometry;
mod nodes;
mod version1;

use crate::io::Parsed;
use crate::scene::{LazyModel, Mesh, Object};
use crate::{Flaw, Transform};
use accessor::{Data, OBJECT_ITEMS};
use buffers::Buffers;
use geometry::Geometry;
use glam::{DAffine3, DVec3};
use nodes::Tree;
use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

pub(super) fn parse(bytes: &[u8], path: &Path) -> Parsed<Vec<Object>> {
    let (document, embedded) = container::read(bytes)?;
    let data = Data::new(&document, Buffers::new(&document.buffers, path, embedded), bytes.len());
    let tree = Tree::new(&document)?;
    let placements = tree.placements(&data)?;

    // All that is asked for is counted before any of it is made.
    for placement in &placements {
        data.charge(placement.count().saturating_mul(OBJECT_ITEMS))?;
    }
    let (mut shapes, mut known, mut shape_of_placement) = (Vec::new(), HashMap::new(), Vec::new());
    for placement in &placements {
        let index = *known.entry(placement.shape_key()).or_insert(shapes.len());
        if index == shapes.len() {
            let geometry = Geometry::open(&data, placement).map_err(placement.named())?;
            data.charge(geometry.size)?;
            shapes.push(Shape { geometry, users: 0, model: None });
        }
        let copies = placement.transforms().filter(is_singular).count();
        data.charge(shapes[index].geometry.size.saturating_mul(copies))?;
        shapes[index].users += placement.count() - copies;
        shape_of_placement.push(index);
    }

    let (mut objects, mut skins) = (Vec::new(), HashMap::new());
    for (placement, index) in placements.iter().zip(shape_of_placement) {
        if let Some(skin) = placement.skin
            && !skins.contains_key(&skin)
        {
            skins.insert(skin, tree.joints(&data, skin).map_err(placement.named())?);
        }
        let joints = placement.skin.map_or(&[][..], |skin| &skins[&skin]);
        for transform in placement.transforms() {
            objects.push(shapes[index].place(transform, joints).map_err(placement.named())?);
        }
    }
    Ok(objects)
}

/// A mesh in one pose.
struct Shape<'a> {
    geometry: Geometry<'a>,
    /// Its objects whose matrix is not singular.
    users: usize,
    model: Option<Arc<LazyModel>>,
}

impl Shape<'_> {
    fn place(&mut self, transform: DAffine3, joints: &[DAffine3]) -> Parsed<Object> {
        if let Some(flaw) = Flaw::in_matrix(&transform.into()) {
            return Err(flaw.to_string());
        }
        let read = || self.geometry.read(joints);
        if is_singular(&transform) {
            let mesh = read()?;
            let vertices = mesh.vertices().map(|vertex| transform.transform_point3(vertex));
            let flat = Mesh::from_f64(vertices, mesh.triangles());
            return flat.map(Object::from).map_err(|error| error.to_string());
        }
        if transform == DAffine3::IDENTITY && self.users == 1 {
            return Ok(read()?.into());
        }
        let model = self.model.take().map_or_else(|| read().map(LazyModel::new), Ok)?;
        Ok(Object::lazy_instance(self.model.insert(model).clone(), transform))
    }
}

fn is_singular(transform: &DAffine3) -> bool {
    // A translation that is too large may yet be taken up by the scene's origin.
    let linear = Transform::from(DAffine3::from_mat3(transform.matrix3));
    linear.place(DVec3::ZERO, DVec3::ZERO) == Err(Flaw::Singular)
}
