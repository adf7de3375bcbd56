use std::ops::Range;

const BITS: usize = u32::BITS as usize;

/// A bit for each voxel of a [`Grid`](crate::Grid).
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Voxels {
    size: [u32; 3],
    words: Vec<u32>,
}

/// Whole layers of [`Voxels`].
pub(crate) struct Slab<'a> {
    pub layers: Range<u32>,
    size: [u32; 3],
    pub words: &'a mut [u32],
}

fn layer_words([_, y, z]: [u32; 3]) -> usize {
    (y as usize * z as usize).div_ceil(BITS)
}

#[inline(always)]
fn position(size: [u32; 3], [i, j, k]: [u32; 3]) -> usize {
    i as usize * layer_words(size) * BITS + j as usize * size[2] as usize + k as usize
}

impl Voxels {
    /// The number of voxels along x, y and z.
    pub fn size(&self) -> [u32; 3] {
        self.size
    }

    /// Whether a voxel is set. One outside the grid is not.
    #[inline]
    pub fn get(&self, voxel: [u32; 3]) -> bool {
        let at =
            (0..3).all(|axis| voxel[axis] < self.size[axis]).then(|| position(self.size, voxel));
        at.is_some_and(|at| self.words[at / BITS] >> (at % BITS) & 1 != 0)
    }

    /// The number of voxels that are set.
    pub fn count_set(&self) -> u64 {
        self.words.iter().map(|word| u64::from(word.count_ones())).sum()
    }

    /// The words of each layer `i`, in which voxel `(i, j, k)` is bit `j·size[2] + k`, counted from the lowest of the first
    /// word. Bits past the end are zero.
    pub fn layers(&self) -> impl ExactSizeIterator<Item = &[u32]> {
        self.words.chunks(layer_words(self.size).max(1))
    }

    /// Every voxel, with z running fastest.
    pub fn iter(&self) -> impl Iterator<Item = bool> {
        let bits = |&word: &u32| (0..BITS).map(move |bit| word >> bit & 1 != 0);
        let len = self.size[1] as usize * self.size[2] as usize;
        self.layers().flat_map(move |words| words.iter().flat_map(bits).take(len))
    }

    /// Clears it, and gives it a new size.
    pub(crate) fn reset(&mut self, size: [u32; 3]) {
        *self = Voxels { size, words: vec![0; size[0] as usize * layer_words(size)] };
    }

    pub(crate) fn whole(&mut self) -> Slab<'_> {
        Slab { layers: 0..self.size[0], size: self.size, words: &mut self.words }
    }

    pub(crate) fn slabs(&mut self, thickness: u32) -> impl Iterator<Item = Slab<'_>> {
        let size = self.size;
        let pieces = self.words.chunks_mut(thickness as usize * layer_words(size));
        let starts = (0..size[0]).step_by(thickness as usize);
        starts.zip(pieces).map(move |(first, words)| Slab {
            layers: first..size[0].min(first + thickness),
            size,
            words,
        })
    }
}

impl Slab<'_> {
    /// Where a voxel of the whole grid lies among its bits.
    #[inline(always)]
    pub fn position(&self, [i, j, k]: [u32; 3]) -> usize {
        position(self.size, [i - self.layers.start, j, k])
    }

    #[inline(always)]
    pub fn set(&mut self, voxel: [u32; 3]) {
        let at = self.position(voxel);
        self.words[at / BITS] |= 1 << (at % BITS);
    }

    #[inline(always)]
    pub fn get(&self, voxel: [u32; 3]) -> bool {
        let at = self.position(voxel);
        self.words[at / BITS] >> (at % BITS) & 1 != 0
    }
}

/// The first bit of a range that is set, or its end.
#[inline]
pub(crate) fn next_set(words: &[u32], Range { mut start, end }: Range<usize>) -> usize {
    while start < end {
        match words[start / BITS] >> (start % BITS) {
            0 => start = (start / BITS + 1) * BITS,
            rest => return end.min(start + rest.trailing_zeros() as usize),
        }
    }
    end
}

#[inline]
pub(crate) fn set_range(words: &mut [u32], Range { mut start, end }: Range<usize>, value: bool) {
    while start < end {
        let (word, count) = (&mut words[start / BITS], (end - start).min(BITS - start % BITS));
        let bits = u32::MAX >> (BITS - count) << (start % BITS);
        *word = if value { *word | bits } else { *word & !bits };
        start += count;
    }
}
