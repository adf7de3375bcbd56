//! The hierarchy against a sum over all triangles.

use crate::engines;
use secant::glam::{Affine3A, DVec3, Quat, Vec3};
use secant::{Mesh, Model, Object, Scene, sample};

/// By L'Huilier's theorem, which the library does not use.
fn share(corners: [DVec3; 3]) -> f64 {
    let sides = [0, 1, 2].map(|at| {
        let (a, b) = (corners[at], corners[(at + 1) % 3]);
        a.cross(b).length().atan2(a.dot(b))
    });
    let half = sides.iter().sum::<f64>() / 2.0;
    let product = sides
        .iter()
        .fold((half / 2.0).tan(), |product, side| product * ((half - side) / 2.0).tan());
    product.max(0.0).sqrt().atan().copysign(corners[0].dot(corners[1].cross(corners[2])))
        / std::f64::consts::PI
}

#[test]
fn winding_numbers_of_meshes_with_holes_are_within_a_hundredth() {
    let blob = sample::blob(24);
    let kept: Vec<_> = (0..)
        .zip(blob.triangles())
        .filter(|(index, _)| index % 7 != 0 && *index > 300)
        .map(|(_, &triangle)| triangle)
        .collect();
    for scale in [1.0, 1e-20, 1e20] {
        let holed = Mesh::new(blob.vertices().map(|vertex| vertex.as_vec3() * scale), kept.clone())
            .unwrap();
        let matrix = Affine3A::from_scale_rotation_translation(
            Vec3::new(-0.3, 2.0, 1.0),
            Quat::from_rotation_z(0.7),
            Vec3::X * scale,
        );
        let scene = Scene::new([
            Object::instance(&Model::new(holed.clone()).unwrap(), matrix),
            holed.into(),
        ])
        .unwrap();
        let points =
            [sample::surface_points(&scene, 30, 1), sample::box_points(&scene, 30, 2)].concat();
        let sum = |point: &DVec3| {
            let ids = (0..2).flat_map(|object| {
                (0..kept.len() as u32).map(move |primitive| (object, primitive))
            });
            let shares = ids.map(|(object, primitive)| {
                let triangle = scene.triangle(object, primitive).unwrap();
                share(
                    [triangle.a, triangle.b, triangle.c]
                        .map(|corner| corner.as_dvec3() - point.as_vec3().as_dvec3()),
                ) * [-1.0, 1.0][object as usize]
            });
            shares.sum::<f64>()
        };
        let expected: Vec<_> = points.iter().map(sum).collect();
        assert!(expected.iter().any(|&number| number > 0.7));
        for (name, engine) in engines() {
            for (found, expected) in
                engine.winding_numbers(&scene, &points).unwrap().into_iter().zip(&expected)
            {
                assert!(
                    (f64::from(found) - expected).abs() < 0.01,
                    "{name}, {scale}: {found} is not {expected}"
                );
            }
        }
    }
}

#[test]
fn the_winding_number_jumps_within_one_ulp_of_a_face() {
    let scene = Scene::new([sample::cube(2.0)]).unwrap();
    let points = [2f32.next_down(), 2.0, 2f32.next_up()].map(|z| [1.0, 0.5, z]);
    for (_, engine) in engines() {
        let numbers = engine.winding_numbers(&scene, &points).unwrap();
        assert!(
            numbers
                .iter()
                .zip([1.0, 0.5, 0.0])
                .all(|(found, expected)| (found - expected).abs() < 0.01),
            "{numbers:?}"
        );
    }
}
