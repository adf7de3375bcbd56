//! Culls a kept set: first its clusters, then the members of those that are seen.

use super::resident_set::{MAX_TURNS, Page, record_words, tree_slots};
use super::{CommandList, Kernel, Scratch, Workspace};
use crate::error::Result;
use crate::gpu::Gpu;
use crate::gpu::layout::{CLUSTER_SIZE, CullParameters, QUEUED_WORDS, WORKGROUP_SIZE};
use crate::gpu::resources::BufferRange;
use crate::kept::CullSet;
use crate::shape::Form;

/// Workgroups that are enough to fill a large GPU. They take the queued clusters in turns.
const BUSY_GROUPS: usize = 4096;

impl Workspace {
    /// Returns the masks. With a stamp, those of unsure objects and then the stamp follow them.
    pub(in crate::gpu) fn cull_kept(
        &mut self,
        gpu: &Gpu,
        commands: &mut CommandList,
        batch: CullParameters,
        set: &mut CullSet,
    ) -> Result<BufferRange> {
        set.before_culling();
        let resident = self.brought_up_to_date(gpu, commands, set)?;
        commands.require_uploads(&resident.uploads);
        let (positions, tree) =
            (tree_slots(set) + set.strays().len(), BufferRange::whole(&resident.tree));
        let (clusters, boxes_at) =
            (positions.div_ceil(CLUSTER_SIZE), tree_slots(set) + resident.capacity());
        let stamp_at = batch.mask_words() * if batch.stamp == 0 { 1 } else { 2 };
        let masks =
            self.get_scratch(gpu, Scratch::Masks, stamp_at + 2 + QUEUED_WORDS * clusters)?;
        commands.clears.push(masks.part(0, (stamp_at + 2) * size_of::<u32>()));

        let batch = CullParameters {
            count: positions as u32,
            clusters: (tree_slots(set) / CLUSTER_SIZE) as u32,
            stamp_at: stamp_at as u32,
            queue_at: stamp_at as u32 + 1,
            ..batch
        };
        let boxes = CullParameters {
            starts: [boxes_at as u32, 0, 0, 0],
            strides: [Form::Box.fields() as u32, 0, 0, 0],
            ..batch
        };
        commands.add_culling(
            Kernel::CullClusters,
            boxes,
            vec![tree.clone()],
            &masks,
            clusters.div_ceil(WORKGROUP_SIZE),
        );
        let (words, groups) =
            (record_words(set), clusters.min(BUSY_GROUPS).max(clusters.div_ceil(MAX_TURNS)));
        let strides = [words[0], words[words.len() - 1], 0, 0].map(|stride| stride as u32);
        let batch = CullParameters { strides, groups: groups as u32, ..batch };
        for Page { ids, lists } in &resident.pages {
            let batch = CullParameters { first: ids.start as u32, end: ids.end as u32, ..batch };
            let inputs = vec![
                BufferRange::whole(&lists[0]),
                BufferRange::whole(&lists[lists.len() - 1]),
                tree.clone(),
            ];
            commands.add_culling(
                Kernel::CullMembers(set.by_slot().form, lists.len() > 1),
                batch,
                inputs,
                &masks,
                groups,
            );
        }
        self.sets.insert(&set.changes().identity, resident);
        Ok(masks)
    }
}
