// Ray against disk. Twin of `src/kernel/ray_disk.rs`.

const FIELDS = 7u;
const IS_SOLID = false;
const NORMAL_FIELD = 3u;
const RADIUS_FIELD = 6u;

// A product has one rounding in a difference, its own, and two in the sum.
const ROUNDINGS = 4.0;

// The spoke errs by the radius of `t` times the speed, and by three roundings of its terms. Its length
// takes two more and the square root five, and comparing it one. Squares below 2^-126 may be lost.
fn passage_of(line: Line, disk: Shape) -> Passage {
    let normal = vector(disk.second);
    let offset = difference(disk.first, line.origin);
    let det = estimate(bounded_dot(normal, line.direction), ROUNDINGS);
    let t = over(estimate(bounded_dot(normal, offset), ROUNDINGS), det);
    // The whole disk lies within 3·RANGE of the origin on each axis.
    let horizon = 4.0 * RANGE / line.world_speed;
    if abs(t.value) - t.radius > horizon {
        return MISSES;
    }
    if abs(t.value) + t.radius > 4.0 * horizon {
        return UNTOLD;
    }
    let spoke = fenced(t.value * line.direction.value - offset.value);
    let distance = sqrt(dot(spoke, spoke) + 4.0 * SMALLEST_NORMAL);
    let speed = sum(line.direction.magnitude);
    let error = t.radius * speed + 16.0 * ROUNDOFF * (abs(t.value) * speed + sum(offset.magnitude)) + 0x1p-60f;
    let radius = disk.third.x;
    return Passage(Truth(radius > distance + error, distance - error > radius), t, t, det.value < 0.0);
}

fn coordinates(line: Line, disk: Shape, t: Estimate) -> Coordinates {
    return no_coordinates(t);
}
