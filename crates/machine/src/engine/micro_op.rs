//! An instruction becomes any number of micro-ops: each a handler, which is a small function, and its operands. A
//! handler does only the usual case. Otherwise it declines, which leaves the rest to the general path.

use super::operands::Operands;
use crate::state::memory::Memory;
use crate::state::registers::{LaneRow, RegisterFile};

/// Returns whether it did its work. If not, it changed nothing that the general path will not write again.
pub type Handler = fn(&Operands, &mut RegisterFile, &mut Context<'_>) -> bool;

#[derive(Debug)]
pub struct MicroOp {
    handler: Handler,
    pub operands: Operands,
    /// Its instruction's place in the block.
    pub index: u16,
    /// How far into that instruction it is, for the general path to go on from.
    pub part: u8,
}

impl MicroOp {
    pub fn new(handler: Handler, operands: Operands) -> Self {
        Self { handler, operands, index: 0, part: 0 }
    }

    /// For work that is too small to be worth a call, and that [`run`] does itself. A branch declines when it is taken.
    pub fn inline(operands: Operands) -> Self {
        Self::new(|_, _, _| false, operands)
    }

    /// For what has no fast path.
    pub fn declining() -> Self {
        Self::inline(Operands::Nothing)
    }

    pub fn at_part(self, part: u8) -> Self {
        Self { part, ..self }
    }
}

/// What a handler can reach besides the registers.
pub struct Context<'a> {
    pub lds: &'a mut [u8],
    pub memory: &'a mut Memory,
    pub temporaries: &'a mut Temporaries,
}

/// Room for the two dwords of each operand that is no plain VGPR. It holds nothing from one instruction to the next.
pub struct Temporaries {
    pub sources: [[LaneRow; 2]; 3],
    pub result: [LaneRow; 2],
}

impl Temporaries {
    pub const ZERO: Self = Self { sources: [[LaneRow::ZERO; 2]; 3], result: [LaneRow::ZERO; 2] };
}

/// Runs them until one declines, and returns that one.
#[inline(always)]
pub fn run<'a>(all: &'a [MicroOp], registers: &mut RegisterFile, context: &mut Context<'_>) -> Option<&'a MicroOp> {
    for micro_op in all {
        match &micro_op.operands {
            Operands::Scalar(op) => op.execute(registers),
            Operands::Branch(branch, _) if !branch.is_taken(registers) => {}
            Operands::Branch(..) | Operands::Nothing => return Some(micro_op),
            operands if (micro_op.handler)(operands, registers, context) => {}
            _ => return Some(micro_op),
        }
    }
    None
}
