// A node with four children, whose planes are quantised to bytes. Twin of `src/bvh/quantized.rs`.

// On each axis a byte `q` stands for the plane `origin + (32768 + q)·step`.
struct Node {
    origin: vec3f,
    step: vec3f,
    low: vec3u,
    high: vec3u,
    // The last two may be NOTHING.
    links: vec4u,
}

// A child that is missed has the key BEYOND.
struct Children {
    keys: vec4f,
    links: vec4u,
}

fn decode_node(first: vec4u, second: vec4u, third: vec4u, links: vec4u) -> Node {
    return Node(bitcast<vec3f>(first.xyz), bitcast<vec3f>(vec3u(first.w, second.xy)), vec3u(second.zw, third.x), third.yzw, links);
}

fn load_node(link: u32) -> Node {
    if HAS_INSTANCES && link >= UPPER {
        let address = link & ADDRESS;
        return decode_node(
            load_instance_quad(address),
            load_instance_quad(address + 1u),
            load_instance_quad(address + 2u),
            load_instance_quad(address + 3u),
        );
    }
    return decode_node(page[link], page[link + 1u], page[link + 2u], page[link + 3u]);
}

// 32768 plus each byte, which is put into the mantissa of that float.
fn unpack_bytes(word: u32) -> vec4f {
    return bitcast<vec4f>((vec4u(word << 8u, word, word >> 8u, word >> 16u) & vec4u(0xff00u)) | vec4u(0x47000000u));
}

// A sorting network, for ascending keys.
fn sort_children(keys: vec4f, is_hit: vec4<bool>, links: vec4u) -> Children {
    var sorted = Children(select(vec4f(BEYOND), keys, is_hit & vec4(true, true, links.zw != vec2u(NOTHING))), links);
    let swaps_neighbours = (sorted.keys.yw < sorted.keys.xz).xxyy;
    sorted = Children(select(sorted.keys, sorted.keys.yxwz, swaps_neighbours), select(sorted.links, sorted.links.yxwz, swaps_neighbours));
    let swaps_halves = (sorted.keys.zw < sorted.keys.xy).xyxy;
    sorted = Children(select(sorted.keys, sorted.keys.zwxy, swaps_halves), select(sorted.links, sorted.links.zwxy, swaps_halves));
    let swaps_middle = sorted.keys.z < sorted.keys.y;
    return Children(select(sorted.keys, sorted.keys.xzyw, swaps_middle), select(sorted.links, sorted.links.xzyw, swaps_middle));
}
