//! What a batch costs between the caller's slices: its time on each back end, and the host's CPU time beside a GPU.

use cpu_time::ThreadTime;
use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use secant::glam::Vec3;
use secant::{Backend, DRay, Engine, Hit, Ray, Scene, sample};
use std::hint::black_box;
use std::time::Duration;

const HOST_COST_RAYS: usize = 1 << 22;
/// The staging buffers of the baseline: three chunks in flight, of about the size that the executor's reach.
const STAGED_RAYS: usize = 3 << 18;

fn create_rays(scene: &Scene, count: usize) -> Vec<Ray> {
    sample::random_rays(scene, count, 1).into_iter().map(DRay::rounded).collect()
}

fn time_batches(criterion: &mut Criterion) {
    let scene = Scene::new([sample::knot(256)]).unwrap();
    let mut group = criterion.benchmark_group("closest_hits");
    for (name, backend) in [("cpu", Backend::Cpu), ("gpu", Backend::Gpu)] {
        let engine = Engine::builder().backend(backend).build().unwrap();
        for ray_count in [1, 100, 10_000, 1_000_000] {
            let (rays, mut hits) = (create_rays(&scene, ray_count), vec![Hit::MISS; ray_count]);
            group.throughput(Throughput::Elements(ray_count as u64));
            group.bench_function(BenchmarkId::new(name, ray_count), |bencher| {
                bencher.iter(|| engine.closest_hits_into(&scene, &rays, &mut hits).unwrap())
            });
        }
    }
}

/// The CPU time of a pool's only thread, which does all of the host's work and none of a software driver's.
fn measure_thread_time(
    pool: &rayon::ThreadPool,
    iterations: u64,
    mut work: impl FnMut() + Send,
) -> Duration {
    pool.install(|| {
        let start = ThreadTime::now();
        (0..iterations).for_each(|_| work());
        start.elapsed()
    })
}

/// The host's cost is a row's time less that of `plain_copies`.
fn time_host_cost(criterion: &mut Criterion) {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let (scene, engine) = (
        Scene::new([sample::blob(8)]).unwrap(),
        Engine::builder().backend(Backend::Gpu).build().unwrap(),
    );
    let (random, mut hits) = (create_rays(&scene, HOST_COST_RAYS), vec![Hit::MISS; HOST_COST_RAYS]);
    let map_rays = |change: fn(&Ray) -> Ray| random.iter().map(change).collect::<Vec<_>>();
    let sets = [
        ("nothing_shared", map_rays(|ray| ray.with_range(0.0, 9.0 + ray.origin.x))),
        ("shared_range", random.clone()),
        ("shared_origin", map_rays(|ray| Ray { origin: Vec3::ZERO, ..*ray })),
    ];
    let mut group = criterion.benchmark_group("host_cpu_time");
    group
        .throughput(Throughput::Elements(HOST_COST_RAYS as u64))
        .sampling_mode(criterion::SamplingMode::Flat);
    for (name, rays) in &sets {
        group.bench_function(*name, |bencher| {
            bencher.iter_custom(|iterations| {
                measure_thread_time(&pool, iterations, || {
                    drop(engine.closest_hits_into(&scene, rays, &mut hits).unwrap())
                })
            })
        });
    }
    let (mut staged_rays, staged_hits) =
        (random[..STAGED_RAYS].to_vec(), hits[..STAGED_RAYS].to_vec());
    let mut copy_batch = || {
        for (rays, hits) in random.chunks(STAGED_RAYS).zip(hits.chunks_mut(STAGED_RAYS)) {
            black_box(&mut staged_rays)[..rays.len()].copy_from_slice(rays);
            hits.copy_from_slice(&black_box(&staged_hits)[..rays.len()]);
        }
    };
    group.bench_function("plain_copies", |bencher| {
        bencher.iter_custom(|iterations| measure_thread_time(&pool, iterations, &mut copy_batch))
    });
}

criterion_group! {
    name = executor;
    config = Criterion::default().sample_size(10).warm_up_time(Duration::from_millis(100)).measurement_time(Duration::from_millis(500));
    targets = time_batches, time_host_cost
}
criterion_main!(executor);
