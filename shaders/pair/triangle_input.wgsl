// Reads the triangles of the test against boxes.

// It has none of its own.
struct Parameters {
    unused: vec4u,
}

fn load_triangle(index: u32) -> ShapeBits {
    let address = input_address(0u, index);
    return ShapeBits(input_triple(address), input_triple(address + 3u), input_triple(address + 6u));
}
