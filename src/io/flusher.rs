//! Sends a file to its disk while it is still being written, so that little is left at the end.

use std::fs::File;
use std::io::{self, Seek};
use std::sync::mpsc::{SyncSender, sync_channel};
use std::thread::{self, JoinHandle};

/// Bytes that are written between two flushes.
const STEP: u64 = 1 << 22;

#[derive(Debug, Default)]
pub(super) struct Flusher {
    /// How much of the file a flush has been asked for.
    asked: u64,
    worker: Option<(SyncSender<()>, JoinHandle<io::Result<()>>)>,
}

impl Flusher {
    /// Asks for a flush if enough has been written since the last. It does not wait.
    pub fn keep_up(&mut self, mut file: &File) -> io::Result<()> {
        let written = file.stream_position()?;
        if written.saturating_sub(self.asked) < STEP {
            return Ok(());
        }
        self.asked = written;
        // Where no thread can be had, the last flush does it all.
        self.worker = self.worker.take().or_else(|| start(file).ok());
        if let Some((requests, _)) = &self.worker {
            // A request that is still waiting covers this one, and a failure is kept for the end.
            requests.try_send(()).ok();
        }
        Ok(())
    }

    /// Waits until all of the file is on the disk.
    pub fn finish(self, file: &File) -> io::Result<()> {
        if let Some((requests, thread)) = self.worker {
            drop(requests);
            // The system reports a failure only once.
            thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
        }
        file.sync_data()
    }
}

fn start(file: &File) -> io::Result<(SyncSender<()>, JoinHandle<io::Result<()>>)> {
    let (file, (requests, received)) = (file.try_clone()?, sync_channel(1));
    let flush = move || received.iter().try_for_each(|()| file.sync_data());
    Ok((requests, thread::Builder::new().spawn(flush)?))
}
