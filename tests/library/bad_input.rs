//! Each error names the first bad item and its cause.

use crate::engines;
use secant::{Api, Backend, DRay, Engine, Mesh, Ray, Scene, sample};

fn message<T>(result: secant::Result<T>) -> String {
    result.err().expect("an error").to_string()
}

#[test]
fn the_first_invalid_ray_is_named_on_every_back_end() {
    let good = Ray::new([1.0, 1.0, 5.0], [0.0, 0.0, -1.0]);
    let cases = [
        (Ray::new([1.0, f32::NAN, 5.0], [0.0, 0.0, -1.0]), "NaN in the origin"),
        (Ray::new([1.0, 1.0, 5.0], [f32::NAN, 0.0, -1.0]), "NaN in the direction"),
        (Ray::new([1.0, 1.0, 5.0], [0.0, -0.0, 0.0]), "the direction is zero"),
        (Ray::new([1.0, 1.0, 5.0], [0.0, 0.0, 0.0]).with_range(1.0, 0.0), "the direction is zero"),
        (
            Ray::new([f32::INFINITY, 1.0, 5.0], [0.0, 0.0, -1.0]),
            "the origin is infinite, or too large for f32",
        ),
        (good.with_range(f32::NAN, 1.0), "NaN in the t_min"),
        (good.with_range(0.0, -f32::NAN), "NaN in the t_max"),
    ];
    for scene in [Scene::new([sample::cube(2.0)]).unwrap(), Scene::default()] {
        for (bad, cause) in cases {
            let mut rays = vec![good; 9000];
            (rays[4321], rays[8999]) = (bad, bad);
            for (name, engine) in engines() {
                assert_eq!(
                    message(engine.closest_hits(&scene, &rays)),
                    format!("ray 4321: {cause}"),
                    "{name}"
                );
                assert_eq!(
                    message(engine.any_hits(&scene, &[bad])),
                    format!("ray 0: {cause}"),
                    "{name}"
                );
                assert!(engine.any_hits(&scene, &[good]).is_ok());
            }
        }
    }
}

#[test]
fn f64_values_that_f32_cannot_hold_are_named() {
    let scene = Scene::new([sample::cube(2.0)]).unwrap();
    let cast = |ray: DRay| message(Engine::new().any_hits(&scene, &[ray]));
    assert_eq!(
        cast(DRay::new([1e300, 0.0, 0.0], [1.0, 0.0, 0.0])),
        "ray 0: the origin is outside the range of f32"
    );
    assert_eq!(
        cast(DRay::new([0.0; 3], [1e-300, 0.0, 0.0])),
        "ray 0: the direction is outside the range of f32"
    );
    let huge = Mesh::from_f64([[0.0; 3], [1e300, 0.0, 0.0], [0.0, 1.0, 0.0]], [[0, 1, 2]]).unwrap();
    let expected = "object 1: triangle 0 (vertex 1): the position is outside the range of f32";
    assert_eq!(message(Scene::new([sample::cube(1.0), huge])), expected);
    assert_eq!(
        message(Scene::builder().origin([f64::NAN, 0.0, 0.0]).build()),
        "NaN in the scene origin"
    );
}

#[test]
fn a_nan_vertex_is_named_with_its_triangle() {
    let mut vertices =
        [0.0, 1.0, 2.0].map(|z| [[0.0, 0.0, z], [4.0, 0.0, z], [0.0, 4.0, z]]).concat();
    vertices[3][0] = f32::NAN;
    let mesh = |triangles: &[[u32; 3]]| message(Mesh::new(vertices.clone(), triangles));
    assert_eq!(
        mesh(&[[0, 1, 2], [3, 4, 5], [6, 7, 8]]),
        "triangle 1 (vertex 3): NaN in the position"
    );
    assert_eq!(mesh(&[[0, 1, 2]]), "vertex 3: NaN in the position");
    assert_eq!(
        mesh(&[[0, 9, 2]]),
        "triangle 0 (vertex 9): the index is out of range, as there are 9 vertices"
    );
}

#[test]
fn a_buffer_of_the_wrong_length_is_refused() {
    let outcome = Engine::new().any_hits_into(
        &Scene::default(),
        &[Ray::new([0.0; 3], [1.0; 3])],
        &mut [false; 2],
    );
    assert_eq!(message(outcome), "2 places for answers were given where 1 are needed");
}

#[test]
fn a_missing_adapter_is_an_error_that_lists_the_others() {
    let foreign = if cfg!(windows) { Api::Metal } else { Api::Dx12 };
    assert!(
        message(Engine::builder().backend(Backend::Api(foreign)).build())
            .starts_with("no usable adapter for")
    );
    assert!(
        message(Engine::builder().adapter("no such card").build())
            .contains(&secant::adapters()[0].name)
    );
}
