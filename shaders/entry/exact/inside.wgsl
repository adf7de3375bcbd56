// The exact pass for whether each point is in or on an object. A task's state is a count, and that many pairs of an object and
// its winding number, which is not zero.

const MAX_WINDINGS = (TASK_WORDS - 2u) / 2u;

var<private> winding_count: u32;

fn add_winding(first_pair: u32, object: u32, winding: i32) {
    let end = first_pair + 2u * winding_count;
    var pair = first_pair;
    while pair < end && work.words[pair] != object {
        pair += 2u;
    }
    if pair < end {
        work.words[pair + 1u] += bitcast<u32>(winding);
        if work.words[pair + 1u] == 0u {
            work.words[pair] = work.words[end - 2u];
            work.words[pair + 1u] = work.words[end - 1u];
            winding_count--;
        }
    } else if winding_count < MAX_WINDINGS {
        work.words[pair] = object;
        work.words[pair + 1u] = bitcast<u32>(winding);
        winding_count++;
    } else {
        has_exceeded_limit = true;
    }
}

fn decide_containment(address: u32) -> Containment {
    set_primitive_input(address, instance);
    var program = CONTAIN_POINT;
    var code: u32;
    loop {
        code = run_program(program);
        if program == CROSS_COLUMN || KIND != TRIANGLE || code != 0u {
            break;
        }
        limb_count = FIRST_FREE_LIMB;
        // A constant would let a compiler unroll the loop.
        program = CROSS_COLUMN + batch.zero;
    }
    let is_column = program == CROSS_COLUMN;
    return Containment(true, !is_column && code != 0u, select(0, i32(code) - 1, is_column));
}

fn run_task(task_index: u32) {
    let task = begin_task(task_index);
    if task.item == NOTHING {
        return;
    }
    let point_bits = load_point_bits(task.item);
    set_input_triple(QUERY, point_bits.xyz);
    // Only the host knows the true point within a radius.
    has_exceeded_limit = point_bits.w != 0u;
    winding_count = select(min(work.words[task.state], MAX_WINDINGS), 0u, part.index == 0u);
    start_inside_traversal(task.item);
    var is_inside = false;
    // The inner loop brings all invocations to a candidate, so that they run the interpreter together.
    while is_traversing() && !is_inside && !has_exceeded_limit {
        var address = NOTHING;
        var found = Containment(true, false, 0);
        while is_traversing() && found.is_certain && !found.holds_point && found.winding == 0 {
            let candidate = advance_traversal();
            address = candidate.address;
            if address != NOTHING {
                found = test_containment(candidate);
            }
        }
        if !found.is_certain {
            found = decide_containment(address);
        }
        is_inside = found.holds_point;
        if found.winding != 0 {
            add_winding(task.state + 1u, load_owner(address, instance).x, found.winding);
        }
    }
    work.words[task.state] = winding_count;
    let is_decided = is_inside;
    for (var pair = task.state + 1u; pair < task.state + 1u + 2u * winding_count && part.is_last != 0u; pair += 2u) {
        is_inside = is_inside || is_enclosed(work.words[pair], bitcast<i32>(work.words[pair + 1u]));
    }
    if finish_task(task, task.item, is_decided) {
        answers[task.item] = select(MISS, HIT, is_inside);
    }
}
