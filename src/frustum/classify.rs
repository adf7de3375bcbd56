//! One object against a frustum. This is the reference for culling.

use super::Frustum;
use crate::error::{Error, Result};
use crate::kernel::frustum_bound::{Cut, Cuts, is_parted};
use crate::number::{Scalar, Truth, decide, dot, vector};
use crate::shape::{Bound, Bounds, Form, HalfSpace};
use glam::Mat4;

/// How an object lies to a frustum. Both are closed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Containment {
    /// All of it is in the frustum, of which the boundary is a part.
    Inside,
    /// Some of it is, if only one point.
    Crossing,
    /// None of it is. An empty box is outside.
    Outside,
}

impl Frustum {
    /// Where a point, sphere or box lies, exactly.
    pub fn classify(&self, bound: &impl Bound) -> Result<Containment> {
        let object = valid(bound)?;
        Ok(decide!(containment(self, &object, true)))
    }

    /// Whether culling keeps a point, sphere or box: it is not wholly outside any one plane, and if the
    /// frustum is [tight](Self::tight), it meets the frustum.
    pub fn keeps(&self, bound: &impl Bound) -> Result<bool> {
        Ok(self.keeps_valid(&valid(bound)?, 0))
    }

    pub(crate) fn keeps_if_valid(&self, bounds: &Bounds, index: usize) -> Option<bool> {
        bounds.flaw(index).is_none().then(|| self.keeps_valid(bounds, index))
    }

    pub(crate) fn keeps_valid(&self, bounds: &Bounds, index: usize) -> bool {
        let object = bounds.slice(index..index + 1);
        decide!(containment(self, &object, self.is_tight())) != Containment::Outside
    }
}

fn valid(bound: &impl Bound) -> Result<Bounds<'_>> {
    let object = Bounds::new(std::slice::from_ref(bound));
    object.flaw(0).map_or(Ok(object), |(_, flaw)| Err(Error::Setting(flaw)))
}

fn containment<N: Scalar>(
    frustum: &Frustum,
    object: &Bounds,
    is_tight: bool,
) -> Option<Containment> {
    let (form, (values, matrix)) = (object.form, object.get(0));
    if form == Form::Box && (0..3).any(|axis| values[axis] > values[3 + axis]) {
        return Some(Containment::Outside);
    }
    let (body, is_round) = (Body::<N>::of(form, values, matrix), form == Form::Sphere);
    let mut crossing = Crossing([const { None }; 6]);
    let (mut is_out, mut sticks_out) = (Truth::from(false), Truth::from(false));
    for (side, kept) in frustum.sides.iter().flatten().zip(&mut crossing.0) {
        let cut = body.cut_by(side);
        let [wholly, partly] = cut.excludes(is_round);
        if wholly.yes {
            return Some(Containment::Outside);
        }
        (is_out, sticks_out) = (is_out | wholly, sticks_out | partly);
        *kept = (!partly.no).then_some(cut);
    }
    if is_tight && !sticks_out.no {
        is_out = is_out | is_parted(&crossing, is_round);
    }
    Some(match (is_out.known()?, sticks_out.known()?) {
        (true, _) => Containment::Outside,
        (false, true) => Containment::Crossing,
        (false, false) => Containment::Inside,
    })
}

/// An object as the image of the unit cube or ball. A box is taken at twice its size, which needs no halves.
struct Body<'a, N> {
    /// In world space.
    centre: [N; 3],
    /// Along its own axes.
    extent: [N; 3],
    matrix: Option<&'a Mat4>,
    is_doubled: bool,
}

impl<'a, N: Scalar> Body<'a, N> {
    fn of(form: Form, values: &[f32], matrix: Option<&'a Mat4>) -> Self {
        let first = [values[0], values[1], values[2]];
        let (centre, extent) = match form {
            Form::Point => (vector(first), vector([0.0; 3])),
            Form::Sphere => (vector(first), vector([values[3]; 3])),
            Form::Box => (
                [0, 1, 2].map(|axis| N::difference(values[3 + axis], -first[axis])),
                [0, 1, 2].map(|axis| N::difference(values[3 + axis], first[axis])),
            ),
        };
        let mut body = Body { centre, extent, matrix, is_doubled: form == Form::Box };
        if let Some(matrix) = matrix {
            body.centre = [0, 1, 2].map(|axis| matrix.row(axis)).map(|row| {
                dot(&vector(row.truncate().into()), &body.centre).plus(&body.at_scale(N::of(row.w)))
            });
        }
        body
    }

    fn at_scale(&self, length: N) -> N {
        if self.is_doubled { length.plus(&length) } else { length }
    }

    fn cut_by(&self, side: &HalfSpace) -> Cut<N> {
        let normal = side.normal::<N>();
        let along = |axis: usize| match self.matrix {
            Some(matrix) => {
                dot(&normal, &vector(matrix.col(axis).truncate().into())).times(&self.extent[axis])
            }
            None => normal[axis].times(&self.extent[axis]),
        };
        Cut {
            offset: dot(&normal, &self.centre).plus(&self.at_scale(side.offset())),
            normal: [0, 1, 2].map(along),
        }
    }
}

struct Crossing<N>([Option<Cut<N>>; 6]);

impl<N: Scalar> Cuts<N> for Crossing<N> {
    fn get(&self, plane: usize) -> Cut<N> {
        self.0[plane].clone().expect("only planes that cross are asked for")
    }

    fn crosses(&self, plane: usize) -> bool {
        self.0[plane].is_some()
    }

    fn any(mask: bool) -> bool {
        mask
    }
}
