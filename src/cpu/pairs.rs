//! Pair tests in `f32`, a vector of pairs at a time. The few that stay unsure go to the reference.

use super::lanes::{columns, ones, prefetch, store_records};
use crate::kernel::{Rule, Target, triangle_box};
use crate::number::dispatch;
use crate::number::{Float, Lanes};
use crate::pair::{Decide, FlatHit, Span, SphereSpan, TriangleHit};
use crate::shape::{Aabb, Disk, MAX_FIELDS, Path, Plane, Ray, Shape, Sphere, Triangle};
use fearless_simd::{Level, prelude::*};

/// Most of the 1e-4 that `t` may err by.
const T_SHARE: f64 = 9e-5;
/// Vectors that are tested before their unsure pairs are settled.
const TILE: usize = 16;
/// How many vectors ahead the inputs are prefetched.
const LOOKAHEAD: usize = 8;

type Fields<S> = [<S as Simd>::f32s; MAX_FIELDS];

pub(crate) trait PairTest<B, Answer>: Decide<B, Answer> + Sized {
    /// Each input has one item for all, or one for each answer. Returns how many pairs needed the
    /// reference, or `None` if a shape is invalid.
    fn test_all(
        level: Level,
        first: &[Self],
        second: &[B],
        answers: &mut [Answer],
    ) -> Option<usize>;
}

trait LaneTest<B: Shape, Answer>: Decide<B, Answer> + Shape {
    /// Writes a vector of answers, and returns which of them are proved.
    fn test<S: Simd>(first: &Fields<S>, second: &Fields<S>, answers: &mut [Answer]) -> S::mask32s;
}

macro_rules! pair_tests {
    ($($first:ty, $second:ty => $answer:ty, |$a:ident, $b:ident, $answers:ident| $test:expr;)*) => {$(
        impl LaneTest<$second, $answer> for $first {
            #[inline(always)]
            fn test<S: Simd>($a: &Fields<S>, $b: &Fields<S>, $answers: &mut [$answer]) -> S::mask32s {
                $test
            }
        }

        impl PairTest<$second, $answer> for $first {
            fn test_all(level: Level, first: &[Self], second: &[$second], answers: &mut [$answer]) -> Option<usize> {
                dispatch!(level, simd => test_all(simd, first, second, answers))
            }
        }
    )*};
}
pair_tests! {
    Ray, Sphere => SphereSpan, |ray, sphere, answers| span::<S, Sphere, 3>(ray, sphere, bytemuck::cast_slice_mut(answers));
    Ray, Aabb => Span, |ray, aabb, answers| span::<S, Aabb, 2>(ray, aabb, bytemuck::cast_slice_mut(answers));
    Ray, Plane => FlatHit, |ray, plane, answers| flat::<S, Plane, 2>(ray, plane, bytemuck::cast_slice_mut(answers));
    Ray, Disk => FlatHit, |ray, disk, answers| flat::<S, Disk, 2>(ray, disk, bytemuck::cast_slice_mut(answers));
    Ray, Triangle => TriangleHit, |ray, corners, answers| flat::<S, Triangle, 4>(ray, corners, bytemuck::cast_slice_mut(answers));
    Triangle, Aabb => bool, |corners, aabb, answers| overlap::<S>(corners, aabb, answers);
}

#[inline(always)]
fn test_all<S: Simd, A: LaneTest<B, Answer>, B: Shape, Answer: Copy + Default>(
    simd: S,
    first: &[A],
    second: &[B],
    answers: &mut [Answer],
) -> Option<usize> {
    let (width, mut unsure) = (S::f32s::LEN, 0);
    // Except with a box, every proof rests on an error bound that all coordinates have a part in. That
    // fails if one is not finite, or if a direction or normal is zero.
    let is_bounded = B::FIELDS != Aabb::FIELDS;
    let (mut first_spare, mut second_spare, mut answer_spare) =
        (Vec::new(), Vec::new(), Vec::new());
    // Only the last vector needs a copy to read beyond.
    let (most, last) = answers.split_at_mut(answers.len().saturating_sub(1) / width * width);
    let mut items = 0..0;
    for answers in most.chunks_mut(TILE * width).chain([last]).filter(|answers| !answers.is_empty())
    {
        items = items.end..items.end + answers.len();
        let (vectors, whole) =
            (answers.len().div_ceil(width), answers.len().next_multiple_of(width));
        let a = padded(first, items.start, whole + 1, &mut first_spare);
        let b = padded(second, items.start, whole + 1, &mut second_spare);
        answer_spare.resize(if whole > items.len() { whole } else { 0 }, Answer::default());
        let target = if whole > items.len() { &mut answer_spare[..] } else { &mut *answers };

        // This loop calls nothing, so its values stay in registers.
        let mut open = [0; TILE];
        for (vector, (open, target)) in
            open.iter_mut().zip(target.chunks_exact_mut(width)).enumerate()
        {
            let (ours, theirs) = (read(simd, a, vector), read(simd, b, vector));
            let is_valid =
                is_valid::<S, A>(&ours, is_bounded) & is_valid::<S, B>(&theirs, is_bounded);
            *open = (!(A::test::<S>(&ours, &theirs, target) & is_valid)).to_bitmask();
        }
        if whole > items.len() {
            answers.copy_from_slice(&answer_spare[..items.len()]);
            open[vectors - 1] &= (1 << (items.len() % width)) - 1;
        }
        for (vector, &open) in open.iter().enumerate().filter(|(_, open)| **open != 0) {
            let at = vector * width;
            settle(&a[at..], &b[at..], open, &mut answers[at..])?;
            unsure += open.count_ones() as usize;
        }
    }
    Some(unsure)
}

/// `len` shapes from `start`. Where the list ends before that, its last shape is repeated.
#[inline]
fn padded<'a, T: Shape>(
    shapes: &'a [T],
    start: usize,
    len: usize,
    spare: &'a mut Vec<T>,
) -> &'a [T] {
    if let Some(shapes) = shapes.get(start..start + len) {
        return shapes;
    }
    if shapes.len() > 1 {
        spare.clear();
        spare.reserve(len);
        spare.extend(&shapes[start..]);
    }
    spare.resize(len, shapes[shapes.len() - 1]);
    spare
}

#[cold]
#[inline(never)]
fn settle<A: Decide<B, Answer> + Shape, B: Shape, Answer>(
    first: &[A],
    second: &[B],
    open: u64,
    answers: &mut [Answer],
) -> Option<()> {
    for lane in ones(open) {
        let (a, b) = (&first[lane], &second[lane]);
        answers[lane] = a.flaw().or(b.flaw()).is_none().then(|| a.decide(b))?;
    }
    Some(())
}

/// The fields of a vector of shapes. The transposition reads into the shape behind the last.
#[inline(always)]
fn read<S: Simd, T: Shape>(simd: S, shapes: &[T], vector: usize) -> Fields<S> {
    let width = S::f32s::LEN;
    prefetch(shapes, width, vector + LOOKAHEAD);
    columns(simd, bytemuck::cast_slice(&shapes[vector * width..][..=width]), T::FIELDS)
}

/// False for every invalid shape, and for a few valid ones.
#[inline(always)]
fn is_valid<S: Simd, T: Shape>(fields: &Fields<S>, is_bounded: bool) -> S::mask32s {
    let (mut sum, mut is_valid) = (fields[0], S::mask32s::splat(fields[0].token(), true));
    if !is_bounded {
        for &field in &fields[1..T::FINITE] {
            sum += field;
        }
        is_valid = sum.abs().simd_le(f32::MAX);
    }
    if let Some(first) = T::NON_ZERO.filter(|_| !is_bounded) {
        is_valid &=
            ((fields[first].to_bits() | fields[first + 1].to_bits() | fields[first + 2].to_bits())
                << 1)
                .simd_ne(0);
    }
    if let Some(radius) = T::RADIUS {
        // As bits, these are the finite numbers from +0 up.
        is_valid &= fields[radius].to_bits().simd_le(f32::MAX.to_bits());
    }
    if T::FINITE < T::FIELDS {
        is_valid &= fields[T::FINITE].simd_le(fields[T::FINITE + 1]);
    }
    is_valid
}

#[inline(always)]
fn path_of<S: Simd>(ray: &Fields<S>) -> Path<S::f32s> {
    let [fields @ .., _] = *ray;
    Path::new(fields, [ray[0].constant(0.0); 3])
}

/// The words of a [`Span`], and with a third those of a [`SphereSpan`].
#[inline(always)]
fn span<S: Simd, T: Target, const WORDS: usize>(
    ray: &Fields<S>,
    solid: &Fields<S>,
    answers: &mut [[u32; WORDS]],
) -> S::mask32s {
    let path = path_of::<S>(ray);
    let passage = T::passage::<S, S::f32s>(&path, solid, Rule::Closed);
    let ([enter, exit], infinity) = (passage.t, ray[0].constant(f64::INFINITY));
    let is_hit = passage.passes & enter.is_at_most(path.t_max) & exit.is_at_least(path.t_min);
    let (enters, leaves) = (enter.is_at_least(path.t_min), exit.is_at_most(path.t_max));
    let is_measured = (enters.no | enters.yes & enter.is_within(T_SHARE))
        & (leaves.no | leaves.yes & exit.is_within(T_SHARE));

    let t_enter = enter.value.max(path.t_min) + 0.0;
    let t_exit = exit.value.min(path.t_max).max(t_enter) + 0.0;
    let (zero, one) = (S::u32s::splat(infinity.token(), 0), S::u32s::splat(infinity.token(), 1));
    let count =
        (is_hit.yes & enters.yes).select(one, zero) + (is_hit.yes & leaves.yes).select(one, zero);
    let ends = [
        is_hit.yes.select(t_enter, infinity).to_bits(),
        is_hit.yes.select(t_exit, -infinity).to_bits(),
    ];
    store_records::<S, WORDS>([ends[0], ends[1], count, zero], answers);
    is_hit.no | is_hit.yes & is_measured
}

/// The words of a [`FlatHit`], or with four those of a [`TriangleHit`].
#[inline(always)]
fn flat<S: Simd, T: Target, const WORDS: usize>(
    ray: &Fields<S>,
    shape: &Fields<S>,
    answers: &mut [[u32; WORDS]],
) -> S::mask32s {
    let (path, zero) = (path_of::<S>(ray), ray[0].constant(0.0));
    let passage = T::passage::<S, S::f32s>(&path, shape, Rule::Closed);
    let (is_hit, t) = (passage.is_hit(&path, 0), passage.t[0]);
    let mut is_measured = t.is_within(T_SHARE);

    let simd = zero.token();
    let front =
        (is_hit.yes & passage.is_front).select(S::u32s::splat(simd, 1), S::u32s::splat(simd, 0));
    let mut words = [front; 4];
    words[0] = is_hit.yes.select(t.value + 0.0, zero + f32::INFINITY).to_bits();
    if WORDS == 4 {
        // A proved hit is clear of the edges by more than its weights' rounding, so they need no clamp.
        words[1] = is_hit.yes.select(passage.weights[0], zero).to_bits();
        words[2] = is_hit.yes.select(passage.weights[1], zero).to_bits();
        // The point may err by 1e-4 of the distance plus 1e-5 of the size. Each weight moves it along
        // an edge, and a sum of components bounds a length from above, and the largest from below.
        let (mut edges, mut speed) = (zero, zero);
        for axis in 0..3 {
            edges = edges
                + (shape[3 + axis] - shape[axis]).abs()
                + (shape[6 + axis] - shape[axis]).abs();
            speed = speed.max(path.head[axis].abs());
        }
        let allowed = (t.value.abs() * speed).mul_add(T_SHARE as f32, edges * 1.5e-6);
        is_measured &= (passage.weight_error * edges).simd_lt(allowed);
    }
    store_records::<S, WORDS>(words, answers);
    is_hit.no | is_hit.yes & is_measured
}

#[inline(always)]
fn overlap<S: Simd>(triangle: &Fields<S>, aabb: &Fields<S>, answers: &mut [bool]) -> S::mask32s {
    let overlaps = triangle_box::overlap::<Lanes<S::f32s>>(triangle, aabb);
    let bits = overlaps.yes.to_bitmask() as u16;
    for (lane, answer) in answers[..S::f32s::LEN].iter_mut().enumerate() {
        *answer = bits & 1 << lane != 0;
    }
    overlaps.yes | overlaps.no
}
