//! Pair tests: alone, and in batches on every back end.

use crate::lattice::{Lattice, Warp};
use crate::rational::{Body, Line, overlap};
use crate::{assert_close, engines};
use fastrand::Rng;
use secant::glam::Vec3;
use secant::{
    Aabb, Disk, FlatHit, Intersect, Plane, Ray, Shape, Span, Sphere, SphereSpan, Triangle,
    TriangleHit, intersect,
};

/// The answers of the plain function, and then those of each back end.
fn everywhere<A: Intersect<B>, B: Shape>(first: &[A], second: &[B]) -> Vec<Vec<A::Answer>> {
    let alone = first.iter().zip(second).map(|(a, b)| intersect(a, b).unwrap()).collect();
    let batches = engines().iter().map(|(_, engine)| engine.intersect(first, second).unwrap());
    [alone].into_iter().chain(batches).collect()
}

/// `check` gets each pair with its answers, and says whether it is a hit.
fn check_all<A: Intersect<B>, B: Shape>(
    first: &[A],
    second: &[B],
    check: impl Fn(&A, &B, Vec<A::Answer>) -> bool,
) {
    let answers = everywhere(first, second);
    let is_hit = |&index: &usize| {
        check(&first[index], &second[index], answers.iter().map(|list| list[index]).collect())
    };
    assert!(
        (1..first.len()).contains(&(0..first.len()).filter(is_hit).count()),
        "the case shows nothing"
    );
}

/// Also returns the number of different surface points in the range.
fn expected_span(ray: &Ray, solid: &impl Body) -> (Span, u32) {
    let line = Line::of(ray);
    match &solid.meetings(&line)[..] {
        [enter, exit]
            if line.lasts_to(&enter.t) && line.starts_by(&exit.t) && ray.t_min <= ray.t_max =>
        {
            let count = u32::from(line.holds(&enter.t))
                + u32::from(line.holds(&exit.t) && exit.t != enter.t);
            let t_enter = if line.holds(&enter.t) { enter.rounded_t() } else { ray.t_min };
            (
                Span {
                    t_enter,
                    t_exit: if line.holds(&exit.t) { exit.rounded_t() } else { ray.t_max },
                },
                count,
            )
        }
        _ => (Span { t_enter: f32::INFINITY, t_exit: f32::NEG_INFINITY }, 0),
    }
}

fn assert_span(found: Span, expected: Span, context: &dyn std::fmt::Debug) {
    assert_eq!(found.is_hit(), expected.is_hit(), "{context:?}");
    assert_close(found.t_enter, expected.t_enter, 1e-4, context);
    assert_close(found.t_exit, expected.t_exit, 1e-4, context);
}

fn check_sphere(ray: &Ray, sphere: &Sphere, answers: Vec<SphereSpan>) -> bool {
    let (span, count) = expected_span(ray, sphere);
    for answer in answers {
        assert_span(answer.into(), span, &(ray, sphere, answer));
        assert_eq!(answer.count, count, "{ray:?} {sphere:?}");
    }
    span.is_hit()
}

fn check_box(ray: &Ray, aabb: &Aabb, answers: Vec<Span>) -> bool {
    let span = expected_span(ray, aabb).0;
    answers.into_iter().for_each(|answer| assert_span(answer, span, &(ray, aabb, answer)));
    span.is_hit()
}

fn check_flat<T: Body + Shape>(ray: &Ray, shape: &T, answers: Vec<FlatHit>) -> bool {
    let line = Line::of(ray);
    let meeting = shape.meetings(&line).pop().filter(|meeting| line.holds(&meeting.t));
    let (t, front) = meeting
        .as_ref()
        .map_or((f32::INFINITY, false), |meeting| (meeting.rounded_t(), meeting.front));
    for answer in answers {
        assert_eq!(
            (answer.is_hit(), answer.front()),
            (meeting.is_some(), front),
            "{ray:?} {shape:?}"
        );
        assert_close(answer.t, t, 1e-4, &(ray, shape));
    }
    meeting.is_some()
}

fn check_triangle(ray: &Ray, triangle: &Triangle, answers: Vec<TriangleHit>) -> bool {
    let is_hit = check_flat(ray, triangle, answers.iter().map(|&answer| answer.into()).collect());
    let (u, v) = triangle
        .meetings(&Line::of(ray))
        .pop()
        .filter(|_| is_hit)
        .map_or((0.0, 0.0), |meeting| (meeting.u, meeting.v));
    let [b, c] = [triangle.b, triangle.c].map(|corner| corner.as_dvec3() - triangle.a.as_dvec3());
    for answer in answers {
        let error = (b * (f64::from(answer.u) - u) + c * (f64::from(answer.v) - v)).length();
        let distance = if is_hit {
            f64::from(answer.t).abs() * ray.direction.as_dvec3().length()
        } else {
            0.0
        };
        assert!(
            error <= 1e-4 * distance + 1e-5 * b.length().max(c.length()),
            "{ray:?} {triangle:?}"
        );
        assert!(
            answer.u >= 0.0 && answer.v >= 0.0 && f64::from(answer.u) + f64::from(answer.v) <= 1.0
        );
    }
    is_hit
}

fn check_overlap(triangle: &Triangle, aabb: &Aabb, answers: Vec<bool>) -> bool {
    let expected = overlap(triangle, aabb);
    assert!(answers.iter().all(|&answer| answer == expected), "{triangle:?} {aabb:?} {answers:?}");
    expected
}

fn check_lattice(count: usize, space: Warp, speed: Warp) {
    let mut lattice = Lattice::new(1, space, speed);
    let (rays, boxes, triangles) =
        (lattice.rays(count), lattice.boxes(count), lattice.triangles(count));
    check_all(&rays, &lattice.spheres(count), check_sphere);
    check_all(&rays, &boxes, check_box);
    check_all(&rays, &lattice.planes(count), check_flat);
    check_all(&rays, &lattice.disks(count), check_flat);
    check_all(&rays, &triangles, check_triangle);
    check_all(&triangles, &boxes, check_overlap);
}

#[test]
fn lattice_pairs_that_touch() {
    check_lattice(4001, Warp::Whole, Warp::Whole);
}

#[test]
fn lattice_pairs_nudged_by_one_ulp() {
    check_lattice(2001, Warp::Nudged, Warp::Nudged);
}

#[test]
fn lattice_pairs_at_huge_and_tiny_scales() {
    for (space, speed) in
        [(70, 70), (-70, -70), (70, 0), (-70, 0), (-20, -30), (30, 35), (-148, 126), (125, -149)]
    {
        check_lattice(301, Warp::Scaled(space), Warp::Scaled(speed));
    }
    check_lattice(101, Warp::Spread, Warp::Spread);
}

fn assert_mostly_proved<A: Intersect<B>, B: Shape>(first: &[A], second: &[B]) {
    let mut answers = vec![A::Answer::default(); first.len()];
    for (name, engine) in engines() {
        let report = engine.intersect_into(first, second, &mut answers).unwrap();
        let hits = answers.iter().filter(|&&answer| answer != A::Answer::default()).count();
        assert!(
            report.unsure * 100 <= report.items && hits * 20 > report.items,
            "{name}, {:?}: {hits} hits, {report:?}",
            second[0]
        );
    }
}

/// A fast path that called everything unsure would pass every other test.
#[test]
fn the_fast_paths_prove_ordinary_pairs_by_themselves() {
    let mut pairs = secant::sample::pairs(20_000, 1);
    for along_axes in [false, true] {
        if along_axes {
            let mut rng = Rng::with_seed(2);
            pairs
                .rays
                .iter_mut()
                .for_each(|ray| *ray = Ray::new(ray.origin * 0.3, Vec3::AXES[rng.usize(..3)]));
            pairs.triangles.iter_mut().for_each(|corners| {
                (corners.b.x, corners.c.x, corners.c.y) = (corners.a.x, corners.a.x, corners.a.y)
            });
        }
        assert_mostly_proved(&pairs.rays, &pairs.spheres);
        assert_mostly_proved(&pairs.rays, &pairs.boxes);
        assert_mostly_proved(&pairs.rays, &pairs.planes);
        assert_mostly_proved(&pairs.rays, &pairs.disks);
        assert_mostly_proved(&pairs.triangles, &pairs.boxes);
        if !along_axes {
            assert_mostly_proved(&pairs.rays, &pairs.triangles);
        }
    }
}

#[test]
fn one_item_stands_for_all_in_batches_of_any_length() {
    let pairs = secant::sample::pairs(300_000, 3);
    for count in [0, 1, 2, 15, 16, 17, 33, 300_000] {
        let (rays, spheres) = (&pairs.rays[..count], &pairs.spheres[..count]);
        let counts =
            |spans: Vec<SphereSpan>| spans.iter().map(|span| span.count).collect::<Vec<_>>();
        let each_ray =
            counts(rays.iter().map(|ray| intersect(ray, &pairs.spheres[0]).unwrap()).collect());
        let each_sphere = counts(
            spheres.iter().map(|sphere| intersect(&pairs.rays[0], sphere).unwrap()).collect(),
        );
        for (name, engine) in engines() {
            assert!(
                counts(engine.intersect(rays, &pairs.spheres[..1]).unwrap()) == each_ray,
                "{name}"
            );
            assert!(
                counts(engine.intersect(&pairs.rays[..1], spheres).unwrap()) == each_sphere,
                "{name}"
            );
        }
    }
}

fn answers<A: Intersect<B>, B: Shape>(first: A, second: B) -> impl Iterator<Item = A::Answer> {
    everywhere(&[first], &[second]).into_iter().flatten()
}

fn assert_box_span(origin: [f32; 3], direction: [f32; 3], aabb: Aabb, [t_enter, t_exit]: [f32; 2]) {
    answers(Ray::new(origin, direction), aabb)
        .for_each(|span| assert_span(span, Span { t_enter, t_exit }, &origin));
}

#[test]
fn a_ray_along_a_face_hits_the_box() {
    for origin in [[-3.0, 0.0, 1.0], [-3.0, 2.0, 1.0]] {
        assert_box_span(origin, [1.0, 0.0, 0.0], Aabb::new([0.0; 3], [2.0; 3]), [3.0, 5.0]);
    }
}

#[test]
fn a_flat_box_is_hit_and_an_empty_one_is_not() {
    assert_box_span(
        [1.0, 9.0, 1.0],
        [0.0, -2.0, 0.0],
        Aabb::new([0.0, 3.0, 0.0], [4.0, 3.0, 4.0]),
        [3.0, 3.0],
    );
    let empty = Aabb::new([5.0, 0.0, 0.0], [3.0, 2.0, 2.0]);
    assert_box_span([0.0, 1.0, 1.0], [1.0, 0.0, 0.0], empty, [f32::INFINITY, f32::NEG_INFINITY]);
}

#[test]
fn a_span_from_inside_starts_with_the_range() {
    assert_box_span([2.0, 4.0, 4.0], [2.0, 0.0, 0.0], Aabb::new([0.0; 3], [8.0; 3]), [0.0, 3.0]);
    for span in answers(Ray::new([0.0, 3.0, 0.0], [2.0, 0.0, 0.0]), Sphere::new([0.0; 3], 5.0)) {
        assert_span(span.into(), Span { t_enter: 0.0, t_exit: 2.0 }, &span);
        assert_eq!(span.count, 1);
    }
}

#[test]
fn a_small_distant_sphere_is_not_lost_to_cancellation() {
    let sphere = Sphere::new([0.0, 0.0, 1048576.0], 5.0);
    for span in answers(Ray::new([3.0, 0.0, 0.0], Vec3::Z), sphere) {
        assert!(span.count == 2 && (span.t_enter - 1048572.0).abs() < 1.0, "{span:?}");
    }
    assert!(answers(Ray::new([6.0, 0.0, 0.0], Vec3::Z), sphere).all(|span| !span.is_hit()));
}

#[test]
fn only_a_parallel_ray_misses_a_plane() {
    let (plane, origin) = (Plane::through([7.0, 7.0, 2.0], Vec3::Z), [0.0, 0.0, 3.0]);
    assert!(answers(Ray::new(origin, [1.0, 1.0, 0.0]), plane).all(|hit| !hit.is_hit()));
    answers(Ray::new(origin, [1.0, 0.0, -(2f32.powi(-30))]), plane)
        .for_each(|hit| assert_close(hit.t, 2f32.powi(30), 1e-6, &hit));
}

#[test]
fn a_plane_from_three_points_holds_them_at_any_scale() {
    for scale in [1.0, 2f32.powi(-100), 2f32.powi(100)] {
        let [a, b, c] = [Vec3::X, Vec3::Y, Vec3::Z].map(|corner| corner * 2.0 * scale);
        let hit = intersect(&Ray::new([0.0; 3], b), &Plane::from_points(a, b, c)).unwrap();
        assert_eq!((hit.t, hit.front()), (1.0, false));
    }
    let in_a_line = Plane::from_points([0.0; 3], [1.0; 3], [2.0; 3]);
    assert_eq!(
        intersect(&Ray::new([0.0; 3], Vec3::X), &in_a_line).unwrap_err().to_string(),
        "plane 0: the normal is zero"
    );
}

#[test]
fn a_disk_whose_squared_radius_overflows_keeps_its_rim() {
    let s = 2f32.powi(70);
    let disk = Disk::new([0.0; 3], Vec3::Z, 5.0 * s);
    assert!(answers(Ray::new([3.0 * s, 4.0 * s, 2.0], -Vec3::Z), disk).all(|hit| hit.t == 2.0));
    assert!(answers(Ray::new([4.0 * s, 4.0 * s, 2.0], -Vec3::Z), disk).all(|hit| !hit.is_hit()));
}

#[test]
fn a_triangle_along_the_axes_overlaps_a_box_up_to_its_face() {
    for (z, expected) in [(2.0, true), (4.0, true), (4.0 + 2f32.powi(-20), false)] {
        let triangle = Triangle::new([1.0, 1.0, z], [3.0, 1.0, z], [1.0, 3.0, z]);
        assert!(
            answers(triangle, Aabb::new([0.0; 3], [4.0; 3])).all(|overlaps| overlaps == expected)
        );
    }
}

/// Each field in turn is spoilt, in the middle of a batch in which the pair would miss anyway.
fn assert_flaws_named<A: Intersect<B>, B: Shape>(first: &[A], second: &[B], kinds: [&str; 2]) {
    fn spoilt<T: Shape>(shapes: &[T], field: usize, value: f32) -> Vec<T> {
        let mut shapes = shapes.to_vec();
        bytemuck::cast_slice_mut::<_, f32>(&mut shapes[37..])[field] = value;
        shapes
    }
    for (name, engine) in engines() {
        let firsts = (0..A::FIELDS)
            .map(|field| (engine.intersect(&spoilt(first, field, f32::NAN), second), kinds[0]));
        let seconds = (0..B::FIELDS).flat_map(|field| {
            [f32::NAN, f32::INFINITY]
                .map(|value| (engine.intersect(first, &spoilt(second, field, value)), kinds[1]))
        });
        for (outcome, kind) in firsts.chain(seconds) {
            let error = outcome.unwrap_err().to_string();
            assert!(error.starts_with(&format!("{kind} 37: ")), "{name}: {error}");
        }
    }
}

#[test]
fn an_invalid_shape_is_named() {
    let mut pairs = secant::sample::pairs(100, 4);
    (pairs.rays[37].origin, pairs.triangles[37]) =
        (Vec3::splat(1e6), Triangle::new([9.0; 3], [9.0; 3], [9.0; 3]));
    assert_flaws_named(&pairs.rays, &pairs.spheres, ["ray", "sphere"]);
    assert_flaws_named(&pairs.rays, &pairs.boxes, ["ray", "box"]);
    assert_flaws_named(&pairs.rays, &pairs.planes, ["ray", "plane"]);
    assert_flaws_named(&pairs.rays, &pairs.disks, ["ray", "disk"]);
    assert_flaws_named(&pairs.rays, &pairs.triangles, ["ray", "triangle"]);
    assert_flaws_named(&pairs.triangles, &pairs.boxes, ["triangle", "box"]);

    (pairs.spheres[60].radius, pairs.disks[61].radius, pairs.disks[50].normal) =
        (-1e-45, -1.0, Vec3::ZERO);
    for (_, engine) in engines() {
        let errors = [
            engine.intersect(&pairs.rays, &pairs.spheres).unwrap_err(),
            engine.intersect(&pairs.rays, &pairs.disks).unwrap_err(),
            engine.intersect(&pairs.rays[..0], &pairs.disks[61..62]).unwrap_err(),
            engine.intersect(&pairs.rays, &pairs.boxes[..99]).unwrap_err(),
        ];
        let expected = [
            "sphere 60: the radius is negative",
            "disk 50: the normal is zero",
            "disk 0: the radius is negative",
            "99 boxes were given where 100 are needed",
        ];
        assert_eq!(errors.map(|error| error.to_string()), expected);
    }
}
