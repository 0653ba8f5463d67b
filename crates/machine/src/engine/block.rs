//! A block: decoded instructions with their micro-ops.

use std::cell::OnceCell;
use std::ops::Range;

use wavestep_code::isa::{Instruction, Isa};

use super::lower;
use super::micro_op::MicroOp;
use super::operands::{Operands, Target};
use crate::runtime::allocation::Allocation;
use crate::semantics::allocation::Headroom;
use crate::semantics::op::Op;

/// Instructions that follow one another in memory. A branch to one of them stays in the block.
#[derive(Debug, Default)]
pub struct Block {
    pub ops: Vec<Op>,
    /// Each one's address, and then the address after the last.
    pub addresses: Vec<u64>,
    /// `None` for a word that is no instruction.
    pub instructions: Vec<Option<Instruction>>,
    /// How many VGPRs the micro-ops expect to have memory.
    pub vgprs: u16,
    /// The kernel's, and each instruction's room within it. Without one the list is empty.
    pub allocation: Option<Allocation>,
    pub headroom: Vec<Headroom>,
    /// The length of the stretch that starts at each instruction, once an observer has watched the block.
    pub stretches: OnceCell<Box<[u8]>>,
    micro_ops: Vec<MicroOp>,
    /// Where each instruction's micro-ops start, and then where the last one's end.
    first_micro_op: Vec<u32>,
}

impl Block {
    /// The micro-ops of these instructions.
    #[inline(always)]
    pub fn micro_ops(&self, instructions: Range<usize>) -> &[MicroOp] {
        &self.micro_ops
            [self.first_micro_op[instructions.start] as usize..self.first_micro_op[instructions.end] as usize]
    }

    /// The micro-ops from an instruction to the end.
    #[inline(always)]
    pub fn micro_ops_from(&self, index: usize) -> &[MicroOp] {
        &self.micro_ops[self.first_micro_op[index] as usize..]
    }

    #[inline(always)]
    pub fn micro_ops_at(&self, target: Target) -> &[MicroOp] {
        &self.micro_ops[target.micro_op..]
    }

    /// Chooses the micro-ops, once all instructions are there. With `is_reference` each one declines.
    pub fn link(&mut self, isa: Isa, is_reference: bool) {
        for (index, op) in self.ops.iter_mut().enumerate() {
            if !is_reference {
                lower::accelerate(op);
            }
            let is_lacking = self.headroom.get(index).is_some_and(|headroom| headroom.is_lacking);
            let (micro_ops, vgprs) = match is_reference || is_lacking {
                true => (vec![MicroOp::declining()], 0),
                false => lower::micro_ops(op, isa, &self.addresses),
            };
            let first = self.micro_ops.len();
            self.first_micro_op.push(first as u32);
            self.micro_ops.extend(micro_ops);
            self.micro_ops[first..].iter_mut().for_each(|micro_op| micro_op.index = index as u16);
            self.vgprs = self.vgprs.max(vgprs);
        }
        self.first_micro_op.push(self.micro_ops.len() as u32);
        for micro_op in &mut self.micro_ops {
            if let Operands::Branch(_, Some(target)) = &mut micro_op.operands {
                target.micro_op = self.first_micro_op[target.index] as usize;
            }
        }
        lower::pair_up(&mut self.micro_ops);
    }
}
