// The filter pass's stack for points and boxes, which is too deep for workgroup memory.

const STACK_WORDS = 96u;
// Keeps a dispatch short.
const STEP_LIMIT = 4096u;

var<private> stack: array<u32, STACK_WORDS>;

fn write_stack(index: u32, word: u32) {
    stack[index] = word;
}

fn read_stack(index: u32) -> u32 {
    return stack[index];
}
