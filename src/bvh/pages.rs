//! Words that rays read at random: aligned to cache lines, and on huge pages where there are any.

use bytemuck::{Pod, Zeroable};
use memmap2::MmapMut;
use std::ops::{Deref, DerefMut};

const HUGE_PAGE: usize = 2 << 20;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct CacheLine([u32; 16]);

pub(crate) struct Pages {
    memory: Memory,
    len: usize,
}

enum Memory {
    Small(Vec<CacheLine>),
    Huge(MmapMut),
}

impl Pages {
    pub fn zeroed(len: usize) -> Self {
        let bytes = len * size_of::<u32>();
        // Systems align a mapping to a huge page only if its size is a multiple of one.
        let memory = match (bytes >= HUGE_PAGE)
            .then(|| MmapMut::map_anon(bytes.next_multiple_of(HUGE_PAGE)))
        {
            Some(Ok(map)) => {
                // This is only advice, and ordinary pages serve where it is refused.
                #[cfg(target_os = "linux")]
                map.advise_range(memmap2::Advice::HugePage, 0, bytes).ok();
                Memory::Huge(map)
            }
            _ => Memory::Small(bytemuck::zeroed_vec(bytes.div_ceil(size_of::<CacheLine>()))),
        };
        Pages { memory, len }
    }
}

impl Deref for Pages {
    type Target = [u32];
    #[inline]
    fn deref(&self) -> &[u32] {
        match &self.memory {
            Memory::Small(lines) => &bytemuck::cast_slice(lines)[..self.len],
            Memory::Huge(map) => &bytemuck::cast_slice(map)[..self.len],
        }
    }
}

impl DerefMut for Pages {
    fn deref_mut(&mut self) -> &mut [u32] {
        match &mut self.memory {
            Memory::Small(lines) => &mut bytemuck::cast_slice_mut(lines)[..self.len],
            Memory::Huge(map) => &mut bytemuck::cast_slice_mut(map)[..self.len],
        }
    }
}
