//! A grid in a scene's own coordinates.

use super::Grid;
use crate::bvh::MAX_WIDTH;
use crate::error::{Error, Flaw, Result};
use crate::kernel::{Site, Zone};
use crate::number::{Scalar, decide};
use crate::shape::{Aabb, Sphere};
use glam::{DVec3, UVec3, Vec3};
use std::cmp::Ordering;

/// The voxels from `start` up to `end`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Block {
    pub start: UVec3,
    pub end: UVec3,
}

impl Block {
    #[inline]
    pub fn of(voxel: UVec3) -> Block {
        Block { start: voxel, end: voxel + 1 }
    }

    #[inline]
    pub fn size(&self) -> UVec3 {
        self.end - self.start
    }

    /// Across its longest side.
    #[inline]
    pub fn halves(&self) -> Option<[Block; 2]> {
        let (axis, [mut low, mut high]) = (self.size().max_position(), [*self; 2]);
        low.end[axis] = self.start[axis] + self.size()[axis] / 2;
        high.start[axis] = low.end[axis];
        (self.size()[axis] > 1).then_some([low, high])
    }
}

pub(crate) struct Planes {
    origin: Vec3,
    pub cell: f32,
    /// The index of its first voxel in the whole grid.
    first: UVec3,
    pub size: UVec3,
    /// For each axis and each plane, the nearest `f32` that is not above it, and not below. A vector's worth follows.
    pub below: [Vec<f32>; 3],
    pub above: [Vec<f32>; 3],
}

impl Planes {
    pub fn new(grid: &Grid, scene_origin: DVec3) -> Result<Planes> {
        fn compare<N: Scalar>(origin: f32, step: f32, cell: f32, rounded: f32) -> Option<Ordering> {
            N::difference(origin, rounded).plus_product(&N::of(step), &N::of(cell)).sign()
        }
        let mut planes = Planes {
            origin: (grid.whole_origin() - scene_origin).as_vec3(),
            cell: grid.cell(),
            first: UVec3::X * grid.layers.start,
            size: grid.size().into(),
            below: Default::default(),
            above: Default::default(),
        };
        let ends = [UVec3::ZERO, planes.size].map(|corner| planes.site(corner.as_vec3()).widened());
        if ends.iter().any(|corner| corner.abs().max_element() >= f32::MAX.into()) {
            return Err(Error::Setting(Flaw::OutOfRange("grid")));
        }
        for axis in 0..3 {
            for index in 0..=planes.size[axis] + MAX_WIDTH as u32 {
                let site = planes.site(Vec3::splat(index.min(planes.size[axis]) as f32));
                let rounded = site.widened()[axis] as f32;
                let side = decide!(compare(site.base[axis], site.steps[axis], site.step, rounded));
                planes.below[axis].push(if side.is_lt() { rounded.next_down() } else { rounded });
                planes.above[axis].push(if side.is_gt() { rounded.next_up() } else { rounded });
            }
        }
        Ok(planes)
    }

    #[inline]
    fn site(&self, steps: Vec3) -> Site {
        Site { base: self.origin, steps: steps + self.first.as_vec3(), step: self.cell }
    }

    /// A voxel's centre, and a ball around that with room for a few roundings more.
    #[inline]
    pub fn centre(&self, voxel: UVec3) -> (Site, Sphere) {
        let site = self.site(voxel.as_vec3() + 0.5);
        let point = site.widened().as_vec3();
        (
            site,
            Sphere::new(
                point,
                point.abs().max_element() * (2.0 * f32::EPSILON) + f32::from_bits(2),
            ),
        )
    }

    pub fn zone(&self, block: &Block) -> Zone {
        let [low, high] = [block.start, block.end].map(|corner| self.site(corner.as_vec3()));
        Zone::Box { low, high, motion: Vec3::ZERO }
    }

    /// The smallest box of `f32` around a block.
    #[inline]
    pub fn outer(&self, block: &Block) -> Aabb {
        Aabb::new(corner(&self.below, block.start), corner(&self.above, block.end))
    }

    /// The largest within it, which may be empty.
    #[inline]
    pub fn inner(&self, block: &Block) -> Aabb {
        Aabb::new(corner(&self.above, block.start), corner(&self.below, block.end))
    }
}

#[inline]
fn corner([x, y, z]: &[Vec<f32>; 3], at: UVec3) -> Vec3 {
    Vec3::new(x[at.x as usize], y[at.y as usize], z[at.z as usize])
}
