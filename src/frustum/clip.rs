//! The part of a ray or segment that is in a frustum.

use super::Frustum;
use crate::error::{Error, Flaw, Result};
use crate::number::{Scalar, approximate_vector, decide, dot, nearest_finite, vector};
use crate::shape::{HalfSpace, Path, Ray, Shape};
use glam::Vec3;
use std::cmp::Ordering;

/// What a frustum leaves of a ray or segment. Which of the three it is, is exact.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Clipped<T> {
    /// All of it.
    Whole,
    /// This part, which may be a single point. Its new ends are rounded.
    Cut(T),
    /// Nothing.
    Gone,
}

impl Frustum {
    /// Narrows a ray's range to the frustum.
    ///
    /// ```
    /// use secant::{Clipped, Depth, Frustum, Ray, glam::Mat4};
    ///
    /// let cube = Frustum::new(Mat4::IDENTITY, Depth::MinusOneToOne)?;
    /// let ray = Ray::new([-5.0, 0.0, 0.0], [2.0, 0.0, 0.0]);
    /// assert_eq!(cube.clip_ray(&ray)?, Clipped::Cut(ray.with_range(2.0, 3.0)));
    /// assert_eq!(cube.clip_segment([0.0; 3], [1.0; 3])?, Clipped::Whole);
    /// # Ok::<(), secant::Error>(())
    /// ```
    pub fn clip_ray(&self, ray: &Ray) -> Result<Clipped<Ray>> {
        ray.flaw().map_or(Ok(()), |flaw| Err(Error::Setting(flaw)))?;
        let path = Path::of(ray, false);
        if path.is_empty() {
            return Ok(Clipped::Gone);
        }
        let t_at = |side: &HalfSpace| path.round_into_range(decide!(t_on(side, &path)));
        Ok(self.clip(&path, |[enter, exit]| {
            let t_min = enter.map_or(ray.t_min, t_at);
            ray.with_range(t_min, exit.map_or(ray.t_max, t_at).max(t_min))
        }))
    }

    /// Shortens the segment between two points. An end that is inside stays as it is.
    pub fn clip_segment(
        &self,
        start: impl Into<Vec3>,
        end: impl Into<Vec3>,
    ) -> Result<Clipped<[Vec3; 2]>> {
        let (start, end) = (start.into(), end.into());
        let flaw =
            Flaw::in_coordinates("start", start.into()).or(Flaw::in_coordinates("end", end.into()));
        flaw.map_or(Ok(()), |flaw| Err(Error::Setting(flaw)))?;
        let path = Path::of(&Ray::new(start, end).with_range(0.0, 1.0), true);
        let point_at =
            |side: &HalfSpace| decide!(point_on(side, &path)).clamp(start.min(end), start.max(end));
        Ok(self.clip(&path, |[enter, exit]| {
            [enter.map_or(start, point_at), exit.map_or(end, point_at)]
        }))
    }

    fn clip<T>(&self, path: &Path, part: impl FnOnce(Ends) -> T) -> Clipped<T> {
        match decide!(cut_ends(self, path)) {
            None => Clipped::Gone,
            Some([None, None]) => Clipped::Whole,
            Some(ends) => Clipped::Cut(part(ends)),
        }
    }
}

/// The plane that moves each end, if one does.
type Ends<'a> = [Option<&'a HalfSpace>; 2];

/// The height of the origin, and how it grows with `t`.
fn height_and_slope<N: Scalar>(side: &HalfSpace, path: &Path) -> [N; 2] {
    [side.height(&vector(path.origin)), dot(&side.normal(), &path.direction())]
}

fn t_on<N: Scalar>(side: &HalfSpace, path: &Path) -> Option<f64> {
    let [height, slope] = height_and_slope::<N>(side, path);
    Some(-height.approximate()? / slope.approximate()?)
}

/// It does not pass through `t`, whose rounding may be far more than the point's.
fn point_on<N: Scalar>(side: &HalfSpace, path: &Path) -> Option<Vec3> {
    let ([height, slope], direction) = (height_and_slope::<N>(side, path), path.direction::<N>());
    let scaled = [0, 1, 2]
        .map(|axis| N::of(path.origin[axis]).times(&slope).minus(&direction[axis].times(&height)));
    Some(
        (approximate_vector(&scaled)? / slope.approximate()? + 0.0)
            .to_array()
            .map(nearest_finite)
            .into(),
    )
}

/// `t = above / below`, where `below` is positive.
struct Limit<'a, N> {
    above: N,
    below: N,
    side: Option<&'a HalfSpace>,
}

impl<N: Scalar> Limit<'_, N> {
    fn order(&self, other: &Self) -> Option<Ordering> {
        self.above.times(&other.below).minus(&other.above.times(&self.below)).sign()
    }
}

/// The inner `None` means that nothing is left.
fn cut_ends<'a, N: Scalar>(frustum: &'a Frustum, path: &Path) -> Option<Option<Ends<'a>>> {
    let given =
        |t: f32| t.is_finite().then(|| Limit { above: N::of(t), below: N::of(1.0), side: None });
    let mut limits = [given(path.t_min), given(path.t_max)];
    for side in frustum.sides.iter().flatten() {
        let [height, slope] = height_and_slope::<N>(side, path);
        let (end, inwards, above) = match slope.sign()? {
            Ordering::Equal if height.is_negative().known()? => return Some(None),
            Ordering::Equal => continue,
            Ordering::Greater => (0, Ordering::Greater, height.negated()),
            Ordering::Less => (1, Ordering::Less, height),
        };
        let limit = Limit { above, below: slope.absolute(), side: Some(side) };
        if limits[end].as_ref().map_or(Some(inwards), |old| limit.order(old))? == inwards {
            limits[end] = Some(limit);
        }
    }
    if let [Some(enter), Some(exit)] = &limits
        && enter.order(exit)? == Ordering::Greater
    {
        return Some(None);
    }
    Some(Some(limits.map(|limit| limit?.side)))
}
