// The slab test for a node's four boxes. Twin of `src/kernel/slabs.rs`, which explains the lowering of `near` and the
// padding of tiny direction components.
//
// A plane is reached at `(32768 + q)·(step·inverse) + origin·inverse + offset`. The inverse errs by 3.5 roundings with the
// direction's, and is a factor of every term, so that is relative to the result. The step is a power of two, so its product is
// exact. That leaves two products and two sums, in any order, and each rounds a term of at most |result| + |offset| + 33,023 steps:
// - 4 roundings of the result make 7.5 at each end of the interval, and `near` is lowered by 20.
// - 4 of the offset, with its own product and padding, make 6, and it is moved outwards by 8.
// - 4 of the steps are under 1/63 of one, and the encoder moves each plane outwards by 1/32.
// A coordinate that is flushed to zero moves a plane by up to 2^-126, as does a flushed result its `t`. The pad has 8 of those.

const SLACK = 20.0 * ROUNDOFF;
// A node's origin is under 2^50, so no term exceeds 2^122.
const MIN_DIRECTION = 0x1p-72f;

struct SlabRay {
    inverse: vec3f,
    entry_offset: vec3f,
    exit_offset: vec3f,
}

struct ChildHits {
    // At or before the entry.
    entries: vec4f,
    is_hit: vec4<bool>,
}

// `reach` is the greatest distance along an axis from the origin to a point of the scene.
fn slab_ray(line: Line, reach: f32, blur: f32) -> SlabRay {
    let size = abs(line.direction.value);
    let min_size = vec3f(max(largest(size) / RANGE, MIN_DIRECTION));
    let horizon = max(reach, MAGNITUDE_FLOOR * RANGE) / largest(size);
    let inverse_size = fenced(1.0 / max(size, min_size));
    let inverse = select(inverse_size, -inverse_size, line.direction.value < vec3f(0.0));
    let offset = fenced(-line.origin * inverse);
    let pad = fenced(
        select(vec3f(0.0), vec3f(4.0 * horizon), size < min_size)
            + 8.0 * ROUNDOFF * abs(offset)
            + 8.0 * SMALLEST_NORMAL * max(inverse_size, vec3f(1.0))
            + blur * inverse_size
    );
    return SlabRay(inverse, fenced(offset - pad), fenced(offset + pad));
}

// It may report a box that the ray misses within `range`, never the reverse.
fn intersect_children(ray: SlabRay, node: Node, range: vec2f) -> ChildHits {
    let step = node.step * ray.inverse;
    let entry = fma(node.origin, ray.inverse, ray.entry_offset);
    let exit = fma(node.origin, ray.inverse, ray.exit_offset);
    let is_backward = ray.inverse < vec3f();
    let near_bytes = select(node.low, node.high, is_backward);
    let far_bytes = select(node.high, node.low, is_backward);
    let near = max(
        max(fma(unpack_bytes(near_bytes.x), step.xxxx, entry.xxxx), fma(unpack_bytes(near_bytes.y), step.yyyy, entry.yyyy)),
        max(fma(unpack_bytes(near_bytes.z), step.zzzz, entry.zzzz), range.xxxx),
    );
    let far = min(
        min(fma(unpack_bytes(far_bytes.x), step.xxxx, exit.xxxx), fma(unpack_bytes(far_bytes.y), step.yyyy, exit.yyyy)),
        min(fma(unpack_bytes(far_bytes.z), step.zzzz, exit.zzzz), range.yyyy),
    );
    let entries = near - SLACK * abs(near);
    return ChildHits(entries, entries <= far);
}
