// The uniform of every pipeline except those for culling. Twin of `Batch` in `src/gpu/layout.rs`.
//
// Each family of pipelines defines its own `Parameters`.

struct Batch {
    count: u32,
    // Always 0, which the compiler cannot know.
    zero: u32,
    // The first item of this dispatch or, in the exact pass, the first entry of the queue.
    first_item: u32,
    // The first word of `work.words` after the queue.
    state_start: u32,
    // For the exact pass: the entries of a round, the invocations that share them, and where their memory starts.
    round_size: u32,
    invocation_count: u32,
    memory_start: u32,
    // Odd, and different for each chunk of a stream.
    stamp: u32,
    // For each list of inputs, the index of its first element in `inputs`, and the elements from one item to the next. A
    // list with one item for all has a stride of 0.
    starts: vec4u,
    // The last stride is the slots that each ray has for a list of hits, or 0 if the third list names them.
    strides: vec4u,
    // The filter of items that have none of their own.
    shared_filter: vec4u,
    parameters: Parameters,
}

const WORKGROUP_SIZE = 64u;

@group(0) @binding(0) var<uniform> batch: Batch;

fn input_address(list: u32, index: u32) -> u32 {
    return batch.starts[list] + batch.strides[list] * index;
}
