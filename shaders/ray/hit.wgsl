// The records of hits.

// Twin of `DeviceHit`: the verdict, `t`, `u`, `v` and the object.
const HIT_WORDS = 5u;
// Twin of `Hit`: `t`, `u`, `v`, the object, the primitive, and `front` in the low byte of the last word. The host ignores the
// rest of that word, where a pass keeps what it needs to order the hit.
const LISTED_HIT_WORDS = 6u;

// `magnitudes` are the bits of `t`, `u` and `v`.
struct HitRecord {
    magnitudes: vec3u,
    id: vec2u,
    is_front: bool,
}

fn store_hit(index: u32, hit: HitRecord) {
    store_quad(HIT_WORDS * index, vec4u(HIT | select(0u, FRONT, hit.is_front) | (hit.id.y << PRIMITIVE_SHIFT), hit.magnitudes));
    answers[HIT_WORDS * index + 4u] = hit.id.x;
}

// An unresolved ray reads as a hit at the start of its range.
fn store_without_hit(index: u32, verdict: u32) {
    var t_and_object = vec2u(INFINITY_BITS, NOTHING);
    if verdict == UNSURE {
        t_and_object = vec2u(get_start_bits(load_ray_bits(index ^ batch.zero)), batch.parameters.placeholder_object);
    }
    store_quad(HIT_WORDS * index, vec4u(verdict, t_and_object.x, 0u, 0u));
    answers[HIT_WORDS * index + 4u] = t_and_object.y;
}

// A ray's first slot and its number of slots. In a stream they are the third list of inputs, two to a quad.
fn load_slots(index: u32) -> vec2u {
    if batch.strides.w != 0u {
        return vec2u(index, 1u) * batch.strides.w;
    }
    let pair = inputs[batch.starts.z + index / 2u];
    return select(pair.xy, pair.zw, (index & 1u) != 0u);
}

// Of the verdict that has a ray's count.
fn get_list_address(index: u32) -> u32 {
    return index * (1u + LISTED_HIT_WORDS * batch.strides.w);
}

// Slots follow their ray's verdict or, in a stream, all verdicts.
fn get_slot_address(slot: u32) -> u32 {
    return select(ray_index + 1u, batch.count, batch.strides.w == 0u) + LISTED_HIT_WORDS * slot;
}

// The low byte of `extra` is zero.
fn store_listed_hit(slot: u32, hit: HitRecord, extra: u32) {
    let address = get_slot_address(slot);
    store_quad(address, vec4u(hit.magnitudes, hit.id.x));
    answers[address + 4u] = hit.id.y;
    answers[address + 5u] = extra | u32(hit.is_front);
}

fn load_listed_hit(slot: u32) -> HitRecord {
    let address = get_slot_address(slot);
    return HitRecord(
        vec3u(answers[address], answers[address + 1u], answers[address + 2u]),
        vec2u(answers[address + 3u], answers[address + 4u]),
        (answers[address + 5u] & 1u) != 0u,
    );
}

fn load_slot_extra(slot: u32) -> u32 {
    return answers[get_slot_address(slot) + 5u] & ~0xffu;
}
