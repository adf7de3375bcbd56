// Arrays that lie row by row in a texture. Twin of `create_table` in `src/gpu/upload.rs`.

// The width is a power of two.
fn load_texel(table: texture_2d<u32>, index: u32) -> vec4u {
    let width = textureDimensions(table).x;
    return textureLoad(table, vec2u(index & (width - 1u), index >> firstTrailingBit(width)), 0);
}
