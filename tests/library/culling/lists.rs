//! Culling from host memory, on every back end.

use super::{cull_everywhere, perspective, usual};
use crate::engines;
use secant::glam::{Mat4, Vec3};
use secant::{Aabb, Bounds, CullSet, Depth, Frustum, MAX_FRUSTUMS, Sphere, sample};

fn along_z(depths: &[f32]) -> Vec<Vec3> {
    depths.iter().map(|&z| Vec3::Z * z).collect()
}

#[test]
fn the_depth_convention_places_the_near_plane() {
    let other = Frustum::new(perspective([-1.25, -2.5]), Depth::MinusOneToOne).unwrap();
    assert_eq!(
        cull_everywhere(&[usual(), other], &along_z(&[-1.5, -2.0, -10.0])),
        [vec![1, 2], vec![0, 1, 2]]
    );
}

#[test]
fn a_reversed_endless_frustum_keeps_what_is_very_far() {
    let frustum = Frustum::new(perspective([0.0, 0.5]), Depth::OneToZero).unwrap();
    assert_eq!(
        cull_everywhere(&[frustum], &along_z(&[-2f32.powi(60), -0.5, -0.25, 1.0, f32::MIN])),
        [[0, 1, 4]]
    );
}

#[test]
fn only_tight_drops_a_big_box_beyond_a_corner_and_neither_one_that_runs_through_the_view() {
    let boxes = [
        Aabb::new([11.0, -1.0, -30.0], [40.0, 1.0, -5.0]),
        Aabb::new([-50.0, -1.0, -6.0], [50.0, 1.0, -5.0]),
    ];
    assert_eq!(cull_everywhere(&[usual(), usual().tight()], &boxes), [vec![0, 1], vec![1]]);
}

#[test]
fn a_mirrored_sphere_keeps_its_radius() {
    let matrices = [6.0, 8.0].map(|x| {
        Mat4::from_translation(Vec3::new(x, 0.0, -5.0)) * Mat4::from_scale(Vec3::splat(-2.0))
    });
    let unit = [Sphere::new([0.0; 3], 1.0)];
    assert_eq!(
        cull_everywhere(&[usual(), usual().tight()], Bounds::new(&unit).placed(&matrices)),
        [[0], [0]]
    );
}

#[test]
fn lists_of_any_length_are_those_of_single_tests() {
    let all = sample::culling(300_001, 1);
    for count in [0, 1, 15, 16, 17, 33, 513, 4097, 300_001] {
        let boxes = &all.boxes[..count];
        let frustums = [
            all.frustums[0],
            all.frustums[2].tight(),
            Frustum::new(Mat4::IDENTITY, Depth::MinusOneToOne).unwrap(),
        ];
        let expected = frustums.map(|frustum| {
            (0..count as u32)
                .filter(|&index| frustum.keeps(&boxes[index as usize]).unwrap())
                .collect::<Vec<_>>()
        });
        assert!(cull_everywhere(&frustums, boxes) == expected, "{count}");
        assert!(cull_everywhere(&frustums[..1], boxes) == expected[..1], "{count}");
    }
}

#[test]
fn one_matrix_serves_all_bounds_in_the_most_frustums() {
    let (all, shift) = (sample::culling(1000, 2), [Mat4::from_translation(Vec3::X * 0.25)]);
    let frustums: Vec<_> = (0..MAX_FRUSTUMS)
        .map(|turn| all.frustums[turn % 4].transformed(Mat4::from_rotation_y(turn as f32)).unwrap())
        .collect();
    let together = cull_everywhere(&frustums, Bounds::new(&all.spheres).placed(&shift));
    for (frustum, list) in frustums.iter().zip(together) {
        assert_eq!(
            engines()[0]
                .1
                .cull(frustum, Bounds::new(&all.spheres).placed(&[shift[0]; 1000]))
                .unwrap(),
            list
        );
    }
}

#[test]
fn bad_objects_are_named_even_where_they_would_be_culled() {
    let all = sample::culling(70_000, 1);
    let (mut points, mut spheres, mut boxes, mut matrices, mut projective) = (
        all.points.clone(),
        all.spheres.clone(),
        all.boxes.clone(),
        all.matrices.clone(),
        all.matrices.clone(),
    );
    points[69_999].y = f32::INFINITY;
    spheres[40_000] = Sphere::new([99.0; 3], -1.0);
    spheres[50_000].radius = f32::NAN;
    boxes[17] = Aabb::new([9.0, f32::NAN, 9.0], [8.0; 3]);
    matrices[33].w_axis.x = f32::NAN;
    projective[5].x_axis.w = 1e-40;
    let cases = [
        (Bounds::new(&points), "point 69999: the position is infinite, or too large for f32"),
        (Bounds::new(&spheres), "sphere 40000: the radius is negative"),
        (Bounds::new(&boxes), "box 17: NaN in the lowest corner"),
        (Bounds::new(&all.boxes).placed(&matrices), "object 33: NaN in the matrix"),
        (
            Bounds::new(&all.points).placed(&projective),
            "object 5: the matrix's last row is not 0 0 0 1",
        ),
        (
            Bounds::new(&all.boxes).placed(&matrices[..2]),
            "2 matrices were given where 70000 are needed",
        ),
    ];
    for (bounds, expected) in cases {
        assert_eq!(CullSet::new(bounds).unwrap_err().to_string(), expected);
        for (name, engine) in engines() {
            assert_eq!(
                engine.cull(&usual().tight(), bounds).unwrap_err().to_string(),
                expected,
                "{name}"
            );
        }
    }
    let error = |frustums: usize, lists: usize| {
        engines()[0]
            .1
            .cull_into(&vec![usual(); frustums], &all.boxes, &mut vec![Vec::new(); lists])
            .unwrap_err()
            .to_string()
    };
    assert_eq!(error(33, 33), "33 frustums are more than the limit of 32");
    assert_eq!(error(2, 1), "1 places for answers were given where 2 are needed");
}
