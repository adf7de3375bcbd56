// The filter pass's mailbox, in workgroup memory.

const MAILBOX_SIZE = 16u;

var<workgroup> mailbox: array<u32, MAILBOX_SIZE * WORKGROUP_SIZE>;

fn write_mailbox(index: u32, address: u32) {
    mailbox[index * WORKGROUP_SIZE + lane_index] = address;
}

fn read_mailbox(index: u32) -> u32 {
    return mailbox[index * WORKGROUP_SIZE + lane_index];
}
