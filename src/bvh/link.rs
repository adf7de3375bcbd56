/// Refers to a node, a leaf, or nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Link(pub u32);

impl Link {
    /// Set in a link to a leaf.
    pub const LEAF: u32 = 1 << 31;
    /// Set, on a walk's stack, in the links of an instance's own tree.
    pub const INNER: u32 = 1 << 30;
    pub const ROOT: Link = Link(0);
    pub const NONE: Link = Link(u32::MAX);

    pub fn is_node(self) -> bool {
        self.0 < Self::LEAF
    }

    pub fn index(self) -> usize {
        (self.0 & !Self::LEAF) as usize
    }
}
