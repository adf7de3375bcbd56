//! Meshes that trees are bad at.

use crate::scene::Mesh;
use fastrand::Rng;
use glam::Vec3;

/// Named meshes of `count` triangles: all equal, long and thin, and with sizes from 10⁻²⁰ to 10¹⁰.
pub fn degenerate_meshes(count: u32, seed: u64) -> [(&'static str, Mesh); 3] {
    let rng = &mut Rng::with_seed(seed);
    let mut mesh = |triangle: fn([Vec3; 3], f32) -> [Vec3; 3]| {
        let mut point = || Vec3::from_array([(); 3].map(|()| 2.0 * rng.f32() - 1.0));
        let corners = (0..count).flat_map(|_| triangle([point(), point(), point()], point().x));
        let indices: Vec<_> = (0..3 * count).collect();
        Mesh::new(corners, indices.as_chunks().0).expect("the corners are finite")
    };
    [
        ("equal", mesh(|_, _| Vec3::AXES)),
        ("long and thin", mesh(|[a, b, c], _| [a, b, b + 1e-6 * c])),
        (
            "30 orders of magnitude",
            mesh(|[a, b, c], level| {
                [a, a + 0.1 * b, a + 0.1 * c].map(|corner| corner * 10f32.powf(15.0 * level - 5.0))
            }),
        ),
    ]
}
