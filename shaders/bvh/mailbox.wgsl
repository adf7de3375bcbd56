// The pre-split triangles that a query has counted. They lie in several leaves, and each must count once.
//
// A pipeline defines IS_COUNTING. Without it a second test of a triangle only costs time.

// The mailbox has their addresses, all in `mailbox_instance`. A traversal enters each instance once.
var<private> mailbox_length: u32;
var<private> mailbox_instance: u32;

// Returns whether the primitive is new to this query. A full mailbox aborts a traversal that counts.
fn register_visit(address: u32, instance: u32) -> bool {
    if FIELDS != 9u || (page[address].w & IS_SPLIT) == 0u {
        return true;
    }
    if HAS_INSTANCES && instance != mailbox_instance {
        mailbox_instance = instance;
        mailbox_length = 0u;
    }
    let id = load_primitive_id(address, instance);
    var is_new = true;
    for (var index = 0u; index < mailbox_length && is_new; index++) {
        is_new = any(load_primitive_id(read_mailbox(index), instance) != id);
    }
    if is_new && mailbox_length < MAILBOX_SIZE {
        write_mailbox(mailbox_length, address);
        mailbox_length++;
    } else if is_new && IS_COUNTING {
        link = ABORTED;
    }
    return is_new;
}
