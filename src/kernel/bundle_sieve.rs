//! The [sieve](super::triangle_sieve) for many rays and few triangles, where most of the work is done once for a triangle.
//!
//! Points are measured from a *hub*, best near the origins: corner `a` lies at `s`, and a ray's origin at `r`. With the edges
//! `b` and `c`, and the ray's moment `m = d × r`, each of the [`Terms`] is linear in the ray:
//!
//! ```text
//! u = d·(c × s) + m·c      v = d·(s × b) − m·b      det = d·n      t = n·s − n·r
//! ```
//!
//! Where the rays share their origin, `r` and `m` are zero. A product of `u`, `v` or `t` has at most nine roundings: three
//! in its factors, two in the cross product, three in the dot product and one in the sum. The magnitudes are those of the
//! sieve, with `|s|₁ + |r|₁` for its `S`. For a bundle, that and its `D` are taken at their greatest over all the rays.

use super::ray_triangle::{Terms, View};
use super::triangle_sieve::{Errors, SLACK};
use crate::number::{Arithmetic, ROUNDOFF, Rounded, Truth, cross, difference, dot, vector};
use crate::shape::Ray;
use fearless_simd::prelude::*;
use glam::{Vec3A, Vec3Swizzles};

type Vector<S> = [Rounded<<S as Simd>::f32s>; 3];

/// The `r` and `m` of a vector of rays.
#[inline(always)]
pub(crate) fn spokes<S: Simd>(
    hub: Vec3A,
    [origin, direction]: [[S::f32s; 3]; 2],
) -> [[S::f32s; 3]; 2] {
    let offset: Vector<S> = difference(origin, splat(origin[0].token(), hub));
    let moment = cross(&vector(direction), &offset);
    [[offset[0].0, offset[1].0, offset[2].0], [moment[0].0, moment[1].0, moment[2].0]]
}

/// What a bundle's rays have in common.
pub(crate) struct Hub {
    pub centre: Vec3A,
    /// The greatest `|r|₁`.
    girth: f32,
    pub is_shared: bool,
    slack: f32,
    /// The middle of the directions.
    direction: Vec3A,
    /// How far the directions are from that on each axis, and `r` and `m` from zero.
    spreads: [Vec3A; 3],
    /// The values of `t` that are in every ray's range.
    range: [f32; 2],
}

impl Hub {
    /// From the least and the greatest of each field of rays that do not reach behind their origins.
    #[inline(always)]
    pub fn new([least, most]: [Ray; 2]) -> Hub {
        let middle_and_radius = |low: Vec3A, high: Vec3A| {
            let middle = (low + high) * 0.5;
            (middle, (high - middle).max(middle - low))
        };
        let (centre, radius) = middle_and_radius(least.origin.into(), most.origin.into());
        let (direction, spread) = middle_and_radius(least.direction.into(), most.direction.into());
        let speeds = Vec3A::from(most.direction).max(-Vec3A::from(least.direction));
        let moment = speeds.yzx() * radius.zxy() + speeds.zxy() * radius.yzx();
        Hub {
            centre,
            girth: radius.element_sum(),
            is_shared: radius == Vec3A::ZERO,
            slack: SLACK * speeds.max_element(),
            direction,
            spreads: [spread, radius, moment],
            range: [most.t_min, least.t_max],
        }
    }

    #[inline(always)]
    pub fn errors<S: Simd>(&self, facets: &Facets<S>, size: S::f32s) -> Errors<S> {
        Errors::new(self.slack.simd_into(size.token()), facets.distance + self.girth, size)
    }

    /// `yes` for a triangle that every ray crosses: the weights and `t`'s term share a sign, and `t` is in range. `no` for one
    /// that none crosses up to `horizon`: they differ in sign, or `t` is past that.
    ///
    /// Each term is taken for the middle ray, where it errs by less than its bound. What the other rays add to that has no
    /// greater magnitude, and under twice the roundings. So three times the bound covers both. A comparison of `t` has four
    /// roundings, which `6u` covers, and the bounds have room for underflow.
    #[inline(always)]
    pub fn crosses<S: Simd>(
        &self,
        facets: &Facets<S>,
        errors: &Errors<S>,
        horizon: f32,
    ) -> Truth<S::mask32s> {
        let (Facets { edge_b, edge_c, u, v, normal, depth, .. }, [spread, offset, moment]) =
            (facets, self.spreads);
        let direction: Vector<S> = vector(splat(depth.token(), self.direction));
        let (mut w, mut edge) = (*normal, *normal);
        for axis in 0..3 {
            w[axis] = w[axis].minus(&u[axis]).minus(&v[axis]);
            edge[axis] = edge_b[axis].minus(&edge_c[axis]);
        }
        let (radius, det) =
            (widened::<S>(errors.t * 3.0, normal, offset), dot(normal, &direction).0.abs());
        let det_radius = widened::<S>(errors.det * 3.0, normal, spread);
        let (nearest, furthest) = (depth.abs() - radius, depth.abs() + radius);
        let fastest = (det + det_radius) * (1.0 + 6.0 * ROUNDOFF);
        let slowest = (det - det_radius) * (1.0 - 6.0 * ROUNDOFF);
        let is_in_range =
            nearest.simd_gt(fastest * self.range[0]) & furthest.simd_lt(slowest * self.range[1]);

        let (mut lows, mut highs) = ([*depth - radius; 2], [*depth + radius; 2]);
        for (turning, sliding) in [(u, edge_c), (v, edge_b), (&w, &edge)] {
            let mut radius = widened::<S>(errors.margin * 3.0, turning, spread);
            if !self.is_shared {
                radius = widened::<S>(radius, sliding, moment);
            }
            let middle = dot(turning, &direction).0;
            lows = [lows[0].min(middle - radius), lows[1].max(middle - radius)];
            highs = [highs[0].min(middle + radius), highs[1].max(middle + radius)];
        }
        Truth {
            yes: (lows[0].simd_gt(0.0) | highs[1].simd_lt(0.0)) & is_in_range,
            no: highs[0].simd_lt(0.0) & lows[1].simd_gt(0.0) | nearest.simd_gt(fastest * horizon),
        }
    }
}

/// A vector of triangles, as seen from a hub.
#[derive(Clone, Copy)]
pub(crate) struct Facets<S: Simd> {
    edge_b: Vector<S>,
    edge_c: Vector<S>,
    /// What multiplies the direction in `u`, `v` and `det`.
    u: Vector<S>,
    v: Vector<S>,
    normal: Vector<S>,
    depth: S::f32s,
    /// `|s|₁`.
    pub distance: S::f32s,
}

impl<S: Simd> Facets<S> {
    #[inline(always)]
    pub fn new(hub: Vec3A, corners: &[S::f32s; 9]) -> Self {
        let view = View::<Rounded<S::f32s>>::plain(splat(corners[0].token(), hub), corners);
        let [x, y, z] = &view.offset;
        Facets {
            u: cross(&view.edge_c, &view.offset),
            v: cross(&view.offset, &view.edge_b),
            normal: view.normal(),
            depth: view.depth().0,
            distance: x.0.abs() + y.0.abs() + z.0.abs(),
            edge_b: view.edge_b,
            edge_c: view.edge_c,
        }
    }

    /// One lane's triangle in all of them.
    #[inline(always)]
    pub fn of_lane(&self, lane: usize) -> Self {
        let simd = self.depth.token();
        Facets {
            edge_b: spread::<S>(&self.edge_b, lane),
            edge_c: spread::<S>(&self.edge_c, lane),
            u: spread::<S>(&self.u, lane),
            v: spread::<S>(&self.v, lane),
            normal: spread::<S>(&self.normal, lane),
            depth: self.depth[lane].simd_into(simd),
            distance: self.distance[lane].simd_into(simd),
        }
    }

    /// The rays need [`spokes`] unless they start at the hub.
    #[inline(always)]
    pub fn terms(
        &self,
        direction: [S::f32s; 3],
        spokes: Option<[[S::f32s; 3]; 2]>,
    ) -> Terms<Rounded<S::f32s>> {
        let direction = vector(direction);
        let mut terms = Terms {
            det: dot(&self.normal, &direction),
            t: Rounded(self.depth),
            u: dot(&self.u, &direction),
            v: dot(&self.v, &direction),
        };
        if let Some([offset, moment]) = spokes {
            let (offset, moment) = (&vector(offset), &vector(moment));
            terms.t = terms.t.minus(&dot(&self.normal, offset));
            terms.u = terms.u.plus(&dot(&self.edge_c, moment));
            terms.v = terms.v.minus(&dot(&self.edge_b, moment));
        }
        terms
    }
}

/// A radius, and the most that a vector within `spread` of zero gives in a dot product with `factors`.
#[inline(always)]
fn widened<S: Simd>(radius: S::f32s, [x, y, z]: &Vector<S>, spread: Vec3A) -> S::f32s {
    x.0.abs().mul_add(spread.x, y.0.abs().mul_add(spread.y, z.0.abs().mul_add(spread.z, radius)))
}

#[inline(always)]
fn splat<S: Simd>(simd: S, point: Vec3A) -> [S::f32s; 3] {
    [point.x.simd_into(simd), point.y.simd_into(simd), point.z.simd_into(simd)]
}

#[inline(always)]
fn spread<S: Simd>([x, y, z]: &Vector<S>, lane: usize) -> Vector<S> {
    vector(splat(x.0.token(), Vec3A::new(x.0[lane], y.0[lane], z.0[lane])))
}
