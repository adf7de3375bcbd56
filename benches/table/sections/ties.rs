//! What exactness costs where rounding cannot decide: rays at vertices and edges, beside rays just off them.

use crate::Bench;
use crate::arguments::name;
use crate::casting::{Cast, Query, check_counts};
use crate::inputs::{Source, Subject, thinned};
use crate::summary::Target;
use crate::table::Table;
use anyhow::Result;
use secant::Ray;
use secant::glam::Vec2;

const AIMED: usize = 1 << 16;

pub fn run(bench: &Bench) -> Result<()> {
    let mut table = Table::new("Scene");
    for subject in &bench.subjects {
        let ordinary = subject.aimed_rays([0.5, 0.3, 0.2], AIMED);
        for (column, weights) in [("At vertices", [1.0, 0.0, 0.0]), ("At edges", [0.5, 0.5, 0.0])] {
            let sets = [&*subject.aimed_rays(weights, AIMED), &ordinary];
            compare(
                bench,
                &mut table,
                subject,
                [column, "Rays aimed at edges and vertices"],
                sets,
            )?;
        }
        if subject.source == Source::OnGrid {
            let [on, off] = [Vec2::ZERO, Vec2::new(0.31, 0.57)]
                .map(|shift| thinned(&subject.grid_rays(shift), 7));
            compare(
                bench,
                &mut table,
                subject,
                ["On the grid", "Grid rays on a grid-aligned mesh"],
                [&on, &off],
            )?;
        }
    }
    table.print("The time of rays at ties over that of rays beside them, for the closest hit / any hit / count:");
    Ok(())
}

fn compare(
    bench: &Bench,
    table: &mut Table,
    Subject { name: row, scene, .. }: &Subject,
    [column, work]: [&str; 2],
    [tied, ordinary]: [&[Ray]; 2],
) -> Result<()> {
    let (target, engine) = (Target::new(work, "Ordinary rays").costs_at_most(5.0), &bench.engine);
    let mut put = |query: &str, ratio: f64| {
        table.put_number(row, column, ratio.recip());
        bench.summary.note(
            &target,
            &format!("{row}, {}, {query}", column.to_lowercase()),
            ratio.recip(),
        );
    };
    for query in Query::BOTH {
        let [tied, ordinary] = [tied, ordinary].map(|rays| Cast::new(scene, rays));
        let (mut found, mut beside) = (tied.our_blanks(query), ordinary.our_blanks(query));
        let timing = bench.race(
            &[0],
            &mut |_| drop(ordinary.by_secant(engine, &mut beside)),
            &mut |engine| Ok(tied.by_secant(engine, &mut found).map(drop)?),
        )?;
        tied.check(&found).and(ordinary.check(&beside))?;
        put(&name(query), timing.ratio());
    }
    let (mut found, mut beside) = (vec![u32::MAX; tied.len()], vec![u32::MAX; ordinary.len()]);
    let timing = bench.race(
        &[0],
        &mut |_| drop(engine.count_hits_into(scene, ordinary, &mut beside)),
        &mut |engine| Ok(engine.count_hits_into(scene, tied, &mut found).map(drop)?),
    )?;
    check_counts(scene, tied, &found).and(check_counts(scene, ordinary, &beside))?;
    put("count", timing.ratio());
    Ok(())
}
