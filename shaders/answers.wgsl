// The verdict, which is the first word of every result. `layouts.wgsl` shows the same to the host's shaders.

// Its low two bits. The bits above them are a count, or FRONT and a primitive.
const UNSURE = 1u;
const MISS = 2u;
const HIT = 3u;
const STATUS_BITS = 3u;
const STATUS_SHIFT = 2u;
const FRONT = 4u;
const PRIMITIVE_SHIFT = 3u;
// Whole verdicts. UNFINISHED has the low bits of UNSURE, so that neither reads as a miss. Zero means that no shader has
// reached the item.
const INVALID = 4u;
const UNFINISHED = 5u;

const NOTHING = 0xffffffffu;

fn is_proved(verdict: u32) -> bool {
    return (verdict & MISS) != 0u;
}

fn encode_count(count: u32) -> u32 {
    return select(MISS, HIT, count > 0u) | (count << STATUS_SHIFT);
}
