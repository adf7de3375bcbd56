//! The numbers that accessors name. They are read in place, as many meshes may share one.

use super::buffers::Buffers;
use super::document::{Accessor, Document, Sparse, Whole, item};
use crate::io::Parsed;
use crate::io::scalar::Scalar;
use crate::io::text::quoted;
use glam::Vec3;
use std::cell::Cell;

/// Meshes and nodes may share their data, and a singular matrix asks for a copy of a mesh. So a small
/// file can ask for a great deal. It may have this many triangles or vertices, and more for each byte.
const FREE_ITEMS: usize = 1 << 24;
const ITEMS_PER_BYTE: usize = 2;
/// What an object weighs, in triangles.
pub(super) const OBJECT_ITEMS: usize = 16;

pub(super) struct Data<'a> {
    pub document: &'a Document,
    pub buffers: Buffers<'a>,
    /// Whether each accessor's sparse indices have been checked.
    is_checked: Vec<Cell<bool>>,
    file_bytes: usize,
    charged: Cell<usize>,
}

/// Items of `N` numbers that lie within their bytes.
#[derive(Clone, Copy)]
struct Run<'a, const N: usize> {
    bytes: &'a [u8],
    stride: usize,
    scalar: Scalar,
    count: usize,
}

impl<const N: usize> Run<'_, N> {
    #[inline]
    fn get(&self, index: usize) -> [f64; N] {
        let bytes = &self.bytes[index * self.stride..];
        std::array::from_fn(|at| {
            self.scalar.read(&bytes[at * self.scalar.size()..], false).unwrap_or_default()
        })
    }
}

/// An accessor whose items have `N` components each.
pub(super) struct Items<'a, const N: usize> {
    pub count: usize,
    /// Without it, the items are zero.
    dense: Option<Run<'a, N>>,
    /// Ascending indices, and the items that stand there instead.
    sparse: Option<(Run<'a, 1>, Run<'a, N>)>,
    /// The largest value of an integer type. It stands for 1 where that is normalised.
    pub largest: f64,
    is_normalized: bool,
}

impl<const N: usize> Items<'_, N> {
    #[inline]
    pub fn get(&self, index: usize) -> [f64; N] {
        let item = self.replacement(index).or_else(|| self.dense.map(|run| run.get(index)));
        let item = item.unwrap_or([0.0; N]);
        if self.is_normalized { item.map(|value| (value / self.largest).max(-1.0)) } else { item }
    }

    #[inline]
    fn replacement(&self, index: usize) -> Option<[f64; N]> {
        let (indices, values) = self.sparse.as_ref()?;
        let (mut low, mut high) = (0, indices.count);
        while low < high {
            let middle = low.midpoint(high);
            match (indices.get(middle)[0] as usize).cmp(&index) {
                std::cmp::Ordering::Less => low = middle + 1,
                std::cmp::Ordering::Equal => return Some(values.get(middle)),
                std::cmp::Ordering::Greater => high = middle,
            }
        }
        None
    }
}

impl Items<'_, 1> {
    /// All of them, if they are packed in one of the usual types of indices.
    pub fn packed_indices(&self) -> Option<Vec<u32>> {
        let run = self.dense.filter(|run| run.stride == run.scalar.size())?;
        let bytes = run
            .bytes
            .get(..run.count * run.stride)
            .filter(|_| self.sparse.is_none() && !self.is_normalized)?;
        Some(match run.scalar {
            Scalar::U16 => {
                bytes.as_chunks().0.iter().map(|&index| u16::from_le_bytes(index).into()).collect()
            }
            Scalar::U32 => {
                bytes.as_chunks().0.iter().map(|&index| u32::from_le_bytes(index)).collect()
            }
            _ => return None,
        })
    }
}

impl Items<'_, 3> {
    /// All of them, if they are stored as floats.
    pub fn floats(&self) -> Option<impl Iterator<Item = Vec3>> {
        let run = self.dense.filter(|run| run.scalar == Scalar::F32 && self.sparse.is_none())?;
        Some((0..run.count).map(move |index| {
            let item: [[u8; 4]; 3] =
                bytemuck::pod_read_unaligned(&run.bytes[index * run.stride..][..12]);
            Vec3::new(
                f32::from_le_bytes(item[0]),
                f32::from_le_bytes(item[1]),
                f32::from_le_bytes(item[2]),
            )
        }))
    }
}

impl<'a> Data<'a> {
    pub fn new(document: &'a Document, buffers: Buffers<'a>, file_bytes: usize) -> Self {
        let is_checked = vec![Cell::new(false); document.accessors.len()];
        Data { document, buffers, is_checked, file_bytes, charged: 0.into() }
    }

    /// Counts work that the file asks for, before it is done.
    pub fn charge(&self, items: usize) -> Parsed<()> {
        self.charged.update(|total| total.saturating_add(items));
        let size = self.file_bytes + self.buffers.external_bytes();
        let limit = size.saturating_mul(ITEMS_PER_BYTE).saturating_add(FREE_ITEMS);
        if self.charged.get() <= limit {
            return Ok(());
        }
        Err(format!(
            "its meshes and instances multiply to more than the limit of {limit} triangles for {size} \
             bytes, where an instance counts as {OBJECT_ITEMS}"
        ))
    }

    pub fn open<const N: usize>(&self, index: Whole) -> Parsed<Items<'_, N>> {
        let accessor = item(&self.document.accessors, "accessor", index)?;
        self.open_accessor(accessor, &self.is_checked[index.0])
            .map_err(|cause| format!("accessor {index}: {cause}"))
    }

    /// For one of several accessors that go together.
    pub fn open_counted<const N: usize>(&self, index: Whole, count: usize) -> Parsed<Items<'_, N>> {
        match self.open(index)? {
            items if items.count == count => Ok(items),
            items => {
                Err(format!("accessor {index} has {} items, where {count} are needed", items.count))
            }
        }
    }

    fn open_accessor<const N: usize>(
        &self,
        accessor: &Accessor,
        is_checked: &Cell<bool>,
    ) -> Parsed<Items<'_, N>> {
        let shape = match N {
            1 => "SCALAR",
            3 => "VEC3",
            4 => "VEC4",
            _ => "MAT4",
        };
        if accessor.shape != shape {
            return Err(format!("its type is {}, not {shape}", quoted(&accessor.shape)));
        }
        let (scalar, largest) = component(accessor.component_type)?;
        let count = accessor.count.0;
        let dense = accessor
            .buffer_view
            .map(|view| self.run(view, accessor.byte_offset, accessor.byte_stride, scalar, count));
        let sparse = accessor.sparse.as_deref().map(|Sparse { count, indices, values }| {
            let index_type = component(indices.component_type)?.0;
            let indices =
                self.run(indices.buffer_view, indices.byte_offset, None, index_type, count.0)?;
            Parsed::Ok((
                indices,
                self.run(values.buffer_view, values.byte_offset, None, scalar, count.0)?,
            ))
        });
        let (dense, sparse) = (dense.transpose()?, sparse.transpose()?);
        if let Some((indices, _)) = sparse.filter(|_| !is_checked.replace(true)) {
            self.charge(indices.count)?;
            check_sparse(indices, count)?;
        }
        Ok(Items {
            count,
            dense,
            sparse,
            largest,
            is_normalized: accessor.normalized && scalar != Scalar::F32,
        })
    }

    fn run<const N: usize>(
        &self,
        index: Whole,
        offset: Whole,
        stride: Option<Whole>,
        scalar: Scalar,
        count: usize,
    ) -> Parsed<Run<'_, N>> {
        let view = item(&self.document.buffer_views, "buffer view", index)?;
        let buffer = self.buffers.get(view.buffer)?;
        let bytes =
            buffer.get(view.byte_offset.0..).and_then(|rest| rest.get(..view.byte_length.0));
        let bytes = bytes.ok_or_else(|| {
            format!("buffer {} ends before buffer view {index} does", view.buffer)
        })?;
        let bytes = bytes.get(offset.0..).unwrap_or_default();
        let size = N * scalar.size();
        let stride = match stride.or(view.byte_stride) {
            None | Some(Whole(0)) => size,
            Some(Whole(stride)) if stride >= size => stride,
            Some(stride) => {
                return Err(format!("its stride of {stride} is less than an item's {size} bytes"));
            }
        };
        let held = bytes.len().checked_sub(size).map_or(0, |room| room / stride + 1);
        if held < count {
            return Err(format!("buffer view {index} ends in item {held} of {count}"));
        }
        Ok(Run { bytes, stride, scalar, count })
    }
}

fn check_sparse(indices: Run<1>, count: usize) -> Parsed<()> {
    let mut least = 0.0;
    for [index] in (0..indices.count).map(|at| indices.get(at)) {
        if !(least..count as f64).contains(&index) {
            return Err(format!("sparse index {index} is out of range, or of ascending order"));
        }
        least = index + 1.0;
    }
    Ok(())
}

/// The type, and its largest value if it is an integer.
fn component(code: Whole) -> Parsed<(Scalar, f64)> {
    Ok(match code.0 {
        5120 => (Scalar::I8, i8::MAX.into()),
        5121 => (Scalar::U8, u8::MAX.into()),
        5122 => (Scalar::I16, i16::MAX.into()),
        5123 => (Scalar::U16, u16::MAX.into()),
        5124 => (Scalar::I32, i32::MAX.into()),
        5125 => (Scalar::U32, u32::MAX.into()),
        5126 => (Scalar::F32, f64::INFINITY),
        _ => return Err(format!("{code} is not a component type")),
    })
}
