//! The words in which the rules are written: kinds of instruction, and kinds of register use.

use crate::analysis::instruction_info::{InstructionInfo, Unit, Use};
use crate::isa::info::{Class, MatrixType};
use crate::isa::layout::setreg::{MODE, RegisterWrite};
use crate::isa::{File, Role, scalar};

pub fn valu(inst: &InstructionInfo) -> bool {
    inst.unit == Unit::VectorAlu
}

pub fn salu(inst: &InstructionInfo) -> bool {
    inst.unit == Unit::ScalarAlu
}

pub fn vmem(inst: &InstructionInfo) -> bool {
    inst.unit == Unit::VectorMemory
}

pub fn vmem_or_ds(inst: &InstructionInfo) -> bool {
    matches!(inst.unit, Unit::VectorMemory | Unit::Ds)
}

pub fn transcendental(inst: &InstructionInfo) -> bool {
    inst.class() == Class::Transcendental
}

/// Dense or sparse.
pub fn wmma(inst: &InstructionInfo) -> bool {
    inst.class() == Class::Wmma
}

pub fn has_f32_inputs(inst: &InstructionInfo) -> bool {
    inst.info().matrix.is_some_and(|matrix| matrix.input() == MatrixType::F32)
}

pub fn getreg(inst: &InstructionInfo) -> bool {
    inst.class() == Class::GetReg
}

pub fn writes_mode(inst: &InstructionInfo) -> bool {
    RegisterWrite::of(&inst.instruction).is_some_and(|write| write.id == MODE)
}

pub fn cmpx(inst: &InstructionInfo) -> bool {
    inst.class() == Class::CompareExec
}

pub fn permlane(inst: &InstructionInfo) -> bool {
    inst.class() == Class::Permlane
}

pub fn any(_: &InstructionInfo, _: &Use) -> bool {
    true
}

pub fn reads_vector(_: &InstructionInfo, it: &Use) -> bool {
    it.reads && it.is_vector()
}

pub fn writes_vector(_: &InstructionInfo, it: &Use) -> bool {
    it.writes && it.is_vector()
}

pub fn reads_vgpr(_: &InstructionInfo, it: &Use) -> bool {
    it.reads && it.registers.file == File::Vector
}

/// As a source in the text: the old value of a destination does not count.
pub fn source(_: &InstructionInfo, it: &Use) -> bool {
    it.reads && it.role.is_some() && !it.is(Role::Dst)
}

pub fn scalar_source(inst: &InstructionInfo, it: &Use) -> bool {
    source(inst, it) && !it.is_vector()
}

pub fn writes_scalar(_: &InstructionInfo, it: &Use) -> bool {
    it.writes && !it.is_vector()
}

pub fn writes_exec(_: &InstructionInfo, it: &Use) -> bool {
    it.writes && it.is_exec()
}

pub fn writes_m0(_: &InstructionInfo, it: &Use) -> bool {
    it.writes && it.has_scalar(scalar::M0)
}

pub fn smem(inst: &InstructionInfo) -> bool {
    inst.unit == Unit::ScalarMemory
}

pub fn reads_scalar(_: &InstructionInfo, it: &Use) -> bool {
    it.reads && !it.is_vector()
}

/// The id that `s_getreg` or `s_setreg` names.
pub fn hardware_register(inst: &InstructionInfo) -> u32 {
    inst.immediate() & 63
}
