//! The tree of nodes, and where it puts meshes and joints.

use super::accessor::{Data, Items};
use super::document::{Document, Instancing, Node, Whole, compose, item};
use crate::io::Parsed;
use glam::{DAffine3, DMat4};
use std::collections::HashMap;

pub(super) struct Tree<'a> {
    document: &'a Document,
    roots: Vec<Whole>,
    /// The place in the world of each node that is a joint.
    joints: HashMap<Whole, DAffine3>,
}

/// A node with a mesh.
pub(super) struct Placement<'a> {
    node: Whole,
    pub mesh: Whole,
    /// The first mesh with the same geometry. They differ in their materials.
    original: usize,
    /// Those of the morph targets, unless they are the mesh's own.
    pub weights: Option<&'a [f64]>,
    pub skin: Option<Whole>,
    transform: DAffine3,
    instances: Option<Box<Instances<'a>>>,
}

struct Instances<'a> {
    count: usize,
    translations: Option<Items<'a, 3>>,
    rotations: Option<Items<'a, 4>>,
    scales: Option<Items<'a, 3>>,
}

impl<'a> Tree<'a> {
    /// Checks that the nodes form trees, whether or not a scene has them.
    pub fn new(document: &'a Document) -> Parsed<Self> {
        let mut is_child = vec![false; document.nodes.len()];
        for &child in document.nodes.iter().flat_map(|node| &node.children) {
            item(&document.nodes, "node", child)?;
            is_child[child.0] = true;
        }
        let roots: Vec<_> =
            (0..is_child.len()).filter(|&node| !is_child[node]).map(Whole).collect();
        let joints = document.skins.iter().flat_map(|skin| &skin.joints);
        let mut joints: HashMap<_, _> = joints.map(|&joint| (joint, DAffine3::IDENTITY)).collect();
        let is_reached = walk(document, &roots, |index, _, transform| {
            if let Some(place) = joints.get_mut(&index) {
                *place = transform;
            }
            Ok(())
        })?;
        match is_reached.iter().position(|&is_reached| !is_reached) {
            Some(node) => Err(format!("node {node} is in a cycle, or below one")),
            None => Ok(Tree { document, roots, joints }),
        }
    }

    /// The nodes with a mesh in the default scene, depth first.
    pub fn placements(&self, data: &'a Data) -> Parsed<Vec<Placement<'a>>> {
        let Document { scenes, scene, meshes, .. } = self.document;
        let roots = if scenes.is_empty() {
            &self.roots
        } else {
            &item(scenes, "scene", scene.unwrap_or_default())?.nodes
        };
        let mut firsts = HashMap::new();
        let originals: Vec<_> = (meshes.iter().enumerate())
            .map(|(index, mesh)| {
                *firsts.entry((&mesh.primitives, bits(&mesh.weights))).or_insert(index)
            })
            .collect();

        let mut placements = Vec::new();
        walk(self.document, roots, |index, node, transform| {
            let Some(mesh) = node.mesh else { return Ok(()) };
            let instancing = node.extensions.as_ref().and_then(|all| all.instancing.as_ref());
            let instances = instancing.map(|instancing| Instances::open(data, instancing));
            placements.push(Placement {
                node: index,
                mesh,
                original: *item(&originals, "mesh", mesh)?,
                weights: node.weights.as_deref(),
                skin: node.skin,
                // A skinned mesh is placed by its joints alone.
                transform: if node.skin.is_some() { DAffine3::IDENTITY } else { transform },
                instances: instances.transpose()?.map(Box::new),
            });
            Ok(())
        })?;
        Ok(placements)
    }

    /// The matrices that a skin's joints apply to vertices.
    pub fn joints(&self, data: &Data, skin: Whole) -> Parsed<Vec<DAffine3>> {
        let skin = item(&self.document.skins, "skin", skin)?;
        let binds = skin.inverse_bind_matrices.map(|accessor| data.open(accessor)).transpose()?;
        let matrix = |(index, &joint)| {
            item(&self.document.nodes, "node", joint)?;
            let bind = match &binds {
                Some(binds) if index < binds.count => DMat4::from_cols_array(&binds.get(index)),
                Some(_) => return Err(format!("joint {index} has no inverse bind matrix")),
                None => DMat4::IDENTITY,
            };
            Ok(self.joints[&joint] * DAffine3::from_mat4(bind))
        };
        skin.joints.iter().enumerate().map(matrix).collect()
    }
}

/// Visits nodes depth first with their places in the world, and says which it has reached.
fn walk<'a>(
    document: &'a Document,
    roots: &[Whole],
    mut visit: impl FnMut(Whole, &'a Node, DAffine3) -> Parsed<()>,
) -> Parsed<Vec<bool>> {
    let mut is_reached = vec![false; document.nodes.len()];
    let mut pending = vec![(roots.iter(), DAffine3::IDENTITY)];
    while let Some((siblings, parent)) = pending.last_mut() {
        let Some(&index) = siblings.next() else {
            pending.pop();
            continue;
        };
        let node = item(&document.nodes, "node", index)?;
        if std::mem::replace(&mut is_reached[index.0], true) {
            return Err(format!("node {index} has two parents, or is in a cycle"));
        }
        let named = |cause| format!("node {index}: {cause}");
        let transform = *parent * node.transform().map_err(named)?;
        visit(index, node, transform).map_err(named)?;
        pending.push((node.children.iter(), transform));
    }
    Ok(is_reached)
}

fn bits(weights: &[f64]) -> &[u64] {
    bytemuck::cast_slice(weights)
}

impl<'a> Instances<'a> {
    fn open(data: &'a Data, Instancing { attributes }: &Instancing) -> Parsed<Self> {
        // Attributes of the application's own, such as an id, are counted too.
        let first = attributes.0.first().ok_or("its instancing has no attributes")?;
        let count = item(&data.document.accessors, "accessor", first.1)?.count.0;
        let vectors =
            |name| attributes.get(name).map(|index| data.open_counted(index, count)).transpose();
        let rotations = attributes.get("ROTATION").map(|index| data.open_counted(index, count));
        Ok(Instances {
            count,
            translations: vectors("TRANSLATION")?,
            rotations: rotations.transpose()?,
            scales: vectors("SCALE")?,
        })
    }

    fn transform(&self, index: usize) -> DAffine3 {
        compose(
            self.translations.as_ref().map(|items| items.get(index)),
            self.rotations.as_ref().map(|items| items.get(index)),
            self.scales.as_ref().map(|items| items.get(index)),
        )
    }
}

impl<'a> Placement<'a> {
    /// The number of its objects.
    pub fn count(&self) -> usize {
        self.instances.as_ref().map_or(1, |instances| instances.count)
    }

    pub fn transforms(&self) -> impl Iterator<Item = DAffine3> {
        (0..self.count()).map(|index| match &self.instances {
            Some(instances) => self.transform * instances.transform(index),
            None => self.transform,
        })
    }

    /// Equal for nodes that can share one mesh.
    pub fn shape_key(&self) -> (usize, Option<&'a [u64]>, Option<Whole>) {
        (self.original, self.weights.map(bits), self.skin)
    }

    pub fn named(&self) -> impl Fn(String) -> String {
        |cause| format!("node {}, mesh {}: {cause}", self.node, self.mesh)
    }
}
