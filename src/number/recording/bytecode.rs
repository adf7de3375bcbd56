//! Compiles decision diagrams to the interpreter's instructions.

use super::decisions::{Block, Diagram};
use super::expressions::Operand;
use super::register;

/// Twin of the constants in `shaders/exact/interpreter.wgsl`, which describes each instruction's fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Opcode {
    Add,
    Multiply,
    Absolute,
    Divide,
    EstimateSqrt,
    Branch,
    Return,
}

/// One or more programs.
#[derive(Default)]
pub(crate) struct Bytecode {
    pub instructions: Vec<[u32; 4]>,
    /// The most that any of the programs uses.
    pub register_count: u32,
}

impl Bytecode {
    /// Returns the address of the new program.
    ///
    /// Each block computes what it needs, unless every path to it has done so. An expression has the same register on all
    /// paths, so paths merge without moves.
    pub fn append_program(&mut self, diagram: &Diagram) -> u32 {
        let (start, block_count) = (self.instructions.len(), diagram.blocks.len());
        let mut compiler = Compiler {
            diagram,
            instructions: &mut self.instructions,
            registers: vec![None; diagram.expressions.len()],
            register_count: register::TEMPORARIES,
        };
        let (mut computed_before, mut addresses) = (vec![None; block_count], vec![0; block_count]);
        computed_before[diagram.entry] = Some(vec![false; diagram.expressions.len()]);
        for (index, block) in diagram.blocks.iter().enumerate().rev() {
            let Some(mut is_computed) = computed_before[index].take() else { continue };
            addresses[index] = compiler.instructions.len() as u32;
            compiler.emit_block(block, &mut is_computed);
            let Block::Branch(_, successors) = block else { continue };
            for &successor in successors {
                let common = computed_before[successor].get_or_insert_with(|| is_computed.clone());
                common.iter_mut().zip(&is_computed).for_each(|(common, own)| *common &= own);
            }
        }
        self.register_count = self.register_count.max(compiler.register_count);
        for [opcode, _, if_true, if_false] in &mut self.instructions[start..] {
            if *opcode & 0xff == Opcode::Branch as u32 {
                [*if_true, *if_false] =
                    [*if_true, *if_false].map(|block| addresses[block as usize]);
            }
        }
        start as u32
    }
}

struct Compiler<'a> {
    diagram: &'a Diagram,
    instructions: &'a mut Vec<[u32; 4]>,
    /// For each expression that has been needed.
    registers: Vec<Option<u32>>,
    register_count: u32,
}

impl Compiler<'_> {
    /// A branch's targets are left as block indices.
    fn emit_block(&mut self, block: &Block, is_computed: &mut [bool]) {
        let last = match block {
            &Block::Branch(test, [if_true, if_false]) => [
                Opcode::Branch as u32 | u32::from(test.signs.0) << 8,
                self.emit_operand(test.operand, is_computed),
                if_true as u32,
                if_false as u32,
            ],
            Block::Return(outcome) => {
                for (output, &operand) in (register::OUTPUTS..).zip(&outcome.outputs) {
                    let [value, zero] =
                        [operand, Operand::ZERO].map(|term| self.emit_operand(term, is_computed));
                    self.instructions.push([Opcode::Add as u32, value, zero, output]);
                }
                [Opcode::Return as u32, 0, 0, outcome.code]
            }
        };
        self.instructions.push(last);
    }

    /// Returns the register that holds the value, above a bit that negates it.
    fn emit_operand(&mut self, operand: Operand, is_computed: &mut [bool]) -> u32 {
        let sign_bit = u32::from(operand.is_negated());
        let Some(index) = operand.node().checked_sub(register::TEMPORARIES as usize) else {
            return (operand.node() as u32) << 1 | sign_bit;
        };
        let register = *self.registers[index].get_or_insert_with(|| {
            self.register_count += 1;
            self.register_count - 1
        });
        if !std::mem::replace(&mut is_computed[index], true) {
            let (opcode, operands) = self.diagram.expressions[index];
            let [first, second] = operands.map(|operand| self.emit_operand(operand, is_computed));
            self.instructions.push([opcode as u32, first, second, register]);
        }
        register << 1 | sign_bit
    }
}
