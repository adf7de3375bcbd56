//! Divides a node's items in two by the binned surface area heuristic.

use super::{Bounds, Item};
use glam::{Mat3A, UVec4, Vec3A, Vec4};
use rayon::prelude::*;

/// 1.5·2²³. Adding it rounds a small number to a whole one, which is then in the low bits.
const WHOLE: f32 = (3 << 22) as f32;
/// In a large node, one small item in this many stands for all of them. It is odd, as meshes repeat in twos.
const SAMPLE_STRIDE: usize = 7;
const SAMPLED_ITEMS: usize = 256;
/// Items that one task sorts into bins.
const BINNING_CHUNK: usize = 1 << 15;

/// The box around some items, and the box around their centres.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    pub bounds: Bounds,
    centres: Bounds,
}

impl Extent {
    pub const EMPTY: Extent = Extent { bounds: Bounds::EMPTY, centres: Bounds::EMPTY };

    pub fn of(items: &[Item]) -> Self {
        items.iter().fold(Self::EMPTY, |extent, item| {
            let bounds = item.bounds();
            extent.union(Extent { bounds, centres: Bounds::of_point(bounds.centre()) })
        })
    }

    #[inline]
    pub fn union(self, other: Self) -> Self {
        Extent {
            bounds: self.bounds.union(other.bounds),
            centres: self.centres.union(other.centres),
        }
    }
}

pub(super) struct Split {
    pub axis: usize,
    pub low_count: usize,
    pub extents: [Extent; 2],
}

/// Moves the items of the low side to the front. Neither side is left empty.
pub(super) fn split(items: &mut [Item], extent: &Extent, leaf_size: usize, use_sah: bool) -> Split {
    let by_area = match items.len() {
        _ if !use_sah => None,
        ..=24 => split_by_area::<8>(items, extent, leaf_size),
        25..=512 => split_by_area::<16>(items, extent, leaf_size),
        _ => split_by_area::<32>(items, extent, leaf_size),
    };
    let (axis, low_count) = by_area.unwrap_or_else(|| split_by_count(items, extent, leaf_size));
    let (low, high) = items.split_at(low_count);
    Split { axis, low_count, extents: [Extent::of(low), Extent::of(high)] }
}

fn split_by_count(items: &mut [Item], extent: &Extent, leaf_size: usize) -> (usize, usize) {
    let axis = extent.centres.half_size().max_position();
    let low_count = items.len().div_ceil(leaf_size) / 2 * leaf_size;
    items.select_nth_unstable_by(low_count, |a, b| {
        a.place_along(axis).total_cmp(&b.place_along(axis))
    });
    (axis, low_count)
}

/// Returns `None` where the centres cannot be told apart.
fn split_by_area<const BINS: usize>(
    items: &mut [Item],
    extent: &Extent,
    leaf_size: usize,
) -> Option<(usize, usize)> {
    let grid = Grid::<BINS>::over(&extent.centres);
    let cut = |sample: Option<Vec3A>| {
        let fill = |items| grid.fill(items, sample);
        let bins = if items.len() > 2 * BINNING_CHUNK {
            items.par_chunks(BINNING_CHUNK).map(fill).reduce_with(Bins::merge)?
        } else {
            fill(items)
        };
        bins.cheapest_cut(extent.bounds.unit_scale(), leaf_size as u32)
    };
    let sample = (items.len() >= SAMPLED_ITEMS)
        .then(|| Vec3A::splat(extent.bounds.half_size().max_element() / 8.0));
    let (axis, first_high_bin) = sample.and_then(|size| cut(Some(size))).or_else(|| cut(None))?;

    // Swapping every item needs no branch, and so beats swapping only the misplaced ones.
    let (mut low_count, plane) = (0, grid.plane(axis, first_high_bin));
    for index in 0..items.len() {
        let is_low = items[index].place_along(axis) < plane;
        let halves: &mut [[Vec4; 2]] = bytemuck::cast_slice_mut(items);
        let ([a, b], [c, d]) = (halves[index], halves[low_count.min(index)]);
        (halves[index][0], halves[index][1]) = (c, d);
        (halves[low_count.min(index)][0], halves[low_count.min(index)][1]) = (a, b);
        low_count += usize::from(is_low);
    }
    (1..items.len()).contains(&low_count).then_some((axis, low_count))
}

/// Maps centres to bins, on all three axes at once.
struct Grid<const BINS: usize> {
    start: Vec3A,
    bins_per_unit: Vec3A,
}

impl<const BINS: usize> Grid<BINS> {
    fn over(centres: &Bounds) -> Self {
        let bins_per_unit = BINS as f32 * 0.5 / centres.half_size();
        Grid {
            start: centres.min,
            bins_per_unit: Vec3A::select(
                bins_per_unit.is_finite_mask(),
                bins_per_unit,
                Vec3A::ZERO,
            ),
        }
    }

    /// [`WHOLE`] plus the bin.
    #[inline]
    fn position(&self, bounds: &Bounds) -> Vec3A {
        let position = (bounds.centre() - self.start) * self.bins_per_unit;
        (position - 0.499).min(Vec3A::splat(BINS as f32 - 1.0)) + WHOLE
    }

    /// Where a bin starts.
    fn plane(&self, axis: usize, bin: usize) -> f32 {
        self.start[axis] + bin as f32 / self.bins_per_unit[axis]
    }

    /// Items with no side longer than `sample` are only sampled.
    fn fill(&self, items: &[Item], sample: Option<Vec3A>) -> Bins<BINS> {
        let mut bins = Bins { bounds: [[Bounds::EMPTY; BINS]; 3], counts: [UVec4::ZERO; BINS] };
        let Some(size) = sample else {
            items.iter().for_each(|item| self.add(&mut bins, item, 1));
            return bins;
        };
        let is_large = |item: &&Item| (item.bounds().max - item.bounds().min).cmpgt(size).any();
        items.iter().filter(is_large).for_each(|item| self.add(&mut bins, item, 1));
        for item in items.iter().step_by(SAMPLE_STRIDE).filter(|item| !is_large(item)) {
            self.add(&mut bins, item, SAMPLE_STRIDE as u32);
        }
        bins
    }

    #[inline(always)]
    fn add(&self, bins: &mut Bins<BINS>, item: &Item, count: u32) {
        let bounds = item.bounds();
        for (axis, position) in self.position(&bounds).to_array().into_iter().enumerate() {
            let bin = position.to_bits() as usize % BINS;
            bins.bounds[axis][bin] = bins.bounds[axis][bin].union(bounds);
            bins.counts[bin][axis] += count;
        }
    }
}

struct Bins<const BINS: usize> {
    bounds: [[Bounds; BINS]; 3],
    /// For each axis.
    counts: [UVec4; BINS],
}

impl<const BINS: usize> Bins<BINS> {
    fn merge(mut self, other: Self) -> Self {
        for axis in 0..3 {
            for bin in 0..BINS {
                self.bounds[axis][bin] = self.bounds[axis][bin].union(other.bounds[axis][bin]);
                self.counts[bin][axis] += other.counts[bin][axis];
            }
        }
        self
    }

    /// The axis, and the first bin of the high side, that give the least area times leaves.
    fn cheapest_cut(&self, scale: f32, leaf_size: u32) -> Option<(usize, usize)> {
        debug_assert!(leaf_size.is_power_of_two());
        let (mut high_costs, mut side) = ([Vec3A::ZERO; BINS], Side::EMPTY);
        for bin in (1..BINS).rev() {
            side.add(self, bin);
            high_costs[bin] = side.costs(scale, leaf_size);
        }
        let (mut least_costs, mut cuts, mut side) = (Vec3A::INFINITY, Vec3A::ZERO, Side::EMPTY);
        for (bin, high_costs) in high_costs.iter().enumerate().skip(1) {
            side.add(self, bin - 1);
            let costs = side.costs(scale, leaf_size) + high_costs;
            let is_less = costs.cmplt(least_costs);
            least_costs = Vec3A::select(is_less, costs, least_costs);
            cuts = Vec3A::select(is_less, Vec3A::splat(bin as f32), cuts);
        }
        let axis = least_costs.min_position();
        (least_costs[axis] < f32::INFINITY).then_some((axis, cuts[axis] as usize))
    }
}

/// The bins on one side of a cut, for each axis.
struct Side {
    bounds: [Bounds; 3],
    counts: UVec4,
}

impl Side {
    const EMPTY: Side = Side { bounds: [Bounds::EMPTY; 3], counts: UVec4::ZERO };

    #[inline(always)]
    fn add<const BINS: usize>(&mut self, bins: &Bins<BINS>, bin: usize) {
        for axis in 0..3 {
            self.bounds[axis] = self.bounds[axis].union(bins.bounds[axis][bin]);
        }
        self.counts += bins.counts[bin];
    }

    /// An empty side has an infinite area and no leaves: its cost is NaN, and never the least.
    #[inline(always)]
    fn costs(&self, scale: f32, leaf_size: u32) -> Vec3A {
        let size = |axis: usize| (self.bounds[axis].max - self.bounds[axis].min) * scale;
        let sizes = Mat3A::from_cols(size(0), size(1), size(2)).transpose();
        let (x, y, z) = (sizes.x_axis, sizes.y_axis, sizes.z_axis);
        let leaves: Vec4 =
            ((self.counts + (leaf_size - 1)) >> leaf_size.trailing_zeros()).as_ivec4().as_vec4();
        (x * (y + z) + y * z) * Vec3A::from_vec4(leaves)
    }
}
