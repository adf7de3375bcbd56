//! Rays, points and pairs in the host's buffers.

use super::{CommandList, Kernel, Scratch, Workspace, pages};
use crate::error::{Error, Result};
use crate::gpu::commands::Dispatch;
use crate::gpu::host::HostList;
use crate::gpu::layout::{Batch, WORKGROUP_SIZE};
use crate::gpu::passes::{BoundQuery, QueryPage};
use crate::gpu::resources::BufferRange;
use crate::gpu::upload::UploadMode;
use crate::gpu::{DeviceCounts, FilteredRay, Gpu, OnDevice, Probe, Query, QueryPlan};
use crate::scene::{Filter, Scene};
use crate::shape::{Ray, check_max_distance, paired_length};
use glam::Vec3;
use std::ops::Range;
use wgpu::{BufferSlice, BufferUsages, CommandEncoder};

/// Rays in a buffer, measured from the scene's origin, with their filters. An [`OnDevice`] of [`Ray`] or
/// of [`FilteredRay`] converts into one.
#[derive(Clone, Copy, Debug)]
pub struct DeviceRays<'a> {
    list: HostList<'a>,
    /// Unless each has its own.
    filter: Option<Filter>,
    image_width: Option<usize>,
}

impl DeviceRays<'_> {
    /// Says that the rays are the pixels of an image, row by row. If `width` is a multiple of 8 they are then traced in tiles,
    /// which is faster. The results and their order are the same.
    #[must_use]
    pub fn with_image_width(self, width: usize) -> Self {
        DeviceRays { image_width: Some(width), ..self }
    }
}

impl<'a> OnDevice<'a, Ray> {
    /// With one filter for all.
    pub fn filtered(self, filter: Filter) -> DeviceRays<'a> {
        DeviceRays { list: self.untyped(), filter: Some(filter), image_width: None }
    }
}

impl<'a> From<OnDevice<'a, Ray>> for DeviceRays<'a> {
    fn from(rays: OnDevice<'a, Ray>) -> Self {
        rays.filtered(Filter::ALL)
    }
}

impl<'a> From<OnDevice<'a, FilteredRay>> for DeviceRays<'a> {
    fn from(rays: OnDevice<'a, FilteredRay>) -> Self {
        DeviceRays { list: rays.untyped(), filter: None, image_width: None }
    }
}

/// Points in a buffer, measured from the scene's origin. An [`OnDevice`] of `Vec3` converts into one.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct DevicePoints<'a> {
    list: HostList<'a>,
    filter: Filter,
    max_distance: f32,
}

impl DevicePoints<'_> {
    /// With one filter for all. Its sides do not count.
    pub fn filtered(self, filter: Filter) -> Self {
        DevicePoints { filter, ..self }
    }

    /// Nearest points are sought only up to this distance, which inside ignores.
    pub fn within(self, distance: f32) -> Self {
        DevicePoints { max_distance: distance, ..self }
    }
}

impl<'a> From<OnDevice<'a, Vec3>> for DevicePoints<'a> {
    fn from(points: OnDevice<'a, Vec3>) -> Self {
        DevicePoints { list: points.untyped(), filter: Filter::ALL, max_distance: f32::INFINITY }
    }
}

/// One list of the host's items or two, and the list for their results.
struct HostBatch<'a> {
    inputs: Vec<HostList<'a>>,
    answers: HostList<'a>,
    starts: [u32; 4],
    strides: [u32; 4],
}

impl HostBatch<'_> {
    fn get_page(&self, items: &Range<usize>) -> QueryPage {
        QueryPage {
            count: items.len(),
            inputs: self.inputs.iter().map(|list| list.region(items)).collect(),
            starts: self.starts,
            strides: self.strides,
            answers: self.answers.region(items),
            slot_count: 0,
        }
    }
}

impl Workspace {
    pub fn record_rays(
        &mut self,
        gpu: &Gpu,
        encoder: &mut CommandEncoder,
        plan: QueryPlan,
        rays: DeviceRays,
        answers: BufferSlice,
    ) -> Result<()> {
        let plan = QueryPlan {
            filter: rays.filter.unwrap_or_default(),
            image_width: rays.image_width,
            ..plan
        };
        let mut batch = self.check_buffers(
            &plan,
            &[("the buffer of rays", rays.list)],
            rays.list.count,
            answers,
        )?;
        if rays.filter.is_none() {
            batch.starts[1] = (size_of::<Ray>() / plan.input_element_bytes()) as u32;
            batch.strides[1] = (rays.list.item_bytes / plan.input_element_bytes()) as u32;
        }
        self.record_query(gpu, encoder, plan, &batch, None)
    }

    /// With `is_signed`, a nearest point's distance gets the sign of inside.
    pub fn record_points(
        &mut self,
        gpu: &Gpu,
        encoder: &mut CommandEncoder,
        (probe, is_signed, scene): (Probe, bool, &Scene),
        points: DevicePoints,
        answers: BufferSlice,
    ) -> Result<()> {
        let create_plan = |probe| {
            let max_distance = match probe {
                Probe::Nearest => check_max_distance(points.max_distance)?,
                _ => scene.closed(points.filter.mask).map(|_| 0.0)?,
            };
            Ok(QueryPlan {
                filter: points.filter,
                max_distance,
                ..QueryPlan::new(Query::Proximity(probe), Some(scene))
            })
        };
        let (plan, sign_plan) =
            (create_plan(probe)?, is_signed.then(|| create_plan(Probe::Inside)).transpose()?);
        let batch = self.check_buffers(
            &plan,
            &[("the buffer of points", points.list)],
            points.list.count,
            answers,
        )?;
        self.record_query(gpu, encoder, plan, &batch, sign_plan)
    }

    pub fn record_pairs(
        &mut self,
        gpu: &Gpu,
        encoder: &mut CommandEncoder,
        query: Query,
        [first, second]: [HostList; 2],
        answers: BufferSlice,
    ) -> Result<()> {
        let (plan, count) = (
            QueryPlan::new(query, None),
            paired_length("second shapes", first.count, second.count)?,
        );
        let inputs =
            [("the buffer of first shapes", first), ("the buffer of second shapes", second)];
        let batch = self.check_buffers(&plan, &inputs, count, answers)?;
        self.record_query(gpu, encoder, plan, &batch, None)
    }

    /// Copies the last query's [`DeviceCounts`], which start the work buffer.
    pub fn record_counts(
        &mut self,
        gpu: &Gpu,
        encoder: &mut CommandEncoder,
        counts: BufferSlice,
    ) -> Result<()> {
        let (bytes, offset) = (size_of::<DeviceCounts>(), counts.offset() as usize);
        if !counts.buffer().usage().contains(BufferUsages::COPY_DST)
            || counts.size() < bytes as u64
            || !offset.is_multiple_of(size_of::<u32>())
        {
            let need = format!(
                "the usage COPY_DST, and {bytes} bytes at an offset that is a multiple of 4"
            );
            return Err(Error::Unfit { what: "the buffer for counts", need });
        }
        let (source, destination) =
            (self.get_work_header(gpu)?.part(0, bytes), BufferRange::whole(counts.buffer()));
        gpu.with_error_scopes(|| source.copy_to(encoder, &destination.part(offset, bytes)))
    }

    fn check_buffers<'a>(
        &self,
        plan: &QueryPlan,
        inputs: &[(&'static str, HostList<'a>)],
        count: usize,
        answers: BufferSlice<'a>,
    ) -> Result<HostBatch<'a>> {
        inputs.iter().try_for_each(|(name, list)| list.check(name, &self.limits))?;
        let inputs: Vec<_> = inputs.iter().map(|&(_, list)| list).collect();
        let answers = HostList { slice: answers, count, item_bytes: plan.record_bytes() };
        answers.check("the buffer for answers", &self.limits)?;
        answers.check_apart("the buffer for answers", &inputs)?;
        let words_per_element = (plan.input_element_bytes() / size_of::<u32>()) as u32;
        let strides = [
            inputs[0].stride() / words_per_element,
            inputs.get(1).map_or(0, HostList::stride),
            0,
            0,
        ];
        Ok(HostBatch { inputs, answers, starts: [0; 4], strides })
    }

    fn record_query(
        &mut self,
        gpu: &Gpu,
        encoder: &mut CommandEncoder,
        plan: QueryPlan,
        batch: &HostBatch,
        sign_plan: Option<QueryPlan>,
    ) -> Result<()> {
        let bound = plan.bind(gpu, UploadMode::Recorded)?;
        let sign_query = sign_plan.map(|plan| plan.bind(gpu, UploadMode::Recorded)).transpose()?;
        let item_bytes = batch
            .inputs
            .iter()
            .fold(batch.answers.item_bytes, |most, list| most.max(list.item_bytes));
        let mut commands = CommandList::default();
        for items in
            pages(gpu, batch.answers.count, item_bytes, self.get_max_page_items(&bound.plan))
        {
            let page = QueryPage {
                slot_count: items.len() * bound.plan.slots_per_ray,
                ..batch.get_page(&items)
            };
            match &sign_query {
                Some(sign_query) => {
                    self.append_signed_query(gpu, &mut commands, [sign_query, &bound], page)?
                }
                None => drop(self.append_query(gpu, &mut commands, &bound, &page)?),
            }
        }
        commands.clears.push(self.get_work_header(gpu)?);
        self.encode_commands(gpu, encoder, commands)
    }

    fn append_signed_query(
        &mut self,
        gpu: &Gpu,
        commands: &mut CommandList,
        [inside, nearest]: [&BoundQuery; 2],
        page: QueryPage,
    ) -> Result<()> {
        self.reserve_work(gpu, nearest, &page)?;
        let verdicts = self.get_scratch(gpu, Scratch::Records, page.count)?;
        let inside_page =
            QueryPage { inputs: page.inputs.clone(), answers: verdicts.clone(), ..page };
        self.append_query(gpu, commands, inside, &inside_page)?;
        let work = self.append_query(gpu, commands, nearest, &page)?;
        for first_item in (0..page.count).step_by(gpu.get_max_dispatch_items()) {
            let batch = Batch {
                count: page.count as u32,
                first_item: first_item as u32,
                parameters: nearest.pack_parameters(page.count),
                ..Batch::default()
            };
            let workgroup_count =
                gpu.get_max_dispatch_items().min(page.count - first_item).div_ceil(WORKGROUP_SIZE);
            let dispatch = Dispatch::new(
                Kernel::ApplySign,
                batch,
                vec![verdicts.clone()],
                &page.answers,
                workgroup_count,
            );
            commands.dispatches.push(Dispatch { work: Some(work.clone()), ..dispatch });
        }
        Ok(())
    }
}
