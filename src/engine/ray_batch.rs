//! A batch of rays, as the executors take it.

use super::executor::{Batch, BatchQuery};
use super::formats::FormattedResult;
use super::list_executor::ListQuery;
use super::reference::{self, Difference};
use super::tasks::{TASK_RAYS, in_tasks, shifted};
use super::{RayQuery, Rays};
use crate::cpu::{Casts, trace_all};
use crate::error::{Error, Result};
use crate::gpu::{DeviceListedHit, Gpu, Input, Job, Query, QueryPlan, ResultFormat, Search};
use crate::scene::{Hit, Scene};
use fearless_simd::Level;
use glam::DVec3;
use std::marker::PhantomData;
use std::ops::{Range, RangeInclusive};

/// Stands for the query in a [`RayBatch`] that lists every hit.
pub(super) enum AllHits {}

/// `Q` is a [`RayQuery`], or [`AllHits`].
pub(super) struct RayBatch<'a, Q> {
    pub scene: &'a Scene,
    pub rays: Rays<'a>,
    /// What the rays are yet to be moved by.
    pub origin: DVec3,
    pub count: usize,
    query: PhantomData<fn() -> Q>,
}

impl<'a, Q> RayBatch<'a, Q> {
    pub fn new(scene: &'a Scene, rays: Rays<'a>, origin: DVec3) -> Result<Self> {
        Ok(RayBatch { scene, rays, origin, count: rays.count()?, query: PhantomData })
    }

    fn with_casts<T>(&self, range: Range<usize>, work: impl FnOnce(Casts) -> T) -> T {
        self.rays.with_casts(range, self.origin, work)
    }

    fn create_ray_job(
        &self,
        gpu: &Gpu,
        search: Search,
        format: Option<ResultFormat>,
        slots: Option<Input<'a>>,
    ) -> Result<Job<'a>> {
        let (rays, origin, filters) = (self.rays, self.origin, self.rays.filters());
        let plan = QueryPlan {
            filter: filters.first().copied().unwrap_or_default(),
            is_segment: rays.is_sight(),
            image_width: self.detect_image_width(0, self.count),
            ..QueryPlan::new(Query::Rays(search), Some(self.scene))
        };
        let localized = Input::from_rays(move |range, consume| {
            consume(bytemuck::cast_slice(&rays.localize(range, origin)))
        });
        let inputs = [localized, Input::from_filters(filters)].into_iter().chain(slots).collect();
        Job::for_query(gpu, plan, inputs, format)
    }
}

impl<Q> Batch for RayBatch<'_, Q> {
    fn scene(&self) -> Option<&Scene> {
        Some(self.scene)
    }

    fn level(&self) -> Level {
        self.scene.level()
    }

    fn task_sizes(&self) -> RangeInclusive<usize> {
        TASK_RAYS
    }

    fn find_invalid_item(&self) -> Error {
        self.rays.validate(self.origin).expect_err("a task met an invalid ray")
    }
}

impl<Q: RayQuery> BatchQuery for RayBatch<'_, Q> {
    type Output = Q::Answer;
    const FORMAT: ResultFormat = Q::Answer::FORMAT;

    fn run_on_cpu(&self, start: usize, outputs: &mut [Q::Answer]) -> Option<usize> {
        // Any hit is too quick to gain from tiles.
        let width = (Q::SEARCH != Search::Any)
            .then(|| self.detect_image_width(start, outputs.len()))
            .flatten();
        let [tiled_count, uncertain_count] =
            width.map_or(Some([0; 2]), |width| self.in_tiles(start, width, outputs))?;
        let task = |range, outputs: &mut _| {
            self.with_casts(shifted(range, start + tiled_count), |casts| {
                Q::trace(self.scene, casts, outputs)
            })
        };
        Some(uncertain_count + in_tasks(&mut outputs[tiled_count..], TASK_RAYS, task)?)
    }

    fn create_job(&self, gpu: &Gpu) -> Result<Option<Job<'_>>> {
        self.create_ray_job(gpu, Q::SEARCH, Some(Self::FORMAT), None).map(Some)
    }

    fn read_results(&self, _: usize, bytes: &[u8], outputs: &mut [Q::Answer], _: &mut Vec<usize>) {
        Q::Answer::copy_from_bytes(bytes, outputs);
    }

    fn compare_with_reference(&self, index: usize, output: &Q::Answer) -> Option<Difference> {
        reference::difference::<Q>(self.scene, self.rays, index, output, None)
    }
}

impl ListQuery for RayBatch<'_, AllHits> {
    type Element = Hit;
    type Slot = DeviceListedHit;

    fn list_on_cpu(&self, start: usize, lengths: &mut [u32], hits: &mut Vec<Hit>) -> Option<usize> {
        self.with_casts(start..start + lengths.len(), |casts| {
            trace_all(self.scene, casts, lengths, hits)
        })
    }

    fn create_job<'a>(&'a self, gpu: &Gpu, slots: Option<Input<'a>>) -> Result<Job<'a>> {
        match slots {
            Some(_) => self.create_ray_job(gpu, Search::All, None, slots),
            None => self.create_ray_job(gpu, Search::Count, Some(ResultFormat::Count), None),
        }
    }

    fn read_list(&self, _: usize, slots: &[DeviceListedHit], hits: &mut Vec<Hit>) -> bool {
        hits.extend(slots.iter().map(DeviceListedHit::hit));
        false
    }

    fn compare_with_reference(&self, index: usize, hits: &[Hit]) -> Option<Difference> {
        reference::list_difference(self.scene, self.rays, index, hits, None)
    }
}
