//! Validated, immutable geometry with its trees.

mod builder;
mod closure;
mod commit;
mod directory;
mod edit;
mod filter;
mod findings;
mod geometry;
mod hit;
mod instances;
mod kind;
mod layer;
mod leaves;
mod mesh;
mod model;
mod moments;
mod object;
mod patches;
mod piece;
mod relayout;
mod sheets;
mod surface;
mod tight;

pub use builder::SceneBuilder;
pub(crate) use closure::Exceptions;
pub use edit::Edit;
pub use filter::{Filter, Side};
pub use findings::{Nearest, Primitive, SweepHit};
pub(crate) use geometry::{Geometry, Layout, MAX_LARGE};
pub use hit::Hit;
pub(crate) use hit::Name;
pub(crate) use instances::{Entrance, Instances, moved_box};
pub(crate) use kind::{Kind, Stored, for_kind};
pub(crate) use layer::{Body, Layer, Members};
pub(crate) use leaves::lane_at;
pub use mesh::{Mesh, Vertices};
pub use model::Model;
pub(crate) use model::{LazyModel, ModelContent};
pub(crate) use moments::PATCH_FIELDS;
pub use object::{Object, Tabled};
pub(crate) use patches::{Patches, Stand};
pub(crate) use sheets::Sheet;
pub use surface::Surface;

use crate::bvh::Bounds;
use crate::error::Result;
use crate::kernel::Figure;
use crate::shape::{Aabb, Triangle};
use directory::Directory;
use fearless_simd::Level;
use glam::DVec3;
use std::sync::{Arc, Mutex, OnceLock};

/// The most primitives in a scene outside instances, and in a [`Model`]. An id and three flags fit
/// one word on the GPU.
pub const MAX_PRIMITIVES: usize = (1 << 29) - 1;
/// The most objects that a scene and its edits may add up to.
pub const MAX_OBJECTS: usize = 1 << 29;

/// Geometry that is ready for queries. It never changes, and a clone shares it. An [`Edit`] makes
/// the next one.
///
/// Its [`Object`]s, and the triangles or shapes of each, which are its *primitives*, count from 0.
///
/// ```
/// use secant::{Mesh, Scene};
///
/// let floor = Mesh::new([[0.0, 0.0, 0.0], [4.0, 0.0, 0.0], [0.0, 0.0, 4.0]], [[0, 1, 2]])?;
/// let scene = Scene::new([floor, secant::sample::knot(64)])?;
/// assert_eq!(scene.object_count(), 2);
/// assert_eq!(scene.triangle(0, 0).unwrap().b.x, 4.0);
/// # Ok::<(), secant::Error>(())
/// ```
#[derive(Clone)]
pub struct Scene(pub(crate) Arc<SceneContent>);

#[derive(Clone)]
pub(crate) struct SceneContent {
    origin: DVec3,
    /// The vector instructions that the trees are laid out for.
    level: Level,
    layers: Vec<Layer>,
    last_serial: u64,
    directory: Directory,
    next_object: u32,
    bounds: Bounds,
    derived: Derived,
}

/// What is worked out when a query first needs it.
#[derive(Default)]
struct Derived {
    exceptions: OnceLock<Exceptions>,
    /// By mask, the latest first.
    patches: Mutex<Vec<(u32, Arc<Patches>)>>,
}

impl Clone for Derived {
    /// A copy of a scene's content is about to be changed.
    fn clone(&self) -> Self {
        Derived::default()
    }
}

/// It holds no lock while it works, as the thread may take up other tasks meanwhile.
fn derived<T>(cell: &OnceLock<T>, make: impl FnOnce() -> T) -> &T {
    cell.get().unwrap_or_else(|| {
        let value = make();
        cell.get_or_init(|| value)
    })
}

impl SceneContent {
    /// An object's layer, and which member of it the object is.
    #[inline]
    fn home(&self, object: u32) -> Option<(usize, usize)> {
        let (serial, member) = self.directory.get(object);
        Some((self.layers.iter().position(|layer| layer.serial == serial)?, member as usize))
    }
}

impl Scene {
    /// Builds a scene of these objects, in parallel.
    pub fn new(objects: impl IntoIterator<Item = impl Into<Object>>) -> Result<Scene> {
        objects.into_iter().fold(Scene::builder(), SceneBuilder::object).build()
    }

    /// Starts a scene whose objects can be of different types, and whose origin can be set.
    pub fn builder() -> SceneBuilder {
        SceneBuilder::default()
    }

    fn empty(origin: DVec3, level: Level) -> Scene {
        Scene(Arc::new(SceneContent {
            origin,
            level,
            layers: Vec::new(),
            last_serial: 0,
            directory: Directory::default(),
            next_object: 0,
            bounds: Bounds::EMPTY,
            derived: Derived::default(),
        }))
    }

    /// The point that geometry and rays are measured from before they are rounded to `f32`.
    ///
    /// It is zero unless it was set, or `f64` geometry lies far from zero. Edits keep it.
    pub fn origin(&self) -> DVec3 {
        self.0.origin
    }

    /// A box around everything but planes, relative to the [origin](Self::origin), if there is
    /// anything. After edits it may still hold places that objects have left.
    pub fn bounds(&self) -> Option<Aabb> {
        (!self.0.bounds.is_empty()).then(|| self.0.bounds.or_zero())
    }

    /// The number of objects.
    pub fn object_count(&self) -> usize {
        self.layers().iter().map(|layer| layer.live_members().count()).sum()
    }

    /// The ids of the objects, ascending.
    pub fn objects(&self) -> impl Iterator<Item = u32> {
        self.0.directory.objects()
    }

    /// The number of triangles and other shapes in all objects, instances included.
    pub fn primitive_count(&self) -> usize {
        let of_layer = |layer: &Layer| {
            layer.live_members().map(|member| layer.primitive_count(member)).sum::<usize>()
        };
        self.layers().iter().map(of_layer).sum()
    }

    /// A triangle, relative to the [origin](Self::origin). An instance's is moved to its place, and
    /// so rounded.
    pub fn triangle(&self, object: u32, primitive: u32) -> Option<Triangle> {
        let [a, b, c] = self.figure([object, primitive])?.corners()?.map(DVec3::as_vec3);
        Some(Triangle { a, b, c })
    }

    /// The polygon that a triangle was cut from, counted from 0 in its mesh.
    pub fn source_face(&self, object: u32, primitive: u32) -> Option<u32> {
        let (layer, member) = self.member_with([object, primitive])?;
        Some(layer.topology(member)?.faces.get(primitive as usize).copied().unwrap_or(primitive))
    }

    /// The memory that the scene holds on the host, with what it shares with others.
    pub fn size_in_bytes(&self) -> usize {
        let models: std::collections::HashMap<_, _> =
            self.models().map(|model| (model.address(), &model.0)).collect();
        let models = models
            .values()
            .map(|model| model.geometry.size_in_bytes() + model.topology.size_in_bytes());
        self.layers().iter().map(Layer::size_in_bytes).chain(models).sum::<usize>()
            + self.0.directory.size_in_bytes()
    }

    /// The models of its instances, some more than once.
    pub(crate) fn models(&self) -> impl Iterator<Item = &Model> {
        self.layers().iter().flat_map(|layer| match &layer.body {
            Body::Instances(instances) => &instances.models[..],
            Body::Shapes(_) => &[],
        })
    }

    /// How many shapes and instances are stored, which is what an upload costs.
    pub(crate) fn stored_count(&self) -> usize {
        self.layers().iter().map(Layer::len).chain(self.models().map(Model::triangle_count)).sum()
    }

    #[inline]
    fn member(&self, object: u32) -> Option<(&Layer, usize)> {
        self.0.home(object).map(|(layer, member)| (&self.0.layers[layer], member))
    }

    #[inline]
    pub(crate) fn member_with(&self, [object, primitive]: Name) -> Option<(&Layer, usize)> {
        self.member(object)
            .filter(|(layer, member)| (primitive as usize) < layer.primitive_count(*member))
    }

    pub(crate) fn primitives_in(&self, object: u32) -> usize {
        self.member(object).map_or(0, |(layer, member)| layer.primitive_count(member))
    }

    pub(crate) fn figure(&self, name: Name) -> Option<Figure> {
        self.member_with(name).map(|(layer, member)| layer.figure(member, name[1]))
    }

    #[inline(always)]
    pub(crate) fn layers(&self) -> &[Layer] {
        &self.0.layers
    }

    pub(crate) fn level(&self) -> Level {
        self.0.level
    }
}

impl Default for Scene {
    /// A scene with nothing in it.
    fn default() -> Self {
        Scene::empty(DVec3::ZERO, Level::new())
    }
}

impl std::fmt::Debug for Scene {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Scene")
            .field("objects", &self.object_count())
            .field("primitives", &self.primitive_count())
            .field("origin", &self.origin())
            .finish()
    }
}

#[cfg(test)]
mod tests;
