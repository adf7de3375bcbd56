//! An ordinary instanced renderer. All that it knows of Secant is [`Draws::draw`].

use super::city::City;
use super::host::Host;
use secant::Draws;
use secant::glam::{Mat4, Vec4};
use secant::wgpu::{self, BufferUsages, TextureFormat, TextureUsages};

/// Rows of this many pixels need no padding.
pub const WIDTH: u32 = 1024;
pub const HEIGHT: u32 = 640;
const INSTANCE_SLOT: u32 = 1;

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Style {
    pub view_projection: Mat4,
    pub tint: Vec4,
    pub fog_depth: [f32; 4],
}

pub struct Renderer<'a> {
    host: &'a Host,
    city: &'a City,
    pipeline: wgpu::RenderPipeline,
    vertices: wgpu::Buffer,
    indices: wgpu::Buffer,
    matrices: wgpu::Buffer,
    /// The objects of each mesh, for drawing without culling.
    everything: Vec<wgpu::Buffer>,
    colour: wgpu::Texture,
    depth: wgpu::Texture,
}

impl<'a> Renderer<'a> {
    pub fn new(host: &'a Host, city: &'a City) -> Self {
        let module = &host.device.create_shader_module(wgpu::include_wgsl!("city.wgsl"));
        let layout = |array_stride, step_mode, attributes| {
            Some(wgpu::VertexBufferLayout { array_stride, step_mode, attributes })
        };
        let attributes = wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Uint32];
        let object = [wgpu::VertexAttribute { offset: 0, ..attributes[2] }];
        let buffers = [
            layout(24, wgpu::VertexStepMode::Vertex, &attributes[..2]),
            layout(4, wgpu::VertexStepMode::Instance, &object),
        ];
        let pipeline = host.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: None,
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &buffers,
            },
            primitive: wgpu::PrimitiveState {
                cull_mode: Some(wgpu::Face::Back),
                ..Default::default()
            },
            depth_stencil: Some(wgpu::DepthStencilState {
                format: TextureFormat::Depth32Float,
                depth_write_enabled: Some(true),
                depth_compare: Some(wgpu::CompareFunction::LessEqual),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: Default::default(),
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                targets: &[Some(TextureFormat::Rgba8Unorm.into())],
            }),
            multiview_mask: None,
            cache: None,
        });
        let target = |format, usage| {
            host.device.create_texture(&wgpu::TextureDescriptor {
                label: None,
                size: wgpu::Extent3d { width: WIDTH, height: HEIGHT, depth_or_array_layers: 1 },
                mip_level_count: 1,
                sample_count: 1,
                dimension: wgpu::TextureDimension::D2,
                format,
                usage: TextureUsages::RENDER_ATTACHMENT | usage,
                view_formats: &[],
                texture_binding_view_dimension: None,
            })
        };
        let objects_of = |mesh| {
            (0..)
                .zip(&city.mesh_of_object)
                .filter(|&(_, &own)| own == mesh)
                .map(|(object, _)| object)
                .collect::<Vec<u32>>()
        };
        Renderer {
            host,
            city,
            pipeline,
            vertices: host.buffer(&city.vertices, BufferUsages::VERTEX),
            indices: host.buffer(&city.indices, BufferUsages::INDEX),
            matrices: host.buffer(&city.matrices, BufferUsages::STORAGE),
            everything: (0..city.meshes.len() as u32)
                .map(|mesh| host.buffer(&objects_of(mesh), BufferUsages::VERTEX))
                .collect(),
            colour: target(TextureFormat::Rgba8Unorm, TextureUsages::COPY_SRC),
            depth: target(TextureFormat::Depth32Float, TextureUsages::empty()),
        }
    }

    /// Draws layers over a transparent background, and returns the pixels. Each layer is what one frustum
    /// of some draws sees, or else every object.
    pub fn picture(
        &self,
        mut encoder: wgpu::CommandEncoder,
        layers: &[(Style, Option<(&Draws, usize)>)],
    ) -> Vec<[u8; 4]> {
        let [colour, depth] =
            [&self.colour, &self.depth].map(|texture| texture.create_view(&Default::default()));
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &colour,
                depth_slice: None,
                resolve_target: None,
                ops: Default::default(),
            })],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &depth,
                depth_ops: Some(wgpu::Operations {
                    load: wgpu::LoadOp::Clear(1.0),
                    store: wgpu::StoreOp::Discard,
                }),
                stencil_ops: None,
            }),
            ..Default::default()
        });
        pass.set_pipeline(&self.pipeline);
        pass.set_vertex_buffer(0, self.vertices.slice(..));
        pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint32);
        for (style, visible) in layers {
            pass.set_bind_group(0, &self.bind(style), &[]);
            match *visible {
                Some((draws, frustum)) => draws.draw(&mut pass, frustum, INSTANCE_SLOT),
                None => self.draw_everything(&mut pass),
            }
        }
        drop(pass);

        let pixels = self.host.buffer(
            &vec![0u32; (WIDTH * HEIGHT) as usize],
            BufferUsages::COPY_DST | BufferUsages::COPY_SRC,
        );
        let layout =
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * WIDTH), ..Default::default() };
        encoder.copy_texture_to_buffer(
            self.colour.as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer: &pixels, layout },
            self.colour.size(),
        );
        self.host.read(encoder, &pixels)
    }

    fn draw_everything(&self, pass: &mut wgpu::RenderPass) {
        for (mesh, objects) in self.city.meshes.iter().zip(&self.everything) {
            pass.set_vertex_buffer(INSTANCE_SLOT, objects.slice(..));
            pass.draw_indexed(mesh.indices.clone(), mesh.base_vertex, 0..objects.size() as u32 / 4);
        }
    }

    fn bind(&self, style: &Style) -> wgpu::BindGroup {
        let style = self.host.buffer(&[*style], BufferUsages::UNIFORM);
        let entries = [(0, &style), (1, &self.matrices)].map(|(binding, buffer)| {
            wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() }
        });
        self.host.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &self.pipeline.get_bind_group_layout(0),
            entries: &entries,
        })
    }
}
