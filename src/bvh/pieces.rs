//! Cuts a triangle's box into smaller ones that still cover it, and that lie closer around it.
//!
//! It follows Karras and Aila, "Fast Parallel Construction of High-Quality Bounding Volume
//! Hierarchies" (2013): more pieces where more of the box is empty, and with cuts on a grid that neighbours share.

use super::{Bounds, Item};
use crate::shape::Triangle;
use glam::Vec3A;
use rayon::prelude::*;

/// Splits each triangle into up to `get_piece_count` items, or into proportionally fewer, so that about `max_extra_count` are
/// added at most. Each triangle's items are adjacent.
pub(crate) fn presplit(
    triangles: impl ParallelIterator<Item = (Triangle, Item)> + Clone,
    get_piece_count: impl Fn(&Item) -> f32 + Sync,
    max_extra_count: usize,
) -> Vec<Item> {
    let counts: Vec<f32> = triangles.clone().map(|(_, item)| get_piece_count(&item)).collect();
    let count_extra = |rate: f32| -> usize {
        counts.par_iter().map(|count| ((count * rate) as usize).saturating_sub(1)).sum()
    };
    let rates = std::iter::successors(Some(1.0), |rate| Some(rate * 0.8));
    let rate = rates.take(64).find(|&rate| count_extra(rate) <= max_extra_count);
    let add_pieces = |mut items, (triangle, item)| {
        cut(&triangle, item, (get_piece_count(&item) * rate.unwrap_or(0.0)) as u32, &mut items);
        items
    };
    triangles.fold(Vec::new, add_pieces).collect::<Vec<_>>().concat()
}

/// Appends up to `count` items, whose boxes cover what the triangle has within `item`'s.
fn cut(triangle: &Triangle, item: Item, count: u32, pieces: &mut Vec<Item>) {
    let whole = item.bounds();
    let Some((axis, plane)) = grid_plane(&whole).filter(|_| count > 1) else {
        return pieces.push(item);
    };
    let halves = sides(triangle, axis, plane)
        .map(|side| Bounds { min: side.min.max(whole.min), max: side.max.min(whole.max) });
    let [low, high] = halves.map(|half| half.half_size().max_element().max(0.0));
    let low_count = ((count as f32 * low / (low + high)).round() as u32).clamp(1, count - 1);
    for (half, count) in halves.into_iter().zip([low_count, count - low_count]) {
        if half.min.cmple(half.max).all() {
            cut(triangle, item.with_bounds(half), count, pieces);
        }
    }
}

/// Across the longest side, at a multiple of a power of two that is about as long.
fn grid_plane(bounds: &Bounds) -> Option<(usize, f32)> {
    let axis = bounds.half_size().max_position();
    let cell = f32::from_bits(bounds.half_size()[axis].to_bits() & f32::INFINITY.to_bits());
    let nearest = |cell: f32| (bounds.centre()[axis] / cell).round() * cell;
    let is_inside = |plane: &f32| bounds.min[axis] < *plane && *plane < bounds.max[axis];
    [2.0 * cell, cell].into_iter().map(nearest).find(is_inside).map(|plane| (axis, plane))
}

/// Boxes around the parts of a triangle below and above a plane.
///
/// Their corners are the triangle's, and where its edges cross. That is `a + s·(b − a)`, whose second term has six roundings
/// and is at most twice the larger end. With the sum's it errs by 13·2⁻⁵³ of that end, which 2⁻⁴⁸ covers.
fn sides(triangle: &Triangle, axis: usize, plane: f32) -> [Bounds; 2] {
    let (corners, mut sides) = (triangle.corners().map(Vec3A::from), [Bounds::EMPTY; 2]);
    for (from, to) in [(0, 1), (1, 2), (2, 0)].map(|(from, to)| (corners[from], corners[to])) {
        let side = usize::from(from[axis] > plane);
        sides[side] = sides[side].union(Bounds::of_point(from));
        if (from[axis] > plane) != (to[axis] > plane) {
            let [a, b] = [from, to].map(|end| end.as_dvec3());
            let point = a + (f64::from(plane) - a[axis]) / (b[axis] - a[axis]) * (b - a);
            let slack = a.abs().max(b.abs()) / (1u64 << 48) as f64;
            let mut crossing = Bounds::around([point - slack, point + slack]);
            (crossing.min[axis], crossing.max[axis]) = (plane, plane);
            sides = sides.map(|side| side.union(crossing));
        }
    }
    sides
}

#[test]
fn pieces_cover_every_lattice_point_of_a_triangle_at_any_scale() {
    let rng = &mut fastrand::Rng::with_seed(1);
    for scale in [-140, -126, -60, 0, 90].map(|power| 2f64.powi(power) as f32) {
        for _ in 0..200 {
            let corners =
                [(); 3].map(|()| glam::Vec3::from([(); 3].map(|()| rng.i32(-99..99) as f32)));
            let [a, b, c] = corners.map(|corner| corner * 16.0 * scale);
            let (triangle, count, mut pieces) =
                (Triangle::new(a, b, c), rng.u32(1..60), Vec::new());
            cut(&triangle, Item::of_triangle(&triangle, 0), count, &mut pieces);
            // No grid is as fine as a subnormal triangle.
            let least = if scale.is_normal() { count.min(2) } else { 1 };
            assert!((least..=count).contains(&(pieces.len() as u32)));
            for (u, v) in (0..=16).flat_map(|u| (0..=16 - u).map(move |v| (u as f32, v as f32))) {
                let point =
                    Vec3A::from(corners[0] * (16.0 - u - v) + corners[1] * u + corners[2] * v)
                        * scale;
                let holds = |Bounds { min, max }| (min.cmple(point) & point.cmple(max)).all();
                assert!(pieces.iter().map(Item::bounds).any(holds), "{point} of {triangle:?}");
            }
        }
    }
}
