// Restores whole rays from what crossed the bus: one ray, and then for each ray the fields that it does not share with that one.
// Twin of `src/gpu/ray_packing.rs`.

struct Parameters {
    // For the origin, the direction and the range: the word at which it starts in an item, or NOTHING if it is shared.
    field_offsets: vec3u,
    item_words: u32,
}

const RAY_WORDS = 8u;

@group(0) @binding(2) var<storage, read_write> rays: array<vec4u>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let index = begin_dispatch(id.x);
    if index >= batch.count {
        return;
    }
    let offsets = batch.parameters.field_offsets;
    let addresses = select(offsets + RAY_WORDS + batch.parameters.item_words * index, vec3u(0u, 3u, 6u), offsets == vec3u(NOTHING));
    let direction = input_triple(addresses.y);
    rays[2u * index] = vec4u(input_triple(addresses.x), direction.x);
    rays[2u * index + 1u] = vec4u(direction.yz, input_pair(addresses.z));
}
