use super::objects::in_cube;
use crate::frustum::{Depth, Frustum};
use crate::shape::{Aabb, Bounds, Sphere};
use fastrand::Rng;
use glam::camera::rh::{proj::directx, view};
use glam::{Mat4, Quat, Vec3};

/// Frustums, and lists of one length to cull against them.
#[derive(Clone, Debug, Default)]
#[expect(missing_docs, reason = "the types say it all")]
pub struct Culling {
    pub frustums: Vec<Frustum>,
    pub points: Vec<Vec3>,
    pub spheres: Vec<Sphere>,
    pub boxes: Vec<Aabb>,
    pub matrices: Vec<Mat4>,
}

impl Culling {
    /// The points, spheres and boxes, each in world space and then under the matrices.
    pub fn all_bounds(&self) -> [Bounds<'_>; 6] {
        let plain =
            [Bounds::new(&self.points), Bounds::new(&self.spheres), Bounds::new(&self.boxes)];
        std::array::from_fn(|index| {
            if index < 3 { plain[index] } else { plain[index - 3].placed(&self.matrices) }
        })
    }
}

/// Objects in no order, about as large as the gaps between them, in the cube from −1 to 1. The matrices
/// turn, stretch and mirror them about zero.
///
/// The frustums are four cameras in the cube: a perspective that sees about a tenth of it, a short one
/// that sees a hundredth, one without a far plane, and a parallel view.
pub fn culling(count: usize, seed: u64) -> Culling {
    let (rng, gap) = (&mut Rng::with_seed(seed), (count.max(1000) as f32).cbrt().recip());
    let projections = [
        directx::perspective(1.0, 1.6, 0.01, 1.1),
        directx::perspective(1.0, 1.6, 0.01, 0.5),
        directx::perspective_infinite_reverse(1.0, 1.6, 0.01),
        directx::orthographic(-0.4, 0.4, -0.3, 0.3, 0.0, 1.0),
    ];
    let camera = |projection| {
        let eye = in_cube(rng).normalize_or(Vec3::X) * 0.5;
        Frustum::from_view_projection(
            view::look_at_mat4(eye, Vec3::ZERO, Vec3::Y),
            projection,
            Depth::ZeroToOne,
        )
    };
    let frustums = projections.map(camera).into_iter().flatten().collect();
    let mut all = Culling { frustums, ..Culling::default() };
    for _ in 0..count {
        let (centre, size) = (in_cube(rng) * 2.0, (in_cube(rng) * 0.8 + 0.5) * gap);
        all.points.push(centre);
        all.spheres.push(Sphere::new(centre, size.x));
        all.boxes.push(Aabb::new(centre - size, centre + size));
        let scale = (in_cube(rng) * 0.2 + 1.0) * in_cube(rng).signum();
        all.matrices.push(Mat4::from_scale_rotation_translation(
            scale,
            Quat::from_scaled_axis(in_cube(rng) * 3.0),
            in_cube(rng) * 0.1,
        ));
    }
    all
}
