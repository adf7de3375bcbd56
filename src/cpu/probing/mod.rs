//! Points and boxes against a scene, one at a time, with a vector across each node and leaf.
//!
//! Each question is a [`Search`]. Its vector half rules out what it can, and hands the rest to its scalar half,
//! which decides exactly. The reference walks the same trees in `f64` with the scalar half alone.

mod descent;
mod inside;
mod leaf;
mod nearest;
mod raster;
mod reference;
mod sweep;
mod touch;
mod winding;

pub(crate) use sweep::SweepSearch;
pub(crate) use touch::Region;

use crate::kernel::Figure;
use crate::kernel::touch::Boxes;
use crate::number::dispatch;
use crate::scene::{Body, Filter, Kind, Name, Scene};
use descent::{Descent, Frame};
use fearless_simd::prelude::*;
use glam::DVec3;
use leaf::Leaf;

/// The vector half's error bounds hold for coordinates up to this. It is slow in a scene below its inverse.
const RANGE: f32 = (1u64 << 38) as f32;

/// What boxes hold: shapes of a kind, or with `None` instances.
type Class = Option<Kind>;

trait Search {
    /// Whether low keys should come first.
    const IS_ORDERED: bool;

    /// Its own largest coordinate.
    fn extent(&self) -> f32;
    /// For the reference: a box's key, unless nothing in it can matter any more.
    fn wide_key(&self, class: Class, aabb: [DVec3; 2]) -> Option<f64>;
    fn consider(&mut self, name: Name, figure: &Figure);

    fn is_done(&self) -> bool {
        false
    }

    /// Keys above this no longer matter.
    #[inline(always)]
    fn limit(&self) -> f32 {
        f32::MAX
    }

    /// The boxes that may matter, and their keys, which are not negative.
    fn keys<S: Simd>(&self, simd: S, class: Class, boxes: Boxes<S>) -> (S::mask32s, S::f32s);
    /// Returns whether it has needed the reference.
    fn examine<S: Simd>(&mut self, simd: S, leaf: &Leaf<S>) -> bool;
}

/// Puts questions to one scene on one thread.
pub(crate) struct Prober<'a> {
    scene: &'a Scene,
    is_reference: bool,
    /// Whether the scene is within the range of the vector half.
    is_ordinary: bool,
    /// For the tree of instances, and for that of shapes.
    descents: [Descent; 2],
    /// Scratch space: objects with their winding numbers, and links.
    windings: Vec<(u32, i32)>,
    links: Vec<u32>,
    /// How many questions have needed the reference.
    pub unsure: usize,
}

impl<'a> Prober<'a> {
    pub fn new(scene: &'a Scene, is_reference: bool) -> Self {
        let extent = scene.bounds().map_or(1.0, |aabb| aabb.largest_coordinate());
        let (is_ordinary, descents) = ((1.0 / RANGE..=RANGE).contains(&extent), Default::default());
        Prober {
            scene,
            is_reference,
            is_ordinary,
            descents,
            windings: Vec::new(),
            links: Vec::new(),
            unsure: 0,
        }
    }

    pub fn scene(&self) -> &'a Scene {
        self.scene
    }

    fn run<Q: Search>(&mut self, filter: &Filter, search: &mut Q) {
        if self.is_reference || !self.is_ordinary || search.extent() > RANGE {
            self.unsure += 1;
            return reference::walk(self.scene, filter, search);
        }
        self.unsure +=
            usize::from(dispatch!(self.scene.level(), simd => self.walk(simd, filter, search)));
    }

    #[inline(always)]
    fn walk<S: Simd, Q: Search>(&mut self, simd: S, filter: &Filter, search: &mut Q) -> bool {
        let ([upper, lower], mut is_unsure) = (&mut self.descents, false);
        for layer in self.scene.layers() {
            let mut whole = match &layer.body {
                Body::Shapes(geometry) => Some(&**geometry),
                Body::Instances(_) => None,
            };
            upper.restart();
            loop {
                let (geometry, instance, frame) = match (&layer.body, whole.take()) {
                    (_, Some(geometry)) => (geometry, None, None),
                    (Body::Instances(all), _) => {
                        let Some(member) = upper.next_leaf(simd, &all.tree, None, None, search)
                        else {
                            break;
                        };
                        if layer.mask(member) & filter.mask == 0 {
                            continue;
                        }
                        let geometry = &all.model(member).0.geometry;
                        let Some(frame) = Frame::new(&all.placements[member], geometry.extent())
                        else {
                            reference::walk_instance(layer, all, member, filter, search);
                            is_unsure = true;
                            continue;
                        };
                        (geometry, Some(member), Some(frame))
                    }
                    _ => break,
                };
                let (class, mut large) = (Some(geometry.kind), geometry.large_leaves());
                lower.restart();
                while !search.is_done() {
                    let next = match large.next() {
                        None => {
                            lower.next_leaf(simd, &geometry.tree, class, frame.as_ref(), search)
                        }
                        large => large,
                    };
                    let Some(index) = next else { break };
                    let source = leaf::Source { layer, geometry, instance, filter, index };
                    is_unsure |= search.examine(simd, &Leaf::load(simd, source, frame.as_ref()));
                }
                if search.is_done() {
                    return is_unsure;
                }
            }
        }
        is_unsure
    }
}
