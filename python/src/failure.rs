//! The library's errors as Python's.

use pyo3::exceptions::{PyMemoryError, PyOSError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use secant::{Error, Flaw};

/// Why a piece of a batch has failed.
pub enum Failure {
    Library(Error),
    /// The argument, the item of the piece, and the cause.
    Item(&'static str, usize, String),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Failure::Library(error)
    }
}

pub fn raised(error: Error) -> PyErr {
    let message = error.to_string();
    match error {
        Error::NoAdapter { .. } | Error::Device { .. } | Error::Threads(_) => {
            PyRuntimeError::new_err(message)
        }
        Error::OutOfMemory { .. } => PyMemoryError::new_err(message),
        Error::File { path, .. } => match std::fs::File::open(path) {
            Err(cause) => PyErr::from(std::io::Error::new(cause.kind(), message)),
            Ok(_) => PyValueError::new_err(message),
        },
        Error::Output(_) => PyOSError::new_err(message),
        _ => PyValueError::new_err(message),
    }
}

/// The field that a flaw is in.
pub fn field_of(flaw: Flaw) -> &'static str {
    match flaw {
        Flaw::Nan(field)
        | Flaw::Infinite(field)
        | Flaw::Zero(field)
        | Flaw::OutOfRange(field)
        | Flaw::Negative(field)
        | Flaw::NotPositive(field) => field,
        Flaw::Slope => "slope limit",
        Flaw::Singular | Flaw::Projective => "matrix",
        _ => "",
    }
}
