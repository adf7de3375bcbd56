//! A plain copy from host memory through the device and back, which is what a batch is held against.

use super::card::Card;
use super::{best_of, seconds};
use anyhow::Result;
use rayon::prelude::*;
use secant::wgpu::{self, BufferUsages, MapMode};
use std::collections::VecDeque;

/// What one task copies.
const PIECE: usize = 1 << 16;
const UNDER_WAY: usize = 4;

struct Carrier {
    upload: wgpu::Buffer,
    storage: wgpu::Buffer,
    download: wgpu::Buffer,
}

/// The seconds that it takes to send these bytes and to fetch `fetched`, on all threads, in the best of a few sizes
/// of chunk.
pub fn round_trip(card: &Card, sent: &[u8], fetched: usize) -> Result<f64> {
    let mut fetched = vec![0; fetched];
    let mut in_chunks = |chunks: usize| {
        let sizes = [sent.len() / chunks, fetched.len() / chunks];
        let carriers = [(); UNDER_WAY].map(|()| Carrier {
            upload: card.buffer(sizes[0], BufferUsages::MAP_WRITE | BufferUsages::COPY_SRC),
            storage: card.storage(sizes[0]),
            download: card.buffer(sizes[1], BufferUsages::MAP_READ | BufferUsages::COPY_DST),
        });
        let mut stream = || {
            let mut under_way = VecDeque::new();
            let pairs = sent.chunks(sizes[0]).zip(fetched.chunks_mut(sizes[1]));
            for ((source, target), carrier) in pairs.zip(carriers.iter().cycle()) {
                under_way.push_back((carrier.send(card, source)?, carrier, target));
                if under_way.len() == UNDER_WAY
                    && let Some((submission, carrier, target)) = under_way.pop_front()
                {
                    carrier.fetch(card, submission, target)?;
                }
            }
            under_way.into_iter().try_for_each(|(submission, carrier, target)| {
                carrier.fetch(card, submission, target)
            })
        };
        best_of(|| seconds(&mut stream))
    };
    [8, 32, 128]
        .into_iter()
        .try_fold(f64::INFINITY, |best, chunks| Ok(best.min(in_chunks(chunks)?)))
}

impl Carrier {
    fn send(&self, card: &Card, source: &[u8]) -> Result<Option<wgpu::SubmissionIndex>> {
        let mut view = self.upload.get_mapped_range_mut(..)?;
        let (pieces, mut rest) = view.slice(..).into_chunks::<PIECE>();
        let (sources, last) = source.as_chunks::<PIECE>();
        rest.copy_from_slice(last);
        let pieces: Vec<_> = pieces.into_iter().collect();
        pieces.into_par_iter().zip(sources).for_each(|(piece, source)| {
            wgpu::WriteOnly::<[u8]>::from(piece).copy_from_slice(source)
        });
        drop(view);
        self.upload.unmap();
        let mut encoder = card.encoder();
        encoder.copy_buffer_to_buffer(&self.upload, 0, &self.storage, 0, self.upload.size());
        encoder.copy_buffer_to_buffer(&self.storage, 0, &self.download, 0, self.download.size());
        encoder.map_buffer_on_submit(&self.upload, MapMode::Write, .., drop);
        encoder.map_buffer_on_submit(&self.download, MapMode::Read, .., drop);
        Ok(card.queue.submit([encoder.finish()]))
    }

    fn fetch(
        &self,
        card: &Card,
        submission: Option<wgpu::SubmissionIndex>,
        target: &mut [u8],
    ) -> Result<()> {
        card.wait_for(submission)?;
        let view = self.download.get_mapped_range(..)?;
        let pieces = target.par_chunks_mut(PIECE).zip(view.par_chunks(PIECE));
        pieces.for_each(|(target, source)| target.copy_from_slice(source));
        drop(view);
        self.download.unmap();
        Ok(())
    }
}
