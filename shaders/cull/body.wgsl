// An object, and its distances from a frustum's planes. Twin of `src/cpu/culling/body.rs`, where the bound
// is derived. The pipeline defines FIELDS and IS_PLACED.
//
// Here the terms of the height and the reach may be summed in any order, and a root errs by 4.5 roundings.
// A term of the height passes through 2 in the centre, 4 in the matrix, 1 in the normal, 1 in the product
// and 6 sums; one of the reach through 2 in the axes, 4 in the normal, 6 in the root and 4 sums. That is at
// most 16. The offset has 7, scaling a cut 5, and 2 cover the second order.

const IS_ROUND = FIELDS == 4u;
const BODY_ROUNDINGS = 30.0;
// The root of a sum of squares that were flushed to zero.
const ERROR_FLOOR = 0x1p-60f;
const MAX_SIZE = 0x1p60f;
const MAX_VIEWS = 32u;

// Twin of `src/frustum/view.rs`.
struct View {
    planes: array<vec4f, 6>,
    is_tight: u32,
}

@group(0) @binding(5) var<uniform> views: array<View, MAX_VIEWS>;

struct Body {
    centre: vec3f,
    half: vec3f,
    axes: mat3x3f,
    error: f32,
    is_ordinary: bool,
    is_empty: bool,
}

// Compares as the number does, even if that is subnormal.
fn ordered(bits: vec3u) -> vec3i {
    let sizes = bitcast<vec3i>(bits & vec3u(~SIGN_BIT));
    return select(sizes, -sizes, bits >= vec3u(SIGN_BIT));
}

fn load_body(index: u32) -> Body {
    let at = input_address(0u, index);
    let first = input_triple(at);
    var second = vec3u();
    if IS_ROUND {
        second = vec3u(inputs[at + 3u]);
    } else if FIELDS == 6u {
        second = input_triple(at + 3u);
    }
    if !is_within_range(first) || !is_within_range(second) || (IS_ROUND && second.x > SIGN_BIT) {
        return Body();
    }
    var body = Body(bitcast<vec3f>(first), bitcast<vec3f>(second), mat3x3f(), 0.0, true, false);
    if FIELDS == 6u {
        body.half = fenced((body.half - body.centre) * 0.5);
        body.centre = fenced(body.centre + body.half);
        body.is_empty = any(ordered(first) > ordered(second));
    }
    let spans = abs(body.centre) + abs(body.half) + MAGNITUDE_FLOOR;
    var size = sum(spans);
    if IS_PLACED {
        let column = input_address(1u, index);
        let x = second_triple(column);
        let y = second_triple(column + 4u);
        let z = second_triple(column + 8u);
        let w = second_triple(column + 12u);
        if !is_within_range(x) || !is_within_range(y) || !is_within_range(z) || !is_within_range(w) || is_projective(column) {
            return Body();
        }
        let linear = mat3x3f(bitcast<vec3f>(x), bitcast<vec3f>(y), bitcast<vec3f>(z));
        size = dot(vec3f(sum(abs(linear[0])), sum(abs(linear[1])), sum(abs(linear[2]))), spans) + sum(abs(bitcast<vec3f>(w)));
        if size >= MAX_SIZE {
            return Body();
        }
        body.centre = fenced(linear * body.centre + bitcast<vec3f>(w));
        body.axes = mat3x3f(fenced(linear[0] * body.half.x), fenced(linear[1] * body.half.y), fenced(linear[2] * body.half.z));
    }
    // A flushed entry of the matrix costs under 2^-85, as coordinates are within RANGE.
    body.error = size * (BODY_ROUNDINGS * ROUNDOFF) + ERROR_FLOOR;
    return body;
}

// The host reports that. In the host's own buffers the last row is not read.
fn is_projective(at: u32) -> bool {
    return is_read_back()
        && (((second_inputs[at + 3u] | second_inputs[at + 7u] | second_inputs[at + 11u]) & ~SIGN_BIT) != 0u
            || second_inputs[at + 15u] != bitcast<u32>(1.0f));
}

fn pulled_back(body: Body, plane: vec4f) -> vec3f {
    if IS_PLACED {
        return fenced(plane.xyz * body.axes);
    }
    return plane.xyz * body.half;
}

// The heights of its centre, of its furthest point and of its nearest.
fn heights(body: Body, plane: vec4f) -> vec3f {
    let height = dot(plane.xyz, body.centre) + plane.w;
    let normal = pulled_back(body, plane);
    var reach = body.half.x;
    if FIELDS == 6u {
        reach = sum(abs(normal));
    } else if IS_ROUND && IS_PLACED {
        reach = sqrt(dot(normal, normal) + SMALLEST_NORMAL);
    }
    return vec3f(height, height + reach, height - reach);
}

// The least `heights` over a frustum's planes.
fn least_heights(body: Body, view: u32) -> vec3f {
    let sides = min(heights(body, views[view].planes[0]), heights(body, views[view].planes[1]));
    let lids = min(heights(body, views[view].planes[2]), heights(body, views[view].planes[3]));
    let ends = min(heights(body, views[view].planes[4]), heights(body, views[view].planes[5]));
    return min(sides, min(lids, ends));
}

fn is_kept(body: Body, view: u32) -> Truth {
    if !body.is_ordinary || body.is_empty {
        return Truth(false, body.is_empty);
    }
    let lows = least_heights(body, view);
    let passes = Truth(lows.y > body.error, lows.y < -body.error);
    if FIELDS == 3u || views[view].is_tight == 0u || passes.no || lows.x > body.error {
        return passes;
    }
    var cuts: array<Cut, 6>;
    var count = 0u;
    for (var index = 0u; index < 6u; index++) {
        let plane = views[view].planes[index];
        let height = heights(body, plane);
        if height.z <= body.error {
            let normal = pulled_back(body, plane);
            let scale = fenced_scalar(1.0 / (sum(abs(normal)) + body.error));
            let scaled = fenced(normal * scale);
            let offset = fenced_scalar(fenced_scalar(height.x) * scale);
            cuts[count] = Cut(
                vector(select(scaled, vec3f(), abs(scaled) < vec3f(ERROR_FLOOR))),
                Bounded(offset, abs(offset) + body.error * scale / ROUNDOFF),
            );
            count++;
        }
    }
    let parted = is_parted(&cuts, count);
    return Truth(passes.yes && parted.no, parted.yes);
}
