//! The point and normal of a hit, and the rays that leave it.

use crate::{cast_everywhere, engines, scene_of};
use secant::glam::{DAffine3, DVec3, Vec3};
use secant::{
    Aabb, DRay, Disk, Engine, Hit, Mesh, Model, Object, Plane, Ray, Scene, Side, Sphere, Surface,
    sample,
};

fn surface_of(object: impl Into<Object>, ray: Ray) -> (Hit, [f64; 3], [f32; 3]) {
    let scene = Scene::new([object]).unwrap();
    let hit = cast_everywhere(&scene, &[ray])[0];
    let surface = scene.surface(&ray, &hit).unwrap();
    (hit, surface.point().into(), surface.normal().into())
}

#[test]
fn a_sliver_has_its_true_normal() {
    let scene = scene_of(&[[[0.0, 0.0, 0.0], [1e20, 1e20, 0.0], [1e-20, 2e-20, 0.0]]]);
    let ray = Ray::new([0.0, 0.0, 1.0], [0.0, 0.0, -1.0]);
    assert_eq!(scene.surface(&ray, &cast_everywhere(&scene, &[ray])[0]).unwrap().normal(), Vec3::Z);
}

#[test]
fn a_ray_from_inside_a_sphere_or_box_hits_where_it_leaves() {
    let (hit, point, normal) =
        surface_of(vec![Sphere::new([0.0; 3], 5.0)], Ray::new([0.0, 3.0, 0.0], [2.0, 0.0, 0.0]));
    assert_eq!((hit.t, hit.front, normal), (2.0, false, [0.8, 0.6, 0.0]));
    assert!(DVec3::from(point).distance([4.0, 3.0, 0.0].into()) < 1e-12);

    let (hit, point, normal) =
        surface_of(vec![Aabb::new([0.0; 3], [8.0; 3])], Ray::new([2.0, 4.0, 4.0], [2.0, 0.0, 0.0]));
    assert_eq!((hit.t, hit.front, point, normal), (3.0, false, [8.0, 4.0, 4.0], [1.0, 0.0, 0.0]));
}

#[test]
fn a_segment_that_lies_in_a_face_hits_the_box() {
    let (hit, point, normal) = surface_of(
        vec![Aabb::new([0.0; 3], [8.0; 3])],
        Ray::segment([2.0, 8.0, 4.0], [3.0, 8.0, 4.0]),
    );
    assert_eq!((hit.t, point, normal), (1.0, [3.0, 8.0, 4.0], [0.0, 1.0, 0.0]));
}

#[test]
fn a_small_distant_sphere_has_its_true_normal() {
    let (hit, point, normal) = surface_of(
        vec![Sphere::new([0.0, 0.0, 1048576.0], 5.0)],
        Ray::new([3.0, 0.0, 0.0], Vec3::Z),
    );
    assert_eq!((hit.t, point[2], normal), (1048572.0, 1048572.0, [0.6, 0.0, -0.8]));
}

#[test]
fn a_sphere_has_phi_from_x_and_theta_from_z() {
    for (normal, u, v) in [
        ([1.0, 0.0, 0.0], 0.0, 0.5),
        ([0.0, 1.0, 1.0], 0.25, 0.25),
        ([-1.0, -1.0, 0.0], 0.625, 0.5),
        ([0.0, -1.0, -1.0], 0.75, 0.75),
    ] {
        let hit = surface_of(
            vec![Sphere::new([0.0; 3], 1.0)],
            Ray::new(Vec3::from(normal) * 3.0, -Vec3::from(normal)),
        )
        .0;
        assert!((hit.u - u).abs() < 1e-6 && (hit.v - v).abs() < 1e-6, "{hit:?}");
    }
}

#[test]
fn planes_and_disks_have_their_own_normal_from_either_side() {
    let ray = Ray::new([1.0, 1.0, 0.0], Vec3::Z);
    for object in [
        Object::from(vec![Plane::new([0.0, 0.0, 4.0], -8.0)]),
        vec![Disk::new([0.0, 0.0, 2.0], [0.0, 0.0, 4.0], 2.0)].into(),
    ] {
        let (hit, point, normal) = surface_of(object, ray);
        assert_eq!(
            (hit.front, hit.u, hit.v, point, normal),
            (false, 0.0, 0.0, [1.0, 1.0, 2.0], [0.0, 0.0, 1.0])
        );
    }
}

/// Each kind of object, of about unit size, at `shift` on every axis.
fn each_kind(shift: f64) -> [Object; 6] {
    let (knot, s) = (sample::knot(64), shift);
    let matrix = DAffine3::from_translation(DVec3::splat(s))
        * DAffine3::from_rotation_x(0.4)
        * DAffine3::from_scale([-1.0, 0.5, 2.0].into());
    [
        Mesh::from_f64(knot.vertices().map(|vertex| vertex + s), knot.triangles()).unwrap().into(),
        Object::instance(&Model::new(knot).unwrap(), matrix),
        Object::from_rows::<Sphere>(vec![s, s, s, 0.7]),
        Object::from_rows::<Aabb>(vec![s - 0.3, s, s - 0.9, s + 0.4, s + 0.8, s + 0.1]),
        Object::from_rows::<Disk>(vec![s, s, s, 0.3, -0.5, 0.7, 1.1]),
        Object::from_rows::<Plane>(vec![0.25, -0.5, 0.75, -0.5 * s]),
    ]
}

/// Rays from all round at a scene of one object, and their hits.
fn surfaces(scene: &Scene, shift: f64) -> Vec<(Hit, Surface)> {
    let around = Scene::new([vec![Aabb::new([-1.5; 3], [1.5; 3])]]).unwrap();
    let rays = sample::random_rays(&around, 6000, 1)
        .into_iter()
        .map(|ray| DRay::new(ray.origin + shift, ray.direction).with_range(0.0, 2.0));
    let rays: Vec<_> = rays.collect();
    let hits = rays.iter().zip(cast_everywhere(scene, &rays));
    let found: Vec<_> =
        hits.filter_map(|(ray, hit)| Some((hit, scene.surface(ray, &hit)?))).collect();
    assert!(found.len() > 300);
    found
}

#[test]
fn a_ray_from_just_off_a_surface_never_hits_its_start() {
    for (shift, origin) in [(0.0, 0.0), (100.0, 0.0), (100.0, 100.0), (4e6, 4e6)] {
        for (kind, object) in each_kind(shift).into_iter().enumerate() {
            let scene = Scene::builder().object(object).origin([origin; 3]).build().unwrap();
            let found = surfaces(&scene, shift);
            for (side, sign) in [(Side::Front, 1.0), (Side::Back, -1.0)] {
                let leave = |(_, surface): &(Hit, Surface)| {
                    let lift = surface.point_off(side).distance(surface.point());
                    assert!(
                        lift < if kind == 0 { 1e-5 } else { 1e-4 }
                            * (1.0 + (shift - origin) / 10.0),
                        "kind {kind} is lifted by {lift}"
                    );
                    DRay::new(
                        surface.point_off(side),
                        sample::cosine_direction(surface.normal() * sign, [0.4, 0.7]),
                    )
                };
                let next = cast_everywhere(&scene, &found.iter().map(leave).collect::<Vec<_>>());
                let is_right = |((hit, _), next): (&(Hit, Surface), Hit)| match (kind, side) {
                    (0 | 1, _) => hit.primitive != next.primitive,
                    // It is inside, and has to come out.
                    (2 | 3, Side::Back) => next.is_hit() && !next.front,
                    _ => !next.is_hit(),
                };
                assert!(found.iter().zip(next).all(is_right), "kind {kind} at {shift}, {side:?}");
            }
        }
    }
}

#[test]
fn a_point_off_a_crease_is_clear_of_both_faces() {
    let (room, turn) =
        (sample::cube(2.0), DAffine3::from_rotation_y(0.3) * DAffine3::from_rotation_z(1.1));
    for matrix in [DAffine3::IDENTITY, turn] {
        let room = Mesh::new(
            room.vertices().map(|vertex| matrix.transform_point3(vertex).as_vec3()),
            room.triangles(),
        )
        .unwrap();
        let centre = matrix.transform_point3(DVec3::ONE);
        let (rays, scene) = (sample::seam_rays(&room, centre), Scene::new([room]).unwrap());
        let start =
            |(ray, hit): (&DRay, Hit)| scene.surface(ray, &hit).unwrap().point_off(hit.side());
        let starts: Vec<_> = rays.iter().zip(cast_everywhere(&scene, &rays)).map(start).collect();
        assert_eq!(Engine::new().lines_of_sight(&scene, &starts, &[centre]).unwrap(), [true; 26]);
    }
}

#[test]
fn shaders_prove_most_rays_that_leave_a_surface() {
    for (kind, object) in each_kind(0.0).into_iter().enumerate() {
        let scene = Scene::new([object]).unwrap();
        let leave = |(_, surface): &(Hit, Surface)| {
            DRay::new(surface.point_off(Side::Front), surface.normal())
        };
        let rays: Vec<_> = surfaces(&scene, 0.0).iter().map(leave).collect();
        for (name, engine) in engines() {
            let report = engine.any_hits_into(&scene, &rays, &mut vec![false; rays.len()]).unwrap();
            assert!(report.unsure * 100 <= report.items, "kind {kind} on {name}: {report:?}");
        }
    }
}

/// From so far away, a rounded direction would end beyond the surface.
#[test]
fn points_just_off_a_surface_are_seen_from_far_away() {
    let scene = Scene::new([vec![Plane::new([0.3, 0.2, 0.9], 0.1)]]).unwrap();
    let (eye, found) = (Vec3::new(3001.7, -507.3, 9000.1), surfaces(&scene, 0.0));
    let points = |side| {
        found.iter().map(|(_, surface)| surface.point_off(side).as_vec3()).collect::<Vec<_>>()
    };
    let rounded: Vec<_> =
        points(Side::Front).into_iter().map(|point| Ray::segment(eye, point)).collect();
    assert!(Engine::new().any_hits(&scene, &rounded).unwrap().contains(&true));
    for (name, engine) in engines() {
        assert!(
            !engine.lines_of_sight(&scene, &[eye], &points(Side::Front)).unwrap().contains(&false),
            "{name}"
        );
        assert!(
            !engine.lines_of_sight(&scene, &points(Side::Back), &[eye]).unwrap().contains(&true),
            "{name}"
        );
    }
}

#[test]
fn a_line_of_sight_needs_finite_points_in_lists_that_match() {
    let scene = Scene::new([sample::cube(2.0)]).unwrap();
    let points = [[0.0f32; 3], [5.0; 3], [f32::NAN; 3]];
    for (_, engine) in engines() {
        assert_eq!(
            engine.lines_of_sight(&scene, &points[..1], &points[..2]).unwrap(),
            [true, false]
        );
        let error = |starts: &[[f32; 3]]| {
            engine.lines_of_sight(&scene, starts, &points).unwrap_err().to_string()
        };
        assert_eq!(error(&points[..1]), "segment 2: NaN in the end");
        assert_eq!(error(&points[..2]), "3 ends were given where 2 are needed");
    }
}
