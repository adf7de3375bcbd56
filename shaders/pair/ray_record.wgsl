// The result of a ray and one shape. Twin of `DevicePair`.
//
// For a flat shape it is the status and FRONT, then `t`, `u` and `v`. For a solid it is the status and a bit for each end that is
// a distinct point of the surface, then the entry and the exit.

const ENTERS = 4u;
const LEAVES = 8u;
const NO_HIT = vec3u(INFINITY_BITS, select(0u, INFINITY_BITS | SIGN_BIT, IS_SOLID), 0u);

@group(0) @binding(2) var<storage, read_write> answers: array<vec4u>;

// An end of the range as a result has it, which is never -0.
fn get_range_end(bits: u32) -> u32 {
    return from_ordinal(to_ordinal(bits));
}
