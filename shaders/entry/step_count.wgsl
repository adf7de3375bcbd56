// The nodes and the primitives that the filter pass visits on the way to each ray's closest hit.

const IS_ORDERED = true;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let index = begin_filter_pass(id.x);
    if index >= batch.count {
        return;
    }
    visit_counts = select(vec2u(answers[2u * index], answers[2u * index + 1u]), vec2u(), part.index == 0u);
    start_traversal(index, decode_ray(load_ray_bits(index)));
    while is_traversing() {
        let candidate = advance_traversal();
        if candidate.address != NOTHING && any(candidate.is_certain) {
            t_far = select(highest(candidate.passage.exit), highest(candidate.passage.enter), candidate.is_certain.x);
        }
    }
    answers[2u * index] = visit_counts.x;
    answers[2u * index + 1u] = visit_counts.y;
}
