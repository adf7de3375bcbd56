// The filter pass for whether each point is in or on an object. A result is its verdict alone.

// A point's state between parts, which is `windings`.
const WINDINGS_WORDS = 4u;
const WINDING_BITS = 7u;

// Each is an object, above a winding number from -3 to 3. One that is zero is free.
var<private> windings: vec4u;

// Returns whether there was room.
fn add_winding(object: u32, winding: i32) -> bool {
    let is_free = (windings & vec4u(WINDING_BITS)) == vec4u();
    var is_chosen = ((windings >> vec4u(3u)) == vec4u(object)) & !is_free;
    if !any(is_chosen) {
        is_chosen = is_free & !vec4(false, is_free.x, any(is_free.xy), any(is_free.xyz));
    }
    let sums = (windings + bitcast<u32>(winding)) & vec4u(WINDING_BITS);
    windings = select(windings, sums | vec4u(object << 3u), is_chosen);
    return any(is_chosen & (sums != vec4u(4u)));
}

fn is_in_a_mesh() -> bool {
    var is_inside = false;
    for (var slot = 0u; slot < WINDINGS_WORDS; slot++) {
        is_inside = is_inside || is_enclosed(windings[slot] >> 3u, bitcast<i32>(windings[slot] << 29u) >> 29u);
    }
    return is_inside;
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let index = begin_dispatch(id.x);
    if index >= batch.count || load_verdict(index) != MISS {
        return;
    }
    let state = batch.state_start + WINDINGS_WORDS * index;
    if part.index != 0u {
        windings = vec4u(work.words[state], work.words[state + 1u], work.words[state + 2u], work.words[state + 3u]);
    }
    start_inside_traversal(index);
    var is_inside = false;
    while is_traversing() {
        let candidate = advance_traversal();
        if candidate.address == NOTHING {
            continue;
        }
        let found = test_containment(candidate);
        if !found.is_certain || (found.winding != 0 && !add_winding(load_owner(candidate.address, instance).x, found.winding)) {
            link = ABORTED;
        } else if found.holds_point {
            is_inside = true;
            link = FINISHED;
        }
    }
    if part.is_last == 0u {
        work.words[state] = windings.x;
        work.words[state + 1u] = windings.y;
        work.words[state + 2u] = windings.z;
        work.words[state + 3u] = windings.w;
    } else {
        is_inside = is_inside || is_in_a_mesh();
    }
    if link == FINISHED && were_loops_complete() {
        answers[index] = select(MISS, HIT, is_inside);
    } else {
        answers[index] = defer_point(index, 0.0);
    }
}
