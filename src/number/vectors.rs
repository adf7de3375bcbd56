//! Choosing vector instructions at run time.

use fearless_simd::{Level, prelude::*};

/// [`fearless_simd::dispatch`], in a frame that is aligned for vectors. Otherwise the compiler spills them across cache lines
/// and pages, as the stack happens to lie.
macro_rules! dispatch {
    ($level:expr, $simd:pat => $body:expr) => {
        fearless_simd::dispatch!($level, $simd => {
            $crate::number::align_frame();
            $body
        })
    };
}
pub(crate) use dispatch;

#[inline(always)]
pub(crate) fn align_frame() {
    #[repr(align(64))]
    struct Line {
        _byte: u8,
    }
    std::hint::black_box(&mut std::mem::MaybeUninit::<Line>::uninit());
}

pub(crate) fn lane_count(level: Level) -> usize {
    fn lanes<S: Simd>(_: S) -> usize {
        S::f32s::LEN
    }
    fearless_simd::dispatch!(level, simd => lanes(simd))
}
