//! Tests between two single shapes.

mod answers;

pub use answers::{FlatHit, Span, SphereSpan, TriangleHit};

use crate::error::{Error, Result};
use crate::kernel::{Figure, Meeting, Rule, Target, triangle_box};
use crate::number::{Scalar, decide};
use crate::scene::Hit;
use crate::shape::{Aabb, Disk, Path, Plane, Ray, Shape, Sphere, Triangle};

/// A pair of shapes that can be tested, by [`intersect`] or in a
/// [batch](crate::Engine::intersect).
///
/// | First | Second | Answer |
/// |---|---|---|
/// | [`Ray`] | [`Sphere`] | [`SphereSpan`] |
/// | [`Ray`] | [`Aabb`] | [`Span`] |
/// | [`Ray`] | [`Plane`], [`Disk`] | [`FlatHit`] |
/// | [`Ray`] | [`Triangle`] | [`TriangleHit`] |
/// | [`Triangle`] | [`Aabb`] | `bool` |
#[expect(private_bounds, reason = "it seals the trait")]
pub trait Intersect<B: Shape>:
    Shape
    + crate::engine::PairQuery<B, <Self as Intersect<B>>::Answer, <Self as Intersect<B>>::OnDevice>
{
    /// What the test finds. Its default is a miss.
    type Answer: Copy + Default + PartialEq + Send + Sync + std::fmt::Debug;
    /// The answer as a [`Recorder`](crate::Recorder) writes it.
    type OnDevice: bytemuck::Pod + Sync;
}

macro_rules! pairs {
    ($($first:ty, $second:ty => $answer:ty, $on_device:ident;)*) => {$(
        impl Intersect<$second> for $first {
            type Answer = $answer;
            type OnDevice = crate::$on_device;
        }
    )*};
}
pairs! {
    Ray, Sphere => SphereSpan, DevicePair;
    Ray, Aabb => Span, DevicePair;
    Ray, Plane => FlatHit, DevicePair;
    Ray, Disk => FlatHit, DevicePair;
    Ray, Triangle => TriangleHit, DevicePair;
    Triangle, Aabb => bool, Verdict;
}

/// Tests one shape against another, exactly. It is also the reference for batches.
///
/// ```
/// use secant::{Aabb, Ray, Sphere, Triangle, intersect};
///
/// let ray = Ray::new([0.0, 3.0, 0.0], [2.0, 0.0, 0.0]);
/// let span = intersect(&ray, &Sphere::new([0.0; 3], 5.0))?;
/// assert_eq!((span.t_enter, span.t_exit, span.count), (0.0, 2.0, 1));
///
/// let triangle = Triangle::new([1.0, 1.0, 4.0], [3.0, 1.0, 4.0], [1.0, 3.0, 4.0]);
/// assert!(intersect(&triangle, &Aabb::new([0.0; 3], [4.0; 3]))?);
/// # Ok::<(), secant::Error>(())
/// ```
pub fn intersect<A: Intersect<B>, B: Shape>(first: &A, second: &B) -> Result<A::Answer> {
    let flaw = |kind, flaw: Option<_>| {
        flaw.map_or(Ok(()), |flaw| Err(Error::Invalid { kind, index: 0, flaw }))
    };
    flaw(A::NAME, first.flaw())?;
    flaw(B::NAME, second.flaw())?;
    Ok(first.decide(second))
}

/// The exact test of two valid shapes.
pub(crate) trait Decide<B, Answer> {
    fn decide(&self, second: &B) -> Answer;
}

impl Decide<Sphere, SphereSpan> for Ray {
    fn decide(&self, sphere: &Sphere) -> SphereSpan {
        decide!(span(sphere, &Path::of(self, false)))
    }
}

impl Decide<Aabb, Span> for Ray {
    fn decide(&self, aabb: &Aabb) -> Span {
        decide!(span(aabb, &Path::of(self, false))).into()
    }
}

impl Decide<Plane, FlatHit> for Ray {
    fn decide(&self, plane: &Plane) -> FlatHit {
        flat_hit(self, (*plane).into()).into()
    }
}

impl Decide<Disk, FlatHit> for Ray {
    fn decide(&self, disk: &Disk) -> FlatHit {
        flat_hit(self, (*disk).into()).into()
    }
}

impl Decide<Triangle, TriangleHit> for Ray {
    fn decide(&self, triangle: &Triangle) -> TriangleHit {
        flat_hit(self, (*triangle).into())
    }
}

impl Decide<Aabb, bool> for Triangle {
    fn decide(&self, aabb: &Aabb) -> bool {
        triangle_box::overlaps(self, aabb)
    }
}

#[inline]
fn flat_hit(ray: &Ray, figure: Figure) -> TriangleHit {
    let path = Path::of(ray, false);
    figure.untried_crossings(&path, Rule::Closed)[0]
        .map_or(Hit::MISS, |crossing| Hit::new(&path, [0; 2], &crossing, false))
        .into()
}

/// The part of the range that is inside a solid, and how many of its ends lie on the surface.
fn span<N: Scalar>(solid: &impl Target, path: &Path) -> Option<SphereSpan> {
    let Some(Meeting::Solid([enter, exit])) = solid.meeting::<N>(path, Rule::Closed)? else {
        return Some(SphereSpan::default());
    };
    if path.is_empty()
        || enter.compare_with(path.t_max)?.is_gt()
        || exit.compare_with(path.t_min)?.is_lt()
    {
        return Some(SphereSpan::default());
    }
    let (enters, leaves) =
        (enter.compare_with(path.t_min)?.is_ge(), exit.compare_with(path.t_max)?.is_le());
    let t_enter =
        if enters { path.round_into_range(enter.approximate()?) } else { path.t_min + 0.0 };
    let t_exit = if leaves { path.round_into_range(exit.approximate()?) } else { path.t_max + 0.0 };
    let count = if enter.is_double() { 1 } else { u32::from(enters) + u32::from(leaves) };
    Some(SphereSpan { t_enter, t_exit: t_exit.max(t_enter), count })
}

/// The point of a triangle that is nearest to another. One of zero area is the segment or point that it is.
///
/// ```
/// use secant::{Triangle, nearest_point};
///
/// let triangle = Triangle::new([0.0; 3], [4.0, 0.0, 0.0], [0.0, 4.0, 0.0]);
/// assert_eq!(nearest_point(&triangle, [3.0, 3.0, 9.0])?.to_array(), [2.0, 2.0, 0.0]);
/// # Ok::<(), secant::Error>(())
/// ```
pub fn nearest_point(triangle: &Triangle, point: impl Into<glam::Vec3>) -> Result<glam::Vec3> {
    let point = point.into();
    triangle.flaw().or(point.flaw()).map_or(Ok(()), |flaw| Err(crate::Error::Setting(flaw)))?;
    Ok((point.as_dvec3() + crate::kernel::Figure::from(*triangle).way_from(point)).as_vec3())
}
