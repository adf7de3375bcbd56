//! The part of glTF 2.0's JSON that holds geometry. Transforms stay in `f64`.

use crate::Flaw;
use crate::io::Parsed;
use glam::{DAffine3, DMat4, DQuat};
use serde::Deserialize;
use std::collections::BTreeMap;
use std::fmt;

/// An index or a size. JSON may spell it as `3.0` too.
#[derive(Deserialize, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[serde(try_from = "f64")]
pub(super) struct Whole(pub usize);

impl TryFrom<f64> for Whole {
    type Error = String;

    fn try_from(value: f64) -> Parsed<Self> {
        let whole = value as usize;
        if whole as f64 == value {
            Ok(Whole(whole))
        } else {
            Err(format!("{value:?} is not a whole number from 0"))
        }
    }
}

impl fmt::Display for Whole {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Document {
    pub extensions_required: Vec<String>,
    pub scene: Option<Whole>,
    pub scenes: Vec<Scene>,
    pub nodes: Vec<Node>,
    pub meshes: Vec<Mesh>,
    pub skins: Vec<Skin>,
    pub accessors: Vec<Accessor>,
    pub buffer_views: Vec<View>,
    pub buffers: Vec<Buffer>,
}

#[derive(Deserialize, Default)]
#[serde(default)]
pub(super) struct Scene {
    pub nodes: Vec<Whole>,
}

#[derive(Deserialize, Default)]
#[serde(default)]
pub(super) struct Node {
    pub children: Vec<Whole>,
    pub mesh: Option<Whole>,
    pub skin: Option<Whole>,
    pub weights: Option<Box<[f64]>>,
    pub extensions: Option<Box<NodeExtensions>>,
    matrix: Option<Box<[f64; 16]>>,
    translation: Option<Box<[f64; 3]>>,
    rotation: Option<Box<[f64; 4]>>,
    scale: Option<Box<[f64; 3]>>,
}

impl Node {
    pub fn transform(&self) -> Parsed<DAffine3> {
        let Some(matrix) = self.matrix.as_deref().map(DMat4::from_cols_array) else {
            let (translation, scale) = (self.translation.as_deref(), self.scale.as_deref());
            return Ok(compose(
                translation.copied(),
                self.rotation.as_deref().copied(),
                scale.copied(),
            ));
        };
        // Exporters leave rounding errors in the last row.
        let is_affine = matrix.row(3).abs_diff_eq(glam::DVec4::W, 1e-3);
        if is_affine { Ok(DAffine3::from_mat4(matrix)) } else { Err(Flaw::Projective.to_string()) }
    }
}

pub(super) fn compose(
    translation: Option<[f64; 3]>,
    rotation: Option<[f64; 4]>,
    scale: Option<[f64; 3]>,
) -> DAffine3 {
    DAffine3::from_scale_rotation_translation(
        scale.unwrap_or([1.0; 3]).into(),
        rotation.map_or(DQuat::IDENTITY, |rotation| DQuat::from_array(rotation).normalize()),
        translation.unwrap_or_default().into(),
    )
}

#[derive(Deserialize)]
pub(super) struct NodeExtensions {
    #[serde(rename = "EXT_mesh_gpu_instancing")]
    pub instancing: Option<Instancing>,
}

#[derive(Deserialize)]
pub(super) struct Instancing {
    pub attributes: Attributes,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Skin {
    pub joints: Vec<Whole>,
    pub inverse_bind_matrices: Option<Whole>,
}

#[derive(Deserialize)]
pub(super) struct Mesh {
    pub primitives: Vec<Primitive>,
    #[serde(default)]
    pub weights: Vec<f64>,
}

#[derive(Deserialize, PartialEq, Eq, Hash)]
pub(super) struct Primitive {
    pub attributes: Attributes,
    pub indices: Option<Whole>,
    pub mode: Option<Whole>,
    #[serde(default)]
    pub targets: Vec<Target>,
    #[serde(default)]
    pub extensions: PrimitiveExtensions,
}

#[derive(Deserialize, Default, PartialEq, Eq, Hash)]
pub(super) struct PrimitiveExtensions {
    #[serde(rename = "KHR_draco_mesh_compression")]
    pub draco: Option<Unread>,
}

#[derive(Deserialize, PartialEq, Eq, Hash)]
pub(super) struct Unread {}

#[derive(Deserialize, PartialEq, Eq, Hash)]
pub(super) struct Target {
    #[serde(rename = "POSITION")]
    pub position: Option<Whole>,
}

/// Accessors, sorted by name. A short list takes far less memory than a map.
#[derive(Deserialize, PartialEq, Eq, Hash)]
#[serde(from = "BTreeMap<String, Whole>")]
pub(super) struct Attributes(pub Box<[(String, Whole)]>);

impl From<BTreeMap<String, Whole>> for Attributes {
    fn from(map: BTreeMap<String, Whole>) -> Self {
        Attributes(map.into_iter().collect())
    }
}

impl Attributes {
    pub fn get(&self, name: &str) -> Option<Whole> {
        self.0.binary_search_by_key(&name, |(name, _)| name).ok().map(|at| self.0[at].1)
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Accessor {
    pub buffer_view: Option<Whole>,
    #[serde(default)]
    pub byte_offset: Whole,
    pub component_type: Whole,
    #[serde(default)]
    pub normalized: bool,
    pub count: Whole,
    #[serde(rename = "type")]
    pub shape: String,
    pub sparse: Option<Box<Sparse>>,
    /// Version 1 has it here.
    pub byte_stride: Option<Whole>,
}

#[derive(Deserialize)]
pub(super) struct Sparse {
    pub count: Whole,
    pub indices: SparseList,
    pub values: SparseList,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct SparseList {
    pub buffer_view: Whole,
    #[serde(default)]
    pub byte_offset: Whole,
    #[serde(default)]
    pub component_type: Whole,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct View {
    pub buffer: Whole,
    #[serde(default)]
    pub byte_offset: Whole,
    pub byte_length: Whole,
    pub byte_stride: Option<Whole>,
}

#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Buffer {
    pub uri: Option<String>,
    pub byte_length: Whole,
}

/// Follows a reference.
pub(super) fn item<'a, T>(list: &'a [T], kind: &str, index: Whole) -> Parsed<&'a T> {
    list.get(index.0)
        .ok_or_else(|| format!("{kind} {index} is out of range, as there are {}", list.len()))
}
