use super::Plane;
use crate::number::Arithmetic;
use glam::{DVec4, Vec4};

/// The points with `n·p + d ≥ 0`, where `(n, d)` is the exact difference `plus − minus`, as that of two
/// rows of a matrix is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct HalfSpace {
    pub plus: Vec4,
    pub minus: Vec4,
}

impl HalfSpace {
    pub fn of(plane: Plane) -> Self {
        HalfSpace { plus: plane.normal.extend(plane.offset), minus: Vec4::ZERO }
    }

    #[inline]
    pub fn normal<N: Arithmetic<Input = f32>>(&self) -> [N; 3] {
        [0, 1, 2].map(|axis| N::difference(self.plus[axis], self.minus[axis]))
    }

    #[inline]
    pub fn offset<N: Arithmetic<Input = f32>>(&self) -> N {
        N::difference(self.plus.w, self.minus.w)
    }

    /// `n·p + d`.
    #[inline]
    pub fn height<N: Arithmetic<Input = f32>>(&self, point: &[N; 3]) -> N {
        crate::number::dot(&self.normal(), point).plus(&self.offset())
    }

    /// Each coefficient has one rounding, which keeps its sign.
    pub fn widened(&self) -> DVec4 {
        self.plus.as_dvec4() - self.minus.as_dvec4() + 0.0
    }

    /// With a normal of unit length, which it must have a direction for.
    pub fn normalized(&self) -> DVec4 {
        self.widened() / self.widened().truncate().length()
    }
}
