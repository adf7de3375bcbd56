// The filter pass's stack, in workgroup memory. A private array would take registers, or scratch memory that is zeroed for
// every ray. The few rays that overflow it go to the exact pass.

const STACK_WORDS = 16u + 8u * u32(HAS_INSTANCES);
// Keeps a dispatch short.
const STEP_LIMIT = 4096u;

// Level by level, so that neighbouring invocations use different banks.
var<workgroup> stack: array<u32, STACK_WORDS * WORKGROUP_SIZE>;

fn write_stack(level: u32, link: u32) {
    stack[level * WORKGROUP_SIZE + lane_index] = link;
}

fn read_stack(level: u32) -> u32 {
    return stack[level * WORKGROUP_SIZE + lane_index];
}
