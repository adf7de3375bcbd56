// Twin of `src/kernel/angles.rs`. WGSL's own `atan2` may err by 4,096 roundings.

const PI = 3.141592653589793;

// φ from +x towards +y, and θ from +z, both scaled to 0..1.
fn angles(spoke: vec3f) -> vec2f {
    let unit = fenced(spoke / max(largest(abs(spoke)), SMALLEST_NORMAL));
    let half_phi = 0.5 * half_turns(abs(unit.y), unit.x);
    let theta = half_turns(sqrt(dot(unit.xy, unit.xy) + SMALLEST_NORMAL), unit.z);
    return vec2f(select(half_phi, 1.0 - half_phi, unit.y < 0.0), theta);
}

// `atan2(y, x) / π` for `y ≥ 0`.
fn half_turns(y: f32, x: f32) -> f32 {
    let small = min(y, abs(x));
    let large = max(y, abs(x));
    let is_wide = small > 0.41421356 * large;
    let tangent = select(small, small - large, is_wide) / max(select(large, small + large, is_wide), SMALLEST_NORMAL);
    let s = -tangent * tangent;
    let tail = 1.0 / 9.0 + s * (1.0 / 11.0 + s * (1.0 / 13.0 + s * (1.0 / 15.0)));
    let series = 1.0 + s * (1.0 / 3.0 + s * (1.0 / 5.0 + s * (1.0 / 7.0 + s * tail)));
    let angle = series * tangent * (1.0 / PI) + select(0.0, 0.25, is_wide);
    let acute = select(angle, 0.5 - angle, y > abs(x));
    return select(acute, 1.0 - acute, x < 0.0);
}
