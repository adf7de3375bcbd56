// Counts the set bits before each word within its block, and those of each whole block.

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let first = group.x * BLOCK_WORDS + lane * WORDS_EACH;
    let end = min(first + WORDS_EACH, mask_words());
    var share = 0u;
    for (var word = first; word < end; word++) {
        share += countOneBits(inputs[word]);
    }
    var total = sum_before(lane, share);
    for (var word = first; word < end; word++) {
        answers[word] = total;
        total += countOneBits(inputs[word]);
    }
    if lane == WORKGROUP_SIZE - 1u {
        answers[mask_words() + group.x] = total;
    }
}
