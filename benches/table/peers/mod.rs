//! The libraries that Secant is timed beside.

pub mod embree;
mod obvhs;
pub mod parry;

pub use embree::Embree;

use embree::Mode;
use rayon::prelude::*;
use secant::{Mesh, Ray};

const NO_ID: u32 = u32::MAX;
pub const TASK_RAYS: usize = 4096;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Peer {
    /// Embree's default build
    Embree,
    /// Embree's high-quality build, which has spatial splits
    EmbreeHigh,
    Obvhs,
    Parry,
}

impl Peer {
    pub fn title(self) -> &'static str {
        match self {
            Peer::Embree => "Embree",
            Peer::EmbreeHigh => "Embree's high-quality build",
            Peer::Obvhs => "obvhs",
            Peer::Parry => "parry3d",
        }
    }

    /// It and Secant take one ray in this many, which keeps the run short.
    pub fn stride(self) -> usize {
        match self {
            Peer::Embree => 1,
            Peer::EmbreeHigh => 4,
            Peer::Obvhs => 8,
            Peer::Parry => 16,
        }
    }

    pub fn build<'a>(self, embree: &'a Embree, mesh: &Mesh) -> Box<dyn Caster + 'a> {
        match self {
            Peer::Embree => Box::new(embree.build(mesh, Mode::Default).0),
            Peer::EmbreeHigh => Box::new(embree.build(mesh, Mode::HighQuality).0),
            Peer::Obvhs => Box::new(obvhs::Trees::new(mesh)),
            Peer::Parry => Box::new(parry::mesh(mesh)),
        }
    }
}

/// A peer's scene. It casts on the current pool's threads, with the call of a given number.
pub trait Caster: Sync {
    fn calls(&self) -> &[&str];
    fn closest(&self, call: usize, rays: &[Ray], hits: &mut [PeerHit]);
    fn any(&self, call: usize, rays: &[Ray], blocked: &mut [bool]);
}

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct PeerHit {
    pub t: f32,
    u: f32,
    v: f32,
    geometry: u32,
    pub primitive: u32,
}

impl PeerHit {
    pub const MISS: PeerHit =
        PeerHit { t: f32::INFINITY, u: 0.0, v: 0.0, geometry: NO_ID, primitive: NO_ID };

    /// obvhs and parry3d are spared the barycentric weights.
    fn at(t: f32, primitive: u32) -> PeerHit {
        PeerHit { t, geometry: 0, primitive, ..PeerHit::MISS }
    }

    pub fn is_hit(&self) -> bool {
        self.geometry != NO_ID
    }
}

/// The rays in each thread's task. A batch that is too small to pay for waking the threads is one task.
fn task_rays(batch: usize) -> usize {
    if batch <= 256 {
        return 256;
    }
    (batch / (16 * rayon::current_num_threads())).next_multiple_of(64).clamp(64, TASK_RAYS)
}

fn in_tasks<A: Send>(rays: &[Ray], answers: &mut [A], cast: impl Fn(&[Ray], &mut [A]) + Sync) {
    let task = task_rays(rays.len());
    if rays.len() <= task {
        return cast(rays, answers);
    }
    let tasks = rays.par_chunks(task).zip(answers.par_chunks_mut(task));
    tasks.with_max_len(1).for_each(|(rays, answers)| cast(rays, answers));
}

fn ray_by_ray<A: Send>(rays: &[Ray], answers: &mut [A], cast: impl Fn(&Ray) -> A + Sync) {
    in_tasks(rays, answers, |rays, answers| {
        answers.iter_mut().zip(rays).for_each(|(answer, ray)| *answer = cast(ray));
    });
}
