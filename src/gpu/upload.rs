//! Fills new buffers and textures, through staging buffers of this crate's own.
//!
//! wgpu loses the device if it finds no memory for the staging behind `write_buffer`, `write_texture` or `mapped_at_creation`.
//! A mappable buffer that finds none is only an error, except on GL, whose failed mapping wgpu takes for a loss.

use super::Gpu;
use super::resources::{BufferRange, Table};
use crate::error::Result;
use crate::threads::lock;
use std::sync::{Arc, Mutex};
use wgpu::{BufferUsages, TextureFormat};

/// The most that one staging buffer holds. It is a multiple of any table's row.
const MAX_STAGING_BYTES: usize = 32 << 20;

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum UploadMode {
    /// Each staging buffer is submitted at once, and a full one is waited for, so little is staged at a time.
    #[default]
    Blocking,
    /// Nothing is submitted. The copies go into the command lists that use the resource.
    Recorded,
}

#[derive(Clone, Debug)]
enum Destination {
    Buffer(BufferRange),
    /// With the first row.
    Texture(wgpu::Texture, u32),
}

/// The copies into one resource that are not known to have run.
///
/// Each command list that uses the resource repeats them until one is acknowledged, as the host may drop an encoder.
#[derive(Clone, Debug, Default)]
pub(super) struct PendingUpload(Arc<Mutex<Vec<(wgpu::Buffer, Destination)>>>);

impl PendingUpload {
    pub fn is_pending(&self) -> bool {
        !lock(&self.0).is_empty()
    }

    pub fn is_same(&self, other: &PendingUpload) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// Frees the staging buffers.
    pub fn acknowledge(&self) {
        let copies = std::mem::take(&mut *lock(&self.0));
        drop(copies);
    }

    pub fn encode_copies(&self, encoder: &mut wgpu::CommandEncoder) {
        let copies = lock(&self.0).clone();
        for (staging, destination) in copies {
            match destination {
                Destination::Buffer(range) => BufferRange::whole(&staging).copy_to(encoder, &range),
                Destination::Texture(texture, first_row) => {
                    let row_bytes = get_row_bytes(&texture);
                    let layout = wgpu::TexelCopyBufferLayout {
                        bytes_per_row: Some(row_bytes),
                        ..Default::default()
                    };
                    encoder.copy_buffer_to_texture(
                        wgpu::TexelCopyBufferInfo { buffer: &staging, layout },
                        wgpu::TexelCopyTextureInfo {
                            origin: wgpu::Origin3d { y: first_row, ..wgpu::Origin3d::ZERO },
                            ..texture.as_image_copy()
                        },
                        wgpu::Extent3d {
                            height: staging.size() as u32 / row_bytes,
                            ..texture.size()
                        },
                    );
                }
            }
        }
    }
}

fn get_row_bytes(texture: &wgpu::Texture) -> u32 {
    texture.width() * texture.format().block_copy_size(None).expect("it is a colour format")
}

impl Gpu {
    /// Adds the copies of `bytes` to the start of `range`.
    pub(super) fn stage_bytes(
        &self,
        upload: &PendingUpload,
        bytes: &[u8],
        range: &BufferRange,
        mode: UploadMode,
    ) -> Result<()> {
        self.count_upload(bytes.len());
        let get_destination = |offset, length| Destination::Buffer(range.part(offset, length));
        self.stage_pieces(upload, bytes, 1, mode, &get_destination)
    }

    /// The length of each staging buffer is rounded up to a multiple of `alignment`.
    fn stage_pieces(
        &self,
        upload: &PendingUpload,
        bytes: &[u8],
        alignment: usize,
        mode: UploadMode,
        get_destination: &dyn Fn(usize, usize) -> Destination,
    ) -> Result<()> {
        for (offset, piece) in (0..).step_by(MAX_STAGING_BYTES).zip(bytes.chunks(MAX_STAGING_BYTES))
        {
            let length = piece.len().next_multiple_of(alignment);
            let usage = BufferUsages::MAP_WRITE | BufferUsages::COPY_SRC;
            let staging =
                self.with_error_scopes(|| self.create_buffer("upload staging", length, usage))?;
            let mut view = staging.get_mapped_range_mut(..).map_err(|error| self.failure(error))?;
            view.slice(..piece.len()).copy_from_slice(piece);
            drop(view);
            self.with_error_scopes(|| staging.unmap())?;
            lock(&upload.0).push((staging, get_destination(offset, length)));
            if mode == UploadMode::Blocking {
                let mut encoder = self.create_encoder("upload")?;
                self.with_error_scopes(|| upload.encode_copies(&mut encoder))?;
                let mut completion = self.submit(encoder, &[])?;
                self.with_error_scopes(|| upload.acknowledge())?;
                if piece.len() == MAX_STAGING_BYTES {
                    self.wait_for_completion(&mut completion)?;
                }
            }
        }
        Ok(())
    }

    pub(super) fn create_filled_buffer(
        &self,
        name: &str,
        bytes: &[u8],
        usage: BufferUsages,
        mode: UploadMode,
    ) -> Result<(wgpu::Buffer, PendingUpload)> {
        let buffer = self.with_error_scopes(|| {
            #[cfg(test)]
            self.faults.allocate(&self.device, bytes.len());
            self.create_buffer(
                name,
                bytes.len().max(size_of::<u32>()),
                usage | BufferUsages::COPY_DST,
            )
        })?;
        let upload = PendingUpload::default();
        self.stage_bytes(&upload, bytes, &BufferRange::whole(&buffer), mode)?;
        Ok((buffer, upload))
    }

    /// A buffer such as a host might have.
    pub fn create_host_buffer(&self, bytes: &[u8]) -> Result<wgpu::Buffer> {
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC;
        Ok(self.create_filled_buffer("host buffer", bytes, usage, UploadMode::Blocking)?.0)
    }

    /// The most texels in a table.
    pub(super) fn get_table_capacity(&self) -> usize {
        1 << (2 * self.device.limits().max_texture_dimension_2d.ilog2().min(13))
    }

    /// At least one texel, of 1 or 4 words, row by row in a texture that is about square. Twin of `shaders/table.wgsl`.
    pub(super) fn create_table<T: bytemuck::Pod>(
        &self,
        name: &str,
        texels: &[T],
        mode: UploadMode,
    ) -> Result<Table> {
        let min_width = wgpu::COPY_BYTES_PER_ROW_ALIGNMENT as usize / size_of::<T>();
        let width = ((texels.len() - 1).isqrt() + 1).next_power_of_two().max(min_width);
        let limit = self.device.limits().max_texture_dimension_2d;
        if width > limit as usize {
            let count = texels.len();
            return Err(self.failure(format!(
                "{count} {name} need a max_texture_dimension_2d of {width}, not {limit}"
            )));
        }
        let format =
            if size_of::<T>() == 4 { TextureFormat::R32Uint } else { TextureFormat::Rgba32Uint };
        let size = [width, texels.len().div_ceil(width)];
        let table = self.with_error_scopes(|| Table::create(&self.device, name, size, format))?;
        let (row_bytes, texture) = (width * size_of::<T>(), table.view.texture());
        let get_destination =
            |offset, _| Destination::Texture(texture.clone(), (offset / row_bytes) as u32);
        self.stage_pieces(
            &table.upload,
            bytemuck::cast_slice(texels),
            row_bytes,
            mode,
            &get_destination,
        )?;
        Ok(table)
    }
}
