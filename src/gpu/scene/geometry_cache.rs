//! The geometry and tables that are on the device. Each is uploaded once, however many scenes share it.

use super::packing::{self, GeometryBvh};
use crate::error::Result;
use crate::gpu::Gpu;
use crate::gpu::cache::Cache;
use crate::gpu::layout::{Part, Quad};
use crate::gpu::resources::Table;
use crate::gpu::upload::{PendingUpload, UploadMode};
use crate::scene::{Body, Geometry, Instances, Layer, Layout, Members, Model, ModelContent, Scene};
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

/// Keeps what an upload needs on the host, and any one allocation on the device, moderate.
const MAX_PAGE_BYTES: u64 = 1 << 30;
/// Each page of a layer's models costs a dispatch. Past this many that are mostly unused, the smaller
/// ones are packed together again.
const MAX_SPARSE_PAGES: usize = 4;

/// A BVH in a page.
#[derive(Clone)]
pub(super) struct BvhAllocation {
    /// Without the fields that depend on the scene.
    pub part: Part,
    pub page: wgpu::Buffer,
    pub page_upload: PendingUpload,
    page_number: u64,
    /// Where the root is that of instances, their table. The page then holds their models.
    pub instances: Option<Table>,
}

type Allocations = Arc<[BvhAllocation]>;

#[derive(Default)]
pub(super) struct GeometryCache {
    /// On the host, so that a refit needs no new BVHs.
    refittable_bvhs: Cache<Layout, Arc<[GeometryBvh]>>,
    geometries: Cache<Geometry, Allocations>,
    models: Cache<ModelContent, Allocations>,
    instances: Cache<Instances, Allocations>,
    tables: Cache<[u32], Table>,
    page_count: u64,
    pub upload_mode: UploadMode,
}

impl GeometryCache {
    /// Frees what no scene needs any more.
    pub fn release_orphans(&mut self, gpu: &Gpu) {
        self.refittable_bvhs.take_orphans();
        let allocations = [
            self.geometries.take_orphans(),
            self.models.take_orphans(),
            self.instances.take_orphans(),
        ];
        gpu.release((allocations, self.tables.take_orphans()));
    }

    /// How many of a scene's shapes and instances are not here.
    pub fn count_missing(&self, scene: &Scene) -> usize {
        let layers = scene.layers().iter().filter(|layer| match &layer.body {
            Body::Shapes(geometry) => self.geometries.get(geometry).is_none(),
            Body::Instances(all) => self.instances.get(all).is_none(),
        });
        let models = scene.models().filter(|model| self.models.get(&model.0).is_none());
        layers.map(Layer::len).chain(models.map(Model::triangle_count)).sum()
    }

    pub fn get_table(&mut self, gpu: &Gpu, name: &str, words: &Arc<[u32]>) -> Result<Table> {
        self.tables.get_or_make(words, || {
            gpu.count_upload(size_of_val(&**words));
            gpu.create_table(name, words, self.upload_mode)
        })
    }

    pub fn get_allocations(&mut self, gpu: &Gpu, layer: &Layer) -> Result<Allocations> {
        match &layer.body {
            Body::Shapes(geometry) => {
                if self.geometries.get(geometry).is_none() {
                    let mut packed =
                        self.upload_geometries(gpu, &[geometry], Some(&layer.members))?;
                    self.geometries.insert(geometry, packed.remove(0).into());
                }
                Ok(self.geometries.get(geometry).expect("it has been inserted").clone())
            }
            Body::Instances(all) => {
                if let Some(allocations) = self.instances.get(all) {
                    return Ok(allocations.clone());
                }
                let allocations = self.upload_instances(gpu, all, &layer.members.objects)?;
                self.instances.insert(all, allocations.clone());
                Ok(allocations)
            }
        }
    }

    /// An allocation for each page that holds some of the models.
    fn upload_instances(
        &mut self,
        gpu: &Gpu,
        all: &Instances,
        objects: &[u32],
    ) -> Result<Allocations> {
        self.upload_models(gpu, &all.models)?;
        let mut by_page = BTreeMap::new();
        for member in 0..objects.len() {
            for model in
                self.models.get(&all.model(member).0).into_iter().flat_map(|all| all.iter())
            {
                let (_, members) = by_page.entry(model.page_number).or_insert((model, Vec::new()));
                members.push((member, model.part.root));
            }
        }
        let capacity =
            packing::get_instance_capacity(get_max_quads(gpu).min(gpu.get_table_capacity()));
        let is_split = |model: &Model| self.models.get(&model.0).is_some_and(|all| all.len() > 1);
        let has_split_models = all.models.iter().any(is_split).into();
        let mut allocations = Vec::new();
        for (model, members) in by_page.into_values() {
            for chosen in members.chunks(capacity) {
                let (part, quads) = packing::pack_instances(all, objects, chosen);
                gpu.count_upload(size_of_val(&*quads));
                allocations.push(BvhAllocation {
                    part: Part {
                        checksum: compute_checksum(&quads) ^ model.part.checksum,
                        has_split_models,
                        ..part
                    },
                    instances: Some(gpu.create_table("instances", &quads, self.upload_mode)?),
                    ..model.clone()
                });
            }
        }
        Ok(allocations.into())
    }

    fn upload_models(&mut self, gpu: &Gpu, models: &[Model]) -> Result<()> {
        let get_only_page = |model: &Model| match &self.models.get(&model.0)?[..] {
            [only] if 2 * only.page.size() < (get_max_quads(gpu) * size_of::<Quad>()) as u64 => {
                Some(only.page_number)
            }
            _ => None,
        };
        let mut loads = HashMap::<_, usize>::new();
        for model in models {
            if let Some(page) = get_only_page(model) {
                *loads.entry(page).or_default() += model.triangle_count();
            }
        }
        let mut sparse: Vec<_> = loads.into_iter().collect();
        sparse.sort_by_key(|&(page, load)| (std::cmp::Reverse(load), page));
        let evicted =
            if sparse.len() > MAX_SPARSE_PAGES { &sparse[MAX_SPARSE_PAGES / 2..] } else { &[] };
        let needs_upload = |model: &&Model| {
            let is_evicted = |page| evicted.iter().any(|&(other, _)| other == page);
            self.models.get(&model.0).is_none() || get_only_page(model).is_some_and(is_evicted)
        };
        let missing: Vec<_> = models.iter().filter(needs_upload).collect();
        let geometries: Vec<_> = missing.iter().map(|model| &model.0.geometry).collect();
        for (model, allocations) in
            missing.iter().zip(self.upload_geometries(gpu, &geometries, None)?)
        {
            self.models.insert(&model.0, allocations.into());
        }
        Ok(())
    }

    fn get_bvhs(
        &mut self,
        gpu: &Gpu,
        geometry: &Geometry,
        members: Option<&Members>,
    ) -> Arc<[GeometryBvh]> {
        if let Some(bvhs) = self.refittable_bvhs.get(&geometry.layout) {
            return bvhs.clone();
        }
        let bvhs: Arc<[_]> = GeometryBvh::build_all(geometry, members, get_max_quads(gpu)).into();
        if bvhs.iter().all(GeometryBvh::can_refit) {
            self.refittable_bvhs.insert(&geometry.layout, bvhs.clone());
        }
        bvhs
    }

    /// Uploads geometries in as few pages as their order allows, and returns the allocations of each.
    fn upload_geometries(
        &mut self,
        gpu: &Gpu,
        geometries: &[&Geometry],
        members: Option<&Members>,
    ) -> Result<Vec<Vec<BvhAllocation>>> {
        let mut allocations = vec![Vec::new(); geometries.len()];
        let (mut quads, mut parts) = (Vec::new(), Vec::new());
        for (index, geometry) in geometries.iter().enumerate() {
            for bvh in self.get_bvhs(gpu, geometry, members).iter() {
                let size = bvh.get_quad_count(geometry.kind, members);
                if quads.len() + size > get_max_quads(gpu) {
                    self.upload_page(
                        gpu,
                        std::mem::take(&mut quads),
                        &mut parts,
                        &mut allocations,
                    )?;
                }
                let base = quads.len();
                // Nodes start on a cache line.
                let end = (base + size).next_multiple_of(4);
                if base == 0 {
                    quads = vec![[0; 4]; end]
                } else {
                    quads.resize(end, [0; 4])
                }
                parts.push((
                    index,
                    bvh.pack(geometry, members, base, &mut quads[base..base + size]),
                ));
            }
        }
        if !quads.is_empty() {
            self.upload_page(gpu, quads, &mut parts, &mut allocations)?;
        }
        Ok(allocations)
    }

    /// Moves each of the page's parts to the allocations at its index.
    fn upload_page(
        &mut self,
        gpu: &Gpu,
        quads: Vec<Quad>,
        parts: &mut Vec<(usize, Part)>,
        allocations: &mut [Vec<BvhAllocation>],
    ) -> Result<()> {
        let (bytes, usage) = (bytemuck::cast_slice(&quads), wgpu::BufferUsages::STORAGE);
        let (page, page_upload) =
            gpu.create_filled_buffer("scene geometry", bytes, usage, self.upload_mode)?;
        self.page_count += 1;
        for (index, part) in parts.drain(..) {
            allocations[index].push(BvhAllocation {
                part: Part { checksum: compute_checksum(&quads), ..part },
                page: page.clone(),
                page_upload: page_upload.clone(),
                page_number: self.page_count,
                instances: None,
            });
        }
        Ok(())
    }
}

fn get_max_quads(gpu: &Gpu) -> usize {
    gpu.info.max_binding_bytes.min(MAX_PAGE_BYTES) as usize / size_of::<Quad>() / 4 * 4
}

/// Twin of `can_traverse_part` in `shaders/bvh/part.wgsl`.
fn compute_checksum(quads: &[Quad]) -> u32 {
    quads[0].iter().fold(0, |all, word| all ^ word)
}
