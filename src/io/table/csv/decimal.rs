//! Reads a number off the start of some text.
//!
//! Signs and lengths vary at random in a table, and a general parser mispredicts both. So the usual
//! numbers are read with vector instructions and no branch on either, and it gets only the rest.

use fearless_simd::{prelude::*, u8x16, u8x32, u16x8, u16x16, u32x4, u32x8, u64x2, u64x4};

/// The bytes that a usual number ends within.
const WINDOW: usize = 32;
/// The digits, and any minus, that it has at most.
const MAX_DIGITS: usize = 24;

/// The nearest value, and how many bytes the number takes.
#[inline(always)]
pub(super) fn leading(simd: impl Simd, text: &[u8]) -> Option<(f64, usize)> {
    if cfg!(target_endian = "little")
        && let Some(window) = text.first_chunk()
        && let Some(number) = usual(simd, window)
    {
        return Some(number);
    }
    Some(any(text)).filter(|&(_, length)| length > 0)
}

/// A length of 0 stands for no number, so that the result stays in registers.
#[cold]
#[inline(never)]
fn any(text: &[u8]) -> (f64, usize) {
    fast_float2::parse_partial(text).unwrap_or_default()
}

#[inline(always)]
fn usual<S: Simd>(simd: S, window: &[u8; WINDOW]) -> Option<(f64, usize)> {
    let (bytes, is_negative) = (u8x32::from_slice(simd, window), window[0] == b'-');
    // A minus passes for a leading zero.
    let non_digits = (bytes - b'0').simd_gt(9).to_bitmask() as u32 ^ u32::from(is_negative);
    let point = non_digits.trailing_zeros() as usize;
    let (end, decimals) = if *window.get(point)? == b'.' {
        let end = (non_digits & (non_digits - 1)).trailing_zeros() as usize;
        (end, end - point - 1)
    } else {
        (point, 0)
    };
    if !(1 + usize::from(is_negative)..=MAX_DIGITS).contains(&(point + decimals)) {
        return None;
    }
    let (places, length) = if matches!(window.get(end)?, b'e' | b'E') {
        (decimals.checked_add_signed(-exponent(&window[end + 1..])?)?, end + 4)
    } else {
        (decimals, end)
    };

    let size = if end < 16
        && let Some(power) = POWERS_OF_TEN.get(places)
    {
        let bytes = u8x16::from_slice(simd, &window[..16]);
        let fours = fours::<_, _, u16x8<S>, u32x4<S>>(simd, bytes, point, decimals);
        let [middle, low] = fours.bitcast::<u64x2<S>>().into();
        // Both numbers are exact in `f64`, so their quotient is rounded only once.
        sixteen_digits(middle, low).cast_signed() as f64 / power
    } else {
        let fours = fours::<_, _, u16x16<S>, u32x8<S>>(simd, bytes, point, decimals);
        let [_, high, middle, low] = fours.bitcast::<u64x4<S>>().into();
        let high = Some(eight_digits(high)).filter(|&high| high < 1000)?;
        divide(high * 10u64.pow(16) + sixteen_digits(middle, low), places)?
    };
    Some((f64::from_bits(size.to_bits() | u64::from(is_negative) << 63), length))
}

/// An exponent as C writes it, with a sign and two digits.
#[inline(always)]
fn exponent(text: &[u8]) -> Option<isize> {
    let &[sign, tens, ones, next] = text.first_chunk()?;
    let [tens, ones, next] = [tens, ones, next].map(|digit| isize::from(digit.wrapping_sub(b'0')));
    // In ASCII, a comma lies between plus and minus.
    let sign = isize::from(b',') - isize::from(sign);
    (sign * sign == 1 && tens < 10 && ones < 10 && next >= 10).then_some(sign * (10 * tens + ones))
}

/// Moves a number's digits to the end of the vector, without the point and with zeros before them,
/// and joins each four into one lane.
#[inline(always)]
fn fours<S: Simd, Ones, Twos, Fours>(simd: S, bytes: Ones, point: usize, decimals: usize) -> Fours
where
    Ones: SimdInt<S, Element = u8, ByteVector = Ones>,
    Twos: SimdInt<S, Element = u16, ByteVector = Ones>,
    Fours: SimdInt<S, Element = u32, ByteVector = Ones>,
{
    let lanes = Ones::from_fn(
        simd,
        #[inline(always)]
        |lane| lane as u8,
    );
    // A source before the start wraps around, and so gives zero.
    let sources = lanes + ((point + decimals) as u8).wrapping_sub(Ones::LEN as u8);
    let sources = lanes.simd_ge((Ones::LEN - decimals) as u8).select(sources + 1, sources);
    let ones = bytes.saturating_sub(b'0').swizzle_dyn_precise(sources);
    // The earlier of two neighbours is the lower half of their lane.
    let twos = (ones.bitcast::<Twos>() * (1 + (10 << 8))) >> 8;
    (twos.bitcast::<Fours>() * (1 + (100 << 16))) >> 16
}

#[inline(always)]
fn eight_digits(fours: u64) -> u64 {
    fours.wrapping_mul(1 + (10_000 << 32)) >> 32
}

#[inline(always)]
fn sixteen_digits(high_fours: u64, low_fours: u64) -> u64 {
    eight_digits(high_fours) * 10u64.pow(8) + eight_digits(low_fours)
}

/// Those that are exact in `f64`.
const POWERS_OF_TEN: [f64; 23] = {
    let (mut powers, mut k) = ([1.0; _], 1);
    while k < powers.len() {
        powers[k] = 10.0 * powers[k - 1];
        k += 1;
    }
    powers
};

/// For each `k`, 10⁻ᵏ as a fraction of 2⁶⁴ in [½, 1) that is short by at most 2⁻⁶⁴, and its power of two.
const TENTHS: [(u64, i32); 28] = {
    let (mut tenths, mut k) = ([(0, 0); _], 0);
    while k < tenths.len() {
        let fives = 5u128.pow(k as u32);
        let bits = fives.next_power_of_two().ilog2();
        tenths[k] = (((1 << (63 + bits)) / fives) as u64, 1 - (bits + k as u32) as i32);
        k += 1;
    }
    tenths
};

/// The nearest value to `whole` / 10^`places`, unless that is too close to halfway between two.
/// This is the first step of the Eisel-Lemire method.
#[inline(always)]
fn divide(whole: u64, places: usize) -> Option<f64> {
    let &(fraction, power) = TENTHS.get(places)?;
    let zeros = (whole | 1).leading_zeros();
    // This is short by less than 2: 1 for the table, and 1 for the half that is dropped.
    let product = ((u128::from(whole << zeros) * u128::from(fraction)) >> 64) as u64;
    let scale = f64::from_bits(((1023 + 1 + power - zeros as i32) as u64) << 52);
    // So the true half is in [low, low + 2), and rounds as both ends do if they agree.
    let low = (product >> 1) as i64;
    let high = low + 2 * i64::from(whole != 0);
    (low as f64 == high as f64).then_some(low as f64 * scale)
}
