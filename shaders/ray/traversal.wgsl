// Traverses one part of a scene with a ray, for the filter pass and for the exact pass.
//
// A pipeline defines IS_ORDERED, calls `start_traversal`, and then `advance_traversal` while `is_traversing`. It may lower `t_far`.

// A primitive that the f32 filter has not ruled out.
struct Candidate {
    // NOTHING if this step has found none.
    address: u32,
    passage: Passage,
    // For the entry, or a flat shape's only crossing, and for the exit: whether it may count, and whether it certainly does.
    is_possible: vec2<bool>,
    is_certain: vec2<bool>,
}

struct Measurement {
    t: Estimate,
    // The bits of `t`, `u` and `v`.
    magnitudes: vec3u,
    is_precise: bool,
}

var<private> ray_index: u32;
var<private> t_near: f32;
// Nothing beyond this `t` matters.
var<private> t_far: f32;
// The ray in the space of `instance`, or in world space if the part has no instances.
var<private> local_line: Line;
var<private> instance: u32;
var<private> slabs: SlabRay;
var<private> link: u32;
var<private> stack_height: u32;
var<private> step_count: u32;
// Nodes and primitives. Only one pipeline reads it, and the others lose it when they are compiled.
var<private> visit_counts: vec2u;

// The compiler cannot tell that this is the load that started the traversal, so it keeps no register for that one's results.
fn reload_ray_bits() -> RayBits {
    return load_ray_bits(ray_index ^ batch.zero);
}

fn is_traversing() -> bool {
    return link < ABORTED && step_count < STEP_LIMIT;
}

// The greatest distance along an axis from the origin to a point of the part.
fn get_part_reach(world: Line) -> f32 {
    return largest(max(part.high - world.origin, world.origin - part.low));
}

fn start_traversal(index: u32, ray: Ray) {
    ray_index = index;
    t_near = ray.t_min;
    t_far = ray.t_max;
    local_line = ray.line;
    stack_height = 0u;
    step_count = 0u;
    link = ABORTED;
    if ray.is_ordinary && can_traverse_part() && get_part_reach(ray.line) <= RANGE {
        slabs = slab_ray(ray.line, get_part_reach(ray.line), 0.0);
        link = part.root;
    }
}

fn pop_link() {
    let was_in_instance = HAS_INSTANCES && (link & UPPER) == 0u;
    link = FINISHED;
    if stack_height != 0u {
        stack_height--;
        link = read_stack(stack_height);
        // The world ray is read again, as keeping it would take 15 registers.
        if was_in_instance && (link & UPPER) != 0u {
            let world = decode_line(reload_ray_bits());
            slabs = slab_ray(world, get_part_reach(world), 0.0);
        }
    }
}

fn push_link(child: u32) {
    write_stack(min(stack_height, STACK_WORDS - 1u), child);
    stack_height++;
}

// Returns whether a child is hit.
fn visit_node() -> bool {
    visit_counts.x++;
    let node = load_node(link);
    // The ends of the range may be subnormal, and flushed in one use but not in another.
    let hits = intersect_children(slabs, node, vec2f(t_near, t_far) + vec2f(-2.0, 2.0) * SMALLEST_NORMAL);
    let children = sort_children(select(vec4f(), hits.entries, IS_ORDERED), hits.is_hit, node.links);
    if children.keys.w < BEYOND {
        push_link(children.links.w);
    }
    if children.keys.z < BEYOND {
        push_link(children.links.z);
    }
    if children.keys.y < BEYOND {
        push_link(children.links.y);
    }
    if children.keys.x < BEYOND {
        link = select(children.links.x, ABORTED, stack_height > STACK_WORDS);
    }
    return children.keys.x < BEYOND;
}

fn transform_ray(world: Line, address: u32) -> LocalRay {
    let extent_bits = load_instance(address).extent_bits;
    if extent_bits > bitcast<u32>(RANGE) {
        return LocalRay();
    }
    let x = bitcast<vec4f>(load_instance_quad(address));
    let y = bitcast<vec4f>(load_instance_quad(address + 1u));
    let z = bitcast<vec4f>(load_instance_quad(address + 2u));
    let stretch_and_shrink = bitcast<vec2f>(load_instance_quad(address + 4u).xy);
    return local_ray(world, mat3x3f(x.xyz, y.xyz, z.xyz), vec3f(x.w, y.w, z.w), bitcast<f32>(extent_bits), stretch_and_shrink);
}

// Returns whether the instance is visible.
fn enter_instance() -> bool {
    instance = link & ADDRESS;
    let loaded = load_instance(instance);
    if !is_member_visible(loaded.member, load_filter(ray_index).mask) {
        return false;
    }
    let local = transform_ray(decode_line(reload_ray_bits()), instance);
    link = ABORTED;
    if local.is_in_range {
        local_line = local.line;
        slabs = slab_ray(local.line, local.reach, local.blur);
        link = loaded.root;
    }
    return true;
}

fn intersect_primitive(line: Line, primitive: Primitive) -> Passage {
    return passage_with_normal(line, shape_from_bits(primitive.fields), get_stored_normal(primitive));
}

// The magnitudes of a crossing that is proved to be at `t`.
fn measure_crossing(line: Line, primitive: Primitive, t: Estimate) -> Measurement {
    let shape = shape_from_bits(primitive.fields);
    var refined = t;
    if !is_precise(t) {
        refined = refine_crossing(line, shape, get_stored_normal(primitive), t);
    }
    let measured = coordinates(line, shape, refined);
    return Measurement(refined, bitcast<vec3u>(vec3f(refined.value, measured.u_v)), measured.is_precise);
}

fn test_primitive(address: u32, primitive: Primitive) -> Candidate {
    visit_counts.y++;
    let passage = intersect_primitive(local_line, primitive);
    var candidate = Candidate(NOTHING, passage, vec2(false), vec2(false));
    let low = vec2f(lowest(passage.enter), lowest(passage.exit));
    let high = vec2f(highest(passage.enter), highest(passage.exit));
    let may_be_in_range = (high >= vec2f(t_near)) & (low <= vec2f(t_far)) & vec2(true, IS_SOLID);
    if !passage.passes.no && any(may_be_in_range) && is_hittable(primitive) {
        let query_filter = load_filter(ray_index);
        let sides = vec2u(select(BACK_SIDE, FRONT_SIDE, passage.is_front), BACK_SIDE) & vec2u(query_filter.sides);
        candidate.is_possible = may_be_in_range & vec2(sides.x != 0u || !passage.passes.yes, sides.y != 0u);
        candidate.is_certain = candidate.is_possible & vec2(passage.passes.yes) & (low > vec2f(t_near)) & (high < vec2f(t_far));
        if any(candidate.is_possible) && passes_filter(query_filter, address, instance) {
            candidate.address = address;
        }
    }
    return candidate;
}

// Takes up to one node and one primitive or instance. Neighbouring invocations then stay together, whichever they need.
fn advance_traversal() -> Candidate {
    var candidate = Candidate(NOTHING, Passage(), vec2(false), vec2(false));
    step_count++;
    if link < LEAF && !visit_node() {
        pop_link();
    }
    if link >= LEAF && link < ABORTED {
        var is_exhausted: bool;
        if HAS_INSTANCES && link >= (LEAF | UPPER) {
            is_exhausted = !enter_instance();
        } else {
            let primitive = load_primitive(link & ADDRESS);
            candidate = test_primitive(link & ADDRESS, primitive);
            is_exhausted = (primitive.tag & ENDS_LEAF) != 0u;
            link += SHAPE_QUADS;
        }
        if is_exhausted {
            pop_link();
        }
    }
    return candidate;
}
