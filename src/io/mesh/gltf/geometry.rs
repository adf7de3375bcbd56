//! The triangles of a mesh, under its morph targets and its skin.

use super::accessor::{Data, Items};
use super::container::unread_extension;
use super::document::{Primitive, item};
use super::nodes::Placement;
use crate::io::mesh::polygons::{as_triangles, fan, out_of_range, strip};
use crate::io::mesh::position::Position;
use crate::io::{Parsed, text};
use crate::scene::Mesh;
use glam::{DAffine3, DVec3, Vec3};

/// A mesh in one pose, whose accessors have been checked.
pub(super) struct Geometry<'a> {
    data: &'a Data<'a>,
    primitives: &'a [Primitive],
    weights: &'a [f64],
    is_skinned: bool,
    /// The work of reading it, in triangles or vertices.
    pub size: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    List,
    Strip,
    Fan,
}

/// A primitive that has triangles.
struct Part<'a> {
    mode: Mode,
    indices: Option<Items<'a, 1>>,
    positions: Items<'a, 3>,
    /// Weights, and the displacements that they apply to.
    morphs: Vec<(f64, Items<'a, 3>)>,
    /// Sets of four joints and their weights.
    influences: Vec<[Items<'a, 4>; 2]>,
}

impl<'a> Geometry<'a> {
    pub fn open(data: &'a Data<'a>, placement: &Placement<'a>) -> Parsed<Self> {
        let mesh = item(&data.document.meshes, "mesh", placement.mesh)?;
        let mut geometry = Geometry {
            data,
            primitives: &mesh.primitives,
            weights: placement.weights.unwrap_or(&mesh.weights),
            is_skinned: placement.skin.is_some(),
            size: 0,
        };
        for primitive in geometry.primitives {
            let size = geometry.part(primitive)?.map_or(0, |part| part.size());
            // Even an empty primitive takes time to look at.
            let accessors = 1 + primitive.attributes.0.len() + primitive.targets.len();
            geometry.size = geometry.size.saturating_add(size.max(accessors));
        }
        Ok(geometry)
    }

    fn part(&self, primitive: &Primitive) -> Parsed<Option<Part<'a>>> {
        let data = self.data;
        let mode = match primitive.mode.map_or(4, |mode| mode.0) {
            // Points and lines.
            ..4 => return Ok(None),
            4 => Mode::List,
            5 => Mode::Strip,
            6 => Mode::Fan,
            mode => return Err(format!("{mode} is not a primitive mode")),
        };
        let Some(position) = primitive.attributes.get("POSITION") else { return Ok(None) };
        let positions = data.open(position)?;
        // A file may forget to require the extension that holds its only data.
        if primitive.extensions.draco.is_some()
            && data.document.accessors[position.0].buffer_view.is_none()
        {
            return Err(unread_extension("KHR_draco_mesh_compression"));
        }

        let morphs = (self.weights.iter().zip(&primitive.targets))
            .filter_map(|(&weight, target)| {
                target.position.filter(|_| weight != 0.0).map(|index| (weight, index))
            })
            .map(|(weight, index)| Ok((weight, data.open_counted(index, positions.count)?)));
        let attribute = |name: &str, set: usize| primitive.attributes.get(&format!("{name}_{set}"));
        let influences = (0..)
            .take_while(|_| self.is_skinned)
            .map_while(|set| attribute("JOINTS", set).zip(attribute("WEIGHTS", set)))
            .map(|(joints, weights)| {
                Ok([
                    data.open_counted(joints, positions.count)?,
                    data.open_counted(weights, positions.count)?,
                ])
            });
        Ok(Some(Part {
            mode,
            indices: primitive.indices.map(|index| data.open(index)).transpose()?,
            morphs: morphs.collect::<Parsed<_>>()?,
            influences: influences.collect::<Parsed<_>>()?,
            positions,
        }))
    }

    pub fn read(&self, joints: &[DAffine3]) -> Parsed<Mesh> {
        // Joints have translations in `f64`.
        let mesh = if self.is_skinned {
            let (vertices, triangles) = self.gather::<DVec3>(joints)?;
            Mesh::from_f64(vertices, triangles)
        } else {
            let (vertices, triangles) = self.gather::<Vec3>(joints)?;
            Mesh::new(vertices, triangles)
        };
        mesh.map_err(|error| error.to_string())
    }

    fn gather<P: Position>(&self, joints: &[DAffine3]) -> Parsed<(Vec<P>, Vec<[u32; 3]>)> {
        let (mut vertices, mut triangles) = (Vec::new(), Vec::new());
        for primitive in self.primitives {
            if let Some(part) = self.part(primitive)? {
                part.read(joints, &mut vertices, &mut triangles)?;
            }
        }
        Ok((vertices, triangles))
    }
}

/// Stands for an index that starts a new strip or fan.
const RESTART: u32 = u32::MAX;

fn renumber(corners: &mut [u32], number: impl Fn(u32) -> usize) {
    for corner in corners {
        *corner = if *corner == RESTART { RESTART } else { number(*corner) as u32 };
    }
}

impl Part<'_> {
    fn corner_count(&self) -> usize {
        self.indices.as_ref().map_or(self.positions.count, |indices| indices.count)
    }

    fn size(&self) -> usize {
        let corners = self.corner_count();
        let layers = 1 + self.morphs.len() + self.influences.len();
        let triangles = if self.mode == Mode::List { corners / 3 } else { corners };
        triangles.max(corners.min(self.positions.count).saturating_mul(layers))
    }

    fn read<P: Position>(
        &self,
        joints: &[DAffine3],
        vertices: &mut Vec<P>,
        triangles: &mut Vec<[u32; 3]>,
    ) -> Parsed<()> {
        let mut corners = self.corners()?;
        let first = vertices.len();
        let add = |vertices: &mut Vec<P>, index: usize| {
            let vertex = self.vertex(index, joints).and_then(text::finite).map(P::nearest);
            vertices.push(vertex.map_err(|cause| format!("vertex {index}: {cause}"))?);
            Parsed::Ok(())
        };
        // Primitives may each use a little of one long list of vertices.
        if self.positions.count > corners.len() {
            let mut used = corners.clone();
            used.sort_unstable();
            used.dedup();
            used.pop_if(|last| *last == RESTART);
            renumber(&mut corners, |corner| first + used.partition_point(|&index| index < corner));
            used.into_iter().try_for_each(|index| add(vertices, index as usize))?;
        } else {
            renumber(&mut corners, |corner| first + corner as usize);
            let is_at_rest = self.morphs.is_empty() && self.influences.is_empty();
            if is_at_rest && let Some(points) = self.positions.floats() {
                vertices.reserve(self.positions.count);
                vertices.extend(
                    points
                        .take_while(|point| point.is_finite())
                        .map(|point| P::nearest(point.into())),
                );
            }
            (vertices.len() - first..self.positions.count)
                .try_for_each(|index| add(vertices, index))?;
        }

        if self.mode == Mode::List && triangles.is_empty() && corners.len().is_multiple_of(3) {
            *triangles = as_triangles(corners);
            return Ok(());
        }
        for run in corners.split(|&corner| corner == RESTART) {
            match (self.mode, run.as_chunks()) {
                (Mode::List, (whole, [])) => triangles.extend_from_slice(whole),
                (Mode::List, _) => {
                    return Err(format!("{} corners do not make whole triangles", run.len()));
                }
                (Mode::Strip, _) => triangles.extend(strip(run)),
                (Mode::Fan, _) => triangles.extend(fan(run).map(|[hub, a, b]| [a, b, hub])),
            }
        }
        Ok(())
    }

    fn corners(&self) -> Parsed<Vec<u32>> {
        let are_in_range = |corners: &Vec<u32>| {
            let largest = corners.iter().copied().fold(0, u32::max);
            (largest as usize) < self.positions.count && largest != RESTART
        };
        match self.indices.as_ref().and_then(Items::packed_indices).filter(are_in_range) {
            Some(corners) => Ok(corners),
            None => (0..self.corner_count()).map(|at| self.corner(at)).collect(),
        }
    }

    #[inline]
    fn corner(&self, at: usize) -> Parsed<u32> {
        let Some(indices) = &self.indices else { return Ok(at as u32) };
        match indices.get(at) {
            [index]
                if f64::from(index as u32) == index
                    && (index as usize) < self.positions.count
                    && index as u32 != RESTART =>
            {
                Ok(index as u32)
            }
            [index] if index == indices.largest && self.mode != Mode::List => Ok(RESTART),
            [index] => Err(out_of_range(index, self.positions.count)),
        }
    }

    fn vertex(&self, index: usize, joints: &[DAffine3]) -> Parsed<DVec3> {
        let morphed = self
            .morphs
            .iter()
            .fold(DVec3::from(self.positions.get(index)), |sum, (weight, shifts)| {
                sum + *weight * DVec3::from(shifts.get(index))
            });
        let (mut skinned, mut total) = (DVec3::ZERO, 0.0);
        for [ids, weights] in &self.influences {
            for (id, weight) in ids.get(index).into_iter().zip(weights.get(index)) {
                if weight != 0.0 {
                    let joint = joints.get(id as usize).ok_or_else(|| {
                        format!("joint {id} is out of range, as there are {}", joints.len())
                    })?;
                    skinned += weight * joint.transform_point3(morphed);
                    total += weight;
                }
            }
        }
        // Rounded weights do not quite add up to 1.
        Ok(if total == 0.0 { morphed } else { skinned / total })
    }
}
