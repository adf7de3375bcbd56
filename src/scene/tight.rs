//! A second tree for meshes whose boxes are mostly empty, as those of long or slanted triangles are.
//!
//! It has such a triangle in several leaves, each with a box around one piece. It is built once
//! enough rays have come to pay for it.

use super::geometry::Items;
use super::{Body, Geometry, Kind, Scene};
use crate::bvh::Item;
use crate::bvh::pieces::presplit;
use crate::shape::Triangle;
use rayon::prelude::*;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

/// A tree that wastes fewer boxes on a line gains nothing.
const LEAST_WASTE: f32 = 4.0;
/// A shape's build takes about as long as this many needless tests of a box.
const BUILD_COST: f32 = 80.0;
/// The pieces of a triangle that wastes the whole scene's box.
const MOST_PIECES: f32 = 128.0;
/// There are at most half as many more pieces as triangles, and this many.
const SPARE_PIECES: usize = 1 << 14;

#[derive(Default)]
pub(super) struct Tight {
    rays: AtomicUsize,
    geometry: OnceLock<Box<Geometry>>,
}

impl Tight {
    pub fn size_in_bytes(&self) -> usize {
        self.geometry.get().map_or(0, |geometry| geometry.size_in_bytes())
    }
}

impl Scene {
    /// Announces rays on the CPU. `run` does what they are to wait for.
    pub(crate) fn expect_rays(&self, rays: usize, run: impl Fn(&(dyn Fn() + Sync))) {
        for layer in self.layers() {
            if let Body::Shapes(geometry) = &layer.body
                && geometry.kind == Kind::Triangle
            {
                geometry.expect_rays(rays, &run);
            }
        }
    }
}

impl Geometry {
    #[inline]
    pub fn second(&self) -> Option<&Geometry> {
        self.tight.geometry.get().map(|geometry| &**geometry)
    }

    /// A batch waits only for a tree that it pays for alone. Otherwise one more thread builds it, and rays go on with the plain
    /// one meanwhile. A refit would most likely be replaced before that was done.
    fn expect_rays(self: &Arc<Self>, rays: usize, run: impl Fn(&(dyn Fn() + Sync))) {
        if self.layout.waste < LEAST_WASTE || self.layout.waste.is_nan() {
            return;
        }
        let price = (BUILD_COST / self.layout.waste * self.len() as f32) as usize + 1;
        if self.is_refit && rays < price {
            return;
        }
        let before = self.tight.rays.fetch_add(rays.min(price), Ordering::Relaxed);
        if before >= price || before + rays < price {
            return;
        }
        let geometry = self.clone();
        let build = move || drop(geometry.tight.geometry.set(Box::new(geometry.tightened())));
        if rays >= price {
            run(&build);
        } else if let Ok(pool) = rayon::ThreadPoolBuilder::new().num_threads(1).build() {
            pool.spawn(build);
        }
    }

    fn tightened(&self) -> Geometry {
        let triangles = |leaf: usize| {
            let places = (leaf * self.tree.width..).zip(self.ids_in(leaf));
            places.map(|(place, &id)| {
                let triangle = self.at::<Triangle>(place).0;
                (triangle, Item::of_triangle(&triangle, id))
            })
        };
        let in_tree = (0..self.large_leaves().start).into_par_iter().flat_map_iter(triangles);
        // A box in `k` pieces wastes about a `k`th as much, so the best `k` goes with the root of the waste.
        let scale = self.bounds.unit_scale();
        let get_piece_count =
            |item: &Item| MOST_PIECES * (item.wasted_area(scale) / self.bounds.area(scale)).sqrt();
        let mut items = presplit(in_tree, get_piece_count, self.len() / 2 + SPARE_PIECES);
        let in_tree = items.len();
        items.extend(self.large_leaves().flat_map(triangles).map(|(_, item)| item));
        let items = Items { items, in_tree, ids: self.len(), bounds: self.bounds };
        Geometry::of_items(items, self.layout.level, true, |id| self.by_id::<Triangle>(id))
    }
}

#[test]
fn slanted_sticks_get_a_second_tree_from_a_batch_that_pays_for_it_even_after_a_refit() {
    let stick = |id: u32| {
        let start = glam::Vec3::new((id % 40) as f32, (id / 40) as f32, 0.0);
        Triangle::new(start, start + 50.0, start + 50.0 + glam::Vec3::X / 8.0)
    };
    let built = Arc::new(Geometry::build(1600, fearless_simd::Level::new(), true, stick));
    let has_second_after = |geometry: &Arc<Geometry>, rays| {
        geometry.expect_rays(rays, |build| build());
        geometry.second().is_some()
    };
    let refit = Arc::new(built.refit(stick));
    assert!(refit.is_refit && !has_second_after(&built, 1));
    assert!((0..10_000).all(|_| !has_second_after(&refit, 1)));
    assert!(has_second_after(&refit, 10_000) && has_second_after(&built, 10_000));
}
