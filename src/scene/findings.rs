//! What points and boxes find in a scene.

use super::Name;
use glam::{DVec3, Vec3};

/// One triangle or shape of a scene. They are ordered by object, and then by primitive.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Primitive {
    /// The object's id.
    pub object: u32,
    /// The position of the triangle or shape in its object.
    pub primitive: u32,
}

impl Primitive {
    #[inline]
    pub(crate) fn named([object, primitive]: Name) -> Primitive {
        Primitive { object, primitive }
    }
}

/// The nearest point on a surface, or [`Nearest::NONE`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Nearest {
    /// Infinite if there is none. A signed one has its sign bit set inside, and so is −0 on a surface.
    pub distance: f32,
    /// In the caller's coordinates.
    pub point: DVec3,
    /// The object's id.
    pub object: u32,
    /// One of its primitives that is this near, to within the promised error.
    pub primitive: u32,
}

impl Nearest {
    /// The answer where nothing is within reach.
    pub const NONE: Nearest = Nearest {
        distance: f32::INFINITY,
        point: DVec3::ZERO,
        object: u32::MAX,
        primitive: u32::MAX,
    };

    /// Whether something is within reach.
    #[inline]
    pub fn is_found(&self) -> bool {
        self.object != u32::MAX
    }
}

impl Default for Nearest {
    fn default() -> Self {
        Nearest::NONE
    }
}

/// Where a moving box first touches a scene, or [`SweepHit::MISS`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SweepHit {
    /// The share of its motion before which the box touches nothing. It is infinite for a miss.
    pub t: f32,
    /// On the primitive, in the caller's coordinates.
    pub point: DVec3,
    /// A unit vector from the primitive towards the box. For a box that starts in overlap, it is the shortest way out
    /// of that primitive.
    pub normal: Vec3,
    /// The object's id.
    pub object: u32,
    /// One of its primitives that the box touches then, to within the promised error.
    pub primitive: u32,
}

impl SweepHit {
    /// The answer for a box that touches nothing on its way.
    pub const MISS: SweepHit = SweepHit {
        t: f32::INFINITY,
        point: DVec3::ZERO,
        normal: Vec3::ZERO,
        object: u32::MAX,
        primitive: u32::MAX,
    };

    /// Whether the box touches something.
    #[inline]
    pub fn is_hit(&self) -> bool {
        self.object != u32::MAX
    }
}

impl Default for SweepHit {
    fn default() -> Self {
        SweepHit::MISS
    }
}
