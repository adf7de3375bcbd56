//! The host's own device. wgpu's default handler panics at any error that reaches it.

use super::city::{City, LOCAL_BOX, PLOT};
use super::renderer::{Renderer, Style};
use super::usual;
use crate::device::SHARED;
use crate::engines;
use crate::host::{Host, adapters};
use secant::glam::camera::rh::{proj::directx, view::look_at_mat4};
use secant::glam::{Mat4, Vec3, Vec4};
use secant::wgpu::{self, BufferUsages, Features, Limits};
use secant::{
    Aabb, Backend, Bounds, CullSet, Depth, DeviceObjects, Engine, Frustum, OnDevice, Ray, Recorder,
    Scene, Sphere, Visible, sample,
};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

fn recorder_on(host: &Host) -> Recorder {
    Engine::builder().device(&host.device, &host.queue).build().unwrap().recorder().unwrap()
}

/// Every adapter, with no features and the lowest limits.
fn hosts() -> impl Iterator<Item = (Host, Recorder)> {
    assert!(engines().len() > 1);
    adapters()
        .into_iter()
        .map(|adapter| Host::open(&adapter, Features::empty(), Limits::downlevel_defaults()))
        .map(|host| {
            let recorder = recorder_on(&host);
            (host, recorder)
        })
}

fn listed<'a>(
    host: &Host,
    recorder: &mut Recorder,
    frustum: Frustum,
    objects: impl Into<DeviceObjects<'a>>,
    count: usize,
) -> Vec<u32> {
    // The count shares the buffer.
    let (buffer, mut encoder) =
        (host.buffer(&vec![9u32; 64 + count.max(1)], SHARED), host.encoder());
    recorder
        .cull(
            &mut encoder,
            &[frustum],
            objects,
            Visible::Lists { indices: buffer.slice(256..), counts: buffer.slice(..4) },
        )
        .unwrap();
    let words: Vec<u32> = host.read(encoder, &buffer);
    words[64..][..words[0] as usize].to_vec()
}

#[test]
fn a_city_looks_the_same_with_and_without_culling() {
    let city = City::new(60);
    let camera = |(eye, target): (Vec3, Vec3)| {
        directx::perspective(0.8, 1.6, 1.0, 20.0 * PLOT) * look_at_mat4(eye, target, Vec3::Y)
    };
    let cameras = [
        (Vec3::new(0.0, 40.0, 0.0), Vec3::new(90.0, 0.0, 50.0)),
        (Vec3::new(3.0, 5.0, 200.0), Vec3::new(-30.0, 9.0, 0.0)),
    ]
    .map(camera);
    let [first, second] = cameras.map(|matrix| Frustum::new(matrix, Depth::ZeroToOne).unwrap());
    for adapter in adapters() {
        for features in [Features::empty(), secant::wanted_features(&adapter)] {
            let host = Host::open(&adapter, features, secant::wanted_limits(&adapter));
            let (renderer, mut recorder) = (Renderer::new(&host, &city), recorder_on(&host));
            let mut set = CullSet::new(Bounds::new(&[LOCAL_BOX]).placed(&city.matrices)).unwrap();
            let (local, matrices) =
                (host.buffer(&[LOCAL_BOX], SHARED), host.buffer(&city.matrices, SHARED));
            let draws = recorder.draws(&city.meshes, &city.mesh_of_object, 2).unwrap();
            for (view, view_projection) in cameras.into_iter().enumerate() {
                let flat = OnDevice::<Aabb>::new(local.slice(..), 1)
                    .placed(OnDevice::new(matrices.slice(..), set.len()));
                let (mut encoder, objects) =
                    (host.encoder(), if view == 0 { flat } else { (&mut set).into() });
                recorder
                    .cull(&mut encoder, &[first, second.tight()], objects, Visible::Draws(&draws))
                    .unwrap();
                let style = Style { view_projection, tint: Vec4::ZERO, fog_depth: [1e6; 4] };
                let culled = renderer.picture(encoder, &[(style, Some((&draws, view)))]);
                assert!(
                    culled == renderer.picture(host.encoder(), &[(style, None)]),
                    "{:?}, {features:?}",
                    adapter.get_info()
                );

                let arguments: Vec<[[u32; 5]; 3]> = host.read(host.encoder(), draws.arguments());
                let drawn: u32 = arguments[view].iter().map(|draw| draw[1]).sum();
                assert!((50..400).contains(&drawn), "{drawn} of 3600");
                assert!(culled.iter().filter(|pixel| pixel[3] != 0).count() > culled.len() / 3);
            }
        }
    }
}

#[test]
fn each_recording_in_an_encoder_has_its_own_frustums_and_sees_the_set_as_it_was() {
    let (inside, outside) = (Sphere::new([0.0, 0.0, -5.0], 1.0), Sphere::new([0.0, 0.0, 5.0], 1.0));
    let behind = usual().transformed(Mat4::from_rotation_y(3.0)).unwrap();
    for (host, mut recorder) in hosts() {
        let (masks, mut encoder) = (host.buffer(&[9u32; 129], SHARED), host.encoder());
        let mut set = CullSet::new(&[inside, outside, inside]).unwrap();
        recorder.cull(&mut encoder, &[usual()], &mut set, Visible::Masks(masks.slice(..))).unwrap();
        recorder
            .cull(&mut encoder, &[behind], &mut set, Visible::Masks(masks.slice(256..)))
            .unwrap();
        set.update(&[0, 1], &[outside, inside]).unwrap();
        recorder
            .cull(&mut encoder, &[usual()], &mut set, Visible::Masks(masks.slice(512..)))
            .unwrap();
        assert!(
            host.read::<u32>(encoder, &masks).into_iter().step_by(64).eq([0b101, 0b010, 0b110])
        );
    }
}

#[test]
fn changes_in_a_dropped_or_failed_encoder_are_sent_again_and_nothing_else_is() {
    let (inside, outside) = (Sphere::new([0.0, 0.0, -5.0], 1.0), Sphere::new([0.0, 0.0, 5.0], 1.0));
    for (host, _) in hosts() {
        let engine = Engine::builder().device(&host.device, &host.queue).build().unwrap();
        let (mut recorder, mut set, masks) = (
            engine.recorder().unwrap(),
            CullSet::new(&[outside; 1000]).unwrap(),
            host.buffer(&[0u32; 32], SHARED),
        );
        assert!(listed(&host, &mut recorder, usual(), &mut set, 1000).is_empty());
        let (sent, _errors) = (
            engine.counters().uploaded_bytes,
            host.device.push_error_scope(wgpu::ErrorFilter::Validation),
        );
        for (index, is_submitted) in [(7, false), (8, true)] {
            let mut encoder = host.encoder();
            set.update(&[index], &[inside]).unwrap();
            recorder
                .cull(&mut encoder, &[usual()], &mut set, Visible::Masks(masks.slice(..)))
                .unwrap();
            encoder.clear_buffer(&masks, 1, None);
            if is_submitted {
                host.finish(encoder)
            } else {
                drop(encoder)
            }
            assert!(
                listed(&host, &mut recorder, usual(), &mut set, 1000).into_iter().eq(7..=index)
            );
        }
        assert!(engine.counters().uploaded_bytes - sent <= 4 * 36);
    }
}

#[test]
fn draws_may_have_room_for_objects_to_come_and_room_for_a_large_change_is_given_back() {
    let all = sample::culling(20_000, 1);
    let (host, mut recorder) = hosts().next().unwrap();
    let (boxes, mut set) =
        (host.buffer(&all.boxes, SHARED), CullSet::new(&all.boxes[..19_000]).unwrap());
    let draws = recorder.draws(&City::new(1).meshes[..1], &vec![0; 20_000], 1).unwrap();
    let drawn = |recorder: &mut Recorder, objects: DeviceObjects| {
        let mut encoder = host.encoder();
        recorder.cull(&mut encoder, &all.frustums[..1], objects, Visible::Draws(&draws)).unwrap();
        host.read::<u32>(encoder, draws.arguments())[1] as usize
    };
    // A device keeps what it cannot prove, and a tree may drop some of that.
    let expected = |recorder: &mut Recorder, count: usize| {
        let (frustum, flat) = (all.frustums[0], OnDevice::<Aabb>::new(boxes.slice(..), count));
        let exact = engines()[0].1.cull(&frustum, &all.boxes[..count]).unwrap();
        exact.len()..=listed(&host, recorder, frustum, flat, count).len()
    };
    let [all_of_them, few, in_set] =
        [20_000, 500, 19_000].map(|count| expected(&mut recorder, count));
    for (count, expected) in [(20_000, all_of_them), (500, few)] {
        let flat = OnDevice::<Aabb>::new(boxes.slice(..), count);
        assert_eq!(drawn(&mut recorder, flat.into()), *expected.end());
    }
    assert!(in_set.contains(&drawn(&mut recorder, (&mut set).into())));
    let settled = recorder.device_bytes();
    set.update(&(0..9000).collect::<Vec<_>>(), &all.boxes[..9000]).unwrap();
    let held: Vec<_> = (0..260)
        .map(|_| (drawn(&mut recorder, (&mut set).into()), recorder.device_bytes()))
        .collect();
    assert!(held[0].1 > settled && held[259].1 == settled && settled <= 48 * 19_000);
    assert!(held.iter().all(|(count, _)| in_set.contains(count)));
}

#[test]
fn what_is_not_proved_is_kept_and_nothing_is_an_empty_list() {
    let spheres = [
        [0.0, 0.0, 5.0, 1.0],
        [0.0, 0.0, 5.0, f32::NAN],
        [0.0, 0.0, 5.0, -1.0],
        [0.0, 0.0, -1.0, 1.0],
        [0.0, 0.0, -1e30, 1.0],
    ];
    for (host, mut recorder) in hosts() {
        let buffer = host.buffer(&spheres, SHARED);
        assert_eq!(
            listed(&host, &mut recorder, usual(), OnDevice::<Sphere>::new(buffer.slice(..), 5), 5),
            [1, 2, 3, 4]
        );
        assert!(
            listed(&host, &mut recorder, usual(), OnDevice::<Sphere>::new(buffer.slice(..), 0), 0)
                .is_empty()
        );
        assert!(
            listed(&host, &mut recorder, usual(), &mut CullSet::new(&[] as &[Aabb]).unwrap(), 0)
                .is_empty()
        );
    }
}

#[test]
fn a_steady_frame_makes_no_buffer_or_pipeline() {
    let all = sample::culling(20_000, 1);
    // With many moving, whole buffers are filled anew.
    for ((host, mut recorder), moving) in
        [3, 15_000].into_iter().flat_map(|moving| hosts().map(move |host| (host, moving)))
    {
        let mut set = CullSet::new(&all.boxes).unwrap();
        let draws = recorder.draws(&City::new(1).meshes, &vec![1; set.len()], 4).unwrap();
        let mut frame = |number: u32| {
            set.update(
                &(0..moving).collect::<Vec<_>>(),
                &all.boxes[number as usize..][..moving as usize],
            )
            .unwrap();
            let mut encoder = host.encoder();
            recorder.cull(&mut encoder, &all.frustums, &mut set, Visible::Draws(&draws)).unwrap();
            // Whatever the frame has made is alive until it is done.
            let alive = host.device.get_internal_counters().hal;
            host.finish(encoder);
            [alive, host.device.get_internal_counters().hal]
                .map(|made| [made.buffers.read(), made.compute_pipelines.read()])
        };
        let steady = (0..5).map(&mut frame).last().unwrap();
        assert!(steady[0] == steady[1] && steady[0].iter().all(|&made| made > 0), "{steady:?}");
        (5..30).for_each(|number| assert_eq!(frame(number), steady));
    }
}

#[test]
fn an_unfit_buffer_is_refused_and_the_encoder_stays_usable() {
    let scene = Scene::new([sample::cube(2.0)]).unwrap();
    for (host, mut recorder) in hosts() {
        let (good, vertices, destroyed) = (
            host.buffer(&[0u32; 1024], SHARED),
            host.buffer(&[0u32; 1024], BufferUsages::VERTEX),
            host.buffer(&[0u32; 1024], SHARED),
        );
        destroyed.destroy();
        let (points, mask) =
            (host.buffer(&[Vec3::ZERO, Vec3::Z * -5.0], SHARED), host.buffer(&[0u32], SHARED));
        let draws = recorder.draws(&City::new(1).meshes, &[2], 1).unwrap();
        let (encoder, rays, objects) = (
            &mut host.encoder(),
            OnDevice::<Ray>::new(good.slice(..), 10),
            OnDevice::<Vec3>::new(points.slice(..), 2),
        );
        let lists = |indices, counts| Visible::Lists { indices, counts };
        let cases = [
            (
                recorder.closest_hits(encoder, &scene, rays, mask.slice(..)),
                "the buffer for answers needs 200 bytes for 10 items, and has 4",
            ),
            (
                recorder.any_hits(encoder, &scene, rays, vertices.slice(..)),
                "the buffer for answers needs the usage STORAGE",
            ),
            (
                recorder.any_hits(encoder, &scene, rays, good.slice(1024..)),
                "the buffer for answers needs to be another buffer than those of the inputs",
            ),
            (
                recorder.any_hits(
                    encoder,
                    &scene,
                    OnDevice::<Ray>::new(good.slice(4..), 1),
                    mask.slice(..),
                ),
                "the buffer of rays needs an offset that is a multiple of 256, not 4",
            ),
            (recorder.any_hits(encoder, &scene, rays, destroyed.slice(..)), "destroyed"),
            (
                recorder.intersect(
                    encoder,
                    rays,
                    OnDevice::<Sphere>::new(good.slice(..), 3),
                    mask.slice(..),
                ),
                "3 second shapes were given where 10 are needed",
            ),
            (
                recorder.cull(
                    encoder,
                    &[usual()],
                    OnDevice::<Aabb>::new(points.slice(..), usize::MAX),
                    Visible::Masks(mask.slice(..)),
                ),
                "the buffer of bounds needs",
            ),
            (
                recorder.cull(encoder, &[usual()], objects, Visible::Masks(vertices.slice(..))),
                "the buffer for masks needs the usage STORAGE",
            ),
            (
                recorder.cull(encoder, &[usual()], objects, Visible::Masks(destroyed.slice(..))),
                "destroyed",
            ),
            (
                recorder.cull(encoder, &[usual()], objects, lists(mask.slice(..), good.slice(..))),
                "the buffer for indices needs 8 bytes for 2 items, and has 4",
            ),
            (
                recorder.cull(encoder, &[usual()], objects, lists(good.slice(..), good.slice(..))),
                "the buffer for counts needs to be clear of the indices",
            ),
            (
                recorder.cull(encoder, &[usual()], objects, Visible::Draws(&draws)),
                "1 objects' meshes were given where 2 are needed",
            ),
            (
                recorder.draws(&City::new(1).meshes, &[0, 3], 1).map(drop),
                "object 1: the mesh is out of range, as there are 3 meshes",
            ),
        ];
        for (outcome, expected) in cases {
            let error = outcome.expect_err(expected).to_string();
            assert!(error.contains(expected), "{error}");
        }
        recorder.cull(encoder, &[usual()], objects, Visible::Masks(mask.slice(..))).unwrap();
        assert_eq!(host.read::<u32>(std::mem::replace(encoder, host.encoder()), &mask), [0b10]);
    }
}

#[test]
fn a_weak_device_is_refused_and_the_hosts_handlers_are_left_alone() {
    let adapter = &adapters()[0];
    let weak = Host::open(
        adapter,
        Features::empty(),
        Limits {
            max_storage_buffers_per_shader_stage: 2,
            max_storage_buffers_in_vertex_stage: 2,
            max_storage_buffers_in_fragment_stage: 2,
            ..Limits::downlevel_defaults()
        },
    );
    let error = Engine::builder().device(&weak.device, &weak.queue).build().unwrap_err();
    assert_eq!(
        error.to_string(),
        "the device needs max_storage_buffers_per_shader_stage of 4, not 2"
    );
    assert_eq!(
        Engine::new().recorder().unwrap_err().to_string(),
        "a recorder needs an engine that was built with the host's device"
    );

    let (host, calls) = (
        Host::open(adapter, Features::empty(), Limits::downlevel_defaults()),
        Arc::new(AtomicUsize::new(0)),
    );
    let (errors, losses) = (calls.clone(), calls.clone());
    host.device.on_uncaptured_error(Arc::new(move |_| _ = errors.fetch_add(1, Ordering::Relaxed)));
    host.device.set_device_lost_callback(move |_, _| _ = losses.fetch_add(100, Ordering::Relaxed));
    let engine =
        Engine::builder().device(&host.device, &host.queue).backend(Backend::Gpu).build().unwrap();
    assert_eq!(engine.cull(&usual(), &[Vec3::ZERO, Vec3::Z * -5.0]).unwrap(), [1]);
    assert_eq!(calls.load(Ordering::Relaxed), 0);
    let _invalid = host.device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: 4,
        usage: BufferUsages::empty(),
        mapped_at_creation: false,
    });
    host.device.destroy();
    host.device.poll(wgpu::PollType::Poll).ok();
    assert_eq!(calls.load(Ordering::Relaxed), 101);
}
