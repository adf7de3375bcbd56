//! What a host feels: the cost of a call, and small batches beside a huge one.

use crate::Bench;
use crate::common::{best_times, timed};
use crate::inputs::RaySet;
use crate::table::{Table, rounded};
use anyhow::Result;
use secant::{Engine, Hit, Query, Ray, Scene, reference};
use std::hint::black_box;
use std::time::Duration;

const HUGE: usize = 100_000_000;

pub fn run(bench: &Bench) -> Result<()> {
    let (engine, subject) = (&bench.engine, bench.last_given());
    let (scene, rays) = (&subject.scene, &subject.rays(RaySet::Random)?);
    let huge: std::sync::Arc<[Ray]> = rays.iter().cycle().take(HUGE).copied().collect();
    let mut table = Table::new("Huge batch, and small ones");

    let pending = engine.submit(&Query::closest_hits(scene), huge.clone());
    let times = beside_huge(engine, scene, rays, || !pending.is_finished())?;
    pending.wait()?;
    tabulate(&mut table, "submitted", times);
    let times = std::thread::scope(|scope| {
        let caller = scope.spawn(|| engine.closest_hits(scene, &*huge).map(drop));
        let times = beside_huge(engine, scene, rays, || !caller.is_finished());
        caller.join().expect("a cast does not panic")?;
        times
    })?;
    tabulate(&mut table, "blocking", times);
    table.print(&format!(
        "Milliseconds for 100 rays in the {}, while a batch of {HUGE} runs:",
        subject.name
    ));

    let (auto, empty) = (Engine::new(), Scene::default());
    let singly = &mut || {
        for ray in rays.chunks(1) {
            black_box(auto.closest_hits_into(&empty, ray, &mut [Hit::MISS]).expect("it is valid"));
        }
    };
    let [seconds] = best_times(bench.arguments.runs, [singly]);
    println!(
        "\nA call for one ray at an empty scene takes {} µs.",
        rounded(seconds * 1e6 / rays.len() as f64)
    );
    Ok(())
}

/// Asks for a small batch every 2 ms for as long as the huge one runs, blocking and submitted in turns.
fn beside_huge(
    engine: &Engine,
    scene: &Scene,
    rays: &[Ray],
    is_running: impl Fn() -> bool,
) -> Result<[Vec<f64>; 2]> {
    let mut times = [Vec::new(), Vec::new()];
    for (turn, rays) in rays.chunks(100).cycle().enumerate().take_while(|_| is_running()) {
        let (seconds, hits) = timed(|| match turn % 2 {
            0 => engine.closest_hits(scene, rays),
            _ => engine.submit(&Query::closest_hits(scene), rays.to_vec()).wait(),
        });
        reference::compare_closest_hits(scene, rays, &hits?)?.map_or(Ok(()), Err)?;
        times[turn % 2].push(seconds * 1e3);
        std::thread::sleep(Duration::from_millis(2));
    }
    Ok(times)
}

fn tabulate(table: &mut Table, huge: &str, times: [Vec<f64>; 2]) {
    for (small, mut times) in ["blocking", "submitted"].into_iter().zip(times) {
        times.sort_by(f64::total_cmp);
        let row = format!("{huge}, {small}");
        table.put(&row, "Batches", times.len());
        for (column, percent) in [("Median", 50), ("99 %", 99), ("Worst", 100)] {
            table.put(&row, column, format!("{:.3}", times[(times.len() - 1) * percent / 100]));
        }
    }
}
