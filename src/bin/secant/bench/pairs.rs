//! Pair tests from buffers to a buffer. Every decision is compared with the CPU's.

use super::card::Card;
use super::output::Output;
use anyhow::{Result, ensure};
use secant::{Engine, Intersect, OnDevice, Shape, sample};

struct Table<'a> {
    card: &'a Card,
    copy_rate: f64,
    out: &'a mut Output,
}

pub fn run(card: &Card, out: &mut Output) -> Result<()> {
    let (all, copy_rate) = (sample::pairs(card.items(), 1), card.copy_rate()?);
    out.start_table(
        "pairs",
        &format!("Pairs on the device, where a copy runs at {:.0} GB/s", copy_rate / 1e9),
    )?;
    let mut table = Table { card, copy_rate, out };
    table.row("ray-sphere", &all.rays, &all.spheres, |span| span.count)?;
    table.row("ray-box", &all.rays, &all.boxes, |span| span.is_hit())?;
    table.row("ray-plane", &all.rays, &all.planes, |hit| (hit.is_hit(), hit.front()))?;
    table.row("ray-disk", &all.rays, &all.disks, |hit| (hit.is_hit(), hit.front()))?;
    table.row("ray-triangle", &all.rays, &all.triangles, |hit| (hit.is_hit(), hit.front()))?;
    table.row("triangle-box", &all.triangles, &all.boxes, |&overlaps| overlaps)
}

impl Table<'_> {
    fn row<A: Intersect<B>, B: Shape, D: PartialEq>(
        &mut self,
        name: &str,
        first: &[A],
        second: &[B],
        decision: fn(&A::Answer) -> D,
    ) -> Result<()> {
        let (card, count, engine) = (self.card, first.len(), self.card.engine()?);
        let (mut recorder, answers) =
            (engine.recorder()?, card.storage(count * size_of::<A::OnDevice>()));
        let inputs = [card.upload(first), card.upload(second)];
        let (a, b) = (inputs[0].slice(..), inputs[1].slice(..));
        let seconds = card.time(16, |encoder| {
            let (a, b) = (OnDevice::<A>::new(a, count), OnDevice::<B>::new(b, count));
            recorder.intersect(encoder, a, b, answers.slice(..))
        })?;

        let found = engine.settle_pairs(first, second, &card.read(&answers, count)?)?;
        let expected = Engine::new().intersect(first, second)?;
        ensure!(
            found.iter().map(decision).eq(expected.iter().map(decision)),
            "the GPU and the CPU differ on {name}"
        );
        let rate = (a.size() + b.size() + answers.size()) as f64 / seconds;
        self.out.add_row(&[
            ("pair", "Pair", name.into()),
            ("million_per_s", "Million a second", (count as f64 / seconds / 1e6).into()),
            ("gb_per_s", "GB/s", (rate / 1e9).into()),
            ("percent_of_copy", "% of a copy", (100.0 * rate / self.copy_rate).into()),
        ])
    }
}
