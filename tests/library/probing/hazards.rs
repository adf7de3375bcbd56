//! Made-up inputs with known answers.

use super::everywhere;
use crate::{engines, scene_of};
use secant::glam::{Affine3A, DVec3, Vec3};
use secant::{
    Aabb, Disk, Fill, Filter, Grid, Mesh, Model, Nearest, Object, Plane, Points, Regions, Scene,
    Sphere, Sweeps, sample,
};

#[test]
fn a_probe_that_brushes_the_solid_does_not_flip_the_sign() {
    let scene = Scene::new([sample::cube(2.0)]).unwrap();
    let points =
        [[-3.0, -1.0, -2.0], [0.0, 2.0, -1.0], [1.0, 1.0, -1.0], [1.0, 1.0, 0.5], [2.0, 1.0, 1.0]];
    let found = everywhere(|engine| {
        Ok(Vec::from_iter(
            engine
                .signed_nearest(&scene, &points)?
                .iter()
                .map(|found| (found.distance.to_bits(), found.point)),
        ))
    });
    assert_eq!(found[0], (14f32.sqrt().to_bits(), DVec3::ZERO));
    assert_eq!(
        Vec::from_iter(found[1..].iter().map(|found| found.0)),
        [1.0, 1.0, -0.5, -0.0].map(f32::to_bits)
    );
}

#[test]
fn an_empty_scene_has_nothing_near() {
    let (scene, unit) = (Scene::default(), [Aabb::new([0.0; 3], [1.0; 3])]);
    assert_eq!(everywhere(|engine| engine.nearest(&scene, &[Vec3::ZERO])), [Nearest::NONE]);
    assert_eq!(
        everywhere(|engine| Ok([
            engine.inside(&scene, &[Vec3::ZERO])?,
            engine.touches(&scene, &unit)?
        ])),
        [[false]; 2]
    );
    assert_eq!(everywhere(|engine| engine.winding_numbers(&scene, &[Vec3::ZERO])), [0.0]);
    assert!(!everywhere(|engine| engine.sweep(&scene, Sweeps::new(&unit, &[Vec3::X])))[0].is_hit());
}

#[test]
fn axis_parallel_triangles_and_faces_are_not_lost() {
    for (z, expected) in [(2.0, true), (4.0, true), (4.0 + 1.0 / 1048576.0, false)] {
        let scene = scene_of(&[[[1.0, 1.0, z], [3.0, 1.0, z], [1.0, 3.0, z]]]);
        assert_eq!(
            everywhere(|engine| engine.touches(&scene, &[Aabb::new([0.0; 3], [4.0; 3])])),
            [expected]
        );
    }
    let cube = Scene::new([sample::cube(4.0)]).unwrap();
    let grid = Grid::around(&cube, 4).unwrap();
    let counts = [Fill::Surface, Fill::Solid]
        .map(|fill| everywhere(|engine| engine.voxels(&cube, &grid, fill)).count_set());
    assert_eq!((grid.size(), counts), ([4; 3], [56, 64]));
    let distances = everywhere(|engine| engine.signed_distances(&cube, &grid));
    assert_eq!((distances[0], distances[16 + 4 + 1]), (-0.5, -1.5));
}

#[test]
fn other_shapes_are_solid_for_overlap_and_inside_and_hollow_for_distances_and_voxels() {
    let sphere = Object::from(vec![Sphere::new([0.0; 3], 5.0)]);
    for (object, depth) in [(sphere, 5.0), (vec![Aabb::new([-4.0; 3], [4.0; 3])].into(), 4.0)] {
        let (scene, grid) =
            (Scene::new([object]).unwrap(), Grid::new([-1.0; 3], 1.0, [2; 3]).unwrap());
        assert_eq!(
            everywhere(|engine| engine.touches(&scene, &[Aabb::new([0.0; 3], [1.0; 3])])),
            [true]
        );
        assert_eq!(
            everywhere(|engine| engine.signed_nearest(&scene, &[Vec3::ZERO]))[0].distance,
            -depth
        );
        assert_eq!(
            [Fill::Surface, Fill::Solid]
                .map(|fill| everywhere(|engine| engine.voxels(&scene, &grid, fill)).count_set()),
            [0, 8]
        );
        assert!(
            !everywhere(|engine| engine
                .nearest(&scene, Points::new(&[Vec3::ZERO]).within(depth.next_down())))[0]
                .is_found()
        );
    }
}

#[test]
fn a_rim_or_a_sphere_that_is_just_touched_counts_and_one_ulp_further_does_not() {
    let disk = Object::from(vec![Disk::new([0.0; 3], [0.0, 0.0, 7.0], 5.0)]);
    for object in [disk, vec![Sphere::new([0.0; 3], 5.0)].into()] {
        let scene = Scene::new([object]).unwrap();
        let ys = [4.0, 4f32.next_up()];
        assert_eq!(
            everywhere(|engine| engine.inside(&scene, &ys.map(|y| [3.0, y, 0.0]))),
            [true, false]
        );
        assert_eq!(
            everywhere(
                |engine| engine.touches(&scene, &ys.map(|y| Aabb::new([3.0, y, -1.0], [9.0; 3])))
            ),
            [true, false]
        );
        assert_eq!(
            everywhere(
                |engine| engine.touches(&scene, &ys.map(|y| Sphere::new([6.0, 2.0 * y, 0.0], 5.0)))
            ),
            [true, false]
        );
        let falling = ys.map(|y| Aabb::new([3.0, y, 8.0], [9.0; 3]));
        for (_, engine) in engines() {
            let hits = engine.sweep(&scene, Sweeps::new(&falling, &[Vec3::Z * -16.0])).unwrap();
            assert!(
                (hits[0].t - 0.5).abs() < 2e-3 && hits[0].t <= 0.5 && !hits[1].is_hit(),
                "{hits:?}"
            );
            assert!(hits[0].point.distance(DVec3::new(3.0, 4.0, 0.0)) < 0.01);
        }
    }
    let slope = Scene::new([vec![Plane::new([3.0, 4.0, 0.0], -25.0)]]).unwrap();
    assert_eq!(
        everywhere(|engine| engine
            .touches(&slope, &[5.0, 5f32.next_down()].map(|radius| Sphere::new([0.0; 3], radius)))),
        [true, false]
    );
}

#[test]
fn inside_is_right_at_every_vertex_and_one_ulp_to_either_side() {
    // Along the axis that it is furthest along, a vertex of a round ball has the inside towards zero.
    let blob = sample::blob(16);
    let vertices: Vec<_> = blob.vertices().map(|vertex| vertex.normalize().as_vec3()).collect();
    let mesh = Mesh::new(vertices.clone(), blob.triangles()).unwrap();
    let turned: Vec<_> = (0..)
        .zip(blob.triangles())
        .map(|(index, &[a, b, c])| if index % 3 == 0 { [a, c, b] } else { [a, b, c] })
        .collect();
    let mirrored = Object::instance(
        &Model::new(mesh.clone()).unwrap(),
        Affine3A::from_scale(Vec3::new(-2.0, 4.0, 1.0)),
    );
    for (object, scale) in [
        (mesh.into(), Vec3::ONE),
        (Mesh::new(vertices.clone(), turned).unwrap().into(), Vec3::ONE),
        (mirrored, Vec3::new(-2.0, 4.0, 1.0)),
    ] {
        let scene = Scene::new([object]).unwrap();
        for (step, expected) in [(0, true), (-1, true), (1, false)] {
            let nudged = |&(mut vertex): &Vec3| {
                let axis = vertex.abs().max_position();
                vertex[axis] = f32::from_bits(vertex[axis].to_bits().wrapping_add_signed(step));
                vertex * scale
            };
            let points: Vec<_> = vertices.iter().map(nudged).collect();
            assert!(
                everywhere(|engine| engine.inside(&scene, &points))
                    .iter()
                    .all(|&is_inside| is_inside == expected)
            );
        }
    }
}

#[test]
fn a_mesh_that_overlaps_itself_is_solid_where_it_winds_twice() {
    let cube = sample::cube(2.0);
    let vertices = cube.vertices().chain(cube.vertices().map(|vertex| vertex + 1.0));
    let triangles = cube
        .triangles()
        .iter()
        .copied()
        .chain(cube.triangles().iter().map(|triangle| triangle.map(|index| index + 8)));
    let scene =
        Scene::new([Mesh::from_f64(vertices, triangles.collect::<Vec<_>>()).unwrap()]).unwrap();
    assert_eq!(
        everywhere(|engine| engine.inside(&scene, &[[1.4, 1.5, 1.6], [2.5, 0.5, 0.5]])),
        [true, false]
    );
}

#[test]
fn masks_edits_and_map_coordinates_are_heeded() {
    let (far, cube) = (DVec3::new(600000.0, 5000000.0, 0.0), sample::cube(0.125));
    let at = |shift: f64| {
        Mesh::from_f64(cube.vertices().map(|vertex| vertex + far + shift), cube.triangles())
            .unwrap()
    };
    let scene =
        Scene::new([Object::from(at(0.0)).with_mask(1), Object::from(at(1.0)).with_mask(2)])
            .unwrap();
    let (points, filters) = ([far + 0.0625; 2], [Filter::ALL, Filter::ALL.mask(2)]);
    let batch = Points::new(&points).filtered(&filters);
    assert_eq!(everywhere(|engine| engine.inside(&scene, batch)), [true, false]);
    assert_eq!(everywhere(|engine| Ok(engine.nearest(&scene, batch)?[1].point)), far + 1.0);
    assert_eq!(
        everywhere(
            |engine| engine.touches(&scene, Regions::spheres(&points, &[0.07]).filtered(&filters))
        ),
        [true, false]
    );
    let mut edit = scene.edit();
    edit.remove(0).unwrap();
    let edited = edit.commit().unwrap();
    assert_eq!(everywhere(|engine| engine.inside(&edited, batch)), [false; 2]);
}
