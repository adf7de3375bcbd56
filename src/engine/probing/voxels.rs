//! Voxels, and signed distances on a grid.

use super::calls::signed;
use super::questions::{Inside, MeetsSurface, NearestPoint};
use super::{Prepared, TASK_PROBES};
use crate::cpu::probing::{Prober, Region};
use crate::engine::executor::{BatchStats, run_query};
use crate::engine::reference::Difference;
use crate::engine::{Engine, GpuSession, Plan, Report, check_room};
use crate::error::Result;
use crate::scene::{Exceptions, Filter, Nearest, Scene};
use crate::shape::Sphere;
use crate::voxel::{Block, Fill, Grid, MAX_DISTANCES, Planes, Slab, Voxels, next_set, set_range};
use glam::UVec3;
use rayon::prelude::*;

/// Queries that are put to the scene at a time.
const WAVE_ITEMS: usize = 1 << 18;
/// Slabs for each thread. A shape is visited for each one that it reaches into.
const THREAD_SLABS: u32 = 8;

impl Engine {
    /// The voxels of a grid that meet a surface, or whose centre is [inside](Self::inside).
    pub fn voxels(&self, scene: &Scene, grid: &Grid, fill: Fill) -> Result<Voxels> {
        let mut voxels = Voxels::default();
        self.voxels_into(scene, grid, fill, &mut voxels).map(|_| voxels)
    }

    /// [`Self::voxels`], which also gives a report.
    pub fn voxels_into(
        &self,
        scene: &Scene,
        grid: &Grid,
        fill: Fill,
        voxels: &mut Voxels,
    ) -> Result<Report> {
        self.install(|| {
            let (planes, filter) =
                (&Planes::new(grid, scene.origin())?, Filter::ALL.mask(grid.mask));
            let meshes = (fill == Fill::Solid).then(|| scene.closed(grid.mask)).transpose()?;
            let job = Voxelizer { engine: self, scene, planes, filters: [filter] };
            let answer = |gpu: Option<&GpuSession>, voxels: &mut Voxels| {
                voxels.reset(grid.size());
                let mut stats = match gpu {
                    Some(gpu) => job.surface_on_gpu(gpu, voxels)?,
                    None => BatchStats::from_cpu(job.surface_on_cpu(voxels)),
                };
                if let Some(meshes) = meshes {
                    stats += job.fill_solid(gpu, meshes, voxels)?;
                }
                Ok(stats)
            };
            // A device needs a round trip for each size of block, so only one that was asked for is used.
            let plan = Plan::new(
                "voxels",
                None,
                scene.level(),
                grid.voxel_count() as usize,
                *TASK_PROBES.start(),
            );
            self.run_batch(plan, voxels, answer, |voxels, index| {
                let (voxel, prober) = (voxel_at(planes.size, index), &mut Prober::new(scene, true));
                let (block, (site, ball)) = (Block::of(voxel), planes.centre(voxel));
                let expected = match meshes {
                    Some(meshes) => prober.is_inside(&site, ball, &filter, meshes),
                    None => {
                        prober.touches_voxel(planes.zone(&block), planes.outer(&block), &filter)
                    }
                };
                let found = voxels.get(voxel.into());
                Difference::unless(found == expected, index, &found, &expected)
            })
        })
    }

    /// The [signed distance](Self::signed_nearest) at each voxel's centre, with z running fastest. The sign is that
    /// of [`Fill::Solid`], and the distance is from the centre as rounded to `f32`.
    pub fn signed_distances(&self, scene: &Scene, grid: &Grid) -> Result<Vec<f32>> {
        grid.check_count("distances", MAX_DISTANCES)?;
        self.install(|| scene.closed(grid.mask))?;
        self.gather(grid.voxel_count() as usize, |distances| {
            self.signed_distances_into(scene, grid, distances)
        })
    }

    /// [`Self::signed_distances`] into your buffer.
    pub fn signed_distances_into(
        &self,
        scene: &Scene,
        grid: &Grid,
        distances: &mut [f32],
    ) -> Result<Report> {
        check_room(grid.voxel_count() as usize, distances.len())?;
        let (mut solid, mut nearest, filters) =
            (Voxels::default(), Vec::new(), &[Filter::ALL.mask(grid.mask)]);
        let mut report = self.voxels_into(scene, grid, Fill::Solid, &mut solid)?;
        let planes = Planes::new(grid, scene.origin())?;
        self.install(|| {
            for (first, distances) in
                (0..).step_by(WAVE_ITEMS).zip(distances.chunks_mut(WAVE_ITEMS))
            {
                let voxels = (first..first + distances.len())
                    .into_par_iter()
                    .map(|index| voxel_at(planes.size, index));
                let items = voxels
                    .clone()
                    .map(|voxel| Sphere::new(planes.centre(voxel).1.centre, f32::INFINITY))
                    .collect();
                nearest.resize(distances.len(), Nearest::NONE);
                let wave =
                    self.probe(scene, &NearestPoint, &Prepared { items, filters }, &mut nearest)?;
                report = report.merge(wave);
                let places = distances.par_iter_mut().zip(voxels).zip(&nearest);
                places.for_each(|((distance, voxel), nearest)| {
                    *distance = signed(nearest.distance, solid.get(voxel.into()))
                });
            }
            Ok(report)
        })
    }
}

#[inline]
fn voxel_at(size: UVec3, index: usize) -> UVec3 {
    let (row, k) = (index / size.z as usize, index % size.z as usize);
    UVec3::new((row / size.y as usize) as u32, (row % size.y as usize) as u32, k as u32)
}

struct Voxelizer<'a> {
    engine: &'a Engine,
    scene: &'a Scene,
    planes: &'a Planes,
    filters: [Filter; 1],
}

impl Voxelizer<'_> {
    fn surface_on_cpu(&self, voxels: &mut Voxels) -> usize {
        let thickness =
            self.planes.size.x.div_ceil(THREAD_SLABS * rayon::current_num_threads() as u32);
        let slabs: Vec<_> = voxels.slabs(thickness).collect();
        let task = |mut slab: Slab| {
            Prober::new(self.scene, self.engine.is_reference).rasterize(
                self.planes,
                &mut slab,
                &self.filters[0],
            )
        };
        slabs.into_par_iter().with_max_len(1).map(task).sum()
    }

    /// Cuts the blocks that meet a surface in eight, round after round.
    fn surface_on_gpu(&self, gpu: &GpuSession, voxels: &mut Voxels) -> Result<BatchStats> {
        let (planes, mut slab) = (self.planes, voxels.whole());
        let (mut waiting, mut stats) =
            (vec![Block { start: UVec3::ZERO, end: planes.size }], BatchStats::default());
        let cut = |block: Block| {
            block
                .halves()
                .map_or([Some(block), None], |halves| halves.map(Some))
                .into_iter()
                .flatten()
        };
        while !waiting.is_empty() {
            let chosen = waiting.drain(waiting.len().saturating_sub(WAVE_ITEMS / 8)..);
            let blocks: Vec<_> = chosen.flat_map(cut).flat_map(cut).flat_map(cut).collect();
            let region = |block: &Block| {
                let (aabb, inner) = (planes.outer(block), planes.inner(block));
                // Twice the difference covers the rounding of the shader's sum.
                Region {
                    slack: 2.0 * (inner.min - aabb.min).max(aabb.max - inner.max).max_element(),
                    ..aabb.into()
                }
            };
            let batch =
                Prepared { items: blocks.iter().map(region).collect(), filters: &self.filters };
            let mut answers = vec![false; blocks.len()];
            let question = MeetsSurface { planes, blocks: &blocks };
            stats += run_query(
                Some(gpu),
                &self.engine.create_proximity_batch(self.scene, &question, &batch),
                &mut answers,
            )?;
            for (block, _) in blocks.into_iter().zip(answers).filter(|&(_, meets)| meets) {
                if block.size() == UVec3::ONE {
                    slab.set(block.start.into())
                } else {
                    waiting.push(block)
                }
            }
        }
        Ok(stats)
    }

    /// Turns the surface into the solid. A run of voxels that meet no surface is all inside or all outside, so one
    /// question serves for it.
    fn fill_solid(
        &self,
        gpu: Option<&GpuSession>,
        meshes: &Exceptions,
        voxels: &mut Voxels,
    ) -> Result<BatchStats> {
        let (size, slab, mut stats) = (self.planes.size, voxels.whole(), BatchStats::default());
        let mut rows =
            (0..size.x).flat_map(|i| (0..size.y).map(move |j| UVec3::new(i, j, 0))).peekable();
        let (mut firsts, mut runs, mut answers) = (Vec::new(), Vec::new(), Vec::new());
        while rows.peek().is_some() {
            while let Some(row) = rows.next_if(|_| runs.len() < WAVE_ITEMS) {
                let start = slab.position(row.into());
                let (mut at, end) = (start, start + size.z as usize);
                while at < end {
                    let next = next_set(slab.words, at..end).max(at + 1);
                    firsts.push(row.with_z((at - start) as u32));
                    runs.push(std::mem::replace(&mut at, next)..next);
                }
            }
            let items = firsts
                .par_iter()
                .with_min_len(4096)
                .map(|&voxel| self.planes.centre(voxel).1)
                .collect();
            let (question, batch) = (
                Inside { meshes, centres: Some((self.planes, &firsts)) },
                Prepared { items, filters: &self.filters },
            );
            answers.resize(runs.len(), false);
            stats += run_query(
                gpu,
                &self.engine.create_proximity_batch(self.scene, &question, &batch),
                &mut answers,
            )?;
            runs.drain(..)
                .zip(&answers)
                .for_each(|(run, &is_inside)| set_range(slab.words, run, is_inside));
            firsts.clear();
        }
        Ok(stats)
    }
}
