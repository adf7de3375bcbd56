//! Points and boxes against a scene, from host memory to host memory.

mod calls;
mod inputs;
mod order;
mod overlaps;
pub(crate) mod questions;
mod voxels;

pub(crate) use inputs::Prepared;
pub use inputs::{Points, Regions, Sweeps};

use super::executor::{Batch, BatchQuery};
use super::reference::Difference;
use super::tasks::{in_tasks, shifted};
use super::{Engine, Report, check_room};
use crate::cpu::prefetch;
use crate::cpu::probing::Prober;
use crate::error::{Error, Result};
use crate::gpu::{Gpu, Input, Job, QueryPlan, ResultFormat};
use crate::scene::{Filter, Scene};
use fearless_simd::Level;
use std::ops::{Range, RangeInclusive};

/// A task's queries: too many to be done before another thread has woken.
const TASK_PROBES: RangeInclusive<usize> = 128..=1024;
/// A task that sorts its queries takes more, as long as they stay in the cache.
const MAX_ORDERED_PROBES: usize = 1 << 15;
const LOOKAHEAD: usize = 8;

/// What differs between the queries of points and boxes that have one answer for each item.
pub(crate) trait Question: Sync {
    /// It starts with a point.
    type Item: bytemuck::Pod + Send + Sync;
    type Answer: Clone + Default + Send + Sync + std::fmt::Debug;
    /// What the device returns, in [`Self::FORMAT`].
    type Record: bytemuck::Pod;
    const FORMAT: ResultFormat =
        ResultFormat::Verbatim(size_of::<Self::Record>() / size_of::<u32>());

    fn answer(
        &self,
        prober: &mut Prober,
        index: usize,
        item: &Self::Item,
        filter: &Filter,
    ) -> Self::Answer;
    /// Without the scene and the filter. There is none if the device has no room for it.
    fn plan_on_gpu(&self, gpu: &Gpu) -> Option<QueryPlan<'_>>;
    /// The answer, unless the CPU has to find it after all.
    fn decode(
        &self,
        prober: &mut Prober,
        item: &Self::Item,
        record: &Self::Record,
    ) -> Option<Self::Answer>;
    /// Whether an answer makes the reference's decisions, and has magnitudes within what is promised.
    fn agrees(
        &self,
        scene: &Scene,
        item: &Self::Item,
        found: &Self::Answer,
        expected: &Self::Answer,
    ) -> bool;
}

/// A batch of valid points or boxes of type `T`, as the executors take it.
struct ProximityBatch<'a, Q, T> {
    scene: &'a Scene,
    question: &'a Q,
    prepared: &'a Prepared<'a, T>,
    /// Whether the CPU skips the vector path.
    is_reference: bool,
}

impl Engine {
    fn create_proximity_batch<'a, Q, T>(
        &self,
        scene: &'a Scene,
        question: &'a Q,
        prepared: &'a Prepared<T>,
    ) -> ProximityBatch<'a, Q, T> {
        ProximityBatch { scene, question, prepared, is_reference: self.is_reference }
    }

    pub(crate) fn probe<Q: Question>(
        &self,
        scene: &Scene,
        question: &Q,
        prepared: &Prepared<Q::Item>,
        answers: &mut [Q::Answer],
    ) -> Result<Report> {
        check_room(prepared.items.len(), answers.len())?;
        self.execute(&self.create_proximity_batch(scene, question, prepared), answers)
    }
}

impl<'a, Q, T: bytemuck::Pod + Sync> ProximityBatch<'a, Q, T> {
    fn create_proximity_job(
        &self,
        gpu: &Gpu,
        plan: QueryPlan<'a>,
        format: Option<ResultFormat>,
        slots: Option<Input<'a>>,
    ) -> Result<Job<'a>> {
        let Prepared { items, filters } = self.prepared;
        let plan = QueryPlan {
            scene: Some(self.scene),
            filter: filters.first().copied().unwrap_or_default(),
            ..plan
        };
        let inputs = [Input::from_slice(items), Input::from_filters(filters)]
            .into_iter()
            .chain(slots)
            .collect();
        Job::for_query(gpu, plan, inputs, format)
    }
}

impl<Q: Sync, T: Sync> Batch for ProximityBatch<'_, Q, T> {
    fn scene(&self) -> Option<&Scene> {
        Some(self.scene)
    }

    fn level(&self) -> Level {
        self.scene.level()
    }

    fn task_sizes(&self) -> RangeInclusive<usize> {
        TASK_PROBES
    }

    fn find_invalid_item(&self) -> Error {
        unreachable!("prepared items are valid")
    }
}

impl<Q: Question> BatchQuery for ProximityBatch<'_, Q, Q::Item> {
    type Output = Q::Answer;
    const FORMAT: ResultFormat = Q::FORMAT;

    fn run_on_cpu(&self, start: usize, answers: &mut [Q::Answer]) -> Option<usize> {
        let ProximityBatch { scene, question, prepared, is_reference } = *self;
        let thread_items = answers.len().div_ceil(2 * rayon::current_num_threads());
        let is_ordered = order::gains_from_order(scene, thread_items);
        let task = |range: Range<usize>, answers: &mut [Q::Answer]| {
            let (range, mut context) = (shifted(range, start), Prober::new(scene, is_reference));
            let order = is_ordered.then(|| order::by_place(scene, &prepared.items[range.clone()]));
            for step in 0..answers.len() {
                let offset = order.as_ref().map_or(step, |order| order[step] as usize);
                let index = range.start + offset;
                if let Some(&ahead) = order.as_ref().and_then(|order| order.get(step + LOOKAHEAD)) {
                    prefetch(&prepared.items, 1, range.start + ahead as usize);
                    prefetch(answers, 1, ahead as usize);
                }
                answers[offset] = question.answer(
                    &mut context,
                    index,
                    &prepared.items[index],
                    prepared.filter(index),
                );
            }
            Some(context.unsure)
        };
        let size = thread_items.min(MAX_ORDERED_PROBES);
        in_tasks(answers, if is_ordered { size..=size } else { TASK_PROBES }, task)
    }

    fn create_job(&self, gpu: &Gpu) -> Result<Option<Job<'_>>> {
        let create = |plan| self.create_proximity_job(gpu, plan, Some(Q::FORMAT), None);
        self.question.plan_on_gpu(gpu).map(create).transpose()
    }

    fn read_results(
        &self,
        start: usize,
        bytes: &[u8],
        answers: &mut [Q::Answer],
        rejected: &mut Vec<usize>,
    ) {
        let (mut context, items) = (Prober::new(self.scene, false), &self.prepared.items[start..]);
        for (index, (record, answer)) in bytemuck::cast_slice(bytes).iter().zip(answers).enumerate()
        {
            match self.question.decode(&mut context, &items[index], record) {
                Some(decoded) => *answer = decoded,
                None => rejected.push(index),
            }
        }
    }

    fn compare_with_reference(&self, index: usize, answer: &Q::Answer) -> Option<Difference> {
        let (item, filter) = (&self.prepared.items[index], self.prepared.filter(index));
        let expected =
            self.question.answer(&mut Prober::new(self.scene, true), index, item, filter);
        Difference::unless(
            self.question.agrees(self.scene, item, answer, &expected),
            index,
            answer,
            &expected,
        )
    }
}
