// The exact pass for every crossing of each ray, in order. A task's state is the count so far.
//
// Behind the tasks, `work.words` has room for a root for each slot. Roots stay where they are first stored, and a slot's extra
// bits say where that is.

const IS_COUNTING = true;
const IS_ORDERED = true;

var<private> hit_count: u32;
// Where the insertion of the latest hit has got to.
var<private> free_slot: u32;

fn get_root_address(root_index: u32) -> u32 {
    return batch.state_start + TASK_WORDS * batch.count + ROOT_WORDS * root_index;
}

fn accept_hit(hit: HitRecord, first_code: u32) -> u32 {
    let slots = load_slots(ray_index);
    if hit_count >= slots.y || step_count >= STEP_LIMIT {
        has_exceeded_limit = true;
        return NOTHING;
    }
    let root_index = slots.x + hit_count;
    if first_code == NOTHING {
        store_first_root(get_root_address(root_index));
        free_slot = root_index;
    }
    for (var code = first_code; free_slot > slots.x; code = NOTHING) {
        let previous = load_listed_hit(free_slot - 1u);
        let previous_extra = load_slot_extra(free_slot - 1u);
        let is_before = is_hit_before(hit, previous, get_root_address(previous_extra >> 8u), code);
        if is_before.no {
            break;
        } else if !is_before.yes {
            return COMPARE_ROOTS;
        }
        store_listed_hit(free_slot, previous, previous_extra);
        free_slot--;
        step_count++;
    }
    store_listed_hit(free_slot, hit, root_index << 8u);
    hit_count++;
    return NOTHING;
}

// Twin of `level_t` in `src/cpu/ordering.rs`.
fn make_t_ascending(first_slot: u32) {
    var highest_t = -i32(INFINITY_BITS);
    for (var slot = first_slot; slot < first_slot + hit_count; slot++) {
        highest_t = max(highest_t, to_ordinal(answers[get_slot_address(slot)]));
        answers[get_slot_address(slot)] = from_ordinal(highest_t);
    }
}

fn run_task(task_index: u32) {
    let task = begin_task(task_index);
    if task.item == NOTHING {
        return;
    }
    hit_count = select(work.words[task.state], 0u, part.index == 0u);
    start_ray_task(task);
    resolve_ray();
    work.words[task.state] = hit_count;
    if part.is_last != 0u {
        make_t_ascending(load_slots(task.item).x);
    }
    if finish_task(task, get_list_address(task.item), false) {
        answers[get_list_address(task.item)] = encode_count(hit_count);
    }
}
