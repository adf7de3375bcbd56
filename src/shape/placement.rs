//! Where an instance stands.

use super::Triangle;
use crate::error::Flaw;
use crate::number::{Scalar, cross, decide, dot, vector};
use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, DAffine3, DMat3, DMat4, DVec3, Mat3, Mat4, Vec3};

/// The affine matrix of an instance, made from any of glam's with `into`.
///
/// Its linear part is rounded to `f32`. Its translation is first moved by the
/// [scene's origin](crate::Scene::origin), so one in `f64` keeps its precision.
#[derive(Clone, Copy, Debug)]
pub struct Transform {
    matrix: DMat4,
    pub(crate) is_f64: bool,
}

impl From<DMat4> for Transform {
    fn from(matrix: DMat4) -> Self {
        Transform { matrix, is_f64: true }
    }
}

impl From<DAffine3> for Transform {
    fn from(matrix: DAffine3) -> Self {
        DMat4::from(matrix).into()
    }
}

impl From<Mat4> for Transform {
    fn from(matrix: Mat4) -> Self {
        Transform { matrix: matrix.as_dmat4(), is_f64: false }
    }
}

impl From<Affine3A> for Transform {
    fn from(matrix: Affine3A) -> Self {
        Mat4::from(matrix).into()
    }
}

impl Transform {
    pub(crate) fn affine(&self) -> DAffine3 {
        DAffine3::from_mat4(self.matrix)
    }

    /// The placement of a mesh that is measured from `mesh_origin`, in a scene that is measured from
    /// `scene_origin`.
    pub(crate) fn place(&self, mesh_origin: DVec3, scene_origin: DVec3) -> Result<Placement, Flaw> {
        Flaw::in_affine(&self.matrix).map_or(Ok(()), Err)?;
        let affine = self.affine();
        let linear = affine.matrix3.as_mat3();
        let translation = (affine.transform_point3(mesh_origin) - scene_origin).as_vec3();
        if !linear.is_finite() || !translation.is_finite() {
            return Err(Flaw::OutOfRange("matrix"));
        }
        let rows = linear.transpose().to_cols_array_2d();
        let determinant = decide!(determinant(rows));
        if determinant == 0.0 {
            return Err(Flaw::Singular);
        }
        Ok(Placement { rows, translation, handedness: determinant.signum() as f32 })
    }
}

/// Bounds the factor by which a matrix can lengthen a vector, with room for a rounding to `f32`. Its square is the
/// largest eigenvalue of `MᵀM`, which no sum over a row's absolute values is under. For a turn and an even scale
/// that is exact.
pub(crate) fn norm(matrix: DMat3) -> f64 {
    ((matrix.transpose() * matrix).abs() * DVec3::ONE).max_element().sqrt() * 1.001
}

fn determinant<N: Scalar>([x, y, z]: [[f32; 3]; 3]) -> Option<f64> {
    dot::<N>(&cross(&vector(x), &vector(y)), &vector(z)).approximate()
}

/// An invertible `f32` matrix, which is applied exactly.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Placement {
    pub rows: [[f32; 3]; 3],
    pub translation: Vec3,
    /// −1 if it mirrors, else 1.
    pub handedness: f32,
}

impl Placement {
    pub const IDENTITY: Placement = Placement {
        rows: [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]],
        translation: Vec3::ZERO,
        handedness: 1.0,
    };

    #[inline]
    pub fn affine(&self) -> DAffine3 {
        let linear = Mat3::from_cols_array_2d(&self.rows).transpose();
        DAffine3::from_mat3_translation(linear.as_dmat3(), self.translation.into())
    }

    /// Bounds the factor by which it lengthens a vector.
    pub fn stretch(&self) -> f64 {
        norm(self.affine().matrix3)
    }

    /// What it does to a normal whose length is an area, and which keeps its side in a mirror.
    pub fn cofactors(&self) -> DMat3 {
        let DMat3 { x_axis: x, y_axis: y, z_axis: z } = self.affine().matrix3;
        DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y)) * f64::from(self.handedness)
    }

    /// Bounds every coordinate, and every term of one, of a mesh with this largest coordinate.
    #[inline]
    pub fn reach(&self, extent: f32) -> f32 {
        // A subnormal coordinate may lose digits before the matrix magnifies it.
        let sums = Vec3::from(self.rows.map(|row| Vec3::from(row).abs().element_sum()));
        (sums * (extent + f32::MIN_POSITIVE) + self.translation.abs()).max_element()
    }

    /// The inverse of the linear part, each entry to within 2⁻²³ of itself: 2⁻²⁴ from the determinant,
    /// and the cofactors are differences of exact products.
    pub fn inverse(&self) -> DMat3 {
        let [x, y, z] = self.rows.map(|row| Vec3::from(row).as_dvec3());
        DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y))
            * decide!(determinant(self.rows)).recip()
    }
}

/// A triangle of an instance.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct PlacedTriangle {
    pub triangle: Triangle,
    pub placement: Placement,
}
