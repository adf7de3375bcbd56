use super::{Shape, flaw_in_point, flaw_in_radius, sealed::Fields};
use crate::error::Flaw;
use bytemuck::{Pod, Zeroable};
use glam::Vec3;

/// A closed ball.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Sphere {
    /// Its centre.
    pub centre: Vec3,
    /// Its radius, which may be zero.
    pub radius: f32,
}

impl Sphere {
    /// The sphere about a centre.
    pub fn new(centre: impl Into<Vec3>, radius: f32) -> Self {
        Sphere { centre: centre.into(), radius }
    }
}

impl Shape for Sphere {}

impl Fields for Sphere {
    const NAME: &str = "sphere";
    const PLURAL: &str = "spheres";
    const POINTS: usize = 1;
    const RADIUS: Option<usize> = Some(3);
    const FINITE: usize = 4;

    #[inline]
    fn flaw_in(row: &[f64]) -> Option<Flaw> {
        flaw_in_point("centre", row).or(flaw_in_radius(row[3]))
    }
}
