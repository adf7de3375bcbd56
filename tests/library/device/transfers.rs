//! What a streamed batch sends to the device.

use super::round_rays;
use secant::glam::Vec3;
use secant::{Engine, Ray, Scene, reference, sample};

#[test]
fn a_field_that_all_rays_share_crosses_the_bus_once() {
    let scene = Scene::new([sample::blob(4)]).unwrap();
    let random = round_rays(sample::random_rays(&scene, 5000, 1));
    let map_rays = |change: fn(&Ray) -> Ray| random.iter().map(change).collect::<Vec<_>>();
    let from_one_origin = map_rays(|ray| Ray { origin: Vec3::ZERO, ..*ray });
    // No sample of the batch has this ray.
    let mut with_outlier = from_one_origin.clone();
    with_outlier[1].origin.x = 9.0;
    let cases = [
        (random.clone(), 24),
        (from_one_origin, 12),
        (with_outlier, 24),
        (map_rays(|ray| Ray { direction: Vec3::X, ..*ray }), 12),
        (map_rays(|ray| ray.with_range(ray.origin.x, 2.0 + ray.origin.y)), 32),
    ];
    let engine = Engine::builder().backend(secant::Backend::Gpu).build().unwrap();
    for (rays, expected_bytes) in cases {
        let bytes_before = engine.counters().streamed_bytes;
        let hits = engine.closest_hits(&scene, &rays).unwrap();
        assert!(reference::compare_closest_hits(&scene, &rays, &hits).unwrap().is_none());
        assert_eq!(
            (engine.counters().streamed_bytes - bytes_before) / rays.len() as u64,
            expected_bytes
        );
    }
}

#[test]
fn a_mesh_takes_at_most_80_bytes_a_triangle_on_the_device() {
    let engine = Engine::builder().backend(secant::Backend::Gpu).build().unwrap();
    let meshes = sample::degenerate_meshes(20_000, 1).map(|(_, mesh)| mesh);
    for mesh in meshes.into_iter().chain([sample::knot(256), sample::terrain(100)]) {
        let (scene, bytes_before) = (Scene::new([mesh]).unwrap(), engine.counters().uploaded_bytes);
        engine.prepare(&scene, 1).unwrap();
        let bytes = (engine.counters().uploaded_bytes - bytes_before) as usize;
        assert!(
            (48..80).contains(&(bytes / scene.primitive_count())),
            "{bytes} for {}",
            scene.primitive_count()
        );
    }
}
