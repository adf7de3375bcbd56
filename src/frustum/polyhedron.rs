//! Exact facts about the region inside some planes.

use crate::number::{Arithmetic, Exact, Number, Scalar, Truth, cross, decide, dot};
use crate::shape::HalfSpace;
use glam::DVec3;

type Sides = [Option<HalfSpace>; 6];

/// Every choice of `K` of the planes that exist.
pub(super) fn choices<const K: usize>(sides: &Sides) -> impl Iterator<Item = [&HalfSpace; K]> {
    (0..64u32).filter(|chosen| chosen.count_ones() == K as u32).filter_map(move |chosen| {
        let mut members = (0..6).filter(|face| chosen >> face & 1 != 0);
        let members = [(); K].map(|()| sides[members.next()?].as_ref());
        members.iter().all(Option::is_some).then(|| members.map(Option::unwrap))
    })
}

/// By Gordan's theorem there is no point strictly inside all planes just when positive weights make
/// some of the normals cancel, and the offsets add up to zero or less. Four are enough.
pub(super) fn has_volume(sides: &Sides) -> bool {
    !(choices(sides).any(|two| decide!(two_close_up(two)))
        || choices(sides).any(|three| decide!(three_close_up(three)))
        || choices(sides).any(|four| decide!(four_close_up(four))))
}

fn is_zero<N: Scalar>(number: &N) -> Truth<bool> {
    !number.absolute().is_positive()
}

fn two_close_up<N: Scalar>([a, b]: [&HalfSpace; 2]) -> Option<bool> {
    let (m, n) = (a.normal::<N>(), b.normal::<N>());
    let ([x, y, z], along) = (cross(&m, &n), dot(&m, &n));
    let room = dot(&m, &m).times(&b.offset()).minus(&along.times(&a.offset()));
    (is_zero(&x) & is_zero(&y) & is_zero(&z) & along.is_negative() & !room.is_positive()).known()
}

/// Where the normals lie in one plane, their cross products are parallel, and as long as the weights.
fn three_close_up<N: Scalar>(sides: [&HalfSpace; 3]) -> Option<bool> {
    let [a, b, c] = sides.map(HalfSpace::normal::<N>);
    let edges = [cross(&b, &c), cross(&c, &a), cross(&a, &b)];
    let weights = edges.each_ref().map(|edge| dot(edge, &edges[0]));
    let room = dot(&weights, &sides.map(HalfSpace::offset));
    (is_zero(&dot(&a, &edges[0]))
        & weights[1].is_positive()
        & weights[2].is_positive()
        & !room.is_positive())
    .known()
}

fn four_close_up<N: Scalar>(sides: [&HalfSpace; 4]) -> Option<bool> {
    let [a, b, c, d] = sides.map(HalfSpace::normal::<N>);
    let (ab, cd) = (cross(&a, &b), cross(&c, &d));
    let weights = [dot(&b, &cd), dot(&a, &cd).negated(), dot(&d, &ab), dot(&c, &ab).negated()];
    let room = (0..4)
        .map(|side| weights[side].times(&sides[side].offset()))
        .reduce(|sum, term| sum.plus(&term))?;
    let close_up = |is_above: fn(&N) -> Truth<bool>| {
        weights.iter().fold(!is_above(&room), |all, weight| all & is_above(weight))
    };
    (close_up(N::is_positive) | close_up(N::is_negative)).known()
}

/// Whether it reaches to infinity: along some edge, or everywhere along parallel planes.
pub(super) fn is_unbounded(sides: &Sides) -> bool {
    !choices(sides).any(|three| decide!(meet(three)))
        || choices(sides).any(|two| decide!(edge_is_endless(two, sides)))
}

fn meet<N: Scalar>(sides: [&HalfSpace; 3]) -> Option<bool> {
    (!is_zero(&Vertex::<N>::of(sides).weight)).known()
}

fn edge_is_endless<N: Scalar>(edge: [&HalfSpace; 2], sides: &Sides) -> Option<bool> {
    let direction = cross::<N>(&edge[0].normal(), &edge[1].normal());
    let (mut rises, mut falls) = (Truth::from(false), Truth::from(false));
    for side in sides.iter().flatten().filter(|side| !edge.contains(side)) {
        let slope = dot(&side.normal(), &direction);
        (rises, falls) = (rises | slope.is_positive(), falls | slope.is_negative());
    }
    (rises ^ falls).known()
}

/// The point `scaled / weight`, where three planes meet.
pub(super) struct Vertex<N> {
    pub scaled: [N; 3],
    /// Zero if they do not meet in one point.
    pub weight: N,
}

impl<N: Scalar> Vertex<N> {
    fn of(sides: [&HalfSpace; 3]) -> Self {
        let ([a, b, c], offsets) =
            (sides.map(HalfSpace::normal::<N>), sides.map(HalfSpace::offset));
        let edges = [cross(&b, &c), cross(&c, &a), cross(&a, &b)];
        let scaled =
            [0, 1, 2].map(|axis| dot(&edges.each_ref().map(|edge| edge[axis].clone()), &offsets));
        Vertex { scaled, weight: dot(&a, &edges[0]).negated() }
    }

    fn is_outside(&self, side: &HalfSpace) -> Truth<bool> {
        let height = dot(&side.normal(), &self.scaled).plus_product(&side.offset(), &self.weight);
        height.is_negative() & self.weight.is_positive()
            | height.is_positive() & self.weight.is_negative()
    }
}

impl Vertex<Exact> {
    /// With a positive weight.
    pub fn at(sides: [&HalfSpace; 3]) -> Option<Self> {
        let Vertex { scaled, weight } = Vertex::<Exact>::of(sides);
        let flip = |value| if weight.is_negative().yes { Exact::negated(&value) } else { value };
        is_zero(&weight).no.then(|| Vertex { scaled: scaled.map(flip), weight: weight.absolute() })
    }

    /// The point where three planes meet, if it belongs to the region.
    pub fn of_region(three: [&HalfSpace; 3], sides: &Sides) -> Option<Self> {
        decide!(is_corner(three, sides)).then(|| Self::at(three))?
    }

    pub fn point(&self) -> DVec3 {
        DVec3::from(self.scaled.each_ref().map(Exact::to_f64)) / self.weight.to_f64() + 0.0
    }
}

fn is_corner<N: Scalar>(three: [&HalfSpace; 3], sides: &Sides) -> Option<bool> {
    let vertex = Vertex::<N>::of(three);
    let others = sides.iter().flatten().filter(|side| !three.contains(side));
    others
        .fold(!is_zero(&vertex.weight), |is_corner, side| is_corner & !vertex.is_outside(side))
        .known()
}

/// Whether the last of a matrix's planes is the near one, which has the eye outside. That is not known
/// without a perspective.
pub(super) fn is_reversed(sides: &[HalfSpace; 6]) -> Option<bool> {
    let [first, last] = [4, 5].map(|side| decide!(has_eye_outside(sides, side)));
    (first != last).then_some(last)
}

fn has_eye_outside<N: Scalar>(sides: &[HalfSpace; 6], side: usize) -> Option<bool> {
    // The eye is where clip-space x, y and w are zero. In a parallel view w has a normal of exact zeros.
    let rows = [sides[1].minus, sides[3].minus, sides[1].plus]
        .map(|plus| HalfSpace { plus, minus: glam::Vec4::ZERO });
    Vertex::<N>::of(rows.each_ref()).is_outside(&sides[side]).known()
}
