//! Tables of shapes on the command line.

use crate::{Folder, npy};

const DOWN: &str = "0,0,9,0,0,-1\n";

impl Folder {
    pub fn output(&self, arguments: &str) -> String {
        let (code, out, said) = self.run(arguments);
        assert_eq!(code, 0, "{said}");
        out
    }

    pub fn error(&self, arguments: &str) -> String {
        let (code, _, said) = self.run(arguments);
        assert_eq!(code, 1, "{said}");
        said.trim().to_owned()
    }
}

#[test]
fn intersect_has_the_columns_of_each_pair() {
    let folder = Folder::new();
    folder.write("rays.csv", "0,0,9,0,0,-1\n7,7,9,0,0,1\n");
    for (pair, second, expected) in [
        (
            "ray-sphere",
            "r,x,y,z\n2,0,0,1",
            "hit,t_enter,t_exit,count\n1,6.0,10.0,2\n0,inf,-inf,0\n",
        ),
        ("ray-box", "0,0,0,1,1,1", "hit,t_enter,t_exit\n1,8.0,9.0\n0,inf,-inf\n"),
        ("ray-plane", "nx ny nz d\n0 0 2 -2", "hit,t,front\n1,8.0,1\n0,inf,0\n"),
        ("ray-disk", "0,1,1,0,0,-1,1", "hit,t,front\n1,8.0,0\n0,inf,0\n"),
        (
            "ray-triangle",
            "-1,-2,1,3,-2,1,-1,2,1",
            "hit,t,u,v,front\n1,8.0,0.25,0.5,1\n0,inf,0.0,0.0,0\n",
        ),
    ] {
        folder.write("b.csv", second);
        assert_eq!(folder.output(&format!("intersect {pair} rays.csv b.csv")), expected);
    }
    folder.write("boxes.csv", "0,0,0,1,1,1\n0,0,2,1,1,3\n");
    assert_eq!(folder.output("intersect triangle-box b.csv boxes.csv"), "hit\n1\n0\n");
}

#[test]
fn intersect_keeps_long_tables_in_step_and_names_a_bad_row() {
    let (folder, rows) = (Folder::new(), 70_000);
    let spheres: String = (0..rows).map(|row| format!("0,0,0,{}\n", row % 3 + 1)).collect();
    folder.write("spheres.csv", &spheres);
    folder.write("rays.csv", DOWN.repeat(rows));
    folder.write("ray.csv", DOWN);
    for rays in ["rays.csv", "ray.csv"] {
        let out = folder.output(&format!("intersect ray-sphere {rays} spheres.csv"));
        let entries = out
            .lines()
            .skip(1)
            .map(|line| line.split(',').nth(1).unwrap().parse::<f32>().unwrap().round());
        assert!(entries.eq((0..rows).map(|row| 8.0 - (row % 3) as f32)));
    }
    folder.write("fewer.csv", DOWN.repeat(1 << 16));
    let error = folder.error("intersect ray-sphere fewer.csv spheres.csv");
    assert!(error.contains("fewer.csv has 65536 rows and spheres.csv has 70000 rows"), "{error}");
    folder.write("bad.csv", spheres + "0,0,0,-1\n");
    assert_eq!(
        folder.error("intersect ray-sphere ray.csv bad.csv"),
        "error: bad.csv: sphere 70000 (line 70001): the radius is negative"
    );
}

#[test]
fn tables_in_map_coordinates_keep_their_precision() {
    let folder = Folder::new();
    folder.write("rays.csv", "600000.25,5000000.125,30,0,0,-1\n600000.25,5000000.1876,30,0,0,-1\n");
    folder.write("sphere.csv", "600000.25,5000000.125,10,0.0625\n");
    let spans = folder.output("intersect ray-sphere rays.csv sphere.csv");
    assert_eq!(spans, "hit,t_enter,t_exit,count\n1,19.9375,20.0625,2\n0,inf,-inf,0\n");
    folder.write("plane.csv", "0,1,1,-5000000.125\n");
    let hits =
        folder.output("cast --spheres sphere.csv --planes plane.csv --rays rays.csv --hits count");
    assert_eq!(hits, "count\n3\n1\n");
    assert!(
        folder
            .output("cast --planes plane.csv --spheres sphere.csv --rays rays.csv --surface")
            .contains(",600000.25,5000000.125,10.0625,0.0,0.0,1.0\n")
    );
}

#[test]
fn objects_are_files_then_spheres_boxes_disks_and_planes() {
    let folder = Folder::new();
    folder.write("rays.csv", "7,7,9,0,0,1\n".to_owned() + DOWN);
    folder.write("mesh.obj", "v -1 -2 0\nv 3 -2 0\nv -1 2 0\nf 1 2 3\n");
    folder.write(
        "spheres.npy",
        npy(
            "<f4",
            "False",
            "(2, 4)",
            bytemuck::cast_slice(&[5.0f32, 5.0, 5.0, 1.0, 0.0, 0.0, 7.0, 1.0]),
        ),
    );
    folder.write("boxes.csv", "-1,-1,4,1,1,5\n");
    folder.write("disks.csv", "0,0,3,0,0,1,1\n");
    folder.write("planes.csv", "0,0,-1,2\n");
    let cast = "cast --planes planes.csv --disks disks.csv --boxes boxes.csv --spheres spheres.npy mesh.obj --rays rays.csv --hits";
    let expected = "ray,t,object,primitive,u,v,front\n1,1.0,1,1,0.0,0.0,1\n1,3.0,1,1,0.0,1.0,0\n1,4.0,2,0,0.0,0.0,1\n\
        1,5.0,2,0,0.0,0.0,0\n1,6.0,3,0,0.0,0.0,1\n1,7.0,4,0,0.0,0.0,0\n1,9.0,0,0,0.25,0.5,1\n";
    assert_eq!(folder.output(&format!("{cast} all")), expected);
    assert_eq!(folder.output(&format!("{cast} count --side back")), "count\n0\n3\n");

    assert_eq!(
        [folder.run("cast --rays rays.csv").0, folder.run(&format!("{cast} any --surface")).0],
        [2, 2]
    );
    folder.write("disks.csv", "x,y,z,nx,ny,nz,radius\n0,0,3,0,0,0,1\n");
    assert_eq!(
        folder.error(&format!("{cast} any")),
        "error: disks.csv: disk 0 (line 2): the normal is zero"
    );
    assert!(folder.error(&format!("{cast} any -o boxes.csv")).contains("must be different files"));
}

#[test]
fn render_takes_shapes_alone() {
    let folder = Folder::new();
    folder.write("sphere.csv", "0,0,0,1\n");
    folder.output("render --spheres sphere.csv -o a.png --size 9x9 --eye 0,0,5");
    assert!(
        folder
            .error("render --spheres sphere.csv -o b.png --stats sphere.csv")
            .contains("must be different files")
    );
    assert_eq!(folder.picture("a.png").0[40], [128, 128, 255]);
}
