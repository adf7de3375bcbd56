// What both passes of inside share. Twin of `src/cpu/probing/inside.rs`. A point's radius bounds its distance from the true
// one, such as a voxel's centre.

const IS_COUNTING = true;

// The number of meshes that are closed but not consistently wound, and then their objects, ascending.
@group(0) @binding(5) var unoriented_objects: texture_2d<u32>;

var<private> position_error: f32;

fn key(low: vec3f, high: vec3f, holds_shapes: bool) -> f32 {
    var top = point + position_error;
    // An instance above the point adds nothing if all of its records are skipped, but each has its own quantised box.
    if (holds_shapes || part.has_split_models != 0u) && KIND == TRIANGLE {
        top.z = BEYOND;
    }
    // From the bottom up, a mesh is soon left again.
    return select(BEYOND, low.z, boxes_meet(point - position_error, top, low, high));
}

fn start_inside_traversal(index: u32) {
    let point_bits = load_point_bits(index);
    position_error = bitcast<f32>(point_bits.w) + 4.0 * SMALLEST_NORMAL;
    mailbox_length = 0u;
    reach = 2.0 * RANGE;
    start_point_traversal(point_bits.xyz, QueryFilter(load_filter(index).mask, 0u, vec2u(NOTHING)));
}

// What the f32 filter can tell about one primitive.
struct Containment {
    is_certain: bool,
    holds_point: bool,
    // What a triangle adds to its mesh's winding number.
    winding: i32,
}

fn test_containment(candidate: Candidate) -> Containment {
    if KIND == TRIANGLE {
        let found = column(candidate.shape, point, candidate.slack + position_error);
        if found.is_above.no || !register_visit(candidate.address, instance) {
            return Containment(true, false, 0);
        }
        return Containment(found.is_above.yes, false, select(-1, 1, found.faces_up));
    }
    let distance = distance_to(candidate.shape, point, 0.0);
    return Containment(distance.x > position_error || distance.y < -position_error, distance.y < -position_error, 0);
}

// Twin of `Exceptions::is_inside`.
fn is_enclosed(object: u32, winding: i32) -> bool {
    if winding == 0 || (winding & 1) != 0 {
        return winding != 0;
    }
    var low = 1u;
    for (var high = load_texel(unoriented_objects, 0u).x + 1u; low < high;) {
        let middle = (low + high) / 2u;
        let found = load_texel(unoriented_objects, middle).x;
        if found == object {
            return false;
        }
        low = select(low, middle + 1u, found < object);
        high = select(middle, high, found < object);
    }
    return true;
}
