//! STL, binary and text.

use super::polygons::Polygons;
use crate::io::Parsed;
use crate::io::scalar::is_padding;
use crate::io::text::{self, at_line, quoted};
use crate::scene::Mesh;
use std::cell::LazyCell;

const HEADER: usize = 84;
const FACET: usize = 50;
/// Enough to hold a first facet in either form.
const SAMPLE: usize = 1024;

pub(super) fn parse(bytes: &[u8]) -> Parsed<Mesh> {
    let Some((header, body)) = bytes.split_first_chunk::<HEADER>() else {
        return parse_text(bytes);
    };
    let count =
        u32::from_le_bytes(*header.last_chunk().expect("the header ends in a count")) as usize;
    // A binary header may start with "solid" too, and a text file's name may hold a zero.
    let start = text::decode(&bytes[..bytes.len().min(SAMPLE)]).to_ascii_lowercase();
    let is_binary = count.checked_mul(FACET) == Some(body.len())
        || start.contains('\0') && !start.contains("endloop");
    if !is_binary {
        return parse_text(bytes);
    }

    let (facets, rest) = body.as_chunks::<FACET>();
    // A writer that cannot go back to the header leaves the count at zero.
    let count =
        if count == 0 && rest.is_empty() && !is_padding(body) { facets.len() } else { count };
    if facets.len() < count {
        return Err(format!("the file ends in triangle {} of {count}", facets.len()));
    }
    if !is_padding(facets[count..].as_flattened()) {
        return Err(format!(
            "the header counts {count} triangles, but the file holds {}",
            facets.len()
        ));
    }
    let vertices = facets[..count].iter().flat_map(|facet| {
        let corners: [[[u8; 4]; 3]; 3] = bytemuck::pod_read_unaligned(&facet[12..48]);
        corners.map(|corner| corner.map(f32::from_le_bytes))
    });
    let triangles: Vec<_> =
        (0..count as u32).map(|facet| [0, 1, 2].map(|corner| 3 * facet + corner)).collect();
    Mesh::new(vertices, triangles).map_err(|error| error.to_string())
}

fn parse_text(bytes: &[u8]) -> Parsed<Mesh> {
    let text = text::decode(bytes);
    let (mut vertices, mut polygons, mut corners) = (Vec::new(), Polygons::default(), Vec::new());
    let (mut last_line, mut is_closed) = (0, false);
    for (line, statement) in (1..).zip(text::lines(&text)) {
        let mut words = statement.trim_end_matches(['\0', '\u{1a}']).split_ascii_whitespace();
        let has_facets = LazyCell::new(|| statement.to_ascii_lowercase().contains("endfacet"));
        while let Some(word) = words.next() {
            let is = |keyword: &str| word.eq_ignore_ascii_case(keyword);
            if last_line == 0
                && !word.get(..5).is_some_and(|start| start.eq_ignore_ascii_case("solid"))
            {
                return Err(at_line(line)(format!(
                    "{} starts neither a text nor a binary STL file",
                    quoted(word)
                )));
            }
            last_line = line;
            if is("vertex") {
                corners.push(vertices.len() as u32);
                vertices.push(text::point(&mut words).map_err(at_line(line))?);
                is_closed = false;
            } else if is("endloop") || is("endfacet") && !corners.is_empty() {
                if corners.len() < 3 {
                    return Err(at_line(line)("a facet needs three vertices".into()));
                }
                polygons.push(&corners);
                corners.clear();
            } else if is("endsolid") || is("end") || is("solid") {
                is_closed = !is("solid");
                // The rest of the line is a name, unless the file has no line breaks.
                if !*has_facets {
                    break;
                }
            }
        }
    }
    if !is_closed || !corners.is_empty() {
        return Err(at_line(last_line.max(1))("the file ends before \"endsolid\"".into()));
    }
    polygons.into_mesh(vertices, true)
}
