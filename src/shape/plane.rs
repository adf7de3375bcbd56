use super::{Shape, Triangle, flaw_in_direction, flaw_in_point, sealed::Fields};
use crate::error::Flaw;
use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec3};

/// The points `p` with `normal·p + offset = 0`. It is two-sided.
///
/// ```
/// use secant::Plane;
///
/// let floor = Plane::new([0.0, 0.0, 1.0], -2.0);
/// assert_eq!(Plane::through([5.0, 5.0, 2.0], [0.0, 0.0, 1.0]), floor);
/// assert_eq!(Plane::from_points([0.0, 0.0, 2.0], [1.0, 0.0, 2.0], [0.0, 1.0, 2.0]), floor);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Plane {
    /// Any non-zero vector that its front faces along.
    pub normal: Vec3,
    /// The `d` of its table.
    pub offset: f32,
}

impl Plane {
    /// The plane with these coefficients.
    pub fn new(normal: impl Into<Vec3>, offset: f32) -> Self {
        Plane { normal: normal.into(), offset }
    }

    /// The plane through a point. Its offset is rounded.
    pub fn through(point: impl Into<Vec3>, normal: impl Into<Vec3>) -> Self {
        Self::rounded(point.into(), normal.into().into())
    }

    /// The plane through three points, facing along `(b − a) × (c − a)`. Its coefficients are rounded.
    /// For points in a line the normal is zero, which a query reports as an error.
    pub fn from_points(a: impl Into<Vec3>, b: impl Into<Vec3>, c: impl Into<Vec3>) -> Self {
        let triangle = Triangle::new(a, b, c);
        let normal = if triangle.flaw().is_some() { DVec3::NAN } else { triangle.normal() };
        Self::rounded(triangle.a, normal)
    }

    fn rounded(point: Vec3, mut normal: DVec3) -> Self {
        let size = normal.abs().max_element();
        if size > 0.0 && !(1e-9..1e9).contains(&size) || size * point.as_dvec3().length() > 1e38 {
            // A power of two changes no digit, and keeps the coefficients within `f32`.
            normal /= 8.0 * f64::from_bits(size.to_bits() & f64::INFINITY.to_bits());
        }
        let normal = normal.as_vec3();
        Plane { normal, offset: 0.0 - normal.as_dvec3().dot(point.into()) as f32 }
    }
}

impl Shape for Plane {}

impl Fields for Plane {
    const NAME: &str = "plane";
    const PLURAL: &str = "planes";
    const POINTS: usize = 0;
    const NON_ZERO: Option<usize> = Some(0);
    const FINITE: usize = 4;

    #[inline]
    fn flaw_in(row: &[f64]) -> Option<Flaw> {
        flaw_in_direction("normal", row).or(flaw_in_point("offset", &[row[3]; 3]))
    }

    #[inline]
    fn move_row(row: &mut [f64], origin: DVec3) {
        row[3] += DVec3::from_slice(row).dot(origin);
    }
}
