// The filter pass for whether each ray hits anything. A result is its verdict alone.

const IS_ORDERED = true;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let index = begin_filter_pass(id.x);
    if index >= batch.count || load_verdict(index) != MISS {
        return;
    }
    start_traversal(index, decode_ray(load_ray_bits(index)));
    var verdict = MISS;
    while is_traversing() && verdict != HIT {
        let candidate = advance_traversal();
        if candidate.address != NOTHING {
            verdict = select(UNSURE, HIT, any(candidate.is_certain));
        }
    }
    if verdict == UNSURE || (verdict == MISS && link != FINISHED) {
        verdict = defer_ray(t_far);
    }
    answers[index] = verdict;
}
