// Culls every object. The answers are a mask for each view, of what is not proved to be dropped. If they
// are read back, a mask for each view of what is proved follows.

// Objects for each invocation.
const ROUNDS = 8u;
const GROUP_WORDS = ROUNDS * WORKGROUP_SIZE / 32u;

var<workgroup> marks: array<atomic<u32>, 2u * MAX_VIEWS * GROUP_WORDS>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    stamp(group.x * WORKGROUP_SIZE + lane);
    let words = select(1u, 2u, is_read_back()) * batch.views * GROUP_WORDS;
    for (var word = lane; word < words; word += WORKGROUP_SIZE) {
        atomicStore(&marks[word], 0u);
    }
    workgroupBarrier();

    let first = group.x * ROUNDS * WORKGROUP_SIZE;
    for (var member = lane; member < min(ROUNDS * WORKGROUP_SIZE, batch.count - first); member += WORKGROUP_SIZE) {
        let body = load_body(first + member);
        for (var view = 0u; view < batch.views; view++) {
            let kept = is_kept(body, view);
            if !kept.no {
                atomicOr(&marks[view * GROUP_WORDS + member / 32u], 1u << (member % 32u));
                if !kept.yes && is_read_back() {
                    atomicOr(&marks[(batch.views + view) * GROUP_WORDS + member / 32u], 1u << (member % 32u));
                }
            }
        }
    }
    workgroupBarrier();

    for (var word = lane; word < words; word += WORKGROUP_SIZE) {
        let mask = word / GROUP_WORDS;
        let object = first + word % GROUP_WORDS * 32u;
        if object < batch.count {
            let marked = atomicLoad(&marks[word]);
            answers[mask * batch.view_words + (batch.first + object) / 32u] = select(marked, ~marked, mask >= batch.views);
        }
    }
}
