use crate::scene::{Hit, Mesh, Scene};
use crate::shape::{DRay, RayInput};
use fastrand::Rng;
use glam::{DVec3, Vec3};
use std::collections::BTreeSet;
use std::f64::consts::TAU;

/// A pinhole camera.
#[derive(Clone, Copy, Debug)]
pub struct Camera {
    /// Where it stands.
    pub eye: DVec3,
    /// Where it looks.
    pub forward: DVec3,
    /// What points up in the picture.
    pub up: DVec3,
    /// The angle from the bottom of the picture to its top.
    pub fov_degrees: f64,
    /// The picture's width and height in pixels.
    pub size: [u32; 2],
}

impl Camera {
    /// A ray of unit direction through each pixel's centre, row by row from the top.
    pub fn rays(&self) -> impl Iterator<Item = DRay> + use<> {
        let (eye, [width, height]) = (self.eye, self.size);
        let forward = self.forward.normalize();
        let right = forward
            .cross(self.up)
            .try_normalize()
            .unwrap_or_else(|| forward.any_orthonormal_vector());
        let pixel = 2.0 * (self.fov_degrees.to_radians() / 2.0).tan() / f64::from(height);
        let offset =
            move |index: u32, count: u32| (f64::from(index) + 0.5 - f64::from(count) / 2.0) * pixel;
        (0..height).flat_map(move |y| {
            let row = forward + forward.cross(right) * offset(y, height);
            (0..width).map(move |x| DRay::new(eye, (row + right * offset(x, width)).normalize()))
        })
    }
}

/// Rays with origins uniform in the scene's box, and uniform unit directions.
pub fn random_rays(scene: &Scene, count: usize, seed: u64) -> Vec<DRay> {
    let mut rng = Rng::with_seed(seed);
    let (min, max) = scene
        .bounds()
        .map_or((DVec3::ZERO, DVec3::ZERO), |aabb| (aabb.min.into(), aabb.max.into()));
    let ray = |_| {
        let origin = min + (max - min) * DVec3::new(rng.f64(), rng.f64(), rng.f64());
        DRay::new(origin + scene.origin(), on_sphere([rng.f64(), rng.f64()]))
    };
    (0..count).map(ray).collect()
}

/// `count` rays that leave the hits of some rays in turn, in cosine-weighted directions, each lifted off the
/// surface by 1e-4 of the scene's diagonal. With no hit there are none.
pub fn bounce_rays(
    scene: &Scene,
    rays: &[impl RayInput],
    hits: &[Hit],
    count: usize,
    seed: u64,
) -> Vec<DRay> {
    let mut rng = Rng::with_seed(seed);
    let lift =
        scene.bounds().map_or(0.0, |aabb| 1e-4 * aabb.min.as_dvec3().distance(aabb.max.into()));
    let starts = rays.iter().zip(hits).filter_map(|(ray, hit)| {
        let surface = scene.surface(ray, hit)?;
        Some((surface.point(), if hit.front { surface.normal() } else { -surface.normal() }))
    });
    let ray = |(point, normal): (DVec3, Vec3)| {
        DRay::new(
            point + normal.as_dvec3() * lift,
            cosine_direction(normal, [rng.f64(), rng.f64()]),
        )
    };
    starts.cycle().take(count).map(ray).collect()
}

/// The unit direction about `normal` for a point of the unit square. Uniform points give a
/// cosine-weighted spread.
pub fn cosine_direction(normal: Vec3, square: [f64; 2]) -> DVec3 {
    (normal.as_dvec3() + on_sphere(square)).normalize_or(normal.into())
}

fn on_sphere([height, turn]: [f64; 2]) -> DVec3 {
    let z = 2.0 * height - 1.0;
    let (sin, cos) = (TAU * turn).sin_cos();
    let radius = (1.0 - z * z).sqrt();
    DVec3::new(radius * cos, radius * sin, z)
}

/// Rays from `origin` at every vertex and at the midpoint of every edge: where inexact tests leak.
pub fn seam_rays(mesh: &Mesh, origin: DVec3) -> Vec<DRay> {
    let vertices: Vec<DVec3> = mesh.vertices().collect();
    let sides = mesh.triangles().iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]);
    let edges: BTreeSet<_> = sides.map(|(a, b)| (a.min(b) as usize, a.max(b) as usize)).collect();
    let midpoints = edges.into_iter().map(|(a, b)| (vertices[a] + vertices[b]) / 2.0);
    let targets = vertices.iter().copied().chain(midpoints).filter(|&target| target != origin);
    targets.map(|target| DRay::new(origin, target - origin)).collect()
}
