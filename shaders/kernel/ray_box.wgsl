// Ray against a box that is not empty. Twin of `src/kernel/ray_box.rs`.

const FIELDS = 6u;
const IS_SOLID = true;
const NORMAL_FIELD = NO_FIELD;
const RADIUS_FIELD = NO_FIELD;

// Past the slab of the direction's largest component, which ends within 2^81.
const FAR = 0x1p100f;

// A plane's `t` has 5.5 roundings, and the radius covers twice that and the sums. A coordinate that is
// flushed to zero moves a plane by up to 2^-126.
//
// A component under 2^-40 of the largest may be zero. While the line is in the largest one's slab, it
// drifts along such an axis by under 2^-40 of the reach.
fn passage_of(line: Line, aabb: Shape) -> Passage {
    let low = fenced(aabb.first - line.origin);
    let high = fenced(aabb.second - line.origin);
    let is_still = abs(line.direction.value) < vec3f(line.world_speed / RANGE);
    let drift = largest(max(abs(low), abs(high))) * (2.0 / RANGE) + 8.0 * SMALLEST_NORMAL;
    let room = least(select(vec3f(FAR), min(-low, high), is_still));
    if room < -drift {
        return MISSES;
    }
    if room <= drift {
        return UNTOLD;
    }
    let inverse = fenced(1.0 / select(line.direction.value, vec3f(line.world_speed), is_still));
    let at_low = clamp(low * inverse, vec3f(-FAR), vec3f(FAR));
    let at_high = clamp(high * inverse, vec3f(-FAR), vec3f(FAR));
    let nears = fenced(select(min(at_low, at_high), vec3f(-FAR), is_still));
    let fars = fenced(select(max(at_low, at_high), vec3f(FAR), is_still));
    let flushed = 8.0 * SMALLEST_NORMAL * max(largest(abs(inverse)), 1.0);
    let enter = Estimate(largest(nears), 16.0 * ROUNDOFF * abs(largest(nears)) + flushed);
    let exit = Estimate(least(fars), 16.0 * ROUNDOFF * abs(least(fars)) + flushed);
    let slack = enter.radius + exit.radius;
    return Passage(Truth(all(nears + slack < min(fars.yzx, fars.zxy)), exit.value + slack < enter.value), enter, exit, true);
}

fn coordinates(line: Line, aabb: Shape, t: Estimate) -> Coordinates {
    return no_coordinates(t);
}
