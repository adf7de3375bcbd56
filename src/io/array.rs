//! Writes a grid as a 3-D `.npy` array.

use super::OutputFile;
use super::table::array_header;
use crate::error::{Error, Result};
use crate::voxel::{Grid, Voxels};
use std::io::Write;
use std::path::Path;

/// Words that are unpacked at a time.
const PIECE_WORDS: usize = 1 << 14;

/// Writes a grid's voxels or distances a slab at a time, as an array that is indexed `[x, y, z]`.
#[derive(Debug)]
pub struct GridWriter {
    file: OutputFile,
    size: [u32; 3],
    /// The values so far.
    count: u64,
}

impl GridWriter {
    /// Starts a file, which replaces `path` only when it is finished. All of its slabs are of one kind.
    pub fn create(path: impl AsRef<Path>, grid: &Grid) -> Result<Self> {
        Ok(GridWriter { file: OutputFile::create(path)?, size: grid.size(), count: 0 })
    }

    /// Appends the voxels of the next slab, a byte each.
    pub fn write_voxels(&mut self, voxels: &Voxels) -> Result<()> {
        let [_, y, z] = voxels.size().map(|side| side as usize);
        // Multiplying spreads a byte's bits out, one to a byte.
        let spread = |byte: u8| {
            (u64::from(byte).wrapping_mul(0x0101_0101_0101_0101) & 0x8040_2010_0804_0201)
                .to_le_bytes()
                .map(|bit| bit.min(1))
        };
        let mut bytes = Vec::new();
        for layer in voxels.layers() {
            for (piece, words) in layer.chunks(PIECE_WORDS).enumerate() {
                bytes.clear();
                bytes.extend(words.iter().flat_map(|word| word.to_le_bytes().map(spread)));
                let bytes = bytes.as_flattened();
                self.write("|b1", &bytes[..bytes.len().min(y * z - 32 * piece * PIECE_WORDS)], 1)?;
            }
        }
        Ok(())
    }

    /// Appends the distances of the next slab.
    pub fn write_distances(&mut self, distances: &[f32]) -> Result<()> {
        self.write(
            if cfg!(target_endian = "little") { "<f4" } else { ">f4" },
            bytemuck::cast_slice(distances),
            size_of::<f32>(),
        )
    }

    fn write(&mut self, descr: &str, bytes: &[u8], value_bytes: usize) -> Result<()> {
        let [x, y, z] = self.size;
        let header = if self.count == 0 {
            array_header(&format!("'{descr}'"), &format!("{x}, {y}, {z}"))
        } else {
            Vec::new()
        };
        self.count += (bytes.len() / value_bytes) as u64;
        self.file.write_with(|file| file.write_all(&header).and_then(|()| file.write_all(bytes)))
    }

    /// Completes the file, if it has a value for each voxel.
    pub fn finish(self) -> Result<()> {
        match self.size.map(u64::from).iter().product::<u64>() {
            expected if expected == self.count => self.file.finish(),
            expected => Err(Error::Length {
                what: "voxels",
                expected: expected as usize,
                found: self.count as usize,
            }),
        }
    }
}
