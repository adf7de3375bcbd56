//! What a filter's choice of sides makes of a vector of crossings.

use crate::number::{Mask, Truth};
use crate::scene::Side;
use fearless_simd::prelude::*;

/// Where these sets of sides hold the front, and where the back.
#[inline(always)]
pub(super) fn masks_of_sides<S: Simd>(sides: S::u32s) -> [S::mask32s; 2] {
    [(sides & Side::Front as u32).simd_ne(0), (sides & Side::Back as u32).simd_ne(0)]
}

/// Whether a flat shape is hit on a wanted side. `is_front` holds where the line is proved to pass.
#[inline(always)]
pub(super) fn on_sides<M: Mask>(
    is_hit: Truth<M>,
    passes: M,
    is_front: M,
    [front, back]: [M; 2],
) -> Truth<M> {
    let is_wanted = is_front & front | !is_front & back;
    Truth { yes: is_hit.yes & is_wanted, no: is_hit.no | passes & !is_wanted | !(front | back) }
}
