//! Three-valued logic: proved true, proved false, or unsure.

use std::ops::{BitAnd, BitOr, BitXor, Not};

/// A `bool`, or a vector of them.
pub(crate) trait Mask:
    Copy + BitAnd<Output = Self> + BitOr<Output = Self> + Not<Output = Self>
{
}
impl<M: Copy + BitAnd<Output = M> + BitOr<Output = M> + Not<Output = M>> Mask for M {}

/// What has been proved about a statement. Where neither mask is set, it is unsure.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Truth<M> {
    pub yes: M,
    pub no: M,
}

impl Truth<bool> {
    pub fn known(self) -> Option<bool> {
        (self.yes | self.no).then_some(self.yes)
    }
}

impl<M: Mask> From<M> for Truth<M> {
    #[inline(always)]
    fn from(yes: M) -> Self {
        Truth { yes, no: !yes }
    }
}

impl<M: Mask> Not for Truth<M> {
    type Output = Self;
    #[inline(always)]
    fn not(self) -> Self {
        Truth { yes: self.no, no: self.yes }
    }
}

impl<M: Mask> BitAnd for Truth<M> {
    type Output = Self;
    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        Truth { yes: self.yes & other.yes, no: self.no | other.no }
    }
}

impl<M: Mask> BitOr for Truth<M> {
    type Output = Self;
    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        !(!self & !other)
    }
}

impl<M: Mask> BitXor for Truth<M> {
    type Output = Self;
    #[inline(always)]
    fn bitxor(self, other: Self) -> Self {
        Truth {
            yes: self.yes & other.no | self.no & other.yes,
            no: self.yes & other.yes | self.no & other.no,
        }
    }
}
