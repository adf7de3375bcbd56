//! Bakes ambient occlusion into the vertex colours of a mesh.
//!
//! `cargo run --release --example occlusion [occlusion.ply]`

use secant::glam::{DVec3, Vec3};
use secant::{DRay, Engine, Plane, Scene, Side, sample};
use std::f64::consts::GOLDEN_RATIO;
use std::io::{BufWriter, Write};

const RAYS_A_VERTEX: usize = 128;
const REACH: f64 = 1.5;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args().nth(1).unwrap_or("occlusion.ply".into());
    let mesh = sample::knot(512);
    let scene =
        Scene::builder().object(mesh.clone()).object(vec![Plane::new(Vec3::Y, 1.4)]).build()?;

    // A vertex lies in several triangles, and on a crease no point is off all of them. So it is sampled
    // a little way into each, where that triangle's own surface says what is outside.
    let mut corners = Vec::new();
    for (primitive, triangle) in (0..).zip(mesh.triangles()) {
        for (&vertex, [u, v]) in triangle.iter().zip([[0.05, 0.05], [0.9, 0.05], [0.05, 0.9]]) {
            let surface = scene.surface_at(0, primitive, [u, v]).ok_or("no such triangle")?;
            corners.push((vertex as usize, surface.point_off(Side::Front), surface.normal()));
        }
    }

    // About six triangles meet at a vertex. Each takes its own part of an even spiral of directions.
    let rounds = RAYS_A_VERTEX / 6;
    let (engine, mut tallies) = (Engine::new(), vec![[0, 0]; mesh.vertices().len()]);
    for round in 0..rounds {
        let leave = |(index, &(_, start, normal)): (usize, &(usize, DVec3, Vec3))| {
            let shift = (index as f64 * GOLDEN_RATIO).fract();
            let square =
                [(round as f64 + shift) / rounds as f64, (round + index) as f64 * GOLDEN_RATIO];
            DRay::new(start, sample::cosine_direction(normal, square)).with_range(0.0, REACH)
        };
        let rays: Vec<_> = corners.iter().enumerate().map(leave).collect();
        for (&(vertex, ..), is_blocked) in corners.iter().zip(engine.any_hits(&scene, &rays)?) {
            let [open, all] = &mut tallies[vertex];
            (*open, *all) = (*open + u32::from(!is_blocked), *all + 1);
        }
    }

    let mut file = BufWriter::new(std::fs::File::create(&path)?);
    writeln!(file, "ply\nformat ascii 1.0\nelement vertex {}", tallies.len())?;
    ["x", "y", "z"].iter().try_for_each(|name| writeln!(file, "property float {name}"))?;
    ["red", "green", "blue"].iter().try_for_each(|name| writeln!(file, "property uchar {name}"))?;
    writeln!(
        file,
        "element face {}\nproperty list uchar uint vertex_indices\nend_header",
        mesh.triangles().len()
    )?;
    for (vertex, [open, all]) in mesh.vertices().zip(&tallies) {
        let (Vec3 { x, y, z }, grey) = (vertex.as_vec3(), 255 * open / all);
        writeln!(file, "{x} {y} {z} {grey} {grey} {grey}")?;
    }
    mesh.triangles().iter().try_for_each(|[a, b, c]| writeln!(file, "3 {a} {b} {c}"))?;
    file.flush()?;
    println!("wrote {} vertices, from {} rays, to {path}", tallies.len(), rounds * corners.len());
    Ok(())
}
