//! One array argument, read where it lies, whatever its strides.

use crate::names::{NAMES, Name};
use numpy::{PyArrayDescrMethods, PyUntypedArray, PyUntypedArrayMethods};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use secant::io::Float;
use std::ops::Range;

#[derive(Clone, Copy, PartialEq)]
enum Scalar {
    F32,
    F64,
    I32,
    U32,
    I64,
}

/// An axis's length, and the bytes from one place on it to the next.
type Axis = (usize, isize);

pub struct Argument {
    pub name: &'static Name,
    /// It owns the memory, and NumPy resizes no array that is referred to.
    _array: Py<PyUntypedArray>,
    address: usize,
    scalar: Scalar,
    /// Its own axes, in front of the item's.
    pub leading: Vec<Axis>,
    /// The batch's axes, merged where the strides allow. There is at least one.
    axes: Vec<Axis>,
    /// Where an item's numbers lie, from its start.
    offsets: Vec<isize>,
}

impl Argument {
    pub fn new(name: &str, value: &Bound<PyAny>) -> PyResult<Argument> {
        let known = NAMES.iter().find(|known| known.name == name);
        let name =
            known.ok_or_else(|| PyTypeError::new_err(format!("{name} is not an argument")))?;
        let (array, scalar) = as_array(name, value)?;
        let mut leading: Vec<_> =
            array.shape().iter().copied().zip(array.strides().iter().copied()).collect();
        let mut item = leading.split_off(leading.len().saturating_sub(name.shape.len()));
        if array.shape() == [0] && !name.shape.is_empty() {
            // An empty list has no way to show the shape of its items.
            (leading, item) =
                (vec![(0, 0)], name.shape.iter().map(|&length| (length, 0)).collect());
        }
        if !item.iter().map(|(length, _)| length).eq(name.shape) {
            let lengths: String = name.shape.iter().map(|length| format!(", {length}")).collect();
            let message = format!(
                "{} must have the shape (...{lengths}), not {}",
                name.name,
                tuple(array.shape())
            );
            return Err(PyValueError::new_err(message));
        }
        let spread = |offsets: Vec<isize>, (length, stride): Axis| {
            offsets
                .iter()
                .flat_map(|offset| (0..length as isize).map(move |at| offset + at * stride))
                .collect()
        };
        // SAFETY: the pointer is that of a live array, and this thread is attached to the interpreter.
        #[allow(unsafe_code)]
        let address = unsafe { (*array.as_array_ptr()).fields.data }.expose_provenance();
        let offsets = item.into_iter().fold(vec![0], spread);
        Ok(Argument {
            name,
            _array: array.unbind(),
            address,
            scalar,
            leading,
            axes: Vec::new(),
            offsets,
        })
    }

    /// Takes on the batch's shape, with a stride of zero wherever it repeats. It must broadcast to that.
    pub fn broadcast(&mut self, shape: &[usize]) {
        let own =
            std::iter::repeat_n(&(1, 0), shape.len() - self.leading.len()).chain(&self.leading);
        self.axes = vec![(1, 0)];
        for (&length, &(own_length, stride)) in
            shape.iter().zip(own).filter(|&(&length, _)| length != 1)
        {
            assert!(own_length == length || own_length == 1);
            let stride = if own_length == 1 { 0 } else { stride };
            match self.axes.last_mut() {
                Some(last)
                    if last.0 == 1 || Some(last.1) == stride.checked_mul(length as isize) =>
                {
                    *last = (last.0 * length, stride)
                }
                _ => self.axes.push((length, stride)),
            }
        }
    }

    /// The numbers in one item.
    pub fn width(&self) -> usize {
        self.offsets.len()
    }

    pub fn is_f32(&self) -> bool {
        self.scalar == Scalar::F32
    }

    /// Whether one item stands for all.
    pub fn is_single(&self) -> bool {
        self.leading.iter().all(|&(length, _)| length == 1)
    }

    /// Writes each item's numbers to the start of a row of `width`. The last row may be cut short.
    pub fn copy<T: Float>(&self, items: Range<usize>, rows: &mut [T], width: usize) {
        match self.scalar {
            Scalar::F32 => self.copy_as(items, rows, width, |value: f32| T::nearest(value.into())),
            Scalar::F64 => self.copy_as(items, rows, width, T::nearest),
            Scalar::I32 => self.copy_as(items, rows, width, |value: i32| T::nearest(value.into())),
            Scalar::U32 => self.copy_as(items, rows, width, |value: u32| T::nearest(value.into())),
            Scalar::I64 => self.copy_as(items, rows, width, |value: i64| T::nearest(value as f64)),
        }
    }

    /// `S` is the type of `self.scalar`.
    fn copy_as<S, T>(
        &self,
        mut items: Range<usize>,
        rows: &mut [T],
        width: usize,
        convert: impl Fn(S) -> T,
    ) {
        assert!(items.is_empty() || items.end <= self.axes.iter().map(|axis| axis.0).product());
        let read = |offset: isize| {
            let pointer =
                std::ptr::with_exposed_provenance::<S>(self.address.wrapping_add_signed(offset));
            // SAFETY: each index is within its axis, so this is a number of the array. As in NumPy itself, what
            // another thread writes meanwhile may or may not be seen.
            #[allow(unsafe_code)]
            convert(unsafe { pointer.read_unaligned() })
        };
        let ((run_length, stride), mut rows) =
            (self.axes[self.axes.len() - 1], rows.chunks_mut(width));
        while !items.is_empty() {
            let step = |(rest, offset): (usize, isize), &(length, stride): &Axis| {
                (rest / length, offset + (rest % length) as isize * stride)
            };
            let first = self.axes.iter().rfold((items.start, 0), step).1;
            let run = items.len().min(run_length - items.start % run_length);
            let starts = (0..run as isize).map(|at| first + at * stride).zip(&mut rows);
            match self.offsets[..] {
                [_] => starts.for_each(|(start, row)| row[0] = read(start)),
                [_, y, z] => starts.for_each(|(start, row)| {
                    (row[2], row[1], row[0]) = (read(start + z), read(start + y), read(start))
                }),
                _ => starts.for_each(|(start, row)| {
                    row.iter_mut()
                        .zip(&self.offsets)
                        .for_each(|(value, offset)| *value = read(start + offset))
                }),
            }
            items.start += run;
        }
    }

    /// How Python would index it for an item of the batch.
    pub fn place(&self, shape: &[usize], mut item: usize) -> String {
        let mut index = vec![String::new(); self.leading.len()];
        for ((text, (own_length, _)), length) in
            index.iter_mut().zip(&self.leading).rev().zip(shape.iter().rev())
        {
            *text = (item % own_length.max(&1)).to_string();
            item /= length.max(&1);
        }
        if index.is_empty() {
            self.name.name.into()
        } else {
            format!("{}[{}]", self.name.name, index.join(", "))
        }
    }
}

pub fn tuple(shape: &[usize]) -> String {
    let lengths: Vec<_> = shape.iter().map(usize::to_string).collect();
    format!("({}{})", lengths.join(", "), if shape.len() == 1 { "," } else { "" })
}

fn refuse_masked(label: &str, array: &Bound<PyUntypedArray>) -> PyResult<()> {
    let masked = array.py().import("numpy.ma")?;
    if !masked.call_method1("is_masked", (array,))?.is_truthy()? {
        return Ok(());
    }
    let places = array.py().import("numpy")?.call_method1("argwhere", (array.getattr("mask")?,))?;
    Err(PyValueError::new_err(format!(
        "{label}{} is masked",
        places.get_item(0)?.call_method0("tolist")?
    )))
}

/// The array itself if it has a type that is read in place, or else a converted copy.
fn as_array<'py>(
    name: &Name,
    value: &Bound<'py, PyAny>,
) -> PyResult<(Bound<'py, PyUntypedArray>, Scalar)> {
    static AS_ARRAY: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    let (py, label) = (value.py(), name.name);
    let named = |error: PyErr| match error.is_instance_of::<PyValueError>(py) {
        true => PyValueError::new_err(format!("{label}: {}", error.value(py))),
        false => error,
    };
    let array = match value.cast::<PyUntypedArray>() {
        Ok(array) => array.clone(),
        Err(_) => {
            AS_ARRAY.import(py, "numpy", "asarray")?.call1((value,)).map_err(named)?.cast_into()?
        }
    };
    if !array.is_exact_instance_of::<PyUntypedArray>() {
        refuse_masked(label, &array)?;
    }
    let dtype = array.dtype();
    let is_accepted =
        array.is_empty() || if name.is_whole { b"iub" } else { b"iuf" }.contains(&dtype.kind());
    let scalar = match (dtype.kind(), dtype.itemsize(), dtype.is_native_byteorder() != Some(false))
    {
        _ if !is_accepted => {
            let wanted = if name.is_whole { "integers" } else { "real numbers" };
            return Err(PyTypeError::new_err(format!("{label} must hold {wanted}, not {dtype}")));
        }
        (b'f', 4, true) => Scalar::F32,
        (b'f', 8, true) => Scalar::F64,
        (b'i', 4, true) => Scalar::I32,
        (b'u', 4, true) => Scalar::U32,
        (b'i', 8, true) => Scalar::I64,
        _ => {
            let wide = AS_ARRAY.import(py, "numpy", "asarray")?.call1((array, "float64"))?;
            return Ok((wide.cast_into()?, Scalar::F64));
        }
    };
    Ok((array, scalar))
}
