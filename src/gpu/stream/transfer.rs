//! The mappable buffers that carry one chunk to the device and back.

use crate::error::Result;
use crate::gpu::commands::{CommandList, Dispatch};
use crate::gpu::layout::{ALIGNMENT, Batch, WORKGROUP_SIZE};
use crate::gpu::ray_packing::{RayWords, VaryingFields};
use crate::gpu::resources::BufferRange;
use crate::gpu::shaders::Kernel;
use crate::gpu::workspace::{Scratch, round_up_capacity};
use crate::gpu::{Gpu, Input, Job, Workspace};
use rayon::prelude::*;
use std::ops::Range;
use std::sync::atomic::Ordering;
use wgpu::{BufferUsages, WriteOnly};

/// Items that one task copies.
const TASK_ITEMS: usize = 1 << 13;
/// Rays that are compared to guess what all of a chunk share.
const SAMPLED_RAYS: usize = 16;

/// Between uses `upload` is mapped and `download` is not.
pub(super) struct Transfer {
    pub upload: wgpu::Buffer,
    pub download: wgpu::Buffer,
}

impl Transfer {
    /// `idle` is reused if it is large enough. Otherwise neither buffer shrinks, so that jobs that alternate do not each
    /// replace it.
    pub fn reuse_or_create(
        gpu: &Gpu,
        idle: Option<Transfer>,
        sizes: [usize; 2],
    ) -> Result<Transfer> {
        let capacities = idle.as_ref().map_or([0; 2], |idle| {
            [idle.upload.size(), idle.download.size()].map(|size| size as usize)
        });
        let fits = sizes[0] <= capacities[0] && sizes[1] <= capacities[1];
        let direct_usage =
            if gpu.has_unified_memory { BufferUsages::STORAGE } else { BufferUsages::empty() };
        let create = |index: usize, name, usage| {
            gpu.create_buffer(
                name,
                round_up_capacity(sizes[index].max(capacities[index]).max(1)),
                usage | direct_usage,
            )
        };
        gpu.with_error_scopes(|| {
            idle.filter(|_| fits).unwrap_or_else(|| Transfer {
                upload: create(0, "chunk upload", BufferUsages::MAP_WRITE | BufferUsages::COPY_SRC),
                download: create(
                    1,
                    "chunk download",
                    BufferUsages::MAP_READ | BufferUsages::COPY_DST,
                ),
            })
        })
    }

    /// Writes a chunk's inputs at these byte ranges, and returns where the shaders will find each list.
    pub fn send_inputs(
        &self,
        gpu: &Gpu,
        workspace: &mut Workspace,
        commands: &mut CommandList,
        (job, items): (&Job, &Range<usize>),
        layout: &[Range<usize>],
    ) -> Result<Vec<BufferRange>> {
        let upload = BufferRange::whole(&self.upload);
        let (mut sent, mut varying) = (Vec::new(), VaryingFields::ALL);
        for (list, (input, bytes)) in job.inputs.iter().zip(layout).enumerate() {
            if bytes.is_empty() {
                sent.push(upload.part(bytes.start, 0));
                continue;
            }
            let range = bytes.start as u64..bytes.end as u64;
            let mut view =
                self.upload.get_mapped_range_mut(range).map_err(|error| gpu.loss_or(error))?;
            let mut length = bytes.len();
            if list == 0 && job.has_rays() {
                varying = write_packed_rays(input, items, view.slice(..));
            }
            if list == 0 && varying != VaryingFields::ALL {
                length =
                    size_of::<RayWords>() + items.len() * varying.item_words() * size_of::<u32>();
            } else {
                for_each_piece(
                    input,
                    &input.select_items(items),
                    view.slice(..),
                    input.item_bytes,
                    |bytes, mut target| {
                        target.copy_from_slice(bytes);
                        VaryingFields::ALL
                    },
                );
            }
            gpu.settings.traffic.streamed_bytes.fetch_add(length as u64, Ordering::Relaxed);
            sent.push(upload.part(bytes.start, length));
        }
        gpu.with_error_scopes(|| self.upload.unmap())?;
        if sent.is_empty() || gpu.has_unified_memory && varying == VaryingFields::ALL {
            return Ok(sent);
        }
        let inputs = workspace.get_scratch(
            gpu,
            Scratch::Inputs,
            get_total_bytes(layout) / size_of::<u32>(),
        )?;
        let lists: Vec<_> =
            layout.iter().map(|bytes| inputs.part(bytes.start, bytes.len())).collect();
        let mut copies: Vec<_> =
            sent.into_iter().zip(&lists).map(|(sent, list)| [sent, list.clone()]).collect();
        if varying != VaryingFields::ALL {
            let [mut packed, rays] = copies.remove(0);
            if !gpu.has_unified_memory {
                let on_device = workspace.get_scratch(
                    gpu,
                    Scratch::PackedRays,
                    packed.bytes / size_of::<u32>(),
                )?;
                copies.push([std::mem::replace(&mut packed, on_device.clone()), on_device]);
            }
            let batch = Batch {
                count: items.len() as u32,
                parameters: varying.to_parameters(),
                ..Batch::default()
            };
            let workgroup_count = items.len().div_ceil(WORKGROUP_SIZE);
            commands.dispatches.push(Dispatch::new(
                Kernel::ExpandRays,
                batch,
                vec![packed],
                &rays,
                workgroup_count,
            ));
        }
        commands.input_copies.extend(copies.into_iter().filter(|[source, _]| source.bytes > 0));
        Ok(lists)
    }
}

/// The bytes of each list of a chunk's inputs, at offsets that can be bound.
pub(super) fn lay_out_inputs(job: &Job, items: &Range<usize>) -> Vec<Range<usize>> {
    let mut end: usize = 0;
    let place_list = |input: &Input| {
        let start = end.next_multiple_of(ALIGNMENT);
        end = start + input.select_items(items).len() * input.item_bytes;
        start..end
    };
    job.inputs.iter().map(place_list).collect()
}

pub(super) fn get_total_bytes(layout: &[Range<usize>]) -> usize {
    layout.last().map_or(0, |bytes| bytes.end.next_multiple_of(16))
}

/// Writes the first ray and then the varying fields of each, and returns those. If all vary, the caller copies the rays.
///
/// A sample gives the guess, and packing checks it, so the rays are mostly read once.
fn write_packed_rays(
    input: &Input,
    items: &Range<usize>,
    mut target: WriteOnly<[u8]>,
) -> VaryingFields {
    let read_ray = |index: usize| {
        let mut ray = RayWords::default();
        (input.read)(index..index + 1, &mut |bytes| ray = bytemuck::pod_read_unaligned(bytes));
        ray
    };
    if items.len() < WORKGROUP_SIZE {
        return VaryingFields::ALL;
    }
    let first = read_ray(items.start);
    let samples = items.clone().rev().step_by((items.len() / SAMPLED_RAYS) | 1);
    let mut varying = samples
        .map(|index| VaryingFields::between(&first, &read_ray(index)))
        .fold(VaryingFields::default(), VaryingFields::union);
    while varying != VaryingFields::ALL {
        target.slice(..size_of_val(&first)).copy_from_slice(bytemuck::bytes_of(&first));
        let item_bytes = varying.item_words() * size_of::<u32>();
        let found = for_each_piece(
            input,
            items,
            target.slice(size_of_val(&first)..),
            item_bytes,
            |bytes, target| varying.pack_rays(&first, bytemuck::cast_slice(bytes), target),
        );
        if varying.union(found) == varying {
            break;
        }
        varying = varying.union(found);
    }
    varying
}

/// Calls `write` with the bytes of some items, and with their part of `target`. One thread cannot fill the bus, so they share
/// the work.
fn for_each_piece(
    input: &Input,
    items: &Range<usize>,
    mut target: WriteOnly<[u8]>,
    target_item_bytes: usize,
    write: impl Fn(&[u8], WriteOnly<[u8]>) -> VaryingFields + Sync,
) -> VaryingFields {
    let split_piece = |start: usize| {
        let piece = start..items.end.min(start + TASK_ITEMS);
        (
            target
                .split_off(..piece.len() * target_item_bytes)
                .expect("the target has room for every item"),
            piece,
        )
    };
    let pieces: Vec<_> = items.clone().step_by(TASK_ITEMS).map(split_piece).collect();
    let write_piece = |(mut target, piece): (WriteOnly<[u8]>, Range<usize>)| {
        let mut varying = VaryingFields::default();
        (input.read)(piece, &mut |bytes| varying = write(bytes, target.slice(..)));
        varying
    };
    pieces.into_par_iter().map(write_piece).reduce(VaryingFields::default, VaryingFields::union)
}
