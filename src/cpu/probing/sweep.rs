//! What a moving box touches first. Times in `f32` that are never late pick the shapes that are timed in `f64`.

use super::descent::Ranking;
use super::leaf::Leaf;
use super::{Class, Prober, Search};
use crate::kernel::sweep::{Impact, Mover};
use crate::kernel::sweep_sieve::SweepSieve;
use crate::kernel::touch::Boxes;
use crate::kernel::{Figure, Zone, triangle_box};
use crate::scene::{Filter, Kind, Name, SweepHit};
use crate::shape::Aabb;
use fearless_simd::prelude::*;
use glam::{DVec3, Vec3};

pub(crate) struct SweepSearch<'a> {
    mover: Mover,
    sieve: SweepSieve,
    best: Option<(Name, Figure, Impact)>,
    /// With this, shapes that are only all but touched are passed over.
    zone: Option<&'a Zone>,
    /// Hears of every shape that is touched, if the first is not enough.
    listener: Option<&'a mut dyn FnMut(&Impact)>,
}

impl SweepSearch<'_> {
    #[inline]
    pub fn new(mover: Mover) -> Self {
        SweepSearch {
            mover,
            sieve: SweepSieve::new(&mover),
            best: None,
            zone: None,
            listener: None,
        }
    }

    #[inline(always)]
    fn latest(&self) -> f64 {
        self.best.as_ref().map_or(1.0, |best| best.2.t)
    }

    /// Takes a shape if it is touched sooner than any so far.
    pub fn offer(&mut self, name: Name, figure: &Figure) {
        let Some(impact) = self.mover.impact(figure, self.latest()) else { return };
        if let Some(listener) = &mut self.listener {
            listener(&impact);
        } else if (self.best.is_none() || impact.t < self.latest())
            && self.zone.is_none_or(|zone| zone.meets(figure, false))
        {
            self.best = Some((name, *figure, impact));
        }
    }

    /// The hit, with `t` rounded down. There is none if the box only all but touches that shape.
    pub fn answer(&self, zone: &Zone, origin: DVec3) -> Option<SweepHit> {
        let Some(([object, primitive], figure, impact)) = &self.best else {
            return Some(SweepHit::MISS);
        };
        let is_plain = matches!((figure, self.mover.midway(impact)), (Figure::Triangle(triangle), Some(aabb)) if triangle_box::overlaps(triangle, &aabb));
        if !is_plain && !zone.meets(figure, false) {
            return None;
        }
        let t = impact.t as f32;
        Some(SweepHit {
            t: if f64::from(t) > impact.t { t.next_down() } else { t },
            point: self.mover.point(impact) + origin,
            normal: self.mover.normal(impact, 0.0).0.as_vec3(),
            object: *object,
            primitive: *primitive,
        })
    }
}

impl Search for SweepSearch<'_> {
    const IS_ORDERED: bool = true;

    #[inline]
    fn extent(&self) -> f32 {
        let Mover { centre, half, motion } = self.mover;
        (centre.abs() + half + motion.abs()).max_element() as f32
    }

    /// The box is padded for these few roundings.
    fn wide_key(&self, _: Class, [low, high]: [DVec3; 2]) -> Option<f64> {
        let Mover { centre, half, motion } = self.mover;
        let half = half + (centre.abs() + half + motion.abs()) / (1u64 << 48) as f64 + 1e-200;
        let speed = motion.abs().max(DVec3::splat(1e-210)).copysign(motion);
        let (first, second) = ((low - centre - half) / speed, (high - centre + half) / speed);
        let enter = first.min(second).max_element().max(0.0);
        (enter <= first.max(second).min_element().min(self.latest())).then_some(enter)
    }

    #[inline]
    fn consider(&mut self, name: Name, figure: &Figure) {
        self.offer(name, figure);
    }

    #[inline(always)]
    fn is_done(&self) -> bool {
        self.latest() == 0.0
    }

    /// The sieve's padding covers this rounding.
    #[inline(always)]
    fn limit(&self) -> f32 {
        self.latest() as f32
    }

    #[inline(always)]
    fn keys<S: Simd>(&self, simd: S, _: Class, boxes: Boxes<S>) -> (S::mask32s, S::f32s) {
        let window = self.sieve.boxes(simd, boxes, self.limit());
        (window.is_open(), window.enter)
    }

    #[inline(always)]
    fn examine<S: Simd>(&mut self, simd: S, leaf: &Leaf<S>) -> bool {
        let shapes = &leaf.shapes;
        let mut window = self.sieve.boxes(simd, shapes.boxes(simd), self.limit());
        if !(window.is_open() & leaf.present).any_true() {
            return false;
        }
        if shapes.kind == Kind::Triangle {
            self.sieve.triangles(simd, shapes.corners(), shapes.slack, &mut window);
        }
        let mut ranking = Ranking::new(simd, window.is_open() & leaf.present, window.enter);
        while let Some(lane) = ranking.take(self.limit()) {
            if !self.is_done()
                && let Some((name, figure)) = leaf.source.get(lane)
            {
                self.offer(name, &figure);
            }
        }
        false
    }
}

impl Prober<'_> {
    /// Whether it hits is decided exactly.
    pub fn sweep(&mut self, aabb: &Aabb, motion: Vec3, filter: &Filter) -> SweepHit {
        if aabb.is_empty() {
            return SweepHit::MISS;
        }
        let (mover, zone, unsure) =
            (Mover::of(aabb, motion), Zone::of_box(aabb, motion), self.unsure);
        let mut attempt = |confirming| {
            let mut search = SweepSearch { zone: confirming, ..SweepSearch::new(mover) };
            self.run(filter, &mut search);
            search.answer(&zone, self.scene.origin())
        };
        if let Some(hit) = attempt(None) {
            return hit;
        }
        let hit = attempt(Some(&zone)).expect("each shape has been confirmed");
        self.unsure = unsure + 1;
        hit
    }

    /// The first shape that a box touches, or all but touches.
    pub fn first_impact(&mut self, mover: Mover, filter: &Filter) -> Option<(Name, Impact)> {
        let mut search = SweepSearch::new(mover);
        self.run(filter, &mut search);
        search.best.map(|(name, _, impact)| (name, impact))
    }

    /// The same for every shape.
    pub fn each_impact(
        &mut self,
        mover: Mover,
        filter: &Filter,
        listener: &mut dyn FnMut(&Impact),
    ) {
        self.run(filter, &mut SweepSearch { listener: Some(listener), ..SweepSearch::new(mover) });
    }
}
