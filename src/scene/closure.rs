//! Which meshes are closed, and so have an inside.

use super::mesh::Topology;
use super::{Body, Geometry, Kind, Layer, Name, Scene};
use crate::error::{Error, Result};
use crate::shape::Triangle;
use rayon::prelude::*;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Closure {
    /// Each edge is run through as often one way as the other.
    Wound,
    /// Each has an even number of faces.
    Even,
    /// This triangle's edge from this corner has an odd number.
    Open(u32, usize),
}

/// The meshes of a scene that are not closed and consistently wound.
pub(crate) struct Exceptions {
    /// Ascending.
    pub unwound: Vec<u32>,
    /// Each with its mask, and the corner that the open edge starts at.
    open: Vec<(Name, u32, usize)>,
}

impl Exceptions {
    /// Whether a point is in a closed mesh, from the sum of the signs of its crossings.
    #[inline]
    pub fn is_inside(&self, object: u32, winding: i32) -> bool {
        winding % 2 != 0 || winding != 0 && self.unwound.binary_search(&object).is_err()
    }
}

impl Scene {
    /// Fails if a mesh with one of these mask bits is open. Each mesh is examined once.
    pub(crate) fn closed(&self, mask: u32) -> Result<&Exceptions> {
        let exceptions = super::derived(&self.0.derived.exceptions, || self.exceptions());
        let Some(&(name, _, corner)) = exceptions.open.iter().find(|open| open.1 & mask != 0)
        else {
            return Ok(exceptions);
        };
        let corners =
            self.figure(name).and_then(|figure| figure.corners()).expect("it is a triangle");
        let edge = [corner, (corner + 1) % 3].map(|corner| corners[corner] + self.origin());
        Err(Error::OpenMesh { object: name[0], triangle: name[1], edge })
    }

    fn exceptions(&self) -> Exceptions {
        let mut all = Exceptions { unwound: Vec::new(), open: Vec::new() };
        for layer in self.layers() {
            for member in layer.live_members() {
                let object = layer.members.objects[member];
                match closure_in(layer, member) {
                    Closure::Wound => {}
                    Closure::Even => all.unwound.push(object),
                    Closure::Open(triangle, corner) => {
                        all.open.push(([object, triangle], layer.mask(member), corner))
                    }
                }
            }
        }
        all.unwound.sort_unstable();
        all.open.sort_unstable();
        all
    }
}

fn closure_in(layer: &Layer, member: usize) -> Closure {
    let of = |geometry: &Geometry, member: usize, first_id: u32| {
        layer
            .topology(member)
            .map_or(Closure::Wound, |topology| closure(geometry, first_id, topology))
    };
    match &layer.body {
        Body::Shapes(geometry) if geometry.kind != Kind::Triangle => Closure::Wound,
        Body::Shapes(geometry) => super::derived(&geometry.closures, || {
            let members = (0..layer.masks.len()).into_par_iter();
            members.map(|member| of(geometry, member, layer.members.ids(member).start)).collect()
        })[member],
        Body::Instances(all) => {
            let geometry = &all.model(member).0.geometry;
            super::derived(&geometry.closures, || vec![of(geometry, member, 0)])[0]
        }
    }
}

fn closure(geometry: &Geometry, first_id: u32, topology: &Topology) -> Closure {
    // A key is a position above an index. It has no position until a triangle has given it one.
    let mut vertices = vec![u128::MAX; topology.vertex_count];
    for (id, indices) in (first_id..).zip(&topology.triangles) {
        if indices.iter().any(|&index| vertices[index as usize] == u128::MAX) {
            for (&index, corner) in indices.iter().zip(geometry.by_id::<Triangle>(id).corners()) {
                // Adding zero makes −0 equal to 0.
                let position = corner
                    .iter()
                    .fold(0, |key, part| key << 32 | u128::from((part + 0.0).to_bits()));
                vertices[index as usize] = position << 32 | u128::from(index);
            }
        }
    }
    vertices.retain(|&key| key != u128::MAX);
    vertices.par_sort_unstable();
    let mut welded = vec![0u32; topology.vertex_count];
    for (number, run) in (0..).zip(vertices.chunk_by(|a, b| a >> 32 == b >> 32)) {
        run.iter().for_each(|&key| welded[key as u32 as usize] = number);
    }
    drop(vertices);

    // There are under 2³¹ positions. An edge is its lower end, and its higher one above a bit for its direction.
    let edges_of = |indices: &[u32; 3]| {
        let [a, b, c] = indices.map(|index| welded[index as usize]);
        [(a, b), (b, c), (c, a)]
            .map(|(from, to)| (from.min(to), from.max(to) << 1 | u32::from(from < to)))
    };
    let mut ends = vec![0u32; welded.len()];
    topology.triangles.iter().flat_map(edges_of).for_each(|(low, _)| ends[low as usize] += 1);
    ends.iter_mut().fold(0, |sum, start| sum + std::mem::replace(start, sum));
    let mut highs = vec![0; 3 * topology.triangles.len()];
    topology.triangles.iter().flat_map(edges_of).for_each(|(low, high)| {
        highs[ends[low as usize] as usize] = high;
        ends[low as usize] += 1;
    });

    let (mut closure, mut start) = (Closure::Wound, 0);
    for (low, end) in (0..).zip(ends) {
        let fan = &mut highs[std::mem::replace(&mut start, end) as usize..end as usize];
        fan.sort_unstable();
        for run in fan.chunk_by(|a, b| a >> 1 == b >> 1).filter(|run| run[0] >> 1 != low) {
            if run.len() % 2 == 1 {
                let holder = (0..).zip(&topology.triangles).find_map(|(triangle, indices)| {
                    Some(Closure::Open(
                        triangle,
                        edges_of(indices).iter().position(|&edge| edge == (low, run[0]))?,
                    ))
                });
                return holder.expect("the edge is some triangle's");
            }
            if 2 * run.iter().filter(|&high| high & 1 == 1).count() != run.len() {
                closure = Closure::Even;
            }
        }
    }
    closure
}
