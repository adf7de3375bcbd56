//! `secant cull`.

use crate::{Folder, npy};

const MATRIX: &str = "1,0,0,0\n0,1,0,0\n0,0,-1.25,-2.5\n0,0,-1,0\n";
const BOXES: &str = "0,0,0,1,1,1\n11,-1,-30,40,1,-5\n-50,-1,-6,50,1,-5\n";
const BY_MATRIX: &str = "cull --matrix m.csv --depth zero-to-one";

#[test]
fn a_matrix_or_planes_cull_each_kind_of_table() {
    let folder = Folder::new();
    folder.write("m.csv", MATRIX);
    folder.write("planes.csv", "nx,ny,nz,d\n1,0,-1,0\n-1,0,-1,0\n0,1,-1,0\n0,-1,-1,0\n0,0,-1,-2\n");
    folder.write("boxes.csv", BOXES);
    folder.write("spheres.csv", "r,x,y,z\n1,0,0,-1\n0.25,0,0,-1\n1,0,0,-99\n");
    folder.write("points.csv", "0 0 -1.5\n0 0 -2\n");
    for (arguments, expected) in [
        (format!("{BY_MATRIX} --boxes boxes.csv"), "index\n1\n2\n"),
        (format!("{BY_MATRIX} --boxes boxes.csv --tight --backend gpu"), "index\n2\n"),
        (format!("{BY_MATRIX} --spheres spheres.csv"), "index\n0\n"),
        (format!("{BY_MATRIX} --points points.csv"), "index\n1\n"),
        (
            "cull --matrix m.csv --depth minus-one-to-one --points points.csv".into(),
            "index\n0\n1\n",
        ),
        ("cull --planes planes.csv --spheres spheres.csv".into(), "index\n0\n2\n"),
    ] {
        assert_eq!(folder.output(&arguments), expected, "{arguments}");
    }
}

#[test]
fn indices_run_on_through_a_long_table() {
    let (folder, mut points) = (Folder::new(), vec![[0.0f32; 3]; 140_000]);
    [3, 65_536, 139_999].iter().for_each(|&index| points[index][2] = -5.0);
    folder.write("m.csv", MATRIX);
    folder.write("points.npy", npy("<f4", "False", "(140000, 3)", bytemuck::cast_slice(&points)));
    assert_eq!(
        folder.output(&format!("{BY_MATRIX} --points points.npy --stats s.json")),
        "index\n3\n65536\n139999\n"
    );
    assert!(folder.text("s.json").contains("\"items\": 140000"));
    points[70_000][0] = f32::NAN;
    folder.write("points.npy", npy("<f4", "False", "(140000, 3)", bytemuck::cast_slice(&points)));
    assert_eq!(
        folder.error(&format!("{BY_MATRIX} --points points.npy -o out.csv")),
        "error: points.npy: point 70000: NaN in the position"
    );
    assert!(!folder.path("out.csv").exists());
}

#[test]
fn map_coordinates_keep_their_precision() {
    let folder = Folder::new();
    folder.write("m.csv", "1,0,0,-600000\n0,16,0,-80000001\n0,0,1,0\n0,0,0,1\n");
    folder.write(
        "points.csv",
        "600000,5000000.125,0\n600000,5000000.1875,0\n600001,4999999.9375,1\n",
    );
    assert_eq!(folder.output(&format!("{BY_MATRIX} --points points.csv")), "index\n0\n");
}

#[test]
fn a_bad_frustum_is_named() {
    let folder = Folder::new();
    folder.write("boxes.csv", BOXES);
    for (matrix, cause) in [
        (MATRIX.replace("-2.5", "nan"), "row 2, column 3 of the matrix is NaN"),
        (MATRIX.replace("0,0,-1,0\n", ""), "it has 3 rows, where a matrix has 4"),
        (MATRIX.repeat(2), "it has more than 4 rows"),
        (
            "0,0,0,0\n".repeat(4),
            "the frustum encloses nothing; it needs points that lie inside all of its planes",
        ),
    ] {
        folder.write("m.csv", matrix);
        assert_eq!(
            folder.error(&format!("{BY_MATRIX} --boxes boxes.csv")),
            format!("error: m.csv: {cause}")
        );
    }
    folder.write("planes.csv", "1,0,0,1\n0,0,0,1\n");
    assert_eq!(
        folder.error("cull --planes planes.csv --boxes boxes.csv"),
        "error: planes.csv: plane 1 (line 2): the normal is zero"
    );
    for usage in [
        "--matrix m.csv --boxes boxes.csv",
        "--boxes boxes.csv",
        "--planes planes.csv",
        "--planes planes.csv --boxes boxes.csv --spheres boxes.csv",
    ] {
        assert_eq!(folder.run(&format!("cull {usage}")).0, 2, "{usage}");
    }
}
