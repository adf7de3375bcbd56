//! The slab test for a tree's boxes. It may report a box that the ray misses, never the reverse.
//!
//! A plane is reached at `plane·inverse + offset`, where `offset = −origin·inverse`. Fused or not,
//! that errs by at most 3u of the result plus 3u of the offset, and a rounded direction adds u of the
//! result. The offset's part is taken up by moving it by 4u of itself, down for entry and up for exit.
//! So if the ray meets the box at `t`, then `near ≤ t + 4u·|t|` and `far ≥ t − 4u·|t|`. Lowering `near`
//! by `10u·|near|` covers both errors and its own rounding, so it ends below both `t` and `far`.
//!
//! An origin that is known only to within a *blur* moves each plane by that times the inverse.
//!
//! A direction component under 2⁻⁴⁰ of the largest, such as zero, is raised to that size, so that
//! no infinity or NaN arises. Nothing in the scene lies beyond `|t| = reach / largest`, and up to
//! there the change moves that axis's planes by at most twice this `t`. Its slab is padded by four
//! times as much, which covers the roundings too, and in space is 2⁻³⁸ of the reach.

use crate::number::ROUNDOFF;
use crate::shape::{Aabb, Path, Placement};
use fearless_simd::prelude::*;
use glam::DVec3;

/// 2⁴⁰. With the origin and the reach below it, and the largest direction component within this
/// factor of 1, no term exceeds 2¹²².
pub(crate) const RANGE: f32 = (1u64 << 40) as f32;

/// What the slab test needs of a ray, for each lane and axis.
pub(crate) struct SlabRay<S: Simd> {
    pub inverse: [S::f32s; 3],
    pub entry_offset: [S::f32s; 3],
    pub exit_offset: [S::f32s; 3],
}

/// How far a scene extends from each lane's ray.
pub(crate) struct Reach<S: Simd> {
    /// The greatest distance along an axis from the origin to a point of the scene.
    pub distance: S::f32s,
    /// The direction's largest component.
    pub speed: S::f32s,
    /// Which rays are finite, and inside the range that the bounds hold in.
    pub is_in_range: S::mask32s,
}

impl<S: Simd> Reach<S> {
    /// `distance` is what [`Self::distance`] is to be.
    #[inline(always)]
    pub fn new(origin: [S::f32s; 3], direction: [S::f32s; 3], distance: S::f32s) -> Self {
        let (mut speed, mut total) = (direction[0].abs(), distance);
        for axis in 0..3 {
            speed = speed.max(direction[axis].abs());
            // Unlike `max`, a sum is sure to keep a NaN.
            total = total + origin[axis].abs() + direction[axis].abs();
        }
        Reach { distance, speed, is_in_range: total.simd_le(RANGE) & speed.simd_ge(1.0 / RANGE) }
    }

    #[inline(always)]
    pub fn of_box(origin: [S::f32s; 3], direction: [S::f32s; 3], scene: &Aabb) -> Self {
        let mut distance = S::f32s::splat(origin[0].token(), 0.0);
        for (axis, &origin) in origin.iter().enumerate() {
            distance = distance.max(origin - scene.min[axis]).max(-(origin - scene.max[axis]));
        }
        Self::new(origin, direction, distance)
    }
}

impl<S: Simd> SlabRay<S> {
    #[inline(always)]
    pub fn new(
        origin: [S::f32s; 3],
        direction: [S::f32s; 3],
        reach: &Reach<S>,
        blur: Option<S::f32s>,
    ) -> Self {
        let zero = S::f32s::splat(origin[0].token(), 0.0);
        let (least, horizon) = (reach.speed * (1.0 / RANGE), reach.distance / reach.speed);
        let mut ray =
            SlabRay::<S> { inverse: direction, entry_offset: origin, exit_offset: origin };
        for axis in 0..3 {
            let size = direction[axis].abs();
            let inverse = (zero + 1.0) / size.max(least).copysign(direction[axis]);
            let offset = -origin[axis] * inverse;
            // The smallest normal number covers underflow.
            let pad = size.simd_lt(least).select(horizon * 4.0, zero) + f32::MIN_POSITIVE;
            let mut pad = offset.abs().mul_add(4.0 * ROUNDOFF, pad);
            if let Some(blur) = blur {
                pad = blur.mul_add(inverse.abs(), pad);
            }
            (ray.inverse[axis], ray.entry_offset[axis], ray.exit_offset[axis]) =
                (inverse, offset - pad, offset + pad);
        }
        ray
    }

    /// For boxes given by the planes that the ray enters and leaves through, a `t` at or before its
    /// entry, and a `t` that is no lower if it meets the box within `range`.
    #[inline(always)]
    pub fn span(
        &self,
        entry: [S::f32s; 3],
        exit: [S::f32s; 3],
        range: [S::f32s; 2],
    ) -> [S::f32s; 2] {
        let (mut nears, mut fars) = (entry, exit);
        for axis in 0..3 {
            nears[axis] = entry[axis].mul_add(self.inverse[axis], self.entry_offset[axis]);
            fars[axis] = exit[axis].mul_add(self.inverse[axis], self.exit_offset[axis]);
        }
        let near = nears[0].max(range[0]).max(nears[1].max(nears[2]));
        let far = fars[0].min(range[1]).min(fars[1].min(fars[2]));
        [near.abs().mul_add(-10.0 * ROUNDOFF, near), far]
    }

    /// Whether each lane's ray may meet one box within `range`.
    #[inline(always)]
    pub fn meets(&self, aabb: &Aabb, range: [S::f32s; 2]) -> S::mask32s {
        let simd = range[0].token();
        let (mut entry, mut exit) = (self.inverse, self.inverse);
        for axis in 0..3 {
            let (low, high) =
                (S::f32s::splat(simd, aabb.min[axis]), S::f32s::splat(simd, aabb.max[axis]));
            let is_negative = self.inverse[axis].simd_lt(0.0);
            (entry[axis], exit[axis]) =
                (is_negative.select(high, low), is_negative.select(low, high));
        }
        let [near, far] = self.span(entry, exit, range);
        near.simd_le(far)
    }
}

/// The test in `f64` for the reference, as `(plane − origin)·inverse`, which errs by 4u of the
/// result. No `f32` input overflows or underflows here.
pub(crate) struct WideSlabRay {
    origin: DVec3,
    inverse: DVec3,
    blur: f64,
}

impl WideSlabRay {
    pub fn new(path: &Path) -> Self {
        let [origin, direction] = path.widened();
        WideSlabRay { origin, inverse: direction.recip(), blur: 0.0 }
    }

    /// The ray in the space of an instance whose mesh lies in `bounds`. The blur is derived as for
    /// [`LocalRay`](super::local_ray::LocalRay), with the inverse's 2⁻²³ for all of its errors.
    pub fn local(path: &Path, placement: &Placement, bounds: &Aabb) -> Self {
        let ([origin, direction], inverse) = (path.widened(), placement.inverse());
        let offset = origin - placement.translation.as_dvec3();
        let error = |vector: DVec3| (inverse.abs() * vector.abs()).max_element() / (1 << 22) as f64;
        let (origin_error, direction_error) = (error(offset), error(direction));
        let (origin, direction) = (inverse * offset, inverse * direction);
        let reach =
            (origin - bounds.min.as_dvec3()).max(bounds.max.as_dvec3() - origin).max_element();
        let speed = (direction.abs().max_element() - direction_error).max(0.0);
        let blur = origin_error + (reach + origin_error) * (direction_error / speed);
        WideSlabRay { origin, inverse: direction.recip(), blur }
    }

    /// A `t` at or before the entry into the box, if the ray may meet it within `range`.
    #[inline]
    pub fn entry(&self, aabb: &Aabb, range: [f64; 2]) -> Option<f64> {
        let [mut near, mut far] = range;
        for axis in 0..3 {
            let low = unclamped(aabb.min[axis], f32::MIN) - self.origin[axis] - self.blur;
            let high = unclamped(aabb.max[axis], f32::MAX) - self.origin[axis] + self.blur;
            let (entry, exit) = if self.inverse[axis] < 0.0 { (high, low) } else { (low, high) };
            // A ray along a face gives 0·∞, and `max` and `min` pass over that NaN.
            near = near.max(entry * self.inverse[axis]);
            far = far.min(exit * self.inverse[axis]);
        }
        let near = near - near.abs() * 10.0 * (f64::EPSILON / 2.0);
        (near <= far).then_some(near)
    }
}

/// A box that reaches beyond `f32`'s range is stored as ending at its `limit`.
#[inline]
fn unclamped(plane: f32, limit: f32) -> f64 {
    if plane == limit { f64::INFINITY.copysign(limit.into()) } else { plane.into() }
}
