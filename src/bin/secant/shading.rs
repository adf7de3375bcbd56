//! Turns a camera's hits into colours, casting further rays for shadows and occlusion.

use crate::picture::{Picture, pixel};
use crate::run::{Run, progress};
use anyhow::Result;
use clap::ValueEnum;
use rayon::prelude::*;
use secant::glam::{DVec3, Vec3};
use secant::sample::{Camera, cosine_direction};
use secant::{DRay, Hit, Rays, Scene};
use std::time::Duration;

const OCCLUSION_RAYS: usize = 32;
/// How far occlusion reaches, as a share of the distance from the camera. Indoors, rays without an
/// end would all be blocked.
const OCCLUSION_REACH: f64 = 0.3;
const BACKGROUND: Vec3 = Vec3::new(0.09, 0.1, 0.13);
const SUNLIGHT: Vec3 = Vec3::new(0.85, 0.75, 0.6);
const SKYLIGHT: Vec3 = Vec3::new(0.1, 0.13, 0.19);

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Shade {
    /// The normal that faces the camera, as a colour
    Normal,
    /// Near is bright, far is dark
    Depth,
    /// A lamp above the camera and to its left, with shadows
    Shadow,
    /// Ambient occlusion
    Occlusion,
}

/// Where a pixel's ray landed.
#[derive(Clone, Copy)]
struct Spot {
    /// Just off the surface, on the camera's side.
    start: DVec3,
    normal: Vec3,
    distance: f32,
}

pub struct Painter<'a> {
    run: &'a mut Run,
    scene: &'a Scene,
    camera: Camera,
    shade: Shade,
    batch: usize,
    blocked: Vec<bool>,
}

impl<'a> Painter<'a> {
    pub fn new(
        run: &'a mut Run,
        scene: &'a Scene,
        times: [Duration; 2],
        camera: Camera,
        shade: Shade,
    ) -> Result<Self> {
        let rays_per_pixel = match shade {
            Shade::Normal | Shade::Depth => 1,
            Shade::Shadow => 2,
            Shade::Occlusion => 1 + OCCLUSION_RAYS,
        };
        let batch = run.prepare(scene, times, pixel_count(&camera) * rays_per_pixel)?;
        Ok(Painter { run, scene, camera, shade, batch, blocked: Vec::new() })
    }

    /// `inspect` sees each batch of camera rays with its hits.
    pub fn paint(
        mut self,
        mut inspect: impl FnMut(&[DRay], &[Hit]) -> Result<()>,
    ) -> Result<Picture> {
        let (scene, count) = (self.scene, pixel_count(&self.camera));
        let [near, far] = self.depth_range()?;
        let lamp = self.lamp(near, far)?;
        let bar = progress(Some(count), "pixels");
        let (mut camera_rays, mut hits, mut pixels) =
            (self.camera.rays(), Vec::new(), Vec::with_capacity(count));
        while pixels.len() < count {
            let rays: Vec<_> = camera_rays.by_ref().take(self.batch).collect();
            self.run.query(rays.len(), &mut hits, |engine, hits| {
                engine.closest_hits_into(scene, &rays, hits)
            })?;
            inspect(&rays, &hits)?;
            let spots: Vec<_> =
                rays.par_iter().zip(&hits).filter_map(|(ray, hit)| spot(scene, ray, hit)).collect();
            let colours = match self.shade {
                Shade::Normal => spots.iter().map(|spot| spot.normal * 0.5 + 0.5).collect(),
                Shade::Depth => {
                    let depth =
                        |spot: &Spot| (spot.distance - near) / (far - near).max(f32::MIN_POSITIVE);
                    spots
                        .iter()
                        .map(|spot| Vec3::splat(1.0 - 0.8 * depth(spot).clamp(0.0, 1.0)))
                        .collect()
                }
                Shade::Shadow => self.lit_by(lamp, &spots)?,
                Shade::Occlusion => self.openness(&spots, pixels.len())?,
            };
            let mut colours = colours.into_iter();
            pixels.extend(hits.iter().map(|hit| {
                pixel(hit.is_hit().then(|| colours.next()).flatten().unwrap_or(BACKGROUND))
            }));
            bar.inc(rays.len() as u64);
        }
        Ok(Picture { size: self.camera.size, pixels })
    }

    /// The nearest and farthest hit in a small preview. It is not counted among the queries.
    fn depth_range(&self) -> Result<[f32; 2]> {
        let shrink = self.camera.size[0].max(self.camera.size[1]).div_ceil(64);
        let preview =
            Camera { size: self.camera.size.map(|side| side.div_ceil(shrink)), ..self.camera };
        let hits =
            secant::Engine::new().closest_hits(self.scene, &preview.rays().collect::<Vec<_>>())?;
        // A plane reaches to the horizon, which would leave no range for anything else.
        let from_eye =
            |corner: Vec3| (corner.as_dvec3() + self.scene.origin() - self.camera.eye).abs();
        let reach = self
            .scene
            .bounds()
            .map_or(f64::INFINITY, |aabb| from_eye(aabb.min).max(from_eye(aabb.max)).length());
        let depths = hits.iter().filter(|hit| hit.is_hit()).map(|hit| hit.t.min(reach as f32));
        Ok([depths.clone().reduce(f32::min).unwrap_or(0.0), depths.reduce(f32::max).unwrap_or(0.0)])
    }

    /// Up and to the left of the camera, and well short of any wall or ceiling in that direction.
    fn lamp(&self, near: f32, far: f32) -> Result<DVec3> {
        let Camera { eye, forward, up, .. } = self.camera;
        let away = (up.normalize() - forward.cross(up).normalize_or_zero() * 0.7).normalize();
        let room = secant::Engine::new().closest_hits(self.scene, &[DRay::new(eye, away)])?[0].t;
        Ok(eye + away * f64::from((near / 2.0 + far / 2.0).min(0.7 * room)))
    }

    fn lit_by(&mut self, lamp: DVec3, spots: &[Spot]) -> Result<Vec<Vec3>> {
        let towards_lamp = |spot: &Spot| (lamp - spot.start).normalize_or(DVec3::Y);
        let starts: Vec<_> = spots.iter().map(|spot| spot.start).collect();
        self.run.query(starts.len(), &mut self.blocked, |engine, blocked| {
            engine.any_hits_into(self.scene, Rays::between(&starts, &[lamp]), blocked)
        })?;
        let colour = |(spot, &is_blocked): (&Spot, &bool)| {
            let direct = if is_blocked {
                0.0
            } else {
                spot.normal.dot(towards_lamp(spot).as_vec3()).max(0.0)
            };
            let sky = 0.6 + 0.4 * spot.normal.dot(self.camera.up.normalize().as_vec3());
            (SUNLIGHT * direct + SKYLIGHT * sky).powf(1.0 / 2.2)
        };
        Ok(spots.par_iter().zip(&self.blocked).map(colour).collect())
    }

    fn openness(&mut self, spots: &[Spot], seed: usize) -> Result<Vec<Vec3>> {
        // Each pixel shifts the same even spiral of directions at random.
        let mut rng = fastrand::Rng::with_seed(seed as u64);
        let shifts: Vec<_> = spots.iter().map(|_| [rng.f64(), rng.f64()]).collect();
        let mut open = vec![0.0; spots.len()];
        for sample in (0..OCCLUSION_RAYS).map(|sample| sample as f64) {
            self.cast(spots, |index, spot| {
                let [height, turn] = shifts[index];
                let square = [
                    (sample + height) / OCCLUSION_RAYS as f64,
                    turn + sample * std::f64::consts::GOLDEN_RATIO,
                ];
                let reach = OCCLUSION_REACH * f64::from(spot.distance);
                DRay::new(spot.start, cosine_direction(spot.normal, square)).with_range(0.0, reach)
            })?;
            open.iter_mut()
                .zip(&self.blocked)
                .for_each(|(open, &is_blocked)| *open += f32::from(!is_blocked));
        }
        Ok(open.into_iter().map(|open| Vec3::splat(0.95 * open / OCCLUSION_RAYS as f32)).collect())
    }

    fn cast(
        &mut self,
        spots: &[Spot],
        ray: impl Fn(usize, &Spot) -> DRay + Sync,
    ) -> secant::Result<()> {
        let rays: Vec<_> =
            spots.par_iter().enumerate().map(|(index, spot)| ray(index, spot)).collect();
        self.run.query(rays.len(), &mut self.blocked, |engine, blocked| {
            engine.any_hits_into(self.scene, &rays, blocked)
        })
    }
}

fn pixel_count(camera: &Camera) -> usize {
    camera.size[0] as usize * camera.size[1] as usize
}

fn spot(scene: &Scene, ray: &DRay, hit: &Hit) -> Option<Spot> {
    let surface = scene.surface(ray, hit)?;
    let normal = if hit.front { surface.normal() } else { -surface.normal() };
    Some(Spot { start: surface.point_off(hit.side()), normal, distance: hit.t })
}
