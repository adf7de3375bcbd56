//! Each query as a value.

use super::Answers;
use crate::character::{Character, Movement};
use crate::engine::tasks::resize;
use crate::engine::{BitMask, Engine, HitList, PointInput, Regions, Report, Sweeps};
use crate::error::{Error, Result};
use crate::frustum::Frustum;
use crate::kept::CullSet;
use crate::pair::Intersect;
use crate::scene::{Hit, Nearest, Primitive, Scene, SweepHit};
use crate::shape::{Aabb, Bound, RayInput, Shape};
use crate::threads::lock;
use crate::voxel::{Fill, Grid, Voxels};
use glam::Vec3;
use std::any::TypeId;
use std::sync::{Arc, Mutex};

/// How many items of each kind a core answers in about half a millisecond. A batch of no more is small.
const TESTS: usize = 1 << 16;
const RAYS: usize = 1 << 12;
const PROBES: usize = 1 << 9;
const WALKS: usize = 1 << 5;
const WHOLE_JOBS: usize = 0;

/// Appends the items' answers.
type Ask<I, A> = dyn Fn(&Engine, &[I], &mut A) -> Result<()> + Send + Sync;

/// Equal for queries whose batches can run as one: a function's type, and the address of what it refers to.
pub(super) type Key = (TypeId, usize);

/// What to find for each item of type `I`, for [`Engine::submit`] and [`Engine::stream`]. The answers come as an `A`.
///
/// Each has the name of the engine's blocking call, and keeps the scene as it was given. Small batches of the same
/// query and scene are merged, whoever submits them.
pub struct Query<I, A> {
    function: Arc<Ask<I, A>>,
    scene: Option<Scene>,
    pub(super) key: Key,
    pub(super) small_items: usize,
}

impl<I, A> Clone for Query<I, A> {
    fn clone(&self) -> Self {
        Query { function: self.function.clone(), scene: self.scene.clone(), ..*self }
    }
}

impl<I, A> std::fmt::Debug for Query<I, A> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Query").field("scene", &self.scene).finish_non_exhaustive()
    }
}

impl<I, A: Answers> Query<I, A> {
    /// Any blocking call, such as one with filters. It is given any run of the items, and returns an answer for each.
    /// It must not wait for a submitted batch. Batches of this query and its clones are merged.
    ///
    /// ```
    /// use secant::{Engine, Filter, Query, Ray, Rays, Scene, Side, sample};
    ///
    /// let scene = Scene::new([sample::cube(2.0)])?;
    /// let exits = Query::new(move |engine, rays: &[Ray]| {
    ///     engine.closest_hits(&scene, Rays::new(rays).filtered(&[Filter::ALL.only(Side::Back)]))
    /// });
    /// let rays = [Ray::new([1.0, 1.0, 5.0], [0.0, 0.0, -1.0])];
    /// assert_eq!(Engine::new().submit(&exits, rays).wait()?[0].t, 5.0);
    /// # Ok::<(), secant::Error>(())
    /// ```
    pub fn new(call: impl Fn(&Engine, &[I]) -> Result<A> + Send + Sync + 'static) -> Self {
        Self::of(PROBES, None, move |engine, items, answers| {
            call(engine, items).map(|more| answers.append(more))
        })
    }

    /// With a scene, the function must depend on nothing else.
    fn of<F>(small_items: usize, scene: Option<&Scene>, function: F) -> Self
    where
        F: Fn(&Engine, &[I], &mut A) -> Result<()> + Send + Sync + 'static,
    {
        let function = Arc::new(function);
        let address =
            scene.map_or(Arc::as_ptr(&function).addr(), |scene| Arc::as_ptr(&scene.0).addr());
        Query { function, scene: scene.cloned(), key: (TypeId::of::<F>(), address), small_items }
    }

    fn on_scene(
        small_items: usize,
        scene: &Scene,
        call: impl Fn(&Engine, &Scene, &[I]) -> Result<A> + Send + Sync + 'static,
    ) -> Self {
        let kept = scene.clone();
        Self::of(small_items, Some(scene), move |engine, items, answers| {
            call(engine, &kept, items).map(|more| answers.append(more))
        })
    }

    pub(super) fn ask(&self, engine: &Engine, items: &[I], answers: &mut A) -> Result<()> {
        let before = answers.count();
        (self.function)(engine, items, answers)?;
        match answers.count() - before {
            found if found == items.len() => Ok(()),
            found => Err(Error::Length { what: "answers", expected: items.len(), found }),
        }
    }

    /// Tells the engine of the whole of a batch that it will see in slices.
    pub(super) fn announce(&self, engine: &Engine, items: usize) -> Result<()> {
        let rays = items.saturating_mul(RAYS / self.small_items.max(1));
        let scene = self.scene.as_ref().filter(|_| self.small_items >= PROBES);
        scene.map(|scene| engine.prepare(scene, rays)).transpose().map(drop)
    }
}

impl<I, T: Clone + Default + Send + 'static> Query<I, Vec<T>> {
    /// For a call that fills a buffer, which saves a copy.
    fn in_place(
        small_items: usize,
        scene: &Scene,
        call: impl Fn(&Engine, &Scene, &[I], &mut [T]) -> Result<Report> + Send + Sync + 'static,
    ) -> Self {
        let kept = scene.clone();
        Self::of(small_items, Some(scene), move |engine, items, answers| {
            let (start, end) = (answers.len(), answers.len() + items.len());
            engine.install_if(items.len() > RAYS, || resize(answers, end, T::default()));
            call(engine, &kept, items, &mut answers[start..]).map(drop)
        })
    }
}

macro_rules! scene_queries {
    ($($name:ident<$item:ident: $bound:ident> -> $answers:ty, $how:ident($size:ident, $call:ident);)*) => {$(
        impl<$item: $bound + Sync> Query<$item, $answers> {
            #[doc = concat!("[`Engine::", stringify!($name), "`].")]
            pub fn $name(scene: &Scene) -> Self {
                scene_queries!(@$how $size, scene, $call)
            }
        }
    )*};
    (@in_place $size:ident, $scene:ident, $call:ident) => {
        Self::in_place($size, $scene, |engine, scene, items, answers| engine.$call(scene, items, answers))
    };
    (@on_scene $size:ident, $scene:ident, $call:ident) => {
        Self::on_scene($size, $scene, |engine, scene, items| engine.$call(scene, items))
    };
}
scene_queries! {
    closest_hits<R: RayInput> -> Vec<Hit>, in_place(RAYS, closest_hits_into);
    any_hits<R: RayInput> -> Vec<bool>, in_place(RAYS, any_hits_into);
    count_hits<R: RayInput> -> Vec<u32>, in_place(RAYS, count_hits_into);
    all_hits<R: RayInput> -> HitList, on_scene(RAYS, all_hits);
    nearest<P: PointInput> -> Vec<Nearest>, in_place(PROBES, nearest_into);
    signed_nearest<P: PointInput> -> Vec<Nearest>, in_place(PROBES, signed_nearest_into);
    inside<P: PointInput> -> Vec<bool>, in_place(PROBES, inside_into);
    winding_numbers<P: PointInput> -> Vec<f32>, in_place(WALKS, winding_numbers_into);
}

impl<P: PointInput> Query<[P; 2], Vec<bool>> {
    /// [`Engine::lines_of_sight`], for a start and an end.
    pub fn lines_of_sight(scene: &Scene) -> Self {
        Self::on_scene(RAYS, scene, |engine, scene, ends: &[[P; 2]]| {
            let (starts, ends): (Vec<P>, Vec<P>) =
                ends.iter().map(|&[start, end]| (start, end)).unzip();
            engine.lines_of_sight(scene, &starts, &ends)
        })
    }
}

impl<S: Shape> Query<S, Vec<bool>>
where
    for<'a> &'a [S]: Into<Regions<'a>>,
{
    /// [`Engine::touches`], for a box or a ball.
    pub fn touches(scene: &Scene) -> Self {
        scene_queries!(@in_place PROBES, scene, touches_into)
    }
}

impl<S: Shape> Query<S, HitList<Primitive>>
where
    for<'a> &'a [S]: Into<Regions<'a>>,
{
    /// [`Engine::overlaps`], for a box or a ball.
    pub fn overlaps(scene: &Scene) -> Self {
        scene_queries!(@on_scene PROBES, scene, overlaps)
    }
}

impl Query<(Aabb, Vec3), Vec<SweepHit>> {
    /// [`Engine::sweep`], for a box and its motion.
    pub fn sweep(scene: &Scene) -> Self {
        Self::in_place(PROBES, scene, |engine, scene, sweeps, hits| {
            let (boxes, motions): (Vec<_>, Vec<_>) = sweeps.iter().copied().unzip();
            engine.sweep_into(scene, Sweeps::new(&boxes, &motions), hits)
        })
    }
}

impl<P: PointInput> Query<(Character, P, Vec3), Vec<Movement>> {
    /// [`Engine::walk`], for a character, its position and its motion.
    pub fn walk(scene: &Scene) -> Self {
        Self::on_scene(WALKS, scene, |engine, scene, walkers| {
            let (characters, positions, motions): (Vec<_>, Vec<P>, Vec<_>) =
                walkers.iter().copied().collect();
            engine.walk(scene, &characters, &positions, &motions)
        })
    }
}

impl Query<(Grid, Fill), Vec<Voxels>> {
    /// [`Engine::voxels`]. Submit a large grid as its [slabs](Grid::slabs), so that it can take turns with others.
    pub fn voxels(scene: &Scene) -> Self {
        Self::on_scene(WHOLE_JOBS, scene, |engine, scene, grids| {
            grids.iter().map(|(grid, fill)| engine.voxels(scene, grid, *fill)).collect()
        })
    }
}

impl Query<Grid, Vec<Vec<f32>>> {
    /// [`Engine::signed_distances`], for a grid or a slab of one.
    pub fn signed_distances(scene: &Scene) -> Self {
        Self::on_scene(WHOLE_JOBS, scene, |engine, scene, grids| {
            grids.iter().map(|grid| engine.signed_distances(scene, grid)).collect()
        })
    }
}

impl<A: Intersect<B, Answer = T>, B: Shape, T: Send + 'static> Query<(A, B), Vec<T>> {
    /// [`Engine::intersect`], for two shapes.
    pub fn intersect() -> Self {
        let query = Self::of(TESTS, None, |engine, pairs, answers| {
            let (first, second): (Vec<A>, Vec<B>) = pairs.iter().copied().unzip();
            engine.intersect(&first, &second).map(|more| answers.extend(more))
        });
        Query { key: (query.key.0, 0), ..query }
    }
}

impl<B: Bound> Query<B, Vec<bool>> {
    /// [`Engine::cull`], as whether each object is kept.
    pub fn cull(frustum: &Frustum) -> Self {
        let frustums = [*frustum];
        Self::of(TESTS, None, move |engine, bounds: &[B], are_kept| {
            let mut masks = [BitMask::default()];
            engine.cull_into(&frustums, bounds, &mut masks)?;
            are_kept.extend((0..bounds.len()).map(|index| masks[0].contains(index)));
            Ok(())
        })
    }
}

impl Query<Frustum, Vec<Vec<u32>>> {
    /// [`Engine::cull`] of a kept set, as it is when each frustum's turn comes. Do not hold its lock while you wait for
    /// a batch.
    pub fn cull_set(set: Arc<Mutex<CullSet>>) -> Self {
        Self::of(WHOLE_JOBS, None, move |engine, frustums, lists| {
            frustums.iter().try_for_each(|frustum| {
                engine.cull(frustum, &mut *lock(&set)).map(|list| lists.push(list))
            })
        })
    }
}
