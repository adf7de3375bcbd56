//! Ray against plane: `t = −(n·o + offset) / (n·d)`.

use super::{Meeting, Passage, Rule, Target, triple};
use crate::number::{Arithmetic, Estimate, Float, Lanes, Number, Root, Scalar, dot, vector};
use crate::shape::{Path, Plane, fields};
use fearless_simd::Simd;

/// The determinant, and `t` multiplied by it.
#[inline(always)]
fn terms<N: Arithmetic>(path: &Path<N::Input>, plane: &[N::Input]) -> [N; 2] {
    let normal = vector::<N>(triple(plane, 0));
    let height = dot(&normal, &vector(path.origin)).plus(&N::of(plane[3]));
    [dot(&normal, &path.direction()), height.negated()]
}

impl Target for Plane {
    const IS_SOLID: bool = false;

    #[inline(always)]
    fn passage<S: Simd, V: Float<S>>(path: &Path<V>, fields: &[V], _: Rule) -> Passage<S, V> {
        let [det, t] = terms::<Lanes<V>>(path, fields);
        let passes = det.is_positive() | det.is_negative();
        Passage::of_flat(passes, Estimate::of(&t).over(Estimate::of(&det)), det.value)
    }

    #[inline]
    fn meeting<N: Scalar>(&self, path: &Path, _: Rule) -> Option<Option<Meeting<N>>> {
        let [det, t] = terms::<N>(path, fields(self));
        let facing = det.sign()?;
        if facing.is_eq() {
            return Some(None);
        }
        let t = Root::fraction(&t, &det)?;
        Some(Some(Meeting::Flat { t, is_front: facing.is_lt(), weights: None }))
    }
}
