// Moves each set bit from its object's place to the object's rank in the order of meshes.

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let end = min((group.x + 1u) * BLOCK_WORDS, mask_words());
    for (var word = group.x * BLOCK_WORDS + lane; word < end; word += WORKGROUP_SIZE) {
        for (var rest = inputs[word]; rest != 0u; rest &= rest - 1u) {
            set_bit(word / batch.view_words, table(RANKS, word % batch.view_words * 32u + firstTrailingBit(rest)));
        }
    }
}
