use crate::shape::HalfSpace;
use bytemuck::{Pod, Zeroable};

/// A frustum as the fast paths take it. Twin of `View` in `shaders/cull/body.wgsl`.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct View {
    /// With unit normals. Each coefficient has one rounding to `f32`, and a few to `f64`.
    pub planes: [[f32; 4]; 6],
    pub is_tight: u32,
    padding: [u32; 3],
}

impl View {
    /// The fast paths prove nothing about an object whose coordinates add up to this or more,
    pub const MAX_SIZE: f32 = (1u64 << 60) as f32;
    /// so a plane that is further away than this may as well be here.
    const MAX_OFFSET: f64 = 16.0 * Self::MAX_SIZE as f64;

    /// A copy that the compiler knows not to be tight.
    #[inline(always)]
    pub fn loose(&self) -> View {
        View { is_tight: 0, ..*self }
    }

    pub(super) fn of(sides: &[Option<HalfSpace>; 6]) -> View {
        let rounded = |side: HalfSpace| {
            side.normalized()
                .to_array()
                .map(|value| value.clamp(-Self::MAX_OFFSET, Self::MAX_OFFSET) as f32)
        };
        let absent = [0.0, 0.0, 0.0, Self::MAX_OFFSET as f32];
        View { planes: sides.map(|side| side.map_or(absent, rounded)), ..View::zeroed() }
    }
}
