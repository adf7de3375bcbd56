//! A call's arguments, broadcast against each other and worked through a piece at a time.

use crate::argument::{Argument, tuple};
use crate::engine::Engine;
use crate::failure::{Failure, field_of, raised};
use crate::names::Named;
use crate::records::{self, Both, Index, Record, Structured};
use numpy::PyArrayMethods;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString};
use rayon::prelude::*;
use secant::glam::DVec3;
use secant::io::Float;
use secant::{Error, Filter, Side};
use std::ops::Range;
use std::time::{Duration, Instant};

/// How long Python goes without hearing of progress, or of Ctrl-C.
const TURN: Duration = Duration::from_millis(100);
/// A first piece is quick, whatever the query. The largest stays in the cache between its steps.
const FIRST_ITEMS: usize = 1 << 11;
const MOST_THREAD_ITEMS: usize = 1 << 16;
/// Items that one task converts.
const TASK_ITEMS: usize = 1 << 12;
/// Rows that stay in the first-level cache from one argument to the next.
const TILE_ITEMS: usize = 1 << 8;

pub type Outcome<T = ()> = Result<T, Failure>;
pub type Progress<'a, 'py> = Option<&'a Bound<'py, PyAny>>;

pub struct Table {
    arguments: Vec<Argument>,
    pub shape: Vec<usize>,
    pub len: usize,
}

/// Some of a table's items.
pub struct Piece<'a> {
    pub table: &'a Table,
    pub items: Range<usize>,
}

impl Table {
    pub fn new(arguments: &Bound<PyDict>) -> PyResult<Table> {
        let argument = |(name, value): (Bound<PyAny>, _)| {
            Argument::new(name.cast::<PyString>()?.to_str()?, &value)
        };
        Table::of(arguments.iter().map(argument).collect::<PyResult<_>>()?)
    }

    pub fn single(name: &str, value: &Bound<PyAny>) -> PyResult<Table> {
        Table::of(vec![Argument::new(name, value)?])
    }

    fn of(mut arguments: Vec<Argument>) -> PyResult<Table> {
        let mut shape =
            vec![1; arguments.iter().map(|argument| argument.leading.len()).max().unwrap_or(0)];
        let mut fits = true;
        for argument in &arguments {
            for (length, &(own, _)) in shape.iter_mut().rev().zip(argument.leading.iter().rev()) {
                fits &= own == 1 || *length == 1 || own == *length;
                *length = if own == 1 { *length } else { own };
            }
        }
        let len = shape.iter().try_fold(1usize, |len, &length| len.checked_mul(length));
        let Some(len) = len.filter(|&len| fits && len <= usize::MAX >> 12) else {
            let describe = |argument: &Argument| {
                let lengths =
                    argument.leading.iter().map(|axis| &axis.0).chain(argument.name.shape);
                format!("{} {}", argument.name.name, tuple(&lengths.copied().collect::<Vec<_>>()))
            };
            let all: Vec<_> =
                arguments.iter().filter(|argument| !argument.is_single()).map(describe).collect();
            let cause =
                if fits { "broadcast to too many items" } else { "do not broadcast together" };
            return Err(PyValueError::new_err(format!("{} {cause}", all.join(" and "))));
        };
        arguments.iter_mut().for_each(|argument| argument.broadcast(&shape));
        Ok(Table { arguments, shape, len })
    }

    pub fn has(&self, name: &str) -> bool {
        self.find(name).is_some()
    }

    fn find(&self, name: &str) -> Option<&Argument> {
        self.arguments.iter().find(|argument| argument.name.name == name)
    }

    fn all<'a>(&'a self, names: &'a [&str]) -> impl Iterator<Item = &'a Argument> + Clone {
        names.iter().filter_map(|name| self.find(name))
    }

    /// Whether `f32` holds all of these arguments' coordinates.
    pub fn is_f32(&self, names: &[&str]) -> bool {
        // Only these are rounded as they are, whatever the origin.
        self.all(names).all(|argument| {
            argument.is_f32() || matches!(argument.name.name, "t_min" | "t_max" | "radii")
        })
    }

    /// Does some work on all items at once.
    pub fn whole<T: Send>(
        &self,
        py: Python,
        engine: &Engine,
        work: impl FnOnce(&Piece) -> Outcome<T> + Send,
    ) -> PyResult<T> {
        let piece = Piece { table: self, items: 0..self.len };
        // A slip in a shape can broadcast to any size, and Rust aborts where an ordinary allocation fails.
        let width: usize = self.arguments.iter().map(Argument::width).sum();
        let room = Vec::<f64>::new().try_reserve_exact(2 * width * self.len);
        room.map_err(|_| raised(Error::OutOfMemory { what: "rows", count: self.len }))?;
        engine.run(py, true, |_| work(&piece))?.map_err(|failure| self.explain(failure, 0))
    }

    /// A record for each item, in an array of the batch's shape.
    pub fn answer<'py, R: Record>(
        &self,
        py: Python<'py>,
        (engine, progress): (&Engine, Progress),
        mut work: impl FnMut(&secant::Engine, &Piece, &mut [R]) -> Outcome + Send,
    ) -> PyResult<Bound<'py, PyAny>> {
        let bytes = records::allocate::<R>(py, self.len)?;
        let mut guard = bytes.readwrite();
        let all: &mut [R] =
            if self.len == 0 { &mut [] } else { bytemuck::cast_slice_mut(guard.as_slice_mut()?) };
        self.in_pieces(py, (engine, progress), &mut |engine, piece| {
            work(engine, piece, &mut all[piece.items.clone()])
        })?;
        records::view::<R>(bytes.as_any(), &self.shape)
    }

    /// Any number of records for each item, in one list. `work` gives each with its item's place in the piece.
    pub fn list<'py, R: Structured>(
        &self,
        py: Python<'py>,
        caller: (&Engine, Progress),
        mut work: impl FnMut(&secant::Engine, &Piece, &mut Vec<Both<Index, R>>) -> Outcome + Send,
    ) -> PyResult<Bound<'py, PyAny>> {
        let mut all = Vec::new();
        self.in_pieces(py, caller, &mut |engine, piece| work(engine, piece, &mut all))?;
        records::from_slice(py, &all)
    }

    fn in_pieces(
        &self,
        py: Python,
        (engine, progress): (&Engine, Progress),
        work: &mut (dyn FnMut(&secant::Engine, &Piece) -> Outcome + Send),
    ) -> PyResult<()> {
        let (mut done, mut size) = (0, FIRST_ITEMS);
        loop {
            let turn = |engine: &secant::Engine| {
                let start = Instant::now();
                loop {
                    let (piece, before) = (
                        Piece { table: self, items: done..self.len.min(done + size) },
                        start.elapsed(),
                    );
                    work(engine, &piece)?;
                    done = piece.items.end;
                    if done == self.len {
                        return Ok(());
                    }
                    let growth = TURN.div_duration_f64(start.elapsed() - before).min(8.0);
                    size = ((size as f64 * growth) as usize)
                        .clamp(64, MOST_THREAD_ITEMS * rayon::current_num_threads());
                    if start.elapsed() > TURN / 2 {
                        return Ok(());
                    }
                }
            };
            engine
                .run(py, self.len > FIRST_ITEMS, turn)?
                .map_err(|failure| self.explain(failure, done))?;
            progress.map(|progress| progress.call1((done, self.len))).transpose()?;
            if done == self.len {
                return Ok(());
            }
            py.check_signals()?;
        }
    }

    /// Names the argument and the row, for a piece that starts at `first`.
    fn explain(&self, failure: Failure, first: usize) -> PyErr {
        let (argument, item, cause) = match failure {
            Failure::Item(name, item, cause) => (self.find(name), item, cause),
            Failure::Library(Error::Invalid { index, flaw, .. }) => {
                let argument =
                    self.arguments.iter().find(|argument| argument.name.field == field_of(flaw));
                (argument.or(self.arguments.first()), index, flaw.to_string())
            }
            Failure::Library(error) => return raised(error),
        };
        let place = argument.map(|argument| argument.place(&self.shape, first + item));
        PyValueError::new_err(format!("{}: {cause}", place.unwrap_or_default()))
    }
}

impl Piece<'_> {
    /// These arguments side by side, one item after another.
    pub fn rows<T: Float>(&self, names: &[&str]) -> Vec<T> {
        let mut rows = Vec::new();
        self.rows_into(names, &mut rows);
        rows
    }

    /// [`Self::rows`] in memory that is used again.
    pub fn rows_into<T: Float>(&self, names: &[&str], rows: &mut Vec<T>) {
        let arguments: Vec<_> = self.table.all(names).collect();
        let width: usize = arguments.iter().map(|argument| argument.width()).sum();
        rows.resize(width * self.items.len(), T::zeroed());
        let task = |(task, rows): (usize, &mut [T])| {
            let starts = (self.items.start + task * TASK_ITEMS..).step_by(TILE_ITEMS);
            for (first, rows) in starts.zip(rows.chunks_mut(TILE_ITEMS * width)) {
                let mut column = 0;
                for argument in &arguments {
                    argument.copy(first..first + rows.len() / width, &mut rows[column..], width);
                    column += argument.width();
                }
            }
        };
        match self.items.len() {
            _ if rows.is_empty() => {}
            ..=TASK_ITEMS => task((0, rows)),
            _ => rows.par_chunks_mut(TASK_ITEMS * width).enumerate().for_each(task),
        }
    }

    /// An argument that is the same for all items.
    pub fn setting<const N: usize>(&self, name: &str) -> Option<[f64; N]> {
        let mut values = [0.0; N];
        self.table.find(name).filter(|_| !self.items.is_empty())?.copy(0..1, &mut values, N);
        Some(values)
    }

    /// Shapes, measured from a point.
    pub fn shapes<T: Named>(&self, origin: DVec3) -> Outcome<Vec<T>> {
        if origin == DVec3::ZERO && self.table.is_f32(T::NAMES) {
            return Ok(records::regroup(self.rows::<f32>(T::NAMES)));
        }
        Ok(T::from_rows(&self.rows(T::NAMES), origin)?)
    }

    /// An argument's integers. With `wraps`, a negative one stands for its bits, as in `~4`.
    pub fn words(&self, name: &'static str, wraps: bool) -> Outcome<Vec<u32>> {
        let (values, lowest) =
            (self.rows::<f64>(&[name]), if wraps { -2f64.powi(32) } else { 0.0 });
        match values.iter().position(|value| !(lowest..=u32::MAX.into()).contains(value)) {
            None => Ok(values.into_iter().map(|value| value as i64 as u32).collect()),
            Some(at) => {
                let item = at / (values.len() / self.items.len());
                Err(Failure::Item(name, item, format!("{} is out of range", values[at])))
            }
        }
    }

    /// None, one for all, or one for each.
    pub fn filters(&self) -> Outcome<Option<Vec<Filter>>> {
        const NAMES: [&str; 4] = ["mask", "side", "ignored_object", "ignored_primitive"];
        if self.table.all(&NAMES).next().is_none() || self.items.is_empty() {
            return Ok(None);
        }
        let count =
            if self.table.all(&NAMES).all(Argument::is_single) { 1 } else { self.items.len() };
        let piece = Piece { table: self.table, items: self.items.start..self.items.start + count };
        let [masks, sides, objects, primitives] = NAMES.map(|name| piece.words(name, true));
        let columns = [masks?, sides?, objects?, primitives?];
        let filter = |item: usize| {
            let [mask, side, object, primitive] =
                columns.each_ref().map(|column| column.get(item).copied().unwrap_or(u32::MAX));
            let filter = Filter::ALL.mask(mask).ignoring(object, primitive);
            [Side::Front, Side::Back].get(side as usize).map_or(filter, |&side| filter.only(side))
        };
        Ok(Some((0..count).map(filter).collect()))
    }
}

/// Makes each record from its position.
pub fn fill<R: Record>(records: &mut [R], record: impl Fn(usize) -> R + Sync) {
    let task = |(task, records): (usize, &mut [R])| {
        (task * TASK_ITEMS..).zip(records).for_each(|(index, place)| *place = record(index))
    };
    match records.len() {
        ..=TASK_ITEMS => task((0, records)),
        _ => records.par_chunks_mut(TASK_ITEMS).enumerate().for_each(task),
    }
}

pub fn convert<A: Sync, R: Record + for<'a> From<&'a A>>(
    answers: &[A],
    records: &mut [R],
) -> Outcome {
    fill(records, |index| R::from(&answers[index]));
    Ok(())
}

/// Appends a record for each entry of each item's list.
pub fn append<T: Sync, R: Record>(
    piece: &Piece,
    lists: &secant::HitList<T>,
    all: &mut Vec<Both<Index, R>>,
    record: impl Fn(usize, &T) -> R,
) -> Outcome {
    let count = lists.hits().len();
    all.try_reserve(count)
        .map_err(|_| Error::OutOfMemory { what: "answers", count: all.len() + count })?;
    for (item, list) in lists.iter().enumerate() {
        let index = Index::from(&(piece.items.start + item));
        all.extend(list.iter().map(|entry| Both(index, record(item, entry))));
    }
    Ok(())
}
