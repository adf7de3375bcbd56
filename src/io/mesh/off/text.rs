use super::Body;
use crate::io::{Parsed, text};
use std::iter::Peekable;
use std::str::SplitAsciiWhitespace;

pub(super) struct Words<'a, S> {
    statements: S,
    line: usize,
    words: Peekable<SplitAsciiWhitespace<'a>>,
    /// Whether each vertex and face has one line, where more may follow than the keyword says. The
    /// format also allows line breaks anywhere but in a face's colour.
    by_line: bool,
}

impl<'a, S: Iterator<Item = (usize, &'a str)>> Words<'a, S> {
    pub fn new(statements: S, by_line: bool) -> Self {
        Words { statements, line: 1, words: "".split_ascii_whitespace().peekable(), by_line }
    }

    fn word(&mut self) -> Option<&'a str> {
        if !self.by_line {
            self.advance();
        }
        self.words.next()
    }

    fn end_line(&mut self) {
        self.words = "".split_ascii_whitespace().peekable();
    }
}

impl<'a, S: Iterator<Item = (usize, &'a str)>> Body for Words<'a, S> {
    fn count(&mut self, what: &str) -> Parsed<usize> {
        text::count(self.word(), what)
    }

    fn coordinate(&mut self) -> Parsed<f64> {
        text::number(self.word().ok_or("the vertex has too few coordinates")?)
    }

    fn end_header(&mut self) -> Parsed<()> {
        if self.by_line {
            self.end_line();
            return Ok(());
        }
        self.count("number of edges").map(drop)
    }

    fn end_vertex(&mut self, extras: usize) -> Parsed<()> {
        if self.by_line {
            self.end_line();
            return Ok(());
        }
        (0..extras).try_for_each(|_| self.coordinate().map(drop))
    }

    /// Otherwise a lost coordinate would shift all that follows, unnoticed.
    fn is_at_faces(&mut self) -> bool {
        self.words.peek().is_none()
    }

    fn end_face(&mut self) -> Parsed<()> {
        self.end_line();
        Ok(())
    }

    fn advance(&mut self) -> bool {
        while self.words.peek().is_none() {
            let Some((line, statement)) = self.statements.next() else { return false };
            (self.line, self.words) = (line, statement.split_ascii_whitespace().peekable());
        }
        true
    }

    fn place(&self) -> String {
        format!("line {}", self.line)
    }
}
