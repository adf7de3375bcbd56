//! Large triangles mostly come in pairs, as walls and floors. One test covers both halves of a parallelogram.

use super::Geometry;
use crate::shape::Triangle;
use glam::Vec3;

/// A fourth corner may be off by this share of the edges, 2⁻²⁰, as rounded ones are.
const MOST_BLUR: f64 = 1.0 / (1 << 20) as f64;
/// This share of them, 2⁻⁴⁰, covers the three roundings in finding how far it is off.
const LEAST_BLUR: f64 = 1.0 / (1u64 << 40) as f64;

/// A large triangle, alone or with the next one.
#[derive(Clone, Copy)]
pub(crate) struct Sheet {
    /// With two, they meet between `b` and `c`.
    pub triangle: Triangle,
    /// Its position among the large shapes.
    pub index: u32,
    /// With two, how far the next one's last corner may be from `b + c − a` on an axis.
    pub blur: Option<f32>,
}

impl Geometry {
    /// Those of its large triangles that a ray can hit.
    pub fn sheets(&self) -> &[Sheet] {
        self.sheets.get_or_init(|| {
            let mut sheets: Vec<Sheet> = Vec::new();
            for (index, place) in (0..).zip(self.layout.large.clone()) {
                let (triangle, _, size) = self.at(place);
                if size.is_nan() {
                    continue;
                }
                let lone =
                    sheets.last_mut().filter(|last| last.blur.is_none() && last.index + 1 == index);
                match lone.and_then(|last| Some((last.joined(&triangle)?, last))) {
                    Some((joined, last)) => *last = joined,
                    None => sheets.push(Sheet { triangle, index, blur: None }),
                }
            }
            sheets
        })
    }
}

impl Sheet {
    fn joined(&self, next: &Triangle) -> Option<Sheet> {
        let (ours, theirs) = (turns(&self.triangle), turns(next));
        let mut pairs = ours.into_iter().flat_map(|ours| theirs.map(|theirs| (ours, theirs)));
        let ([a, b, c], [d, ..]) =
            pairs.find(|([_, b, c], [_, e, f])| [b, c] == [f, e] || [b, c] == [e, f])?;
        let [edge_b, edge_c, far_edge] =
            [(b, a), (c, a), (d, b)].map(|(to, from)| to.as_dvec3() - from.as_dvec3());
        let (size, blur) =
            ((edge_b.abs() + edge_c.abs()).element_sum(), (far_edge - edge_c).abs().max_element());
        (blur < size * MOST_BLUR).then(|| Sheet {
            triangle: Triangle { a, b, c },
            index: self.index,
            blur: Some(((blur + size * LEAST_BLUR) as f32).next_up()),
        })
    }
}

fn turns(&Triangle { a, b, c }: &Triangle) -> [[Vec3; 3]; 3] {
    [[a, b, c], [b, c, a], [c, a, b]]
}

#[test]
fn neighbours_are_joined_whichever_corner_they_start_at_unless_they_are_no_parallelogram() {
    let [a, b, c] = [Vec3::ZERO, Vec3::new(4.0, 1.0, 0.0), Vec3::new(1.0, 4.0, 1.0)];
    let step = 1.0 / (1 << 20) as f32;
    for (offset, blurs) in [(0.0, 0.0..step / 1e3), (step, step..1.001 * step), (1e-3, 0.0..0.0)] {
        let next = Triangle::new(b + c + Vec3::Z * offset, c, b);
        for [first, second] in turns(&Triangle { a, b, c })
            .into_iter()
            .flat_map(|first| turns(&next).map(|second| [first, second]))
        {
            let triangles = [first, second].map(|[a, b, c]| Triangle { a, b, c });
            let geometry =
                Geometry::build(2, fearless_simd::Level::new(), true, |id| triangles[id as usize]);
            match geometry.sheets() {
                [one] => assert!(one.triangle.a == a && blurs.contains(&one.blur.unwrap())),
                two => assert!(blurs.is_empty() && two.len() == 2),
            }
        }
    }
}
