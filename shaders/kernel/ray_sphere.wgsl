// Ray against sphere. Twin of `src/kernel/ray_sphere.rs`.
//
// The direction is scaled to a size of about 1, so that no term is more than the square of a length.
// It then has two roundings, and the offset one. A cross product adds two, and a dot product three.

const FIELDS = 4u;
const IS_SOLID = true;
const NORMAL_FIELD = NO_FIELD;
const RADIUS_FIELD = 3u;

fn scaled(number: Estimate, scale: f32) -> Estimate {
    let value = fenced_scalar(number.value * scale);
    return Estimate(value, fenced_scalar(1.01 * number.radius * scale + 2.0 * ROUNDOFF * abs(value) + 4.0 * SMALLEST_NORMAL));
}

fn passage_of(line: Line, sphere: Shape) -> Passage {
    let scale = fenced_scalar(1.0 / line.world_speed);
    let direction = Bounded3(fenced(line.direction.value * scale), fenced(line.direction.magnitude * scale + MAGNITUDE_FLOOR));
    let offset = difference(line.origin, sphere.first);
    let radius_squared = fenced_scalar(sphere.second.x * sphere.second.x);
    let a = estimate(bounded_dot(direction, direction), 7.0);

    // An error `e` in `x` is at most e·(2|x| + e) in its square.
    let moment = bounded_cross(offset, direction);
    let moment_error = fenced(moment.magnitude * (6.0 * ROUNDOFF));
    let outer = a.value * radius_squared;
    let inner = fenced_scalar(dot(moment.value, moment.value));
    let discriminant = fenced_scalar(outer - inner);
    let error = error_of(outer + MAGNITUDE_FLOOR, 10.0) + error_of(inner, 4.0)
        + 1.01 * dot(moment_error, 2.0 * abs(moment.value) + moment_error);
    if discriminant < -error {
        return MISSES;
    }
    if discriminant <= error {
        return UNTOLD;
    }

    let b = estimate(bounded_dot(offset, direction), 6.0);
    let reach = bounded_dot(offset, offset);
    let c = estimate(Bounded(reach.value - radius_squared, reach.magnitude + radius_squared), 6.0);
    let root = fenced_scalar(sqrt(discriminant));
    let leads = b.value >= 0.0;
    let size = fenced_scalar(abs(b.value) + root);
    // The square root errs by 4.5 roundings, and the sum by one.
    let q = Estimate(select(size, -size, leads), fenced_scalar(b.radius + 1.01 * error / root + 6.0 * ROUNDOFF * size));
    let far = over(scaled(q, scale), a);
    let near = over(scaled(c, scale), q);
    if leads {
        return Passage(Truth(true, false), far, near, true);
    }
    return Passage(Truth(true, false), near, far, true);
}

// Moving the ray's point onto the sphere at most doubles its error, which leaves a fifth of the 1e-4
// of the distance, and 1e-5 of the size, for rounding.
fn coordinates(line: Line, sphere: Shape, t: Estimate) -> Coordinates {
    if t.radius > 4e-5 * abs(t.value) {
        return Coordinates();
    }
    return Coordinates(angles(fenced(line.origin - sphere.first) + t.value * line.direction.value), true);
}
