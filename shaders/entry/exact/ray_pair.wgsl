// The exact pass for each ray against its own shape. Twin of `flat_hit` and `span` in `src/pair/mod.rs`.

fn resolve_pair(ray: RayBits) -> vec4u {
    if is_empty_ray(ray) {
        return vec4u(MISS, NO_HIT);
    }
    var enter = ExactCrossing();
    var exit = ExactCrossing();
    for (var program = INTERSECT_LINE; program != NOTHING; program = select_crossing(FRONT_SIDE | BACK_SIDE)) {
        let code = run_program(program);
        if has_exceeded_limit {
            break;
        } else if program == INTERSECT_LINE {
            read_intersection(code);
        } else {
            exit = read_crossing(ray, code);
            if crossing_index == 1u {
                enter = exit;
            }
        }
    }
    if !enter.is_before_end || !exit.is_after_start {
        return vec4u(MISS, NO_HIT);
    } else if !IS_SOLID {
        return vec4u(HIT | select(0u, FRONT, intersection.is_front), enter.magnitudes);
    }
    let is_tangent = RADIUS_FIELD != NO_FIELD && unpack_number(intersection.entry_root.y).count == 0u;
    let verdict = HIT | select(0u, ENTERS, enter.is_after_start) | select(0u, LEAVES, exit.is_before_end && !is_tangent);
    let t_enter = select(get_range_end(ray.range.x), enter.magnitudes.x, enter.is_after_start);
    let t_exit = select(ray.range.y, exit.magnitudes.x, exit.is_before_end);
    return vec4u(verdict, t_enter, from_ordinal(max(to_ordinal(t_enter), to_ordinal(t_exit))), 0u);
}

fn run_task(task_index: u32) {
    let index = get_task_item(task_index);
    set_ray_input(load_ray_bits(index));
    set_shape_input(load_second_shape(index, FIELDS));
    let record = resolve_pair(load_ray_bits(index));
    if is_within_limits() {
        answers[index] = record;
        atomicSub(&work.unresolved_count, 1u);
    } else {
        answers[index].x = UNFINISHED;
    }
}
