use super::{Shape, flaw_in_point, sealed::Fields};
use crate::error::Flaw;
use glam::Vec3;

impl Shape for Vec3 {}

impl Fields for Vec3 {
    const NAME: &str = "point";
    const PLURAL: &str = "points";
    const POINTS: usize = 1;
    const FINITE: usize = 3;

    #[inline]
    fn flaw_in(row: &[f64]) -> Option<Flaw> {
        flaw_in_point("position", row)
    }
}
