//! Binds each instruction to its meaning, once, and says which instructions have none.

use super::salu::branch::Branch;
use super::salu::op::ScalarOp;
use super::salu::system::SystemOp;
use super::salu::table::Scalar;
use super::smem::ScalarAccess;
use super::valu::op::VectorOp;
use super::vmem::access::{self, VectorAccess};
use super::{salu, valu};
use crate::isa::{Field, Format, Instruction, Isa};

/// An instruction with its meaning and its operands resolved.
#[derive(Debug)]
#[repr(u8)]
pub enum Op {
    /// A wait, a hint or cache control. The emulator finishes every access at once and has no caches.
    Nothing,
    Scalar(ScalarOp),
    Vector(VectorOp),
    /// A vector instruction with the source `lds_direct`.
    LdsDirect(VectorOp),
    Branch(Branch),
    ScalarMemory(Box<ScalarAccess>),
    VectorMemory(Box<VectorAccess>),
    /// It may need the workgroup or the machine, or change the wave's state.
    System(SystemOp),
    Illegal,
    Unsupported,
}

impl Op {
    /// Whether what follows it may well be no code of the same function.
    pub fn ends_block(&self) -> bool {
        matches!(self, Self::Illegal) || matches!(self, Self::System(op) if op.is_final)
    }
}

const ILLEGAL: [&str; 2] = ["v_illegal", "s_code_end"];

/// `a0` asks for the errata of gfx1250's first stepping.
pub fn lower(isa: Isa, instruction: &Instruction, pc: u64, a0: bool) -> Op {
    let op = match instruction.format() {
        _ if ILLEGAL.contains(&instruction.name()) => Some(Op::Illegal),
        _ if out_of_scope(instruction).is_some() || instruction.undefined_field().is_some() => None,
        format if format.is_vector_alu() => valu::op::lower(isa, instruction, a0)
            .map(|op| if op.reads_lds_direct() { Op::LdsDirect(op) } else { Op::Vector(op) }),
        format => match salu::table::lower(instruction, pc) {
            Some(Scalar::Nothing) => Some(Op::Nothing),
            Some(Scalar::Alu(op)) => Some(Op::Scalar(op)),
            Some(Scalar::Branch(branch)) => Some(Op::Branch(branch)),
            Some(Scalar::System(op)) => Some(Op::System(op)),
            None if format == Format::Smem => ScalarAccess::new(instruction).map(|op| Op::ScalarMemory(op.into())),
            None => access::lower(isa, instruction, a0).map(|op| Op::VectorMemory(op.into())),
        },
    };
    op.unwrap_or(Op::Unsupported)
}

/// The sentence that says what an instruction does, if it executes.
pub fn describe(isa: Isa, instruction: &Instruction) -> Option<String> {
    match instruction.format() {
        _ if ILLEGAL.contains(&instruction.name()) => Some("Raises an illegal instruction exception.".into()),
        _ if out_of_scope(instruction).is_some() || instruction.undefined_field().is_some() => None,
        format if format.is_vector_alu() => valu::op::describe(isa, instruction),
        _ => salu::table::describe(instruction).map(str::to_owned).or_else(|| access::describe(instruction)),
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Support {
    Executes,
    /// It is of this kind, which Wavestep does not model.
    OutOfScope(&'static str),
    Missing,
}

pub fn support(isa: Isa, instruction: &Instruction) -> Support {
    match lower(isa, instruction, 0, false) {
        Op::Unsupported => out_of_scope(instruction).map_or(Support::Missing, Support::OutOfScope),
        _ => Support::Executes,
    }
}

fn out_of_scope(instruction: &Instruction) -> Option<&'static str> {
    let name = instruction.name();
    Some(match instruction.format() {
        format if format.is_scalar_alu() => return None,
        Format::Image | Format::Ds if name.contains("_bvh") => "ray-tracing",
        _ if name.starts_with("tensor_") => "tensor",
        _ if name.starts_with("cluster_") => "cluster",
        Format::Image => "image",
        Format::Export => "export",
        Format::Interp | Format::LdsDirect => "interpolation",
        _ if name.starts_with("v_interp_") => "interpolation",
        Format::Ds if instruction.modifier(Field::Gds) != 0 => "GDS",
        Format::Ds if ["_gws_", "_ordered_", "_gs_reg_"].iter().any(|part| name.contains(part)) => "GDS",
        _ => return None,
    })
}
