// Values that carry their own error bound. Twin of `src/number`, where the bound is derived.
//
// WGSL promises less than IEEE 754, and the constants answer for each gap:
// - An operation may round either way, so one rounding errs by 2^-23, not 2^-24.
// - Sums and products may be fused and reordered, so each caller counts the roundings of the
//   worst order.
// - Subnormal inputs and results may become zero, an error under 2^-126 each time. Every magnitude
//   is raised by 2^-96, which makes that 1/128 of one of its roundings.
// - Overflow gives any value at all, so callers keep inputs within RANGE.

const ROUNDOFF = 0x1p-23f;
const MAGNITUDE_FLOOR = 0x1p-96f;
const SMALLEST_NORMAL = 0x1p-126f;
const RANGE = 0x1p40f;
// Beyond every `t` that a shader computes. It stands in for infinity, which WGSL does not promise.
const BEYOND = 0x1p120f;

// What has been proved about a statement. Where neither is set, it is unsure.
struct Truth {
    yes: bool,
    no: bool,
}

// The true value lies within `radius` of `value`, with room for the rounding of their sum.
struct Estimate {
    value: f32,
    radius: f32,
}

const UNKNOWN = Estimate(0.0, BEYOND);

struct Bounded {
    value: f32,
    magnitude: f32,
}

struct Bounded3 {
    value: vec3f,
    magnitude: vec3f,
}

// Hides how a value was computed. A compiler with fast math may multiply `(a - o) * k` out, and
// the error would then be relative to `a` and `o`, not to their difference.
fn fenced(value: vec3f) -> vec3f {
    return bitcast<vec3f>(bitcast<vec3u>(value) ^ vec3u(batch.zero));
}

fn fenced_scalar(value: f32) -> f32 {
    return bitcast<f32>(bitcast<u32>(value) ^ batch.zero);
}

fn vector(a: vec3f) -> Bounded3 {
    return Bounded3(a, fenced(abs(a) + MAGNITUDE_FLOOR));
}

fn difference(a: vec3f, b: vec3f) -> Bounded3 {
    return vector(fenced(a - b));
}

fn bounded_dot(a: Bounded3, b: Bounded3) -> Bounded {
    return Bounded(dot(a.value, b.value), dot(a.magnitude, b.magnitude) + MAGNITUDE_FLOOR);
}

fn bounded_cross(a: Bounded3, b: Bounded3) -> Bounded3 {
    return Bounded3(
        fenced(a.value.yzx * b.value.zxy - a.value.zxy * b.value.yzx),
        fenced(a.magnitude.yzx * b.magnitude.zxy + a.magnitude.zxy * b.magnitude.yzx + MAGNITUDE_FLOOR),
    );
}

// The rounding added covers the second-order terms and up to a hundred flushes to zero.
fn error_of(magnitude: f32, roundings: f32) -> f32 {
    return magnitude * ((roundings + 1.0) * ROUNDOFF);
}

fn estimate(number: Bounded, roundings: f32) -> Estimate {
    return Estimate(fenced_scalar(number.value), fenced_scalar(error_of(number.magnitude, roundings)));
}

// As in `src/number/estimate.rs`. The division errs by 2.5 roundings, and a sum with the radius by one.
fn over(above: Estimate, below: Estimate) -> Estimate {
    let size = abs(below.value);
    if size <= 4.0 * below.radius || size <= (abs(above.value) + above.radius) * 0x1p-100f {
        return UNKNOWN;
    }
    let value = fenced_scalar(above.value / below.value);
    let spread = fenced_scalar(above.radius + abs(value) * below.radius + SMALLEST_NORMAL) / fenced_scalar(size - below.radius);
    return Estimate(value, fenced_scalar(1.001 * spread + 4.0 * ROUNDOFF * abs(value) + 4.0 * SMALLEST_NORMAL));
}

fn lowest(number: Estimate) -> f32 {
    return number.value - number.radius;
}

fn highest(number: Estimate) -> f32 {
    return number.value + number.radius;
}

fn sum(a: vec3f) -> f32 {
    return a.x + a.y + a.z;
}

fn largest(a: vec3f) -> f32 {
    return max(a.x, max(a.y, a.z));
}

fn least(a: vec3f) -> f32 {
    return min(a.x, min(a.y, a.z));
}
