//! Each query's inputs and outputs, on both paths.

use super::Question;
use super::inputs::Sweep;
use crate::cpu::probing::{Prober, Region, SweepSearch};
use crate::gpu::{DeviceNearest, Gpu, Least, Probe, Query, QueryPlan, ResultFormat};
use crate::kernel::sweep::Mover;
use crate::kernel::{Figure, Site, Zone};
use crate::scene::{Exceptions, Filter, Nearest, Patches, Scene, SweepHit};
use crate::shape::Sphere;
use crate::voxel::{Block, Planes};
use glam::{DVec3, UVec3, Vec3};
use std::sync::Arc;

/// What a distance may err by, as fractions of itself and of the query point's largest coordinate.
const DISTANCE_TOLERANCE: f64 = 1e-4;
const COORDINATE_TOLERANCE: f64 = 1.0 / (1 << 22) as f64;
/// A shader may use up this much of a sweep's tolerance. The rest is for rounding.
const SHADER_PART: f64 = 0.9;
/// How far a swept box may be from its primitive, as a share of the lengths involved.
const SWEEP_SHARE: f64 = 1e-4;
/// What is promised of a winding number.
pub(crate) const WINDING_ERROR: f32 = 0.01;

fn plan_probe(probe: Probe) -> QueryPlan<'static> {
    QueryPlan::new(Query::Proximity(probe), None)
}

/// Whether a region touches anything.
pub(crate) struct Touches;

impl Question for Touches {
    type Item = Region;
    type Answer = bool;
    type Record = u8;
    const FORMAT: ResultFormat = ResultFormat::Boolean;

    fn answer(&self, prober: &mut Prober, _: usize, region: &Region, filter: &Filter) -> bool {
        prober.touches_any(*region, filter)
    }

    fn plan_on_gpu(&self, _: &Gpu) -> Option<QueryPlan<'_>> {
        Some(plan_probe(Probe::Overlap))
    }

    fn decode(&self, _: &mut Prober, _: &Region, byte: &u8) -> Option<bool> {
        Some(byte & 1 == 1)
    }

    fn agrees(&self, _: &Scene, _: &Region, found: &bool, expected: &bool) -> bool {
        found == expected
    }
}

/// Whether blocks of voxels meet a surface.
pub(super) struct MeetsSurface<'a> {
    pub planes: &'a Planes,
    pub blocks: &'a [Block],
}

impl Question for MeetsSurface<'_> {
    type Item = Region;
    type Answer = bool;
    type Record = u8;
    const FORMAT: ResultFormat = ResultFormat::Boolean;

    fn answer(&self, prober: &mut Prober, index: usize, region: &Region, filter: &Filter) -> bool {
        prober.touches_voxel(self.planes.zone(&self.blocks[index]), region.aabb, filter)
    }

    fn plan_on_gpu(&self, _: &Gpu) -> Option<QueryPlan<'_>> {
        Some(QueryPlan { is_surface_only: true, ..plan_probe(Probe::Overlap) })
    }

    fn decode(&self, _: &mut Prober, _: &Region, byte: &u8) -> Option<bool> {
        Some(byte & 1 == 1)
    }

    fn agrees(&self, _: &Scene, _: &Region, found: &bool, expected: &bool) -> bool {
        found == expected
    }
}

/// The ball's radius is the greatest distance.
pub(crate) struct NearestPoint;

impl Question for NearestPoint {
    type Item = Sphere;
    type Answer = Nearest;
    type Record = DeviceNearest;

    fn answer(&self, prober: &mut Prober, _: usize, ball: &Sphere, filter: &Filter) -> Nearest {
        prober.nearest(ball.centre, ball.radius, filter)
    }

    fn plan_on_gpu(&self, _: &Gpu) -> Option<QueryPlan<'_>> {
        Some(plan_probe(Probe::Nearest))
    }

    #[inline]
    fn decode(
        &self,
        context: &mut Prober,
        ball: &Sphere,
        record: &DeviceNearest,
    ) -> Option<Nearest> {
        Some(record.to_nearest(ball.centre.as_dvec3() + context.scene().origin()))
    }

    /// The primitive, the distance and the point must each be as near as the reference's, and the point on the primitive.
    fn agrees(&self, scene: &Scene, ball: &Sphere, found: &Nearest, expected: &Nearest) -> bool {
        let Some(figure) =
            scene.figure([found.object, found.primitive]).filter(|_| expected.is_found())
        else {
            return found == expected;
        };
        let least = f64::from(expected.distance.abs());
        let tolerance = DISTANCE_TOLERANCE * least
            + COORDINATE_TOLERANCE * f64::from(ball.centre.abs().max_element())
            + f64::from(f32::from_bits(1));
        // The sum with the scene's origin is rounded in `f64`, and a subnormal offset on each axis.
        let point_tolerance = tolerance
            + 2.0 * (f64::EPSILON * scene.origin().length() + f64::from(f32::from_bits(1)));
        let is_near =
            |distance: f64, tolerance| (distance.min(f32::MAX.into()) - least).abs() <= tolerance;
        let point = found.point - scene.origin();
        let rounded = point.as_vec3().clamp(Vec3::MIN, Vec3::MAX);
        is_near(figure.way_from(ball.centre).length(), tolerance)
            && is_near(found.distance.abs().into(), tolerance)
            && is_near(point.distance(ball.centre.into()), point_tolerance)
            && figure.way_from(rounded).length() <= point_tolerance + point.distance(rounded.into())
    }
}

/// The ball holds the point, which is its centre unless it is a voxel's.
pub(crate) struct Inside<'a> {
    pub meshes: &'a Exceptions,
    pub centres: Option<(&'a Planes, &'a [UVec3])>,
}

impl Question for Inside<'_> {
    type Item = Sphere;
    type Answer = bool;
    type Record = u8;
    const FORMAT: ResultFormat = ResultFormat::Boolean;

    fn answer(&self, prober: &mut Prober, index: usize, ball: &Sphere, filter: &Filter) -> bool {
        let site = self
            .centres
            .map_or(Site::from(ball.centre), |(planes, voxels)| planes.centre(voxels[index]).0);
        prober.is_inside(&site, *ball, filter, self.meshes)
    }

    fn plan_on_gpu(&self, _: &Gpu) -> Option<QueryPlan<'_>> {
        Some(plan_probe(Probe::Inside))
    }

    fn decode(&self, _: &mut Prober, _: &Sphere, byte: &u8) -> Option<bool> {
        Some(byte & 1 == 1)
    }

    fn agrees(&self, _: &Scene, _: &Sphere, found: &bool, expected: &bool) -> bool {
        found == expected
    }
}

pub(crate) struct WindingNumber {
    pub patches: Arc<Patches>,
    pub filter: Filter,
}

impl Question for WindingNumber {
    type Item = Sphere;
    type Answer = f32;
    type Record = Least;

    fn answer(&self, prober: &mut Prober, _: usize, ball: &Sphere, _: &Filter) -> f32 {
        prober.winding_number(&self.patches, ball.centre)
            + prober.solids_holding(ball.centre, &self.filter) as f32
    }

    fn plan_on_gpu(&self, gpu: &Gpu) -> Option<QueryPlan<'_>> {
        let plan =
            QueryPlan { patches: Some(&self.patches), ..QueryPlan::new(Query::Winding, None) };
        gpu.can_bind_patches(&self.patches).then_some(plan)
    }

    fn decode(&self, prober: &mut Prober, ball: &Sphere, record: &Least) -> Option<f32> {
        Some(record.found()??.1 + prober.solids_holding(ball.centre, &self.filter) as f32)
    }

    fn agrees(&self, _: &Scene, _: &Sphere, found: &f32, expected: &f32) -> bool {
        (found - expected).abs() <= WINDING_ERROR
    }
}

pub(crate) struct FirstTouch;

fn sweep_allowance(Sweep { aabb, motion }: &Sweep, figure: &Figure) -> f64 {
    let sizes = aabb.max.as_dvec3().distance(aabb.min.into()) + figure.size(aabb.min);
    SWEEP_SHARE * (motion.as_dvec3().length() + sizes)
}

impl Question for FirstTouch {
    type Item = Sweep;
    type Answer = SweepHit;
    type Record = Least;

    fn answer(&self, prober: &mut Prober, _: usize, sweep: &Sweep, filter: &Filter) -> SweepHit {
        prober.sweep(&sweep.aabb, sweep.motion, filter)
    }

    fn plan_on_gpu(&self, _: &Gpu) -> Option<QueryPlan<'_>> {
        Some(plan_probe(Probe::Sweep))
    }

    /// Nothing is touched before the shader's time, so its primitive will do if that is touched hardly later.
    fn decode(&self, prober: &mut Prober, sweep: &Sweep, record: &Least) -> Option<SweepHit> {
        let (Some((name, bound)), false) = (record.found()?, sweep.aabb.is_empty()) else {
            return Some(SweepHit::MISS);
        };
        let (figure, mut search) =
            (prober.scene().figure(name)?, SweepSearch::new(Mover::of(&sweep.aabb, sweep.motion)));
        search.offer(name, &figure);
        let hit = search
            .answer(&Zone::of_box(&sweep.aabb, sweep.motion), prober.scene().origin())
            .filter(SweepHit::is_hit)?;
        let early = f64::from(hit.t - bound) * sweep.motion.as_dvec3().length();
        (early <= SHADER_PART * sweep_allowance(sweep, &figure))
            .then_some(SweepHit { t: hit.t.min(bound), ..hit })
    }

    /// The reference is early too, by a hair.
    fn agrees(&self, scene: &Scene, sweep: &Sweep, found: &SweepHit, expected: &SweepHit) -> bool {
        let Some(figure) =
            scene.figure([found.object, found.primitive]).filter(|_| expected.is_hit())
        else {
            return found == expected;
        };
        let (Mover { centre, half, motion }, allowance) =
            (Mover::of(&sweep.aabb, sweep.motion), sweep_allowance(sweep, &figure));
        let grown = Mover {
            centre: centre + motion * f64::from(found.t),
            half: half + allowance,
            motion: DVec3::ZERO,
        };
        f64::from(found.t - expected.t) * motion.length()
            <= allowance / 1000.0 + f64::from(f32::EPSILON) * motion.length()
            && (0.0..=1.0).contains(&found.t)
            && grown.impact(&figure, 1.0).is_some()
    }
}
