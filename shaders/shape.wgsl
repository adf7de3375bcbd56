// Twins of `src/shape`, and tests on the bits of a float.

// A shape's fields in order, three at a time.
struct Shape {
    first: vec3f,
    second: vec3f,
    third: vec3f,
}

// The same before they are known to be ordinary numbers. A conversion to float may flush a subnormal to zero.
struct ShapeBits {
    first: vec3u,
    second: vec3u,
    third: vec3u,
}

const SIGN_BIT = 0x80000000u;
const INFINITY_BITS = 0x7f800000u;
const MAX_FLOAT_BITS = 0x7f7fffffu;

fn shape_from_bits(bits: ShapeBits) -> Shape {
    return Shape(bitcast<vec3f>(bits.first), bitcast<vec3f>(bits.second), bitcast<vec3f>(bits.third));
}

// This is false for NaN too.
fn is_within_range(bits: vec3u) -> bool {
    return all((bits & vec3u(~SIGN_BIT)) <= vec3u(bitcast<u32>(RANGE)));
}

fn is_finite(bits: vec3u) -> bool {
    return all((bits & vec3u(~SIGN_BIT)) < vec3u(INFINITY_BITS));
}

// An integer that is ordered as the float is, with -0 equal to 0. Adjacent floats differ by 1.
fn to_ordinal(bits: u32) -> i32 {
    let magnitude = i32(bits & ~SIGN_BIT);
    return select(magnitude, -magnitude, bits >= SIGN_BIT);
}

fn from_ordinal(ordinal: i32) -> u32 {
    return u32(abs(ordinal)) | select(0u, SIGN_BIT, ordinal < 0);
}
