//! Records a predicate's control flow as a decision diagram over sign tests.

use super::expressions::{Expression, GRAPH, Operand};
use super::{Recorded, register};
use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::{BitAnd, BitOr, Not};

/// A set of signs. Bit `sign + 1` stands for each.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Signs(pub u8);

impl Signs {
    pub const ZERO: Signs = Signs(0b010);
    pub const POSITIVE: Signs = Signs(0b100);
    const ALL: Signs = Signs(0b111);

    /// The signs of the negated number.
    pub fn mirror(self) -> Signs {
        Signs(self.0.reverse_bits() >> 5)
    }
}

/// Whether a number's sign is in a set.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct SignTest {
    pub(super) operand: Operand,
    pub(super) signs: Signs,
}

/// What a program returns: a code, and the numbers for the registers from `register::OUTPUTS` on.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Outcome {
    pub(super) code: u32,
    pub(super) outputs: Vec<Operand>,
}

impl Outcome {
    pub fn new(code: u32, outputs: impl IntoIterator<Item = Recorded>) -> Outcome {
        Outcome { code, outputs: outputs.into_iter().map(|output| output.0).collect() }
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Block {
    /// The indices of the next block if the test holds, and if it does not.
    Branch(SignTest, [usize; 2]),
    Return(Outcome),
}

/// A recorded predicate. No block occurs twice, and each comes after those that it leads to.
#[derive(Default)]
pub(crate) struct Diagram {
    pub(super) expressions: Vec<Expression>,
    pub(super) blocks: Vec<Block>,
    pub(super) entry: usize,
    indices: HashMap<Block, usize>,
}

impl Diagram {
    fn record(build: impl FnOnce(&mut Diagram) -> usize) -> Diagram {
        let mut diagram = Diagram::default();
        diagram.entry = build(&mut diagram);
        diagram.expressions = GRAPH.take().expressions;
        diagram
    }

    /// A test whose outcomes lead to the same block is dropped, so a program computes only the signs that matter.
    fn insert_block(&mut self, block: Block) -> usize {
        match block {
            Block::Branch(_, [first, second]) if first == second => first,
            _ => *self.indices.entry(block).or_insert_with_key(|block| {
                self.blocks.push(block.clone());
                self.blocks.len() - 1
            }),
        }
    }

    /// Records every path that starts with these test results.
    fn explore_paths(&mut self, mut results: Vec<bool>, predicate: &dyn Fn() -> Outcome) -> usize {
        let prefix_length = results.len();
        PATH.set(Path { results, ..Path::default() });
        let mut block = self.insert_block(Block::Return(predicate()));
        let path = PATH.take();
        results = path.results;
        for (depth, &test) in path.tests.iter().enumerate().skip(prefix_length).rev() {
            let taken = self.explore_paths([&results[..depth], &[true]].concat(), predicate);
            block = self.insert_block(Block::Branch(test, [taken, block]));
        }
        block
    }

    /// Short-circuit evaluation of a formula, which continues at one of two blocks.
    fn lower_formula(&mut self, formulas: &[Formula], index: usize, next: [usize; 2]) -> usize {
        match formulas[index] {
            Formula::Test(test) => self.insert_block(Block::Branch(test, next)),
            Formula::Not(inner) => self.lower_formula(formulas, inner, [next[1], next[0]]),
            Formula::And(first, second) => {
                let second = self.lower_formula(formulas, second, next);
                self.lower_formula(formulas, first, [second, next[1]])
            }
        }
    }
}

/// One run of a predicate.
#[derive(Default)]
struct Path {
    /// The tests so far whose result did not follow from earlier ones.
    tests: Vec<SignTest>,
    /// Their results: first those that are prescribed, then `false`.
    results: Vec<bool>,
    possible_signs: HashMap<Operand, Signs>,
}

thread_local! {
    static PATH: RefCell<Path> = RefCell::default();
    static FORMULAS: RefCell<Vec<Formula>> = RefCell::default();
}

impl From<SignTest> for bool {
    fn from(test: SignTest) -> bool {
        PATH.with_borrow_mut(|path| {
            let constant_index = test.operand.node().wrapping_sub(register::CONSTANTS as usize);
            let initial = match register::CONSTANT_VALUES.get(constant_index) {
                Some(0.0) => Signs::ZERO,
                Some(_) => Signs::POSITIVE,
                None => Signs::ALL,
            };
            let possible = path.possible_signs.entry(test.operand).or_insert(initial);
            let (passing, failing) = (possible.0 & test.signs.0, possible.0 & !test.signs.0);
            if passing == 0 || failing == 0 {
                return failing == 0;
            }
            if path.results.len() == path.tests.len() {
                path.results.push(false);
            }
            let result = path.results[path.tests.len()];
            path.tests.push(test);
            *possible = Signs(if result { passing } else { failing });
            result
        })
    }
}

/// Records a predicate over [`Recorded`], by running it once for each path.
pub(crate) fn record_paths(predicate: &dyn Fn() -> Option<Outcome>) -> Diagram {
    let run = || predicate().expect("a recorded number decides every sign");
    Diagram::record(|diagram| diagram.explore_paths(Vec::new(), &run))
}

#[derive(Clone, Copy)]
enum Formula {
    Test(SignTest),
    Not(usize),
    And(usize, usize),
}

/// A boolean formula over sign tests.
#[derive(Clone, Copy)]
pub(crate) struct Condition(usize);

impl Condition {
    fn new(formula: Formula) -> Condition {
        FORMULAS.with_borrow_mut(|formulas| {
            formulas.push(formula);
            Condition(formulas.len() - 1)
        })
    }
}

impl From<SignTest> for Condition {
    fn from(test: SignTest) -> Condition {
        Condition::new(Formula::Test(test))
    }
}

impl Not for Condition {
    type Output = Condition;
    fn not(self) -> Condition {
        Condition::new(Formula::Not(self.0))
    }
}

impl BitAnd for Condition {
    type Output = Condition;
    fn bitand(self, other: Condition) -> Condition {
        Condition::new(Formula::And(self.0, other.0))
    }
}

impl BitOr for Condition {
    type Output = Condition;
    fn bitor(self, other: Condition) -> Condition {
        !(!self & !other)
    }
}

/// Records a predicate over `Recorded<Condition>`. The program returns 1 if it holds, and otherwise 0.
pub(crate) fn record_condition(predicate: impl FnOnce() -> Condition) -> Diagram {
    Diagram::record(|diagram| {
        let condition = predicate();
        let ends = [1, 0].map(|code| diagram.insert_block(Block::Return(Outcome::new(code, []))));
        diagram.lower_formula(&FORMULAS.take(), condition.0, ends)
    })
}
