//! Cuts through a knot, a ball and a box, and writes `slices.png`: surface voxels, solid voxels and signed distances,
//! from left to right, at three depths.

mod common;

use secant::glam::Vec3;
use secant::{Aabb, Engine, Fill, Grid, Object, Scene, Sphere, sample};

const SIDE: usize = 96;
/// Pixels across a voxel.
const ZOOM: usize = 3;
const DEPTHS: [usize; 3] = [38, 48, 56];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let scene = Scene::new([
        Object::from(sample::knot(256)),
        vec![Sphere::new([1.15, 1.15, 0.0], 0.35)].into(),
        vec![Aabb::new([-1.5, 1.0, -0.4], [-0.9, 1.4, 0.1])].into(),
    ])?;
    let (engine, grid) =
        (Engine::new(), Grid::new([-1.6; 3], 3.2 / SIDE as f32, [SIDE as u32; 3])?);
    let (surface, solid) =
        (engine.voxels(&scene, &grid, Fill::Surface)?, engine.voxels(&scene, &grid, Fill::Solid)?);
    let distances = engine.signed_distances(&scene, &grid)?;
    println!("{} surface voxels, and {} solid ones", surface.count_set(), solid.count_set());

    let width = 3 * SIDE * ZOOM;
    let pixel = |at: usize| {
        let (column, row) = (at % width / ZOOM, at / width / ZOOM);
        let [i, j, k] = [column % SIDE, SIDE - 1 - row % SIDE, DEPTHS[row / SIDE]];
        let voxel = [i, j, k].map(|index| index as u32);
        match column / SIDE {
            _ if i == 0 || j == 0 => [128; 3],
            0 if surface.get(voxel) => [30, 60, 140],
            1 if solid.get(voxel) => [200, 90, 30],
            0 | 1 => [245; 3],
            _ => shade(distances[(i * SIDE + j) * SIDE + k]),
        }
    };
    common::save("slices.png", width, &(0..width * width).map(pixel).collect::<Vec<_>>())
}

/// Orange inside and blue outside, with a band for each sixth of a unit.
fn shade(distance: f32) -> [u8; 3] {
    let hue = if distance.is_sign_negative() {
        Vec3::new(240.0, 130.0, 50.0)
    } else {
        Vec3::new(130.0, 180.0, 245.0)
    };
    (hue * (0.8 + 0.2 * (distance * 6.0 * std::f32::consts::TAU).cos()))
        .to_array()
        .map(|part| part as u8)
}
