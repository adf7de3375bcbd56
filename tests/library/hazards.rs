//! Single inputs that inexact ray casters get wrong, with their right answers.

use crate::{cast_everywhere, scene_of};
use secant::{DRay, Hit, Mesh, Ray, Scene, sample};

const DOWN: [f32; 3] = [0.0, 0.0, -1.0];

fn cast(triangles: &[[[f32; 3]; 3]], ray: Ray) -> Hit {
    cast_everywhere(&scene_of(triangles), &[ray])[0]
}

fn flat(side: f32, z: f32) -> [[f32; 3]; 3] {
    [[0.0, 0.0, z], [side, 0.0, z], [0.0, side, z]]
}

//  D---C
//  | x |   the ray passes through the middle of the diagonal AC
//  A---B
#[test]
fn a_ray_through_a_shared_edge_hits_the_lower_triangle() {
    let [a, b, c, d] =
        [[0.0, 0.0, 0.0], [1000.0, 0.0, 39.0], [1000.0, 1000.0, 168.0], [0.0, 1000.0, -97.0]];
    let hit =
        cast(&[[a, b, c], [a, c, d]], Ray::new([961.0, 902.0, 695.0], [-461.0, -402.0, -611.0]));
    assert_eq!((hit.t, hit.primitive, hit.u, hit.v), (1.0, 0, 0.0, 0.5));
}

#[test]
fn a_ray_in_the_plane_of_a_triangle_misses() {
    let triangle = [[0.0, 0.0, 0.0], [251.0, -391.0, 34.0], [353.0, 277.0, 179.0]];
    assert_eq!(
        cast(&[triangle], Ray::new([1914.0, 326.0, 784.0], [-102.0, -668.0, -145.0])),
        Hit::MISS
    );
    assert_eq!(cast(&[flat(4.0, 0.0)], Ray::new([-1.0, 1.0, 0.0], [1.0, 0.0, 0.0])), Hit::MISS);
}

#[test]
fn no_ray_hits_a_triangle_of_zero_area() {
    let collapsed = [[[0.0, 0.0, 0.0], [2.0, 2.0, 0.0], [4.0, 4.0, 0.0]], [[1.0, 1.0, 0.0]; 3]];
    for triangles in [&collapsed[..], &collapsed[1..]] {
        assert_eq!(cast(triangles, Ray::new([9.0, 0.0, 5.0], DOWN)), Hit::MISS);
        assert_eq!(cast(triangles, Ray::new([1.0, 1.0, 5.0], DOWN)), Hit::MISS);
    }
}

#[test]
fn a_ray_along_the_face_of_a_tree_box_still_hits() {
    // Many small cubes, so that their faces are in the tree.
    let cubes = (0..40).map(|index| {
        let cube = sample::cube(2.0);
        Mesh::new(
            cube.vertices()
                .map(|vertex| vertex.as_vec3().with_z(vertex.z as f32 + 9.0 * index as f32)),
            cube.triangles(),
        )
    });
    let scene = Scene::new(cubes.map(Result::unwrap)).unwrap();
    let rays = [0.0, -0.0, 2.0].map(|y| Ray::new([-3.0, y, 1.0], [1.0, -0.0, 0.0]));
    assert_eq!(
        cast_everywhere(&scene, &rays).iter().map(|hit| hit.t).collect::<Vec<_>>(),
        [3.0; 3]
    );
    assert_eq!(
        cast_everywhere(&scene, &[Ray::new([-3.0, 2f32.next_up(), 1.0], [1.0, 0.0, 0.0])]),
        [Hit::MISS]
    );
}

#[test]
fn a_ray_from_inside_hits_ahead_and_a_line_behind() {
    let scene = Scene::new([sample::cube(8.0)]).unwrap();
    let hits = cast_everywhere(
        &scene,
        &[Ray::new([2.0, 4.0, 4.0], [2.0, 0.0, 0.0]), Ray::line([2.0, 4.0, 4.0], [2.0, 0.0, 0.0])],
    );
    assert_eq!(
        [(hits[0].t, hits[0].front), (hits[1].t, hits[1].front)],
        [(3.0, false), (-1.0, true)]
    );
}

#[test]
fn the_range_is_closed_and_may_be_empty() {
    let t_of = |t_min: f32, t_max: f32| {
        cast(&[flat(4.0, 0.0)], Ray::new([1.0, 1.0, 3.0], DOWN).with_range(t_min, t_max)).t
    };
    let (miss, infinity) = (f32::INFINITY, f32::INFINITY);
    assert_eq!([t_of(3.0, 3.0), t_of(0.0, 3.0), t_of(3.0, infinity)], [3.0; 3]);
    assert_eq!([t_of(0.0, 3f32.next_down()), t_of(3f32.next_up(), 9.0), t_of(4.0, 2.0)], [miss; 3]);
    assert_eq!([t_of(infinity, infinity), t_of(-infinity, -infinity)], [miss; 2]);
    assert_eq!(cast(&[flat(4.0, 0.0)], Ray::new([1.0, 1.0, 0.0], DOWN)).t.to_bits(), 0);
}

#[test]
fn a_nearly_parallel_ray_hits_far_away() {
    let hit =
        cast(&[flat(2f32.powi(32), 2.0)], Ray::new([0.0, 0.0, 3.0], [1.0, 0.0, -(2f32.powi(-30))]));
    assert_eq!(hit.t, 2f32.powi(30));
}

#[test]
fn a_tiny_mesh_keeps_its_hits() {
    let s = 2f32.powi(-30);
    assert_eq!(cast(&[flat(4.0 * s, 0.0)], Ray::new([s, s, 3.0 * s], DOWN)).t, 3.0 * s);
}

#[test]
fn a_t_beyond_f32_is_the_nearest_finite_value() {
    let hit = cast(&[flat(4.0, 0.0)], Ray::new([1.0, 1.0, 1e30], [0.0, 0.0, -1e-30]));
    assert_eq!((hit.is_hit(), hit.t), (true, f32::MAX));
}

#[test]
fn map_coordinates_keep_their_precision() {
    let corners = [
        [600000.0, 5000000.0625, 10.0],
        [600001.0, 5000000.0625, 10.0],
        [600000.0, 5000000.1875, 10.0],
    ];
    let scene = Scene::new([Mesh::from_f64(corners, [[0, 1, 2]]).unwrap()]).unwrap();
    let ray = DRay::new([600000.25, 5000000.125, 30.0], [0.0, 0.0, -1.0]);
    let hit = cast_everywhere(&scene, &[ray])[0];
    assert_eq!(hit.t, 20.0);
    assert_eq!(scene.origin().to_array(), [600001.0, 5000000.0, 10.0]);
    assert_eq!(
        scene.surface(&ray, &hit).unwrap().point().to_array(),
        [600000.25, 5000000.125, 10.0]
    );
    // An `f32` ray is in the user's coordinates too.
    assert_eq!(
        cast_everywhere(&scene, &[Ray::new([600000.25, 5000000.0, 11.0], [0.0, 0.125, -1.0])])[0].t,
        1.0
    );
}

#[test]
fn triangles_whose_centres_coincide_build_and_tie() {
    let triangles: Vec<_> =
        (1..=100).map(|k| k as f32).map(|k| [[-k, -k, 0.0], [k, 0.0, -k], [0.0, k, k]]).collect();
    let hit = cast(&triangles, Ray::new([0.0, 0.0, 6.0], [0.0, 0.0, -2.0]));
    assert_eq!((hit.t, hit.primitive), (3.0, 0));
}

#[test]
fn a_stack_of_thousands_of_equal_triangles_gives_the_first() {
    let hit = cast(&vec![flat(4.0, 0.0); 6000], Ray::new([1.0, 1.0, 3.0], DOWN));
    assert_eq!((hit.t, hit.primitive), (3.0, 0));
}

#[test]
fn a_very_deep_tree_is_walked_to_its_end() {
    let sizes = (-120..36).flat_map(|exponent| {
        (0..20).map(move |step| 2f32.powi(exponent) * (1.0 + step as f32 / 20.0))
    });
    let triangles: Vec<_> = sizes.map(|size| flat(size, size)).collect();
    let rays =
        [Ray::new([0.0, 0.0, -1.0], [0.0, 0.0, 1.0]), Ray::new([0.9, 0.9, -1.0], [0.0, 0.0, 1.0])];
    let hits = cast_everywhere(&scene_of(&triangles), &rays);
    assert_eq!([hits[0].primitive, hits[1].primitive], [0, 120 * 20 + 16]);
}

#[test]
fn an_empty_scene_is_missed() {
    assert_eq!(cast(&[], Ray::new([0.0; 3], [1.0, 0.0, 0.0])), Hit::MISS);
    assert_eq!(
        cast_everywhere(&Scene::default(), &[Ray::new([0.0; 3], [1.0, 0.0, 0.0])]),
        [Hit::MISS]
    );
}

/// The blur of the ray in the instance is 2¹³⁰ times the triangle's size.
#[test]
fn a_tiny_triangle_in_a_nearly_flat_instance_is_hit_from_far_away() {
    let (x, y) = (3.0609652e-28, 4.782758e-30);
    let model = secant::Model::new(
        Mesh::new([[0.0, y, 0.0], [x, -y, 0.0], [-x, -y, 0.0]], [[0, 1, 2]]).unwrap(),
    )
    .unwrap();
    let matrix = secant::glam::Affine3A::from_cols_array_2d(&[
        [-0.67471576, 0.118113525, 0.014473632],
        [-9.042449e-7, 1.9521742e-6, -3.7137178e-7],
        [1.0, 0.06384439, 0.060111146],
        [0.0; 3],
    ]);
    let origin = secant::glam::Vec3::new(-4.4727553e11, -2.8556263e10, -2.6886406e10);
    let ray = Ray::new(origin, [9.107142e-13, 5.814446e-14, 5.4744403e-14]);
    let scene = Scene::new([secant::Object::instance(&model, matrix)]).unwrap();
    let hit = cast_everywhere(&scene, &[ray])[0];
    assert_eq!((hit.primitive, hit.u, hit.v), (0, 0.25, 0.25));
}

#[test]
fn a_ray_from_an_edge_hits_however_close_to_the_corner_of_a_huge_triangle_it_starts() {
    let on_edge =
        |power: i32| [5.0, 9.0, 1.0].map(|coordinate| (coordinate * 2f64.powi(power)) as f32);
    let scene = scene_of(&[[[0.0; 3], on_edge(34), [3e10, 7e10, -5e10]]]);
    let rays: Vec<_> = (-149..0)
        .flat_map(|power| [1.0, -1.0].map(|z| Ray::new(on_edge(power), [0.0, 0.0, z])))
        .collect();
    assert!(cast_everywhere(&scene, &rays).iter().all(|hit| hit.t == 0.0));
}
