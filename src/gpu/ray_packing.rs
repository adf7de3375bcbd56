//! Sends an origin, a direction or a range once if all rays of a chunk share it. Twin of `shaders/entry/expand_rays.wgsl`.

use super::layout::Quad;
use std::ops::Range;

/// A ray's words.
pub(super) type RayWords = [u32; 8];

/// The words of the origin, the direction and the range.
const FIELDS: [Range<usize>; 3] = [0..3, 3..6, 6..8];

/// A bit for each field that differs between rays.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct VaryingFields(u8);

impl VaryingFields {
    pub const ALL: VaryingFields = VaryingFields(0b111);

    pub fn between(first: &RayWords, second: &RayWords) -> Self {
        Self::from_differences(std::array::from_fn(|word| first[word] ^ second[word]))
    }

    fn from_differences(differences: RayWords) -> Self {
        let differs =
            |field: usize| differences[FIELDS[field].clone()].iter().any(|&bits| bits != 0);
        VaryingFields((0..3).map(|field| u8::from(differs(field)) << field).sum())
    }

    pub fn union(self, other: Self) -> Self {
        VaryingFields(self.0 | other.0)
    }

    fn has_field(self, field: usize) -> bool {
        self.0 >> field & 1 == 1
    }

    pub fn item_words(self) -> usize {
        (0..3).filter(|&field| self.has_field(field)).map(|field| FIELDS[field].len()).sum()
    }

    /// The shader's `Parameters`.
    pub fn to_parameters(self) -> Quad {
        let get_offset = |field: usize| match self.has_field(field) {
            true => VaryingFields(self.0 & ((1 << field) - 1)).item_words() as u32,
            false => u32::MAX,
        };
        [get_offset(0), get_offset(1), get_offset(2), self.item_words() as u32]
    }

    /// Writes these fields of each ray, and returns those of the others that differ from `first`.
    pub fn pack_rays(
        self,
        first: &RayWords,
        rays: &[RayWords],
        target: wgpu::WriteOnly<[u8]>,
    ) -> Self {
        let pack = [
            pack::<0, 0>,
            pack::<1, 12>,
            pack::<2, 12>,
            pack::<3, 24>,
            pack::<4, 8>,
            pack::<5, 20>,
            pack::<6, 20>,
            pack::<7, 32>,
        ];
        pack[usize::from(self.0)](first, rays, target)
    }
}

/// `BYTES` is the size of the varying fields. Both are constants, so that each ray takes a few vector moves.
fn pack<const VARYING: u8, const BYTES: usize>(
    first: &RayWords,
    rays: &[RayWords],
    mut target: wgpu::WriteOnly<[u8]>,
) -> VaryingFields {
    let mut differences = [0; 8];
    for ray in rays {
        let (mut packed, mut length) = ([0; BYTES], 0);
        for field in [0, 1, 2] {
            let words = FIELDS[field].clone();
            if VaryingFields(VARYING).has_field(field) {
                let bytes: &[u8] = bytemuck::cast_slice(&ray[words]);
                packed[length..length + bytes.len()].copy_from_slice(bytes);
                length += bytes.len();
            } else {
                words.for_each(|word| differences[word] |= ray[word] ^ first[word]);
            }
        }
        target
            .split_off(..BYTES)
            .expect("the target has room for every ray")
            .copy_from_slice(&packed);
    }
    VaryingFields::from_differences(differences)
}
