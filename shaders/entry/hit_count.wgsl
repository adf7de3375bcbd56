// The filter pass for how many crossings each ray has. With LISTS_HITS, they are also sorted into the ray's slots.

const IS_COUNTING = true;
const IS_ORDERED = LISTS_HITS;

var<private> hit_count: u32;

// An insertion sort, which the traversal's order keeps short. Returns whether the hit is precise and its position certain.
fn insert_hit(address: u32, crossing: Estimate, is_front: bool) -> bool {
    let slots = load_slots(ray_index);
    let measured = measure_crossing(local_line, load_primitive(address), crossing);
    let t = measured.t;
    if !measured.is_precise || hit_count >= slots.y {
        return false;
    }
    var slot = slots.x + hit_count;
    for (; slot > slots.x; slot--) {
        let previous = load_listed_hit(slot - 1u);
        let previous_t = Estimate(bitcast<f32>(previous.magnitudes.x), bitcast<f32>(load_slot_extra(slot - 1u)));
        if highest(previous_t) < lowest(t) {
            break;
        } else if lowest(previous_t) <= highest(t) || step_count >= STEP_LIMIT {
            return false;
        }
        store_listed_hit(slot, previous, bitcast<u32>(previous_t.radius));
        step_count++;
    }
    let hit = HitRecord(measured.magnitudes, load_primitive_id(address, instance), is_front);
    store_listed_hit(slot, hit, (bitcast<u32>(t.radius) + 0xffu) & ~0xffu);
    return true;
}

fn count_crossing(address: u32, t: Estimate, is_front: bool, is_certain: bool) {
    if !is_certain || (LISTS_HITS && !insert_hit(address, t, is_front)) {
        link = ABORTED;
    }
    hit_count++;
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let index = begin_filter_pass(id.x);
    if index >= batch.count || !is_proved(load_verdict(get_list_address(index))) {
        return;
    }
    hit_count = load_verdict(get_list_address(index)) >> STATUS_SHIFT;
    start_traversal(index, decode_ray(load_ray_bits(index)));
    while is_traversing() {
        let candidate = advance_traversal();
        if candidate.address != NOTHING && register_visit(candidate.address, instance) {
            if candidate.is_possible.x {
                count_crossing(candidate.address, candidate.passage.enter, candidate.passage.is_front, candidate.is_certain.x);
            }
            if IS_SOLID && candidate.is_possible.y && link != ABORTED {
                count_crossing(candidate.address, candidate.passage.exit, false, candidate.is_certain.y);
            }
        }
    }
    var verdict = encode_count(hit_count);
    if link != FINISHED || !were_loops_complete() {
        verdict = defer_ray(t_far);
    }
    answers[get_list_address(index)] = verdict;
    if LISTS_HITS && verdict == UNSURE && batch.strides.w != 0u {
        let placeholder = HitRecord(vec3u(get_start_bits(reload_ray_bits()), 0u, 0u), vec2u(batch.parameters.placeholder_object, 0u), false);
        store_listed_hit(load_slots(index).x, placeholder, 0u);
    }
}
