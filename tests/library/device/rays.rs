//! Rays that stay on the device.

use super::{SHARED, get_devices, round_rays, transform_mesh};
use secant::glam::{Affine3A, DVec3, Quat, Vec3};
use secant::{
    Aabb, DeviceHit, DeviceListedHit, DevicePair, Filter, Model, Object, OnDevice, Plane, Ray,
    Scene, Side, Sphere, Status, Verdict, sample,
};

fn create_rotation() -> Quat {
    Quat::from_axis_angle(Vec3::new(1.0, 2.0, 3.0).normalize(), 0.7)
}

/// Boards of 8 by 0.25 that overlap in their boxes, so that they are pre-split. The small triangles give the budget for that.
fn create_slanted_boards() -> Scene {
    let create_board = |index: u8| {
        let scale = Affine3A::from_scale(Vec3::new(8.0, 0.02, 0.25));
        let offset = Vec3::new(-4.0, f32::from(index / 8) - 1.0, 0.5 * f32::from(index % 8) - 2.0);
        let matrix =
            Affine3A::from_quat(create_rotation()) * Affine3A::from_translation(offset) * scale;
        transform_mesh(&sample::cube(1.0), matrix)
    };
    let detail = transform_mesh(&sample::blob(64), Affine3A::from_scale(Vec3::splat(0.1)));
    Scene::new((0..24).map(create_board).chain([detail])).unwrap()
}

#[test]
fn rays_at_every_vertex_and_edge_are_resolved_on_the_device() {
    let blob = sample::blob(12);
    let matrix = Affine3A::from_scale_rotation_translation(
        Vec3::new(-2.0, 0.5, 3.0),
        create_rotation(),
        Vec3::ZERO,
    );
    let instance = Object::instance(&Model::new(blob.clone()).unwrap(), matrix);
    for (object, target) in
        [(blob.clone().into(), blob.clone()), (instance, transform_mesh(&blob, matrix))]
    {
        let scene = Scene::new([object]).unwrap();
        let rays = round_rays(sample::seam_rays(&target, DVec3::new(0.1, 0.05, -0.2)));
        for device in get_devices() {
            let uncertain_count = device.assert_rays_are_exact(&scene, &rays);
            assert!(uncertain_count > rays.len() / 2, "{uncertain_count} of {}", rays.len());
        }
    }
}

#[test]
fn rays_from_just_off_a_large_surface_hit_where_the_reference_does() {
    let corners = [
        [-559.2934, 818.96155, 128.42467],
        [-198.29897, -827.8266, 524.7672],
        [757.4752, 8.307773, -652.8111],
    ];
    let create_ball =
        |centre: [f32; 3], radius| Scene::new([vec![Sphere::new(centre, radius)]]).unwrap();
    let ground = Object::from(vec![Plane::new(Vec3::Y, 100.0)]);
    let cases = [
        (create_ball([4261974.5, 3788422.0, 2841316.5], 6371000.0), [9.0, 8.0, 6.0]),
        (create_ball([212.0008, 954.00354, 212.0008], 1000.0), [2.0, 9.0, 2.0]),
        (crate::scene_of(&[corners]), [6.0, 3.0, 7.0]),
        (
            Scene::new([ground, vec![Sphere::new(Vec3::X * 9.0, 1.0)].into()]).unwrap(),
            [1.0, 0.0, 0.0],
        ),
    ];
    for device in get_devices() {
        for (scene, direction) in &cases {
            assert_eq!(device.assert_rays_are_exact(scene, &[Ray::new(Vec3::ZERO, *direction)]), 1);
        }
    }
}

#[test]
fn the_filter_measures_short_rays_to_a_large_slanted_triangle() {
    let corners = [[-5.0, -4.0, 0.0], [6.0, -3.0, 0.0], [0.0, 7.0, 0.0]]
        .map(|corner| create_rotation() * Vec3::from(corner) + Vec3::new(1.0, 2.0, -3.0));
    let (scene, rng) =
        (crate::scene_of(&[corners.map(Into::into)]), &mut fastrand::Rng::with_seed(1));
    // A plain dot product would leave every `t` under 0.04 imprecise.
    let create_ray = |_| {
        let origin = Vec3::new(rng.f32(), rng.f32(), 0.01 + 0.02 * rng.f32());
        let direction = Vec3::new(rng.f32() - 0.5, rng.f32() - 0.5, -1.0);
        Ray::new(
            create_rotation() * origin + Vec3::new(1.0, 2.0, -3.0),
            create_rotation() * direction,
        )
    };
    let rays: Vec<_> = (0..2000).map(create_ray).collect();
    for device in get_devices() {
        assert_eq!(device.assert_rays_are_exact(&scene, &rays), 0, "{}", device.name);
    }
}

#[test]
fn a_triangle_in_several_leaves_is_crossed_once_and_few_rays_are_uncertain() {
    let scene = create_slanted_boards();
    let rays = round_rays(sample::random_rays(&scene, 10_000, 1));
    for device in get_devices() {
        let uncertain_count = device.assert_rays_are_exact(&scene, &rays);
        assert!(uncertain_count < rays.len() / 200, "{}: {uncertain_count}", device.name);
        // Without pre-splitting, a ray tests over 20 triangles.
        let (steps, _): (Vec<[u32; 2]>, _) = device
            .run_query(&rays, |recorder, encoder, rays, steps| {
                recorder.count_steps(encoder, &scene, rays, steps)
            });
        let triangle_count: u32 = steps.iter().map(|steps| steps[1]).sum();
        assert!(triangle_count < 8 * rays.len() as u32, "{triangle_count}");
    }
    crate::list_everywhere(&scene, &rays);
}

#[test]
fn steps_are_the_nodes_and_primitives_that_a_ray_visits() {
    // Four pairs of triangles are the four leaves of one node.
    let create_pair = |x: f32| [[[x, 0.0, 0.0], [x + 1.0, 0.0, 0.0], [x, 1.0, 0.0]]; 2];
    let scene = crate::scene_of([0.0, 2.0, 10.0, 12.0].map(create_pair).as_flattened());
    let rays = [0.25, 1.5, 6.0].map(|x| Ray::new([x, 0.25, 1.0], Vec3::NEG_Z));
    for device in get_devices() {
        let (steps, _): (Vec<[u32; 2]>, _) = device
            .run_query(&rays, |recorder, encoder, rays, steps| {
                recorder.count_steps(encoder, &scene, rays, steps)
            });
        assert_eq!(steps, [[1, 2], [1, 0], [1, 0]]);
    }
}

#[test]
fn recorded_lists_have_every_crossing_in_order_or_are_unfinished() {
    const MAX_HITS: usize = 4;
    let scene = Scene::new([sample::knot(16), sample::cube(1.0), sample::cube(1.0)]).unwrap();
    let mut rays = round_rays(sample::random_rays(&scene, 500, 1));
    rays.extend(
        round_rays(sample::seam_rays(&sample::knot(16), DVec3::ONE)).into_iter().step_by(3),
    );
    let expected = secant::reference::all_hits(&scene, &rays).unwrap();
    assert!(expected.iter().any(|hits| hits.len() > MAX_HITS));
    for device in get_devices() {
        let (records, counts): (Vec<[u32; 1 + 6 * MAX_HITS]>, _) =
            device.run_query(&rays, |recorder, encoder, rays, lists| {
                assert!(recorder.all_hits(encoder, &scene, rays, 0, lists).is_err());
                recorder.all_hits(encoder, &scene, rays, MAX_HITS, lists)
            });
        assert_eq!(
            counts.unresolved as usize,
            expected.iter().filter(|hits| hits.len() > MAX_HITS).count()
        );
        for (record, expected) in records.iter().zip(expected.iter()) {
            let (verdict, slots): (Verdict, &[DeviceListedHit]) =
                (bytemuck::cast(record[0]), bytemuck::cast_slice(&record[1..]));
            let hits: Vec<_> =
                slots[..verdict.count() as usize].iter().map(DeviceListedHit::hit).collect();
            if expected.len() > MAX_HITS {
                assert!(verdict.status() == Status::Unfinished && hits[0].is_hit());
                continue;
            }
            assert_eq!((verdict.status(), hits.len()), (Status::Proved, expected.len()));
            for (hit, expected) in hits.iter().zip(expected) {
                assert_eq!(
                    (hit.object, hit.primitive, hit.front),
                    (expected.object, expected.primitive, expected.front)
                );
                crate::assert_close(hit.t, expected.t, 1e-4, &device.name);
            }
        }
    }
}

#[test]
fn tiles_change_no_result_at_any_image_size() {
    let scene = Scene::new([sample::knot(32)]).unwrap();
    let rays = round_rays(sample::random_rays(&scene, 24 * 19 + 5, 1));
    for device in get_devices() {
        let (expected, _) = device.find_closest_hits(&scene, &rays);
        for width in [0, 7, 8, 24, 56, 4096, usize::MAX] {
            let (hits, _): (Vec<DeviceHit>, _) =
                device.run_query(&rays, |recorder, encoder, rays, hits| {
                    recorder.closest_hits(
                        encoder,
                        &scene,
                        rays.filtered(Filter::ALL).with_image_width(width),
                        hits,
                    )
                });
            assert!(hits == expected, "{}, width {width}", device.name);
        }
    }
}

#[test]
fn a_filter_applies_in_the_exact_pass() {
    let scene = Scene::new([sample::cube(2.0), sample::cube(2.0)]).unwrap();
    // It runs through the diagonals of four faces.
    let rays = [Ray::new([1.0, 1.0, 5.0], Vec3::NEG_Z)];
    for device in get_devices() {
        for (filter, expected) in
            [(Filter::ALL, 4), (Filter::ALL.only(Side::Back), 2), (Filter::ALL.mask(0), 0)]
        {
            let (verdicts, _): (Vec<Verdict>, _) =
                device.run_query(&rays, |recorder, encoder, rays, counts| {
                    recorder.count_hits(encoder, &scene, rays.filtered(filter), counts)
                });
            assert_eq!((verdicts[0].status(), verdicts[0].count()), (Status::Proved, expected));
        }
    }
}

#[test]
fn pairs_are_exact_at_any_scale_and_invalid_ones_say_so() {
    let origins =
        [[0.5, 1.25, 5.0], [3.0, 1.0, 5.0], [2.0, 2.0, 5.0], [0.5, 1.25, 1e20], [f32::NAN; 3]];
    let rays = origins.map(|origin| Ray::new(origin, Vec3::NEG_Z));
    for device in get_devices() {
        let aabb = device.host.buffer(&[Aabb::new([0.0; 3], [2.0; 3])], SHARED);
        let (spans, _): (Vec<DevicePair>, _) =
            device.run_query(&rays, |recorder, encoder, rays, spans| {
                recorder.intersect(encoder, rays, OnDevice::<Aabb>::new(aabb.slice(..), 1), spans)
            });
        let (miss, hit) = ([f32::INFINITY, f32::NEG_INFINITY, 0.0], [3.0, 5.0, 0.0]);
        assert!(
            spans.iter().map(|span| span.values).eq([hit, miss, hit, [1e20, 1e20, 0.0], miss]),
            "{spans:?}"
        );
        assert!(spans[..4].iter().all(|span| span.verdict.status() == Status::Proved));
        assert_eq!(spans[4].verdict.status(), Status::Invalid);
    }
}

#[test]
fn a_scene_whose_encoder_was_dropped_is_uploaded_by_the_next() {
    let rays = [Ray::new([1.0, 1.0, 5.0], Vec3::NEG_Z)];
    for device in get_devices() {
        let (host, scene) = (&device.host, Scene::new([sample::cube(2.0)]).unwrap());
        let (input, hits) = (host.buffer(&rays, SHARED), host.buffer(&[0u32; 5], SHARED));
        let on_device = OnDevice::<Ray>::new(input.slice(..), 1);
        let mut recorder = device.engine.recorder().unwrap();
        recorder.closest_hits(&mut host.encoder(), &scene, on_device, hits.slice(..)).unwrap();
        device.assert_rays_are_exact(&scene, &rays);
    }
}
