use crate::{Folder, cast_down, corners, damaged, load};
use serde_json::{Value, json};

/// The corners of a unit square as a strip, then the bytes 0, 1, 2, 3.
fn buffer() -> Vec<u8> {
    let square = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 1.0, 1.0, 0.0];
    square.into_iter().flat_map(f32::to_le_bytes).chain([0, 1, 2, 3]).collect()
}

/// Adds an accessor with a buffer of its own, and returns its index.
fn add(document: &mut Value, shape: &str, component: u32, count: usize, bytes: &[u8]) -> usize {
    let mut push = |list: &str, item| {
        document[list].as_array_mut().unwrap().push(item);
        document[list].as_array().unwrap().len() - 1
    };
    let escaped: String = bytes.iter().map(|byte| format!("%{byte:02x}")).collect();
    let buffer = push("buffers", json!({"uri": format!("data:,{escaped}")}));
    let view = push("bufferViews", json!({"buffer": buffer, "byteLength": bytes.len()}));
    push(
        "accessors",
        json!({"bufferView": view, "componentType": component, "count": count, "type": shape}),
    )
}

fn add_floats<const N: usize>(document: &mut Value, shape: &str, items: &[[f32; N]]) -> usize {
    let bytes: Vec<_> = items.as_flattened().iter().flat_map(|value| value.to_le_bytes()).collect();
    add(document, shape, 5126, items.len(), &bytes)
}

fn instanced(attributes: Value) -> Value {
    json!({"EXT_mesh_gpu_instancing": {"attributes": attributes}})
}

fn document(nodes: Value) -> Value {
    json!({
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": nodes,
        "meshes": [
            {"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]},
            {"primitives": [{"attributes": {"POSITION": 0}, "mode": 5}, {"attributes": {"POSITION": 0}, "mode": 1}]},
        ],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3"},
            {"bufferView": 1, "componentType": 5121, "count": 3, "type": "SCALAR"},
        ],
        "bufferViews": [{"buffer": 0, "byteLength": 48}, {"buffer": 0, "byteOffset": 48, "byteLength": 4}],
        "buffers": [{"byteLength": 52}],
    })
}

fn glb(document: &Value) -> Vec<u8> {
    let mut json = document.to_string().into_bytes();
    json.resize(json.len().next_multiple_of(4), b' ');
    let word = |value: usize| (value as u32).to_le_bytes();
    [
        b"glTF",
        &word(2),
        &word(80 + json.len()),
        &word(json.len()),
        b"JSON",
        &json[..],
        &word(52),
        b"BIN\0",
        &buffer(),
    ]
    .concat()
}

#[test]
fn nodes_are_placed_by_their_ancestors_and_counted_depth_first() {
    let nodes = json!([
        {"translation": [10, 0, 0], "scale": [2, 2, 2], "children": [2, 1]},
        {"mesh": 1},
        {"translation": [0, 0, 1], "mesh": 0},
    ]);
    let scene = load("a.glb", glb(&document(nodes))).unwrap();
    assert_eq!(corners(&scene, 0), [[[10.0, 0.0, 2.0], [12.0, 0.0, 2.0], [10.0, 2.0, 2.0]]]);
    let hit = cast_down(&scene, [11.5, 1.5, 5.0]);
    assert_eq!((hit.t, hit.object, hit.primitive, hit.front), (5.0, 1, 1, true));
}

#[test]
fn a_translation_keeps_its_precision() {
    let scene =
        load("a.glb", glb(&document(json!([{"translation": [5000000.0625, 0, 0], "mesh": 0}]))))
            .unwrap();
    assert_eq!(corners(&scene, 0)[0][0], [5000000.0625, 0.0, 0.0]);
}

#[test]
fn nodes_are_instances_unless_their_matrix_is_singular() {
    let nodes = json!([
        {"children": [1, 2, 3]},
        {"translation": [0, 0, 1], "mesh": 0},
        {"scale": [2, 2, 0], "translation": [0, 0, 2], "mesh": 0},
        {"mesh": 0},
    ]);
    let folder = Folder::new();
    let objects = secant::io::read_objects(folder.write("a.glb", glb(&document(nodes)))).unwrap();
    assert!(objects.iter().map(|object| object.as_mesh().is_some()).eq([false, true, false]));
    let scene = secant::Scene::new(objects).unwrap();
    assert_eq!(corners(&scene, 1), [[[0.0, 0.0, 2.0], [2.0, 0.0, 2.0], [0.0, 2.0, 2.0]]]);
    assert_eq!([3.0, 1.5, 0.5].map(|z| cast_down(&scene, [0.25, 0.25, z]).object), [1, 0, 2]);
}

#[test]
fn a_mirrored_node_keeps_its_front_and_the_order_of_its_corners() {
    let scene = load("a.glb", glb(&document(json!([{"scale": [-1, 1, 1], "mesh": 0}])))).unwrap();
    let hit = cast_down(&scene, [-0.5, 0.25, 1.0]);
    assert_eq!((hit.front, hit.u, hit.v), (true, 0.5, 0.25));
    assert_eq!(
        scene
            .surface(&secant::Ray::new([-0.5, 0.25, 1.0], [0.0, 0.0, -1.0]), &hit)
            .unwrap()
            .normal()
            .z,
        1.0
    );
}

#[test]
fn a_sparse_accessor_replaces_its_items() {
    let mut document = document(json!([{"mesh": 0}]));
    let indices = json!({"bufferView": 1, "byteOffset": 2, "componentType": 5121});
    document["accessors"][0]["sparse"] =
        json!({"count": 1, "indices": indices, "values": {"bufferView": 0, "byteOffset": 36}});
    assert_eq!(corners(&load("a.glb", glb(&document)).unwrap(), 0)[0][2], [1.0, 1.0, 0.0]);
}

#[test]
fn buffers_come_from_the_file_or_its_folder_and_nowhere_else() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("model")).unwrap();
    folder.write("model/my data.bin", buffer());
    folder.write("private.bin", buffer());
    let read = |uri: &str| {
        let mut document = document(json!([{"mesh": 0}]));
        document["buffers"][0]["uri"] = uri.into();
        secant::io::read_objects(folder.write("model/a.gltf", document.to_string()))
            .map(|meshes| meshes[0].as_mesh().unwrap().triangles().to_vec())
    };
    assert_eq!(read("my%20data.bin").unwrap(), [[0, 1, 2]]);
    assert_eq!(
        read(&format!("data:application/octet-stream;base64,{}AAECAw==", "A".repeat(64))).unwrap(),
        [[0, 1, 2]]
    );
    for uri in ["../private.bin", "%2e%2e/absent.bin", folder.path("private.bin").to_str().unwrap()]
    {
        assert!(
            read(uri).unwrap_err().to_string().contains("is not a file in the glTF file's folder")
        );
    }
}

#[test]
fn each_gpu_instance_is_an_object_that_is_placed_before_its_node_is() {
    let mut document = document(json!([{"mesh": 0, "scale": [2, 2, 2]}]));
    let translations = add_floats(&mut document, "VEC3", &[[0.0, 0.0, 1.0], [5.0, 0.0, 0.0]]);
    let scales = add_floats(&mut document, "VEC3", &[[1.0; 3], [3.0, 1.0, 1.0]]);
    let rotations = add(&mut document, "VEC4", 5120, 2, &[0, 0, 0, 127, 0, 0, 127, 0]);
    document["accessors"][rotations]["normalized"] = true.into();
    document["extensionsRequired"] = json!(["EXT_mesh_gpu_instancing"]);
    document["nodes"][0]["extensions"] =
        instanced(json!({"TRANSLATION": translations, "ROTATION": rotations, "SCALE": scales}));
    let scene = load("a.glb", glb(&document)).unwrap();
    assert_eq!(scene.object_count(), 2);
    assert_eq!(corners(&scene, 0), [[[0.0, 0.0, 2.0], [2.0, 0.0, 2.0], [0.0, 2.0, 2.0]]]);
    assert_eq!(corners(&scene, 1), [[[10.0, 0.0, 0.0], [4.0, 0.0, 0.0], [10.0, -2.0, 0.0]]]);
}

#[test]
fn a_file_that_multiplies_its_data_is_refused() {
    let unbacked = |count: u64| json!({"componentType": 5126, "count": count, "type": "VEC3"});
    let many = |node: Value, count| {
        let mut document = document(vec![node; 3000].into());
        document["scenes"] = json!([]);
        document["accessors"][0] = unbacked(count);
        document["meshes"][0]["primitives"] = json!([]);
        load("a.glb", glb(&document)).unwrap_err()
    };
    for error in [
        many(json!({"mesh": 0, "extensions": instanced(json!({"TRANSLATION": 0}))}), 1_000_000),
        many(json!({"mesh": 1, "scale": [0, 0, 0]}), 1_000_000),
        many(json!({"mesh": 1}), 1 << 62),
    ] {
        assert!(error.contains("more than the limit"), "{error}");
    }
}

#[test]
fn morph_targets_have_the_weights_of_the_node_or_else_of_the_mesh() {
    let mut document = document(json!([{"mesh": 0, "children": [1]}, {"mesh": 0, "weights": [2]}]));
    let shifts = add_floats(&mut document, "VEC3", &[[0.0, 0.0, 1.0]; 4]);
    document["meshes"][0]["primitives"][0]["targets"] = json!([{"POSITION": shifts}]);
    document["meshes"][0]["weights"] = json!([0.5]);
    let scene = load("a.glb", glb(&document)).unwrap();
    assert_eq!(
        [0, 1].map(|object| corners(&scene, object)[0][1]),
        [[1.0, 0.0, 0.5], [1.0, 0.0, 2.0]]
    );
}

#[test]
fn a_skinned_mesh_follows_its_joints_and_not_its_node() {
    let mut document = document(json!([
        {"translation": [0, 0, 1], "children": [1, 2]},
        {"translation": [0, 0, 4]},
        {"translation": [9, 9, 9], "mesh": 0, "skin": 0},
    ]));
    let binds = [0.0, -1.0]
        .map(|z| secant::glam::Mat4::from_translation([0.0, 0.0, z].into()).to_cols_array());
    let binds = add_floats(&mut document, "MAT4", &binds);
    let joints = add(&mut document, "VEC4", 5121, 4, &[0, 1, 0, 0].repeat(4));
    let weights =
        add_floats(&mut document, "VEC4", &[0.0, 0.5, 1.0, 1.0].map(|w| [1.0 - w, w, 0.0, 0.0]));
    document["skins"] = json!([{"joints": [0, 1], "inverseBindMatrices": binds}]);
    document["meshes"][0]["primitives"][0]["attributes"] =
        json!({"POSITION": 0, "JOINTS_0": joints, "WEIGHTS_0": weights});
    let scene = load("a.glb", glb(&document)).unwrap();
    assert_eq!(corners(&scene, 0), [[[0.0, 0.0, 1.0], [1.0, 0.0, 2.5], [0.0, 1.0, 4.0]]]);
}

#[test]
fn a_primitive_takes_only_the_vertices_that_it_uses() {
    let mut document = document(json!([{"mesh": 0.0}]));
    document["accessors"][1]["byteOffset"] = 1.into();
    let folder = Folder::new();
    let objects = secant::io::read_objects(folder.write("a.glb", glb(&document))).unwrap();
    let mesh = objects[0].as_mesh().unwrap();
    assert!(mesh.vertices().map(|vertex| [vertex.x, vertex.y]).eq([
        [1.0, 0.0],
        [0.0, 1.0],
        [1.0, 1.0]
    ]));
    assert_eq!(mesh.triangles(), [[0, 1, 2]]);
}

#[test]
fn the_largest_index_restarts_a_strip() {
    let mut document = document(json!([{"mesh": 1}]));
    let indices = add(&mut document, "SCALAR", 5121, 7, &[0, 1, 2, 255, 3, 2, 1]);
    document["meshes"][1]["primitives"][0]["indices"] = indices.into();
    let scene = load("a.glb", glb(&document)).unwrap();
    assert_eq!(corners(&scene, 0)[1..], [[[1.0, 1.0, 0.0], [0.0, 1.0, 0.0], [1.0, 0.0, 0.0]]]);
}

#[test]
fn draco_is_named_even_where_the_file_does_not_require_it() {
    let mut document = document(json!([{"mesh": 0}]));
    document["meshes"][0]["primitives"][0]["extensions"] =
        json!({"KHR_draco_mesh_compression": {"bufferView": 0}});
    assert_eq!(load("a.glb", glb(&document)).unwrap().primitive_count(), 1);
    document["accessors"][0]["bufferView"] = Value::Null;
    assert!(load("a.glb", glb(&document)).unwrap_err().contains("KHR_draco_mesh_compression"));
}

#[test]
fn version_1_loads() {
    let json = json!({
        "asset": {"version": "1.0"},
        "scene": "all",
        "scenes": {"all": {"nodes": ["root"]}},
        "nodes": {"root": {"meshes": ["part", "part"], "translation": [0, 0, 2]}},
        "meshes": {"part": {"primitives": [{"attributes": {"POSITION": "corners"}}]}},
        "accessors": {"corners": {
            "bufferView": "view", "byteOffset": 12, "byteStride": 0, "componentType": 5126, "count": 3, "type": "VEC3",
        }},
        "bufferViews": {"view": {"buffer": "binary_glTF", "byteLength": 48}},
        "buffers": {"a": {"uri": "absent.bin"}, "binary_glTF": {"uri": "data:,"}},
    })
    .to_string();
    let header = [1, 72 + json.len() as u32, json.len() as u32, 0].map(u32::to_le_bytes);
    let scene =
        load("a.glb", [b"glTF", header.as_flattened(), json.as_bytes(), &buffer()].concat())
            .unwrap();
    assert_eq!(corners(&scene, 1), [[[1.0, 0.0, 2.0], [0.0, 1.0, 2.0], [1.0, 1.0, 2.0]]]);
}

#[test]
fn errors_name_the_place_and_the_cause() {
    let error = |pointer: &str, value: Value| {
        let mut document = document(json!([{"mesh": 0, "children": []}]));
        document["extensionsRequired"] = json!([]);
        *document.pointer_mut(pointer).unwrap() = value;
        load("a.glb", glb(&document)).unwrap_err()
    };
    assert_eq!(error("/nodes/0/children", json!([0])), "node 0 is in a cycle, or below one");
    assert_eq!(
        error("/nodes", json!([{"children": [1, 1]}, {}])),
        "node 1 has two parents, or is in a cycle"
    );
    assert_eq!(
        error("/accessors/0/count", json!(5)),
        "node 0, mesh 0: accessor 0: buffer view 0 ends in item 4 of 5"
    );
    assert_eq!(
        error("/accessors/0/count", json!(2)),
        "node 0, mesh 0: index 2 is out of range, as there are 2 vertices"
    );
    assert!(error("/accessors/0/count", json!(1u64 << 40)).contains("ends in item 4 of"));
    assert_eq!(
        error("/nodes", json!([{"mesh": 0}, {"children": [2]}, {"children": [1]}])),
        "node 1 is in a cycle, or below one"
    );
    assert!(
        error("/buffers/0/byteLength", json!(99)).ends_with("buffer 0: it ends at byte 52 of 99")
    );
    assert!(
        error("/asset", json!({"version": "2.1", "minVersion": "2.1"})).contains("is not read")
    );
    let narrow = json!({"buffer": 0, "byteLength": 48, "byteStride": 4});
    assert!(error("/bufferViews/0", narrow).contains("stride of 4"));
    assert_eq!(
        error("/nodes/0", json!({"mesh": 0, "rotation": [0, 0, 0, 0]})),
        "node 0, mesh 0: NaN in the matrix"
    );
    assert!(
        error("/extensionsRequired", json!(["KHR_draco_mesh_compression"]))
            .contains("KHR_draco_mesh_compression")
    );
}

#[test]
fn damaged_files_give_an_error_or_a_mesh_and_never_panic() {
    let content = glb(&document(
        json!([{"mesh": 0, "rotation": [0, 1, 0, 0], "children": [1]}, {"mesh": 1}]),
    ));
    assert!(damaged(&content).filter(|content| load("a.glb", content).is_err()).count() > 500);
}

#[test]
fn indices_of_every_width_give_the_same_triangles_and_errors() {
    let with = |component, width: usize, mode, indices: &[u32]| {
        let mut document = document(json!([{"mesh": 0}]));
        let bytes: Vec<_> =
            indices.iter().flat_map(|index| index.to_le_bytes()[..width].to_vec()).collect();
        let indices = add(&mut document, "SCALAR", component, indices.len(), &bytes);
        let primitive = json!({"attributes": {"POSITION": 0}, "indices": indices, "mode": mode});
        document["meshes"][0]["primitives"] = json!([primitive, primitive]);
        load("a.glb", glb(&document)).map(|scene| corners(&scene, 0))
    };
    let cases: [(_, &[u32], _); 4] = [
        (4, &[0, 1, 2, 3, 2, 1], Some(4)),
        (5, &[0, 1, 2, u32::MAX, 3, 2, 1], Some(4)),
        (4, &[0, 1, 2, 3, 2, 4], None),
        (4, &[0, 1, 2, 3], None),
    ];
    for (mode, indices, count) in cases {
        let narrow = with(5121, 1, mode, indices);
        assert_eq!(narrow.as_ref().ok().map(Vec::len), count);
        assert_eq!(with(5123, 2, mode, indices), narrow);
        assert_eq!(with(5125, 4, mode, indices), narrow);
    }
}
