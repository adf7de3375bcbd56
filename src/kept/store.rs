use crate::shape::{Aabb, Bounds, Form};
use glam::{DVec3, Mat4, Vec3};
use rayon::prelude::*;

/// Objects that one task copies.
const TASK_OBJECTS: usize = 1 << 14;

/// Owned [`Bounds`], with a bound and perhaps a matrix for each object.
#[derive(Clone)]
pub(crate) struct Store {
    form: Form,
    values: Vec<f32>,
    matrices: Option<Vec<Mat4>>,
}

impl Store {
    /// Copies `count` objects, of which number `i` is `chosen(i)` in the source.
    pub fn gather(source: &Bounds, count: usize, chosen: impl Fn(usize) -> usize + Sync) -> Store {
        fn copy<const FIELDS: usize>(
            source: &[f32],
            target: &mut [f32],
            chosen: &(impl Fn(usize) -> usize + Sync),
        ) {
            let source = source.as_chunks::<FIELDS>().0;
            let task = |(task, records): (usize, &mut [[f32; FIELDS]])| {
                for (index, record) in (task * TASK_OBJECTS..).zip(records) {
                    *record = source[chosen(index).min(source.len() - 1)];
                }
            };
            match target.as_chunks_mut().0 {
                few if few.len() <= TASK_OBJECTS => task((0, few)),
                many => many.par_chunks_mut(TASK_OBJECTS).enumerate().for_each(task),
            }
        }
        let mut values = vec![0.0; count * source.form.fields()];
        match source.form {
            Form::Point => copy::<3>(source.values, &mut values, &chosen),
            Form::Sphere => copy::<4>(source.values, &mut values, &chosen),
            Form::Box => copy::<6>(source.values, &mut values, &chosen),
        }
        let matrices = source.matrices.map(|source| {
            let mut matrices = bytemuck::zeroed_vec(count);
            copy::<16>(
                bytemuck::cast_slice(source),
                bytemuck::cast_slice_mut(&mut matrices),
                &chosen,
            );
            matrices
        });
        Store { form: source.form, values, matrices }
    }

    #[inline]
    pub fn bounds(&self) -> Bounds<'_> {
        Bounds { form: self.form, values: &self.values, matrices: self.matrices.as_deref() }
    }

    /// Replaces an object, or adds one at the end.
    pub fn put(&mut self, slot: usize, (values, matrix): (&[f32], Option<&Mat4>)) {
        put(&mut self.values, slot * values.len(), values);
        if let Some((matrices, matrix)) = self.matrices.as_mut().zip(matrix) {
            put(matrices, slot, &[*matrix]);
        }
    }

    pub fn bytes(&self) -> usize {
        size_of::<f32>() * self.values.capacity()
            + size_of::<Mat4>() * self.matrices.as_ref().map_or(0, Vec::capacity)
    }
}

/// Overwrites or appends. A list grows by a sixteenth, where doubling would waste too much.
#[inline]
pub(super) fn put<T: Copy>(list: &mut Vec<T>, at: usize, items: &[T]) {
    if at < list.len() {
        return list[at..][..items.len()].copy_from_slice(items);
    }
    if list.capacity() < at + items.len() {
        list.reserve_exact(items.len() * 16 + at / 16);
    }
    list.extend_from_slice(items);
}

/// A box around a valid object, unless it is empty. It may be infinite.
#[inline]
pub(super) fn world_box(bounds: &Bounds, index: usize) -> Option<Aabb> {
    let (values, matrix) = bounds.get(index);
    let first = Vec3::from_slice(values);
    let (mut centre, mut half) = match bounds.form {
        Form::Point => (first.as_dvec3(), DVec3::ZERO),
        Form::Sphere => (first.as_dvec3(), DVec3::splat(values[3].into())),
        Form::Box => {
            let aabb = Some(Aabb::new(first, Vec3::from_slice(&values[3..])))
                .filter(|aabb| !aabb.is_empty())?;
            if matrix.is_none() {
                return Some(aabb);
            }
            (
                (aabb.max.as_dvec3() + first.as_dvec3()) / 2.0,
                (aabb.max.as_dvec3() - first.as_dvec3()) / 2.0,
            )
        }
    };
    let mut size = centre.abs() + half;
    if let Some(matrix) = matrix.map(Mat4::as_dmat4) {
        let absolute = matrix.abs();
        size = absolute.transform_point3(size);
        (centre, half) = (matrix.transform_point3(centre), absolute.transform_vector3(half));
    }
    // This covers the dozen roundings to `f64`, and the one to `f32`, even if that is subnormal.
    half += size * f64::from(f32::EPSILON) + f64::from(f32::from_bits(1));
    Some(Aabb::new((centre - half).as_vec3(), (centre + half).as_vec3()))
}
