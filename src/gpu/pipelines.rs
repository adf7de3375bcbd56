//! Compiles each kernel on its first use.

use super::Gpu;
use super::pipeline_cache::PipelineCacheFile;
use super::resources::{Layout, Table};
use super::shaders::Kernel;
use super::upload::UploadMode;
use crate::error::Result;
use crate::threads::lock;
use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock};

#[derive(Clone)]
pub(super) struct Pipeline {
    pub handle: wgpu::ComputePipeline,
    /// The programs of an exact pass.
    pub bytecode: Option<Table>,
    /// The memory that each of its invocations needs in the work buffer.
    pub invocation_words: usize,
}

type Compiled = OnceLock<Result<Pipeline, String>>;

#[derive(Default)]
pub(super) struct Pipelines {
    compiled: Mutex<HashMap<Kernel, Arc<Compiled>>>,
    cache_file: OnceLock<Option<PipelineCacheFile>>,
}

impl Gpu {
    pub(super) fn get_pipeline(&self, kernel: Kernel) -> Result<Pipeline> {
        let cell = lock(&self.pipelines.compiled).entry(kernel).or_default().clone();
        let compiled =
            cell.get_or_init(|| self.compile_kernel(kernel).map_err(|error| error.to_string()));
        compiled.clone().map_err(|cause| {
            // The cause may be temporary, as a lack of memory is.
            lock(&self.pipelines.compiled).remove(&kernel);
            self.failure(format!("cannot compile the pipeline {}: {cause}", kernel.name()))
        })
    }

    fn compile_kernel(&self, kernel: Kernel) -> Result<Pipeline> {
        let (name, (source, programs)) =
            (format!("secant {}", kernel.name()), kernel.build_source());
        let cache_file = self.pipelines.cache_file.get_or_init(|| PipelineCacheFile::load(self));
        let handle = self.with_error_scopes(|| {
            let layouts =
                kernel.layouts().iter().map(|&layout| Some(&self.layouts[layout as usize]));
            let layout = self.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                label: Some(&name),
                bind_group_layouts: &layouts.collect::<Vec<_>>(),
                immediate_size: 0,
            });
            self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(&name),
                layout: Some(&layout),
                module: &self.create_module(kernel, &name, source),
                entry_point: Some("main"),
                // No shader reads workgroup memory before it has written it.
                compilation_options: wgpu::PipelineCompilationOptions {
                    zero_initialize_workgroup_memory: false,
                    ..Default::default()
                },
                cache: cache_file.as_ref().map(|file| &file.cache),
            })
        })?;
        cache_file.iter().for_each(PipelineCacheFile::save);
        let upload = |instructions: &[[u32; 4]]| {
            self.create_table(
                &format!("{} bytecode", kernel.name()),
                instructions,
                UploadMode::Recorded,
            )
        };
        let invocation_words = programs.as_ref().map_or(0, |programs| programs.invocation_words);
        let bytecode = programs.map(|programs| upload(&programs.instructions)).transpose()?;
        Ok(Pipeline { handle, bytecode, invocation_words })
    }

    /// wgpu's checks clamp every index and count every loop, which costs registers in a traversal.
    ///
    /// Culling keeps them, as it indexes with a cull set's ids, which are stale after the host has dropped an encoder.
    #[allow(unsafe_code)]
    fn create_module(&self, kernel: Kernel, name: &str, source: String) -> wgpu::ShaderModule {
        let source = wgpu::ShaderSource::Wgsl(source.into());
        let checks = wgpu::ShaderRuntimeChecks::all(kernel.layouts() == [Layout::Culling]);
        let descriptor = wgpu::ShaderModuleDescriptor { label: Some(name), source };
        // SAFETY: no value of a query is used as an index or a divisor. Items are below `batch.count`, which the bindings are
        // sized for. Links, owners and slots are written by this crate, and a page is traversed only if its checksum shows
        // that it is there. Stacks, mailboxes and limbs are checked against their capacity, and bytecode only branches forward.
        // Every other loop has a step limit or a bounded count.
        unsafe { self.device.create_shader_module_trusted(descriptor, checks) }
    }
}
