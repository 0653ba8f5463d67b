//! Shadow execution: runs an instruction away from the run, to ask "would it give something else with other inputs?"

use wavestep_code::isa::{Instruction, Isa};

use crate::engine::lower::accelerate;
use crate::semantics::op::{self, Op};
use crate::state::registers::RegisterFile;

/// An instruction that needs nothing but registers: arithmetic, a move between lanes, or a branch.
#[derive(Debug)]
pub struct ShadowExecution(Op);

impl ShadowExecution {
    pub fn new(isa: Isa, instruction: &Instruction) -> Option<Self> {
        let mut op = op::lower(isa, instruction, 0);
        accelerate(&mut op);
        let is_exchange = matches!(&op, Op::VectorMemory(op) if op.as_exchange().is_some());
        (is_exchange || matches!(op, Op::Scalar(_) | Op::Vector(_) | Op::Branch(_))).then_some(Self(op))
    }

    /// Runs it on these registers, and says whether it branches.
    pub fn run(&self, registers: &mut RegisterFile) -> bool {
        match &self.0 {
            Op::Scalar(op) => op.execute(registers),
            Op::Vector(op) => _ = op.execute(registers),
            Op::Branch(branch) => return branch.is_taken(registers),
            Op::VectorMemory(op) => op.as_exchange().into_iter().for_each(|run| run(registers)),
            _ => {}
        }
        false
    }
}
