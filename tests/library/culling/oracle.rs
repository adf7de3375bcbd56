//! Culling in rationals, by other routes than the library's: it looks for a point that the object and the
//! frustum share, where the library looks for a plane between them.

use super::{cull_everywhere, from_rows, perspective};
use crate::rational::{Number, exactly};
use fastrand::Rng;
use num_traits::{Signed, Zero};
use secant::glam::{Mat4, Vec3, Vec4};
use secant::{Aabb, Bounds, Containment, Depth, Face, Frustum, Plane, Sphere};

type Point = [Number; 3];
/// `n` and `d` of `n·p + d ≥ 0`.
type Side = (Point, Number);

fn dot(a: &Point, b: &Point) -> Number {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn height((normal, offset): &Side, point: &Point) -> Number {
    dot(normal, point) + offset
}

fn step(start: &Point, direction: &Point, length: &Number) -> Point {
    [0, 1, 2].map(|axis| &start[axis] + &direction[axis] * length)
}

fn point(vector: Vec3) -> Point {
    vector.to_array().map(exactly)
}

fn sides_of(matrix: Mat4, is_zero_to_one: bool) -> Vec<Side> {
    let blend = |w: f32, row: usize, sign: f32| {
        let entry = |column: usize| {
            exactly(w * matrix.row(3)[column]) + exactly(sign * matrix.row(row)[column])
        };
        ([0, 1, 2].map(entry), entry(3))
    };
    let near = if is_zero_to_one { 0.0 } else { 1.0 };
    vec![
        blend(1.0, 0, 1.0),
        blend(1.0, 0, -1.0),
        blend(1.0, 1, 1.0),
        blend(1.0, 1, -1.0),
        blend(near, 2, 1.0),
        blend(1.0, 2, -1.0),
    ]
}

fn in_local_space(sides: &[Side], matrix: Mat4) -> Vec<Side> {
    let column = |index: usize| point(matrix.col(index).truncate());
    sides
        .iter()
        .map(|side| ([0, 1, 2].map(|axis| dot(&side.0, &column(axis))), height(side, &column(3))))
        .collect()
}

/// Whether a point inside all sides is accepted, among the projections of `from` on every face, edge and corner.
fn reaches(
    sides: &[Side],
    from: &Point,
    normals: &[Point],
    first: usize,
    accepts: &dyn Fn(&Point) -> bool,
) -> bool {
    if !accepts(from) {
        // Each further projection only moves further away.
        return false;
    }
    sides.iter().all(|side| !height(side, from).is_negative())
        || (first..sides.len()).any(|index| {
            let across = normals.iter().fold(sides[index].0.clone(), |rest, normal| {
                step(&rest, normal, &(-dot(&rest, normal) / dot(normal, normal)))
            });
            let square = dot(&across, &across);
            !square.is_zero() && {
                let foot = step(from, &across, &(-height(&sides[index], from) / square));
                reaches(sides, &foot, &[normals, &[across]].concat(), index + 1, accepts)
            }
        })
}

fn ball_meets(sides: &[Side], sphere: &Sphere) -> bool {
    let (centre, radius) = (point(sphere.centre), exactly(sphere.radius));
    reaches(sides, &centre, &[], 0, &|other| {
        let spoke = step(other, &centre, &exactly(-1.0));
        dot(&spoke, &spoke) <= &radius * &radius
    })
}

fn corners(aabb: &Aabb) -> [Point; 8] {
    std::array::from_fn(|corner| {
        [0, 1, 2].map(|axis| exactly([aabb.min, aabb.max][corner >> axis & 1][axis]))
    })
}

/// Either something of a face survives clipping, or all of the region is within the box.
fn box_meets(sides: &[Side], aabb: &Aabb) -> bool {
    let corners = corners(aabb);
    let clip = |polygon: Vec<Point>, side: &Side| {
        let (heights, mut kept): (Vec<_>, _) =
            (polygon.iter().map(|corner| height(side, corner)).collect(), Vec::new());
        for (index, corner) in polygon.iter().enumerate() {
            let next = (index + 1) % polygon.len();
            kept.extend((!heights[index].is_negative()).then(|| corner.clone()));
            if (&heights[index] * &heights[next]).is_negative() {
                let edge = step(&polygon[next], corner, &exactly(-1.0));
                kept.push(step(
                    corner,
                    &edge,
                    &(&heights[index] / (&heights[index] - &heights[next])),
                ));
            }
        }
        kept
    };
    let faces =
        [[0, 1, 3, 2], [4, 5, 7, 6], [0, 1, 5, 4], [2, 3, 7, 6], [0, 2, 6, 4], [1, 3, 7, 5]];
    let survives = |face: &[usize; 4]| {
        !sides.iter().fold(face.map(|corner| corners[corner].clone()).to_vec(), clip).is_empty()
    };
    let has_room = |other: &Point| {
        (0..3).all(|axis| corners[0][axis] <= other[axis] && other[axis] <= corners[7][axis])
    };
    let found = std::cell::Cell::new(false);
    faces.iter().any(survives) || {
        reaches(sides, &corners[0], &[], 0, &|other| {
            found.set(has_room(other));
            true
        }) && found.get()
    }
}

/// Whether the six planes keep it, and whether it meets the frustum.
fn box_verdicts(sides: &[Side], aabb: &Aabb) -> [bool; 2] {
    let corners = corners(aabb);
    let passes = !aabb.is_empty()
        && sides
            .iter()
            .all(|side| corners.iter().any(|corner| !height(side, corner).is_negative()));
    [passes, passes && box_meets(sides, aabb)]
}

fn ball_verdicts(sides: &[Side], sphere: &Sphere) -> [bool; 2] {
    let passes = sides.chunks(1).all(|side| ball_meets(side, sphere));
    [passes, passes && ball_meets(sides, sphere)]
}

/// Each kind of projection, and whether its depth starts at zero.
fn projections() -> Vec<(Mat4, bool)> {
    let parallel = from_rows([
        [0.25, 0.0, 0.0, 0.0],
        [0.0, 0.5, 0.0, 0.5],
        [0.0, 0.0, -0.125, 0.0],
        [0.0, 0.0, 0.0, 1.0],
    ]);
    let off_centre = from_rows([
        [2.0, 0.0, 1.0, 0.0],
        [0.0, 1.0, -0.5, 0.0],
        [0.25, 0.0, -1.25, -2.5],
        [0.0, 0.0, -1.0, 0.0],
    ]);
    vec![
        (perspective([-1.25, -2.5]), true),
        (perspective([-1.5, -5.0]), false),
        (perspective([0.25, 2.5]), true),
        (perspective([-1.0, -2.0]), true),
        (perspective([-1.0, -2.0]), false),
        (perspective([0.0, 0.5]), true),
        (Mat4::from_scale(Vec3::new(-1.0, 2.0, 1.0)) * perspective([-1.25, -2.5]), true),
        (off_centre, true),
        (parallel, true),
        (parallel, false),
    ]
}

struct Lattice {
    rng: Rng,
    scale: f32,
    is_nudged: bool,
}

impl Lattice {
    fn nudged(&mut self, value: f32) -> f32 {
        if self.is_nudged && value != 0.0 {
            [value.next_down(), value, value, value.next_up()][self.rng.usize(..4)]
        } else {
            value
        }
    }

    fn lengths(&mut self, range: std::ops::RangeInclusive<i8>) -> Vec3 {
        [(); 3]
            .map(|()| f32::from(self.rng.i8(range.clone())) * self.scale)
            .map(|length| self.nudged(length))
            .into()
    }

    /// It may mirror, shear and be singular.
    fn matrix(&mut self) -> Mat4 {
        let [x, y, z] = [(); 3].map(|()| (self.lengths(-1..=1) / self.scale).extend(0.0));
        Mat4::from_cols(x, y, z, self.lengths(-2..=2).extend(1.0))
    }

    /// Every other one looks along an axis, and every third is made from its planes.
    fn frustum(
        &mut self,
        index: usize,
        (projection, is_zero_to_one): (Mat4, bool),
    ) -> (Frustum, Vec<Side>) {
        let turn = if index.is_multiple_of(2) {
            Mat4::IDENTITY
        } else {
            from_rows([
                [1.0, 1.0, 0.0, 0.0],
                [0.0, -1.0, 1.0, 0.0],
                [0.5, -0.5, -0.5, 0.0],
                [0.0, 0.0, 0.0, 1.0],
            ])
        };
        let view = Mat4::from_translation(Vec3::new(1.0, 0.0, -5.0))
            * turn
            * Mat4::from_scale(Vec3::splat(1.0 / self.scale));
        let mut matrix = projection * view;
        (matrix.x_axis.x, matrix.w_axis.y) =
            (self.nudged(matrix.x_axis.x), self.nudged(matrix.w_axis.y));
        let frustum = Frustum::new(
            matrix,
            if is_zero_to_one { Depth::ZeroToOne } else { Depth::MinusOneToOne },
        )
        .unwrap();
        if index % 3 != 2 {
            return (frustum, sides_of(matrix, is_zero_to_one));
        }
        let planes = Face::ALL.map(|face| frustum.plane(face));
        let side = |plane: &Plane| (point(plane.normal), exactly(plane.offset));
        (Frustum::from_planes(planes).unwrap(), planes.iter().flatten().map(side).collect())
    }
}

fn agree_with_the_oracle(seed: u64, scale: f32, is_nudged: bool, count: usize) {
    let lattice = &mut Lattice { rng: Rng::with_seed(seed), scale, is_nudged };
    let mut only_tight_drops = [0; 2];
    for (index, projection) in projections().into_iter().enumerate() {
        let (frustum, sides) = lattice.frustum(index + seed as usize, projection);
        let mut boxes: Vec<_> = (0..count)
            .map(|_| (lattice.lengths(-12..=8), lattice.lengths(0..=9)))
            .map(|(min, size)| Aabb::new(min, min + size))
            .collect();
        boxes[0] = Aabb::new(Vec3::ONE * scale, Vec3::ZERO);
        boxes[1] = Aabb::new(Vec3::ONE * -40.0 * scale, Vec3::ONE * 40.0 * scale);
        let spheres: Vec<_> = (0..count)
            .map(|_| Sphere::new(lattice.lengths(-10..=10), lattice.lengths(0..=7).x))
            .collect();
        let matrices: Vec<_> = (0..count).map(|_| lattice.matrix()).collect();
        for is_placed in [false, true] {
            let local = |object: usize| {
                if is_placed { in_local_space(&sides, matrices[object]) } else { sides.clone() }
            };
            let verdicts: [Vec<_>; 2] = [
                (0..count).map(|object| box_verdicts(&local(object), &boxes[object])).collect(),
                (0..count).map(|object| ball_verdicts(&local(object), &spheres[object])).collect(),
            ];
            for (form, bounds) in
                [Bounds::new(&boxes), Bounds::new(&spheres)].into_iter().enumerate()
            {
                let expected = [0, 1].map(|mode| {
                    (0..count as u32)
                        .filter(|&object| verdicts[form][object as usize][mode])
                        .collect::<Vec<_>>()
                });
                let found = cull_everywhere(
                    &[frustum, frustum.tight()],
                    if is_placed { bounds.placed(&matrices) } else { bounds },
                );
                assert_eq!(found, expected, "form {form}, placed: {is_placed}, {frustum:?}");
                only_tight_drops[form] += expected[0].len() - expected[1].len();
            }
        }
        for aabb in &boxes {
            let is_inside = corners(aabb)
                .iter()
                .all(|corner| sides.iter().all(|side| !height(side, corner).is_negative()));
            let expected = match frustum.tight().keeps(aabb).unwrap() {
                false => Containment::Outside,
                true if is_inside => Containment::Inside,
                true => Containment::Crossing,
            };
            assert_eq!(frustum.classify(aabb).unwrap(), expected);
        }
    }
    assert!(only_tight_drops.iter().all(|&drops| drops > 10), "{only_tight_drops:?}");
}

#[test]
fn lattice_bounds_in_every_kind_of_frustum() {
    agree_with_the_oracle(0, 1.0, false, 150);
    agree_with_the_oracle(1, 1.0, false, 150);
}

#[test]
fn nudged_lattice_bounds() {
    agree_with_the_oracle(2, 1.0, true, 70);
}

#[test]
fn huge_and_tiny_lattice_bounds() {
    agree_with_the_oracle(3, 2f32.powi(70), false, 50);
    agree_with_the_oracle(4, 2f32.powi(-70), false, 50);
}

#[test]
fn planes_are_refused_just_when_they_enclose_nothing() {
    let (rng, mut refused) = (&mut Rng::with_seed(1), 0);
    for _ in 0..300 {
        let coefficients =
            std::iter::repeat_with(|| Vec4::from([(); 4].map(|()| f32::from(rng.i8(-1..=1)))));
        let planes: Vec<_> = coefficients
            .filter(|plane| plane.truncate() != Vec3::ZERO)
            .take(6)
            .map(|plane| Plane::new(plane.truncate(), plane.w))
            .collect();
        // With such coefficients, any room that there is holds a ball far larger than this margin.
        let sides: Vec<_> = planes
            .iter()
            .map(|plane| (point(plane.normal), exactly(plane.offset - 1.0 / 1024.0)))
            .collect();
        let has_room = reaches(&sides, &point(Vec3::ZERO), &[], 0, &|_| true);
        assert_eq!(
            Frustum::from_planes(<[Plane; 6]>::try_from(&planes[..]).unwrap()).is_ok(),
            has_room,
            "{planes:?}"
        );
        refused += usize::from(!has_room);
    }
    assert!((60..240).contains(&refused), "{refused}");
}
