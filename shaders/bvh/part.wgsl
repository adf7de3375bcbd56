// One part of a scene, and reading it. Twin of `Part` in `src/gpu/layout.rs`, and of `src/gpu/scene/packing.rs`.
//
// A link is the address of a node, a primitive or an instance, in 16-byte quads.

struct Part {
    low: vec3f,
    root: u32,
    high: vec3f,
    // The parts of a scene are traversed in order.
    index: u32,
    is_last: u32,
    // Whether every coordinate is within RANGE.
    is_ordinary: u32,
    // Whether a member is removed, or has a mask of zero.
    hides_some: u32,
    // The exclusive or of the first quads of `page` and `instances`.
    checksum: u32,
    // Without instances, each primitive has an owner of two words. With a stride of 0, all have the first.
    first_primitive: u32,
    first_owner: u32,
    owner_stride: u32,
    // Whether a model has several BVHs, and so an instance of it several records.
    has_split_models: u32,
}

@group(1) @binding(0) var<uniform> part: Part;
// Primitives, and the nodes above them.
@group(1) @binding(1) var<storage, read> page: array<vec4u>;
// These are textures because some devices allow only four storage buffers. The first has the instances and the nodes above
// them, and the others a word and a bit for each member of the layer.
@group(1) @binding(2) var instances: texture_2d<u32>;
@group(1) @binding(3) var masks: texture_2d<u32>;
@group(1) @binding(4) var removed: texture_2d<u32>;

const LEAF = 0x80000000u;
const UPPER = 0x40000000u;
const ADDRESS = 0x3fffffffu;
// Links that end a traversal.
const FINISHED = NOTHING;
const ABORTED = NOTHING - 1u;

const SHAPE_QUADS = 2u + u32(FIELDS == 9u);
// A primitive's last word has its index above these bits.
const ENDS_LEAF = 1u;
const AXIS_BITS = 6u;
// In a triangle's fourth word: it is in several leaves.
const IS_SPLIT = 0x40000000u;

// Twin of `Filter`.
struct QueryFilter {
    mask: u32,
    sides: u32,
    ignored: vec2u,
}

struct Primitive {
    fields: ShapeBits,
    // A triangle's normal, divided by its largest component: the next two components, in cyclic order.
    normal: vec2u,
    tag: u32,
}

struct Instance {
    // The mesh's largest coordinate, or infinity if the instance is out of range.
    extent_bits: u32,
    root: u32,
    object: u32,
    member: u32,
    is_mirrored: bool,
}

fn load_instance_quad(address: u32) -> vec4u {
    return load_texel(instances, address);
}

// GL does not report a buffer that found no memory, which then reads as zeros.
fn can_traverse_part() -> bool {
    var first = page[0];
    if HAS_INSTANCES {
        first ^= load_instance_quad(0u);
    }
    return part.is_ordinary != 0u && (first.x ^ first.y ^ first.z ^ first.w) == part.checksum;
}

fn load_primitive(address: u32) -> Primitive {
    let first = page[address];
    let second = page[address + 1u];
    if FIELDS == 9u {
        let third = page[address + 2u];
        return Primitive(ShapeBits(first.xyz, second.xyz, third.xyz), vec2u(first.w & ~IS_SPLIT, second.w), third.w);
    }
    return Primitive(ShapeBits(first.xyz, vec3u(first.w, second.xy), vec3u(second.z, 0u, 0u)), vec2u(), second.w);
}

fn get_stored_normal(primitive: Primitive) -> StoredNormal {
    return StoredNormal((primitive.tag & AXIS_BITS) >> 1u, bitcast<vec2f>(primitive.normal));
}

// It is false for a triangle of zero area and for an empty box.
fn is_hittable(primitive: Primitive) -> bool {
    return (primitive.tag & AXIS_BITS) != AXIS_BITS;
}

fn load_instance(address: u32) -> Instance {
    let quad = load_instance_quad(address + 3u);
    return Instance(quad.x, quad.y, quad.z, quad.w >> 1u, (quad.w & 1u) != 0u);
}

// The rows of the matrix, each with its translation.
fn load_instance_transform(address: u32) -> array<vec4u, 3> {
    let x = load_instance_quad(address + 5u);
    let y = load_instance_quad(address + 6u);
    return array(
        vec4u(x.xyz, load_instance_quad(address).w),
        vec4u(y.xyz, load_instance_quad(address + 1u).w),
        vec4u(x.w, y.w, load_instance_quad(address + 4u).w, load_instance_quad(address + 2u).w),
    );
}

// A primitive's object, and its member of the layer.
fn load_owner(address: u32, instance: u32) -> vec2u {
    if HAS_INSTANCES {
        let loaded = load_instance(instance);
        return vec2u(loaded.object, loaded.member);
    }
    let index = (address - part.first_primitive) / SHAPE_QUADS * part.owner_stride;
    let pair = page[part.first_owner + index / 2u];
    return select(pair.xy, pair.zw, (index & 1u) != 0u);
}

fn load_primitive_index(address: u32) -> u32 {
    return page[address + SHAPE_QUADS - 1u].w >> PRIMITIVE_SHIFT;
}

// The object and the primitive's index in it.
fn load_primitive_id(address: u32, instance: u32) -> vec2u {
    return vec2u(load_owner(address, instance).x, load_primitive_index(address));
}

fn load_filter(index: u32) -> QueryFilter {
    var words = batch.shared_filter;
    if batch.strides.y != 0u {
        words = input_quad(input_address(1u, index));
    }
    return QueryFilter(words.x, words.y, words.zw);
}

fn is_member_visible(member: u32, mask: u32) -> bool {
    if part.hides_some == 0u && mask == NOTHING {
        return true;
    }
    let is_removed = ((load_texel(removed, member / 32u).x >> (member % 32u)) & 1u) != 0u;
    return !is_removed && (load_texel(masks, member).x & mask) != 0u;
}

// An instance's mask has been tested on entry.
fn passes_filter(query_filter: QueryFilter, address: u32, instance: u32) -> bool {
    return any(load_primitive_id(address, instance) != query_filter.ignored)
        && (HAS_INSTANCES || is_member_visible(load_owner(address, instance).y, query_filter.mask));
}
