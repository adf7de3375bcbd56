//! Puts each pipeline's source together.

mod exact;

use super::resources::Layout;
use crate::scene::Kind;
use crate::shape::Form;
pub(super) use exact::ExactPrograms;

/// What a ray looks for in a scene.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Search {
    Closest,
    Any,
    Count,
    All,
    /// Those of [`Search::Closest`].
    Steps,
}

/// What a point or a box looks for in a scene.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Probe {
    Overlap,
    Nearest,
    Inside,
    Sweep,
}

/// Every query except culling.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Query {
    Rays(Search),
    Proximity(Probe),
    Winding,
    RayPair(Kind),
    TriangleBox,
}

impl Query {
    /// The words of state that its exact pass keeps for each item, if it has one.
    pub(super) fn task_words(self) -> Option<usize> {
        match self {
            Query::Rays(Search::Closest) | Query::Proximity(Probe::Inside) => Some(40),
            Query::Proximity(Probe::Nearest) => Some(8),
            Query::Rays(Search::Any | Search::Count | Search::All) => Some(2),
            Query::RayPair(_) | Query::TriangleBox => Some(0),
            Query::Rays(Search::Steps)
            | Query::Proximity(Probe::Overlap | Probe::Sweep)
            | Query::Winding => None,
        }
    }

    fn name(self) -> &'static str {
        match self {
            Query::Rays(Search::Closest) => "closest_hit",
            Query::Rays(Search::Any) => "any_hit",
            Query::Rays(Search::Count) => "hit_count",
            Query::Rays(Search::All) => "all_hits",
            Query::Rays(Search::Steps) => "step_count",
            Query::Proximity(Probe::Overlap) => "overlap",
            Query::Proximity(Probe::Nearest) => "nearest",
            Query::Proximity(Probe::Inside) => "inside",
            Query::Proximity(Probe::Sweep) => "sweep",
            Query::Winding => "winding_number",
            Query::RayPair(_) => "ray_pair",
            Query::TriangleBox => "triangle_pair",
        }
    }
}

/// The kind of a part's primitives, or `None` if it has instances. For a pair test it is that of the second shapes.
pub(super) type Class = Option<Kind>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Kernel {
    FilterPass(Query, Class),
    PrepareExactPass,
    ExactPass(Query, Class),
    ApplySign,
    ExpandRays,
    FormatResults,
    /// With whether the objects have matrices.
    CullFlat(Form, bool),
    CullClusters,
    CullMembers(Form, bool),
    Regroup,
    CountWords,
    CountBlocks,
    ListVisible,
    CountVisible,
    CopyMasks,
    Patch,
    FinalStamp,
}

/// The name and the WGSL of every pipeline. Each has the entry point `main`.
///
/// A query has a pipeline for each type of primitive, such as `closest_hit_triangles`, and one for its exact pass, such as
/// `closest_hit_triangles_exact`.
///
/// ```
/// let (_, source) = secant::shader_sources().find(|(name, _)| name == "closest_hit_instances").unwrap();
/// assert!(source.contains("fn main"));
/// ```
pub fn shader_sources() -> impl Iterator<Item = (String, String)> {
    Kernel::all().map(|kernel| (kernel.name(), kernel.build_source().0))
}

macro_rules! source {
    ($($file:literal),*) => { concat!($(include_str!(concat!("../../shaders/", $file, ".wgsl"))),*) };
}

const QUERY_COMMON: &str = source!("batch", "number", "shape", "answers", "work", "table");
const WORD_BUFFERS: &str = source!("word_inputs", "word_outputs");
const INTERPRETER: &str =
    source!("exact/memory", "exact/registers", "exact/arithmetic", "exact/interpreter");

impl Kernel {
    pub fn all() -> impl Iterator<Item = Kernel> {
        use {Kernel::*, Probe::*, Search::*};
        let scene_queries = ([Closest, Any, Count, All, Steps].map(Query::Rays).into_iter())
            .chain([Overlap, Nearest, Inside, Sweep].map(Query::Proximity));
        let queries = scene_queries
            .flat_map(|query| {
                Kind::ALL.map(Some).into_iter().chain([None]).map(move |class| (query, class))
            })
            .chain(Kind::ALL.map(|kind| (Query::RayPair(kind), Some(kind))))
            .chain([(Query::TriangleBox, Some(Kind::Box)), (Query::Winding, Some(Kind::Triangle))]);
        let passes = queries.flat_map(|(query, class)| {
            let exact = query.task_words().map(|_| ExactPass(query, class));
            [FilterPass(query, class)].into_iter().chain(exact)
        });
        let culls = [Form::Point, Form::Sphere, Form::Box].into_iter().flat_map(|form| {
            [false, true].map(|is_placed| [CullFlat(form, is_placed), CullMembers(form, is_placed)])
        });
        passes
            .chain([PrepareExactPass, ApplySign, ExpandRays, FormatResults])
            .chain(culls.flatten())
            .chain([CullClusters, Regroup, CountWords, CountBlocks, ListVisible, CountVisible])
            .chain([CopyMasks, Patch, FinalStamp])
    }

    pub fn name(self) -> String {
        let describe_class = |class| match class {
            Some(Kind::Triangle) => "triangles",
            Some(Kind::Sphere) => "spheres",
            Some(Kind::Box) => "boxes",
            Some(Kind::Disk) => "disks",
            Some(Kind::Plane) => "planes",
            None => "instances",
        };
        let describe_bounds = |form, is_placed| {
            let bounds = match form {
                Form::Point => "points",
                Form::Sphere => "spheres",
                Form::Box => "boxes",
            };
            format!("{}{bounds}", if is_placed { "transformed_" } else { "" })
        };
        match self {
            Kernel::FilterPass(query, class) => {
                format!("{}_{}", query.name(), describe_class(class))
            }
            Kernel::ExactPass(query, class) => Kernel::FilterPass(query, class).name() + "_exact",
            Kernel::CullFlat(form, is_placed) => {
                format!("cull_{}", describe_bounds(form, is_placed))
            }
            Kernel::CullMembers(form, is_placed) => {
                format!("cull_set_{}", describe_bounds(form, is_placed))
            }
            Kernel::PrepareExactPass => "prepare_exact_pass".into(),
            Kernel::ApplySign => "apply_sign".into(),
            Kernel::ExpandRays => "expand_rays".into(),
            Kernel::FormatResults => "format_results".into(),
            Kernel::CullClusters => "cull_set_clusters".into(),
            Kernel::Regroup => "cull_regroup".into(),
            Kernel::CountWords => "cull_count_words".into(),
            Kernel::CountBlocks => "cull_count_blocks".into(),
            Kernel::ListVisible => "cull_list_visible".into(),
            Kernel::CountVisible => "cull_count_visible".into(),
            Kernel::CopyMasks => "cull_copy_masks".into(),
            Kernel::Patch => "cull_set_patch".into(),
            Kernel::FinalStamp => "cull_final_stamp".into(),
        }
    }

    /// Of each bind group.
    pub fn layouts(self) -> &'static [Layout] {
        match self {
            Kernel::FilterPass(query, _) | Kernel::ExactPass(query, _) => match query {
                Query::RayPair(_) | Query::TriangleBox => &[Layout::Pair],
                _ => &[Layout::Query, Layout::Part],
            },
            Kernel::PrepareExactPass
            | Kernel::ApplySign
            | Kernel::ExpandRays
            | Kernel::FormatResults => &[Layout::Query],
            _ => &[Layout::Culling],
        }
    }

    /// The WGSL and, for an exact pass, the programs that it runs.
    pub fn build_source(self) -> (String, Option<ExactPrograms>) {
        let culling = |body: &[&str]| {
            source!("cull/parameters", "word_inputs", "number", "shape").to_owned() + &body.concat()
        };
        let source = match self {
            Kernel::FilterPass(query, class) => build_query_source(query, class, false),
            Kernel::ExactPass(query, class) => {
                let programs = ExactPrograms::record(query, class);
                let source = exact::index_uniforms(build_query_source(query, class, true));
                return ([&programs.constants, &source, INTERPRETER].concat(), Some(programs));
            }
            Kernel::PrepareExactPass => {
                [QUERY_COMMON, WORD_BUFFERS, source!("entry/prepare_exact_pass")].concat()
            }
            Kernel::ApplySign => {
                let entry = source!("probe/parameters", "probe/nearest_record", "entry/apply_sign");
                [QUERY_COMMON, WORD_BUFFERS, entry].concat()
            }
            Kernel::ExpandRays => {
                [QUERY_COMMON, source!("word_inputs", "entry/expand_rays")].concat()
            }
            Kernel::FormatResults => {
                [QUERY_COMMON, WORD_BUFFERS, source!("entry/format_results")].concat()
            }
            Kernel::CullFlat(form, is_placed) => culling(&[
                &build_bounds_source(form, is_placed),
                source!("word_outputs", "cull/stamp", "entry/cull_flat"),
            ]),
            Kernel::CullClusters => culling(&[
                &build_bounds_source(Form::Box, false),
                source!("cull/tally", "entry/cull_clusters"),
            ]),
            Kernel::CullMembers(form, is_placed) => culling(&[
                &build_bounds_source(form, is_placed),
                source!("cull/tally", "entry/cull_members"),
            ]),
            Kernel::Regroup => culling(&[RANKS, source!("cull/tally", "entry/regroup")]),
            Kernel::CountWords => culling(&[BLOCKS, source!("entry/count_words")]),
            Kernel::CountBlocks => culling(&[BLOCKS, source!("entry/count_blocks")]),
            Kernel::ListVisible => culling(&[RANKS, source!("word_outputs", "entry/list_visible")]),
            Kernel::CountVisible => {
                culling(&[RANKS, source!("word_outputs", "entry/count_visible")])
            }
            Kernel::CopyMasks => culling(&[BLOCKS, source!("entry/copy_masks")]),
            Kernel::FinalStamp => {
                culling(&[source!("word_outputs", "cull/stamp", "entry/final_stamp")])
            }
            Kernel::Patch => culling(&[source!("word_outputs", "entry/patch")]),
        };
        (source, None)
    }
}

const RANKS: &str = source!("cull/blocks", "cull/ranks");
const BLOCKS: &str = source!("cull/blocks", "word_outputs");

fn build_query_source(query: Query, class: Class, is_exact: bool) -> String {
    let kind = class.unwrap_or(Kind::Triangle);
    let choose = |filter_pass, exact_pass| if is_exact { exact_pass } else { filter_pass };
    let scene = [
        &format!("const HAS_INSTANCES = {};\n", class.is_none()),
        source!("kernel/triangle_plane", "bvh/part", "bvh/node"),
        choose("", source!("exact/task", "bvh/deep_stack")),
    ]
    .concat();
    let rest = match query {
        Query::Rays(search) => [
            &scene[..],
            &format!("const LISTS_HITS = {};\n", search == Search::All),
            &build_ray_test_source(kind),
            source!("word_outputs", "kernel/slabs", "kernel/local_ray", "ray/traversal", "ray/hit"),
            choose(
                source!("bvh/short_stack", "ray/filter_pass"),
                source!("bvh/mailbox", "exact/crossing", "exact/ray_task"),
            ),
            match search {
                Search::Closest => choose(
                    source!("entry/closest_hit"),
                    source!("exact/order", "entry/exact/closest_hit"),
                ),
                Search::Any => choose(source!("entry/any_hit"), source!("entry/exact/any_hit")),
                Search::Count => choose(
                    source!("bvh/mailbox", "bvh/short_mailbox", "entry/hit_count"),
                    source!("entry/exact/hit_count"),
                ),
                Search::All => choose(
                    source!("bvh/mailbox", "bvh/short_mailbox", "entry/hit_count"),
                    source!("exact/order", "entry/exact/all_hits"),
                ),
                Search::Steps => source!("entry/step_count"),
            },
        ]
        .concat(),
        Query::Proximity(probe) => [
            &scene[..],
            &format!("const KIND = {}u;\nconst FIELDS = {}u;\n", kind as u32, kind.fields()),
            WORD_BUFFERS,
            source!("probe/parameters", "kernel/distance", "probe/traversal"),
            choose(source!("bvh/private_stack"), ""),
            match probe {
                Probe::Overlap => source!("kernel/triangle_box", "kernel/touch", "entry/overlap"),
                Probe::Sweep => source!("kernel/sweep", "entry/sweep"),
                Probe::Nearest => source!("probe/point", "probe/nearest_record", "probe/nearest"),
                Probe::Inside => {
                    source!("probe/point", "bvh/mailbox", "kernel/column", "probe/inside")
                }
            },
            match probe {
                Probe::Overlap | Probe::Sweep => "",
                Probe::Nearest => choose(source!("entry/nearest"), source!("entry/exact/nearest")),
                Probe::Inside => choose(
                    source!("bvh/short_mailbox", "entry/inside"),
                    source!("entry/exact/inside"),
                ),
            },
        ]
        .concat(),
        Query::Winding => [
            WORD_BUFFERS,
            source!("probe/parameters", "kernel/angles", "kernel/solid_angle", "entry/winding"),
        ]
        .concat(),
        Query::RayPair(_) => [
            &build_ray_test_source(kind),
            source!("kernel/triangle_plane", "pair/input", "pair/ray_record"),
            choose(source!("entry/ray_pair"), source!("exact/crossing", "entry/exact/ray_pair")),
        ]
        .concat(),
        Query::TriangleBox => [
            WORD_BUFFERS,
            source!("pair/input", "pair/triangle_input"),
            choose(
                source!("kernel/triangle_box", "entry/triangle_box"),
                source!("entry/exact/triangle_box"),
            ),
        ]
        .concat(),
    };
    QUERY_COMMON.to_owned() + &rest
}

fn build_ray_test_source(kind: Kind) -> String {
    let kernel = match kind {
        Kind::Triangle => source!("kernel/ray_triangle"),
        Kind::Sphere => source!("kernel/ray_sphere", "kernel/no_stored_normal"),
        Kind::Box => source!("kernel/ray_box", "kernel/no_stored_normal"),
        Kind::Disk => source!("kernel/ray_disk", "kernel/no_stored_normal"),
        Kind::Plane => source!("kernel/ray_plane", "kernel/no_stored_normal"),
    };
    source!("ray/input", "kernel/angles", "kernel/passage").to_owned() + kernel
}

fn build_bounds_source(form: Form, is_placed: bool) -> String {
    let rest = source!("kernel/frustum_bound", "cull/body");
    format!("const FIELDS = {}u;\nconst IS_PLACED = {is_placed};\n{rest}", form.fields())
}

#[cfg(test)]
mod tests;
