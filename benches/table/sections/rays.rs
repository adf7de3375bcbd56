//! The closest and any hit, for each scene, set of rays and peer.

use crate::Bench;
use crate::arguments::{chosen, name};
use crate::casting::{Cast, Query};
use crate::inputs::{RaySet, thinned};
use crate::peers::{Peer, embree};
use crate::race::Timing;
use crate::summary::Target;
use crate::table::Table;
use anyhow::Result;

pub fn run(bench: &Bench) -> Result<()> {
    let peers = chosen(&bench.arguments.peers);
    let mut ratios: Vec<_> = peers.iter().map(|_| Table::new("Scene")).collect();
    let (mut rates, mut most_settled) = (Table::new("Scene"), (0.0, String::new()));
    for subject in &bench.subjects {
        let casters: Vec<_> =
            peers.iter().map(|peer| peer.build(&bench.embree, &subject.mesh)).collect();
        for set in chosen(&bench.arguments.rays) {
            let (all, row, column) = (subject.rays(set)?, &subject.name, &name(set));
            for ((&peer, caster), ratios) in peers.iter().zip(&casters).zip(&mut ratios) {
                let rays = thinned(&all, peer.stride().max(subject.stride()));
                for query in Query::BOTH {
                    let case = format!("{row}, {column}, {}", name(query));
                    let (timing, settled) =
                        bench.cast(&case, &Cast::new(&subject.scene, &rays), query, &**caster)?;
                    ratios.put_number(row, column, timing.ratio());
                    summarise(bench, peer, set, &case, &timing);
                    if peer == peers[0] {
                        rates.put_number(row, column, rays.len() as f64 / timing.ours / 1e6);
                        if settled >= most_settled.0 {
                            most_settled = (settled, case);
                        }
                    }
                }
            }
        }
    }
    rates.print("Secant's million rays a second, for the closest / any hit:");
    println!(
        "\nAt most {:.3} % of a set had to be settled ({}).",
        100.0 * most_settled.0,
        most_settled.1
    );
    for (peer, ratios) in peers.iter().zip(ratios) {
        ratios.print(&format!("Beside {}, with its best call:", peer.title()));
    }
    Ok(())
}

fn summarise(bench: &Bench, peer: Peer, set: RaySet, case: &str, timing: &Timing) {
    let note = |target: Target, ratio| bench.summary.note(&target, case, ratio);
    if peer != Peer::Embree {
        let target = Target::new("All sets of rays", peer.title());
        return note(if peer == Peer::Obvhs { target.headline() } else { target }, timing.ratio());
    }
    if matches!(set, RaySet::Camera | RaySet::Bounce | RaySet::Random) {
        note(
            Target::new("Camera, bounce and random rays", "Embree").at_least(2.0).headline(),
            timing.ratio(),
        );
    }
    if !matches!(set, RaySet::Bounce | RaySet::Random) {
        let packet = timing.calls.iter().find(|call| call.0 != embree::Scene::SINGLE);
        let ratio = packet.expect("Embree has packet calls").1 / timing.ours;
        note(Target::new("Coherent rays", "Embree's packets").at_least(2.0).headline(), ratio);
    }
}
