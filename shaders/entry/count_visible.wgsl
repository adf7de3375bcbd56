// Writes the length of each view's list, or for each view and mesh the arguments of an indexed draw.

const ARGUMENT_WORDS = 5u;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= batch.count {
        return;
    }
    let view = id.x / max(batch.meshes, 1u);
    let mesh = id.x % max(batch.meshes, 1u);
    let run = run_of(mesh);
    let visible = set_before(view, run.y) - set_before(view, run.x);
    if batch.meshes == 0u {
        answers[id.x] = visible;
        return;
    }
    for (var word = 0u; word < ARGUMENT_WORDS; word++) {
        answers[ARGUMENT_WORDS * id.x + word] = select(table(MESH_ARGUMENTS, ARGUMENT_WORDS * mesh + word), visible, word == 1u);
    }
}
