//! Tables of numbers, as CSV or `.npy`, read and written a piece at a time.

mod columns;
mod csv;
mod npy;
mod rows;
mod shapes;
mod writer;

pub use columns::Columns;
pub(super) use npy::array_header;
pub use rows::{Cell, Row};
pub use shapes::{InTable, PIECE_ROWS, ShapeReader};
pub use writer::TableWriter;

use super::{Parsed, file_error, unreadable};
use crate::error::{Error, Result};
use std::fs::File;
use std::io::{Cursor, Read, Seek};
use std::path::{Path, PathBuf};

/// The type that a table's numbers are read as: `f32` or `f64`.
pub trait Float: bytemuck::Pod + Send + Sync {
    /// The nearest value.
    fn nearest(value: f64) -> Self;
}

impl Float for f32 {
    #[inline]
    fn nearest(value: f64) -> f32 {
        value as f32
    }
}

impl Float for f64 {
    #[inline]
    fn nearest(value: f64) -> f64 {
        value
    }
}

/// Reads the rows of a CSV or `.npy` file in pieces.
///
/// ```
/// use secant::io::{Columns, TableReader};
///
/// # let folder = tempfile::tempdir().unwrap();
/// let path = folder.path().join("rays.csv");
/// std::fs::write(&path, "dx,dy,dz,ox,oy,oz\n0,0,-1,1,2,3\n").unwrap();
/// let mut values = Vec::<f32>::new();
/// TableReader::open(&path, &Columns::RAYS)?.read(1000, &mut values)?;
/// let rays: &[secant::Ray] = bytemuck::cast_slice(&values);
/// assert_eq!(rays, [secant::Ray::new([1.0, 2.0, 3.0], [0.0, 0.0, -1.0])]);
/// # Ok::<(), secant::Error>(())
/// ```
pub struct TableReader {
    path: PathBuf,
    format: Format,
    columns: &'static Columns,
    /// The first row of the last piece, and the row after it.
    piece: std::ops::Range<usize>,
}

type Stream = Box<dyn Read + Send + Sync>;

enum Format {
    Csv(Box<csv::Reader>),
    Npy(npy::Reader),
}

impl Format {
    fn of_stream(
        mut input: impl Read + Send + Sync + 'static,
        name: &Path,
        columns: &'static Columns,
    ) -> Parsed<Self> {
        let (is_npy, start) = starts_as_npy(&mut input, name)?;
        let input = Box::new(Cursor::new(start).chain(input));
        if is_npy {
            npy::Reader::of_stream(input, columns).map(Format::Npy)
        } else {
            csv::Reader::new(input, columns).map(|reader| Format::Csv(reader.into()))
        }
    }
}

/// Also returns the bytes that it took.
fn starts_as_npy(input: &mut impl Read, name: &Path) -> Parsed<(bool, Vec<u8>)> {
    let mut start = Vec::new();
    input.take(npy::MAGIC.len() as u64).read_to_end(&mut start).map_err(unreadable)?;
    if start != npy::MAGIC && super::extension(name) == "npy" {
        return Err("it does not start as a .npy file does".into());
    }
    Ok((start == npy::MAGIC, start))
}

impl TableReader {
    /// Opens a table and checks its header. The format is known by the content.
    pub fn open(path: impl AsRef<Path>, columns: &'static Columns) -> Result<Self> {
        let path = path.as_ref();
        let open = || {
            let mut file = File::open(path).map_err(unreadable)?;
            if !file.metadata().map_err(unreadable)?.is_file() {
                return Format::of_stream(file, path, columns);
            }
            let is_npy = starts_as_npy(&mut file, path)?.0;
            file.rewind().map_err(unreadable)?;
            if is_npy {
                npy::Reader::of_file(file, columns).map(Format::Npy)
            } else {
                csv::Reader::new(Box::new(file), columns).map(|reader| Format::Csv(reader.into()))
            }
        };
        Self::new(path, open(), columns)
    }

    /// The same for a stream, such as standard input, which errors call `name`.
    ///
    /// An array in Fortran order is first copied to a temporary file, as its first row ends last.
    pub fn from_reader(
        input: impl Read + Send + Sync + 'static,
        name: impl AsRef<Path>,
        columns: &'static Columns,
    ) -> Result<Self> {
        Self::new(name.as_ref(), Format::of_stream(input, name.as_ref(), columns), columns)
    }

    fn new(path: &Path, format: Parsed<Format>, columns: &'static Columns) -> Result<Self> {
        let format = format.map_err(|cause| file_error(path, cause))?;
        Ok(TableReader { path: path.into(), format, columns, piece: 0..0 })
    }

    /// Whether the table has no rows at all.
    pub fn is_empty(&self) -> bool {
        match &self.format {
            Format::Csv(reader) => !reader.has_rows,
            Format::Npy(reader) => reader.row_count == 0,
        }
    }

    /// The number of rows, where the file states it.
    pub fn row_count(&self) -> Option<usize> {
        match &self.format {
            Format::Csv(_) => None,
            Format::Npy(reader) => Some(reader.row_count),
        }
    }

    /// Whether its numbers may be more precise than `f32`, as those of text are.
    pub fn is_f64(&self) -> bool {
        match &self.format {
            Format::Csv(_) => true,
            Format::Npy(reader) => reader.scalar != super::scalar::Scalar::F32,
        }
    }

    /// The file.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The names in the header that mean nothing in this kind of table.
    pub fn unused_columns(&self) -> &[String] {
        match &self.format {
            Format::Csv(reader) => &reader.unused_columns,
            Format::Npy(_) => &[],
        }
    }

    /// Replaces `values` with up to `max_rows` further rows, and returns how many: 0 at the end.
    /// Each row has every column, in the standard order.
    pub fn read<T: Float>(&mut self, max_rows: usize, values: &mut Vec<T>) -> Result<usize> {
        let outcome = match &mut self.format {
            Format::Csv(reader) => reader.body.read(max_rows, values),
            Format::Npy(reader) => reader.read(self.piece.end, max_rows, values),
        };
        outcome.inspect_err(|_| values.clear()).map_err(|cause| file_error(&self.path, cause))?;
        self.piece = self.piece.end..self.piece.end + values.len() / self.columns.len();
        Ok(self.piece.len())
    }

    /// Restates an error about an item of the last piece with its place in the file.
    pub fn locate(&self, error: Error) -> Error {
        let Error::Invalid { kind, index, flaw } = error else { return error };
        let line = match &self.format {
            Format::Csv(reader) => reader.body.line_of(index).map(|line| format!(" (line {line})")),
            Format::Npy(_) => None,
        };
        file_error(
            &self.path,
            format!("{kind} {}{}: {flaw}", self.piece.start + index, line.unwrap_or_default()),
        )
    }
}
