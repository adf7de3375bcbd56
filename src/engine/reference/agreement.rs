//! Whether two answers make the same decisions, with magnitudes as close as promised.

use crate::kernel::Figure;
use crate::pair::{FlatHit, Span, SphereSpan, TriangleHit};
use crate::scene::Hit;
use crate::shape::{Path, Ray, Sphere, Triangle};
use glam::DVec3;
use std::f64::consts::{PI, TAU};

fn of_t(ours: f32, theirs: f32) -> bool {
    // Among subnormal numbers two roundings of nearly the same `t` may be a whole step apart.
    let allowed = (1e-4 * f64::from(theirs).abs()).max(f32::from_bits(1).into());
    ours == theirs || theirs.is_finite() && (f64::from(ours) - f64::from(theirs)).abs() <= allowed
}

/// `expected` is a hit on this figure.
pub(crate) fn of_hits(figure: &Figure, path: &Path, answer: &Hit, expected: &Hit) -> bool {
    let [ours, theirs] = [answer, expected].map(|hit| [hit.u, hit.v].map(f64::from));
    let (point_error, size) = match (figure, figure.corners()) {
        (_, Some([a, b, c])) => {
            let error = (b - a) * (ours[0] - theirs[0]) + (c - a) * (ours[1] - theirs[1]);
            (error.length(), a.distance(b).max(a.distance(c)))
        }
        (Figure::Sphere(sphere), _) => {
            let diameter = 2.0 * f64::from(sphere.radius);
            (on_sphere(ours).distance(on_sphere(theirs)) * diameter / 2.0, diameter)
        }
        _ => (if ours == [0.0; 2] { 0.0 } else { f64::INFINITY }, 0.0),
    };
    let distance = f64::from(expected.t).abs() * path.widened()[1].length();
    (answer.name(), answer.front) == (expected.name(), expected.front)
        && of_t(answer.t, expected.t)
        && (path.t_min..=path.t_max).contains(&answer.t)
        && ours.iter().all(|value| (0.0..=1.0).contains(value))
        && point_error <= 1e-4 * distance + 1e-5 * size
}

fn on_sphere([u, v]: [f64; 2]) -> DVec3 {
    let ((sin_phi, cos_phi), (sin_theta, cos_theta)) = ((TAU * u).sin_cos(), (PI * v).sin_cos());
    DVec3::new(sin_theta * cos_phi, sin_theta * sin_phi, cos_theta)
}

pub(crate) fn of_sphere_spans(
    ray: &Ray,
    sphere: &Sphere,
    answer: &SphereSpan,
    expected: &SphereSpan,
) -> bool {
    answer.count == expected.count && of_spans(ray, sphere, &(*answer).into(), &(*expected).into())
}

pub(crate) fn of_spans<T>(ray: &Ray, _: &T, answer: &Span, expected: &Span) -> bool {
    answer.is_hit() == expected.is_hit()
        && of_t(answer.t_enter, expected.t_enter)
        && of_t(answer.t_exit, expected.t_exit)
        && (!answer.is_hit() || ray.t_min <= answer.t_enter && answer.t_exit <= ray.t_max)
}

pub(crate) fn of_flat_hits<T>(ray: &Ray, _: &T, answer: &FlatHit, expected: &FlatHit) -> bool {
    (answer.is_hit(), answer.front()) == (expected.is_hit(), expected.front())
        && of_t(answer.t, expected.t)
        && (!answer.is_hit() || (ray.t_min..=ray.t_max).contains(&answer.t))
}

pub(crate) fn of_triangle_hits(
    ray: &Ray,
    shape: &Triangle,
    answer: &TriangleHit,
    expected: &TriangleHit,
) -> bool {
    let [ours, theirs] = [answer, expected].map(|hit| Hit {
        t: hit.t,
        u: hit.u,
        v: hit.v,
        front: hit.front(),
        ..Hit::MISS
    });
    answer == expected
        || expected.is_hit() && of_hits(&(*shape).into(), &Path::of(ray, false), &ours, &theirs)
}
