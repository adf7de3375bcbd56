//! Answers as the items of NumPy's structured arrays.

use bytemuck::{Pod, Zeroable};
use numpy::{PyArray1, PyArrayDescr};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyDict, PyTuple};
use secant::{
    Contact, FlatHit, Hit, Movement, Nearest, Primitive, Span, SphereSpan, SweepHit, TriangleHit,
};

pub type Fields<'py> = Vec<(&'static str, Bound<'py, PyAny>)>;

pub trait Record: Pod + Send + Sync {
    /// What `numpy.dtype` takes. It has the layout of C.
    fn describe(py: Python) -> PyResult<Bound<PyAny>>;
}

pub trait Structured: Pod + Send + Sync {
    fn fields(py: Python) -> PyResult<Fields>;
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub struct Flag(u8);

impl From<&bool> for Flag {
    #[inline]
    fn from(value: &bool) -> Flag {
        Flag(u8::from(*value))
    }
}

macro_rules! plain {
    ($($type:ty => $code:literal),*) => {$(
        impl Record for $type {
            fn describe(py: Python) -> PyResult<Bound<PyAny>> {
                Ok($code.into_pyobject(py)?.into_any())
            }
        }
    )*};
}
plain!(Flag => "?", u8 => "u1", u32 => "u4", i64 => "i8", f32 => "f4", f64 => "f8");

impl<R: Record, const N: usize> Record for [R; N] {
    fn describe(py: Python) -> PyResult<Bound<PyAny>> {
        Ok((R::describe(py)?, (N,)).into_pyobject(py)?.into_any())
    }
}

/// The fields of two records. The second needs no more alignment than the first ends on.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, packed)]
pub struct Both<A, B>(pub A, pub B);

impl<A: Structured, B: Structured> Structured for Both<A, B> {
    fn fields(py: Python) -> PyResult<Fields> {
        Ok([A::fields(py)?, B::fields(py)?].concat())
    }
}

impl<S: Structured> Record for S {
    fn describe(py: Python) -> PyResult<Bound<PyAny>> {
        S::fields(py)?.into_pyobject(py)
    }
}

macro_rules! records {
    ($($record:ident from $source:ty, |$it:ident| $($field:ident: $type:ty = $value:expr),* ; pad $padding:literal;)*) => {$(
        #[derive(Clone, Copy, Pod, Zeroable)]
        #[repr(C)]
        pub struct $record {
            $(pub $field: $type,)*
            padding: [u8; $padding],
        }

        impl Structured for $record {
            fn fields(py: Python) -> PyResult<Fields> {
                Ok(vec![$((stringify!($field), <$type>::describe(py)?)),*])
            }
        }

        impl From<&$source> for $record {
            #[inline]
            fn from($it: &$source) -> Self {
                $record { $($field: $value,)* padding: [0; $padding] }
            }
        }
    )*};
}
records! {
    Index from usize, |index| index: i64 = *index as i64; pad 0;
    Line from secant::DRay, |ray| line: [f64; 8] = bytemuck::cast(*ray); pad 0;
    HitRecord from Hit, |hit| t: f32 = hit.t, object: u32 = hit.object, primitive: u32 = hit.primitive,
        u: f32 = hit.u, v: f32 = hit.v, hit: Flag = flag(hit.is_hit()), front: Flag = flag(hit.front); pad 2;
    SurfaceRecord from Option<secant::Surface>, |surface|
        point: [f64; 3] = surface.as_ref().map_or([f64::NAN; 3], |surface| (surface.point() + 0.0).into()),
        normal: [f32; 3] = surface.as_ref().map_or([0.0; 3], |surface| (surface.normal() + 0.0).into()); pad 4;
    NearestRecord from Nearest, |found| point: [f64; 3] = found.point.into(), distance: f32 = found.distance,
        object: u32 = found.object, primitive: u32 = found.primitive, found: Flag = flag(found.is_found()); pad 3;
    PrimitiveRecord from Primitive, |name| object: u32 = name.object, primitive: u32 = name.primitive; pad 0;
    SweepRecord from SweepHit, |hit| point: [f64; 3] = hit.point.into(), normal: [f32; 3] = hit.normal.into(),
        t: f32 = hit.t, object: u32 = hit.object, primitive: u32 = hit.primitive, hit: Flag = flag(hit.is_hit()); pad 7;
    ContactRecord from Contact, |contact| point: [f64; 3] = contact.point.into(), normal: [f32; 3] = contact.normal.into(),
        object: u32 = contact.object, primitive: u32 = contact.primitive, kind: u32 = contact.kind as u32; pad 0;
    MovementRecord from Movement, |movement| position: [f64; 3] = movement.position.into(),
        contacts: [ContactRecord; 8] = std::array::from_fn(|at| movement.contacts().get(at).map_or(Zeroable::zeroed(), From::from)),
        contact_count: u32 = movement.contacts().len() as u32, start: u8 = movement.start as u8,
        grounded: Flag = flag(movement.is_grounded); pad 2;
    SpanRecord from Span, |span| t_enter: f32 = span.t_enter, t_exit: f32 = span.t_exit, hit: Flag = flag(span.is_hit()); pad 3;
    SphereSpanRecord from SphereSpan, |span| t_enter: f32 = span.t_enter, t_exit: f32 = span.t_exit,
        count: u32 = span.count, hit: Flag = flag(span.is_hit()); pad 3;
    FlatRecord from FlatHit, |hit| t: f32 = hit.t, hit: Flag = flag(hit.is_hit()), front: Flag = flag(hit.front()); pad 2;
    TriangleRecord from TriangleHit, |hit| t: f32 = hit.t, u: f32 = hit.u, v: f32 = hit.v,
        hit: Flag = flag(hit.is_hit()), front: Flag = flag(hit.front()); pad 2;
    TouchRecord from bool, |touches| hit: Flag = flag(*touches); pad 0;
}

#[inline]
fn flag(value: bool) -> Flag {
    Flag::from(&value)
}

fn dtype<R: Record>(py: Python) -> PyResult<Bound<PyAny>> {
    static DTYPES: PyOnceLock<Py<PyDict>> = PyOnceLock::new();
    let (known, key) =
        (DTYPES.get_or_init(py, || PyDict::new(py).unbind()).bind(py), std::any::type_name::<R>());
    if let Some(dtype) = known.get_item(key)? {
        return Ok(dtype);
    }
    let dtype = py.get_type::<PyArrayDescr>().call1((R::describe(py)?, true))?;
    assert_eq!(dtype.getattr("itemsize")?.extract::<usize>()?, size_of::<R>());
    known.set_item(key, &dtype).map(|()| dtype)
}

/// Memory from NumPy, which raises `MemoryError` where Rust would abort.
pub fn allocate<R: Record>(py: Python, count: usize) -> PyResult<Bound<PyArray1<u8>>> {
    static ZEROS: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    Ok(ZEROS
        .import(py, "numpy", "zeros")?
        .call1((count * size_of::<R>(), dtype::<u8>(py)?))?
        .cast_into()?)
}

pub fn view<'py, R: Record>(
    bytes: &Bound<'py, PyAny>,
    shape: &[usize],
) -> PyResult<Bound<'py, PyAny>> {
    let py = bytes.py();
    py.get_type::<numpy::PyUntypedArray>().call1((PyTuple::new(py, shape)?, dtype::<R>(py)?, bytes))
}

pub fn from_slice<'py, R: Record>(py: Python<'py>, records: &[R]) -> PyResult<Bound<'py, PyAny>> {
    use numpy::PyArrayMethods;
    let bytes = allocate::<R>(py, records.len())?;
    bytes.readwrite().as_slice_mut()?.copy_from_slice(bytemuck::cast_slice(records));
    view::<R>(bytes.as_any(), &[records.len()])
}

/// The same numbers as items of several each.
pub fn regroup<T: Pod, U: Pod>(mut numbers: Vec<T>) -> Vec<U> {
    numbers.shrink_to_fit();
    bytemuck::cast_vec(numbers)
}
