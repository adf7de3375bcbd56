//! Scenes on the device. Each is a list of parts that fit one binding, traversed one after another.

mod geometry_cache;
mod packing;

pub(crate) use packing::is_in_range;

use super::Gpu;
use super::cache::Cache;
use super::layout::{ALIGNMENT, Part};
use super::resources::{BufferRange, Layout, Table};
use super::shaders::Class;
use super::upload::{PendingUpload, UploadMode};
use crate::error::Result;
use crate::scene::{Kind, Object, Patches, Scene, SceneContent};
use crate::shape::Sphere;
use crate::threads::lock;
use geometry_cache::GeometryCache;
use std::sync::{Arc, LazyLock, Mutex};
use wgpu::BufferUsages;

pub(super) struct SceneParts {
    /// In order. Consecutive parts of one class share a pipeline.
    pub by_class: Vec<(Class, Vec<wgpu::BindGroup>)>,
    pub uploads: Vec<PendingUpload>,
    /// An object with a primitive, which an unresolved query names so that the host can index with it. It is `u32::MAX` if
    /// there is none.
    pub placeholder_object: u32,
}

impl SceneParts {
    /// A pair test has one dispatch, which binds no scene.
    pub fn for_pairs(kind: Kind) -> Arc<SceneParts> {
        Arc::new(SceneParts {
            by_class: vec![(Some(kind), Vec::new())],
            uploads: Vec::new(),
            placeholder_object: 0,
        })
    }

    pub fn has_several(&self) -> bool {
        self.by_class.iter().map(|(_, parts)| parts.len()).sum::<usize>() > 1
    }
}

#[derive(Default)]
pub(super) struct SceneCache {
    scenes: Mutex<Cache<SceneContent, Arc<SceneParts>>>,
    /// Held during an upload, so that many callers with one new scene upload it once.
    geometry: Mutex<GeometryCache>,
    winding_trees: Mutex<Cache<Patches, Arc<SceneParts>>>,
    unoriented_objects: Mutex<Cache<SceneContent, Table>>,
}

/// An empty scene has no part whose dispatch would write the misses. This one's only object is hidden.
static HIDDEN_SCENE: LazyLock<Scene> = LazyLock::new(|| {
    Scene::new([Object::from(vec![Sphere::new([0.0; 3], 0.0)]).with_mask(0)]).expect("it is valid")
});

impl Gpu {
    /// How many of the scene's shapes and instances an upload would have to send.
    pub fn missing_from(&self, scene: &Scene) -> usize {
        match (self.find_scene_parts(scene), self.scenes.geometry.try_lock()) {
            (Some(_), _) => 0,
            (None, Ok(geometry)) => geometry.count_missing(scene),
            (None, Err(_)) => scene.stored_count(),
        }
    }

    /// Also frees the scenes that the host has dropped.
    fn find_scene_parts(&self, scene: &Scene) -> Option<Arc<SceneParts>> {
        let mut scenes = lock(&self.scenes.scenes);
        let (dropped, found) = (scenes.take_orphans(), scenes.get(&scene.0).cloned());
        drop(scenes);
        if !dropped.is_empty() {
            let winding_trees =
                self.scenes.winding_trees.try_lock().ok().map(|mut all| all.take_orphans());
            let tables =
                self.scenes.unoriented_objects.try_lock().ok().map(|mut all| all.take_orphans());
            self.release((dropped, winding_trees, tables));
            // An upload that holds the lock does this itself.
            if let Ok(mut geometry) = self.scenes.geometry.try_lock() {
                geometry.release_orphans(self);
            }
        }
        found
    }

    /// Uploads what the device lacks of the scene.
    pub fn upload(&self, scene: &Scene) -> Result<()> {
        self.get_scene_parts(scene, UploadMode::Blocking).map(drop)
    }

    pub(super) fn get_scene_parts(
        &self,
        scene: &Scene,
        mode: UploadMode,
    ) -> Result<Arc<SceneParts>> {
        if let Some(parts) = self.find_scene_parts(scene) {
            return Ok(parts);
        }
        let geometry = &mut *lock(&self.scenes.geometry);
        if let Some(parts) = self.find_scene_parts(scene) {
            return Ok(parts);
        }
        geometry.upload_mode = mode;
        // The caller's pool will not do: its threads may all be waiting for the lock held here.
        let pool =
            rayon::ThreadPoolBuilder::new().num_threads(rayon::current_num_threads()).build();
        let pool = pool.map_err(|error| {
            self.failure(format!("cannot start threads for an upload: {error}"))
        })?;
        let parts =
            crate::threads::install(&pool, || self.upload_parts(scene, geometry)).map(Arc::new);
        geometry.release_orphans(self);
        parts.inspect(|parts| lock(&self.scenes.scenes).insert(&scene.0, parts.clone()))
    }

    fn upload_parts(&self, scene: &Scene, geometry: &mut GeometryCache) -> Result<SceneParts> {
        let placeholder_object = scene.objects().find(|&object| scene.primitives_in(object) > 0);
        let mut described = Vec::new();
        for layer in placeholder_object.map_or(&*HIDDEN_SCENE, |_| scene).layers() {
            let masks = geometry.get_table(self, "object masks", &layer.masks)?;
            let removed = geometry.get_table(self, "removed objects", &layer.removed)?;
            for allocation in geometry.get_allocations(self, layer)?.iter() {
                let instances = allocation.instances.as_ref().unwrap_or(&self.empty_table);
                described.push((
                    layer,
                    allocation.clone(),
                    [instances, &masks, &removed].map(Table::clone),
                ));
            }
        }
        let mut header_bytes = Vec::new();
        for (index, (layer, allocation, _)) in described.iter().enumerate() {
            header_bytes.resize(index * ALIGNMENT, 0);
            header_bytes.extend(bytemuck::bytes_of(&Part {
                index: index as u32,
                is_last: (index + 1 == described.len()).into(),
                hides_some: layer.hides_some.into(),
                ..allocation.part
            }));
        }
        let (headers, upload) = self.create_filled_buffer(
            "scene parts",
            &header_bytes,
            BufferUsages::UNIFORM,
            geometry.upload_mode,
        )?;
        let mut parts = SceneParts {
            by_class: Vec::new(),
            uploads: vec![upload],
            placeholder_object: placeholder_object.unwrap_or(u32::MAX),
        };
        for (index, (layer, allocation, tables)) in described.into_iter().enumerate() {
            let header = BufferRange::whole(&headers).part(index * ALIGNMENT, size_of::<Part>());
            let group =
                self.bind_part("scene part", &header, &allocation.page, tables.each_ref())?;
            match parts.by_class.last_mut() {
                Some((class, groups)) if *class == layer.class() => groups.push(group),
                _ => parts.by_class.push((layer.class(), vec![group])),
            }
            let uploads =
                tables.map(|table| table.upload).into_iter().chain([allocation.page_upload]);
            parts.uploads.extend(uploads.filter(PendingUpload::is_pending));
        }
        Ok(parts)
    }

    fn bind_part(
        &self,
        name: &str,
        header: &BufferRange,
        page: &wgpu::Buffer,
        tables: [&Table; 3],
    ) -> Result<wgpu::BindGroup> {
        let buffers = [header.as_binding(), page.as_entire_binding()];
        self.with_error_scopes(|| {
            self.create_bind_group(
                name,
                Layout::Part,
                buffers.into_iter().chain(tables.map(Table::as_binding)),
            )
        })
    }

    /// Whether the device has room for a scene's multipole tree, which is never cut into parts.
    pub fn can_bind_patches(&self, patches: &Patches) -> bool {
        size_of_val(&*patches.words) as u64 <= self.info.max_binding_bytes
    }

    /// It borrows the layout of a scene's part, and uses none of the tables.
    pub(super) fn get_winding_parts(&self, patches: &Arc<Patches>) -> Result<Arc<SceneParts>> {
        let mut cache = lock(&self.scenes.winding_trees);
        self.release(cache.take_orphans());
        cache.get_or_make(patches, || {
            let upload = |name, words: &[u32], usage| {
                self.create_filled_buffer(
                    name,
                    bytemuck::cast_slice(words),
                    usage,
                    UploadMode::Blocking,
                )
            };
            let header = [patches.root, patches.width as u32, patches.is_in_range.into(), 0];
            let (header, _) = upload("winding tree header", &header, BufferUsages::UNIFORM)?;
            let (words, _) = upload("winding tree", &patches.words, BufferUsages::STORAGE)?;
            let group = self.bind_part(
                "winding tree",
                &BufferRange::whole(&header),
                &words,
                [&self.empty_table; 3],
            )?;
            let by_class = vec![(Some(Kind::Triangle), vec![group])];
            Ok(Arc::new(SceneParts { by_class, uploads: Vec::new(), placeholder_object: 0 }))
        })
    }

    /// The table of `shaders/probe/inside.wgsl`, unless it would be empty.
    pub(super) fn get_unoriented_objects(
        &self,
        scene: &Scene,
        mode: UploadMode,
    ) -> Result<Option<Table>> {
        let objects = &scene.closed(0)?.unwound;
        let upload = || {
            self.create_table(
                "unoriented objects",
                &[&[objects.len() as u32], &objects[..]].concat(),
                mode,
            )
        };
        (!objects.is_empty())
            .then(|| lock(&self.scenes.unoriented_objects).get_or_make(&scene.0, upload))
            .transpose()
    }
}
