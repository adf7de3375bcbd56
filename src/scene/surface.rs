//! The point and normal of a hit, and a safe start for the next ray.

use super::{Hit, Scene, Side};
use crate::kernel::ray_triangle::View;
use crate::kernel::{Figure, Rule, ray_box, ray_sphere};
use crate::number::{
    Double, Scalar, approximate_vector, decide, difference, dot, nearest_finite, vector,
};
use crate::shape::{Aabb, Path, Plane, RayInput, fields};
use glam::{DVec3, Vec3};
use std::cmp::Ordering;

/// A shader's error bound over that of `f64`, with a factor of four to spare.
const SHADER_ERROR: f64 = (1u64 << 32) as f64;
/// A point is not lifted by more than this share of its coordinates just to please the shaders.
const MAX_LIFT: f64 = 1.0 / (1 << 15) as f64;
/// How far a point keeps from its triangle's edges, in lifts. That clears creases down to about 25°.
const INSET: f64 = 4.0;

/// The place of a [`Hit`].
///
/// ```
/// use secant::{Engine, Ray, Scene, Sphere};
///
/// let scene = Scene::new([vec![Sphere::new([0.0, 0.0, 0.0], 2.0)]])?;
/// let ray = Ray::new([0.0, 0.0, 5.0], [0.0, 0.0, -1.0]);
/// let hit = Engine::new().closest_hits(&scene, &[ray])?[0];
/// let surface = scene.surface(&ray, &hit).unwrap();
/// assert_eq!(surface.point().to_array(), [0.0, 0.0, 2.0]);
/// assert_eq!(surface.normal().to_array(), [0.0, 0.0, 1.0]);
/// assert!(surface.point_off(hit.side()).z > 2.0);
/// # Ok::<(), secant::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Surface {
    /// For a box, the plane of the face.
    figure: Figure,
    solid_box: Option<Aabb>,
    local_point: DVec3,
    /// The gradient of [`height`].
    slope: DVec3,
    normal: DVec3,
    scene_origin: DVec3,
}

impl Scene {
    /// Where a ray's hit in this scene lies. Returns `None` for a miss. For a segment
    /// [between points](crate::Rays::between), pass a ray from its start towards its end.
    pub fn surface(&self, ray: &impl RayInput, hit: &Hit) -> Option<Surface> {
        let mut figure = self.figure(hit.name())?;
        if let Some(surface) = self.on_triangle(figure, [hit.u, hit.v]) {
            return Some(surface);
        }
        let ray = (*ray).into().to_local(self.origin());
        let path = crate::Shape::flaw(&ray).is_none().then(|| Path::of(&ray, false))?;
        // A shader's `t` is too coarse to start the next ray from.
        let on_ray = || {
            let mut crossings = figure.crossings(&path, Rule::Closed).into_iter().flatten();
            let t = crossings
                .find(|crossing| crossing.front == hit.front)
                .map_or(hit.t.into(), |crossing| crossing.t);
            ray.origin.as_dvec3() + ray.direction.as_dvec3() * t
        };
        let (mut solid_box, mut normal) = (None, None);
        let (local_point, slope) = match figure {
            Figure::Sphere(sphere) => {
                let spoke = *normal.insert(ray_sphere::normal_at(&path, &sphere, hit.front))
                    * f64::from(sphere.radius);
                (sphere.centre.as_dvec3() + spoke, 2.0 * spoke)
            }
            Figure::Aabb(aabb) => {
                let (axis, is_high) = ray_box::face_at(&path, &aabb, hit.front)?;
                let (corner, sign) = if is_high { (aabb.max, 1.0) } else { (aabb.min, -1.0) };
                let mut point = on_ray().clamp(aabb.min.into(), aabb.max.into());
                point[axis] = corner[axis].into();
                let face = Plane::new(Vec3::AXES[axis] * sign + 0.0, -sign * corner[axis]);
                (figure, solid_box) = (face.into(), Some(aabb));
                (point, face.normal.into())
            }
            Figure::Disk(disk) => (on_ray(), disk.normal.into()),
            Figure::Plane(plane) => (on_ray(), plane.normal.into()),
            Figure::Triangle(_) | Figure::PlacedTriangle(_) => return None,
        };
        let normal = normal.unwrap_or_else(|| slope.normalize());
        Some(Surface { figure, solid_box, local_point, slope, normal, scene_origin: self.origin() })
    }

    /// The place on a triangle that has the weights `[u, v]`, as baking needs. Returns `None` if there
    /// is no such triangle, or a weight is not finite.
    pub fn surface_at(&self, object: u32, primitive: u32, weights: [f32; 2]) -> Option<Surface> {
        self.on_triangle(self.figure([object, primitive])?, weights)
    }

    fn on_triangle(&self, figure: Figure, [u, v]: [f32; 2]) -> Option<Surface> {
        let [a, b, c] = figure.corners().filter(|_| u.is_finite() && v.is_finite())?;
        let (local_point, slope) = (
            a + (b - a) * f64::from(u) + (c - a) * f64::from(v),
            decide!(triangle_normal(&figure)),
        );
        let normal = (slope / slope.abs().max_element()).normalize_or_zero();
        Some(Surface {
            figure,
            solid_box: None,
            local_point,
            slope,
            normal,
            scene_origin: self.origin(),
        })
    }
}

impl Figure {
    /// A triangle's corners in world space.
    pub(crate) fn corners(&self) -> Option<[DVec3; 3]> {
        let widened =
            |triangle: &crate::Triangle| [triangle.a, triangle.b, triangle.c].map(DVec3::from);
        match self {
            Figure::Triangle(triangle) => Some(widened(triangle)),
            Figure::PlacedTriangle(placed) => {
                let affine = placed.placement.affine();
                Some(widened(&placed.triangle).map(|corner| affine.transform_point3(corner)))
            }
            _ => None,
        }
    }
}

fn triangle_normal<N: Scalar>(figure: &Figure) -> Option<DVec3> {
    match figure {
        Figure::PlacedTriangle(placed) => {
            let normal = approximate_vector(&View::<N>::placed([0.0; 3], fields(placed)).normal())?;
            Some(normal * f64::from(placed.placement.handedness))
        }
        Figure::Triangle(triangle) => Some(triangle.normal()),
        _ => Some(DVec3::ZERO),
    }
}

/// Positive in front of the surface, and negative behind it.
fn height<N: Scalar>(figure: &Figure, point: [f32; 3]) -> N {
    match figure {
        Figure::Triangle(triangle) => View::<N>::plain(point, fields(triangle)).depth().negated(),
        Figure::PlacedTriangle(placed) => {
            let depth = View::<N>::placed(point, fields(placed)).depth();
            if placed.placement.handedness < 0.0 { depth } else { depth.negated() }
        }
        Figure::Sphere(sphere) => {
            let spoke = difference::<N>(point, sphere.centre.into());
            dot(&spoke, &spoke).minus(&N::of(sphere.radius).squared())
        }
        Figure::Disk(disk) => {
            dot(&vector(disk.normal.into()), &difference(point, disk.centre.into()))
        }
        Figure::Plane(plane) => {
            dot::<N>(&vector(plane.normal.into()), &vector(point)).plus(&N::of(plane.offset))
        }
        Figure::Aabb(_) => unreachable!("a box is given by a face"),
    }
}

fn side_of<N: Scalar>(figure: &Figure, point: [f32; 3]) -> Option<Ordering> {
    height::<N>(figure, point).sign()
}

impl Surface {
    /// The point, in the user's coordinates.
    pub fn point(&self) -> DVec3 {
        self.local_point + self.scene_origin
    }

    /// The unit geometric normal of the front.
    pub fn normal(&self) -> Vec3 {
        self.normal.as_vec3()
    }

    /// A point just off [`Self::point`] that is proved to lie on the given side. It is a few roundings
    /// away: enough for a shader to prove its side, and to keep out of a crease with the next face.
    ///
    /// A ray that leaves it away from the surface cannot hit the surface there, and needs no epsilon.
    /// In a scene whose origin is zero, the point converts to `f32` without loss.
    pub fn point_off(&self, wanted: Side) -> DVec3 {
        let (outward, order) = match wanted {
            Side::Front => (self.normal, Ordering::Greater),
            Side::Back => (-self.normal, Ordering::Less),
        };
        let mut step = self.first_step();
        loop {
            let mut local = Vec3::from(
                (self.clear_of_edges(INSET * step) + outward * step).to_array().map(nearest_finite),
            );
            match (wanted, self.figure, self.solid_box) {
                (Side::Back, Figure::Sphere(sphere), _) if step >= sphere.radius.into() => {
                    // No other point may fit inside, and one of no radius is simply passed.
                    let beyond = if sphere.radius > 0.0 { sphere.centre } else { local };
                    return beyond.as_dvec3() + self.scene_origin;
                }
                (_, _, Some(aabb)) => {
                    let (min, max) = (aabb.min.map(f32::next_up), aabb.max.map(f32::next_down));
                    let is_across = min.cmple(max) & self.normal().cmpeq(Vec3::ZERO);
                    local = Vec3::select(is_across, local.max(min).min(max), local);
                }
                _ => {}
            }
            let point = local.as_dvec3() + self.scene_origin;
            let as_cast = (point - self.scene_origin).to_array().map(nearest_finite);
            // A triangle of no area has no sides, and at the very edge of `f32`'s range there may be
            // no point beyond the surface.
            if decide!(side_of(&self.figure, as_cast)) == order || step > f64::from(f32::MAX) {
                return point;
            }
            step *= 2.0;
        }
    }

    /// The point, pushed within its triangle to this distance from each edge, as far as there is room.
    fn clear_of_edges(&self, distance: f64) -> DVec3 {
        let (Some([a, b, c]), mut point) = (self.figure.corners(), self.local_point) else {
            return self.local_point;
        };
        let inner_radius = self.slope.length() / (a.distance(b) + b.distance(c) + c.distance(a));
        // In a corner, the push from one edge may undo some of that from another.
        for (start, end, opposite) in [(a, b, c), (b, c, a), (c, a, b)].into_iter().cycle().take(6)
        {
            let across = self.normal.cross(end - start).normalize_or_zero();
            let inward = across * across.dot(opposite - start).signum();
            point += inward
                * (distance.min(inner_radius) - inward.dot(point - start)).clamp(0.0, distance);
        }
        point
    }

    fn first_step(&self) -> f64 {
        let size = |point: DVec3| point.abs().max_element();
        let corners = self.figure.corners().map_or([0.0; 3], |corners| corners.map(size));
        // No mesh is more precise than the rounding of its corners.
        let least = DVec3::from(corners).min_element().max(size(self.local_point));
        // Near zero the step must still show in `f64` beside the largest corner.
        let floor = (DVec3::from(corners).max_element() * f64::from(f32::EPSILON))
            .max(f32::MIN_POSITIVE.into());
        let rounding = least.max(floor) * f64::from(f32::EPSILON);

        let point = self.local_point.to_array().map(nearest_finite);
        let mut provable =
            height::<Double>(&self.figure, point).error() * SHADER_ERROR / size(self.slope);
        let mut scale = DVec3::from(corners).max_element().max(least);
        match self.figure {
            _ if self.solid_box.is_some() => provable = 0.0,
            // The inset moves the point too.
            Figure::Triangle(_) | Figure::PlacedTriangle(_) => scale /= INSET,
            Figure::Sphere(sphere) => scale = sphere.radius.into(),
            Figure::Disk(disk) => scale = scale.max(disk.radius.into()),
            _ => {}
        }
        rounding + provable.min(scale * MAX_LIFT)
    }
}
