//! Lattice triangles, plain and in instances, against rationals.

use super::everywhere;
use crate::lattice::{Lattice, Warp};
use crate::rational::{self, Number, Point, clips, exactly, point, squared_distance};
use crate::{engines, mesh_of};
use num_traits::ToPrimitive;
use secant::glam::{Affine3A, Mat3, Vec3};
use secant::{Aabb, Fill, Grid, Model, Object, Points, Primitive, Scene, Sweeps};

const WARPS: [(Warp, f32); 4] = [
    (Warp::Whole, 1.0),
    (Warp::Nudged, 1.0),
    (Warp::Scaled(70), (1u128 << 70) as f32),
    (Warp::Scaled(-70), 1.0 / (1u128 << 70) as f32),
];

/// A mesh, and a sheared mirror image of it.
fn scene(lattice: &mut Lattice) -> (Scene, Vec<(Primitive, [Point; 3])>) {
    let mut triangles = lattice.triangles(4);
    (triangles[2].b, triangles[3].b, triangles[3].c) =
        (triangles[2].a, triangles[3].a, triangles[3].a);
    let shear = Mat3::from_cols_array(&[0.0, 1.0, 0.0, 1.0, 0.0, 0.5, 0.0, 0.25, 1.0]);
    let matrices = [Affine3A::IDENTITY, Affine3A::from_mat3_translation(shear, lattice.point())];
    let instance = Object::instance(&Model::new(mesh_of(&triangles)).unwrap(), matrices[1]);
    let all =
        (0..2).flat_map(|object| (0..4).map(move |primitive| Primitive { object, primitive }));
    let corners = all.map(|id| {
        (id, rational::placed(&triangles[id.primitive as usize], &matrices[id.object as usize]))
    });
    (Scene::new([mesh_of(&triangles).into(), instance]).unwrap(), corners.collect())
}

#[test]
fn overlaps_and_distances_are_the_oracles() {
    for (seed, (warp, _)) in (0..).zip(WARPS) {
        let lattice = &mut Lattice::new(seed, warp, warp);
        let ((scene, triangles), boxes, balls) =
            (scene(lattice), lattice.boxes(60), lattice.spheres(60));
        let chosen = |is_touched: &dyn Fn(&[Point; 3]) -> bool| -> Vec<_> {
            triangles.iter().filter(|(_, corners)| is_touched(corners)).map(|(id, _)| *id).collect()
        };
        let (lists, flags) = everywhere(|engine| {
            Ok((engine.overlaps(&scene, &boxes)?, engine.touches(&scene, &boxes)?))
        });
        for (index, aabb) in boxes.iter().enumerate() {
            let expected =
                chosen(&|corners| clips(corners.clone(), &[aabb.min, aabb.max].map(point)));
            assert_eq!(
                (&lists[index], flags[index]),
                (&expected[..], !expected.is_empty()),
                "{warp:?}, {aabb:?}"
            );
        }

        let (lists, centres) = (
            everywhere(|engine| engine.overlaps(&scene, &balls)),
            Vec::from_iter(balls.iter().map(|ball| ball.centre)),
        );
        let nearest: Vec<_> =
            engines().iter().map(|(_, engine)| engine.nearest(&scene, &centres).unwrap()).collect();
        let reach = balls[0].radius;
        let are_found = everywhere(|engine| {
            Ok(Vec::from_iter(
                engine
                    .nearest(&scene, Points::new(&centres).within(reach))?
                    .iter()
                    .map(|found| found.is_found()),
            ))
        });
        for (index, ball) in balls.iter().enumerate() {
            let squares: Vec<Number> = triangles
                .iter()
                .map(|(_, corners)| squared_distance(corners, &point(ball.centre)))
                .collect();
            let touched = triangles
                .iter()
                .zip(&squares)
                .filter(|(_, square)| **square <= exactly(ball.radius).pow(2));
            assert_eq!(
                lists[index],
                Vec::from_iter(touched.map(|((id, _), _)| *id)),
                "{warp:?}, {ball:?}"
            );
            let least = squares.iter().min().unwrap();
            assert_eq!(are_found[index], *least <= exactly(reach).pow(2));
            for found in nearest.iter().map(|all| all[index]) {
                let triangle = scene.triangle(found.object, found.primitive).unwrap();
                let size = [triangle.b, triangle.c]
                    .map(|corner| corner.as_dvec3().distance(triangle.a.into()))
                    .into_iter()
                    .fold(0.0, f64::max);
                let (least, own) = (
                    least.to_f64().unwrap().sqrt(),
                    squares[(4 * found.object + found.primitive) as usize].to_f64().unwrap().sqrt(),
                );
                for distance in
                    [found.distance.into(), own, found.point.distance(ball.centre.into())]
                {
                    assert!(
                        (distance - least).abs() <= 1e-4 * least + 1e-5 * size,
                        "{found:?}, not {least}"
                    );
                }
            }
        }
    }
}

#[test]
fn surface_voxels_are_the_oracles_even_where_planes_are_no_f32() {
    for (seed, (warp, scale)) in (0..).zip(WARPS) {
        let (scene, triangles) = scene(&mut Lattice::new(seed, warp, warp));
        for (origin, cell) in [(Vec3::splat(-2.0), 1.0), (Vec3::new(-1.0, -0.4, 0.0), 1.0 / 3.0)] {
            let (origin, cell) = (origin * scale, cell * scale);
            let grid = Grid::new(origin.as_dvec3(), cell, [4, 5, 3]).unwrap();
            let voxels = everywhere(|engine| engine.voxels(&scene, &grid, Fill::Surface));
            for (index, is_set) in (0u8..).zip(voxels.iter()) {
                let voxel = [index / 15, index / 3 % 5, index % 3];
                let corner = |step: u8| {
                    [0, 1, 2].map(|axis| {
                        exactly(origin[axis]) + exactly((voxel[axis] + step).into()) * exactly(cell)
                    })
                };
                let expected = triangles
                    .iter()
                    .any(|(_, corners)| clips(corners.clone(), &[corner(0), corner(1)]));
                assert_eq!(
                    (is_set, voxels.get(voxel.map(u32::from))),
                    (expected, expected),
                    "{warp:?}, {voxel:?}"
                );
            }
            let slabs = grid
                .slabs(20)
                .map(|slab| engines()[0].1.voxels(&scene, &slab, Fill::Surface).unwrap());
            assert!(slabs.flat_map(|slab| Vec::from_iter(slab.iter())).eq(voxels.iter()));
        }
    }
}

#[test]
fn a_sweep_is_free_before_its_time_and_touches_its_primitive_then() {
    for (seed, (warp, scale)) in (0..).zip(WARPS) {
        let lattice = &mut Lattice::new(seed, warp, warp);
        let (scene, triangles) = scene(lattice);
        let boxes: Vec<_> = (0..30)
            .map(|_| lattice.point())
            .map(|corner| Aabb::new(corner, corner + 0.5 * scale))
            .collect();
        let motions: Vec<_> = (0..30).map(|_| lattice.vector(warp)).collect();
        let sweeps = Sweeps::new(&boxes, &motions);
        everywhere(|engine| {
            Ok(Vec::from_iter(engine.sweep(&scene, sweeps)?.iter().map(|hit| hit.is_hit())))
        });
        for (_, engine) in engines().iter().take(2) {
            for (index, hit) in engine.sweep(&scene, sweeps).unwrap().into_iter().enumerate() {
                let at = |t: f32, margin: f32| {
                    let shift = |axis: usize| exactly(t) * exactly(motions[index][axis]);
                    [(boxes[index].min, -margin), (boxes[index].max, margin)].map(
                        |(corner, margin)| {
                            [0, 1, 2]
                                .map(|axis| exactly(corner[axis]) + shift(axis) + exactly(margin))
                        },
                    )
                };
                let last = if hit.is_hit() { hit.t.next_down() } else { 1.0 };
                for t in
                    [0.0, 0.5, 1.0].map(|share| share * last).into_iter().filter(|_| last > 0.0)
                {
                    assert!(
                        !triangles.iter().any(|(_, corners)| clips(corners.clone(), &at(t, 0.0))),
                        "{warp:?}, {index}: {hit:?}"
                    );
                }
                if hit.is_hit() {
                    let corners = &triangles[(4 * hit.object + hit.primitive) as usize].1;
                    assert!(
                        clips(corners.clone(), &at(hit.t, 1e-4 * scale)),
                        "{warp:?}, {index}: {hit:?}"
                    );
                    assert!(
                        squared_distance(corners, &point(hit.point.as_vec3()))
                            < exactly(1e-5 * scale).pow(2)
                    );
                    assert!(
                        hit.normal.is_normalized()
                            && (hit.t == 0.0 || hit.normal.dot(motions[index] / scale) <= 1e-6)
                    );
                }
            }
        }
    }
}
