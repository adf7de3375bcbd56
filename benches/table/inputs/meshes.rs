//! Generated meshes that Secant was not tuned to.

use secant::glam::{Affine3A, Quat, Vec2, Vec3};
use secant::{Mesh, sample};
use std::f32::consts::{FRAC_PI_2, TAU};

/// A machine part as a CAD program would cut it into triangles: long and thin along pipes and fillets, and in fans on
/// discs. Its plate, ribs and bosses lie on a grid, and its braces run off the axes.
pub fn cad() -> Mesh {
    let mut parts = vec![block([-8.0, -0.5, -8.0], [16.0, 0.5, 16.0])];
    let (rib, boss, tube, brace) =
        (rib(16.0), pipe(0.375, 1.0, 96), pipe(0.125, 14.0, 48), pipe(0.2, 7.0, 64));
    let mut add = |mesh: &Mesh, turn: Quat, at: [f32; 3]| {
        parts.push(placed(mesh, Affine3A::from_rotation_translation(turn, at.into())));
    };
    for line in (-6..=6).step_by(2).map(|line| line as f32) {
        add(&rib, Quat::IDENTITY, [line, 0.0, -8.0]);
        // A quarter turn that is exact, so that the rib stays on the grid.
        let across =
            rib.vertices().map(|vertex| vertex.as_vec3()).map(|at| Vec3::new(at.z, at.y, -at.x));
        add(&finished(across, rib.triangles()), Quat::IDENTITY, [-8.0, 0.0, line]);
        let lean = Quat::from_rotation_y(0.5 + 0.1 * line) * Quat::from_rotation_x(0.9);
        add(&brace, lean, [line - 1.0, 0.5, -2.0]);
    }
    for (row, column) in cells([8, 8]) {
        let (row, column) = (row as f32, column as f32);
        add(&boss, Quat::IDENTITY, [2.0 * row - 7.0, 0.0, 2.0 * column - 7.0]);
        add(&tube, Quat::from_rotation_z(-FRAC_PI_2), [-7.0, 1.5 + 0.5 * row, 0.5 * column - 7.0]);
    }
    merged(parts)
}

/// Walls around shelves, with small detailed things on them.
pub fn room() -> Mesh {
    let (mut parts, trinket) = (vec![block([0.0; 3], [8.0, 3.0, 6.0])], sample::knot(128));
    for (row, column) in cells([10, 8]) {
        let at = Vec3::new(
            0.7 * row as f32 + 0.3,
            0.4 * ((row + column) % 5 + 1) as f32,
            0.55 * column as f32,
        );
        parts.push(block(at.into(), [0.6, 0.03, 0.4]));
        let on_top = Affine3A::from_translation(at + Vec3::new(0.3, 0.17, 0.2));
        parts.push(placed(&trinket, on_top * Affine3A::from_scale(Vec3::splat(0.1))));
    }
    merged(parts)
}

pub fn merged(parts: Vec<Mesh>) -> Mesh {
    let (mut vertices, mut triangles) = (Vec::new(), Vec::new());
    for part in parts {
        let first = vertices.len() as u32;
        triangles.extend(part.triangles().iter().map(|corners| corners.map(|index| first + index)));
        vertices.extend(part.vertices().map(|vertex| vertex.as_vec3()));
    }
    finished(vertices, &triangles)
}

pub fn placed(mesh: &Mesh, matrix: Affine3A) -> Mesh {
    finished(
        mesh.vertices().map(|vertex| matrix.transform_point3(vertex.as_vec3())),
        mesh.triangles(),
    )
}

fn block(corner: [f32; 3], size: [f32; 3]) -> Mesh {
    let matrix = Affine3A::from_translation(corner.into()) * Affine3A::from_scale(size.into());
    placed(&sample::cube(1.0), matrix)
}

/// The outline of a wall at `x` that rises from `y = 0` through a fillet.
fn filleted(x: f32, radius: f32, height: f32) -> Vec<Vec2> {
    let arc = (0..=8).map(|step| Vec2::from_angle(FRAC_PI_2 * step as f32 / 8.0));
    let fillet = arc.map(|unit| Vec2::new(x + radius * (1.0 - unit.y), radius * (1.0 - unit.x)));
    fillet.chain([Vec2::new(x, height)]).collect()
}

/// It runs along `z`.
fn rib(length: f32) -> Mesh {
    let side = filleted(0.0625, 0.125, 0.5);
    let other = side.iter().rev().map(|point| Vec2::new(-point.x, point.y));
    let outline: Vec<_> = side.iter().copied().chain(other).collect();
    swept(&outline, 1, |point, step| point.extend(length * step as f32))
}

/// It stands on a filleted foot, and has a disc at its top.
fn pipe(radius: f32, length: f32, segments: u32) -> Mesh {
    let outline = [filleted(radius, radius / 2.0, length), vec![Vec2::new(0.0, length)]].concat();
    swept(&outline, segments, |point, step| {
        let around = Vec2::from_angle(TAU * (step % segments) as f32 / segments as f32) * point.x;
        Vec3::new(around.x, point.y, around.y)
    })
}

/// The surface that an outline covers in so many steps.
fn swept(outline: &[Vec2], steps: u32, place: impl Fn(Vec2, u32) -> Vec3) -> Mesh {
    let points = outline.len() as u32;
    let vertices: Vec<_> = cells([points, steps + 1])
        .map(|(point, step)| place(outline[point as usize], step))
        .collect();
    let halves = cells([points - 1, steps]).flat_map(|(point, step)| {
        let [near, far] = [point, point + 1].map(|point| point * (steps + 1) + step);
        [[near, far, far + 1], [near, far + 1, near + 1]]
    });
    let has_area = |&[_, b, c]: &[u32; 3]| vertices[b as usize] != vertices[c as usize];
    let triangles: Vec<_> = halves.filter(has_area).collect();
    finished(vertices, &triangles)
}

pub fn cells([rows, columns]: [u32; 2]) -> impl Iterator<Item = (u32, u32)> {
    (0..rows).flat_map(move |row| (0..columns).map(move |column| (row, column)))
}

fn finished(vertices: impl IntoIterator<Item = Vec3>, triangles: &[[u32; 3]]) -> Mesh {
    Mesh::new(vertices, triangles).expect("the parts are valid")
}
