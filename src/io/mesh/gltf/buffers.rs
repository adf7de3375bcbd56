//! The bytes of buffers, each loaded when geometry first needs it.

use super::document::{Buffer, Whole, item};
use crate::io::Parsed;
use crate::io::text::quoted;
use std::cell::{Cell, OnceCell, RefCell};
use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

pub(super) struct Buffers<'a> {
    listed: &'a [Buffer],
    path: &'a Path,
    /// A GLB file's binary chunk.
    embedded: Option<&'a [u8]>,
    loaded: Vec<OnceCell<Parsed<Rc<Vec<u8>>>>>,
    /// Many buffers may name one file.
    files: RefCell<HashMap<PathBuf, Rc<Vec<u8>>>>,
    external_bytes: Cell<usize>,
}

impl<'a> Buffers<'a> {
    pub fn new(listed: &'a [Buffer], path: &'a Path, embedded: Option<&'a [u8]>) -> Self {
        let loaded = vec![OnceCell::new(); listed.len()];
        Buffers {
            listed,
            path,
            embedded,
            loaded,
            files: RefCell::default(),
            external_bytes: 0.into(),
        }
    }

    /// The size of the other files that have been read.
    pub fn external_bytes(&self) -> usize {
        self.external_bytes.get()
    }

    pub fn get(&self, index: Whole) -> Parsed<&[u8]> {
        let Buffer { uri, byte_length } = item(self.listed, "buffer", index)?;
        let bytes = match uri {
            Some(uri) => {
                let loaded = self.loaded[index.0].get_or_init(|| self.fetch(uri));
                loaded.as_ref().map(|bytes| &bytes[..]).map_err(String::clone)
            }
            None => self.embedded.filter(|_| index.0 == 0).ok_or("it has no data".into()),
        };
        let whole = bytes.and_then(|bytes| match bytes.len() {
            length if length < byte_length.0 => {
                Err(format!("it ends at byte {length} of {byte_length}"))
            }
            _ => Ok(bytes),
        });
        whole.map_err(|cause| format!("buffer {index}: {cause}"))
    }

    /// A file from elsewhere must not make us read the user's other files.
    fn fetch(&self, uri: &str) -> Parsed<Rc<Vec<u8>>> {
        if let Ok(url) = data_url::DataUrl::process(uri) {
            let decoded = url.decode_to_vec().map_err(|_| "its base64 is invalid")?;
            return Ok(decoded.0.into());
        }
        let outside =
            || format!("{} is not a file in the glTF file's folder or below it", quoted(uri));
        let name = percent_encoding::percent_decode_str(uri).decode_utf8_lossy();
        // The name is judged first, so that the error does not tell which files exist elsewhere.
        let depth = Path::new(&*name).components().try_fold(0usize, |depth, part| match part {
            Component::Normal(_) => Some(depth + 1),
            Component::CurDir => Some(depth),
            Component::ParentDir => depth.checked_sub(1),
            Component::RootDir | Component::Prefix(_) => None,
        });
        if depth.is_none() || uri.contains("://") {
            return Err(outside());
        }

        let unreadable = |error: std::io::Error| format!("cannot read {}: {error}", quoted(uri));
        let folder = std::path::absolute(self.path)
            .and_then(|path| path.with_file_name("").canonicalize())
            .map_err(unreadable)?;
        let path = folder.join(&*name).canonicalize().map_err(unreadable)?;
        if !path.starts_with(&folder) || !path.is_file() {
            return Err(outside());
        }
        let mut files = self.files.borrow_mut();
        if !files.contains_key(&path) {
            let bytes = std::fs::read(&path).map_err(unreadable)?;
            self.external_bytes.update(|total| total + bytes.len());
            files.insert(path.clone(), bytes.into());
        }
        Ok(files[&path].clone())
    }
}
