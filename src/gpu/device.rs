//! An open device, and the one place where wgpu's failures become errors.

use super::pipelines::Pipelines;
use super::resources::{Table, create_layouts};
use super::scene::SceneCache;
use super::stream::StreamBuffers;
use super::{Adapter, AdapterInfo, Api};
use crate::error::{Error, Result};
use crate::threads::lock;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

/// How long a chunk is waited for on hardware, and on a software driver, which compiles as it runs.
const TIMEOUT: Duration = Duration::from_secs(10);
const SOFTWARE_TIMEOUT: Duration = Duration::from_secs(120);

/// What stays the same when a device is opened again.
#[derive(Clone, Debug, Default)]
pub(crate) struct Settings {
    pub timeout: Option<Duration>,
    /// In place of the adapter's best. The device then gets no optional feature either.
    pub limits: Option<wgpu::Limits>,
    pub traffic: Arc<Traffic>,
}

#[derive(Debug, Default)]
pub(crate) struct Traffic {
    /// Of scenes and kept sets.
    pub uploaded_bytes: AtomicU64,
    /// Of queries.
    pub streamed_bytes: AtomicU64,
    pub dispatches: AtomicU64,
}

pub(crate) struct Gpu {
    pub info: AdapterInfo,
    pub(super) device: wgpu::Device,
    pub(super) queue: wgpu::Queue,
    /// By [`Layout`](super::resources::Layout).
    pub(super) layouts: [wgpu::BindGroupLayout; 4],
    pub(super) pipelines: Pipelines,
    /// Stands for a table that a pipeline does not read, or that has no entries.
    pub(super) empty_table: Table,
    pub(super) settings: Settings,
    /// Whether it is neither discrete nor a software driver, so that a watchdog may catch it out.
    is_integrated: bool,
    /// Whether shaders can use mappable buffers at no cost, which saves copying them.
    pub(super) has_unified_memory: bool,
    has_run_out_of_memory: AtomicBool,
    #[cfg(test)]
    pub faults: super::faults::Faults,
    pub(super) scenes: SceneCache,
    pub(super) idle_streams: Mutex<Vec<StreamBuffers>>,
    /// Why the device was lost, if it is our own.
    loss: Arc<OnceLock<String>>,
    /// wgpu panics if it waits some seconds for a GL context, so callers queue here instead.
    gl_turn: Mutex<()>,
}

const ERROR_FILTERS: [wgpu::ErrorFilter; 3] =
    [wgpu::ErrorFilter::Validation, wgpu::ErrorFilter::Internal, wgpu::ErrorFilter::OutOfMemory];

impl Gpu {
    pub fn open(adapter: &Adapter, settings: &Settings) -> Result<Arc<Gpu>> {
        let descriptor = wgpu::DeviceDescriptor {
            label: Some("secant device"),
            default_queue: wgpu::QueueDescriptor { label: Some("secant queue") },
            required_features: match settings.limits {
                Some(_) => wgpu::Features::empty(),
                None => super::wanted_features(&adapter.handle),
            },
            required_limits: settings.limits.clone().unwrap_or_else(|| adapter.handle.limits()),
            ..Default::default()
        };
        let (device, queue) = pollster::block_on(adapter.handle.request_device(&descriptor))
            .map_err(|error| failure(&adapter.info, error))?;

        let loss = Arc::new(OnceLock::new());
        let on_loss = loss.clone();
        device.set_device_lost_callback(move |reason, message| {
            on_loss.get_or_init(|| {
                format!("the device was lost ({reason:?}) {message}").trim().to_owned()
            });
        });
        // The default handler panics.
        device.on_uncaptured_error(Arc::new(|error| log::error!("{error}")));

        Ok(Gpu::new(adapter.info.clone(), device, queue, loss, settings))
    }

    /// Sets no handler or callback on the device.
    pub fn of_host(
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        settings: &Settings,
    ) -> Result<Arc<Gpu>> {
        super::host::check_limits(&device.limits())?;
        let info = super::adapter::info_of(device.adapter_info(), &device.limits());
        let info = info.ok_or(Error::Unfit {
            what: "the device",
            need: "to be on Vulkan, Metal, DX12 or GL".into(),
        })?;
        Ok(Gpu::new(info, device.clone(), queue.clone(), Arc::default(), settings))
    }

    fn new(
        info: AdapterInfo,
        device: wgpu::Device,
        queue: wgpu::Queue,
        loss: Arc<OnceLock<String>>,
        settings: &Settings,
    ) -> Arc<Gpu> {
        // An error must not reach the host's handler. The first use of the invalid object reports it.
        let _scope = device.push_error_scope(wgpu::ErrorFilter::OutOfMemory);
        Arc::new(Gpu {
            is_integrated: !info.is_software
                && device.adapter_info().device_type != wgpu::DeviceType::DiscreteGpu,
            has_unified_memory: super::host::has_unified_memory(&device.adapter_info())
                && device.features().contains(wgpu::Features::MAPPABLE_PRIMARY_BUFFERS),
            info,
            idle_streams: Mutex::default(),
            layouts: create_layouts(&device),
            empty_table: Table::create(
                &device,
                "empty table",
                [1, 1],
                wgpu::TextureFormat::R32Uint,
            ),
            device,
            queue,
            pipelines: Pipelines::default(),
            settings: settings.clone(),
            has_run_out_of_memory: AtomicBool::new(false),
            #[cfg(test)]
            faults: Default::default(),
            scenes: SceneCache::default(),
            loss,
            gl_turn: Mutex::default(),
        })
    }

    /// The most items in one dispatch. Each waits for the last item of the one before, so it should fill a large card many
    /// times over. If every item took all the steps that it may, a slow card would still be done before its watchdog.
    pub(super) fn get_max_dispatch_items(&self) -> usize {
        if self.is_integrated { 1 << 16 } else { 1 << 21 }
    }

    /// Whether that has happened since the last call.
    pub fn has_run_out_of_memory(&self) -> bool {
        self.has_run_out_of_memory.swap(false, Ordering::Relaxed)
    }

    pub(super) fn count_upload(&self, bytes: usize) {
        self.settings.traffic.uploaded_bytes.fetch_add(bytes as u64, Ordering::Relaxed);
    }

    pub fn failure(&self, cause: impl std::fmt::Display) -> Error {
        failure(&self.info, self.loss.get().map_or(&cause as &dyn std::fmt::Display, |loss| loss))
    }

    /// A lost device is the better cause, and only a submission shows it.
    pub(super) fn loss_or(&self, cause: impl std::fmt::Display) -> Error {
        self.run_callbacks().err().unwrap_or_else(|| self.failure(cause))
    }

    /// Makes calls to wgpu, which reports through three kinds of scope and a callback. It panics only for a bug.
    /// `calls` must not use rayon, which might run another batch on this thread meanwhile.
    pub(super) fn with_error_scopes<T>(&self, calls: impl FnOnce() -> T) -> Result<T> {
        let _turn = (self.info.api == Api::Gl).then(|| lock(&self.gl_turn));
        let scopes = ERROR_FILTERS.map(|filter| self.device.push_error_scope(filter));
        let outcome = catch_unwind(AssertUnwindSafe(calls));
        #[cfg(test)]
        assert!(outcome.is_ok(), "no fault may depend on catching a panic");
        let errors: Vec<_> =
            scopes.into_iter().rev().filter_map(|scope| pollster::block_on(scope.pop())).collect();
        if let Some(wgpu::Error::OutOfMemory { .. }) = errors.first() {
            self.has_run_out_of_memory.store(true, Ordering::Relaxed);
        }
        match (errors.first(), outcome) {
            (Some(error), _) => Err(self.failure(error)),
            (None, Ok(value)) if self.loss.get().is_none() => Ok(value),
            (None, _) => Err(self.failure("the graphics library stopped with an internal error")),
        }
    }

    pub(super) fn get_timeout(&self) -> Duration {
        let usual = if self.info.is_software { SOFTWARE_TIMEOUT } else { TIMEOUT };
        let timeout = self.settings.timeout.unwrap_or(usual);
        #[cfg(test)]
        let timeout = self.faults.scale_timeout(timeout);
        timeout
    }

    /// Freeing is a call to wgpu too. If it fails, so will the next one that matters.
    pub(super) fn release<T>(&self, resources: T) {
        self.with_error_scopes(|| drop(resources)).ok();
    }
}

fn failure(adapter: &AdapterInfo, cause: impl std::fmt::Display) -> Error {
    // wgpu spreads its messages over several lines.
    let cause = cause.to_string().split_whitespace().collect::<Vec<_>>().join(" ");
    Error::Device { adapter: adapter.to_string(), cause }
}
