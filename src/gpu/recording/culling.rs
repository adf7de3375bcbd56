//! Culling on the device: first to masks, and from those to what the host asked for.

use super::lists::Target;
use super::{CommandList, Draws, Kernel, Scratch, Workspace, pages};
use crate::error::{Error, Result};
use crate::frustum::{Frustum, MAX_FRUSTUMS};
use crate::gpu::host::HostList;
use crate::gpu::layout::{CullParameters, FLAT_GROUP_OBJECTS, MAX_GROUPS};
use crate::gpu::{Gpu, OnDevice};
use crate::kept::{CullSet, MAX_CULLED};
use crate::shape::{Bound, Form, paired_length};
use glam::Mat4;
use wgpu::{BufferSlice, CommandEncoder};

/// What a [`Recorder`](crate::Recorder) culls. An [`OnDevice`] of any [`Bound`] converts into one, and so
/// does `&mut` [`CullSet`].
#[derive(Debug)]
pub struct DeviceObjects<'a>(Source<'a>);

#[derive(Debug)]
enum Source<'a> {
    Flat { form: Form, bounds: HostList<'a>, matrices: Option<HostList<'a>> },
    Kept(&'a mut CullSet),
}

impl<'a, B: Bound> OnDevice<'a, B> {
    /// Takes the bounds as local, each under its matrix, whose last row is not read. Either list may have
    /// one item for all.
    pub fn placed(self, matrices: OnDevice<'a, Mat4>) -> DeviceObjects<'a> {
        DeviceObjects(Source::Flat {
            form: B::FORM,
            bounds: self.untyped(),
            matrices: Some(matrices.untyped()),
        })
    }
}

impl<'a, B: Bound> From<OnDevice<'a, B>> for DeviceObjects<'a> {
    fn from(bounds: OnDevice<'a, B>) -> Self {
        DeviceObjects(Source::Flat { form: B::FORM, bounds: bounds.untyped(), matrices: None })
    }
}

impl<'a> From<&'a mut CullSet> for DeviceObjects<'a> {
    fn from(set: &'a mut CullSet) -> Self {
        DeviceObjects(Source::Kept(set))
    }
}

/// Where a [`Recorder`](crate::Recorder) writes what is visible, for one frustum after another. The
/// buffers need what those of [`OnDevice`] do.
#[derive(Clone, Copy, Debug)]
pub enum Visible<'a> {
    /// A bit for each object, from the lowest bit of the first `u32` on. Each frustum has
    /// `objects.div_ceil(32)` words.
    Masks(BufferSlice<'a>),
    /// Ascending lists.
    Lists {
        /// Each frustum has a `u32` for every object, of which the first are written.
        indices: BufferSlice<'a>,
        /// A `u32` for each frustum: the length of its list.
        counts: BufferSlice<'a>,
    },
    /// Lists by mesh, and the arguments that draw them.
    Draws(&'a Draws),
}

/// Sets a command list's frustums, and returns the parameters that all of its dispatches share.
pub(in crate::gpu) fn begin_culling(
    commands: &mut CommandList,
    frustums: &[Frustum],
    objects: usize,
) -> Result<CullParameters> {
    Error::check_limit("frustums", frustums.len(), MAX_FRUSTUMS)?;
    Error::check_limit("objects", objects, MAX_CULLED)?;
    commands.views = frustums.iter().map(|frustum| *frustum.rounded()).collect();
    Ok(CullParameters {
        views: frustums.len() as u32,
        view_words: objects.div_ceil(32) as u32,
        end: objects as u32,
        ..CullParameters::default()
    })
}

impl CullParameters {
    pub(in crate::gpu) fn mask_words(&self) -> usize {
        self.views as usize * self.view_words as usize
    }
}

impl Workspace {
    pub fn cull(
        &mut self,
        gpu: &Gpu,
        encoder: &mut CommandEncoder,
        frustums: &[Frustum],
        objects: DeviceObjects,
        visible: Visible,
    ) -> Result<()> {
        let count = match &objects.0 {
            Source::Kept(set) => set.len(),
            Source::Flat { bounds, matrices, .. } => {
                bounds.check("the buffer of bounds", &self.limits)?;
                matrices
                    .iter()
                    .try_for_each(|list| list.check("the buffer of matrices", &self.limits))?;
                matrices.map_or(Ok(bounds.count), |matrices| {
                    paired_length("matrices", bounds.count, matrices.count)
                })?
            }
        };
        let target = self.target(visible, frustums.len(), count)?;
        // Draws may have room for more objects than there are.
        let room = if let Target::Draws(draws) = target { draws.object_count() } else { count };
        let mut commands = CommandList::default();
        let batch = begin_culling(&mut commands, frustums, room)?;
        if frustums.is_empty() {
            return Ok(());
        }
        let masks = match objects.0 {
            Source::Kept(set) => self.cull_kept(gpu, &mut commands, batch, set)?,
            Source::Flat { form, bounds, matrices } => {
                let masks = self.get_scratch(gpu, Scratch::Masks, batch.mask_words())?;
                commands.clears.extend((room > count).then(|| masks.clone()));
                let item_bytes = matrices.unwrap_or(bounds).item_bytes;
                for items in pages(gpu, count, item_bytes, MAX_GROUPS * FLAT_GROUP_OBJECTS) {
                    let strides = [bounds.stride(), matrices.map_or(0, |list| list.stride()), 0, 0];
                    let batch = CullParameters {
                        count: items.len() as u32,
                        first: items.start as u32,
                        strides,
                        ..batch
                    };
                    let inputs =
                        [bounds].iter().chain(&matrices).map(|list| list.region(&items)).collect();
                    commands.add_culling(
                        Kernel::CullFlat(form, matrices.is_some()),
                        batch,
                        inputs,
                        &masks,
                        items.len().div_ceil(FLAT_GROUP_OBJECTS),
                    );
                }
                masks
            }
        };
        self.deliver(gpu, &mut commands, batch, masks, target)?;
        self.encode_commands(gpu, encoder, commands)
    }
}
