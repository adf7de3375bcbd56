//! A whole file in memory.

use memmap2::MmapMut;
use std::fs::{self, File};
use std::io::{self, Read};
use std::ops::Deref;
use std::path::Path;

const HUGE_PAGE: usize = 2 << 20;

pub(super) fn read(path: &Path) -> io::Result<Box<dyn Deref<Target = [u8]>>> {
    Ok(match read_large(path) {
        Some(map) => Box::new(map),
        None => Box::new(fs::read(path)?),
    })
}

/// Faults on small pages would take longer than the reading does.
fn read_large(path: &Path) -> Option<MmapMut> {
    let length = fs::metadata(path).ok().filter(fs::Metadata::is_file)?.len();
    let length = usize::try_from(length).ok().filter(|&length| length >= HUGE_PAGE)?;
    let (mut file, mut map) = (File::open(path).ok()?, MmapMut::map_anon(length).ok()?);
    // This is only advice, and ordinary pages serve where it is refused.
    #[cfg(target_os = "linux")]
    map.advise(memmap2::Advice::HugePage).ok();
    file.read_exact(&mut map).ok()?;
    Some(map)
}
