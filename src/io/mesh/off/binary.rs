use super::Body;
use crate::io::Parsed;
use crate::io::scalar::{Scalar, is_padding};

pub(super) struct Numbers<'a> {
    bytes: &'a [u8],
    at: usize,
    /// Geomview's form is big-endian, and each face counts its colour's components. OpenMesh and PMP
    /// write little-endian faces without that count.
    is_standard: bool,
}

impl<'a> Numbers<'a> {
    pub fn new(bytes: &'a [u8], header_lines: usize, is_standard: bool) -> Self {
        let lines = bytes.split_inclusive(|&byte| byte == b'\n');
        Numbers { bytes, at: lines.take(header_lines).map(<[u8]>::len).sum(), is_standard }
    }

    fn next(&mut self, scalar: Scalar) -> Parsed<f64> {
        let value = scalar.read(&self.bytes[self.at..], self.is_standard);
        let value = value.ok_or("the file ends here")?;
        self.at += scalar.size();
        Ok(value)
    }

    fn skip(&mut self, count: usize) -> Parsed<()> {
        (0..count).try_for_each(|_| self.next(Scalar::U32).map(drop))
    }
}

impl Body for Numbers<'_> {
    fn count(&mut self, _: &str) -> Parsed<usize> {
        Ok(self.next(Scalar::U32)? as usize)
    }

    fn coordinate(&mut self) -> Parsed<f64> {
        self.next(Scalar::F32)
    }

    fn end_header(&mut self) -> Parsed<()> {
        self.skip(1)
    }

    fn end_vertex(&mut self, extras: usize) -> Parsed<()> {
        self.skip(extras)
    }

    fn end_face(&mut self) -> Parsed<()> {
        let components = if self.is_standard { self.next(Scalar::U32)? } else { 0.0 };
        self.skip(components as usize)
    }

    fn advance(&mut self) -> bool {
        self.at < self.bytes.len()
    }

    fn goes_on(&mut self) -> bool {
        !is_padding(&self.bytes[self.at..])
    }

    fn place(&self) -> String {
        format!("byte {}", self.at)
    }
}
