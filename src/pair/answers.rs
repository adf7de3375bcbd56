//! What pair tests find. Each is plain words, so that a vector of them is written at once.

use crate::scene::Hit;
use bytemuck::{Pod, Zeroable};

/// The part of a ray's range that lies in a box. A miss is `[+∞, −∞]`.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Span {
    /// Where it enters, or `t_min` if it starts inside.
    pub t_enter: f32,
    /// Where it leaves, or `t_max` if it ends inside.
    pub t_exit: f32,
}

/// The part of a ray's range that lies in a sphere. A miss is `[+∞, −∞]`.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct SphereSpan {
    /// The lower root, or `t_min` if the ray starts inside.
    pub t_enter: f32,
    /// The higher root, or `t_max` if the ray ends inside.
    pub t_exit: f32,
    /// The number of points of the surface in the range: 0, 1 or 2. A tangent has one.
    pub count: u32,
}

/// Where a ray meets a plane or a disk.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct FlatHit {
    /// The ray's parameter, which is infinite for a miss.
    pub t: f32,
    front: u32,
}

/// Where a ray meets a triangle.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct TriangleHit {
    /// The ray's parameter, which is infinite for a miss.
    pub t: f32,
    /// The weight of corner `b`.
    pub u: f32,
    /// The weight of corner `c`. Corner `a` has `1 − u − v`, never negative.
    pub v: f32,
    front: u32,
}

impl Span {
    /// Whether any of the range lies in the box.
    pub fn is_hit(&self) -> bool {
        self.t_enter <= self.t_exit
    }
}

impl SphereSpan {
    /// Whether any of the range lies in the sphere.
    pub fn is_hit(&self) -> bool {
        self.t_enter <= self.t_exit
    }
}

macro_rules! surface_hit {
    ($($name:ty),*) => {$(
        impl $name {
            /// Whether the ray meets the shape within its range.
            pub fn is_hit(&self) -> bool {
                self.t.is_finite()
            }

            /// Whether it does so against the normal.
            pub fn front(&self) -> bool {
                self.front != 0
            }
        }
    )*};
}
surface_hit!(FlatHit, TriangleHit);

impl From<Hit> for TriangleHit {
    fn from(Hit { t, u, v, front, .. }: Hit) -> Self {
        TriangleHit { t, u, v, front: front.into() }
    }
}

impl Default for Span {
    fn default() -> Self {
        Span { t_enter: f32::INFINITY, t_exit: f32::NEG_INFINITY }
    }
}

impl Default for SphereSpan {
    fn default() -> Self {
        SphereSpan { t_enter: f32::INFINITY, t_exit: f32::NEG_INFINITY, count: 0 }
    }
}

impl Default for FlatHit {
    fn default() -> Self {
        TriangleHit::default().into()
    }
}

impl Default for TriangleHit {
    fn default() -> Self {
        Hit::MISS.into()
    }
}

impl From<SphereSpan> for Span {
    fn from(SphereSpan { t_enter, t_exit, .. }: SphereSpan) -> Self {
        Span { t_enter, t_exit }
    }
}

impl From<TriangleHit> for FlatHit {
    fn from(TriangleHit { t, front, .. }: TriangleHit) -> Self {
        FlatHit { t, front }
    }
}
