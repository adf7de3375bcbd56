// What the exact pass of every ray query shares.
//
// A pipeline defines ACCEPTS_CERTAIN, and `accept_hit(hit, code)`, which is called with the hit's root in FIRST_ROOT and a `code`
// of NOTHING. It returns NOTHING, or a program whose code it is then called with again. With ACCEPTS_CERTAIN, the crossings
// that the filter proves go to `accept_certain_hits(count)` instead.

fn start_ray_task(task: Task) {
    let ray = load_ray_bits(task.item);
    mailbox_length = 0u;
    set_ray_input(ray);
    start_traversal(task.item, decode_ray(ray));
    t_far = min(t_far, task.bound);
    if is_empty_ray(ray) {
        link = FINISHED;
    }
}

// The address of the next primitive that the filter cannot decide, or NOTHING.
fn find_uncertain_primitive() -> u32 {
    var address = NOTHING;
    while is_traversing() && address == NOTHING {
        let candidate = advance_traversal();
        if candidate.address == NOTHING || !register_visit(candidate.address, instance) {
            continue;
        }
        if ACCEPTS_CERTAIN && all(candidate.is_certain == candidate.is_possible) {
            accept_certain_hits(u32(candidate.is_certain.x) + u32(candidate.is_certain.y));
        } else {
            address = candidate.address;
        }
    }
    return address;
}

// Each iteration brings every invocation to a program, so that they run the interpreter together.
fn resolve_ray() {
    var program = NOTHING;
    var address = NOTHING;
    var hit = HitRecord();
    loop {
        if program == NOTHING {
            address = find_uncertain_primitive();
            if address == NOTHING {
                break;
            }
            set_primitive_input(address, instance);
            program = INTERSECT_LINE;
        }
        var code = run_program(program);
        if has_exceeded_limit {
            break;
        }
        var has_hit = program != INTERSECT_LINE;
        if !has_hit {
            read_intersection(code);
        } else if program == CLIP_ROOT {
            let crossing = read_crossing(load_ray_bits(ray_index), code);
            hit = HitRecord(crossing.magnitudes, load_primitive_id(address, instance), crossing.is_front);
            has_hit = crossing.is_after_start && crossing.is_before_end;
            code = NOTHING;
        }
        program = NOTHING;
        if has_hit {
            program = accept_hit(hit, code);
        }
        if program == NOTHING {
            program = select_crossing(load_filter(ray_index).sides);
        }
    }
}
