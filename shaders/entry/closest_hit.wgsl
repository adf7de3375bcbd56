// The filter pass for the first surface that each ray hits.

const IS_ORDERED = true;

// The nearest certain hit in this part: its primitive, and a bit that is set for the exit from a solid.
var<private> best: u32;
var<private> best_instance: u32;
// Lower bounds on `t`, of the nearest certain hit and of every other hit that is not ruled out. `t_far` is the former's upper bound.
var<private> best_t: f32;
var<private> rival_t: f32;

fn offer_crossing(candidate: Candidate, is_exit: bool, t: Estimate, is_certain: bool) {
    if is_certain {
        rival_t = min(rival_t, best_t);
        best = (candidate.address << 1u) | u32(is_exit);
        best_instance = instance;
        best_t = lowest(t);
        t_far = highest(t);
    } else {
        rival_t = min(rival_t, lowest(t));
    }
}

// A pre-split triangle that is met again is no rival of itself.
fn is_best_triangle(address: u32) -> bool {
    return FIELDS == 9u && best != NOTHING && all(load_primitive_id(address, instance) == load_primitive_id(best >> 1u, best_instance));
}

// Returns whether its magnitudes are precise. They are computed again here, which saves registers during the traversal.
fn store_best_hit() -> bool {
    var line = decode_line(reload_ray_bits());
    if HAS_INSTANCES {
        line = transform_ray(line, best_instance).line;
    }
    let primitive = load_primitive(best >> 1u);
    let passage = intersect_primitive(line, primitive);
    let is_exit = IS_SOLID && (best & 1u) != 0u;
    var t = passage.enter;
    if is_exit {
        t = passage.exit;
    }
    let measured = measure_crossing(line, primitive, t);
    let id = load_primitive_id(best >> 1u, best_instance);
    // A compiler may round this copy of the test differently, so it must be certain too.
    let is_precise = measured.is_precise && passage.passes.yes && measured.t.value > t_near && measured.t.value <= t_far;
    store_hit(ray_index, HitRecord(measured.magnitudes, id, passage.is_front && !is_exit));
    return is_precise;
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let index = begin_filter_pass(id.x);
    if index >= batch.count {
        return;
    }
    let verdict = load_verdict(HIT_WORDS * index);
    if !is_proved(verdict) {
        return;
    }
    start_traversal(index, decode_ray(load_ray_bits(index)));
    best = NOTHING;
    best_t = BEYOND;
    rival_t = BEYOND;
    if verdict != MISS {
        // The hit in an earlier part was precise.
        let earlier_t = bitcast<f32>(answers[HIT_WORDS * index + 1u]);
        best_t = earlier_t - 1.01 * T_SHARE * abs(earlier_t);
        t_far = min(earlier_t + 1.01 * T_SHARE * abs(earlier_t), t_far);
    }
    while is_traversing() {
        let candidate = advance_traversal();
        if candidate.address != NOTHING && !is_best_triangle(candidate.address) {
            if candidate.is_possible.x {
                offer_crossing(candidate, false, candidate.passage.enter, candidate.is_certain.x);
            }
            if IS_SOLID && candidate.is_possible.y && !candidate.is_certain.x {
                offer_crossing(candidate, true, candidate.passage.exit, candidate.is_certain.y);
            }
        }
    }
    let is_certain = link == FINISHED && rival_t > t_far;
    if !is_certain || (best != NOTHING && !store_best_hit()) {
        store_without_hit(index, defer_ray(t_far));
    } else if best == NOTHING && part.index == 0u {
        store_without_hit(index, MISS);
    }
}
