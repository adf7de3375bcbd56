// What the filter pass of every ray query shares.

const TILE_SIDE = 8u;

// The index of an invocation's ray. In an image a workgroup takes a square tile, whose rays visit fewer distinct nodes
// than those of a row.
fn begin_filter_pass(invocation: u32) -> u32 {
    let index = begin_dispatch(invocation);
    if index >= batch.parameters.tiled_count {
        return index;
    }
    let tile = index / WORKGROUP_SIZE;
    let row = tile / batch.parameters.tile_columns * TILE_SIDE + lane_index / TILE_SIDE;
    return (row * batch.parameters.tile_columns + tile % batch.parameters.tile_columns) * TILE_SIDE + lane_index % TILE_SIDE;
}

// The verdict of the parts so far, which is at `address`.
fn load_verdict(address: u32) -> u32 {
    if part.index == 0u {
        return MISS;
    }
    return answers[address];
}

// Queues the ray for the exact pass if it needs that, and returns its verdict until then.
fn defer_ray(t_bound: f32) -> u32 {
    if !is_valid_ray(reload_ray_bits()) {
        return INVALID;
    } else if batch.parameters.placeholder_object == NOTHING {
        return MISS;
    }
    enqueue_item(ray_index, t_bound);
    return UNSURE;
}
