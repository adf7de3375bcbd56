//! A box that walks through a scene.

mod slide;
mod walk;

use crate::cpu::probing::Prober;
use crate::error::{Error, Flaw, Result};
use crate::scene::{Filter, Scene};
use glam::{DVec3, Vec3};

/// The most contacts that one move reports.
const MAX_CONTACTS: usize = 8;

/// The shape of a character, and the rules that it moves by. It has no state: the caller keeps its position.
///
/// One that starts free never ends in overlap, and never passes through anything.
///
/// ```
/// use secant::glam::{DVec3, Vec3};
/// use secant::{Character, ContactKind, Plane, Scene};
///
/// let scene = Scene::new([vec![Plane::new([0.0, 1.0, 0.0], 0.0), Plane::new([1.0, 0.0, 0.0], -2.0)]])?;
/// let person = Character::new([0.3, 0.9, 0.3]);
/// let moved = person.walk(&scene, DVec3::new(0.0, 1.0, 0.0), Vec3::new(5.0, -1.0, 1.0))?;
/// assert!(moved.position.abs_diff_eq(DVec3::new(1.7, 0.9, 1.0), 0.01) && moved.is_grounded);
/// assert_eq!(moved.contacts()[0].kind, ContactKind::Wall);
/// # Ok::<(), secant::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Character {
    /// Half the sides of its axis-aligned box.
    pub half_size: Vec3,
    /// Any vector that points up. It is +y at first.
    pub up: Vec3,
    /// The steepest ground, in radians. It is 60° at first.
    pub max_slope: f32,
    /// The highest step that it climbs, and follows down. It is zero at first.
    pub step_height: f32,
    /// The gap that it keeps to surfaces. It is a 256th of the least half side at first. Far from the scene's origin it
    /// grows, so that the box is still free when its corners are rounded to `f32`.
    pub skin: f32,
    /// What it collides with. Sides do not count.
    pub filter: Filter,
}

/// What a surface is to a [`Character`], by its normal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ContactKind {
    /// Within the slope limit of up.
    Ground,
    /// Neither of the others.
    #[default]
    Wall,
    /// Within the slope limit of down.
    Ceiling,
}

/// Where a [`Character`] has run into something.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Contact {
    /// Ground, wall or ceiling.
    pub kind: ContactKind,
    /// On the primitive, in the caller's coordinates.
    pub point: DVec3,
    /// A unit vector from the primitive towards the character.
    pub normal: Vec3,
    /// The object's id.
    pub object: u32,
    /// The position of the triangle or shape in its object.
    pub primitive: u32,
}

/// How a move began.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Start {
    /// Clear of everything.
    #[default]
    Free,
    /// In overlap, or within half the skin of it. It was pushed out, by at most its own size, and then moved.
    PushedOut,
    /// The same, with no way out found. It has not moved.
    Stuck,
}

/// The outcome of one move.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Movement {
    /// Where the box's centre is now.
    pub position: DVec3,
    /// Whether it ends on ground.
    pub is_grounded: bool,
    /// Whether it had to be pushed out first.
    pub start: Start,
    contacts: [Contact; MAX_CONTACTS],
    contact_count: usize,
}

impl Movement {
    /// What it has run into, in order. Past eight, the last stands for the rest.
    pub fn contacts(&self) -> &[Contact] {
        &self.contacts[..self.contact_count]
    }

    fn note(&mut self, contact: Contact) {
        let is_same = |known: &Contact| {
            (known.object, known.primitive) == (contact.object, contact.primitive)
        };
        if !self.contacts().iter().any(|known| is_same(known) && known.kind == contact.kind) {
            self.contact_count = MAX_CONTACTS.min(self.contact_count + 1);
            self.contacts[self.contact_count - 1] = contact;
        }
    }
}

impl Character {
    /// A box with these half sides.
    pub fn new(half_size: impl Into<Vec3>) -> Character {
        let (half_size, max_slope) = (half_size.into(), 60f32.to_radians());
        let skin = half_size.min_element() / 256.0;
        Character { half_size, up: Vec3::Y, max_slope, step_height: 0.0, skin, filter: Filter::ALL }
    }

    /// The same, climbing steps up to this height.
    #[must_use]
    pub fn with_step_height(self, step_height: f32) -> Character {
        Character { step_height, ..self }
    }

    /// Moves the box from a centre, sliding along what it meets. `motion` includes gravity. It runs on this thread.
    pub fn walk(
        &self,
        scene: &Scene,
        position: impl Into<DVec3>,
        motion: impl Into<Vec3>,
    ) -> Result<Movement> {
        self.walk_with(&mut Prober::new(scene, false), position.into(), motion.into())
            .map_err(Error::Setting)
    }

    pub(crate) fn walk_with(
        &self,
        prober: &mut Prober,
        position: DVec3,
        motion: Vec3,
    ) -> Result<Movement, Flaw> {
        self.validate()?;
        let local = position - prober.scene().origin();
        let reach = local.abs() + (self.half_size.as_dvec3() + motion.abs().as_dvec3()) * 16.0;
        let flaw = Flaw::in_coordinates("position", position)
            .or(Flaw::in_coordinates("motion", motion.into()))
            .or((!reach.as_vec3().is_finite()).then_some(Flaw::OutOfRange("move")));
        flaw.map_or_else(|| Ok(walk::walk(self, prober, position, motion.into())), Err)
    }

    fn validate(&self) -> Result<(), Flaw> {
        let number = |field, value: f32| Flaw::in_coordinates(field, DVec3::splat(value.into()));
        let flaw = Flaw::in_coordinates("half size", self.half_size.into())
            .or((self.half_size.min_element() <= 0.0).then_some(Flaw::NotPositive("half size")))
            .or(Flaw::in_coordinates("up vector", self.up.into()))
            .or((self.up == Vec3::ZERO).then_some(Flaw::Zero("up vector")))
            .or((!(0.0..=std::f32::consts::FRAC_PI_2).contains(&self.max_slope))
                .then_some(Flaw::Slope))
            .or(number("step height", self.step_height))
            .or((self.step_height < 0.0).then_some(Flaw::Negative("step height")))
            .or(number("skin", self.skin))
            .or((self.skin <= 0.0).then_some(Flaw::NotPositive("skin")));
        flaw.map_or(Ok(()), Err)
    }
}
