//! The frustum as a value.

use super::{from_rows, perspective, usual};
use secant::glam::camera::rh::{proj::directx, proj::opengl, view::look_at_mat4};
use secant::glam::{Affine3A, DAffine3, Mat4, Quat, Vec3};
use secant::{Aabb, Clipped, Containment, Corner, Depth, Face, Frustum, Plane, Ray, Sphere};

fn view() -> Mat4 {
    look_at_mat4(Vec3::new(3.0, 4.0, 5.0), Vec3::new(-1.0, 2.0, 0.5), Vec3::Y)
}

#[test]
fn a_perspective_has_its_planes_corners_bounds_eye_and_depth() {
    let conventions = [
        ([-1.25, -2.5], Depth::ZeroToOne),
        ([-1.5, -5.0], Depth::MinusOneToOne),
        ([0.25, 2.5], Depth::OneToZero),
        ([0.25, 2.5], Depth::ZeroToOne),
        ([1.5, 5.0], Depth::MinusOneToOne),
    ];
    for (row, depth) in conventions {
        let frustum = Frustum::new(perspective(row), depth).unwrap();
        assert_eq!(frustum.plane(Face::Left), Some(Plane::new([1.0, 0.0, -1.0], 0.0)));
        assert_eq!(
            frustum.unit_plane(Face::Top),
            Some(Plane::new([0.0, -0.70710677, -0.70710677], 0.0))
        );
        assert_eq!(frustum.unit_plane(Face::Near), Some(Plane::new([0.0, 0.0, -1.0], -2.0)));
        assert_eq!(frustum.unit_plane(Face::Far), Some(Plane::new([0.0, 0.0, 1.0], 10.0)));
        assert_eq!(frustum.corner(Corner::NearBottomRight), Some(Vec3::new(2.0, -2.0, -2.0)));
        assert_eq!(frustum.corners()[6], Some(Vec3::new(-10.0, 10.0, -10.0)));
        assert_eq!(frustum.bounding_box(), Some(Aabb::new([-10.0; 3], [10.0, 10.0, -2.0])));
        assert_eq!((frustum.eye(), frustum.depth()), (Some(Vec3::ZERO), Some(8.0)));
        assert_eq!(
            (frustum.matrix(), frustum.view(), frustum.projection()),
            (Some(perspective(row)), None, None)
        );
    }
}

#[test]
fn the_bounding_sphere_is_the_smallest() {
    // The far face alone decides a wide one's. A narrow one's touches all eight corners.
    let narrow = Frustum::new(
        Mat4::from_scale(Vec3::new(4.0, 4.0, 1.0)) * perspective([-1.25, -2.5]),
        Depth::ZeroToOne,
    )
    .unwrap();
    for (frustum, z, square) in [(usual(), -10.0, 200.0f32), (narrow, -6.75, 23.0625)] {
        let ball = frustum.bounding_sphere().unwrap();
        assert!(
            ball.centre.distance(Vec3::Z * z) < 1e-6
                && (ball.radius / square.sqrt() - 1.0).abs() < 1e-6,
            "{ball:?}"
        );
        assert!(
            frustum.corners().iter().all(|corner| corner
                .unwrap()
                .as_dvec3()
                .distance(ball.centre.into())
                <= ball.radius.into())
        );
    }
}

#[test]
fn what_lies_at_infinity_is_absent() {
    for projection in [
        directx::perspective_infinite(1.0, 1.5, 0.1),
        directx::perspective_infinite_reverse(1.0, 1.5, 0.1),
    ] {
        let frustum = Frustum::from_view_projection(view(), projection, Depth::ZeroToOne).unwrap();
        assert_eq!(
            (frustum.plane(Face::Far), frustum.unit_plane(Face::Far), frustum.depth()),
            (None, None, None)
        );
        assert_eq!((frustum.bounding_box(), frustum.bounding_sphere()), (None, None));
        assert_eq!(
            frustum.corners().map(|corner| corner.is_some()),
            [true, true, true, true, false, false, false, false]
        );
        assert!(frustum.eye().unwrap().distance(Vec3::new(3.0, 4.0, 5.0)) < 1e-5);
        let moved = frustum.transformed(Affine3A::from_rotation_x(0.3)).unwrap();
        assert_eq!((moved.plane(Face::Far), moved.projection()), (None, Some(projection)));
    }
    // Its far plane lies behind the eye, as when a small number is kept from the greatest depth.
    let beyond = Frustum::new(perspective([-0.999, -1.0]), Depth::ZeroToOne).unwrap();
    assert!(beyond.plane(Face::Far).is_some() && beyond.keeps(&[0.0, 0.0, -1e30]).unwrap());
    assert_eq!(
        (beyond.corner(Corner::FarTopLeft), beyond.bounding_box(), beyond.depth()),
        (None, None, None)
    );
}

#[test]
fn a_parallel_view_has_an_eye_only_from_its_view_and_is_told_if_it_is_reversed() {
    let projection = opengl::orthographic(-2.0, 2.0, -1.0, 1.0, 1.0, 5.0);
    let [plain, reversed] = [Depth::MinusOneToOne, Depth::OneToMinusOne]
        .map(|depth| Frustum::new(projection, depth).unwrap());
    assert_eq!(
        (plain.eye(), plain.depth(), plain.corner(Corner::NearTopRight)),
        (None, Some(4.0), Some(Vec3::new(2.0, 1.0, -1.0)))
    );
    assert_eq!(
        (reversed.plane(Face::Near), reversed.bounding_box()),
        (plain.plane(Face::Far), plain.bounding_box())
    );
    let seen = Frustum::from_view_projection(view(), projection, Depth::MinusOneToOne).unwrap();
    assert!(seen.eye().unwrap().distance(Vec3::new(3.0, 4.0, 5.0)) < 1e-5);
    assert_eq!((seen.view(), seen.projection()), (Some(view()), Some(projection)));
}

#[test]
fn a_product_is_rounded_once() {
    // 1 + 2⁻²⁴ + 2⁻⁸⁰ is a tie in `f64`, and would then round down.
    let (mut view, mut projection) = (Mat4::IDENTITY, Mat4::IDENTITY);
    (view.x_axis.y, view.x_axis.z, projection.y_axis.x, projection.z_axis.x) =
        (2f32.powi(-24), 2f32.powi(-80), 1.0, 1.0);
    let entry = |view| {
        Frustum::from_view_projection(view, projection, Depth::ZeroToOne)
            .unwrap()
            .matrix()
            .unwrap()
            .x_axis
            .x
    };
    assert_eq!(
        [entry(view), entry(Mat4::from_cols(-view.x_axis, view.y_axis, view.z_axis, view.w_axis))],
        [1f32.next_up(), -1f32.next_up()]
    );
}

#[test]
fn each_kind_of_frustum_moves_with_a_matrix() {
    let matrix = Affine3A::from_scale_rotation_translation(
        Vec3::new(-2.0, 1.0, 0.5),
        Quat::from_rotation_y(0.7),
        Vec3::new(1.0, 2.0, 3.0),
    );
    let camera = Frustum::from_view_projection(
        view(),
        directx::perspective(1.0, 1.5, 1.0, 20.0),
        Depth::ZeroToOne,
    )
    .unwrap();
    let of_planes = Frustum::from_planes(Face::ALL.map(|face| camera.unit_plane(face))).unwrap();
    for frustum in [camera, usual().tight(), of_planes] {
        let moved = frustum.transformed(matrix).unwrap();
        let points = |frustum: &Frustum| {
            frustum.corners().into_iter().chain([frustum.eye()]).map(Option::unwrap)
        };
        assert!(
            points(&frustum)
                .zip(points(&moved))
                .all(|(old, new)| matrix.transform_point3(old).distance(new) < 1e-3)
        );
        assert_eq!(moved.is_tight(), frustum.is_tight());
        let around = moved.bounding_box().unwrap();
        assert!(
            moved
                .corners()
                .iter()
                .flatten()
                .all(|corner| around.min.cmple(*corner).all() && corner.cmple(around.max).all())
        );
    }
    assert_eq!(
        usual().transformed(Mat4::from_scale(Vec3::X)).unwrap_err().to_string(),
        "the matrix is singular"
    );
}

#[test]
fn planes_survive_extreme_transforms_or_say_that_they_are_singular() {
    let frustum = Frustum::from_planes([
        Some(Plane::new([1e-30, 1e-30, -1e-30], 1e-30)),
        None,
        None,
        None,
        None,
        None,
    ])
    .unwrap();
    let grown = frustum.transformed(Mat4::from_scale(Vec3::splat(1e20))).unwrap();
    assert_eq!([-0.9e20, -1.1e20].map(|x| grown.keeps(&[x, 0.0, 0.0]).unwrap()), [true, false]);
    // Only rounding to `f32` gives this an inverse.
    let flat =
        DAffine3::from_cols_array(&[0.8, 0.4, 0.9, 0.8, 0.1, 0.3, 1.6, 0.5, 1.2, 1.0, 1.0, -1.0]);
    assert_eq!(frustum.transformed(flat).unwrap_err().to_string(), "the matrix is singular");
}

#[test]
fn planes_in_any_order_have_the_same_bounds() {
    let mut planes = Face::ALL.map(|face| usual().plane(face).unwrap());
    planes.rotate_left(1);
    let frustum = Frustum::from_planes(planes).unwrap();
    assert_eq!(
        (frustum.bounding_box(), frustum.eye(), frustum.matrix()),
        (usual().bounding_box(), None, None)
    );
}

#[test]
fn touching_is_inside_or_crossing() {
    let classify = |sphere| usual().classify(&sphere).unwrap();
    assert_eq!(classify(Sphere::new([0.0, 0.0, -7.0], 3.0)), Containment::Inside);
    assert_eq!(classify(Sphere::new([0.0, 0.0, -7.0], 3f32.next_up())), Containment::Crossing);
    assert_eq!(
        classify(Sphere::new([11.0, 11.0, -11.0], 3f32.sqrt().next_up())),
        Containment::Crossing
    );
    assert_eq!(classify(Sphere::new([12.0, 12.0, -11.0], 3.0)), Containment::Crossing);
    assert_eq!(classify(Sphere::new([12.0, 12.0, -11.0], 3f32.next_down())), Containment::Outside);
    assert_eq!(usual().classify(&[10.0, -10.0, -10.0]).unwrap(), Containment::Inside);
    assert_eq!(
        usual().classify(&Aabb::new([1.0, 0.0, -5.0], [0.0, 1.0, -4.0])).unwrap(),
        Containment::Outside
    );
}

#[test]
fn a_ray_or_segment_is_whole_cut_or_gone() {
    let (frustum, ahead) = (usual(), Ray::new([0.0; 3], [0.0, 0.0, -2.0]));
    let clip = |ray: Ray| frustum.clip_ray(&ray).unwrap();
    assert_eq!(clip(ahead), Clipped::Cut(ahead.with_range(1.0, 5.0)));
    assert_eq!(clip(ahead.with_range(1.0, 5.0)), Clipped::Whole);
    assert_eq!(clip(ahead.with_range(5.0, 9.0)), Clipped::Cut(ahead.with_range(5.0, 5.0)));
    assert_eq!(
        [clip(ahead.with_range(5f32.next_up(), 9.0)), clip(ahead.with_range(3.0, 2.0))],
        [Clipped::Gone; 2]
    );
    let along_an_edge = Ray::line([0.0, 10.0, -10.0], [1.0, 0.0, 0.0]);
    assert_eq!(clip(along_an_edge), Clipped::Cut(along_an_edge.with_range(-10.0, 10.0)));
    assert_eq!(clip(Ray::line([0.0, 10f32.next_up(), -10.0], [1.0, 0.0, 0.0])), Clipped::Gone);

    let endless = Frustum::new(perspective([0.0, 0.5]), Depth::ZeroToOne).unwrap();
    assert_eq!(
        endless.clip_ray(&ahead).unwrap(),
        Clipped::Cut(ahead.with_range(0.25, f32::INFINITY))
    );
    assert_eq!(endless.clip_ray(&ahead.with_range(1.0, f32::INFINITY)).unwrap(), Clipped::Whole);

    let inside = Vec3::new(0.1, 0.3, -5.0);
    assert_eq!(
        frustum.clip_segment(inside, inside.with_x(9.0)).unwrap(),
        Clipped::Cut([inside, inside.with_x(5.0)])
    );
    assert_eq!(frustum.clip_segment(inside, inside).unwrap(), Clipped::Whole);
    assert_eq!(frustum.clip_segment([0.0; 3], [0.0; 3]).unwrap(), Clipped::Gone);
    // Its new ends are far nearer to zero than the rounding of a `t`.
    let across = frustum.clip_segment(inside.with_x(-1e30), inside.with_x(3e30)).unwrap();
    assert_eq!(across, Clipped::Cut([inside.with_x(-5.0), inside.with_x(5.0)]));
}

#[test]
fn a_bad_frustum_is_an_error_that_says_why() {
    let error = |matrix| Frustum::new(matrix, Depth::ZeroToOne).unwrap_err().to_string();
    assert_eq!(error(perspective([f32::NAN, 1.0])), "NaN in the matrix");
    assert_eq!(
        error(perspective([1.0, f32::INFINITY])),
        "the matrix is infinite, or too large for f32"
    );
    let behind = from_rows([
        [1.0, 0.0, 0.0, 0.0],
        [0.0, 1.0, 0.0, 0.0],
        [0.0, 0.0, 1.0, 0.0],
        [0.0, 0.0, 0.0, -1.0],
    ]);
    for matrix in [Mat4::ZERO, behind, -perspective([-1.25, -2.5]), perspective([1.0, 0.0])] {
        assert!(error(matrix).starts_with("the frustum encloses nothing"), "{matrix}");
    }
    let mut planes = Face::ALL.map(|face| usual().plane(face).unwrap());
    planes[3].normal = Vec3::ZERO;
    assert_eq!(
        Frustum::from_planes(planes).unwrap_err().to_string(),
        "plane 3: the normal is zero"
    );
    assert_eq!(
        usual().classify(&Sphere::new([0.0; 3], -1.0)).unwrap_err().to_string(),
        "the radius is negative"
    );
    assert_eq!(
        usual().clip_segment([0.0; 3], [f32::NAN; 3]).unwrap_err().to_string(),
        "NaN in the end"
    );
}
