//! What any program on wgpu has: a device, and a way to get at a buffer.

use secant::wgpu::util::DeviceExt;
use secant::wgpu::{self, BufferUsages};

pub struct Host {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
}

pub fn adapters() -> Vec<wgpu::Adapter> {
    let instance =
        wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let mut all = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::all()));
    all.sort_by_key(|adapter| {
        (
            adapter.get_info().device_type == wgpu::DeviceType::Cpu,
            adapter.get_info().backend == wgpu::Backend::Gl,
        )
    });
    all
}

impl Host {
    pub fn open(
        adapter: &wgpu::Adapter,
        required_features: wgpu::Features,
        required_limits: wgpu::Limits,
    ) -> Host {
        let descriptor =
            wgpu::DeviceDescriptor { required_features, required_limits, ..Default::default() };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))
            .expect("the adapter has these limits");
        Host { device, queue }
    }

    pub fn buffer(&self, items: &[impl bytemuck::Pod], usage: BufferUsages) -> wgpu::Buffer {
        self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents: bytemuck::cast_slice(items),
            usage,
        })
    }

    pub fn encoder(&self) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&Default::default())
    }

    pub fn finish(&self, encoder: wgpu::CommandEncoder) {
        self.queue.submit([encoder.finish()]);
        while self.device.poll(wgpu::PollType::wait_indefinitely()).is_err() {}
    }

    /// Submits the encoder, and returns what is in the buffer then.
    pub fn read<T: bytemuck::Pod>(
        &self,
        mut encoder: wgpu::CommandEncoder,
        buffer: &wgpu::Buffer,
    ) -> Vec<T> {
        let download = self.buffer(
            &vec![0u8; buffer.size() as usize],
            BufferUsages::MAP_READ | BufferUsages::COPY_DST,
        );
        encoder.copy_buffer_to_buffer(buffer, 0, &download, 0, buffer.size());
        encoder.map_buffer_on_submit(&download, wgpu::MapMode::Read, .., |outcome| {
            outcome.expect("the device works")
        });
        self.finish(encoder);
        bytemuck::pod_collect_to_vec(&download.get_mapped_range(..).expect("it is mapped"))
    }
}
