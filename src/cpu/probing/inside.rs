//! Whether a point is inside: on or in some shape, or under a mesh's triangles in the right way.

use super::leaf::Leaf;
use super::{Class, Prober, Search};
use crate::kernel::touch::{Boxes, boxes_meet};
use crate::kernel::{Figure, Site, Zone, column};
use crate::number::Triple;
use crate::scene::{Exceptions, Filter, Kind, Name};
use crate::shape::{Aabb, Sphere};
use fearless_simd::prelude::*;
use glam::DVec3;

struct InsideSearch<'a> {
    site: &'a Site,
    /// Around the site.
    ball: Sphere,
    /// A box around the ball, and the same drawn out up or down, in which triangles matter.
    own: Aabb,
    column: Aabb,
    looks_up: bool,
    is_held: bool,
    /// Those that are not zero.
    windings: Vec<(u32, i32)>,
}

impl InsideSearch<'_> {
    fn add(&mut self, object: u32, sign: i32) {
        match self.windings.iter().rposition(|winding| winding.0 == object) {
            Some(at) if self.windings[at].1 == -sign => drop(self.windings.swap_remove(at)),
            Some(at) => self.windings[at].1 += sign,
            None => self.windings.push((object, sign)),
        }
    }

    #[inline(always)]
    fn zone(&self, class: Class) -> &Aabb {
        if class == Some(Kind::Triangle) { &self.column } else { &self.own }
    }
}

impl Search for InsideSearch<'_> {
    const IS_ORDERED: bool = false;

    #[inline]
    fn extent(&self) -> f32 {
        self.own.largest_coordinate()
    }

    fn wide_key(&self, class: Class, [low, high]: [DVec3; 2]) -> Option<f64> {
        let Aabb { min, max } = *self.zone(class);
        (low.cmple(max.into()) & high.cmpge(min.into())).all().then_some(low.z)
    }

    fn consider(&mut self, [object, _]: Name, figure: &Figure) {
        if (Zone::Ball { centre: *self.site, radius: 0.0 }).meets(figure, false) {
            self.is_held = true;
        } else if let sign @ (1 | -1) = column::crossing(self.site, figure, self.looks_up) {
            self.add(object, sign);
        }
    }

    #[inline(always)]
    fn is_done(&self) -> bool {
        self.is_held
    }

    #[inline(always)]
    fn keys<S: Simd>(&self, simd: S, class: Class, boxes: Boxes<S>) -> (S::mask32s, S::f32s) {
        let Aabb { min, max } = *self.zone(class);
        let ours = [Triple::splat(simd, min), Triple::splat(simd, max)];
        (boxes_meet(ours, boxes), boxes[0].0[0])
    }

    #[inline(always)]
    fn examine<S: Simd>(&mut self, simd: S, leaf: &Leaf<S>) -> bool {
        let (Sphere { centre, radius }, shapes) = (self.ball, &leaf.shapes);
        let (point, mut is_unsure) = (Triple::splat(simd, centre), false);
        let decided = if shapes.kind == Kind::Triangle {
            let mut corners = shapes.corners_from(point);
            for corner in &mut corners {
                corner.0[2] *= if self.looks_up { 1.0 } else { -1.0 };
            }
            let (is_above, faces_up) = column::is_above(corners, shapes.slack + radius);
            let signs = faces_up.to_bitmask();
            for lane in leaf.lanes(is_above.yes) {
                if let Some([object, _]) = leaf.source.name(lane) {
                    self.add(object, 2 * (signs >> lane & 1) as i32 - 1);
                }
            }
            is_above.yes | is_above.no
        } else {
            let [low, high] = shapes.distance(point);
            for lane in leaf.lanes(high.simd_lt(-radius)) {
                self.is_held |= leaf.source.name(lane).is_some();
            }
            high.simd_lt(-radius) | low.simd_gt(radius)
        };
        for lane in leaf.lanes(!decided) {
            if !self.is_held
                && let Some((name, figure)) = leaf.source.get(lane)
            {
                self.consider(name, &figure);
                is_unsure = true;
            }
        }
        is_unsure
    }
}

impl Prober<'_> {
    /// The ball holds the site. Only the filter's mask counts.
    pub fn is_inside(
        &mut self,
        site: &Site,
        ball: Sphere,
        filter: &Filter,
        meshes: &Exceptions,
    ) -> bool {
        // The ball has room for these roundings.
        let own = Aabb::new(ball.centre - ball.radius, ball.centre + ball.radius);
        let among = self
            .scene
            .bounds()
            .filter(|all| all.min.cmple(own.max).all() && own.min.cmple(all.max).all());
        // It takes the shorter way out. No mesh holds a point outside the scene's box.
        let (looks_up, mut column) =
            (among.is_some_and(|all| all.max.z - own.max.z < own.min.z - all.min.z), own);
        match among {
            Some(_) if looks_up => column.max.z = f32::INFINITY,
            Some(_) => column.min.z = f32::NEG_INFINITY,
            None => {}
        }
        let windings = std::mem::take(&mut self.windings);
        let mut search =
            InsideSearch { site, ball, own, column, looks_up, is_held: false, windings };
        self.run(&Filter::ALL.mask(filter.mask), &mut search);
        self.windings = search.windings;
        let is_enclosed =
            self.windings.drain(..).any(|(object, winding)| meshes.is_inside(object, winding));
        search.is_held || is_enclosed && among.is_some()
    }
}
