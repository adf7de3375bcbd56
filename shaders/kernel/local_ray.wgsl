// A ray in an instance's own space. Twin of `src/kernel/local_ray.rs`, which derives the blur.
//
// A product passes through one rounding in `W`, which the host rounds to nearest, one in its vector,
// and three in the sum. Six cover those and the flushes to zero, and are nine of two thirds as much.

struct LocalRay {
    line: Line,
    reach: f32,
    blur: f32,
    is_in_range: bool,
}

// `transposed` has the rows of `W` for its columns. `extent` is the mesh's largest coordinate.
fn local_ray(world: Line, transposed: mat3x3f, translation: vec3f, extent: f32, stretch_and_shrink: vec2f) -> LocalRay {
    let sizes = mat3x3f(
        fenced(abs(transposed[0]) + MAGNITUDE_FLOOR),
        fenced(abs(transposed[1]) + MAGNITUDE_FLOOR),
        fenced(abs(transposed[2]) + MAGNITUDE_FLOOR),
    );
    let offset = difference(world.origin, translation);
    let line = Line(
        fenced(offset.value * transposed),
        vector(fenced(world.direction.value * transposed)),
        fenced((offset.magnitude * sizes + MAGNITUDE_FLOOR) * 0.67),
        fenced((world.direction.magnitude * sizes + MAGNITUDE_FLOOR) * 0.67),
        stretch_and_shrink.x,
        stretch_and_shrink.y,
        world.world_speed,
    );
    let speed = largest(abs(line.direction.value));
    let origin_slack = largest(line.origin_slack);
    let direction_slack = largest(line.direction_slack);
    let distance = largest(abs(line.origin)) + extent + 9.0 * ROUNDOFF * origin_slack;
    // The slack joins the magnitudes, so it has to be within range too.
    if distance + origin_slack > RANGE || speed + direction_slack > RANGE || speed < 1.0 / RANGE
        || 16.0 * 9.0 * ROUNDOFF * direction_slack > speed {
        return LocalRay();
    }
    let blur = 1.125 * 9.0 * ROUNDOFF * (origin_slack + distance * fenced_scalar(direction_slack / speed));
    return LocalRay(line, distance + blur, blur, true);
}
