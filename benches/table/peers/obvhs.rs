//! obvhs's two layouts, built for the fastest queries.

use super::{Caster, PeerHit, ray_by_ray};
use obvhs::BvhBuildParams;
use obvhs::bvh2::{Bvh2, builder::build_bvh2_from_tris};
use obvhs::cwbvh::{CwBvh, builder::build_cwbvh_from_tris};
use obvhs::ray::RayHit;
use obvhs::rt_triangle::RtTriangle;
use obvhs::triangle::Triangle;
use secant::{Mesh, Ray};
use std::time::Duration;

/// Each tree has the triangles in the order of its leaves.
pub struct Trees {
    wide: (CwBvh, Vec<RtTriangle>),
    binary: (Bvh2, Vec<RtTriangle>),
}

impl Trees {
    pub fn new(mesh: &Mesh) -> Trees {
        let vertices: Vec<_> = mesh.vertices().map(|vertex| vertex.as_vec3a()).collect();
        let corners =
            mesh.triangles().iter().map(|corners| corners.map(|at| vertices[at as usize]));
        let triangles: Vec<_> = corners.map(|[v0, v1, v2]| Triangle { v0, v1, v2 }).collect();
        // The queries of `very_slow_build` are no faster, and those of the quicker presets are slower.
        let preset = BvhBuildParams::slow_build();
        let (wide, binary) = rayon::join(
            || build_cwbvh_from_tris(&triangles, preset, &mut Duration::default()),
            || build_bvh2_from_tris(&triangles, preset, &mut Duration::default()),
        );
        let ordered =
            |order: &[u32]| order.iter().map(|&at| (&triangles[at as usize]).into()).collect();
        let (for_wide, for_binary) =
            (ordered(&wide.primitive_indices), ordered(&binary.primitive_indices));
        Trees { wide: (wide, for_wide), binary: (binary, for_binary) }
    }
}

fn converted(ray: &Ray) -> obvhs::ray::Ray {
    obvhs::ray::Ray::new(ray.origin.into(), ray.direction.into(), ray.t_min, ray.t_max)
}

/// The layouts have the same methods, and no trait for them.
macro_rules! with_layout {
    ($trees:expr, $call:expr, |$tree:ident, $test:ident| $work:expr) => {
        match $call {
            0 => with_layout!(&$trees.wide, |$tree, $test| $work),
            _ => with_layout!(&$trees.binary, |$tree, $test| $work),
        }
    };
    ($layout:expr, |$tree:ident, $test:ident| $work:expr) => {{
        let ($tree, triangles) = $layout;
        let $test = |ray: &obvhs::ray::Ray, at: usize| triangles[at].intersect(ray);
        $work
    }};
}

impl Caster for Trees {
    fn calls(&self) -> &[&str] {
        &["obvhs CWBVH", "obvhs BVH2"]
    }

    fn closest(&self, call: usize, rays: &[Ray], hits: &mut [PeerHit]) {
        with_layout!(self, call, |tree, test| ray_by_ray(rays, hits, |ray| {
            let mut hit = RayHit::none();
            if tree.ray_traverse(converted(ray), &mut hit, test) {
                PeerHit::at(hit.t, tree.primitive_indices[hit.primitive_id as usize])
            } else {
                PeerHit::MISS
            }
        }));
    }

    fn any(&self, call: usize, rays: &[Ray], blocked: &mut [bool]) {
        with_layout!(self, call, |tree, test| {
            ray_by_ray(rays, blocked, |ray| !tree.ray_traverse_miss(converted(ray), test));
        });
    }
}
