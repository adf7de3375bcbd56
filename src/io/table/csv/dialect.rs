//! How a text table parts its cells and writes its numbers.

use super::decimal;
use crate::io::Parsed;
use crate::io::text::{self, quoted};
use fearless_simd::Simd;

/// In order of preference. A space stands for any run of white space.
pub(super) const SEPARATORS: [u8; 5] = *b"\t;,| ";

/// The cells of a line, trimmed and unquoted. A separator in quotes is text.
pub(super) fn cells(line: &str, separator: u8) -> impl Iterator<Item = &str> {
    let mut in_quotes = false;
    let pieces = line.split(move |letter: char| {
        in_quotes ^= letter == '"';
        !in_quotes
            && if separator == b' ' {
                letter.is_whitespace()
            } else {
                letter == char::from(separator)
            }
    });
    pieces
        .filter(move |piece| separator != b' ' || !piece.is_empty())
        .map(|piece| piece.trim().trim_matches('"').trim())
}

/// The cells up to the last one that is not empty.
pub(super) fn filled_cells(line: &str, separator: u8) -> Vec<&str> {
    let mut cells: Vec<_> = cells(line, separator).collect();
    cells.truncate(cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1));
    cells
}

/// Whether a line has no content. A spreadsheet saves an empty row as its separators.
pub(super) fn is_blank(line: &str) -> bool {
    line.chars().all(|letter| letter.is_whitespace() || ",;|\"\u{1a}".contains(letter))
}

/// How many of a line's cells are numbers, and how many are not.
pub(super) fn census(line: &str, separator: u8) -> (usize, usize) {
    let cells = filled_cells(line, separator);
    let numbers = cells.iter().filter(|cell| text::number(&cell.replace(',', ".")).is_ok()).count();
    (numbers, cells.len() - numbers)
}

/// The separator that makes the most numbers of a line, and the fewest other cells.
pub(super) fn separator_of(line: &str) -> u8 {
    let rank = |separator: &u8| {
        let (numbers, others) = census(line, *separator);
        (std::cmp::Reverse(numbers), others)
    };
    SEPARATORS.into_iter().min_by_key(rank).unwrap_or(b',')
}

/// Reads numbers with a decimal point or a decimal comma, as long as the table keeps to one.
#[derive(Clone, Default)]
pub(super) struct Numbers {
    has_points: bool,
    /// The first number with a comma.
    with_comma: Option<String>,
    /// Whether some comma cannot be one that groups thousands.
    comma_is_decimal: bool,
}

impl Numbers {
    #[inline]
    pub fn read(&mut self, cell: &str) -> Parsed<f64> {
        let value = match fast_float2::parse(cell) {
            Ok(value) => {
                self.has_points = self.has_points || cell.contains('.');
                value
            }
            Err(_) => self.read_with_comma(cell)?,
        };
        if self.are_mixed() {
            return Err(format!(
                "at {}, the table has both points and commas in its numbers",
                quoted(cell)
            ));
        }
        Ok(value)
    }

    /// Takes a number off the start of a line, in a table that has had no decimal comma.
    #[inline(always)]
    pub fn take(&mut self, simd: impl Simd, line: &mut &[u8], is_used: bool) -> Option<f64> {
        let (value, length) = decimal::leading(simd, line).filter(|_| self.with_comma.is_none())?;
        let number = line.split_off(..length)?;
        if !self.has_points {
            self.has_points = is_used && number.contains(&b'.');
        }
        Some(value)
    }

    pub fn are_mixed(&self) -> bool {
        self.has_points && self.with_comma.is_some()
    }

    /// What is known after a later stretch of the table too.
    pub fn followed_by(&self, later: &Numbers) -> Numbers {
        Numbers {
            has_points: self.has_points || later.has_points,
            with_comma: self.with_comma.as_ref().or(later.with_comma.as_ref()).cloned(),
            comma_is_decimal: self.comma_is_decimal || later.comma_is_decimal,
        }
    }

    fn read_with_comma(&mut self, cell: &str) -> Parsed<f64> {
        if cell.is_empty() {
            return Err("the cell is empty".into());
        }
        let value = text::number(&cell.replacen(',', ".", 1)).or_else(|_| text::number(cell))?;
        let (whole, fraction) =
            cell.trim_start_matches(['-', '+']).split_once(',').unwrap_or_default();
        let may_group =
            (1..=3).contains(&whole.len()) && !whole.starts_with('0') && fraction.len() == 3;
        self.with_comma.get_or_insert_with(|| quoted(cell));
        self.comma_is_decimal |= !may_group;
        Ok(value)
    }

    /// Where semicolons part the cells, a comma is the decimal mark.
    pub fn check_commas(&self, separator: u8) -> Parsed<()> {
        match &self.with_comma {
            Some(cell) if !self.comma_is_decimal && separator != b';' => Err(format!(
                "the commas in numbers such as {cell} may mark decimals or thousands; use points"
            )),
            _ => Ok(()),
        }
    }
}
