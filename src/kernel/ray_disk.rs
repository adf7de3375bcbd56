//! Ray against disk: where it meets the plane, and how far that is from the centre.

use super::meeting::{axes, nudge_shortens};
use super::{Meeting, Passage, Rule, Target, triple};
use crate::number::{
    Arithmetic, Estimate, Float, Lanes, Number, Root, Scalar, Truth, difference, dot,
    squared_length, vector,
};
use crate::shape::{Disk, Path, fields};
use fearless_simd::prelude::*;
use std::cmp::Ordering;

/// 2⁶⁰. A length within this factor of 1 has a normal square.
const LENGTH_RANGE: f64 = (1u64 << 60) as f64;

struct Terms<N> {
    direction: [N; 3],
    normal: [N; 3],
    /// From the origin to the centre.
    offset: [N; 3],
    det: N,
    /// `t` multiplied by the determinant.
    t: N,
}

impl<N: Arithmetic> Terms<N> {
    #[inline(always)]
    fn new(path: &Path<N::Input>, disk: &[N::Input]) -> Self {
        let (direction, normal) = (path.direction::<N>(), vector(triple(disk, 3)));
        let offset = difference(triple(disk, 0), path.origin);
        Terms { det: dot(&normal, &direction), t: dot(&normal, &offset), direction, normal, offset }
    }

    /// From a centre at `offset` to where the line meets its plane, multiplied by the determinant.
    fn spoke(&self, offset: &[N; 3]) -> [N; 3] {
        let t = dot(&self.normal, offset);
        [0, 1, 2].map(|axis| t.times(&self.direction[axis]).minus(&self.det.times(&offset[axis])))
    }
}

impl Target for Disk {
    const IS_SOLID: bool = false;

    /// The spoke `t·d − offset` errs by the radius of `t` times `|d|`, and by three roundings of its
    /// terms. Its length takes three more, and comparing it one. The radius has room for its own.
    #[inline(always)]
    fn passage<S: Simd, V: Float<S>>(path: &Path<V>, fields: &[V], _: Rule) -> Passage<S, V> {
        let terms = Terms::<Lanes<V>>::new(path, fields);
        let t = Estimate::of(&terms.t).over(Estimate::of(&terms.det));
        let (radius, zero) = (fields[6], t.value.constant(0.0));
        let (mut square, mut speed, mut distance) = (zero, zero, zero);
        for axis in 0..3 {
            let (step, offset) = (terms.direction[axis].value, terms.offset[axis].value);
            let spoke = t.value.mul_add(step, -offset);
            (square, speed, distance) =
                (spoke.mul_add(spoke, square), speed + step.abs(), distance + offset.abs());
        }
        let rounding = (t.value.abs().mul_add(speed, distance))
            .mul_add(zero.roundings(8.0), zero.constant(1.0 / LENGTH_RANGE));
        let (length, error) = (square.sqrt(), t.radius.mul_add(speed, rounding));
        let is_inside = Truth {
            yes: (length + error).simd_lt(radius),
            no: (length.min(zero.constant(LENGTH_RANGE)) - error).simd_gt(radius),
        };
        let crosses_plane = terms.det.is_positive() | terms.det.is_negative();
        Passage::of_flat(is_inside & crosses_plane, t, terms.det.value)
    }

    #[inline]
    fn meeting<N: Scalar>(&self, path: &Path, rule: Rule) -> Option<Option<Meeting<N>>> {
        let terms = Terms::<N>::new(path, fields(self));
        let facing = terms.det.sign()?;
        if facing.is_eq() {
            return Some(None);
        }
        let spoke = terms.spoke(&terms.offset);
        let room = N::of(self.radius).times(&terms.det).squared().minus(&squared_length(&spoke));
        let passes = match (room.sign()?, rule) {
            (Ordering::Equal, Rule::Nudged) => {
                // Moving the origin is moving the centre the other way.
                let steps = axes::<N>().map(|axis| terms.spoke(&axis).map(|step| step.negated()));
                nudge_shortens(&spoke, &steps)?
            }
            (sign, _) => sign.is_ge(),
        };
        let t = Root::fraction(&terms.t, &terms.det)?;
        Some(passes.then_some(Meeting::Flat { t, is_front: facing.is_lt(), weights: None }))
    }
}
