//! Turns a scene and its changes into the next scene, in a time that follows the changes.
//!
//! Changed objects go into a new layer. That takes in the older layers of its class that are not much
//! heavier, so there are only logarithmically many, and an object is rebuilt logarithmically often.

use super::directory::Directory;
use super::piece::{Member, Piece};
use super::{Kind, Layer, MAX_PRIMITIVES, SceneContent};
use crate::bvh::Bounds;
use crate::error::{Error, Result};
use std::collections::BTreeMap;

/// A change may cost a rebuild or a refit of a layer that is up to this many times as heavy.
const OVERHEAD: usize = 6;

pub(super) enum Change {
    Removed,
    Mask(u32),
    Replaced(Member),
}

impl SceneContent {
    pub(super) fn commit(&mut self, changes: BTreeMap<u32, Change>) -> Result<()> {
        let mut arrivals = self.detach(changes);
        self.refit_in_place(&mut arrivals);
        for member in &arrivals {
            self.remove(member.object, Some(&member.piece));
        }
        self.set_small_meshes_apart(&mut arrivals);
        for class in Kind::ALL.map(Some).into_iter().chain([None]) {
            let members = arrivals.extract_if(.., |member| member.piece.class() == class).collect();
            self.add_layer(class, members)?;
        }

        let mut numbers = [0; 2];
        for layer in &mut self.layers {
            let next = &mut numbers[usize::from(layer.class().is_none())];
            layer.first_number = *next;
            *next += layer.len() as u32;
        }
        self.bounds = self.layers.iter().map(Layer::bounds).fold(Bounds::EMPTY, Bounds::union);
        Ok(())
    }

    /// Makes the changes that need no tree, and returns the new objects.
    fn detach(&mut self, changes: BTreeMap<u32, Change>) -> Vec<Member> {
        let mut arrivals = Vec::new();
        for (object, change) in changes {
            match (change, self.home(object)) {
                (Change::Replaced(member), _) => arrivals.push(member),
                (Change::Removed, _) => self.remove(object, None),
                (Change::Mask(mask), Some((layer, member))) => {
                    self.layers[layer].set_mask(member, mask)
                }
                (Change::Mask(_), None) => {}
            }
        }
        arrivals
    }

    fn remove(&mut self, object: u32, successor: Option<&Piece>) {
        if let Some((layer, member)) = self.home(object) {
            self.layers[layer].remove(member, successor);
            self.directory.set(object, Directory::NOWHERE);
        }
    }

    /// Refits each layer in which enough has kept its count and only moved.
    fn refit_in_place(&mut self, arrivals: &mut Vec<Member>) {
        for index in 0..self.layers.len() {
            let layer = &self.layers[index];
            let fitting = |arrival: &Member| {
                let Piece::Shapes(shapes) = &arrival.piece else { return None };
                let (serial, member) = self.directory.get(arrival.object);
                (serial == layer.serial && layer.can_refit(member as usize, shapes))
                    .then_some(member as usize)
            };
            let fit = arrivals.iter().filter(|arrival| fitting(arrival).is_some());
            if OVERHEAD * fit.map(|arrival| arrival.piece.weight()).sum::<usize>() < layer.weight {
                continue;
            }
            let moved: Vec<_> =
                arrivals.extract_if(.., |arrival| fitting(arrival).is_some()).collect();
            let (layer, mut changes) = (&mut self.layers[index], Vec::new());
            for Member { object, mask, piece } in &moved {
                let member = self.directory.get(*object).1 as usize;
                layer.set_mask(member, *mask);
                if let Piece::Shapes(shapes) = piece {
                    changes.push((member, shapes));
                }
            }
            layer.refit(&changes);
        }
    }

    /// Meshes that would make a second layer of triangles become instances, which can then move and
    /// be refitted one by one.
    fn set_small_meshes_apart(&self, arrivals: &mut [Member]) {
        let meshes = arrivals.iter().filter(|member| member.piece.class() == Some(Kind::Triangle));
        let weight: usize = meshes.map(|member| member.piece.weight()).sum();
        let outweighs =
            |layer: &Layer| layer.class() == Some(Kind::Triangle) && !is_due(layer, weight);
        if !self.layers.iter().any(outweighs) {
            return;
        }
        for member in arrivals {
            if let Piece::Shapes(shapes) = &member.piece
                && let Some(instance) = shapes.to_instance(self.level, self.origin)
            {
                member.piece = Piece::Instance(instance);
            }
        }
    }

    fn add_layer(&mut self, class: Option<Kind>, mut members: Vec<Member>) -> Result<()> {
        let mut weight = members.iter().map(|member| member.piece.weight()).sum();
        while let Some(index) =
            self.layers.iter().position(|layer| layer.class() == class && is_due(layer, weight))
        {
            let layer = self.layers.remove(index);
            members.extend(layer.live_members().map(|member| layer.member(member)));
            weight += layer.live_weight;
        }
        if members.is_empty() {
            return Ok(());
        }
        if class.is_some() {
            let others = self.layers.iter().filter(|layer| layer.class().is_some()).map(Layer::len);
            Error::check_limit(
                "primitives",
                others.sum::<usize>() + weight - members.len(),
                MAX_PRIMITIVES,
            )?;
        }
        self.last_serial += 1;
        let layer = Layer::build(self.last_serial, &members, self.level);
        for (member, &object) in layer.members.objects.iter().enumerate() {
            self.directory.set(object, (layer.serial, member as u32));
        }
        self.layers.push(layer);
        Ok(())
    }
}

/// Whether a layer is to be merged into a new one of this weight: it is light, half empty, or
/// holds on to more unused triangles than it has instances.
fn is_due(layer: &Layer, weight: usize) -> bool {
    layer.live_weight <= OVERHEAD * weight
        || 2 * layer.live_weight < layer.weight
        || layer.idle_triangles > layer.live_weight
}
