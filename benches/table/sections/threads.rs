//! How much faster all threads are than one, for Secant and for Embree.

use crate::Bench;
use crate::arguments::name;
use crate::casting::{Cast, Query};
use crate::common::timed;
use crate::inputs::{RaySet, thinned};
use crate::peers::Peer;
use crate::summary::Target;
use crate::table::Table;
use anyhow::Result;
use secant::Scene;

pub fn run(bench: &Bench) -> Result<()> {
    let (one, threads) =
        (rayon::ThreadPoolBuilder::new().num_threads(1).build()?, rayon::current_num_threads());
    let [ours, theirs, building] = ["Rays", "Embree's rays", "The build"]
        .map(|work| Target::new(&format!("{work} on {threads} threads"), "One thread"));
    let (ours, mut table) = (ours.at_least(0.9 * threads as f64), Table::new("Scene"));
    let gain = |work: &mut (dyn FnMut() + Send)| {
        let turn = |_| [timed(|| one.install(&mut *work)).0, timed(&mut *work).0];
        let best = |a: [f64; 2], b: [f64; 2]| [a[0].min(b[0]), a[1].min(b[1])];
        let [alone, together] = (0..bench.arguments.runs).map(turn).fold([f64::INFINITY; 2], best);
        alone / together
    };
    for subject in &bench.subjects {
        let (peer, row) = (Peer::Embree.build(&bench.embree, &subject.mesh), &subject.name);
        for set in bench.arguments.rays_or(&[RaySet::Camera, RaySet::Bounce]) {
            let (rays, case) = (
                thinned(&subject.rays(set)?, 2 * subject.stride()),
                format!("{row}, {}", name(set)),
            );
            let cast = Cast::new(&subject.scene, &rays);
            let call = bench.cast(&case, &cast, Query::Closest, &*peer)?.0.calls[0].0;
            let mut our_hits = cast.our_blanks(Query::Closest);
            let mut their_hits = cast.their_blanks(Query::Closest);
            let gains = [
                gain(&mut || drop(cast.by_secant(&bench.engine, &mut our_hits))),
                gain(&mut || cast.by_peer(&*peer, call, &mut their_hits)),
            ];
            cast.check(&our_hits)?;
            for (target, gain) in [&ours, &theirs].into_iter().zip(gains) {
                table.put_number(row, &name(set), gain);
                bench.summary.note(target, &case, gain);
            }
        }
        let gain = gain(&mut || drop(Scene::new([subject.mesh.clone()])));
        table.put_number(row, "Secant's build", gain);
        bench.summary.note(&building, row, gain);
    }
    table.print(&format!(
        "The speed on {threads} threads over that on one, for the closest hit by Secant / Embree:"
    ));
    Ok(())
}
