//! Camera, bounce and random rays. Every decision is compared with the CPU's.

use super::bus::round_trip;
use super::card::{Card, gpu_engine};
use super::output::Output;
use super::{best_of, compute_percent, seconds};
use crate::run::Options;
use anyhow::{Result, ensure};
use secant::sample::{self, Camera};
use secant::{
    Backend, DRay, DeviceCounts, DeviceHit, DeviceRays, Engine, Hit, OnDevice, Ray, Report, Scene,
    Verdict,
};

/// The bytes of a node on the device, and of a triangle.
const RECORD_BYTES: [f64; 2] = [64.0, 48.0];

pub struct Sets<'a> {
    scene: &'a Scene,
    cpu: Engine,
    sets: Vec<Set>,
}

struct Set {
    name: &'static str,
    rays: Vec<Ray>,
    expected: Vec<Hit>,
}

impl Set {
    fn check_closest(&self, hits: &[Hit]) -> Result<()> {
        let decision = |hit: &Hit| (hit.object, hit.primitive, hit.front);
        self.check(hits.iter().map(decision).eq(self.expected.iter().map(decision)))
    }

    fn check_any(&self, are_hit: &[bool]) -> Result<()> {
        self.check(are_hit.iter().copied().eq(self.expected.iter().map(Hit::is_hit)))
    }

    fn check(&self, agrees: bool) -> Result<()> {
        ensure!(agrees, "the GPU and the CPU differ on the {} rays", self.name);
        Ok(())
    }
}

impl<'a> Sets<'a> {
    pub fn new(scene: &'a Scene, camera: Camera) -> Result<Self> {
        ensure!(
            scene.origin() == Default::default(),
            "the scene is in map coordinates; --scene-origin 0,0,0 times it without them"
        );
        let cpu = Engine::builder().backend(Backend::Cpu).build()?;
        let set = |name, rays: &mut dyn Iterator<Item = DRay>| {
            let rays: Vec<_> = rays.map(DRay::rounded).collect();
            cpu.closest_hits(scene, &rays).map(|expected| Set { name, rays, expected })
        };
        let seen = set("camera", &mut camera.rays())?;
        let count = seen.rays.len();
        let bounce = sample::bounce_rays(scene, &seen.rays, &seen.expected, count, 1);
        ensure!(!bounce.is_empty(), "the camera sees nothing");
        let bounce = set("bounce", &mut bounce.into_iter())?;
        let random = set("random", &mut sample::random_rays(scene, count, 2).into_iter())?;
        Ok(Sets { scene, cpu, sets: vec![seen, bounce, random] })
    }

    pub fn on_device(&self, card: &Card, out: &mut Output) -> Result<()> {
        let (engine, scene, count) = (card.engine()?, self.scene, card.items());
        let (mut recorder, answers) =
            (engine.recorder()?, card.storage(count * size_of::<DeviceHit>()));
        let counts_buffer = card.storage(size_of::<DeviceCounts>());
        out.start_table(
            "device",
            &format!("On the device, in million rays a second, for {count} rays"),
        )?;
        for set in &self.sets {
            let (buffer, place) = (card.upload(&set.rays), answers.slice(..));
            let mut rays = DeviceRays::from(OnDevice::<Ray>::new(buffer.slice(..), count));
            // Bounce rays are in the order of the camera's hits.
            if set.name != "random" {
                rays = rays.with_image_width(card.side() as usize);
            }

            let closest =
                card.time(4, |encoder| recorder.closest_hits(encoder, scene, rays, place))?;
            let hits = card.read::<DeviceHit>(&answers, count)?;
            set.check_closest(&engine.settle_closest_hits(scene, &set.rays, &hits)?)?;
            let pass_times = card.time_passes(&mut recorder, |recorder, encoder| {
                recorder.closest_hits(encoder, scene, rays, place)
            })?;
            let mut encoder = card.encoder();
            recorder.copy_counts(&mut encoder, counts_buffer.slice(..))?;
            card.queue.submit([encoder.finish()]);
            let DeviceCounts { uncertain, unresolved } = card.read(&counts_buffer, 1)?[0];

            let any = card.time(4, |encoder| recorder.any_hits(encoder, scene, rays, place))?;
            let verdicts = card.read::<Verdict>(&answers, count)?;
            set.check_any(&engine.settle_any_hits(scene, &set.rays, &verdicts)?)?;

            let all = card.time(4, |encoder| recorder.count_hits(encoder, scene, rays, place))?;
            let counts = engine.settle_counts(scene, &set.rays, &card.read(&answers, count)?)?;
            set.check(counts == self.cpu.count_hits(scene, &set.rays)?)?;

            let mut encoder = card.encoder();
            recorder.count_steps(&mut encoder, scene, rays, place)?;
            card.queue.submit([encoder.finish()]);
            let steps = card.read::<[u32; 2]>(&answers, count)?;
            let [nodes, shapes] = [0, 1].map(|kind| {
                steps.iter().map(|steps| f64::from(steps[kind])).sum::<f64>() / count as f64
            });

            let [closest, any, all] = [closest, any, all].map(|time| count as f64 / time / 1e6);
            out.add_row(&[
                ("rays", "Rays", set.name.into()),
                ("closest_million_per_s", "Closest", closest.into()),
                ("any_million_per_s", "Any", any.into()),
                ("count_million_per_s", "Count", all.into()),
                (
                    "filter_pass_ms",
                    "Filter pass, ms",
                    pass_times.map(|times| 1e3 * times[0]).into(),
                ),
                ("exact_pass_ms", "Exact pass, ms", pass_times.map(|times| 1e3 * times[1]).into()),
                (
                    "uncertain_percent",
                    "Uncertain, %",
                    compute_percent(uncertain as usize, count).into(),
                ),
                ("unresolved", "Unresolved", unresolved.into()),
                ("nodes_per_ray", "Nodes", nodes.into()),
                ("primitives_per_ray", "Primitives", shapes.into()),
                (
                    "bytes_per_ray",
                    "Bytes read",
                    (nodes * RECORD_BYTES[0] + shapes * RECORD_BYTES[1]).into(),
                ),
            ])?;
        }
        let scene_bytes = engine.counters().uploaded_bytes;
        out.start_table("scene", "The scene on the device")?;
        out.add_row(&[
            ("primitives", "Primitives", scene.primitive_count().into()),
            ("bytes", "Bytes", scene_bytes.into()),
            (
                "bytes_per_primitive",
                "Bytes for each",
                (scene_bytes as f64 / scene.primitive_count() as f64).into(),
            ),
        ])
    }

    pub fn through_host(&self, card: &Card, options: &Options, out: &mut Output) -> Result<()> {
        let (scene, count) = (self.scene, card.items());
        let engines = [gpu_engine(options)?, self.cpu.clone(), Engine::new()];
        // Otherwise `auto` would take some batches to see that opening the device pays.
        engines[2].prepare(scene, 1000 * count)?;
        out.start_table(
            "host",
            &format!(
                "Host to host, in million rays a second, with {}",
                self.cpu.prepare(scene, 0)?
            ),
        )?;
        let (mut hits, mut are_hit) = (vec![Hit::MISS; count], vec![false; count]);
        for (query, record) in [("closest", size_of::<Hit>()), ("any", size_of::<bool>())] {
            let bus = round_trip(card, bytemuck::cast_slice(&self.sets[0].rays), count * record)?;
            let bus_rate = (count * (size_of::<Ray>() + record)) as f64 / bus / 1e9;
            for set in &self.sets {
                let mut cast = |engine: &Engine, checks: bool| -> Result<Report> {
                    let report = match query {
                        "any" => engine.any_hits_into(scene, &set.rays, &mut are_hit)?,
                        _ => engine.closest_hits_into(scene, &set.rays, &mut hits)?,
                    };
                    match query {
                        _ if !checks => Ok(report),
                        "any" => set.check_any(&are_hit).map(|()| report),
                        _ => set.check_closest(&hits).map(|()| report),
                    }
                };
                let resolved_on_cpu = cast(&engines[0], true)?.resolved_on_cpu;
                let mut times = [0.0; 3];
                for (time, engine) in times.iter_mut().zip(&engines) {
                    *time = best_of(|| seconds(|| cast(engine, false)))?;
                }
                cast(&engines[2], true)?;
                let [gpu, cpu, auto] = times.map(|time| count as f64 / time / 1e6);
                out.add_row(&[
                    ("rays", "Rays", set.name.into()),
                    ("query", "Hit", query.into()),
                    ("gpu_million_per_s", "GPU", gpu.into()),
                    ("cpu_million_per_s", "CPU", cpu.into()),
                    ("auto_million_per_s", "Auto", auto.into()),
                    ("resolved_on_cpu", "Resolved on the CPU", resolved_on_cpu.into()),
                    ("bus_gb_per_s", "Bus, GB/s", bus_rate.into()),
                    ("percent_of_bus", "GPU, % of the bus", (100.0 * bus / times[0]).into()),
                ])?;
            }
        }
        Ok(())
    }
}
