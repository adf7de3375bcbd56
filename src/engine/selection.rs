//! Chooses between the GPU and the CPU for each batch, and turns a device's fault into the CPU's turn.

use super::Plan;
use super::link::{Link, Opened};
use super::session::GpuSession;
use super::timings::{Load, Timings};
use crate::error::{Error, Result};
use crate::gpu;
use crate::threads::lock;
use std::sync::Mutex;
use std::time::Instant;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Policy {
    Cpu,
    /// Whichever is quicker, or both.
    Measured,
    /// The GPU, unless it has failed of late.
    Preferred,
    /// The GPU, whose failure is an error.
    Required,
}

pub(super) struct Selection {
    pub policy: Policy,
    pub link: Link,
    timings: Mutex<Timings>,
}

pub(super) enum Attempt<T> {
    Done(T),
    /// It is for the CPU to do.
    Declined,
    /// It is for the CPU to do again.
    Failed,
}

impl Selection {
    pub fn new(policy: Policy, link: Link) -> Self {
        Selection { policy, link, timings: Mutex::default() }
    }

    /// Whether even the smallest batch goes to a GPU.
    pub fn prefers_gpu(&self) -> bool {
        matches!(self.policy, Policy::Preferred | Policy::Required)
    }

    /// Does `work` on the GPU, with the scene there, if that is where it belongs.
    pub fn attempt<T>(
        &self,
        plan: &Plan,
        work: impl FnOnce(&GpuSession) -> Result<T>,
    ) -> Result<Attempt<T>> {
        let is_wanted = match self.policy {
            Policy::Cpu => false,
            Policy::Measured => self.gains(plan),
            Policy::Preferred => self.link.is_available(plan.scene),
            Policy::Required => true,
        };
        let device = match is_wanted.then(|| self.link.open()) {
            Some(Ok(Some(device))) => device,
            Some(Err(error)) => return self.fail(None, plan, error).map(|()| Attempt::Declined),
            _ => return Ok(Attempt::Declined),
        };
        let session = GpuSession::new(&device.gpu, self.policy == Policy::Measured);
        match self.upload(&session, plan).and_then(|()| work(&session)) {
            Err(error @ Error::Device { .. }) => {
                self.fail(Some(device), plan, error).map(|()| Attempt::Failed)
            }
            outcome => outcome.map(Attempt::Done),
        }
    }

    /// Runs a batch, and notes what it took.
    pub fn timed<T>(
        &self,
        plan: &Plan,
        is_on_gpu: bool,
        run: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let Some(load) = self.load(plan) else { return run() };
        let (start, answer) = (Instant::now(), run()?);
        let note = if is_on_gpu { Timings::note_gpu } else { Timings::note_cpu };
        note(&mut lock(&self.timings), load, start.elapsed().as_secs_f64());
        Ok(answer)
    }

    /// There is none unless a choice is to be made. Work without a scene never gains, since the bus is slower than
    /// the CPU's own tests.
    fn load(&self, plan: &Plan) -> Option<Load> {
        let scene = plan.scene.filter(|_| self.policy == Policy::Measured && !plan.is_small)?;
        let is_in_range = scene.bounds().is_some_and(|bounds| gpu::is_in_range(&bounds));
        is_in_range.then(|| Load {
            query: plan.query,
            shapes: scene.stored_count(),
            items: plan.items,
        })
    }

    fn gains(&self, plan: &Plan) -> bool {
        let Some((load, scene)) = self.load(plan).zip(plan.scene) else { return false };
        let threads = rayon::current_num_threads();
        let is_large = lock(&self.timings).outweighs_round_trip(load, threads);
        is_large && self.link.is_available(plan.scene) && !self.link.is_opening() && {
            let missing = self.link.current().map(|gpu| gpu.missing_from(scene));
            lock(&self.timings).favours_gpu(load, threads, missing)
        }
    }

    fn upload(&self, gpu: &GpuSession, plan: &Plan) -> Result<()> {
        if let Some(scene) = plan.scene
            && let shapes @ 1.. = gpu.missing_from(scene)
        {
            let start = Instant::now();
            gpu.upload(scene)?;
            lock(&self.timings).note_upload(shapes, start.elapsed().as_secs_f64());
        }
        Ok(())
    }

    fn fail(&self, device: Option<Opened>, plan: &Plan, error: Error) -> Result<()> {
        let pause = self.link.give_up(device, plan.scene, &error);
        match pause {
            _ if self.policy == Policy::Required => return Err(error),
            Some(pause) => log::warn!("falling back to the CPU for {pause:?}: {error}"),
            None => {}
        }
        Ok(())
    }
}
