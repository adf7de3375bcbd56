// Reads a query point.

var<private> point: vec3f;

// The bits of the point, and of its radius: the fourth word of an item that has one.
fn load_point_bits(index: u32) -> vec4u {
    let address = input_address(0u, index);
    if batch.strides.x == 4u {
        return input_quad(address);
    }
    return vec4u(input_triple(address), batch.parameters.max_distance);
}

fn start_point_traversal(point_bits: vec3u, query_filter: QueryFilter) {
    link = ABORTED;
    if is_within_range(point_bits) {
        point = bitcast<vec3f>(point_bits);
        start_traversal(query_filter);
    }
}

// Queues the point for the exact pass if it needs that, and returns its verdict until then.
fn defer_point(index: u32, distance_bound: f32) -> u32 {
    if !is_finite(load_point_bits(index).xyz) {
        return INVALID;
    } else if batch.parameters.placeholder_object == NOTHING {
        return MISS;
    }
    enqueue_item(index, distance_bound);
    return UNSURE;
}
