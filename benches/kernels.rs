//! Each query from a buffer to a buffer on the best adapter, on ordinary inputs and on those that need the exact pass.

#[path = "../examples/city/host.rs"]
#[allow(dead_code, reason = "no result is read back")]
mod host;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use host::Host;
use secant::glam::{DVec3, Vec3};
use secant::wgpu::{BufferSlice, BufferUsages, CommandEncoder};
use secant::{DRay, Engine, Model, OnDevice, Ray, Recorder, Scene, sample};

/// The largest record of any query here.
const RECORD_BYTES: usize = 24;

struct Device {
    host: Host,
    recorder: Recorder,
    item_count: usize,
}

impl Device {
    fn open() -> Device {
        let adapter = &host::adapters()[0];
        let host =
            Host::open(adapter, secant::wanted_features(adapter), secant::wanted_limits(adapter));
        let engine = Engine::builder().device(&host.device, &host.queue).build().unwrap();
        let is_software = adapter.get_info().device_type == secant::wgpu::DeviceType::Cpu;
        Device {
            host,
            recorder: engine.recorder().unwrap(),
            item_count: if is_software { 1 << 12 } else { 1 << 22 },
        }
    }

    /// Times one submission, from its recording to its end. `items` are repeated to fill the batch.
    fn time_query<T: bytemuck::Pod>(
        &mut self,
        criterion: &mut Criterion,
        (group, name): (&str, &str),
        items: &[T],
        record: impl Fn(
            &mut Recorder,
            &mut CommandEncoder,
            OnDevice<T>,
            BufferSlice,
        ) -> secant::Result<()>,
    ) {
        let items: Vec<_> = items.iter().cycle().take(self.item_count).copied().collect();
        let inputs = self.host.buffer(&items, BufferUsages::STORAGE);
        let results =
            self.host.buffer(&vec![0u8; RECORD_BYTES * items.len()], BufferUsages::STORAGE);
        let mut group = criterion.benchmark_group(group);
        group.throughput(Throughput::Elements(items.len() as u64)).bench_function(
            name,
            |bencher| {
                bencher.iter(|| {
                    let (mut encoder, items) =
                        (self.host.encoder(), OnDevice::new(inputs.slice(..), items.len()));
                    record(&mut self.recorder, &mut encoder, items, results.slice(..)).unwrap();
                    self.host.finish(encoder);
                })
            },
        );
    }
}

fn round_rays(rays: Vec<DRay>) -> Vec<Ray> {
    rays.into_iter().map(DRay::rounded).collect()
}

fn time_kernels(criterion: &mut Criterion) {
    let (mut device, blob) = (Device::open(), sample::blob(128));
    let triangles = Scene::new([blob.clone()]).unwrap();
    let instances =
        Scene::new(sample::crowd(&Model::new(sample::blob(32)).unwrap(), 1000, 1)).unwrap();
    let spheres = Scene::new([sample::particles(100_000, 1)]).unwrap();
    let scenes = [("triangles", &triangles), ("instances", &instances), ("spheres", &spheres)];

    let random_sets =
        scenes.map(|(name, scene)| (name, scene, sample::random_rays(scene, device.item_count, 1)));
    let aimed_set =
        ("aimed_at_edges", &triangles, sample::seam_rays(&blob, DVec3::new(0.1, 0.05, -0.2)));
    for (name, scene, rays) in random_sets.into_iter().chain([aimed_set]) {
        let rays = round_rays(rays);
        device.time_query(
            criterion,
            ("closest_hit", name),
            &rays,
            |recorder, encoder, rays, hits| recorder.closest_hits(encoder, scene, rays, hits),
        );
        device.time_query(
            criterion,
            ("any_hit", name),
            &rays,
            |recorder, encoder, rays, verdicts| recorder.any_hits(encoder, scene, rays, verdicts),
        );
        device.time_query(
            criterion,
            ("hit_count", name),
            &rays,
            |recorder, encoder, rays, verdicts| recorder.count_hits(encoder, scene, rays, verdicts),
        );
    }
    for (name, scene) in scenes {
        let points: Vec<Vec3> = sample::box_points(scene, device.item_count, 1)
            .into_iter()
            .map(DVec3::as_vec3)
            .collect();
        device.time_query(
            criterion,
            ("nearest", name),
            &points,
            |recorder, encoder, points, results| recorder.nearest(encoder, scene, points, results),
        );
        device.time_query(
            criterion,
            ("inside", name),
            &points,
            |recorder, encoder, points, verdicts| recorder.inside(encoder, scene, points, verdicts),
        );
    }
    let pairs = sample::pairs(device.item_count, 1);
    let second_shapes = device.host.buffer(&pairs.triangles, BufferUsages::STORAGE);
    device.time_query(
        criterion,
        ("pairs", "ray_triangle"),
        &pairs.rays,
        |recorder, encoder, rays, results| {
            let triangles =
                OnDevice::<secant::Triangle>::new(second_shapes.slice(..), pairs.triangles.len());
            recorder.intersect(encoder, rays, triangles, results)
        },
    );
}

criterion_group! {
    name = kernels;
    config = Criterion::default().sample_size(10);
    targets = time_kernels
}
criterion_main!(kernels);
