use super::file_error;
use super::flusher::Flusher;
use crate::error::{Error, Result};
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use tempfile::TempPath;

/// The paths of all temporary files, for a process that ends without dropping them.
static UNFINISHED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn unfinished() -> MutexGuard<'static, Vec<PathBuf>> {
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Keeps a path in [`UNFINISHED`].
#[derive(Debug)]
struct Listing(PathBuf);

impl Drop for Listing {
    fn drop(&mut self) {
        unfinished().retain(|path| *path != self.0);
    }
}

/// A file that replaces its path only when it is [finished](Self::finish). If it is dropped before
/// that, whatever was there stays as it was.
#[derive(Debug)]
pub struct OutputFile {
    file: File,
    path: PathBuf,
    /// Where it is written and where it belongs. A device or pipe is written directly.
    pending: Option<(TempPath, Listing, PathBuf)>,
    /// For a file that will replace another.
    flusher: Option<Flusher>,
}

impl OutputFile {
    /// Starts the file, in the folder where it will end up.
    pub fn create(path: impl AsRef<Path>) -> Result<Self> {
        Self::start(path.as_ref()).map_err(|error| unwritable(path.as_ref(), error))
    }

    fn start(path: &Path) -> io::Result<Self> {
        let existing = fs::metadata(path).ok();
        if existing.is_some() {
            // Opening it also refuses a folder, and a file that the user may not write.
            let file = File::options().write(true).open(path)?;
            if !file.metadata()?.is_file() {
                return Ok(OutputFile { file, path: path.into(), pending: None, flusher: None });
            }
        }
        // Write through a symbolic link, not over it.
        let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        let folder = target.parent().unwrap_or(&target);
        let mut unfinished = unfinished();
        let (file, temporary) = tempfile::Builder::new()
            .prefix(".secant")
            .make_in(folder, |path| File::create_new(path))?
            .into_parts();
        unfinished.push(temporary.to_path_buf());
        drop(unfinished);
        let listing = Listing(temporary.to_path_buf());
        let flusher = existing.is_some().then(Flusher::default);
        if let Some(existing) = existing {
            file.set_permissions(existing.permissions())?;
        }
        Ok(OutputFile {
            file,
            path: path.into(),
            pending: Some((temporary, listing, target)),
            flusher,
        })
    }

    /// Gives `write` the open file, and names the file in its error.
    pub fn write_with(&mut self, write: impl FnOnce(&mut File) -> io::Result<()>) -> Result<()> {
        write(&mut self.file)
            .and_then(|()| {
                self.flusher.iter_mut().try_for_each(|flusher| flusher.keep_up(&self.file))
            })
            .map_err(|error| unwritable(&self.path, error))
    }

    /// The same for a stream of results, where a pipe may close as standard output may.
    pub(super) fn stream_with(
        &mut self,
        write: impl FnOnce(&mut File) -> io::Result<()>,
    ) -> Result<()> {
        match write(&mut self.file) {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Err(Error::Output(error)),
            outcome => self.write_with(|_| outcome),
        }
    }

    /// Puts the file in its place.
    pub fn finish(self) -> Result<()> {
        let Some((temporary, _listing, target)) = self.pending else { return Ok(()) };
        if self.flusher.is_some() || target.exists() {
            // Some file systems report a full disk only now, and the old file must outlast that.
            self.flusher
                .unwrap_or_default()
                .finish(&self.file)
                .map_err(|error| unwritable(&self.path, error))?;
        }
        drop(self.file);
        temporary.persist(target).map_err(|error| unwritable(&self.path, error.error))
    }

    /// Removes the temporary file of every unfinished output, and calls `exit` before another can
    /// be started. It is for a program that is about to end by a signal, where nothing is dropped.
    pub fn abandon_all<T>(exit: impl FnOnce() -> T) -> T {
        let unfinished = unfinished();
        unfinished.iter().for_each(|path| drop(fs::remove_file(path)));
        exit()
    }
}

fn unwritable(path: &Path, error: io::Error) -> Error {
    file_error(path, format!("cannot write: {error}"))
}
