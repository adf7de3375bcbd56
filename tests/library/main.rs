//! The library, through its public interface, on every back end.

mod bad_input;
mod batches;
mod crossings;
mod culling;
mod device;
mod edits;
mod hazards;
#[path = "../../examples/city/host.rs"]
mod host;
mod lattice;
mod leaks;
mod oracle;
mod pairs;
mod probing;
mod rational;
mod scenes;
mod service;
mod side_by_side;
mod surfaces;
mod verification;

use secant::{Backend, Engine, Hit, HitList, Mesh, Rays, Scene, Triangle};
use std::sync::LazyLock;

/// The CPU, and one engine for each graphics API that has an adapter.
fn engines() -> &'static [(String, Engine)] {
    static ENGINES: LazyLock<Vec<(String, Engine)>> = LazyLock::new(|| {
        // For a processor that is emulated.
        let wants_gpu = std::env::var_os("SECANT_TEST_WITHOUT_GPU").is_none();
        let mut apis: Vec<_> = secant::adapters()
            .iter()
            .filter(|adapter| adapter.is_usable && wants_gpu)
            .map(|adapter| adapter.api)
            .collect();
        apis.sort();
        apis.dedup();
        let needed = if cfg!(target_os = "linux") { 2 } else { 1 };
        assert!(
            apis.len() >= needed || !wants_gpu,
            "adapters are missing, and scripts/test installs them; found {apis:?}"
        );
        let backends = [Backend::Cpu].into_iter().chain(apis.into_iter().map(Backend::Api));
        backends
            .map(|backend| {
                (format!("{backend:?}"), Engine::builder().backend(backend).build().unwrap())
            })
            .collect()
    });
    &ENGINES
}

fn mesh_of(triangles: &[Triangle]) -> Mesh {
    let indices: Vec<u32> = (0..3 * triangles.len() as u32).collect();
    Mesh::new(
        triangles.iter().flat_map(|corners| [corners.a, corners.b, corners.c]),
        indices.as_chunks().0,
    )
    .unwrap()
}

/// One object with these triangles.
fn scene_of(triangles: &[[[f32; 3]; 3]]) -> Scene {
    Scene::new([mesh_of(bytemuck::cast_slice(triangles))]).unwrap()
}

#[track_caller]
fn assert_close(found: f32, expected: f32, share: f32, context: &dyn std::fmt::Debug) {
    let is_close = expected.is_finite()
        && (found - expected).abs() <= share * expected.abs() + f32::from_bits(1);
    assert!(found == expected || is_close, "{found} is not {expected}: {context:?}");
}

/// The closest hits, once every back end and the reference have agreed on them and on any hit.
fn cast_everywhere<'a>(scene: &Scene, rays: impl Into<Rays<'a>>) -> Vec<Hit> {
    let rays = rays.into();
    let expected = secant::reference::closest_hits(scene, rays).unwrap();
    let blocked: Vec<bool> = expected.iter().map(Hit::is_hit).collect();
    assert_eq!(secant::reference::any_hits(scene, rays).unwrap(), blocked);
    for (name, engine) in engines() {
        let hits = engine.closest_hits(scene, rays).unwrap();
        if let Some(difference) =
            secant::reference::compare_closest_hits(scene, rays, &hits).unwrap()
        {
            panic!("{name}: {difference}");
        }
        assert!(engine.any_hits(scene, rays).unwrap() == blocked, "{name}: any hit differs");
    }
    expected
}

/// All hits, once every back end and the reference have agreed on them and on their count.
fn list_everywhere<'a>(scene: &Scene, rays: impl Into<Rays<'a>>) -> HitList {
    let rays = rays.into();
    let expected = secant::reference::all_hits(scene, rays).unwrap();
    let counts: Vec<_> = expected.iter().map(|hits| hits.len() as u32).collect();
    for (name, engine) in engines() {
        let lists = engine.all_hits(scene, rays).unwrap();
        if let Some(difference) = secant::reference::compare_all_hits(scene, rays, &lists).unwrap()
        {
            panic!("{name}: {difference}");
        }
        assert!(engine.count_hits(scene, rays).unwrap() == counts, "{name}: a count differs");
    }
    expected
}
