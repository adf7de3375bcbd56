//! Culling, from host memory to host memory.

use super::executor::BatchStats;
use super::reference::Difference;
use super::visibility::sealed::{Finding, Found};
use super::{Engine, GpuSession, Plan, Report, Visibility, check_room};
use crate::cpu::{self, Masks};
use crate::error::{Error, Result};
use crate::frustum::{Frustum, MAX_FRUSTUMS};
use crate::gpu::{Gpu, Job};
use crate::kept::{CullSet, HIDDEN, LEAF, MAX_CULLED};
use crate::shape::Bounds;
use fearless_simd::Level;
use rayon::prelude::*;
use std::ops::RangeInclusive;

/// A task's leaves: too many to be done before another thread has woken.
const TASK_LEAVES: RangeInclusive<usize> = 2048..=8192;
/// Objects in a chunk on a GPU. Each takes so few steps that no dispatch can last long.
const CHUNK_OBJECTS: usize = 1 << 18;
/// With at most one kept object in this many visible, sorting them is quicker than a pass over a mask.
const SORTED_SHARE: usize = 1024;

/// What an [`Engine`] culls. [`Bounds`] and what converts into them convert into it, and so does `&mut`
/// [`CullSet`].
#[derive(Debug)]
pub struct Objects<'a>(Source<'a>);

#[derive(Debug)]
enum Source<'a> {
    Flat(Bounds<'a>),
    Kept(&'a mut CullSet),
}

impl<'a, B: Into<Bounds<'a>>> From<B> for Objects<'a> {
    fn from(bounds: B) -> Self {
        Objects(Source::Flat(bounds.into()))
    }
}

impl<'a> From<&'a mut CullSet> for Objects<'a> {
    fn from(set: &'a mut CullSet) -> Self {
        Objects(Source::Kept(set))
    }
}

impl Engine {
    /// The indices of the objects that a frustum [keeps](Frustum::keeps), ascending.
    ///
    /// ```
    /// use secant::{Aabb, Depth, Engine, Frustum, glam::Mat4};
    ///
    /// let cube = Frustum::new(Mat4::IDENTITY, Depth::MinusOneToOne)?;
    /// let boxes = [Aabb::new([2.0; 3], [3.0; 3]), Aabb::new([1.0; 3], [2.0; 3])];
    /// assert_eq!(Engine::new().cull(&cube, &boxes)?, [1]);
    /// # Ok::<(), secant::Error>(())
    /// ```
    pub fn cull<'a>(&self, frustum: &Frustum, objects: impl Into<Objects<'a>>) -> Result<Vec<u32>> {
        let mut lists = [Vec::new()];
        self.cull_into(std::slice::from_ref(frustum), objects, &mut lists)?;
        Ok(std::mem::take(&mut lists[0]))
    }

    /// Culls for up to [`MAX_FRUSTUMS`] frustums in one pass, into a list or a mask for each, whose memory
    /// is used again. After an error their content is unspecified.
    pub fn cull_into<'a, V: Visibility>(
        &self,
        frustums: &[Frustum],
        objects: impl Into<Objects<'a>>,
        visible: &mut [V],
    ) -> Result<Report> {
        self.cull_at(Level::new(), frustums, objects.into(), visible)
    }

    pub(crate) fn cull_at<V: Visibility>(
        &self,
        level: Level,
        frustums: &[Frustum],
        objects: Objects,
        visible: &mut [V],
    ) -> Result<Report> {
        Error::check_limit("frustums", frustums.len(), MAX_FRUSTUMS)?;
        check_room(frustums.len(), visible.len())?;
        let count = match &objects.0 {
            Source::Flat(bounds) if frustums.is_empty() => bounds.validate()?,
            Source::Flat(bounds) => bounds.count()?,
            Source::Kept(set) => set.len(),
        };
        Error::check_limit("objects", count, MAX_CULLED)?;
        let (pass, items) = (Pass { level, frustums, count }, count * frustums.len());
        let answer = |gpu: Option<&GpuSession>, (source, visible): &mut (Source, &mut [V])| {
            pass.run(gpu.map(|session| &**session), source, &mut |view, found| {
                visible[view].fill(level, count, Found(found))
            })
            .map(BatchStats::from_cpu)
        };
        let plan = Plan::new("culling", None, level, items, TASK_LEAVES.start() * LEAF);
        self.run_batch(plan, &mut (objects.0, visible), answer, |(source, visible), item| {
            let (view, index) = (item / count, item % count);
            let (found, expected) =
                (visible[view].has(index), source.is_kept(&frustums[view], index));
            Difference::unless(found == expected, item, &found, &expected)
        })
    }
}

impl Source<'_> {
    fn is_kept(&self, frustum: &Frustum, index: usize) -> bool {
        match self {
            Source::Flat(bounds) => frustum.keeps_if_valid(bounds, index) == Some(true),
            Source::Kept(set) => {
                set.listing(index as u32).1 != HIDDEN
                    && frustum.keeps_valid(&set.by_slot(), set.slot_of(index as u32))
            }
        }
    }
}

#[derive(Clone, Copy)]
struct Pass<'a> {
    level: Level,
    frustums: &'a [Frustum],
    count: usize,
}

impl Pass<'_> {
    /// Hands over what each frustum sees, and returns how many tests were unsure.
    fn run(
        &self,
        gpu: Option<&Gpu>,
        source: &mut Source,
        deliver: &mut dyn FnMut(usize, Finding),
    ) -> Result<usize> {
        let views = self.frustums.len();
        if let (None, Source::Kept(set)) = (gpu, &mut *source) {
            set.before_culling();
            let visible_in = |(view, frustum)| {
                let (lists, unsure) = cpu::visible_in(self.level, frustum, set);
                if lists.iter().map(Vec::len).sum::<usize>() <= self.count / SORTED_SHARE {
                    let mut ids = lists.concat();
                    ids.sort_unstable();
                    deliver(view, Finding::Ids(ids));
                } else {
                    let all = &cpu::masks_of(self.level, &lists, self.count);
                    deliver(view, Finding::Masks(Masks { all, view: 0, views: 1 }));
                }
                unsure
            };
            return Ok(self.frustums.iter().enumerate().map(visible_in).sum());
        }
        let mut masks = vec![0; self.count.div_ceil(LEAF) * views];
        let unsure = match (gpu, source) {
            _ if masks.is_empty() => 0,
            (Some(gpu), Source::Kept(set)) => self.kept_on_gpu(gpu, set, &mut masks)?,
            (gpu, Source::Flat(bounds)) => {
                let unsure = match gpu {
                    Some(gpu) => self.flat_on_gpu(gpu, bounds, &mut masks)?,
                    None => self.in_leaves(&mut masks, |leaves, masks| {
                        let leaves: Vec<_> = (leaves.start as u32..leaves.end as u32).collect();
                        cpu::cull_leaves(self.level, self.frustums, bounds, &leaves, masks)
                    }),
                };
                unsure
                    .ok_or_else(|| bounds.validate().expect_err("a task met an invalid object"))?
            }
            (None, Source::Kept(_)) => unreachable!("it has been done"),
        };
        (0..views)
            .for_each(|view| deliver(view, Finding::Masks(Masks { all: &masks, view, views })));
        Ok(unsure)
    }

    /// Shares out whole leaves, each with the masks of all frustums.
    fn in_leaves(
        &self,
        masks: &mut [u16],
        task: impl Fn(std::ops::Range<usize>, &mut [u16]) -> Option<usize> + Sync,
    ) -> Option<usize> {
        let views = self.frustums.len();
        if masks.len() <= *TASK_LEAVES.start() {
            return task(0..masks.len() / views, masks);
        }
        let size = super::tasks::task_size(masks.len(), TASK_LEAVES) / views;
        let tasks = masks.par_chunks_mut(size * views).with_max_len(1).enumerate();
        tasks
            .map(|(index, masks)| task(index * size..index * size + masks.len() / views, masks))
            .sum()
    }

    /// A shader proves nothing about an invalid object, so that is found here too.
    fn flat_on_gpu(&self, gpu: &Gpu, bounds: &Bounds, masks: &mut [u16]) -> Result<Option<usize>> {
        let (views, mut unsure) = (self.frustums.len(), Some(0));
        let starts = (0..self.count).step_by(CHUNK_OBJECTS);
        let chunks = starts.map(|start| (start..self.count.min(start + CHUNK_OBJECTS)).into());
        gpu.start_stream(Job::for_bounds(self.frustums, bounds)).run(chunks, |results| {
            let items = results.items;
            let masks = &mut masks[items.start / LEAF * views..items.end.div_ceil(LEAF) * views];
            let settled = self.settle(
                bytemuck::cast_slice(results.bytes),
                u16::MAX,
                items.len(),
                masks,
                |frustum, index| frustum.keeps_if_valid(bounds, items.start + index),
            );
            unsure = unsure.zip(settled).map(|(so_far, more)| so_far + more);
            Ok(())
        })?;
        Ok(unsure)
    }

    fn kept_on_gpu(&self, gpu: &Gpu, set: &mut CullSet, masks: &mut [u16]) -> Result<usize> {
        let (mut words, chunk) = (Vec::new(), (0..self.count).into());
        gpu.start_stream(Job::for_cull_set(self.frustums, set)).run(
            [chunk].into_iter(),
            |results| {
                words = bytemuck::pod_collect_to_vec(results.bytes);
                Ok(())
            },
        )?;
        let source = Source::Kept(set);
        let unsure = self.settle(&words, 0, self.count, masks, |frustum, index| {
            Some(source.is_kept(frustum, index))
        });
        Ok(unsure.unwrap_or_default())
    }

    /// Takes a device's masks of `count` objects. In the second half, a bit that differs from `proved` is unsure.
    fn settle(
        &self,
        words: &[u32],
        proved: u16,
        count: usize,
        masks: &mut [u16],
        is_kept: impl Fn(&Frustum, usize) -> Option<bool> + Sync,
    ) -> Option<usize> {
        let views = self.frustums.len();
        let half = |mask: usize, leaf: usize| {
            (words[mask * count.div_ceil(32) + leaf / 2] >> (leaf % 2 * LEAF)) as u16
        };
        self.in_leaves(masks, |leaves, masks| {
            let mut unsure = 0;
            for (leaf, masks) in leaves.zip(masks.chunks_mut(views)) {
                let present = cpu::present(leaf as u32, count);
                for (view, (mask, frustum)) in masks.iter_mut().zip(self.frustums).enumerate() {
                    let open = (half(views + view, leaf) ^ proved) & present;
                    *mask = half(view, leaf) & present & !open
                        | cpu::mask_where(open, |lane| is_kept(frustum, leaf * LEAF + lane))?;
                    unsure += open.count_ones() as usize;
                }
            }
            Some(unsure)
        })
    }
}
