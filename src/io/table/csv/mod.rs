//! Text tables.

mod body;
mod decimal;
mod dialect;
mod head;
mod lines;

use super::{Columns, Stream};
use crate::io::Parsed;
use body::Body;
use head::Head;
use lines::Lines;

pub(super) struct Reader {
    pub has_rows: bool,
    pub unused_columns: Vec<String>,
    pub body: Body,
}

impl Reader {
    pub fn new(input: Stream, columns: &'static Columns) -> Parsed<Self> {
        let mut lines = Lines::new(input);
        let Head { layout, has_rows, unused_columns } = Head::read(&mut lines, columns)?;
        Ok(Reader { has_rows, unused_columns, body: Body::new(lines, layout) })
    }
}
