//! Rays from inside closed meshes, aimed at every vertex and the middle of every edge.

use crate::{cast_everywhere, list_everywhere};
use secant::glam::{Affine3A, DVec3, Quat, Vec3};
use secant::{DRay, Hit, Mesh, Model, Object, Scene, sample};

fn assert_held_in(scene: &Scene, rays: &[DRay], context: &dyn std::fmt::Debug) {
    assert!(cast_everywhere(scene, rays).iter().all(Hit::is_hit), "a ray leaks at {context:?}");
    assert!(
        list_everywhere(scene, rays).iter().all(|hits| hits.len() % 2 == 1),
        "a count is even at {context:?}"
    );
}

fn assert_watertight(mesh: &Mesh, inside: DVec3) {
    for (scale, shift) in
        [(1.0, 0.0), (1e-6, 0.0), (1e6, 0.0), (1.0, 3000.0), (1e-25, 0.0), (1e25, 0.0)]
    {
        let place = |point: DVec3| (point * scale + shift).as_vec3();
        let mesh = Mesh::new(mesh.vertices().map(place), mesh.triangles()).unwrap();
        let rays = sample::seam_rays(&mesh, place(inside).into());
        assert_held_in(&Scene::new([mesh]).unwrap(), &rays, &(scale, shift));
    }
}

#[test]
fn no_ray_leaks_from_a_lumpy_ball() {
    assert_watertight(&sample::blob(40), DVec3::new(0.1, -0.2, 0.05));
}

#[test]
fn no_ray_leaks_from_a_knot() {
    assert_watertight(&sample::knot(128), DVec3::new(0.0, 1.15, 0.0));
}

#[test]
fn no_ray_leaks_from_a_cube() {
    assert_watertight(&sample::cube(2.0), DVec3::ONE);
}

#[test]
fn no_ray_leaks_from_a_mirrored_or_unevenly_scaled_instance() {
    let blob = sample::blob(24);
    let (model, turn) =
        (Model::new(blob.clone()).unwrap(), Quat::from_axis_angle(Vec3::ONE.normalize(), 1.0));
    for (scale, turn, shift) in [
        ([-1.0, 1.0, 1.0], Quat::IDENTITY, 0.0),
        ([-2.0, 0.01, 50.0], turn, 7.0),
        ([1e-9, 1e-9, -3e-9], turn, 0.0),
        ([1.0, 1e-4, 1.0], turn, 0.0),
        ([1e20, 1e19, 1e21], turn, 1e20),
    ] {
        let matrix =
            Affine3A::from_scale_rotation_translation(scale.into(), turn, Vec3::splat(shift));
        let place = |point: DVec3| matrix.as_daffine3().transform_point3(point);
        let placed = Mesh::from_f64(blob.vertices().map(place), blob.triangles()).unwrap();
        let (scene, rays) = (
            Scene::new([Object::instance(&model, matrix)]).unwrap(),
            sample::seam_rays(&placed, place(DVec3::ZERO)),
        );
        assert_held_in(&scene, &rays, &scale);
        let hits = secant::Engine::new().closest_hits(&scene, &rays).unwrap();
        assert!(hits.iter().all(|hit| !hit.front), "the inside is the back at {scale:?}");
    }
}
