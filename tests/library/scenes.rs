//! Ids, origins and memory.

use crate::cast_everywhere;
use secant::glam::{DVec3, Vec3Swizzles};
use secant::{Mesh, Ray, Scene, sample};

#[test]
fn objects_count_from_zero_and_the_lowest_wins_a_tie() {
    let empty = || Mesh::new([[0.0; 3]; 0], []).unwrap();
    let scene =
        Scene::new([empty(), sample::cube(1.0), empty(), sample::cube(2.0), sample::cube(2.0)])
            .unwrap();
    let rays = [
        Ray::new([0.5, 0.25, -1.0], [0.0, 0.0, 1.0]),
        Ray::new([1.5, 0.25, 5.0], [0.0, 0.0, -1.0]),
    ];
    let ids: Vec<_> = cast_everywhere(&scene, &rays)
        .iter()
        .map(|hit| (hit.object, hit.primitive, hit.front))
        .collect();
    assert_eq!(ids, [(1, 1, true), (3, 2, true)]);
}

#[test]
fn only_far_f64_geometry_moves_the_origin() {
    let cube = sample::cube(3.0);
    let at = |x: f64| cube.vertices().map(move |vertex| vertex + DVec3::X * x);
    let origin =
        |mesh: secant::Result<Mesh>| Scene::new([mesh.unwrap()]).unwrap().origin().to_array();
    assert_eq!(origin(Mesh::from_f64(at(39.0), cube.triangles())), [0.0; 3]);
    assert_eq!(origin(Mesh::from_f64(at(41.0), cube.triangles())), [44.0, 0.0, 0.0]);
    assert_eq!(
        origin(Mesh::from_f64(at(41.0).chain([DVec3::ZERO]), cube.triangles())),
        [44.0, 0.0, 0.0]
    );
    assert_eq!(origin(Mesh::new(at(1e6).map(DVec3::as_vec3), cube.triangles())), [0.0; 3]);
}

#[test]
fn a_scene_holds_at_most_100_bytes_a_triangle() {
    let scene = Scene::new([sample::knot(256)]).unwrap();
    assert!((40..=100).contains(&(scene.size_in_bytes() / scene.primitive_count())));
}

#[test]
fn degenerate_meshes_give_the_answers_of_their_triangles_one_by_one() {
    for (name, mesh) in sample::degenerate_meshes(3000, 1) {
        let scene = Scene::new([mesh]).unwrap();
        let triangles: Vec<_> = (0..3000).map(|index| scene.triangle(0, index).unwrap()).collect();
        let aimed = |to: &secant::Triangle| {
            let origin = to.a + to.a.zxy() - to.c.yzx() / 2.0;
            Ray::new(origin, (to.a + to.b + to.c) / 3.0 - origin)
        };
        let rays: Vec<_> = triangles[..40].iter().map(aimed).collect();
        let hits = cast_everywhere(&scene, &rays);
        assert!(hits.iter().filter(|hit| hit.is_hit()).count() > 10, "{name}");
        for (ray, hit) in rays.iter().zip(hits) {
            let each = triangles.iter().map(|triangle| secant::intersect(ray, triangle).unwrap().t);
            crate::assert_close(hit.t, each.fold(f32::INFINITY, f32::min), 1e-4, &(name, ray));
        }
    }
}
