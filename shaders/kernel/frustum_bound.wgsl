// Two or three planes against the unit cube or ball. Twin of `src/kernel/frustum_bound.rs`, on three axes
// at once. The normals count as exact, are about 1 long, and have no tiny components.

struct Cut {
    normal: Bounded3,
    // Its error is one rounding of its magnitude.
    offset: Bounded,
}

// A product and a sum.
const CROSS_ROUNDINGS = 2.0;
// The offset, a product and three sums; a cross product and those sums are as many.
const EDGE_ROUNDINGS = 5.0;
// A cross product, a dot product and three sums.
const CORNER_ROUNDINGS = 8.0;
// The offset, a product and a sum.
const MOMENT_ROUNDINGS = 3.0;
// A cross product, the offset, a product and two sums.
const SPOKE_ROUNDINGS = 6.0;
// A product and two sums.
const DOT_ROUNDINGS = 3.0;

struct Signs {
    is_positive: vec3<bool>,
    is_negative: vec3<bool>,
}

fn errors_of(a: Bounded3, roundings: f32) -> vec3f {
    return a.magnitude * ((roundings + 1.0) * ROUNDOFF);
}

fn signs_of(a: Bounded3, roundings: f32) -> Signs {
    return Signs(a.value > errors_of(a, roundings), a.value < -errors_of(a, roundings));
}

fn absolute(a: Bounded3) -> Bounded3 {
    return Bounded3(abs(a.value), a.magnitude);
}

fn plus_scaled(sum: Bounded3, a: Bounded3, factor: Bounded) -> Bounded3 {
    return Bounded3(fenced(sum.value + a.value * factor.value), sum.magnitude + a.magnitude * factor.magnitude + MAGNITUDE_FLOOR);
}

fn three(a: Bounded, b: Bounded, c: Bounded) -> Bounded3 {
    return Bounded3(vec3f(a.value, b.value, c.value), vec3f(a.magnitude, b.magnitude, c.magnitude));
}

fn cube_beyond_edge(a: Cut, b: Cut) -> Truth {
    let edge = absolute(bounded_cross(a.normal, b.normal));
    let reach = Bounded3(edge.value.yzx + edge.value.zxy, edge.magnitude.yzx + edge.magnitude.zxy);
    let furthest = plus_scaled(plus_scaled(reach, absolute(b.normal), a.offset), absolute(a.normal), b.offset);
    let signs = signs_of(furthest, EDGE_ROUNDINGS);
    let are_opposed = sign(a.normal.value) * sign(b.normal.value) < vec3f();
    return Truth(any(are_opposed & signs.is_negative), all(!are_opposed | signs.is_positive));
}

fn cube_beyond_corner(a: Cut, b: Cut, c: Cut) -> Truth {
    let p = bounded_cross(b.normal, c.normal);
    let q = bounded_cross(c.normal, a.normal);
    let r = bounded_cross(a.normal, b.normal);
    let volume = bounded_dot(p, a.normal);
    var furthest = plus_scaled(absolute(three(volume, volume, volume)), absolute(p), a.offset);
    furthest = plus_scaled(plus_scaled(furthest, absolute(q), b.offset), absolute(r), c.offset);
    let signs = signs_of(furthest, CORNER_ROUNDINGS);
    let first = signs_of(p, CROSS_ROUNDINGS);
    let second = signs_of(q, CROSS_ROUNDINGS);
    let third = signs_of(r, CROSS_ROUNDINGS);
    let agree = (first.is_positive & second.is_positive & third.is_positive) | (first.is_negative & second.is_negative & third.is_negative);
    let differ = (first.is_positive | second.is_positive | third.is_positive) & (first.is_negative | second.is_negative | third.is_negative);
    return Truth(any(agree & signs.is_negative), all(differ | signs.is_positive));
}

// Bounds on a vector's squared length. A square has two roundings of its root, its own and two sums.
fn squared_lengths(a: Bounded3, roundings: f32) -> vec2f {
    let low = fenced(max(abs(a.value) - errors_of(a, roundings), vec3f()));
    let high = fenced(abs(a.value) + errors_of(a, roundings));
    return vec2f(dot(low, low) * (1.0 - 8.0 * ROUNDOFF), dot(high, high) * (1.0 + 8.0 * ROUNDOFF) + MAGNITUDE_FLOOR);
}

// Whether a point is the nearest, by the multipliers' signs, and its distance `above / below` is over 1.
fn is_beyond_ball(multipliers: Signs, above: vec2f, below: vec2f) -> Truth {
    return Truth(all(multipliers.is_negative) && above.x > below.y, any(multipliers.is_positive) || above.y < below.x);
}

fn ball_beyond_edge(a: Cut, b: Cut) -> Truth {
    let minus_a = Bounded3(-a.normal.value, a.normal.magnitude);
    let moment = plus_scaled(plus_scaled(Bounded3(), b.normal, a.offset), minus_a, b.offset);
    let along_b = bounded_dot(moment, b.normal);
    return is_beyond_ball(
        signs_of(three(bounded_dot(moment, minus_a), along_b, along_b), MOMENT_ROUNDINGS + DOT_ROUNDINGS),
        squared_lengths(moment, MOMENT_ROUNDINGS),
        squared_lengths(bounded_cross(a.normal, b.normal), CROSS_ROUNDINGS),
    );
}

fn ball_beyond_corner(a: Cut, b: Cut, c: Cut) -> Truth {
    let p = bounded_cross(b.normal, c.normal);
    let q = bounded_cross(c.normal, a.normal);
    let r = bounded_cross(a.normal, b.normal);
    let spoke = plus_scaled(plus_scaled(plus_scaled(Bounded3(), p, a.offset), q, b.offset), r, c.offset);
    let multipliers = three(bounded_dot(spoke, p), bounded_dot(spoke, q), bounded_dot(spoke, r));
    return is_beyond_ball(
        signs_of(multipliers, SPOKE_ROUNDINGS + CROSS_ROUNDINGS + DOT_ROUNDINGS),
        squared_lengths(spoke, SPOKE_ROUNDINGS),
        squared_lengths(three(bounded_dot(p, a.normal), Bounded(), Bounded()), CROSS_ROUNDINGS + DOT_ROUNDINGS),
    );
}

fn either(a: Truth, b: Truth) -> Truth {
    return Truth(a.yes || b.yes, a.no && b.no);
}

// Whether two or three of the first `count` planes together exclude the object.
fn is_parted(cuts: ptr<function, array<Cut, 6>>, count: u32) -> Truth {
    var parted = Truth(false, true);
    for (var i = 1u; i < count; i++) {
        for (var j = 0u; j < i && !parted.yes; j++) {
            if IS_ROUND {
                parted = either(parted, ball_beyond_edge(cuts[i], cuts[j]));
            } else {
                parted = either(parted, cube_beyond_edge(cuts[i], cuts[j]));
            }
            for (var k = 0u; k < j; k++) {
                if IS_ROUND {
                    parted = either(parted, ball_beyond_corner(cuts[i], cuts[j], cuts[k]));
                } else {
                    parted = either(parted, cube_beyond_corner(cuts[i], cuts[j], cuts[k]));
                }
            }
        }
    }
    return parted;
}
