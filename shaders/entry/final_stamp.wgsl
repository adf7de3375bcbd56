// Stamps the answers after all other dispatches. A driver that abandons a pass half way never gets here.

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    stamp(id.x);
}
