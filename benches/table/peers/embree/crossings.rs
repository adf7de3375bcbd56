//! All hits and their count, through a filter callback.

use super::{Arguments, FEATURES_ALL, Handle, Hit, NO_ID, Packet, Scene};
use crate::peers::{in_tasks, task_rays};
use rayon::prelude::*;
use secant::Ray;

const FLAG_INVOKE_FILTER: u32 = 1 << 1;

/// `RTCRayQueryContext`, and what the callback notes for each ray of a packet.
#[repr(C)]
struct Context {
    instances: [u32; 2],
    counts: [u32; 16],
    hits: [Vec<Hit>; 16],
}

/// `RTCFilterFunctionNArguments`. The rays and hits are rows of `lanes` words.
#[repr(C)]
struct Candidates {
    valid: *mut i32,
    user: Handle,
    context: *mut Context,
    rays: *const u32,
    hits: *const u32,
    lanes: u32,
}

unsafe extern "C" fn reject<const LISTS: bool>(candidates: *const Candidates) {
    // SAFETY: Embree passes these layouts, and the context that the call gave it.
    unsafe {
        let Candidates { valid, context, rays, hits, lanes, .. } = *candidates;
        for lane in (0..lanes as usize).filter(|&lane| valid.add(lane).replace(0) != 0) {
            let word = |rows: *const u32, row: usize| *rows.add(row * lanes as usize + lane);
            let ray = word(rays, 10) as usize % 16;
            (*context).counts[ray] += 1;
            if LISTS {
                let words =
                    [word(rays, 8), word(hits, 3), word(hits, 4), word(hits, 6), word(hits, 5)];
                (*context).hits[ray].push(bytemuck::cast(words));
            }
        }
    }
}

impl Scene<'_> {
    pub const CROSSING_CALLS: [&'static str; 6] = [
        "Embree 1",
        "Embree 8",
        "Embree 16",
        "Embree 1, occluded",
        "Embree 8, occluded",
        "Embree 16, occluded",
    ];

    /// With `lists`, each task leaves its rays' sorted hits in one of them. They are not joined.
    pub fn crossings(
        &self,
        call: usize,
        rays: &[Ray],
        counts: &mut [u32],
        lists: Option<&mut Vec<Vec<Hit>>>,
    ) {
        let widths = [Self::cross::<1>, Self::cross::<8>, Self::cross::<16>];
        let (cross, is_occlusion) = (widths[call % widths.len()], call >= widths.len());
        let Some(lists) = lists else {
            return in_tasks(rays, counts, |rays, counts| {
                cross(self, is_occlusion, rays, counts, None)
            });
        };
        let task = task_rays(rays.len());
        lists.resize(rays.len().div_ceil(task), Vec::new());
        let tasks = rays.par_chunks(task).zip(counts.par_chunks_mut(task)).zip(lists);
        tasks.with_max_len(1).for_each(|((rays, counts), list)| {
            list.clear();
            cross(self, is_occlusion, rays, counts, Some(list));
        });
    }

    fn cross<const N: usize>(
        &self,
        is_occlusion: bool,
        rays: &[Ray],
        counts: &mut [u32],
        mut list: Option<&mut Vec<Hit>>,
    ) {
        let mut context =
            Context { instances: [NO_ID; 2], counts: [0; 16], hits: Default::default() };
        let filter =
            if list.is_some() { reject::<true> as *const () } else { reject::<false> as *const () };
        let ((packets, rest), (counts, last)) =
            (rays.as_chunks::<N>(), counts.as_chunks_mut::<N>());
        for (rays, counts) in packets.iter().zip(counts) {
            let mut packet = Packet::new(rays);
            packet.id_and_flags[0] = std::array::from_fn(|lane| lane as u32);
            let pointers = [
                (&raw mut context).cast_const().cast(),
                filter,
                std::ptr::null(),
                std::ptr::null(),
            ];
            let arguments =
                Arguments { flags: FLAG_INVOKE_FILTER, features: FEATURES_ALL, pointers };
            self.trace(is_occlusion, &mut packet, &arguments);
            for (lane, count) in counts.iter_mut().enumerate() {
                *count = std::mem::take(&mut context.counts[lane]);
                if let Some(list) = &mut list {
                    context.hits[lane].sort_unstable_by(|a, b| a.t.total_cmp(&b.t));
                    list.append(&mut context.hits[lane]);
                }
            }
        }
        if !rest.is_empty() {
            self.cross::<1>(is_occlusion, rest, last, list);
        }
    }
}
