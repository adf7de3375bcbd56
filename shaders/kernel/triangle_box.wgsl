// Triangle against box, by 13 axes. Twin of `src/kernel/triangle_box.rs`, on three axes at once.
// No input is subnormal, so comparing inputs is exact.

// Two differences, a product and a sum.
const CROSS_ROUNDINGS = 4.0;
// A part of the normal, a difference, a product and two sums.
const PLANE_ROUNDINGS = 8.0;

// For each axis, whether the box is proved to lie wholly to the right of an edge, or to the left, and
// whether it is proved not to.
struct Sides {
    right: vec3<bool>,
    left: vec3<bool>,
    not_right: vec3<bool>,
    not_left: vec3<bool>,
}

fn sides_of(start: vec3f, end: vec3f, aabb: Shape) -> Sides {
    let edge = difference(end, start);
    let low = difference(aabb.first, start);
    let high = difference(aabb.second, start);
    let y_low = edge.value.yzx * low.value.zxy;
    let y_high = edge.value.yzx * high.value.zxy;
    let z_low = edge.value.zxy * low.value.yzx;
    let z_high = edge.value.zxy * high.value.yzx;
    let most = max(y_low, y_high) - min(z_low, z_high);
    let fewest = min(y_low, y_high) - max(z_low, z_high);
    let reach = Bounded3(vec3f(), max(low.magnitude, high.magnitude));
    let error = bounded_cross(edge, reach).magnitude * ((CROSS_ROUNDINGS + 1.0) * ROUNDOFF);
    let is_slanted = (start != end).yzx & (start != end).zxy;
    return Sides(
        is_slanted & (most < -error),
        is_slanted & (fewest > error),
        !is_slanted | (most > error),
        !is_slanted | (fewest < -error),
    );
}

fn overlap(corners: Shape, aabb: Shape) -> Truth {
    let a = corners.first;
    let b = corners.second;
    let c = corners.third;
    if any(aabb.second < aabb.first) || any(max(a, max(b, c)) < aabb.first) || any(aabb.second < min(a, min(b, c))) {
        return Truth(false, true);
    }
    let normal = bounded_cross(difference(b, a), difference(c, b));
    let low = difference(aabb.first, a);
    let high = difference(aabb.second, a);
    let most = sum(max(normal.value * low.value, normal.value * high.value));
    let fewest = sum(min(normal.value * low.value, normal.value * high.value));
    let error = error_of(dot(normal.magnitude, max(low.magnitude, high.magnitude)) + MAGNITUDE_FLOOR, PLANE_ROUNDINGS);

    let normal_error = normal.magnitude * ((CROSS_ROUNDINGS + 1.0) * ROUNDOFF);
    let is_positive = normal.value > normal_error;
    let is_negative = normal.value < -normal_error;
    let first = sides_of(a, b, aabb);
    let second = sides_of(b, c, aabb);
    let third = sides_of(c, a, aabb);
    let right = first.right | second.right | third.right;
    let left = first.left | second.left | third.left;
    let not_right = first.not_right & second.not_right & third.not_right;
    let not_left = first.not_left & second.not_left & third.not_left;
    return Truth(
        most > error && fewest < -error && all((not_right & is_positive) | (not_left & is_negative) | (not_right & not_left)),
        most < -error || fewest > error || any((right & is_positive) | (left & is_negative) | (right & left)),
    );
}
