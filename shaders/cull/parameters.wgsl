// The uniform of the pipelines for culling. Twin of `CullParameters` in `src/gpu/layout.rs`.

struct CullParameters {
    count: u32,
    // Always 0, which the compiler cannot know.
    zero: u32,
    // Each dispatch adds this to the word at `stamp_at`, which proves that the masks are not stale. It is 0 where they stay
    // on the device.
    stamp: u32,
    stamp_at: u32,
    // The first word of each list of inputs, and the words from one item to the next. A list with one item for all has a
    // stride of 0.
    starts: vec4u,
    strides: vec4u,
    // The frustums, and the words of each one's mask.
    views: u32,
    view_words: u32,
    // The objects that the inputs hold.
    first: u32,
    end: u32,
    // The clusters of a cull set's BVH, where the visible ones are queued, and the workgroups that share that queue.
    clusters: u32,
    queue_at: u32,
    groups: u32,
    // With none, the visible objects are one list.
    meshes: u32,
    // Where the first list starts.
    list_at: u32,
}

const WORKGROUP_SIZE = 64u;

@group(0) @binding(0) var<uniform> batch: CullParameters;
@group(0) @binding(3) var<storage, read> second_inputs: array<u32>;
@group(0) @binding(4) var<storage, read> third_inputs: array<u32>;

fn is_read_back() -> bool {
    return batch.stamp != 0u;
}

fn input_address(list: u32, index: u32) -> u32 {
    return batch.starts[list] + batch.strides[list] * index;
}

fn second_triple(address: u32) -> vec3u {
    return vec3u(second_inputs[address], second_inputs[address + 1u], second_inputs[address + 2u]);
}
