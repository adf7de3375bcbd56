//! One move: out of any overlap, across, perhaps over a step, up or down, and then onto the ground.
//!
//! The box is grown by half the skin, and that *shell* only ever moves as far as a sweep has found it free. It stops the
//! other half short of each contact. So it hovers over a floor, and meets none of the floor's inner edges.

use super::slide::slide;
use super::{Character, Contact, ContactKind, Movement, Start};
use crate::cpu::probing::Prober;
use crate::kernel::sweep::{Impact, Mover};
use crate::scene::Name;
use glam::DVec3;

/// Contacts in one slide, and pushes out of an overlap.
const MAX_TURNS: usize = 6;
const MAX_PUSHES: usize = 12;
/// Places at which it looks for the top of a riser that leans.
const LEAN_TRIES: u8 = 3;
/// A sweep looks this many gaps beyond its end, so that small motions do not creep through the gap.
const LOOKAHEAD: f64 = 16.0;
/// The shell is at least this share of the coordinates: 4 steps of `f32`.
const LEAST_SHELL: f64 = 1.0 / (1 << 21) as f64;
/// Ground that falls away more steeply than this is not followed.
const MAX_GRADE: f64 = 8.0;

struct Walk<'a, 'b> {
    character: &'a Character,
    prober: &'a mut Prober<'b>,
    up: DVec3,
    /// The least that ground's normal points up.
    flatness: f64,
    /// Of the shell.
    half: DVec3,
    gap: f64,
}

/// Where a sweep has stopped.
struct Stop {
    /// The share of the motion that is made, and that part of it.
    share: f64,
    way: DVec3,
    normal: DVec3,
    kind: ContactKind,
    /// How far the shell is from the contact's plane then.
    clearance: f64,
    name: Name,
    mover: Mover,
    impact: Impact,
}

/// A very long motion is made in legs, as the shell grows with the coordinates.
pub(super) fn walk(
    character: &Character,
    prober: &mut Prober,
    position: DVec3,
    mut motion: DVec3,
) -> Movement {
    let (origin, half) = (prober.scene().origin(), character.half_size.as_dvec3());
    let (start, up) = (position - origin, character.up.as_dvec3().normalize());
    let flatness = (f64::from(character.max_slope).cos() - 1e-6).max(1e-6);
    let least_gap =
        (f64::from(character.skin) / 2.0).max(origin.abs().max_element() * 4.0 * f64::EPSILON);
    let mut moved = Movement { position: start, ..Movement::default() };
    loop {
        let (from, reach) = (moved.position, (moved.position.abs() + half).max_element());
        let leg = motion.clamp_length_max(reach.max(least_gap / LEAST_SHELL) / 4.0);
        let gap = least_gap.max((reach + leg.length()) * LEAST_SHELL);
        let mut walk = Walk { character, prober, up, flatness, half: half + gap, gap };
        let outcome = walk.push_out(&mut moved.position);
        moved.start = if from == start { outcome } else { moved.start };
        if outcome != Start::Stuck {
            walk.advance(&mut moved, leg);
        }
        if leg == motion || moved.position.distance(from) <= leg.length() / 2.0 {
            break;
        }
        motion -= leg;
    }
    // A character at rest keeps its bits.
    moved.position = if moved.position == start { position } else { moved.position + origin };
    moved
}

impl Walk<'_, '_> {
    fn advance(&mut self, moved: &mut Movement, motion: DVec3) {
        let (start, rise) = (*moved, motion.dot(self.up));
        let (across, step) = (motion - self.up * rise, f64::from(self.character.step_height));
        let mut first_ground = None;
        let mut first_ground = |walk: &mut Self| {
            *first_ground.get_or_insert_with(|| Some(walk.ground(start.position, 0.0)?.normal))
        };

        if let Some(wall) = self.slide(moved, across, false)
            && step > 0.0
            && first_ground(self).is_some()
        {
            // Under a lintel there may be room to rise only as far as it must.
            let least = wall.mover.way_past(&wall.impact, self.up).map(|way| way + self.gap);
            let mut heights =
                [step].into_iter().chain(least.filter(|&least| least > 0.0 && least < step));
            *moved = heights
                .find_map(|height| self.climb(start, across, height, moved.position))
                .unwrap_or(*moved);
        }
        moved.is_grounded = false;
        self.slide(moved, self.up * rise, true);
        if moved.is_grounded || rise > 0.0 {
            return;
        }
        let ground = self.ground(moved.position, 0.0).or_else(|| {
            // It follows a step down, or a slope that it has left or comes to.
            let (first, up) = (first_ground(self)?, self.up);
            let run = (moved.position - start.position).reject_from_normalized(up).length();
            let drop = |upness: f64| step.max(run * upness.min(1.0).acos().tan().min(MAX_GRADE));
            let ground = self.ground(moved.position, drop(self.flatness))?;
            let allowed = drop(first.dot(up).min(ground.normal.dot(up))) + 2.0 * self.gap;
            (ground.way.length() <= allowed).then_some(ground)
        });
        ground.into_iter().for_each(|ground| self.land(moved, &ground));
    }

    /// Goes up, across and down again, if that ends on ground and beyond the rival.
    fn climb(
        &mut self,
        mut moved: Movement,
        across: DVec3,
        height: f64,
        rival: DVec3,
    ) -> Option<Movement> {
        let height =
            height * self.step(&mut moved, self.up * height).map_or(1.0, |stop| stop.share);
        let (forward, mut motion) = (across.normalize(), across);
        // The top of a riser that leans lies up to this much further on.
        let lean = height / self.flatness.acos().tan().max(1.0);
        for _ in 0..=LEAN_TRIES {
            let is_blocked = self.slide(&mut moved, motion, false).is_some();
            let gain = (moved.position - rival).dot(forward);
            if gain <= self.gap * 1e-3 {
                return None;
            }
            let stop = self.cast(moved.position, -self.up * (height + 2.0 * self.gap))?;
            if stop.kind == ContactKind::Ground {
                self.land(&mut moved, &stop);
                // Creeping up to a wall is no step.
                return (moved.position.distance(rival) > self.gap).then_some(moved);
            }
            motion = (!is_blocked).then_some(forward * (lean / f64::from(LEAN_TRIES)))?;
        }
        None
    }

    /// The ground below, if that is within this depth and the skin.
    fn ground(&mut self, centre: DVec3, depth: f64) -> Option<Stop> {
        self.cast(centre, -self.up * (depth + 2.0 * self.gap))
            .filter(|stop| stop.kind == ContactKind::Ground)
    }

    fn land(&self, moved: &mut Movement, ground: &Stop) {
        (moved.position, moved.is_grounded) = (moved.position + ground.way, true);
        self.note(moved, ground);
    }

    /// Returns the first thing in the way that is not ground. A fall ends on ground, and going across climbs no wall.
    fn slide(&mut self, moved: &mut Movement, mut wanted: DVec3, is_upright: bool) -> Option<Stop> {
        let (mut normals, mut count, mut motion, mut wall) =
            ([DVec3::ZERO; 2 * MAX_TURNS], 0, wanted, None);
        for _ in 0..MAX_TURNS {
            let Some(stop) = self.step(moved, motion) else { break };
            if stop.clearance < self.gap / 8.0 {
                self.step(moved, stop.normal * (self.gap - stop.clearance));
            }
            self.note(moved, &stop);
            if is_upright && stop.kind == ContactKind::Ground {
                moved.is_grounded = true;
                break;
            }
            normals[count] = stop.normal;
            count += 1;
            if !is_upright && stop.kind == ContactKind::Wall && stop.normal.dot(self.up) > 1e-6 {
                normals[count] =
                    stop.normal.reject_from_normalized(self.up).normalize_or(stop.normal);
                count += 1;
            }
            wanted *= 1.0 - stop.share;
            wall = wall.or((stop.kind != ContactKind::Ground).then_some(stop));
            motion = slide(wanted, &normals[..count]);
            // What is left of a push into a corner comes from the rounding of its walls.
            if motion.length()
                < (1e-3 * self.gap).clamp(1e-5 * wanted.length(), 1e-3 * wanted.length())
            {
                break;
            }
        }
        wall
    }

    /// Moves as far as it can.
    fn step(&mut self, moved: &mut Movement, motion: DVec3) -> Option<Stop> {
        let stop = self.cast(moved.position, motion);
        moved.position += motion * stop.as_ref().map_or(1.0, |stop| stop.share);
        stop
    }

    fn cast(&mut self, centre: DVec3, motion: DVec3) -> Option<Stop> {
        let length = Some(motion.length()).filter(|&length| length > self.gap * 1e-12)?;
        let stretch = 1.0 + LOOKAHEAD * self.gap / length;
        let mover = Mover { centre, half: self.half, motion: motion * stretch };
        let (name, impact) = self.prober.first_impact(mover, &self.character.filter)?;
        let (normal, _) = mover.normal(&impact, self.gap / 4.0);
        let (touch, closing) = (impact.t * stretch, -normal.dot(motion).min(0.0));
        // At about a gap's distance it stays where it is, and so comes to rest.
        let share =
            if touch * closing > 1.01 * self.gap { touch - self.gap / closing } else { 0.0 };
        let is_beyond = touch > 1.0 && (share >= 1.0 || closing * LOOKAHEAD < length * 1e-3);
        let kind = match normal.dot(self.up) {
            upness if upness >= self.flatness => ContactKind::Ground,
            upness if upness <= -self.flatness => ContactKind::Ceiling,
            _ => ContactKind::Wall,
        };
        (!is_beyond).then_some(Stop {
            share,
            way: motion * share,
            normal,
            kind,
            clearance: (touch - share) * closing,
            name,
            mover,
            impact,
        })
    }

    fn note(&self, moved: &mut Movement, stop: &Stop) {
        let ([object, primitive], point) =
            (stop.name, stop.mover.point(&stop.impact) + self.prober.scene().origin());
        moved.note(Contact {
            kind: stop.kind,
            point,
            normal: stop.normal.as_vec3(),
            object,
            primitive,
        });
    }

    /// The deepest overlap goes first. The box still meets its old place afterwards, so nothing has passed between the two.
    fn push_out(&mut self, position: &mut DVec3) -> Start {
        let (mut centre, limit) = (*position, self.character.half_size.as_dvec3() * 2.0);
        for pushes in 0..=MAX_PUSHES {
            let (mover, mut deepest) =
                (Mover { centre, half: self.half, motion: DVec3::ZERO }, None::<(DVec3, f64)>);
            self.prober.each_impact(mover, &self.character.filter, &mut |impact| {
                let (normal, gap) = mover.normal(impact, 0.0);
                deepest = deepest.filter(|deepest| deepest.1 <= gap).or(Some((normal, gap)));
            });
            let Some((normal, gap)) = deepest else {
                *position = centre;
                return if pushes == 0 { Start::Free } else { Start::PushedOut };
            };
            centre += normal * (self.gap - gap.min(0.0));
            if (centre - *position).abs().cmpgt(limit).any() {
                break;
            }
        }
        Start::Stuck
    }
}
