//! The bytecode of one exact pass, and the WGSL constants that describe it.

use super::{Class, Probe, Query, Search};
use crate::kernel::{Figure, Program, Rule};
use crate::number::recording::{Bytecode, register, symbols};
use crate::scene::for_kind;
use std::fmt::Write;

/// A packed number has 10 bits for the index of its first limb.
const MAX_LIMB_CAPACITY: u32 = 1024;
/// An ordinary number has 1 to 6 limbs, and no path uses every register.
const LIMBS_PER_REGISTER: u32 = 5;
/// For a stack and a mailbox.
const TRAVERSAL_WORDS: usize = 320;

pub(in crate::gpu) struct ExactPrograms {
    pub instructions: Vec<[u32; 4]>,
    /// The memory that an invocation needs.
    pub invocation_words: usize,
    pub(super) constants: String,
}

impl ExactPrograms {
    pub(super) fn record(query: Query, class: Class) -> ExactPrograms {
        let (mut bytecode, mut constants) = (Bytecode::default(), Vec::new());
        for (name, program) in select_programs(query, class) {
            constants.push((name, bytecode.append_program(&program.record())));
        }
        let Bytecode { instructions, register_count } = bytecode;
        let limb_capacity = MAX_LIMB_CAPACITY.min(LIMBS_PER_REGISTER * register_count);
        constants.extend([
            ("REGISTER_COUNT", register_count),
            ("LIMB_CAPACITY", limb_capacity),
            ("TASK_WORDS", query.task_words().unwrap_or_default() as u32),
        ]);
        let constants = constants.into_iter().fold(String::new(), |mut text, (name, value)| {
            writeln!(text, "const {name} = {value}u;").expect("a string accepts any text");
            text
        });
        let invocation_words = (register_count + limb_capacity) as usize + TRAVERSAL_WORDS;
        ExactPrograms { instructions, invocation_words, constants }
    }
}

/// Each with the name of the constant that holds its address.
fn select_programs(query: Query, class: Class) -> Vec<(&'static str, Program)> {
    let figure = class.map_or(
        Figure::PlacedTriangle(symbols(register::SHAPE)),
        |kind| for_kind!(kind, T => symbols::<T>(register::SHAPE).into()),
    );
    let crossing_programs = |rule| {
        vec![
            ("INTERSECT_LINE", Program::IntersectLine(figure, rule)),
            ("CLIP_ROOT", Program::ClipRoot(figure)),
        ]
    };
    let ordering_programs = vec![("COMPARE_ROOTS", Program::CompareRoots)];
    match query {
        Query::Rays(Search::Closest) => {
            [crossing_programs(Rule::Closed), ordering_programs].concat()
        }
        Query::Rays(Search::All) => [crossing_programs(Rule::Nudged), ordering_programs].concat(),
        Query::Rays(Search::Any) | Query::RayPair(_) => crossing_programs(Rule::Closed),
        Query::Rays(Search::Count) => crossing_programs(Rule::Nudged),
        Query::TriangleBox => vec![("OVERLAP_BOX", Program::OverlapBox)],
        Query::Proximity(Probe::Inside) => vec![
            ("CONTAIN_POINT", Program::ContainPoint(figure)),
            ("CROSS_COLUMN", Program::CrossColumn(figure)),
        ],
        Query::Proximity(Probe::Nearest) => vec![
            ("MEASURE_DISTANCE", Program::MeasureDistance(figure)),
            ("CHECK_DISTANCE", Program::CheckDistance(figure)),
        ],
        Query::Rays(Search::Steps)
        | Query::Proximity(Probe::Overlap | Probe::Sweep)
        | Query::Winding => unreachable!("{query:?} has no exact pass"),
    }
}

/// Makes each uniform a private copy, which `load_uniforms(0)` fills from an array of one.
///
/// Mesa 22's lavapipe specialises a shader for uniforms that decide a branch. If that makes it longer, as unrolling does here, it
/// compiles and leaks a copy for every dispatch. It leaves a uniform alone whose index it does not know.
pub(super) fn index_uniforms(mut source: String) -> String {
    let mut loads = String::new();
    for (name, type_name) in [("batch", "Batch"), ("part", "Part")] {
        let declaration = format!("var<uniform> {name}: {type_name};");
        if source.contains(&declaration) {
            let array = format!("var<uniform> bound_{name}: array<{type_name}, 1>;");
            source = source
                .replace(&declaration, &format!("{array}\nvar<private> {name}: {type_name};"));
            loads += &format!("    {name} = bound_{name}[index];\n");
        }
    }
    source + &format!("fn load_uniforms(index: u32) {{\n{loads}}}\n")
}
