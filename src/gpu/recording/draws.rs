//! The buffers that culling fills for indirect draws.
//!
//! An object's *rank* is its position when all are ordered by mesh and then by index. The table that the
//! shaders read has each mesh's first rank, each mesh's arguments, each object's rank and each rank's object.

use super::Workspace;
use crate::error::{Error, Flaw, Result};
use crate::frustum::MAX_FRUSTUMS;
use crate::gpu::Gpu;
use crate::gpu::layout::{CullParameters, MAX_GROUPS, WORKGROUP_SIZE};
use crate::gpu::resources::BufferRange;
use crate::gpu::upload::{PendingUpload, UploadMode};
use std::ops::Range;
use wgpu::BufferUsages;
use wgpu::util::DrawIndexedIndirectArgs as Arguments;

/// Where a mesh lies in the host's index and vertex buffers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MeshRange {
    /// As in `draw_indexed`.
    pub indices: Range<u32>,
    /// What is added to each index.
    pub base_vertex: i32,
}

/// Indexed indirect draws of the visible objects: one for each frustum and mesh.
///
/// [`Recorder::draws`](crate::Recorder::draws) makes it, and culling fills it. Each mesh has a fixed
/// range in the list of instances, which starts with the indices of its visible objects, ascending. So
/// objects are drawn in the same order in every frame.
#[derive(Debug)]
pub struct Draws {
    table: wgpu::Buffer,
    pub(super) table_upload: PendingUpload,
    instances: wgpu::Buffer,
    arguments: wgpu::Buffer,
    /// One for each mesh, and the number of objects.
    starts: Vec<u32>,
    views: usize,
    has_first_instance: bool,
}

impl Workspace {
    pub fn draws(
        &self,
        gpu: &Gpu,
        meshes: &[MeshRange],
        mesh_of_object: &[u32],
        views: usize,
    ) -> Result<Draws> {
        Error::check_limit("frustums", views, MAX_FRUSTUMS)?;
        Error::check_limit(
            "meshes times frustums",
            meshes.len() * views,
            MAX_GROUPS * WORKGROUP_SIZE,
        )?;
        let (objects, argument_bytes) =
            (mesh_of_object.len(), meshes.len() * size_of::<Arguments>());
        let table_bytes = (meshes.len() + 1 + 2 * objects) * size_of::<u32>() + argument_bytes;
        self.check_lists(views, objects)?;
        self.check_binding(table_bytes.max(views * argument_bytes))?;

        let mut starts = vec![0; meshes.len() + 1];
        for (index, &mesh) in mesh_of_object.iter().enumerate() {
            let flaw = Flaw::NoSuchMesh(meshes.len());
            *starts[..meshes.len()].get_mut(mesh as usize).ok_or(Error::Invalid {
                kind: "object",
                index,
                flaw,
            })? += 1;
        }
        starts.iter_mut().fold(0, |sum, start| sum + std::mem::replace(start, sum));
        let (mut next, mut ranks, mut ranked) =
            (starts.clone(), Vec::with_capacity(objects), vec![0; objects]);
        for (object, &mesh) in (0u32..).zip(mesh_of_object) {
            ranks.push(next[mesh as usize]);
            ranked[next[mesh as usize] as usize] = object;
            next[mesh as usize] += 1;
        }
        let has_first_instance =
            gpu.device.features().contains(wgpu::Features::INDIRECT_FIRST_INSTANCE);
        let arguments_of = |(mesh, &start): (&MeshRange, &u32)| Arguments {
            index_count: mesh.indices.len() as u32,
            instance_count: 0,
            first_index: mesh.indices.start,
            base_vertex: mesh.base_vertex,
            first_instance: if has_first_instance { start } else { 0 },
        };
        let arguments: Vec<_> = meshes.iter().zip(&starts).map(arguments_of).collect();

        let words = [&starts[..], bytemuck::cast_slice(&arguments), &ranks, &ranked].concat();
        let (table, table_upload) = gpu.create_filled_buffer(
            "draw table",
            bytemuck::cast_slice(&words),
            BufferUsages::STORAGE,
            UploadMode::Recorded,
        )?;
        gpu.with_error_scopes(|| {
            let create_output = |name, bytes: usize, usage| {
                let usage = usage | BufferUsages::STORAGE | BufferUsages::COPY_SRC;
                gpu.create_buffer(name, bytes.max(size_of::<u32>()), usage)
            };
            let instances = create_output(
                "draw instances",
                views * objects * size_of::<u32>(),
                BufferUsages::VERTEX,
            );
            let arguments =
                create_output("draw arguments", views * argument_bytes, BufferUsages::INDIRECT);
            Draws { table, table_upload, instances, arguments, starts, views, has_first_instance }
        })
    }
}

impl Draws {
    /// Draws what one frustum sees. The pass has its pipeline, bindings and the meshes' buffers set.
    ///
    /// The pipeline's vertex buffer in `slot` is set here. It steps by instance, and has one `u32`: the
    /// object's index. No feature is needed, and none of the shader's built-in indices has a meaning.
    ///
    /// # Panics
    ///
    /// If `frustum` is not among those that it was made for.
    pub fn draw(&self, pass: &mut wgpu::RenderPass, frustum: usize, slot: u32) {
        if self.has_first_instance && self.object_count() > 0 {
            pass.set_vertex_buffer(
                slot,
                self.instances.slice(self.instance_range(frustum, 0).start..),
            );
            pass.multi_draw_indexed_indirect(
                &self.arguments,
                self.argument_offset(frustum, 0),
                self.mesh_count() as u32,
            );
        } else {
            (0..self.mesh_count()).for_each(|mesh| self.draw_mesh(pass, frustum, mesh, slot));
        }
    }

    /// [`Self::draw`] for one mesh, so that each can have its own pipeline, bindings or buffers.
    ///
    /// # Panics
    ///
    /// If `frustum` or `mesh` is not among those that it was made for.
    pub fn draw_mesh(&self, pass: &mut wgpu::RenderPass, frustum: usize, mesh: usize, slot: u32) {
        if !self.instance_range(frustum, mesh).is_empty() {
            let first =
                self.instance_range(frustum, if self.has_first_instance { 0 } else { mesh }).start;
            pass.set_vertex_buffer(slot, self.instances.slice(first..));
            pass.draw_indexed_indirect(&self.arguments, self.argument_offset(frustum, mesh));
        }
    }

    /// The objects' indices, as `u32`. Its usages are `VERTEX`, `STORAGE` and `COPY_SRC`.
    pub fn instances(&self) -> &wgpu::Buffer {
        &self.instances
    }

    /// The bytes of [`Self::instances`] that are one mesh's.
    pub fn instance_range(&self, frustum: usize, mesh: usize) -> Range<u64> {
        assert!(frustum < self.views, "there is no frustum {frustum} in draws for {}", self.views);
        let at = |mesh: usize| {
            ((frustum * self.object_count() + self.starts[mesh] as usize) * size_of::<u32>()) as u64
        };
        at(mesh)..at(mesh + 1)
    }

    /// A `DrawIndexedIndirectArgs` for each frustum and mesh. Its usages are `INDIRECT`, `STORAGE` and
    /// `COPY_SRC`.
    ///
    /// With the feature `INDIRECT_FIRST_INSTANCE`, `first_instance` is the start of the mesh's range within
    /// its frustum's. Otherwise it is zero.
    pub fn arguments(&self) -> &wgpu::Buffer {
        &self.arguments
    }

    /// Where one draw lies in [`Self::arguments`].
    pub fn argument_offset(&self, frustum: usize, mesh: usize) -> u64 {
        ((frustum * self.mesh_count() + mesh) * size_of::<Arguments>()) as u64
    }

    pub(super) fn mesh_count(&self) -> usize {
        self.starts.len() - 1
    }

    pub(super) fn object_count(&self) -> usize {
        self.starts[self.mesh_count()] as usize
    }

    pub(super) fn check(&self, views: usize, objects: usize) -> Result<()> {
        if objects > self.object_count() {
            return Err(Error::Length {
                what: "objects' meshes",
                expected: objects,
                found: self.object_count(),
            });
        }
        if views != self.views {
            return Err(Error::Length { what: "frustums", expected: self.views, found: views });
        }
        Ok(())
    }

    pub(super) fn table(&self, batch: CullParameters) -> (CullParameters, BufferRange) {
        let (meshes, objects) = (self.mesh_count() as u32, self.object_count() as u32);
        let ranks_at = meshes + 1 + meshes * (size_of::<Arguments>() / size_of::<u32>()) as u32;
        (
            CullParameters {
                meshes,
                starts: [0, meshes + 1, ranks_at, ranks_at + objects],
                ..batch
            },
            BufferRange::whole(&self.table),
        )
    }
}
