use crate::engines;
use secant::glam::{Affine3A, DVec3, Quat, Vec3};
use secant::{
    Aabb, Character, ContactKind, Disk, Mesh, Model, Movement, Object, Plane, Regions, Scene,
    Sphere, Start, sample,
};

const HALF: Vec3 = Vec3::new(0.3, 0.9, 0.3);

fn person() -> Character {
    Character::new(HALF).with_step_height(0.3)
}

/// A square of many triangles from −10 to 10, with its normal along y before it is turned.
fn tiled(turn: Quat, shift: Vec3) -> Object {
    let vertices = (0..41 * 41).map(|at| {
        turn * Vec3::new((at / 41) as f32 / 2.0 - 10.0, 0.0, (at % 41) as f32 / 2.0 - 10.0) + shift
    });
    let triangles = (0..41 * 40)
        .filter(|at| at % 41 < 40)
        .flat_map(|at| [[at, at + 1, at + 41], [at + 1, at + 42, at + 41]]);
    Mesh::new(vertices, triangles.collect::<Vec<_>>()).unwrap().into()
}

fn floor() -> Object {
    tiled(Quat::IDENTITY, Vec3::ZERO)
}

/// Each frame's movement.
fn frames(scene: &Scene, start: [f64; 3], motion: [f32; 3], count: usize) -> Vec<Movement> {
    let step = |position: &mut DVec3, _| {
        let moved = person().walk(scene, *position, motion).unwrap();
        *position = moved.position;
        Some(moved)
    };
    (0..count).scan(start.into(), step).collect()
}

#[test]
fn it_does_not_catch_on_the_inner_edges_of_a_floor_or_wall() {
    let slabs: Vec<_> = (-40..40)
        .map(|x| Aabb::new([x as f32 / 4.0, -1.0, -9.0], [(x + 1) as f32 / 4.0, 0.0, 9.0]))
        .collect();
    for (ground, turn) in [(floor(), 0.0), (slabs.into(), 0.0), (floor(), 0.3)] {
        let turn = Quat::from_rotation_y(turn);
        let scene = Scene::new([
            ground,
            tiled(turn * Quat::from_rotation_x(90f32.to_radians()), turn * Vec3::Z * -0.5),
        ])
        .unwrap();
        for fall in [0.0, 1e-4, 0.2] {
            let start = turn * Vec3::new(-8.0, 0.9, 0.0);
            let moves = frames(
                &scene,
                start.as_dvec3().into(),
                (turn * Vec3::new(0.05, -fall, -0.02)).into(),
                300,
            );
            for pair in moves.windows(2) {
                let gain = (pair[1].position - pair[0].position).dot((turn * Vec3::X).into());
                assert!(
                    (gain - 0.05).abs() < 1e-3
                        && pair[1].is_grounded
                        && pair[1].start == Start::Free,
                    "{pair:?}"
                );
            }
        }
    }
}

#[test]
fn it_comes_to_rest_in_corners_of_any_angle() {
    for degrees in [20.0f32, 60.0, 90.0, 135.0, 170.0] {
        let wall = |sign: f32| {
            tiled(
                Quat::from_rotation_y(sign * degrees.to_radians() / 2.0)
                    * Quat::from_rotation_x(90f32.to_radians()),
                Vec3::ZERO,
            )
        };
        let scene = Scene::new([floor(), wall(1.0), wall(-1.0)]).unwrap();
        for speed in [0.02, 0.4, 50.0] {
            let moves = frames(&scene, [-3.0, 1.0, 0.05], [speed, -0.1, speed / 50.0], 400);
            assert!(
                moves[350..]
                    .iter()
                    .all(|moved| moved.position == moves[350].position && moved.is_grounded),
                "{degrees}°, {speed}: {:?}",
                &moves[398..]
            );
            assert!((-2.3..-0.29).contains(&moves[399].position.x), "{degrees}°: {:?}", moves[399]);
        }
    }
}

#[test]
fn contacts_are_ground_wall_or_ceiling() {
    let scene = Scene::new([vec![
        Plane::new(Vec3::Y, 0.0),
        Plane::new(Vec3::X, -2.0),
        Plane::new(Vec3::Y, -3.0),
    ]])
    .unwrap();
    let kinds = |who: Character, motion: [f32; 3]| {
        let moved = who.walk(&scene, [0.0, 1.0, 0.0], motion).unwrap();
        (
            Vec::from_iter(
                moved
                    .contacts()
                    .iter()
                    .map(|contact| (contact.kind, contact.primitive, contact.normal)),
            ),
            moved.is_grounded,
        )
    };
    assert_eq!(
        kinds(person(), [9.0, 9.0, 0.0]),
        (vec![(ContactKind::Wall, 1, Vec3::NEG_X), (ContactKind::Ceiling, 2, Vec3::NEG_Y)], false)
    );
    assert_eq!(kinds(person(), [0.0, -9.0, 0.0]), (vec![(ContactKind::Ground, 0, Vec3::Y)], true));
    let mut sideways = person();
    sideways.up = Vec3::NEG_X;
    assert_eq!(
        kinds(sideways, [9.0, 0.0, 0.0]),
        (vec![(ContactKind::Ground, 1, Vec3::NEG_X)], true)
    );
    assert_eq!(
        person().walk(&scene, [0.0, 1.0, 0.5], [9.0, 0.0, 0.0]).unwrap().contacts()[0].point,
        DVec3::new(2.0, 1.0, 0.5)
    );
}

#[test]
fn it_climbs_low_steps_and_gentle_slopes_and_stays_on_them_going_down() {
    let stairs = |rise: f32| {
        (0..5)
            .map(|at| Aabb::new([at as f32, 0.0, -2.0], [9.0, rise * (at + 1) as f32, 2.0]))
            .collect::<Vec<_>>()
            .into()
    };
    let slope = |degrees: f32| tiled(Quat::from_rotation_z(degrees.to_radians()), Vec3::ZERO);
    for (object, is_climbed) in [
        (stairs(0.3), true),
        (stairs(0.32), false),
        (slope(30.0), true),
        (slope(59.0), true),
        (slope(61.0), false),
    ] {
        let scene = Scene::new([floor(), object]).unwrap();
        let up = frames(&scene, [-1.0, 0.91, 0.0], [0.1, -0.01, 0.0], 60);
        assert!(
            up.iter().all(|moved| moved.is_grounded) && (up[59].position.y > 2.0) == is_climbed,
            "{:?}",
            up[59]
        );
        assert!(is_climbed || up[59].position.y < 0.91);
        let down = frames(&scene, up[59].position.into(), [-0.1, 0.0, 0.0], 65);
        assert!(
            down.iter().all(|moved| moved.is_grounded) && down[64].position.y < 0.91,
            "{:?}",
            down[64]
        );
        // It does not slip while it stands.
        assert!(
            frames(&scene, up[30].position.into(), [0.0, -0.5, 0.0], 9)[8]
                .position
                .distance(up[30].position)
                < 0.01
        );
    }
}

#[test]
fn it_crosses_a_sill_under_a_lintel_and_a_kerb_that_leans() {
    let door = vec![
        Aabb::new([0.0, 0.0, -2.0], [0.2, 0.02, 2.0]),
        Aabb::new([0.0, 2.0, -2.0], [0.2, 3.0, 2.0]),
    ];
    let corners = [[0.0, 0.0], [0.073, 0.2], [9.0, 0.2]]
        .into_iter()
        .flat_map(|[x, y]| [[x, y, -2.0], [x, y, 2.0]]);
    let kerb = Mesh::new(corners, [[0, 1, 2], [1, 3, 2], [2, 3, 4], [3, 5, 4]]).unwrap();
    for object in [door.into(), kerb.into()] {
        let moves = frames(
            &Scene::new([floor(), object]).unwrap(),
            [-1.0, 0.91, 0.0],
            [0.03, -0.01, 0.0],
            80,
        );
        assert!(moves[79].position.x > 1.0 && moves[79].is_grounded, "{:?}", moves[79]);
    }
}

#[test]
fn it_neither_creeps_at_a_wall_nor_sticks_at_speed_nor_snaps_down_a_cliff() {
    let lean = 88f32.to_radians();
    let scene = Scene::new([vec![
        Plane::new(Vec3::Y, 0.0),
        Plane::through(Vec3::X, [-lean.sin(), lean.cos(), 0.0]),
    ]])
    .unwrap();
    let moves = frames(&scene, [0.697, 0.902, 0.0], [1.4e-4, -0.01, 0.0], 60);
    assert!(moves[40..].iter().all(|moved| moved.position == moves[40].position));
    let fast = person().walk(&scene, [0.0, 0.902, 0.0], [1e12, 0.0, 0.0]).unwrap();
    assert!(fast.start == Start::Free && (fast.position.x - 0.7).abs() < 0.01, "{fast:?}");

    let ledge =
        Scene::new([floor(), vec![Aabb::new([-5.0, 0.0, -5.0], [0.0, 3.0, 5.0])].into()]).unwrap();
    let leap = frames(&ledge, [-0.5, 3.901, 0.0], [2.0, 0.0, 0.0], 1)[0];
    assert!(!leap.is_grounded && leap.position.y > 3.9, "{leap:?}");
}

#[test]
fn the_way_out_of_a_disk_is_not_along_it() {
    let scene = Scene::new([vec![Disk::new([0.0; 3], Vec3::Y, 10.0)]]).unwrap();
    for [x, z] in [[0.29, 5.0], [-0.29, 5.0], [5.0, 0.29], [5.0, -0.29]] {
        let moved = person().walk(&scene, [x, 0.8, z], [0.0; 3]).unwrap();
        assert!(moved.position.distance(DVec3::new(x, 0.9, z)) < 0.005, "{moved:?}");
    }
}

#[test]
fn a_box_in_overlap_is_pushed_out_or_stuck() {
    let scene =
        Scene::new([floor(), vec![Aabb::new([5.0, -9.0, -9.0], [19.0, 9.0, 9.0])].into()]).unwrap();
    let sunk = person().walk(&scene, [0.1, 0.7, 0.1], [0.0; 3]).unwrap();
    assert!(
        sunk.start == Start::PushedOut
            && sunk.is_grounded
            && sunk.position.distance(DVec3::new(0.1, 0.9, 0.1)) < 0.01,
        "{sunk:?}"
    );
    let buried = person().walk(&scene, [12.0, 3.0, 0.0], [1.0; 3]).unwrap();
    assert_eq!((buried.start, buried.position), (Start::Stuck, DVec3::new(12.0, 3.0, 0.0)));
}

/// The room is a mesh without thickness, so whoever passes through anything soon leaves it.
#[test]
fn a_crowd_never_ends_in_overlap_and_never_leaves_a_closed_room() {
    for (seed, shift) in [(1, 0.0), (2, 3000.0)] {
        let rng = &mut fastrand::Rng::with_seed(seed);
        let mut random = || Vec3::new(rng.f32(), rng.f32(), rng.f32()) * 2.0 - 1.0;
        let (model, blob) =
            (Model::new(sample::cube(1.0)).unwrap(), Model::new(sample::blob(8)).unwrap());
        let walls = Affine3A::from_translation(Vec3::splat(shift))
            * Affine3A::from_rotation_z(0.2)
            * Affine3A::from_scale_rotation_translation(
                Vec3::splat(12.0),
                Quat::IDENTITY,
                Vec3::splat(-6.0),
            );
        let mut objects = vec![Object::instance(&model, walls).with_mask(1)];
        for _ in 0..12 {
            let matrix = Affine3A::from_scale_rotation_translation(
                random() + 1.1,
                Quat::from_scaled_axis(random() * 3.0),
                random() * 6.0 + shift,
            );
            let others = [
                Object::instance(&blob, matrix),
                vec![Sphere::new(random() * 6.0 + shift, 1.0)].into(),
                vec![Disk::new(random() * 6.0 + shift, random(), 1.5)].into(),
            ];
            objects.extend(others.map(|object| object.with_mask(2)));
        }
        let (scene, engine, room) =
            (Scene::new(objects).unwrap(), &engines()[0].1, [secant::Filter::ALL.mask(1)]);
        let mut positions: Vec<_> = (0..100).map(|_| (random() * 3.0 + shift).as_dvec3()).collect();
        let mut free = vec![false; positions.len()];
        for round in 0..100 {
            let motions: Vec<_> = positions
                .iter()
                .map(|_| (random() - Vec3::Y * 0.3) * [0.01, 0.5, 4.0, 1000.0][round % 4])
                .collect();
            let moves = engine.walk(&scene, &[person()], &positions, &motions).unwrap();
            positions = moves.iter().map(|moved| moved.position).collect();
            let [mins, maxs] = [-HALF, HALF].map(|half| {
                Vec::from_iter(positions.iter().map(|position| position + half.as_dvec3()))
            });
            let overlaps = engine.touches(&scene, Regions::boxes(&mins, &maxs)).unwrap();
            for (index, moved) in moves.iter().enumerate() {
                free[index] |= moved.start != Start::Stuck;
                assert!(!(free[index] && overlaps[index]), "{moved:?}");
            }
            assert!(
                engine
                    .inside(&scene, secant::Points::new(&positions).filtered(&room))
                    .unwrap()
                    .iter()
                    .all(|&is_inside| is_inside)
            );
            assert!(
                round == 0 || moves.iter().filter(|moved| moved.start == Start::Stuck).count() < 10
            );
        }
    }
}
