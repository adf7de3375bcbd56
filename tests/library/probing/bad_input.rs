use crate::engines;
use secant::glam::Vec3;
use secant::{
    Aabb, Character, Fill, Filter, Grid, Mesh, Object, Points, Scene, Sphere, Sweeps, sample,
};

fn message<T: std::fmt::Debug>(result: secant::Result<T>) -> String {
    result.unwrap_err().to_string()
}

#[test]
fn an_open_mesh_has_no_inside_and_its_edge_is_named() {
    let cube = sample::cube(1.0);
    let open = Mesh::from_f64(cube.vertices(), &cube.triangles()[1..]).unwrap();
    let scene =
        Scene::new([Object::from(cube).with_mask(1), Object::from(open).with_mask(2)]).unwrap();
    let (points, grid) = ([Vec3::splat(0.5)], Grid::around(&scene, 2).unwrap());
    for (_, engine) in engines() {
        for error in [
            message(engine.inside(&scene, &points)),
            message(engine.signed_nearest(&scene, &points)),
            message(engine.voxels(&scene, &grid, Fill::Solid)),
            message(engine.signed_distances(&scene, &grid)),
        ] {
            assert!(
                error.starts_with("object 1 is not closed")
                    && error.contains("from [0, 1, 0] to [0, 0, 0]")
                    && error.contains("winding"),
                "{error}"
            );
        }
        assert_eq!(
            engine.inside(&scene, Points::new(&points).filtered(&[Filter::ALL.mask(1)])).unwrap(),
            [true]
        );
    }
}

#[test]
fn vertices_at_equal_positions_count_as_one() {
    let cube = Scene::new([sample::cube(1.0)]).unwrap();
    let mut triangles: Vec<_> =
        (0..12).map(|primitive| cube.triangle(0, primitive).unwrap()).collect();
    triangles[0].a = -triangles[0].a;
    let soup = Scene::new([crate::mesh_of(&triangles)]).unwrap();
    assert_eq!(engines()[0].1.inside(&soup, &[[0.5; 3]]).unwrap(), [true]);
}

#[test]
fn bad_grids_are_refused() {
    for (cell, size, expected) in [
        (0.0, [1; 3], "the cell size must be positive"),
        (-1.0, [1; 3], "the cell size must be positive"),
        (f32::NAN, [1; 3], "NaN in the cell size"),
        (1.0, [1, 0, 1], "the grid's size must be positive"),
        (
            1.0,
            [1, 1, u32::MAX],
            "4294967295 voxels along one axis are more than the limit of 65536",
        ),
        (1.0, [4096; 3], "68719476736 voxels are more than the limit of 8589934592"),
    ] {
        assert_eq!(message(Grid::new([0.0; 3], cell, size)), expected);
    }
    let (scene, engine) = (Scene::default(), &engines()[0].1);
    assert_eq!(message(Grid::around(&scene, 8)), "the scene has nothing to fit a grid around");
    assert!(
        message(engine.signed_distances(&scene, &Grid::new([0.0; 3], 1.0, [2048; 3]).unwrap()))
            .contains("limit of 1073741824")
    );
    assert_eq!(
        message(engine.voxels(&scene, &Grid::new([0.0; 3], 1e38, [9; 3]).unwrap(), Fill::Surface)),
        "the grid is outside the range of f32"
    );
}

#[test]
fn the_first_bad_item_is_named() {
    let (scene, engine) = (Scene::new([sample::cube(1.0)]).unwrap(), &engines()[0].1);
    let mut points = vec![Vec3::ZERO; 20_000];
    (points[9000].y, points[19_000].x) = (f32::NAN, f32::NAN);
    let unit = [Aabb::new([0.0; 3], [1.0; 3]); 3];
    let person = Character::new([1.0; 3]);
    for (error, expected) in [
        (message(engine.nearest(&scene, &points)), "point 9000: NaN in the position"),
        (
            message(engine.nearest(&scene, Points::new(&points[..1]).within(-1.0))),
            "the greatest distance is negative",
        ),
        (
            message(engine.overlaps(&scene, &[Sphere::new([0.0; 3], -1.0)])),
            "sphere 0: the radius is negative",
        ),
        (
            message(engine.sweep(&scene, Sweeps::new(&unit, &points[..2]))),
            "2 motions were given where 3 are needed",
        ),
        (
            message(engine.sweep(&scene, Sweeps::new(&unit[..1], &points))),
            "sweep 9000: NaN in the motion",
        ),
        (
            message(engine.walk(&scene, &[person], &[[9.0; 3]], &points)),
            "character 9000: NaN in the motion",
        ),
        (
            message(Character::new([1.0, 0.0, 1.0]).walk(&scene, [0.0; 3], [0.0; 3])),
            "the half size must be positive",
        ),
    ] {
        assert_eq!(error, expected);
    }
}
