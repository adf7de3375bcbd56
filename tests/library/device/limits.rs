//! Queries past the limits of the exact pass, and invalid ones.

use super::{Device, get_devices};
use secant::glam::{Affine3A, Quat, Vec3};
use secant::{
    DeviceHit, DeviceNearest, Hit, Model, Object, Ray, Scene, Status, Verdict, reference, sample,
};

/// The ray hits, is left unresolved, reads as a hit at `t_min`, and gets its exact result from the host.
fn assert_unresolved_ray_reads_as_hit(device: &Device, scene: &Scene, ray: Ray) {
    let (name, rays) = (&device.name, &[ray]);
    let expected = reference::closest_hits(scene, rays).unwrap()[0];
    assert!(expected.is_hit());

    let (records, counts) = device.find_closest_hits(scene, rays);
    let hit = records[0].hit();
    assert!(
        matches!(records[0].status(), Status::Unfinished | Status::Unsure),
        "{name}: {records:?}"
    );
    assert!(hit.is_hit() && hit.t == ray.t_min, "{name}: {hit:?}");
    assert!(scene.triangle(hit.object, hit.primitive).is_some(), "{name}: {hit:?}");
    assert_eq!((counts.uncertain, counts.unresolved), (1, 1), "{name}");
    assert_eq!(
        device.engine.settle_closest_hits(scene, rays, &records).unwrap()[0].primitive,
        expected.primitive
    );

    let (verdicts, _) = device.find_any_hits(scene, rays);
    assert!(verdicts[0].is_hit(), "{name}");
    let (verdicts, _) = device.count_hits(scene, rays);
    assert!(verdicts[0].is_hit() && verdicts[0].count() >= 1, "{name}");
    let crossings = device.engine.settle_counts(scene, rays, &verdicts).unwrap();
    assert_eq!(crossings, reference::count_hits(scene, rays).unwrap());
}

#[test]
fn a_ray_past_each_limit_never_reads_as_a_miss() {
    let cube = Scene::new([sample::cube(2.0)]).unwrap();
    let down = Ray::new([0.5, 1.25, 5.0], Vec3::NEG_Z).with_range(0.25, f32::INFINITY);
    let flattening = Affine3A::from_quat(Quat::from_rotation_x(0.5))
        * Affine3A::from_scale(Vec3::new(9.0, 9.0, 1e-15));
    let triangle = [[0.0, 0.0, 0.0], [4.0, 0.0, 0.0], [0.0, 4.0, 0.0]];
    let cases = [
        // The range of coordinates and of directions, also inside an instance.
        (cube.clone(), Ray { origin: Vec3::new(0.5, 1.25, 1e20), ..down }),
        (cube, Ray { direction: Vec3::Z * -1e-20, ..down }),
        (Scene::new([sample::cube(1e20)]).unwrap(), down),
        (
            Scene::new([Object::instance(&Model::new(sample::cube(1.0)).unwrap(), flattening)])
                .unwrap(),
            down,
        ),
        // The instructions of the exact pass, and the steps of both passes.
        (crate::scene_of(&[triangle; 3000]), down),
        (crate::scene_of(&vec![triangle; 20_000]), down),
    ];
    for device in get_devices() {
        cases
            .iter()
            .for_each(|(scene, ray)| assert_unresolved_ray_reads_as_hit(device, scene, *ray));
    }
    for (name, engine) in &crate::engines()[1..] {
        for (scene, ray) in &cases {
            let mut hits = [Hit::MISS];
            let report = engine.closest_hits_into(scene, &[*ray], &mut hits).unwrap();
            assert_eq!((report.unsure, report.resolved_on_cpu), (1, 1), "{name}");
            assert!(
                reference::compare_closest_hits(scene, &[*ray], &hits).unwrap().is_none(),
                "{name}"
            );
        }
    }
}

#[test]
fn a_ray_past_a_limit_does_not_affect_the_others_in_its_workgroup() {
    let triangle = [[0.0, 0.0, 0.0], [4.0, 0.0, 0.0], [0.0, 4.0, 0.0]];
    let mut triangles = vec![triangle; 3000];
    triangles.extend([triangle.map(|[x, y, z]| [x + 8.0, y, z]); 2]);
    let scene = crate::scene_of(&triangles);
    let rays = [9.0, 1.0, 8.0, 6.0].map(|x| Ray::new([x, 1.0, 1.0], Vec3::NEG_Z)).repeat(8);
    let expected = reference::closest_hits(&scene, &rays).unwrap();
    for device in get_devices() {
        let (records, counts) = device.find_closest_hits(&scene, &rays);
        let is_proved = |record: &&DeviceHit| record.status() == Status::Proved;
        assert_eq!(
            records.iter().filter(is_proved).count() + counts.unresolved as usize,
            rays.len()
        );
        for (record, expected) in records.iter().zip(&expected) {
            assert!(
                if is_proved(&record) { record.hit() == *expected } else { record.hit().is_hit() },
                "{record:?}"
            );
        }
    }
}

#[test]
fn an_invalid_ray_says_so_and_every_valid_ray_misses_an_empty_scene() {
    let rays = [
        Ray::new([f32::NAN, 1.0, 5.0], Vec3::NEG_Z),
        Ray::new([0.0; 3], [0.0; 3]),
        Ray::new([1.0; 3], Vec3::X).with_range(f32::NAN, 1.0),
        Ray::new([1e20; 3], Vec3::X),
    ];
    let cube = Scene::new([sample::cube(2.0)]).unwrap();
    for device in get_devices() {
        let (records, counts) = device.find_closest_hits(&cube, &rays[..3]);
        assert!(
            records
                .iter()
                .all(|record| (record.status(), record.hit()) == (Status::Invalid, Hit::MISS))
        );
        assert_eq!(counts, Default::default());
        let error = device.engine.settle_closest_hits(&cube, &rays[..3], &records).unwrap_err();
        assert_eq!(error.to_string(), "ray 0: NaN in the origin");

        let (verdicts, _) = device.find_any_hits(&Scene::default(), &rays);
        assert!(verdicts.iter().all(|verdict| !verdict.is_hit()));
        assert_eq!((verdicts[0].status(), verdicts[3].status()), (Status::Invalid, Status::Proved));
    }
}

#[test]
fn a_point_past_the_range_reads_as_inside_and_at_no_distance() {
    let (scene, points) =
        (Scene::new([sample::cube(2.0)]).unwrap(), [Vec3::splat(1e20), Vec3::NAN]);
    for device in get_devices() {
        let (nearest, counts): (Vec<DeviceNearest>, _) = device
            .run_query(&points, |recorder, encoder, points, results| {
                recorder.nearest(encoder, &scene, points, results)
            });
        assert_eq!(
            (nearest[0].verdict.status(), nearest[0].distance, counts.unresolved),
            (Status::Unfinished, 0.0, 1)
        );
        assert_eq!(
            (nearest[1].verdict.status(), nearest[1].distance),
            (Status::Invalid, f32::INFINITY)
        );
        let (verdicts, _): (Vec<Verdict>, _) =
            device.run_query(&points, |recorder, encoder, points, verdicts| {
                recorder.inside(encoder, &scene, points, verdicts)
            });
        let readings = verdicts.iter().map(|verdict| (verdict.status(), verdict.is_hit()));
        assert!(
            readings.eq([(Status::Unfinished, true), (Status::Invalid, false)]),
            "{verdicts:?}"
        );
    }
}
