// Traverses one part of a scene with a point or a box. An instance's boxes and triangles are taken into world space, as in
// `src/cpu/probing/descent.rs`.
//
// A pipeline defines `key(low, high, holds_shapes)` for a box, which is skipped if that is above `reach`. Low keys come first. It
// calls `start_traversal`, and then `advance_traversal` while `is_traversing`. It may lower `reach`.

// The values of KIND.
const TRIANGLE = 0u;
const SPHERE = 1u;
const BOX = 2u;
const DISK = 3u;
const PLANE = 4u;

// An entry is a link and the bits of its key.
const STACK_SIZE = STACK_WORDS / 2u;
// What a product may lose to a flushed factor.
const FLUSH_FLOOR = 0x1p-80f;

struct Frame {
    // Transposed.
    linear: mat3x3f,
    translation: vec3f,
    slack: f32,
}

// A primitive that passes the filter, in world space. Its coordinates are off by up to `slack`.
struct Candidate {
    // NOTHING if this step has found none.
    address: u32,
    shape: Shape,
    slack: f32,
}

var<private> reach: f32;
var<private> active_filter: QueryFilter;
var<private> instance: u32;
// FXC cannot compile some traversals that load this for each primitive.
var<private> instance_object: u32;
var<private> frame: Frame;
var<private> link: u32;
var<private> stack_height: u32;
var<private> step_count: u32;

fn boxes_meet(low: vec3f, high: vec3f, other_low: vec3f, other_high: vec3f) -> bool {
    return all(low <= other_high) && all(other_low <= high);
}

// The verdict of the parts so far, which is at `address`.
fn load_verdict(address: u32) -> u32 {
    return select(answers[address], MISS, part.index == 0u);
}

fn is_traversing() -> bool {
    return link < ABORTED && step_count < STEP_LIMIT;
}

fn start_traversal(query_filter: QueryFilter) {
    active_filter = query_filter;
    stack_height = 0u;
    step_count = 0u;
    link = part.root;
    if !can_traverse_part() {
        link = ABORTED;
    } else if query_filter.mask == 0u || (KIND != PLANE && key(part.low, part.high, !HAS_INSTANCES) > reach) {
        link = FINISHED;
    }
}

fn get_child_key(low: vec3f, high: vec3f) -> f32 {
    if !HAS_INSTANCES || link >= UPPER {
        return key(low, high, !HAS_INSTANCES);
    }
    let sizes = mat3x3f(abs(frame.linear[0]), abs(frame.linear[1]), abs(frame.linear[2]));
    let half = fenced(fenced((high - low) * 0.5) * sizes + frame.slack);
    let centre = fenced(fenced((high + low) * 0.5) * frame.linear + frame.translation);
    return key(fenced(centre - half), fenced(centre + half), true);
}

// A column for each child. The encoder makes every plane a float, so nothing is rounded.
fn decode_planes(node: Node, bytes: vec3u) -> mat4x3f {
    let planes = mat3x4f(
        unpack_bytes(bytes.x) * node.step.x + node.origin.x,
        unpack_bytes(bytes.y) * node.step.y + node.origin.y,
        unpack_bytes(bytes.z) * node.step.z + node.origin.z,
    );
    return transpose(planes);
}

fn push_link(child: u32, child_key: f32) {
    if child_key < BEYOND {
        write_stack(2u * min(stack_height, STACK_SIZE - 1u), child);
        write_stack(2u * min(stack_height, STACK_SIZE - 1u) + 1u, bitcast<u32>(child_key));
        stack_height++;
    }
}

fn pop_link() {
    link = FINISHED;
    while stack_height != 0u && link == FINISHED {
        stack_height--;
        link = select(FINISHED, read_stack(2u * stack_height), bitcast<f32>(read_stack(2u * stack_height + 1u)) <= reach);
    }
}

// Returns whether a child is within reach.
fn visit_node() -> bool {
    let node = load_node(link);
    let low = decode_planes(node, node.low);
    let high = decode_planes(node, node.high);
    let keys = vec4f(
        get_child_key(fenced(low[0]), fenced(high[0])),
        get_child_key(fenced(low[1]), fenced(high[1])),
        get_child_key(fenced(low[2]), fenced(high[2])),
        get_child_key(fenced(low[3]), fenced(high[3])),
    );
    let children = sort_children(keys, keys <= vec4f(reach), node.links);
    push_link(children.links.w, children.keys.w);
    push_link(children.links.z, children.keys.z);
    push_link(children.links.y, children.keys.y);
    link = select(children.links.x, ABORTED, stack_height > STACK_SIZE);
    return children.keys.x < BEYOND;
}

// Returns whether the instance is visible.
fn enter_instance() -> bool {
    instance = link & ADDRESS;
    let loaded = load_instance(instance);
    if !is_member_visible(loaded.member, active_filter.mask) {
        return false;
    }
    instance_object = loaded.object;
    let world_extent_bits = load_instance_quad(instance + 4u).z;
    link = ABORTED;
    if is_within_range(vec3u(loaded.extent_bits, world_extent_bits, 0u)) {
        let rows = load_instance_transform(instance);
        let linear = mat3x3f(bitcast<vec3f>(rows[0].xyz), bitcast<vec3f>(rows[1].xyz), bitcast<vec3f>(rows[2].xyz));
        let slack = bitcast<f32>(world_extent_bits) * (8.0 * ROUNDOFF) + FLUSH_FLOOR;
        frame = Frame(linear, bitcast<vec3f>(vec3u(rows[0].w, rows[1].w, rows[2].w)), slack);
        link = loaded.root;
    }
    return true;
}

fn is_primitive_visible(address: u32) -> bool {
    if HAS_INSTANCES {
        return any(vec2u(instance_object, load_primitive_index(address)) != active_filter.ignored);
    }
    return passes_filter(active_filter, address, instance);
}

fn load_candidate(address: u32, primitive: Primitive) -> Candidate {
    // Only an empty box has no points. A triangle of zero area has.
    if (KIND == BOX && !is_hittable(primitive)) || !is_primitive_visible(address) {
        return Candidate(NOTHING, Shape(), 0.0);
    }
    var shape = shape_from_bits(primitive.fields);
    if HAS_INSTANCES {
        shape.first = fenced(shape.first * frame.linear + frame.translation);
        shape.second = fenced(shape.second * frame.linear + frame.translation);
        shape.third = fenced(shape.third * frame.linear + frame.translation);
    }
    return Candidate(address, shape, frame.slack);
}

// Takes up to one node and one primitive or instance.
fn advance_traversal() -> Candidate {
    var candidate = Candidate(NOTHING, Shape(), 0.0);
    var is_exhausted = false;
    step_count++;
    if link < LEAF {
        is_exhausted = !visit_node();
    }
    if link >= LEAF && link < ABORTED && !is_exhausted {
        if HAS_INSTANCES && link >= (LEAF | UPPER) {
            is_exhausted = !enter_instance();
        } else {
            let primitive = load_primitive(link & ADDRESS);
            candidate = load_candidate(link & ADDRESS, primitive);
            is_exhausted = (primitive.tag & ENDS_LEAF) != 0u;
            link += SHAPE_QUADS;
        }
    }
    if is_exhausted {
        pop_link();
    }
    return candidate;
}
