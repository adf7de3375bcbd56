//! The result types that a device writes in their own layout, so that the host only copies them.

use crate::gpu::{DeviceListedHit, ResultFormat};
use crate::pair::{FlatHit, Span, SphereSpan, TriangleHit};
use crate::scene::Hit;

pub(crate) trait FormattedResult: Sized {
    const FORMAT: ResultFormat;

    /// A `bool` is masked on the way, as a faulty device may write any bits.
    fn copy_from_bytes(bytes: &[u8], results: &mut [Self]);
}

macro_rules! plain_results {
    ($($result:ty => $format:expr;)*) => {$(
        impl FormattedResult for $result {
            const FORMAT: ResultFormat = $format;

            fn copy_from_bytes(bytes: &[u8], results: &mut [Self]) {
                results.copy_from_slice(bytemuck::cast_slice(bytes));
            }
        }
    )*};
}
plain_results! {
    u32 => ResultFormat::Count;
    Span => ResultFormat::Span(2);
    SphereSpan => ResultFormat::Span(3);
    FlatHit => ResultFormat::FlatHit(2);
    TriangleHit => ResultFormat::FlatHit(4);
}

impl FormattedResult for bool {
    const FORMAT: ResultFormat = ResultFormat::Boolean;

    fn copy_from_bytes(bytes: &[u8], results: &mut [bool]) {
        results.iter_mut().zip(bytes).for_each(|(result, byte)| *result = byte & 1 == 1);
    }
}

impl FormattedResult for Hit {
    const FORMAT: ResultFormat = ResultFormat::SceneHit;

    fn copy_from_bytes(bytes: &[u8], results: &mut [Hit]) {
        results
            .iter_mut()
            .zip(bytemuck::cast_slice(bytes))
            .for_each(|(hit, words)| *hit = DeviceListedHit::hit(words));
    }
}
