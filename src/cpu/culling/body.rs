//! A vector of objects, and their distances from a frustum's planes. Twin of `shaders/cull/body.wgsl`.
//!
//! An object is the image of the unit cube or ball: `w + A·q`, where `w = M·c + t`, and column `k` of
//! `A` is that of `M` times the half extent `h_k`. Its furthest point along a plane's normal is at the
//! height `f = n·w + d + |Aᵀn|`, in the 1-norm for the cube and the 2-norm for the ball.
//!
//! No component of `n` exceeds 1, so apart from `d` the terms of `f` add up to at most the *size*
//! `L = Σ |M_ik|·(|c_k| + |h_k|) + Σ |t_i|`. They pass through at most 12 roundings: 2 in `c`, 4 in `w`,
//! 1 in `n`, 4 in the height and 1 in the last sum. `d` passes through 5, and matters to the sign only
//! while `|d| ≤ L`. Scaling a [`Cut`] adds 2, and one more covers the second order: `20·u·L`, for all six
//! planes. A box without a matrix saves the 4 in `w`, and may spend 2 more on each count in one long sum.
//!
//! Underflow costs 2⁻¹⁵⁰ at a time, which a matrix may magnify if it is in `c` or `h`, and 2⁻⁷⁴ in the
//! root of a sum of squares. Each has its floor.

use crate::cpu::lanes::{columns, triples};
use crate::frustum::View;
use crate::kernel::frustum_bound::{Cut, Cuts, is_parted};
use crate::number::{Float, Lanes, ROUNDOFF, Truth, vector};
use crate::shape::Form;
use fearless_simd::prelude::*;

const ROUNDINGS: f32 = 20.0;
const EXTENT_FLOOR: f32 = 1.0 / (1u128 << 100) as f32;
const ERROR_FLOOR: f32 = 1.0 / (1u128 << 70) as f32;

type Triple<S> = [<S as Simd>::f32s; 3];

/// `FIELDS` is that of its [`Form`].
pub(super) struct Body<S: Simd, const FIELDS: usize, const IS_PLACED: bool> {
    centre: Triple<S>,
    half: Triple<S>,
    /// The columns of `A`, if it is placed.
    axes: [Triple<S>; 3],
    error: S::f32s,
    /// Valid, and of a size that nothing overflows at.
    is_ordinary: S::mask32s,
    is_empty: S::mask32s,
}

impl<S: Simd, const FIELDS: usize, const IS_PLACED: bool> Body<S, FIELDS, IS_PLACED> {
    const IS_ROUND: bool = FIELDS == Form::Sphere.fields();
    /// Whether it extends equally far along every normal.
    const HAS_ONE_REACH: bool = FIELDS == Form::Point.fields() || Self::IS_ROUND && !IS_PLACED;

    #[inline(always)]
    pub fn load(simd: S, bounds: &[u32], matrices: &[u32]) -> Self {
        let (zero, none) = (S::f32s::splat(simd, 0.0), S::mask32s::splat(simd, false));
        let (mut centre, mut half, mut is_ordinary, mut is_empty) =
            ([zero; 3], [zero; 3], !none, none);
        if FIELDS == Form::Point.fields() {
            centre = triples(simd, bounds);
        } else if Self::IS_ROUND {
            let [x, y, z, radius, ..] = columns(simd, bounds, FIELDS);
            (centre, half, is_ordinary) = ([x, y, z], [radius; 3], radius.simd_ge(0.0));
        } else {
            let (first, second) =
                (triples(simd, bounds), triples(simd, &bounds[3 * S::f32s::LEN..]));
            let mut least = zero;
            for axis in 0..3 {
                let (min, max) = first[axis].deinterleave(second[axis]);
                let extent = max - min;
                (centre[axis], half[axis]) = (extent.mul_add(0.5, min), extent * 0.5);
                least = if axis == 0 { extent } else { least.min(extent) };
            }
            is_empty = least.simd_lt(0.0);
        }
        let mut spans = [centre[0].abs(), centre[1].abs(), centre[2].abs()];
        if FIELDS != Form::Point.fields() {
            // A half extent below zero makes an object empty or invalid, and its size moot.
            for axis in 0..3 {
                spans[axis] += if IS_PLACED { half[axis].abs() } else { half[axis] };
            }
        }
        let (mut size, mut axes) = (spans[0] + spans[1] + spans[2], [[zero; 3]; 3]);
        if IS_PLACED {
            let (left, right) = (columns(simd, matrices, 16), columns(simd, &matrices[8..], 16));
            let columns = [&left[..4], &left[4..8], &right[..4], &right[4..8]];
            let local =
                std::mem::replace(&mut centre, [columns[3][0], columns[3][1], columns[3][2]]);
            size = norm::<S>(&centre);
            is_ordinary &= columns[3][3].simd_eq(1.0);
            for k in 0..3 {
                let column = [columns[k][0], columns[k][1], columns[k][2]];
                size = norm::<S>(&column).mul_add(spans[k] + EXTENT_FLOOR, size);
                is_ordinary &= columns[k][3].simd_eq(0.0);
                for i in 0..3 {
                    centre[i] = column[i].mul_add(local[k], centre[i]);
                    axes[k][i] = column[i] * half[k];
                }
            }
        }
        is_ordinary &= size.simd_lt(View::MAX_SIZE);
        Body {
            centre,
            half,
            axes,
            error: size.mul_add(ROUNDINGS * ROUNDOFF, ERROR_FLOOR),
            is_ordinary,
            is_empty,
        }
    }

    #[inline(always)]
    fn height(&self, [x, y, z, offset]: [f32; 4]) -> S::f32s {
        self.centre[0].mul_add(x, self.centre[1].mul_add(y, self.centre[2].mul_add(z, offset)))
    }

    /// `Aᵀn`.
    #[inline(always)]
    fn pulled_back(&self, [x, y, z, _]: [f32; 4]) -> Triple<S> {
        let mut normal = [self.half[0] * x, self.half[1] * y, self.half[2] * z];
        if IS_PLACED {
            for (component, axis) in normal.iter_mut().zip(&self.axes) {
                *component = axis[0].mul_add(x, axis[1].mul_add(y, axis[2] * z));
            }
        }
        normal
    }

    /// `|Aᵀn|`.
    #[inline(always)]
    fn reach(&self, plane: [f32; 4]) -> S::f32s {
        if Self::HAS_ONE_REACH {
            return self.half[0];
        }
        if !IS_PLACED {
            let [x, y, z] = self.half;
            return x.mul_add(plane[0].abs(), y.mul_add(plane[1].abs(), z * plane[2].abs()));
        }
        let [x, y, z] = self.pulled_back(plane);
        if Self::IS_ROUND {
            x.mul_add(x, y.mul_add(y, z * z)).sqrt()
        } else {
            norm::<S>(&[x, y, z])
        }
    }

    /// Whether it is kept by the six planes, or with `IS_TIGHT` by the frustum. That is not proved here
    /// for what lies about an edge.
    #[inline(always)]
    pub fn is_kept<const IS_TIGHT: bool>(&self, view: &View) -> Truth<S::mask32s> {
        let mut tops = [self.error; 6];
        for (top, &plane) in tops.iter_mut().zip(&view.planes) {
            *top = self.height(plane);
            if FIELDS == Form::Box.fields() && !IS_PLACED && !IS_TIGHT {
                for (half, component) in self.half.iter().zip(plane) {
                    *top = half.mul_add(component.abs(), *top);
                }
            } else if !Self::HAS_ONE_REACH {
                *top += self.reach(plane);
            }
        }
        let [a, b, c, d, e, f] = tops;
        let mut top = a.min(b).min(c.min(d)).min(e.min(f));
        if Self::IS_ROUND && !IS_PLACED {
            top += self.half[0];
        }
        let mut is_in = top.simd_gt(self.error);
        if IS_TIGHT {
            let far = self.error.constant(f64::from(f32::MAX));
            let (mut middle, mut bottom, mut next_bottom) = (far, far, far);
            for &plane in &view.planes {
                let (height, reach) = (self.height(plane), self.reach(plane));
                middle = middle.min(height);
                next_bottom = next_bottom.min(bottom.max(height - reach));
                bottom = bottom.min(height - reach);
            }
            // Its centre is inside, or it sticks out through just one plane.
            is_in &= middle.max(next_bottom).simd_gt(self.error);
        }
        Truth {
            yes: self.is_ordinary & is_in & !self.is_empty,
            no: self.is_ordinary & (top.simd_lt(-self.error) | self.is_empty),
        }
    }

    /// Where it is proved to lie wholly inside.
    #[inline(always)]
    pub fn is_inside(&self, view: &View) -> S::mask32s {
        let mut is_inside = self.is_ordinary & !self.is_empty;
        for &plane in &view.planes {
            is_inside &= (self.height(plane) - self.reach(plane)).simd_gt(self.error);
        }
        is_inside
    }

    /// Whether the chosen lanes meet the frustum.
    #[inline(always)]
    pub fn meets(&self, view: &View, chosen: S::mask32s) -> Truth<S::mask32s> {
        let (passes, zero) = (self.is_kept::<false>(view), self.error.constant(0.0));
        let mut cuts = ScaledCuts::<S> { fields: [[zero; 5]; 6], crosses: [chosen; 6] };
        for (index, &plane) in view.planes.iter().enumerate() {
            let (height, reach, [x, y, z]) =
                (self.height(plane), self.reach(plane), self.pulled_back(plane));
            let scale = zero.constant(1.0) / (reach + self.error);
            cuts.fields[index] =
                [x * scale, y * scale, z * scale, height * scale, self.error * scale];
            cuts.crosses[index] &=
                self.is_ordinary & !passes.no & !(height - reach).simd_gt(self.error);
        }
        passes & !cuts.part(Self::IS_ROUND)
    }
}

#[inline(always)]
fn norm<S: Simd>([x, y, z]: &Triple<S>) -> S::f32s {
    x.abs() + y.abs() + z.abs()
}

/// Each is scaled so that its numbers are about 1.
///
/// Within the object, the true plane lies between two copies of the computed one that are moved by the
/// error. So the normal counts as exact, and what holds for every offset in that range is true.
struct ScaledCuts<S: Simd> {
    /// The normal, the offset and its error.
    fields: [[S::f32s; 5]; 6],
    crosses: [S::mask32s; 6],
}

impl<S: Simd> ScaledCuts<S> {
    /// It is long and seldom needed, so all kinds of object share one copy.
    #[inline(never)]
    fn part(&self, is_round: bool) -> Truth<S::mask32s> {
        self.fields[0][0].token().vectorize(
            #[inline(always)]
            || is_parted(self, is_round),
        )
    }
}

impl<S: Simd> Cuts<Lanes<S::f32s>> for ScaledCuts<S> {
    #[inline(always)]
    fn get(&self, plane: usize) -> Cut<Lanes<S::f32s>> {
        let [x, y, z, offset, error] = self.fields[plane];
        Cut { normal: vector([x, y, z]), offset: Lanes::<S::f32s>::within(offset, error) }
    }

    #[inline(always)]
    fn crosses(&self, plane: usize) -> S::mask32s {
        self.crosses[plane]
    }

    #[inline(always)]
    fn any(mask: S::mask32s) -> bool {
        mask.any_true()
    }
}
