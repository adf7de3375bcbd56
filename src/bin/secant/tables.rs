//! What the commands that turn tables into a table share.

use crate::run::path_ending_in;
use secant::io::{Columns, InTable, Row, ShapeReader, TableReader, TableWriter};
use std::io::stdin;
use std::path::{Path, PathBuf};

/// What messages call the table `-`.
const STDIN: &str = "standard input";

#[derive(clap::Args)]
pub struct Output {
    /// A .csv or .npy file [default: CSV on standard output]
    #[arg(short, long, value_name = "FILE", value_parser = path_ending_in(&["csv", "npy"]))]
    output: Option<PathBuf>,
}

impl Output {
    pub fn path(&self) -> Option<&PathBuf> {
        self.output.as_ref()
    }

    pub fn create<R: Row>(&self) -> secant::Result<TableWriter<R>> {
        self.output.as_ref().map_or_else(|| Ok(TableWriter::stdout()), TableWriter::create)
    }
}

/// Completes a table, unless a signal has come. Ctrl-C also ends the program that feeds ours, and
/// what has come from that must not pass for a whole table.
pub fn finish<R: Row>(table: TableWriter<R>) -> secant::Result<()> {
    crate::signals::obey();
    table.finish()
}

pub fn is_stdin(path: &Path) -> bool {
    path.as_os_str() == "-"
}

pub fn open(path: &Path, columns: &'static Columns) -> secant::Result<TableReader> {
    let table = if is_stdin(path) {
        TableReader::from_reader(stdin(), STDIN, columns)
    } else {
        TableReader::open(path, columns)
    };
    table.inspect(warn)
}

pub fn open_shapes<T: InTable>(path: &Path) -> secant::Result<ShapeReader<T>> {
    let reader = if is_stdin(path) {
        ShapeReader::from_reader(stdin(), STDIN)
    } else {
        ShapeReader::open(path)
    };
    reader.inspect(|reader| warn(reader.table()))
}

fn warn(table: &TableReader) {
    let (path, unused) = (table.path().display(), table.unused_columns());
    if !unused.is_empty() {
        eprintln!("warning: {path}: these columns are not used: {unused:?}");
    }
    if table.is_empty() {
        eprintln!("warning: {path}: it has no rows");
    }
}
