use crate::scene::Hit;

/// Every crossing of a batch of rays, or every [`Primitive`](crate::Primitive) that a batch of regions touches, as one
/// flat list with offsets. Indexing gives one query's.
///
/// ```
/// use secant::{Engine, Ray, Scene, sample};
///
/// let scene = Scene::new([sample::cube(2.0)])?;
/// let rays = [Ray::new([1.0, 1.0, 5.0], [0.0, 0.0, -1.0]), Ray::new([1.0; 3], [1.0; 3])];
/// let lists = Engine::new().all_hits(&scene, &rays)?;
/// assert_eq!(lists.offsets(), [0, 2, 3]);
/// assert_eq!([lists[0][0].t, lists[0][1].t, lists[1][0].t], [3.0, 5.0, 1.0]);
/// # Ok::<(), secant::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct HitList<T = Hit> {
    pub(crate) offsets: Vec<usize>,
    pub(crate) hits: Vec<T>,
}

impl<T> HitList<T> {
    /// The hits, query after query.
    pub fn hits(&self) -> &[T] {
        &self.hits
    }

    /// Query `i` has the hits from `offsets[i]` up to `offsets[i + 1]`.
    pub fn offsets(&self) -> &[usize] {
        &self.offsets
    }

    /// The number of queries.
    pub fn query_count(&self) -> usize {
        self.offsets.len() - 1
    }

    /// Each query's hits.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[T]> {
        self.offsets.windows(2).map(|ends| &self.hits[ends[0]..ends[1]])
    }

    /// The offsets and the hits.
    pub fn into_parts(self) -> (Vec<usize>, Vec<T>) {
        (self.offsets, self.hits)
    }

    /// Adds queries with this many hits each, and returns the total so far.
    pub(super) fn add_lists(&mut self, counts: &[u32]) -> usize {
        let mut total = self.offsets[self.query_count()];
        self.offsets.extend(counts.iter().map(|&count| {
            total += count as usize;
            total
        }));
        total
    }
}

impl<T> Default for HitList<T> {
    fn default() -> Self {
        HitList { offsets: vec![0], hits: Vec::new() }
    }
}

impl<T> std::ops::Index<usize> for HitList<T> {
    type Output = [T];

    fn index(&self, query: usize) -> &[T] {
        &self.hits[self.offsets[query]..self.offsets[query + 1]]
    }
}

impl<T: Copy, L: AsRef<[T]>> FromIterator<L> for HitList<T> {
    fn from_iter<I: IntoIterator<Item = L>>(lists: I) -> Self {
        let mut all = HitList::default();
        for list in lists {
            all.hits.extend(list.as_ref());
            all.offsets.push(all.hits.len());
        }
        all
    }
}
