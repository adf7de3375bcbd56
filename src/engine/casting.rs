//! The engine's ray queries.

use super::ray_batch::{AllHits, RayBatch};
use super::tasks::TASK_RAYS;
use super::{Engine, HitList, PointInput, RayQuery, Rays, Report, check_room};
use crate::cpu::{AnyHit, ClosestHit, HitCount};
use crate::error::Result;
use crate::scene::{Hit, Scene};

/// Each query has a form that fills your buffer, which must be as long as the batch, and returns a
/// [`Report`]. After an error the buffer's content is unspecified.
impl Engine {
    /// The first hit of each ray. At equal `t` the lowest `(object, primitive)` wins.
    pub fn closest_hits<'a>(&self, scene: &Scene, rays: impl Into<Rays<'a>>) -> Result<Vec<Hit>> {
        self.collect::<ClosestHit>(scene, rays.into())
    }

    /// [`Self::closest_hits`] into a buffer.
    pub fn closest_hits_into<'a>(
        &self,
        scene: &Scene,
        rays: impl Into<Rays<'a>>,
        hits: &mut [Hit],
    ) -> Result<Report> {
        self.cast::<ClosestHit>(scene, rays.into(), hits)
    }

    /// Whether each ray hits anything.
    pub fn any_hits<'a>(&self, scene: &Scene, rays: impl Into<Rays<'a>>) -> Result<Vec<bool>> {
        self.collect::<AnyHit>(scene, rays.into())
    }

    /// [`Self::any_hits`] into a buffer.
    pub fn any_hits_into<'a>(
        &self,
        scene: &Scene,
        rays: impl Into<Rays<'a>>,
        hits: &mut [bool],
    ) -> Result<Report> {
        self.cast::<AnyHit>(scene, rays.into(), hits)
    }

    /// Whether each start can see its end: no surface touches the segment between them. Either list may
    /// have one point for all. For filters, ask for [any hit](Self::any_hits) on [`Rays::between`].
    ///
    /// ```
    /// use secant::{Engine, Scene, sample};
    ///
    /// let scene = Scene::new([sample::cube(2.0)])?;
    /// let targets = [[1.0, 1.0, -9.0], [9.0, 1.0, 1.0]];
    /// assert_eq!(Engine::new().lines_of_sight(&scene, &[[1.0, 1.0, 9.0]], &targets)?, [false, true]);
    /// # Ok::<(), secant::Error>(())
    /// ```
    pub fn lines_of_sight(
        &self,
        scene: &Scene,
        starts: &[impl PointInput],
        ends: &[impl PointInput],
    ) -> Result<Vec<bool>> {
        Ok(self
            .any_hits(scene, Rays::between(starts, ends))?
            .into_iter()
            .map(|is_blocked| !is_blocked)
            .collect())
    }

    /// How many surfaces each ray crosses: the length of its list in [`Self::all_hits`].
    pub fn count_hits<'a>(&self, scene: &Scene, rays: impl Into<Rays<'a>>) -> Result<Vec<u32>> {
        self.collect::<HitCount>(scene, rays.into())
    }

    /// [`Self::count_hits`] into a buffer.
    pub fn count_hits_into<'a>(
        &self,
        scene: &Scene,
        rays: impl Into<Rays<'a>>,
        counts: &mut [u32],
    ) -> Result<Report> {
        self.cast::<HitCount>(scene, rays.into(), counts)
    }

    /// Every crossing of each ray, by `t` and then by `(object, primitive)`.
    ///
    /// A crossing through a shared edge or vertex counts once, and a mere touch twice or not at all.
    pub fn all_hits<'a>(&self, scene: &Scene, rays: impl Into<Rays<'a>>) -> Result<HitList> {
        let mut lists = HitList::default();
        self.all_hits_into(scene, rays, &mut lists).map(|_| lists)
    }

    /// [`Self::all_hits`] into a list of any length, whose memory is used again.
    pub fn all_hits_into<'a>(
        &self,
        scene: &Scene,
        rays: impl Into<Rays<'a>>,
        lists: &mut HitList,
    ) -> Result<Report> {
        let batch = RayBatch::<AllHits>::new(scene, rays.into(), scene.origin())?;
        self.announce(scene, batch.count);
        self.execute_lists(&batch, batch.count, lists)
    }

    fn announce(&self, scene: &Scene, ray_count: usize) {
        if ray_count > *TASK_RAYS.start() && !self.core.selection.prefers_gpu() {
            scene.expect_rays(ray_count, |build| self.install(build));
        }
    }

    fn collect<Q: RayQuery>(&self, scene: &Scene, rays: Rays) -> Result<Vec<Q::Answer>> {
        let mut answers = self.blank(rays.count()?, Q::MISS);
        self.cast::<Q>(scene, rays, &mut answers).map(|_| answers)
    }

    pub(crate) fn cast<Q: RayQuery>(
        &self,
        scene: &Scene,
        rays: Rays,
        answers: &mut [Q::Answer],
    ) -> Result<Report> {
        let batch = RayBatch::<Q>::new(scene, rays, scene.origin())?;
        check_room(batch.count, answers.len())?;
        self.announce(scene, batch.count);
        self.execute(&batch, answers)
    }
}
