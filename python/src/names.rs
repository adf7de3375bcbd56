//! The arguments that a batch can have. A name means the same in every query.

use pyo3::prelude::*;
use secant::glam::Vec3;
use secant::{Aabb, Disk, Plane, Ray, Shape, Sphere, Triangle};
use std::collections::HashMap;

pub struct Name {
    pub name: &'static str,
    /// The shape of one item.
    pub shape: &'static [usize],
    /// What the library's errors call it.
    pub field: &'static str,
    /// Whether it takes integers alone.
    pub is_whole: bool,
}

const fn real(name: &'static str, shape: &'static [usize], field: &'static str) -> Name {
    Name { name, shape, field, is_whole: false }
}

const fn whole(name: &'static str, shape: &'static [usize]) -> Name {
    Name { name, shape, field: name, is_whole: true }
}

pub const NAMES: &[Name] = &[
    real("origins", &[3], "origin"),
    real("directions", &[3], "direction"),
    real("t_min", &[], "t_min"),
    real("t_max", &[], "t_max"),
    real("starts", &[3], "start"),
    real("ends", &[3], "end"),
    real("points", &[3], "position"),
    real("within", &[], "greatest distance"),
    real("centres", &[3], "centre"),
    real("radii", &[], "radius"),
    real("mins", &[3], "lowest corner"),
    real("maxs", &[3], "highest corner"),
    real("normals", &[3], "normal"),
    real("offsets", &[], "offset"),
    real("a", &[3], "corner a"),
    real("b", &[3], "corner b"),
    real("c", &[3], "corner c"),
    real("matrices", &[4, 4], "matrix"),
    real("matrix", &[4, 4], "matrix"),
    real("origin", &[3], "scene origin"),
    real("positions", &[3], "position"),
    real("motions", &[3], "motion"),
    real("half_size", &[3], "half size"),
    real("up", &[3], "up vector"),
    real("max_slope", &[], "slope limit"),
    real("step_height", &[], "step height"),
    real("skin", &[], "skin"),
    real("vertices", &[3], "position"),
    whole("faces", &[3]),
    whole("indices", &[]),
    whole("mask", &[]),
    whole("side", &[]),
    whole("ignored_object", &[]),
    whole("ignored_primitive", &[]),
    // The fields of hits.
    whole("object", &[]),
    whole("primitive", &[]),
    real("t", &[], "t"),
    real("u", &[], "u"),
    real("v", &[], "v"),
    whole("front", &[]),
    real("line", &[8], "line"),
];

/// The shape of one item of each argument.
#[pyfunction]
pub fn item_shapes() -> HashMap<&'static str, &'static [usize]> {
    NAMES.iter().map(|name| (name.name, name.shape)).collect()
}

/// A shape whose fields are these arguments, in order.
pub trait Named: Shape {
    const NAMES: &[&str];
}

macro_rules! named {
    ($($shape:ty: $($name:literal)*;)*) => {$(
        impl Named for $shape {
            const NAMES: &[&str] = &[$($name),*];
        }
    )*};
}
named! {
    Ray: "origins" "directions" "t_min" "t_max";
    Sphere: "centres" "radii";
    Aabb: "mins" "maxs";
    Plane: "normals" "offsets";
    Disk: "centres" "normals" "radii";
    Triangle: "a" "b" "c";
    Vec3: "points";
}

/// Evaluates the body with `$T` as the first of the shapes whose arguments a table has.
macro_rules! with_shape {
    ($table:expr, $what:expr, $T:ident in [$($shape:ty),*] => $body:expr) => {
        $(if <$shape as crate::names::Named>::NAMES.iter().all(|name| $table.has(name)) {
            type $T = $shape;
            $body
        } else)* {
            Err(pyo3::exceptions::PyTypeError::new_err($what))
        }
    };
}
pub(crate) use with_shape;
