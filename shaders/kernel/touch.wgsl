// Whether a box, from `first` to `second`, touches a shape. Twin of `src/kernel/touch.rs`. No box is empty.

fn is_hollow() -> bool {
    return batch.parameters.is_surface_only != 0u;
}

fn with_box(ours: Shape, theirs: Shape) -> Truth {
    let sticks_out = any(ours.first <= theirs.first) || any(ours.second >= theirs.second);
    let meets = boxes_meet(ours.first, ours.second, theirs.first, theirs.second) && (sticks_out || !is_hollow());
    return Truth(meets, !meets);
}

// Whether all of a box is nearer to a point than the radius.
fn is_swallowed(ours: Shape, centre: vec3f, radius: f32) -> Truth {
    let beyond = to_sphere(max(centre - ours.first, ours.second - centre), radius);
    return Truth((beyond.y < 0.0), (beyond.x > 0.0));
}

fn with_ball(ours: Shape, centre: vec3f, radius: f32) -> Truth {
    let distance = to_box(centre, ours.first, ours.second);
    return Truth((distance.y < radius), (distance.x > radius));
}

fn with_plane(low: vec3f, high: vec3f, normal: vec3f, offset: f32) -> Truth {
    if !is_sound(normal) {
        return Truth();
    }
    let bottom = above_plane(select(high, low, normal >= vec3f()), normal, offset);
    let top = above_plane(select(low, high, normal >= vec3f()), normal, offset);
    return Truth(bottom.y < 0.0 && top.x > 0.0, bottom.x > 0.0 || top.y < 0.0);
}

// With a shape of this pipeline's kind.
fn touch(ours: Shape, shape: Shape) -> Truth {
    if KIND == TRIANGLE {
        return overlap(shape, ours);
    } else if KIND == BOX {
        return with_box(ours, shape);
    } else if KIND == PLANE {
        return with_plane(ours.first, ours.second, shape.first, shape.second.x);
    }
    let radius = select(shape.second.x, shape.third.x, KIND == DISK);
    let near = with_ball(ours, shape.first, radius);
    let swallowed = is_swallowed(ours, shape.first, radius);
    if KIND == SPHERE {
        return Truth(near.yes && (swallowed.no || !is_hollow()), near.no || (swallowed.yes && is_hollow()));
    }
    let crosses = with_plane(fenced(ours.first - shape.first), fenced(ours.second - shape.first), shape.second, 0.0);
    let holds_centre = boxes_meet(ours.first, ours.second, shape.first, shape.first);
    return Truth((crosses.yes && swallowed.yes) || holds_centre, crosses.no || near.no);
}
