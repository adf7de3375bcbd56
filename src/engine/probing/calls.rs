//! The public calls for points, regions, sweeps and characters.

use super::inputs::one_or_each;
use super::questions::{FirstTouch, Inside, NearestPoint, Touches, WindingNumber};
use super::{Points, Regions, Sweeps, TASK_PROBES};
use crate::character::{Character, Movement};
use crate::cpu::probing::Prober;
use crate::engine::rays::{PointInput, PointList};
use crate::engine::tasks::in_tasks;
use crate::engine::{Engine, Report};
use crate::error::{Error, Result};
use crate::scene::{Filter, Nearest, Scene, SweepHit};
use crate::shape::paired_length;
use glam::Vec3;

impl Engine {
    /// Whether each box or ball touches the scene. Spheres and boxes are solid, and a mesh is its triangles.
    ///
    /// ```
    /// use secant::{Engine, Scene, Sphere, sample};
    ///
    /// let (scene, engine) = (Scene::new([sample::cube(4.0)])?, Engine::new());
    /// let balls = [Sphere::new([2.0; 3], 1.0), Sphere::new([1.0, 2.0, 5.0], 1.0)];
    /// assert_eq!(engine.touches(&scene, &balls)?, [false, true]);
    /// assert_eq!(engine.overlaps(&scene, &balls)?[1].len(), 1);
    /// # Ok::<(), secant::Error>(())
    /// ```
    pub fn touches<'a>(&self, scene: &Scene, regions: impl Into<Regions<'a>>) -> Result<Vec<bool>> {
        let regions = regions.into();
        self.gather(regions.count()?, |answers| self.touches_into(scene, regions, answers))
    }

    /// [`Self::touches`] into your buffer.
    pub fn touches_into<'a>(
        &self,
        scene: &Scene,
        regions: impl Into<Regions<'a>>,
        answers: &mut [bool],
    ) -> Result<Report> {
        let regions = regions.into();
        self.on_threads(answers.len(), || {
            self.probe(scene, &Touches, &regions.prepare(scene.origin())?, answers)
        })
    }

    /// The nearest point on a surface, for each point.
    ///
    /// ```
    /// use secant::{Engine, Points, Scene, sample};
    ///
    /// let (scene, engine) = (Scene::new([sample::cube(4.0)])?, Engine::new());
    /// let points = [[1.0, 2.0, 7.0], [1.0, 2.0, 2.0]];
    /// assert_eq!(engine.nearest(&scene, &points)?[0].point.to_array(), [1.0, 2.0, 4.0]);
    /// assert!(!engine.nearest(&scene, Points::new(&points).within(2.0))?[0].is_found());
    /// assert_eq!(engine.signed_nearest(&scene, &points)?[1].distance, -1.0);
    /// # Ok::<(), secant::Error>(())
    /// ```
    pub fn nearest<'a>(
        &self,
        scene: &Scene,
        points: impl Into<Points<'a>>,
    ) -> Result<Vec<Nearest>> {
        let points = points.into();
        self.gather(points.count(), |answers| self.nearest_into(scene, points, answers))
    }

    /// [`Self::nearest`] into your buffer.
    pub fn nearest_into<'a>(
        &self,
        scene: &Scene,
        points: impl Into<Points<'a>>,
        answers: &mut [Nearest],
    ) -> Result<Report> {
        let points = points.into();
        self.on_threads(answers.len(), || {
            self.probe(scene, &NearestPoint, &points.prepare(scene.origin(), true)?, answers)
        })
    }

    /// [`Self::nearest`], with a negative distance where the point is [inside](Self::inside), even if that is infinite.
    pub fn signed_nearest<'a>(
        &self,
        scene: &Scene,
        points: impl Into<Points<'a>>,
    ) -> Result<Vec<Nearest>> {
        let points = points.into();
        self.gather(points.count(), |answers| self.signed_nearest_into(scene, points, answers))
    }

    /// [`Self::signed_nearest`] into your buffer.
    pub fn signed_nearest_into<'a>(
        &self,
        scene: &Scene,
        points: impl Into<Points<'a>>,
        answers: &mut [Nearest],
    ) -> Result<Report> {
        let (points, mut are_inside) = (points.into(), vec![false; answers.len()]);
        let signs = self.inside_into(scene, points, &mut are_inside)?;
        let report = self.nearest_into(scene, points, answers)?;
        answers.iter_mut().zip(are_inside).for_each(|(nearest, is_inside)| {
            nearest.distance = signed(nearest.distance, is_inside)
        });
        Ok(signs.merge(report))
    }

    /// Whether each point is in or on any object. Every mesh must be closed. Of a filter, only the mask counts.
    ///
    /// ```
    /// use secant::{Engine, Scene, sample};
    ///
    /// let points = [[1.0, 1.0, 1.0], [4.0, 4.0, 4.0], [4.0, 4.0, 4.000001]];
    /// assert_eq!(Engine::new().inside(&Scene::new([sample::cube(4.0)])?, &points)?, [true, true, false]);
    /// # Ok::<(), secant::Error>(())
    /// ```
    pub fn inside<'a>(&self, scene: &Scene, points: impl Into<Points<'a>>) -> Result<Vec<bool>> {
        let points = points.into();
        self.gather(points.count(), |answers| self.inside_into(scene, points, answers))
    }

    /// [`Self::inside`] into your buffer.
    pub fn inside_into<'a>(
        &self,
        scene: &Scene,
        points: impl Into<Points<'a>>,
        answers: &mut [bool],
    ) -> Result<Report> {
        let points = points.into();
        self.on_threads(answers.len(), || {
            let batch = points.prepare(scene.origin(), false)?;
            self.probe(
                scene,
                &Inside { meshes: scene.closed(batch.mask())?, centres: None },
                &batch,
                answers,
            )
        })
    }

    /// The generalised winding number at each point, to within 0.01: about 1 inside a mesh, even one with holes, and 0
    /// outside. Objects add up. A sphere or box counts 1 where it holds the point, and a disk or plane nothing.
    ///
    /// The batch has one filter, of which only the mask counts.
    pub fn winding_numbers<'a>(
        &self,
        scene: &Scene,
        points: impl Into<Points<'a>>,
    ) -> Result<Vec<f32>> {
        let points = points.into();
        self.gather(points.count(), |answers| self.winding_numbers_into(scene, points, answers))
    }

    /// [`Self::winding_numbers`] into your buffer.
    pub fn winding_numbers_into<'a>(
        &self,
        scene: &Scene,
        points: impl Into<Points<'a>>,
        answers: &mut [f32],
    ) -> Result<Report> {
        let points = points.into();
        self.on_threads(answers.len(), || {
            let batch = points.prepare(scene.origin(), false)?;
            if batch.filters.len() > 1 {
                return Err(Error::Length {
                    what: "filters",
                    expected: 1,
                    found: batch.filters.len(),
                });
            }
            let question = WindingNumber {
                patches: scene.patches(batch.mask())?,
                filter: Filter::ALL.mask(batch.mask()),
            };
            self.probe(scene, &question, &batch, answers)
        })
    }

    /// Where each box first touches the scene on its way. Spheres and boxes are solid.
    ///
    /// ```
    /// use secant::{Aabb, Engine, Scene, Sweeps, glam::Vec3, sample};
    ///
    /// let falling = [Aabb::new([1.0, 6.0, 1.0], [2.0, 7.0, 2.0])];
    /// let hit = Engine::new().sweep(&Scene::new([sample::cube(4.0)])?, Sweeps::new(&falling, &[Vec3::Y * -8.0]))?[0];
    /// assert!((hit.t - 0.25).abs() < 1e-6 && hit.normal == Vec3::Y);
    /// # Ok::<(), secant::Error>(())
    /// ```
    pub fn sweep(&self, scene: &Scene, sweeps: Sweeps) -> Result<Vec<SweepHit>> {
        self.gather(sweeps.count()?, |answers| self.sweep_into(scene, sweeps, answers))
    }

    /// [`Self::sweep`] into your buffer.
    pub fn sweep_into(
        &self,
        scene: &Scene,
        sweeps: Sweeps,
        answers: &mut [SweepHit],
    ) -> Result<Report> {
        self.on_threads(answers.len(), || {
            self.probe(scene, &FirstTouch, &sweeps.prepare(scene.origin())?, answers)
        })
    }

    /// [`Character::walk`] for a crowd, on the CPU's threads. Each list has an item for each of them, or one for all.
    /// They do not collide with each other.
    pub fn walk(
        &self,
        scene: &Scene,
        characters: &[Character],
        positions: &[impl PointInput],
        motions: &[Vec3],
    ) -> Result<Vec<Movement>> {
        let positions = PointList::of(positions);
        let count = paired_length("motions", positions.len(), motions.len())?;
        let count = paired_length("characters", count, characters.len())?;
        let moved = |prober: &mut Prober, index: usize| {
            let (character, motion) =
                (one_or_each(characters, index), *one_or_each(motions, index));
            character
                .walk_with(prober, positions.get(index), motion)
                .map_err(|flaw| Error::Invalid { kind: "character", index, flaw })
        };
        let mut movements = self.blank(count, Movement::default());
        let task = |range: std::ops::Range<usize>, movements: &mut [Movement]| {
            let prober = &mut Prober::new(scene, false);
            range
                .zip(movements)
                .try_for_each(|(index, movement)| {
                    moved(prober, index).map(|done| *movement = done).ok()
                })
                .map(|()| 0)
        };
        match self.install_if(count > 32, || in_tasks(&mut movements, 32..=256, task)) {
            Some(_) => Ok(movements),
            None => Err((0..count)
                .find_map(|index| moved(&mut Prober::new(scene, false), index).err())
                .expect("a task met one")),
        }
    }

    pub(super) fn on_threads<T: Send>(&self, count: usize, work: impl FnOnce() -> T + Send) -> T {
        self.install_if(count > *TASK_PROBES.start(), work)
    }

    pub(super) fn gather<A: Clone + Default + Send>(
        &self,
        count: usize,
        fill: impl FnOnce(&mut [A]) -> Result<Report>,
    ) -> Result<Vec<A>> {
        let mut answers = self.blank(count, A::default());
        fill(&mut answers).map(|_| answers)
    }
}

/// Outside it is never zero, however it was rounded.
pub(super) fn signed(distance: f32, is_inside: bool) -> f32 {
    if is_inside { -distance } else { distance.max(f32::from_bits(1)) }
}
