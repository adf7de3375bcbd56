// Lists the objects of the set bits, ascending, for `count` views from `first` on. Each view has room for
// all objects, and within that each mesh has room for its own.

// The last mesh that starts at or before this bit.
fn mesh_of(bit: u32) -> u32 {
    var low = 0u;
    for (var high = batch.meshes; high > low + 1u;) {
        let middle = (low + high) / 2u;
        if table(MESH_STARTS, middle) <= bit {
            low = middle;
        } else {
            high = middle;
        }
    }
    return low;
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let start = batch.first * batch.view_words + group.x * BLOCK_WORDS;
    let end = min(start + BLOCK_WORDS, (batch.first + batch.count) * batch.view_words);
    for (var word = start + lane; word < end; word += WORKGROUP_SIZE) {
        let view = word / batch.view_words;
        var run = vec2u();
        var at = 0u;
        for (var rest = inputs[word]; rest != 0u; rest &= rest - 1u) {
            let bit = word % batch.view_words * 32u + firstTrailingBit(rest);
            if bit >= run.y {
                run = run_of(mesh_of(bit));
                at = batch.list_at + (view - batch.first) * batch.end + run.x + set_before(view, bit) - set_before(view, run.x);
            }
            var object = bit;
            if batch.meshes != 0u {
                object = table(OBJECTS, bit);
            }
            answers[at] = object;
            at++;
        }
    }
}
