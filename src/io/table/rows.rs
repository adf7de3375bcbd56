//! The columns of each kind of result.

use crate::pair::{FlatHit, Span, SphereSpan, TriangleHit};
use crate::scene::{Hit, Nearest};

/// One value of a result.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Cell {
    /// 0 or 1.
    Bool(bool),
    /// An id or a count.
    U32(u32),
    /// A position in a table.
    U64(u64),
    /// In text, the fewest digits that read back to the same `f32`.
    F32(f32),
    /// The same for `f64`.
    F64(f64),
}

/// A result that can be a row of a table.
pub trait Row: Default + Sync {
    /// Each column's name and value. All rows of a type have the same names and kinds of cell.
    fn cells(&self) -> impl IntoIterator<Item = (&'static str, Cell)>;
}

macro_rules! rows {
    ($($row:ty, |$it:ident| $($name:literal: $cell:ident($value:expr)),*;)*) => {$(
        impl Row for $row {
            #[inline]
            fn cells(&self) -> impl IntoIterator<Item = (&'static str, Cell)> {
                let $it = self;
                [$(($name, Cell::$cell($value))),*]
            }
        }
    )*};
}
rows! {
    bool, |is_hit| "hit": Bool(*is_hit);
    u32, |count| "count": U32(*count);
    Hit, |hit| "hit": Bool(hit.is_hit()), "t": F32(hit.t), "object": U32(hit.object),
        "primitive": U32(hit.primitive), "u": F32(hit.u), "v": F32(hit.v), "front": Bool(hit.front);
    Nearest, |found| "distance": F32(found.distance), "x": F64(found.point.x), "y": F64(found.point.y),
        "z": F64(found.point.z), "object": U32(found.object), "primitive": U32(found.primitive);
    Span, |span| "hit": Bool(span.is_hit()), "t_enter": F32(span.t_enter), "t_exit": F32(span.t_exit);
    SphereSpan, |span| "hit": Bool(span.is_hit()), "t_enter": F32(span.t_enter),
        "t_exit": F32(span.t_exit), "count": U32(span.count);
    FlatHit, |hit| "hit": Bool(hit.is_hit()), "t": F32(hit.t), "front": Bool(hit.front());
    TriangleHit, |hit| "hit": Bool(hit.is_hit()), "t": F32(hit.t), "u": F32(hit.u), "v": F32(hit.v),
        "front": Bool(hit.front());
}
