// Gives each nearest point's distance the sign of its verdict for inside, which is the input. Twin of `signed` in the engine.

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let index = begin_dispatch(id.x);
    if index >= batch.count {
        return;
    }
    let is_resolved = is_proved(answers[NEAREST_WORDS * index]);
    if is_proved(inputs[index]) && is_resolved {
        let distance_bits = answers[NEAREST_WORDS * index + 1u];
        answers[NEAREST_WORDS * index + 1u] = select(distance_bits | SIGN_BIT, max(distance_bits, 1u), inputs[index] == MISS);
    } else if is_resolved {
        store_without_nearest(index, UNSURE);
        answers[NEAREST_WORDS * index] = inputs[index];
    } else if (inputs[index] & STATUS_BITS) == UNSURE {
        // Both queries have counted it.
        atomicSub(&work.unresolved_count, 1u);
    }
}
