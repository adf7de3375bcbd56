//! A set of objects that is culled again and again.
//!
//! Objects lie in *slots*, in the order of a tree whose boxes never change. One that leaves the box of
//! its leaf, or is added later, is a *stray*, and is tested by itself. So a change costs a constant time
//! and spoils nothing.

mod changes;
mod store;
mod tree;
mod upkeep;

pub(crate) use store::Store;
pub(crate) use tree::{LEAF, union};

use crate::error::{Error, Result};
use crate::shape::{Aabb, Bounds};
use changes::Changes;
use rayon::prelude::*;
use store::{put, world_box};
use tree::Key;
use upkeep::Upkeep;

/// The most objects that are culled at once.
pub const MAX_CULLED: usize = 1 << 30;
/// No id is as high as this. In a slot, what lies above it is the object's position among the strays.
pub(crate) const UNLISTED: u32 = 1 << 31;
/// Stands for an object that is removed or empty.
pub(crate) const HIDDEN: u32 = u32::MAX;

/// Objects that are culled frame after frame, at a cost in step with what is visible.
///
/// An object's index is its position in the input, and stays the same. A device gets the bounds once,
/// and after that only those that change.
///
/// ```
/// use secant::{CullSet, Depth, Engine, Frustum, Sphere, glam::Mat4};
///
/// let row: Vec<_> = (0..1000).map(|x| Sphere::new([x as f32, 0.0, 0.0], 0.5)).collect();
/// let mut set = CullSet::new(&row)?;
/// let (engine, frustum) = (Engine::new(), Frustum::new(Mat4::IDENTITY, Depth::MinusOneToOne)?);
/// assert_eq!(engine.cull(&frustum, &mut set)?, [0, 1]);
///
/// set.update(&[700], &[Sphere::new([0.0; 3], 0.1)])?;
/// set.remove(&[0])?;
/// assert_eq!(engine.cull(&frustum, &mut set)?, [1, 700]);
/// # Ok::<(), secant::Error>(())
/// ```
pub struct CullSet {
    store: Store,
    /// For each object.
    slots: Vec<u32>,
    /// For each slot of the tree, and of later objects.
    ids: Vec<u32>,
    strays: Vec<u32>,
    levels: Vec<Vec<[Aabb; LEAF]>>,
    /// The objects that the tree was built on, which fill the first slots.
    tree_len: usize,
    changes: Changes,
    upkeep: Upkeep,
}

impl CullSet {
    /// Copies the objects, and builds a tree over them.
    pub fn new<'a>(objects: impl Into<Bounds<'a>>) -> Result<CullSet> {
        let objects = objects.into();
        Error::check_limit("objects", objects.count()?, MAX_CULLED)?;
        Ok(Self::build(&objects, objects.validate()?, |id| id, |_| true))
    }

    /// `source_of` gives an object's position in `source`.
    fn build(
        source: &Bounds,
        count: usize,
        source_of: impl Fn(usize) -> usize + Sync,
        is_present: impl Fn(usize) -> bool + Sync,
    ) -> CullSet {
        let key = |id: usize| match world_box(source, source_of(id)).filter(|_| is_present(id)) {
            Some(aabb) => Key { centre: aabb.min * 0.5 + aabb.max * 0.5, id: id as u32 },
            None => Key { centre: glam::Vec3::MAX, id: id as u32 | UNLISTED },
        };
        let mut keys: Vec<_> = (0..count).into_par_iter().with_min_len(4096).map(key).collect();
        let mut listed = 0;
        for index in 0..count {
            if keys[index].id < UNLISTED {
                keys.swap(listed, index);
                listed += 1;
            }
        }
        tree::arrange(&mut keys[..listed]);
        let mut ids = Vec::with_capacity(count.next_multiple_of(LEAF));
        ids.extend(keys.into_iter().map(|key| key.id & !UNLISTED));

        let mut slots = vec![0; count];
        let scatter = || (0..).zip(&ids).for_each(|(slot, &id)| slots[id as usize] = slot);
        let ((), store) = rayon::join(scatter, || {
            Store::gather(source, count, |slot| source_of(ids[slot] as usize))
        });
        ids.truncate(listed);
        ids.resize(count.next_multiple_of(LEAF), HIDDEN);
        let leaf_box = |leaf: usize| {
            union(
                (leaf * LEAF..listed.min((leaf + 1) * LEAF))
                    .filter_map(|slot| world_box(&store.bounds(), slot)),
            )
        };
        let levels = tree::levels(count.div_ceil(LEAF), leaf_box);
        CullSet {
            store,
            slots,
            ids,
            strays: Vec::new(),
            levels,
            tree_len: count,
            changes: Changes::default(),
            upkeep: Upkeep::default(),
        }
    }

    /// The number of objects, removed ones included.
    pub fn len(&self) -> usize {
        self.slots.len()
    }

    /// Whether it has no objects.
    pub fn is_empty(&self) -> bool {
        self.slots.is_empty()
    }

    /// Gives objects new bounds, and brings removed ones back. After an error nothing has changed.
    pub fn update<'a>(&mut self, indices: &[u32], objects: impl Into<Bounds<'a>>) -> Result<()> {
        let objects = objects.into();
        self.check_indices(indices)?;
        match self.check_objects(&objects)? {
            found if found != indices.len() => {
                Err(Error::Length { what: "objects", expected: indices.len(), found })
            }
            _ => {
                indices.iter().enumerate().for_each(|(at, &id)| self.replace(id, &objects, at));
                Ok(())
            }
        }
    }

    /// Adds objects at the end, and returns their indices.
    pub fn extend<'a>(&mut self, objects: impl Into<Bounds<'a>>) -> Result<std::ops::Range<u32>> {
        let objects = objects.into();
        let (start, end) = (self.len(), self.len() + objects.count()?);
        Error::check_limit("objects", end, MAX_CULLED)?;
        self.check_objects(&objects)?;
        for id in start..end {
            put(&mut self.slots, id, &[id as u32]);
            put(&mut self.ids, id, &[HIDDEN]);
            self.replace(id as u32, &objects, id - start);
        }
        Ok(start as u32..end as u32)
    }

    /// Makes objects invisible. Their indices stay free for [`Self::update`].
    pub fn remove(&mut self, indices: &[u32]) -> Result<()> {
        self.check_indices(indices)?;
        indices.iter().for_each(|&id| self.list(id, None));
        Ok(())
    }

    /// Builds the tree anew. Culling does that by itself once objects that have moved away and then
    /// stayed put have cost as much, unless that is [turned off](Self::set_automatic_rebuilds).
    pub fn rebuild(&mut self) {
        let (slot_of, is_present) =
            (|id: usize| self.slots[id] as usize, |id: usize| self.listing(id as u32).1 != HIDDEN);
        let new = Self::build(&self.store.bounds(), self.len(), slot_of, is_present);
        let mut changes = std::mem::take(&mut self.changes);
        changes.builds += 1;
        *self = CullSet { upkeep: Upkeep::new(self.upkeep.is_manual), changes, ..new };
    }

    /// A rebuild holds up the call that it falls in. Turn them off to choose the moment yourself.
    pub fn set_automatic_rebuilds(&mut self, are_automatic: bool) {
        self.upkeep.is_manual = !are_automatic;
    }

    /// The bytes that it takes on the host.
    pub fn memory_bytes(&self) -> usize {
        let words = self.slots.capacity() + self.ids.capacity() + self.strays.capacity();
        let nodes: usize = self.levels.iter().map(|nodes| size_of_val(&nodes[..])).sum();
        self.store.bytes()
            + words * size_of::<u32>()
            + nodes
            + self.changes.bytes()
            + self.upkeep.bytes()
    }

    fn check_indices(&self, indices: &[u32]) -> Result<()> {
        indices
            .iter()
            .find(|&&id| id as usize >= self.len())
            .map_or(Ok(()), |&id| Err(Error::NoSuchObject(id)))
    }

    fn check_objects(&self, objects: &Bounds) -> Result<usize> {
        match (self.by_slot().description(), objects.description()) {
            (expected, found) if expected != found => Err(Error::WrongBounds { expected, found }),
            _ => objects.validate(),
        }
    }

    fn replace(&mut self, id: u32, objects: &Bounds, index: usize) {
        self.store.put(self.slots[id as usize] as usize, objects.get(index));
        self.list(id, world_box(objects, index));
    }

    /// Enters an object in its leaf or among the strays, or without a box takes it out.
    fn list(&mut self, id: u32, aabb: Option<Aabb>) {
        let slot = self.slots[id as usize] as usize;
        let entry = if aabb.is_some() { id } else { HIDDEN };
        let fits = |aabb: Aabb| {
            let leaf = &self.levels[0].as_flattened()[slot / LEAF];
            leaf.min.cmple(aabb.min).all() && aabb.max.cmple(leaf.max).all()
        };
        match self.stray_in(slot) {
            Some(position) => self.strays[position] = entry,
            None if aabb.is_none_or(|aabb| slot < self.tree_len && fits(aabb)) => {
                self.ids[slot] = entry
            }
            None => {
                let position = self.strays.len();
                self.ids[slot] = UNLISTED + position as u32;
                put(&mut self.strays, position, &[entry]);
            }
        }
        self.stray_in(slot).into_iter().for_each(|position| self.upkeep.note_move(position));
        self.changes.note(id, self.slots.len());
    }

    fn stray_in(&self, slot: usize) -> Option<usize> {
        (UNLISTED..HIDDEN).contains(&self.ids[slot]).then(|| (self.ids[slot] - UNLISTED) as usize)
    }

    /// An object's position among the strays if it is one, and its id unless it is hidden.
    pub(crate) fn listing(&self, id: u32) -> (Option<usize>, u32) {
        let slot = self.slot_of(id);
        self.stray_in(slot)
            .map_or((None, self.ids[slot]), |position| (Some(position), self.strays[position]))
    }

    pub(crate) fn before_culling(&mut self) {
        if self.upkeep.calls_for_rebuild(self.len()) {
            self.rebuild();
        }
    }

    /// The ids of those strays that are not hidden, and a copy of their bounds.
    pub(crate) fn gather(&self, strays: &[u32]) -> (Vec<u32>, Store) {
        let ids: Vec<_> = strays.iter().copied().filter(|&id| id != HIDDEN).collect();
        let copies = Store::gather(&self.by_slot(), ids.len(), |index| self.slot_of(ids[index]));
        (ids, copies)
    }

    #[inline]
    pub(crate) fn slot_of(&self, id: u32) -> usize {
        self.slots[id as usize] as usize
    }

    /// The objects in the order of their slots.
    #[inline]
    pub(crate) fn by_slot(&self) -> Bounds<'_> {
        self.store.bounds()
    }

    /// For each slot of the tree's leaves.
    pub(crate) fn ids(&self) -> &[u32] {
        &self.ids[..self.tree_len.next_multiple_of(LEAF)]
    }

    pub(crate) fn strays(&self) -> &[u32] {
        &self.strays
    }

    pub(crate) fn levels(&self) -> &[Vec<[Aabb; LEAF]>] {
        &self.levels
    }

    pub(crate) fn changes(&self) -> &Changes {
        &self.changes
    }
}

impl std::fmt::Debug for CullSet {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "CullSet({} {})", self.len(), self.by_slot().description())
    }
}
