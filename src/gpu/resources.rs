//! Buffers, tables and bind groups. A call here that returns no `Result` belongs inside [`Gpu::with_error_scopes`].

use super::Gpu;
use super::upload::PendingUpload;
use crate::error::Result;
use wgpu::BufferUsages;

/// Of a bind group.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Layout {
    /// The parameters, the inputs, the answers, the work buffer, the bytecode and one more table.
    Query,
    /// The same with second inputs in place of that table.
    Pair,
    /// A part's header, its page, and the tables of instances, masks and removed members.
    Part,
    /// The parameters, the inputs, the answers, two more inputs and the frustums.
    Culling,
}

pub(super) fn create_layouts(device: &wgpu::Device) -> [wgpu::BindGroupLayout; 4] {
    let buffer =
        |ty| wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
    let [read, write] =
        [true, false].map(|read_only| buffer(wgpu::BufferBindingType::Storage { read_only }));
    let uniform = buffer(wgpu::BufferBindingType::Uniform);
    let table = wgpu::BindingType::Texture {
        sample_type: wgpu::TextureSampleType::Uint,
        view_dimension: wgpu::TextureViewDimension::D2,
        multisampled: false,
    };
    [
        ("secant query layout", &[uniform, read, write, write, table, table][..]),
        ("secant pair layout", &[uniform, read, write, write, table, read]),
        ("secant scene part layout", &[uniform, read, table, table, table]),
        ("secant culling layout", &[uniform, read, write, read, read, uniform]),
    ]
    .map(|(label, types)| {
        let entry = |(binding, &ty)| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::COMPUTE,
            ty,
            count: None,
        };
        let entries: Vec<_> = (0..).zip(types).map(entry).collect();
        device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label: Some(label),
            entries: &entries,
        })
    })
}

/// Some bytes of a buffer.
#[derive(Clone, Debug)]
pub(super) struct BufferRange {
    pub buffer: wgpu::Buffer,
    pub offset: usize,
    pub bytes: usize,
}

impl BufferRange {
    pub fn whole(buffer: &wgpu::Buffer) -> BufferRange {
        BufferRange { buffer: buffer.clone(), offset: 0, bytes: buffer.size() as usize }
    }

    pub fn part(&self, offset: usize, bytes: usize) -> BufferRange {
        BufferRange { buffer: self.buffer.clone(), offset: self.offset + offset, bytes }
    }

    pub fn as_binding(&self) -> wgpu::BindingResource<'_> {
        let (offset, size) = (self.offset as u64, wgpu::BufferSize::new(self.bytes as u64));
        wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer: &self.buffer, offset, size })
    }

    /// To the start of `destination`.
    pub fn copy_to(&self, encoder: &mut wgpu::CommandEncoder, destination: &BufferRange) {
        encoder.copy_buffer_to_buffer(
            &self.buffer,
            self.offset as u64,
            &destination.buffer,
            destination.offset as u64,
            self.bytes as u64,
        );
    }
}

/// An array in a texture, for when a shader has no storage binding left.
#[derive(Clone)]
pub(super) struct Table {
    pub view: wgpu::TextureView,
    pub upload: PendingUpload,
}

impl Table {
    /// It reads as zeros.
    pub fn create(
        device: &wgpu::Device,
        name: &str,
        [width, height]: [usize; 2],
        format: wgpu::TextureFormat,
    ) -> Table {
        let label = Some(&format!("secant {name}")[..]);
        let texture = device.create_texture(&wgpu::TextureDescriptor {
            label,
            size: wgpu::Extent3d {
                width: width as u32,
                height: height as u32,
                depth_or_array_layers: 1,
            },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
            view_formats: &[],
            texture_binding_view_dimension: None,
        });
        let view =
            texture.create_view(&wgpu::TextureViewDescriptor { label, ..Default::default() });
        Table { view, upload: PendingUpload::default() }
    }

    pub fn as_binding(&self) -> wgpu::BindingResource<'_> {
        wgpu::BindingResource::TextureView(&self.view)
    }
}

impl Gpu {
    /// A buffer that the host writes starts out mapped.
    pub(super) fn create_buffer(
        &self,
        name: &str,
        bytes: usize,
        usage: BufferUsages,
    ) -> wgpu::Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some(&format!("secant {name}")),
            size: bytes as u64,
            usage,
            mapped_at_creation: usage.contains(BufferUsages::MAP_WRITE),
        })
    }

    pub fn create_encoder(&self, name: &str) -> Result<wgpu::CommandEncoder> {
        let label = Some(&format!("secant {name}")[..]);
        self.with_error_scopes(|| {
            self.device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label })
        })
    }

    pub(super) fn create_bind_group<'a>(
        &self,
        name: &str,
        layout: Layout,
        resources: impl IntoIterator<Item = wgpu::BindingResource<'a>>,
    ) -> wgpu::BindGroup {
        let entries: Vec<_> = (0..)
            .zip(resources)
            .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource })
            .collect();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some(&format!("secant {name}")),
            layout: &self.layouts[layout as usize],
            entries: &entries,
        })
    }
}
