// Closes the queue, and writes the indirect arguments of the exact pass. It takes the queue in rounds, which bounds its state and
// the time of a dispatch.

// It has none of its own.
struct Parameters {
    unused: vec4u,
}

@compute @workgroup_size(1)
fn main() {
    _ = begin_dispatch(0u);
    let length = atomicExchange(&work.queue_length, 0u);
    work.task_count = length;
    work.uncertain_count += length;
    atomicAdd(&work.unresolved_count, length);
    for (var index = 0u; index * batch.round_size < batch.count; index++) {
        let invocation_count = min(length - min(length, index * batch.round_size), batch.invocation_count);
        store_quad(4u * index, vec4u((invocation_count + WORKGROUP_SIZE - 1u) / WORKGROUP_SIZE, 1u, 1u, 0u));
    }
}
