//! The device under test, used as a renderer would use it.

use super::{RUNS, best_of, seconds};
use crate::run::{BackendName, Options};
use anyhow::{Context, Result, bail};
use secant::wgpu::util::DeviceExt;
use secant::wgpu::{self, BufferUsages, CommandEncoder};
use secant::{AdapterInfo, Backend, Engine, Processor, Recorder, Scene};
use std::sync::{Arc, OnceLock};

pub struct Card {
    pub info: AdapterInfo,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    side: Option<u32>,
    first_error: Arc<OnceLock<String>>,
}

impl Card {
    /// The adapter that the options name, or else the best.
    pub fn open(options: &Options, side: Option<u32>) -> Result<Card> {
        let Processor::Gpu(info) = gpu_engine(options)?.prepare(&Scene::default(), 1)? else {
            bail!("this times a GPU, so --backend cannot be cpu");
        };
        let instance =
            wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let is_chosen = |adapter: &wgpu::Adapter| {
            let found = adapter.get_info();
            (&found.name, &found.device_pci_bus_id) == (&info.name, &info.pci_bus_id)
                && found.backend.to_str() == info.api.to_string()
        };
        let adapters = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::all()));
        let adapter = adapters.into_iter().find(is_chosen).context("the adapter has gone")?;
        let (device, queue) =
            pollster::block_on(adapter.request_device(&wgpu::DeviceDescriptor {
                label: Some("bench device"),
                required_features: secant::wanted_features(&adapter)
                    | adapter.features() & wgpu::Features::TIMESTAMP_QUERY,
                required_limits: secant::wanted_limits(&adapter),
                ..Default::default()
            }))?;
        let first_error = Arc::new(OnceLock::new());
        let noted = first_error.clone();
        device.on_uncaptured_error(Arc::new(move |error| drop(noted.set(error.to_string()))));
        Ok(Card { info, device, queue, side, first_error })
    }

    pub fn engine(&self) -> Result<Engine> {
        Ok(Engine::builder().device(&self.device, &self.queue).build()?)
    }

    /// The root of the items in a batch. The largest take 36 bytes each.
    pub fn side(&self) -> u32 {
        let fitting = 1 << (self.device.limits().max_buffer_size / 36).isqrt().ilog2();
        self.side.unwrap_or(if self.info.is_software { 128 } else { 4096 }).min(fitting)
    }

    pub fn items(&self) -> usize {
        self.side().pow(2) as usize
    }

    pub fn buffer(&self, bytes: usize, usage: BufferUsages) -> wgpu::Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("bench buffer"),
            size: bytes as u64,
            usage,
            mapped_at_creation: usage.contains(BufferUsages::MAP_WRITE),
        })
    }

    pub fn storage(&self, bytes: usize) -> wgpu::Buffer {
        self.buffer(bytes, BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST)
    }

    pub fn upload(&self, items: &[impl bytemuck::Pod]) -> wgpu::Buffer {
        self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: Some("bench inputs"),
            contents: bytemuck::cast_slice(items),
            usage: BufferUsages::STORAGE,
        })
    }

    pub fn read<T: bytemuck::Pod>(&self, buffer: &wgpu::Buffer, count: usize) -> Result<Vec<T>> {
        let usage = BufferUsages::MAP_READ | BufferUsages::COPY_DST;
        let (download, mut encoder) = (self.buffer(count * size_of::<T>(), usage), self.encoder());
        encoder.copy_buffer_to_buffer(buffer, 0, &download, 0, download.size());
        encoder.map_buffer_on_submit(&download, wgpu::MapMode::Read, .., drop);
        self.wait_for(self.queue.submit([encoder.finish()]))?;
        Ok(bytemuck::pod_collect_to_vec(&download.get_mapped_range(..)?))
    }

    pub fn encoder(&self) -> CommandEncoder {
        self.device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some("bench") })
    }

    pub fn wait_for(&self, submission_index: Option<wgpu::SubmissionIndex>) -> Result<()> {
        let wait = wgpu::PollType::Wait { submission_index, timeout: None };
        // GL waits for two seconds at most.
        while let Err(wgpu::PollError::Timeout) = self.device.poll(wait.clone()) {}
        self.first_error.get().map_or(Ok(()), |error| bail!("{}: {error}", self.info))
    }

    /// The seconds of one recording, from submission to the end of the work. Several share a submission, so
    /// that its own cost counts for little.
    pub fn time(
        &self,
        repeats: usize,
        mut record: impl FnMut(&mut CommandEncoder) -> secant::Result<()>,
    ) -> Result<f64> {
        let repeats = if self.info.is_software { 1 } else { repeats };
        best_of(|| {
            let mut encoder = self.encoder();
            (0..repeats).try_for_each(|_| record(&mut encoder))?;
            let commands = encoder.finish();
            Ok(seconds(|| self.wait_for(self.queue.submit([commands])))? / repeats as f64)
        })
    }

    /// The seconds of one recording's filter pass and of its exact pass, if the device has timestamps.
    pub fn time_passes(
        &self,
        recorder: &mut Recorder,
        record: impl Fn(&mut Recorder, &mut CommandEncoder) -> secant::Result<()>,
    ) -> Result<Option<[f64; 2]>> {
        if !self.device.features().contains(wgpu::Features::TIMESTAMP_QUERY) {
            return Ok(None);
        }
        let descriptor = wgpu::QuerySetDescriptor {
            label: Some("bench timestamps"),
            ty: wgpu::QueryType::Timestamp,
            count: 3,
        };
        let query_set = self.device.create_query_set(&descriptor);
        let resolved = self
            .buffer(size_of::<[u64; 3]>(), BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC);
        let (tick_seconds, mut best) =
            (1e-9 * f64::from(self.queue.get_timestamp_period()), [f64::INFINITY; 2]);
        recorder.set_timestamps(Some(&query_set))?;
        for _ in 0..RUNS {
            let mut encoder = self.encoder();
            record(recorder, &mut encoder)?;
            encoder.resolve_query_set(&query_set, 0..3, &resolved, 0);
            self.queue.submit([encoder.finish()]);
            let ticks = self.read::<u64>(&resolved, 3)?;
            best = [0, 1].map(|pass| {
                best[pass].min(ticks[pass + 1].wrapping_sub(ticks[pass]) as f64 * tick_seconds)
            });
        }
        recorder.set_timestamps(None)?;
        Ok(Some(best))
    }

    /// Bytes read plus bytes written each second, in a copy from buffer to buffer.
    pub fn copy_rate(&self) -> Result<f64> {
        let [from, to] = [(); 2].map(|()| self.storage(32 * self.items()));
        let seconds = self.time(16, |encoder| {
            encoder.copy_buffer_to_buffer(&from, 0, &to, 0, to.size());
            Ok(())
        })?;
        Ok(2.0 * to.size() as f64 / seconds)
    }
}

/// It never falls back, and the CPU does not work beside it.
pub fn gpu_engine(options: &Options) -> Result<Engine> {
    Ok(match options.backend {
        BackendName::Auto => options.engine().backend(Backend::Gpu).build()?,
        _ => options.engine().build()?,
    })
}
