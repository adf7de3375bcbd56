//! Writes results as CSV, or as a structured `.npy` array.

use super::{Cell, Row, npy};
use crate::error::Result;
use crate::io::{OutputFile, extension, file_error};
use rayon::prelude::*;
use std::io::{self, Seek, Write};
use std::marker::PhantomData;
use std::path::Path;

/// Rows that one task encodes.
const TASK_ROWS: usize = 1 << 13;

/// Writes a table a piece at a time.
///
/// ```
/// # let folder = tempfile::tempdir().unwrap();
/// let path = folder.path().join("hits.csv");
/// let mut table = secant::io::TableWriter::create(&path)?;
/// table.write(&[true, false])?;
/// table.finish()?;
/// assert_eq!(std::fs::read_to_string(&path).unwrap(), "hit\n1\n0\n");
/// # Ok::<(), secant::Error>(())
/// ```
#[derive(Debug)]
pub struct TableWriter<R> {
    /// Without one, the table goes to standard output.
    file: Option<OutputFile>,
    is_npy: bool,
    /// `None` until the header is out, which waits for the first rows: they may never come.
    row_count: Option<usize>,
    pieces: Vec<Vec<u8>>,
    rows: PhantomData<fn(&R)>,
}

impl<R: Row> TableWriter<R> {
    /// Starts a `.csv` or `.npy` file, which replaces `path` only when it is finished.
    pub fn create(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let extension = extension(path);
        if extension != "csv" && extension != "npy" {
            return Err(file_error(path, "a table's name ends in .csv or .npy"));
        }
        let (mut file, is_npy) = (OutputFile::create(path)?, extension == "npy");
        if is_npy {
            // The header is completed last, which a pipe does not allow.
            file.write_with(|file| file.rewind())?;
        }
        Ok(TableWriter { file: Some(file), is_npy, ..Self::stdout() })
    }

    /// Starts CSV on standard output.
    pub fn stdout() -> Self {
        TableWriter {
            file: None,
            is_npy: false,
            row_count: None,
            pieces: Vec::new(),
            rows: PhantomData,
        }
    }

    /// Appends rows.
    pub fn write(&mut self, rows: &[R]) -> Result<()> {
        let header = if self.row_count.is_none() { self.header() } else { Vec::new() };
        *self.row_count.get_or_insert(0) += rows.len();
        self.pieces.resize_with(rows.len().div_ceil(TASK_ROWS), Vec::new);
        self.pieces.par_iter_mut().zip(rows.par_chunks(TASK_ROWS)).for_each(|(piece, rows)| {
            // Neighbouring pieces' lengths share a cache line.
            let mut bytes = std::mem::take(piece);
            if self.is_npy {
                encode_npy(rows, &mut bytes)
            } else {
                encode_csv(rows, &mut bytes)
            }
            *piece = bytes;
        });
        let write_to = |output: &mut dyn Write| {
            [&header].into_iter().chain(&self.pieces).try_for_each(|bytes| output.write_all(bytes))
        };
        match &mut self.file {
            Some(file) => file.stream_with(|file| write_to(file)),
            None => write_to(&mut io::stdout().lock()).map_err(crate::Error::Output),
        }
    }

    /// Completes the table.
    pub fn finish(mut self) -> Result<()> {
        self.write(&[])?;
        let header = self.header();
        let Some(mut file) = self.file else { return Ok(()) };
        if self.is_npy {
            file.write_with(|file| file.rewind().and_then(|()| file.write_all(&header)))?;
        }
        file.finish()
    }

    fn header(&self) -> Vec<u8> {
        let blank = R::default();
        let cells = blank.cells().into_iter();
        if !self.is_npy {
            return (cells.map(|(name, _)| name).collect::<Vec<_>>().join(",") + "\n").into();
        }
        let descr = |cell| match cell {
            Cell::Bool(_) => "|b1",
            Cell::U32(_) => "<u4",
            Cell::U64(_) => "<u8",
            Cell::F32(_) => "<f4",
            Cell::F64(_) => "<f8",
        };
        npy::header(cells.map(|(name, cell)| (name, descr(cell))), self.row_count.unwrap_or(0))
    }
}

fn encode_npy<R: Row>(rows: &[R], bytes: &mut Vec<u8>) {
    let size = |(_, cell)| match cell {
        Cell::Bool(_) => 1,
        Cell::U32(_) | Cell::F32(_) => 4,
        Cell::U64(_) | Cell::F64(_) => 8,
    };
    let row_bytes: usize = R::default().cells().into_iter().map(size).sum();
    bytes.resize(rows.len() * row_bytes, 0);
    for (row, mut rest) in rows.iter().zip(bytes.chunks_exact_mut(row_bytes.max(1))) {
        let mut put = |value: &[u8]| {
            rest.split_off_mut(..value.len())
                .expect("all rows have the same kinds of cell")
                .copy_from_slice(value)
        };
        row.cells().into_iter().for_each(
            #[inline(always)]
            |(_, cell)| match cell {
                Cell::Bool(value) => put(&[value.into()]),
                Cell::U32(value) => put(&value.to_le_bytes()),
                Cell::U64(value) => put(&value.to_le_bytes()),
                Cell::F32(value) => put(&value.to_le_bytes()),
                Cell::F64(value) => put(&value.to_le_bytes()),
            },
        );
    }
}

fn encode_csv(rows: &[impl Row], bytes: &mut Vec<u8>) {
    bytes.clear();
    for row in rows {
        row.cells().into_iter().for_each(|(_, cell)| {
            match cell {
                Cell::Bool(value) => bytes.push(b'0' + u8::from(value)),
                Cell::U32(value) => bytes.extend(itoa::Buffer::new().format(value).as_bytes()),
                Cell::U64(value) => bytes.extend(itoa::Buffer::new().format(value).as_bytes()),
                Cell::F32(value) => bytes.extend(zmij::Buffer::new().format(value).as_bytes()),
                Cell::F64(value) => bytes.extend(zmij::Buffer::new().format(value).as_bytes()),
            }
            bytes.push(b',');
        });
        bytes.pop();
        bytes.push(b'\n');
    }
}
