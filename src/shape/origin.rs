//! The automatic choice of a scene's origin.

use glam::DVec3;

/// Geometry further than this many diagonals from zero is moved.
const FAR: f64 = 8.0;

/// The origin for these `f64` points: zero if they lie near it, else their box's centre, rounded to
/// a multiple of the largest power of two within the diagonal, so that grids stay grids.
pub(crate) fn origin_for(points: impl Iterator<Item = DVec3>) -> DVec3 {
    let Some([min, max]) = extent_of(points) else { return DVec3::ZERO };
    let (centre, diagonal) = (min * 0.5 + max * 0.5, min.distance(max));
    if centre.is_finite() && centre.length() > FAR * diagonal {
        let step = f64::from_bits(diagonal.to_bits() & f64::INFINITY.to_bits());
        let rounded = (centre / step).round() * step + 0.0;
        // A single point has no diagonal to round by.
        if rounded.is_finite() { rounded } else { centre }
    } else {
        DVec3::ZERO
    }
}

/// The corners of the box around some points.
#[inline]
pub(crate) fn extent_of(points: impl Iterator<Item = DVec3>) -> Option<[DVec3; 2]> {
    points.map(|point| [point; 2]).reduce(|[min, max], [point, _]| [min.min(point), max.max(point)])
}
