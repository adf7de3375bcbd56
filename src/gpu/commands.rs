//! A list of GPU commands, and the one function that encodes it, for streamed and for recorded work.
//!
//! Everything that can fail is done before the encoder is touched, so an error leaves it as it was.

use super::layout::{ALIGNMENT, CullParameters, VIEWS_BYTES, new_stamp};
use super::pipelines::Pipeline;
use super::resources::{BufferRange, Layout, Table};
use super::shaders::Kernel;
use super::staging::PendingUploadGuard;
use super::upload::PendingUpload;
use super::workspace::Scratch;
use super::{Gpu, Workspace};
use crate::error::Result;
use crate::frustum::View;

pub(super) enum DispatchSize {
    Workgroups(usize),
    Indirect(BufferRange),
}

pub(super) struct Dispatch {
    pub kernel: Kernel,
    /// The bytes of its uniform.
    pub parameters: Vec<u8>,
    /// Up to three.
    pub inputs: Vec<BufferRange>,
    pub answers: BufferRange,
    /// Culling has none.
    pub work: Option<BufferRange>,
    pub table: Option<Table>,
    /// It runs once for each of these parts of a scene, or once if there are none.
    pub parts: Vec<wgpu::BindGroup>,
    pub size: DispatchSize,
}

impl Dispatch {
    pub fn new(
        kernel: Kernel,
        parameters: impl bytemuck::Pod,
        inputs: Vec<BufferRange>,
        answers: &BufferRange,
        workgroup_count: usize,
    ) -> Dispatch {
        Dispatch {
            kernel,
            parameters: bytemuck::bytes_of(&parameters).to_vec(),
            inputs,
            answers: answers.clone(),
            work: None,
            table: None,
            parts: Vec::new(),
            size: DispatchSize::Workgroups(workgroup_count),
        }
    }

    pub fn repeat_count(&self) -> usize {
        self.parts.len().max(1)
    }
}

/// What is done, in the order of the fields.
#[derive(Default)]
pub(super) struct CommandList {
    pub views: Vec<View>,
    /// Of the resources that it uses.
    uploads: Vec<PendingUpload>,
    /// Changes of a cull set, each to the start of its range.
    pub changes: Vec<(Vec<u32>, BufferRange)>,
    pub change_guard: Option<PendingUploadGuard>,
    /// Sources and destinations.
    pub input_copies: Vec<[BufferRange; 2]>,
    pub clears: Vec<BufferRange>,
    pub dispatches: Vec<Dispatch>,
    pub output_copies: Vec<[BufferRange; 2]>,
}

impl CommandList {
    pub fn add_culling(
        &mut self,
        kernel: Kernel,
        parameters: CullParameters,
        inputs: Vec<BufferRange>,
        answers: &BufferRange,
        workgroup_count: usize,
    ) {
        if workgroup_count > 0 {
            self.dispatches.push(Dispatch::new(
                kernel,
                parameters,
                inputs,
                answers,
                workgroup_count,
            ));
        }
    }

    pub fn require_uploads<'a>(&mut self, uploads: impl IntoIterator<Item = &'a PendingUpload>) {
        for upload in uploads.into_iter().filter(|upload| upload.is_pending()) {
            if !self.uploads.iter().any(|listed| listed.is_same(upload)) {
                self.uploads.push(upload.clone());
            }
        }
    }
}

/// A dispatch with its pipeline and its first bind group.
type BoundDispatch<'a> = (&'a Dispatch, (Pipeline, wgpu::BindGroup));

impl Workspace {
    pub(super) fn encode_commands(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        mut commands: CommandList,
    ) -> Result<()> {
        let dispatches = std::mem::take(&mut commands.dispatches);
        let (mut uniform_bytes, stamp) =
            (bytemuck::cast_slice(&commands.views).to_vec(), new_stamp());
        for (index, dispatch) in dispatches.iter().enumerate() {
            uniform_bytes.resize(VIEWS_BYTES + index * ALIGNMENT, 0);
            uniform_bytes.extend(&dispatch.parameters);
        }
        let stamp_offset = uniform_bytes.len();
        uniform_bytes.extend(stamp.to_ne_bytes());
        let uniforms =
            self.get_scratch(gpu, Scratch::Uniforms, uniform_bytes.len() / size_of::<u32>())?;
        let bound = self.bind_dispatches(gpu, &dispatches, &uniforms)?;
        for (dispatch, (pipeline, _)) in &bound {
            commands.require_uploads(
                dispatch.table.iter().chain(&pipeline.bytecode).map(|table| &table.upload),
            );
        }
        let acknowledgement = (commands.change_guard.is_some() || !commands.uploads.is_empty())
            .then(|| gpu.with_error_scopes(|| self.acknowledgements.take_buffer(gpu)))
            .transpose()?;
        let (staged_uniforms, staged_changes) =
            self.stage_parameters(gpu, &uniform_bytes, &commands.changes)?;

        gpu.with_error_scopes(|| {
            staged_uniforms.copy_to(encoder, &uniforms);
            commands.uploads.iter().for_each(|upload| upload.encode_copies(encoder));
            for (staged, (_, destination)) in staged_changes.iter().zip(&commands.changes) {
                staged.copy_to(encoder, destination);
            }
            if let Some(buffer) = acknowledgement {
                let staged_stamp = staged_uniforms.part(stamp_offset, size_of_val(&stamp));
                self.acknowledgements.request(encoder, buffer, (stamp, &staged_stamp), move || {
                    commands.uploads.iter().for_each(PendingUpload::acknowledge);
                    commands.change_guard.into_iter().for_each(PendingUploadGuard::acknowledge);
                });
            }
            self.recall_staging_on_submit(encoder);
            commands
                .input_copies
                .iter()
                .for_each(|[source, destination]| source.copy_to(encoder, destination));
            for range in &commands.clears {
                encoder.clear_buffer(&range.buffer, range.offset as u64, Some(range.bytes as u64));
            }
            self.encode_passes(gpu, encoder, &bound);
            commands
                .output_copies
                .iter()
                .for_each(|[source, destination]| source.copy_to(encoder, destination));
        })
    }

    fn bind_dispatches<'a>(
        &mut self,
        gpu: &Gpu,
        dispatches: &'a [Dispatch],
        uniforms: &BufferRange,
    ) -> Result<Vec<BoundDispatch<'a>>> {
        let pipelines = dispatches.iter().map(|dispatch| gpu.get_pipeline(dispatch.kernel));
        let pipelines = pipelines.collect::<Result<Vec<_>>>()?;
        let (unused_input, views) =
            (self.get_scratch(gpu, Scratch::Unused, 4)?, uniforms.part(0, VIEWS_BYTES));
        let bind = |(index, (dispatch, pipeline)): (usize, (&'a Dispatch, Pipeline))| {
            let parameters =
                uniforms.part(VIEWS_BYTES + index * ALIGNMENT, dispatch.parameters.len());
            let input =
                |index: usize| dispatch.inputs.get(index).unwrap_or(&unused_input).as_binding();
            let [bytecode, table] = [&pipeline.bytecode, &dispatch.table]
                .map(|table| table.as_ref().unwrap_or(&gpu.empty_table).as_binding());
            let layout = dispatch.kernel.layouts()[0];
            let rest = match (&dispatch.work, layout) {
                (Some(work), Layout::Pair) => [work.as_binding(), bytecode, input(1)],
                (Some(work), _) => [work.as_binding(), bytecode, table],
                (None, _) => [input(1), input(2), views.as_binding()],
            };
            let resources = [parameters.as_binding(), input(0), dispatch.answers.as_binding()];
            let group = gpu.create_bind_group(
                &dispatch.kernel.name(),
                layout,
                resources.into_iter().chain(rest),
            );
            (dispatch, (pipeline, group))
        };
        gpu.with_error_scopes(|| dispatches.iter().zip(pipelines).enumerate().map(bind).collect())
    }

    /// Each pass is a command buffer, of which Metal has a limited number, so there are two only to be timed.
    fn encode_passes(
        &self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        bound: &[BoundDispatch],
    ) {
        let Some(query_set) = &self.timestamps else {
            return encode_pass(gpu, encoder, "secant queries", None, bound);
        };
        let starts_exact_pass =
            |(dispatch, _): &BoundDispatch| dispatch.kernel == Kernel::PrepareExactPass;
        let (filter_pass, exact_pass) =
            bound.split_at(bound.iter().rposition(starts_exact_pass).unwrap_or(bound.len()));
        let passes = [
            ("secant filter pass", filter_pass, Some(0), 1),
            ("secant exact pass", exact_pass, None, 2),
        ];
        for (label, dispatches, beginning_of_pass_write_index, end_index) in passes {
            let timestamp_writes = wgpu::ComputePassTimestampWrites {
                query_set,
                beginning_of_pass_write_index,
                end_of_pass_write_index: Some(end_index),
            };
            encode_pass(gpu, encoder, label, Some(timestamp_writes), dispatches);
        }
    }
}

#[cfg_attr(not(test), expect(unused_variables, reason = "only tests inject faults"))]
fn encode_pass(
    gpu: &Gpu,
    encoder: &mut wgpu::CommandEncoder,
    label: &str,
    timestamp_writes: Option<wgpu::ComputePassTimestampWrites>,
    bound: &[BoundDispatch],
) {
    let mut pass = encoder
        .begin_compute_pass(&wgpu::ComputePassDescriptor { label: Some(label), timestamp_writes });
    for (dispatch, (pipeline, group)) in bound {
        pass.set_pipeline(&pipeline.handle);
        pass.set_bind_group(0, group, &[]);
        for index in 0..dispatch.repeat_count() {
            pass.set_bind_group(1, dispatch.parts.get(index), &[]);
            match &dispatch.size {
                DispatchSize::Indirect(arguments) => {
                    pass.dispatch_workgroups_indirect(&arguments.buffer, arguments.offset as u64)
                }
                &DispatchSize::Workgroups(count) => {
                    #[cfg(test)]
                    let count =
                        gpu.faults.inject_dispatch_fault(&gpu.device, dispatch.kernel, count);
                    pass.dispatch_workgroups(count as u32, 1, 1)
                }
            }
        }
    }
}
