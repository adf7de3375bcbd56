// Where a ray meets the shape in the input registers, decided exactly. Twin of `crossings` in `src/kernel/meeting.rs`.

struct LineIntersection {
    is_hit: bool,
    is_front: bool,
    // The packed outputs of INTERSECT_LINE.
    entry_root: vec3u,
    exit_root: vec3u,
    u_v: vec2u,
}

struct ExactCrossing {
    is_after_start: bool,
    is_before_end: bool,
    is_front: bool,
    // The bits of `t`, rounded into the ray's range, and of `u` and `v`. `t` errs by under one ulp.
    magnitudes: vec3u,
}

var<private> intersection: LineIntersection;
// The shape's next crossing: 0 for the entry, or a flat shape's only one, and 1 for the exit.
var<private> crossing_index: u32;

fn set_ray_input(ray: RayBits) {
    set_input_triple(QUERY, ray.origin);
    set_input_triple(QUERY + 3u, ray.head);
    set_input_triple(QUERY + 6u, get_tail(ray));
    set_input(QUERY + 9u, ray.range.x);
    set_input(QUERY + 10u, ray.range.y);
}

fn get_root(first_register: u32) -> vec3u {
    return vec3u(read_memory(first_register), read_memory(first_register + 1u), read_memory(first_register + 2u));
}

fn set_root(first_register: u32, root: vec3u) {
    write_memory(first_register, root.x);
    write_memory(first_register + 1u, root.y);
    write_memory(first_register + 2u, root.z);
}

// Takes the results of INTERSECT_LINE.
fn read_intersection(code: u32) {
    var u_v = vec2u();
    if FIELDS == 9u && code != 0u {
        u_v = bitcast<vec2u>(round_into_triangle(bitcast<f32>(round_register(OUTPUTS + 3u, 0)), bitcast<f32>(round_register(OUTPUTS + 4u, 0))));
    }
    intersection = LineIntersection(code != 0u, code == 2u, get_root(OUTPUTS), get_root(OUTPUTS + 3u), u_v);
    crossing_index = 0u;
}

// Puts the root of the next crossing with one of these sides in FIRST_ROOT. Returns CLIP_ROOT, or NOTHING if none is left.
fn select_crossing(sides: u32) -> u32 {
    crossing_index += u32(crossing_index == 0u && (sides & select(BACK_SIDE, FRONT_SIDE, intersection.is_front)) == 0u);
    if !intersection.is_hit || crossing_index > u32(IS_SOLID && (sides & BACK_SIDE) != 0u) {
        return NOTHING;
    }
    set_root(FIRST_ROOT, select(intersection.entry_root, intersection.exit_root, crossing_index != 0u));
    crossing_index++;
    return CLIP_ROOT;
}

// The angles of the vector in the last three outputs of CLIP_ROOT, which is scaled to a length of about 1 first.
fn get_sphere_angles() -> vec2u {
    let tops = vec3i(
        get_top_exponent(unpack_number(read_memory(OUTPUTS + 1u))),
        get_top_exponent(unpack_number(read_memory(OUTPUTS + 2u))),
        get_top_exponent(unpack_number(read_memory(OUTPUTS + 3u))),
    );
    let scale = -max(tops.x, max(tops.y, tops.z));
    let spoke = vec3u(round_register(OUTPUTS + 1u, scale), round_register(OUTPUTS + 2u, scale), round_register(OUTPUTS + 3u, scale));
    return bitcast<vec2u>(angles(bitcast<vec3f>(spoke)));
}

// Takes the results of CLIP_ROOT.
fn read_crossing(ray: RayBits, code: u32) -> ExactCrossing {
    let t = min(max(to_ordinal(round_register(OUTPUTS, 0)), to_ordinal(ray.range.x)), to_ordinal(ray.range.y));
    var u_v = intersection.u_v;
    if IS_SOLID && RADIUS_FIELD != NO_FIELD {
        u_v = get_sphere_angles();
    }
    return ExactCrossing((code & 1u) != 0u, (code & 2u) != 0u, intersection.is_front && crossing_index == 1u, vec3u(from_ordinal(t), u_v));
}
