//! Answers as the shaders write them. Twin of `shaders/answers.wgsl` and `shaders/layouts.wgsl`.

use crate::scene::{Hit, Name, Nearest};
use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec3};

const IS_HIT: u32 = 1;
const IS_PROVED: u32 = 2;
const UNSURE: u32 = 1;
const INVALID: u32 = 4;
const STATUS_SHIFT: u32 = 2;
const FRONT: u32 = 4;
const PRIMITIVE_SHIFT: u32 = 3;

/// How far an answer that stays on the device can be trusted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// It is exact.
    Proved,
    /// The driver stopped the exact pass early. It reads as [`Status::Unfinished`] does.
    Unsure,
    /// The query is past a limit of the exact pass. It reads as a hit at the start of the ray's range, or at the query point, so
    /// that nothing leaks. Its ids are those of an arbitrary primitive of the scene.
    Unfinished,
    /// It has no hit: the query has a NaN, a zero direction or the like.
    Invalid,
}

/// The first word of every answer on a device, and all of that for any hit, a count, inside and triangle–box.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Verdict(u32);

impl Verdict {
    /// How far it can be trusted.
    #[inline]
    pub fn status(self) -> Status {
        match self.0 {
            word if word & IS_PROVED != 0 => Status::Proved,
            UNSURE => Status::Unsure,
            INVALID => Status::Invalid,
            _ => Status::Unfinished,
        }
    }

    /// Whether it has a hit, or is not resolved.
    #[inline]
    pub fn is_hit(self) -> bool {
        self.0 & IS_HIT != 0
    }

    /// The answer of a count. It is 1 if the query is not resolved.
    #[inline]
    pub fn count(self) -> u32 {
        self.proved().map_or(self.is_hit().into(), |_| self.0 >> STATUS_SHIFT)
    }

    #[inline]
    pub(crate) fn is_front(self) -> bool {
        self.is_hit() && self.0 & FRONT != 0
    }

    #[inline]
    fn primitive(self) -> u32 {
        if self.is_hit() { self.0 >> PRIMITIVE_SHIFT } else { u32::MAX }
    }

    #[inline]
    pub(crate) fn proved(self) -> Option<Verdict> {
        (self.0 & IS_PROVED != 0).then_some(self)
    }
}

/// The answer on a device for a ray and one shape.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct DevicePair {
    /// Its status, and whether it has a hit.
    pub verdict: Verdict,
    /// `t`, `u` and `v` for a plane, disk or triangle; `t_enter` and `t_exit` for a sphere or box.
    pub values: [f32; 3],
}

/// A closest hit on a device.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct DeviceHit {
    measured: DevicePair,
    object: u32,
}

impl DeviceHit {
    /// How far it can be trusted.
    pub fn status(&self) -> Status {
        self.measured.verdict.status()
    }

    /// The hit as the shader left it, or [`Hit::MISS`].
    #[inline]
    pub fn hit(&self) -> Hit {
        let DevicePair { verdict, values: [t, u, v] } = self.measured;
        Hit {
            t,
            u,
            v,
            object: self.object,
            primitive: verdict.primitive(),
            front: verdict.is_front(),
        }
    }
}

/// One crossing in a record of [`Recorder::all_hits`](crate::Recorder::all_hits).
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(transparent)]
pub struct DeviceListedHit([u32; 6]);

impl DeviceListedHit {
    /// The hit as the shader left it.
    #[inline]
    pub fn hit(&self) -> Hit {
        let [t, u, v, object, primitive, flags] = self.0;
        let [t, u, v] = [t, u, v].map(f32::from_bits);
        Hit { t, u, v, object, primitive, front: flags & 1 == 1 }
    }
}

/// A nearest point on a device.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct DeviceNearest {
    /// Its status, and whether something is within the maximum distance.
    pub verdict: Verdict,
    /// As in [`Nearest`].
    pub distance: f32,
    /// From the query point to the nearest point, or NaN if there is none.
    pub offset: Vec3,
    /// The object's id, or `u32::MAX`.
    pub object: u32,
}

impl DeviceNearest {
    /// The result for a query point, in that point's coordinates.
    #[inline]
    pub fn to_nearest(&self, query_point: impl Into<DVec3>) -> Nearest {
        let nearest = Nearest { distance: self.distance, ..Nearest::NONE };
        if !self.verdict.is_hit() {
            return nearest;
        }
        let point = query_point.into() + self.offset.as_dvec3();
        Nearest { point, object: self.object, primitive: self.verdict.primitive(), ..nearest }
    }
}

/// How one recorded query fared, as [`Recorder::copy_counts`](crate::Recorder::copy_counts) writes it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct DeviceCounts {
    /// The items that the `f32` filter left to the exact pass. For a signed distance, the sign and the distance each count.
    pub uncertain: u32,
    /// Those of them that are [`Status::Unsure`] or [`Status::Unfinished`].
    pub unresolved: u32,
}

/// A primitive that a region may touch.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Candidate {
    verdict: Verdict,
    object: u32,
}

impl Candidate {
    #[inline]
    pub fn is_proved(&self) -> bool {
        self.verdict.proved().is_some()
    }

    #[inline]
    pub fn name(&self) -> Name {
        [self.object, self.verdict.primitive()]
    }
}

/// The least of all primitives' lower bounds on a sweep's time, and whose it is. For a winding number, `bound` is that.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Least {
    candidate: Candidate,
    bound: f32,
}

impl Least {
    /// The outer `None` means that the shader has not finished.
    #[inline]
    pub fn found(&self) -> Option<Option<(Name, f32)>> {
        Some(self.candidate.verdict.proved()?.is_hit().then(|| (self.candidate.name(), self.bound)))
    }
}
