//! NumPy's `.npy` format.

use super::{Columns, Float, Stream, unreadable};
use crate::io::Parsed;
use crate::io::scalar::Scalar;
use crate::io::text::quoted;
use rayon::prelude::*;
use std::cmp::Ordering;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};

pub(super) const MAGIC: &[u8] = b"\x93NUMPY";
/// NumPy itself refuses headers of over 10,000 bytes.
const MAX_HEADER: u64 = 1 << 16;
/// Rows that one task converts.
const TASK_ROWS: usize = 1 << 13;

#[derive(serde::Deserialize)]
struct Header {
    descr: serde_json::Value,
    fortran_order: bool,
    shape: Vec<usize>,
}

enum Data {
    ByRow(Stream),
    /// With the place in the file where it starts.
    ByColumn(File, u64),
}

pub(super) struct Reader {
    data: Data,
    columns: &'static Columns,
    pub row_count: usize,
    width: usize,
    pub scalar: Scalar,
    big_endian: bool,
    bytes: Vec<u8>,
}

impl Reader {
    pub fn of_file(mut file: File, columns: &'static Columns) -> Parsed<Self> {
        let (header, start) = read_header(&mut file)?;
        let length = file.metadata().map_err(unreadable)?.len().saturating_sub(start);
        let data = if header.fortran_order {
            Data::ByColumn(file, start)
        } else {
            Data::ByRow(Box::new(file))
        };
        let reader = Self::new(&header, data, columns)?;
        reader.check_length(length)?;
        Ok(reader)
    }

    pub fn of_stream(mut input: Stream, columns: &'static Columns) -> Parsed<Self> {
        let header = read_header(&mut input)?.0;
        let mut reader = Self::new(&header, Data::ByRow(input), columns)?;
        // One more row shows whether the stream goes on.
        let most = (reader.row_count as u64).saturating_add(1).saturating_mul(reader.row_bytes());
        if let (true, Data::ByRow(input)) = (header.fortran_order, &mut reader.data) {
            let (length, file) = tempfile::tempfile()
                .and_then(|mut file| Ok((io::copy(&mut input.take(most), &mut file)?, file)))
                .map_err(|error| format!("cannot copy its columns to a temporary file: {error}"))?;
            reader.check_length(length)?;
            reader.data = Data::ByColumn(file, 0);
        }
        Ok(reader)
    }

    fn new(header: &Header, data: Data, columns: &'static Columns) -> Parsed<Self> {
        let descr = header
            .descr
            .as_str()
            .ok_or("it is a structured array, where a 2-D array of numbers is needed")?;
        let [row_count, width] = header.shape[..] else {
            return Err(format!(
                "its shape is {:?}, where a 2-D array with {columns} columns is needed",
                header.shape
            ));
        };
        columns.by_position(width)?;
        let scalar = match descr.get(1..).unwrap_or_default() {
            "f4" => Scalar::F32,
            "f8" => Scalar::F64,
            "i1" => Scalar::I8,
            "u1" => Scalar::U8,
            "i2" => Scalar::I16,
            "u2" => Scalar::U16,
            "i4" => Scalar::I32,
            "u4" => Scalar::U32,
            "i8" => Scalar::I64,
            "u8" => Scalar::U64,
            _ => {
                return Err(format!(
                    "its type is {}, where float32, float64 or integers are needed",
                    quoted(descr)
                ));
            }
        };
        let big_endian = descr.starts_with('>');
        Ok(Reader { data, columns, row_count, width, scalar, big_endian, bytes: Vec::new() })
    }

    fn row_bytes(&self) -> u64 {
        (self.width * self.scalar.size()) as u64
    }

    /// Compares the header with the bytes of data that there are.
    fn check_length(&self, length: u64) -> Parsed<()> {
        let (rows, row_count) = (length / self.row_bytes(), self.row_count);
        match rows.cmp(&(row_count as u64)) {
            Ordering::Less => Err(format!("the file ends in row {rows} of {row_count}")),
            Ordering::Equal => Ok(()),
            Ordering::Greater => Err(format!(
                "the file goes on after its {row_count} rows, as if several arrays were saved to it"
            )),
        }
    }

    pub fn read<T: Float>(
        &mut self,
        first_row: usize,
        max_rows: usize,
        values: &mut Vec<T>,
    ) -> Parsed<()> {
        let (size, width) = (self.scalar.size(), self.width);
        let rows = max_rows.min(self.row_count - first_row);
        self.fetch(first_row, rows).map_err(unreadable)?;
        let fetched = self.bytes.len() as u64;
        if fetched / self.row_bytes() < rows as u64 || first_row + rows == self.row_count {
            self.check_length(first_row as u64 * self.row_bytes() + fetched)?;
        }

        let blank: Vec<T> = self.columns.blank_row().into_iter().map(T::nearest).collect();
        values.resize(rows * blank.len(), T::zeroed());
        let (row_step, column_step) = if let Data::ByColumn(..) = self.data {
            (size, rows * size)
        } else {
            (width * size, size)
        };
        let (bytes, scalar, big_endian) = (&self.bytes[..], self.scalar, self.big_endian);
        let convert = |(task, rows): (usize, &mut [T])| {
            let (bytes, steps) = (&bytes[task * TASK_ROWS * row_step..], [row_step, column_step]);
            match (scalar, big_endian) {
                (Scalar::F32, false) => fill(rows, &blank, width, steps, bytes, Scalar::F32, false),
                (Scalar::F64, false) => fill(rows, &blank, width, steps, bytes, Scalar::F64, false),
                _ => fill(rows, &blank, width, steps, bytes, scalar, big_endian),
            }
        };
        values.par_chunks_mut(TASK_ROWS * blank.len()).enumerate().for_each(convert);
        Ok(())
    }

    fn fetch(&mut self, first_row: usize, rows: usize) -> io::Result<()> {
        let (size, row_bytes) = (self.scalar.size() as u64, self.row_bytes());
        self.bytes.clear();
        match &mut self.data {
            Data::ByRow(input) => {
                // At the end, one more row shows whether a stream goes on.
                let more = u64::from(first_row + rows == self.row_count);
                let length = (rows as u64).saturating_add(more).saturating_mul(row_bytes);
                input.take(length).read_to_end(&mut self.bytes)?;
            }
            Data::ByColumn(file, start) => {
                for column in 0..self.width {
                    let first = (column * self.row_count + first_row) as u64;
                    file.seek(SeekFrom::Start(*start + first * size))?;
                    file.take(rows as u64 * size).read_to_end(&mut self.bytes)?;
                }
            }
        }
        Ok(())
    }
}

/// Reads the first `width` values of each row, whose places are these steps apart from row to row and within one.
#[inline(always)]
fn fill<T: Float>(
    rows: &mut [T],
    blank: &[T],
    width: usize,
    steps: [usize; 2],
    bytes: &[u8],
    scalar: Scalar,
    big_endian: bool,
) {
    let size = scalar.size();
    // The usual layouts have loops of their own, which become vector instructions.
    match (steps == [width * size, size], &blank[width..]) {
        (true, []) => read_packed(rows, bytes, scalar, big_endian),
        (true, &[t_min, t_max]) if width == 6 => {
            let rays = rows.as_chunks_mut::<8>().0.iter_mut();
            for (ray, bytes) in rays.zip(bytes.chunks_exact(6 * size)) {
                read_packed(&mut ray[..6], bytes, scalar, big_endian);
                [ray[6], ray[7]] = [t_min, t_max];
            }
        }
        _ => {
            for (index, row) in rows.chunks_exact_mut(blank.len()).enumerate() {
                for (column, (value, blank)) in row.iter_mut().zip(blank).enumerate() {
                    let at = index * steps[0] + column * steps[1];
                    let stored =
                        if column < width { scalar.read(&bytes[at..], big_endian) } else { None };
                    *value = stored.map_or(*blank, T::nearest);
                }
            }
        }
    }
}

#[inline(always)]
fn read_packed<T: Float>(values: &mut [T], bytes: &[u8], scalar: Scalar, big_endian: bool) {
    for (value, bytes) in values.iter_mut().zip(bytes.chunks_exact(scalar.size())) {
        *value = T::nearest(scalar.read(bytes, big_endian).unwrap_or_default());
    }
}

/// Also returns where the data starts.
fn read_header(input: &mut impl Read) -> Parsed<(Header, u64)> {
    let mut read =
        |bytes: &mut [u8]| input.read_exact(bytes).map_err(|_| "the file ends in its header");
    let (mut start, mut length) = ([0; 8], [0; 8]);
    read(&mut start)?;
    let length_bytes = if start[MAGIC.len()] == 1 { 2 } else { 4 };
    read(&mut length[..length_bytes])?;
    let length = u64::from_le_bytes(length);
    if length > MAX_HEADER {
        return Err(format!(
            "its header of {length} bytes is longer than the limit of {MAX_HEADER}"
        ));
    }
    let mut python = vec![0; length as usize];
    read(&mut python)?;

    // The header is a Python literal that differs from JSON only in these spellings.
    let spellings = [
        (" ", ""),
        ("'", "\""),
        ("(", "["),
        (")", "]"),
        // Python 2 marked long integers.
        ("L,", ","),
        ("L]", "]"),
        (",]", "]"),
        (",}", "}"),
        ("True", "true"),
        ("False", "false"),
    ];
    let json =
        spellings.iter().fold(String::from_utf8_lossy(&python).into_owned(), |text, (from, to)| {
            text.replace(from, to)
        });
    let header = serde_json::from_str(&json).map_err(|_| "its header is malformed")?;
    Ok((header, (start.len() + length_bytes) as u64 + length))
}

/// The header of a list of records. Its length does not depend on `row_count`, so that it can be
/// written again once that is known.
pub(super) fn header(
    fields: impl Iterator<Item = (&'static str, &'static str)>,
    row_count: usize,
) -> Vec<u8> {
    let descr: Vec<_> = fields.map(|(name, descr)| format!("('{name}', '{descr}')")).collect();
    array_header(&format!("[{}]", descr.join(", ")), &format!("{row_count},"))
}

/// For a type and a shape as Python writes them. It has room for the longest shape.
pub(crate) fn array_header(descr: &str, shape: &str) -> Vec<u8> {
    let start = format!("{{'descr': {descr}, 'fortran_order': False, 'shape': (");
    let length = (MAGIC.len() + 4 + start.len() + 32).next_multiple_of(64) - MAGIC.len() - 4;
    let text = format!("{:1$}\n", format!("{start}{shape}), }}"), length - 1);
    [MAGIC, &[1, 0], &(length as u16).to_le_bytes(), text.as_bytes()].concat()
}
