// Culls the members of the queued clusters. The third input has their ids. The answers are a mask for each
// view, of what is not proved to be dropped. If they are read back, masks of what is unsure follow.

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    stamp(group.x * WORKGROUP_SIZE + lane);
    let queued = atomicLoad(&tally[batch.queue_at]);
    for (var entry = group.x; entry < queued; entry += batch.groups) {
        let at = batch.queue_at + 1u + QUEUED_WORDS * entry;
        let position = atomicLoad(&tally[at]) * CLUSTER_SIZE + lane;
        if position >= batch.count {
            continue;
        }
        // No page holds the id that stands for none.
        let id = third_inputs[position];
        if id < batch.first || id >= batch.end {
            continue;
        }
        let seen = atomicLoad(&tally[at + 1u]);
        let whole = atomicLoad(&tally[at + 2u]);
        var body = Body();
        if seen != whole {
            body = load_body(id - batch.first);
        }
        for (var rest = seen; rest != 0u; rest &= rest - 1u) {
            let view = firstTrailingBit(rest);
            var kept = Truth(true, false);
            if ((whole >> view) & 1u) == 0u {
                kept = is_kept(body, view);
            }
            if !kept.no {
                set_bit(view, id);
                if !kept.yes && is_read_back() {
                    set_bit(batch.views + view, id);
                }
            }
        }
    }
}
