// Bounds on the distance from a point to a shape. Twin of `src/kernel/distance.rs`, where they are derived. A
// quotient costs 2.5 roundings here and a root 4.5, so each count is higher. Inside a sphere or box it is negative.

// The root of a sum of squares that were flushed to zero.
const LENGTH_FLOOR = 0x1p-60f;
const ANY_DISTANCE = vec2f(-BEYOND, BEYOND);

fn about(value: f32, magnitude: f32, roundings: f32) -> vec2f {
    let error = fenced_scalar(magnitude * (roundings * ROUNDOFF) + LENGTH_FLOOR);
    return vec2f(fenced_scalar(value) - error, fenced_scalar(value) + error);
}

fn norm(a: vec3f) -> f32 {
    return sqrt(dot(a, a) + SMALLEST_NORMAL);
}

// The nearest point, and its direction. The point's error along the edge is relative to the edge, and would loosen a lower bound
// by its square over the distance. So the direction is projected once more.
fn on_segment(start: vec3f, end: vec3f) -> mat2x3f {
    let edge = fenced(end - start);
    let square = max(dot(edge, edge), 0x1p-100f);
    let fraction = -dot(start, edge) / square;
    let closest = fenced(start + edge * saturate(fraction));
    return mat2x3f(closest, closest - edge * select(0.0, dot(closest, edge) / square, fraction > 0.0 && fraction < 1.0));
}

fn nearer(a: mat2x3f, b: mat2x3f) -> mat2x3f {
    let is_first = dot(a[0], a[0]) < dot(b[0], b[0]);
    return mat2x3f(select(b[0], a[0], is_first), select(b[1], a[1], is_first));
}

fn clearance(corners: mat3x3f, direction: vec3f) -> f32 {
    let heights = direction * corners;
    return max(max(least(heights), -largest(heights)), 0.0) / sqrt(dot(direction, direction) + 0x1p-100f);
}

// Bounds on a distance, and a vector to a point that is within their difference of the surface and of being nearest.
struct Proximity {
    bounds: vec2f,
    offset: vec3f,
}

fn to_triangle(triangle: Shape, point: vec3f, slack: f32) -> Proximity {
    let seen = Shape(fenced(triangle.first - point), fenced(triangle.second - point), fenced(triangle.third - point));
    let size = max(largest(max(abs(seen.first), max(abs(seen.second), abs(seen.third)))), LENGTH_FLOOR);
    // A power of two just above the size, so that scaling is exact.
    let unit = bitcast<f32>((bitcast<u32>(size) & INFINITY_BITS) + (1u << 23u));
    let scale = bitcast<f32>((254u << 23u) - bitcast<u32>(unit));
    let a = fenced(seen.first * scale);
    let b = fenced(seen.second * scale);
    let c = fenced(seen.third * scale);
    let on_edge = nearer(nearer(on_segment(a, b), on_segment(b, c)), on_segment(c, a));
    let normal = fenced(cross(fenced(b - a), fenced(c - a)));
    let low = max(clearance(mat3x3f(a, b, c), fenced(on_edge[1])), clearance(mat3x3f(a, b, c), normal));

    let weights = fenced(normal * mat3x3f(cross(b, fenced(c - b)), cross(c, fenced(a - c)), cross(a, fenced(b - a))));
    var closest = on_edge[0];
    // From a corner along two edges, which is exact in a coordinate that the corners share. The first weight exceeds the 4.5
    // roundings of the others, so they name a point of the triangle.
    if least(weights) > 0x1p-100f && weights.x > 0x1p-20f * sum(weights) {
        closest = fenced(a + fenced(mat2x3f(fenced(b - a), fenced(c - a)) * fenced(weights / sum(weights)).yz));
    }
    // Each coordinate of `closest` has up to 8 roundings of the size: 1 from `seen`, 2 each from the edges and the products, and 3
    // from the sums. That is under 14 in length, and a height has 7. Norms, quotients and the last sum have 10 of the distance.
    let distance = fenced_scalar(norm(closest) * unit);
    let error = fenced_scalar((15.0 * size + 11.0 * distance) * ROUNDOFF + slack + LENGTH_FLOOR);
    return Proximity(vec2f(low * unit - error, distance + error), closest * unit);
}

fn to_sphere(spoke: vec3f, radius: f32) -> vec2f {
    let length = norm(fenced(spoke));
    return about(length - radius, length + radius, 12.0);
}

fn to_box(point: vec3f, low: vec3f, high: vec3f) -> vec2f {
    let gaps = fenced(max(low - point, point - high));
    let distance = norm(max(gaps, vec3f())) + min(largest(gaps), 0.0);
    return about(distance, abs(distance), 12.0);
}

// Whether a normal is long enough for what was flushed from it not to matter.
fn is_sound(normal: vec3f) -> bool {
    return largest(abs(normal)) >= 1.0 / RANGE;
}

// The height of a point above a plane whose normal is sound.
fn above_plane(point: vec3f, normal: vec3f, offset: f32) -> vec2f {
    let shrink = fenced_scalar(1.0 / norm(normal));
    let unit = fenced(normal * shrink);
    let bounds = about(dot(unit, point) + offset * shrink, dot(abs(unit), abs(point)) + abs(offset * shrink), 18.0);
    // A flushed part of the normal is under 2^-86 of it.
    return bounds + vec2f(-1.0, 1.0) * sum(abs(point)) * 0x1p-84f;
}

fn to_disk(spoke: vec3f, normal: vec3f, radius: f32) -> vec2f {
    let unit = fenced(normal / norm(normal));
    let beyond = max(fenced_scalar(norm(fenced(cross(unit, spoke)))) - radius, 0.0);
    return about(norm(vec3f(dot(unit, spoke), beyond, 0.0)), norm(spoke), 48.0);
}

// To a shape of this pipeline's kind, whose coordinates are off by up to `slack`.
fn distance_to(shape: Shape, point: vec3f, slack: f32) -> vec2f {
    if KIND == TRIANGLE {
        return to_triangle(shape, point, slack).bounds;
    } else if KIND == SPHERE {
        return to_sphere(shape.first - point, shape.second.x);
    } else if KIND == BOX {
        return to_box(point, shape.first, shape.second);
    } else if KIND == DISK && is_sound(shape.second) {
        return to_disk(fenced(shape.first - point), shape.second, shape.third.x);
    } else if KIND == PLANE && is_sound(shape.first) {
        let height = above_plane(point, shape.first, shape.second.x);
        return vec2f(max(height.x, -height.y), max(height.y, -height.x));
    }
    return ANY_DISTANCE;
}

// The same for the surface alone, with the vector to it. Twin of `estimate_offset` in `src/kernel/nearest.rs`. Each vector has
// no more roundings of the same magnitude than the distance does.
fn to_surface(shape: Shape, point: vec3f, slack: f32) -> Proximity {
    if KIND == TRIANGLE {
        return to_triangle(shape, point, slack);
    }
    let signed_bounds = distance_to(shape, point, slack);
    let bounds = vec2f(max(signed_bounds.x, -signed_bounds.y), max(signed_bounds.y, -signed_bounds.x));
    let spoke = fenced(shape.first - point);
    if KIND == BOX {
        let high = fenced(shape.second - point);
        let faces = select(high, spoke, -spoke < high);
        let is_nearest = abs(faces) == vec3f(least(abs(faces)));
        let inner = select(vec3f(), faces, is_nearest & !vec3(false, is_nearest.x, any(is_nearest.xy)));
        let outer = min(max(vec3f(), spoke), high);
        return Proximity(bounds, select(outer, inner, all(outer == vec3f())));
    } else if KIND == SPHERE && is_sound(spoke) {
        return Proximity(bounds, spoke - fenced(spoke / norm(spoke)) * shape.second.x);
    } else if KIND == DISK && is_sound(shape.second) {
        let unit = fenced(shape.second / norm(shape.second));
        let radial = fenced(spoke - unit * dot(unit, spoke));
        return Proximity(bounds, spoke - radial * (min(shape.third.x, norm(radial)) / norm(radial)));
    } else if KIND == PLANE && is_sound(shape.first) {
        let height = above_plane(point, shape.first, shape.second.x);
        return Proximity(bounds, fenced(shape.first / norm(shape.first)) * (-0.5 * (height.x + height.y)));
    }
    return Proximity(vec2f(bounds.x, BEYOND), vec3f());
}
