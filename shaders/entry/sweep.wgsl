// A time before which each box touches nothing: the least of all primitives' lower bounds. An input is the box and its
// motion. The result is a `Least`, and the host measures that primitive itself.

const LEAST_WORDS = 3u;

var<private> mover: Mover;

fn load_mover(index: u32) -> bool {
    let at = input_address(0u, index);
    let low = input_triple(at);
    let high = input_triple(at + 3u);
    let motion = input_triple(at + 6u);
    if !is_within_range(low) || !is_within_range(high) || !is_within_range(motion) {
        return false;
    }
    mover = mover_of(bitcast<vec3f>(low), bitcast<vec3f>(high), bitcast<vec3f>(motion));
    reach = 1.0;
    return true;
}

fn opening(window: vec2f) -> f32 {
    return select(BEYOND, window.x, window.x <= window.y);
}

fn key(low: vec3f, high: vec3f, holds_shapes: bool) -> f32 {
    return opening(box_window(mover, low, high));
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let index = begin_dispatch(id.x);
    if index >= batch.count {
        return;
    }
    let address = LEAST_WORDS * index;
    var verdict = load_verdict(address);
    answers[address] = UNFINISHED;
    if !is_proved(verdict) || !load_mover(index) {
        return;
    }
    if verdict != MISS {
        reach = bitcast<f32>(answers[address + 2u]);
    }
    start_traversal(load_filter(index));
    while is_traversing() {
        let candidate = advance_traversal();
        if candidate.address == NOTHING {
            continue;
        }
        let bound = opening(window_of(mover, candidate.shape, candidate.slack));
        if bound < reach || (bound == reach && verdict == MISS) {
            let best = load_primitive_id(candidate.address, instance);
            verdict = HIT | (best.y << PRIMITIVE_SHIFT);
            answers[address + 1u] = best.x;
            reach = bound;
            link = select(link, FINISHED, bound == 0.0);
        }
    }
    if link == FINISHED && were_loops_complete() {
        answers[address] = verdict;
        answers[address + 2u] = bitcast<u32>(reach);
    }
}
