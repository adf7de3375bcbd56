// What is proved about a line and a shape. Twin of `src/kernel/passage.rs`.
//
// The kernel of each shape that rays can hit defines:
// - FIELDS, IS_SOLID, and where a shape has them NORMAL_FIELD and RADIUS_FIELD, else NO_FIELD;
// - `passage_of(line, shape)`, and for a primitive of a scene `passage_with_normal` and `refine_crossing`;
// - `coordinates(line, shape, t)`, for a proved crossing.

const NO_FIELD = 9u;
// The bits of a filter's `sides`.
const FRONT_SIDE = 1u;
const BACK_SIDE = 2u;
// What a reported `t` may err by, as a share of itself.
const T_SHARE = 9.5e-5;

struct Passage {
    passes: Truth,
    // If it does, where it enters and leaves. For a flat shape these are the same.
    enter: Estimate,
    exit: Estimate,
    // Whether the first crossing is at the front, if `passes` is proved.
    is_front: bool,
}

struct Coordinates {
    u_v: vec2f,
    // Whether they and `t` are as precise as promised.
    is_precise: bool,
}

const MISSES = Passage(Truth(false, true), UNKNOWN, UNKNOWN, false);
const UNTOLD = Passage(Truth(false, false), UNKNOWN, UNKNOWN, false);

fn is_precise(t: Estimate) -> bool {
    return t.radius <= T_SHARE * abs(t.value);
}

// Twin of the function in `src/scene/hit.rs`. If the sum exceeds 1 the larger weight is at least ½, and 1 minus it is exact.
fn round_into_triangle(u: f32, v: f32) -> vec2f {
    let weights = min(abs(vec2f(u, v)), vec2f(1.0));
    let capped = min(weights, vec2f(fenced_scalar(1.0 - max(weights.x, weights.y))));
    return select(capped, weights, vec2(weights.x > weights.y, weights.x <= weights.y));
}

fn no_coordinates(t: Estimate) -> Coordinates {
    return Coordinates(vec2f(), is_precise(t));
}
