//! Turns a predicate that is generic over [`Scalar`](super::Scalar) into bytecode for `shaders/exact/interpreter.wgsl`.
//!
//! [`Recorded`] is a number type that builds an expression graph. Where the predicate branches on a sign, it is run again
//! for the other outcome, so every path is recorded. The shaders thus make their exact decisions with the CPU's own
//! predicates.

mod bytecode;
mod decisions;
mod expressions;

pub(crate) use bytecode::{Bytecode, Opcode};
pub(crate) use decisions::{Condition, Diagram, Outcome, record_condition, record_paths};
pub(crate) use expressions::{Recorded, symbol, symbols};

/// The interpreter's registers that have a fixed meaning. Twin of the constants in `shaders/exact/registers.wgsl`.
pub(crate) mod register {
    /// A ray's origin, head, tail, `t_min` and `t_max`; a point and its maximum distance; or a box.
    pub const QUERY: u32 = 0;
    /// A primitive's fields, followed by its instance's transform.
    pub const SHAPE: u32 = 11;
    /// Holds [`CONSTANT_VALUES`], in order.
    pub const CONSTANTS: u32 = 33;
    /// Each root is its numerator, its signed radicand and its denominator.
    pub const FIRST_ROOT: u32 = 37;
    pub const SECOND_ROOT: u32 = 40;
    pub const OUTPUTS: u32 = 43;
    pub const TEMPORARIES: u32 = 49;

    /// The interpreter loads infinity as 2¹²⁸, which equals no finite input.
    pub const CONSTANT_VALUES: [f32; 4] = [0.0, 1.0, 0.5, f32::INFINITY];
}
