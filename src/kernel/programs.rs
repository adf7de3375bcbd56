//! The exact predicates that shaders run, each recorded from the function that the CPU calls.

use super::{Figure, Meeting, Rule, Site, column, triangle_box, zone};
use crate::number::recording::{
    Condition, Diagram, Outcome, Recorded, record_condition, record_paths, register, symbol,
    symbols,
};
use crate::number::{Arithmetic, Root, Rounding, difference, squared_length};
use crate::shape::Path;
use glam::Vec3;

/// A program for the interpreter in `shaders/exact`. A [`Figure`] is made of [`symbols`] from `register::SHAPE` on.
#[derive(Clone, Copy)]
pub(crate) enum Program {
    /// Returns 0 if the ray's line misses, 1 if it meets the back, and 2 if it meets the front first. The outputs are the
    /// root of `t`, then a solid's exit or a triangle's `u` and `v`.
    IntersectLine(Figure, Rule),
    /// Returns bit 0 if the first root is at least `t_min`, and bit 1 if it is at most `t_max`. The outputs are its
    /// value and, for a sphere, the vector from the centre to the ray's point there.
    ClipRoot(Figure),
    /// Returns 0, 1 or 2 if the first root is less than, equal to or greater than the second.
    CompareRoots,
    /// Returns 1 if the triangle overlaps the query box.
    OverlapBox,
    /// Returns 1 if the query point lies in or on the figure.
    ContainPoint(Figure),
    /// Returns 1 plus what a triangle adds to the query point's winding number.
    CrossColumn(Figure),
    /// The outputs are the vector from the query point to the nearest point on the surface, and its length.
    MeasureDistance(Figure),
    /// Returns 1 if the surface is within the query's maximum distance.
    CheckDistance(Figure),
}

impl Program {
    pub fn record(self) -> Diagram {
        let [origin, head, tail] = symbols(register::QUERY);
        let [t_min, t_max] = symbols(register::QUERY + 9);
        let (path, point) = (Path { origin, head, tail, t_min, t_max }, Vec3::from(origin));
        let meets_ball = |figure, radius, is_surface_only| {
            let meets =
                zone::ball_meets::<Recorded>(&point.into(), radius, figure, is_surface_only);
            Some(Outcome::new(meets?.into(), []))
        };
        match &self {
            Program::IntersectLine(figure, rule) => {
                record_paths(&|| intersect_line(figure, &path, *rule))
            }
            Program::ClipRoot(figure) => record_paths(&|| clip_root(figure, &path)),
            Program::CompareRoots => record_paths(&|| {
                let order =
                    load_root(register::FIRST_ROOT)?.compare(&load_root(register::SECOND_ROOT)?)?;
                Some(Outcome::new((order as i32 + 1) as u32, []))
            }),
            Program::OverlapBox => record_condition(|| {
                let triangle: [f32; 9] = symbols(register::SHAPE);
                let aabb: [f32; 6] = symbols(register::QUERY);
                triangle_box::overlap::<Recorded<Condition>>(&triangle, &aabb).yes
            }),
            Program::ContainPoint(figure) => record_paths(&|| meets_ball(figure, 0.0, false)),
            Program::CrossColumn(figure) => record_paths(&|| {
                let winding = column::find_crossing::<Recorded>(&Site::from(point), figure, true)?;
                Some(Outcome::new((winding + 1) as u32, []))
            }),
            Program::MeasureDistance(figure) => record_paths(&|| {
                let offset = figure.compute_offset::<Recorded>(point)?;
                Some(Outcome::new(0, offset.into_iter().chain([squared_length(&offset).sqrt()])))
            }),
            Program::CheckDistance(figure) => {
                record_paths(&|| meets_ball(figure, symbol(register::QUERY + 3), true))
            }
        }
    }
}

fn load_root(first_register: u32) -> Option<Root<Recorded>> {
    Root::from_parts(symbols::<[f32; 3]>(first_register).map(Recorded::of))
}

fn intersect_line(figure: &Figure, path: &Path, rule: Rule) -> Option<Outcome> {
    Some(match figure.meeting::<Recorded>(path, rule)? {
        None => Outcome::new(0, []),
        Some(Meeting::Solid(ends)) => Outcome::new(2, ends.iter().flat_map(Root::to_parts)),
        Some(Meeting::Flat { t, is_front, weights }) => {
            let barycentrics = weights.map(|[u, v, sum]| [u.divide(&sum), v.divide(&sum)]);
            let outputs = t.to_parts().into_iter().chain(barycentrics.into_iter().flatten());
            Outcome::new(1 + u32::from(is_front), outputs)
        }
    })
}

fn clip_root(figure: &Figure, path: &Path) -> Option<Outcome> {
    let root = load_root(register::FIRST_ROOT)?;
    let code = u32::from(root.compare_with(path.t_min)?.is_ge())
        | u32::from(root.compare_with(path.t_max)?.is_le()) << 1;
    let mut outputs = vec![root.evaluate()?];
    if let Figure::Sphere(sphere) = figure {
        let (t, offset) = (outputs[0], difference::<Recorded>(path.origin, sphere.centre.into()));
        let direction = path.direction();
        outputs.extend((0..3).map(|axis| offset[axis].plus_product(&t, &direction[axis])));
    }
    Some(Outcome::new(code, outputs))
}
