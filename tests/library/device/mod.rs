//! What a recorder leaves in the host's buffers, with no step on the CPU, and what crosses the bus.

mod layouts;
mod limits;
mod points;
mod rays;
mod transfers;

use crate::host::{Host, adapters};
use secant::glam::Affine3A;
use secant::wgpu::{BufferSlice, BufferUsages, CommandEncoder, Features, Limits};
use secant::{DeviceCounts, DeviceHit, Engine, Mesh, OnDevice, Ray, Recorder, Scene, Verdict};
use std::sync::LazyLock;

pub const SHARED: BufferUsages =
    BufferUsages::STORAGE.union(BufferUsages::COPY_SRC).union(BufferUsages::COPY_DST);

struct Device {
    name: String,
    host: Host,
    engine: Engine,
}

/// Every adapter, with no features and the lowest limits. The tests share them, so each pipeline is compiled once.
fn get_devices() -> &'static [Device] {
    static DEVICES: LazyLock<Vec<Device>> = LazyLock::new(|| {
        assert!(crate::engines().len() > 1);
        let open = |adapter: &secant::wgpu::Adapter| {
            let host = Host::open(adapter, Features::empty(), Limits::downlevel_defaults());
            let engine = Engine::builder().device(&host.device, &host.queue).build().unwrap();
            Device { name: format!("{:?}", adapter.get_info().backend), host, engine }
        };
        adapters().iter().map(open).collect()
    });
    &DEVICES
}

impl Device {
    /// Records one query on `items`, and reads its results and its counts.
    fn run_query<I: bytemuck::Pod, R: bytemuck::Pod>(
        &self,
        items: &[I],
        record: impl FnOnce(
            &mut Recorder,
            &mut CommandEncoder,
            OnDevice<I>,
            BufferSlice,
        ) -> secant::Result<()>,
    ) -> (Vec<R>, DeviceCounts) {
        let (host, mut recorder) = (&self.host, self.engine.recorder().unwrap());
        let input = host.buffer(items, SHARED);
        let results = host.buffer(&vec![0xabu8; items.len() * size_of::<R>()], SHARED);
        let counts = host.buffer(&[u32::MAX; 2], SHARED);
        let mut encoder = host.encoder();
        let on_device = OnDevice::new(input.slice(..), items.len());
        record(&mut recorder, &mut encoder, on_device, results.slice(..)).unwrap();
        recorder.copy_counts(&mut encoder, counts.slice(..)).unwrap();
        (host.read(encoder, &results), host.read(host.encoder(), &counts)[0])
    }

    fn find_closest_hits(&self, scene: &Scene, rays: &[Ray]) -> (Vec<DeviceHit>, DeviceCounts) {
        self.run_query(rays, |recorder, encoder, rays, hits| {
            recorder.closest_hits(encoder, scene, rays, hits)
        })
    }

    fn find_any_hits(&self, scene: &Scene, rays: &[Ray]) -> (Vec<Verdict>, DeviceCounts) {
        self.run_query(rays, |recorder, encoder, rays, hits| {
            recorder.any_hits(encoder, scene, rays, hits)
        })
    }

    fn count_hits(&self, scene: &Scene, rays: &[Ray]) -> (Vec<Verdict>, DeviceCounts) {
        self.run_query(rays, |recorder, encoder, rays, counts| {
            recorder.count_hits(encoder, scene, rays, counts)
        })
    }

    /// Checks the closest hit, any hit and the count against the reference, and returns the uncertain rays of the first.
    #[track_caller]
    fn assert_rays_are_exact(&self, scene: &Scene, rays: &[Ray]) -> usize {
        let (name, (records, counts)) = (&self.name, self.find_closest_hits(scene, rays));
        assert_eq!(counts.unresolved, 0, "{name}");
        assert!(records.iter().all(|record| record.status() == secant::Status::Proved), "{name}");
        let hits: Vec<_> = records.iter().map(DeviceHit::hit).collect();
        let difference = secant::reference::compare_closest_hits(scene, rays, &hits).unwrap();
        assert!(difference.is_none(), "{name}: {difference:?}");

        let (verdicts, any_counts) = self.find_any_hits(scene, rays);
        let are_hit: Vec<_> = verdicts.iter().map(|verdict| verdict.is_hit()).collect();
        assert!(are_hit == secant::reference::any_hits(scene, rays).unwrap(), "{name}");
        let (verdicts, crossing_counts) = self.count_hits(scene, rays);
        let crossings: Vec<_> = verdicts.iter().map(|verdict| verdict.count()).collect();
        assert!(crossings == secant::reference::count_hits(scene, rays).unwrap(), "{name}");
        assert_eq!((any_counts.unresolved, crossing_counts.unresolved), (0, 0), "{name}");
        counts.uncertain as usize
    }
}

fn round_rays(rays: impl IntoIterator<Item = secant::DRay>) -> Vec<Ray> {
    rays.into_iter().map(secant::DRay::rounded).collect()
}

fn transform_mesh(mesh: &Mesh, matrix: Affine3A) -> Mesh {
    let vertices = mesh.vertices().map(|vertex| matrix.transform_point3(vertex.as_vec3()));
    Mesh::new(vertices, mesh.triangles()).unwrap()
}
