//! The sets of rays.

use super::Subject;
use super::meshes::cells;
use crate::common::narrow;
use crate::peers::TASK_RAYS;
use anyhow::{Result, ensure};
use secant::glam::{DVec3, Vec2, Vec3};
use secant::{DRay, Engine, Ray, reference, sample};
use std::f64::consts::TAU;

pub const SIDE: u32 = 1024;
pub const RAYS: usize = (SIDE * SIDE) as usize;
const SUN: Vec3 = Vec3::new(0.48, 0.8, 0.36);

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum RaySet {
    /// One for each pixel, in scanline order
    Camera,
    /// From the camera's hits, in cosine-weighted directions
    Bounce,
    /// Uniform in the scene's box, and in direction
    Random,
    /// Four sweeps of 128 rings, from points on the camera's axis
    Lidar,
    /// From the camera's hits, in one direction
    Sun,
    /// From a slanted grid outside the scene, in one direction
    Parallel,
    /// From the camera's hits to one lamp
    Shadows,
}

/// One run of neighbouring rays in every `stride`, which keeps them as coherent as they were.
pub fn thinned(rays: &[Ray], stride: usize) -> Vec<Ray> {
    rays.chunks(TASK_RAYS).step_by(stride).flatten().copied().collect()
}

impl Subject {
    pub fn rays(&self, set: RaySet) -> Result<Vec<Ray>> {
        Ok(match set {
            RaySet::Camera => narrow(self.camera.rays()),
            RaySet::Bounce => self.bounce()?.to_vec(),
            RaySet::Random => narrow(sample::random_rays(&self.scene, RAYS, 2)),
            RaySet::Lidar => self.lidar()?,
            RaySet::Sun => self.bounce()?.iter().map(|ray| Ray::new(ray.origin, SUN)).collect(),
            RaySet::Parallel => self.parallel(),
            RaySet::Shadows => {
                let (forward, right, up) = self.camera_axes();
                let lamp = self.in_free_space(forward - right + up, 0.7)?.as_vec3();
                self.bounce()?.iter().map(|ray| Ray::segment(ray.origin, lamp)).collect()
            }
        })
    }

    /// From the camera's eye to the point of each triangle in turn that has these weights of its corners.
    pub fn aimed_rays(&self, weights: [f32; 3], count: usize) -> Vec<Ray> {
        let (eye, triangles) = (self.camera.eye.as_vec3(), self.mesh.triangles().len());
        let triangle = |ray: usize| {
            self.scene.triangle(0, (ray * triangles.max(count) / count % triangles) as u32)
        };
        let targets = (0..count)
            .filter_map(triangle)
            .map(|it| it.a * weights[0] + it.b * weights[1] + it.c * weights[2]);
        targets.map(|target| Ray::new(eye, target - eye)).collect()
    }

    /// Straight down from multiples of 1/64 in `x` and `z`, all shifted by this share of a step.
    pub fn grid_rays(&self, shift: Vec2) -> Vec<Ray> {
        let height = self.bounds().max.y + 1.0;
        let ray = |(row, column): (u32, u32)| {
            let at = (Vec2::new(column as f32, row as f32) + shift - SIDE as f32 / 2.0) / 64.0;
            Ray::new([at.x, height, at.y], Vec3::NEG_Y)
        };
        cells([SIDE; 2]).map(ray).collect()
    }

    fn bounce(&self) -> Result<&[Ray]> {
        if let Some(rays) = self.bounce.get() {
            return Ok(rays);
        }
        let camera = self.rays(RaySet::Camera)?;
        let engine = Engine::builder().backend(secant::Backend::Cpu).build()?;
        let hits = engine.closest_hits(&self.scene, &camera)?;
        let rays = narrow(sample::bounce_rays(&self.scene, &camera, &hits, RAYS, 1));
        ensure!(rays.len() == RAYS, "the camera sees nothing of {}", self.name);
        Ok(self.bounce.get_or_init(|| rays))
    }

    fn lidar(&self) -> Result<Vec<Ray>> {
        const SWEEPS: u32 = 4;
        const RINGS: u32 = 128;
        const STEPS: u32 = SIDE * SIDE / SWEEPS / RINGS;
        let ((forward, right, up), mut rays) = (self.camera_axes(), Vec::new());
        for sweep in 0..SWEEPS {
            let origin = self.in_free_space(forward, f64::from(sweep) / f64::from(SWEEPS))?;
            rays.extend(narrow(cells([RINGS, STEPS]).map(|(ring, step)| {
                let (rise, level) =
                    (TAU / 8.0 * (f64::from(ring) / f64::from(RINGS) - 0.5)).sin_cos();
                let (sin, cos) = (TAU * (f64::from(step) + 0.5) / f64::from(STEPS)).sin_cos();
                DRay::new(origin, (forward * cos + right * sin) * level + up * rise)
            })));
        }
        Ok(rays)
    }

    fn parallel(&self) -> Vec<Ray> {
        let (bounds, diagonal) = (self.bounds(), self.diagonal() as f32);
        let (centre, (across, along)) =
            (bounds.min.midpoint(bounds.max), SUN.any_orthonormal_pair());
        let offset = |index: u32| ((index as f32 + 0.5) / SIDE as f32 - 0.5) * 0.6;
        let origin = |(row, column)| {
            centre + (SUN + along * offset(row) + across * offset(column)) * diagonal
        };
        cells([SIDE; 2]).map(|cell| Ray::new(origin(cell), -SUN)).collect()
    }

    fn camera_axes(&self) -> (DVec3, DVec3, DVec3) {
        let forward = self.camera.forward;
        let right = forward.cross(self.camera.up).normalize_or(forward.any_orthonormal_vector());
        (forward, right, right.cross(forward))
    }

    /// The point at this share of the way from the eye to the first surface, or to half the scene's diagonal.
    fn in_free_space(&self, direction: DVec3, share: f64) -> Result<DVec3> {
        let ray = DRay::new(self.camera.eye, direction.normalize());
        let free = f64::from(reference::closest_hits(&self.scene, &[ray])?[0].t);
        Ok(ray.origin + ray.direction * share * free.min(self.diagonal() / 2.0))
    }
}
