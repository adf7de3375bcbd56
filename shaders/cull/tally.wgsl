// Answers that many invocations add to.

@group(0) @binding(2) var<storage, read_write> tally: array<atomic<u32>>;

// The objects of a kept set that share a box. One workgroup takes them.
const CLUSTER_SIZE = WORKGROUP_SIZE;
// The queue is its length, and then for each cluster its number and two sets of views: those that may
// see it, and those that see all of it.
const QUEUED_WORDS = 3u;

fn stamp(index: u32) {
    if index == 0u && is_read_back() {
        atomicAdd(&tally[batch.stamp_at], batch.stamp);
    }
}

fn set_bit(mask: u32, bit: u32) {
    atomicOr(&tally[mask * batch.view_words + bit / 32u], 1u << (bit % 32u));
}
