//! The rows of a text table. Each block of lines is cut into parts, which threads parse.

use super::dialect::{Numbers, cells, filled_cells};
use super::lines::{self, Lines, MAX_LINE};
use crate::io::Parsed;
use crate::io::table::{Columns, Float};
use crate::io::text::at_line;
use crate::number::dispatch;
use fearless_simd::{Level, Simd};
use rayon::prelude::*;
use std::ops::Range;

/// Bytes that one task parses, and then the rest of a line.
const PART_BYTES: usize = 1 << 15;

/// How a line holds a row.
pub(super) struct Layout {
    pub columns: &'static Columns,
    pub separator: u8,
    /// For each column of the file, the field that it holds.
    pub fields: Vec<Option<usize>>,
}

/// The rows of some lines, up to the first error.
#[derive(Default)]
struct Part {
    values: Vec<f64>,
    /// The line of each row, counted from `first_line`.
    row_lines: Vec<usize>,
    first_line: usize,
    /// Those before the error, if there is one.
    line_count: usize,
    error: Option<String>,
    numbers: Numbers,
    /// Rows that have been handed out.
    taken: usize,
}

pub(in crate::io::table) struct Body {
    lines: Lines,
    layout: Layout,
    numbers: Numbers,
    parts: Vec<Part>,
    /// The parts that have not been handed out in full.
    waiting: Range<usize>,
    /// The line of each row in the last piece.
    row_lines: Vec<usize>,
}

impl Body {
    pub(super) fn new(lines: Lines, layout: Layout) -> Self {
        let numbers = Numbers::default();
        Body { lines, layout, numbers, parts: Vec::new(), waiting: 0..0, row_lines: Vec::new() }
    }

    pub fn read<T: Float>(&mut self, max_rows: usize, values: &mut Vec<T>) -> Parsed<()> {
        let width = self.layout.columns.len();
        values.clear();
        self.row_lines.clear();
        while self.has_more()? {
            let wanted = max_rows - self.row_lines.len();
            if wanted == 0 {
                return Ok(());
            }
            let part = &mut self.parts[self.waiting.start];
            let rows = part.taken..part.taken + wanted.min(part.row_lines.len() - part.taken);
            if let Some(cause) = part.error.as_ref().filter(|_| rows.is_empty()) {
                return Err(at_line(part.first_line + part.line_count)(cause.clone()));
            }
            part.taken = rows.end;
            let taken = &part.values[rows.start * width..rows.end * width];
            values.extend(taken.iter().map(|&value| T::nearest(value)));
            self.row_lines.extend(part.row_lines[rows].iter().map(|line| part.first_line + line));
        }
        self.numbers.check_commas(self.layout.separator)
    }

    pub fn line_of(&self, row: usize) -> Option<usize> {
        self.row_lines.get(row).copied()
    }

    /// Moves on until the first waiting part has a row or an error to give.
    fn has_more(&mut self) -> Parsed<bool> {
        loop {
            match self.parts[self.waiting.clone()].first() {
                Some(part) if part.taken < part.row_lines.len() || part.error.is_some() => {
                    return Ok(true);
                }
                Some(_) => self.waiting.start += 1,
                None if self.lines.block()?.is_empty() => return Ok(false),
                None => self.parse_block()?,
            }
        }
    }

    fn parse_block(&mut self) -> Parsed<()> {
        let first_line = self.lines.number;
        let texts = cut(self.lines.block()?);
        self.parts.resize_with(self.parts.len().max(texts.len()), Part::default);
        (self.parts.par_iter_mut().zip(&texts))
            .for_each(|(part, text)| part.parse(text, &self.layout, self.numbers.clone()));

        let mut line_count = 0;
        self.waiting = 0..0;
        for (part, text) in self.parts.iter_mut().zip(texts) {
            // Where points first meet commas depends on all that comes before.
            if self.numbers.followed_by(&part.numbers).are_mixed() {
                part.parse(text, &self.layout, self.numbers.clone());
            }
            self.numbers = self.numbers.followed_by(&part.numbers);
            part.first_line = first_line + line_count;
            line_count += part.line_count;
            self.waiting.end += 1;
            if part.error.is_some() {
                break;
            }
        }
        self.lines.pass_block(line_count);
        Ok(())
    }
}

fn cut(mut block: &[u8]) -> Vec<&[u8]> {
    let next = || {
        let mut rest = block.get(PART_BYTES..).unwrap_or_default();
        lines::take_line(&mut rest);
        block.split_off(..block.len() - rest.len()).filter(|part| !part.is_empty())
    };
    std::iter::from_fn(next).collect()
}

impl Part {
    fn parse(&mut self, text: &[u8], layout: &Layout, numbers: Numbers) {
        dispatch!(Level::new(), simd => self.parse_with(simd, text, layout, numbers))
    }

    #[inline(always)]
    fn parse_with(
        &mut self,
        simd: impl Simd,
        mut text: &[u8],
        layout: &Layout,
        mut numbers: Numbers,
    ) {
        // Neighbouring parts share cache lines, so these grow apart from them.
        let (mut values, mut row_lines) =
            (std::mem::take(&mut self.values), std::mem::take(&mut self.row_lines));
        values.clear();
        row_lines.clear();
        let (blank, mut line_count, mut error) = (layout.columns.blank_row(), 0, None);
        while !text.is_empty() {
            let start = row_lines.len() * blank.len();
            if values.len() == start {
                values.extend_from_slice(&blank);
            }
            let row = &mut values[start..];
            let is_row = match layout.read_plain_row(simd, text, &mut numbers, row) {
                Some(rest) => {
                    text = rest;
                    Ok(true)
                }
                None => layout.read_line(lines::take_line(&mut text), &mut numbers, row),
            };
            match is_row {
                Ok(true) => row_lines.push(line_count),
                Ok(false) => {}
                Err(cause) => {
                    error = Some(cause);
                    break;
                }
            }
            line_count += 1;
        }
        *self = Part { values, row_lines, first_line: 0, line_count, error, numbers, taken: 0 };
    }
}

impl Layout {
    /// Says whether it is a row.
    fn read_line(&self, line: &[u8], numbers: &mut Numbers, row: &mut [f64]) -> Parsed<bool> {
        match lines::content(line)? {
            Some(line) if !lines::is_comment(&line, self.columns) => {
                self.read_row(&line, numbers, row).map(|()| true)
            }
            _ => Ok(false),
        }
    }

    /// A row as programs write it, of bare numbers alone, needs no search for its cells or its end.
    /// Returns the text after it.
    #[inline(always)]
    fn read_plain_row<'a>(
        &self,
        simd: impl Simd,
        text: &'a [u8],
        numbers: &mut Numbers,
        row: &mut [f64],
    ) -> Option<&'a [u8]> {
        let mut rest = text;
        for (column, field) in self.fields.iter().enumerate() {
            if column > 0 {
                rest = rest.strip_prefix(&[self.separator])?;
            }
            let value = numbers.take(simd, &mut rest, field.is_some())?;
            field.inspect(|&field| row[field] = value);
        }
        lines::after_break(rest).filter(|_| text.len() - rest.len() <= MAX_LINE)
    }

    fn read_row(&self, line: &str, numbers: &mut Numbers, row: &mut [f64]) -> Parsed<()> {
        let wrong_width = || {
            let found = filled_cells(line, self.separator).len();
            format!("it has {found} columns, and the table has {}", self.fields.len())
        };
        let mut cells = cells(line, self.separator);
        for field in &self.fields {
            let cell = cells.next().ok_or_else(wrong_width)?;
            if let Some(field) = *field {
                row[field] = numbers
                    .read(cell)
                    .map_err(|cause| format!("column {}: {cause}", self.columns.name(field)))?;
            }
        }
        if cells.all(str::is_empty) { Ok(()) } else { Err(wrong_width()) }
    }
}
