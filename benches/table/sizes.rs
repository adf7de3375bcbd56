//! Times a query beside a peer's, in calls of 1, 100 and 10,000 items and in one large call.

use crate::Bench;
use crate::summary::Target;
use crate::table::Table;
use anyhow::Result;
use rayon::prelude::*;
use secant::{Engine, Report};
use std::ops::Range;

/// `count` items go in calls of `batch` each.
#[derive(Clone, Copy)]
pub struct Size {
    pub batch: usize,
    pub count: usize,
    pub column: &'static str,
}

impl Size {
    pub fn large(items: usize) -> Size {
        Size { batch: items, count: items, column: "Many" }
    }

    pub fn ranges(&self) -> impl Iterator<Item = Range<usize>> {
        (0..self.count).step_by(self.batch).map(|start| start..start + self.batch)
    }
}

/// Each takes a small share of the items.
pub fn small_sizes(items: usize) -> impl Iterator<Item = Size> {
    let size = move |(batch, share, column): (usize, usize, _)| Size {
        batch,
        count: (items / share).next_multiple_of(batch),
        column,
    };
    [(1, 50, "1"), (100, 25, "100"), (10_000, 10, "10,000")]
        .into_iter()
        .map(size)
        .filter(move |size| size.count < items)
}

/// A blank answer, and a way to fill in those of a range of the items. The peer is told the number of its call.
type Theirs<'a, T> = (T, &'a mut dyn FnMut(usize, Range<usize>, &mut [T]));
type Ours<'a, O> =
    (O, &'a mut dyn FnMut(&Engine, Range<usize>, &mut [O]) -> secant::Result<Report>);

pub struct Duel<'a> {
    /// Its row, which is shared by all scenes.
    pub query: &'a str,
    pub scene: &'a str,
    pub items: usize,
    pub calls: &'a [&'a str],
    /// Where the large call's ratio goes.
    pub target: Target,
}

impl<'a> Duel<'a> {
    /// For a peer that goes [`item_by_item`].
    pub fn beside_parry(query: &'a str, scene: &'a str, items: usize, target: Target) -> Self {
        Duel { query, scene, items, calls: &["parry3d on all threads", "parry3d on one"], target }
    }

    /// Returns Secant's seconds and answers for the large call.
    pub fn at_each_size<T: Clone, O: Clone>(
        &self,
        bench: &Bench,
        table: &mut Table,
        (their_blank, theirs): Theirs<T>,
        (our_blank, ours): Ours<O>,
        agree: impl Fn(&O, &T) -> bool,
    ) -> Result<(f64, Vec<O>)> {
        let (mut calls, mut outcome): (Vec<_>, _) =
            ((0..self.calls.len()).collect(), (0.0, Vec::new()));
        for size @ Size { batch, count, column } in
            small_sizes(self.items).chain([Size::large(self.items)])
        {
            let (mut expected, mut found) =
                (vec![their_blank.clone(); count], vec![our_blank.clone(); count]);
            let timing = bench.race(
                &calls,
                &mut |call| {
                    size.ranges()
                        .for_each(|range| theirs(call, range.clone(), &mut expected[range]))
                },
                &mut |engine| {
                    Ok(size.ranges().try_for_each(|range| {
                        ours(engine, range.clone(), &mut found[range]).map(drop)
                    })?)
                },
            )?;
            let differing =
                found.iter().zip(&expected).filter(|(ours, theirs)| !agree(ours, theirs)).count();
            let case = [self.scene, self.query].join(", ");
            let case = case.trim_start_matches(", ");
            bench.judge(&format!("{case}, {column}"), (&timing, self.calls), count, differing)?;
            table.blend(self.query, column, timing.ratio());
            if batch == self.items {
                bench.summary.note(&self.target, case, timing.ratio());
            } else if batch >= 10_000 {
                // The large call ranks them alike.
                calls = timing.fastest(timing.contenders());
            }
            outcome = (timing.ours, found);
        }
        Ok(outcome)
    }
}

/// A peer's loop: call 0 is on all threads, and call 1 on this one.
pub fn item_by_item<T: Send>(
    call: usize,
    range: Range<usize>,
    answers: &mut [T],
    answer: impl Fn(usize) -> T + Sync,
) {
    let fill = |(slot, at): (&mut T, usize)| *slot = answer(at);
    match call {
        0 => answers.par_iter_mut().zip(range).for_each(fill),
        _ => answers.iter_mut().zip(range).for_each(fill),
    }
}
