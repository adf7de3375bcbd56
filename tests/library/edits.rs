//! Scenes that change.

use crate::{cast_everywhere, engines};
use fastrand::Rng;
use secant::glam::{Affine3A, DAffine3, Mat4, Vec3};
use secant::{
    Aabb, Backend, DRay, Engine, Filter, Mesh, Model, Object, Plane, Ray, Rays, Scene, Sphere,
    reference, sample,
};

/// What an object should be by now.
#[derive(Clone)]
enum Plan {
    Mesh(Mesh, Option<Affine3A>),
    Spheres(Vec<Sphere>),
    Boxes(Vec<Aabb>),
}

impl Plan {
    fn random(rng: &mut Rng, size: usize) -> Plan {
        let place = spot(rng);
        let spheres = || {
            sample::particles(size, size as u64)
                .into_iter()
                .map(|ball| Sphere::new(ball.centre + place, ball.radius))
        };
        match rng.u8(..4) {
            0 => Plan::Mesh(shaken(&sample::blob(3 + size as u32 / 20), place, rng), None),
            1 => Plan::Mesh(sample::blob(4), Some(matrix(rng))),
            2 => Plan::Spheres(spheres().collect()),
            // Some are empty.
            _ => Plan::Boxes(
                spheres()
                    .map(|ball| Aabb::new(ball.centre, ball.centre + ball.radius - 0.12))
                    .collect(),
            ),
        }
    }

    fn object(&self, mask: u32) -> Object {
        let object = match self.clone() {
            Plan::Mesh(mesh, None) => mesh.into(),
            Plan::Mesh(mesh, Some(matrix)) => Object::instance(&Model::new(mesh).unwrap(), matrix),
            Plan::Spheres(spheres) => spheres.into(),
            Plan::Boxes(boxes) => boxes.into(),
        };
        object.with_mask(mask)
    }
}

fn spot(rng: &mut Rng) -> Vec3 {
    Vec3::new(rng.f32(), rng.f32(), rng.f32()) * 8.0
}

fn matrix(rng: &mut Rng) -> Affine3A {
    Affine3A::from_translation(spot(rng)) * sample::crowd_matrices(1, rng.u64(..))[0]
}

fn shaken(mesh: &Mesh, shift: Vec3, rng: &mut Rng) -> Mesh {
    Mesh::new(
        mesh.vertices().map(|vertex| vertex.as_vec3() + shift + spot(rng) * 0.02),
        mesh.triangles(),
    )
    .unwrap()
}

fn vertices_of(mesh: &Mesh) -> Vec<Vec3> {
    mesh.vertices().map(|vertex| vertex.as_vec3()).collect()
}

fn change(edit: &mut secant::Edit, plans: &mut Vec<Option<(Plan, u32)>>, rng: &mut Rng) {
    let id = rng.u32(..plans.len() as u32);
    let Some((plan, mask)) = &mut plans[id as usize] else {
        return assert!(edit.remove(id).is_err());
    };
    match (rng.u8(..10), &mut *plan) {
        (0, _) => {
            edit.remove(id).unwrap();
            plans[id as usize] = None;
        }
        (1, _) => {
            *mask = rng.u32(..4);
            edit.set_mask(id, *mask).unwrap();
        }
        (2, _) => {
            let plan = Plan::random(rng, 5);
            assert_eq!(edit.add(plan.object(3)).unwrap() as usize, plans.len());
            plans.push(Some((plan, 3)));
        }
        (3, _) => {
            *plan = Plan::random(rng, 30);
            edit.replace(id, plan.object(*mask)).unwrap();
        }
        (4..=5, Plan::Mesh(_, placed)) => {
            edit.set_transform(id, *placed.insert(matrix(rng))).unwrap()
        }
        (_, Plan::Mesh(mesh, _)) => {
            *mesh = shaken(mesh, Vec3::splat(-0.1), rng);
            edit.set_vertices(id, vertices_of(mesh)).unwrap();
        }
        (_, Plan::Spheres(spheres)) => {
            spheres.iter_mut().for_each(|sphere| sphere.centre += spot(rng) * 0.02);
            edit.replace(id, plan.object(*mask)).unwrap();
        }
        (_, Plan::Boxes(boxes)) => {
            boxes.iter_mut().for_each(|aabb| aabb.max.x += 0.3 * (rng.f32() - 0.5));
            edit.replace(id, plan.object(*mask)).unwrap();
        }
    }
}

#[test]
fn any_run_of_edits_gives_what_a_fresh_build_does_and_leaves_the_old_scene_whole() {
    let names = |hits: Vec<secant::Hit>| {
        hits.iter().map(|hit| (hit.object, hit.primitive, hit.front)).collect::<Vec<_>>()
    };
    for (seed, count) in [(0, 3), (1, 12), (2, 60)] {
        let mut rng = Rng::with_seed(seed);
        let mut plans: Vec<_> =
            (0..count).map(|index| Some((Plan::random(&mut rng, 200 >> (index % 7)), 3))).collect();
        let build = |plans: &[Option<(Plan, u32)>]| {
            let object = |plan: &Option<(Plan, u32)>| {
                plan.as_ref().map_or(Vec::<Plane>::new().into(), |(plan, mask)| plan.object(*mask))
            };
            Scene::new(plans.iter().map(object)).unwrap()
        };
        let (mut scene, filter) = (build(&plans), [Filter::ALL.mask(1)]);
        let rays = sample::random_rays(&scene, 400, seed);
        let mut history = Vec::new();
        for round in 0..25 {
            let mut edit = scene.edit();
            (0..rng.usize(1..5)).for_each(|_| change(&mut edit, &mut plans, &mut rng));
            scene = edit.commit().unwrap();
            let batch =
                if round % 2 == 0 { Rays::new(&rays) } else { Rays::new(&rays).filtered(&filter) };
            let (fresh, hits) = (build(&plans), names(cast_everywhere(&scene, batch)));
            assert_eq!(
                hits,
                names(reference::closest_hits(&fresh, batch).unwrap()),
                "seed {seed}, round {round}"
            );
            assert_eq!(scene.primitive_count(), fresh.primitive_count());
            assert!(
                scene
                    .objects()
                    .eq((0..).zip(&plans).filter_map(|(id, plan)| plan.as_ref().map(|_| id)))
            );
            history.extend((round % 5 == 0).then(|| (scene.clone(), batch, hits)));
        }
        for (scene, batch, hits) in history {
            assert_eq!(names(cast_everywhere(&scene, batch)), hits);
        }
    }
}

#[test]
fn batches_in_flight_keep_their_scene() {
    let rays = vec![Ray::new([0.5, 0.25, 9.0], -Vec3::Z); 3000];
    for (name, engine) in engines() {
        std::thread::scope(|threads| {
            let mut scene = Scene::new([sample::cube(1.0)]).unwrap();
            for step in 0..6 {
                let (mut edit, rays) = (scene.edit(), &rays);
                threads.spawn(move || {
                    let hits = engine.closest_hits(&scene, rays).unwrap();
                    assert!(hits.iter().all(|hit| hit.t.round() == 8.0 - step as f32), "{name}");
                });
                edit.set_vertices(
                    0,
                    sample::cube(1.0)
                        .vertices()
                        .map(|vertex| vertex.as_vec3() + Vec3::Z * (step + 1) as f32)
                        .collect::<Vec<_>>(),
                )
                .unwrap();
                scene = edit.commit().unwrap();
            }
        });
    }
}

#[test]
fn an_edit_uploads_only_what_changed() {
    let (engine, blob) =
        (Engine::builder().backend(Backend::Gpu).build().unwrap(), sample::blob(8));
    let crowd = sample::crowd(&Model::new(sample::knot(128)).unwrap(), 10_000, 1);
    let mut scene =
        Scene::new(crowd.into_iter().chain([sample::terrain(100).into(), blob.clone().into()]))
            .unwrap();
    let mut upload = |change: &dyn Fn(&mut secant::Edit)| {
        let (before, mut edit) = (engine.counters().uploaded_bytes, scene.edit());
        change(&mut edit);
        scene = edit.commit().unwrap();
        engine.prepare(&scene, 1).unwrap();
        engine.counters().uploaded_bytes - before
    };
    assert!(upload(&|_| {}) > 3_000_000);
    for _ in 0..3 {
        let moves = upload(&|edit| {
            (0..100).for_each(|id| {
                edit.set_transform(id * 99, Affine3A::from_translation(Vec3::X * id as f32))
                    .unwrap()
            })
        });
        assert!((100 * 80..100 * 200).contains(&moves), "{moves}");
    }
    assert!(upload(&|edit| edit.remove(5).unwrap()) < 2000);
    let refit = upload(&|edit| edit.set_vertices(10_001, vertices_of(&blob)).unwrap());
    assert!(refit < 120 * blob.triangles().len() as u64, "{refit}");
}

#[test]
fn instances_share_their_model() {
    let model = Model::new(sample::blob(133)).unwrap();
    assert!(model.triangle_count() > 70_000);
    assert!(Scene::new(sample::crowd(&model, 10_000, 1)).unwrap().size_in_bytes() < 10_000_000);
}

#[test]
fn a_matrix_acts_on_the_users_coordinates_in_a_scene_far_from_zero() {
    let (cube, east) = (sample::cube(1.0), 5e6);
    let far = Mesh::from_f64(
        cube.vertices().map(|vertex| vertex.with_x(vertex.x + east)),
        cube.triangles(),
    )
    .unwrap();
    let mut edit = Scene::new([far]).unwrap().edit();
    edit.set_transform(0, DAffine3::from_translation([2.0625, 0.0, 0.0].into())).unwrap();
    edit.add(Object::instance(
        &Model::new(cube).unwrap(),
        DAffine3::from_translation([east - 2.0625, 0.0, 0.0].into()),
    ))
    .unwrap();
    let rays = [
        DRay::new([east, 0.5, 0.25], [1.0, 0.0, 0.0]),
        DRay::new([east, 0.5, 0.25], [-1.0, 0.0, 0.0]),
    ];
    let hits = cast_everywhere(&edit.commit().unwrap(), &rays);
    assert_eq!([hits[0].t, hits[1].t], [2.0625, 1.0625]);
}

#[test]
fn a_bad_edit_names_its_item_and_changes_nothing() {
    let (cube, model) = (sample::cube(2.0), Model::new(sample::cube(1.0)).unwrap());
    let objects: [Object; 3] = [
        cube.clone().into(),
        vec![Sphere::new([9.0; 3], 1.0)].into(),
        Object::instance(&model, Affine3A::from_translation(Vec3::X * 5.0)),
    ];
    let scene = Scene::new(objects).unwrap();
    let mut with_nan = vertices_of(&cube);
    with_nan[3].y = f32::NAN;
    // Its second row is exactly twice its first.
    let flat =
        Affine3A::from_cols_array(&[0.1, 0.2, 0.0, 0.3, 0.6, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0]);

    let mut edit = scene.edit();
    let outcomes = [
        (
            edit.set_vertices(0, vec![Vec3::ZERO; 7]),
            "object 0: 7 vertices were given where 8 are needed",
        ),
        (
            edit.set_vertices(2, vec![Vec3::ZERO; 9]),
            "object 2: 9 vertices were given where 8 are needed",
        ),
        (edit.set_vertices(0, with_nan), "object 0: triangle 0 (vertex 3): NaN in the position"),
        (edit.set_transform(2, flat), "object 2: the matrix is singular"),
        (edit.set_transform(0, Affine3A::NAN), "object 0: NaN in the matrix"),
        (edit.set_transform(0, Mat4::ZERO), "object 0: the matrix's last row is not 0 0 0 1"),
        (
            edit.set_transform(1, Affine3A::IDENTITY),
            "object 1: it is a sphere table, which takes new rows but no matrix or vertices",
        ),
        (
            edit.replace(1, vec![Sphere::new([0.0; 3], 1.0), Sphere::new([0.0; 3], -1.0)]),
            "object 1: sphere 1: the radius is negative",
        ),
        (
            edit.add(Object::from_rows::<Plane>(vec![1.0; 6])).map(drop),
            "object 3: 6 values were given where 8 are needed",
        ),
        (
            edit.add(Object::from_rows::<Sphere>(vec![1e300; 4])).map(drop),
            "object 3: sphere 0: the centre is outside the range of f32",
        ),
        (edit.remove(3), "there is no object 3"),
    ];
    for (outcome, message) in outcomes {
        assert_eq!(outcome.unwrap_err().to_string(), message);
    }
    let rays = sample::random_rays(&scene, 300, 1);
    assert_eq!(cast_everywhere(&edit.commit().unwrap(), &rays), cast_everywhere(&scene, &rays));

    let error =
        Engine::new().any_hits(&scene, Rays::new(&rays).filtered(&[Filter::ALL; 2])).unwrap_err();
    assert_eq!(error.to_string(), "2 filters were given where 300 are needed");
}
