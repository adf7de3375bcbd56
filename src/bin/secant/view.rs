//! The options that place a camera.

use crate::run::parse_point;
use anyhow::{Result, ensure};
use secant::Scene;
use secant::glam::DVec3;
use secant::sample::Camera;

#[derive(clap::Args)]
pub struct View {
    /// Where the camera stands [default: where it sees the whole scene]
    #[arg(long, value_name = "X,Y,Z", value_parser = parse_point, allow_hyphen_values = true)]
    eye: Option<DVec3>,
    /// What it looks at [default: the scene's centre]
    #[arg(long, value_name = "X,Y,Z", value_parser = parse_point, allow_hyphen_values = true)]
    look_at: Option<DVec3>,
    /// What points up
    #[arg(long, value_name = "X,Y,Z", value_parser = parse_point, allow_hyphen_values = true, default_value = "0,1,0")]
    up: DVec3,
    /// The vertical field of view
    #[arg(long, value_name = "DEG", value_parser = parse_fov, default_value = "40")]
    fov: f64,
}

fn parse_fov(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|&degrees| (1e-6..180.0).contains(&degrees))
        .ok_or("degrees from 1e-6 to under 180 are needed")
}

impl View {
    pub fn camera(&self, scene: &Scene, size: [u32; 2]) -> Result<Camera> {
        let (min, max) = scene
            .bounds()
            .map_or((DVec3::ZERO, DVec3::ZERO), |aabb| (aabb.min.into(), aabb.max.into()));
        let centre = scene.origin() + (min + max) / 2.0;
        let look_at = self.look_at.unwrap_or(centre);
        let up = self.up.try_normalize().ok_or(anyhow::anyhow!("--up is zero"))?;
        let eye = self.eye.unwrap_or_else(|| {
            // From the front, a little to the right and above, and far enough for the narrower side.
            let [width, height] = size.map(f64::from);
            let half_angle =
                ((self.fov.to_radians() / 2.0).tan() * (width / height).min(1.0)).atan();
            let radius = Some(min.distance(max) / 2.0 + centre.distance(look_at))
                .filter(|&radius| radius > 0.0);
            let upright = secant::glam::DQuat::from_rotation_arc(DVec3::Y, up);
            look_at
                + upright * DVec3::new(0.35, 0.3, 1.0).normalize() * radius.unwrap_or(1.0)
                    / half_angle.sin()
        });
        ensure!(
            (look_at - eye).try_normalize().is_some(),
            "the camera looks at the point where it stands; set --eye and --look-at apart"
        );
        Ok(Camera { eye, forward: look_at - eye, up, fov_degrees: self.fov, size })
    }
}
