//! From an instruction's meaning to its micro-ops.

use wavestep_code::isa::Isa;

use super::handlers::valu::loops::Loops;
use super::handlers::{smem, valu, vmem};
use super::micro_op::MicroOp;
use super::operands::Operands;
use super::salu::InlineScalar;
use crate::semantics::op::Op;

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
        Op::Scalar(op) => (Some(MicroOp::inline(Operands::Scalar(InlineScalar::new(*op)))), 0),
        Op::Branch(branch) => {
            (Some(MicroOp::inline(Operands::Branch(*branch, addresses.binary_search(&branch.target).ok()))), 0)
        }
        Op::ScalarMemory(op) => (smem::lower(op), 0),
        Op::VectorMemory(op) => {
            vmem::lower::lower(op, isa).map_or((None, 0), |(micro_op, vgprs)| (Some(micro_op), vgprs))
        }
        _ => (None, 0),
    };
    (vec![micro_op.unwrap_or_else(MicroOp::declining)], vgprs)
}
