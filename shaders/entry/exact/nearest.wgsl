// The exact pass for the nearest point on a surface. A task's state is the best record so far.

// Its verdict is MISS until there is one.
var<private> best: NearestRecord;

// Nothing is nearer than zero.
fn lower_reach() {
    reach = min(reach, limit_distance(best.magnitudes.x) * WORTHWHILE);
    link = select(link, FINISHED, best.magnitudes.x == 0u);
}

fn measure_primitive(address: u32, max_distance_bits: u32) {
    set_primitive_input(address, instance);
    var magnitudes = vec4u();
    var program = MEASURE_DISTANCE;
    loop {
        let code = run_program(program);
        if has_exceeded_limit || (program == CHECK_DISTANCE && code == 0u) {
            return;
        } else if program == CHECK_DISTANCE {
            break;
        }
        // Floats that are not negative are ordered as their bits are.
        let distance_bits = round_register(OUTPUTS + 3u, 0);
        if distance_bits >= best.magnitudes.x || distance_bits > max_distance_bits + 4u {
            return;
        }
        // A plane may be further away than an offset can reach.
        has_exceeded_limit = distance_bits == MAX_FLOAT_BITS;
        let offset = vec3u(round_register(OUTPUTS, 0), round_register(OUTPUTS + 1u, 0), round_register(OUTPUTS + 2u, 0));
        magnitudes = vec4u(min(distance_bits, max_distance_bits), offset);
        // The distance errs by under one ulp, which is two of the smaller ones below a power of two.
        if distance_bits + 4u < max_distance_bits {
            break;
        }
        limb_count = FIRST_FREE_LIMB;
        // A constant would let a compiler unroll the loop.
        program = CHECK_DISTANCE + batch.zero;
    }
    best = create_record(address, magnitudes);
    lower_reach();
}

fn run_task(task_index: u32) {
    let task = begin_task(task_index);
    if task.item == NOTHING {
        return;
    }
    let point_bits = load_point_bits(task.item);
    set_input_triple(QUERY, point_bits.xyz);
    set_input(QUERY + 3u, point_bits.w);
    reach = min(limit_distance(point_bits.w), task.bound) + LENGTH_FLOOR;
    start_point_traversal(point_bits.xyz, load_filter(task.item));
    best = NearestRecord(MISS, vec4u(INFINITY_BITS), NOTHING);
    if part.index != 0u && work.words[task.state] != MISS {
        let offset = vec3u(work.words[task.state + 2u], work.words[task.state + 3u], work.words[task.state + 4u]);
        best = NearestRecord(work.words[task.state], vec4u(work.words[task.state + 1u], offset), work.words[task.state + 5u]);
        lower_reach();
    }
    // The inner loop brings all invocations to a candidate, so that they run the interpreter together.
    while is_traversing() && !has_exceeded_limit {
        var address = NOTHING;
        while is_traversing() && address == NOTHING {
            let candidate = advance_traversal();
            if candidate.address != NOTHING && to_surface(candidate.shape, point, candidate.slack).bounds.x <= reach {
                address = candidate.address;
            }
        }
        if address != NOTHING {
            measure_primitive(address, point_bits.w);
        }
    }
    if !finish_task(task, NEAREST_WORDS * task.item, false) {
        work.words[task.state] = best.verdict;
        work.words[task.state + 1u] = best.magnitudes.x;
        work.words[task.state + 2u] = best.magnitudes.y;
        work.words[task.state + 3u] = best.magnitudes.z;
        work.words[task.state + 4u] = best.magnitudes.w;
        work.words[task.state + 5u] = best.object;
    } else if best.verdict == MISS {
        store_without_nearest(task.item, MISS);
    } else {
        store_nearest(task.item, best);
    }
}
