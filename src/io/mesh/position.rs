//! The types that vertices are gathered in.

use glam::{DVec3, Vec3};

/// `Vec3` where a file holds no more, which saves a copy at twice the size, and otherwise `DVec3`.
pub(super) trait Position: Copy + Into<DVec3> {
    fn nearest(point: DVec3) -> Self;
}

impl Position for Vec3 {
    #[inline]
    fn nearest(point: DVec3) -> Vec3 {
        point.as_vec3()
    }
}

impl Position for DVec3 {
    #[inline]
    fn nearest(point: DVec3) -> DVec3 {
        point
    }
}
