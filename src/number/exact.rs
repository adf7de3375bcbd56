//! Exact arithmetic on binary fractions.

use super::{Arithmetic, Number, Rounding, Scalar, Truth};
use dashu_int::{
    IBig, Sign,
    ops::{BitTest, SquareRoot},
};

/// `mantissa · 2^exponent`. Mantissas of up to 128 bits, the usual case, live on the stack.
#[derive(Clone, Debug)]
pub(crate) struct Exact {
    mantissa: IBig,
    exponent: i32,
}

impl Arithmetic for Exact {
    type Input = f32;

    fn of(input: f32) -> Self {
        let bits = input.to_bits();
        let (field, fraction) = ((bits >> 23 & 0xff) as i32, (bits & 0x7f_ffff) as i32);
        let whole = if field == 0 { fraction } else { fraction | 1 << 23 };
        // Without its trailing zeros, a number on a grid stays short.
        let zeros = whole.trailing_zeros().min(23);
        let mantissa = if input < 0.0 { -(whole >> zeros) } else { whole >> zeros };
        Exact { mantissa: mantissa.into(), exponent: field.max(1) - 150 + zeros as i32 }
    }

    fn difference(a: f32, b: f32) -> Self {
        Self::of(a).plus(&Self::of(-b))
    }

    fn plus(&self, other: &Self) -> Self {
        let (fine, coarse) =
            if self.exponent < other.exponent { (self, other) } else { (other, self) };
        if fine.mantissa.is_zero() {
            return coarse.clone();
        }
        let aligned = &coarse.mantissa << (coarse.exponent - fine.exponent) as usize;
        Exact { mantissa: aligned + &fine.mantissa, exponent: fine.exponent }
    }

    fn negated(&self) -> Self {
        Exact { mantissa: -&self.mantissa, exponent: self.exponent }
    }

    fn times(&self, other: &Self) -> Self {
        Exact {
            mantissa: &self.mantissa * &other.mantissa,
            exponent: self.exponent + other.exponent,
        }
    }
}

impl Number for Exact {
    type Mask = bool;

    fn is_positive(&self) -> Truth<bool> {
        let yes = !self.mantissa.is_zero() && self.mantissa.sign() == Sign::Positive;
        Truth::from(yes)
    }

    fn is_below(a: f32, b: f32) -> Truth<bool> {
        Truth::from(a < b)
    }

    fn is_equal(a: f32, b: f32) -> Truth<bool> {
        Truth::from(a == b)
    }

    fn absolute(&self) -> Self {
        if self.is_positive().yes { self.clone() } else { self.negated() }
    }

    fn times_either(&self, a: &Self, b: &Self) -> [Self; 2] {
        let (a, b) = (self.times(a), self.times(b));
        if a.minus(&b).is_positive().yes { [b, a] } else { [a, b] }
    }
}

impl Exact {
    /// Rounds once. Its degree is at most 6.
    pub fn nearest_f32(&self) -> f32 {
        // An odd last digit stands for whatever was dropped, so the second rounding meets no false tie.
        let dropped = self.mantissa.bit_len().saturating_sub(50);
        let is_inexact = self.mantissa.trailing_zeros().is_some_and(|zeros| zeros < dropped);
        let mantissa = (&self.mantissa >> dropped) | IBig::from(is_inexact);
        let short = Exact { mantissa, exponent: self.exponent + dropped as i32 };
        short.to_f64() as f32
    }

    /// The value to within 2⁻⁵² of itself. Its degree is at most 6.
    pub fn to_f64(&self) -> f64 {
        if self.mantissa.is_zero() {
            return 0.0;
        }
        let dropped = self.mantissa.bit_len().saturating_sub(64);
        // Up to degree 6 the exponent lies within ±900, so this power of two is normal.
        let scale = f64::from_bits(((1023 + self.exponent + dropped as i32) as u64) << 52);
        (&self.mantissa >> dropped).to_f64().value() * scale
    }
}

/// The mantissa is lengthened first, so that an integer result has at least 64 bits.
impl Rounding for Exact {
    fn divide(&self, divisor: &Self) -> Self {
        if self.mantissa.is_zero() {
            return self.clone();
        }
        let shift = divisor.mantissa.bit_len() + 64;
        Exact {
            mantissa: (&self.mantissa << shift) / &divisor.mantissa,
            exponent: self.exponent - divisor.exponent - shift as i32,
        }
    }

    fn sqrt(&self) -> Self {
        let shift = 128 + (self.exponent & 1);
        let mantissa = (&self.mantissa << shift as usize).sqrt().into();
        Exact { mantissa, exponent: (self.exponent - shift) / 2 }
    }
}

impl Scalar for Exact {
    fn approximate(&self) -> Option<f64> {
        Some(self.to_f64())
    }
}
