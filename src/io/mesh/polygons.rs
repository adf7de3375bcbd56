//! Turns a file's faces into triangles.

use super::concave;
use super::position::Position;
use crate::io::Parsed;
use crate::scene::Mesh;

/// The faces of a mesh, as they are read.
#[derive(Default)]
pub(super) struct Polygons {
    corners: Vec<u32>,
    /// Empty as long as all faces are triangles.
    sizes: Vec<u32>,
}

impl Polygons {
    /// A face with fewer than three corners is a point or a line: it is counted, and has no triangle.
    #[inline]
    pub fn push(&mut self, corners: &[u32]) {
        if corners.len() != 3 || !self.sizes.is_empty() {
            self.list_sizes();
            self.sizes.push(corners.len() as u32);
        }
        self.corners.extend_from_slice(corners);
    }

    pub fn reserve_triangles(&mut self, count: usize) {
        self.corners.reserve(3 * count);
    }

    pub fn is_empty(&self) -> bool {
        self.sizes.is_empty() && self.corners.is_empty()
    }

    fn list_sizes(&mut self) {
        if self.sizes.is_empty() {
            self.sizes.resize(self.corners.len() / 3, 3);
        }
    }

    fn faces(&self) -> impl Iterator<Item = (u32, &[u32])> {
        let mut rest = &self.corners[..];
        (0..).zip(self.sizes.iter().filter_map(move |&size| rest.split_off(..size as usize)))
    }

    /// `is_f64` says whether the file holds more precision than `f32`.
    pub fn into_mesh(mut self, vertices: Vec<impl Position>, is_f64: bool) -> Parsed<Mesh> {
        if self.is_empty() && !vertices.is_empty() {
            return Err(format!(
                "it has {} vertices and no faces: it holds only points or lines, or is cut off",
                vertices.len()
            ));
        }
        self.check_indices(vertices.len())?;
        let (triangles, mut faces) = self.into_triangles(&vertices)?;
        let mesh = if is_f64 {
            Mesh::from_f64(vertices, triangles)
        } else {
            Mesh::new(vertices.into_iter().map(|vertex| vertex.into().as_vec3()), triangles)
        };
        let mut mesh = mesh.map_err(|error| error.to_string())?;
        faces.shrink_to_fit();
        std::sync::Arc::make_mut(&mut mesh.topology).faces = faces;
        Ok(mesh)
    }

    fn check_indices(&mut self, vertex_count: usize) -> Parsed<()> {
        if (self.corners.iter().copied().fold(0, u32::max) as usize) < vertex_count {
            return Ok(());
        }
        self.list_sizes();
        for (face, corners) in self.faces() {
            if let Some(&index) = corners.iter().find(|&&index| index as usize >= vertex_count) {
                return Err(format!("face {face}: {}", out_of_range(index, vertex_count)));
            }
        }
        Ok(())
    }

    /// Also gives the face of each, unless all faces are triangles.
    fn into_triangles(self, vertices: &[impl Position]) -> Parsed<(Vec<[u32; 3]>, Vec<u32>)> {
        if self.sizes.is_empty() {
            return Ok((as_triangles(self.corners), Vec::new()));
        }
        let (mut triangles, mut faces) = (Vec::with_capacity(self.sizes.len()), Vec::new());
        for (face, corners) in self.faces() {
            triangulate(corners, vertices, &mut triangles)
                .map_err(|cause| format!("face {face}: {cause}"))?;
            faces.resize(triangles.len(), face);
        }
        if triangles.is_empty() {
            return Err("none of its faces has three corners".into());
        }
        Ok((triangles, faces))
    }
}

/// Groups the corners of whole triangles without a copy.
pub(super) fn as_triangles(corners: Vec<u32>) -> Vec<[u32; 3]> {
    bytemuck::cast_slice_box(corners.into_boxed_slice()).into_vec()
}

pub(super) fn out_of_range(index: impl std::fmt::Display, vertex_count: usize) -> String {
    format!("index {index} is out of range, as there are {vertex_count} vertices")
}

/// The triangles of a strip, all wound as its first.
pub(super) fn strip(corners: &[u32]) -> impl Iterator<Item = [u32; 3]> {
    corners
        .array_windows()
        .enumerate()
        .map(|(index, &[a, b, c])| if index % 2 == 0 { [a, b, c] } else { [a, c, b] })
}

pub(super) fn fan(corners: &[u32]) -> impl Iterator<Item = [u32; 3]> {
    corners.array_windows().skip(1).map(|&[b, c]| [corners[0], b, c])
}

fn triangulate(
    corners: &[u32],
    vertices: &[impl Position],
    triangles: &mut Vec<[u32; 3]>,
) -> Parsed<()> {
    match concave::outline(corners, vertices) {
        Some(outline) => {
            let ears = concave::triangulate(&outline)?;
            triangles.extend(ears.iter().map(|ear| ear.map(|corner| corners[corner as usize])));
        }
        None => triangles.extend(fan(corners)),
    }
    Ok(())
}
