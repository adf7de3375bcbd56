// What each box or ball touches. For any, an answer is its status. Otherwise it counts what is not ruled out, and for a
// list the third input is the first slot and the number of slots, which follow the answers.

// Twins of `OverlapOutput`.
const OUTPUTS_ANY = 0u;
const OUTPUTS_LIST = 2u;
const CANDIDATE_WORDS = 2u;
// Makes a comparison hold even if one side is flushed to zero.
const FLUSH_MARGIN = 0x1p-124f;

// Twin of `Region` in `src/cpu/probing/touch.rs`.
struct Region {
    low: vec3f,
    high: vec3f,
    radius: f32,
    slack: f32,
}

var<private> region: Region;
var<private> word: u32;
var<private> slots: vec2u;

fn key(low: vec3f, high: vec3f, holds_shapes: bool) -> f32 {
    if region.radius < 0.0 {
        return select(BEYOND, 0.0, boxes_meet(region.low - FLUSH_MARGIN, region.high + FLUSH_MARGIN, low, high));
    }
    return select(BEYOND, 0.0, to_box(region.low, low, high).x <= region.radius);
}

fn touches(shape: Shape, slack: f32) -> Truth {
    if region.radius >= 0.0 {
        let distance = distance_to(shape, region.low, slack);
        return Truth((distance.y < region.radius), (distance.x > region.radius));
    }
    let margin = slack + FLUSH_MARGIN;
    var ours = Shape(fenced(region.low - margin), fenced(region.high + margin), vec3f());
    // A loop, so that the long test is compiled once.
    for (var is_inner = false; ; is_inner = true) {
        let truth = touch(ours, shape);
        if is_inner || truth.no {
            return Truth(truth.yes && all(ours.first <= ours.second), !is_inner);
        }
        ours = Shape(fenced(region.low + (margin + region.slack)), fenced(region.high - (margin + region.slack)), vec3f());
    }
    return Truth();
}

// A pre-split triangle may be listed more than once.
fn test_candidate(candidate: Candidate) {
    let truth = touches(candidate.shape, candidate.slack);
    if truth.no {
        return;
    }
    let status = select(UNSURE, HIT, truth.yes);
    if batch.parameters.overlap_output == OUTPUTS_ANY {
        word = status;
        link = select(link, FINISHED, truth.yes);
        return;
    }
    let count = word >> STATUS_SHIFT;
    if count < slots.y {
        let at = batch.count + CANDIDATE_WORDS * (slots.x + count);
        let id = load_primitive_id(candidate.address, instance);
        answers[at] = status | (id.y << PRIMITIVE_SHIFT);
        answers[at + 1u] = id.x;
    }
    word = HIT | ((count + 1u) << STATUS_SHIFT);
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let index = begin_dispatch(id.x);
    if index >= batch.count {
        return;
    }
    word = load_verdict(index);
    answers[index] = UNFINISHED;
    let at = input_address(0u, index);
    let low = input_triple(at);
    let high = input_triple(at + 3u);
    let sizes = input_pair(at + 6u);
    if word == UNFINISHED || !is_within_range(low) || !is_within_range(high) || !is_within_range(vec3u(sizes, 0u)) {
        return;
    }
    region = Region(bitcast<vec3f>(low), bitcast<vec3f>(high), bitcast<f32>(sizes.x), bitcast<f32>(sizes.y));
    if batch.parameters.overlap_output == OUTPUTS_LIST {
        slots = input_pair(input_address(2u, index));
    }
    start_traversal(load_filter(index));
    if any(region.low > region.high) || (batch.parameters.overlap_output == OUTPUTS_ANY && word == HIT) {
        link = FINISHED;
    }
    while is_traversing() {
        let candidate = advance_traversal();
        if candidate.address != NOTHING {
            test_candidate(candidate);
        }
    }
    if link == FINISHED && were_loops_complete() {
        answers[index] = word;
    }
}
