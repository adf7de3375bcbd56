//! The dispatches of one query, streamed or recorded: a filter pass in `f32`, and an exact pass for what that leaves uncertain.

use super::commands::{CommandList, Dispatch, DispatchSize};
use super::layout::{
    Batch, OverlapOutput, ProximityParameters, Quad, ROOT_WORDS, RayParameters, TILE_SIDE,
    WORKGROUP_SIZE, WorkHeader,
};
use super::resources::{BufferRange, Table};
use super::scene::SceneParts;
use super::shaders::Kernel;
use super::upload::UploadMode;
use super::workspace::Scratch;
use super::{
    DeviceHit, DeviceListedHit, DeviceNearest, DevicePair, Gpu, Least, Probe, Query, Search,
    Verdict, Workspace,
};
use crate::error::Result;
use crate::scene::{Filter, Kind, Patches, Scene};
use std::sync::Arc;

const HEADER_WORDS: usize = size_of::<WorkHeader>() / size_of::<u32>();
/// The words of an entry of the queue, and of the state of inside's filter pass.
const QUEUE_WORDS: usize = 2;
const WINDINGS_WORDS: usize = 4;
/// The words of a `DispatchIndirectArgs`, padded to a quad.
const ARGUMENT_WORDS: usize = 4;
/// The exact pass takes the queue in rounds, each a dispatch in which an invocation takes up to this many entries. With the limit
/// on an entry's instructions, that bounds the time of a dispatch.
const ENTRIES_PER_INVOCATION: usize = 8;
/// The exact pass has an invocation for this many items, so that on an ordinary batch none takes a second entry. It has at least
/// `MIN_INVOCATION_COUNT`, and its memory has a limit.
const ITEMS_PER_INVOCATION: usize = 128;
const MIN_INVOCATION_COUNT: usize = 4096;
const MAX_MEMORY_BYTES: usize = 128 << 20;

/// A query with everything that is the same for all of its items.
#[derive(Clone)]
pub(crate) struct QueryPlan<'a> {
    pub query: Query,
    pub scene: Option<&'a Scene>,
    /// For winding numbers, in place of the scene's parts.
    pub patches: Option<&'a Arc<Patches>>,
    /// For items that have none of their own.
    pub filter: Filter,
    /// Whether each ray's direction is the point that it reaches at `t = 1`.
    pub is_segment: bool,
    /// The rays in a row, if they are an image.
    pub image_width: Option<usize>,
    /// The slots behind each ray's verdict, for a recorded list of hits. A streamed one has them as an input.
    pub slots_per_ray: usize,
    /// For points that have no radius of their own.
    pub max_distance: f32,
    pub overlap_output: OverlapOutput,
    pub is_surface_only: bool,
}

impl<'a> QueryPlan<'a> {
    pub fn new(query: Query, scene: Option<&'a Scene>) -> Self {
        QueryPlan {
            query,
            scene,
            patches: None,
            filter: Filter::ALL,
            is_segment: false,
            image_width: None,
            slots_per_ray: 0,
            max_distance: 0.0,
            overlap_output: OverlapOutput::Any,
            is_surface_only: false,
        }
    }

    /// The size of what the shaders write for each item.
    pub(super) fn record_bytes(&self) -> usize {
        match self.query {
            Query::Rays(Search::Closest) => size_of::<DeviceHit>(),
            Query::Rays(Search::All) => {
                size_of::<Verdict>() + self.slots_per_ray * size_of::<DeviceListedHit>()
            }
            Query::Rays(Search::Steps) => size_of::<[u32; 2]>(),
            Query::Proximity(Probe::Nearest) => size_of::<DeviceNearest>(),
            Query::Proximity(Probe::Sweep) | Query::Winding => size_of::<Least>(),
            Query::RayPair(_) => size_of::<DevicePair>(),
            Query::Rays(Search::Any | Search::Count)
            | Query::Proximity(Probe::Overlap | Probe::Inside)
            | Query::TriangleBox => size_of::<Verdict>(),
        }
    }

    /// The size of an element of the first input's array in the shader.
    pub(super) fn input_element_bytes(&self) -> usize {
        match self.query {
            Query::Rays(_) | Query::RayPair(_) => size_of::<Quad>(),
            _ => size_of::<u32>(),
        }
    }

    /// Uploads what the device lacks.
    pub(super) fn bind(self, gpu: &Gpu, mode: UploadMode) -> Result<BoundQuery<'a>> {
        let parts = match (self.query, self.scene, self.patches) {
            (_, _, Some(patches)) => gpu.get_winding_parts(patches)?,
            (_, Some(scene), _) => gpu.get_scene_parts(scene, mode)?,
            (Query::RayPair(kind), ..) => SceneParts::for_pairs(kind),
            _ => SceneParts::for_pairs(Kind::Box),
        };
        let table = match (self.query, self.scene) {
            (Query::Proximity(Probe::Inside), Some(scene)) => {
                gpu.get_unoriented_objects(scene, mode)?
            }
            _ => None,
        };
        Ok(BoundQuery { plan: self, parts, table })
    }
}

/// A query whose scene is on the device.
pub(super) struct BoundQuery<'a> {
    pub plan: QueryPlan<'a>,
    parts: Arc<SceneParts>,
    table: Option<Table>,
}

/// The buffers of up to [`Workspace::get_max_page_items`] items.
pub(super) struct QueryPage {
    pub count: usize,
    /// A pair test has two.
    pub inputs: Vec<BufferRange>,
    pub starts: [u32; 4],
    pub strides: [u32; 4],
    pub answers: BufferRange,
    /// The slots of all lists of hits.
    pub slot_count: usize,
}

impl BoundQuery<'_> {
    pub fn pack_parameters(&self, count: usize) -> Quad {
        let (plan, placeholder_object) = (&self.plan, self.parts.placeholder_object);
        if let Query::Proximity(_) = plan.query {
            return bytemuck::cast(ProximityParameters {
                max_distance: plan.max_distance,
                overlap_output: plan.overlap_output as u32,
                is_surface_only: plan.is_surface_only.into(),
                placeholder_object,
            });
        }
        let width = plan
            .image_width
            .filter(|&width| (1..=count).contains(&width) && width.is_multiple_of(TILE_SIDE));
        bytemuck::cast(RayParameters {
            is_segment: plan.is_segment.into(),
            tile_columns: width.map_or(1, |width| width / TILE_SIDE) as u32,
            tiled_count: width.map_or(0, |width| count - count % (width * TILE_SIDE)) as u32,
            placeholder_object,
        })
    }
}

impl Workspace {
    /// The most items whose queue and state fit the work buffer.
    pub(super) fn get_max_page_items(&self, plan: &QueryPlan) -> usize {
        let root_bytes = plan.slots_per_ray * ROOT_WORDS * size_of::<u32>();
        let with_roots =
            (self.get_max_binding_bytes() / 2).min(MAX_MEMORY_BYTES).checked_div(root_bytes);
        (self.get_max_binding_bytes() / 32).min(1 << 24).min(with_roots.unwrap_or(usize::MAX))
    }

    /// The start of the work buffer.
    pub(super) fn get_work_header(&mut self, gpu: &Gpu) -> Result<BufferRange> {
        Ok(self.get_scratch(gpu, Scratch::Work, HEADER_WORDS + 2)?.part(0, size_of::<WorkHeader>()))
    }

    /// Lays out the work buffer for a page, and grows it if need be. Returns it with the fields of a [`Batch`] that describe it.
    ///
    /// All queries of a command list share one buffer, so the largest is to be reserved first. The queue takes at most a quarter
    /// of a binding, the state of a round or the roots of lists a half, and the invocations' memory an eighth.
    pub(super) fn reserve_work(
        &mut self,
        gpu: &Gpu,
        bound: &BoundQuery,
        page: &QueryPage,
    ) -> Result<(BufferRange, Batch)> {
        let (query, count) = (bound.plan.query, page.count);
        let Some(task_words) = query.task_words() else {
            return Ok((self.get_scratch(gpu, Scratch::Work, HEADER_WORDS + 2)?, Batch::default()));
        };
        let invocation_words = bound.parts.by_class.iter().try_fold(1, |most, &(class, _)| {
            gpu.get_pipeline(Kernel::ExactPass(query, class))
                .map(|pipeline| pipeline.invocation_words.max(most))
        })?;
        let memory_words =
            MAX_MEMORY_BYTES.min(gpu.info.max_binding_bytes as usize / 8) / size_of::<u32>();
        let invocation_count = (count / ITEMS_PER_INVOCATION)
            .max(MIN_INVOCATION_COUNT)
            .min(count.min(memory_words / invocation_words).max(1))
            .next_multiple_of(WORKGROUP_SIZE);
        // Mesa's limit on loop iterations counts all the entries that an invocation takes. The targets that `verify` gives
        // lower limits take several, as on hardware.
        let is_mesa = gpu.info.name.contains("pipe") && gpu.settings.limits.is_none();
        let round_size = invocation_count * if is_mesa { 1 } else { ENTRIES_PER_INVOCATION };
        let state_words = match query {
            Query::Rays(Search::All) => task_words * count + ROOT_WORDS * page.slot_count,
            Query::Proximity(Probe::Inside) if bound.parts.has_several() => {
                (task_words * round_size.min(count)).max(WINDINGS_WORDS * count)
            }
            _ => task_words * round_size.min(count),
        };
        let memory_start = QUEUE_WORDS * count + state_words;
        let word_count = HEADER_WORDS + memory_start + invocation_count * invocation_words;
        let batch = Batch {
            state_start: (QUEUE_WORDS * count) as u32,
            round_size: round_size as u32,
            invocation_count: invocation_count as u32,
            memory_start: memory_start as u32,
            ..Batch::default()
        };
        Ok((self.get_scratch(gpu, Scratch::Work, word_count)?, batch))
    }

    /// Returns the work buffer, whose header the caller clears once for each command list.
    pub(super) fn append_query(
        &mut self,
        gpu: &Gpu,
        commands: &mut CommandList,
        bound: &BoundQuery,
        page: &QueryPage,
    ) -> Result<BufferRange> {
        let (query, count) = (bound.plan.query, page.count);
        let (work, batch) = self.reserve_work(gpu, bound, page)?;
        commands.require_uploads(&bound.parts.uploads);

        let batch = Batch {
            count: count as u32,
            starts: page.starts,
            strides: [
                page.strides[0],
                page.strides[1],
                page.strides[2],
                bound.plan.slots_per_ray as u32,
            ],
            shared_filter: bound.plan.filter,
            parameters: bound.pack_parameters(count),
            ..batch
        };
        let create_dispatch = |kernel, first_item: usize, parts: &Vec<_>, workgroup_count| {
            let batch = Batch { first_item: first_item as u32, ..batch };
            Dispatch {
                work: Some(work.clone()),
                table: bound.table.clone(),
                parts: parts.clone(),
                ..Dispatch::new(kernel, batch, page.inputs.clone(), &page.answers, workgroup_count)
            }
        };
        for first_item in (0..count).step_by(gpu.get_max_dispatch_items()) {
            let workgroup_count =
                gpu.get_max_dispatch_items().min(count - first_item).div_ceil(WORKGROUP_SIZE);
            commands.dispatches.extend(bound.parts.by_class.iter().map(|(class, parts)| {
                create_dispatch(
                    Kernel::FilterPass(query, *class),
                    first_item,
                    parts,
                    workgroup_count,
                )
            }));
        }
        if let round_size @ 1.. = batch.round_size as usize {
            let round_count = count.div_ceil(round_size);
            let arguments =
                self.get_scratch(gpu, Scratch::ExactPassArguments, ARGUMENT_WORDS * round_count)?;
            let prepare = Dispatch::new(Kernel::PrepareExactPass, batch, Vec::new(), &arguments, 1);
            commands.dispatches.push(Dispatch { work: Some(work.clone()), ..prepare });
            for round in 0..round_count {
                let argument_bytes = ARGUMENT_WORDS * size_of::<u32>();
                commands.dispatches.extend(bound.parts.by_class.iter().map(|(class, parts)| {
                    Dispatch {
                        size: DispatchSize::Indirect(
                            arguments.part(round * argument_bytes, argument_bytes),
                        ),
                        ..create_dispatch(
                            Kernel::ExactPass(query, *class),
                            round * round_size,
                            parts,
                            0,
                        )
                    }
                }));
            }
        }
        Ok(work)
    }
}
