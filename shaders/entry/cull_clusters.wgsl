// Queues the clusters of a kept set that some view may see. Those behind the tree's hold strays, and have
// no box.

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    stamp(id.x);
    if id.x * CLUSTER_SIZE >= batch.count {
        return;
    }
    var body = Body();
    if id.x < batch.clusters {
        body = load_body(id.x);
    }
    var seen = 0u;
    var whole = 0u;
    for (var view = 0u; view < batch.views && !body.is_empty; view++) {
        let lows = least_heights(body, view);
        seen |= u32(!body.is_ordinary || lows.y >= -body.error) << view;
        whole |= u32(body.is_ordinary && lows.z > body.error) << view;
    }
    if seen != 0u {
        let at = batch.queue_at + 1u + QUEUED_WORDS * atomicAdd(&tally[batch.queue_at], 1u);
        atomicStore(&tally[at], id.x);
        atomicStore(&tally[at + 1u], seen);
        atomicStore(&tally[at + 2u], whole);
    }
}
