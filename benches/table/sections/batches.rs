//! Small batches: the same rays as elsewhere, a few to a call.

use crate::Bench;
use crate::arguments::name;
use crate::casting::{Cast, Query};
use crate::inputs::{RaySet, thinned};
use crate::peers::Peer;
use crate::sizes::{Size, small_sizes};
use crate::summary::Target;
use crate::table::{Table, rounded};
use anyhow::Result;

pub fn run(bench: &Bench) -> Result<()> {
    let mut table = Table::new("Scene");
    let set = bench.arguments.rays_or(&[RaySet::Bounce])[0];
    for subject in &bench.subjects {
        let (peer, all) = (Peer::Embree.build(&bench.embree, &subject.mesh), subject.rays(set)?);
        for Size { batch, count, column } in small_sizes(all.len()) {
            let rays = &thinned(&all, all.len() / count)[..count];
            let cast = Cast::new(&subject.scene, rays).in_batches_of(batch);
            let target = Target::new(&format!("Closest and any hit, {column} in a call"), "Embree");
            for query in Query::BOTH {
                let case = format!("{}, {column}, {}", subject.name, name(query));
                let timing = bench.cast(&case, &cast, query, &*peer)?.0;
                let each = rounded(timing.ours * 1e6 / (count / batch) as f64);
                table.put(
                    &subject.name,
                    column,
                    format!("{} ({each} µs)", rounded(timing.ratio())),
                );
                bench.summary.note(&target, &case, timing.ratio());
            }
        }
    }
    table.print(&format!(
        "Beside Embree on {} rays, by the rays in a call, for the closest / any hit, with Secant's time for a call:",
        name(set)
    ));
    Ok(())
}
