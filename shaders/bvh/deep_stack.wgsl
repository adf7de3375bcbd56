// The exact pass's stack and mailbox, which also take the queries that overflowed the filter pass's.

const STACK_WORDS = FIRST_MAILBOX_WORD - FIRST_STACK_WORD;
const MAILBOX_SIZE = INVOCATION_WORDS - FIRST_MAILBOX_WORD;
const STEP_LIMIT = 16384u;

fn write_stack(index: u32, word: u32) {
    write_memory(FIRST_STACK_WORD + index, word);
}

fn read_stack(index: u32) -> u32 {
    return read_memory(FIRST_STACK_WORD + index);
}

fn write_mailbox(index: u32, address: u32) {
    write_memory(FIRST_MAILBOX_WORD + index, address);
}

fn read_mailbox(index: u32) -> u32 {
    return read_memory(FIRST_MAILBOX_WORD + index);
}
