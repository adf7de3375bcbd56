//! The built-in cases.

use super::lattice::{Lattice, Warp};
use super::{Case, Culling, Pairs, Probes};
use crate::sample;
use crate::scene::{Filter, Mesh, Model, Object, Scene, Side};
use crate::shape::{Aabb, DRay, Disk, Plane, Ray, Sphere, Triangle};
use crate::voxel::Grid;
use fastrand::Rng;
use glam::{Affine3A, DVec3, Quat, Vec3};

const LATTICE_RAYS: usize = 1000;
const LATTICE_PROBES: usize = 60;
const LATTICE_FRUSTUMS: usize = 4;
const LATTICE_BOUNDS: usize = 203;
/// Of each kind, for a scene that the user brings.
const SCENE_RAYS: usize = 30_000;
const SCENE_PROBES: usize = 1000;

/// The built-in cases. They are the same on every run.
pub fn hard_cases() -> Vec<Case> {
    let mut cases = Vec::new();
    let mut add = |name: String, count: usize, space, speed| {
        let mut lattice = Lattice { rng: Rng::with_seed(cases.len() as u64), space, speed };
        cases.extend(lattice_cases(&name, count, &mut lattice));
    };
    for count in [1, 3, 12, 100] {
        add(format!("lattice of {count}"), count, Warp::Whole, Warp::Whole);
        add(format!("nudged lattice of {count}"), count, Warp::Nudged(0), Warp::Nudged(0));
    }
    let scales = [
        (-148, 0),
        (-130, -130),
        (-70, -70),
        (-45, 30),
        (-30, -30),
        (-30, 38),
        (36, -38),
        (37, 38),
        (70, 70),
        (124, -100),
        (124, 124),
    ];
    for (space, speed) in scales {
        add(
            format!("lattice at 2^{space}, directions at 2^{speed}"),
            12,
            Warp::Nudged(space),
            Warp::Nudged(speed),
        );
    }
    add("sizes spread over 29 orders of magnitude".into(), 200, Warp::Spread, Warp::Spread);
    add("lattice far from zero".into(), 12, Warp::Far, Warp::Nudged(0));
    add("nothing".into(), 0, Warp::Whole, Warp::Whole);

    cases.extend(seam_cases());
    cases.push(super::side_by_side::case());
    let cubes = scene_of([sample::cube(2.0), sample::cube(2.0), sample::cube(1.0)]);
    cases.push(Case::of_scene("coincident objects", cubes).thinned(10));
    cases.push(
        Case::of_scene("knot on terrain", scene_of([sample::knot(128), sample::terrain(32)]))
            .thinned(4),
    );
    let crowd = sample::crowd(&Model::new(sample::blob(8)).expect("the blob is valid"), 400, 1);
    let park = scene_of(
        crowd.into_iter().chain([sample::particles(2000, 1).into()]).chain(sample::still_life(48)),
    );
    cases.push(Case::of_scene("every shape, with instances", park.clone()).thinned(10));
    cases.push(Case {
        pairs: sample::pairs(10_000, 1),
        culling: sample::culling(10_000, 1),
        ..Case::new("ordinary pairs and bounds", Scene::default(), Vec::new())
    });
    cases.push(
        Case::of_scene("every shape, after edits", edited(&park, &mut Rng::with_seed(1)))
            .thinned(10),
    );
    cases
}

/// A mesh alone, which takes the quickest path, then every shape together, and then only what has an inside.
fn lattice_cases(name: &str, count: usize, lattice: &mut Lattice) -> [Case; 3] {
    let rays = |lattice: &mut Lattice| {
        lattice.valid::<Ray>(LATTICE_RAYS).into_iter().map(DRay::from).collect()
    };
    let plain = Case::new(name, scene_of([soup(&lattice.valid(count))]), rays(lattice));

    let few = count.div_ceil(4);
    let mut edit = Scene::default().edit();
    let corners: Vec<_> = (0..few.min(6)).map(|_| lattice.local_triangle()).collect();
    let model = Model::new(soup(&corners)).expect("the triangles are finite");
    let mut objects: Vec<Object> = vec![
        lattice.valid::<Sphere>(few).into(),
        soup(&lattice.valid(few)).into(),
        lattice.valid::<Aabb>(few).into(),
        lattice.valid::<Disk>(few).into(),
        lattice.valid::<Plane>(few.min(3)).into(),
    ];
    objects.extend((0..few.min(4) + 1).map(|_| Object::instance(&model, lattice.matrix())));
    for object in objects {
        // A singular matrix is refused, and left out.
        edit.add(object.with_mask(lattice.rng.u32(1..8))).ok();
    }
    let mut mixed = Case::new(
        format!("{name}, every shape"),
        edit.commit().expect("it is small"),
        rays(lattice),
    );
    mixed.filters = filters(&mixed, &mut lattice.rng);
    mixed.segments = [(); 2].map(|()| (0..LATTICE_RAYS).map(|_| lattice.point().into()).collect());
    mixed.pairs = Pairs {
        rays: lattice.valid(LATTICE_RAYS),
        spheres: lattice.valid(LATTICE_RAYS),
        boxes: lattice.valid(LATTICE_RAYS),
        planes: lattice.valid(LATTICE_RAYS),
        disks: lattice.valid(LATTICE_RAYS),
        triangles: lattice.valid(LATTICE_RAYS),
    };
    mixed.culling = Culling {
        frustums: (0..LATTICE_FRUSTUMS).map(|index| lattice.frustum(index % 2 == 0)).collect(),
        points: lattice.valid(LATTICE_BOUNDS),
        spheres: lattice.valid(LATTICE_BOUNDS),
        boxes: lattice.valid(LATTICE_BOUNDS),
        matrices: (0..LATTICE_BOUNDS).map(|_| lattice.matrix().into()).collect(),
    };
    mixed.probes = lattice.probes(LATTICE_PROBES);

    let (mut edit, model) =
        (Scene::default().edit(), Model::new(lattice.tetrahedron(true)).expect("it is valid"));
    let mut objects: Vec<Object> = vec![
        lattice.valid::<Sphere>(1).into(),
        lattice.valid::<Aabb>(1).into(),
        lattice.valid::<Disk>(1).into(),
    ];
    objects.extend((0..few.min(3)).flat_map(|_| {
        [lattice.tetrahedron(false).into(), Object::instance(&model, lattice.matrix())]
    }));
    objects.into_iter().for_each(|object| drop(edit.add(object)));
    let solids = Case::new(
        format!("{name}, closed meshes"),
        edit.commit().expect("it is small"),
        Vec::new(),
    );
    [plain, mixed, Case { probes: lattice.probes(LATTICE_PROBES), ..solids }]
}

/// Half of the rays see everything.
fn filters(case: &Case, rng: &mut Rng) -> Vec<Filter> {
    let objects = case.scene.object_count().max(1) as u32;
    let filter = |_| match rng.u8(..8) {
        0 => Filter::ALL.only(Side::Front),
        1 => Filter::ALL.only(Side::Back),
        2 => Filter::ALL.mask(rng.u32(..8)),
        3 => Filter::ALL.ignoring(rng.u32(..objects), rng.u32(..2)),
        _ => Filter::ALL,
    };
    (0..case.rays.len()).map(filter).collect()
}

/// Rays from inside a closed mesh at its vertices and edges.
fn seam_cases() -> Vec<Case> {
    let (blob, inside) = (sample::blob(24), DVec3::new(0.1, 0.05, -0.2));
    let placed = |place: &dyn Fn(DVec3) -> Vec3| {
        let mesh =
            Mesh::new(blob.vertices().map(place), blob.triangles()).expect("the blob stays finite");
        (sample::seam_rays(&mesh, place(inside).into()), mesh)
    };
    let mut cases = Vec::new();
    for (scale, shift) in [(1.0, 0.0), (1e-6, 0.0), (1e6, 0.0), (1.0, 5000.0)] {
        let (rays, mesh) = placed(&|point| (point * scale + shift).as_vec3());
        cases.push(Case::new(
            format!("seams of a closed mesh at {scale:e}·x + {shift}"),
            scene_of([mesh]),
            rays,
        ));
    }
    let model = Model::new(blob.clone()).expect("the blob is valid");
    for scale in [Vec3::new(-1.0, 30.0, 0.1), Vec3::new(1e-4, 1.0, 1e3)] {
        let matrix = Affine3A::from_scale_rotation_translation(
            scale,
            Quat::from_rotation_y(0.7),
            Vec3::splat(3.0),
        );
        let rays = placed(&|point| matrix.as_daffine3().transform_point3(point).as_vec3()).0;
        cases.push(Case::new(
            format!("seams of an instance scaled by {scale}"),
            scene_of([Object::instance(&model, matrix)]),
            rays,
        ));
    }
    cases
}

/// Several rounds of changes, which leave layers with removed members, and refitted trees.
fn edited(scene: &Scene, rng: &mut Rng) -> Scene {
    let blob = sample::blob(8);
    let round = |scene: Scene, round: u32| {
        let (mut edit, objects): (_, Vec<_>) = (scene.edit(), scene.objects().collect());
        for _ in 0..40 >> round {
            let object = objects[rng.usize(..objects.len())];
            let shift = Vec3::new(rng.f32(), rng.f32(), rng.f32()) * 4.0;
            // Not every change suits every object.
            let _ = match rng.u8(..6) {
                0 => edit.remove(object),
                1 => edit.set_mask(object, rng.u32(..2)),
                2 => edit.set_vertices(
                    object,
                    blob.vertices().map(|vertex| vertex * 1.1).collect::<Vec<_>>(),
                ),
                3 => edit.add(vec![Sphere::new(shift, 0.3)]).map(drop),
                _ => edit.set_transform(object, Affine3A::from_translation(shift)),
            };
        }
        edit.commit().expect("it is small")
    };
    (0..4).fold(scene.clone(), round)
}

impl Case {
    pub(super) fn new(name: impl Into<String>, scene: Scene, rays: Vec<DRay>) -> Case {
        Case {
            name: name.into(),
            scene,
            rays,
            filters: vec![Filter::ALL],
            segments: Default::default(),
            pairs: Pairs::default(),
            culling: Culling::default(),
            probes: Probes::default(),
        }
    }

    /// Random rays and segments, rays from inside the scene's box at triangles' corners and edges, and
    /// rays along the axes through corners. Also random points and boxes, and a grid.
    pub fn of_scene(name: impl Into<String>, scene: Scene) -> Case {
        let mut rng = Rng::with_seed(2);
        let mut rays = sample::random_rays(&scene, SCENE_RAYS, 3);
        let segments =
            [0, 1].map(|end| rays.iter().skip(end).step_by(2).map(|ray| ray.origin).collect());
        let objects: Vec<_> =
            scene.objects().filter(|&object| scene.primitives_in(object) > 0).collect();
        for index in 0..SCENE_RAYS {
            let Some(&object) = rng.choice(&objects) else { break };
            let Some(triangle) =
                scene.triangle(object, rng.u32(..scene.primitives_in(object) as u32))
            else {
                continue;
            };
            let [a, b] = [(); 2].map(|()| {
                DVec3::from(Vec3::from(triangle.corners()[rng.usize(..3)])) + scene.origin()
            });
            let origin = rays[index].origin;
            rays.extend([
                DRay::new(origin, (a + b) / 2.0 - origin),
                DRay::line(a, DVec3::AXES[index % 3]),
            ]);
        }
        rays.retain(|ray| ray.flaw(scene.origin()).is_none());
        Case { segments, probes: probes_in(&scene), ..Case::new(name, scene, rays) }
    }

    fn thinned(mut self, keep_one_in: usize) -> Case {
        self.rays = self
            .rays
            .chunks(2 * keep_one_in)
            .flat_map(|rays| rays.iter().take(2).copied())
            .collect();
        self.segments.iter_mut().for_each(|points| points.truncate(points.len() / keep_one_in));
        self
    }
}

/// Half of the points lie near a surface.
fn probes_in(scene: &Scene) -> Probes {
    let Some(bounds) = scene.bounds() else { return Probes::default() };
    let (mut rng, mut points) =
        (Rng::with_seed(4), sample::surface_points(scene, SCENE_PROBES / 2, 1));
    points.extend(sample::box_points(scene, SCENE_PROBES - points.len(), 2));
    let size = (bounds.max / 50.0 - bounds.min / 50.0).max_element();
    let mut vector = || Vec3::new(rng.f32(), rng.f32(), rng.f32()) * size;
    // It lies askew, as a grid that fits exactly has many ties.
    let grid = Grid::around(scene, 12).and_then(|fit| {
        Grid::new(fit.origin() - f64::from(size) / 7.0, fit.cell() * 1.03, fit.size())
    });
    Probes {
        corners: points.iter().map(|&point| point + vector().as_dvec3()).collect(),
        radii: points.iter().map(|_| vector().x).collect(),
        motions: points.iter().map(|_| (vector() - vector()) * 10.0).collect(),
        grid: grid.ok(),
        points,
    }
}

fn scene_of(objects: impl IntoIterator<Item = impl Into<Object>>) -> Scene {
    Scene::new(objects).expect("generated objects are valid")
}

/// Finite triangles that share no vertex.
fn soup(triangles: &[Triangle]) -> Mesh {
    let corners: Vec<u32> = (0..3 * triangles.len() as u32).collect();
    Mesh::new(triangles.iter().flat_map(Triangle::corners), corners.as_chunks().0)
        .expect("the triangles are finite")
}
