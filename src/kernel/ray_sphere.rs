//! Ray against sphere: the quadratic `a·t² + 2b·t + c = 0`, where for `m = o − centre`
//! `a = d·d`, `b = m·d` and `c = m·m − r²`.
//!
//! The discriminant `b² − ac` is taken as `a·r² − |m × d|²`, which does not cancel for a small, distant
//! sphere.

use super::angles::angles;
use super::meeting::{axes, nudge_shortens};
use super::{Meeting, Passage, Rule, Target, triple};
use crate::number::{
    Arithmetic, Double, Estimate, Float, Lanes, Number, Root, Scalar, Truth, cross, difference,
    dot, squared_length,
};
use crate::shape::{Path, Sphere, fields};
use fearless_simd::prelude::*;
use glam::DVec3;
use std::cmp::Ordering;
use std::f64::consts::{PI, TAU};

struct Terms<N> {
    direction: [N; 3],
    moment: [N; 3],
    a: N,
    b: N,
    c: N,
    discriminant: N,
}

impl<N: Arithmetic> Terms<N> {
    #[inline(always)]
    fn new(path: &Path<N::Input>, sphere: &[N::Input]) -> Self {
        let (direction, offset) =
            (path.direction::<N>(), difference(path.origin, triple(sphere, 0)));
        let (radius, moment) = (N::of(sphere[3]), cross(&offset, &direction));
        let (a, radius_squared) = (dot(&direction, &direction), radius.times(&radius));
        Terms {
            b: dot(&offset, &direction),
            c: dot(&offset, &offset).minus(&radius_squared),
            discriminant: squared_length(&moment).negated().plus_product(&a, &radius_squared),
            a,
            direction,
            moment,
        }
    }
}

impl Target for Sphere {
    const IS_SOLID: bool = true;

    /// With `q = −b ∓ √discriminant`, the sign chosen so that nothing cancels, the roots are `q/a` and
    /// `c/q`. An error `e` in `x` is at most `e/√x` in its root. The root and the sum round once each.
    #[inline(always)]
    fn passage<S: Simd, V: Float<S>>(path: &Path<V>, fields: &[V], _: Rule) -> Passage<S, V> {
        let Terms { a, b, c, discriminant, .. } = Terms::<Lanes<V>>::new(path, fields);
        let passes =
            Truth { yes: discriminant.is_positive().yes, no: discriminant.is_negative().yes };
        let root = discriminant.value.sqrt();
        let q = -(b.value + root.copysign(b.value));
        let radius = q.abs().mul_add(q.roundings(3.0), b.error() + discriminant.error() / root);
        let q = Estimate { value: q, radius };
        let (outer, inner) = (q.over(Estimate::of(&a)), Estimate::of(&c).over(q));
        let leads = q.value.simd_lt(root.constant(0.0));
        let ends = [Estimate::choose(leads, outer, inner), Estimate::choose(leads, inner, outer)];
        Passage::of_solid(passes, ends)
    }

    #[inline(always)]
    fn coordinates<S: Simd, V: Float<S>>(
        path: &Path<V>,
        fields: &[V],
        _: &Passage<S, V>,
        is_first: V::Mask,
    ) -> [V; 2] {
        let Terms { direction, moment, discriminant, .. } = Terms::<Lanes<V>>::new(path, fields);
        let (root, middle) = (discriminant.value.sqrt(), cross(&direction, &moment));
        let mut spoke = [is_first.select(-root, root); 3];
        for axis in 0..3 {
            spoke[axis] = spoke[axis].mul_add(direction[axis].value, middle[axis].value);
        }
        angles(spoke)
    }

    #[inline]
    fn meeting<N: Scalar>(&self, path: &Path, rule: Rule) -> Option<Option<Meeting<N>>> {
        let terms = Terms::<N>::new(path, fields(self));
        let passes = match (terms.discriminant.sign()?, rule) {
            (Ordering::Equal, Rule::Nudged) => {
                nudge_shortens(&terms.moment, &axes().map(|axis| cross(&axis, &terms.direction)))?
            }
            (sign, _) => sign.is_ge(),
        };
        if !passes {
            return Some(None);
        }
        Some(Some(Meeting::Solid(Root::pair(&terms.b.negated(), &terms.discriminant, &terms.a)?)))
    }
}

/// The unit vector from the centre to where the line enters or leaves: `d × (m × d) ∓ d·√discriminant`,
/// normalised. A sphere that is a point faces the ray as it enters.
pub(crate) fn normal_at(path: &Path, sphere: &Sphere, is_entry: bool) -> DVec3 {
    let terms = Terms::<Double>::new(path, fields(sphere));
    let [direction, moment] =
        [terms.direction, terms.moment].map(|vector| DVec3::from(vector.map(|part| part.value)));
    let outward = if is_entry { -direction } else { direction };
    let spoke = direction.cross(moment) + outward * terms.discriminant.value.max(0.0).sqrt();
    (spoke / spoke.abs().max_element()).try_normalize().unwrap_or(outward.normalize())
}

/// φ and θ there, scaled to 0..1.
pub(super) fn angles_at(path: &Path, sphere: &Sphere, is_entry: bool) -> [f64; 2] {
    // Adding zero turns −0 into 0.
    let DVec3 { x, y, z } = normal_at(path, sphere, is_entry) + 0.0;
    [y.atan2(x).rem_euclid(TAU) / TAU, x.hypot(y).atan2(z) / PI]
}
