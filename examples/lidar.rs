//! A spinning lidar drives past moving things, and its returns are written as a point cloud.
//!
//! `cargo run --release --example lidar [lidar.ply]`

use secant::glam::{Affine3A, Quat, Vec3};
use secant::{Aabb, Engine, Filter, Model, Object, Plane, Ray, Rays, Scene, Sphere, sample};
use std::f32::consts::TAU;
use std::io::{BufWriter, Write};

const BEAMS: usize = 64;
const FIRINGS_A_TURN: usize = 1024;
/// The scene moves on this many times in each turn, which shears what moves as a real scan does.
const STEPS_A_TURN: usize = 16;
const TURNS: usize = 3;
const TURN_SECONDS: f32 = 0.1;
const RANGE: [f32; 2] = [0.5, 60.0];
/// The mask of the sensor's own vehicle.
const OWN: u32 = 0b10;

fn car_at(lane: f32, x: f32) -> Affine3A {
    Affine3A::from_scale_rotation_translation(
        Vec3::new(4.2, 1.5, 1.8),
        Quat::IDENTITY,
        Vec3::new(x - 2.1, 0.2, lane - 0.9),
    )
}

fn ball_at(time: f32) -> Vec<Sphere> {
    vec![Sphere::new([5.0, 0.4 + 1.5 * (6.0 * time).sin().abs(), -4.0 + 3.0 * time], 0.4)]
}

/// One step's rays, from a sensor whose up is +y.
fn firings(sensor: Vec3, step: usize) -> Vec<Ray> {
    let firings = step * FIRINGS_A_TURN / STEPS_A_TURN..(step + 1) * FIRINGS_A_TURN / STEPS_A_TURN;
    let beams = |firing: usize| {
        (0..BEAMS).map(move |beam| {
            let elevation = (-24.0 + 34.0 * beam as f32 / (BEAMS - 1) as f32).to_radians();
            let turn = Quat::from_rotation_y(TAU * firing as f32 / FIRINGS_A_TURN as f32);
            Ray::new(sensor, turn * Quat::from_rotation_z(elevation) * Vec3::X)
                .with_range(RANGE[0], RANGE[1])
        })
    };
    firings.flat_map(beams).collect()
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args().nth(1).unwrap_or("lidar.ply".into());
    let (car, tree) = (Model::new(sample::cube(1.0))?, Model::new(sample::blob(24))?);
    let along_road =
        || (-4..=4).flat_map(|block| [-1.0f32, 1.0].map(|side| (12.0 * block as f32, side)));
    let house = |(x, side): (f32, f32)| {
        Aabb::new([x, 0.0, 14.0 * side - 4.0], [x + 9.0, 8.0, 14.0 * side + 4.0])
    };
    let trees = along_road().map(|(x, side)| {
        Object::instance(&tree, Affine3A::from_translation([x, 2.5, 7.0 * side].into()))
    });
    let street =
        [vec![Plane::new(Vec3::Y, 0.0)].into(), along_road().map(house).collect::<Vec<_>>().into()];

    let mut edit = Scene::new(street.into_iter().chain(trees))?.edit();
    let own = edit.add(Object::instance(&car, car_at(0.0, 0.0)).with_mask(OWN))?;
    let oncoming = edit.add(Object::instance(&car, car_at(3.5, 12.0)))?;
    let ball = edit.add(ball_at(0.0))?;
    let (mut scene, engine, mut returns) = (edit.commit()?, Engine::new(), Vec::new());

    for step in 0..TURNS * STEPS_A_TURN {
        let time = TURN_SECONDS * step as f32 / STEPS_A_TURN as f32;
        let mut edit = scene.edit();
        edit.set_transform(own, car_at(0.0, 8.0 * time))?;
        edit.set_transform(oncoming, car_at(3.5, 12.0 - 14.0 * time))?;
        edit.replace(ball, ball_at(time))?;
        scene = edit.commit()?;

        let rays = firings(Vec3::new(8.0 * time, 1.9, 0.0), step);
        let hits =
            engine.closest_hits(&scene, Rays::new(&rays).filtered(&[Filter::ALL.mask(!OWN)]))?;
        returns.extend(rays.iter().zip(&hits).filter_map(|(ray, hit)| {
            let surface = scene.surface(ray, hit)?;
            Some((
                surface.point().as_vec3(),
                surface.normal().dot(ray.direction).abs(),
                time,
                hit.object,
            ))
        }));
    }

    let mut file = BufWriter::new(std::fs::File::create(&path)?);
    writeln!(file, "ply\nformat ascii 1.0\nelement vertex {}", returns.len())?;
    ["x", "y", "z", "intensity", "time"]
        .iter()
        .try_for_each(|name| writeln!(file, "property float {name}"))?;
    writeln!(file, "property uint object\nend_header")?;
    for (Vec3 { x, y, z }, intensity, time, object) in &returns {
        writeln!(file, "{x} {y} {z} {intensity} {time} {object}")?;
    }
    file.flush()?;
    println!(
        "wrote {} returns of {} beams to {path}",
        returns.len(),
        TURNS * FIRINGS_A_TURN * BEAMS
    );
    Ok(())
}
