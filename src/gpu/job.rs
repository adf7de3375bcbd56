//! What the engine hands to a [`Stream`](super::stream::Stream), and the commands for one chunk of it.

use super::commands::{CommandList, Dispatch, DispatchSize};
use super::layout::{
    Batch, CullParameters, FLAT_GROUP_OBJECTS, WORKGROUP_SIZE, WorkHeader, new_stamp,
};
use super::passes::{BoundQuery, QueryPage};
use super::recording::begin_culling;
use super::resources::BufferRange;
use super::shaders::Kernel;
use super::upload::UploadMode;
use super::workspace::Scratch;
use super::{Candidate, Gpu, Query, QueryPlan, Workspace};
use crate::error::Result;
use crate::frustum::Frustum;
use crate::kept::CullSet;
use crate::scene::{Filter, Hit};
use crate::shape::{Bounds, Form, Ray};
use std::ops::Range;

/// Passes the bytes of a range of items to its second argument.
type Read<'a> = dyn Fn(Range<usize>, &mut dyn FnMut(&[u8])) + Sync + 'a;

/// One list of inputs.
pub(crate) struct Input<'a> {
    pub(super) item_bytes: usize,
    /// It has one item, which stands for all.
    pub(super) is_single: bool,
    pub(super) read: Box<Read<'a>>,
}

impl<'a> Input<'a> {
    /// A single item stands for all.
    pub fn broadcast<T: bytemuck::Pod + Sync>(items: &'a [T]) -> Self {
        Input { is_single: items.len() == 1, ..Input::from_slice(items) }
    }

    pub fn from_slice<T: bytemuck::Pod + Sync>(items: &'a [T]) -> Self {
        Input::from_bytes(bytemuck::cast_slice(items), size_of::<T>())
    }

    /// A single filter is a parameter of the query, and is not sent.
    pub fn from_filters(filters: &'a [Filter]) -> Self {
        match filters.len() {
            0 | 1 => Input { is_single: true, ..Input::from_bytes(&[], 0) },
            _ => Input::from_slice(filters),
        }
    }

    /// For rays that may have to be converted first.
    pub fn from_rays(read: impl Fn(Range<usize>, &mut dyn FnMut(&[u8])) + Sync + 'a) -> Self {
        Input { item_bytes: size_of::<Ray>(), is_single: false, read: Box::new(read) }
    }

    fn from_bytes(bytes: &'a [u8], item_bytes: usize) -> Self {
        let read = move |range: Range<usize>, consume: &mut dyn FnMut(&[u8])| {
            consume(&bytes[range.start * item_bytes..range.end * item_bytes])
        };
        Input { item_bytes, is_single: false, read: Box::new(read) }
    }

    /// What is sent of it for a chunk.
    pub(super) fn select_items(&self, items: &Range<usize>) -> Range<usize> {
        if self.is_single { 0..1 } else { items.clone() }
    }
}

/// Some of a job's items, which pass through the device together.
pub(crate) struct Chunk {
    pub items: Range<usize>,
    /// The slots of all their lists, if the job writes lists.
    pub slot_count: usize,
}

impl From<Range<usize>> for Chunk {
    fn from(items: Range<usize>) -> Chunk {
        Chunk { items, slot_count: 0 }
    }
}

/// The layout that results come back in, with the words of each. Twin of `shaders/entry/format_results.wgsl`.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ResultFormat {
    /// The shader's own record.
    Verbatim(usize),
    /// One byte.
    Boolean,
    Count,
    SceneHit,
    Span(usize),
    FlatHit(usize),
}

impl ResultFormat {
    /// The shader's constant, and the whole words of a result.
    pub(super) fn describe(self) -> [usize; 2] {
        match self {
            ResultFormat::Verbatim(word_count) => [0, word_count],
            ResultFormat::Boolean => [1, 0],
            ResultFormat::Count => [2, 1],
            ResultFormat::SceneHit => [3, size_of::<Hit>() / size_of::<u32>()],
            ResultFormat::Span(word_count) => [4, word_count],
            ResultFormat::FlatHit(word_count) => [5, word_count],
        }
    }

    pub fn result_bytes(self) -> usize {
        (self.describe()[1] * size_of::<u32>()).max(1)
    }

    /// Where the bits of unresolved items start, behind this many results.
    pub(super) fn get_mask_start(self, count: usize) -> usize {
        (count * self.result_bytes()).div_ceil(size_of::<u32>())
    }
}

pub(crate) struct Job<'a> {
    pub(super) inputs: Vec<Input<'a>>,
    pub(super) kind: JobKind<'a>,
}

pub(super) enum JobKind<'a> {
    /// Without a format, a chunk's results are a verdict for each item and then the slots of their lists.
    Query(BoundQuery<'a>, Option<ResultFormat>),
    /// A chunk's results are a mask for each frustum of what may be kept, and then one of what is certain.
    CullBounds(&'a [Frustum], Form),
    /// It has one chunk, whose results are a mask for each frustum of what may be kept, and then one of what is uncertain.
    CullSet(&'a [Frustum], &'a mut CullSet),
}

/// Where a chunk's commands leave their output.
pub(super) struct ChunkOutput {
    pub results: BufferRange,
    /// A [`WorkHeader`] for a query, and the sum of the stamps for culling.
    pub status: BufferRange,
    /// Its `dispatch_count` or that sum, if every dispatch has run.
    pub expected_token: u32,
}

impl<'a> Job<'a> {
    /// The inputs are the items, their filters and the slots of their lists, or the two lists of a pair test.
    pub fn for_query(
        gpu: &Gpu,
        plan: QueryPlan<'a>,
        inputs: Vec<Input<'a>>,
        format: Option<ResultFormat>,
    ) -> Result<Self> {
        Ok(Job { inputs, kind: JobKind::Query(plan.bind(gpu, UploadMode::Blocking)?, format) })
    }

    pub fn for_bounds(frustums: &'a [Frustum], bounds: &Bounds<'a>) -> Self {
        let item_bytes = bounds.form.fields() * size_of::<f32>();
        let values = Input {
            is_single: size_of_val(bounds.values) == item_bytes,
            ..Input::from_bytes(bytemuck::cast_slice(bounds.values), item_bytes)
        };
        let inputs = [values].into_iter().chain(bounds.matrices.map(Input::broadcast)).collect();
        Job { inputs, kind: JobKind::CullBounds(frustums, bounds.form) }
    }

    pub fn for_cull_set(frustums: &'a [Frustum], set: &'a mut CullSet) -> Self {
        Job { inputs: Vec::new(), kind: JobKind::CullSet(frustums, set) }
    }

    /// Whether its first input is a ray for each item.
    pub(super) fn has_rays(&self) -> bool {
        let JobKind::Query(bound, _) = &self.kind else { return false };
        matches!(bound.plan.query, Query::Rays(_) | Query::RayPair(_)) && !self.inputs[0].is_single
    }

    pub(super) fn get_result_words(&self, chunk: &Chunk) -> usize {
        let (count, mask_words) = (chunk.items.len(), chunk.items.len().div_ceil(32));
        match &self.kind {
            JobKind::Query(_, Some(format)) => format.get_mask_start(count) + mask_words,
            JobKind::Query(bound, None) => {
                let is_rays = matches!(bound.plan.query, Query::Rays(_));
                let slot_bytes = if is_rays { size_of::<Hit>() } else { size_of::<Candidate>() };
                count + chunk.slot_count * slot_bytes / size_of::<u32>()
            }
            JobKind::CullBounds(frustums, _) | JobKind::CullSet(frustums, _) => {
                2 * frustums.len() * mask_words
            }
        }
    }

    /// `lists` are the chunk's inputs, in one buffer. The results are written to `mapped_results` if there is one.
    pub(super) fn append_commands(
        &mut self,
        gpu: &Gpu,
        workspace: &mut Workspace,
        commands: &mut CommandList,
        (chunk, lists): (&Chunk, &[BufferRange]),
        mapped_results: Option<BufferRange>,
    ) -> Result<ChunkOutput> {
        let (count, result_words) = (chunk.items.len(), self.get_result_words(chunk));
        let get_strides = |element_bytes: [usize; 2]| {
            let mut strides = [0; 4];
            for (list, input) in
                self.inputs.iter().enumerate().filter(|(_, input)| !input.is_single)
            {
                strides[list] = (input.item_bytes / element_bytes[list.min(1)]) as u32;
            }
            strides
        };
        let (masks, parameters) = match &mut self.kind {
            JobKind::Query(bound, format) => {
                let results = mapped_results.map_or_else(
                    || workspace.get_scratch(gpu, Scratch::Results, result_words),
                    Ok,
                )?;
                let answers = match format {
                    Some(_) => workspace.get_scratch(
                        gpu,
                        Scratch::Records,
                        count * bound.plan.record_bytes() / size_of::<u32>(),
                    )?,
                    None => results.clone(),
                };
                let element_bytes = bound.plan.input_element_bytes();
                let (mut inputs, mut starts) = (lists.to_vec(), [0; 4]);
                let strides = if bound.plan.scene.is_some() {
                    // A scene takes the other storage bindings, so all lists share one.
                    let end = lists[lists.len() - 1].offset + lists[lists.len() - 1].bytes;
                    inputs = vec![lists[0].part(0, end.next_multiple_of(element_bytes))];
                    starts
                        .iter_mut()
                        .zip(lists)
                        .for_each(|(start, list)| *start = (list.offset / element_bytes) as u32);
                    get_strides([element_bytes; 2])
                } else {
                    get_strides([element_bytes, size_of::<u32>()])
                };
                let page = QueryPage {
                    count,
                    inputs,
                    starts,
                    strides,
                    answers,
                    slot_count: chunk.slot_count,
                };
                return append_query(gpu, workspace, commands, (bound, *format), page, results);
            }
            JobKind::CullBounds(frustums, form) => {
                let masks = workspace.get_scratch(gpu, Scratch::Masks, result_words + 1)?;
                let parameters = CullParameters {
                    count: count as u32,
                    strides: get_strides([size_of::<u32>(); 2]),
                    ..begin_stamped_culling(commands, frustums, count)?
                };
                commands.clears.push(masks.clone());
                let kernel = Kernel::CullFlat(*form, lists.len() > 1);
                commands.add_culling(
                    kernel,
                    parameters,
                    lists.to_vec(),
                    &masks,
                    count.div_ceil(FLAT_GROUP_OBJECTS),
                );
                (masks, parameters)
            }
            JobKind::CullSet(frustums, set) => {
                let parameters = begin_stamped_culling(commands, frustums, count)?;
                (workspace.cull_kept(gpu, commands, parameters, set)?, parameters)
            }
        };
        commands.add_culling(Kernel::FinalStamp, parameters, Vec::new(), &masks, 1);
        let stamp_count =
            commands.dispatches.iter().filter(|dispatch| dispatch.kernel != Kernel::Patch).count();
        let result_bytes = result_words * size_of::<u32>();
        Ok(ChunkOutput {
            results: masks.part(0, result_bytes),
            status: masks.part(result_bytes, size_of::<u32>()),
            expected_token: parameters.stamp.wrapping_mul(stamp_count as u32),
        })
    }
}

fn begin_stamped_culling(
    commands: &mut CommandList,
    frustums: &[Frustum],
    count: usize,
) -> Result<CullParameters> {
    let parameters = begin_culling(commands, frustums, count)?;
    Ok(CullParameters {
        stamp: new_stamp(),
        stamp_at: 2 * parameters.mask_words() as u32,
        ..parameters
    })
}

fn append_query(
    gpu: &Gpu,
    workspace: &mut Workspace,
    commands: &mut CommandList,
    (bound, format): (&BoundQuery, Option<ResultFormat>),
    page: QueryPage,
    results: BufferRange,
) -> Result<ChunkOutput> {
    let work = workspace.append_query(gpu, commands, bound, &page)?;
    let status = work.part(0, size_of::<WorkHeader>());
    // A verdict that is still zero afterwards shows that a shader stopped early.
    commands
        .clears
        .extend([status.clone(), page.answers.part(0, page.count * bound.plan.record_bytes())]);
    if let Some(format) = format {
        let [code, word_count] = format.describe();
        let batch = Batch {
            count: page.count as u32,
            strides: [(bound.plan.record_bytes() / size_of::<u32>()) as u32, 0, 0, 0],
            parameters: [code, word_count, format.get_mask_start(page.count), 0]
                .map(|word| word as u32),
            ..Batch::default()
        };
        let workgroup_count = page.count.div_ceil(WORKGROUP_SIZE);
        commands.dispatches.push(Dispatch::new(
            Kernel::FormatResults,
            batch,
            vec![page.answers],
            &results,
            workgroup_count,
        ));
    }
    // The download buffer still has an earlier chunk's token, which must not pass for this one's.
    let (stamp, mut expected_token) = (new_stamp(), 0u32);
    for dispatch in &mut commands.dispatches {
        dispatch.work.get_or_insert_with(|| work.clone());
        dispatch.parameters[std::mem::offset_of!(Batch, stamp)..][..size_of_val(&stamp)]
            .copy_from_slice(&stamp.to_ne_bytes());
        if let DispatchSize::Workgroups(_) = dispatch.size {
            expected_token =
                expected_token.wrapping_add(stamp.wrapping_mul(dispatch.repeat_count() as u32));
        }
    }
    Ok(ChunkOutput { results, status, expected_token })
}
