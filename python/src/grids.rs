//! Voxels and signed distances, a slab at a time.

use crate::batch::Progress;
use crate::engine::Engine;
use crate::failure::raised;
use crate::records::{self, Flag, Record};
use numpy::PyArrayMethods;
use pyo3::prelude::*;
use rayon::prelude::*;
use secant::{Fill, Grid, Scene};

/// The origin, the cell and the size.
pub type Description = ([f64; 3], f32, [u32; 3]);

/// What is done between two looks for Ctrl-C.
const SLAB_VOXELS: usize = 1 << 24;
const SLAB_DISTANCES: usize = 1 << 18;

pub fn fill<'py>(
    py: Python<'py>,
    caller: (&Engine, Progress),
    scene: &Scene,
    content: &str,
    grid: &Grid,
) -> PyResult<Bound<'py, PyAny>> {
    if content == "distances" {
        return in_slabs(py, caller, grid, SLAB_DISTANCES, |engine, slab, distances| {
            engine.signed_distances_into(scene, slab, distances).map(drop)
        });
    }
    let fill = if content == "solid" { Fill::Solid } else { Fill::Surface };
    in_slabs(py, caller, grid, SLAB_VOXELS, |engine, slab, flags: &mut [Flag]| {
        let voxels = engine.voxels(scene, slab, fill)?;
        let layers: Vec<_> = voxels.layers().collect();
        flags.par_chunks_mut(flags.len() / layers.len()).zip(layers).for_each(|(flags, words)| {
            for (flags, word) in flags.chunks_mut(32).zip(words).filter(|&(_, &word)| word != 0) {
                (0..)
                    .zip(flags)
                    .for_each(|(bit, flag)| *flag = Flag::from(&(word >> bit & 1 != 0)));
            }
        });
        Ok(())
    })
}

fn in_slabs<'py, R: Record>(
    py: Python<'py>,
    (engine, progress): (&Engine, Progress),
    grid: &Grid,
    slab_voxels: usize,
    work: impl Fn(&secant::Engine, &Grid, &mut [R]) -> secant::Result<()> + Sync,
) -> PyResult<Bound<'py, PyAny>> {
    let (total, mut done) = (grid.voxel_count() as usize, 0);
    let bytes = records::allocate::<R>(py, total)?;
    let mut guard = bytes.readwrite();
    let all: &mut [R] = bytemuck::cast_slice_mut(guard.as_slice_mut()?);
    for slab in grid.slabs(slab_voxels) {
        py.check_signals()?;
        let records = &mut all[done..][..slab.voxel_count() as usize];
        engine.run(py, true, |engine| work(engine, &slab, records))?.map_err(raised)?;
        done += slab.voxel_count() as usize;
        progress.map(|progress| progress.call1((done, total))).transpose()?;
    }
    records::view::<R>(bytes.as_any(), &grid.size().map(|side| side as usize))
}
