//! Binds each instruction to its meaning, once, and says which instructions have none.

use wavestep_code::isa::info::{Class, Space};
use wavestep_code::isa::{Field, Format, Instruction, Isa};

use super::salu::branch::Branch;
use super::salu::op::ScalarOp;
use super::salu::system::SystemOp;
use super::salu::table::Scalar;
use super::smem::ScalarAccess;
use super::tensor::TensorCopy;
use super::valu::op::VectorOp;
use super::vmem::access::{self, VectorAccess};
use super::{salu, valu};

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
    Tensor(Box<TensorCopy>),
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

/// `isa` also says which stepping it runs on.
pub fn lower(isa: Isa, instruction: &Instruction, pc: u64) -> Op {
    let op = match instruction.format() {
        _ if matches!(instruction.class(), Class::Illegal | Class::CodeEnd) => Some(Op::Illegal),
        _ if out_of_scope(instruction).is_some() || instruction.undefined_field().is_some() => None,
        format if format.is_vector_alu() => valu::op::lower(isa, instruction)
            .map(|op| if op.reads_lds_direct() { Op::LdsDirect(op) } else { Op::Vector(op) }),
        format => match salu::table::lower(instruction, pc) {
            Some(Scalar::Nothing) => Some(Op::Nothing),
            Some(Scalar::Alu(op)) => Some(Op::Scalar(op)),
            Some(Scalar::Branch(branch)) => Some(Op::Branch(branch)),
            Some(Scalar::System(op)) => Some(Op::System(op)),
            None if format == Format::Smem => ScalarAccess::new(instruction).map(|op| Op::ScalarMemory(op.into())),
            None if is_tensor(instruction) => TensorCopy::new(instruction).map(|op| Op::Tensor(op.into())),
            None => access::lower(isa, instruction).map(|op| Op::VectorMemory(op.into())),
        },
    };
    op.unwrap_or(Op::Unsupported)
}

/// The sentence that says what an instruction does, if it executes.
pub fn describe(isa: Isa, instruction: &Instruction) -> Option<String> {
    match instruction.format() {
        _ if matches!(instruction.class(), Class::Illegal | Class::CodeEnd) => {
            Some("Raises an illegal instruction exception.".into())
        }
        _ if out_of_scope(instruction).is_some() || instruction.undefined_field().is_some() => None,
        format if format.is_vector_alu() => valu::op::describe(isa, instruction),
        _ if is_tensor(instruction) => TensorCopy::new(instruction).map(|op| op.sentence().into()),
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
    match lower(isa, instruction, 0) {
        Op::Unsupported => out_of_scope(instruction).map_or(Support::Missing, Support::OutOfScope),
        _ => Support::Executes,
    }
}

fn is_tensor(instruction: &Instruction) -> bool {
    instruction.info().space() == Some(Space::Tensor)
}

fn out_of_scope(instruction: &Instruction) -> Option<&'static str> {
    Some(match instruction.class() {
        Class::RayTracing => "ray-tracing",
        Class::MemoryControl if is_tensor(instruction) => "context-switch",
        _ if instruction.format() == Format::Image && !is_tensor(instruction) => "image",
        Class::Export => "export",
        Class::Interpolate | Class::ParameterLoad => "interpolation",
        Class::Gds => "GDS",
        _ if instruction.format() == Format::Ds && instruction.modifier(Field::Gds) != 0 => "GDS",
        _ => return None,
    })
}
