//! Reads each input as a file with the extension in `FORMAT`. Any result is fine, but not a panic, a
//! hang, or a great deal of memory.
//!
//! ```sh
//! FORMAT=ply cargo fuzz run --dev --sanitizer none read FOLDER_OF_SAMPLES -- -timeout=10
//! ```

#![no_main]

use secant::io::{Columns, TableReader, read_objects};
use std::path::Path;
use std::sync::LazyLock;
use tempfile::NamedTempFile;

static FILE: LazyLock<NamedTempFile> = LazyLock::new(|| {
    let format = std::env::var("FORMAT").expect("FORMAT is an extension, such as obj or csv");
    NamedTempFile::with_suffix(format!(".{format}")).unwrap()
});

fn read_table(path: &Path) -> secant::Result<()> {
    let (mut table, mut values) = (TableReader::open(path, &Columns::RAYS)?, Vec::<f64>::new());
    while table.read(3, &mut values)? > 0 {}
    Ok(())
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let path = FILE.path();
    std::fs::write(path, bytes).unwrap();
    if path.extension().is_some_and(|extension| extension == "csv" || extension == "npy") {
        drop(read_table(path));
    } else {
        drop(read_objects(path));
    }
});
