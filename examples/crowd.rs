//! A crowd heads for the far side of a level, along walls, round pillars and up stairs. It writes their paths as seen from
//! above to `crowd.png`, in which higher ground is lighter.

mod common;

use secant::glam::{Affine3A, DVec3, Quat, Vec3};
use secant::{Aabb, Character, Engine, Model, Object, Ray, Scene, Sphere, sample};

const SIDE: usize = 800;
/// The level is this many metres across, around zero.
const SPAN: f64 = 40.0;
const GOAL: DVec3 = DVec3::new(17.0, 0.0, 0.0);

fn level() -> secant::Result<Scene> {
    let cube = Model::new(sample::cube(1.0))?;
    let block = |size: [f32; 3], turn: Quat, corner: [f32; 3]| {
        Object::instance(
            &cube,
            Affine3A::from_scale_rotation_translation(size.into(), turn, corner.into()),
        )
    };
    let mut boxes = vec![
        Aabb::new([-20.0, -1.0, -20.0], [20.0, 0.0, 20.0]),
        Aabb::new([12.0, 0.0, -20.0], [20.0, 1.5, 20.0]),
    ];
    boxes.extend((0..6).map(|step| {
        Aabb::new([8.0 + 0.7 * step as f32, 0.0, -9.0], [12.0, 0.25 * (step + 1) as f32, 0.5])
    }));
    let pillars: Vec<_> = (0..7)
        .map(|at| Sphere::new([-12.0 + (at % 2) as f32 * 3.0, 0.9, -15.0 + 5.0 * at as f32], 1.6))
        .collect();
    Scene::new([
        boxes.into(),
        pillars.into(),
        block([16.0, 3.0, 0.3], Quat::from_rotation_y(-0.8), [-8.0, 0.0, -17.0]),
        block([14.0, 3.0, 0.3], Quat::from_rotation_y(0.9), [-5.0, 0.0, 17.0]),
        block([0.3, 3.0, 5.0], Quat::from_rotation_y(0.5), [-3.0, 0.0, -3.0]),
        block([6.2, 0.3, 4.0], Quat::from_rotation_z(0.245), [6.06, -0.29, 1.5]),
    ])
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (scene, engine, scale) = (level()?, Engine::new(), SIDE as f64 / SPAN);
    let from_above = |at: usize| {
        let [x, z] =
            [at % SIDE, at / SIDE].map(|pixel| ((pixel as f64 + 0.5) / scale - SPAN / 2.0) as f32);
        Ray::new([x, 4.0, z], Vec3::NEG_Y)
    };
    let heights =
        engine.closest_hits(&scene, &(0..SIDE * SIDE).map(from_above).collect::<Vec<_>>())?;
    let mut pixels: Vec<_> =
        heights.iter().map(|hit| [(40.0 + 60.0 * (4.0 - hit.t)) as u8; 3]).collect();

    let person = Character::new([0.3, 0.9, 0.3]).with_step_height(0.3);
    let mut positions: Vec<_> =
        (0..48).map(|at| DVec3::new(-19.0, 1.0, -18.8 + 0.8 * f64::from(at))).collect();
    for _ in 0..2500 {
        let motion = |position: &DVec3| {
            ((GOAL - position).with_y(0.0).clamp_length_max(0.03) - DVec3::Y * 0.1).as_vec3()
        };
        let moves = engine.walk(
            &scene,
            &[person],
            &positions,
            &positions.iter().map(motion).collect::<Vec<_>>(),
        )?;
        for (index, (position, moved)) in positions.iter_mut().zip(moves).enumerate() {
            *position = moved.position;
            let [column, row] = [position.x, position.z]
                .map(|at| (((at + SPAN / 2.0) * scale) as usize).min(SIDE - 1));
            pixels[row * SIDE + column] = [0.0, 2.1, 4.2]
                .map(|phase: f32| (165.0 + 90.0 * (index as f32 / 8.0 + phase).cos()) as u8);
        }
    }
    let arrived =
        positions.iter().filter(|position| position.with_y(0.0).distance(GOAL) < 0.5).count();
    println!("{arrived} of {} have arrived", positions.len());
    common::save("crowd.png", SIDE, &pixels)
}
