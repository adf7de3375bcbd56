// The exact pass for each triangle against its own box.

fn run_task(task_index: u32) {
    let index = get_task_item(task_index);
    let aabb = load_second_shape(index, 6u);
    set_input_triple(QUERY, aabb.first);
    set_input_triple(QUERY + 3u, aabb.second);
    set_shape_input(load_triangle(index));
    var verdict = MISS | run_program(OVERLAP_BOX);
    if is_within_limits() {
        atomicSub(&work.unresolved_count, 1u);
    } else {
        verdict = UNFINISHED;
    }
    answers[index] = verdict;
}
