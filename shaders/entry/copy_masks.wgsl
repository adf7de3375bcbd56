// Hands the masks to the host's buffer.

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let end = min((group.x + 1u) * BLOCK_WORDS, mask_words());
    for (var word = group.x * BLOCK_WORDS + lane; word < end; word += WORKGROUP_SIZE) {
        answers[word] = inputs[word];
    }
}
