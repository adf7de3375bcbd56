//! The reference and its trees against brute force in rationals, and every back end against both.

use crate::lattice::{Lattice, Warp};
use crate::rational::{Body, Line, Meeting};
use crate::{assert_close, cast_everywhere, list_everywhere, mesh_of};
use secant::glam::{Affine3A, Mat3};
use secant::{Filter, Hit, Model, Object, Ray, Rays, Scene, Side};

/// A scene, and each object's mask and primitives for the oracle.
#[derive(Default)]
struct World {
    scene: Scene,
    objects: Vec<(u32, Vec<Box<dyn Body>>)>,
}

/// A filter as the oracle reads it.
#[derive(Clone, Copy, Debug)]
enum Wish {
    All,
    Only(Side),
    Mask(u32),
    Ignoring(u32, u32),
}

impl Wish {
    fn filter(self) -> Filter {
        match self {
            Wish::All => Filter::ALL,
            Wish::Only(side) => Filter::ALL.only(side),
            Wish::Mask(mask) => Filter::ALL.mask(mask),
            Wish::Ignoring(object, primitive) => Filter::ALL.ignoring(object, primitive),
        }
    }

    fn allows(self, name: (u32, u32), mask: u32, front: bool) -> bool {
        match self {
            Wish::All => true,
            Wish::Only(side) => front == (side == Side::Front),
            Wish::Mask(wanted) => wanted & mask != 0,
            Wish::Ignoring(object, primitive) => name != (object, primitive),
        }
    }
}

impl World {
    fn add<T: Body + 'static>(
        &mut self,
        object: impl Into<Object>,
        bodies: impl IntoIterator<Item = T>,
    ) {
        let (mut edit, mask) = (self.scene.edit(), 1 << (self.objects.len() % 3));
        // A singular matrix is refused.
        if edit.add(object.into().with_mask(mask)).is_ok() {
            self.scene = edit.commit().unwrap();
            self.objects.push((mask, bodies.into_iter().map(|body| Box::new(body) as _).collect()));
        }
    }

    fn of_triangles(lattice: &mut Lattice, count: usize) -> World {
        let (mut world, triangles) = (World::default(), lattice.triangles(count));
        world.add(mesh_of(&triangles), triangles);
        world
    }

    fn of_everything(lattice: &mut Lattice, count: usize, linear: Warp) -> World {
        let mut world = World::of_triangles(lattice, count);
        let (spheres, boxes, disks, planes) =
            (lattice.spheres(count), lattice.boxes(count), lattice.disks(count), lattice.planes(1));
        world.add(spheres.clone(), spheres);
        world.add(boxes.clone(), boxes);
        world.add(disks.clone(), disks);
        world.add(planes.clone(), planes);
        let triangles = lattice.triangles(2);
        let model = Model::new(mesh_of(&triangles)).unwrap();
        for _ in 0..3 {
            let linear = Mat3::from_cols(
                lattice.vector(linear),
                lattice.vector(linear),
                lattice.vector(linear),
            );
            let matrix = Affine3A::from_mat3_translation(linear, lattice.point());
            world.add(
                Object::instance(&model, matrix),
                triangles.iter().map(|&triangle| (triangle, matrix)),
            );
        }
        world
    }

    /// The crossings in order. With `nudged`, those of the primitives that this line meets too.
    fn crossings(
        &self,
        line: &Line,
        nudged: Option<&Line>,
        wish: Wish,
    ) -> Vec<((u32, u32), Meeting)> {
        let mut found = Vec::new();
        for (object, (mask, bodies)) in (0..).zip(&self.objects) {
            for (primitive, body) in (0..).zip(bodies) {
                let mut meetings = body.meetings(line);
                match nudged {
                    Some(nudged) if !meetings.is_empty() && body.meetings(nudged).is_empty() => {
                        meetings.clear()
                    }
                    Some(_) => {}
                    None => meetings.extend(body.sliding_end(line)),
                }
                meetings.retain(|meeting| {
                    line.holds(&meeting.t) && wish.allows((object, primitive), *mask, meeting.front)
                });
                found.extend(meetings.into_iter().map(|meeting| ((object, primitive), meeting)));
            }
        }
        found.sort_by(|a, b| a.1.t.cmp(&b.1.t));
        found
    }

    fn assert_is(
        &self,
        hit: &Hit,
        (name, meeting): &((u32, u32), Meeting),
        context: &dyn std::fmt::Debug,
    ) {
        assert_eq!(((hit.object, hit.primitive), hit.front), (*name, meeting.front), "{context:?}");
        assert_close(hit.t, meeting.rounded_t(), 1e-6, context);
        if self.scene.triangle(hit.object, hit.primitive).is_some() {
            let (u, v) = (f64::from(hit.u), f64::from(hit.v));
            assert!(
                (u - meeting.u).abs() < 1e-6 && (v - meeting.v).abs() < 1e-6 && u + v <= 1.0,
                "{context:?}"
            );
        }
    }

    fn check_closest(&self, rays: Rays, lines: impl Iterator<Item = (Line, Wish)>) {
        let hits = cast_everywhere(&self.scene, rays);
        for (index, (hit, (line, wish))) in hits.iter().zip(lines).enumerate() {
            match self.crossings(&line, None, wish).first() {
                Some(first) => self.assert_is(hit, first, &(index, wish, hit)),
                None => assert_eq!(*hit, Hit::MISS, "ray {index}, {wish:?}"),
            }
        }
        assert!(
            hits.iter().any(Hit::is_hit) && !hits.iter().all(Hit::is_hit),
            "the case shows nothing"
        );
    }

    fn check_rays(&self, rays: &[Ray]) {
        self.check_closest(rays.into(), rays.iter().map(|ray| (Line::of(ray), Wish::All)));
    }

    fn check_lists(&self, rays: &[Ray], wishes: &[Wish]) {
        let filters: Vec<_> = wishes.iter().map(|wish| wish.filter()).collect();
        let lists = list_everywhere(&self.scene, Rays::new(rays).filtered(&filters));
        for ((ray, &wish), hits) in rays.iter().zip(wishes).zip(lists.iter()) {
            let line = Line::of(ray);
            let expected = self.crossings(&line, Some(&line.nudged()), wish);
            assert_eq!(hits.len(), expected.len(), "{ray:?} {wish:?} {hits:?}");
            hits.iter()
                .zip(&expected)
                .for_each(|(hit, expected)| self.assert_is(hit, expected, &(ray, wish, hits)));
        }
        assert!(lists.hits().len() > rays.len() / 2, "the case shows nothing");
    }
}

fn check_triangles(seed: u64, [triangles, rays]: [usize; 2], space: Warp, speed: Warp) {
    let mut lattice = Lattice::new(seed, space, speed);
    World::of_triangles(&mut lattice, triangles).check_rays(&lattice.rays(rays));
}

fn wishes(lattice: &mut Lattice, count: usize) -> Vec<Wish> {
    let rng = &mut lattice.rng;
    let wish = |_| {
        let ignoring = Wish::Ignoring(rng.u32(..8), rng.u32(..2));
        [
            Wish::All,
            Wish::Only(Side::Front),
            Wish::Only(Side::Back),
            Wish::Mask(rng.u32(..8)),
            ignoring,
        ][rng.usize(..5)]
    };
    (0..count).map(wish).collect()
}

const EXTREMES: [(i32, i32); 6] =
    [(70, 70), (-70, -70), (-148, 0), (125, -149), (-149, 126), (36, -39)];

#[test]
fn lattice_rays_through_edges_corners_and_ties() {
    for seed in 0..4 {
        check_triangles(seed, [3, 600], Warp::Whole, Warp::Whole);
    }
    check_triangles(4, [80, 300], Warp::Whole, Warp::Whole);
}

#[test]
fn lattice_rays_nudged_by_one_ulp() {
    check_triangles(5, [4, 900], Warp::Nudged, Warp::Nudged);
    check_triangles(6, [50, 120], Warp::Nudged, Warp::Nudged);
}

#[test]
fn lattices_at_the_ends_of_the_float_range() {
    for (seed, (space, speed)) in (7..).zip(EXTREMES) {
        check_triangles(seed, [4, 150], Warp::Scaled(space), Warp::Scaled(speed));
    }
}

#[test]
fn coordinates_of_every_magnitude_at_once() {
    check_triangles(20, [5, 100], Warp::Spread, Warp::Spread);
}

#[test]
fn ties_between_shapes_of_every_kind_and_instances() {
    for (seed, warp) in [(0, Warp::Whole), (1, Warp::Whole), (2, Warp::Nudged)] {
        let mut lattice = Lattice::new(seed, warp, warp);
        World::of_everything(&mut lattice, 3, warp).check_rays(&lattice.rays(300));
    }
}

#[test]
fn every_kind_of_shape_at_the_ends_of_the_float_range() {
    let scaled =
        EXTREMES.map(|(space, speed)| (Warp::Scaled(space), Warp::Scaled(speed), Warp::Whole));
    for (seed, (space, speed, linear)) in
        (0..).zip(scaled.into_iter().chain([(Warp::Whole, Warp::Whole, Warp::Spread)]))
    {
        let mut lattice = Lattice::new(seed, space, speed);
        World::of_everything(&mut lattice, 2, linear).check_rays(&lattice.rays(48));
    }
}

#[test]
fn filters_hide_what_they_name_and_nothing_else() {
    let mut lattice = Lattice::new(3, Warp::Whole, Warp::Whole);
    let (world, rays) = (World::of_everything(&mut lattice, 3, Warp::Whole), lattice.rays(500));
    let wishes = wishes(&mut lattice, rays.len());
    let filters: Vec<_> = wishes.iter().map(|wish| wish.filter()).collect();
    world.check_closest(Rays::new(&rays).filtered(&filters), rays.iter().map(Line::of).zip(wishes));
}

#[test]
fn crossings_are_those_of_a_ray_moved_by_an_infinitely_small_step() {
    for seed in 0..3 {
        let mut lattice = Lattice::new(seed, Warp::Whole, Warp::Whole);
        let world = World::of_everything(&mut lattice, 4, Warp::Whole);
        world.check_lists(&lattice.rays(300), &wishes(&mut lattice, 300));
    }
}

#[test]
fn lines_of_sight_run_exactly_between_their_points() {
    for (seed, warp) in [(0, Warp::Nudged), (1, Warp::Whole)] {
        let mut lattice = Lattice::new(seed, warp, warp);
        let world = World::of_everything(&mut lattice, 1, warp);
        let ends = std::iter::repeat_with(|| (lattice.point(), lattice.point()))
            .filter(|(start, end)| start != end);
        let (starts, ends): (Vec<_>, Vec<_>) = ends.take(400).unzip();
        let lines =
            starts.iter().zip(&ends).map(|(&start, &end)| (Line::between(start, end), Wish::All));
        world.check_closest(Rays::between(&starts, &ends), lines);
    }
}
