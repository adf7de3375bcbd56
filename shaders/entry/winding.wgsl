// Each point's generalised winding number, in the place of a `Least`'s bound. Twin of `src/cpu/probing/winding.rs`,
// one lane at a time, on the layout of `src/scene/patches.rs`.

struct Head {
    root: u32,
    width: u32,
    is_ordinary: u32,
}

@group(1) @binding(0) var<uniform> head: Head;
@group(1) @binding(1) var<storage, read> words: array<u32>;

const LEAF = 0x80000000u;
const STAND = 0x40000000u;
const PATCH_FIELDS = 36u;
const STACK_SIZE = 32u;
const STEP_LIMIT = 60000u;
const BUDGET = 0.009f;
const FIRST_TOLERANCE = 4e-5f;

// Its matrices are divided by the stretch, apart from `linear`, which is transposed.
struct Lens {
    linear: mat3x3f,
    translation: vec3f,
    stretch: f32,
    slack: f32,
    back: mat3x3f,
    normals_back: mat3x3f,
    metric: mat3x3f,
    volume: f32,
    handedness: f32,
}

const IDENTITY = mat3x3f(1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0);
const WORLD = Lens(IDENTITY, vec3f(), 1.0, 0.0, IDENTITY, IDENTITY, IDENTITY, 1.0, 1.0);

fn triple(at: u32, step: u32) -> vec3f {
    return bitcast<vec3f>(vec3u(words[at], words[at + step], words[at + 2u * step]));
}

fn load_stand(at: u32) -> Lens {
    let linear = mat3x3f(triple(at, 1u), triple(at + 3u, 1u), triple(at + 6u, 1u));
    let translation = triple(at + 9u, 1u);
    // The handedness, the stretch and the model's extent.
    let sizes = triple(at + 12u, 1u);
    let back = linear * (1.0 / sizes.y);
    let normals_back = mat3x3f(cross(back[1], back[2]), cross(back[2], back[0]), cross(back[0], back[1])) * sizes.x;
    let reach = largest(vec3f(sum(abs(linear[0])), sum(abs(linear[1])), sum(abs(linear[2]))) * sizes.z + abs(translation));
    let slack = reach * (8.0 * ROUNDOFF) + 0x1p-80f;
    return Lens(linear, translation, sizes.y, slack, back, normals_back, back * transpose(back), abs(determinant(back)), sizes.x);
}

fn way(lens: Lens, point: vec3f, at: u32) -> vec3f {
    return fenced(fenced(triple(at, head.width) * lens.linear + lens.translation) - point);
}

struct Moments {
    zeroth: f32,
    first: vec3f,
    second: mat3x3f,
}

fn load_moments(at: u32) -> Moments {
    let squares = triple(at + 4u * head.width, head.width);
    let products = triple(at + 7u * head.width, head.width);
    let second = mat3x3f(vec3f(squares.x, products.xz), vec3f(products.x, squares.y, products.y), vec3f(products.zy, squares.z));
    return Moments(bitcast<f32>(words[at]), triple(at + head.width, head.width), second);
}

// The three terms for one axis of the normal, apart from those that its own part of `a` is no factor of.
fn terms(moments: Moments, b: vec3f, metric: mat3x3f) -> vec3f {
    let spread = dot(moments.second[0], metric[0]) + dot(moments.second[1], metric[1]) + dot(moments.second[2], metric[2]);
    return vec3f(moments.zeroth, -3.0 * dot(moments.first, b), 7.5 * dot(b, moments.second * b) - 1.5 * spread);
}

fn patch_share(lens: Lens, point: vec3f, at: u32) -> vec2f {
    let seen = way(lens, point, at);
    // The radius, the area and the integral of the cubes.
    let sizes = triple(at + 3u * head.width, head.width);
    let distance = sqrt(dot(seen, seen) + SMALLEST_NORMAL);
    let radius = max(sizes.x * lens.stretch, distance * 0x1p-30f);
    if distance <= max(max(2.0 * radius, 64.0 * lens.slack), 1.0 / RANGE) {
        return UNBOUNDED;
    }
    let ratio = radius / distance;
    let weight = ratio * ratio * (0.25 / PI);
    let rest = 4.0 * sizes.z * ratio * ratio * ratio / ((1.0 - ratio) * (1.0 - ratio));
    let error = (rest + sizes.y * (32.0 * lens.slack / distance + 512.0 * ROUNDOFF)) * weight;

    let a = lens.normals_back * (seen / distance);
    let b = lens.back * (seen / distance);
    let x = load_moments(at + 6u * head.width);
    let y = load_moments(at + 16u * head.width);
    let z = load_moments(at + 26u * head.width);
    let others = vec3f(0.0, x.first.x + y.first.y + z.first.z, -3.0 * dot(x.second[0] + y.second[1] + z.second[2], b));
    let all_terms = mat3x3f(terms(x, b, lens.metric), terms(y, b, lens.metric), terms(z, b, lens.metric)) * a + others * lens.volume;
    return vec2f(dot(all_terms, vec3f(1.0, ratio, ratio * ratio)) * weight, error);
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let index = begin_dispatch(id.x);
    if index >= batch.count {
        return;
    }
    answers[3u * index] = UNFINISHED;
    if head.is_ordinary == 0u || !is_within_range(input_triple(input_address(0u, index))) {
        return;
    }
    let point = bitcast<vec3f>(input_triple(input_address(0u, index)));
    var lens = WORLD;
    var lens_height = 0u;
    // A link, and its next lane.
    var stack: array<vec2u, STACK_SIZE>;
    stack[0] = vec2u(head.root, 0u);
    var height = 1u;
    var total = vec2f();
    var tolerance = FIRST_TOLERANCE;
    for (var steps = 0u; steps < STEP_LIMIT; steps++) {
        let top = stack[height - 1u];
        let at = top.x % STAND * head.width + top.y;
        var link = 0u;
        var share = vec2f();
        if top.x >= LEAF {
            let rows = 3u * head.width;
            share = share_of(mat3x3f(way(lens, point, at), way(lens, point, at + rows), way(lens, point, at + 2u * rows)), lens.slack);
            share.x *= lens.handedness;
            if share.y >= BUDGET {
                return;
            }
        } else {
            link = words[at + PATCH_FIELDS * head.width];
            if link != NOTHING {
                share = patch_share(lens, point, at);
            }
        }
        let opens = top.x < LEAF && share.y >= tolerance;
        stack[height - 1u].y++;
        if top.y + 1u == head.width || link == NOTHING {
            height--;
        }
        if opens {
            if height == STACK_SIZE {
                return;
            }
            if (link & STAND) != 0u {
                lens = load_stand(link % STAND * head.width);
                lens_height = height + 1u;
                link = words[link % STAND * head.width + 15u];
            }
            stack[height] = vec2u(link, 0u);
            height++;
        } else {
            // Each sum adds a rounding of the total.
            total += share + vec2f(0.0, abs(total.x) * ROUNDOFF);
        }
        if height < lens_height {
            lens = WORLD;
            lens_height = 0u;
        }
        if height == 0u {
            if total.y <= BUDGET {
                answers[3u * index] = HIT;
                answers[3u * index + 2u] = bitcast<u32>(total.x);
                return;
            }
            tolerance *= 0.7 * (BUDGET / total.y) * (BUDGET / total.y);
            total = vec2f();
            stack[0] = vec2u(head.root, 0u);
            height = 1u;
        }
    }
}
