use super::{Shape, flaw_in_direction, flaw_in_point, sealed::Fields};
use crate::error::Flaw;
use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec3};

macro_rules! ray_type {
    ($(#[$doc:meta])* $name:ident, $vector:ty, $scalar:ty) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
        #[repr(C)]
        pub struct $name {
            /// The point at `t = 0`.
            pub origin: $vector,
            /// Any non-zero vector. It is never normalised, so `t` counts in its length.
            pub direction: $vector,
            /// The lowest `t`, which may be infinite. Above `t_max`, the ray misses everything.
            pub t_min: $scalar,
            /// The highest `t`, which may be infinite.
            pub t_max: $scalar,
        }

        impl $name {
            /// The half-line from `origin`: `t` runs from 0 to infinity.
            pub fn new(origin: impl Into<$vector>, direction: impl Into<$vector>) -> Self {
                let (origin, direction) = (origin.into(), direction.into());
                Self { origin, direction, t_min: 0.0, t_max: <$scalar>::INFINITY }
            }

            /// The whole line through `origin`.
            pub fn line(origin: impl Into<$vector>, direction: impl Into<$vector>) -> Self {
                Self::new(origin, direction).with_range(<$scalar>::NEG_INFINITY, <$scalar>::INFINITY)
            }

            /// The segment from `start`: `t` runs from 0 to 1 along the rounded `end − start`.
            pub fn segment(start: impl Into<$vector>, end: impl Into<$vector>) -> Self {
                let start = start.into();
                Self::new(start, end.into() - start).with_range(0.0, 1.0)
            }

            /// The same ray over another closed range of `t`.
            #[must_use]
            pub fn with_range(self, t_min: $scalar, t_max: $scalar) -> Self {
                Self { t_min, t_max, ..self }
            }
        }
    };
}

ray_type! {
    /// The points `origin + t·direction`, for `t` from `t_min` to `t_max` inclusive.
    ///
    /// ```
    /// use secant::Ray;
    ///
    /// let segment = Ray::segment([0.0, 0.0, 1.0], [0.0, 0.0, 5.0]);
    /// assert_eq!(segment, Ray::new([0.0, 0.0, 1.0], [0.0, 0.0, 4.0]).with_range(0.0, 1.0));
    /// ```
    Ray, Vec3, f32
}

ray_type! {
    /// A ray in `f64`, for map coordinates. It is moved by the
    /// [scene's origin](crate::Scene::origin) and only then rounded to a [`Ray`].
    DRay, DVec3, f64
}

impl Shape for Ray {}

impl Fields for Ray {
    const NAME: &str = "ray";
    const PLURAL: &str = "rays";
    const POINTS: usize = 1;
    const NON_ZERO: Option<usize> = Some(3);
    const FINITE: usize = 6;

    #[inline]
    fn flaw_in(row: &[f64]) -> Option<Flaw> {
        flaw_in_point("origin", row)
            .or(flaw_in_direction("direction", &row[3..]))
            .or(row[6].is_nan().then_some(Flaw::Nan("t_min")))
            .or(row[7].is_nan().then_some(Flaw::Nan("t_max")))
    }
}

impl DRay {
    /// What makes the ray invalid in a scene with this origin, if anything.
    pub(crate) fn flaw(&self, scene_origin: DVec3) -> Option<Flaw> {
        Ray::from_row(&bytemuck::cast::<_, [f64; 8]>(*self), scene_origin).err()
    }

    /// The ray with each field rounded to `f32`.
    #[inline]
    pub fn rounded(self) -> Ray {
        self.to_local(DVec3::ZERO)
    }

    #[inline]
    pub(crate) fn to_local(self, scene_origin: DVec3) -> Ray {
        Ray {
            origin: (self.origin - scene_origin).as_vec3(),
            direction: self.direction.as_vec3(),
            t_min: self.t_min as f32,
            t_max: self.t_max as f32,
        }
    }
}

impl From<Ray> for DRay {
    #[inline]
    fn from(ray: Ray) -> Self {
        DRay::new(ray.origin, ray.direction).with_range(ray.t_min.into(), ray.t_max.into())
    }
}

/// A ray that batches can be made of: [`Ray`] or [`DRay`].
pub trait RayInput: Pod + Send + Sync + Into<DRay> + sealed::Ray {}
impl RayInput for Ray {}
impl RayInput for DRay {}

mod sealed {
    pub trait Ray {}
    impl Ray for super::Ray {}
    impl Ray for super::DRay {}
}
