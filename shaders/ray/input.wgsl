// Reads rays, 16 bytes at a time. Twin of `src/shape/path.rs`.

// Twin of `RayParameters` in `src/gpu/layout.rs`.
struct Parameters {
    // Whether a ray's direction is stored as the point that it reaches at t = 1.
    is_segment: u32,
    // The first `tiled_count` rays are rows of an image with this many tiles in each.
    tile_columns: u32,
    tiled_count: u32,
    // The object that an unresolved ray reports. It is NOTHING if the scene has no primitive.
    placeholder_object: u32,
}

// A ray's line in the space of the shapes that it is tested against. The direction has one rounding.
struct Line {
    origin: vec3f,
    direction: Bounded3,
    // In an instance the origin and the direction are off by up to nine roundings of these.
    origin_slack: vec3f,
    direction_slack: vec3f,
    // Bounds from above and below on how lengths grow on the way to world space.
    stretch: f32,
    shrink: f32,
    // The largest component of the direction there.
    world_speed: f32,
}

struct RayBits {
    origin: vec3u,
    head: vec3u,
    range: vec2u,
}

struct Ray {
    line: Line,
    t_min: f32,
    t_max: f32,
    // Whether it is valid, and within the range that the error bounds hold in.
    is_ordinary: bool,
}

// 2^110: past any hit that the filter can prove, and short of BEYOND.
const T_LIMIT_BITS = 0x76800000u;

@group(0) @binding(1) var<storage, read> inputs: array<vec4u>;

fn input_quad(address: u32) -> vec4u {
    return inputs[address];
}

fn load_ray_bits(index: u32) -> RayBits {
    let first = inputs[input_address(0u, index)];
    let second = inputs[input_address(0u, index) + 1u];
    return RayBits(first.xyz, vec3u(first.w, second.xy), second.zw);
}

// The direction is `head - tail`.
fn get_tail(ray: RayBits) -> vec3u {
    return select(vec3u(), ray.origin, batch.parameters.is_segment != 0u);
}

fn is_valid_ray(ray: RayBits) -> bool {
    return is_finite(ray.origin) && is_finite(ray.head) && all((ray.range & vec2u(~SIGN_BIT)) <= vec2u(INFINITY_BITS))
        && (batch.parameters.is_segment != 0u || any((ray.head & vec3u(~SIGN_BIT)) != vec3u()));
}

// Whether a valid ray has no direction, or its range holds no real number.
fn is_empty_ray(ray: RayBits) -> bool {
    let tail = get_tail(ray);
    return max(to_ordinal(ray.range.x), -i32(MAX_FLOAT_BITS)) > min(to_ordinal(ray.range.y), i32(MAX_FLOAT_BITS))
        || all((ray.head == tail) | (((ray.head | tail) & vec3u(~SIGN_BIT)) == vec3u()));
}

// Where an unresolved ray reads as hitting: the finite number nearest to `t_min`.
fn get_start_bits(ray: RayBits) -> u32 {
    return from_ordinal(clamp(to_ordinal(ray.range.x), -i32(MAX_FLOAT_BITS), i32(MAX_FLOAT_BITS)));
}

fn limit_t(bits: u32) -> f32 {
    return bitcast<f32>(min(bits & ~SIGN_BIT, T_LIMIT_BITS) | (bits & SIGN_BIT));
}

// The line of a ray that is known to be ordinary.
fn decode_line(bits: RayBits) -> Line {
    let direction = difference(bitcast<vec3f>(bits.head), bitcast<vec3f>(get_tail(bits)));
    return Line(bitcast<vec3f>(bits.origin), direction, vec3f(), vec3f(), 1.0, 1.0, largest(abs(direction.value)));
}

fn decode_ray(bits: RayBits) -> Ray {
    if !is_within_range(bits.origin) || !is_within_range(bits.head) || any((bits.range & vec2u(~SIGN_BIT)) > vec2u(INFINITY_BITS)) {
        return Ray();
    }
    let line = decode_line(bits);
    return Ray(line, limit_t(bits.range.x), limit_t(bits.range.y), line.world_speed >= 1.0 / RANGE && line.world_speed <= RANGE);
}
