//! The nearest point. Lower bounds in `f32` pick the shapes that are measured in `f64`.

use super::descent::Ranking;
use super::leaf::Leaf;
use super::{Class, Prober, Search};
use crate::kernel::touch::Boxes;
use crate::kernel::{Figure, Zone};
use crate::number::{ROUNDOFF, Triple, nearest_finite};
use crate::scene::{Filter, Name, Nearest};
use fearless_simd::prelude::*;
use glam::{DVec3, Vec3};

/// What is no nearer than this share of the best so far is passed over. So are ties.
const WORTHWHILE: f64 = 1.0 - 1e-5;
/// What a distance in `f64` may err by, as a share of itself plus the shape's size.
const WIDE_ERROR: f64 = 1.0 / (1 << 22) as f64;

struct NearestSearch {
    point: Vec3,
    /// The greatest distance, which may be infinite.
    reach: f32,
    /// The way to the best point so far.
    best: Option<(Name, DVec3)>,
    /// The squared distances that still matter.
    limit: f64,
}

impl NearestSearch {
    #[inline]
    fn new(point: Vec3, reach: f32) -> Self {
        // A key has up to 6 roundings.
        let limit = f64::from(reach).powi(2) * (1.0 + 8.0 * f64::from(ROUNDOFF));
        NearestSearch { point, reach, best: None, limit }
    }

    /// Takes a shape if it is the nearest so far. Whether it is within reach is decided exactly.
    fn offer(&mut self, name: Name, figure: &Figure) {
        let (way, reach) = (figure.way_from(self.point), f64::from(self.reach));
        let square = way.length_squared();
        if self.best.is_some_and(|(_, best)| best.length_squared() <= square) {
            return;
        }
        if reach.is_finite() {
            let (distance, ball) =
                (square.sqrt(), Zone::Ball { centre: self.point.into(), radius: self.reach });
            let is_clear =
                (distance - reach).abs() > WIDE_ERROR * (distance + figure.size(self.point));
            if if is_clear { distance > reach } else { !ball.meets(figure, true) } {
                return;
            }
        }
        (self.best, self.limit) = (Some((name, way)), square * WORTHWHILE * WORTHWHILE);
    }

    #[inline]
    fn answer(&self, origin: DVec3) -> Nearest {
        self.best.map_or(Nearest::NONE, |([object, primitive], way)| Nearest {
            distance: nearest_finite(way.length()).min(self.reach),
            point: self.point.as_dvec3() + way + origin,
            object,
            primitive,
        })
    }
}

impl Search for NearestSearch {
    const IS_ORDERED: bool = true;

    #[inline]
    fn extent(&self) -> f32 {
        self.point.abs().max_element()
    }

    fn wide_key(&self, _: Class, [low, high]: [DVec3; 2]) -> Option<f64> {
        let gaps = (low - self.point.as_dvec3()).max(self.point.as_dvec3() - high).max(DVec3::ZERO);
        Some(gaps.length_squared()).filter(|&square| square <= self.limit)
    }

    #[inline]
    fn consider(&mut self, name: Name, figure: &Figure) {
        self.offer(name, figure);
    }

    #[inline(always)]
    fn is_done(&self) -> bool {
        self.limit == 0.0 && self.best.is_some()
    }

    #[inline(always)]
    fn limit(&self) -> f32 {
        self.limit as f32 + f32::MIN_POSITIVE
    }

    #[inline(always)]
    fn keys<S: Simd>(&self, simd: S, _: Class, [low, high]: Boxes<S>) -> (S::mask32s, S::f32s) {
        let point = Triple::splat(simd, self.point);
        let gaps = (low - point).max(point - high).positive();
        (S::mask32s::splat(simd, true), gaps.dot(gaps))
    }

    #[inline(always)]
    fn examine<S: Simd>(&mut self, simd: S, leaf: &Leaf<S>) -> bool {
        let [low, high] = leaf.shapes.distance(Triple::splat(simd, self.point));
        // Only a sphere or box has a negative distance, and a triangle's upper bound is dear.
        let least =
            if leaf.shapes.kind == crate::scene::Kind::Triangle { low } else { low.max(-high) }
                .max(0.0);
        let mut ranking = Ranking::new(simd, leaf.present, (least * least).min(f32::MAX));
        while let Some(lane) = ranking.take(self.limit()) {
            if let Some((name, figure)) = leaf.source.get(lane) {
                self.offer(name, &figure);
            }
        }
        false
    }
}

impl Prober<'_> {
    pub fn nearest(&mut self, point: Vec3, reach: f32, filter: &Filter) -> Nearest {
        let mut search = NearestSearch::new(point, reach);
        self.run(filter, &mut search);
        search.answer(self.scene.origin())
    }
}
