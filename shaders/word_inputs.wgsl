// Inputs whose items are not aligned to 16 bytes.

@group(0) @binding(1) var<storage, read> inputs: array<u32>;

fn input_pair(address: u32) -> vec2u {
    return vec2u(inputs[address], inputs[address + 1u]);
}

fn input_triple(address: u32) -> vec3u {
    return vec3u(input_pair(address), inputs[address + 2u]);
}

fn input_quad(address: u32) -> vec4u {
    return vec4u(input_triple(address), inputs[address + 3u]);
}
