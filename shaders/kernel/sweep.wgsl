// A time before which a moving box cannot touch a shape. Twin of `src/kernel/sweep_sieve.rs`.
//
// Any axis gives one. Each is scaled to at most 1, and a quotient costs 2.5 roundings, for which the padding has room.

struct Mover {
    centre: vec3f,
    // With the padding.
    half: vec3f,
    motion: vec3f,
}

const SWEEP_FLOOR = 0x1p-60f;
const LEAST_SPEED = 0x1p-70f;

fn mover_of(low: vec3f, high: vec3f, motion: vec3f) -> Mover {
    let half = fenced((high - low) * 0.5);
    let centre = fenced(low + half);
    return Mover(centre, fenced(half + (abs(centre) + abs(half) + abs(motion)) * (16.0 * ROUNDOFF) + SWEEP_FLOOR), motion);
}

// When the box's centre is between `low` and `high`, along three axes. It is empty if `x > y`.
fn narrowed(window: vec2f, low: vec3f, high: vec3f, speed: vec3f) -> vec2f {
    let least_speed = select(vec3f(LEAST_SPEED), vec3f(-LEAST_SPEED), speed < vec3f());
    let safe = fenced(select(speed, least_speed, abs(speed) < vec3f(LEAST_SPEED)));
    let first = fenced(low) / safe;
    let second = fenced(high) / safe;
    return vec2f(max(window.x, largest(min(first, second))), min(window.y, least(max(first, second))));
}

fn box_window(mover: Mover, low: vec3f, high: vec3f) -> vec2f {
    return narrowed(vec2f(0.0, 1.0), fenced(low - mover.centre) - mover.half, fenced(high - mover.centre) + mover.half, mover.motion);
}

fn shortened(axis: vec3f) -> vec3f {
    return fenced(axis / max(largest(abs(axis)), SMALLEST_NORMAL));
}

// For a shape that lies between two heights along an axis, as seen from the box's centre.
fn along(window: vec2f, mover: Mover, axis: vec3f, low: f32, high: f32) -> vec2f {
    let reach = dot(abs(axis), mover.half) + SWEEP_FLOOR;
    return narrowed(window, vec3f(low - reach), vec3f(high + reach), vec3f(dot(axis, mover.motion)));
}

// For the three axes that are across an edge and an axis of the box.
fn across(window: vec2f, mover: Mover, edge: vec3f, seen: Shape) -> vec2f {
    let short = shortened(edge);
    let a = cross(short, seen.first);
    let b = cross(short, seen.second);
    let c = cross(short, seen.third);
    let reach = abs(short.yzx) * mover.half.zxy + abs(short.zxy) * mover.half.yzx + SWEEP_FLOOR;
    return narrowed(window, min(a, min(b, c)) - reach, max(a, max(b, c)) + reach, cross(short, mover.motion));
}

fn triangle_window(own: Mover, shape: Shape, slack: f32) -> vec2f {
    let seen = Shape(fenced(shape.first - own.centre), fenced(shape.second - own.centre), fenced(shape.third - own.centre));
    let low = min(seen.first, min(seen.second, seen.third));
    let high = max(seen.first, max(seen.second, seen.third));
    let mover = Mover(own.centre, fenced(own.half + slack + max(-low, high) * (8.0 * ROUNDOFF)), own.motion);
    var window = narrowed(vec2f(0.0, 1.0), low - mover.half, high + mover.half, mover.motion);
    if window.x > window.y {
        return window;
    }
    let first = shortened(shape.second - shape.first);
    let second = shortened(shape.third - shape.second);
    let normal = shortened(cross(first, second));
    let heights = normal * mat3x3f(seen.first, seen.second, seen.third);
    window = along(window, mover, normal, least(heights), largest(heights));
    window = across(across(window, mover, first, seen), mover, second, seen);
    return across(window, mover, shape.first - shape.third, seen);
}

// Along the way from the box to a ball's centre, once the box has come as far as it surely can.
fn towards(window: vec2f, mover: Mover, centre: vec3f, radius: f32) -> vec2f {
    let spoke = fenced(centre - mover.motion * min(window.x, 1.0));
    let axis = shortened(spoke - clamp(spoke, -mover.half, mover.half));
    let reach = (radius * norm(axis) + dot(abs(axis), abs(centre)) * (8.0 * ROUNDOFF)) * (1.0 + 16.0 * ROUNDOFF);
    return along(window, mover, axis, dot(axis, centre) - reach, dot(axis, centre) + reach);
}

// For a shape of this pipeline's kind. At a disk's rim it is far too early.
fn window_of(mover: Mover, shape: Shape, slack: f32) -> vec2f {
    if KIND == TRIANGLE {
        return triangle_window(mover, shape, slack);
    } else if KIND == BOX {
        return box_window(mover, shape.first, shape.second);
    }
    var window = vec2f(0.0, 1.0);
    let centre = fenced(shape.first - mover.centre);
    if KIND != PLANE {
        let radius = select(shape.second.x, shape.third.x, KIND == DISK);
        for (var turn = 0u; turn < 6u; turn++) {
            window = towards(window, mover, centre, radius);
        }
    }
    let normal = select(shape.first, shape.second, KIND == DISK);
    if KIND != SPHERE && is_sound(normal) {
        // The unit normal has 10 roundings, which the point and the padding cover.
        let unit = fenced(normal / norm(normal));
        var height = -above_plane(mover.centre, normal, shape.second.x).yx;
        if KIND == DISK {
            height = above_plane(centre, normal, 0.0);
        }
        let wider = Mover(mover.centre, mover.half + (mover.half + abs(mover.motion)) * (16.0 * ROUNDOFF), mover.motion);
        window = along(window, wider, unit, height.x, height.y);
    }
    return window;
}
