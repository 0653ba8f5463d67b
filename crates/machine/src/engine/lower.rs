//! From an instruction's meaning to its micro-ops.

use wavestep_code::isa::Isa;

use super::handlers::valu::loops::Loops;
use super::handlers::{smem, valu, vmem};
use super::micro_op::{Context, MicroOp};
use super::operands::{Operands, Target};
use super::salu::Inline;
use crate::semantics::op::Op;
use crate::state::registers::RegisterFile;

/// Gives a vector instruction the SIMD loops of its operations.
pub fn accelerate(op: &mut Op) {
    if let Op::Vector(op) | Op::LdsDirect(op) = op {
        op.attach_row_loops(|operation| Loops::of(operation).row.map(|choose| choose()));
    }
}

/// An instruction's micro-ops, and how many VGPRs must have memory for them. `addresses` are those of its block.
pub fn micro_ops(op: &Op, isa: Isa, addresses: &[u64]) -> (Vec<MicroOp>, u16) {
    let (micro_op, vgprs) = match op {
        Op::Nothing => return (Vec::new(), 0),
        Op::Vector(op) => return valu::lower::lower(op, isa),
        Op::Scalar(op) => match Inline::scalar(op) {
            Some(inline) => (Some(MicroOp::inline(inline, Operands::Nothing)), 0),
            None => (Some(MicroOp::new(run_scalar, Operands::Scalar(*op))), 0),
        },
        Op::Branch(branch) => {
            let operands = Operands::Branch(
                *branch,
                addresses.binary_search(&branch.target).ok().map(|index| Target { index, micro_op: 0 }),
            );
            (Some(MicroOp::inline(Inline::branch(branch), operands)), 0)
        }
        Op::System(op) => (op.meeting.map(|meeting| MicroOp::without_handler(Operands::Meeting(meeting))), 0),
        Op::ScalarMemory(op) => (smem::lower(op), 0),
        Op::VectorMemory(op) => {
            vmem::lower::lower(op, isa).map_or((None, 0), |(micro_op, vgprs)| (Some(micro_op), vgprs))
        }
        _ => (None, 0),
    };
    (vec![micro_op.unwrap_or_else(MicroOp::declining)], vgprs)
}

fn run_scalar(operands: &Operands, registers: &mut RegisterFile, _: &mut Context<'_>) -> bool {
    let Operands::Scalar(op) = operands else { return false };
    op.execute(registers);
    true
}

/// Finds the neighbours among a block's micro-ops that can run as one.
pub fn pair_up(micro_ops: &mut [MicroOp]) {
    for second in 1..micro_ops.len() {
        if let Some(both) = valu::lower::pair(&micro_ops[second - 1].operands, &micro_ops[second].operands) {
            micro_ops[second - 1].pair(both);
        }
    }
}
