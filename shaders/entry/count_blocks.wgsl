// Turns each block's count into that of the blocks before it. There is one workgroup.

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(local_invocation_index) lane: u32) {
    let blocks = (mask_words() + BLOCK_WORDS - 1u) / BLOCK_WORDS;
    let each = (blocks + WORKGROUP_SIZE - 1u) / WORKGROUP_SIZE;
    let first = mask_words() + lane * each;
    let end = min(first + each, mask_words() + blocks);
    var share = 0u;
    for (var at = first; at < end; at++) {
        share += answers[at];
    }
    var total = sum_before(lane, share);
    for (var at = first; at < end; at++) {
        let own = answers[at];
        answers[at] = total;
        total += own;
    }
}
