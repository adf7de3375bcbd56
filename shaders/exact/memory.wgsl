// An invocation's memory in the exact pass. It is in the work buffer, since WGSL zeroes a private array, which for one of this
// size takes a driver seconds to compile. Twin of `src/gpu/shaders/exact.rs`.
//
// The host defines REGISTER_COUNT, LIMB_CAPACITY and `load_uniforms`. A fixed number of invocations take the queue's entries in
// turn, and a pipeline defines `run_task(index)` for the entry with that index in the round.

const FIRST_LIMB_WORD = REGISTER_COUNT;
const FIRST_STACK_WORD = FIRST_LIMB_WORD + LIMB_CAPACITY;
const FIRST_MAILBOX_WORD = FIRST_STACK_WORD + 192u;
const INVOCATION_WORDS = FIRST_MAILBOX_WORD + 128u;

var<private> memory_start: u32;

// A workgroup's words are interleaved, so that its invocations share cache lines.
fn read_memory(word: u32) -> u32 {
    return work.words[memory_start + word * WORKGROUP_SIZE];
}

fn write_memory(word: u32, value: u32) {
    work.words[memory_start + word * WORKGROUP_SIZE] = value;
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    load_uniforms(id.y);
    let lane = id.x % WORKGROUP_SIZE;
    memory_start = batch.memory_start + (id.x - lane) * INVOCATION_WORDS + lane;
    let task_count = min(work.task_count - batch.first_item, batch.round_size);
    for (var index = id.x; index < task_count; index += batch.invocation_count) {
        has_exceeded_limit = false;
        instruction_count = 0u;
        set_constants();
        run_task(index);
    }
}

fn get_task_item(index: u32) -> u32 {
    return work.words[2u * (batch.first_item + index)];
}
