// Ray against plane. Twin of `src/kernel/ray_plane.rs`.

const FIELDS = 4u;
const IS_SOLID = false;
const NORMAL_FIELD = 0u;
const RADIUS_FIELD = NO_FIELD;

// A product has its own rounding, two in a dot product's sum, and one in the direction or the last sum.
const ROUNDINGS = 4.0;

fn passage_of(line: Line, plane: Shape) -> Passage {
    let normal = vector(plane.first);
    let along = bounded_dot(normal, vector(line.origin));
    let depth = Bounded(-along.value - plane.second.x, along.magnitude + abs(plane.second.x));
    let det = estimate(bounded_dot(normal, line.direction), ROUNDINGS);
    let t = over(estimate(depth, ROUNDINGS), det);
    return Passage(Truth(abs(det.value) > det.radius, false), t, t, det.value < 0.0);
}

fn coordinates(line: Line, plane: Shape, t: Estimate) -> Coordinates {
    return no_coordinates(t);
}
