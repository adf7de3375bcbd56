use super::link::{FIRST_PAUSE, Link, Source};
use super::selection::{Policy, Selection};
use super::{Check, Core, Engine};
use crate::error::{Error, Result};
use crate::gpu::{self, Adapter, AdapterInfo, Api, Gpu, Settings};
use crate::service::{DEFAULT_QUEUE_BYTES, Queue};
use std::sync::Arc;
use std::time::Duration;

/// Where batches run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Backend {
    /// A hardware GPU, with the CPU beside it, where that has been measured to gain, else the CPU. If the
    /// device fails, the batch is redone on the CPU, and the device is tried again after a pause.
    #[default]
    Auto,
    /// The CPU.
    Cpu,
    /// The best adapter, even a software one. Its failure is an error.
    Gpu,
    /// The best adapter of this API, even a software one. Its failure is an error.
    Api(Api),
}

/// The settings of an [`Engine`].
///
/// ```
/// use secant::{Backend, Engine};
///
/// let engine = Engine::builder().backend(Backend::Cpu).threads(2).build()?;
/// let scene = engine.install(|| secant::Scene::new([secant::sample::knot(64)]))?;
/// assert!(engine.prepare(&scene, 1000)?.to_string().ends_with("2 threads)"));
/// # Ok::<(), secant::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct EngineBuilder {
    backend: Backend,
    adapter: Option<String>,
    device: Option<(wgpu::Device, wgpu::Queue)>,
    threads: Option<usize>,
    checks_all: bool,
    queue_bytes: Option<usize>,
    first_pause: Option<Duration>,
    timeout: Option<Duration>,
}

impl EngineBuilder {
    /// Sets where batches run.
    pub fn backend(mut self, backend: Backend) -> Self {
        self.backend = backend;
        self
    }

    /// Takes the best adapter whose [description](crate::AdapterInfo) contains this text, in any
    /// case. A number of one or two digits is an index into [`adapters`](crate::adapters) instead, which tells equal
    /// cards apart. [`Backend::Auto`] then uses it for every batch, and still falls back.
    pub fn adapter(mut self, name: impl Into<String>) -> Self {
        self.adapter = Some(name.into());
        self
    }

    /// Shares the host's device, in place of any adapter. That allows a [`Recorder`](crate::Recorder).
    ///
    /// The device's handlers for errors and loss stay the host's. [`wanted_limits`](crate::wanted_limits) and
    /// [`wanted_features`](crate::wanted_features) say what to open it with.
    pub fn device(mut self, device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        self.device = Some((device.clone(), queue.clone()));
        self
    }

    /// Gives the engine its own pool of this many threads, or with 0 of one for each core.
    pub fn threads(mut self, threads: usize) -> Self {
        self.threads = Some(threads);
        self
    }

    /// Compares every answer with the reference, not just a sample of a GPU's. This is slow.
    pub fn check_all(mut self, checks_all: bool) -> Self {
        self.checks_all = checks_all;
        self
    }

    /// Sets how many bytes of items and answers [submitted](Engine::submit) batches may hold: 1 GiB by default.
    pub fn queue_bytes(mut self, bytes: usize) -> Self {
        self.queue_bytes = Some(bytes);
        self
    }

    /// Sets how long a dispatch may take before the device counts as failed: by default 10 s, and 120 s on a
    /// software driver.
    pub fn gpu_timeout(mut self, timeout: Duration) -> Self {
        self.timeout = Some(timeout);
        self
    }

    /// Sets the pause before a failed device is tried again: 1 s by default, and a day at most. It doubles with each
    /// further fault, up to 512 times this.
    pub fn retry_after(mut self, pause: Duration) -> Self {
        self.first_pause = Some(pause.min(Duration::from_hours(24)));
        self
    }

    /// Starts the engine. A device that was asked for is opened now.
    pub fn build(self) -> Result<Engine> {
        let settings = Settings { timeout: self.timeout, ..Settings::default() };
        let of_host = |(device, queue): &(_, _)| Gpu::of_host(device, queue, &settings);
        let named = |api| self.find_adapter(api).map(|adapter| Source::Named(adapter.info));
        let (policy, source) = match (self.backend, self.device.as_ref().map(of_host).transpose()?)
        {
            (Backend::Api(api), Some(gpu)) if api != gpu.info.api => {
                return Err(Error::NoAdapter {
                    wanted: api.to_string(),
                    found: gpu.info.to_string(),
                });
            }
            (Backend::Auto, Some(gpu)) if !gpu.info.is_software => {
                (Policy::Measured, Source::Host(gpu))
            }
            (Backend::Auto | Backend::Cpu, Some(gpu)) => (Policy::Cpu, Source::Host(gpu)),
            (_, Some(gpu)) => (Policy::Required, Source::Host(gpu)),
            (Backend::Cpu, None) => (Policy::Cpu, Source::Nowhere),
            (Backend::Auto, None) if self.adapter.is_none() => (Policy::Measured, Source::Hardware),
            (Backend::Auto, None) => (Policy::Preferred, named(None)?),
            (Backend::Gpu, None) => (Policy::Required, named(None)?),
            (Backend::Api(api), None) => (Policy::Required, named(Some(api))?),
        };
        let pool = self
            .threads
            .map(|threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build());
        let pool = pool.transpose().map_err(|error| Error::Threads(error.to_string()))?;
        Engine { pool: pool.map(Arc::new), ..self.assemble(policy, source, settings) }.opened()
    }

    pub(super) fn assemble(self, policy: Policy, source: Source, settings: Settings) -> Engine {
        let core = Core {
            host: if let Source::Host(gpu) = &source { Some(gpu.clone()) } else { None },
            traffic: settings.traffic.clone(),
            selection: Selection::new(
                policy,
                Link::new(source, settings, self.first_pause.unwrap_or(FIRST_PAUSE)),
            ),
            queue: Queue::new(self.queue_bytes.unwrap_or(DEFAULT_QUEUE_BYTES)),
            tally: Default::default(),
        };
        let check = if self.checks_all { Check::All } else { Check::GpuSample };
        Engine { core: core.into(), pool: None, check, is_reference: false }
    }

    fn find_adapter(&self, api: Option<Api>) -> Result<Adapter> {
        let name = self.adapter.as_deref().unwrap_or_default().to_lowercase();
        let index = name.parse::<usize>().ok().filter(|_| name.len() <= 2);
        let indexed = index.map(|index| gpu::adapters().into_iter().nth(index));
        let is_chosen = |adapter: &Adapter| match &indexed {
            Some(info) => info.as_ref() == Some(&adapter.info),
            None => adapter.info.to_string().to_lowercase().contains(&name),
        };
        gpu::usable_adapters(api).into_iter().find(is_chosen).ok_or_else(|| {
            let usable: Vec<_> =
                gpu::usable_adapters(None).iter().map(|adapter| adapter.info.to_string()).collect();
            let api = api.map_or("any API".to_owned(), |api| api.to_string());
            Error::NoAdapter {
                wanted: self
                    .adapter
                    .as_ref()
                    .map_or(api.clone(), |name| format!("{name:?} on {api}")),
                found: if usable.is_empty() { "none".into() } else { usable.join(", ") },
            }
        })
    }
}

impl Engine {
    /// An engine that uses just this adapter, and passes on whatever it says.
    pub(crate) fn with_adapter(info: &AdapterInfo, limits: Option<wgpu::Limits>) -> Result<Engine> {
        let settings = Settings { limits, ..Settings::default() };
        let engine =
            Engine::builder().assemble(Policy::Required, Source::Named(info.clone()), settings);
        Engine { check: Check::Nothing, ..engine }.opened()
    }

    /// An engine that gives the reference's answers for points and boxes.
    pub(crate) fn reference() -> Engine {
        Engine {
            is_reference: true,
            ..Engine::builder().assemble(Policy::Cpu, Source::Nowhere, Settings::default())
        }
    }

    fn opened(self) -> Result<Engine> {
        if self.core.selection.prefers_gpu() {
            self.prepare(&crate::Scene::default(), 0)?;
        }
        Ok(self)
    }
}
