//! The exact `t` of a crossing: a fraction, or a root of a quadratic.

use super::{Rounding, Scalar};
use std::cmp::Ordering;

/// `(numerator ± √radicand) / denominator`, with a positive denominator.
#[derive(Clone)]
pub(crate) struct Root<N> {
    numerator: N,
    surd: Option<Surd<N>>,
    denominator: N,
}

/// A square root with a sign. It is not zero.
#[derive(Clone)]
struct Surd<N> {
    sign: Ordering,
    radicand: N,
}

impl<N: Scalar> Root<N> {
    /// The denominator is not zero.
    #[inline(always)]
    pub fn fraction(numerator: &N, denominator: &N) -> Option<Self> {
        Some(if denominator.is_negative().known()? {
            Root { numerator: numerator.negated(), surd: None, denominator: denominator.negated() }
        } else {
            Root { numerator: numerator.clone(), surd: None, denominator: denominator.clone() }
        })
    }

    /// Both values of `(numerator ± √radicand) / denominator`, the lower first. The radicand is not
    /// negative, and the denominator is positive.
    pub fn pair(numerator: &N, radicand: &N, denominator: &N) -> Option<[Self; 2]> {
        let is_double = !radicand.is_positive().known()?;
        Some([Ordering::Less, Ordering::Greater].map(|sign| Root {
            numerator: numerator.clone(),
            surd: (!is_double).then(|| Surd { sign, radicand: radicand.clone() }),
            denominator: denominator.clone(),
        }))
    }

    /// Whether the two of a pair are the same.
    pub fn is_double(&self) -> bool {
        self.surd.is_none()
    }

    /// The value, to within 2⁻²² of itself unless it underflows.
    #[inline(always)]
    pub fn approximate(&self) -> Option<f64> {
        let (numerator, denominator) =
            (self.numerator.approximate()?, self.denominator.approximate()?);
        let Some(surd) = &self.surd else { return Some(numerator / denominator) };
        let root = surd.radicand.approximate()?.sqrt() * f64::from(surd.sign as i8);
        if (numerator < 0.0) == (root < 0.0) {
            return Some((numerator + root) / denominator);
        }
        // Multiplying by the conjugate leaves the cancellation to a polynomial.
        let product = self.numerator.squared().minus(&surd.radicand).approximate()?;
        Some(product / (numerator - root) / denominator)
    }

    #[inline(always)]
    pub fn compare_with(&self, limit: f32) -> Option<Ordering> {
        if N::is_equal(limit, f32::INFINITY).known()? {
            return Some(Ordering::Less);
        }
        if N::is_equal(limit, f32::NEG_INFINITY).known()? {
            return Some(Ordering::Greater);
        }
        sign_of_sum(&self.numerator.minus(&self.denominator.times(&N::of(limit))), &self.surd)
    }

    pub fn compare(&self, other: &Self) -> Option<Ordering> {
        let scaled = |root: &Self, factor: &N, sign: fn(Ordering) -> Ordering| {
            root.surd.as_ref().map(|surd| Surd {
                sign: sign(surd.sign),
                radicand: surd.radicand.times(&factor.squared()),
            })
        };
        let rational = self
            .numerator
            .times(&other.denominator)
            .minus(&other.numerator.times(&self.denominator));
        let ours = scaled(self, &other.denominator, |sign| sign);
        let theirs = scaled(other, &self.denominator, Ordering::reverse);
        let (ours, theirs) = match (ours, theirs) {
            (Some(ours), Some(theirs)) => (ours, theirs),
            (ours, theirs) => return sign_of_sum(&rational, &ours.or(theirs)),
        };
        // The sum is x + theirs, where x² − theirs² has just one square root left.
        let x = sign_of_sum(&rational, &Some(ours.clone()))?;
        if x != theirs.sign.reverse() {
            return Some(theirs.sign);
        }
        let twice = rational.plus(&rational);
        let sign = product(twice.sign()?, ours.sign);
        let cross_term =
            sign.is_ne().then(|| Surd { sign, radicand: twice.squared().times(&ours.radicand) });
        let squares = rational.squared().plus(&ours.radicand).minus(&theirs.radicand);
        Some(product(x, sign_of_sum(&squares, &cross_term)?))
    }
}

impl<N: Rounding> Root<N> {
    /// The numerator, the radicand with the sign of its square root, and the denominator.
    pub fn to_parts(&self) -> [N; 3] {
        let radicand = self
            .surd
            .as_ref()
            .map_or(N::of(0.0), |surd| surd.radicand.times(&N::of(f32::from(surd.sign as i8))));
        [self.numerator.clone(), radicand, self.denominator.clone()]
    }

    /// The inverse of [`Self::to_parts`].
    pub fn from_parts([numerator, radicand, denominator]: [N; 3]) -> Option<Self> {
        let sign = radicand.sign()?;
        let radicand = radicand.times(&N::of(f32::from(sign as i8)));
        Some(Root { numerator, surd: sign.is_ne().then_some(Surd { sign, radicand }), denominator })
    }

    /// [`Self::approximate`] without `f64`: the value to within 2⁻²⁵ of itself.
    pub fn evaluate(&self) -> Option<N> {
        let Some(surd) = &self.surd else { return Some(self.numerator.divide(&self.denominator)) };
        let root = surd.radicand.sqrt().times(&N::of(f32::from(surd.sign as i8)));
        if self.numerator.is_negative().known()? == surd.sign.is_lt() {
            return Some(self.numerator.plus(&root).divide(&self.denominator));
        }
        let product = self.numerator.squared().minus(&surd.radicand);
        Some(product.divide(&self.numerator.minus(&root).times(&self.denominator)))
    }
}

#[inline]
fn sign_of_sum<N: Scalar>(rational: &N, surd: &Option<Surd<N>>) -> Option<Ordering> {
    let sign = rational.sign()?;
    match surd {
        None => Some(sign),
        Some(surd) if sign != surd.sign.reverse() => Some(surd.sign),
        Some(surd) => Some(product(sign, rational.squared().minus(&surd.radicand).sign()?)),
    }
}

fn product(a: Ordering, b: Ordering) -> Ordering {
    (a as i8 * b as i8).cmp(&0)
}
