// One queued item on its way through the exact pass, which has a dispatch for each part of the scene.
//
// The host defines TASK_WORDS. A task's first word is the index of the part that it is ready for, and the pipeline keeps its own
// state behind that.

struct Task {
    // NOTHING if an earlier part has ended the task.
    item: u32,
    // The filter pass's bound on `t` or on the distance.
    bound: f32,
    // The address in `work.words` of the pipeline's state.
    state: u32,
}

fn begin_task(index: u32) -> Task {
    let address = batch.state_start + TASK_WORDS * index;
    if part.index != 0u && work.words[address] != part.index {
        return Task(NOTHING, 0.0, 0u);
    }
    work.words[address] = NOTHING;
    return Task(get_task_item(index), bitcast<f32>(work.words[2u * (batch.first_item + index) + 1u]), address + 1u);
}

// Returns whether the caller is to store the item's result. Otherwise the task goes on to the next part, or the verdict at
// `verdict_address` becomes UNFINISHED. With `is_decided`, the rest of the scene does not matter.
fn finish_task(task: Task, verdict_address: u32, is_decided: bool) -> bool {
    if (link != FINISHED && !is_decided) || !is_within_limits() {
        answers[verdict_address] = UNFINISHED;
        return false;
    } else if part.is_last == 0u && !is_decided {
        work.words[task.state - 1u] = part.index + 1u;
        return false;
    }
    atomicSub(&work.unresolved_count, 1u);
    return true;
}

// Twin of `PlacedTriangle`, if the part has instances.
fn set_primitive_input(address: u32, instance_address: u32) {
    set_shape_input(load_primitive(address).fields);
    if HAS_INSTANCES {
        let rows = load_instance_transform(instance_address);
        set_input_triple(SHAPE + 9u, rows[0].xyz);
        set_input_triple(SHAPE + 12u, rows[1].xyz);
        set_input_triple(SHAPE + 15u, rows[2].xyz);
        set_input_triple(SHAPE + 18u, vec3u(rows[0].w, rows[1].w, rows[2].w));
        set_input(SHAPE + 21u, bitcast<u32>(select(1.0f, -1.0f, load_instance(instance_address).is_mirrored)));
    }
}
