use super::{Shape, flaw_in_direction, flaw_in_point, flaw_in_radius, sealed::Fields};
use crate::error::Flaw;
use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec3, Vec3Swizzles};

/// A closed, two-sided disk.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Disk {
    /// Its centre.
    pub centre: Vec3,
    /// Any non-zero vector that its front faces along.
    pub normal: Vec3,
    /// Its radius, which may be zero.
    pub radius: f32,
}

impl Disk {
    /// The disk about a centre.
    pub fn new(centre: impl Into<Vec3>, normal: impl Into<Vec3>, radius: f32) -> Self {
        Disk { centre: centre.into(), normal: normal.into(), radius }
    }
}

impl Shape for Disk {}

impl Fields for Disk {
    const NAME: &str = "disk";
    const PLURAL: &str = "disks";
    const POINTS: usize = 1;
    const NON_ZERO: Option<usize> = Some(3);
    const RADIUS: Option<usize> = Some(6);
    const FINITE: usize = 7;

    #[inline]
    fn flaw_in(row: &[f64]) -> Option<Flaw> {
        flaw_in_point("centre", row)
            .or(flaw_in_direction("normal", &row[3..]))
            .or(flaw_in_radius(row[6]))
    }

    #[inline]
    fn extent(row: &[f64]) -> Option<[DVec3; 2]> {
        let (centre, normal) = (DVec3::from_slice(row), DVec3::from_slice(&row[3..]));
        let squares = normal * normal;
        let reach =
            ((squares.yzx() + squares.zxy()) / squares.element_sum()).map(f64::sqrt) * row[6];
        Some([centre - reach, centre + reach])
    }
}
