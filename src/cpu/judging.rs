//! Decides a group of candidates, in `f32` where that will do and else in `f64`, and measures them in `f64`.

use super::block::{FRONT, MAX_T, PLACED};
use super::group::{Group, ROWS};
use super::lanes::{load, ones, store};
use super::sides::{masks_of_sides, on_sides};
use super::wavefront::Stage;
use crate::kernel::triangle_sieve::{self, Sieve};
use crate::kernel::{Target, ray_triangle};
use crate::number::{Estimate, Float, Truth};
use crate::shape::{Path, Triangle};
use fearless_simd::prelude::*;

/// A measured `t`, `u` or `v` is within this share of its value, or of 1.
const PRECISION: f64 = 1.0 / (1 << 22) as f64;
/// A measured `t` errs by under 1.25·2⁻²² once it is rounded. This covers two of them, and the
/// rounding of the sum.
pub(super) const T_MARGIN: f32 = 1.0 / (1 << 20) as f32;

/// The first crossing on a wanted side, for each lane.
struct Verdict<S: Simd> {
    /// A proved hit is always precise.
    is_hit: Truth<S::mask64s>,
    /// Where the measure holds if there is a hit.
    is_precise: S::mask64s,
    weightless: S::u64s,
    measure: Measure<S>,
}

/// A crossing's `t`, `u` and `v`, and whether it is at the front.
type Measure<S> = ([<S as Simd>::f64s; 3], <S as Simd>::mask64s);

impl Group {
    /// Fills the rows from `low` to `numbers`, for crossings on these sides. It leaves out the vectors that have no bit in
    /// `chosen`.
    #[inline(always)]
    pub fn judge<S: Simd, T: Target>(
        &mut self,
        simd: S,
        stage: &Stage,
        mut chosen: u64,
        sides: u32,
    ) {
        while let Some(at) = take_vector::<S>(&mut chosen) {
            let a = self.verdict::<S, T, 0>(simd, stage, at, sides);
            let b = self.verdict::<S, T, 1>(simd, stage, at, sides);
            let is_hit = Truth {
                yes: a.is_hit.yes.narrow(b.is_hit.yes),
                no: a.is_hit.no.narrow(b.is_hit.no),
            };
            let is_precise = a.is_precise.narrow(b.is_precise);
            store(a.weightless.narrow(b.weightless), &mut self.weightless, at);
            self.record_bounds::<S>(at, is_hit, a.measure.0[0].narrow(b.measure.0[0]), is_precise);
            if stage.goal.is_measured() {
                self.record_measures::<S, T>(stage, at, [a.measure, b.measure]);
            }
        }
    }

    /// [`Self::judge`] for triangles, in `f32`, unless they `ARE_PROVED` already. Returns the candidates that
    /// it has left open.
    #[inline(always)]
    pub fn judge_by_sieve<S: Simd, const ARE_PROVED: bool>(
        &mut self,
        simd: S,
        stage: &Stage,
        mut chosen: u64,
    ) -> u64 {
        let (all, mut open) = (S::mask32s::splat(simd, true), chosen);
        while let Some(at) = take_vector::<S>(&mut chosen) {
            let is_hit = if ARE_PROVED { all.into() } else { self.sift(simd, stage, at) };
            open &= !((is_hit.yes | is_hit.no).to_bitmask() << at);
            if (open >> at) % (1 << S::u32s::LEN) != 0 {
                continue;
            }
            store(S::u32s::splat(simd, 0), &mut self.weightless, at);
            let mut t = S::f32s::splat(simd, 0.0);
            if stage.goal.is_measured() {
                let (path, shape) = self.half::<S, Triangle, 0>(simd, stage, at);
                let a = ray_triangle::measure::<S>(&path, &shape);
                let (path, shape) = self.half::<S, Triangle, 1>(simd, stage, at);
                let b = ray_triangle::measure::<S>(&path, &shape);
                t = a.0[0].narrow(b.0[0]);
                self.record_measures::<S, Triangle>(stage, at, [a, b]);
            }
            self.record_bounds::<S>(at, is_hit, t, all);
        }
        open
    }

    #[inline(always)]
    fn sift<S: Simd>(&self, simd: S, stage: &Stage, at: usize) -> Truth<S::mask32s> {
        let zero = S::f32s::splat(simd, 0.0);
        let (mut ray, mut corners) = ([zero; 8], [zero; 9]);
        for (field, row) in ray.iter_mut().zip(&self.rays) {
            *field = load(simd, row, at);
        }
        for (field, row) in corners.iter_mut().zip(&self.shapes) {
            *field = S::f32s::from_bits(load(simd, row, at));
        }
        let [ox, oy, oz, x, y, z, t_min, t_max] = ray;
        let direction = if stage.casts.is_sight { [x - ox, y - oy, z - oz] } else { [x, y, z] };
        let sieve = Sieve::<S> {
            origin: [ox, oy, oz],
            direction,
            slack: Sieve::<S>::slack(direction),
            behind: zero,
        };
        let sifted = sieve.sift(&corners, triangle_sieve::size::<S>(&corners), None);
        let mut is_hit = sifted.is_hit([t_min, t_max]);
        if stage.is_filtered {
            let wanted = masks_of_sides::<S>(load(simd, &self.sides, at));
            is_hit = on_sides(is_hit, sifted.pierces(), sifted.is_front, wanted);
        }
        Truth { yes: is_hit.yes & t_min.simd_ge(0.0), no: is_hit.no & t_min.simd_ge(0.0) }
    }

    /// `t` holds where it is precise.
    #[inline(always)]
    fn record_bounds<S: Simd>(
        &mut self,
        at: usize,
        is_hit: Truth<S::mask32s>,
        t: S::f32s,
        is_precise: S::mask32s,
    ) {
        let infinity = S::f32s::splat(t.token(), f32::INFINITY);
        let margin = t.abs().mul_add(T_MARGIN, f32::MIN_POSITIVE);
        store(
            is_hit.no.select(infinity, is_precise.select(t - margin, -infinity)),
            &mut self.low,
            at,
        );
        store(
            is_hit.yes.select(t + margin, S::f32s::splat(t.token(), f32::NAN)),
            &mut self.high,
            at,
        );
    }

    #[inline(always)]
    fn record_measures<S: Simd, T: Target>(
        &mut self,
        stage: &Stage,
        at: usize,
        [(a, a_is_front), (b, b_is_front)]: [Measure<S>; 2],
    ) {
        let (simd, t) = (a[0].token(), a[0].narrow(b[0]));
        // A proved `t` lies in the range, and rounding keeps it there. Adding zero turns −0 into 0.
        store(t + 0.0, &mut self.t_u_v[0], at);
        let [mut u, mut v] = [a[1].narrow(b[1]), a[2].narrow(b[2])];
        if !T::IS_SOLID {
            [u, v] = round_into_triangle::<S>(u, v);
        }
        store(u, &mut self.t_u_v[1], at);
        store(v, &mut self.t_u_v[2], at);
        let first_number =
            if stage.layer.class().is_some() { stage.layer.first_number } else { PLACED };
        let number = load::<S, S::u32s>(simd, &self.ids, at) + first_number;
        store(a_is_front.narrow(b_is_front).select(number | FRONT, number), &mut self.numbers, at);
    }

    /// A vector of `f64` holds the rays and shapes of half of the candidates at `at`.
    #[inline(always)]
    fn half<S: Simd, T, const HALF: usize>(
        &self,
        simd: S,
        stage: &Stage,
        at: usize,
    ) -> (Path<S::f64s>, [S::f64s; ROWS]) {
        let zero = S::f64s::splat(simd, 0.0);
        let (mut ray, mut shape) = ([zero; 8], [zero; ROWS]);
        for (field, row) in ray.iter_mut().zip(&self.rays) {
            *field = <[_; 2]>::from(load::<S, S::f32s>(simd, row, at).widen())[HALF];
        }
        for (field, row) in
            shape.iter_mut().zip(&self.shapes).take(size_of::<T>() / size_of::<f32>())
        {
            *field = <[_; 2]>::from(S::f32s::from_bits(load(simd, row, at)).widen())[HALF];
        }
        (
            Path::new(ray, if stage.casts.is_sight { [ray[0], ray[1], ray[2]] } else { [zero; 3] }),
            shape,
        )
    }

    #[inline(always)]
    fn verdict<S: Simd, T: Target, const HALF: usize>(
        &self,
        simd: S,
        stage: &Stage,
        at: usize,
        sides: u32,
    ) -> Verdict<S> {
        let ((path, shape), zero) =
            (self.half::<S, T, HALF>(simd, stage, at), S::f64s::splat(simd, 0.0));
        let mut passage = T::passage::<S, S::f64s>(&path, &shape, stage.goal.rule());
        let weightless = T::decide_ties::<S>(&path, &shape, stage.goal.rule(), &mut passage);

        let mut wanted = S::u32s::splat(simd, sides);
        if stage.is_filtered {
            wanted &= load::<S, S::u32s>(simd, &self.sides, at);
        }
        let [front, back] = masks_of_sides::<S>(wanted);
        let [wants_front, wants_back] =
            [<[_; 2]>::from(front.widen())[HALF], <[_; 2]>::from(back.widen())[HALF]];
        let mut is_hit = passage.is_hit(&path, 0);
        let (mut t, mut is_front) = (passage.t[0], passage.is_front);
        if T::IS_SOLID {
            let (enters, leaves) =
                (is_hit & wants_front.into(), passage.is_hit(&path, 1) & wants_back.into());
            is_front = !enters.no;
            is_hit = Truth { yes: enters.yes | enters.no & leaves.yes, no: enters.no & leaves.no };
            t = Estimate::choose(is_front, t, passage.t[1]);
        } else {
            is_hit = on_sides(is_hit, passage.passes.yes, is_front, [wants_front, wants_back]);
        }
        let is_precise = t.is_within(PRECISION)
            & passage.weight_error.simd_le(zero.constant(PRECISION))
            & t.value.abs().simd_le(zero.constant(MAX_T));
        is_hit.yes &= is_precise;
        let [u, v] = if !T::IS_SOLID || stage.goal.is_measured() {
            T::coordinates(&path, &shape, &passage, is_front)
        } else {
            [zero; 2]
        };
        Verdict { is_hit, is_precise, weightless, measure: ([t.value, u, v], is_front) }
    }
}

/// Clears the bits of the first vector that has any, and returns where it starts.
#[inline(always)]
fn take_vector<S: Simd>(lanes: &mut u64) -> Option<usize> {
    let at = ones(*lanes).next()? / S::u32s::LEN * S::u32s::LEN;
    *lanes &= !(((1 << S::u32s::LEN) - 1) << at);
    Some(at)
}

/// What [`Hit::new`](crate::Hit) does to weights, for a vector of them.
#[inline(always)]
fn round_into_triangle<S: Simd>(u: S::f32s, v: S::f32s) -> [S::f32s; 2] {
    let (u, v) = (u.abs().min(1.0), v.abs().min(1.0));
    let (cap, is_u_larger) = (-u.max(v) + 1.0, u.simd_gt(v));
    [is_u_larger.select(u, u.min(cap)), is_u_larger.select(v.min(cap), v)]
}
