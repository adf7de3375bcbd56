//! An oracle in rationals that shares nothing with the library, and takes other routes: areas about the
//! point in a triangle's plane, the nearest point to a sphere's centre, and clipping for boxes.

use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::{Signed, ToPrimitive, Zero};
use secant::glam::{Affine3A, Vec3};
use secant::{Aabb, Disk, Plane, Ray, Sphere, Triangle};

pub type Number = BigRational;
pub type Point = [Number; 3];

pub fn exactly(value: f32) -> Number {
    Number::from_float(value).unwrap()
}

pub fn point(vector: Vec3) -> Point {
    vector.to_array().map(exactly)
}

pub fn minus(a: &Point, b: &Point) -> Point {
    [0, 1, 2].map(|axis| &a[axis] - &b[axis])
}

pub fn dot(a: &Point, b: &Point) -> Number {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// Twice the area, as a vector.
pub fn area(a: &Point, b: &Point, c: &Point) -> Point {
    let (p, q) = (minus(b, a), minus(c, a));
    [(1, 2), (2, 0), (0, 1)].map(|(i, j)| &p[i] * &q[j] - &p[j] * &q[i])
}

/// Exact for a square, and else good to 256 bits.
fn square_root(square: &Number) -> Number {
    Number::new(((square.numer() * square.denom()) << 512u32).sqrt(), square.denom() << 256u32)
}

pub struct Line {
    origin: Point,
    direction: Point,
    range: [f32; 2],
}

impl Line {
    pub fn of(ray: &Ray) -> Line {
        Line {
            origin: point(ray.origin),
            direction: point(ray.direction),
            range: [ray.t_min, ray.t_max],
        }
    }

    pub fn between(start: Vec3, end: Vec3) -> Line {
        Line {
            origin: point(start),
            direction: minus(&point(end), &point(start)),
            range: [0.0, 1.0],
        }
    }

    /// Moved by (ε, ε², ε³), for an ε that is nothing beside small whole numbers.
    pub fn nudged(&self) -> Line {
        let step = |axis: usize| Number::new(1.into(), BigInt::from(1) << (30 * (axis + 1)));
        Line {
            origin: [0, 1, 2].map(|axis| &self.origin[axis] + step(axis)),
            direction: self.direction.clone(),
            ..*self
        }
    }

    fn at(&self, t: &Number) -> Point {
        [0, 1, 2].map(|axis| &self.origin[axis] + t * &self.direction[axis])
    }

    pub fn starts_by(&self, t: &Number) -> bool {
        if self.range[0].is_finite() { exactly(self.range[0]) <= *t } else { self.range[0] < 0.0 }
    }

    pub fn lasts_to(&self, t: &Number) -> bool {
        if self.range[1].is_finite() { exactly(self.range[1]) >= *t } else { self.range[1] > 0.0 }
    }

    pub fn holds(&self, t: &Number) -> bool {
        self.starts_by(t) && self.lasts_to(t)
    }

    fn meet_plane(&self, normal: &Point, offset: &Number) -> Option<Meeting> {
        let speed = Some(dot(normal, &self.direction)).filter(|speed| !speed.is_zero())?;
        Some(Meeting::new(-(dot(normal, &self.origin) + offset) / &speed, speed.is_negative()))
    }
}

pub struct Meeting {
    pub t: Number,
    pub u: f64,
    pub v: f64,
    pub front: bool,
}

impl Meeting {
    fn new(t: Number, front: bool) -> Meeting {
        Meeting { t, u: 0.0, v: 0.0, front }
    }

    /// The nearest finite `f32`.
    pub fn rounded_t(&self) -> f32 {
        (self.t.to_f64().unwrap() as f32).clamp(f32::MIN, f32::MAX)
    }
}

pub trait Body {
    /// Where the whole line meets the surface: nowhere, once, or at an entry and an exit.
    fn meetings(&self, line: &Line) -> Vec<Meeting>;

    /// The end of a range that lies wholly in a face.
    fn sliding_end(&self, _: &Line) -> Option<Meeting> {
        None
    }
}

fn meet_triangle(line: &Line, [a, b, c]: &[Point; 3]) -> Option<Meeting> {
    let normal = area(a, b, c);
    let meeting = line.meet_plane(&normal, &-dot(&normal, a))?;
    let (point, axis) = (line.at(&meeting.t), normal.iter().position(|part| !part.is_zero())?);
    let share = |a, b, c| {
        Some(&area(a, b, c)[axis] / &normal[axis]).filter(|share| !share.is_negative())?.to_f64()
    };
    share(&point, b, c)?;
    Some(Meeting { u: share(a, &point, c)?, v: share(a, b, &point)?, ..meeting })
}

impl Body for Triangle {
    fn meetings(&self, line: &Line) -> Vec<Meeting> {
        Vec::from_iter(meet_triangle(line, &[self.a, self.b, self.c].map(point)))
    }
}

pub fn placed(triangle: &Triangle, matrix: &Affine3A) -> [Point; 3] {
    let [x, y, z, shift] = matrix.to_cols_array_2d().map(|column| point(column.into()));
    [triangle.a, triangle.b, triangle.c].map(|corner| {
        [0, 1, 2].map(|axis| {
            dot(&[&x, &y, &z].map(|column| column[axis].clone()), &point(corner)) + &shift[axis]
        })
    })
}

/// A triangle of an instance.
impl Body for (Triangle, Affine3A) {
    fn meetings(&self, line: &Line) -> Vec<Meeting> {
        let [x, y, z, _] = self.1.to_cols_array_2d().map(|column| point(column.into()));
        let is_mirrored = dot(&area(&point(Vec3::ZERO), &x, &y), &z).is_negative();
        let meeting = meet_triangle(line, &placed(&self.0, &self.1));
        Vec::from_iter(
            meeting.map(|meeting| Meeting { front: meeting.front != is_mirrored, ..meeting }),
        )
    }
}

impl Body for Plane {
    fn meetings(&self, line: &Line) -> Vec<Meeting> {
        Vec::from_iter(line.meet_plane(&point(self.normal), &exactly(self.offset)))
    }
}

impl Body for Disk {
    fn meetings(&self, line: &Line) -> Vec<Meeting> {
        let (centre, normal) = (point(self.centre), point(self.normal));
        let is_within = |meeting: &Meeting| {
            let spoke = minus(&line.at(&meeting.t), &centre);
            dot(&spoke, &spoke) <= exactly(self.radius).pow(2)
        };
        Vec::from_iter(line.meet_plane(&normal, &-dot(&normal, &centre)).filter(is_within))
    }
}

impl Body for Sphere {
    fn meetings(&self, line: &Line) -> Vec<Meeting> {
        let (centre, speed) = (point(self.centre), dot(&line.direction, &line.direction));
        let nearest = dot(&minus(&centre, &line.origin), &line.direction) / &speed;
        let gap = minus(&line.at(&nearest), &centre);
        let room = exactly(self.radius).pow(2) - dot(&gap, &gap);
        if room.is_negative() {
            return Vec::new();
        }
        let half = square_root(&(room / speed));
        vec![Meeting::new(&nearest - &half, true), Meeting::new(nearest + half, false)]
    }
}

impl Body for Aabb {
    /// The first and the last point of the faces' planes that is in the box.
    fn meetings(&self, line: &Line) -> Vec<Meeting> {
        let (min, max) = (point(self.min), point(self.max));
        let planes = (0..3).filter(|&axis| !line.direction[axis].is_zero()).flat_map(|axis| {
            [&min, &max].map(|corner| (&corner[axis] - &line.origin[axis]) / &line.direction[axis])
        });
        let is_inside = |t: &Number| {
            line.at(t).iter().enumerate().all(|(axis, at)| min[axis] <= *at && *at <= max[axis])
        };
        let inside: Vec<_> = planes.filter(is_inside).collect();
        let ends = [(inside.iter().min(), true), (inside.iter().max(), false)];
        ends.into_iter().filter_map(|(t, front)| Some(Meeting::new(t?.clone(), front))).collect()
    }

    fn sliding_end(&self, line: &Line) -> Option<Meeting> {
        let [enter, exit] = <[_; 2]>::try_from(self.meetings(line)).ok()?;
        let in_face = |axis: usize| {
            line.direction[axis].is_zero()
                && [self.min, self.max]
                    .iter()
                    .any(|corner| exactly(corner[axis]) == line.origin[axis])
        };
        let is_within =
            !line.starts_by(&enter.t) && !line.lasts_to(&exit.t) && line.range[0] <= line.range[1];
        (is_within && (0..3).any(in_face)).then(|| Meeting::new(exactly(line.range[1]), false))
    }
}

/// Whether anything is left of the triangle once each face of the box has clipped it.
pub fn overlap(triangle: &Triangle, aabb: &Aabb) -> bool {
    clips([triangle.a, triangle.b, triangle.c].map(point), &[aabb.min, aabb.max].map(point))
}

pub fn clips(corners: [Point; 3], [min, max]: &[Point; 2]) -> bool {
    let mut polygon = corners.to_vec();
    for (axis, corner, sign) in (0..3).flat_map(|axis| [(axis, min, 1.0), (axis, max, -1.0)]) {
        let depth = |vertex: &Point| (&vertex[axis] - &corner[axis]) * exactly(sign);
        let mut clipped = Vec::new();
        for (start, end) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
            let (from, to) = (depth(start), depth(end));
            if !from.is_negative() {
                clipped.push(start.clone());
            }
            if (&from * &to).is_negative() {
                let edge =
                    Line { origin: start.clone(), direction: minus(end, start), range: [0.0, 1.0] };
                clipped.push(edge.at(&(&from / (&from - to))));
            }
        }
        polygon = clipped;
    }
    !polygon.is_empty()
}

/// The least squared distance from a point to the edges, or to the face if the point lies over it.
pub fn squared_distance([a, b, c]: &[Point; 3], from: &Point) -> Number {
    let to_edge = |(start, end): (&Point, &Point)| {
        let (edge, spoke) = (minus(end, start), minus(from, start));
        let (along, square) = (dot(&spoke, &edge), dot(&edge, &edge));
        let share = if square.is_zero() {
            square.clone()
        } else {
            (&along / &square).clamp(exactly(0.0), exactly(1.0))
        };
        dot(&spoke, &spoke) - &share * (along * exactly(2.0) - &share * square)
    };
    let (edges, normal) = ([(a, b), (b, c), (c, a)], area(a, b, c));
    if edges.iter().all(|(start, end)| dot(&area(start, end, from), &normal).is_positive()) {
        return dot(&minus(from, a), &normal).pow(2) / dot(&normal, &normal);
    }
    edges.map(to_edge).into_iter().min().unwrap()
}
