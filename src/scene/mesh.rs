use crate::error::{Error, Flaw, Result};
use crate::shape::Triangle;
use glam::{DVec3, Vec3};
use std::sync::Arc;

/// Indexed triangles, checked to have finite vertices and indices in range.
///
/// ```
/// use secant::Mesh;
///
/// let corners = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [1.0, 1.0, 0.0], [0.0, 1.0, 0.0]];
/// assert_eq!(Mesh::new(corners, [[0, 1, 2], [0, 2, 3]])?.triangles().len(), 2);
///
/// let error = Mesh::new(corners, [[0, 1, 4]]).unwrap_err();
/// assert!(error.to_string().starts_with("triangle 0 (vertex 4): the index is out of range"));
/// # Ok::<(), secant::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Mesh {
    pub(super) vertices: Vertices,
    pub(crate) topology: Arc<Topology>,
}

/// What stays the same when a mesh's vertices move.
#[derive(Clone, Debug)]
pub(crate) struct Topology {
    pub(super) triangles: Vec<[u32; 3]>,
    /// Each triangle's source face. Empty if every face is one triangle.
    pub faces: Vec<u32>,
    pub(super) vertex_count: usize,
}

/// A mesh's positions, made with `into` from a `Vec` of `Vec3`, `DVec3`, `[f32; 3]` or `[f64; 3]`.
#[derive(Clone, Debug)]
pub enum Vertices {
    /// In `f32`.
    Single(Vec<Vec3>),
    /// In `f64`. They are moved by the [scene's origin](crate::Scene::origin) before they are rounded.
    Double(Vec<DVec3>),
}

macro_rules! vertices_from {
    ($($point:ty => $variant:ident),*) => {$(
        impl From<Vec<$point>> for Vertices {
            fn from(points: Vec<$point>) -> Self {
                Vertices::$variant(bytemuck::cast_vec(points))
            }
        }
    )*};
}
vertices_from!(Vec3 => Single, [f32; 3] => Single, DVec3 => Double, [f64; 3] => Double);

impl Mesh {
    /// A mesh with `f32` vertices.
    pub fn new(
        vertices: impl IntoIterator<Item = impl Into<Vec3>>,
        triangles: impl Into<Vec<[u32; 3]>>,
    ) -> Result<Mesh> {
        Self::checked(
            Vertices::Single(vertices.into_iter().map(Into::into).collect()),
            triangles.into(),
        )
    }

    /// A mesh with `f64` vertices. They are moved by the [scene's origin](crate::Scene::origin)
    /// before they are rounded, so map coordinates keep their precision.
    pub fn from_f64(
        vertices: impl IntoIterator<Item = impl Into<DVec3>>,
        triangles: impl Into<Vec<[u32; 3]>>,
    ) -> Result<Mesh> {
        Self::checked(
            Vertices::Double(vertices.into_iter().map(Into::into).collect()),
            triangles.into(),
        )
    }

    /// The vertices, widened to `f64`.
    pub fn vertices(&self) -> impl ExactSizeIterator<Item = DVec3> + '_ {
        (0..self.vertices.len()).map(|index| self.vertices.get(index))
    }

    /// The vertices as they were given.
    pub fn positions(&self) -> &Vertices {
        &self.vertices
    }

    /// For each triangle, the polygon of its file that it was cut from. It is empty if each face is one triangle.
    pub fn source_faces(&self) -> &[u32] {
        &self.topology.faces
    }

    /// The vertex indices of each triangle.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.topology.triangles
    }

    fn checked(vertices: Vertices, mut triangles: Vec<[u32; 3]>) -> Result<Mesh> {
        vertices.check(&triangles, |vertex| Flaw::in_coordinates("position", vertex))?;
        triangles.shrink_to_fit();
        let topology = Topology { triangles, faces: Vec::new(), vertex_count: vertices.len() };
        Ok(Mesh { vertices, topology: topology.into() })
    }

    /// Each corner of each triangle. A vertex that no triangle uses is not geometry.
    pub(super) fn corners(&self) -> impl Iterator<Item = DVec3> + '_ {
        self.triangles().as_flattened().iter().map(|&vertex| self.vertices.get(vertex as usize))
    }

    pub(super) fn is_f64(&self) -> bool {
        matches!(self.vertices, Vertices::Double(_))
    }
}

impl Topology {
    #[inline(always)]
    pub(super) fn triangle(&self, vertices: &[Vec3], index: u32) -> Triangle {
        let [a, b, c] = self.triangles[index as usize];
        Triangle { a: vertices[a as usize], b: vertices[b as usize], c: vertices[c as usize] }
    }

    pub(super) fn size_in_bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(&*self.triangles) + size_of_val(&*self.faces)
    }
}

impl Vertices {
    fn len(&self) -> usize {
        match self {
            Vertices::Single(vertices) => vertices.len(),
            Vertices::Double(vertices) => vertices.len(),
        }
    }

    #[inline]
    fn get(&self, index: usize) -> DVec3 {
        match self {
            Vertices::Single(vertices) => vertices[index].into(),
            Vertices::Double(vertices) => vertices[index],
        }
    }

    /// Moves the vertices of a mesh by `origin`, and rounds them.
    pub(super) fn localize(self, topology: &Topology, origin: DVec3) -> Result<Vec<Vec3>> {
        if self.len() != topology.vertex_count {
            return Err(Error::Length {
                what: "vertices",
                expected: topology.vertex_count,
                found: self.len(),
            });
        }
        let local = |vertex: DVec3| (vertex - origin).as_vec3();
        let are_finite = |vertices: &[Vec3]| {
            let values: &[f32] = bytemuck::cast_slice(vertices);
            values.iter().fold(true, |all, value| all & value.is_finite())
        };
        match self {
            Vertices::Single(vertices) if origin == DVec3::ZERO && are_finite(&vertices) => {
                Ok(vertices)
            }
            _ => {
                let moved: Vec<_> = (0..self.len()).map(|index| local(self.get(index))).collect();
                if !are_finite(&moved) {
                    self.check(&topology.triangles, |vertex| {
                        let overflow =
                            (!local(vertex).is_finite()).then_some(Flaw::OutOfRange("position"));
                        Flaw::in_coordinates("position", vertex).or(overflow)
                    })?;
                }
                Ok(moved)
            }
        }
    }

    /// Names the first triangle with a bad corner, or else the first bad vertex that none uses.
    fn check(&self, triangles: &[[u32; 3]], flaw_of: impl Fn(DVec3) -> Option<Flaw>) -> Result<()> {
        let count = self.len();
        let bad_vertex = (0..count).find_map(|index| Some((index, flaw_of(self.get(index))?)));
        for (corner, &vertex) in triangles.as_flattened().iter().enumerate() {
            let vertex = vertex as usize;
            let flaw = if vertex >= count {
                Some(Flaw::NoSuchVertex(count))
            } else {
                bad_vertex.and_then(|_| flaw_of(self.get(vertex)))
            };
            if let Some(flaw) = flaw {
                return Err(Error::InvalidCorner { triangle: corner / 3, vertex, flaw });
            }
        }
        bad_vertex
            .map_or(Ok(()), |(index, flaw)| Err(Error::Invalid { kind: "vertex", index, flaw }))
    }
}
