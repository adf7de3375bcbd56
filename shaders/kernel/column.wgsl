// Whether a triangle lies straight above a point, along +z. Twin of `src/kernel/column.rs`, on three edges at once.

struct Column {
    is_above: Truth,
    faces_up: bool,
}

fn column(triangle: Shape, point: vec3f, slack: f32) -> Column {
    let seen = transpose(mat3x3f(fenced(triangle.first - point), fenced(triangle.second - point), fenced(triangle.third - point)));
    let x = seen[0];
    let y = seen[1];
    let z = seen[2].zxy;
    // A flushed coordinate is off by as much.
    let blur = 1.01 * slack + 4.0 * SMALLEST_NORMAL;
    let spread = abs(x) + abs(y) + abs(x.yzx) + abs(y.yzx) + 2.0 * blur;
    let errors = fenced((abs(x * y.yzx) + abs(y * x.yzx)) * (6.0 * ROUNDOFF) + spread * blur + MAGNITUDE_FLOOR);
    let areas = fenced(x * y.yzx - y * x.yzx);
    let error = 1.01 * dot(errors, abs(z) + blur) + dot(abs(areas), abs(z) * (6.0 * ROUNDOFF) + blur) + MAGNITUDE_FLOOR;

    let faces_up = all(areas > errors);
    let is_over = faces_up || all(areas < -errors);
    let rise = select(-1.0, 1.0, faces_up) * dot(areas, z);
    let is_aside = max(least(x), least(y)) > blur || min(largest(x), min(largest(y), largest(z))) < -blur
        || (any(areas > errors) && any(areas < -errors));
    return Column(Truth(is_over && rise > error, is_aside || (is_over && rise < -error)), faces_up);
}
