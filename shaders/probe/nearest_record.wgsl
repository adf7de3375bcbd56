// The result of a nearest point.

// Twin of `DeviceNearest`: the verdict, the distance, the offset and the object.
const NEAREST_WORDS = 6u;
const NAN_BITS = 0x7fc00000u;

struct NearestRecord {
    verdict: u32,
    // The bits of the distance and of the offset.
    magnitudes: vec4u,
    object: u32,
}

fn store_nearest(index: u32, record: NearestRecord) {
    answers[NEAREST_WORDS * index] = record.verdict;
    store_quad(NEAREST_WORDS * index + 1u, record.magnitudes);
    answers[NEAREST_WORDS * index + 5u] = record.object;
}

// An unresolved point reads as lying on a surface.
fn store_without_nearest(index: u32, verdict: u32) {
    if verdict == UNSURE {
        store_nearest(index, NearestRecord(verdict, vec4u(), batch.parameters.placeholder_object));
    } else {
        store_nearest(index, NearestRecord(verdict, vec4u(INFINITY_BITS, vec3u(NAN_BITS)), NOTHING));
    }
}
