use super::Ray;
use crate::number::{Arithmetic, difference, nearest_finite};
use glam::DVec3;

/// A ray whose direction is the exact difference `head − tail`: what the kernels take.
///
/// An ordinary ray has a tail of zero. A line of sight has its origin there, so that it ends exactly
/// at its head.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Path<I = f32> {
    pub origin: [I; 3],
    pub head: [I; 3],
    pub tail: [I; 3],
    pub t_min: I,
    pub t_max: I,
}

impl<I: Copy> Path<I> {
    /// From the fields of a [`Ray`].
    #[inline(always)]
    pub fn new(fields: [I; 8], tail: [I; 3]) -> Self {
        let [ox, oy, oz, x, y, z, t_min, t_max] = fields;
        Path { origin: [ox, oy, oz], head: [x, y, z], tail, t_min, t_max }
    }

    #[inline(always)]
    pub fn direction<N: Arithmetic<Input = I>>(&self) -> [N; 3] {
        difference(self.head, self.tail)
    }
}

impl Path {
    /// With `is_sight`, the ray's direction is taken to be the point that it reaches at `t = 1`.
    #[inline(always)]
    pub fn of(ray: &Ray, is_sight: bool) -> Self {
        Path::new(bytemuck::cast(*ray), if is_sight { ray.origin.into() } else { [0.0; 3] })
    }

    /// The origin and the direction. That of a line of sight may be rounded.
    #[inline]
    pub fn widened(&self) -> [DVec3; 2] {
        let [origin, head, tail] =
            [self.origin, self.head, self.tail].map(|point| DVec3::from(point.map(f64::from)));
        [origin, head - tail]
    }

    /// The `f32` in the range that is nearest to `t`.
    #[inline(always)]
    pub fn round_into_range(&self, t: f64) -> f32 {
        // Adding zero turns −0 into 0.
        nearest_finite(t).max(self.t_min).min(self.t_max) + 0.0
    }

    /// Whether its points are finite, and its range has no NaN.
    pub fn is_valid(&self) -> bool {
        self.origin.iter().chain(&self.head).all(|value| value.is_finite())
            && !self.t_min.is_nan()
            && !self.t_max.is_nan()
    }

    /// Whether it has no direction, or its range holds no real number.
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.t_min.max(f32::MIN) > self.t_max.min(f32::MAX) || self.head == self.tail
    }
}
