//! What a patch of triangles looks like from afar: the moments of its normals, after Barill et al. (2018).

use crate::shape::Placement;
use glam::{DMat3, DVec3};

/// A patch as a point, 3 values of its extent, and for each axis of the normal its 10 moments.
pub(crate) const PATCH_FIELDS: usize = 36;

/// Integrals over the patch, in which `n` is the normal and `y` the way from the centre.
#[derive(Clone, Copy)]
pub(super) struct Moments {
    centre: DVec3,
    /// These three are bounds from above: on `|y|`, on the area, and on the integral of `|y|³`.
    radius: f64,
    area: f64,
    cubes: f64,
    /// For each axis `i`, of `nᵢ`, of `nᵢ·y`, and of `nᵢ·y·yᵀ`.
    zeroth: DVec3,
    first: [DVec3; 3],
    second: [DMat3; 3],
}

fn outer(a: DVec3, b: DVec3) -> DMat3 {
    DMat3::from_cols(a * b.x, a * b.y, a * b.z)
}

impl Moments {
    fn empty(centre: DVec3) -> Moments {
        // It is stored as `f32`.
        let centre = centre
            .clamp(DVec3::splat(f32::MIN.into()), DVec3::splat(f32::MAX.into()))
            .as_vec3()
            .into();
        let (zeroth, first, second) = (DVec3::ZERO, [DVec3::ZERO; 3], [DMat3::ZERO; 3]);
        Moments { centre, radius: 0.0, area: 0.0, cubes: 0.0, zeroth, first, second }
    }

    /// The means at the edges' middles are exact up to the second power, and those at the corners bound a convex function.
    pub fn of_triangles(triangles: &[[DVec3; 3]]) -> Moments {
        let [min, max] =
            crate::shape::extent_of(triangles.iter().flatten().copied()).unwrap_or_default();
        let mut all = Moments::empty(min.midpoint(max));
        for corners in triangles {
            let [a, b, c] = corners.map(|corner| corner - all.centre);
            let normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]) * 0.5;
            let middles = [a.midpoint(b), b.midpoint(c), c.midpoint(a)];
            let spread =
                middles.map(|middle| outer(middle, middle)).into_iter().sum::<DMat3>() / 3.0;
            let (lengths, area) = (DVec3::from([a, b, c].map(DVec3::length)), normal.length());
            all.radius = all.radius.max(lengths.max_element());
            all.area += area;
            all.cubes += area * (lengths * lengths).dot(lengths) / 3.0;
            all.zeroth += normal;
            for axis in 0..3 {
                all.first[axis] += (a + b + c) * (normal[axis] / 3.0);
                all.second[axis] += spread * normal[axis];
            }
        }
        all
    }

    /// The integral of `|y + shift|³` is bounded by Minkowski's inequality.
    pub fn of_parts(parts: &[Moments]) -> Moments {
        let ends =
            parts.iter().flat_map(|part| [part.centre - part.radius, part.centre + part.radius]);
        let [min, max] = crate::shape::extent_of(ends).unwrap_or_default();
        let mut all = Moments::empty(min.midpoint(max));
        for part in parts {
            let shift = part.centre - all.centre;
            all.radius = all.radius.max(part.radius + shift.length());
            all.area += part.area;
            all.cubes += (part.cubes.cbrt() + shift.length() * part.area.cbrt()).powi(3);
            all.zeroth += part.zeroth;
            for axis in 0..3 {
                let (zeroth, first) = (part.zeroth[axis], part.first[axis]);
                all.first[axis] += first + shift * zeroth;
                all.second[axis] +=
                    part.second[axis] + outer(first, shift) + outer(shift, first + shift * zeroth);
            }
        }
        all
    }

    /// The normals stay those of the mesh's own space, so a mirror does not turn it inside out.
    pub fn placed(&self, placement: &Placement) -> Moments {
        let (affine, stretch) = (placement.affine(), placement.stretch());
        let (matrix, cofactors) = (affine.matrix3, placement.cofactors());
        let first = self.first.map(|first| matrix * first);
        let second = self.second.map(|second| matrix * second * matrix.transpose());
        let rows = [0, 1, 2].map(|axis| cofactors.row(axis));
        Moments::of_parts(&[Moments {
            centre: affine.transform_point3(self.centre),
            radius: self.radius * stretch,
            area: self.area * stretch.powi(2),
            cubes: self.cubes * stretch.powi(5),
            zeroth: cofactors * self.zeroth,
            first: rows.map(|row| (0..3).map(|axis| first[axis] * row[axis]).sum()),
            second: rows.map(|row| (0..3).map(|axis| second[axis] * row[axis]).sum()),
        }])
    }

    /// The centre and the radius, and then the rest in units of that radius. It is infinite if `f32` cannot hold them.
    pub fn fields(&self) -> [f32; PATCH_FIELDS] {
        let radius = (self.radius as f32).next_up().max(f32::MIN_POSITIVE);
        let [square, cube, fourth, fifth] =
            [2, 3, 4, 5].map(|power| f64::from(radius).powi(-power));
        let mut fields = [0.0; PATCH_FIELDS];
        fields[..3].copy_from_slice(&self.centre.to_array());
        fields[3..6].copy_from_slice(&[radius.into(), self.area * square, self.cubes * fifth]);
        for (axis, row) in fields[6..].as_chunks_mut::<10>().0.iter_mut().enumerate() {
            let (DVec3 { x, y, z }, second) = (self.first[axis] * cube, self.second[axis] * fourth);
            let ([xx, xy, zx], [_, yy, yz], zz) =
                (second.x_axis.into(), second.y_axis.into(), second.z_axis.z);
            *row = [self.zeroth[axis] * square, x, y, z, xx, yy, zz, xy, yz, zx];
        }
        let fields = fields.map(|field| field as f32);
        let mut endless = [0.0; PATCH_FIELDS];
        endless[3] = f32::INFINITY;
        if fields.iter().all(|field| field.is_finite()) { fields } else { endless }
    }
}
