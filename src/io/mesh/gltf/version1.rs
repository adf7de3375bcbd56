//! Restates the geometry of glTF 1 as version 2, which has positions in lists where that has names.

use crate::io::Parsed;
use crate::io::text::quoted;
use serde_json::{Map, Value, json};
use std::collections::HashMap;

/// Where each list is referred to. A `*` stands for every item.
const REFERENCES: [(&str, &[&str]); 9] = [
    ("scenes", &["scene"]),
    ("nodes", &["scenes", "*", "nodes", "*"]),
    ("nodes", &["nodes", "*", "children", "*"]),
    ("meshes", &["nodes", "*", "meshes", "*"]),
    ("accessors", &["meshes", "*", "primitives", "*", "indices"]),
    ("accessors", &["meshes", "*", "primitives", "*", "attributes", "*"]),
    ("bufferViews", &["accessors", "*", "bufferView"]),
    ("buffers", &["bufferViews", "*", "buffer"]),
    ("skins", &["nodes", "*", "skin"]),
];

pub(super) fn upgrade(mut old: Map<String, Value>) -> Parsed<Value> {
    // Version 1 cannot say which extensions are required, but these would go unnoticed in the geometry.
    let mut required = old.remove("extensionsUsed").unwrap_or(json!([]));
    if let Some(names) = required.as_array_mut() {
        names.retain(|name| {
            name.as_str().is_some_and(|name| {
                ["RTC", "quantized", "ompression"].iter().any(|word| name.contains(word))
            })
        });
    }
    let mut document = json!({"scene": old.remove("scene"), "extensionsRequired": required});
    let mut positions = HashMap::<&str, HashMap<String, usize>>::new();
    for (list, _) in REFERENCES {
        let Some(Value::Object(named)) = old.remove(list) else { continue };
        let mut named = Vec::from_iter(named);
        // In version 2, a GLB's own buffer is the first, and has no address.
        named.sort_by_key(|(name, _)| !name.ends_with("binary_glTF"));
        if let Some((name, Value::Object(buffer))) = named.first_mut()
            && name.ends_with("binary_glTF")
        {
            buffer.clear();
        }
        let (names, items): (Vec<_>, Vec<_>) = named.into_iter().unzip();
        positions.insert(list, names.into_iter().zip(0..).collect());
        document[list] = items.into();
    }
    for (list, path) in REFERENCES {
        visit(&mut document, path, &mut |reference| {
            if let Some(name) = reference.as_str() {
                let position = positions.get(list).and_then(|positions| positions.get(name));
                let missing = || format!("{} is not among its {list}", quoted(name));
                *reference = (*position.ok_or_else(missing)?).into();
            }
            Ok(())
        })?;
    }
    document["skins"] = json!([]);
    if let Some(Value::Array(nodes)) = document.get_mut("nodes") {
        split_nodes(nodes);
    }
    Ok(document)
}

fn visit(
    value: &mut Value,
    path: &[&str],
    change: &mut impl FnMut(&mut Value) -> Parsed<()>,
) -> Parsed<()> {
    match (path, value) {
        ([], value) => change(value),
        (["*", rest @ ..], Value::Array(items)) => {
            items.iter_mut().try_for_each(|item| visit(item, rest, change))
        }
        (["*", rest @ ..], Value::Object(items)) => {
            items.values_mut().try_for_each(|item| visit(item, rest, change))
        }
        ([key, rest @ ..], value) => {
            value.get_mut(key).map_or(Ok(()), |item| visit(item, rest, change))
        }
    }
}

/// Gives each of a node's meshes a child of its own, and leaves skinned ones as they were modelled.
fn split_nodes(nodes: &mut Vec<Value>) {
    for index in 0..nodes.len() {
        let first = nodes.len();
        let Some(node) = nodes[index].as_object_mut() else { continue };
        node.remove("skin");
        let Some(Value::Array(meshes)) = node.remove("meshes") else { continue };
        if let Value::Array(children) = node.entry("children").or_insert(json!([])) {
            children.splice(..0, (first..first + meshes.len()).map(Value::from));
        }
        nodes.extend(meshes.into_iter().map(|mesh| json!({"mesh": mesh})));
    }
}
