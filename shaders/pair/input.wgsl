// Reads the second shapes of a pair test.

@group(0) @binding(5) var<storage, read> second_inputs: array<u32>;

// Three fields from `first` on, with zeros behind the last.
fn load_fields(index: u32, first: u32, field_count: u32) -> vec3u {
    let address = input_address(1u, index) + first;
    if first >= field_count {
        return vec3u();
    } else if first + 3u > field_count {
        return vec3u(second_inputs[address], 0u, 0u);
    }
    return vec3u(second_inputs[address], second_inputs[address + 1u], second_inputs[address + 2u]);
}

fn load_second_shape(index: u32, field_count: u32) -> ShapeBits {
    return ShapeBits(load_fields(index, 0u, field_count), load_fields(index, 3u, field_count), load_fields(index, 6u, field_count));
}

fn is_normal_in_range(bits: vec3u) -> bool {
    let sizes = bits & vec3u(~SIGN_BIT);
    return is_within_range(bits) && all((sizes == vec3u()) | (sizes >= vec3u(bitcast<u32>(SMALLEST_NORMAL))));
}

// Whether every field is within RANGE, and none is subnormal.
fn is_ordinary_shape(shape: ShapeBits) -> bool {
    return is_normal_in_range(shape.first) && is_normal_in_range(shape.second) && is_normal_in_range(shape.third);
}

fn is_finite_shape(shape: ShapeBits) -> bool {
    return is_finite(shape.first) && is_finite(shape.second) && is_finite(shape.third);
}
