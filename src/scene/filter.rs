use super::{Hit, Name};
use bytemuck::{Pod, Zeroable};

/// Which surfaces a ray can hit. It passes through the others.
///
/// ```
/// use secant::{Engine, Filter, Ray, Rays, Scene, Side, sample};
///
/// let scene = Scene::new([sample::cube(2.0)])?;
/// let rays = [Ray::new([0.5, 1.0, 5.0], [0.0, 0.0, -1.0])];
/// let backs = [Filter::ALL.only(Side::Back)];
/// let hits = Engine::new().closest_hits(&scene, Rays::new(&rays).filtered(&backs))?;
/// assert_eq!(hits[0].t, 5.0);
/// # Ok::<(), secant::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
#[must_use]
pub struct Filter {
    pub(crate) mask: u32,
    sides: u32,
    ignored: Name,
}

/// One side of a surface.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// The side that the normal points to: the outside of a sphere or box.
    Front = 1,
    /// The other side.
    Back = 2,
}

impl Side {
    /// A set of sides is the sum of their values.
    pub(crate) const BOTH: u32 = 3;

    pub(crate) fn is_among(is_front: bool, sides: u32) -> bool {
        sides & if is_front { Side::Front } else { Side::Back } as u32 != 0
    }
}

impl Hit {
    /// The side that the ray came from.
    pub fn side(&self) -> Side {
        if self.front { Side::Front } else { Side::Back }
    }
}

impl Filter {
    /// Every surface, except those of objects whose mask is zero.
    pub const ALL: Filter = Filter { mask: u32::MAX, sides: Side::BOTH, ignored: [u32::MAX; 2] };

    /// Only objects whose [mask](crate::Object::with_mask) shares a bit with this one.
    pub const fn mask(self, mask: u32) -> Self {
        Filter { mask, ..self }
    }

    /// Only surfaces that the ray meets from this side.
    pub const fn only(self, side: Side) -> Self {
        Filter { sides: side as u32, ..self }
    }

    /// All but this one primitive.
    pub const fn ignoring(self, object: u32, primitive: u32) -> Self {
        Filter { ignored: [object, primitive], ..self }
    }

    /// The sides of a primitive that can be hit.
    #[inline]
    pub(crate) fn sides_of(&self, name: Name, mask: u32) -> u32 {
        if (self.mask & mask == 0) | (name == self.ignored) { 0 } else { self.sides }
    }
}

impl Default for Filter {
    fn default() -> Self {
        Filter::ALL
    }
}
