// What the passes of one batch share: counters, and the queue from the filter pass to the exact pass. Twin of `WorkHeader`
// in `src/gpu/layout.rs`.

struct Work {
    uncertain_count: u32,
    unresolved_count: atomic<u32>,
    // Each direct dispatch adds `batch.stamp`, which shows the host that none was skipped.
    stamp_sum: atomic<u32>,
    // Set if an item has no verdict.
    has_gaps: atomic<u32>,
    queue_length: atomic<u32>,
    // The queue's length when the exact pass starts.
    task_count: u32,
    // The queue has an item and a bound for each entry. State that lasts from part to part follows it.
    words: array<u32>,
}

@group(0) @binding(3) var<storage, read_write> work: Work;

// The invocation's index in its workgroup.
var<private> lane_index: u32;

// Counts the dispatch, and returns this invocation's index in the batch.
fn begin_dispatch(invocation: u32) -> u32 {
    if invocation == 0u {
        atomicAdd(&work.stamp_sum, batch.stamp);
    }
    lane_index = invocation % WORKGROUP_SIZE;
    return batch.first_item + invocation;
}

// An item is queued at most once, so the queue cannot overflow. Nothing beyond `bound` matters to the item.
fn enqueue_item(index: u32, bound: f32) {
    let entry = atomicAdd(&work.queue_length, 1u);
    work.words[2u * entry] = index;
    work.words[2u * entry + 1u] = bitcast<u32>(bound);
}

// Mesa's software drivers end every loop after one iteration once an invocation has run 65,535 in all, and report nothing.
// This loop then gives another value.
fn were_loops_complete() -> bool {
    var value = 1u;
    for (var iteration = 0u; iteration < 4u + batch.zero; iteration++) {
        value = value * value + 1u;
    }
    return value == 677u;
}
