//! A scalar ALU instruction, with its operands resolved.

use wavestep_code::isa::Instruction;

use super::alu::{Alu, ROWS};
use super::operands::Operands;
use crate::state::registers::RegisterFile;

#[derive(Clone, Copy, Debug)]
pub struct ScalarOp {
    /// Its place in [`ROWS`].
    pub row: usize,
    pub operands: Operands,
    /// The width of its widest operand.
    pub bits: u8,
}

impl ScalarOp {
    pub(super) fn new(row: usize, instruction: &Instruction) -> Self {
        let bits = if instruction.operands().any(|operand| operand.dwords > 1) { 64 } else { 32 };
        let operands = Operands::new(instruction);
        Self { row, operands, bits }
    }

    #[inline(never)]
    pub fn execute(&self, registers: &mut RegisterFile) {
        let [a, b] = [0, 1].map(|index| self.operands.sources[index].read(registers));
        let result = ROWS[self.row].2(&mut Alu { operands: &self.operands, bits: self.bits, registers }, a, b);
        self.operands.write(registers, result);
    }
}
