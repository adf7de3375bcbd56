//! Secant's shapes in parry3d's types, and its casts at a mesh.

use super::{Caster, PeerHit, ray_by_ray};
use parry3d::math::Vector;
use parry3d::query::RayCast;
use parry3d::shape::{CompositeShapeRef, TriMesh};
use secant::glam::Vec3;
use secant::{Aabb, Mesh, Ray};

pub fn vector(vector: Vec3) -> Vector {
    vector.to_array().into()
}

pub fn ray(ray: &Ray) -> parry3d::query::Ray {
    parry3d::query::Ray::new(vector(ray.origin), vector(ray.direction))
}

pub fn aabb(aabb: &Aabb) -> parry3d::bounding_volume::Aabb {
    parry3d::bounding_volume::Aabb::new(vector(aabb.min), vector(aabb.max))
}

pub fn mesh(mesh: &Mesh) -> TriMesh {
    let vertices = mesh.vertices().map(|vertex| vector(vertex.as_vec3())).collect();
    TriMesh::new(vertices, mesh.triangles().to_vec()).expect("it has triangles")
}

impl Caster for TriMesh {
    fn calls(&self) -> &[&str] {
        &["parry3d"]
    }

    fn closest(&self, _: usize, rays: &[Ray], hits: &mut [PeerHit]) {
        ray_by_ray(rays, hits, |it| {
            let hit =
                CompositeShapeRef(self).cast_local_ray(&ray(it), it.t_max.min(f32::MAX), true);
            hit.map_or(PeerHit::MISS, |(triangle, t)| PeerHit::at(t, triangle))
        });
    }

    fn any(&self, _: usize, rays: &[Ray], blocked: &mut [bool]) {
        ray_by_ray(rays, blocked, |it| self.intersects_local_ray(&ray(it), it.t_max.min(f32::MAX)));
    }
}
