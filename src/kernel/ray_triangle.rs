//! Ray against triangle: Cramer's rule for `o + t·d = a + u·(b − a) + v·(c − a)`.

use super::meeting::first_sign;
use super::{Meeting, Passage, Rule, Target, axial, triple};
use crate::number::{
    Arithmetic, Double, Estimate, Exact, Float, Lanes, Number, Root, Rounded, Scalar, Truth, cross,
    difference, dot, vector,
};
use crate::shape::{Path, PlacedTriangle, Triangle, fields};
use fearless_simd::prelude::*;
use glam::DVec3;

/// A triangle as seen from a point.
pub(crate) struct View<N> {
    pub edge_b: [N; 3],
    pub edge_c: [N; 3],
    /// From the point to corner `a`.
    pub offset: [N; 3],
}

impl<N: Arithmetic> View<N> {
    /// For the fields of a [`Triangle`].
    #[inline(always)]
    pub fn plain(point: [N::Input; 3], fields: &[N::Input]) -> Self {
        let a = triple(fields, 0);
        View {
            edge_b: difference(triple(fields, 3), a),
            edge_c: difference(triple(fields, 6), a),
            offset: difference(a, point),
        }
    }

    /// For the fields of a [`PlacedTriangle`], in world space.
    #[inline(always)]
    pub fn placed(point: [N::Input; 3], fields: &[N::Input]) -> Self {
        let local = Self::plain(point, fields);
        let (a, mut world) = (vector::<N>(triple(fields, 0)), Self::plain(point, fields));
        for axis in 0..3 {
            let row = vector(triple(fields, 9 + 3 * axis));
            world.edge_b[axis] = dot(&row, &local.edge_b);
            world.edge_c[axis] = dot(&row, &local.edge_c);
            world.offset[axis] = dot(&row, &a).plus(&N::difference(fields[18 + axis], point[axis]));
        }
        world
    }

    #[inline(always)]
    pub fn normal(&self) -> [N; 3] {
        cross(&self.edge_b, &self.edge_c)
    }

    /// Negative if the point lies on the side that the normal points to.
    #[inline(always)]
    pub fn depth(&self) -> N {
        dot(&self.normal(), &self.offset)
    }
}

/// The axis of the normal's largest component, and the next two components in cyclic order, divided by that one. Each errs
/// by under 2⁻³⁰ before it is rounded. A triangle of zero area has none.
pub(crate) fn compute_scaled_normal(triangle: &Triangle) -> Option<(usize, [f32; 2])> {
    let estimate = View::<Double>::plain([0.0; 3], fields(triangle)).normal();
    let mut normal = DVec3::from(estimate.each_ref().map(|component| component.value));
    // An error `e` in each component moves a quotient by under `2e` over the largest.
    let max_error = normal.abs().max_element() / (1u64 << 32) as f64;
    if estimate.iter().any(|component| component.error() > max_error) {
        normal = View::<Exact>::plain([0.0; 3], fields(triangle))
            .normal()
            .map(|component| component.to_f64())
            .into();
    }
    let axis = normal.abs().max_position();
    (normal[axis] != 0.0)
        .then(|| (axis, [1, 2].map(|step| (normal[(axis + step) % 3] / normal[axis]) as f32)))
}

/// The determinant, and `t`, `u` and `v` multiplied by it.
pub(crate) struct Terms<N> {
    /// Negative where the ray runs against the normal.
    pub det: N,
    pub t: N,
    pub u: N,
    pub v: N,
}

impl<N: Arithmetic> Terms<N> {
    #[inline(always)]
    pub fn new(direction: &[N; 3], view: &View<N>) -> Self {
        let moment = cross(direction, &view.offset);
        Terms {
            det: dot(&view.normal(), direction),
            t: view.depth(),
            u: dot(&moment, &view.edge_c).negated(),
            v: dot(&moment, &view.edge_b),
        }
    }

    /// The weight of corner `a`, multiplied by the determinant.
    #[inline(always)]
    fn w(&self) -> N {
        self.det.minus(&self.u).minus(&self.v)
    }
}

impl<N: Number> Terms<N> {
    /// Whether the ray's line passes through the closed triangle.
    ///
    /// It does when the three weights do not differ in sign and are not all zero. They sum to
    /// `det`, so this also rejects a parallel ray and a triangle of zero area.
    #[inline(always)]
    fn line_crosses(&self) -> Truth<N::Mask> {
        let w = self.w();
        let any_positive = self.u.is_positive() | self.v.is_positive() | w.is_positive();
        let any_negative = self.u.is_negative() | self.v.is_negative() | w.is_negative();
        any_positive ^ any_negative
    }

    /// Where it is proved to miss the edges and pass between them.
    #[inline(always)]
    fn line_pierces(&self) -> N::Mask {
        let w = self.w();
        let all_positive = self.u.is_positive() & self.v.is_positive() & w.is_positive();
        all_positive.yes | (self.u.is_negative() & self.v.is_negative() & w.is_negative()).yes
    }
}

/// The error of `w` covers those of `det`, `u` and `v`. So a weight errs by no more than that over
/// `det`, times the 4/3 of a quotient, and by two roundings, which a factor of 1.5 has room for.
#[inline(always)]
fn passage<S: Simd, V: Float<S>>(
    path: &Path<V>,
    view: View<Lanes<V>>,
    rule: Rule,
) -> Passage<S, V> {
    let terms = Terms::new(&path.direction(), &view);
    let mut passes = terms.line_crosses();
    if rule == Rule::Nudged {
        passes.yes = terms.line_pierces();
    }
    let (det, t) = (terms.det.value, Estimate::of(&terms.t).over(Estimate::of(&terms.det)));
    let inverse = det.constant(1.0) / det;
    Passage {
        weights: [terms.u.value * inverse, terms.v.value * inverse],
        weight_error: terms.w().error() * (inverse.abs() * det.constant(1.5)),
        ..Passage::of_flat(passes, t, det)
    }
}

/// The `t`, `u` and `v` of a crossing that the [sieve](super::triangle_sieve) has proved, and whether it is at the front.
/// They are those of [`passage`]. At a positive `t`, terms that cleared their bounds in `f32` exceed their error in `f64`
/// 2²⁷ times over, and so need none.
#[inline(always)]
pub(crate) fn measure<S: Simd>(
    path: &Path<S::f64s>,
    fields: &[S::f64s],
) -> ([S::f64s; 3], S::mask64s) {
    let terms =
        Terms::<Rounded<S::f64s>>::new(&path.direction(), &View::plain(path.origin, fields));
    let det = terms.det.0;
    let inverse = det.constant(1.0) / det;
    ([terms.t.0 * inverse, terms.u.0 * inverse, terms.v.0 * inverse], det.simd_lt(0.0))
}

#[inline]
fn meeting<N: Scalar>(
    path: &Path,
    view: View<N>,
    is_mirrored: bool,
    rule: Rule,
) -> Option<Option<Meeting<N>>> {
    let direction = path.direction();
    let terms = Terms::new(&direction, &view);
    if !terms.line_crosses().known()? {
        return Some(None);
    }
    let facing = terms.det.sign()?;
    if rule == Rule::Nudged && !terms.line_pierces() {
        // A weight of zero takes the sign of its change as the origin moves.
        let third_edge = [0, 1, 2].map(|axis| view.edge_c[axis].minus(&view.edge_b[axis]));
        let gradients = [
            (&terms.u, [&view.edge_c, &direction]),
            (&terms.v, [&direction, &view.edge_b]),
            (&terms.w(), [&direction, &third_edge]),
        ];
        for (weight, [left, right]) in gradients {
            if weight.sign()?.is_eq() && first_sign(&cross(left, right))? != facing {
                return Some(None);
            }
        }
    }
    Some(Some(Meeting::Flat {
        t: Root::fraction(&terms.t, &terms.det)?,
        is_front: facing.is_lt() != is_mirrored,
        weights: Some([terms.u, terms.v, terms.det]),
    }))
}

impl Target for Triangle {
    const IS_SOLID: bool = false;

    #[inline(always)]
    fn passage<S: Simd, V: Float<S>>(path: &Path<V>, fields: &[V], rule: Rule) -> Passage<S, V> {
        passage(path, View::plain(path.origin, fields), rule)
    }

    /// Weights that err by under one have a determinant of known sign, and so a known front.
    #[inline(always)]
    fn decide_ties<S: Simd>(
        path: &Path<S::f64s>,
        fields: &[S::f64s],
        rule: Rule,
        passage: &mut Passage<S, S::f64s>,
    ) -> S::u64s {
        let (passes, weightless) = axial::passes::<S>(path, fields, rule);
        passage.passes.yes |= passes.yes & passage.weight_error.simd_lt(1.0);
        passage.passes.no |= passes.no;
        weightless
    }

    #[inline]
    fn meeting<N: Scalar>(&self, path: &Path, rule: Rule) -> Option<Option<Meeting<N>>> {
        meeting(path, View::plain(path.origin, fields(self)), false, rule)
    }
}

impl Target for PlacedTriangle {
    const IS_SOLID: bool = false;

    #[inline(always)]
    fn passage<S: Simd, V: Float<S>>(path: &Path<V>, fields: &[V], rule: Rule) -> Passage<S, V> {
        let mut passage = passage(path, View::placed(path.origin, fields), rule);
        passage.is_front ^= fields[21].simd_lt(fields[21].constant(0.0));
        passage
    }

    #[inline]
    fn meeting<N: Scalar>(&self, path: &Path, rule: Rule) -> Option<Option<Meeting<N>>> {
        meeting(
            path,
            View::placed(path.origin, fields(self)),
            N::is_below(self.placement.handedness, 0.0).known()?,
            rule,
        )
    }
}
