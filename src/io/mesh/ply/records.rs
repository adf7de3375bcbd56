//! Binary vertices and faces in their usual layouts, read a record at a time.
//!
//! Each function stops before a record that is cut off or invalid, and returns how many it has
//! read. The general reader goes on from there, and names what is wrong.

use super::Role;
use super::header::{Element, Property};
use crate::io::mesh::polygons::Polygons;
use crate::io::mesh::position::Position;
use crate::io::scalar::Scalar;
use glam::DVec3;

/// What is left of a binary file.
pub(super) struct Records<'a> {
    pub bytes: &'a [u8],
    pub big_endian: bool,
}

impl Records<'_> {
    pub fn read_vertices<P: Position>(
        &mut self,
        Element { properties, count, .. }: &Element,
        roles: &[Role],
        vertices: &mut Vec<P>,
    ) -> Option<usize> {
        let size = fixed_size(properties)?;
        let place = |axis| {
            let index = roles.iter().position(|&role| role == Role::Coordinate(axis))?;
            Some((fixed_size(&properties[..index])?, properties[index].scalar))
        };
        let places = [place(0)?, place(1)?, place(2)?];
        let records = self.bytes.chunks_exact(size).take(*count);
        let before = vertices.len();
        vertices.reserve(records.len());
        let (offsets, scalars) = (places.map(|(at, _)| at), places.map(|(_, scalar)| scalar));
        // Constant types make for a much shorter loop.
        match (scalars, self.big_endian) {
            ([Scalar::F32, Scalar::F32, Scalar::F32], false) => {
                push_points(records, offsets, [Scalar::F32; 3], false, vertices)
            }
            _ => push_points(records, offsets, scalars, self.big_endian, vertices),
        }
        let read = vertices.len() - before;
        self.bytes = &self.bytes[read * size..];
        Some(read)
    }

    pub fn read_faces(
        &mut self,
        Element { properties, count, .. }: &Element,
        roles: &[Role],
        polygons: &mut Polygons,
    ) -> Option<usize> {
        let list = roles.iter().position(|&role| role == Role::Corners)?;
        let (before, after) =
            (fixed_size(&properties[..list])?, fixed_size(&properties[list + 1..])?);
        let largest = match (properties[list].length?, properties[list].scalar) {
            (Scalar::U8, Scalar::I32) => i32::MAX as u32,
            (Scalar::U8, Scalar::U32) => u32::MAX,
            _ => return None,
        };
        let (mut bytes, big_endian) = (self.bytes, self.big_endian);
        let index = |&bytes: &[u8; 4]| {
            let index =
                if big_endian { u32::from_be_bytes(bytes) } else { u32::from_le_bytes(bytes) };
            (index <= largest).then_some(index)
        };
        polygons.reserve_triangles((bytes.len() / size_of::<[u32; 3]>()).min(*count));
        let mut polygon = Vec::new();
        let read_face = |_| {
            let (&length, rest) = bytes.get(before..)?.split_first()?;
            let (corners, rest) = rest.split_at_checked(4 * usize::from(length))?;
            let (corners, rest) = (corners.as_chunks().0, rest.get(after..)?);
            if let [a, b, c] = corners {
                polygons.push(&[index(a)?, index(b)?, index(c)?]);
            } else {
                polygon.clear();
                for corner in corners {
                    polygon.push(index(corner)?);
                }
                polygons.push(&polygon);
            }
            bytes = rest;
            Some(())
        };
        let read = (0..*count).map_while(read_face).count();
        self.bytes = bytes;
        Some(read)
    }
}

#[inline(always)]
fn push_points<'a, P: Position>(
    records: impl Iterator<Item = &'a [u8]>,
    offsets: [usize; 3],
    scalars: [Scalar; 3],
    big_endian: bool,
    vertices: &mut Vec<P>,
) {
    for record in records {
        let x = scalars[0].read(&record[offsets[0]..], big_endian);
        let y = scalars[1].read(&record[offsets[1]..], big_endian);
        let z = scalars[2].read(&record[offsets[2]..], big_endian);
        match (x, y, z) {
            (Some(x), Some(y), Some(z)) if DVec3::new(x, y, z).is_finite() => {
                vertices.push(P::nearest(DVec3::new(x, y, z)))
            }
            _ => break,
        }
    }
}

/// Their bytes, unless one is a list.
fn fixed_size(properties: &[Property]) -> Option<usize> {
    let size = |property: &Property| property.length.is_none().then(|| property.scalar.size());
    properties.iter().map(size).sum()
}
