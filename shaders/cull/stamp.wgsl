// Adds the batch's stamp to the answers, once for each dispatch.

fn stamp(invocation: u32) {
    if invocation == 0u && is_read_back() {
        answers[batch.stamp_at] += batch.stamp;
    }
}
