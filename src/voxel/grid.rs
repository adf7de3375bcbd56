use crate::error::{Error, Flaw, Result};
use crate::scene::Scene;
use glam::DVec3;
use std::ops::Range;

/// The most voxels along one axis of a [`Grid`].
pub const MAX_GRID_SIDE: u32 = 1 << 16;
/// The most voxels in a [`Grid`]: 2048³.
pub const MAX_VOXELS: u64 = 1 << 33;
/// The most signed distances of a grid that one call makes: 1024³. A larger grid takes [slabs](Grid::slabs).
pub const MAX_DISTANCES: u64 = 1 << 30;

/// Which voxels are set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fill {
    /// Those that meet a surface.
    Surface,
    /// Those whose centre is inside.
    Solid,
}

/// Voxel `(i, j, k)` is the closed box from `origin + (i, j, k)·cell`, which is not rounded.
///
/// ```
/// use secant::{Engine, Fill, Grid, Scene, sample};
///
/// let (scene, grid) = (Scene::new([sample::cube(4.0)])?, Grid::new([0.0; 3], 1.0, [4; 3])?);
/// let shell = Engine::new().voxels(&scene, &grid, Fill::Surface)?;
/// assert_eq!((shell.count_set(), shell.get([1, 2, 1])), (56, false));
/// # Ok::<(), secant::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Grid {
    origin: DVec3,
    cell: f32,
    /// The indices along x. Only a slab's do not start at zero.
    pub(super) layers: Range<u32>,
    layer_size: [u32; 2],
    pub(crate) mask: u32,
}

impl Grid {
    /// A grid of this many voxels along x, y and z.
    pub fn new(origin: impl Into<DVec3>, cell: f32, size: [u32; 3]) -> Result<Grid> {
        let (origin, [x, y, z]) = (origin.into(), size);
        let flaw = Flaw::in_coordinates("grid's origin", origin)
            .or(Flaw::in_coordinates("cell size", DVec3::splat(cell.into())))
            .or((cell <= 0.0).then_some(Flaw::NotPositive("cell size")))
            .or(size.contains(&0).then_some(Flaw::NotPositive("grid's size")));
        flaw.map_or(Ok(()), |flaw| Err(Error::Setting(flaw)))?;
        Error::check_limit(
            "voxels along one axis",
            x.max(y).max(z) as usize,
            MAX_GRID_SIDE as usize,
        )?;
        let grid = Grid { origin, cell, layers: 0..x, layer_size: [y, z], mask: u32::MAX };
        grid.check_count("voxels", MAX_VOXELS).map(|()| grid)
    }

    /// The grid from the lowest corner of the [scene's box](Scene::bounds) that covers it, with this many voxels along
    /// its longest side.
    pub fn around(scene: &Scene, resolution: u32) -> Result<Grid> {
        let aabb = scene.bounds().ok_or(Error::Setting(Flaw::NoBounds))?;
        if resolution == 0 {
            return Err(Error::Setting(Flaw::NotPositive("resolution")));
        }
        Error::check_limit("voxels along one axis", resolution as usize, MAX_GRID_SIDE as usize)?;
        let extent = aabb.max.as_dvec3() - aabb.min.as_dvec3();
        let least = extent.max_element() / f64::from(resolution);
        let cell = match least as f32 {
            _ if least == 0.0 => 1.0,
            cell if f64::from(cell) < least => cell.next_up(),
            cell => cell,
        };
        let size = (extent / f64::from(cell))
            .ceil()
            .as_uvec3()
            .to_array()
            .map(|side| side.clamp(1, resolution));
        Grid::new(scene.origin() + aabb.min.as_dvec3(), cell, size)
    }

    /// The same grid, which sees only objects whose [mask](crate::Object::with_mask) shares a bit with this one.
    #[must_use]
    pub fn with_mask(self, mask: u32) -> Grid {
        Grid { mask, ..self }
    }

    /// Cuts it across x into parts of at most this many voxels, or of one layer. They have the same planes as the whole, so
    /// a large grid can be made and written out piece by piece.
    pub fn slabs(&self, max_voxels: usize) -> impl Iterator<Item = Grid> {
        let thickness = (max_voxels / self.layer_len()).clamp(1, MAX_GRID_SIDE as usize);
        let slab = move |first: u32| Grid {
            layers: first..self.layers.end.min(first + thickness as u32),
            ..*self
        };
        self.layers.clone().step_by(thickness).map(slab)
    }

    /// The lowest corner of its first voxel.
    pub fn origin(&self) -> DVec3 {
        self.origin + DVec3::X * (f64::from(self.layers.start) * f64::from(self.cell))
    }

    /// The side of a voxel.
    pub fn cell(&self) -> f32 {
        self.cell
    }

    /// The number of voxels along x, y and z.
    pub fn size(&self) -> [u32; 3] {
        [self.layers.len() as u32, self.layer_size[0], self.layer_size[1]]
    }

    /// The number of voxels.
    pub fn voxel_count(&self) -> u64 {
        self.size().map(u64::from).iter().product()
    }

    pub(crate) fn check_count(&self, what: &'static str, limit: u64) -> Result<()> {
        let found = self.voxel_count();
        if found > limit { Err(Error::TooLarge { what, found, limit }) } else { Ok(()) }
    }

    pub(super) fn whole_origin(&self) -> DVec3 {
        self.origin
    }

    fn layer_len(&self) -> usize {
        self.layer_size[0] as usize * self.layer_size[1] as usize
    }
}
