//! One cast of a set of rays, by Secant and by a peer, with both checked.

use crate::Bench;
use crate::inputs::thinned;
use crate::peers::{Caster, PeerHit};
use crate::race::{Timing, shortlist};
use anyhow::{Context, Result, ensure};
use secant::{Engine, Hit, Ray, Scene, reference};

/// One ray in this many goes to the exact reference. It is prime, so as not to follow a column of a picture.
const CHECK_STRIDE: usize = 251;
const TRIAL_RAYS: usize = 1 << 16;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Query {
    Closest,
    Any,
}

impl Query {
    pub const BOTH: [Query; 2] = [Query::Closest, Query::Any];
}

/// Rays at a scene.
pub struct Cast<'a> {
    scene: &'a Scene,
    rays: &'a [Ray],
    /// The rays in each call.
    batch: usize,
}

/// Each side's hits, or whether each ray is blocked.
pub enum Answers<H> {
    Closest(Vec<H>),
    Any(Vec<bool>),
}

impl<H: Clone> Answers<H> {
    /// No blank is zero, so that the pages are in memory before any timing.
    fn new(query: Query, miss: H, count: usize) -> Self {
        match query {
            Query::Closest => Answers::Closest(vec![miss; count]),
            Query::Any => Answers::Any(vec![true; count]),
        }
    }
}

impl<'a> Cast<'a> {
    pub fn new(scene: &'a Scene, rays: &'a [Ray]) -> Self {
        Cast { scene, rays, batch: rays.len() }
    }

    pub fn in_batches_of(self, batch: usize) -> Self {
        Cast { batch, ..self }
    }

    pub fn our_blanks(&self, query: Query) -> Answers<Hit> {
        Answers::new(query, Hit::MISS, self.rays.len())
    }

    pub fn their_blanks(&self, query: Query) -> Answers<PeerHit> {
        Answers::new(query, PeerHit::MISS, self.rays.len())
    }

    /// Returns how many rays had to be settled.
    pub fn by_secant(&self, engine: &Engine, answers: &mut Answers<Hit>) -> secant::Result<usize> {
        let batches = self.rays.chunks(self.batch);
        match answers {
            Answers::Closest(hits) => (batches.zip(hits.chunks_mut(self.batch)))
                .map(|(rays, hits)| Ok(engine.closest_hits_into(self.scene, rays, hits)?.unsure))
                .sum(),
            Answers::Any(blocked) => (batches.zip(blocked.chunks_mut(self.batch)))
                .map(|(rays, blocked)| Ok(engine.any_hits_into(self.scene, rays, blocked)?.unsure))
                .sum(),
        }
    }

    pub fn by_peer(&self, peer: &dyn Caster, call: usize, answers: &mut Answers<PeerHit>) {
        let batches = self.rays.chunks(self.batch);
        match answers {
            Answers::Closest(hits) => (batches.zip(hits.chunks_mut(self.batch)))
                .for_each(|(rays, hits)| peer.closest(call, rays, hits)),
            Answers::Any(blocked) => (batches.zip(blocked.chunks_mut(self.batch)))
                .for_each(|(rays, blocked)| peer.any(call, rays, blocked)),
        }
    }

    /// Fails unless a sample of Secant's answers is the exact reference's.
    pub fn check(&self, answers: &Answers<Hit>) -> Result<()> {
        let rays = sampled(self.rays);
        match answers {
            Answers::Closest(hits) => {
                let difference =
                    reference::compare_closest_hits(self.scene, &rays, &sampled(hits))?;
                difference.map_or(Ok(()), Err)?;
            }
            Answers::Any(blocked) => ensure!(
                reference::any_hits(self.scene, &rays)? == sampled(blocked),
                "an any-hit answer is not the reference's"
            ),
        }
        Ok(())
    }
}

impl Bench {
    /// Also returns the share of the rays that Secant had to settle.
    pub fn cast(
        &self,
        case: &str,
        cast: &Cast,
        query: Query,
        peer: &dyn Caster,
    ) -> Result<(Timing, f64)> {
        let (mut ours, mut theirs, mut settled) =
            (cast.our_blanks(query), cast.their_blanks(query), 0);
        let trial_rays = thinned(cast.rays, cast.rays.len().div_ceil(TRIAL_RAYS));
        let trial = Cast { rays: &trial_rays, ..*cast };
        let calls = match peer.calls().len() {
            count @ ..=2 => (0..count).collect(),
            count => {
                let mut answers = trial.their_blanks(query);
                shortlist(count, &mut |call| trial.by_peer(peer, call, &mut answers))
            }
        };
        let timing =
            self.race(&calls, &mut |call| cast.by_peer(peer, call, &mut theirs), &mut |engine| {
                Ok(cast.by_secant(engine, &mut ours).map(|unsure| settled = unsure)?)
            })?;
        cast.check(&ours).with_context(|| case.to_owned())?;
        self.judge(case, (&timing, peer.calls()), cast.rays.len(), differing(&ours, &theirs))?;
        Ok((timing, settled as f64 / cast.rays.len() as f64))
    }
}

fn differing(ours: &Answers<Hit>, theirs: &Answers<PeerHit>) -> usize {
    let agree = |(ours, theirs): (&Hit, &PeerHit)| {
        ours.is_hit() == theirs.is_hit()
            && (!ours.is_hit()
                || (ours.t - theirs.t).abs() <= 1e-3 * ours.t
                || ours.primitive == theirs.primitive)
    };
    match (ours, theirs) {
        (Answers::Closest(ours), Answers::Closest(theirs)) => {
            ours.iter().zip(theirs).filter(|&pair| !agree(pair)).count()
        }
        (Answers::Any(ours), Answers::Any(theirs)) => {
            ours.iter().zip(theirs).filter(|(ours, theirs)| ours != theirs).count()
        }
        _ => unreachable!("both sides answer the same query"),
    }
}

/// Fails unless a sample of the counts is the exact reference's.
pub fn check_counts(scene: &Scene, rays: &[Ray], counts: &[u32]) -> Result<()> {
    ensure!(
        reference::count_hits(scene, &sampled(rays))? == sampled(counts),
        "a count is not the reference's"
    );
    Ok(())
}

fn sampled<T: Copy>(items: &[T]) -> Vec<T> {
    items.iter().step_by(CHECK_STRIDE).copied().collect()
}
