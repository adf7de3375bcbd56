//! The list of primitives that each region touches.

use super::{ProximityBatch, Regions};
use crate::cpu::probing::{Prober, Region};
use crate::engine::list_executor::ListQuery;
use crate::engine::reference::Difference;
use crate::engine::{Engine, HitList, Report};
use crate::error::Result;
use crate::gpu::{
    Candidate, Gpu, Input, Job, OverlapOutput, Probe, Query, QueryPlan, ResultFormat,
};
use crate::scene::{Primitive, Scene};

impl Engine {
    /// The primitives that each box or ball [touches](Self::touches), ascending.
    pub fn overlaps<'a>(
        &self,
        scene: &Scene,
        regions: impl Into<Regions<'a>>,
    ) -> Result<HitList<Primitive>> {
        let mut lists = HitList::default();
        self.overlaps_into(scene, regions, &mut lists).map(|_| lists)
    }

    /// [`Self::overlaps`] into your list, whose memory is used again.
    pub fn overlaps_into<'a>(
        &self,
        scene: &Scene,
        regions: impl Into<Regions<'a>>,
        lists: &mut HitList<Primitive>,
    ) -> Result<Report> {
        let regions = regions.into();
        self.on_threads(regions.count()?, || {
            let prepared = &regions.prepare(scene.origin())?;
            self.execute_lists(
                &self.create_proximity_batch(scene, &Overlaps, prepared),
                prepared.items.len(),
                lists,
            )
        })
    }
}

/// Stands for the query in a [`ProximityBatch`] that lists primitives.
struct Overlaps;

impl ListQuery for ProximityBatch<'_, Overlaps, Region> {
    type Element = Primitive;
    type Slot = Candidate;

    fn list_on_cpu(
        &self,
        start: usize,
        lengths: &mut [u32],
        primitives: &mut Vec<Primitive>,
    ) -> Option<usize> {
        let mut context = Prober::new(self.scene, self.is_reference);
        for (index, length) in (start..).zip(lengths) {
            *length = context.touched(
                self.prepared.items[index],
                self.prepared.filter(index),
                primitives,
            ) as u32;
        }
        Some(context.unsure)
    }

    fn create_job<'a>(&'a self, gpu: &Gpu, slots: Option<Input<'a>>) -> Result<Job<'a>> {
        let (overlap_output, format) = match slots {
            Some(_) => (OverlapOutput::List, None),
            None => (OverlapOutput::Count, Some(ResultFormat::Count)),
        };
        let plan =
            QueryPlan { overlap_output, ..QueryPlan::new(Query::Proximity(Probe::Overlap), None) };
        self.create_proximity_job(gpu, plan, format, slots)
    }

    /// A pre-split triangle may have several slots.
    fn read_list(
        &self,
        index: usize,
        slots: &[Candidate],
        primitives: &mut Vec<Primitive>,
    ) -> bool {
        let region = self.prepared.items[index];
        if region.aabb.is_empty() {
            return false;
        }
        let meets = |name| {
            self.scene.figure(name).is_some_and(|figure| region.zone().meets(&figure, false))
        };
        let touched =
            slots.iter().filter(|candidate| candidate.is_proved() || meets(candidate.name()));
        let start = primitives.len();
        primitives.extend(touched.map(|candidate| Primitive::named(candidate.name())));
        primitives[start..].sort_unstable();
        let mut previous = None;
        primitives
            .extract_if(start.., |&mut primitive| previous.replace(primitive) == Some(primitive))
            .for_each(drop);
        !slots.iter().all(Candidate::is_proved)
    }

    fn compare_with_reference(&self, index: usize, list: &[Primitive]) -> Option<Difference> {
        let mut expected = Vec::new();
        Prober::new(self.scene, true).touched(
            self.prepared.items[index],
            self.prepared.filter(index),
            &mut expected,
        );
        Difference::unless(list == expected, index, &list, &expected)
    }
}
