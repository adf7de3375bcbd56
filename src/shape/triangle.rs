use super::{Shape, flaw_in_point, sealed::Fields};
use crate::error::Flaw;
use crate::number::{Scalar, approximate_vector, cross, decide, difference};
use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec3};

/// A closed, two-sided triangle. Its front faces along `(b − a) × (c − a)`.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Triangle {
    /// The corner at `u = v = 0`.
    pub a: Vec3,
    /// The corner at `u = 1`.
    pub b: Vec3,
    /// The corner at `v = 1`.
    pub c: Vec3,
}

impl Triangle {
    /// The triangle with these corners.
    pub fn new(a: impl Into<Vec3>, b: impl Into<Vec3>, c: impl Into<Vec3>) -> Self {
        Triangle { a: a.into(), b: b.into(), c: c.into() }
    }

    #[inline(always)]
    pub(crate) fn corners(&self) -> [[f32; 3]; 3] {
        bytemuck::cast(*self)
    }

    /// `(b − a) × (c − a)`, each component to within 2⁻²⁴ of itself however thin the triangle is.
    pub(crate) fn normal(&self) -> DVec3 {
        fn attempt<N: Scalar>([a, b, c]: [[f32; 3]; 3]) -> Option<DVec3> {
            approximate_vector(&cross::<N>(&difference(b, a), &difference(c, a)))
        }
        decide!(attempt(self.corners()))
    }
}

impl Shape for Triangle {}

impl Fields for Triangle {
    const NAME: &str = "triangle";
    const PLURAL: &str = "triangles";
    const POINTS: usize = 3;
    const FINITE: usize = 9;

    #[inline]
    fn flaw_in(row: &[f64]) -> Option<Flaw> {
        flaw_in_point("corner a", row)
            .or(flaw_in_point("corner b", &row[3..]))
            .or(flaw_in_point("corner c", &row[6..]))
    }
}
