//! The lines of a text table, one block in memory at a time.

use super::dialect;
use crate::io::table::{Columns, Stream};
use crate::io::text::at_line;
use crate::io::{Parsed, unreadable};
use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};
use std::borrow::Cow;
use std::io::Read;
use std::ops::Range;

/// In bytes.
pub(super) const MAX_LINE: usize = 1 << 20;
/// Bytes that are asked for at a time. A pipe gives what it has.
const BLOCK: usize = 1 << 20;

pub(super) struct Lines {
    input: DecodeReaderBytes<Stream, Vec<u8>>,
    buffer: Vec<u8>,
    /// The whole lines in the buffer that have not been passed. Part of another may follow.
    whole: Range<usize>,
    filled: usize,
    has_ended: bool,
    /// The number of the first line that has not been passed.
    pub number: usize,
}

impl Lines {
    pub fn new(input: Stream) -> Self {
        Lines {
            input: DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input),
            buffer: vec![0; MAX_LINE + BLOCK],
            whole: 0..0,
            filled: 0,
            has_ended: false,
            number: 1,
        }
    }

    /// One or more whole lines, or none at the end.
    pub fn block(&mut self) -> Parsed<&[u8]> {
        while self.whole.is_empty() && !self.has_ended {
            self.refill().map_err(at_line(self.number))?;
        }
        Ok(&self.buffer[self.whole.clone()])
    }

    /// Passes the whole block, which has this many lines.
    pub fn pass_block(&mut self, line_count: usize) {
        self.whole.start = self.whole.end;
        self.number += line_count;
    }

    /// Passes blank lines, and gives the content of the next, which it stops at.
    pub fn peek(&mut self) -> Parsed<Option<String>> {
        loop {
            let at_line = at_line(self.number);
            let mut block @ [_, ..] = self.block()? else { return Ok(None) };
            match content(take_line(&mut block)).map_err(at_line)? {
                Some(text) => return Ok(Some(text.into_owned())),
                None => self.pass_line(),
            }
        }
    }

    pub fn pass_line(&mut self) {
        let mut rest = &self.buffer[self.whole.clone()];
        take_line(&mut rest);
        self.whole.start = self.whole.end - rest.len();
        self.number += 1;
    }

    fn refill(&mut self) -> Parsed<()> {
        let after_cr = self.buffer[..self.whole.end].ends_with(b"\r");
        if self.whole.end > 0 {
            self.buffer.copy_within(self.whole.end..self.filled, 0);
            (self.filled, self.whole) = (self.filled - self.whole.end, 0..0);
        }
        let kept = self.filled;
        check_length(kept)?;
        self.filled += self.input.read(&mut self.buffer[kept..][..BLOCK]).map_err(unreadable)?;
        self.has_ended = self.filled == kept;
        let last_break = memchr::memrchr2(b'\n', b'\r', &self.buffer[kept..self.filled]);
        let end = if self.has_ended { kept } else { last_break.map_or(0, |at| kept + at + 1) };
        // A tool may add a byte-order mark to a file that has one, and a read may end within CR LF.
        let extra = if self.number == 1 {
            "\u{feff}"
        } else if after_cr {
            "\n"
        } else {
            ""
        };
        let start = if self.buffer[..end].starts_with(extra.as_bytes()) { extra.len() } else { 0 };
        self.whole = start..end;
        Ok(())
    }
}

/// Takes a line off the start of `text`. It ends in LF, CR LF or CR, which is left out.
pub(super) fn take_line<'a>(text: &mut &'a [u8]) -> &'a [u8] {
    let (line, rest) = text.split_at(memchr::memchr2(b'\n', b'\r', text).unwrap_or(text.len()));
    *text = after_break(rest).unwrap_or_default();
    line
}

/// What follows the end of a line, if `text` starts at one.
#[inline]
pub(super) fn after_break(text: &[u8]) -> Option<&[u8]> {
    match text {
        [b'\r', b'\n', rest @ ..] | [b'\n' | b'\r', rest @ ..] | rest @ [] => Some(rest),
        _ => None,
    }
}

/// A line without its remark, unless it is blank.
pub(super) fn content(line: &[u8]) -> Parsed<Option<Cow<'_, str>>> {
    let mut text = str::from_utf8(line).map_or_else(|_| String::from_utf8_lossy(line), Cow::from);
    check_length(text.len())?;
    // A line that is all comment is kept, as it may be the header.
    if text.contains('#')
        && let Some(remark) = text.find(" # ")
        && !text[..remark].trim().is_empty()
        && !text.contains('"')
    {
        text.to_mut().truncate(remark);
    }
    Ok(Some(text).filter(|text| !dialect::is_blank(text)))
}

/// A row may start with `#` too: with an id such as #1, or a spreadsheet's #N/A or ####. One that
/// has been commented out is still a comment.
pub(super) fn is_comment(line: &str, columns: &Columns) -> bool {
    let Some(rest) = line.trim_start().strip_prefix('#') else { return false };
    if rest.starts_with(char::is_whitespace) {
        return true;
    }
    let (numbers, others) = dialect::census(rest, dialect::separator_of(rest));
    let is_commented_out = others == 0 && columns.by_position(numbers).is_ok();
    numbers + 1 < columns.required() || is_commented_out
}

fn check_length(length: usize) -> Parsed<()> {
    if length > MAX_LINE {
        return Err(format!("it is longer than the limit of {MAX_LINE} bytes"));
    }
    Ok(())
}
