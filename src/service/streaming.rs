//! A query over an iterator, in constant memory.

use super::{Answers, Query};
use crate::engine::Engine;
use crate::error::{Error, Result};

/// A piece holds this many times the largest small batch, and no more items than the second.
const PIECE_WEIGHT: usize = 64;
const MAX_PIECE_ITEMS: usize = 1 << 18;

impl Engine {
    /// Answers the items of an iterator of any length, a piece at a time, as the answers are asked for. An error is
    /// the last thing that it yields, after the answers of all items before an invalid one.
    ///
    /// ```
    /// use secant::{Engine, Query, Ray, Scene, sample};
    ///
    /// let (engine, scene) = (Engine::new(), Scene::new([sample::cube(2.0)])?);
    /// let rays = (0..).map(|step| Ray::new([step as f32 / 8.0, 1.0, 5.0], [0.0, 0.0, -1.0]));
    /// let mut hits = engine.stream(Query::any_hits(&scene), rays);
    /// assert_eq!(hits.position(|hit| matches!(hit, Ok(false))), Some(17));
    /// # Ok::<(), secant::Error>(())
    /// ```
    pub fn stream<I, A: Answers>(
        &self,
        query: Query<I, A>,
        items: impl IntoIterator<Item = I>,
    ) -> impl Iterator<Item = Result<A::Answer>> {
        let size = (PIECE_WEIGHT * query.small_items).clamp(1, MAX_PIECE_ITEMS);
        let (mut items, mut piece, mut first) = (Some(items.into_iter().fuse()), Vec::new(), 0);
        let next_piece = move || {
            first += piece.len();
            piece.clear();
            piece.extend(items.as_mut()?.take(size));
            if piece.is_empty() {
                return None;
            }
            let (mut answers, mut end, mut error) = (A::default(), piece.len(), None);
            // Of two lists, the first one's invalid item is named, which may not be the earliest.
            while let Err(found) = query.ask(self, &piece[..end], &mut answers) {
                (answers, items) = (A::default(), None);
                end = if let Error::Invalid { index, .. } = found
                    && index < end
                {
                    index
                } else {
                    0
                };
                error = Some(Err(found.after(first)));
                if end == 0 {
                    break;
                }
            }
            Some(answers.into_each().map(Ok).chain(error))
        };
        std::iter::from_fn(next_piece).flatten()
    }
}
