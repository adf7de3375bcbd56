//! The public service: it picks a back end, settles and checks its answers, and falls back.

mod builder;
mod casting;
mod check;
mod counters;
mod culling;
mod executor;
mod formats;
mod hit_list;
mod link;
mod list_executor;
mod pairs;
pub(crate) mod probing;
mod query;
mod ray_batch;
mod rays;
mod recorder;
pub mod reference;
mod report;
mod selection;
mod session;
mod settling;
pub(crate) mod tasks;
mod tiles;
mod timings;
mod visibility;

pub use builder::{Backend, EngineBuilder};
pub use counters::Counters;
pub use culling::Objects;
pub(crate) use executor::BatchStats;
pub use hit_list::HitList;
pub(crate) use pairs::{PairQuery, pair_difference};
pub use probing::{Points, Regions, Sweeps};
pub(crate) use query::RayQuery;
pub use rays::{PointInput, Rays};
pub use recorder::Recorder;
pub use report::{Processor, Report};
pub use visibility::{BitMask, Visibility};

use crate::error::Result;
use crate::gpu::{Gpu, Traffic};
use crate::scene::Scene;
use crate::service::Queue;
use check::Check;
use counters::Tally;
use executor::Batch;
use fearless_simd::Level;
use selection::{Attempt, Selection};
use session::GpuSession;
use std::sync::Arc;

/// Answers batches of queries. Threads can share one, and a clone is the same engine.
///
/// Every back end makes the same decisions, so the choice affects speed alone.
///
/// ```
/// use secant::{Engine, Mesh, Ray, Scene};
///
/// let mesh = Mesh::new([[0.0, 0.0, 0.0], [4.0, 0.0, 0.0], [0.0, 4.0, 0.0]], [[0, 1, 2]])?;
/// let scene = Scene::new([mesh])?;
/// let down = [0.0, 0.0, -1.0];
/// let rays = [Ray::new([1.0, 1.0, 3.0], down), Ray::new([9.0, 9.0, 3.0], down)];
///
/// let engine = Engine::new();
/// assert_eq!(engine.closest_hits(&scene, &rays)?[0].t, 3.0);
/// assert_eq!(engine.any_hits(&scene, &rays)?, [true, false]);
/// # Ok::<(), secant::Error>(())
/// ```
#[derive(Clone)]
pub struct Engine {
    core: Arc<Core>,
    pool: Option<Arc<rayon::ThreadPool>>,
    check: Check,
    /// Whether points and boxes skip the vector path.
    is_reference: bool,
}

struct Core {
    selection: Selection,
    /// The device that it was given.
    host: Option<Arc<Gpu>>,
    queue: Queue,
    tally: Tally,
    traffic: Arc<Traffic>,
}

impl Engine {
    /// An engine with [`Backend::Auto`], on the current rayon pool. It looks for a GPU only when there
    /// is enough work to gain from one.
    pub fn new() -> Engine {
        Engine::builder().assemble(
            selection::Policy::Measured,
            link::Source::Hardware,
            Default::default(),
        )
    }

    /// Starts an engine with other settings.
    pub fn builder() -> EngineBuilder {
        EngineBuilder::default()
    }

    /// Gets ready for about this many rays in all, and says where large batches of them will run.
    ///
    /// If that is a GPU, the scene is uploaded now, where otherwise its first batch would wait for
    /// that.
    pub fn prepare(&self, scene: &Scene, expected_rays: usize) -> Result<Processor> {
        let no_rays = Rays::new(&[] as &[crate::Ray]);
        let batch =
            ray_batch::RayBatch::<crate::cpu::ClosestHit>::new(scene, no_rays, scene.origin())?;
        let plan = Plan::for_batch(&batch, expected_rays);
        let attempt = || self.core.selection.attempt(&plan, |gpu| Ok(gpu.info.clone()));
        Ok(match self.install(attempt)? {
            Attempt::Done(adapter) => Processor::Gpu(adapter),
            _ => self.cpu(scene.level()),
        })
    }

    /// Runs `work`, such as building a scene, on this engine's threads.
    pub fn install<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        match &self.pool {
            Some(pool) => crate::threads::install(pool, work),
            None => work(),
        }
    }

    /// The device, if one is open.
    pub(crate) fn gpu(&self) -> Option<Arc<Gpu>> {
        self.core.host.clone().or_else(|| self.core.selection.link.current())
    }

    pub(crate) fn queue(&self) -> &Queue {
        &self.core.queue
    }

    /// The same engine, on whatever pool it is called from.
    pub(crate) fn without_pool(&self) -> Engine {
        Engine { pool: None, ..self.clone() }
    }

    pub(crate) fn thread_count(&self) -> usize {
        self.pool
            .as_ref()
            .map_or_else(rayon::current_num_threads, |pool| pool.current_num_threads())
    }

    pub(crate) fn cpu(&self, level: Level) -> Processor {
        Processor::Cpu {
            instructions: crate::cpu::instruction_set(level),
            threads: self.thread_count(),
        }
    }

    /// A buffer for answers.
    fn blank<A: Clone + Send>(&self, count: usize, filler: A) -> Vec<A> {
        let mut answers = Vec::new();
        self.install_if(count >= 65_536, || tasks::resize(&mut answers, count, filler));
        answers
    }

    pub(crate) fn install_if<T: Send>(&self, is_large: bool, work: impl FnOnce() -> T + Send) -> T {
        if is_large { self.install(work) } else { work() }
    }

    /// Runs a batch where it belongs, checks it, and falls back. `answer` does the work, on the GPU if
    /// it is given one.
    fn run_batch<T: ?Sized + Send + Sync>(
        &self,
        plan: Plan,
        answers: &mut T,
        answer: impl Fn(Option<&GpuSession>, &mut T) -> Result<BatchStats> + Send + Sync,
        difference_at: impl Fn(&T, usize) -> Option<reference::Difference> + Send + Sync,
    ) -> Result<Report> {
        self.place(&plan, &mut |gpu| {
            let stats = answer(gpu, answers)?;
            let processor =
                gpu.map_or_else(|| self.cpu(plan.level), |gpu| Processor::Gpu(gpu.info.clone()));
            self.check.report(processor, plan.items, stats, &|index| difference_at(answers, index))
        })
    }

    /// The part of [`Self::run_batch`] that is compiled once for all queries.
    fn place(
        &self,
        plan: &Plan,
        run: &mut (dyn FnMut(Option<&GpuSession>) -> Result<Report> + Send),
    ) -> Result<Report> {
        let Core { selection, tally, .. } = &*self.core;
        // Waking another thread would take longer than a small batch does.
        let (report, on_cpu) =
            self.install_if(!plan.is_small || selection.prefers_gpu(), || {
                let on_gpu = |gpu: &GpuSession| {
                    let report = selection.timed(plan, true, || run(Some(gpu)))?;
                    selection.link.trust(gpu);
                    Ok((report, gpu.cpu_item_count().min(plan.items)))
                };
                let redone = match selection.attempt(plan, on_gpu)? {
                    Attempt::Done(done) => return Ok(done),
                    Attempt::Declined => 0,
                    Attempt::Failed => plan.items,
                };
                let report = selection.timed(plan, false, || run(None))?;
                tally.redone.add(redone);
                Result::<_>::Ok((
                    Report { fallback: selection.link.failure(), ..report },
                    plan.items,
                ))
            })?;
        tally.on_cpu.add(on_cpu);
        tally.on_gpu.add(plan.items - on_cpu);
        tally.settled.add(report.unsure);
        tally.resolved_on_cpu.add(report.resolved_on_cpu);
        tally.checked.add(report.checked);
        Ok(report)
    }
}

/// What decides where a batch runs.
#[derive(Clone, Copy)]
struct Plan<'a> {
    query: &'static str,
    scene: Option<&'a Scene>,
    level: Level,
    items: usize,
    is_small: bool,
}

impl<'a> Plan<'a> {
    /// A batch of up to `task_items` is not worth another thread.
    fn new(
        query: &'static str,
        scene: Option<&'a Scene>,
        level: Level,
        items: usize,
        task_items: usize,
    ) -> Self {
        Plan { query, scene, level, items, is_small: items <= task_items }
    }

    fn for_batch<B: Batch>(batch: &'a B, items: usize) -> Self {
        Plan::new(
            std::any::type_name::<B>(),
            batch.scene(),
            batch.level(),
            items,
            *batch.task_sizes().start(),
        )
    }
}

fn check_room(expected: usize, found: usize) -> Result<()> {
    if expected == found {
        Ok(())
    } else {
        Err(crate::Error::Length { what: "places for answers", expected, found })
    }
}

impl Default for Engine {
    fn default() -> Self {
        Engine::new()
    }
}

impl std::fmt::Debug for Engine {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Engine").field("pool", &self.pool).finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests;
