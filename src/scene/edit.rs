use super::commit::Change;
use super::instances::Instance;
use super::mesh::Vertices;
use super::piece::{Member, Piece, Shapes};
use super::{MAX_OBJECTS, Object, Scene, for_kind};
use crate::error::{Error, Result};
use crate::shape::Transform;
use crate::shape::sealed::Fields;
use std::collections::BTreeMap;
use std::sync::Arc;

/// Changes to a [`Scene`], which [`commit`](Self::commit) turns into a new one.
///
/// The old scene stays as it is, and the new one shares with it what did not change. Objects keep
/// their ids. A call that fails changes nothing, so the edit can go on.
///
/// ```
/// use secant::glam::{Affine3A, Vec3};
/// use secant::{Engine, Ray, Scene, Sphere, sample};
///
/// let before = Scene::new([sample::cube(1.0)])?;
/// let mut edit = before.edit();
/// edit.set_transform(0, Affine3A::from_translation(Vec3::Z))?;
/// let ball = edit.add(vec![Sphere::new([5.0, 0.0, 0.0], 1.0)])?;
/// let after = edit.commit()?;
///
/// let rays = [Ray::new([0.5, 0.5, 9.0], -Vec3::Z), Ray::new([5.0, 0.0, 9.0], -Vec3::Z)];
/// let engine = Engine::new();
/// assert_eq!(engine.closest_hits(&before, &rays)?[0].t, 8.0);
/// assert_eq!(engine.closest_hits(&after, &rays)?[0].t, 7.0);
/// assert_eq!(engine.closest_hits(&after, &rays)?[1].object, ball);
/// # Ok::<(), secant::Error>(())
/// ```
#[must_use]
pub struct Edit {
    scene: Scene,
    changes: BTreeMap<u32, Change>,
    next_object: u32,
}

impl Scene {
    /// Starts a set of changes.
    pub fn edit(&self) -> Edit {
        Edit { scene: self.clone(), changes: BTreeMap::new(), next_object: self.0.next_object }
    }
}

impl Edit {
    /// Adds an object, and returns its id: one more than the last, as ids are never used again.
    pub fn add(&mut self, object: impl Into<Object>) -> Result<u32> {
        let id = self.next_object;
        Error::check_limit("objects", id as usize + 1, MAX_OBJECTS)?;
        self.put(id, object.into())?;
        self.next_object += 1;
        Ok(id)
    }

    /// Removes an object.
    pub fn remove(&mut self, object: u32) -> Result<()> {
        self.check_exists(object)?;
        self.changes.insert(object, Change::Removed);
        Ok(())
    }

    /// Puts another object, with its own mask, under an id. This is how a table's shapes move: one
    /// of the same kind and length keeps its tree, unless that makes it poor.
    pub fn replace(&mut self, id: u32, object: impl Into<Object>) -> Result<()> {
        self.check_exists(id)?;
        self.put(id, object.into())
    }

    /// Sets the matrix of a mesh or an instance, in place of any that it had.
    ///
    /// The first time, a plain mesh gets a tree of its own.
    pub fn set_transform(&mut self, object: u32, matrix: impl Into<Transform>) -> Result<()> {
        let (transform, scene) = (matrix.into(), self.scene.clone());
        let place = |origin| transform.place(origin, scene.origin()).map_err(Error::Setting);
        self.change(object, |piece| {
            Ok(Piece::Instance(match piece {
                Piece::Instance(old) => {
                    Instance::new(old.model.clone(), place(old.model.0.origin)?)
                }
                Piece::Shapes(shapes) => Instance {
                    placement: place(scene.origin())?,
                    ..shapes.to_instance(scene.level(), scene.origin()).ok_or(not_a_mesh(shapes))?
                },
            }))
        })
    }

    /// Replaces the vertices of a mesh by as many others. The tree is kept, unless that makes it poor.
    ///
    /// An instance's are in its own space, and other instances of its model keep theirs. To change
    /// them all, [refit the model](crate::Model::refit) and [replace](Self::replace) each.
    pub fn set_vertices(&mut self, object: u32, vertices: impl Into<Vertices>) -> Result<()> {
        let (vertices, origin) = (vertices.into(), self.scene.origin());
        self.change(object, |piece| match piece {
            Piece::Instance(old) => {
                Ok(Piece::Instance(Instance::new(old.model.refit(vertices)?, old.placement)))
            }
            Piece::Shapes(shapes) => {
                let topology = shapes.topology().ok_or(not_a_mesh(shapes))?;
                Ok(Piece::Shapes(Shapes::Mesh(
                    vertices.localize(topology, origin)?,
                    topology.clone(),
                )))
            }
        })
    }

    /// Sets an object's [mask](Object::with_mask).
    pub fn set_mask(&mut self, object: u32, mask: u32) -> Result<()> {
        self.check_exists(object)?;
        if let Some(Change::Replaced(member)) = self.changes.get_mut(&object) {
            member.mask = mask;
        } else {
            self.changes.insert(object, Change::Mask(mask));
        }
        Ok(())
    }

    /// Builds what has changed, on the threads of the current rayon pool.
    pub fn commit(self) -> Result<Scene> {
        let mut content =
            super::SceneContent { next_object: self.next_object, ..(*self.scene.0).clone() };
        content.commit(self.changes)?;
        Ok(Scene(Arc::new(content)))
    }

    fn put(&mut self, id: u32, object: Object) -> Result<()> {
        let mask = object.mask;
        let piece = object.localize(self.scene.origin()).map_err(|cause| cause.in_object(id))?;
        self.put_member(Member { object: id, mask, piece });
        Ok(())
    }

    pub(super) fn put_member(&mut self, member: Member) {
        self.changes.insert(member.object, Change::Replaced(member));
    }

    fn check_exists(&self, object: u32) -> Result<()> {
        self.mask(object).map(drop)
    }

    fn mask(&self, object: u32) -> Result<u32> {
        let mask = match self.changes.get(&object) {
            Some(Change::Removed) => None,
            Some(Change::Mask(mask) | Change::Replaced(Member { mask, .. })) => Some(*mask),
            None => self.scene.member(object).map(|(layer, member)| layer.masks[member]),
        };
        mask.ok_or(Error::NoSuchObject(object))
    }

    fn change(&mut self, object: u32, change: impl FnOnce(&Piece) -> Result<Piece>) -> Result<()> {
        let mask = self.mask(object)?;
        let piece = match (self.changes.get(&object), self.scene.member(object)) {
            (Some(Change::Replaced(member)), _) => change(&member.piece),
            (_, Some((layer, member))) => change(&layer.member(member).piece),
            _ => return Err(Error::NoSuchObject(object)),
        };
        self.put_member(Member {
            object,
            mask,
            piece: piece.map_err(|cause| cause.in_object(object))?,
        });
        Ok(())
    }
}

fn not_a_mesh(shapes: &Shapes) -> Error {
    Error::NotAMesh(for_kind!(shapes.kind(), T => T::NAME))
}

impl std::fmt::Debug for Edit {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Edit")
            .field("scene", &self.scene)
            .field("changes", &self.changes.len())
            .finish()
    }
}
