use super::objects::in_cube;
use crate::scene::Scene;
use fastrand::Rng;
use glam::DVec3;

/// Points within a hundredth of the scene's diagonal of its triangles, each of which is as likely as another. A scene
/// without triangles has none.
pub fn surface_points(scene: &Scene, count: usize, seed: u64) -> Vec<DVec3> {
    let rng = &mut Rng::with_seed(seed);
    let meshes: Vec<_> =
        scene.objects().filter(|&object| scene.triangle(object, 0).is_some()).collect();
    let reach =
        scene.bounds().map_or(0.0, |aabb| aabb.max.as_dvec3().distance(aabb.min.into()) / 100.0);
    let mut point = || {
        let object = *rng.choice(&meshes)?;
        let triangle = scene.triangle(object, rng.u32(..scene.primitives_in(object) as u32))?;
        let on_it = triangle
            .a
            .as_dvec3()
            .lerp(triangle.b.into(), rng.f64())
            .lerp(triangle.c.into(), rng.f64());
        Some(scene.origin() + on_it + in_cube(rng).as_dvec3() * reach)
    };
    (0..count).filter_map(|_| point()).collect()
}

/// Points anywhere in the scene's box, or in a unit cube if it has none.
pub fn box_points(scene: &Scene, count: usize, seed: u64) -> Vec<DVec3> {
    let rng = &mut Rng::with_seed(seed);
    let [min, max] =
        scene.bounds().map_or([DVec3::ZERO, DVec3::ONE], |aabb| [aabb.min.into(), aabb.max.into()]);
    (0..count)
        .map(|_| scene.origin() + min.midpoint(max) + in_cube(rng).as_dvec3() * (max - min))
        .collect()
}
