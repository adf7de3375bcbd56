//! Moving data into and between the lanes of vectors.

#[cfg(target_arch = "x86_64")]
use super::x86;
use fearless_simd::{Level, prelude::*};

/// The name of the vector instructions that a level uses.
pub(crate) fn instruction_set(level: Level) -> &'static str {
    match level {
        #[cfg(target_arch = "x86_64")]
        _ if level.as_avx512().is_some() => "AVX-512",
        #[cfg(target_arch = "x86_64")]
        _ if level.as_avx2().is_some() => "AVX2",
        #[cfg(target_arch = "aarch64")]
        _ if level.as_neon().is_some() => "NEON",
        _ => "baseline",
    }
}

/// Each set of vector instructions that this processor has, the best first.
pub(crate) fn levels() -> Vec<Level> {
    let mut levels = vec![Level::new()];
    #[cfg(target_arch = "x86_64")]
    levels.extend(Level::new().as_avx2().map(Level::Avx2));
    levels.push(Level::baseline());
    levels.dedup_by_key(|level| instruction_set(*level));
    levels
}

#[inline(always)]
pub(super) fn load<S: Simd, V: SimdBase<S>>(simd: S, values: &[V::Element], at: usize) -> V {
    V::from_slice(simd, &values[at..at + V::LEN])
}

#[inline(always)]
pub(super) fn store<S: Simd, V: SimdBase<S>>(vector: V, values: &mut [V::Element], at: usize) {
    vector.store_slice(&mut values[at..at + V::LEN]);
}

/// Stores the chosen lanes side by side, and returns how many. A whole vector is overwritten.
#[inline(always)]
pub(super) fn store_where<S: Simd>(
    vector: S::u32s,
    chosen: S::mask32s,
    values: &mut [u32],
    at: usize,
) -> usize {
    let packing = Packing::<S>::of(chosen);
    store(packing.apply(vector), values, at);
    packing.count()
}

/// Moves some lanes of vectors to the front, and leaves anything behind them.
#[derive(Clone, Copy)]
pub(super) struct Packing<S: Simd> {
    chosen: S::mask32s,
    bits: u64,
    lanes: S::u32s,
}

impl<S: Simd> Packing<S> {
    #[inline(always)]
    pub fn of(chosen: S::mask32s) -> Self {
        Self::new(chosen, chosen.to_bitmask())
    }

    /// Bits past the last lane do not count.
    #[inline(always)]
    pub fn of_bits(simd: S, bits: u64) -> Self {
        let bits = bits % (1 << S::u32s::LEN);
        Self::new(S::mask32s::from_bitmask(simd, bits), bits)
    }

    #[inline(always)]
    fn new(chosen: S::mask32s, bits: u64) -> Self {
        #[repr(align(64))]
        struct Table([[u32; 8]; 256]);
        static ONES: Table = {
            let (mut table, mut at) = ([[0; 8]; 256], 0usize);
            while at < 256 * 8 {
                let (bits, lane) = (at / 8, at % 8);
                table[bits][(bits % (1 << lane)).count_ones() as usize] = lane as u32;
                at += 1;
            }
            Table(table)
        };
        let simd = chosen.token();
        let lanes = match S::u32s::LEN {
            8 => load(simd, &ONES.0[bits as usize % 256], 0),
            _ => lane_numbers(simd),
        };
        Packing { chosen, bits, lanes }
    }

    /// With AVX2, `compress` would also clear the other lanes, which takes longer than the move.
    #[inline(always)]
    pub fn apply(self, vector: S::u32s) -> S::u32s {
        match S::u32s::LEN {
            8 => permute::<S>(vector, self.lanes),
            _ => vector.compress(self.chosen),
        }
    }

    #[inline(always)]
    pub fn apply_to_floats(self, vector: S::f32s) -> S::f32s {
        self.apply(vector.to_bits()).bitcast()
    }

    #[inline(always)]
    pub fn count(self) -> usize {
        self.bits.count_ones() as usize
    }
}

/// Overwrites some lanes of vectors in memory. The compiler would make masked stores of a plain selection, and with
/// AVX2 those are slow on AMD's processors.
#[derive(Clone, Copy)]
pub(super) struct Stencil<S: Simd>(S::u32s);

impl<S: Simd> Stencil<S> {
    /// One for all lanes, which the compiler cannot see through.
    #[inline(always)]
    pub fn whole(simd: S) -> Self {
        Stencil(S::u32s::splat(simd, std::hint::black_box(u32::MAX)))
    }

    #[inline(always)]
    pub fn only(self, chosen: S::mask32s) -> Self {
        Stencil(chosen.select(self.0, S::u32s::splat(chosen.token(), 0)))
    }

    #[inline(always)]
    pub fn put(self, vector: S::u32s, values: &mut [u32], at: usize) {
        store(
            vector & self.0 | load::<S, S::u32s>(vector.token(), values, at) & !self.0,
            values,
            at,
        );
    }

    #[inline(always)]
    pub fn fill(self, value: f32, values: &mut [f32], at: usize) {
        self.put_floats(value.simd_into(self.0.token()), values, at);
    }

    #[inline(always)]
    pub fn put_floats(self, vector: S::f32s, values: &mut [f32], at: usize) {
        self.put(vector.to_bits(), bytemuck::cast_slice_mut(values), at);
    }
}

#[inline(always)]
pub(super) fn lane_numbers<S: Simd>(simd: S) -> S::u32s {
    S::u32s::from_fn(simd, |lane| lane as u32)
}

/// The positions of a word's ones.
#[inline(always)]
pub(super) fn ones(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = std::num::NonZero::new(word)?.trailing_zeros();
        word &= word - 1;
        Some(lowest as usize)
    })
}

/// The planes through which rays of an octant enter and leave boxes that lie as in a node.
#[inline(always)]
pub(super) fn planes<S: Simd>(simd: S, boxes: &[u32], octant: u32) -> [[S::f32s; 3]; 2] {
    let (width, mut planes) = (S::u32s::LEN, [[S::f32s::splat(simd, 0.0); 3]; 2]);
    for axis in 0..3 {
        let side = (octant as usize >> axis & 1) * width;
        planes[0][axis] = row(simd, &boxes[side..], 2 * axis);
        planes[1][axis] = row(simd, &boxes[side ^ width..], 2 * axis);
    }
    planes
}

/// Node or leaf `index`. Its start is checked against the last record's, which takes one comparison.
#[inline(always)]
pub(super) fn record<S: Simd>(words: &[u32], rows: usize, index: u32) -> &[u32] {
    let (start, len) = (index as usize * rows * S::u32s::LEN, rows * S::u32s::LEN);
    assert!(words.len() >= len && start <= words.len() - len);
    &words[start..start + len]
}

/// Row `index` of a node or leaf, as coordinates.
#[inline(always)]
pub(super) fn row<S: Simd>(simd: S, words: &[u32], index: usize) -> S::f32s {
    load::<S, S::u32s>(simd, words, index * S::u32s::LEN).bitcast()
}

/// [`columns`] for records of three fields. As 3 is prime to the width, each field meets each lane once.
#[inline(always)]
pub(super) fn triples<S: Simd>(simd: S, records: &[u32]) -> [S::f32s; 3] {
    let (width, rows) =
        (S::u32s::LEN, [row(simd, records, 0), row(simd, records, 1), row(simd, records, 2)]);
    let mut vectors = rows;
    for (field, vector) in vectors.iter_mut().enumerate() {
        let fields = S::u32s::from_fn(simd, |lane| ((lane + 3 - field) % 3) as u32);
        let later = fields.simd_eq((2 * width % 3) as u32).select(rows[1], rows[2]);
        let mixed = fields.simd_eq(0).select(rows[0], later);
        *vector = permute_floats::<S>(mixed, lane_numbers(simd) * 3 + field as u32);
    }
    vectors
}

/// Turns a vector's worth of records of 4 to 9 fields into one vector for each field, or for the first eight of more. Of 5
/// to 7, it reads into one record more.
#[inline(always)]
pub(super) fn columns<S: Simd>(simd: S, records: &[u32], fields: usize) -> [S::f32s; 9] {
    let mut vectors = [S::f32s::splat(simd, 0.0); 9];
    if fields == 4 {
        vectors[..4].copy_from_slice(&first_columns::<S, 4>(simd, records, fields));
        return vectors;
    }
    vectors[..8].copy_from_slice(&first_columns::<S, 8>(simd, records, fields));
    if fields == 9 {
        vectors[8] = first_columns::<S, 4>(simd, &records[5..], fields)[3];
    }
    vectors
}

/// `COUNT` is 4 or 8.
#[inline(always)]
fn first_columns<S: Simd, const COUNT: usize>(
    simd: S,
    records: &[u32],
    fields: usize,
) -> [S::f32s; COUNT] {
    let mut vectors = [S::f32s::splat(simd, 0.0); COUNT];
    #[cfg(target_arch = "x86_64")]
    if let (Some(avx2), 8) = (simd.level().as_avx2(), S::f32s::LEN) {
        for (index, four) in vectors.as_chunks_mut::<4>().0.iter_mut().enumerate() {
            for (vector, lanes) in
                four.iter_mut().zip(x86::four_columns(avx2, &records[4 * index..], fields))
            {
                *vector = S::f32s::from_slice(simd, &lanes);
            }
        }
        return vectors;
    }
    // The compiler turns this copy into loads.
    let mut heads = [[0; COUNT]; 16];
    for (lane, head) in heads.iter_mut().enumerate().take(S::u32s::LEN) {
        head.copy_from_slice(&records[lane * fields..][..COUNT]);
    }
    for (index, vector) in vectors.iter_mut().enumerate() {
        *vector = row(simd, heads.as_flattened(), index);
    }
    // Each round moves one bit of the field's number from the lane to the vector.
    for _ in 0..COUNT.ilog2() {
        let pairs = vectors;
        for pair in 0..COUNT / 2 {
            (vectors[pair], vectors[pair + COUNT / 2]) =
                pairs[2 * pair].deinterleave(pairs[2 * pair + 1]);
        }
    }
    vectors
}

/// Writes a record for each lane from the first `WORDS` columns.
#[inline(always)]
pub(super) fn store_records<S: Simd, const WORDS: usize>(
    columns: [S::u32s; 4],
    records: &mut [[u32; WORDS]],
) {
    let (width, [a, b, c, d]) = (S::u32s::LEN, columns);
    let words = records[..width].as_flattened_mut();
    match WORDS {
        2 => {
            let (low, high) = a.interleave(b);
            store(low, words, 0);
            store(high, words, width);
        }
        4 => {
            let (even, odd) = (a.interleave(c), b.interleave(d));
            let (low, high) = (even.0.interleave(odd.0), even.1.interleave(odd.1));
            for (index, vector) in [low.0, low.1, high.0, high.1].into_iter().enumerate() {
                store(vector, words, index * width);
            }
        }
        _ => {
            for index in 0..WORDS {
                let mut vector = a;
                for lane in 0..width {
                    let word = index * width + lane;
                    vector[lane] = columns[word % WORDS][word / WORDS];
                }
                store(vector, words, index * width);
            }
        }
    }
}

/// Lane `i` of the result is the lane of `values` that the low bits of `indices[i]` name.
#[inline(always)]
pub(super) fn permute<S: Simd>(values: S::u32s, indices: S::u32s) -> S::u32s {
    #[cfg(target_arch = "x86_64")]
    {
        let simd = values.token();
        if let Some(avx512) = simd.level().as_avx512() {
            return S::u32s::from_slice(
                simd,
                &x86::permute_16(avx512, values.as_slice(), indices.as_slice()),
            );
        }
        if let (Some(avx2), 8) = (simd.level().as_avx2(), S::u32s::LEN) {
            return S::u32s::from_slice(
                simd,
                &x86::permute_8(avx2, values.as_slice(), indices.as_slice()),
            );
        }
    }
    let byte_indices =
        (indices & (S::u32s::LEN as u32 - 1)) * 0x0404_0404 + u32::from_ne_bytes([0, 1, 2, 3]);
    values.swizzle_dyn(byte_indices.to_bytes())
}

#[inline(always)]
pub(super) fn permute_floats<S: Simd>(values: S::f32s, indices: S::u32s) -> S::f32s {
    permute::<S>(values.to_bits(), indices).bitcast()
}

/// Asks for the cache lines of record `index`, which need not exist.
#[inline(always)]
pub(crate) fn prefetch<T>(items: &[T], record_len: usize, index: usize) {
    let record = items.as_ptr().wrapping_add(index.wrapping_mul(record_len));
    for line in 0..(record_len * size_of::<T>()).div_ceil(64) {
        prefetch_line(record.wrapping_byte_add(64 * line));
    }
}

#[inline(always)]
#[allow(unsafe_code, unused_variables)]
pub(super) fn prefetch_line<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch reads nothing and cannot fault, and every x86-64 processor has it.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: a prefetch reads nothing and cannot fault.
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{0}]", in(reg) address, options(nostack, readonly, preserves_flags));
    }
}
