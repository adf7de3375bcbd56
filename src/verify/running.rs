//! Puts a case's queries to one back end.

use super::shrink::shrink;
use super::{Case, Outcome, Pairs, Target, culling, probing};
use crate::cpu::{AnyHit, ClosestHit, HitCount};
use crate::engine::reference::{self, Difference};
use crate::engine::{BatchStats, Engine, HitList, RayQuery, Rays, pair_difference};
use crate::error::Result;
use crate::pair::Intersect;
use crate::scene::{Hit, Name, Scene};
use crate::shape::{Ray, Shape};
use rayon::prelude::*;
use std::sync::OnceLock;

/// The most primitives that are searched for the cause of a failure.
const MAX_SHRUNK: usize = 1 << 18;

/// The batch's counts, and the first query that is wrong.
type Compared = Result<(BatchStats, Option<Difference>)>;
type Comparison = fn(&Engine, &Scene, Rays, &Expected) -> Compared;

/// The reference's answers for some rays. Each kind is found when the first target needs it.
#[derive(Default)]
struct Expected {
    closest: OnceLock<Result<Vec<Hit>>>,
    any: OnceLock<Result<Vec<bool>>>,
    lists: OnceLock<Result<HitList>>,
}

impl Case {
    /// Puts each kind of query to each target, and compares every answer with the reference. A case
    /// that is too large to be cut into small parts has no outcomes there.
    pub fn run(&self, targets: &[Target]) -> Vec<Vec<Outcome>> {
        let (expected, culls) = (Default::default(), culling::Expected::of(&self.culling));
        let probes = self.answers(&Engine::reference(), &self.scene);
        targets.iter().map(|target| target.run(self, &expected, &culls, &probes)).collect()
    }
}

impl Target {
    fn run(
        &self,
        case: &Case,
        [for_rays, for_sights]: &[Expected; 2],
        culls: &culling::Expected,
        probes: &probing::Answers,
    ) -> Vec<Outcome> {
        if case.scene.stored_count() > self.max_shapes {
            return Vec::new();
        }
        let scene = &case.scene.for_level(self.level);
        let rays = (Rays::new(&case.rays).filtered(&case.filters), for_rays);
        let sights = (Rays::between(&case.segments[0], &case.segments[1]), for_sights);
        let Pairs { rays: lines, spheres, boxes, planes, disks, triangles } = &case.pairs;
        let mut outcomes = vec![
            self.cast("closest hit", compare_closest, scene, rays),
            self.cast("any hit", compare_any, scene, rays),
            self.cast("count", compare_counts, scene, rays),
            self.cast("all hits", compare_lists, scene, rays),
            self.cast("line of sight", compare_any, scene, sights),
            self.pair("ray-sphere", lines, spheres),
            self.pair("ray-box", lines, boxes),
            self.pair("ray-plane", lines, planes),
            self.pair("ray-disk", lines, disks),
            self.pair("ray-triangle", lines, triangles),
            self.pair("triangle-box", triangles, boxes),
        ];
        outcomes.extend(self.probe(case, scene, probes));
        outcomes.extend(self.cull(culls));
        let closest =
            for_rays.closest.get().and_then(|hits| hits.as_deref().ok()).unwrap_or_default();
        let lists = for_rays.lists.get().and_then(|lists| lists.as_ref().ok());
        outcomes.extend(self.record(case, (closest, lists.unwrap_or(&HitList::default())), culls));
        outcomes.push(self.record_points(case));
        outcomes
    }

    /// `check` adds up what was uncertain, and describes the first wrong answer.
    pub(super) fn tally(
        &self,
        query: &'static str,
        items: usize,
        check: impl FnOnce(&Engine, &mut BatchStats) -> Result<Option<String>>,
    ) -> Outcome {
        let mut stats = BatchStats::default();
        let failure = match &self.engine {
            Ok(engine) => check(engine, &mut stats).unwrap_or_else(|error| Some(error.to_string())),
            Err(error) => Some(error.to_string()),
        };
        Outcome {
            query,
            items,
            unsure: stats.uncertain_count,
            resolved_on_cpu: stats.resolved_on_cpu,
            failure,
        }
    }

    fn outcome(
        &self,
        query: &'static str,
        items: usize,
        compare: impl FnOnce(&Engine) -> Compared,
        explain: impl FnOnce(&Engine, Difference) -> String,
    ) -> Outcome {
        self.tally(query, items, |engine, stats| {
            let difference;
            (*stats, difference) = compare(engine)?;
            Ok(difference.map(|difference| explain(engine, difference)))
        })
    }

    fn cast(
        &self,
        query: &'static str,
        compare: Comparison,
        scene: &Scene,
        (rays, expected): (Rays, &Expected),
    ) -> Outcome {
        let explain = |engine: &Engine, difference| {
            smallest_failure(engine, compare, scene, rays, difference)
        };
        self.outcome(
            query,
            rays.count().unwrap_or(0),
            |engine| compare(engine, scene, rays, expected),
            explain,
        )
    }

    fn pair<A: Intersect<B>, B: Shape>(
        &self,
        query: &'static str,
        first: &[A],
        second: &[B],
    ) -> Outcome {
        let compare = |engine: &Engine| {
            let mut answers = vec![A::Answer::default(); first.len()];
            let report = engine.intersect_at(self.level, first, second, &mut answers)?;
            let all = answers.par_iter().enumerate();
            Ok((
                (&report).into(),
                all.find_map_first(|(index, answer)| pair_difference(first, second, index, answer)),
            ))
        };
        let explain = |_: &Engine, difference: Difference| {
            format!(
                "{difference}\n  {:?}\n  {:?}",
                first[difference.index], second[difference.index]
            )
        };
        self.outcome(query, first.len(), compare, explain)
    }
}

fn compare<Q: RayQuery>(
    engine: &Engine,
    scene: &Scene,
    rays: Rays,
    expected: Option<&Vec<Q::Answer>>,
) -> Compared {
    let mut answers = vec![Q::MISS; rays.count()?];
    let report = engine.cast::<Q>(scene, rays, &mut answers)?;
    let difference_at = |index: usize| {
        reference::difference::<Q>(
            scene,
            rays,
            index,
            &answers[index],
            expected.map(|all| &all[index]),
        )
    };
    Ok(((&report).into(), (0..answers.len()).into_par_iter().find_map_first(difference_at)))
}

fn compare_closest(engine: &Engine, scene: &Scene, rays: Rays, expected: &Expected) -> Compared {
    compare::<ClosestHit>(
        engine,
        scene,
        rays,
        expected.closest.get_or_init(|| reference::closest_hits(scene, rays)).as_ref().ok(),
    )
}

fn compare_any(engine: &Engine, scene: &Scene, rays: Rays, expected: &Expected) -> Compared {
    compare::<AnyHit>(
        engine,
        scene,
        rays,
        expected.any.get_or_init(|| reference::any_hits(scene, rays)).as_ref().ok(),
    )
}

fn compare_counts(engine: &Engine, scene: &Scene, rays: Rays, expected: &Expected) -> Compared {
    let lists = expected.lists.get_or_init(|| reference::all_hits(scene, rays)).as_ref().ok();
    compare::<HitCount>(
        engine,
        scene,
        rays,
        lists.map(|lists| lists.iter().map(|hits| hits.len() as u32).collect()).as_ref(),
    )
}

fn compare_lists(engine: &Engine, scene: &Scene, rays: Rays, expected: &Expected) -> Compared {
    let (mut lists, expected) = (
        HitList::default(),
        expected.lists.get_or_init(|| reference::all_hits(scene, rays)).as_ref().ok(),
    );
    let report = engine.all_hits_into(scene, rays, &mut lists)?;
    let difference_at = |index: usize| {
        reference::list_difference(
            scene,
            rays,
            index,
            &lists[index],
            expected.map(|all| &all[index]),
        )
    };
    Ok(((&report).into(), (0..lists.query_count()).into_par_iter().find_map_first(difference_at)))
}

/// The ray alone, with as few of the primitives as still make it fail.
fn smallest_failure(
    engine: &Engine,
    compare: Comparison,
    scene: &Scene,
    rays: Rays,
    difference: Difference,
) -> String {
    let (path, filter) = rays.get(difference.index, scene.origin());
    let (ray, ends) = (
        [Ray::new(path.origin, path.head).with_range(path.t_min, path.t_max)],
        [[path.origin], [path.head]],
    );
    let alone = if rays.is_sight() { Rays::between(&ends[0], &ends[1]) } else { Rays::new(&ray) };
    // An excerpt has other ids, so the ignored primitive is left out of it instead.
    let filters = [filter.ignoring(u32::MAX, u32::MAX)];
    let failure_among = |names: &[Name]| {
        compare(engine, &scene.excerpt(names), alone.filtered(&filters), &Expected::default())
            .ok()?
            .1
    };

    let names_in =
        |object| (0..scene.primitives_in(object) as u32).map(move |primitive| [object, primitive]);
    let is_seen = |&name: &Name| filter.mask(1).sides_of(name, 1) != 0;
    let names = scene.objects().flat_map(names_in).filter(is_seen).take(MAX_SHRUNK).collect();
    let names = shrink(names, |names| failure_among(names).is_some());
    let Some(failure) = failure_among(&names) else {
        return format!(
            "{difference}\n  {path:?}\n  {filter:?}\n  It does not fail outside its batch and scene."
        );
    };
    let figures = names.iter().filter_map(|&name| scene.figure(name));
    figures.fold(format!("{failure}\n  {path:?}\n  {filter:?}"), |text, figure| {
        format!("{text}\n  {figure:?}")
    })
}
