// The share of all directions in which a triangle is seen from behind, and a bound on its error. Twin of
// `src/kernel/solid_angle.rs`. A unit vector has 13 roundings here.

const UNBOUNDED = vec2f(0.0, BEYOND);

fn share_of(seen: mat3x3f, slack: f32) -> vec2f {
    let sizes = vec3f(largest(abs(seen[0])), largest(abs(seen[1])), largest(abs(seen[2])));
    if least(sizes) <= max(64.0 * slack, 1.0 / RANGE) {
        return UNBOUNDED;
    }
    let a = fenced(seen[0] / sqrt(dot(seen[0], seen[0])));
    let b = fenced(seen[1] / sqrt(dot(seen[1], seen[1])));
    let c = fenced(seen[2] / sqrt(dot(seen[2], seen[2])));
    let error = 2.0 * slack / least(sizes) + 13.0 * ROUNDOFF;
    let sine = fenced_scalar(dot(a, cross(fenced(b - a), fenced(c - a))));
    let cosine = fenced_scalar(1.0 + dot(a, b) + dot(b, c) + dot(c, a));
    let sine_error = 4.0 * error * (sum(abs(b - a) + abs(c - a)) + error);
    let cosine_error = 8.0 * error;
    let radius = sqrt(sine * sine + cosine * cosine + SMALLEST_NORMAL);
    if 4.0 * max(sine_error, cosine_error) >= radius || (cosine <= cosine_error && abs(sine) <= sine_error) {
        return UNBOUNDED;
    }
    let share = 0.5 * half_turns(abs(sine), cosine);
    let bound = (sine_error + cosine_error * abs(sine) / radius) / (radius * PI) + share * (32.0 * ROUNDOFF);
    return vec2f(select(share, -share, sine < 0.0), bound);
}
