//! Lines and numbers in text files.

use super::Parsed;
use crate::Flaw;
use glam::DVec3;
use std::borrow::Cow;

/// Follows a byte-order mark. Bytes that are not UTF-8 can only be in names and comments.
pub(super) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// Lines that end in LF, CR LF or CR.
pub(super) fn lines(text: &str) -> impl Iterator<Item = &str> + Clone {
    text.split_terminator('\n').flat_map(|line| line.trim_end_matches('\r').split('\r'))
}

/// Lines that hold more than a `#` comment, without it, and their numbers from 1.
pub(super) fn statements(text: &str) -> impl Iterator<Item = (usize, &str)> + Clone {
    let bare =
        lines(text).map(|line| line.split_once('#').map_or(line, |(before, _)| before).trim());
    (1..).zip(bare).filter(|(_, line)| !line.is_empty())
}

pub(super) fn at_line(line: usize) -> impl Fn(String) -> String {
    move |cause| format!("line {line}: {cause}")
}

/// A piece of a file, short and escaped, for a message.
pub(super) fn quoted(text: &str) -> String {
    let shown = &text[..text.floor_char_boundary(100)];
    format!("{shown:?}{}", if shown.len() < text.len() { "…" } else { "" })
}

pub(super) fn number(word: &str) -> Parsed<f64> {
    fast_float2::parse(word).map_err(|_| format!("{} is not a number", quoted(word)))
}

pub(super) fn count(word: Option<&str>, what: &str) -> Parsed<usize> {
    let word = word.ok_or_else(|| format!("the {what} is missing"))?;
    word.parse().map_err(|_| format!("the {what} {} is not a whole number from 0", quoted(word)))
}

/// The next three words.
pub(super) fn point<'a>(words: &mut impl Iterator<Item = &'a str>) -> Parsed<DVec3> {
    let mut next = || number(words.next().ok_or("a vertex needs three coordinates")?);
    finite(DVec3::new(next()?, next()?, next()?))
}

/// A mesh checks this too, but cannot name the line.
#[inline]
pub(super) fn finite(position: DVec3) -> Parsed<DVec3> {
    Flaw::in_coordinates("position", position).map_or(Ok(position), |flaw| Err(flaw.to_string()))
}
