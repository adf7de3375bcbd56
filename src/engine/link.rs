//! An engine's GPU over time: opened when it is needed, given up when it fails, and tried again later.

use crate::error::{Error, Result};
use crate::gpu::{self, AdapterInfo, Gpu, Settings};
use crate::scene::Scene;
use crate::threads::lock;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, TryLockError};
use std::time::{Duration, Instant};

pub(super) const FIRST_PAUSE: Duration = Duration::from_secs(1);
/// Pauses double this many times.
const MAX_DOUBLINGS: u32 = 9;

/// Where a device comes from.
#[derive(Clone)]
pub(super) enum Source {
    /// There is none to be had.
    Nowhere,
    /// The best adapter that is not a software driver.
    Hardware,
    /// The adapter with this name, API and ordinal. It is looked for each time, as a lost device takes it along.
    Named(AdapterInfo),
    /// It stays the same, as only the host can open another.
    Host(Arc<Gpu>),
}

pub(super) struct Link {
    state: Mutex<State>,
    /// Held while a device is opened. It has when that last failed, and why.
    opening: Mutex<Option<(Instant, String)>>,
    settings: Settings,
    /// Whether the state has a failure, so that a small batch need not lock it.
    has_failed: AtomicBool,
    pub faults: AtomicU64,
}

struct State {
    source: Source,
    gpu: Option<Arc<Gpu>>,
    /// How many times the device has been given up.
    generation: u64,
    failure: Option<String>,
    back_off: BackOff,
    /// The stored shapes of the last scene that did not fit. It holds up only scenes of that size or more.
    too_large: (usize, BackOff),
}

/// A device, and which of the link's it is.
pub(super) struct Opened {
    pub gpu: Arc<Gpu>,
    generation: u64,
}

impl Link {
    pub fn new(source: Source, settings: Settings, first_pause: Duration) -> Link {
        let back_off = BackOff { first_pause, doublings: 0, until: None };
        let gpu = if let Source::Host(gpu) = &source { Some(gpu.clone()) } else { None };
        let too_large = (usize::MAX, back_off);
        Link {
            state: Mutex::new(State {
                source,
                gpu,
                generation: 0,
                failure: None,
                back_off,
                too_large,
            }),
            opening: Mutex::default(),
            settings,
            has_failed: AtomicBool::new(false),
            faults: AtomicU64::new(0),
        }
    }

    /// The device, if one is open.
    pub fn current(&self) -> Option<Arc<Gpu>> {
        lock(&self.state).gpu.clone()
    }

    /// Whether a device may be tried now.
    pub fn is_available(&self, scene: Option<&Scene>) -> bool {
        let (state, now) = (lock(&self.state), Instant::now());
        let (shapes, back_off) = &state.too_large;
        let may_fit =
            back_off.is_over(now) || scene.is_none_or(|scene| scene.stored_count() < *shapes);
        !matches!(state.source, Source::Nowhere) && state.back_off.is_over(now) && may_fit
    }

    pub fn is_opening(&self) -> bool {
        matches!(self.opening.try_lock(), Err(TryLockError::WouldBlock))
    }

    /// The device, which is opened if need be. There is none on a machine without hardware.
    pub fn open(&self) -> Result<Option<Opened>> {
        let (arrival, mut refusal) = (Instant::now(), lock(&self.opening));
        let state = lock(&self.state);
        let (source, generation) = (state.source.clone(), state.generation);
        if let Some(gpu) = state.gpu.clone() {
            return Ok(Some(Opened { gpu, generation }));
        }
        drop(state);
        // Those who have waited for an attempt share its outcome.
        let outcome = match refusal.clone().filter(|(time, _)| *time > arrival) {
            Some((_, cause)) => Err(cause),
            None => source
                .open(&self.settings)
                .inspect_err(|cause| *refusal = Some((Instant::now(), cause.clone()))),
        };
        let gpu =
            outcome.map_err(|cause| Error::Device { adapter: "opening the GPU".into(), cause })?;
        let mut state = lock(&self.state);
        state.source = match (source, &gpu) {
            (Source::Hardware, Some(gpu)) => Source::Named(gpu.info.clone()),
            (Source::Hardware, None) => Source::Nowhere,
            (source, _) => source,
        };
        state.gpu.clone_from(&gpu);
        Ok(gpu.map(|gpu| Opened { gpu, generation: state.generation }))
    }

    /// Notes that a device has answered a batch.
    pub fn trust(&self, gpu: &Gpu) {
        if self.has_failed.load(Ordering::Relaxed)
            && let mut state = lock(&self.state)
            && state.gpu.as_deref().is_some_and(|current| std::ptr::eq(current, gpu))
        {
            state.failure = None;
            self.has_failed.store(false, Ordering::Relaxed);
        }
    }

    /// Gives up the device that a batch has failed on, or that would not open. Returns the pause that follows,
    /// unless another batch has met this fault first.
    pub fn give_up(
        &self,
        device: Option<Opened>,
        scene: Option<&Scene>,
        error: &Error,
    ) -> Option<Duration> {
        let did_not_fit = device.as_ref().zip(scene).filter(|(device, scene)| {
            device.gpu.has_run_out_of_memory() && device.gpu.missing_from(scene) > 0
        });
        let too_large = did_not_fit.map(|(_, scene)| scene.stored_count());
        let (mut state, now) = (lock(&self.state), Instant::now());
        let is_known = match &device {
            Some(device) => device.generation != state.generation,
            None => !state.back_off.is_over(now),
        };
        if is_known {
            return None;
        }
        state.generation += 1;
        state.failure = Some(error.to_string());
        self.has_failed.store(true, Ordering::Relaxed);
        self.faults.fetch_add(1, Ordering::Relaxed);
        if !matches!(state.source, Source::Host(_))
            && let Some(gpu) = state.gpu.take()
        {
            close(gpu);
        }
        state.too_large.0 = too_large.unwrap_or(state.too_large.0);
        Some(if too_large.is_some() {
            state.too_large.1.start(now)
        } else {
            state.back_off.start(now)
        })
    }

    /// The last fault, until a device has answered a batch again.
    pub fn failure(&self) -> Option<String> {
        self.has_failed.load(Ordering::Relaxed).then(|| lock(&self.state).failure.clone())?
    }
}

impl Source {
    fn open(&self, settings: &Settings) -> Result<Option<Arc<Gpu>>, String> {
        match catch_unwind(AssertUnwindSafe(|| self.open_or_panic(settings))) {
            Ok(outcome) => outcome.map_err(|error| error.to_string()),
            Err(_) => Err("the graphics library stopped with an internal error".into()),
        }
    }

    fn open_or_panic(&self, settings: &Settings) -> Result<Option<Arc<Gpu>>> {
        let adapter = match self {
            Source::Nowhere => None,
            Source::Host(gpu) => return Ok(Some(gpu.clone())),
            Source::Hardware => {
                gpu::usable_adapters(None).into_iter().find(|adapter| !adapter.info.is_software)
            }
            Source::Named(info) => {
                let mut adapters = gpu::usable_adapters(Some(info.api)).into_iter();
                let gone = || Error::Device {
                    adapter: info.to_string(),
                    cause: "the adapter has gone".into(),
                };
                let mut adapter = adapters
                    .find(|adapter| {
                        (&adapter.info.name, &adapter.info.pci_bus_id, adapter.info.ordinal)
                            == (&info.name, &info.pci_bus_id, info.ordinal)
                    })
                    .ok_or_else(gone)?;
                adapter.info.clone_from(info);
                Some(adapter)
            }
        };
        adapter.map(|adapter| Gpu::open(&adapter, settings)).transpose()
    }
}

/// wgpu waits without limit for a device that it closes. So a thread of its own does that, once the batches
/// have let go.
fn close(mut gpu: Arc<Gpu>) {
    let closer = move || {
        while let Err(shared) = Arc::try_unwrap(gpu) {
            gpu = shared;
            std::thread::sleep(Duration::from_millis(20));
        }
    };
    std::thread::Builder::new().name("secant-close".into()).spawn(closer).ok();
}

#[derive(Clone, Copy)]
struct BackOff {
    first_pause: Duration,
    doublings: u32,
    until: Option<Instant>,
}

impl BackOff {
    fn is_over(&self, now: Instant) -> bool {
        self.until.is_none_or(|until| now >= until)
    }

    /// A fault soon after another doubles the pause. Working for as long as the longest pause clears the record.
    fn start(&mut self, now: Instant) -> Duration {
        let is_recent = |until| now.duration_since(until) < self.first_pause * (1 << MAX_DOUBLINGS);
        self.doublings = if self.until.is_some_and(is_recent) {
            MAX_DOUBLINGS.min(self.doublings + 1)
        } else {
            0
        };
        let pause = self.first_pause * (1 << self.doublings);
        self.until = Some(now + pause);
        pause
    }
}

#[test]
fn pauses_double_up_to_a_limit_and_start_afresh_after_a_long_calm() {
    let mut back_off = BackOff { first_pause: FIRST_PAUSE, doublings: 0, until: None };
    let mut now = Instant::now();
    let pauses = [(); 12].map(|()| {
        let pause = back_off.start(now);
        assert!(!back_off.is_over(now + pause / 2) && back_off.is_over(now + pause));
        now += pause;
        pause.as_secs()
    });
    assert_eq!(pauses, [1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 512, 512]);
    assert_eq!(back_off.start(now + Duration::from_secs(512)), FIRST_PAUSE);
}
