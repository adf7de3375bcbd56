//! What can go wrong.

use glam::DVec3;

/// The result of a call that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed. Items are counted from 0.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An item of the input is invalid. It is the first such item.
    #[error("{kind} {index}: {flaw}")]
    Invalid {
        /// What the item is, such as `"ray"` or `"vertex"`.
        kind: &'static str,
        /// Its position in the input.
        index: usize,
        /// What is wrong with it.
        flaw: Flaw,
    },
    /// A triangle has an invalid corner. It is the first such triangle.
    #[error("triangle {triangle} (vertex {vertex}): {flaw}")]
    InvalidCorner {
        /// The triangle's position in its mesh.
        triangle: usize,
        /// The vertex that the corner refers to.
        vertex: usize,
        /// What is wrong with it.
        flaw: Flaw,
    },
    /// One object of a scene is invalid.
    #[error("object {object}: {cause}")]
    InvalidObject {
        /// The object's id.
        object: usize,
        /// What is wrong with it.
        cause: Box<Error>,
    },
    /// A query about the inside meets a mesh that has none.
    #[error(
        "object {object} is not closed, so it has no inside: the edge from {} to {} of its triangle {triangle} has an \
         odd number of faces. Any mesh has a generalised winding number",
        edge[0], edge[1]
    )]
    OpenMesh {
        /// The mesh's id.
        object: u32,
        /// A triangle that has the edge.
        triangle: u32,
        /// The ends of an open edge.
        edge: [DVec3; 2],
    },
    /// An edit names an object that the scene does not have.
    #[error("there is no object {0}")]
    NoSuchObject(u32),
    /// An edit that is for meshes names a table of shapes.
    #[error("it is a {0} table, which takes new rows but no matrix or vertices")]
    NotAMesh(&'static str),
    /// A single value is invalid.
    #[error("{0}")]
    Setting(Flaw),
    /// Two slices that belong together differ in length.
    #[error("{found} {what} were given where {expected} are needed")]
    Length {
        /// What the slice holds.
        what: &'static str,
        /// The length that the other input calls for.
        expected: usize,
        /// The length that it has.
        found: usize,
    },
    /// The input is past a documented limit.
    #[error("{found} {what} are more than the limit of {limit}")]
    TooLarge {
        /// What is counted.
        what: &'static str,
        /// How many there are.
        found: u64,
        /// How many there may be.
        limit: u64,
    },
    /// No adapter fits the back end or name that was asked for.
    #[error("no usable adapter for {wanted}; found: {found}")]
    NoAdapter {
        /// The request.
        wanted: String,
        /// The adapters that there are.
        found: String,
    },
    /// The device failed, or gave an answer that the reference contradicts.
    #[error("{adapter}: {cause}")]
    Device {
        /// The adapter's name and graphics API.
        adapter: String,
        /// What happened.
        cause: String,
    },
    /// The host's device, or one of its buffers, is not fit for the job.
    #[error("{what} needs {need}")]
    Unfit {
        /// The device, or the buffer's part in the job.
        what: &'static str,
        /// What it must have, and what it has.
        need: String,
    },
    /// A [`CullSet`](crate::CullSet) was given another kind of bounds than it holds.
    #[error("{found} were given to a set of {expected}")]
    WrongBounds {
        /// What the set holds.
        expected: &'static str,
        /// What was given.
        found: &'static str,
    },
    /// The system has refused memory.
    #[error("there is no memory for {count} {what}")]
    OutOfMemory {
        /// What it was for.
        what: &'static str,
        /// How many of them.
        count: usize,
    },
    /// A submitted batch was cancelled.
    #[error("the batch was cancelled")]
    Cancelled,
    /// The worker threads could not be started.
    #[error("cannot start threads: {0}")]
    Threads(String),
    /// Standard output cannot be written to.
    #[error("cannot write to standard output: {0}")]
    Output(std::io::Error),
    /// A file cannot be read or written, or its content is invalid.
    #[error("{}: {cause}", path.display())]
    File {
        /// The file.
        path: std::path::PathBuf,
        /// The place in it, and what is wrong there.
        cause: String,
    },
}

impl Error {
    pub(crate) fn check_limit(what: &'static str, found: usize, limit: usize) -> Result<()> {
        let (found, limit) = (found as u64, limit as u64);
        if found > limit { Err(Error::TooLarge { what, found, limit }) } else { Ok(()) }
    }

    /// Restates an error about an item of a slice that follows this many others.
    pub fn after(self, items: usize) -> Error {
        match self {
            Error::Invalid { kind, index, flaw } => {
                Error::Invalid { kind, index: items + index, flaw }
            }
            other => other,
        }
    }

    pub(crate) fn in_object(self, object: u32) -> Error {
        Error::InvalidObject { object: object as usize, cause: self.into() }
    }
}

/// What is wrong with one item. The text names the item's field.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Flaw {
    /// A value is not a number.
    #[error("NaN in the {0}")]
    Nan(&'static str),
    /// A coordinate is infinite.
    #[error("the {0} is infinite, or too large for f32")]
    Infinite(&'static str),
    /// A vector that gives a direction is zero.
    #[error("the {0} is zero")]
    Zero(&'static str),
    /// An `f64` value would round to infinity, or a direction to zero.
    #[error("the {0} is outside the range of f32")]
    OutOfRange(&'static str),
    /// A radius is negative.
    #[error("the {0} is negative")]
    Negative(&'static str),
    /// A size is zero or negative.
    #[error("the {0} must be positive")]
    NotPositive(&'static str),
    /// A slope limit is not an angle from 0° to 90°.
    #[error("the slope limit must be from 0° to 90°")]
    Slope,
    /// A scene has nothing but planes, so no grid fits it.
    #[error("the scene has nothing to fit a grid around")]
    NoBounds,
    /// A matrix has no inverse.
    #[error("the matrix is singular")]
    Singular,
    /// A 4×4 matrix has a perspective part.
    #[error("the matrix's last row is not 0 0 0 1")]
    Projective,
    /// A frustum's planes leave no room between them.
    #[error("the frustum encloses nothing; it needs points that lie inside all of its planes")]
    EnclosesNothing,
    /// An object refers to a mesh that does not exist.
    #[error("the mesh is out of range, as there are {0} meshes")]
    NoSuchMesh(usize),
    /// An index refers to a vertex that does not exist.
    #[error("the index is out of range, as there are {0} vertices")]
    NoSuchVertex(usize),
}

impl Flaw {
    #[inline]
    pub(crate) fn in_matrix(matrix: &glam::DMat4) -> Option<Flaw> {
        (!matrix.is_finite())
            .then(|| if matrix.is_nan() { Flaw::Nan("matrix") } else { Flaw::Infinite("matrix") })
    }

    #[inline]
    pub(crate) fn in_affine(matrix: &glam::DMat4) -> Option<Flaw> {
        Flaw::in_matrix(matrix).or((matrix.row(3) != glam::DVec4::W).then_some(Flaw::Projective))
    }

    #[inline]
    pub(crate) fn in_coordinates(field: &'static str, value: DVec3) -> Option<Flaw> {
        if value.is_finite() {
            None
        } else if value.is_nan() {
            Some(Flaw::Nan(field))
        } else {
            Some(Flaw::Infinite(field))
        }
    }

    /// Restates a flaw that only rounding to `f32` has caused.
    pub(crate) fn after_rounding(self) -> Flaw {
        match self {
            Flaw::Infinite(field) | Flaw::Zero(field) => Flaw::OutOfRange(field),
            other => other,
        }
    }
}
