// Writes changed records into a buffer. Each comes behind the address that it is for.

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x < batch.count {
        let at = input_address(0u, id.x);
        for (var word = 1u; word < batch.strides.x; word++) {
            answers[inputs[at] + word - 1u] = inputs[at + word];
        }
    }
}
