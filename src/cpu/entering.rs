//! Takes the rays that have reached an instance into its space, a vector of them at a time.
//!
//! Their frames are stored side by side, each in the next free *slot*, as scattering them would cost more than all the rest.

use super::block::Block;
use super::frame::{BLOCK, Frame};
use super::lanes::{columns, load, store};
use super::queue::{QUEUE, Queue};
use super::stacks::Walker;
use super::wavefront::{Room, Stage};
use crate::bvh::{Link, MAX_WIDTH};
use crate::kernel::local_ray::{Doorway, LocalRay};
use crate::kernel::slabs::SlabRay;
use crate::scene::{Entrance, Instances};
use bytemuck::Zeroable;
use fearless_simd::prelude::*;

// Those inside and those who arrive have room together.
const _: () = assert!(2 * QUEUE <= BLOCK);
const ENTRANCE_WORDS: usize = size_of::<Entrance>() / size_of::<u32>();

#[derive(Zeroable)]
#[repr(C, align(64))]
pub(super) struct Entering {
    entrances: [Entrance; QUEUE + MAX_WIDTH],
    lines: [[f32; QUEUE + MAX_WIDTH]; 6],
    used_slots: usize,
}

impl Entering {
    /// Sends each arrival on to its model's root, or to `passed` if it is not to go in.
    #[inline(always)]
    pub fn enter<'a, S: Simd>(
        &mut self,
        simd: S,
        stage: &mut Stage<'a, '_>,
        instances: &'a Instances,
        arrivals: &Queue,
        at_root: &mut Queue,
        passed: &mut Queue,
    ) {
        let count = arrivals.len as usize;
        for at in 0..count {
            stage.block.inside.instance[arrivals.ray(at)] = arrivals.links[at];
        }
        let first_slot = self.give_slots(simd, stage.block, instances, arrivals);
        for at in 0..count {
            let (ray, index) = (arrivals.ray(at), arrivals.links[at] as usize);
            let is_hidden =
                stage.is_filtered && stage.layer.mask(index) & stage.casts.filter(ray).mask == 0;
            let is_out_of_range = !is_hidden && stage.block.inside.blur[first_slot + at].is_nan();
            if is_out_of_range {
                stage.block.give_up(ray);
            }
            if is_hidden || is_out_of_range {
                passed.push(Walker(arrivals.walkers[at]), 0);
                continue;
            }
            let model = &instances.models[self.entrances[at].model as usize];
            stage.inner_rooms[ray] = Room::of(&model.0.geometry);
            at_root.push(Walker(arrivals.walkers[at]), Link::ROOT.0);
        }
    }

    /// Once the slots may not last for another round, those who are inside get new ones from the start.
    #[inline(always)]
    pub fn free_slots<S: Simd>(
        &mut self,
        simd: S,
        block: &mut Block,
        instances: &Instances,
        inside: [&Queue; 2],
    ) {
        if self.used_slots + QUEUE > BLOCK {
            self.used_slots = 0;
            for queue in inside {
                self.give_slots(simd, block, instances, queue);
            }
        }
    }

    /// Returns the first.
    #[inline(always)]
    fn give_slots<S: Simd>(
        &mut self,
        simd: S,
        block: &mut Block,
        instances: &Instances,
        queue: &Queue,
    ) -> usize {
        let (first, count) = (self.used_slots, queue.len as usize);
        for at in 0..count {
            let ray = queue.ray(at);
            self.entrances[at] = instances.entrances[block.inside.instance[ray] as usize];
            for (row, column) in self.lines.iter_mut().zip(&block.world.0) {
                row[at] = column[ray];
            }
            block.inside.slot[ray] = (first + at) as u32;
        }
        for at in (0..count).step_by(S::f32s::LEN) {
            self.transform(simd, block, at, first + at);
        }
        self.used_slots += count;
        first
    }

    #[inline(always)]
    fn transform<S: Simd>(&self, simd: S, block: &mut Block, at: usize, slot: usize) {
        let zero = S::f32s::splat(simd, 0.0);
        let (mut line, mut doorway) = ([[zero; 3]; 2], [zero; Doorway::FIELDS]);
        for (value, row) in line.as_flattened_mut().iter_mut().zip(&self.lines) {
            *value = load(simd, row, at);
        }
        let words: &[u32] = bytemuck::cast_slice(&self.entrances[at..][..=S::f32s::LEN]);
        doorway[..8].copy_from_slice(&columns(simd, words, ENTRANCE_WORDS)[..8]);
        doorway[8..]
            .copy_from_slice(&columns(simd, &words[8..], ENTRANCE_WORDS)[..Doorway::FIELDS - 8]);
        let LocalRay { origin, direction, reach, blur } =
            LocalRay::<S>::new(line[0], line[1], &doorway);
        let slabs = SlabRay::new(origin, direction, &reach, Some(blur));
        let inside = &mut block.inside;
        for (column, value) in
            inside.local.0.iter_mut().zip(Frame::values(origin, direction, &slabs))
        {
            store(value, column, slot);
        }
        store(reach.is_in_range.select(blur, zero + f32::NAN), &mut inside.blur, slot);
    }
}
