//! What a check needs to ask "would this instruction give something else with other inputs?", away from the run.

use std::rc::Rc;

use super::Machine;
use super::op::{self, Op};
use super::registers::RegisterFile;
use crate::isa::{Instruction, Registers, scalar};
use crate::object::descriptor::*;

/// An instruction that needs nothing but registers: arithmetic, a move between lanes, or a branch.
#[derive(Debug)]
pub struct Rehearsal(Op);

impl Rehearsal {
    pub fn new(instruction: &Instruction, a0: bool) -> Option<Self> {
        let op = op::lower(instruction.isa(), instruction, 0, a0);
        let is_exchange = matches!(&op, Op::Memory(op) if op.as_exchange().is_some());
        (is_exchange || matches!(op, Op::Scalar(_) | Op::Vector(_) | Op::Branch(_))).then_some(Self(op))
    }

    /// Runs it on these registers, and says whether it branches.
    pub fn run(&self, registers: &mut RegisterFile) -> bool {
        match &self.0 {
            Op::Scalar(op) => op.execute(registers),
            Op::Vector(op) => _ = op.execute(registers),
            Op::Branch(branch) => return branch.is_taken(registers),
            Op::Memory(op) => op.as_exchange().into_iter().for_each(|run| run(registers)),
            _ => {}
        }
        false
    }
}

impl Machine {
    /// Whether this is gfx1250's first stepping.
    pub fn is_a0(&self) -> bool {
        self.plan.code.a0
    }

    /// Like [`Self::instruction_at`], for those that cannot borrow the machine.
    pub fn decoder(&self) -> Box<dyn Fn(u64) -> Option<Instruction>> {
        let plan = Rc::clone(&self.plan);
        Box::new(move |pc| plan.code.instruction_at(pc))
    }

    /// The registers that have a meaningful value when a wave starts.
    pub fn initial_registers(&self) -> Vec<Registers> {
        let settings = &self.plan.dispatch.settings;
        let descriptor = settings.descriptor;
        let system = [WORKGROUP_ID_X, WORKGROUP_ID_Y, WORKGROUP_ID_Z, WORKGROUP_INFO, ENABLE_PRIVATE_SEGMENT];
        let system = system.into_iter().filter(|&bits| descriptor.has(bits)).count() as u16;
        let by_hardware = [
            Registers::scalar(0, descriptor.get(user_sgpr_count(settings.isa.family())) as u16 + system),
            Registers::scalar(scalar::TTMP0, scalar::M0 - scalar::TTMP0),
            Registers::scalar(scalar::EXEC, scalar::SCC - scalar::EXEC),
            Registers::vector(0, settings.work_item_ids([1; 3]).len() as u16),
        ];
        by_hardware.into_iter().chain(settings.registers.iter().map(|set| set.0)).collect()
    }
}
