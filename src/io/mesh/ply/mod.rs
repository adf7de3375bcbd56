//! PLY, as text and in both byte orders.

mod header;
mod range_grid;
mod records;

use super::polygons::{Polygons, strip};
use super::position::Position;
use crate::io::scalar::{Scalar, is_padding};
use crate::io::{Parsed, text};
use crate::scene::Mesh;
use glam::{DVec3, Vec3};
use header::{Element, Format, Header};
use records::Records;

const CUT_OFF: &str = "the file ends here";

/// What a property is read for.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    Coordinate(usize),
    Corners,
    Unused,
}

pub(super) fn parse(bytes: &[u8]) -> Parsed<Mesh> {
    // Only a text file has a byte-order mark.
    let text = encoding_rs::Encoding::for_bom(bytes).map(|_| text::decode(bytes));
    let bytes = text.as_deref().map_or(bytes, str::as_bytes);
    let (header, body) = header::parse(bytes)?;
    let head = &bytes[..bytes.len() - body.len()];
    if is_f64(&header) {
        read::<DVec3>(&header, head, body)
    } else {
        read::<Vec3>(&header, head, body)
    }
}

/// Whether its coordinates may be more precise than `f32`.
fn is_f64(header: &Header) -> bool {
    let is_precise = |element: &Element| {
        element.properties.iter().zip(roles(element).unwrap_or_default()).any(|(property, role)| {
            matches!(role, Role::Coordinate(_)) && property.scalar != Scalar::F32
        })
    };
    header.format == Format::Text
        || header.elements.iter().filter(|element| element.count > 0).any(is_precise)
}

fn read<P: Position>(header: &Header, head: &[u8], body: &[u8]) -> Parsed<Mesh> {
    let (content, has_more) = match header.format {
        Format::Text => {
            let text = text::decode(body);
            let head = text::decode(head);
            let first_line = text::lines(&head).count() + 1;
            let mut words = (first_line..).zip(text::lines(&text)).flat_map(|(line, statement)| {
                statement.split_ascii_whitespace().map(move |word| (line, word))
            });
            let mut line = first_line;
            let content = read_body::<P>(header, &mut |is_used| {
                let word;
                (line, word) = words.next().ok_or(CUT_OFF)?;
                // Normals may be spelled as only their writer's C library reads them: -1.#IND.
                if is_used { text::number(word) } else { Ok(0.0) }
            });
            (
                content.map_err(text::at_line(line))?,
                words.any(|(_, word)| !is_padding(word.as_bytes())),
            )
        }
        Format::Binary { big_endian } => {
            let mut records = Records { bytes: body, big_endian };
            (read_body(header, &mut records)?, !is_padding(records.bytes))
        }
    };
    if has_more {
        return Err(
            "the file goes on after its last element: the header's counts or types do not fit it"
                .into(),
        );
    }
    let Content { vertices, mut polygons, cells } = content;
    if polygons.is_empty() && !cells.is_empty() {
        polygons = range_grid::triangulate(header, &cells)?;
    }
    polygons.into_mesh(vertices, is_f64(header))
}

struct Content<P> {
    vertices: Vec<P>,
    polygons: Polygons,
    /// Those of a range grid.
    cells: Vec<Option<u32>>,
}

/// The values of a file's body, in order.
trait Values<'a> {
    fn next(&mut self, scalar: Scalar, is_used: bool) -> Parsed<f64>;

    fn records(&mut self) -> Option<&mut Records<'a>> {
        None
    }
}

/// Reads a word of text, and is told whether it is used.
impl<F: FnMut(bool) -> Parsed<f64>> Values<'_> for F {
    #[inline]
    fn next(&mut self, _: Scalar, is_used: bool) -> Parsed<f64> {
        self(is_used)
    }
}

impl<'a> Values<'a> for Records<'a> {
    #[inline]
    fn next(&mut self, scalar: Scalar, _: bool) -> Parsed<f64> {
        let value = scalar.read(self.bytes, self.big_endian).ok_or(CUT_OFF)?;
        self.bytes = &self.bytes[scalar.size()..];
        Ok(value)
    }

    fn records(&mut self) -> Option<&mut Self> {
        Some(self)
    }
}

fn read_body<'a, P: Position>(header: &Header, values: &mut impl Values<'a>) -> Parsed<Content<P>> {
    let (mut vertices, mut polygons, mut cells) = (Vec::new(), Polygons::default(), Vec::new());
    let (mut point, mut list, mut corners) = (DVec3::ZERO, Vec::new(), Vec::new());
    for element in header.elements.iter().filter(|element| element.count > 0) {
        let roles = roles(element)?;
        if roles.is_empty() {
            continue;
        }
        let done = values.records().and_then(|records| match element.name.as_str() {
            "vertex" => records.read_vertices(element, &roles, &mut vertices),
            "face" => records.read_faces(element, &roles, &mut polygons),
            _ => None,
        });
        let mut read_item = || -> Parsed<()> {
            list.clear();
            for (property, &role) in element.properties.iter().zip(&roles) {
                let length = property
                    .length
                    .map_or(Ok(1), |length| whole(values.next(length, true)?, "list length"))?;
                for _ in 0..length {
                    let value = values.next(property.scalar, role != Role::Unused)?;
                    match role {
                        Role::Coordinate(axis) => point[axis] = value,
                        Role::Corners => list.push(value),
                        Role::Unused => {}
                    }
                }
            }
            match element.name.as_str() {
                "vertex" => vertices.push(P::nearest(text::finite(point)?)),
                "face" => polygons.push(indices(&list, &mut corners)?),
                "range_grid" => cells.push(indices(&list, &mut corners)?.first().copied()),
                "tristrips" => {
                    for run in list.split(|&index| index == -1.0 || index == f64::from(u32::MAX)) {
                        strip(indices(run, &mut corners)?)
                            .for_each(|triangle| polygons.push(&triangle));
                    }
                }
                _ => {}
            }
            Ok(())
        };
        for item in done.unwrap_or(0)..element.count {
            read_item().map_err(|cause| {
                format!("{} {item} of {}: {cause}", element.name, element.count)
            })?;
        }
    }
    Ok(Content { vertices, polygons, cells })
}

fn roles(element: &Element) -> Parsed<Vec<Role>> {
    let wanted: &[(&[&str], Role)] = match element.name.as_str() {
        "vertex" => &[
            (&["x"], Role::Coordinate(0)),
            (&["y"], Role::Coordinate(1)),
            (&["z"], Role::Coordinate(2)),
        ],
        "face" | "tristrips" | "range_grid" => {
            &[(&["vertex_indices", "vertex_index", "vertex_indexes"], Role::Corners)]
        }
        _ => &[],
    };
    let mut roles = vec![Role::Unused; element.properties.len()];
    for &(names, role) in wanted {
        let found = element.properties.iter().position(|property| {
            names.contains(&property.name.as_str())
                && property.length.is_some() == (role == Role::Corners)
        });
        roles[found
            .ok_or_else(|| format!("element {} has no property {}", element.name, names[0]))?] =
            role;
    }
    Ok(roles)
}

fn indices<'a>(values: &[f64], corners: &'a mut Vec<u32>) -> Parsed<&'a [u32]> {
    corners.clear();
    for &value in values {
        corners.push(whole(value, "index")?);
    }
    Ok(corners)
}

#[inline]
fn whole(value: f64, what: &str) -> Parsed<u32> {
    let whole = value as u32;
    if f64::from(whole) == value {
        Ok(whole)
    } else {
        Err(format!("{what} {value} is out of range"))
    }
}
