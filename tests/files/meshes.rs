use crate::{cast_down, corners, damaged, load, utf16};
use secant::Scene;
use secant::glam::DVec3;

const TRIANGLE: [[f64; 3]; 3] = [[0.0, 0.0, 0.0], [4.0, 0.0, 0.0], [0.0, 4.0, 0.0]];
const OBJ: &str = "# a triangle\nv 0 0 0\nv 4 0 0\nv 0 4 0\nf 1 2 3\n";
const OFF: &str = "OFF\n3 1 0\n0 0 0\n4 0 0\n0 4 0\n3 0 1 2\n";
const STL: &str = "solid vertex\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 4 0 0\nvertex 0 4 0\nendloop\nendfacet\nendsolid vertex\n";

/// Positive for triangles that face +z.
fn area(scene: &Scene) -> f64 {
    corners(scene, 0)
        .iter()
        .map(|corners| corners.map(DVec3::from))
        .map(|[a, b, c]| (b - a).cross(c - a).z / 2.0)
        .sum()
}

fn binary_stl(header: &str) -> Vec<u8> {
    let numbers = [[0.0, 0.0, 1.0]]
        .iter()
        .chain(&TRIANGLE)
        .flatten()
        .flat_map(|&value| (value as f32).to_le_bytes());
    format!("{header:80}").bytes().chain(1u32.to_le_bytes()).chain(numbers).chain([0, 0]).collect()
}

/// With normals, and a face with a colour.
fn binary_off() -> Vec<u8> {
    let vertices = TRIANGLE.into_iter().flat_map(|[x, y, z]| [x, y, z, 0.0, 0.0, 1.0]);
    let words = [3, 1, 0]
        .into_iter()
        .chain(vertices.map(|value| (value as f32).to_bits()))
        .chain([3, 0, 1, 2, 1, 7]);
    "NOFF BINARY # a note\n".bytes().chain(words.flat_map(u32::to_be_bytes)).collect()
}

fn ply_header(format: &str, coordinate: &str, list: &str, vertices: usize) -> String {
    let coordinates =
        ["x", "y", "z"].map(|axis| format!("property {coordinate} {axis}\n")).concat();
    format!(
        "ply\nformat {format} 1.0\nelement vertex {vertices}\n{coordinates}element face 1\nproperty list {list} vertex_indices\nend_header\n"
    )
}

fn big_endian_ply() -> Vec<u8> {
    let coordinates =
        [2.5, 0.0, 0.0, 4.0, 0.0, 0.0, 0.0, 4.0, 0.0].into_iter().flat_map(f64::to_be_bytes);
    let face = [0, 3].into_iter().chain([0, 1, 2].into_iter().flat_map(i32::to_be_bytes));
    ply_header("binary_big_endian", "double", "ushort int", 3)
        .bytes()
        .chain(coordinates)
        .chain(face)
        .collect()
}

#[test]
fn text_meshes_load_with_any_line_ends_and_encoding() {
    let ply = ply_header("ascii", "float", "uchar int", 3) + "0 0 0\n4 0 0\n0 4 0\n3 0 1 2\n";
    for (name, text) in [("a.obj", OBJ), ("a.OFF", OFF), ("a.stl", STL), ("a.ply", &ply)] {
        let saved = [
            text.into(),
            text.replace('\n', "\r\n"),
            text.replace('\n', "\r"),
            format!("\u{feff}{text}"),
            text.trim().replace(' ', " \t"),
        ];
        for content in saved.map(String::into_bytes).into_iter().chain([utf16(text)]) {
            assert_eq!(
                corners(&load(name, &content).unwrap(), 0),
                [TRIANGLE],
                "{name}: {content:?}"
            );
        }
    }
}

#[test]
fn obj_indices_may_be_relative_early_or_have_other_parts() {
    for text in [
        "v 0 0 0 1 0 0\nv 4 0 0\nv 0 4 0\nvn 0 0 1\nf -3//1 -2/1/1 \\\n -1/1 # end",
        "f 1 2 3\nv 0 0 0\nv 4 0 0\nv 0 4 0\nl 1 2",
        "v 0 0 0\nv 4 0 0\nv 0 4 0\nf 1 2\nf 1 2 3\nf 2 3\n",
    ] {
        assert_eq!(corners(&load("a.obj", text).unwrap(), 0), [TRIANGLE]);
    }
}

#[test]
fn off_counts_may_be_glued_to_the_keyword() {
    assert_eq!(area(&load("a.off", OFF.replace("OFF\n", "OFF")).unwrap()), 8.0);
    assert_eq!(
        area(
            &load("a.off", OFF.replace("OFF\n", "COFF ").replace("1 2\n", "1 2 255 0 0\n"))
                .unwrap()
        ),
        8.0
    );
}

#[test]
fn every_form_of_off_loads() {
    let coordinates = TRIANGLE.as_flattened().iter().map(|&value| (value as f32).to_bits());
    let words = [3, 1, 0].into_iter().chain(coordinates).chain([3, 0, 1, 2]);
    let little_endian = "OFF BINARY\n".bytes().chain(words.flat_map(u32::to_le_bytes)).collect();
    let texts = [
        "4OFF\n3 1 0\n0 0 0 1\n8 0 0 2\n0 2 0 0.5\n3 0 1 2",
        "nOFF\n2\n3 1 0\n0 0\n4 0\n0 4\n3 0 1 2",
        "OFF 3 1 0 0 0 0 4 0 0 0 4 0\n3 0 1 2",
        "STOFF\n3\n1\n0\n0 0 0\n9 9\n4 0 0 9 9 0 4\n0 9 9\n3 0\n1 2 255 0 0",
        "3 1\n0 0 0 9 9 9\n4 0 0 9 9 9\n0 4 0 9 9 9\n3 0 1 2",
    ];
    for content in texts.map(Vec::from).into_iter().chain([binary_off(), little_endian]) {
        assert_eq!(corners(&load("a.off", &content).unwrap(), 0), [TRIANGLE], "{content:?}");
    }
}

#[test]
fn an_stl_may_lack_its_count_or_have_zeros_in_its_text() {
    let mut uncounted = binary_stl("solid part");
    uncounted[80] = 0;
    for content in
        [uncounted, STL.replacen("vertex", "a\0", 1).into(), format!("{}\0", STL.trim()).into()]
    {
        assert_eq!(corners(&load("a.stl", content).unwrap(), 0), [TRIANGLE]);
    }
}

#[test]
fn a_ply_may_have_capitals_indents_and_unreadable_normals() {
    let header = ply_header("ascii", "float", "uchar int", 3)
        .replace("element face", "property float nx\nelement face")
        .replace('\n', "\n  ")
        .to_uppercase();
    let scene = load("a.ply", header + "0 0 0 -1.#IND\n4 0 0 0\n0 4 0 0\n3 0 1 2").unwrap();
    assert_eq!(corners(&scene, 0), [TRIANGLE]);
}

#[test]
fn a_range_grid_is_joined_where_it_has_samples() {
    // 3 4 .
    // 0 1 2
    let header = ply_header("ascii", "float", "uchar int", 5)
        .replace("element face 1", "obj_info num_cols 3\nelement range_grid 6");
    let body = "0 0 0\n1 0 0\n2 0 0\n0 1 0\n1 1 0\n1 0\n1 1\n1 2\n1 3\n1 4\n0\n";
    let scene = load("a.ply", header + body).unwrap();
    assert_eq!((scene.primitive_count(), area(&scene)), (3, 1.5));
}

#[test]
fn a_face_of_many_corners_loads_unless_clipping_its_ears_would_take_too_long() {
    let star = |count: usize, step: usize, dent: f64| {
        let vertex = |corner: usize| {
            let angle = (corner * step) as f64 / count as f64 * std::f64::consts::TAU;
            let radius = 1.0 - dent * (corner % 2) as f64;
            format!("v {} {} 0\n", radius * angle.cos(), radius * angle.sin())
        };
        let face: String = (1..=count).map(|corner| format!(" {corner}")).collect();
        load("a.obj", (0..count).map(vertex).collect::<String>() + "f" + &face)
    };
    let scene = star(2000, 1, 0.5).unwrap();
    assert!(
        scene.primitive_count() == 1998
            && (area(&scene) - std::f64::consts::FRAC_PI_2).abs() < 1e-4
    );
    assert!(star(2000, 101, 0.5).unwrap_err().contains("overlaps itself"));
    assert!(star(131_074, 1, 0.5).unwrap_err().contains("more than the limit"));
}

#[test]
fn a_face_may_reach_many_holes_by_bridges() {
    // From the lower edge of a long strip, a bridge leads up to each hole, around it, and back.
    let hole =
        |x: i32| [[1, 0], [2, 1], [1, 2], [3, 2], [2, 1], [1, 0]].map(|[u, v]| [4 * x + u, v]);
    let outline = (0..500).flat_map(hole).chain([[2000, 0], [2000, 3], [0, 3], [0, 0]]);
    let vertices: String = outline.map(|[x, y]| format!("v {x} {y} 0\n")).collect();
    let face: String = (1..=3004).map(|corner| format!(" {corner}")).collect();
    let scene = load("a.obj", vertices + "f" + &face).unwrap();
    assert_eq!(area(&scene), 5500.0);
    assert!(!cast_down(&scene, [402.0, 1.5, 1.0]).is_hit());
}

#[test]
fn a_binary_stl_may_start_with_solid() {
    assert_eq!(binary_stl("solid part").len(), 134);
    assert_eq!(corners(&load("a.stl", binary_stl("solid part")).unwrap(), 0), [TRIANGLE]);
}

#[test]
fn a_big_endian_ply_with_doubles_and_short_lengths_loads() {
    assert_eq!(
        corners(&load("a.ply", big_endian_ply()).unwrap(), 0),
        [[[2.5, 0.0, 0.0], TRIANGLE[1], TRIANGLE[2]]]
    );
}

#[test]
fn a_convex_face_is_fanned_from_its_first_corner() {
    let scene = load(
        "a.ply",
        ply_header("ascii", "float", "uchar int", 4) + "0 0 0\n4 0 0\n4 2 0\n0 2 0\n4 0 1 2 3\n",
    )
    .unwrap();
    let hit = cast_down(&scene, [0.5, 1.5, 3.0]);
    assert_eq!((scene.primitive_count(), area(&scene), hit.t, hit.primitive), (2, 8.0, 3.0, 1));
    assert_eq!(corners(&scene, 0)[1], [[0.0, 0.0, 0.0], [4.0, 2.0, 0.0], [0.0, 2.0, 0.0]]);
    assert_eq!([scene.source_face(0, 1), scene.source_face(0, 2)], [Some(0), None]);
}

#[test]
fn a_concave_face_covers_only_its_outline_and_keeps_its_winding() {
    for (face, expected) in [("1 2 3 4", 4.0), ("3 2 1 4", -4.0), ("1 2 2 3 4", 4.0)] {
        let scene =
            load("a.obj", format!("v 4 0 0\nv 1 1 0\nv 0 4 0\nv 0 0 0\nf {face}\n")).unwrap();
        assert_eq!(area(&scene), expected);
        assert!(
            !cast_down(&scene, [1.5, 1.5, 1.0]).is_hit()
                && cast_down(&scene, [0.5, 0.4, 1.0]).is_hit()
        );
    }
}

#[test]
fn a_concave_face_uses_every_edge_of_its_outline() {
    // Seen from above, the second and third corners coincide, and others lie on straight edges.
    let outline = [
        [0.0, 0.0, 0.0],
        [2.0, 0.0, 0.0],
        [2.0, 0.0, 0.1],
        [4.0, 0.0, 0.0],
        [1.0, 1.0, 0.0],
        [0.0, 4.0, 0.0],
        [0.0, 2.0, 0.1],
    ];
    let vertices = outline.map(|[x, y, z]| format!("v {x} {y} {z}\n")).concat();
    let triangles = corners(&load("a.obj", vertices + "f 1 2 3 4 5 6 7\n").unwrap(), 0);
    let outline = outline.map(|corner| corner.map(|value: f64| f64::from(value as f32)));
    for corner in 0..7 {
        let edge = [outline[corner], outline[(corner + 1) % 7]];
        assert!(
            triangles.iter().any(|&[a, b, c]| [[a, b], [b, c], [c, a]].contains(&edge)),
            "{edge:?}"
        );
    }
}

#[test]
fn errors_name_the_place_and_the_cause() {
    let cases: [(&str, Vec<u8>, &str); 24] = [
        ("a.stl", vec![0; 5084], "it starts with nothing but zeros"),
        (
            "a.obj",
            OBJ.replace("v 4", "v\u{a0}4").into(),
            "line 3: \"v\\u{a0}4\" is not an OBJ keyword",
        ),
        (
            "a.off",
            format!("{OFF}3 2 1 0").into(),
            "line 7: the file goes on after the 3 vertices and 1 faces",
        ),
        (
            "a.ply",
            [big_endian_ply(), vec![0, 3]].concat(),
            "the file goes on after its last element",
        ),
        ("a.stl", binary_stl("").repeat(2), "the header counts 1 triangles, but the file holds 3"),
        (
            "a.obj",
            OBJ.replace("2 3", "2 7").into(),
            "line 5: index 7 is out of range, as there are 3 vertices, counted from 1",
        ),
        ("a.obj", OBJ.replace("f 1", "f 0").into(), "line 5: index 0 is out of range"),
        ("a.obj", OBJ.replace("v 4", "v nan").into(), "line 3: NaN in the position"),
        ("a.off", OFF.replace("4 0 0", "4 nan 0").into(), "line 4: NaN in the position"),
        ("a.stl", STL.replace("x 4", "x inf").into(), "line 5: the position is infinite"),
        (
            "a.ply",
            (ply_header("ascii", "float", "uchar int", 3) + "0 0 0\nnan 0 0\n").into(),
            "line 11: vertex 1 of 3: NaN in the position",
        ),
        ("a.off", OFF.replace("4 0 0", "4 0").into(), "line 4: the vertex has too few coordinates"),
        ("a.off", OFF.replace("OFF", "nOFF 4").into(), "line 1: it has 4 dimensions"),
        ("a.off", binary_off()[..40].into(), "byte 37: the file ends here"),
        ("a.obj", format!("{OBJ}call more.obj").into(), "line 6: files that it calls are not read"),
        ("a.obj", OBJ.replace("v 4", "v 4,5").into(), "line 3: \"4,5\" is not a number"),
        ("a.obj", OBJ.replace(" 3\n", "").into(), "line 5: a face needs three corners"),
        ("a.obj", OBJ.replace("f 1 2 3", "").into(), "it has 3 vertices and no faces"),
        ("a.obj", "<html>".into(), "line 1: \"<html>\" is not OBJ"),
        (
            "a.off",
            OFF.replace("3 1 0", "3 99999999999 0").into(),
            "the file ends before face 1 of 99999999999",
        ),
        (
            "a.stl",
            STL.replace("endsolid vertex\n", "").into(),
            "line 8: the file ends before \"endsolid\"",
        ),
        ("a.stl", binary_stl("solid part")[..120].into(), "the file ends in triangle 0 of 1"),
        (
            "a.ply",
            big_endian_ply().split_last().unwrap().1.into(),
            "face 0 of 1: the file ends here",
        ),
        ("a.fbx", OBJ.into(), "a mesh file's name ends in"),
    ];
    for (name, content, expected) in cases {
        let error = load(name, content).unwrap_err();
        assert!(error.starts_with(expected), "{error}");
    }
}

#[test]
fn damaged_files_give_an_error_or_a_mesh_and_never_panic() {
    let concave = "v 4 0 0\nv 1 1 0\nv 0 4 0\nv 0 0 0\nv 2 9 1\nf 1 2 3 4 5 2 4\n";
    let files = [
        ("a.obj", concave.into()),
        ("a.off", OFF.into()),
        ("a.off", binary_off()),
        ("a.stl", STL.into()),
        ("a.stl", binary_stl("")),
        ("a.ply", big_endian_ply()),
    ];
    for (name, content) in files {
        assert!(damaged(&content).filter(|content| load(name, content).is_err()).count() > 100);
    }
}
