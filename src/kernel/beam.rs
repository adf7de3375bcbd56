//! One test of boxes for several rays that run side by side. It may report a box that all of them miss, never the reverse.
//!
//! Take an axis that the rays mostly rise along. For `t ≥ 0` each lies between a *leading* ray, made of the greatest
//! origin and direction, and a *trailing* one, made of the least. So it enters a slab no sooner than the first, and leaves
//! no later than the second. Both `t` are found and padded as in [`slabs`](super::slabs), except that the first is
//! lowered through its inverse.
//!
//! Either direction is raised to 2⁻⁴⁰ of the speed if it is less, even from below zero. That only hastens the leading
//! ray. The trailing one is set back by all that it gains before the rays have left the scene. They differ by at most
//! [`MAX_SPREAD`] of the speed, so that is by `t = 8/7·reach / speed`, and 5/4 covers the roundings. The smallest normal
//! number covers the underflow of that quotient.

use super::slabs::RANGE;
use crate::number::{ROUNDOFF, Triple};
use crate::shape::Aabb;
use bytemuck::Zeroable;
use fearless_simd::prelude::*;

pub(crate) const MAX_BEAMS: usize = 16;
/// How far directions may differ, as a share of their size, and origins, as a share of the scene's.
const MAX_SPREAD: f32 = 1.0 / 8.0;
const MAX_GIRTH: f32 = 1.0 / 16.0;

/// In each lane, the least and the greatest of some rays' origins and directions, on each axis.
pub(crate) struct Sheaves<S: Simd> {
    pub origins: [Triple<S>; 2],
    pub directions: [Triple<S>; 2],
}

impl<S: Simd> Sheaves<S> {
    /// The directions' largest component.
    #[inline(always)]
    fn speed(&self) -> S::f32s {
        self.directions[1].largest().max(-self.directions[0].least())
    }

    /// How far the origins are apart.
    #[inline(always)]
    pub fn girth(&self) -> S::f32s {
        (self.origins[1] - self.origins[0]).largest()
    }

    #[inline(always)]
    pub fn are_narrow(&self, scene: &Aabb) -> S::mask32s {
        (self.directions[1] - self.directions[0]).largest().simd_le(self.speed() * MAX_SPREAD)
            & self.girth().simd_le(MAX_GIRTH * (scene.max - scene.min).max_element())
    }
}

/// Each row has a lane for each beam.
#[derive(Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Beams {
    /// For the planes that it enters and leaves through, on each axis.
    inverses: [[[f32; MAX_BEAMS]; 3]; 2],
    offsets: [[[f32; MAX_BEAMS]; 3]; 2],
    /// Bit `axis` is set where it mostly falls.
    pub octants: [u32; MAX_BEAMS],
}

impl Beams {
    /// Sets the beams from `first` on. One holds if its rays are within [`RANGE`], and [narrow](Sheaves::are_narrow).
    #[inline(always)]
    pub fn set<S: Simd>(&mut self, first: usize, sheaves: &Sheaves<S>, scene: &Aabb) {
        let ([low, high], speed) = (sheaves.origins, sheaves.speed());
        let (simd, lanes) = (speed.token(), first..first + S::f32s::LEN);
        let reach = (high - Triple::splat(simd, scene.min))
            .max(Triple::splat(simd, scene.max) - low)
            .largest();
        let (least, end) = (speed * (1.0 / RANGE), (reach / speed + f32::MIN_POSITIVE) * 1.25);
        let (one, mut octants) = (S::f32s::splat(simd, 1.0), S::u32s::splat(simd, 0));
        for axis in 0..3 {
            let [lowest, highest] = [sheaves.directions[0].0[axis], sheaves.directions[1].0[axis]];
            let fastest = highest.max(-lowest);
            let falls = highest.simd_lt(fastest);
            let (sign, slowest) = (falls.select(-one, one), falls.select(-highest, lowest));
            let leading = sign * (1.0 - 10.0 * ROUNDOFF) / fastest.max(least);
            let trailing = sign / slowest.max(least);
            let lag = (slowest.max(least) - slowest) * trailing.abs() * end;

            let entry = -falls.select(low.0[axis], high.0[axis]) * leading;
            let exit = -falls.select(high.0[axis], low.0[axis]) * trailing;
            let sides =
                [(leading, entry - pad::<S>(entry)), (trailing, exit + (pad::<S>(exit) + lag))];
            for (side, (inverse, offset)) in sides.into_iter().enumerate() {
                inverse.store_slice(&mut self.inverses[side][axis][lanes.clone()]);
                offset.store_slice(&mut self.offsets[side][axis][lanes.clone()]);
            }
            octants = falls.select(octants | 1 << axis, octants);
        }
        octants.store_slice(&mut self.octants[lanes]);
    }

    /// For boxes given by the planes that a beam enters and leaves through: where a ray may meet one up to `horizon`, and a
    /// `t` at or before that.
    #[inline(always)]
    pub fn meets<S: Simd>(
        &self,
        beam: usize,
        mut planes: [[S::f32s; 3]; 2],
        horizon: f32,
    ) -> (S::mask32s, S::f32s) {
        for (side, planes) in planes.iter_mut().enumerate() {
            for (axis, plane) in planes.iter_mut().enumerate() {
                *plane =
                    plane.mul_add(self.inverses[side][axis][beam], self.offsets[side][axis][beam]);
            }
        }
        let [nears, fars] = planes;
        let near = nears[0].max(0.0).max(nears[1].max(nears[2]));
        (near.simd_le(fars[0].min(horizon).min(fars[1].min(fars[2]))), near)
    }
}

#[inline(always)]
fn pad<S: Simd>(offset: S::f32s) -> S::f32s {
    offset.abs().mul_add(4.0 * ROUNDOFF, f32::MIN_POSITIVE)
}
