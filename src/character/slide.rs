//! What is left of a motion between planes.

use glam::DVec3;

/// A motion may lead into a plane by this share of its length, which is rounding.
const SLOP: f64 = 1e-9;

/// The nearest motion that leads into none of the planes with these unit normals. It is the wanted one, or lies along a
/// plane or a crease, or is zero. Being the nearest, it never leads backwards, so a character comes to rest in a corner.
pub(super) fn slide(wanted: DVec3, normals: &[DVec3]) -> DVec3 {
    let along_planes = normals.iter().map(|&normal| wanted.reject_from_normalized(normal));
    let creases =
        (0..normals.len()).flat_map(|i| (0..i).map(move |j| normals[i].cross(normals[j])));
    let along_creases =
        creases.filter(|crease| crease.length() > SLOP).map(|crease| wanted.project_onto(crease));
    let slop = SLOP * wanted.length();
    let is_allowed = |motion: &DVec3| normals.iter().all(|normal| normal.dot(*motion) >= -slop);
    let allowed = [wanted].into_iter().chain(along_planes).chain(along_creases).filter(is_allowed);
    allowed.max_by(|a, b| a.length_squared().total_cmp(&b.length_squared())).unwrap_or_default()
}
