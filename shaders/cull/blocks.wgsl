// Masks are counted in blocks, one for each workgroup. The counts are, for each word, the set bits before
// it in its block, and behind those, for each block, the set bits before it.

const WORDS_EACH = 4u;
const BLOCK_WORDS = WORDS_EACH * WORKGROUP_SIZE;

var<workgroup> shares: array<u32, WORKGROUP_SIZE>;

fn mask_words() -> u32 {
    return batch.views * batch.view_words;
}

// The sum of the shares of the invocations before this one. All of a workgroup must call it.
fn sum_before(lane: u32, share: u32) -> u32 {
    var total = share;
    for (var distance = 1u; distance < WORKGROUP_SIZE; distance *= 2u) {
        shares[lane] = total;
        workgroupBarrier();
        if lane >= distance {
            total += shares[lane - distance];
        }
        workgroupBarrier();
    }
    return total - share;
}
