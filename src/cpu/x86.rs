//! Shuffles that take x86 several times as many instructions in their portable form.

use fearless_simd::{f32x4, kernel, prelude::*, u32x8, u32x16};
use std::arch::x86_64::*;

kernel!(
    #[inline(always)]
    pub(super) fn permute_16(simd: Avx512, values: &[u32], indices: &[u32]) -> [u32; 16] {
        let (values, indices) =
            (u32x16::from_slice(simd, values), u32x16::from_slice(simd, indices));
        *u32x16::simd_from(simd, _mm512_permutexvar_epi32(indices.into(), values.into()))
    }
);

kernel!(
    #[inline(always)]
    pub(super) fn permute_8(simd: Avx2, values: &[u32], indices: &[u32]) -> [u32; 8] {
        let (values, indices) = (u32x8::from_slice(simd, values), u32x8::from_slice(simd, indices));
        *u32x8::simd_from(simd, _mm256_permutevar8x32_epi32(values.into(), indices.into()))
    }
);

kernel!(
    /// The first four fields of eight records. Loads put each in its half, so no shuffle crosses between halves.
    #[inline(always)]
    pub(super) fn four_columns(simd: Avx2, records: &[u32], fields: usize) -> [[f32; 8]; 4] {
        let records: &[f32] = bytemuck::cast_slice(&records[..7 * fields + 4]);
        let mut rows = [_mm256_setzero_ps(); 4];
        for (index, row) in rows.iter_mut().enumerate() {
            let low = f32x4::from_slice(simd, &records[index * fields..][..4]);
            *row =
                low.combine(f32x4::from_slice(simd, &records[(index + 4) * fields..][..4])).into();
        }
        for _ in 0..2 {
            let [a, b, c, d] = rows;
            rows = [
                _mm256_shuffle_ps::<0b10_00_10_00>(a, b),
                _mm256_shuffle_ps::<0b10_00_10_00>(c, d),
                _mm256_shuffle_ps::<0b11_01_11_01>(a, b),
                _mm256_shuffle_ps::<0b11_01_11_01>(c, d),
            ];
        }
        bytemuck::cast(rows)
    }
);
