//! The frustum as a value: how it is made, and its planes.

mod classify;
mod clip;
mod extent;
mod polyhedron;
mod view;

pub use classify::Containment;
pub use clip::Clipped;
pub use extent::Corner;
pub(crate) use view::View;

use crate::error::{Error, Flaw, Result};
use crate::number::{Arithmetic, Exact, nearest_finite};
use crate::shape::{HalfSpace, Plane, Shape, Transform};
use glam::{DMat4, DVec3, DVec4, Mat4, Vec4};

/// The most frustums that are culled in one call.
pub const MAX_FRUSTUMS: usize = 32;

/// The depths that a projection gives to the near and the far plane.
///
/// Reversal changes only which plane is called near. In a perspective that is seen from the matrix, so
/// the first two serve for reversed perspectives too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Depth {
    /// As in wgpu, Vulkan, Metal and Direct3D.
    ZeroToOne,
    /// As in OpenGL.
    MinusOneToOne,
    /// [`Self::ZeroToOne`], reversed.
    OneToZero,
    /// [`Self::MinusOneToOne`], reversed.
    OneToMinusOne,
}

/// One of a frustum's planes. Left is where clip-space `x = −w`, and bottom where `y = −w`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Face {
    Left,
    Right,
    Bottom,
    Top,
    Near,
    Far,
}

impl Face {
    /// In the order that [`Frustum::from_planes`] takes.
    pub const ALL: [Face; 6] =
        [Face::Left, Face::Right, Face::Bottom, Face::Top, Face::Near, Face::Far];
}

/// What a camera sees: the closed region inside up to six planes.
///
/// Its decisions are exact for the `f32` matrix or planes that it was made from.
///
/// ```
/// use secant::glam::{Mat4, Vec3};
/// use secant::{Containment, Corner, Depth, Face, Frustum, Sphere};
///
/// // Looking down −z through 90°, from 0.5 to infinity, with reversed depth.
/// let rows = [[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 0.0, 0.5], [0.0, 0.0, -1.0, 0.0]];
/// let frustum = Frustum::new(Mat4::from_cols_array_2d(&rows).transpose(), Depth::ZeroToOne)?;
/// assert_eq!(frustum.classify(&Sphere::new([0.0, 0.0, -9.0], 1.0))?, Containment::Inside);
/// assert_eq!(frustum.corner(Corner::NearTopLeft), Some(Vec3::new(-0.5, 0.5, -0.5)));
/// assert_eq!((frustum.plane(Face::Far), frustum.eye()), (None, Some(Vec3::ZERO)));
/// # Ok::<(), secant::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frustum {
    /// By [`Face`].
    sides: [Option<HalfSpace>; 6],
    /// Absent if it was made from planes.
    source: Option<Source>,
    rounded: View,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Source {
    matrix: Mat4,
    depth: Depth,
    view_and_projection: Option<[Mat4; 2]>,
}

impl Frustum {
    /// From a projection, or from the product of a projection and a view.
    pub fn new(matrix: Mat4, depth: Depth) -> Result<Frustum> {
        Self::of_matrix(matrix, depth, None).map_err(Error::Setting)
    }

    /// From `projection · view`, each entry of which is rounded once.
    pub fn from_view_projection(view: Mat4, projection: Mat4, depth: Depth) -> Result<Frustum> {
        Self::of_product(view, projection, depth).map_err(Error::Setting)
    }

    /// From planes whose normals point inwards, in the order of [`Face::ALL`]. Any may be `None`.
    ///
    /// The order matters only to what is named after a face: the planes, the corners and the eye.
    pub fn from_planes(planes: [impl Into<Option<Plane>>; 6]) -> Result<Frustum> {
        let planes = planes.map(Into::into);
        for (index, plane) in planes.iter().enumerate() {
            if let Some(flaw) = plane.as_ref().and_then(Plane::flaw) {
                return Err(Error::Invalid { kind: "plane", index, flaw });
            }
        }
        Self::of_sides(planes.map(|plane| plane.map(HalfSpace::of)), None).map_err(Error::Setting)
    }

    fn of_product(view: Mat4, projection: Mat4, depth: Depth) -> Result<Frustum, Flaw> {
        Flaw::in_matrix(&view.as_dmat4())
            .or(Flaw::in_matrix(&projection.as_dmat4()))
            .map_or(Ok(()), Err)?;
        let entry = |index: usize| {
            let (row, column) = (projection.row(index % 4), view.col(index / 4));
            let term = |k: usize| Exact::of(row[k]).times(&Exact::of(column[k]));
            term(0).plus(&term(1)).plus(&term(2)).plus(&term(3)).nearest_f32()
        };
        Self::of_matrix(
            Mat4::from_cols_array(&std::array::from_fn(entry)),
            depth,
            Some([view, projection]),
        )
    }

    fn of_matrix(
        matrix: Mat4,
        depth: Depth,
        view_and_projection: Option<[Mat4; 2]>,
    ) -> Result<Frustum, Flaw> {
        Flaw::in_matrix(&matrix.as_dmat4()).map_or(Ok(()), Err)?;
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| matrix.row(row));
        let lowest = match depth {
            Depth::ZeroToOne | Depth::OneToZero => (z, Vec4::ZERO),
            Depth::MinusOneToOne | Depth::OneToMinusOne => (w, -z),
        };
        let all = [(w, -x), (w, x), (w, -y), (w, y), lowest, (w, z)]
            .map(|(plus, minus)| HalfSpace { plus, minus });
        // A plane without a normal is at infinity, and has everything on one side.
        let sides =
            all.map(|side| Some(side).filter(|side| side.widened().truncate() != DVec3::ZERO));
        let shuts_out_all =
            all.iter().zip(&sides).any(|(side, kept)| kept.is_none() && side.widened().w < 0.0);
        if shuts_out_all || sides == [None; 6] {
            return Err(Flaw::EnclosesNothing);
        }
        let mut frustum =
            Self::of_sides(sides, Some(Source { matrix, depth, view_and_projection }))?;
        let is_said_reversed = matches!(depth, Depth::OneToZero | Depth::OneToMinusOne);
        if polyhedron::is_reversed(&all).unwrap_or(is_said_reversed) {
            frustum.sides.swap(Face::Near as usize, Face::Far as usize);
        }
        Ok(frustum)
    }

    fn of_sides(sides: [Option<HalfSpace>; 6], source: Option<Source>) -> Result<Frustum, Flaw> {
        if !polyhedron::has_volume(&sides) {
            return Err(Flaw::EnclosesNothing);
        }
        Ok(Frustum { sides, source, rounded: View::of(&sides) })
    }

    /// The same frustum, which in culling also drops what passes the six planes yet does not meet it,
    /// such as a large box beyond a corner.
    #[must_use]
    pub fn tight(mut self) -> Frustum {
        self.rounded.is_tight = 1;
        self
    }

    /// Whether it culls [tightly](Self::tight).
    pub fn is_tight(&self) -> bool {
        self.rounded.is_tight != 0
    }

    /// The frustum moved by an invertible affine matrix. Its own matrix or planes are rounded anew.
    pub fn transformed(&self, transform: impl Into<Transform>) -> Result<Frustum> {
        let transform = transform.into();
        transform.place(DVec3::ZERO, DVec3::ZERO).map_err(Error::Setting)?;
        let inverse = DMat4::from(transform.affine().inverse());
        if !inverse.is_finite() {
            return Err(Error::Setting(Flaw::Singular));
        }
        let moved = |matrix: Mat4| (matrix.as_dmat4() * inverse).as_mat4();
        let frustum =
            match self.source {
                None => Self::from_planes(self.sides.map(|side| {
                    side.map(|side| rounded_plane(inverse.transpose() * side.widened()))
                })),
                Some(Source { depth, view_and_projection: Some([view, projection]), .. }) => {
                    Self::from_view_projection(moved(view), projection, depth)
                }
                Some(Source { matrix, depth, .. }) => Self::new(moved(matrix), depth),
            };
        frustum.map(|frustum| if self.is_tight() { frustum.tight() } else { frustum })
    }

    /// A plane as the matrix gives it, rounded, with its normal inwards. One at infinity is `None`.
    pub fn plane(&self, face: Face) -> Option<Plane> {
        self.sides[face as usize].map(|side| rounded_plane(side.widened()))
    }

    /// [`Self::plane`] with a normal of unit length, so that it measures distances.
    pub fn unit_plane(&self, face: Face) -> Option<Plane> {
        let [x, y, z, offset] =
            self.sides[face as usize]?.normalized().to_array().map(nearest_finite);
        Some(Plane::new([x, y, z], offset))
    }

    /// The matrix from world to clip space, unless it was made from planes.
    pub fn matrix(&self) -> Option<Mat4> {
        Some(self.source?.matrix)
    }

    /// The view matrix, if it was [made from one](Self::from_view_projection).
    pub fn view(&self) -> Option<Mat4> {
        self.source?.view_and_projection.map(|[view, _]| view)
    }

    /// The projection matrix, if it was [made from one and a view](Self::from_view_projection).
    pub fn projection(&self) -> Option<Mat4> {
        self.source?.view_and_projection.map(|[_, projection]| projection)
    }

    /// What the fast paths test against.
    #[inline]
    pub(crate) fn rounded(&self) -> &View {
        &self.rounded
    }
}

/// Scaled by a power of two if it would overflow, or if its normal would lose digits.
fn rounded_plane(mut coefficients: DVec4) -> Plane {
    let (largest, normal) =
        (coefficients.abs().max_element(), coefficients.truncate().abs().max_element());
    let is_lossy = normal < 1e-30 && coefficients.as_vec4().as_dvec4() != coefficients;
    if largest > f32::MAX.into() || is_lossy {
        coefficients *=
            (1u128 << 126) as f64 / f64::from_bits(largest.to_bits() & f64::INFINITY.to_bits());
    }
    Plane::new(coefficients.truncate().as_vec3(), coefficients.w as f32)
}
