//! Cuts a concave face into triangles within its outline.

use super::polygons::fan;
use super::position::Position;
use crate::io::Parsed;
use glam::{DVec2, DVec3, Vec3Swizzles};
use std::collections::BTreeMap;

/// Ear clipping takes quadratic time on spirals and stars.
const MAX_CORNERS: usize = 1 << 17;
/// On an outline that overlaps itself, it takes cubic time.
const MAX_TANGLED_CORNERS: usize = 1 << 10;

/// Triangles of the outline's corners.
pub(super) fn triangulate(outline: &[DVec2]) -> Parsed<Vec<[u32; 3]>> {
    let count = outline.len();
    if count > MAX_CORNERS {
        return Err(format!(
            "it is concave and has {count} corners, more than the limit of {MAX_CORNERS}"
        ));
    }
    if count > MAX_TANGLED_CORNERS && is_tangled(outline) {
        return Err(format!("its outline of {count} corners overlaps itself"));
    }
    let mut ears: Vec<u32> = Vec::new();
    earcut::Earcut::new().earcut(outline.iter().map(DVec2::to_array), &[], &mut ears);
    let mut ears = ears.as_chunks().0.to_vec();
    close_gaps(count as u32, &mut ears);
    Ok(ears)
}

/// Whether much of the outline runs through what it has enclosed, judged by a sample of its edges.
fn is_tangled(outline: &[DVec2]) -> bool {
    const SAMPLES: usize = 64;
    let closing = [outline[outline.len() - 1], outline[0]];
    let edges = || outline.array_windows().chain([&closing]).filter(|[a, b]| a != b);
    // Beside an edge the winding number is 0 or 1. A bridge to a hole is one edge there and one back.
    let is_astray = |&&[from, to]: &&[DVec2; 2]| {
        let point = from.midpoint(to);
        let others = edges().filter(|&&edge| edge != [from, to] && edge != [to, from]);
        let crossing = |&[a, b]: &[DVec2; 2]| {
            let rise = i32::from(b.y > point.y) - i32::from(a.y > point.y);
            if f64::from(rise) * (b - a).perp_dot(point - a) > 0.0 { rise } else { 0 }
        };
        !(0..=1).contains(&others.map(crossing).sum::<i32>())
    };
    edges().step_by(outline.len() / SAMPLES).filter(is_astray).count() > SAMPLES / 8
}

/// The polygon seen along its main axis, running anticlockwise, unless it is convex.
pub(super) fn outline(corners: &[u32], vertices: &[impl Position]) -> Option<Vec<DVec2>> {
    let count = corners.len();
    if count <= 3 {
        return None;
    }
    let position = |corner: usize| -> DVec3 { vertices[corners[corner % count] as usize].into() };
    let point = |corner: usize| position(corner) - position(0);
    let normal: DVec3 = (1..count).map(|corner| point(corner).cross(point(corner + 1))).sum();
    let axis = normal.abs().max_position();
    let flat = |corner: usize| {
        let point = [point(corner).yz(), point(corner).zx(), point(corner).xy()][axis];
        if normal[axis] < 0.0 { DVec2::new(point.y, point.x) } else { point }
    };
    // A repeated corner would hide the turn that is made there.
    let edges = (0..count)
        .map(|corner| flat(corner + 1) - flat(corner))
        .filter(|&edge| edge != DVec2::ZERO);
    let turns_back =
        edges.clone().zip(edges.cycle().skip(1)).any(|(edge, next)| edge.perp_dot(next) < 0.0);
    (turns_back && normal.is_finite()).then(|| (0..count).map(flat).collect())
}

/// Ear clipping passes over corners that look collinear or repeated in the plane. In space that
/// would leave a crack, so every loop of unmatched edges is filled.
fn close_gaps(count: u32, ears: &mut Vec<[u32; 3]>) {
    if ears.len() + 2 == count as usize {
        return;
    }
    let outline = (0..count).map(|corner| (corner, (corner + 1) % count));
    let reversed = ears.iter().flat_map(|&[a, b, c]| [(b, a), (c, b), (a, c)]);
    let mut unmatched = BTreeMap::<(u32, u32), u32>::new();
    let take = |edges: &mut BTreeMap<_, u32>, edge: (u32, u32)| match edges.remove(&edge) {
        Some(copies @ 2..) => edges.insert(edge, copies - 1).is_none(),
        found => found.is_some(),
    };
    for (from, to) in outline.chain(reversed) {
        if !take(&mut unmatched, (to, from)) {
            *unmatched.entry((from, to)).or_default() += 1;
        }
    }
    while let Some(&(mut corner, _)) = unmatched.keys().next() {
        let mut gap = Vec::new();
        while let Some((&edge, _)) = unmatched.range((corner, 0)..=(corner, u32::MAX)).next() {
            take(&mut unmatched, edge);
            gap.push(corner);
            corner = edge.1;
            if corner == gap[0] {
                break;
            }
        }
        ears.extend(fan(&gap));
    }
}
