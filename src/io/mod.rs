//! Mesh and table files.
//!
//! ```
//! # let folder = tempfile::tempdir().unwrap();
//! let path = folder.path().join("floor.obj");
//! std::fs::write(&path, "v 0 0 0\nv 4 0 0\nv 4 4 0\nv 0 4 0\nf 1 2 3 4\n").unwrap();
//! let scene = secant::Scene::new(secant::io::read_objects(&path)?)?;
//! assert_eq!(scene.primitive_count(), 2);
//! # Ok::<(), secant::Error>(())
//! ```

mod array;
mod flusher;
mod mesh;
mod output;
mod scalar;
mod table;
mod text;

pub use array::GridWriter;
pub use mesh::read_objects;
pub use output::OutputFile;
pub use table::{
    Cell, Columns, Float, InTable, PIECE_ROWS, Row, ShapeReader, TableReader, TableWriter,
};

use crate::error::Error;
use std::path::Path;

/// A parser's result. The error names the place and the cause, and the caller adds the file.
type Parsed<T> = Result<T, String>;

fn file_error(path: &Path, cause: impl ToString) -> Error {
    Error::File { path: path.to_owned(), cause: cause.to_string() }
}

fn unreadable(error: std::io::Error) -> String {
    format!("cannot read: {error}")
}

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}
