//! From masks on the device to what the host asked for.

use super::{CommandList, Draws, Kernel, Scratch, Visible, Workspace};
use crate::error::{Error, Result};
use crate::gpu::layout::{ALIGNMENT, BLOCK_WORDS, CullParameters, MAX_GROUPS, WORKGROUP_SIZE};
use crate::gpu::resources::BufferRange;
use crate::gpu::{Gpu, OnDevice};

/// The most objects times frustums whose masks one dispatch can count.
const MAX_TESTS: usize = (MAX_GROUPS - 1) * BLOCK_WORDS * 32;

/// A [`Visible`] whose buffers are fit.
pub(super) enum Target<'a> {
    Masks(BufferRange),
    Lists { indices: BufferRange, counts: BufferRange },
    Draws(&'a Draws),
}

impl Workspace {
    pub(super) fn target<'a>(
        &self,
        visible: Visible<'a>,
        views: usize,
        objects: usize,
    ) -> Result<Target<'a>> {
        Error::check_limit("objects times frustums", views.saturating_mul(objects), MAX_TESTS)?;
        let checked = |what, slice, count| {
            let list = OnDevice::<u32>::new(slice, count).untyped();
            list.check(what, &self.limits).map(|()| list.region(&(0..count)))
        };
        match visible {
            Visible::Masks(slice) => {
                checked("the buffer for masks", slice, views * objects.div_ceil(32))
                    .map(Target::Masks)
            }
            Visible::Lists { indices, counts } => {
                self.check_lists(views, objects)?;
                let indices = checked("the buffer for indices", indices, views * objects)?;
                let counts = checked("the buffer for counts", counts, views)?;
                let overlap = indices.offset < counts.offset + counts.bytes
                    && counts.offset < indices.offset + indices.bytes;
                if indices.buffer == counts.buffer && overlap {
                    return Err(Error::Unfit {
                        what: "the buffer for counts",
                        need: "to be clear of the indices".into(),
                    });
                }
                Ok(Target::Lists { indices, counts })
            }
            Visible::Draws(draws) => draws.check(views, objects).map(|()| Target::Draws(draws)),
        }
    }

    /// All lists lie in one buffer, and each must fit a binding from an aligned offset.
    pub(super) fn check_lists(&self, views: usize, objects: usize) -> Result<()> {
        Error::check_limit("objects times frustums", views.saturating_mul(objects), MAX_TESTS)?;
        let (bytes, limit) = (views * objects * size_of::<u32>(), self.limits.max_buffer_size);
        if bytes as u64 > limit {
            return Err(Error::Unfit {
                what: "the device",
                need: format!("a max_buffer_size of {bytes} for these lists, not {limit}"),
            });
        }
        self.check_binding(objects * size_of::<u32>() + ALIGNMENT)
    }

    pub(super) fn deliver(
        &mut self,
        gpu: &Gpu,
        commands: &mut CommandList,
        batch: CullParameters,
        masks: BufferRange,
        target: Target,
    ) -> Result<()> {
        let blocks = batch.mask_words().div_ceil(BLOCK_WORDS);
        match target {
            Target::Masks(target) => {
                commands.add_culling(Kernel::CopyMasks, batch, vec![masks], &target, blocks)
            }
            Target::Lists { indices, counts } => {
                self.list(gpu, commands, batch, vec![masks], [indices, counts])?
            }
            Target::Draws(draws) if draws.mesh_count() == 0 => {}
            Target::Draws(draws) => {
                let (batch, table) = draws.table(batch);
                commands.require_uploads([&draws.table_upload]);
                let regrouped = self.get_scratch(gpu, Scratch::Regrouped, batch.mask_words())?;
                commands.clears.push(regrouped.clone());
                commands.add_culling(
                    Kernel::Regroup,
                    batch,
                    vec![masks.clone(), masks, table.clone()],
                    &regrouped,
                    blocks,
                );
                self.list(
                    gpu,
                    commands,
                    batch,
                    vec![regrouped, table],
                    [draws.instances(), draws.arguments()].map(BufferRange::whole),
                )?;
            }
        }
        Ok(())
    }

    /// `inputs` are the masks, and for draws their table.
    fn list(
        &mut self,
        gpu: &Gpu,
        commands: &mut CommandList,
        batch: CullParameters,
        mut inputs: Vec<BufferRange>,
        [lists, lengths]: [BufferRange; 2],
    ) -> Result<()> {
        let blocks = batch.mask_words().div_ceil(BLOCK_WORDS);
        let counts = self.get_scratch(gpu, Scratch::Counts, batch.mask_words() + blocks)?;
        commands.add_culling(Kernel::CountWords, batch, inputs[..1].to_vec(), &counts, blocks);
        commands.add_culling(Kernel::CountBlocks, batch, Vec::new(), &counts, 1);
        inputs.insert(1, counts);

        let list_bytes = batch.end as usize * size_of::<u32>();
        let views_each = ((gpu.info.max_binding_bytes as usize - ALIGNMENT) / list_bytes.max(1))
            .clamp(1, batch.views as usize);
        for first in (0..batch.views).step_by(views_each) {
            let (count, start) =
                ((views_each as u32).min(batch.views - first), first as usize * list_bytes);
            let (lead, groups) =
                (start % ALIGNMENT, ((count * batch.view_words) as usize).div_ceil(BLOCK_WORDS));
            let batch =
                CullParameters { first, count, list_at: (lead / size_of::<u32>()) as u32, ..batch };
            commands.add_culling(
                Kernel::ListVisible,
                batch,
                inputs.clone(),
                &lists.part(start - lead, lead + count as usize * list_bytes),
                groups,
            );
        }
        let count = batch.views * batch.meshes.max(1);
        commands.add_culling(
            Kernel::CountVisible,
            CullParameters { count, ..batch },
            inputs,
            &lengths,
            (count as usize).div_ceil(WORKGROUP_SIZE),
        );
        Ok(())
    }
}
