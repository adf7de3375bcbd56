//! Wavefront OBJ.

use super::polygons::{self, Polygons};
use crate::io::Parsed;
use crate::io::text::{self, at_line, quoted};
use crate::scene::Mesh;
use glam::DVec3;

#[derive(Default)]
struct Reader {
    vertices: Vec<DVec3>,
    polygons: Polygons,
    corners: Vec<u32>,
    /// The line and index of each new highest reference to a vertex that is still to come.
    promises: Vec<(usize, i64)>,
}

pub(super) fn parse(bytes: &[u8]) -> Parsed<Mesh> {
    let text = text::decode(bytes);
    let mut reader = Reader::default();
    let mut statements = text::statements(&text).peekable();
    let mut first_unknown = None;
    while let Some((line, statement)) = statements.next() {
        let mut statement = std::borrow::Cow::Borrowed(statement.trim_start_matches('\u{feff}'));
        // Only geometry is continued: a Windows folder in a name may end in a backslash too.
        while statement.ends_with('\\') && statement.starts_with(['v', 'f']) {
            let joined = statement.to_mut();
            joined.pop();
            joined.extend([" ", statements.next().map_or("", |(_, next)| next)]);
        }
        let mut words = statement.split_ascii_whitespace();
        match words.next().unwrap_or_default() {
            "v" => reader.vertices.push(text::point(&mut words).map_err(at_line(line))?),
            "f" | "fo" => {
                reader.face(line, words).map_err(at_line(line))?;
                // Blender has written loose edges as faces. Where the file stops short, it is cut off.
                let is_edge = reader.corners.len() == 2
                    && (text.ends_with(['\n', '\r']) || statements.peek().is_some());
                if reader.corners.len() < 3 && !is_edge {
                    return Err(at_line(line)("a face needs three corners".into()));
                }
            }
            "surf" | "bsp" | "bzp" | "cdp" => {
                return Err(at_line(line)(
                    "free-form surfaces are not read; export polygons".into(),
                ));
            }
            "call" => return Err(at_line(line)("files that it calls are not read".into())),
            "vt" | "vn" | "vp" | "vc" | "vw" | "o" | "g" | "s" | "mtllib" | "usemtl" => {}
            slip if slip.starts_with(['v', 'V', 'f', 'F']) => {
                return Err(at_line(line)(format!("{} is not an OBJ keyword", quoted(slip))));
            }
            other => drop(
                first_unknown
                    .get_or_insert_with(|| at_line(line)(format!("{} is not OBJ", quoted(other)))),
            ),
        }
    }

    let count = reader.vertices.len();
    if let Some(&(line, index)) = reader.promises.iter().find(|(_, index)| *index > count as i64) {
        return Err(at_line(line)(out_of_range(index, count)));
    }
    match first_unknown {
        Some(error) if count == 0 => Err(error),
        _ => reader.polygons.into_mesh(reader.vertices, true),
    }
}

impl Reader {
    fn face<'a>(&mut self, line: usize, words: impl Iterator<Item = &'a str>) -> Parsed<()> {
        let count = self.vertices.len() as i64;
        self.corners.clear();
        for word in words {
            let vertex = word.split_once('/').map_or(word, |(vertex, _)| vertex);
            let index: i64 =
                vertex.parse().map_err(|_| format!("{} is not a vertex index", quoted(word)))?;
            if index > self.promises.last().map_or(count, |&(_, highest)| highest.max(count)) {
                self.promises.push((line, index));
            }
            let from_zero = if index < 0 { count + index } else { index - 1 };
            self.corners
                .push(from_zero.try_into().map_err(|_| out_of_range(index, count as usize))?);
        }
        self.polygons.push(&self.corners);
        Ok(())
    }
}

fn out_of_range(index: i64, count: usize) -> String {
    polygons::out_of_range(index, count) + ", counted from 1"
}
