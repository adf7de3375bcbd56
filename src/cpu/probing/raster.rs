//! Sets the surface voxels of a slab, shape by shape, with a voxel in each lane.

use super::leaf::{Leaf, Shapes, Source};
use super::{Class, Prober, Search};
use crate::bvh::MAX_WIDTH;
use crate::cpu::lanes::ones;
use crate::cpu::lanes::{lane_numbers, load, permute_floats, store};
use crate::kernel::touch::{Boxes, boxes_meet};
use crate::kernel::{Figure, triangle_box};
use crate::number::{ROUNDOFF, Triple};
use crate::scene::{Filter, Name};
use crate::shape::Aabb;
use crate::voxel::{Block, Planes, Slab};
use fearless_simd::prelude::*;
use glam::{DVec3, UVec3, Vec3};

/// A block of more voxels than this is tested as a whole, and then halved.
const BLOCK_VOXELS: u32 = 64;

struct Raster<'a, 'b> {
    planes: &'a Planes,
    slab: &'a mut Slab<'b>,
    whole: Block,
    outer: Aabb,
    blocks: Vec<Block>,
    unsure: usize,
}

impl Raster<'_, '_> {
    /// Boxes of `f32` settle most ties more quickly than the voxel's own corners.
    fn meets(&self, block: &Block, figure: &Figure) -> bool {
        match figure {
            Figure::Triangle(triangle)
                if triangle_box::overlaps(triangle, &self.planes.inner(block)) =>
            {
                true
            }
            Figure::Triangle(triangle)
                if !triangle_box::overlaps(triangle, &self.planes.outer(block)) =>
            {
                false
            }
            _ => self.planes.zone(block).meets(figure, true),
        }
    }

    fn fill_exactly(&mut self, block: Block, figure: &Figure) {
        if self.meets(&block, figure) {
            match block.halves() {
                Some(halves) => halves.into_iter().for_each(|half| self.fill_exactly(half, figure)),
                None => self.slab.set(block.start.into()),
            }
        }
    }

    #[cold]
    fn settle(&mut self, voxel: UVec3, source: &Source, lane: usize) {
        if let Some((_, figure)) = source.get(lane).filter(|_| !self.slab.get(voxel.into())) {
            self.unsure += 1;
            self.fill_exactly(Block::of(voxel), &figure);
        }
    }

    /// `shape` is the one in a lane of the source, in every lane.
    #[inline(always)]
    fn fill<S: Simd>(&mut self, simd: S, shape: &Shapes<S>, source: &Source, lane: usize) {
        while let Some(block) = self.blocks.pop() {
            let (size, width) = (block.size(), S::u32s::LEN as u32);
            let is_small = size.max_element() <= width && size.element_product() <= BLOCK_VOXELS;
            for first in
                (0..if is_small { size.element_product() } else { 1 }).step_by(width as usize)
            {
                let (mut offsets, mut wanted) =
                    ([[0; MAX_WIDTH]; 3], S::mask32s::splat(simd, true));
                let Aabb { min, max } = self.planes.outer(&block);
                let (mut outer, mut inner) =
                    ([Triple::splat(simd, min), Triple::splat(simd, max)], None);
                if is_small {
                    // These quotients are exact below 2¹⁶ / 16.
                    let index = lane_numbers(simd) + first;
                    let row = (index * 65_536u32.div_ceil(size.z)) >> 16;
                    let layer = (row * 65_536u32.div_ceil(size.y)) >> 16;
                    let (places, inner) =
                        ([layer, row - layer * size.y, index - row * size.z], inner.insert(outer));
                    for axis in 0..3 {
                        let (start, place) = (block.start[axis] as usize, places[axis]);
                        let (below, above) = (&self.planes.below[axis], &self.planes.above[axis]);
                        outer[0].0[axis] = permute_floats::<S>(load(simd, below, start), place);
                        outer[1].0[axis] = permute_floats::<S>(load(simd, above, start + 1), place);
                        inner[0].0[axis] = permute_floats::<S>(load(simd, above, start), place);
                        inner[1].0[axis] = permute_floats::<S>(load(simd, below, start + 1), place);
                        store(place, &mut offsets[axis], 0);
                    }
                    wanted = index.simd_lt(size.element_product());
                }
                let touches = shape.touch_between(simd, outer, inner, wanted, true);
                if !is_small {
                    // Beside a huge shape, `f32` may be unsure of far more than its surface.
                    let meets = touches.yes.test(0)
                        || !touches.no.test(0)
                            && source
                                .get(lane)
                                .is_some_and(|(_, figure)| self.meets(&block, &figure));
                    self.blocks.extend(block.halves().filter(|_| meets).into_iter().flatten());
                    continue;
                }
                let proved = touches.yes.to_bitmask();
                for at in ones((wanted & !touches.no).to_bitmask()) {
                    let voxel =
                        block.start + UVec3::new(offsets[0][at], offsets[1][at], offsets[2][at]);
                    if proved >> at & 1 != 0 {
                        self.slab.set(voxel.into())
                    } else {
                        self.settle(voxel, source, lane)
                    }
                }
            }
        }
    }
}

impl Search for Raster<'_, '_> {
    const IS_ORDERED: bool = false;

    fn extent(&self) -> f32 {
        self.outer.largest_coordinate()
    }

    fn wide_key(&self, _: Class, [low, high]: [DVec3; 2]) -> Option<f64> {
        (low.cmple(self.outer.max.into()) & high.cmpge(self.outer.min.into())).all().then_some(0.0)
    }

    fn consider(&mut self, _: Name, figure: &Figure) {
        self.unsure += 1;
        self.fill_exactly(self.whole, figure);
    }

    #[inline(always)]
    fn keys<S: Simd>(&self, simd: S, _: Class, boxes: Boxes<S>) -> (S::mask32s, S::f32s) {
        let ours = [Triple::splat(simd, self.outer.min), Triple::splat(simd, self.outer.max)];
        (boxes_meet(ours, boxes), boxes[0].0[0])
    }

    #[inline(always)]
    fn examine<S: Simd>(&mut self, simd: S, leaf: &Leaf<S>) -> bool {
        let (boxes, planes) = (leaf.shapes.boxes(simd), self.planes);
        let (mut ends, mut is_single) = ([[[0.0; MAX_WIDTH]; 3]; 2], leaf.present);
        for axis in 0..3 {
            // The first plane is within a step of `f32` of the true one, and an index has 3 roundings.
            let (first, size) = (planes.below[axis][0], planes.size[axis] as f32);
            let margin =
                (planes.above[axis][0] - first) / planes.cell + (size + 2.0) * (8.0 * ROUNDOFF);
            let low = ((boxes[0].0[axis] - first) / planes.cell - margin).floor();
            let high = ((boxes[1].0[axis] - first) / planes.cell + margin).floor();
            is_single &= low.simd_eq(high) & low.simd_ge(0.0) & low.simd_lt(size);
            store(low, &mut ends[0][axis], 0);
            store(high + 1.0, &mut ends[1][axis], 0);
        }
        let singles = is_single.to_bitmask();
        for lane in leaf.lanes(self.keys(simd, None, boxes).0) {
            let ([x, y, z], [p, q, r]) = (&ends[0], &ends[1]);
            let start = Vec3::new(x[lane], y[lane], z[lane]).as_uvec3().max(self.whole.start);
            let end = Vec3::new(p[lane], q[lane], r[lane]).as_uvec3().min(self.whole.end);
            if start.cmpge(end).any() || leaf.source.name(lane).is_none() {
                continue;
            }
            if singles >> lane & 1 != 0 {
                self.slab.set(start.into());
                continue;
            }
            let mut shape = leaf.shapes;
            for field in &mut shape.fields {
                *field = permute_floats::<S>(*field, S::u32s::splat(simd, lane as u32));
            }
            self.blocks.push(Block { start, end });
            self.fill(simd, &shape, &leaf.source, lane);
        }
        false
    }
}

impl Prober<'_> {
    /// Returns how many tests needed the reference.
    pub fn rasterize(&mut self, planes: &Planes, slab: &mut Slab, filter: &Filter) -> usize {
        let whole =
            Block { start: UVec3::X * slab.layers.start, end: planes.size.with_x(slab.layers.end) };
        let mut raster = Raster {
            planes,
            slab,
            whole,
            outer: planes.outer(&whole),
            blocks: Vec::new(),
            unsure: 0,
        };
        self.run(filter, &mut raster);
        raster.unsure
    }
}
