//! All hits and their count. Embree's filter callback rejects every hit, after counting or noting it.

use crate::Bench;
use crate::arguments::name;
use crate::casting::check_counts;
use crate::inputs::{RaySet, thinned};
use crate::peers::embree::{Mode, Scene as PeerScene};
use crate::sizes::Duel;
use crate::summary::Target;
use crate::table::Table;
use anyhow::Result;
use secant::HitList;

pub fn run(bench: &Bench) -> Result<()> {
    let (mut table, target) =
        (Table::new("Query"), Target::new("All hits and counts", "Embree").headline());
    for subject in &bench.subjects {
        let (peer, scene) = (bench.embree.build(&subject.mesh, Mode::Filtered).0, &subject.scene);
        for set in bench.arguments.rays_or(&[RaySet::Random]) {
            let rays = &thinned(&subject.rays(set)?, 4 * subject.stride());
            let case = format!("{}, {}", subject.name, name(set));
            let duel = |query| Duel {
                query,
                scene: &case,
                items: rays.len(),
                calls: &PeerScene::CROSSING_CALLS,
                target: target.clone(),
            };
            let (_, counts) = duel("count").at_each_size(
                bench,
                &mut table,
                (u32::MAX, &mut |call, range, counts| {
                    peer.crossings(call, &rays[range], counts, None)
                }),
                (u32::MAX, &mut |engine, range, counts| {
                    engine.count_hits_into(scene, &rays[range], counts)
                }),
                u32::eq,
            )?;
            check_counts(scene, rays, &counts)?;

            let (mut theirs, mut ours) = (Vec::new(), HitList::default());
            let (_, counts) = duel("all hits").at_each_size(
                bench,
                &mut table,
                (u32::MAX, &mut |call, range, counts| {
                    peer.crossings(call, &rays[range], counts, Some(&mut theirs))
                }),
                (u32::MAX, &mut |engine, range, counts| {
                    let report = engine.all_hits_into(scene, &rays[range], &mut ours);
                    counts
                        .iter_mut()
                        .zip(ours.iter())
                        .for_each(|(count, hits)| *count = hits.len() as u32);
                    report
                }),
                u32::eq,
            )?;
            check_counts(scene, rays, &counts)?;
        }
    }
    table.print("Beside Embree with a filter callback, by the rays in a call, as the geometric mean of the scenes:");
    Ok(())
}
