//! One parser for each mesh format.

mod concave;
mod contents;
mod gltf;
mod obj;
mod off;
mod ply;
mod polygons;
mod position;
mod stl;

use super::{extension, file_error};
use crate::error::Result;
use crate::scene::Object;
use std::path::Path;

/// Reads an OBJ, STL, PLY, OFF, glTF or GLB file, known by its extension.
///
/// A glTF file gives an object for each node that has a mesh, depth first, or for each of the node's
/// instances. Those that are placed or shared are instances. Any other file gives one mesh.
pub fn read_objects(path: impl AsRef<Path>) -> Result<Vec<Object>> {
    let path = path.as_ref();
    let read = || match contents::read(path) {
        Ok(bytes) if bytes.starts_with(&[0; 1024]) => {
            Err(file_error(path, "it starts with nothing but zeros, as a failed copy does"))
        }
        outcome => outcome.map_err(|error| file_error(path, super::unreadable(error))),
    };
    let meshes = match extension(path).as_str() {
        "obj" => obj::parse(&read()?).map(|mesh| vec![mesh.into()]),
        "stl" => stl::parse(&read()?).map(|mesh| vec![mesh.into()]),
        "ply" => ply::parse(&read()?).map(|mesh| vec![mesh.into()]),
        "off" => off::parse(&read()?).map(|mesh| vec![mesh.into()]),
        "gltf" | "glb" => gltf::parse(&read()?, path),
        _ => Err("a mesh file's name ends in .obj, .stl, .ply, .off, .gltf or .glb".into()),
    };
    meshes.map_err(|cause| file_error(path, cause))
}
