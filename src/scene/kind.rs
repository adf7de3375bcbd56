//! The shapes that a scene stores in leaves.

use crate::bvh::{Bounds, Item};
use crate::kernel::Target;
use crate::shape::{Aabb, Disk, Plane, Shape, Sphere, Triangle, widened};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    Triangle,
    Sphere,
    Box,
    Disk,
    Plane,
}

impl Kind {
    pub const ALL: [Kind; 5] = [Kind::Triangle, Kind::Sphere, Kind::Box, Kind::Disk, Kind::Plane];

    pub fn fields(self) -> usize {
        for_kind!(self, T => T::FIELDS)
    }
}

/// Evaluates an expression with a name bound to the kind's type.
macro_rules! for_kind {
    ($kind:expr, $name:ident => $body:expr) => {
        $crate::scene::for_kind!($kind, $name => $body;
            Triangle: Triangle, Sphere: Sphere, Box: Aabb, Disk: Disk, Plane: Plane)
    };
    ($kind:expr, $name:ident => $body:expr; $($variant:ident: $shape:ident),*) => {
        match $kind {
            $($crate::scene::Kind::$variant => {
                type $name = $crate::shape::$shape;
                $body
            })*
        }
    };
}
pub(crate) use for_kind;

pub(crate) trait Stored: Shape + Target {
    const KIND: Kind;
    /// The rows of its leaves: its fields, then these two.
    const ROWS: usize = Self::FIELDS + 2;
    const ID_ROW: usize = Self::FIELDS;
    const SIZE_ROW: usize = Self::FIELDS + 1;
    /// About the share of its box's surface that it fills.
    const COVER: f32 = 0.5;

    /// Empty if it has no points, or no end.
    #[inline]
    fn bounds(&self) -> Bounds {
        Self::extent(&widened(self)[..Self::FIELDS]).map_or(Bounds::EMPTY, Bounds::around)
    }

    #[inline]
    fn has_points(&self) -> bool {
        true
    }

    #[inline]
    fn item(&self, id: u32) -> Item {
        Item::new(self.bounds(), Self::COVER, id)
    }
}

impl Stored for Triangle {
    const KIND: Kind = Kind::Triangle;

    #[inline]
    fn bounds(&self) -> Bounds {
        self.into()
    }

    #[inline(always)]
    fn item(&self, id: u32) -> Item {
        Item::of_triangle(self, id)
    }
}

impl Stored for Sphere {
    const KIND: Kind = Kind::Sphere;

    #[inline]
    fn bounds(&self) -> Bounds {
        let centre = self.centre.to_vec3a();
        Bounds { min: centre - self.radius, max: centre + self.radius }.stepped_outward()
    }
}

impl Stored for Aabb {
    const KIND: Kind = Kind::Box;
    const COVER: f32 = 1.0;

    #[inline]
    fn bounds(&self) -> Bounds {
        if self.is_empty() { Bounds::EMPTY } else { self.into() }
    }

    #[inline]
    fn has_points(&self) -> bool {
        !self.is_empty()
    }
}

impl Stored for Disk {
    const KIND: Kind = Kind::Disk;
    const COVER: f32 = 0.4;
}

impl Stored for Plane {
    const KIND: Kind = Kind::Plane;
}
