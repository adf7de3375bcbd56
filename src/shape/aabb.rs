use super::{Shape, flaw_in_point, sealed::Fields};
use crate::error::Flaw;
use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec3};

/// A closed axis-aligned box. It may be flat; with any `min > max` it is empty.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Aabb {
    /// The lowest corner.
    pub min: Vec3,
    /// The highest corner.
    pub max: Vec3,
}

impl Aabb {
    /// The box between two corners.
    pub fn new(min: impl Into<Vec3>, max: impl Into<Vec3>) -> Self {
        Aabb { min: min.into(), max: max.into() }
    }

    /// Whether the box holds no point.
    pub fn is_empty(&self) -> bool {
        self.min.cmpgt(self.max).any()
    }

    /// In size, of either corner.
    #[inline(always)]
    pub(crate) fn largest_coordinate(&self) -> f32 {
        self.min.abs().max(self.max.abs()).max_element()
    }
}

impl Shape for Aabb {}

impl Fields for Aabb {
    const NAME: &str = "box";
    const PLURAL: &str = "boxes";
    const POINTS: usize = 2;
    const FINITE: usize = 6;

    #[inline]
    fn flaw_in(row: &[f64]) -> Option<Flaw> {
        flaw_in_point("lowest corner", row).or(flaw_in_point("highest corner", &row[3..]))
    }

    #[inline]
    fn extent(row: &[f64]) -> Option<[DVec3; 2]> {
        let [min, max] = [row, &row[3..]].map(DVec3::from_slice);
        min.cmple(max).all().then_some([min, max])
    }
}
