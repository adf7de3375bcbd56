//! The order in which a task answers its queries. Neighbours in space then find each other's nodes in the cache.

use crate::scene::Scene;
use crate::shape::fields;
use glam::Vec3;

/// Fewer queries than this share too little.
const MIN_SORTED: usize = 2048;
/// A scene of fewer shapes stays in the cache anyway.
const MIN_SHAPES: usize = 10_000;
/// Along each axis.
const MAX_CELL_BITS: u32 = 5;

pub(super) fn gains_from_order(scene: &Scene, queries: usize) -> bool {
    queries >= MIN_SORTED && scene.stored_count() >= MIN_SHAPES
}

/// The positions of items that start with a point, along a Z-curve through the scene's box.
pub(super) fn by_place<T: bytemuck::Pod>(scene: &Scene, items: &[T]) -> Vec<u32> {
    let (aabb, bits) = (
        scene.bounds().unwrap_or(bytemuck::Zeroable::zeroed()),
        MAX_CELL_BITS.min(items.len().ilog2() / 3),
    );
    let (scale, last) =
        ((1 << bits) as f32 / (aabb.max - aabb.min), glam::UVec3::splat((1 << bits) - 1));
    let spread: [u16; 1 << MAX_CELL_BITS] = std::array::from_fn(|cell| {
        (0..MAX_CELL_BITS).map(|bit| (cell as u16 >> bit & 1) << (3 * bit)).sum()
    });
    let key = |item: &T| {
        let cell = ((Vec3::from_slice(fields(item)) - aabb.min) * scale).as_uvec3().min(last);
        spread[cell.x as usize] << 2 | spread[cell.y as usize] << 1 | spread[cell.z as usize]
    };
    let (keys, mut starts): (Vec<_>, _) =
        (items.iter().map(key).collect(), vec![0u32; 1 << (3 * bits)]);
    keys.iter().for_each(|&key| starts[key as usize] += 1);
    starts.iter_mut().fold(0, |sum, start| sum + std::mem::replace(start, sum));
    let mut order = vec![0; items.len()];
    for (position, key) in (0..).zip(keys) {
        order[starts[key as usize] as usize] = position;
        starts[key as usize] += 1;
    }
    order
}
