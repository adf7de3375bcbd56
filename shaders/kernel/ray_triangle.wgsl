// Ray against triangle. Twin of `src/kernel/ray_triangle.rs`.

const FIELDS = 9u;
const IS_SOLID = false;
const NORMAL_FIELD = NO_FIELD;
const RADIUS_FIELD = NO_FIELD;

fn get_origin(line: Line) -> Origin {
    return Origin(line.origin, line.origin_slack);
}

// The slack is scaled as an origin's is.
fn get_direction(line: Line, roundings: f32) -> Bounded3 {
    return Bounded3(line.direction.value, line.direction.magnitude + line.direction_slack * (9.0 / (roundings + 1.0)));
}

// The result has no `t`.
fn test_line(line: Line, corners: Shape) -> Passage {
    let edges = test_edges(get_origin(line), get_direction(line, TRIANGLE_ROUNDINGS), corners);
    return Passage(edges.passes, UNKNOWN, UNKNOWN, edges.is_front);
}

// `roundings` counts those of a product of the normal with a difference, in a dot product.
fn intersect_plane(line: Line, corners: Shape, normal: Bounded3, roundings: f32) -> Estimate {
    let depth = bounded_dot(normal, get_offset(get_origin(line), corners.first, roundings));
    return over(estimate(depth, roundings), estimate(bounded_dot(normal, get_direction(line, roundings)), roundings));
}

fn passage_of(line: Line, corners: Shape) -> Passage {
    var passage = test_line(line, corners);
    if !passage.passes.no {
        let normal = bounded_cross(difference(corners.second, corners.first), difference(corners.third, corners.first));
        passage.enter = intersect_plane(line, corners, normal, TRIANGLE_ROUNDINGS);
        passage.exit = passage.enter;
    }
    return passage;
}

// The cross product of a long, thin triangle's edges cancels in f32, and would leave its `t` imprecise.
fn passage_with_normal(line: Line, corners: Shape, stored: StoredNormal) -> Passage {
    var passage = test_line(line, corners);
    if !passage.passes.no {
        passage.enter = intersect_plane(line, corners, decode_normal(stored), STORED_NORMAL_ROUNDINGS);
        passage.exit = passage.enter;
    }
    return passage;
}

// A better `t` for an origin that is close to the plane of a large triangle.
fn refine_crossing(line: Line, corners: Shape, stored: StoredNormal, t: Estimate) -> Estimate {
    let determinant = bounded_dot(decode_normal(stored), get_direction(line, STORED_NORMAL_ROUNDINGS));
    let refined = over(compute_depth(get_origin(line), corners.first, stored), estimate(determinant, STORED_NORMAL_ROUNDINGS));
    // `t` has been proved to lie in the ray's range, and the result must too.
    return Estimate(clamp(refined.value, lowest(t), highest(t)), refined.radius);
}

// `v` is Cramer's, and `u` is the projection of the rest of the point onto its edge. In a thin triangle that takes up the
// error of `v`. The result is then checked.
//
// The point at (u, v) is the ray's point at `t` plus a residual, so it errs by at most
// |residual| + t.radius·|direction|. It may err by 1e-4 of the distance plus 1e-5 of the size.
//
// The residual's terms are at most distance + size, size and distance on each axis, and pass through 4, 5 and 5 roundings.
// That is under 21 roundings of distance + size, or 4.4e-6 of their largest components. A sum of components bounds a length from
// above, and the largest component from below.
fn coordinates(line: Line, corners: Shape, t: Estimate) -> Coordinates {
    let edge_b = fenced(corners.second - corners.first);
    let edge_c = fenced(corners.third - corners.first);
    let offset = fenced(corners.first - line.origin);
    let determinant = dot(fenced(cross(edge_b, edge_c)), line.direction.value);
    let scaled_v = dot(fenced(cross(line.direction.value, offset)), edge_b);
    let square = dot(edge_b, edge_b);
    // Within these limits neither quotient overflows.
    if !is_precise(t) || abs(determinant) <= max(MAGNITUDE_FLOOR, 0.5 * abs(scaled_v)) || square <= 0x1p-80f {
        return Coordinates();
    }
    let travel = t.value * line.direction.value;
    let v = saturate(scaled_v / determinant);
    let weights = round_into_triangle(saturate(dot(fenced(travel - offset) - v * edge_c, edge_b) / square), v);

    let residual = offset + weights.x * edge_b + weights.y * edge_c - travel;
    let size = largest(max(abs(edge_b), abs(edge_c)));
    let slack = 9.0 * ROUNDOFF * sum(line.origin_slack + abs(t.value) * line.direction_slack);
    // A component of the direction that was flushed to zero is missing from `travel`.
    let flushed = MAGNITUDE_FLOOR * max(abs(t.value), 1.0);
    let error = sum(abs(residual)) + 4.4e-6 * (largest(abs(travel)) + size) + slack + flushed;
    let allowed = (9.9e-5 * abs(t.value) - t.radius) * line.world_speed + 9.9e-6 * size * line.shrink;
    return Coordinates(weights, error * line.stretch + SMALLEST_NORMAL <= allowed);
}
