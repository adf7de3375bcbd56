//! Rays that the CPU traces in bundles, rays among walls, and rays on a grid, with each set of vector instructions.

use crate::mesh_of;
use fastrand::Rng;
use secant::glam::{DVec3, Vec3};
use secant::verify::{self, Case};
use secant::{DRay, Filter, Mesh, Object, Plane, Ray, Scene, Side, Sphere, Triangle, sample};

fn lattice(rng: &mut Rng, reach: i32) -> Vec3 {
    Vec3::from_array([(); 3].map(|()| rng.i32(-reach..=reach) as f32))
}

/// Runs of 64 rays that step evenly in origin, in direction, in both or not at all. Many meet edges and corners, or
/// end on a surface.
fn runs(rng: &mut Rng, count: usize, place: impl Fn(Vec3) -> Vec3, speed: f32) -> Vec<Ray> {
    let mut rays = Vec::new();
    while rays.len() < count {
        let (origin, direction) = (lattice(rng, 8) / 2.0, lattice(rng, 2));
        let [slide, turn] =
            [32.0, 256.0].map(|parts| lattice(rng, 1) / parts * f32::from(rng.bool()));
        let range = rng.choice([[0.0, f32::INFINITY], [0.0, 2.0], [1.0, 3.0], [0.5, 0.5]]).unwrap();
        let is_nudged = rng.u32(..3) == 0;
        for step in (-32..32).filter(|_| direction != Vec3::ZERO).map(|step| step as f32) {
            let nudge = lattice(rng, is_nudged.into()) * f32::EPSILON + 1.0;
            let ray =
                Ray::new(place(origin + slide * step), (direction + turn * step) * nudge * speed);
            let scale = (place(Vec3::X) - place(Vec3::ZERO)).x / speed;
            rays.push(ray.with_range(range[0] * scale, range[1] * scale));
        }
    }
    rays
}

fn assert_right_everywhere(name: &str, scene: Scene, rays: &[Ray]) {
    assert_right_with(name, scene, rays, vec![Filter::ALL]);
}

fn assert_right_with(name: &str, scene: Scene, rays: &[Ray], filters: Vec<Filter>) {
    let end = |ray: &Ray| DVec3::from(ray.origin + ray.direction * ray.t_max.min(ray.t_min + 1.0));
    let case = Case {
        scene,
        filters,
        rays: rays.iter().map(|&ray| DRay::from(ray)).collect(),
        segments: [
            rays.iter().map(|ray| ray.origin.into()).collect(),
            rays.iter().map(end).collect(),
        ],
        ..Case::of_scene(name, Scene::default())
    };
    let hits = secant::reference::any_hits(&case.scene, rays).unwrap();
    assert!(hits.iter().filter(|&&is_hit| is_hit).count() > rays.len() / 10, "{name}");
    for outcome in case.run(&verify::cpu_targets()).into_iter().flatten() {
        assert_eq!(outcome.failure, None, "{name}, {}", outcome.query);
    }
}

#[test]
fn bundles_and_scattered_rays_make_the_decisions_of_the_reference_at_any_scale() {
    let tiny = 0.5f32.powi(30);
    for (seed, (scale, shift, speed)) in (0..).zip([
        (1.0, 0.0, 1.0),
        (0.1, 0.0, 3.0),
        (1.0, 65_536.0, 1.0),
        (tiny, 0.0, 1.0 / tiny),
        (1.0 / tiny, 0.0, tiny),
    ]) {
        let (rng, place) = (&mut Rng::with_seed(seed), |point: Vec3| point * scale + shift);
        let moved = |mesh: Mesh| {
            Mesh::new(mesh.vertices().map(|vertex| place(vertex.as_vec3())), mesh.triangles())
                .unwrap()
        };
        let mut soup = |count, size| {
            let triangle = |_| {
                let corner = lattice(rng, 4);
                Triangle::new(corner, corner + lattice(rng, size), corner + lattice(rng, size))
            };
            moved(mesh_of(&(0..count).map(triangle).collect::<Vec<_>>()))
        };
        let meshes = [
            soup(150, 1),
            soup(6, 9),
            moved(sample::terrain(16)),
            moved(sample::cube(2.0)),
            moved(sample::cube(2.0)),
        ];
        let mut edit = Scene::new(meshes).unwrap().edit();
        edit.add(soup(4, 4)).unwrap();
        edit.add(vec![Sphere::new(place(Vec3::ONE), scale)]).unwrap();
        let mut rays = runs(rng, 8000, place, speed);
        rng.shuffle(&mut rays[6400..]);
        assert_right_everywhere(&format!("seed {seed}"), edit.commit().unwrap(), &rays);
    }
}

#[test]
fn a_bundle_that_both_rises_and_falls_hits_a_tiny_scene_at_a_huge_speed() {
    let (size, speed) = (2f64.powi(-118) as f32, 2f32.powi(38));
    let triangle =
        |corners: [[f32; 2]; 3]| corners.map(|[y, z]| [16.0, y, z].map(|part| part * size));
    let scene = crate::scene_of(&[
        triangle([[-1.0, -0.5], [-0.5, 0.25], [-1.0, 0.25]]),
        triangle([[-16.0, -16.0], [-16.0, -15.0], [-15.0, -16.0]]),
        triangle([[16.0, 16.0], [16.0, 15.0], [15.0, 16.0]]),
    ]);
    let ray = |slope: f32| Ray::new(Vec3::ZERO, Vec3::new(1.0, slope / 128.0, 0.0) * speed);
    let rays = [ray(7.0), ray(-7.0)].repeat(32);
    let hits = crate::cast_everywhere(&scene, &rays);
    assert!(hits.chunks(2).all(|pair| !pair[0].is_hit() && pair[1].primitive == 0));
}

#[test]
fn a_camera_sees_what_the_reference_does_where_triangles_are_large_and_where_they_are_smaller_than_pixels()
 {
    let scene = Scene::new([sample::knot(256), sample::terrain(8), sample::blob(30)]).unwrap();
    let eye = DVec3::new(1.0, 2.0, 4.0);
    let camera = sample::Camera {
        eye,
        forward: -eye,
        up: DVec3::new(0.2, 1.0, 0.0),
        fov_degrees: 25.0,
        size: [250, 100],
    };
    let rays: Vec<_> =
        camera.rays().map(|ray| Ray::new(eye.as_vec3(), ray.direction.as_vec3())).collect();
    assert_right_everywhere("camera", scene, &rays);
}

#[test]
fn rays_down_a_terrain_grid_hit_the_lowest_triangle_of_each_corner_and_edge_and_cross_once() {
    let (scene, engine) = (Scene::new([sample::terrain(8)]).unwrap(), &crate::engines()[0].1);
    let places = (-7..8).flat_map(|x| (-7..8).map(move |z| Vec3::new(x as f32, 5.0, z as f32)));
    let rays: Vec<_> = places.map(|origin| Ray::new(origin, Vec3::NEG_Y)).collect();
    assert!(engine.count_hits(&scene, &rays).unwrap().iter().all(|&count| count == 1));
    for (ray, hit) in rays.iter().zip(crate::cast_everywhere(&scene, &rays)) {
        // Seen from above, the corners are whole numbers.
        let holds = |index: &u32| {
            let Triangle { a, b, c } = scene.triangle(0, *index).unwrap();
            let sides = [(a, b), (b, c), (c, a)]
                .map(|(from, to)| (from - ray.origin).cross(to - ray.origin).y);
            sides.iter().all(|&side| side >= 0.0) || sides.iter().all(|&side| side <= 0.0)
        };
        assert_eq!((0..128).find(holds), Some(hit.primitive), "{ray:?}");
    }
}

#[test]
fn scattered_rays_find_the_first_of_several_walls_however_close_those_are() {
    let rng = &mut Rng::with_seed(1);
    let wall = |height: f32| {
        let corner = |x: f32, z: f32| Vec3::new(x, height + x / 8.0, z);
        Triangle::new(corner(-8.0, -8.0), corner(16.0, -8.0), corner(-8.0, 16.0))
    };
    let gaps = [3, 0, 40, 1, 0, 2].map(|steps| steps as f32 / (1 << 21) as f32);
    let walls: Vec<_> =
        [2.0, -1.0, 0.0].iter().flat_map(|height| gaps.map(|gap| wall(height + gap))).collect();
    let ray = |_| {
        let direction = (lattice(rng, 2) + Vec3::Y / 2.0) * 2f32.powi(rng.i32(-20..20));
        let reach = 1.0 / direction.y.abs();
        let ends = [
            [0.0, f32::INFINITY],
            [0.0, reach],
            [reach, 3.0 * reach],
            [-2.0 * reach, reach],
            [-9.0 * reach, -reach],
        ];
        let [t_min, t_max] = rng.choice(ends).unwrap();
        Ray::new(lattice(rng, 6) / 2.0, direction).with_range(t_min, t_max)
    };
    let rays: Vec<_> = (0..3000).map(ray).collect();
    assert_right_everywhere("walls", Scene::new([mesh_of(&walls)]).unwrap(), &rays);
}

#[test]
fn scattered_rays_meet_the_right_half_of_each_wall_up_to_its_crooked_last_corner() {
    let rng = &mut Rng::with_seed(1);
    for scale in [1.0, 2f32.powi(-25), 2f32.powi(25)] {
        let mut walls = Vec::new();
        while walls.len() < 26 {
            let [a, b, c] = [(); 3].map(|()| lattice(rng, 4));
            let d = b + c - a + lattice(rng, 2) * 2f32.powi(rng.i32(-22..-15));
            // A copy just beside it competes for the closest hit.
            for shift in [Vec3::ZERO, lattice(rng, 1) / 4096.0].into_iter().take(rng.usize(1..3)) {
                for mut half in [[a, b, c], [d, c, b]].into_iter().skip(rng.usize(..8) / 7) {
                    rng.shuffle(&mut half);
                    let [a, b, c] = half.map(|corner| (corner + shift) * scale);
                    walls.push(Triangle::new(a, b, c));
                }
            }
        }
        let ray = |_| {
            let Triangle { a, b, c } = walls[rng.usize(..walls.len())];
            let [u, v] = [(); 2].map(|()| rng.choice([0.0, 0.0, 0.5, 1.0, 1e-6, 0.3]).unwrap());
            let direction = lattice(rng, 3) + Vec3::Y / 2.0;
            let reach = scale * rng.choice([0.0, 1e-6, 0.5, 8.0]).unwrap();
            let ends = [[0.0, f32::INFINITY], [0.0, reach], [-scale, 2.0 * reach]];
            let [t_min, t_max] = rng.choice(ends).unwrap();
            Ray::new(a + (b - a) * u + (c - a) * v - direction * reach, direction)
                .with_range(t_min, t_max)
        };
        let rays: Vec<_> = (0..1500).map(ray).collect();
        assert_right_everywhere("crooked walls", Scene::new([mesh_of(&walls)]).unwrap(), &rays);
    }
}

#[test]
fn scattered_rays_cross_each_slat_of_a_deep_stack_once_though_it_lies_in_many_leaves() {
    let slat = |id: u32| {
        let start = Vec3::new((id % 40) as f32, (id / 40) as f32 / 8.0, 0.0);
        Triangle::new(start, start + 50.0, start + 50.0 + Vec3::X / 2.0)
    };
    let scene = Scene::new([mesh_of(&(0..1600).map(slat).collect::<Vec<_>>())]).unwrap();
    let (rng, plain) = (&mut Rng::with_seed(1), scene.size_in_bytes());
    let ray = |_| {
        let direction = if rng.bool() { Vec3::Y } else { lattice(rng, 1) / 64.0 - Vec3::Y };
        Ray::line(Vec3::new(60.0, 42.0, 40.0) + lattice(rng, 64) / 8.0, direction)
            .with_range(-20.0 * rng.f32().round(), 99.0)
    };
    let rays: Vec<_> = (0..1000).map(ray).collect();
    let engine = secant::Engine::builder().backend(secant::Backend::Cpu).build().unwrap();
    let counts = engine.count_hits(&scene, &rays.repeat(10)).unwrap();
    assert!(counts.contains(&40) && scene.size_in_bytes() > 2 * plain);
    assert_eq!(counts[..rays.len()], secant::reference::count_hits(&scene, &rays).unwrap());
    assert_right_everywhere("slats", scene, &rays);
}

#[test]
fn scattered_rays_count_a_crossing_behind_their_origin_only_if_their_range_reaches_it() {
    let rng = &mut Rng::with_seed(1);
    let tile = |id: u32| {
        let corner = Vec3::new((id % 16) as f32, 0.0, (id / 16) as f32) - Vec3::new(8.0, 0.0, 8.0);
        Triangle::new(corner, corner + Vec3::X, corner + Vec3::Z)
    };
    let ray = |_| {
        let (direction, reach) = (lattice(rng, 2).with_y(1.0), rng.i32(1..40) as f32);
        let t_min = rng.choice([(-reach).next_down(), -reach, (-reach).next_up()]).unwrap();
        let target = (lattice(rng, 6) + 0.25).with_y(0.0);
        Ray::new(target + direction * reach, direction).with_range(t_min, 1.0)
    };
    let rays: Vec<_> = (0..500).map(ray).collect();
    let floor = mesh_of(&(0..256).map(tile).collect::<Vec<_>>());
    assert_right_everywhere("tiles", Scene::new([floor]).unwrap(), &rays);
}

#[test]
fn scattered_rays_keep_their_way_inside_instances_while_thousands_of_others_enter() {
    let model = secant::Model::new(sample::knot(48)).unwrap();
    // Its boxes all overlap, so a ray stays in it for long.
    let rng = &mut Rng::with_seed(1);
    let mut point = || lattice(rng, 64) / 32.0;
    let tangle = mesh_of(&[(); 2000].map(|()| Triangle::new(point(), point(), point())));
    let mut objects = sample::crowd(&model, 300, 1);
    objects.extend(sample::crowd(&secant::Model::new(tangle).unwrap(), 6, 2));
    let scene = Scene::new(objects).unwrap();
    let rays = sample::random_rays(&scene, 8192, 1);
    let engine =
        secant::Engine::builder().backend(secant::Backend::Cpu).threads(1).build().unwrap();
    let expected = secant::reference::count_hits(&scene, &rays).unwrap();
    assert!(expected.iter().sum::<u32>() > 2048);
    assert_eq!(engine.count_hits(&scene, &rays).unwrap(), expected);
}

#[test]
fn a_roof_blocks_a_whole_bundle_only_if_each_ray_reaches_it() {
    let scene = crate::scene_of(&[[[-8.0, 2.0, -8.0], [8.0, 2.0, -8.0], [-8.0, 2.0, 8.0]]]);
    let ray = |at: usize| Ray::new([(at % 64) as f32 / 1024.0 - 0.625, 0.0, 0.0], [0.0, 1.0, 0.25]);
    let spoilers: [fn(Ray) -> Ray; 4] = [
        |ray| ray.with_range(0.0, 2f32.next_down()),
        |ray| ray.with_range(2f32.next_up(), 9.0),
        |ray| Ray { origin: ray.origin.with_y(2f32.next_up()), ..ray },
        |ray| Ray { origin: ray.origin.with_x((-0.5f32).next_up()), ..ray },
    ];
    for spoil in spoilers {
        let mut rays: Vec<_> = (0..128).map(ray).collect();
        rays[100] = spoil(rays[100]);
        let hits = crate::cast_everywhere(&scene, &rays);
        assert_eq!((0..128).filter(|&at| !hits[at].is_hit()).collect::<Vec<_>>(), [100]);
    }
}

/// ```text
/// +---+    Measured from the corners, both rays round onto the diagonal.
/// |1 /|
/// | / |
/// |/ 0|
/// +---+
/// ```
#[test]
fn a_ray_along_an_axis_is_not_rounded_onto_an_edge() {
    let scene = crate::scene_of(&[
        [[-1.0, -1.0, 0.0], [1.0, -1.0, 0.0], [1.0, 1.0, 0.0]],
        [[-1.0, -1.0, 0.0], [1.0, 1.0, 0.0], [-1.0, 1.0, 0.0]],
    ]);
    let rays = [[1e-30, 0.0, 1.0], [0.0, 1e-30, 1.0]].map(|origin| Ray::new(origin, Vec3::NEG_Z));
    assert!(crate::cast_everywhere(&scene, &rays).iter().map(|hit| hit.primitive).eq([0, 1]));
    assert!(
        crate::list_everywhere(&scene, &rays).hits().iter().map(|hit| hit.primitive).eq([0, 1])
    );
}

#[test]
fn rays_along_each_axis_decide_the_ties_of_a_lattice_soup() {
    let rng = &mut Rng::with_seed(1);
    for scale in [1.0, 0.1] {
        let mut corner = || lattice(rng, 2) * scale;
        let soup: Vec<_> = (0..40).map(|_| Triangle::new(corner(), corner(), corner())).collect();
        let ray = |_| {
            let axis = rng.choice(Vec3::AXES).unwrap() * rng.choice([-3.0, -1.0, 0.7]).unwrap();
            Ray::new(lattice(rng, 5) / 2.0 * scale, axis)
        };
        let rays: Vec<_> = (0..2000).map(ray).collect();
        assert_right_everywhere("axes", Scene::new([mesh_of(&soup)]).unwrap(), &rays);
    }
}

#[test]
fn bundles_pass_through_what_is_masked_ignored_removed_or_seen_from_the_wrong_side() {
    let rng = &mut Rng::with_seed(1);
    let meshes = [
        sample::terrain(16),
        sample::cube(2.0),
        sample::knot(24),
        sample::cube(5.0),
        sample::cube(1.0),
    ];
    let objects = meshes
        .into_iter()
        .zip([1, 2, 4, 3, 7])
        .map(|(mesh, mask)| Object::from(mesh).with_mask(mask));
    let mut edit = Scene::new(objects).unwrap().edit();
    edit.remove(4).unwrap();
    let (scene, rays) = (edit.commit().unwrap(), runs(rng, 3200, |point| point, 1.0));
    let own = |hit: &secant::Hit| match rng.u32(..4) {
        0 => Filter::ALL.only(rng.choice([Side::Front, Side::Back]).unwrap()),
        1 => Filter::ALL.mask(rng.u32(..8)),
        _ => Filter::ALL.ignoring(hit.object, hit.primitive),
    };
    let own = secant::reference::closest_hits(&scene, &rays).unwrap().iter().map(own).collect();
    for filters in
        [own, vec![Filter::ALL], vec![Filter::ALL.only(Side::Front)], vec![Filter::ALL.mask(5)]]
    {
        assert_right_with("filters", scene.clone(), &rays, filters);
    }
}

#[test]
fn a_few_rays_or_many_meet_each_of_a_hundred_planes() {
    let rng = &mut Rng::with_seed(1);
    let plane = |at| Plane::new(lattice(rng, 1) + Vec3::Y * 2.0, at as f32 / 4.0 - 12.0);
    let scene = Scene::new([(0..100).map(plane).collect::<Vec<_>>()]).unwrap();
    for count in [12, 100] {
        let ray = |_| Ray::new(lattice(rng, 4), lattice(rng, 1) + Vec3::Y * 3.0);
        assert_right_everywhere("planes", scene.clone(), &(0..count).map(ray).collect::<Vec<_>>());
    }
}
