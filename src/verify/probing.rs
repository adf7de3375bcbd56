//! Puts a case's points, regions, sweeps and grid to one back end.

use super::{Case, Outcome, Target};
use crate::engine::probing::Question;
use crate::engine::probing::questions::{FirstTouch, NearestPoint, WINDING_ERROR};
use crate::engine::reference::Difference;
use crate::engine::{Engine, HitList, Points, Regions, Report, Sweeps};
use crate::error::Result;
use crate::scene::{Filter, Nearest, Primitive, Scene, SweepHit};
use crate::voxel::{Fill, Grid, Voxels};
use glam::{DVec3, Vec3};
use std::fmt::Debug;

/// Lists of one length, and a grid.
#[derive(Clone, Debug, Default)]
pub struct Probes {
    /// They are also the balls' centres, and the boxes' lowest corners.
    pub points: Vec<DVec3>,
    /// The boxes' highest corners.
    pub corners: Vec<DVec3>,
    /// The balls' radii. The first is also a greatest distance.
    pub radii: Vec<f32>,
    /// The boxes' motions.
    pub motions: Vec<Vec3>,
    /// For voxels.
    pub grid: Option<Grid>,
}

/// One back end's answers, each with its report.
pub(super) struct Answers {
    touches: [Answer<Vec<bool>>; 2],
    overlaps: [Answer<HitList<Primitive>>; 2],
    nearest: [Answer<Vec<Nearest>>; 2],
    inside: Answer<Vec<bool>>,
    winding: Answer<Vec<f32>>,
    sweeps: Answer<Vec<SweepHit>>,
    voxels: [Answer<Vec<bool>>; 2],
}

type Answer<T> = Result<(T, Report)>;

impl Case {
    fn probe_filters(&self) -> &[Filter] {
        self.filters.get(..self.probes.points.len()).unwrap_or(&self.filters[..1])
    }

    fn points(&self) -> [Points<'_>; 2] {
        let points = Points::new(&self.probes.points).filtered(self.probe_filters());
        [points, points.within(self.probes.radii.first().copied().unwrap_or(0.0))]
    }

    /// The mask under which a query about the inside sees only closed meshes.
    pub(super) fn get_closed_mask(&self) -> u32 {
        (0..32).map(|bit| 1 << bit).filter(|&mask| self.scene.closed(mask).is_ok()).sum()
    }

    fn sweeps(&self) -> Sweeps<'_> {
        Sweeps::between(&self.probes.points, &self.probes.corners, &self.probes.motions)
            .filtered(self.probe_filters())
    }

    pub(super) fn answers(&self, engine: &Engine, scene: &Scene) -> Answers {
        fn filled<A: Clone + Default>(
            count: usize,
            fill: impl FnOnce(&mut [A]) -> Result<Report>,
        ) -> Answer<Vec<A>> {
            let mut answers = vec![A::default(); count];
            fill(&mut answers).map(|report| (answers, report))
        }
        let (Probes { points, corners, radii, grid, .. }, count) =
            (&self.probes, self.probes.points.len());
        let regions = [Regions::boxes(points, corners), Regions::spheres(points, radii)]
            .map(|regions| regions.filtered(self.probe_filters()));
        let closed = [Filter::ALL.mask(self.get_closed_mask())];
        let few = &points[..count.div_ceil(8)];
        Answers {
            touches: regions.map(|regions| {
                filled(count, |answers| engine.touches_into(scene, regions, answers))
            }),
            overlaps: regions.map(|regions| {
                let mut lists = HitList::default();
                engine.overlaps_into(scene, regions, &mut lists).map(|report| (lists, report))
            }),
            nearest: self
                .points()
                .map(|points| filled(count, |answers| engine.nearest_into(scene, points, answers))),
            inside: filled(count, |answers| {
                engine.inside_into(scene, Points::new(points).filtered(&closed), answers)
            }),
            winding: filled(few.len(), |answers| engine.winding_numbers_into(scene, few, answers)),
            sweeps: filled(count, |answers| engine.sweep_into(scene, self.sweeps(), answers)),
            voxels: [(Fill::Surface, u32::MAX), (Fill::Solid, closed[0].mask)].map(
                |(fill, mask)| {
                    let (Some(grid), mut voxels) = (grid, Voxels::default()) else {
                        return filled(0, |answers| {
                            engine.inside_into(
                                scene,
                                Points::new(&few[..0]).filtered(&closed),
                                answers,
                            )
                        });
                    };
                    let report = engine.voxels_into(
                        scene,
                        &grid.clone().with_mask(mask),
                        fill,
                        &mut voxels,
                    )?;
                    Ok((voxels.iter().collect(), report))
                },
            ),
        }
    }
}

impl Target {
    pub(super) fn probe(&self, case: &Case, scene: &Scene, expected: &Answers) -> Vec<Outcome> {
        let found = self.engine.as_ref().map(|engine| case.answers(engine, scene));
        let found = found.as_ref().unwrap_or(expected);
        let lists =
            |lists: &HitList<Primitive>| lists.iter().map(<[_]>::to_vec).collect::<Vec<_>>();
        let balls = case.points().map(|points| {
            points.prepare(scene.origin(), true).map(|batch| batch.items).unwrap_or_default()
        });
        let sweeps =
            case.sweeps().prepare(scene.origin()).map(|batch| batch.items).unwrap_or_default();
        fn one<T>(answer: &T) -> &[T] {
            std::slice::from_ref(answer)
        }
        vec![
            self.agree("touch", &found.touches, &expected.touches, Vec::clone, |_, _, a, b| a == b),
            self.agree("overlap", &found.overlaps, &expected.overlaps, lists, |_, _, a, b| a == b),
            self.agree(
                "nearest",
                &found.nearest,
                &expected.nearest,
                Vec::clone,
                |batch, index, a, b| NearestPoint.agrees(scene, &balls[batch][index], a, b),
            ),
            self.agree(
                "inside",
                one(&found.inside),
                one(&expected.inside),
                Vec::clone,
                |_, _, a, b| a == b,
            ),
            self.agree(
                "winding",
                one(&found.winding),
                one(&expected.winding),
                Vec::clone,
                |_, _, a, b| (a - b).abs() <= WINDING_ERROR,
            ),
            self.agree(
                "sweep",
                one(&found.sweeps),
                one(&expected.sweeps),
                Vec::clone,
                |_, index, a, b| FirstTouch.agrees(scene, &sweeps[index], a, b),
            ),
            self.agree("voxels", &found.voxels, &expected.voxels, Vec::clone, |_, _, a, b| a == b),
        ]
    }

    /// `agrees` takes a batch's number, an item's, and the two answers.
    fn agree<T, A: Debug>(
        &self,
        query: &'static str,
        found: &[Answer<T>],
        expected: &[Answer<T>],
        listed: impl Fn(&T) -> Vec<A>,
        agrees: impl Fn(usize, usize, &A, &A) -> bool,
    ) -> Outcome {
        let items = expected.iter().flatten().map(|(_, report)| report.items).sum();
        self.tally(query, items, |_, stats| {
            Ok(found.iter().zip(expected).enumerate().find_map(|(batch, pair)| match pair {
                (Ok((found, report)), Ok((expected, _))) => {
                    *stats += report.into();
                    let pairs = listed(found).into_iter().zip(listed(expected)).enumerate();
                    let mut differences = pairs.filter_map(|(index, (a, b))| {
                        Difference::unless(agrees(batch, index, &a, &b), index, &a, &b)
                    });
                    differences.next().map(|difference| format!("in batch {batch}, {difference}"))
                }
                (Err(error), _) | (_, Err(error)) => Some(error.to_string()),
            }))
        })
    }
}
