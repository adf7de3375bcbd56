// What both passes of the nearest point share. A point's radius is its maximum distance.

// What is no nearer than this fraction of the best distance so far is skipped. That takes a fifth of the error bound.
const WORTHWHILE = 1.0 - 2e-5;

fn create_record(address: u32, magnitudes: vec4u) -> NearestRecord {
    let id = load_primitive_id(address, instance);
    return NearestRecord(HIT | (id.y << PRIMITIVE_SHIFT), magnitudes, id.x);
}

// A plane is the furthest that anything in range can be, which is under 2^82.
fn limit_distance(bits: u32) -> f32 {
    return bitcast<f32>(min(bits, bitcast<u32>(0x1p100f)));
}

fn key(low: vec3f, high: vec3f, holds_shapes: bool) -> f32 {
    return to_box(point, low, high).x;
}
