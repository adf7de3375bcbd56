// The filter pass for the nearest point on a surface.
//
// A distance may err by 1e-4 of itself plus 2^-22 of the point's largest coordinate. It is certain if its upper bound is within
// 4/5 of that of a lower bound on every distance in this part. An earlier part's result is replaced only by a smaller distance, so
// errors do not add up.

fn is_within_tolerance(lower_bound: f32, upper_bound: f32) -> bool {
    return upper_bound - lower_bound <= 0.8 * (1e-4 * lower_bound + 0x1p-22f * largest(abs(point)));
}

// Tighter bounds for a point that is close to a triangle, where it is proved to lie over the interior.
//
// The normal's length is at least 1. Its reciprocal errs by under 10 roundings: 1 from the normal, 2 from the squares, and 7 from
// the root and the quotient. The offset has that twice, and 3 more.
fn refine_distance(primitive: Primitive, found: Proximity) -> Proximity {
    let corners = shape_from_bits(primitive.fields);
    let normal = decode_normal(get_stored_normal(primitive));
    if !is_hittable(primitive) || !test_edges(Origin(point, vec3f()), normal, corners).passes.yes {
        return found;
    }
    let depth = compute_depth(Origin(point, vec3f()), corners.first, get_stored_normal(primitive));
    let inverse_length = fenced_scalar(1.0 / length(normal.value));
    let distance = fenced_scalar(depth.value * inverse_length);
    let error = fenced_scalar(1.01 * depth.radius * inverse_length + 24.0 * ROUNDOFF * abs(distance) + LENGTH_FLOOR);
    return Proximity(abs(distance) + vec2f(-error, error), normal.value * fenced_scalar(distance * inverse_length));
}

// A plane may be 2^82 away, whose square overflows.
fn get_offset_length(offset: vec3f) -> f32 {
    if KIND == PLANE && largest(abs(offset)) > RANGE {
        return fenced_scalar(length(fenced(offset * (1.0 / RANGE)))) * RANGE;
    }
    return length(offset);
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let index = begin_dispatch(id.x);
    if index >= batch.count || !is_proved(load_verdict(NEAREST_WORDS * index)) {
        return;
    }
    let point_bits = load_point_bits(index);
    let max_distance = limit_distance(point_bits.w);
    let has_earlier = load_verdict(NEAREST_WORDS * index) != MISS;
    let earlier_distance = select(BEYOND, bitcast<f32>(answers[NEAREST_WORDS * index + 1u]), has_earlier);
    reach = min(max_distance + LENGTH_FLOOR, earlier_distance * WORTHWHILE);
    var best = NearestRecord();
    var upper_bound = BEYOND;
    var lower_bound = BEYOND;
    start_point_traversal(point_bits.xyz, load_filter(index));
    while is_traversing() {
        let candidate = advance_traversal();
        if candidate.address == NOTHING {
            continue;
        }
        var found = to_surface(candidate.shape, point, candidate.slack);
        if KIND == TRIANGLE && !HAS_INSTANCES && found.bounds.x <= reach && !is_within_tolerance(found.bounds.x, found.bounds.y) {
            found = refine_distance(load_primitive(candidate.address), found);
        }
        if found.bounds.x <= reach {
            lower_bound = min(lower_bound, max(found.bounds.x, 0.0));
            if found.bounds.y < upper_bound {
                upper_bound = found.bounds.y;
                reach = min(reach, upper_bound * WORTHWHILE);
                best = create_record(candidate.address, bitcast<vec4u>(vec4f(get_offset_length(found.offset), found.offset)));
            }
        }
    }
    let is_complete = link == FINISHED && were_loops_complete();
    if is_complete && (lower_bound == BEYOND || (has_earlier && is_within_tolerance(min(lower_bound, reach), earlier_distance))) {
        if part.index == 0u {
            store_without_nearest(index, MISS);
        }
    } else if is_complete && upper_bound < min(max_distance, earlier_distance) && is_within_tolerance(min(lower_bound, reach), upper_bound) {
        store_nearest(index, best);
    } else {
        // An earlier distance is short of its true value by less than the tolerance.
        let earlier_bound = earlier_distance * 1.0002 + 0x1p-21f * largest(abs(point));
        store_without_nearest(index, defer_point(index, min(upper_bound, earlier_bound)));
    }
}
