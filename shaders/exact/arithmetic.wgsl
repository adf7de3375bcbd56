// Sums and products without rounding, and quotients and roots with it. They need only 32-bit integers.

// The low and the high word.
fn multiply_words(a: u32, b: u32) -> vec2u {
    let low = (a & 0xffffu) * (b & 0xffffu);
    let first_cross = (a >> 16u) * (b & 0xffffu) + (low >> 16u);
    let second_cross = (a & 0xffffu) * (b >> 16u) + (first_cross & 0xffffu);
    return vec2u(a * b, (a >> 16u) * (b >> 16u) + (first_cross >> 16u) + (second_cross >> 16u));
}

fn add_numbers(first: BigFloat, second: BigFloat) -> BigFloat {
    if first.count == 0u {
        return second;
    } else if second.count == 0u {
        return first;
    }
    let tops = vec2i(get_top_exponent(first), get_top_exponent(second));
    var result = BigFloat(limb_count, 0u, select(first.is_negative, second.is_negative, tops.y > tops.x), min(first.exponent, second.exponent));
    let count = u32(max(tops.x, tops.y) - result.exponent) / 32u + 1u;
    if !reserve_limbs(count) {
        return BigFloat();
    }
    // With opposite signs, the two's complement of the shorter number is added.
    let is_difference = first.is_negative != second.is_negative;
    let complements = select(vec2u(), vec2u(NOTHING), vec2(is_difference) & vec2(tops.y > tops.x, tops.y <= tops.x));
    let shifts = vec2i(first.exponent, second.exponent) - result.exponent;
    let bit_shifts = vec2u(shifts) & vec2u(31u);
    var lower_limbs = vec2u();
    var carry = u32(is_difference);
    var index = 0u;
    loop {
        let sources = vec2i(i32(index)) - (shifts >> vec2u(5u));
        let current_limbs = vec2u(get_limb(first, sources.x), get_limb(second, sources.y));
        let terms = ((current_limbs << bit_shifts) | ((lower_limbs >> vec2u(1u)) >> (31u - bit_shifts))) ^ complements;
        let partial_sum = terms.x + terms.y;
        let limb = partial_sum + carry;
        carry = u32(partial_sum < terms.x || limb < partial_sum);
        write_limb(result.start + index, limb);
        lower_limbs = current_limbs;
        index++;
        result.count = select(result.count, index, limb != 0u);
        if index >= count {
            break;
        }
    }
    // Of two numbers with the same length, the larger may have been subtracted.
    if is_difference && carry == 0u {
        result.is_negative = !result.is_negative;
        carry = 1u;
        for (index = 0u; index < count; index++) {
            let limb = ~read_limb(result.start + index) + carry;
            carry &= u32(limb == 0u);
            write_limb(result.start + index, limb);
            result.count = select(result.count, index + 1u, limb != 0u);
        }
    }
    limb_count += result.count;
    return result;
}

// Schoolbook multiplication, in one loop so that invocations with different lengths stay together.
fn multiply_numbers(first: BigFloat, second: BigFloat) -> BigFloat {
    let count = first.count + second.count;
    if first.count == 0u || second.count == 0u || !reserve_limbs(count) {
        return BigFloat();
    }
    let start = limb_count;
    var row = 0u;
    var column = 0u;
    var carry = 0u;
    loop {
        let product = multiply_words(read_limb(first.start + row), read_limb(second.start + column));
        let partial_sum = product.x + select(read_limb(start + row + column), 0u, row == 0u);
        let limb = partial_sum + carry;
        carry = product.y + u32(partial_sum < product.x) + u32(limb < partial_sum);
        write_limb(start + row + column, limb);
        column++;
        if column == second.count {
            write_limb(start + row + column, carry);
            carry = 0u;
            column = 0u;
            row++;
        }
        if row >= first.count {
            break;
        }
    }
    let result_count = count - u32(read_limb(start + count - 1u) == 0u);
    limb_count += result_count;
    return BigFloat(start, result_count, first.is_negative != second.is_negative, first.exponent + second.exponent);
}

fn allocate_limb(limb: u32, is_negative: bool, exponent: i32) -> BigFloat {
    if !reserve_limbs(1u) {
        return BigFloat();
    }
    write_limb(limb_count, limb);
    limb_count++;
    return BigFloat(limb_count - 1u, 1u, is_negative, exponent);
}

// The quotient of the top 32 bits times 2^22 is estimated in f32, to within 8. The exact remainder then gives 8 more bits.
// The result is at least 2^29 and errs by under 1.01, and each truncated operand by 2^-31, so all by under 2^-28.
fn divide_numbers(dividend: BigFloat, divisor: BigFloat) -> BigFloat {
    if dividend.count == 0u || divisor.count == 0u {
        return BigFloat();
    }
    let above = get_top_bits(dividend);
    let below = get_top_bits(divisor);
    let coarse = u32(f32(above) / f32(below) * 0x1p22f);
    let product = multiply_words(coarse, below);
    let low = (above << 22u) - product.x;
    let high = (above >> 10u) - product.y - u32((above << 22u) < product.x);
    // The remainder is under 2^36 in size, and this is a 256th of it.
    let remainder = bitcast<i32>((high << 24u) | (low >> 8u));
    let quotient = (coarse << 8u) + bitcast<u32>(i32(round(f32(remainder) * 0x1p16f / f32(below))));
    let exponent = get_top_exponent(dividend) - get_top_exponent(divisor) - 30;
    return allocate_limb(quotient, dividend.is_negative != divisor.is_negative, exponent);
}

// To within 2^-20: the conversion has one rounding, and the root 4.5.
fn estimate_sqrt(number: BigFloat) -> BigFloat {
    if number.count == 0u {
        return BigFloat();
    }
    let exponent = get_top_exponent(number) - 32;
    let root = sqrt(f32(get_top_bits(number)) * f32(1 + (exponent & 1)));
    return allocate_limb(u32(root * 0x1p14f), false, (exponent >> 1u) - 14);
}
