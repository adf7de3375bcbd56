use crate::scene::Mesh;
use glam::Vec3;
use std::f32::consts::{PI, TAU};

/// The closed cube from 0 to `side`, as 12 triangles that face outward.
///
/// # Panics
///
/// If `side` is not finite.
pub fn cube(side: f32) -> Mesh {
    let corners =
        (0..8).map(|corner| [1, 2, 4].map(|bit| if corner & bit == 0 { 0.0 } else { side }));
    let faces =
        [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]];
    Mesh::new(corners, faces.into_iter().flat_map(halves).collect::<Vec<_>>())
        .expect("the side is finite")
}

/// A closed, lumpy ball of about unit radius around zero, of `4·rings·(rings − 1)` triangles.
pub fn blob(rings: u32) -> Mesh {
    let (rings, segments) = (rings.max(2), 2 * rings.max(2));
    let point = |ring: u32, segment: u32| {
        let (theta, phi) =
            (PI * ring as f32 / rings as f32, TAU * segment as f32 / segments as f32);
        let unit = Vec3::new(theta.sin() * phi.cos(), theta.cos(), theta.sin() * phi.sin());
        unit * (1.0
            + 0.2 * (5.0 * unit.x + 1.0).sin() * (4.0 * unit.y).cos() * (3.0 * unit.z + 2.0).sin())
    };
    let between_poles =
        (1..rings).flat_map(|ring| (0..segments).map(move |segment| point(ring, segment)));
    let vertices = [point(0, 0), point(rings, 0)].into_iter().chain(between_poles);
    let mut triangles = grid([rings, segments], |ring, segment| match ring {
        0 => 0,
        _ if ring == rings => 1,
        _ => 2 + (ring - 1) * segments + segment % segments,
    });
    triangles.retain(|[a, b, c]| a != b && b != c && c != a);
    finished(vertices, triangles)
}

/// A closed, ribbed trefoil knot within 1.4 of zero, of about `segments² / 4` triangles.
pub fn knot(segments: u32) -> Mesh {
    let (along, around) = (segments.max(24), segments.max(24) / 8);
    let centre = |angle: f32| {
        let radius = 0.8 + 0.35 * (3.0 * angle).cos();
        Vec3::new(
            radius * (2.0 * angle).sin(),
            radius * (2.0 * angle).cos(),
            0.4 * (3.0 * angle).sin(),
        )
    };
    let vertices = (0..along).flat_map(|step| {
        let angle = TAU * step as f32 / along as f32;
        let forward = (centre(angle + 0.01) - centre(angle - 0.01)).normalize();
        let right = forward.cross(Vec3::Z).normalize();
        (0..around).map(move |turn| {
            let turn = TAU * turn as f32 / around as f32;
            let thickness = 0.2 + 0.02 * (6.0 * turn + 24.0 * angle).sin();
            centre(angle) + (right * turn.cos() + right.cross(forward) * turn.sin()) * thickness
        })
    });
    finished(
        vertices,
        grid([along, around], |step, turn| turn % around + (along - step) % along * around),
    )
}

/// Rolling ground below `y = −1`, from −8 to 8 in `x` and `z`, of `2·cells²` triangles.
pub fn terrain(cells: u32) -> Mesh {
    let cells = cells.max(1);
    let place = move |index: u32| 16.0 * index as f32 / cells as f32 - 8.0;
    let vertices = (0..=cells).flat_map(|row| {
        (0..=cells).map(move |column| {
            let (x, z) = (place(row), place(column));
            let wave = |k: f32| (k * x + 2.0 * (0.7 * k * z).sin()).sin() * (k * z + k).cos() / k;
            Vec3::new(x, 0.2 * (wave(0.9) + wave(2.3) + wave(5.1)) - 1.5, z)
        })
    });
    finished(vertices, grid([cells; 2], |row, column| row * (cells + 1) + column))
}

fn grid([rows, columns]: [u32; 2], index: impl Fn(u32, u32) -> u32) -> Vec<[u32; 3]> {
    let cells = (0..rows).flat_map(|row| (0..columns).map(move |column| (row, column)));
    cells
        .flat_map(|(i, j)| {
            halves([index(i, j), index(i, j + 1), index(i + 1, j + 1), index(i + 1, j)])
        })
        .collect()
}

fn halves([a, b, c, d]: [u32; 4]) -> [[u32; 3]; 2] {
    [[a, b, c], [a, c, d]]
}

fn finished(vertices: impl Iterator<Item = Vec3>, triangles: Vec<[u32; 3]>) -> Mesh {
    Mesh::new(vertices, triangles).expect("a generated mesh is valid")
}
