//! A generated city: blocks of buildings and trees, each an instance of one of three meshes.

use secant::glam::{Mat4, Quat, Vec3};
use secant::{Aabb, MeshRange};

/// The distance between plots.
pub const PLOT: f32 = 12.0;
/// Every mesh fits this box.
pub const LOCAL_BOX: Aabb = Aabb { min: Vec3::new(-0.5, 0.0, -0.5), max: Vec3::new(0.5, 1.0, 0.5) };

pub struct City {
    /// A position and a normal for each vertex.
    pub vertices: Vec<[Vec3; 2]>,
    pub indices: Vec<u32>,
    pub meshes: Vec<MeshRange>,
    pub mesh_of_object: Vec<u32>,
    pub matrices: Vec<Mat4>,
}

impl City {
    /// `side` by `side` objects about zero, with y up. The streets run along multiples of ten plots.
    pub fn new(side: usize) -> City {
        let mut city = City {
            vertices: Vec::new(),
            indices: Vec::new(),
            meshes: Vec::new(),
            mesh_of_object: Vec::new(),
            matrices: Vec::new(),
        };
        // A tower, a house and a tree, as the widths of a square at rising heights.
        city.add_mesh(&[(1.0, 0.0), (1.0, 1.0), (0.0, 1.0)]);
        city.add_mesh(&[(1.0, 0.0), (1.0, 0.6), (0.0, 1.0)]);
        city.add_mesh(&[(0.15, 0.0), (0.15, 0.2), (1.0, 0.2), (0.0, 1.0)]);

        let rng = &mut fastrand::Rng::with_seed(1);
        let along = |plot: usize| {
            let plot = plot as isize - side as isize / 2;
            (plot + 2 * plot.div_euclid(8)) as f32 * PLOT + 1.5 * PLOT
        };
        for place in
            (0..side * side).map(|plot| Vec3::new(along(plot % side), 0.0, along(plot / side)))
        {
            let downtown = ((place.x / 400.0).cos() * (place.z / 500.0).cos()).max(0.0);
            let (mesh, width, height) = match rng.f32() {
                luck if luck < 0.7 * downtown => {
                    (0, 8.5, 12.0 + 90.0 * downtown * rng.f32().powi(3))
                }
                luck if luck < 0.8 => (1, 7.0, 7.0 + 5.0 * rng.f32()),
                _ => (2, 6.0, 8.0 + 6.0 * rng.f32()),
            };
            city.mesh_of_object.push(mesh);
            let turn = Quat::from_rotation_y(0.3 * rng.f32() - 0.15);
            city.matrices.push(Mat4::from_scale_rotation_translation(
                Vec3::new(width, height, width),
                turn,
                place,
            ));
        }
        city
    }

    fn add_mesh(&mut self, outline: &[(f32, f32)]) {
        let (first_index, base_vertex) = (self.indices.len() as u32, self.vertices.len());
        let corner = |turn: usize, (width, y): (f32, f32)| {
            let [x, z] = [[0.5, 0.5], [0.5, -0.5], [-0.5, -0.5], [-0.5, 0.5]][turn % 4];
            Vec3::new(x * width, y, z * width)
        };
        for (ring, turn) in outline.windows(2).flat_map(|ring| (0..4).map(move |turn| (ring, turn)))
        {
            let quad = [
                corner(turn, ring[0]),
                corner(turn + 1, ring[0]),
                corner(turn + 1, ring[1]),
                corner(turn, ring[1]),
            ];
            let (normal, first) = (
                (quad[1] - quad[0]).cross(quad[2] - quad[0]).normalize(),
                self.vertices.len() - base_vertex,
            );
            self.vertices.extend(quad.map(|position| [position, normal]));
            self.indices.extend([0, 1, 2, 0, 2, 3].map(|index| (first + index) as u32));
        }
        self.meshes.push(MeshRange {
            indices: first_index..self.indices.len() as u32,
            base_vertex: base_vertex as i32,
        });
    }
}
