//! The generalised winding number. Twin of `shaders/entry/winding.wgsl`.
//!
//! A patch of radius `r` at the distance `d` is seen through the first three terms of its expansion. Term `k` is
//! at most `(k + 1)·|y|ᵏ / dᵏ⁺²` for each unit of area, so with `ρ = r/d` the others add up to under
//! `4·∫|y|³ / (d⁵·(1 − ρ)²)`. A patch is opened if that is over a tolerance. All errors are summed, and if they pass
//! the budget, the walk starts again with a finer tolerance.

use super::Prober;
use super::descent::slack_of;
use crate::bvh::Link;
use crate::cpu::lanes::ones;
use crate::cpu::lanes::{load, row};
use crate::kernel::{Figure, solid_angle};
use crate::number::dispatch;
use crate::number::{ROUNDOFF, Triple};
use crate::scene::{PATCH_FIELDS, Patches, Stand};
use crate::shape::{PlacedTriangle, Placement, Triangle};
use fearless_simd::prelude::*;
use glam::{DMat3, Vec3};

/// What all errors may add up to. The rest of the promised 0.01 is for summing.
const BUDGET: f32 = 0.009;
const FIRST_TOLERANCE: f32 = 4e-5;
/// The reference has this share of both.
const REFERENCE_SHARE: f32 = 0.1;

/// How a model's patches are seen from world space. Its matrices are divided by the stretch.
struct Lens {
    placement: Option<Placement>,
    rows: [Vec3; 3],
    translation: Vec3,
    stretch: f32,
    slack: f32,
    /// The rows of `Mᵀ`, of the transposed cofactors, and of `MᵀM`.
    back: [Vec3; 3],
    normals_back: [Vec3; 3],
    metric: [Vec3; 3],
    volume: f32,
}

impl Lens {
    const WORLD: Lens = Lens {
        placement: None,
        rows: Vec3::AXES,
        translation: Vec3::ZERO,
        stretch: 1.0,
        slack: 0.0,
        back: Vec3::AXES,
        normals_back: Vec3::AXES,
        metric: Vec3::AXES,
        volume: 1.0,
    };

    fn of(&Stand { placement, stretch, extent, .. }: &Stand) -> Lens {
        let matrix = placement.affine().matrix3 / f64::from(stretch);
        let columns = |matrix: DMat3| bytemuck::cast(matrix.as_mat3().to_cols_array());
        Lens {
            placement: Some(placement),
            rows: bytemuck::cast(placement.rows),
            translation: placement.translation,
            stretch,
            slack: slack_of(placement.reach(extent)),
            back: columns(matrix),
            normals_back: columns(placement.cofactors() / f64::from(stretch).powi(2)),
            metric: columns(matrix.transpose() * matrix),
            volume: matrix.determinant().abs() as f32,
        }
    }

    /// A mirror does not turn a mesh inside out.
    #[inline(always)]
    fn handedness(&self) -> f32 {
        self.placement.map_or(1.0, |placement| placement.handedness)
    }

    /// The way from a point to the one in three rows.
    #[inline(always)]
    fn way<S: Simd>(&self, simd: S, point: Vec3, words: &[u32], first: usize) -> Triple<S> {
        let mut place = Triple([
            row(simd, words, first),
            row(simd, words, first + 1),
            row(simd, words, first + 2),
        ]);
        if self.placement.is_some() {
            place = place.under(self.rows) + Triple::splat(simd, self.translation);
        }
        place - Triple::splat(simd, point)
    }

    /// Each patch's share of all directions, and a bound on its error, unless that is NaN.
    ///
    /// The terms add up to under `4·area·ρ²`, with under 64 roundings. Moving the patch by a share `s` of its
    /// distance changes it by under `32·s·area·ρ²`.
    #[inline(always)]
    fn patches<S: Simd>(&self, simd: S, point: Vec3, node: &[u32]) -> [S::f32s; 2] {
        let way = self.way(simd, point, node, 0);
        // A patch that is smaller than this counts for nothing either way.
        let scale = (row(simd, node, 3) * self.stretch)
            .max(way.abs().largest() * (1.0 / (1 << 30) as f32))
            .recip();
        let ratio = way.scaled(scale).length().recip();
        let unit = way.scaled(scale).scaled(ratio);
        let (a, b, [gx, gy, gz]) =
            (unit.under(self.normals_back), unit.under(self.back), self.metric);
        let [x, y, z] = b.0;
        let squares = Triple::<S>([x * x, y * y, z * z]).scaled(S::f32s::splat(simd, 7.5))
            - Triple::splat(simd, Vec3::new(gx.x, gy.y, gz.z) * 1.5);
        let products = Triple::<S>([x * y, y * z, z * x]).scaled(S::f32s::splat(simd, 15.0))
            - Triple::splat(simd, Vec3::new(gx.y, gy.z, gz.x) * 3.0);
        let mut sum = S::f32s::splat(simd, 0.0);
        for axis in 0..3 {
            let mut m = [sum; 10];
            for (index, moment) in m.iter_mut().enumerate() {
                *moment = row(simd, node, 6 + 10 * axis + index);
            }
            let across =
                Triple::<S>([[m[4], m[7], m[9]], [m[7], m[5], m[8]], [m[9], m[8], m[6]]][axis]);
            let first = m[1 + axis] * self.volume - a.0[axis] * Triple::at(&m, 1).dot(b) * 3.0;
            let second = a.0[axis]
                * (Triple::at(&m, 4).dot(squares) + Triple::at(&m, 7).dot(products))
                - across.dot(b) * (3.0 * self.volume);
            sum += second.mul_add(ratio, first).mul_add(ratio, m[0] * a.0[axis]);
        }
        let (weight, shift) =
            (ratio * ratio * (0.25 * std::f32::consts::FRAC_1_PI), ratio * scale * self.slack);
        let rest =
            row(simd, node, 5) * ratio * ratio * ratio * 4.0 / ((ratio - 1.0) * (ratio - 1.0));
        let error =
            row(simd, node, 4).mul_add(shift.mul_add(32.0, 256.0 * ROUNDOFF), rest) * weight;
        let is_far = ratio.simd_lt(0.5) & shift.simd_lt(1.0 / 64.0) & scale.simd_gt(0.0);
        [sum * weight, is_far.select(error, error + f32::NAN)]
    }

    #[cold]
    fn precise_share(&self, point: Vec3, leaf: &[u32], width: usize, lane: usize) -> f64 {
        let triangle: Triangle =
            bytemuck::cast(std::array::from_fn::<_, 9, _>(|row| leaf[row * width + lane]));
        let placed = self.placement.map(|placement| PlacedTriangle { triangle, placement }.into());
        solid_angle::share_of(&placed.unwrap_or(Figure::Triangle(triangle)), point)
            * f64::from(self.handedness())
    }
}

impl Prober<'_> {
    /// Of the meshes alone.
    pub fn winding_number(&mut self, patches: &Patches, point: Vec3) -> f32 {
        let share = if self.is_reference { REFERENCE_SHARE } else { 1.0 };
        let (mut tolerance, budget) = (FIRST_TOLERANCE * share, BUDGET * share);
        loop {
            let (sum, spent) = dispatch!(self.scene.level(), simd => sum_up(simd, patches, point, tolerance, &mut self.links));
            if spent <= budget {
                return sum as f32;
            }
            // The sum of the errors goes about as the tolerance to the power 0.6.
            tolerance *= 0.7 * (budget / spent).powi(2);
        }
    }
}

/// Returns the winding number, and the sum of the errors.
#[inline(always)]
fn sum_up<S: Simd>(
    simd: S,
    patches: &Patches,
    point: Vec3,
    tolerance: f32,
    links: &mut Vec<u32>,
) -> (f64, f32) {
    let (width, zero) = (S::f32s::LEN, S::f32s::splat(simd, 0.0));
    let (mut lens, mut lens_height, mut total, mut spent) = (Lens::WORLD, 0, 0.0, zero);
    links.push(patches.root);
    while let Some(link) = links.pop() {
        if links.len() < lens_height {
            (lens, lens_height) = (Lens::WORLD, 0);
        }
        let words = &patches.words[(link % Link::INNER) as usize * width..];
        if link & Link::INNER != 0 {
            let stand: &Stand =
                &bytemuck::cast_slice(&words[..size_of::<Stand>() / size_of::<u32>()])[0];
            (lens, lens_height) = (Lens::of(stand), links.len());
            links.push(stand.root);
            continue;
        }
        let [shares, errors] = if Link(link).is_node() {
            lens.patches(simd, point, &words[..PATCH_FIELDS * width])
        } else {
            let leaf = &words[..9 * width];
            let corners = [
                lens.way(simd, point, leaf, 0),
                lens.way(simd, point, leaf, 3),
                lens.way(simd, point, leaf, 6),
            ];
            let [shares, errors] = solid_angle::shares(corners, lens.slack);
            [shares * lens.handedness(), errors]
        };
        let is_good = errors.simd_lt(tolerance) & shares.is_finite();
        total += f64::from(is_good.select(shares, zero).reduce_sum());
        spent += is_good.select(errors, zero);
        if Link(link).is_node() {
            let children: S::u32s = load(simd, words, PATCH_FIELDS * width);
            for lane in ones((!is_good & children.simd_ne(Link::NONE.0)).to_bitmask()) {
                links.push(words[PATCH_FIELDS * width + lane]);
            }
        } else {
            for lane in ones((!is_good).to_bitmask()) {
                total += lens.precise_share(point, words, width, lane);
            }
        }
    }
    (total, spent.reduce_sum())
}
