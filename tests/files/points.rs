//! `secant nearest`, `inside` and `voxelize`.

use crate::Folder;

const TETRAHEDRON: &str = "v 0 0 0\nv 4 0 0\nv 0 4 0\nv 0 0 4\nf 1 3 2\nf 1 2 4\nf 1 4 3\n";

fn folder() -> Folder {
    let folder = Folder::new();
    folder.write("open.obj", TETRAHEDRON);
    folder.write("closed.obj", format!("{TETRAHEDRON}f 2 3 4\n"));
    folder.write("points.csv", "x,y,z\n1,0.5,0.25\n-3,-4,0\n");
    folder
}

#[test]
fn points_get_a_row_each() {
    let folder = folder();
    for backend in ["cpu", "gpu"] {
        let output = |command: &str| {
            folder.output(&format!("{command} --points points.csv --backend {backend}"))
        };
        assert_eq!(output("inside closed.obj"), "inside\n1\n0\n");
        let signed = output("nearest closed.obj --signed");
        assert!(
            signed.starts_with(
                "distance,x,y,z,object,primitive\n-0.25,1.0,0.5,0.0,0,0\n5.0,0.0,0.0,0.0,0,"
            ),
            "{signed}"
        );
        assert!(
            output("nearest open.obj --within 4.5")
                .ends_with("\ninf,0.0,0.0,0.0,4294967295,4294967295\n")
        );
        assert!(output("inside open.obj --winding").starts_with("inside,winding\n1,0.7"));
    }
}

#[test]
fn errors_name_the_file_and_leave_no_output() {
    let folder = folder();
    for command in [
        "inside --points points.csv",
        "nearest --signed --points points.csv",
        "voxelize --solid --resolution 4",
    ] {
        let error = folder.error(&format!("{command} open.obj -o out.npy"));
        assert!(
            error.starts_with("error: open.obj: object 0 is not closed")
                && error.contains("--winding"),
            "{error}"
        );
    }
    folder.write("bad.csv", "1,2,3\n4,nan,6\n");
    assert_eq!(
        folder.error("inside closed.obj --points bad.csv"),
        "error: bad.csv: point 1 (line 2): NaN in the position"
    );
    assert_eq!(
        folder.error("voxelize absent.obj -o out.npy --origin 0,0,0 --cell -1 --size 1,1,1"),
        "error: the cell size must be positive"
    );
    assert!(
        folder
            .error("voxelize closed.obj -o out.npy --resolution 5000")
            .contains("more than the limit")
    );
    assert!(!folder.path("out.npy").exists());
}

#[test]
fn a_grid_is_an_array_indexed_by_x_y_and_z() {
    let folder = folder();
    let array = |options: &str| {
        folder.output(&format!(
            "voxelize closed.obj -o out.npy --origin 0,0,-1 --cell 1 --size 3,2,7{options}"
        ));
        let bytes = std::fs::read(folder.path("out.npy")).unwrap();
        (String::from_utf8_lossy(&bytes[10..128]).trim().to_owned(), bytes[128..].to_vec())
    };
    let (header, solid) = array(" --solid");
    assert_eq!(header, "{'descr': '|b1', 'fortran_order': False, 'shape': (3, 2, 7), }");
    assert_eq!(
        solid,
        Vec::from_iter(
            (0..42).map(|at| u8::from(at % 7 > 0 && at / 14 + at / 7 % 2 + at % 7 <= 3))
        )
    );
    assert_eq!(array("").1[..7], [1, 1, 1, 1, 1, 1, 0]);
    let (header, distances) = array(" --distances");
    assert!(
        header.contains("<f4")
            && distances[..8] == *[0.5f32, -0.5].map(f32::to_le_bytes).as_flattened()
    );
}
