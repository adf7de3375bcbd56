//! Geomview OFF, as text and binary.

mod binary;
mod text;

use super::polygons::Polygons;
use crate::io::Parsed;
use crate::io::text::{at_line, decode, finite, quoted, statements};
use crate::scene::Mesh;
use glam::DVec3;

/// What the keyword `[ST][C][N][4][n]OFF` says of each vertex.
#[derive(Clone, Copy)]
struct Layout {
    /// The numbers of its normal, colour and texture coordinates.
    extras: usize,
    is_homogeneous: bool,
    /// Whether the number of dimensions comes before the counts.
    states_dimensions: bool,
}

impl Layout {
    fn new(prefix: &str) -> Parsed<Self> {
        if !prefix.chars().all(|letter| "STCN4n".contains(letter)) {
            return Err(format!("{} may not stand before \"OFF\"", quoted(prefix)));
        }
        let extras = [("N", 3), ("C", 4), ("ST", 2)];
        Ok(Layout {
            extras: extras.iter().filter(|(key, _)| prefix.contains(key)).map(|(_, n)| n).sum(),
            is_homogeneous: prefix.contains('4'),
            states_dimensions: prefix.contains('n'),
        })
    }
}

/// The numbers after the keyword.
trait Body {
    fn count(&mut self, what: &str) -> Parsed<usize>;
    fn coordinate(&mut self) -> Parsed<f64>;
    /// Passes over the number of edges.
    fn end_header(&mut self) -> Parsed<()>;
    /// Passes over what follows a position.
    fn end_vertex(&mut self, extras: usize) -> Parsed<()>;
    /// Whether the vertices may end here.
    fn is_at_faces(&mut self) -> bool {
        true
    }
    /// Passes over a face's colour.
    fn end_face(&mut self) -> Parsed<()>;
    /// Moves to the next vertex or face, and says whether there is one.
    fn advance(&mut self) -> bool;
    /// Whether anything but padding is left.
    fn goes_on(&mut self) -> bool {
        self.advance()
    }
    /// The line or byte that it is at.
    fn place(&self) -> String;
}

pub(super) fn parse(bytes: &[u8]) -> Parsed<Mesh> {
    let content = decode(bytes);
    let mut statements = statements(&content);
    let (line, first) = statements.next().ok_or("the file ends before its header")?;
    // The keyword is optional, and the counts may follow it with or without a space or a new line.
    let (prefix, rest) = first.split_once("OFF").unwrap_or(("", first));
    let layout = Layout::new(prefix).map_err(at_line(line))?;

    // Where neither of two readings fits, the usual one has the better error.
    let (vertices, polygons) = if rest.trim_start().starts_with("BINARY") {
        let read = |is_standard| read(binary::Numbers::new(bytes, line, is_standard), layout);
        read(true).or_else(|error| read(false).map_err(|_| error))?
    } else {
        let statements = [(line, rest)].into_iter().chain(statements);
        let read = |by_line| read(text::Words::new(statements.clone(), by_line), layout);
        read(true).or_else(|error| read(false).map_err(|_| error))?
    };
    polygons.into_mesh(vertices, !rest.contains("BINARY"))
}

fn read(mut body: impl Body, layout: Layout) -> Parsed<(Vec<DVec3>, Polygons)> {
    let at = |body: &dyn Body, cause| format!("{}: {cause}", body.place());
    let [dimensions, vertex_count, face_count] =
        read_header(&mut body, layout).map_err(|cause| at(&body, cause))?;

    let (mut vertices, mut polygons, mut corners) = (Vec::new(), Polygons::default(), Vec::new());
    for vertex in 0..vertex_count {
        if !body.advance() {
            return Err(format!("the file ends before vertex {vertex} of {vertex_count}"));
        }
        let position = read_vertex(&mut body, layout, dimensions);
        vertices.push(position.map_err(|cause| at(&body, cause))?);
    }
    if !body.is_at_faces() {
        return Err(at(&body, "the vertices end within this line".into()));
    }
    for face in 0..face_count {
        if !body.advance() {
            return Err(format!("the file ends before face {face} of {face_count}"));
        }
        read_face(&mut body, vertex_count, &mut corners).map_err(|cause| at(&body, cause))?;
        polygons.push(&corners);
    }
    if body.goes_on() {
        let counted = format!("the {vertex_count} vertices and {face_count} faces that it counts");
        return Err(at(&body, format!("the file goes on after {counted}")));
    }
    Ok((vertices, polygons))
}

/// The numbers of dimensions, vertices and faces.
fn read_header(body: &mut impl Body, layout: Layout) -> Parsed<[usize; 3]> {
    let mut count = |what| {
        body.advance();
        body.count(what)
    };
    let dimensions = if layout.states_dimensions { count("number of dimensions")? } else { 3 };
    if !(2..=3).contains(&dimensions) {
        return Err(format!("it has {dimensions} dimensions, where 2 or 3 are read"));
    }
    let counts = [dimensions, count("number of vertices")?, count("number of faces")?];
    body.end_header()?;
    Ok(counts)
}

fn read_vertex(body: &mut impl Body, layout: Layout, dimensions: usize) -> Parsed<DVec3> {
    let mut position = DVec3::ZERO;
    for axis in 0..dimensions {
        position[axis] = body.coordinate()?;
    }
    if layout.is_homogeneous {
        position /= body.coordinate()?;
    }
    body.end_vertex(layout.extras)?;
    finite(position)
}

fn read_face(body: &mut impl Body, vertex_count: usize, corners: &mut Vec<u32>) -> Parsed<()> {
    corners.clear();
    for _ in 0..body.count("number of corners")? {
        let index = body.count("vertex index")?;
        if index >= vertex_count {
            return Err(super::polygons::out_of_range(index, vertex_count));
        }
        corners.push(index as u32);
    }
    body.end_face()
}
