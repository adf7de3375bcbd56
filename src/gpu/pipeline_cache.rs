//! Keeps compiled pipelines between runs, on the back ends where wgpu can.

use super::Gpu;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::Write;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

/// A driver never drops the pipelines of earlier releases, so a larger file is started afresh.
const MAX_FILE_BYTES: usize = 64 << 20;

/// The file is a checksum and then the cache's data. A failure to read or write it only costs time.
pub(super) struct PipelineCacheFile {
    pub cache: wgpu::PipelineCache,
    path: PathBuf,
    saved_bytes: AtomicUsize,
}

/// `SECANT_CACHE_DIR` replaces the user's cache directory, and turns the cache off if it is empty.
fn get_cache_directory() -> Option<PathBuf> {
    match std::env::var_os("SECANT_CACHE_DIR") {
        Some(directory) => (!directory.is_empty()).then(|| directory.into()),
        None => Some(dirs::cache_dir()?.join("secant")),
    }
}

fn compute_checksum(data: &[u8]) -> [u8; 8] {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(data).to_le_bytes()
}

impl PipelineCacheFile {
    #[allow(unsafe_code)]
    pub fn load(gpu: &Gpu) -> Option<PipelineCacheFile> {
        let key = wgpu::util::pipeline_cache_key(&gpu.device.adapter_info())
            .filter(|_| gpu.device.features().contains(wgpu::Features::PIPELINE_CACHE))?;
        let path = get_cache_directory()?.join(key);
        let contents = std::fs::read(&path).unwrap_or_default();
        let data = contents.split_first_chunk().and_then(|(&checksum, data)| {
            (data.len() <= MAX_FILE_BYTES && checksum == compute_checksum(data)).then_some(data)
        });
        let descriptor = wgpu::PipelineCacheDescriptor {
            label: Some("secant pipeline cache"),
            data,
            fallback: true,
        };
        // SAFETY: the checksum shows that the data is what `save` got from `get_data`, and the file's name is the adapter's key.
        let cache =
            gpu.with_error_scopes(|| unsafe { gpu.device.create_pipeline_cache(&descriptor) });
        Some(PipelineCacheFile {
            cache: cache.ok()?,
            path,
            saved_bytes: data.map_or(0, <[_]>::len).into(),
        })
    }

    /// Does nothing unless a pipeline has been added.
    pub fn save(&self) {
        if let Some(data) = self.cache.get_data()
            && self.saved_bytes.swap(data.len(), Ordering::Relaxed) != data.len()
            && let Err(error) = self.write_atomically(&data)
        {
            log::debug!("cannot write {}: {error}", self.path.display());
        }
    }

    fn write_atomically(&self, data: &[u8]) -> std::io::Result<()> {
        let directory = self.path.parent().expect("the path was joined to a directory");
        std::fs::create_dir_all(directory)?;
        let mut file = tempfile::NamedTempFile::new_in(directory)?;
        file.write_all(&[&compute_checksum(data), data].concat())?;
        Ok(file.persist(&self.path).map(drop)?)
    }
}
