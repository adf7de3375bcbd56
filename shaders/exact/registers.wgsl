// The interpreter's registers, which hold binary fractions of any length. Twin of `src/number/exact.rs`, with the register
// numbers of `src/number/recording/mod.rs`.

const QUERY = 0u;
const SHAPE = 11u;
const CONSTANTS = 33u;
const FIRST_ROOT = 37u;
const SECOND_ROOT = 40u;
const OUTPUTS = 43u;
// Each input and constant has the limb with its register's number.
const FIRST_FREE_LIMB = FIRST_ROOT;
const MAX_LIMBS = 63u;

// ±(limbs[start..start + count], least significant first)·2^exponent. The top limb is not zero, and zero has no limbs.
struct BigFloat {
    start: u32,
    count: u32,
    is_negative: bool,
    exponent: i32,
}

// Limbs are allocated in order, and all freed at once.
var<private> limb_count: u32;
// Set when the item is past a limit of the exact pass. Results then mean nothing.
var<private> has_exceeded_limit: bool;

fn read_limb(index: u32) -> u32 {
    return read_memory(FIRST_LIMB_WORD + index);
}

fn write_limb(index: u32, limb: u32) {
    write_memory(FIRST_LIMB_WORD + index, limb);
}

// A register has the fields in 10, 6, 1 and 15 bits. No predicate has a degree above 50, so no exponent exceeds 2^13.
fn pack_number(number: BigFloat) -> u32 {
    return number.start | (number.count << 10u) | (u32(number.is_negative) << 16u) | (bitcast<u32>(number.exponent) << 17u);
}

fn unpack_number(word: u32) -> BigFloat {
    return BigFloat(word & 1023u, (word >> 10u) & MAX_LIMBS, (word & 0x10000u) != 0u, bitcast<i32>(word) >> 17u);
}

// Whether `count` limbs are free from `limb_count` on. Every write to a limb comes after this check.
fn reserve_limbs(count: u32) -> bool {
    let fits = count <= MAX_LIMBS && limb_count + count <= LIMB_CAPACITY;
    has_exceeded_limit = has_exceeded_limit || !fits;
    return fits;
}

// Infinity becomes 2^128. Without its trailing zeros, a number on a grid stays short.
fn set_input(register_index: u32, bits: u32) {
    let biased_exponent = (bits >> 23u) & 0xffu;
    let mantissa = (bits & 0x7fffffu) | select(0u, 0x800000u, biased_exponent != 0u);
    let zero_count = firstTrailingBit(mantissa | 0x800000u);
    write_limb(register_index, mantissa >> zero_count);
    let exponent = i32(max(biased_exponent, 1u) + zero_count) - 150;
    write_memory(register_index, pack_number(BigFloat(register_index, u32(mantissa != 0u), bits >= SIGN_BIT, exponent)));
}

fn set_input_triple(first_register: u32, bits: vec3u) {
    set_input(first_register, bits.x);
    set_input(first_register + 1u, bits.y);
    set_input(first_register + 2u, bits.z);
}

fn set_constants() {
    set_input_triple(CONSTANTS, bitcast<vec3u>(vec3f(0.0, 1.0, 0.5)));
    set_input(CONSTANTS + 3u, INFINITY_BITS);
}

// It also frees the limbs of the last shape's programs.
fn set_shape_input(shape: ShapeBits) {
    limb_count = FIRST_FREE_LIMB;
    set_input_triple(SHAPE, shape.first);
    set_input_triple(SHAPE + 3u, shape.second);
    set_input_triple(SHAPE + 6u, shape.third);
}

// One unsigned comparison would do, but FXC takes `count - 1 < count` for false.
fn get_limb(number: BigFloat, index: i32) -> u32 {
    if index >= 0 && index < i32(number.count) {
        return read_limb(number.start + u32(index));
    }
    return 0u;
}

// The number is at least 2^(result - 1), and under 2^result. That of zero is below any other.
fn get_top_exponent(number: BigFloat) -> i32 {
    let bit_count = 32u * number.count + firstLeadingBit(get_limb(number, i32(number.count) - 1) | 1u) - 31u;
    return select(number.exponent + i32(bit_count), -0x4000, number.count == 0u);
}

// The top 32 bits of a number that is not zero. They stand for it times 2^(32 - top exponent), to within 2^-31.
fn get_top_bits(number: BigFloat) -> u32 {
    let top = get_limb(number, i32(number.count) - 1);
    let length = firstLeadingBit(top | 1u);
    return (top << (31u - length)) | ((get_limb(number, i32(number.count) - 2) >> 1u) >> length);
}

// The bits of the finite float that is nearest to a register's value times 2^scale_exponent. Zero is never negative.
fn round_register(register_index: u32, scale_exponent: i32) -> u32 {
    let number = unpack_number(read_memory(register_index));
    let biased_exponent = min(get_top_exponent(number) + scale_exponent + 125, 254);
    let dropped_bits = u32(7 + max(-biased_exponent, 0));
    if number.count == 0u || dropped_bits > 31u {
        return 0u;
    }
    // The mantissa's leading bit adds 1 to the exponent.
    let mantissa = ((get_top_bits(number) >> dropped_bits) + 1u) >> 1u;
    let magnitude = min((u32(max(biased_exponent, 0)) << 23u) + mantissa, MAX_FLOAT_BITS);
    return magnitude | select(0u, SIGN_BIT, number.is_negative && magnitude != 0u);
}
