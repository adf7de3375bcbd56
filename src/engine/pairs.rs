//! Batches of pair tests.

use super::executor::{Batch, BatchQuery};
use super::formats::FormattedResult;
use super::reference::{Difference, agreement};
use super::tasks::{TASK_PAIRS, TASK_TRIANGLE_PAIRS, in_tasks, shifted};
use super::{Engine, Report, check_room};
use crate::cpu::{PairTest, share};
use crate::error::{Error, Result};
use crate::gpu::{DevicePair, Gpu, Input, Job, Query, QueryPlan, ResultFormat, Verdict};
use crate::pair::{FlatHit, Intersect, Span, SphereSpan, TriangleHit};
use crate::scene::{Hit, Stored};
use crate::shape::{Aabb, Disk, Plane, Ray, Shape, Sphere, Triangle, paired_length, validate};
use fearless_simd::Level;
use std::ops::RangeInclusive;

impl Engine {
    /// [`intersect`](crate::intersect) for item `i` of one list and item `i` of the other. Either list
    /// may have one item for all.
    ///
    /// ```
    /// use secant::{Aabb, Engine, Ray};
    ///
    /// let rays = [Ray::new([-3.0, 1.0, 1.0], [1.0, 0.0, 0.0]), Ray::line([1.0; 3], [0.0, 2.0, 0.0])];
    /// let spans = Engine::new().intersect(&rays, &[Aabb::new([0.0; 3], [2.0; 3])])?;
    /// assert_eq!((spans[0].t_enter, spans[0].t_exit), (3.0, 5.0));
    /// assert_eq!((spans[1].t_enter, spans[1].t_exit), (-0.5, 0.5));
    /// # Ok::<(), secant::Error>(())
    /// ```
    pub fn intersect<A: Intersect<B>, B: Shape>(
        &self,
        first: &[A],
        second: &[B],
    ) -> Result<Vec<A::Answer>> {
        let mut answers = self.blank(pair_count(first, second)?, Default::default());
        self.intersect_into(first, second, &mut answers).map(|_| answers)
    }

    /// [`Self::intersect`] into a buffer as long as the batch. After an error its content is unspecified.
    pub fn intersect_into<A: Intersect<B>, B: Shape>(
        &self,
        first: &[A],
        second: &[B],
        answers: &mut [A::Answer],
    ) -> Result<Report> {
        self.intersect_at(Level::new(), first, second, answers)
    }

    pub(crate) fn intersect_at<A: Intersect<B>, B: Shape>(
        &self,
        level: Level,
        first: &[A],
        second: &[B],
        answers: &mut [A::Answer],
    ) -> Result<Report> {
        check_room(pair_count(first, second)?, answers.len())?;
        if answers.is_empty() {
            validate(first).and_then(|()| validate(second))?;
        }
        self.execute(&PairBatch { first, second, level }, answers)
    }
}

/// A batch of pairs, as the executor takes it.
pub(super) struct PairBatch<'a, A, B> {
    pub first: &'a [A],
    pub second: &'a [B],
    pub level: Level,
}

impl<A: Shape, B: Shape> Batch for PairBatch<'_, A, B> {
    fn scene(&self) -> Option<&crate::Scene> {
        None
    }

    fn level(&self) -> Level {
        self.level
    }

    fn task_sizes(&self) -> RangeInclusive<usize> {
        if A::FIELDS.max(B::FIELDS) == Triangle::FIELDS { TASK_TRIANGLE_PAIRS } else { TASK_PAIRS }
    }

    fn find_invalid_item(&self) -> Error {
        validate(self.first)
            .and_then(|()| validate(self.second))
            .expect_err("a task met an invalid shape")
    }
}

impl<A: Intersect<B>, B: Shape> BatchQuery for PairBatch<'_, A, B> {
    type Output = A::Answer;
    const FORMAT: ResultFormat = A::FORMAT;

    fn run_on_cpu(&self, start: usize, outputs: &mut [A::Answer]) -> Option<usize> {
        in_tasks(outputs, self.task_sizes(), |range, outputs| {
            let range = shifted(range, start);
            A::test_all(
                self.level,
                share(self.first, range.clone()),
                share(self.second, range),
                outputs,
            )
        })
    }

    fn create_job(&self, gpu: &Gpu) -> Result<Option<Job<'_>>> {
        let inputs = vec![Input::broadcast(self.first), Input::broadcast(self.second)];
        Job::for_query(gpu, QueryPlan::new(A::QUERY, None), inputs, Some(A::FORMAT)).map(Some)
    }

    fn read_results(&self, _: usize, bytes: &[u8], outputs: &mut [A::Answer], _: &mut Vec<usize>) {
        A::COPY_RESULTS(bytes, outputs);
    }

    fn compare_with_reference(&self, index: usize, output: &A::Answer) -> Option<Difference> {
        pair_difference(self.first, self.second, index, output)
    }
}

pub(super) fn pair_count<A, B: Shape>(first: &[A], second: &[B]) -> Result<usize> {
    paired_length(B::PLURAL, first.len(), second.len())
}

fn pair_at<'a, A, B>(first: &'a [A], second: &'a [B], index: usize) -> (&'a A, &'a B) {
    (&first[index.min(first.len() - 1)], &second[index.min(second.len() - 1)])
}

pub(crate) fn pair_difference<A: Intersect<B>, B: Shape>(
    first: &[A],
    second: &[B],
    index: usize,
    answer: &A::Answer,
) -> Option<Difference> {
    let (a, b) = pair_at(first, second, index);
    let expected = crate::intersect(a, b);
    let agree = expected.as_ref().is_ok_and(|expected| a.agrees(b, answer, expected));
    Difference::unless(agree, index, answer, &expected)
}

/// What the engine needs to know of each pair test.
pub(crate) trait PairQuery<B, Answer, Record>: PairTest<B, Answer> {
    const QUERY: Query;
    /// Those of the answer's [`FormattedResult`], which the public [`Intersect`] cannot name.
    const FORMAT: ResultFormat;
    const COPY_RESULTS: fn(&[u8], &mut [Answer]);

    /// The answer in what a [`Recorder`](crate::Recorder) wrote, if the device resolved it.
    fn decode(record: &Record) -> Option<Answer>;
    /// Whether the decisions are the reference's, and the magnitudes as close as promised.
    fn agrees(&self, second: &B, answer: &Answer, expected: &Answer) -> bool;
}

impl PairQuery<Aabb, bool, Verdict> for Triangle {
    const QUERY: Query = Query::TriangleBox;
    const FORMAT: ResultFormat = bool::FORMAT;
    const COPY_RESULTS: fn(&[u8], &mut [bool]) = bool::copy_from_bytes;

    #[inline]
    fn decode(record: &Verdict) -> Option<bool> {
        record.proved().map(Verdict::is_hit)
    }

    fn agrees(&self, _: &Aabb, answer: &bool, expected: &bool) -> bool {
        answer == expected
    }
}

macro_rules! ray_queries {
    ($($shape:ty => $answer:ty, $decode:ident, $agrees:ident;)*) => {$(
        impl PairQuery<$shape, $answer, DevicePair> for Ray {
            const QUERY: Query = Query::RayPair(<$shape>::KIND);
            const FORMAT: ResultFormat = <$answer>::FORMAT;
            const COPY_RESULTS: fn(&[u8], &mut [$answer]) = <$answer>::copy_from_bytes;

            #[inline]
            fn decode(record: &DevicePair) -> Option<$answer> {
                record.verdict.proved().map(|_| $decode(record).into())
            }

            fn agrees(&self, shape: &$shape, answer: &$answer, expected: &$answer) -> bool {
                agreement::$agrees(self, shape, answer, expected)
            }
        }
    )*};
}
ray_queries! {
    Sphere => SphereSpan, decode_span, of_sphere_spans;
    Aabb => Span, decode_span, of_spans;
    Plane => FlatHit, decode_hit, of_flat_hits;
    Disk => FlatHit, decode_hit, of_flat_hits;
    Triangle => TriangleHit, decode_hit, of_triangle_hits;
}

#[inline]
fn decode_span(&DevicePair { verdict, values: [t_enter, t_exit, _] }: &DevicePair) -> SphereSpan {
    SphereSpan { t_enter, t_exit, count: verdict.count().count_ones() }
}

#[inline]
fn decode_hit(&DevicePair { verdict, values: [t, u, v] }: &DevicePair) -> TriangleHit {
    Hit { t, u, v, front: verdict.is_front(), ..Hit::MISS }.into()
}
