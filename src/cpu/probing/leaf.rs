//! A leaf's shapes in world space, and the tests that depend on their kind.

use super::descent::Frame;
use crate::cpu::lanes::{record, row};
use crate::kernel::distance::{self, Interval};
use crate::kernel::touch::{self, Boxes};
use crate::kernel::{Figure, triangle_box};
use crate::number::{Lanes, ROUNDOFF, Triple, Truth};
use crate::scene::{Body, Filter, Geometry, Kind, Layer, Name};
use crate::shape::{MAX_FIELDS, PlacedTriangle};
use fearless_simd::prelude::*;
use glam::Vec3;

/// Where a leaf comes from.
#[derive(Clone, Copy)]
pub(super) struct Source<'a> {
    pub layer: &'a Layer,
    pub geometry: &'a Geometry,
    pub instance: Option<usize>,
    pub filter: &'a Filter,
    pub index: usize,
}

impl Source<'_> {
    /// A lane's name, unless the filter hides it.
    #[inline(always)]
    pub fn name(&self, lane: usize) -> Option<Name> {
        let id = self.geometry.ids_in(self.index)[lane];
        let (member, name) = match self.instance {
            Some(member) => (member, [self.layer.members.objects[member], id]),
            None => self.layer.members.holding(id),
        };
        (self.filter.sides_of(name, self.layer.mask(member)) != 0).then_some(name)
    }

    /// A lane's name and shape, unless it is hidden or empty.
    pub fn get(&self, lane: usize) -> Option<(Name, Figure)> {
        let name = self.name(lane)?;
        let figure = self.geometry.figure_at(self.index * self.geometry.tree.width + lane)?;
        Some(match (figure, &self.layer.body, self.instance) {
            (Figure::Triangle(triangle), Body::Instances(all), Some(member)) => {
                (name, PlacedTriangle { triangle, placement: all.placements[member] }.into())
            }
            _ => (name, figure),
        })
    }
}

/// A shape of one kind in each lane.
#[derive(Clone, Copy)]
pub(super) struct Shapes<S: Simd> {
    pub kind: Kind,
    pub fields: [S::f32s; MAX_FIELDS],
    /// What a triangle's coordinates may be off by.
    pub slack: f32,
}

pub(super) struct Leaf<'a, S: Simd> {
    pub source: Source<'a>,
    pub shapes: Shapes<S>,
    /// The lanes that have a shape with points.
    pub present: S::mask32s,
}

impl<'a, S: Simd> Leaf<'a, S> {
    #[inline(always)]
    pub fn load(simd: S, source: Source<'a>, frame: Option<&Frame>) -> Self {
        let (geometry, zero) = (source.geometry, S::f32s::splat(simd, 0.0));
        let mut shapes = Shapes { kind: geometry.kind, fields: [zero; MAX_FIELDS], slack: 0.0 };
        if geometry.kind != Kind::Triangle {
            let count = geometry.kind.fields();
            let words = record::<S>(&geometry.leaves, count + 2, source.index as u32);
            for (index, field) in shapes.fields.iter_mut().enumerate() {
                *field = row(simd, words, index.min(count));
            }
            return Leaf { source, shapes, present: !row(simd, words, count + 1).is_nan() };
        }
        let words = record::<S>(&geometry.leaves, MAX_FIELDS + 2, source.index as u32);
        for (index, field) in shapes.fields.iter_mut().enumerate() {
            *field = row(simd, words, index);
        }
        if let Some(frame) = frame {
            shapes.slack = frame.slack;
            for corner in shapes.fields.as_chunks_mut::<3>().0 {
                *corner = frame.point(simd, Triple(*corner)).0;
            }
        }
        let present =
            S::mask32s::from_bitmask(simd, (1 << geometry.ids_in(source.index).len()) - 1);
        Leaf { source, shapes, present }
    }

    /// Those of the chosen lanes that are present.
    #[inline(always)]
    pub fn lanes(&self, chosen: S::mask32s) -> impl Iterator<Item = usize> + use<S> {
        crate::cpu::lanes::ones((chosen & self.present).to_bitmask())
    }
}

impl<S: Simd> Shapes<S> {
    #[inline(always)]
    fn triple(&self, first: usize) -> Triple<S> {
        Triple::at(&self.fields, first)
    }

    #[inline(always)]
    pub fn corners(&self) -> [Triple<S>; 3] {
        [self.triple(0), self.triple(3), self.triple(6)]
    }

    #[inline(always)]
    pub fn corners_from(&self, eye: Triple<S>) -> [Triple<S>; 3] {
        [self.triple(0) - eye, self.triple(3) - eye, self.triple(6) - eye]
    }

    /// Boxes around them.
    #[inline(always)]
    pub fn boxes(&self, simd: S) -> Boxes<S> {
        let [first, second, third] = self.corners();
        let radius = match self.kind {
            Kind::Triangle => {
                let slack = Triple::splat(simd, Vec3::splat(self.slack));
                return [
                    first.min(second).min(third) - slack,
                    first.max(second).max(third) + slack,
                ];
            }
            Kind::Box => return [first, second],
            Kind::Plane => return [Triple::splat(simd, Vec3::MIN), Triple::splat(simd, Vec3::MAX)],
            Kind::Sphere => self.fields[3],
            Kind::Disk => self.fields[6],
        };
        let half = Triple([(first.abs().largest() + radius).mul_add(4.0 * ROUNDOFF, radius); 3]);
        [first - half, first + half]
    }

    /// Negative inside a sphere or box.
    #[inline(always)]
    pub fn distance(&self, point: Triple<S>) -> Interval<S> {
        let [first, second, _] = self.corners();
        match self.kind {
            Kind::Triangle => distance::to_triangle(self.corners_from(point), self.slack),
            Kind::Sphere => distance::to_sphere(first - point, self.fields[3]),
            Kind::Box => distance::to_box(point, first, second),
            Kind::Disk => distance::to_disk(first - point, second, self.fields[6]),
            Kind::Plane => distance::to_plane(point, first, self.fields[3]),
        }
    }

    /// Whether each touches every box that lies between an inner and an outer one, or none.
    #[inline(always)]
    pub fn touch_between(
        &self,
        simd: S,
        outer: Boxes<S>,
        inner: Option<Boxes<S>>,
        wanted: S::mask32s,
        is_hollow: bool,
    ) -> Truth<S::mask32s> {
        let (slack, inner_is_same) =
            (Triple::splat(simd, Vec3::splat(self.slack)), inner.is_none() && self.slack == 0.0);
        let [low, high] = inner.unwrap_or(outer);
        let (mut boxes, mut found) = ([outer[0] - slack, outer[1] + slack], None);
        // A loop, so that the long test is compiled once.
        loop {
            let truth = self.touch(boxes, is_hollow);
            match found {
                Some(no) => return Truth { yes: truth.yes & boxes[0].is_at_most(boxes[1]), no },
                None if inner_is_same => return truth,
                None if !(wanted & !truth.no).any_true() => {
                    return Truth { yes: truth.no & !truth.no, no: truth.no };
                }
                None => (boxes, found) = ([low + slack, high - slack], Some(truth.no)),
            }
        }
    }

    #[inline(always)]
    fn touch(&self, boxes: Boxes<S>, is_hollow: bool) -> Truth<S::mask32s> {
        let [first, second, _] = self.corners();
        match self.kind {
            Kind::Triangle => triangle_box::overlap::<Lanes<S::f32s>>(
                &self.fields,
                [boxes[0].0, boxes[1].0].as_flattened(),
            ),
            Kind::Sphere => touch::with_sphere(boxes, first, self.fields[3], is_hollow),
            Kind::Box => touch::with_box(boxes, [first, second], is_hollow),
            Kind::Disk => touch::with_disk(boxes, [first, second], self.fields[6]),
            Kind::Plane => touch::with_plane(boxes, first, self.fields[3]),
        }
    }
}
