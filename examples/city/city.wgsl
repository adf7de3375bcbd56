struct Style {
    view_projection: mat4x4f,
    // Its last component is how much of each object's own colour it replaces.
    tint: vec4f,
    fog_depth: f32,
}

@group(0) @binding(0) var<uniform> style: Style;
@group(0) @binding(1) var<storage, read> matrices: array<mat4x4f>;

const SKY = vec3f(0.74, 0.83, 0.93);

struct Shaded {
    @builtin(position) position: vec4f,
    @location(0) colour: vec3f,
}

// `object` comes from the list that culling has written.
@vertex
fn vertex(@location(0) position: vec3f, @location(1) normal: vec3f, @location(2) object: u32) -> Shaded {
    let matrix = matrices[object];
    let clip = style.view_projection * (matrix * vec4f(position, 1.0));
    let luck = f32((object * 2654435769u) >> 24u) / 255.0;
    // The meshes differ in width.
    let width = length(matrix[0].xyz);
    var colour = mix(vec3f(0.55, 0.62, 0.72), vec3f(0.9, 0.88, 0.84), luck);
    if width < 6.5 {
        colour = mix(vec3f(0.15, 0.42, 0.2), vec3f(0.4, 0.58, 0.22), luck);
    } else if width < 8.0 && normal.y > 0.1 {
        colour = mix(vec3f(0.72, 0.3, 0.2), vec3f(0.8, 0.5, 0.3), luck);
    }
    let light = 0.7 + 0.35 * dot(normal, vec3f(0.48, 0.8, 0.36));
    let lit = mix(colour, style.tint.rgb, style.tint.a) * light;
    return Shaded(clip, mix(lit, SKY, pow(saturate(clip.w / style.fog_depth), 2.0)));
}

@fragment
fn fragment(shaded: Shaded) -> @location(0) vec4f {
    return vec4f(shaded.colour, 1.0);
}
