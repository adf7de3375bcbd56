// The filter pass for each triangle against its own box. A result is its verdict alone.

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let index = begin_dispatch(id.x);
    if index >= batch.count {
        return;
    }
    let corners = load_triangle(index);
    let aabb = load_second_shape(index, 6u);
    var verdict = select(INVALID, UNSURE, is_finite_shape(corners) && is_finite_shape(aabb));
    if is_ordinary_shape(corners) && is_ordinary_shape(aabb) {
        let overlaps = overlap(shape_from_bits(corners), shape_from_bits(aabb));
        verdict = select(select(UNSURE, MISS, overlaps.no), HIT, overlaps.yes);
    }
    if verdict == UNSURE {
        enqueue_item(index, 0.0);
    }
    answers[index] = verdict;
}
