//! Many callers with cancellations and edits, on a device that keeps failing.

use super::{FAULTS, measuring};
use crate::threads::lock;
use crate::{Answers, Backend, CullSet, Engine, Error, Hit, Query, Scene, sample};
use fastrand::Rng;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

const CALLERS: u64 = 64;
/// A batch that takes this long is stuck.
const STUCK: Duration = Duration::from_secs(300);

struct Soak {
    /// One that always wants the GPU, and one that measures.
    engines: [Engine; 2],
    cpu: Engine,
    scene: Mutex<Scene>,
    answered: AtomicUsize,
    cancelled: AtomicUsize,
    injected: AtomicUsize,
}

impl Soak {
    fn new() -> Soak {
        let builder =
            || Engine::builder().queue_bytes(2 << 20).retry_after(Duration::from_micros(200));
        Soak {
            engines: [builder().adapter("").build().unwrap(), measuring(builder())],
            cpu: Engine::builder().backend(Backend::Cpu).build().unwrap(),
            scene: Scene::new([sample::blob(6), sample::cube(1.0)]).unwrap().into(),
            answered: 0.into(),
            cancelled: 0.into(),
            injected: 0.into(),
        }
    }

    /// Each caller goes on for as long as `goes_on` says of its number of steps.
    fn run(&self, fault_odds: u32, goes_on: impl Fn(usize) -> bool + Sync) {
        std::thread::scope(|scope| {
            for seed in 0..CALLERS {
                let (mut rng, goes_on) = (Rng::with_seed(seed), &goes_on);
                scope.spawn(move || {
                    (0..)
                        .take_while(|&step| goes_on(step))
                        .for_each(|_| self.step(&mut rng, fault_odds))
                });
            }
        });
    }

    fn step(&self, rng: &mut Rng, fault_odds: u32) {
        let (engine, scene) = (&self.engines[rng.usize(..4) / 3], lock(&self.scene).clone());
        if rng.u32(..fault_odds) == 0
            && let Some(gpu) = engine.gpu()
        {
            gpu.faults.inject(FAULTS[self.injected.fetch_add(1, Ordering::Relaxed) % FAULTS.len()]);
        }
        let count = if rng.u32(..16) == 0 { rng.usize(4000..30_000) } else { rng.usize(..200) };
        let rays = sample::random_rays(&scene, count, rng.u64(..));
        let points = || rays.iter().take(count / 8).map(|ray| ray.origin).collect();
        let names =
            |hits: &[Hit]| hits.iter().map(|hit| (hit.name(), hit.front)).collect::<Vec<_>>();
        match rng.u32(..10) {
            0 => self.edit(&scene, rng),
            1 => assert!(
                engine.any_hits(&scene, &rays).unwrap()
                    == self.cpu.any_hits(&scene, &rays).unwrap()
            ),
            2 => self.submit(engine, Query::any_hits(&scene), rays, rng, |hit| hit),
            3 => self.submit(engine, Query::count_hits(&scene), rays, rng, |count| count),
            4 => self.submit(engine, Query::all_hits(&scene), rays, rng, |hits| names(&hits)),
            5 => self.submit(engine, Query::inside(&scene), points(), rng, |is_inside| is_inside),
            6 => {
                let pairs = sample::pairs(count, rng.u64(..));
                let pairs = pairs.rays.into_iter().zip(pairs.spheres).collect();
                self.submit(engine, Query::intersect(), pairs, rng, |span| span.count)
            }
            7 => self.cull_changing_set(engine, count, rng),
            _ => self.submit(engine, Query::closest_hits(&scene), rays, rng, |hit| names(&[hit])),
        }
    }

    /// A fault may come between the set's upload and its changes.
    fn cull_changing_set(&self, engine: &Engine, count: usize, rng: &mut Rng) {
        let mut culling = sample::culling(count.max(1), rng.u64(..));
        let (frustum, mut set) = (culling.frustums[0], CullSet::new(&culling.boxes).unwrap());
        for _ in 0..3 {
            assert!(
                engine.cull(&frustum, &mut set).unwrap()
                    == self.cpu.cull(&frustum, &culling.boxes).unwrap()
            );
            let [index, source] = [(); 2].map(|()| rng.usize(..set.len()));
            culling.boxes[index] = culling.boxes[source];
            set.update(&[index as u32], &culling.boxes[index..=index]).unwrap();
        }
    }

    /// Puts a cube of another size in the place of the last object.
    fn edit(&self, scene: &Scene, rng: &mut Rng) {
        let (cube, mut edit) = (sample::cube(0.5 + rng.f32()), scene.edit());
        if rng.bool() {
            edit.remove(scene.objects().last().unwrap()).unwrap();
            edit.add(cube).unwrap();
        } else {
            edit.set_vertices(scene.objects().last().unwrap(), cube.vertices().collect::<Vec<_>>())
                .unwrap();
        }
        *lock(&self.scene) = edit.commit().unwrap();
    }

    fn submit<I: Clone + Send + 'static, A: Answers, D: PartialEq>(
        &self,
        engine: &Engine,
        query: Query<I, A>,
        items: Vec<I>,
        rng: &mut Rng,
        decision: impl Fn(A::Answer) -> D,
    ) {
        let (pending, cancels) = (engine.submit(&query, items.clone()), rng.u32(..8) == 0);
        if cancels && !pending.finishes_within(Duration::from_micros(rng.u64(..20_000))) {
            pending.cancel();
        }
        assert!(pending.finishes_within(STUCK), "{pending:?} is stuck");
        let tally = match pending.wait() {
            Err(Error::Cancelled) if cancels => &self.cancelled,
            answers => {
                let expected =
                    self.cpu.stream(query, items).map(|answer| decision(answer.unwrap()));
                assert!(answers.unwrap().into_each().map(&decision).eq(expected));
                &self.answered
            }
        };
        tally.fetch_add(1, Ordering::Relaxed);
    }

    fn check_and_print(&self) {
        let Soak { answered, cancelled, injected, .. } = self;
        println!("{answered:?} answered, {cancelled:?} cancelled, {injected:?} faults injected");
        let start = Instant::now();
        while self.engines.iter().any(|engine| engine.counters().queued_bytes > 0) {
            assert!(start.elapsed() < STUCK, "a cancelled batch is still queued");
            std::thread::sleep(Duration::from_millis(10));
        }
        let counters = self.engines.each_ref().map(Engine::counters);
        println!("{counters:#?}");
        assert!(counters[0].faults > 0 && counters[0].on_gpu > 0 && counters[0].merged_batches > 0);
    }
}

#[test]
fn many_callers_get_right_answers_from_a_device_that_keeps_failing() {
    let soak = Soak::new();
    soak.run(20, |step| step < 12 || step < 500 && soak.engines[0].counters().faults < 4);
    soak.check_and_print();
}

#[test]
#[ignore = "it takes ten minutes"]
fn the_same_for_ten_minutes() {
    let soak = Soak::new();
    for minute in 1..=10 {
        let end = Instant::now() + Duration::from_mins(1);
        soak.run(400, |_| Instant::now() < end);
        let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
        let memory =
            status.lines().filter(|line| line.starts_with("VmRSS") || line.starts_with("Threads"));
        println!("minute {minute}: {}", memory.collect::<Vec<_>>().join(", "));
    }
    soak.check_and_print();
}
