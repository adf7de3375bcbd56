//! A kept set on the device, and bringing it up to date.
//!
//! The bounds lie in the order of their ids, so a new tree does not move them. The tree's buffer has the id
//! in each slot, then room for every object to be a stray, then a box for each cluster of slots.

use super::{CommandList, Kernel, Scratch, Workspace, pages};
use crate::error::{Error, Result};
use crate::gpu::Gpu;
use crate::gpu::layout::{CLUSTER_SIZE, CullParameters, MAX_GROUPS, WORKGROUP_SIZE};
use crate::gpu::resources::BufferRange;
use crate::gpu::staging::PendingUploadGuard;
use crate::gpu::upload::{PendingUpload, UploadMode};
use crate::kept::{CullSet, HIDDEN, LEAF, Store, UNLISTED, union};
use crate::shape::{Aabb, Bounds};
use glam::Mat4;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

/// The most clusters that a workgroup takes, as a driver may cut long loops short.
pub(super) const MAX_TURNS: usize = 32;
/// Objects that are put in order at a time, on their way to the device.
const PIECE_OBJECTS: usize = 1 << 18;
/// Keeps any one allocation moderate.
const MAX_PAGE_OBJECTS: usize = 1 << 24;
/// One dispatch can write two records for each.
const MAX_PATCHED: usize = MAX_GROUPS * WORKGROUP_SIZE / 2;
/// What a change costs beyond the object's own words: two addresses, and two records for the tree.
const PATCH_OVERHEAD_WORDS: usize = 6;

pub(in crate::gpu) struct ResidentSet {
    pub(super) pages: Vec<Page>,
    pub tree: wgpu::Buffer,
    /// Of new buffers. Until they are acknowledged each command list repeats them, and so has to repeat the later changes too.
    pub(super) uploads: Vec<PendingUpload>,
    /// The set's builds and changes that have been sent.
    builds: u64,
    changes: u64,
    /// Lowered when changes went into an encoder that was dropped, or failed.
    lost_since: Arc<AtomicU64>,
}

pub(super) struct Page {
    pub ids: Range<usize>,
    /// The bounds, and perhaps the matrices.
    pub lists: Vec<wgpu::Buffer>,
}

impl ResidentSet {
    pub fn bytes(&self) -> u64 {
        self.pages
            .iter()
            .flat_map(|page| &page.lists)
            .chain([&self.tree])
            .map(wgpu::Buffer::size)
            .sum()
    }

    pub fn capacity(&self) -> usize {
        self.pages.last().map_or(0, |page| page.ids.end)
    }
}

/// The first position of a stray.
pub(super) fn tree_slots(set: &CullSet) -> usize {
    set.ids().len().next_multiple_of(CLUSTER_SIZE)
}

/// Of a bound, and of its matrix if it has one.
pub(super) fn record_words(set: &CullSet) -> Vec<usize> {
    let matrix = set.by_slot().matrices.map(|_| size_of::<Mat4>() / size_of::<f32>());
    [set.by_slot().form.fields()].into_iter().chain(matrix).collect()
}

fn tree_bytes(set: &CullSet, capacity: usize) -> usize {
    (tree_slots(set) + capacity) * size_of::<u32>()
        + tree_slots(set) / CLUSTER_SIZE * size_of::<Aabb>()
}

/// The id in each slot, and the strays.
fn listed_ids(set: &CullSet) -> Vec<u32> {
    let mut ids: Vec<_> =
        set.ids().iter().map(|&id| if id < UNLISTED { id } else { HIDDEN }).collect();
    ids.resize(tree_slots(set), HIDDEN);
    ids.extend(set.strays());
    ids
}

fn words_of<'a>(bounds: &Bounds<'a>) -> [&'a [u32]; 2] {
    [bytemuck::cast_slice(bounds.values), bytemuck::cast_slice(bounds.matrices.unwrap_or_default())]
}

/// Hands over a page's contents in pieces, each with the place that it is for.
fn contents(
    set: &CullSet,
    page: &Page,
    mut take: impl FnMut(&[u32], BufferRange) -> Result<()>,
) -> Result<()> {
    let end = page.ids.end.min(set.len());
    for first in (page.ids.start..end).step_by(PIECE_OBJECTS) {
        let count = PIECE_OBJECTS.min(end - first);
        let piece =
            Store::gather(&set.by_slot(), count, |index| set.slot_of((first + index) as u32));
        for (buffer, words) in page.lists.iter().zip(words_of(&piece.bounds())) {
            let bytes = size_of_val(words);
            take(
                words,
                BufferRange::whole(buffer).part((first - page.ids.start) * (bytes / count), bytes),
            )?;
        }
    }
    Ok(())
}

impl Workspace {
    /// New buffers get uploads of their own, and old ones are patched by the commands.
    pub(super) fn brought_up_to_date(
        &mut self,
        gpu: &Gpu,
        commands: &mut CommandList,
        set: &CullSet,
    ) -> Result<ResidentSet> {
        let changes = set.changes();
        let mut resident = match self.sets.remove(&changes.identity) {
            Some(old) if old.capacity() >= set.len() => old,
            // A set that has grown is likely to again.
            old => {
                let roomy = old.map(|_| set.len() + set.len() / 8);
                let capacity = roomy.filter(|&roomy| self.check_tree(set, roomy).is_ok());
                return self.upload(gpu, set, capacity.unwrap_or(set.len()));
            }
        };
        if resident.builds != changes.builds {
            let upload = PendingUpload::default();
            resident.tree = self.upload_tree(gpu, set, resident.capacity(), &upload)?;
            resident.uploads.push(upload);
        }
        resident.uploads.retain(PendingUpload::is_pending);
        let since = resident.changes.min(resident.lost_since.swap(u64::MAX, Ordering::Relaxed));
        if since < changes.total() {
            commands.change_guard =
                Some(PendingUploadGuard { since, lost_since: resident.lost_since.clone() });
            let patch_bytes =
                (record_words(set).iter().sum::<usize>() + PATCH_OVERHEAD_WORDS) * size_of::<u32>();
            let fits = |ids: &Vec<u32>| {
                ids.len() <= MAX_PATCHED && self.check_binding(ids.len() * patch_bytes).is_ok()
            };
            match changes.since(since).filter(fits) {
                Some(changed) => self.patch(gpu, commands, set, &resident, &changed)?,
                None => refill(commands, set, &resident)?,
            }
        }
        let sent_changes = if resident.uploads.is_empty() { changes.total() } else { since };
        Ok(ResidentSet { builds: changes.builds, changes: sent_changes, ..resident })
    }

    fn check_tree(&self, set: &CullSet, capacity: usize) -> Result<()> {
        Error::check_limit(
            "objects on a device",
            capacity,
            MAX_GROUPS * MAX_TURNS * CLUSTER_SIZE / 2,
        )?;
        self.check_binding(tree_bytes(set, capacity))
    }

    fn upload(&self, gpu: &Gpu, set: &CullSet, capacity: usize) -> Result<ResidentSet> {
        let (upload, words) = (PendingUpload::default(), record_words(set));
        let tree = self.upload_tree(gpu, set, capacity, &upload)?;
        let upload_page = |ids: Range<usize>| {
            let lists = words.iter().zip(["cull set bounds", "cull set matrices"]);
            let lists = lists.map(|(words, name)| {
                create_storage(gpu, name, ids.len() * words * size_of::<u32>())
            });
            let page = Page { lists: lists.collect::<Result<_>>()?, ids };
            contents(set, &page, |words, range| {
                gpu.stage_bytes(&upload, bytemuck::cast_slice(words), &range, UploadMode::Recorded)
            })?;
            Ok(page)
        };
        let item_bytes = words[words.len() - 1] * size_of::<u32>();
        Ok(ResidentSet {
            pages: pages(gpu, capacity, item_bytes, MAX_PAGE_OBJECTS)
                .map(upload_page)
                .collect::<Result<_>>()?,
            tree,
            uploads: vec![upload],
            builds: set.changes().builds,
            changes: set.changes().total(),
            lost_since: Arc::new(u64::MAX.into()),
        })
    }

    fn upload_tree(
        &self,
        gpu: &Gpu,
        set: &CullSet,
        capacity: usize,
        upload: &PendingUpload,
    ) -> Result<wgpu::Buffer> {
        self.check_tree(set, capacity)?;
        let leaves = set.levels().first().map_or(&[][..], |nodes| nodes.as_flattened());
        let clusters = leaves.chunks(CLUSTER_SIZE / LEAF).take(tree_slots(set) / CLUSTER_SIZE);
        let boxes: Vec<Aabb> = clusters.map(|leaves| union(leaves.iter().copied())).collect();
        let tree =
            BufferRange::whole(&create_storage(gpu, "cull set BVH", tree_bytes(set, capacity))?);
        let box_range =
            tree.part((tree_slots(set) + capacity) * size_of::<u32>(), size_of_val(&*boxes));
        gpu.stage_bytes(
            upload,
            bytemuck::cast_slice(&listed_ids(set)),
            &tree,
            UploadMode::Recorded,
        )?;
        gpu.stage_bytes(upload, bytemuck::cast_slice(&boxes), &box_range, UploadMode::Recorded)?;
        Ok(tree.buffer)
    }

    fn patch(
        &mut self,
        gpu: &Gpu,
        commands: &mut CommandList,
        set: &CullSet,
        resident: &ResidentSet,
        changed: &[u32],
    ) -> Result<()> {
        // Each section is a target, the words of its records with their addresses, and where they lie.
        let (mut packet, mut sections) = (Vec::new(), Vec::new());
        for Page { ids, lists } in &resident.pages {
            let [first, end] = [ids.start, ids.end]
                .map(|limit| changed.partition_point(|&id| (id as usize) < limit));
            for (list, (buffer, words)) in lists.iter().zip(record_words(set)).enumerate() {
                let start = packet.len();
                for &id in &changed[first..end] {
                    let slot = set.slot_of(id);
                    packet.push(((id as usize - ids.start) * words) as u32);
                    packet.extend(words_of(&set.by_slot().slice(slot..slot + 1))[list]);
                }
                sections.push((buffer, words + 1, start..packet.len()));
            }
        }
        let start = packet.len();
        for &id in changed {
            let (slot, (stray, entry)) = (set.slot_of(id), set.listing(id));
            if slot < set.ids().len() {
                packet.extend([slot as u32, if stray.is_some() { HIDDEN } else { entry }]);
            }
            packet.extend(
                stray.into_iter().flat_map(|position| [(tree_slots(set) + position) as u32, entry]),
            );
        }
        sections.push((&resident.tree, 2, start..packet.len()));

        let changes = self.get_scratch(gpu, Scratch::Changes, packet.len())?;
        for (buffer, stride, words) in sections {
            let (count, starts, strides) =
                (words.len() / stride, [words.start as u32; 4], [stride as u32; 4]);
            let batch = CullParameters {
                count: count as u32,
                starts,
                strides,
                ..CullParameters::default()
            };
            commands.add_culling(
                Kernel::Patch,
                batch,
                vec![changes.clone()],
                &BufferRange::whole(buffer),
                count.div_ceil(WORKGROUP_SIZE),
            );
        }
        commands.changes.push((packet, changes));
        Ok(())
    }
}

fn create_storage(gpu: &Gpu, name: &str, bytes: usize) -> Result<wgpu::Buffer> {
    let usage = wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_DST;
    gpu.with_error_scopes(|| gpu.create_buffer(name, bytes.max(size_of::<u32>()), usage))
}

/// For when most of a set has changed.
fn refill(commands: &mut CommandList, set: &CullSet, resident: &ResidentSet) -> Result<()> {
    commands.changes.push((listed_ids(set), BufferRange::whole(&resident.tree)));
    resident.pages.iter().try_for_each(|page| {
        contents(set, page, |words, place| {
            commands.changes.push((words.to_vec(), place));
            Ok(())
        })
    })
}
