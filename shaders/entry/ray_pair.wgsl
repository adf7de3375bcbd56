// The filter pass for each ray against its own shape. Twin of `src/cpu/pairs.rs`.

fn has_normal_and_radius(index: u32) -> bool {
    let normal = load_fields(index, NORMAL_FIELD, FIELDS) & vec3u(~SIGN_BIT);
    return (NORMAL_FIELD == NO_FIELD || any(normal != vec3u())) && load_fields(index, RADIUS_FIELD, FIELDS).x <= SIGN_BIT;
}

// Only the verdict is set if that is UNSURE.
fn test_pair(ray: Ray, range_bits: vec2u, shape: Shape) -> vec4u {
    // The ends of the range may have been flushed, so it is not known whether a very short one is empty.
    let length = ray.t_max - ray.t_min;
    let is_empty = length < -4.0 * SMALLEST_NORMAL || (FIELDS == 6u && any(shape.first > shape.second));
    let passage = passage_of(ray.line, shape);
    if is_empty || passage.passes.no || lowest(passage.enter) > ray.t_max || highest(passage.exit) < ray.t_min {
        return vec4u(MISS, NO_HIT);
    }
    let is_hit = passage.passes.yes && highest(passage.enter) < ray.t_max && lowest(passage.exit) > ray.t_min
        && length > 4.0 * SMALLEST_NORMAL;
    if IS_SOLID {
        let enters = lowest(passage.enter) > ray.t_min && is_precise(passage.enter);
        let leaves = highest(passage.exit) < ray.t_max && is_precise(passage.exit);
        let is_measured = (enters || highest(passage.enter) < ray.t_min) && (leaves || lowest(passage.exit) > ray.t_max);
        let enter = select(get_range_end(range_bits.x), bitcast<u32>(passage.enter.value), enters);
        let exit = select(get_range_end(range_bits.y), bitcast<u32>(max(passage.exit.value, passage.enter.value)), leaves);
        return vec4u(select(UNSURE, HIT | select(0u, ENTERS, enters) | select(0u, LEAVES, leaves), is_hit && is_measured), enter, exit, 0u);
    }
    let measured = coordinates(ray.line, shape, passage.enter);
    let verdict = select(UNSURE, HIT | select(0u, FRONT, passage.is_front), is_hit && measured.is_precise);
    return vec4u(verdict, bitcast<vec3u>(vec3f(passage.enter.value, measured.u_v)));
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let index = begin_dispatch(id.x);
    if index >= batch.count {
        return;
    }
    let ray_bits = load_ray_bits(index);
    let ray = decode_ray(ray_bits);
    let shape = load_second_shape(index, FIELDS);
    var record = vec4u(UNSURE, NO_HIT);
    if ray.is_ordinary && is_ordinary_shape(shape) && has_normal_and_radius(index) {
        record = test_pair(ray, ray_bits.range, shape_from_bits(shape));
    } else if !is_valid_ray(ray_bits) || !is_finite_shape(shape) || !has_normal_and_radius(index) {
        record.x = INVALID;
    }
    if record.x == UNSURE {
        enqueue_item(index, 0.0);
        // Until it is resolved, the whole range reads as a hit.
        let start = get_start_bits(ray_bits);
        record = vec4u(UNSURE, start, select(0u, from_ordinal(max(to_ordinal(start), to_ordinal(ray_bits.range.y))), IS_SOLID), 0u);
    }
    answers[index] = record;
}
