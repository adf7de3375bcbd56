//! Keeps what a judged group has proved, and has the reference settle the rest.

use super::block::{Block, FRONT, MAX_T, NO_HIT, PLACED};
use super::group::{GROUP, Group, NOWHERE, Owners, Run};
use super::lanes::{Stencil, load, ones, store};
use super::reference::Contact;
use super::wavefront::{Goal, Stage};
use crate::kernel::tie::crosses_within;
use crate::kernel::{Figure, Rule};
use crate::number::dispatch;
use crate::scene::{Body, Hit, Kind, Layer, Name, Scene, Side, for_kind};
use crate::shape::{PlacedTriangle, Triangle};
use fearless_simd::prelude::*;
use std::hint::select_unpredictable;

/// A crossing, as the vector path finds it.
#[derive(Clone, Copy, Default)]
pub(super) struct Found {
    pub ray: u32,
    /// How many of the ray's crossings were found before it.
    pub slot: u32,
    pub t_u_v: [f32; 3],
    /// With [`FRONT`] and [`PLACED`].
    pub number: u32,
    pub instance: u32,
}

/// The name of a numbered shape, or of a triangle of a numbered instance.
#[inline(always)]
pub(super) fn identify(scene: &Scene, number: u32, instance: u32) -> Name {
    let (is_placed, id) = (number & PLACED != 0, number & !(FRONT | PLACED));
    let wanted = if is_placed { instance } else { id };
    let holds =
        |layer: &&Layer| layer.class().is_none() == is_placed && layer.first_number <= wanted;
    let layer = scene.layers().iter().rfind(holds).expect("numbers start at zero");
    let index = wanted - layer.first_number;
    if is_placed {
        [layer.members.objects[index as usize], id]
    } else {
        layer.members.holding(index).1
    }
}

impl Stage<'_, '_> {
    /// The member and the name of a ray's candidate.
    #[inline(always)]
    fn holding(&self, ray: usize, id: u32) -> (usize, Name) {
        match self.layer.body {
            Body::Shapes(_) => self.layer.members.holding(id),
            Body::Instances(_) => {
                let member = self.block.inside.instance[ray] as usize;
                (member, [self.layer.members.objects[member], id])
            }
        }
    }

    #[inline(always)]
    fn sides(&self, ray: usize, id: u32) -> u32 {
        let (member, name) = self.holding(ray, id);
        self.casts.filter(ray).sides_of(name, self.layer.mask(member))
    }
}

impl Group {
    /// Judges the gathered candidates, and keeps their crossings.
    pub fn decide(&mut self, stage: &mut Stage, owners: impl Owners) {
        let (level, class) = (stage.scene.level(), stage.layer.class());
        let candidates = dispatch!(level, simd => owners.candidates(simd));
        for at in ones(if stage.is_filtered { candidates } else { 0 }) {
            self.sides[at] = stage.sides(owners.ray(at), self.ids[at]);
        }
        let is_solid =
            class.is_some_and(|kind| for_kind!(kind, T => <T as crate::kernel::Target>::IS_SOLID));
        let lists_both = is_solid && stage.goal.rule() == Rule::Nudged;
        for &sides in
            if lists_both { &[Side::Front as u32, Side::Back as u32][..] } else { &[Side::BOTH] }
        {
            self.judge_any(stage, candidates, sides);
            let has_doubts = dispatch!(level, simd => match (stage.goal, owners.as_run()) {
                (Goal::Count, _) => self.keep_all::<false>(stage, owners, candidates),
                (Goal::All, _) => self.keep_all::<true>(stage, owners, candidates),
                (_, Some(run)) => self.keep_best_of_run(simd, stage, run),
                (Goal::Any, None) => self.keep_best::<false, false>(stage, owners),
                (Goal::Closest, None) if class.is_some() => self.keep_best::<true, false>(stage, owners),
                (Goal::Closest, None) => self.keep_best::<true, true>(stage, owners),
            });
            if has_doubts {
                self.settle(stage, owners, sides);
            }
        }
    }

    /// [`Self::decide`] for the closest hit, where each candidate is a triangle that is proved to be crossed.
    pub fn keep_proved(&mut self, stage: &mut Stage, run: Run) {
        let has_doubts = dispatch!(stage.scene.level(), simd => {
            self.judge_by_sieve::<_, true>(simd, stage, run.candidates(simd));
            self.keep_best_of_run(simd, stage, run)
        });
        if has_doubts {
            self.settle(stage, run, Side::BOTH);
        }
    }

    fn judge_any(&mut self, stage: &Stage, mut open: u64, sides: u32) {
        let (level, class) = (stage.scene.level(), stage.layer.class());
        if class == Some(Kind::Triangle) {
            open = dispatch!(level, simd => self.judge_by_sieve::<_, false>(simd, stage, open));
        }
        match class {
            _ if open == 0 => {}
            Some(kind) => {
                for_kind!(kind, T => dispatch!(level, simd => self.judge::<_, T>(simd, stage, open, sides)))
            }
            None => {
                dispatch!(level, simd => self.judge::<_, PlacedTriangle>(simd, stage, open, sides))
            }
        }
    }

    /// Returns whether some candidate is neither proved to be the best nor proved not to be.
    #[inline(always)]
    fn keep_best<const NEAREST: bool, const IS_PLACED: bool>(
        &mut self,
        stage: &mut Stage,
        owners: impl Owners,
    ) -> bool {
        let (block, first_instance, mut has_doubts) =
            (&mut *stage.block, stage.layer.first_number, false);
        for at in 0..owners.len() {
            let (ray, best_t) = (owners.ray(at), block.best_t[owners.ray(at)]);
            let is_best = self.high[at] < best_t;
            // A tight tree has some triangles in several leaves.
            let is_again = NEAREST
                & !IS_PLACED
                & (best_t != NO_HIT)
                & (block.best_id[ray] == self.numbers[at]);
            let is_doubtful = !(is_best | is_again | (self.low[at] > best_t));
            if NEAREST {
                self.put_best(block, at, ray, is_best);
            } else {
                put_if(is_best, f32::NEG_INFINITY, &mut block.best_t[ray]);
                put_if(is_best, f32::NEG_INFINITY, &mut block.horizon[ray]);
            }
            if IS_PLACED {
                let instance = first_instance + block.inside.instance[ray];
                put_if(is_best, instance, &mut block.inside.best_instance[ray]);
            }
            self.is_doubtful[at] = is_doubtful.into();
            has_doubts |= is_doubtful;
        }
        has_doubts
    }

    #[inline(always)]
    fn put_best(&self, block: &mut Block, at: usize, ray: usize, is_best: bool) {
        put_if(is_best, self.t_u_v[0][at], &mut block.best_t[ray]);
        put_if(is_best, self.t_u_v[1][at], &mut block.best_u[ray]);
        put_if(is_best, self.t_u_v[2][at], &mut block.best_v[ray]);
        put_if(is_best, self.high[at], &mut block.horizon[ray]);
        put_if(is_best, self.numbers[at], &mut block.best_id[ray]);
    }

    /// [`Self::keep_best`] for a vector of rays at a time, in a layer of shapes.
    #[inline(always)]
    fn keep_best_of_run<S: Simd>(&mut self, simd: S, stage: &mut Stage, run: Run) -> bool {
        let (block, zero) = (&mut *stage.block, S::u32s::splat(simd, 0));
        let whole = Stencil::whole(simd);
        let mut doubts = zero;
        for at in (0..GROUP / S::f32s::LEN).map(|vector| vector * S::f32s::LEN) {
            let (ray, is_candidate) =
                (run.ray(at), load::<S, S::u32s>(simd, run.places, at).simd_ne(NOWHERE));
            let [low, high]: [S::f32s; 2] = [load(simd, &self.low, at), load(simd, &self.high, at)];
            let best_t: S::f32s = load(simd, &block.best_t, ray);
            let is_best = is_candidate & high.simd_lt(best_t);
            let is_doubtful =
                (is_candidate & !(is_best | low.simd_gt(best_t))).select(zero + 1, zero);
            store(is_doubtful, &mut self.is_doubtful, at);
            doubts |= is_doubtful;
            let best = whole.only(is_best);
            if stage.goal == Goal::Any {
                block.end(best, ray);
                continue;
            }
            let columns = [&mut block.best_t, &mut block.best_u, &mut block.best_v];
            for (column, row) in columns.into_iter().zip(&self.t_u_v) {
                best.put_floats(load(simd, row, at), column, ray);
            }
            best.put_floats(high, &mut block.horizon, ray);
            best.put(load(simd, &self.numbers, at), &mut block.best_id, ray);
        }
        doubts.simd_ne(0).any_true()
    }

    /// Returns whether some candidate is neither proved to be a crossing nor proved not to be.
    #[inline(always)]
    fn keep_all<const LISTS: bool>(
        &mut self,
        stage: &mut Stage,
        owners: impl Owners,
        candidates: u64,
    ) -> bool {
        let (block, first_instance, mut has_doubts) =
            (&mut *stage.block, stage.layer.first_number, false);
        let mut len = stage.found.len();
        if LISTS {
            stage.found.resize(len + owners.len(), Found::default());
        }
        for at in 0..owners.len() {
            let (index, is_candidate) = (owners.ray(at), candidates >> at & 1 == 1);
            let is_hit = is_candidate & !self.high[at].is_nan();
            let is_doubtful = is_candidate & !(is_hit | (self.low[at] == f32::INFINITY));
            let slot = block.best_id[index];
            block.best_id[index] = slot + u32::from(is_hit);
            if LISTS {
                let t_u_v = [self.t_u_v[0][at], self.t_u_v[1][at], self.t_u_v[2][at]];
                let instance = first_instance.wrapping_add(block.inside.instance[index]);
                stage.found[len] =
                    Found { ray: index as u32, slot, t_u_v, number: self.numbers[at], instance };
                len += usize::from(is_hit);
            }
            self.is_doubtful[at] = is_doubtful.into();
            has_doubts |= is_doubtful;
        }
        stage.found.truncate(len);
        has_doubts
    }

    #[cold]
    #[inline(never)]
    fn settle(&self, stage: &mut Stage, owners: impl Owners, sides: u32) {
        for at in (0..owners.len()).filter(|&at| self.is_doubtful[at] != 0) {
            let (ray, id) = (owners.ray(at), self.ids[at]);
            // A later candidate may have ended the search, or hidden this one.
            if stage.block.horizon[ray] == f32::NEG_INFINITY
                || self.low[at] > stage.block.best_t[ray]
            {
                continue;
            }
            let ((member, name), path) = (stage.holding(ray, id), stage.casts.path(ray));
            // These are borrowed where they lie, as a copy would wait for the fields that have just been written.
            let figure = match stage.layer.class() {
                Some(Kind::Triangle) => &self.triangle(at).into(),
                _ => &stage.layer.figure(member, name[1]),
            };
            let best =
                if stage.goal == Goal::Closest { &mut best_of(stage, ray) } else { &mut None };
            stage.block.note_unsure(ray);
            if let (Some((best_name, Figure::Triangle(theirs), _)), Figure::Triangle(ours)) =
                (&*best, figure)
                && (*best_name < name || !self.high[at].is_nan())
                && crosses_within(&path, ours, self.weightless[at], theirs)
            {
                self.put_best(stage.block, at, ray, name < *best_name);
                continue;
            }
            let sides = if stage.is_filtered { sides & stage.sides(ray, id) } else { sides };
            for contact in Contact::find(&path, stage.goal.rule(), name, figure, sides) {
                let Hit { t, u, v, front, .. } = contact.hit(&path);
                let found = Found {
                    ray: ray as u32,
                    slot: stage.block.best_id[ray],
                    t_u_v: [t, u, v],
                    number: self.numbers[at] & !FRONT | if front { FRONT } else { 0 },
                    instance: stage.layer.first_number + member as u32,
                };
                keep_settled(stage, &contact, found, best);
            }
        }
    }
}

/// Chosen as bits, since x86 has no conditional move for floats.
#[inline(always)]
fn put_if<T: bytemuck::Pod>(condition: bool, value: T, place: &mut T) {
    let place: &mut u32 = bytemuck::cast_mut(place);
    *place = select_unpredictable(condition, bytemuck::cast(value), *place);
}

fn keep_settled(stage: &mut Stage, contact: &Contact, found: Found, best: &mut Option<Best>) {
    let (block, ray) = (&mut *stage.block, found.ray as usize);
    match stage.goal {
        _ if block.is_unusual(ray) => {}
        _ if contact.crossing.t.abs() > MAX_T => block.give_up(ray),
        Goal::Any => {
            (block.best_t[ray], block.horizon[ray]) = (f32::NEG_INFINITY, f32::NEG_INFINITY)
        }
        Goal::Count | Goal::All => {
            block.best_id[ray] += 1;
            stage.found.extend((stage.goal == Goal::All).then_some(found));
        }
        Goal::Closest => {
            let ours = (contact.name, &contact.figure, contact.crossing.front);
            let precedes = |(name, figure, front): Best| {
                Contact::exact_order(&stage.casts.path(ray), [ours, (name, &figure, front)]).is_lt()
            };
            if best.is_none_or(precedes) {
                *best = Some((contact.name, contact.figure, contact.crossing.front));
                [block.best_t[ray], block.best_u[ray], block.best_v[ray]] = found.t_u_v;
                (block.best_id[ray], block.inside.best_instance[ray]) =
                    (found.number, found.instance);
                block.horizon[ray] = (contact.crossing.t_bounds()[1] as f32).next_up();
            }
        }
    }
}

/// What a ray's nearest hit so far is on, and whether at its front.
type Best = (Name, Figure, bool);

#[inline(always)]
fn best_of(stage: &Stage, ray: usize) -> Option<Best> {
    let number = (stage.block.best_t[ray] != NO_HIT).then_some(stage.block.best_id[ray])?;
    let (id, is_front) =
        ((number & !FRONT).wrapping_sub(stage.layer.first_number), number & FRONT != 0);
    if let Body::Shapes(geometry) = &stage.layer.body
        && geometry.kind == Kind::Triangle
        && number & PLACED == 0
        && (id as usize) < geometry.len()
    {
        return Some((
            stage.layer.members.holding(id).1,
            geometry.by_id::<Triangle>(id).into(),
            is_front,
        ));
    }
    let name = identify(stage.scene, number, stage.block.inside.best_instance[ray]);
    Some((name, stage.scene.figure(name)?, is_front))
}
