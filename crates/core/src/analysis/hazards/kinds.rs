//! The words in which the rules are written: kinds of instruction, and kinds of register use.

use crate::analysis::facts::{Facts, Unit, Use};
use crate::isa::info::{Class, MatrixType};
use crate::isa::layout::setreg::{MODE, RegisterWrite};
use crate::isa::{File, Role, scalar};

pub fn valu(facts: &Facts) -> bool {
    facts.unit == Unit::VectorAlu
}

pub fn salu(facts: &Facts) -> bool {
    facts.unit == Unit::ScalarAlu
}

pub fn vmem(facts: &Facts) -> bool {
    facts.unit == Unit::VectorMemory
}

pub fn vmem_or_ds(facts: &Facts) -> bool {
    matches!(facts.unit, Unit::VectorMemory | Unit::Ds)
}

pub fn transcendental(facts: &Facts) -> bool {
    facts.class() == Class::Transcendental
}

/// Dense or sparse.
pub fn wmma(facts: &Facts) -> bool {
    facts.class() == Class::Wmma
}

pub fn has_f32_inputs(facts: &Facts) -> bool {
    facts.info().matrix.is_some_and(|matrix| matrix.input() == MatrixType::F32)
}

pub fn getreg(facts: &Facts) -> bool {
    facts.class() == Class::GetReg
}

pub fn writes_mode(facts: &Facts) -> bool {
    RegisterWrite::of(&facts.instruction).is_some_and(|write| write.id == MODE)
}

pub fn cmpx(facts: &Facts) -> bool {
    facts.class() == Class::CompareExec
}

pub fn permlane(facts: &Facts) -> bool {
    facts.class() == Class::Permlane
}

pub fn any(_: &Facts, _: &Use) -> bool {
    true
}

pub fn reads_vector(_: &Facts, it: &Use) -> bool {
    it.reads && it.is_vector()
}

pub fn writes_vector(_: &Facts, it: &Use) -> bool {
    it.writes && it.is_vector()
}

pub fn reads_vgpr(_: &Facts, it: &Use) -> bool {
    it.reads && it.registers.file == File::Vector
}

/// As a source in the text: the old value of a destination does not count.
pub fn source(_: &Facts, it: &Use) -> bool {
    it.reads && it.role.is_some() && !it.is(Role::Dst)
}

pub fn scalar_source(facts: &Facts, it: &Use) -> bool {
    source(facts, it) && !it.is_vector()
}

pub fn writes_scalar(_: &Facts, it: &Use) -> bool {
    it.writes && !it.is_vector()
}

pub fn writes_exec(_: &Facts, it: &Use) -> bool {
    it.writes && it.is_exec()
}

pub fn writes_m0(_: &Facts, it: &Use) -> bool {
    it.writes && it.has_scalar(scalar::M0)
}

pub fn smem(facts: &Facts) -> bool {
    facts.unit == Unit::ScalarMemory
}

pub fn reads_scalar(_: &Facts, it: &Use) -> bool {
    it.reads && !it.is_vector()
}

/// The id that `s_getreg` or `s_setreg` names.
pub fn hardware_register(facts: &Facts) -> u32 {
    facts.immediate() & 63
}
