use crate::kernel::Crossing;
use crate::shape::Path;

/// A place where a ray meets a surface, or [`Hit::MISS`].
///
/// [`Scene::surface`](crate::Scene::surface) gives its point and normal.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Hit {
    /// The ray's parameter. It lies in the ray's range, and is infinite for a miss.
    pub t: f32,
    /// On a triangle, the weight of corner `b`. On a sphere, the angle φ from +x towards +y, over 2π.
    /// On other shapes, zero.
    pub u: f32,
    /// On a triangle, the weight of corner `c`; corner `a` has `1 − u − v`, never negative. On a
    /// sphere, the angle θ from +z, over π. On other shapes, zero.
    pub v: f32,
    /// The object's id.
    pub object: u32,
    /// The position of the triangle or shape in its object.
    pub primitive: u32,
    /// Whether the ray enters a sphere or box, or runs against a normal. A triangle's is
    /// `(b − a) × (c − a)` in its mesh's own space.
    pub front: bool,
}

impl Hit {
    /// The answer for a ray that meets nothing.
    pub const MISS: Hit = Hit {
        t: f32::INFINITY,
        u: 0.0,
        v: 0.0,
        object: u32::MAX,
        primitive: u32::MAX,
        front: false,
    };

    /// Whether the ray met something.
    #[inline]
    pub fn is_hit(&self) -> bool {
        self.object != u32::MAX
    }

    /// The object and the primitive. The lower wins a tie.
    #[inline]
    pub(crate) fn name(&self) -> Name {
        [self.object, self.primitive]
    }

    #[inline(always)]
    pub(crate) fn new(path: &Path, name: Name, crossing: &Crossing, is_sphere: bool) -> Hit {
        let [u, v] = [crossing.u as f32, crossing.v as f32];
        let [u, v] = if is_sphere { [u, v] } else { round_into_triangle(u, v) };
        let [object, primitive] = name;
        Hit { t: path.round_into_range(crossing.t), u, v, object, primitive, front: crossing.front }
    }
}

/// An object and one of its primitives.
pub(crate) type Name = [u32; 2];

/// Rounding may push the weights' sum past 1. Then the larger is at least ½, and 1 minus it is exact.
#[inline(always)]
fn round_into_triangle(u: f32, v: f32) -> [f32; 2] {
    let (u, v) = (u.abs().min(1.0), v.abs().min(1.0));
    let cap = (1.0 - u.max(v)).max(0.0);
    std::hint::select_unpredictable(u > v, [u, v.min(cap)], [u.min(cap), v])
}

impl Default for Hit {
    fn default() -> Self {
        Hit::MISS
    }
}
