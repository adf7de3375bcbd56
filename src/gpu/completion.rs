//! Waits for submitted work, without `Device::poll`.
//!
//! That call panics when the driver reports a lost device, which under `panic = "abort"` ends the process. `Queue::submit` runs
//! the same callbacks and returns `None` instead, so an empty submission takes its place.

use super::Gpu;
use super::resources::BufferRange;
use crate::error::Result;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};
use wgpu::{BufferAsyncError, BufferUsages};

/// The time between checks is this fraction of the wait so far, so a long wait takes few submissions.
const INTERVAL_DIVISOR: u32 = 16;
const MIN_INTERVAL: Duration = Duration::from_micros(10);
const MAX_INTERVAL: Duration = Duration::from_millis(50);

/// The callbacks of one submission.
pub(super) struct Completion {
    sender: Sender<Result<(), BufferAsyncError>>,
    receiver: Receiver<Result<(), BufferAsyncError>>,
    pending_count: usize,
    last_check: Option<Instant>,
}

fn get_interval(start: Instant) -> Duration {
    (start.elapsed() / INTERVAL_DIVISOR).clamp(MIN_INTERVAL, MAX_INTERVAL)
}

impl Gpu {
    /// Each of the buffers is mapped once the work is done.
    pub(super) fn submit(
        &self,
        encoder: wgpu::CommandEncoder,
        mappings: &[(&wgpu::Buffer, wgpu::MapMode)],
    ) -> Result<Completion> {
        #[cfg(test)]
        let encoder =
            if self.faults.skips_submissions() { self.create_encoder("empty")? } else { encoder };
        let (sender, receiver) = channel();
        let completion =
            Completion { sender, receiver, pending_count: mappings.len() + 1, last_check: None };
        let submission = self.with_error_scopes(|| {
            // After a failure nothing receives these messages.
            for &(buffer, mode) in mappings {
                let sender = completion.sender.clone();
                encoder.map_buffer_on_submit(buffer, mode, .., move |outcome| {
                    drop(sender.send(outcome))
                });
            }
            let sender = completion.sender.clone();
            encoder.on_submitted_work_done(move || drop(sender.send(Ok(()))));
            self.queue.submit([encoder.finish()])
        })?;
        self.check_submission(submission).map(|()| completion)
    }

    /// wgpu reports any other reason to refuse a submission through an error scope.
    fn check_submission(&self, submission: Option<wgpu::SubmissionIndex>) -> Result<()> {
        submission.map(drop).ok_or_else(|| self.failure("the device was lost"))
    }

    /// Returns an error for a lost device, whose failed calls have no other message.
    pub(super) fn run_callbacks(&self) -> Result<()> {
        self.check_submission(self.with_error_scopes(|| self.queue.submit([]))?)
    }

    pub(super) fn wait_for_completion(&self, completion: &mut Completion) -> Result<()> {
        let start = Instant::now();
        while !self.is_complete(completion, true, start)? {
            // A wait on the channel would last a whole timer tick on Windows.
            std::thread::sleep(get_interval(start));
        }
        Ok(())
    }

    /// It is an error if the work is not done within the device's timeout from `start`.
    #[cfg_attr(not(test), expect(unused_variables, reason = "only tests inject faults"))]
    pub(super) fn is_complete(
        &self,
        completion: &mut Completion,
        is_waiting: bool,
        start: Instant,
    ) -> Result<bool> {
        // Each submission takes one of Metal's few thousand command buffers until the work before it is done.
        if completion.pending_count > 0
            && completion.last_check.is_none_or(|time| time.elapsed() >= get_interval(start))
        {
            completion.last_check = Some(Instant::now());
            self.run_callbacks()?;
        }
        for outcome in completion.receiver.try_iter() {
            outcome.map_err(|error| self.loss_or(error))?;
            completion.pending_count -= 1;
        }
        let is_complete = completion.pending_count == 0;
        #[cfg(test)]
        let is_complete = is_complete && !self.faults.hides_completion(is_waiting);
        if !is_complete && start.elapsed() >= self.get_timeout() {
            return Err(
                self.failure(format!("a dispatch did not finish in {:?}", self.get_timeout()))
            );
        }
        Ok(is_complete)
    }

    /// Submits the encoder, and returns what is in a buffer then.
    pub fn read_after(
        &self,
        mut encoder: wgpu::CommandEncoder,
        buffer: &wgpu::Buffer,
    ) -> Result<Vec<u32>> {
        let download = self.with_error_scopes(|| {
            let usage = BufferUsages::MAP_READ | BufferUsages::COPY_DST;
            let download = self.create_buffer("read-back", buffer.size() as usize, usage);
            BufferRange::whole(buffer).copy_to(&mut encoder, &BufferRange::whole(&download));
            download
        })?;
        self.wait_for_completion(&mut self.submit(encoder, &[(&download, wgpu::MapMode::Read)])?)?;
        let view = download.get_mapped_range(..).map_err(|error| self.loss_or(error))?;
        Ok(bytemuck::pod_collect_to_vec(&view))
    }
}
