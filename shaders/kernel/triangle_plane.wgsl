// A triangle's edges and plane as seen from a point, for rays and for distances.

// A product passes through one rounding for each difference in it, two in the cross product, and three in the dot product, in
// whatever order that is summed.
const TRIANGLE_ROUNDINGS = 8.0;
// With a stored normal it has that one's rounding, one in a difference, and three in the dot product.
const STORED_NORMAL_ROUNDINGS = 5.0;
// A stored normal's largest component is 1. The host computes the others to within 2^-30, which is one rounding of this.
const STORED_NORMAL_FLOOR = 0x1p-7f;

// A triangle's normal, divided by its component on `axis`: the next two components, in cyclic order.
struct StoredNormal {
    axis: u32,
    components: vec2f,
}

// A point that errs by up to nine roundings of `slack`.
struct Origin {
    position: vec3f,
    slack: vec3f,
}

struct EdgeTest {
    passes: Truth,
    is_front: bool,
}

fn decode_normal(stored: StoredNormal) -> Bounded3 {
    let components = vec3f(1.0, stored.components);
    let normal = select(select(components.yzx, components.zxy, stored.axis == 1u), components, stored.axis == 0u);
    return Bounded3(normal, abs(normal) + STORED_NORMAL_FLOOR);
}

// The slack is scaled so that `roundings + 1` of the magnitude cover nine of it.
fn get_offset(origin: Origin, corner: vec3f, roundings: f32) -> Bounded3 {
    let offset = difference(corner, origin.position);
    return Bounded3(offset.value, offset.magnitude + origin.slack * (9.0 / (roundings + 1.0)));
}

// The weights of the corners, multiplied by the determinant, are each the line's moment about one end of the opposite edge
// along that edge. A line that is proved to pass misses the edges.
fn test_edges(origin: Origin, direction: Bounded3, corners: Shape) -> EdgeTest {
    let first_moment = bounded_cross(direction, get_offset(origin, corners.first, TRIANGLE_ROUNDINGS));
    let u = bounded_dot(first_moment, difference(corners.first, corners.third));
    let v = bounded_dot(first_moment, difference(corners.second, corners.first));
    let second_moment = bounded_cross(direction, get_offset(origin, corners.second, TRIANGLE_ROUNDINGS));
    let w = bounded_dot(second_moment, difference(corners.third, corners.second));
    let weights = vec3f(u.value, v.value, w.value);
    let errors = vec3f(error_of(u.magnitude, TRIANGLE_ROUNDINGS), error_of(v.magnitude, TRIANGLE_ROUNDINGS), error_of(w.magnitude, TRIANGLE_ROUNDINGS));
    let positive = weights > errors;
    let negative = weights < -errors;
    return EdgeTest(Truth(all(positive) || all(negative), any(positive) && any(negative)), u.value < 0.0);
}

// The stored normal times the vector from the origin to `point`, also where its terms cancel.
//
// The point and the origin are truncated to a common grid, on which they are under 2^11 cells, and the normal to one of 2^-10.
// Each product is then an integer under 2^22 and their sum is under 2^24, so that part of the depth is exact in any order.
// The remainders are exact too, and their terms are about 2^-10 as large. The error has these parts:
// - each such term passes through a difference, a product and five sums;
// - the last sum rounds the result, and so does a sum with the radius;
// - the stored normal errs by half a rounding, as the host rounds to nearest, plus 2^-30;
// - in an instance the origin errs by nine roundings of its slack.
// Each count is raised by at least 1/16 for the second-order terms and the rounding of the bound itself.
fn compute_depth(start: Origin, point: vec3f, stored: StoredNormal) -> Estimate {
    let exponent = bitcast<u32>(max(largest(max(abs(point), abs(start.position))), 1.0 / RANGE)) & INFINITY_BITS;
    let cell = bitcast<f32>(exponent - (10u << 23u));
    let inverse_cell = bitcast<f32>((264u << 23u) - exponent);
    let corner = fenced(trunc(point * inverse_cell) * cell);
    let origin = fenced(trunc(start.position * inverse_cell) * cell);
    let coarse_offset = fenced(corner - origin);
    let fine_offset = fenced(fenced(point - corner) - fenced(start.position - origin));
    let normal = decode_normal(stored);
    let coarse_normal = fenced(trunc(normal.value * 0x1p10f) * 0x1p-10f);
    let fine_normal = fenced(normal.value - coarse_normal);
    let remainder = fenced_scalar(dot(fine_normal, coarse_offset) + dot(normal.value, fine_offset));
    let depth = fenced_scalar(fenced_scalar(dot(coarse_normal, coarse_offset)) + remainder);

    let normal_roundings = select(0.54 * abs(normal.value) + 1.07 * STORED_NORMAL_FLOOR, vec3f(), vec3u(0u, 1u, 2u) == vec3u(stored.axis));
    let magnitude = 8.0 * (dot(abs(fine_normal), abs(coarse_offset)) + dot(abs(normal.value), abs(fine_offset)))
        + 3.0 * abs(depth)
        + dot(normal_roundings, abs(coarse_offset) + abs(fine_offset))
        + 10.0 * dot(normal.magnitude, start.slack)
        + MAGNITUDE_FLOOR;
    return Estimate(depth, fenced_scalar(ROUNDOFF * magnitude));
}
