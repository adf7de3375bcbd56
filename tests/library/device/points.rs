//! Nearest points and inside, as they stay on the device.

use super::get_devices;
use secant::glam::{Affine3A, DVec3, Quat, Vec3};
use secant::verify::{self, Case};
use secant::{DeviceNearest, DevicePoints, Model, Object, Plane, Scene, Status, Verdict, sample};

#[test]
fn inside_and_the_sign_are_exact_on_and_one_ulp_beside_a_surface() {
    let cube = Model::new(sample::cube(2.0)).unwrap();
    let mirrored =
        Affine3A::from_translation(Vec3::X * 3.0) * Affine3A::from_scale(Vec3::new(-1.0, 1.0, 1.0));
    let shifted = Affine3A::from_translation(Vec3::X);
    let scenes = [
        Scene::new([super::transform_mesh(&sample::cube(2.0), shifted)]).unwrap(),
        Scene::new([Object::instance(&cube, mirrored)]).unwrap(),
    ];
    // Each is the box from (1, 0, 0) to (3, 2, 2), and the points lie under the diagonal of its top.
    let xs = [1f32.next_down(), 1.0, 1f32.next_up(), 2.0, 3f32.next_down(), 3.0, 3f32.next_up()];
    let points = xs.map(|x| Vec3::new(x, 1.0, 1.0));
    let expected = [xs[1] - xs[0], -0.0, xs[1] - xs[2], -1.0, xs[4] - xs[5], -0.0, xs[6] - xs[5]];
    for (device, scene) in
        get_devices().iter().flat_map(|device| scenes.iter().map(move |scene| (device, scene)))
    {
        let (verdicts, _): (Vec<Verdict>, _) = device
            .run_query(&points, |recorder, encoder, points, verdicts| {
                recorder.inside(encoder, scene, points, verdicts)
            });
        let (nearest, counts): (Vec<DeviceNearest>, _) =
            device.run_query(&points, |recorder, encoder, points, results| {
                recorder.signed_nearest(encoder, scene, points, results)
            });
        assert_eq!(counts.unresolved, 0);
        for ((verdict, nearest), expected) in verdicts.iter().zip(&nearest).zip(expected) {
            assert_eq!(
                (verdict.status(), verdict.is_hit()),
                (Status::Proved, expected.is_sign_negative())
            );
            assert_eq!(
                nearest.distance.is_sign_negative(),
                expected.is_sign_negative(),
                "{nearest:?}"
            );
            assert!(
                (nearest.distance - expected).abs() <= 1e-4 * expected.abs() + 3.0 / 4194304.0,
                "{nearest:?}"
            );
        }
    }
}

#[test]
fn the_distance_to_a_huge_quad_has_no_error_that_grows_with_the_quad() {
    let rng = &mut fastrand::Rng::with_seed(1);
    for (half_width, rotation) in
        [(1e3, Quat::IDENTITY), (1e5, Quat::IDENTITY), (1e5, Quat::from_rotation_x(0.5))]
    {
        let [a, b, c, d] = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]]
            .map(|[x, y]| (rotation * Vec3::new(x, y, 0.0) * half_width).to_array());
        let scene = crate::scene_of(&[[a, b, c], [a, c, d]]);
        let points: Vec<_> =
            (0..200).map(|_| rotation * Vec3::new(rng.f32(), rng.f32(), 0.01)).collect();
        // The quad's plane holds zero, as its corners are symmetric about that.
        let normal = Vec3::from(b).as_dvec3().cross(Vec3::from(c).as_dvec3()).normalize();
        let assert_distance = |name: &str, point: Vec3, distance: f32| {
            let expected = normal.dot(point.as_dvec3());
            let bound = 1e-4 * expected + f64::from(point.abs().max_element()) / 4194304.0;
            assert!(
                (f64::from(distance) - expected).abs() <= bound,
                "{name}: {distance} for {expected}"
            );
        };
        for device in get_devices() {
            let (nearest, counts): (Vec<DeviceNearest>, _) =
                device.run_query(&points, |recorder, encoder, points, results| {
                    recorder.nearest(encoder, &scene, points, results)
                });
            assert_eq!(counts.unresolved, 0);
            points.iter().zip(&nearest).for_each(|(&point, nearest)| {
                assert_distance(&device.name, point, nearest.distance)
            });
        }
        for (name, engine) in crate::engines() {
            let nearest = engine.nearest(&scene, &points).unwrap();
            points
                .iter()
                .zip(&nearest)
                .for_each(|(&point, nearest)| assert_distance(name, point, nearest.distance));
        }
    }
}

#[test]
fn the_maximum_distance_is_decided_exactly() {
    let scene = Scene::new([sample::cube(2.0)]).unwrap();
    // The first is 5 from an edge.
    let points = [Vec3::new(5.0, 6.0, 1.0), Vec3::new(5.0, 6f32.next_up(), 1.0)];
    for device in get_devices() {
        let (nearest, _): (Vec<DeviceNearest>, _) =
            device.run_query(&points, |recorder, encoder, points, results| {
                recorder.nearest(encoder, &scene, DevicePoints::from(points).within(5.0), results)
            });
        assert!(nearest.iter().all(|nearest| nearest.verdict.status() == Status::Proved));
        assert_eq!((nearest[0].distance, nearest[0].offset), (5.0, Vec3::new(-3.0, -4.0, 0.0)));
        assert!(
            nearest[1].distance == f32::INFINITY
                && nearest[1].offset.is_nan()
                && nearest[1].object == u32::MAX
        );
    }
}

#[test]
fn the_distance_to_a_plane_beyond_the_range_of_a_square_or_of_a_float_is_found() {
    for (normal, offset, expected) in [(1e-10, 1e10, 1e20), (1e-30, 1e12, f32::MAX)] {
        let scene = Scene::new([vec![Plane::new(Vec3::X * normal, offset)]]).unwrap();
        for (name, engine) in crate::engines() {
            let nearest = engine.nearest(&scene, &[Vec3::ZERO]).unwrap()[0];
            assert_eq!(nearest.object, 0, "{name}");
            crate::assert_close(nearest.distance, expected, 1e-4, name);
        }
    }
}

#[test]
fn a_point_just_under_an_instance_whose_model_is_in_several_parts_is_outside() {
    // The far instances give some parts a coarse grid.
    let [ball, cube] = [sample::blob(24), sample::cube(1.0)].map(|mesh| Model::new(mesh).unwrap());
    let offsets = [Vec3::Z * -100.0, Vec3::Z * -200.0];
    let far = offsets.map(|offset| Object::instance(&cube, Affine3A::from_translation(offset)));
    let scene = Scene::new(
        [Object::instance(&ball, Affine3A::from_rotation_y(1.5))].into_iter().chain(far),
    )
    .unwrap();
    let mut case = Case::of_scene("split model", scene);
    (case.rays, case.segments) = Default::default();
    let (probes, rng) = (&mut case.probes, &mut fastrand::Rng::with_seed(1));
    probes
        .points
        .fill_with(|| DVec3::new(rng.f64() - 0.5, rng.f64() - 0.5, -1.0 - 1.5 * rng.f64()));
    (probes.corners, probes.grid) = (probes.points.clone(), None);
    for outcome in case.run(&verify::adapter_targets(&secant::adapters()[0])[1..]).concat() {
        assert_eq!(outcome.failure, None);
    }
}
