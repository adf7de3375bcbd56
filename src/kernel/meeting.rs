//! Where a ray meets any shape, decided exactly.

use super::{Target, ray_sphere, tie};
use crate::number::{Root, Scalar, Tracked, decide, dot};
use crate::shape::{Aabb, Disk, Path, PlacedTriangle, Plane, Sphere, Triangle};
use std::cmp::Ordering;

/// What becomes of a line that only touches a shape's edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Rule {
    /// It meets the shape.
    Closed,
    /// It does what it would if its origin were moved by an infinitely small (ε, ε², ε³).
    Nudged,
}

/// Where a line meets a shape.
pub(crate) enum Meeting<N> {
    /// `weights` are a triangle's `u` and `v` times the third number.
    Flat { t: Root<N>, is_front: bool, weights: Option<[N; 3]> },
    /// The entry and the exit.
    Solid([Root<N>; 2]),
}

impl<N> Meeting<N> {
    fn root(&self, is_front: bool) -> &Root<N> {
        match self {
            Meeting::Flat { t, .. } => t,
            Meeting::Solid(ends) => &ends[usize::from(!is_front)],
        }
    }
}

/// A point where a ray meets a surface. `t` errs by at most 2⁻²² of its value, and a triangle's `u`
/// and `v` by 2⁻²².
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Crossing {
    pub t: f64,
    pub u: f64,
    pub v: f64,
    pub front: bool,
}

impl Crossing {
    /// Bounds the true `t` from below and above. Twice its error covers rounding the bounds.
    #[inline(always)]
    pub fn t_bounds(&self) -> [f64; 2] {
        let radius = self.t.abs() / (1 << 21) as f64 + f64::MIN_POSITIVE;
        [self.t - radius, self.t + radius]
    }
}

macro_rules! figure {
    ($($shape:ident),*) => {
        /// Any [`Target`].
        #[derive(Clone, Copy, Debug)]
        pub(crate) enum Figure { $($shape($shape)),* }

        $(impl From<$shape> for Figure {
            #[inline]
            fn from(shape: $shape) -> Self {
                Figure::$shape(shape)
            }
        })*

        impl Figure {
            fn crossings_of_any(&self, path: &Path, rule: Rule) -> [Option<Crossing>; 2] {
                let mut found = match self { $(Figure::$shape(shape) => decide!(crossings(shape, path, rule))),* };
                if let Figure::Sphere(sphere) = self {
                    for crossing in found.iter_mut().flatten() {
                        [crossing.u, crossing.v] = ray_sphere::angles_at(path, sphere, crossing.front);
                    }
                }
                found
            }

            pub(super) fn meeting<N: Scalar>(&self, path: &Path, rule: Rule) -> Option<Option<Meeting<N>>> {
                match self { $(Figure::$shape(shape) => shape.meeting(path, rule)),* }
            }
        }
    };
}
figure!(Triangle, PlacedTriangle, Sphere, Aabb, Disk, Plane);

#[inline]
fn crossings<N: Scalar>(
    shape: &impl Target,
    path: &Path,
    rule: Rule,
) -> Option<[Option<Crossing>; 2]> {
    #[inline(always)]
    fn within<N: Scalar>(path: &Path, root: &Root<N>, front: bool) -> Option<Option<Crossing>> {
        if root.compare_with(path.t_min)?.is_lt() || root.compare_with(path.t_max)?.is_gt() {
            return Some(None);
        }
        Some(Some(Crossing { t: root.approximate()?, u: 0.0, v: 0.0, front }))
    }
    Some(match shape.meeting::<N>(path, rule)? {
        None => [None, None],
        Some(Meeting::Solid([enter, exit])) => {
            [within(path, &enter, true)?, within(path, &exit, false)?]
        }
        Some(Meeting::Flat { t, is_front, weights }) => {
            let mut crossing = within(path, &t, is_front)?;
            if let (Some(crossing), Some([u, v, whole])) = (&mut crossing, weights) {
                let whole = whole.approximate()?;
                (crossing.u, crossing.v) = (u.approximate()? / whole, v.approximate()? / whole);
            }
            [crossing, None]
        }
    })
}

impl Figure {
    /// The crossings within the ray's range, the earlier first.
    #[inline]
    pub fn crossings(&self, path: &Path, rule: Rule) -> [Option<Crossing>; 2] {
        let Figure::Triangle(triangle) = self else { return self.crossings_of_any(path, rule) };
        // Most triangles come here because a vector path has left them open in `Double`.
        crossings::<Tracked>(triangle, path, rule)
            .unwrap_or_else(|| self.crossings_of_any(path, rule))
    }

    /// [`Self::crossings`] for a ray that has not been tried in `f64` yet.
    #[inline]
    pub fn untried_crossings(&self, path: &Path, rule: Rule) -> [Option<Crossing>; 2] {
        let Figure::Triangle(triangle) = self else { return self.crossings_of_any(path, rule) };
        crossings::<crate::number::Double>(triangle, path, rule)
            .unwrap_or_else(|| self.crossings(path, rule))
    }

    /// Decides exactly which of two crossings comes first. Each is a figure, and whether it is at
    /// its front. A figure that the line misses, which only a faulty device reports, may come anywhere.
    pub fn order(path: &Path, first: (&Figure, bool), second: (&Figure, bool)) -> Ordering {
        fn attempt<N: Scalar>(
            path: &Path,
            (first, first_front): (&Figure, bool),
            (second, second_front): (&Figure, bool),
        ) -> Option<Ordering> {
            match (
                first.meeting::<N>(path, Rule::Closed)?,
                second.meeting::<N>(path, Rule::Closed)?,
            ) {
                (Some(first), Some(second)) => {
                    first.root(first_front).compare(second.root(second_front))
                }
                (first, second) => Some(first.is_none().cmp(&second.is_none())),
            }
        }
        let are_tied = match (first.0, second.0) {
            (Figure::Triangle(a), Figure::Triangle(b)) => tie::are_tied(path, a, b),
            (Figure::PlacedTriangle(a), Figure::PlacedTriangle(b)) => {
                a.placement == b.placement && tie::are_coplanar(&a.triangle, &b.triangle)
            }
            _ => false,
        };
        if are_tied { Ordering::Equal } else { decide!(attempt(path, first, second)) }
    }
}

/// Whether the vector `reach + ε·steps[0] + ε²·steps[1] + ε³·steps[2]` is shorter than `reach`, for an
/// infinitely small ε. The lowest power of ε in the difference of their squares decides.
pub(super) fn nudge_shortens<N: Scalar>(reach: &[N; 3], [x, y, z]: &[[N; 3]; 3]) -> Option<bool> {
    let twice = |a: &[N; 3], b: &[N; 3]| dot(a, b).plus(&dot(a, b));
    let coefficients = [
        twice(reach, x),
        twice(reach, y).plus(&dot(x, x)),
        twice(reach, z).plus(&twice(x, y)),
        twice(x, z).plus(&dot(y, y)),
        twice(y, z),
    ];
    Some(first_sign(&coefficients)?.is_lt())
}

/// The sign of the first number that is not zero.
pub(super) fn first_sign<N: Scalar>(numbers: &[N]) -> Option<Ordering> {
    let mut signs = numbers.iter().map(N::sign);
    signs.find(|sign| *sign != Some(Ordering::Equal)).unwrap_or(Some(Ordering::Equal))
}

/// The unit vectors along the axes.
pub(super) fn axes<N: Scalar>() -> [[N; 3]; 3] {
    glam::Vec3::AXES.map(|axis| crate::number::vector(axis.into()))
}
