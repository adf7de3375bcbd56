use super::{Kernel, Probe, Query, Search};
use crate::bvh::Link;
use crate::frustum::{MAX_FRUSTUMS, View};
use crate::gpu::layout::{
    BLOCK_WORDS, Batch, CLUSTER_SIZE, CullParameters, FLAT_GROUP_OBJECTS, IS_SPLIT, Part,
    ProximityParameters, QUEUED_WORDS, ROOT_WORDS, RayParameters, STEP_LIMIT, TILE_SIDE, UPPER,
    WORKGROUP_SIZE, WorkHeader,
};
use crate::gpu::{
    Candidate, DeviceCounts, DeviceHit, DeviceNearest, DevicePair, FilteredRay, Least,
    OverlapOutput, ResultFormat, WGSL_LAYOUTS,
};
use crate::number::recording::{Opcode, register};
use crate::scene::{Filter, Hit, Kind, PATCH_FIELDS, Side};
use crate::shape::{Aabb, Disk, Form, Plane, Ray, Sphere, Triangle};
use naga::back::{glsl, hlsl, msl, spv};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use std::mem::offset_of;

fn validated(source: &str) -> (naga::Module, ModuleInfo) {
    let module = naga::front::wgsl::parse_str(source)
        .unwrap_or_else(|error| panic!("{}", error.emit_to_string(source)));
    let info = Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&module);
    (module, info.unwrap_or_else(|error| panic!("{}", error.emit_to_string(source))))
}

fn parse_kernel(kernel: Kernel) -> naga::Module {
    validated(&kernel.build_source().0).0
}

#[test]
fn every_shader_translates_to_spirv_msl_hlsl_and_glsl() {
    let mut names = std::collections::HashSet::new();
    for kernel in Kernel::all() {
        assert!(names.insert(kernel.name()), "{kernel:?}");
        let (module, info) = validated(&kernel.build_source().0);
        let size = if kernel == Kernel::PrepareExactPass { 1 } else { WORKGROUP_SIZE as u32 };
        assert_eq!(module.entry_points[0].workgroup_size, [size, 1, 1]);

        let words = spv::write_vec(&module, &info, &spv::Options::default(), None).unwrap();
        assert_eq!(words[0], 0x0723_0203);

        let options = msl::Options { lang_version: (2, 0), ..Default::default() };
        let (metal, translated) =
            msl::write_string(&module, &info, &options, &Default::default()).unwrap();
        assert!(translated.entry_point_names[0].is_ok() && metal.contains("kernel void"));

        let mut direct3d = String::new();
        hlsl::Writer::new(&mut direct3d, &Default::default(), &Default::default())
            .write(&module, &info, None)
            .unwrap();
        assert!(direct3d.contains(&format!("[numthreads({size}, 1, 1)]")));

        let mut opengl = String::new();
        let pipeline = glsl::PipelineOptions {
            shader_stage: naga::ShaderStage::Compute,
            entry_point: "main".into(),
            multiview: None,
        };
        glsl::Writer::new(
            &mut opengl,
            &module,
            &info,
            &Default::default(),
            &pipeline,
            Default::default(),
        )
        .and_then(|mut writer| writer.write())
        .unwrap();
        assert!(opengl.contains(&format!("local_size_x = {size}")));
    }
}

/// A struct's size, and its fields' offsets.
fn layout(module: &naga::Module, name: &str) -> (usize, Vec<usize>) {
    let (_, found) =
        module.types.iter().find(|(_, found)| found.name.as_deref() == Some(name)).unwrap();
    let naga::TypeInner::Struct { members, span } = &found.inner else {
        panic!("{name} is no struct")
    };
    (*span as usize, members.iter().map(|member| member.offset as usize).collect())
}

macro_rules! twin {
    ($rust:ty: $($field:ident),*) => { (size_of::<$rust>(), vec![$(offset_of!($rust, $field)),*]) };
}

fn constant(module: &naga::Module, name: &str) -> usize {
    let (_, found) =
        module.constants.iter().find(|(_, found)| found.name.as_deref() == Some(name)).unwrap();
    let naga::Expression::Literal(naga::Literal::U32(value)) =
        module.global_expressions[found.init]
    else {
        panic!("{name} is no word")
    };
    value as usize
}

#[test]
fn the_layouts_of_ray_queries_agree_with_their_rust_twins() {
    let module = &parse_kernel(Kernel::FilterPass(Query::Rays(Search::Closest), None));
    assert_eq!(
        layout(module, "Batch"),
        twin!(Batch: count, zero, first_item, state_start, round_size, invocation_count, memory_start, stamp, starts, strides, shared_filter, parameters)
    );
    assert_eq!(
        layout(module, "Parameters"),
        twin!(RayParameters: is_segment, tile_columns, tiled_count, placeholder_object)
    );
    assert_eq!(
        layout(module, "Part"),
        twin!(Part: low, root, high, index, is_last, is_ordinary, hides_some, checksum, first_primitive, first_owner, owner_stride, has_split_models)
    );
    let (header_bytes, offsets) = twin!(WorkHeader: uncertain_count, unresolved_count, stamp_sum, has_gaps, queue_length, task_count);
    assert_eq!(layout(module, "Work").1, [offsets, vec![header_bytes]].concat());
    assert_eq!(layout(module, "QueryFilter").0, size_of::<Filter>());
    let constant = |name| constant(module, name);
    assert_eq!(
        ["LEAF", "UPPER", "IS_SPLIT", "STEP_LIMIT", "TILE_SIDE"].map(constant),
        [Link::LEAF as usize, UPPER as usize, IS_SPLIT as usize, STEP_LIMIT, TILE_SIDE]
    );
    assert_eq!(
        ["FRONT_SIDE", "BACK_SIDE"].map(constant),
        [Side::Front as usize, Side::Back as usize]
    );
    assert_eq!(constant("HIT_WORDS") * size_of::<u32>(), size_of::<DeviceHit>());
    assert_eq!(
        twin!(Hit: t, u, v, object, primitive, front),
        (constant("LISTED_HIT_WORDS") * size_of::<u32>(), vec![0, 4, 8, 12, 16, 20])
    );

    use ResultFormat::*;
    let module = &parse_kernel(Kernel::FormatResults);
    assert_eq!(
        ["VERBATIM", "BOOLEAN", "COUNT", "SCENE_HIT", "SPAN", "FLAT_HIT"]
            .map(|name| self::constant(module, name)),
        [Verbatim(1), Boolean, Count, SceneHit, Span(2), FlatHit(2)]
            .map(|format| format.describe()[0])
    );
}

#[test]
fn the_interpreter_agrees_with_the_recorder_on_opcodes_and_registers() {
    use {Opcode::*, register::*};
    let module = &parse_kernel(Kernel::ExactPass(Query::Rays(Search::Closest), None));
    let constant = |name| constant(module, name);
    assert_eq!(
        ["ADD", "MULTIPLY", "ABSOLUTE", "DIVIDE", "ESTIMATE_SQRT", "BRANCH", "RETURN"]
            .map(constant),
        [Add, Multiply, Absolute, Divide, EstimateSqrt, Branch, Return]
            .map(|opcode| opcode as usize)
    );
    assert_eq!(
        ["QUERY", "SHAPE", "CONSTANTS", "FIRST_ROOT", "SECOND_ROOT", "OUTPUTS"].map(constant),
        [QUERY, SHAPE, CONSTANTS, FIRST_ROOT, SECOND_ROOT, OUTPUTS]
            .map(|register| register as usize)
    );
    assert_eq!(constant("ROOT_WORDS"), ROOT_WORDS);
    assert!(1 + constant("BEST_WORDS") + ROOT_WORDS <= constant("TASK_WORDS"));
}

/// The shaders are compiled without bounds checks, and rely on this.
#[test]
fn bytecode_branches_forward_and_uses_only_its_registers() {
    for kernel in Kernel::all() {
        let (source, Some(programs)) = kernel.build_source() else { continue };
        let register_count =
            constant(&naga::front::wgsl::parse_str(&source).unwrap(), "REGISTER_COUNT") as u32;
        assert_eq!(
            constant(&naga::front::wgsl::parse_str(&source).unwrap(), "INVOCATION_WORDS"),
            programs.invocation_words
        );
        let length = programs.instructions.len() as u32;
        assert_eq!(programs.instructions.last().unwrap()[0], Opcode::Return as u32);
        for (address, &[opcode, first, second, last]) in (0..).zip(&programs.instructions) {
            let is_valid = match opcode & 0xff {
                opcode if opcode == Opcode::Return as u32 => true,
                opcode if opcode == Opcode::Branch as u32 => {
                    [second, last].iter().all(|target| (address + 1..length).contains(target))
                }
                _ => {
                    second >> 1 < register_count
                        && (register::OUTPUTS..register_count).contains(&last)
                }
            };
            assert!(is_valid && first >> 1 < register_count, "{kernel:?} at {address}");
        }
    }
}

#[test]
fn the_layouts_of_proximity_queries_agree_with_their_rust_twins() {
    let parse = |probe| parse_kernel(Kernel::FilterPass(Query::Proximity(probe), None));
    let overlap = &parse(Probe::Overlap);
    assert_eq!(
        layout(overlap, "Parameters"),
        twin!(ProximityParameters: max_distance, overlap_output, is_surface_only, placeholder_object)
    );
    assert_eq!(
        ["TRIANGLE", "SPHERE", "BOX", "DISK", "PLANE"].map(|name| constant(overlap, name)),
        Kind::ALL.map(|kind| kind as usize)
    );
    assert_eq!(
        ["OUTPUTS_ANY", "OUTPUTS_LIST"].map(|name| constant(overlap, name)),
        [OverlapOutput::Any as usize, OverlapOutput::List as usize]
    );
    assert_eq!(constant(overlap, "CANDIDATE_WORDS") * size_of::<u32>(), size_of::<Candidate>());
    assert_eq!(
        constant(&parse(Probe::Nearest), "NEAREST_WORDS") * size_of::<u32>(),
        size_of::<DeviceNearest>()
    );
    assert_eq!(
        constant(&parse(Probe::Sweep), "LEAST_WORDS") * size_of::<u32>(),
        size_of::<Least>()
    );
    let winding = &parse_kernel(Kernel::FilterPass(Query::Winding, Some(Kind::Triangle)));
    assert_eq!(constant(winding, "PATCH_FIELDS"), PATCH_FIELDS);
}

#[test]
fn the_layouts_of_culling_agree_with_their_rust_twins() {
    let flat = &parse_kernel(Kernel::CullFlat(Form::Box, false));
    assert_eq!(
        layout(flat, "CullParameters"),
        twin!(CullParameters: count, zero, stamp, stamp_at, starts, strides, views, view_words, first, end, clusters, queue_at, groups, meshes, list_at)
    );
    assert_eq!(layout(flat, "View"), twin!(View: planes, is_tight));
    assert_eq!(
        ["MAX_VIEWS", "GROUP_WORDS"].map(|name| constant(flat, name)),
        [MAX_FRUSTUMS, FLAT_GROUP_OBJECTS / 32]
    );
    let regroup = &parse_kernel(Kernel::Regroup);
    assert_eq!(
        ["BLOCK_WORDS", "CLUSTER_SIZE", "QUEUED_WORDS"].map(|name| constant(regroup, name)),
        [BLOCK_WORDS, CLUSTER_SIZE, QUEUED_WORDS]
    );
}

#[test]
fn the_exported_layouts_agree_with_their_rust_twins() {
    let module = &validated(WGSL_LAYOUTS).0;
    assert_eq!(layout(module, "SecantPoint").0, size_of::<glam::Vec3>());
    assert_eq!(layout(module, "SecantRay"), twin!(Ray: origin, direction, t_min, t_max));
    assert_eq!(layout(module, "SecantSphere"), twin!(Sphere: centre, radius));
    assert_eq!(layout(module, "SecantBox"), twin!(Aabb: min, max));
    assert_eq!(layout(module, "SecantPlane"), twin!(Plane: normal, offset));
    assert_eq!(layout(module, "SecantDisk"), twin!(Disk: centre, normal, radius));
    assert_eq!(layout(module, "SecantTriangle"), twin!(Triangle: a, b, c));
    assert_eq!(layout(module, "SecantFilteredRay"), twin!(FilteredRay: ray, filter));
    assert_eq!(
        layout(module, "SecantNearest"),
        twin!(DeviceNearest: verdict, distance, offset, object)
    );
    assert_eq!(layout(module, "SecantCounts"), twin!(DeviceCounts: uncertain, unresolved));
    assert_eq!(layout(module, "SecantHit").0, size_of::<DeviceHit>());
    assert_eq!(
        ["SecantFlatHit", "SecantSpan"].map(|name| layout(module, name).0),
        [size_of::<DevicePair>(); 2]
    );
}
