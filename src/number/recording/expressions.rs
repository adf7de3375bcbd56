//! The number type that records its operations, and the graph that they form.

use super::decisions::{SignTest, Signs};
use super::{Opcode, register};
use crate::number::{Arithmetic, Mask, Number, Rounding, Scalar, Truth};
use std::cell::RefCell;
use std::collections::HashMap;
use std::marker::PhantomData;

/// A quiet NaN, whose payload is free for a register index.
const SYMBOL_BITS: u32 = 0x7fc0_0000;

/// The `f32` that stands for a register while a predicate is recorded.
///
/// It is a NaN, so a recorded predicate must compare inputs with [`Number::is_below`] and [`Number::is_equal`], never with
/// `f32`'s operators.
pub(crate) fn symbol(register: u32) -> f32 {
    f32::from_bits(SYMBOL_BITS | register)
}

/// A `T` whose fields stand for consecutive registers.
pub(crate) fn symbols<T: bytemuck::Pod>(first_register: u32) -> T {
    let mut value = T::zeroed();
    let fields: &mut [f32] = bytemuck::cast_slice_mut(std::slice::from_mut(&mut value));
    (first_register..).zip(fields).for_each(|(register, field)| *field = symbol(register));
    value
}

/// A node's index, above a bit that negates it. The first nodes are the fixed registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Operand(u32);

impl Operand {
    pub const ZERO: Operand = Operand::new(register::CONSTANTS);
    const ONE: Operand = Operand::new(register::CONSTANTS + 1);

    const fn new(node: u32) -> Operand {
        Operand(node << 1)
    }

    pub fn node(self) -> usize {
        (self.0 >> 1) as usize
    }

    pub fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }

    /// Zero has one representation, so that equal expressions share a node.
    fn negate_if(self, condition: bool) -> Operand {
        Operand(self.0 ^ u32::from(condition && self != Operand::ZERO))
    }

    fn strip_sign(self) -> Operand {
        Operand(self.0 & !1)
    }
}

pub(super) type Expression = (Opcode, [Operand; 2]);

/// Expressions without duplicates. Node `register::TEMPORARIES + i` is `expressions[i]`.
#[derive(Default)]
pub(super) struct Graph {
    pub expressions: Vec<Expression>,
    nodes: HashMap<Expression, Operand>,
}

thread_local! {
    /// [`Arithmetic`] passes no context, so the graph under construction belongs to the thread.
    pub(super) static GRAPH: RefCell<Graph> = RefCell::default();
}

fn insert_expression(opcode: Opcode, operands: [Operand; 2]) -> Operand {
    GRAPH.with_borrow_mut(|Graph { expressions, nodes }| {
        *nodes.entry((opcode, operands)).or_insert_with(|| {
            expressions.push((opcode, operands));
            Operand::new(register::TEMPORARIES + expressions.len() as u32 - 1)
        })
    })
}

/// A node of the graph. With `M = bool` each sign test forks the recording. With [`Condition`](super::Condition) it yields a formula, which
/// suits predicates that have no branches and too many tests to enumerate.
#[derive(Clone, Copy)]
pub(crate) struct Recorded<M = bool>(pub(super) Operand, PhantomData<M>);

impl<M> From<Operand> for Recorded<M> {
    fn from(operand: Operand) -> Self {
        Recorded(operand, PhantomData)
    }
}

impl<M: Copy> Arithmetic for Recorded<M> {
    type Input = f32;

    fn of(input: f32) -> Self {
        let constant = register::CONSTANT_VALUES.iter().position(|&value| value == input.abs());
        let node = match constant {
            Some(index) => register::CONSTANTS + index as u32,
            None if input.is_nan() => input.abs().to_bits() ^ SYMBOL_BITS,
            None => unreachable!("the interpreter has no register for the constant {input}"),
        };
        Operand::new(node).negate_if(input.is_sign_negative()).into()
    }

    fn difference(a: f32, b: f32) -> Self {
        Self::of(a).minus(&Self::of(b))
    }

    fn plus(&self, other: &Self) -> Self {
        match [self.0.min(other.0), self.0.max(other.0)] {
            [Operand::ZERO, operand] | [operand, Operand::ZERO] => operand,
            [a, b] if a == b.negate_if(true) => Operand::ZERO,
            // With the first operand positive, `a − b` and `b − a` share a node.
            operands @ [a, _] => {
                let operands = operands.map(|operand| operand.negate_if(a.is_negated()));
                insert_expression(Opcode::Add, operands).negate_if(a.is_negated())
            }
        }
        .into()
    }

    fn negated(&self) -> Self {
        self.0.negate_if(true).into()
    }

    fn times(&self, other: &Self) -> Self {
        let product = match [self.0.min(other.0), self.0.max(other.0)].map(Operand::strip_sign) {
            [Operand::ZERO, _] | [_, Operand::ZERO] => Operand::ZERO,
            [Operand::ONE, operand] | [operand, Operand::ONE] => operand,
            operands => insert_expression(Opcode::Multiply, operands),
        };
        product.negate_if(self.0.is_negated() != other.0.is_negated()).into()
    }
}

impl<M: Mask + From<SignTest>> Recorded<M> {
    fn test_sign(&self, signs: Signs) -> Truth<M> {
        let signs = if self.0.is_negated() { signs.mirror() } else { signs };
        M::from(SignTest { operand: self.0.strip_sign(), signs }).into()
    }
}

impl<M: Mask + From<SignTest>> Number for Recorded<M> {
    type Mask = M;

    fn is_positive(&self) -> Truth<M> {
        self.test_sign(Signs::POSITIVE)
    }

    fn is_below(a: f32, b: f32) -> Truth<M> {
        Self::difference(b, a).is_positive()
    }

    fn is_equal(a: f32, b: f32) -> Truth<M> {
        Self::difference(a, b).test_sign(Signs::ZERO)
    }

    fn absolute(&self) -> Self {
        insert_expression(Opcode::Absolute, [self.0.strip_sign(), Operand::ZERO]).into()
    }

    /// The minimum and maximum of `x` and `y` are `(x + y ∓ |x − y|) / 2`, which needs no branch.
    fn times_either(&self, a: &Self, b: &Self) -> [Self; 2] {
        let (x, y) = (self.times(a), self.times(b));
        let (sum, gap) = (x.plus(&y), x.minus(&y).absolute());
        [sum.minus(&gap), sum.plus(&gap)].map(|twice| twice.times(&Self::of(0.5)))
    }
}

impl Scalar for Recorded {
    /// The value is not known until the program runs. Recorded code uses [`Rounding`].
    fn approximate(&self) -> Option<f64> {
        None
    }
}

impl Rounding for Recorded {
    fn divide(&self, divisor: &Self) -> Self {
        insert_expression(Opcode::Divide, [self.0, divisor.0]).into()
    }

    /// One Newton step squares the estimate's relative error of 2⁻²⁰, which leaves that of the quotient.
    fn sqrt(&self) -> Self {
        let estimate = insert_expression(Opcode::EstimateSqrt, [self.0, Operand::ZERO]).into();
        self.divide(&estimate).plus(&estimate).times(&Self::of(0.5))
    }
}
