//! Flies through a city of a million instances, which the GPU culls straight into its own draw calls.
//!
//! For each stop it writes `city-N.png`, the camera's view, and `city-N-above.png`, in which what was culled
//! is grey. The optional argument is the number of stops.

mod city;
mod host;
mod renderer;

use city::{City, LOCAL_BOX};
use host::Host;
use renderer::{HEIGHT, Renderer, Style, WIDTH};
use secant::glam::camera::rh::{proj::directx, view::look_at_mat4};
use secant::glam::{Mat4, Vec2, Vec3, Vec4};
use secant::{Bounds, CullSet, Depth, Engine, Frustum, Visible};
use std::error::Error;

const SIDE: usize = 1000;
const FAR: f32 = 1200.0;

fn main() -> Result<(), Box<dyn Error>> {
    let stops: usize = std::env::args().nth(1).map_or(Ok(4), |text| text.parse())?;
    let adapter = host::adapters().into_iter().next().ok_or("there is no graphics adapter")?;
    let (host, city) = (
        Host::open(&adapter, secant::wanted_features(&adapter), secant::wanted_limits(&adapter)),
        City::new(SIDE),
    );
    let renderer = Renderer::new(&host, &city);

    let mut recorder = Engine::builder().device(&host.device, &host.queue).build()?.recorder()?;
    let mut set = CullSet::new(Bounds::new(&[LOCAL_BOX]).placed(&city.matrices))?;
    // One frustum is the camera's, and the other the map's.
    let draws = recorder.draws(&city.meshes, &city.mesh_of_object, 2)?;

    println!("{} instances on {}", set.len(), adapter.get_info().name);
    for stop in 0..stops {
        let (eye, target) = (
            flight(stop as f32 / stops as f32),
            flight(stop as f32 / stops as f32 + 0.04).with_y(0.0),
        );
        let lens = directx::perspective(0.8, WIDTH as f32 / HEIGHT as f32, 1.0, FAR);
        let camera = Frustum::from_view_projection(
            look_at_mat4(eye, target, Vec3::Y),
            lens,
            Depth::ZeroToOne,
        )?
        .tight();
        let map = map_of(&camera)?;
        let matrices = [camera, map].map(|frustum| frustum.matrix().expect("it is made from one"));
        let style = |view: usize, tint, fog_depth| Style {
            view_projection: matrices[view],
            tint,
            fog_depth: [fog_depth; 4],
        };

        let mut encoder = host.encoder();
        recorder.cull(&mut encoder, &[camera, map], &mut set, Visible::Draws(&draws))?;
        let mut pixels =
            renderer.picture(encoder, &[(style(0, Vec4::ZERO, FAR), Some((&draws, 0)))]);
        paint_background(&mut pixels, matrices[0]);
        save(&format!("city-{stop}.png"), &pixels)?;

        let grey = Vec4::new(0.42, 0.42, 0.45, 1.0);
        let layers = [
            (style(1, grey, FAR), Some((&draws, 1))),
            (style(1, Vec4::ZERO, FAR), Some((&draws, 0))),
        ];
        let mut pixels = renderer.picture(host.encoder(), &layers);
        pixels
            .iter_mut()
            .filter(|pixel| pixel[3] == 0)
            .for_each(|pixel| *pixel = [24, 24, 28, 255]);
        outline(&mut pixels, &camera, matrices[1]);
        save(&format!("city-{stop}-above.png"), &pixels)?;

        // Only this report needs the counts.
        let arguments: Vec<[u32; 5]> = host.read(host.encoder(), draws.arguments());
        let drawn: u32 = arguments[..city.meshes.len()].iter().map(|draw| draw[1]).sum();
        println!("city-{stop}.png, city-{stop}-above.png: {drawn} drawn");
    }
    Ok(())
}

/// A loop over the city, as `time` runs from 0 to 1.
fn flight(time: f32) -> Vec3 {
    let angle = time * std::f32::consts::TAU;
    Vec3::new(1300.0 * angle.cos(), 130.0 + 60.0 * (3.0 * angle).sin(), 1100.0 * angle.sin())
}

/// A parallel view from above that holds all of the camera's frustum.
fn map_of(camera: &Frustum) -> secant::Result<Frustum> {
    let ball = camera.bounding_sphere().expect("it has a far plane");
    let view = look_at_mat4(ball.centre.with_y(1000.0), ball.centre.with_y(0.0), Vec3::NEG_Z);
    let half = Vec2::new(WIDTH as f32 / HEIGHT as f32, 1.0) * ball.radius;
    Frustum::from_view_projection(
        view,
        directx::orthographic(-half.x, half.x, -half.y, half.y, 0.0, 1001.0),
        Depth::ZeroToOne,
    )
}

/// The sky, and the ground as it fades into it.
fn paint_background(pixels: &mut [[u8; 4]], camera: Mat4) {
    let (inverse, sky) = (camera.as_dmat4().inverse(), Vec3::new(0.74, 0.83, 0.93));
    for (row, pixels) in pixels.chunks_mut(WIDTH as usize).enumerate() {
        let y = 1.0 - 2.0 * row as f64 / f64::from(HEIGHT);
        let [near, far] = [0.0, 1.0].map(|depth| inverse.project_point3([0.0, y, depth].into()).y);
        let fog = if far < 0.0 { (near / (near - far)).powi(2) as f32 } else { 1.0 };
        let colour =
            (Vec3::splat(0.3).lerp(sky, fog).extend(1.0) * 255.0).to_array().map(|part| part as u8);
        pixels.iter_mut().filter(|pixel| pixel[3] == 0).for_each(|pixel| *pixel = colour);
    }
}

/// Draws a frustum's edges, which join the corners whose numbers differ in one bit.
fn outline(pixels: &mut [[u8; 4]], frustum: &Frustum, map: Mat4) {
    let size = Vec2::new(WIDTH as f32, HEIGHT as f32);
    let on_map =
        |corner: Vec3| (map.project_point3(corner).truncate() * Vec2::new(0.5, -0.5) + 0.5) * size;
    let corners = frustum.corners().map(|corner| corner.map(on_map));
    let edges = (0..8)
        .flat_map(|corner| [1, 2, 4].map(|bit| corners[corner].zip(corners[corner ^ bit])))
        .flatten();
    for point in edges
        .flat_map(|(start, end)| (0..=WIDTH).map(move |step| start.lerp(end, step as f32 / size.x)))
    {
        let pixel = point.clamp(Vec2::ZERO, size - 1.0).as_uvec2();
        pixels[(pixel.y * WIDTH + pixel.x) as usize] = [255, 220, 60, 255];
    }
}

fn save(name: &str, pixels: &[[u8; 4]]) -> Result<(), Box<dyn Error>> {
    let mut encoder = png::Encoder::new(std::fs::File::create(name)?, WIDTH, HEIGHT);
    encoder.set_color(png::ColorType::Rgba);
    Ok(encoder.write_header()?.write_image_data(pixels.as_flattened())?)
}
