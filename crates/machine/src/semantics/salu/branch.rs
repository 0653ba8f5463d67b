//! Branches to a label that depend on nothing but a scalar register.

use wavestep_code::isa::{Instruction, scalar};

use super::definition::Definition;
use super::operands::Plain;
use crate::state::registers::RegisterFile;

/// The register that decides a branch, if any, and whether it is taken when that is 0.
pub type Condition = (Option<u16>, bool);

pub const ROWS: &[Definition<Condition>] = &[
    ("s_branch", "Jumps to the label.", (None, true)),
    ("s_cbranch_scc0", "Jumps to the label if SCC is 0.", (Some(scalar::SCC), true)),
    ("s_cbranch_scc1", "Jumps to the label if SCC is 1.", (Some(scalar::SCC), false)),
    ("s_cbranch_vccz", "Jumps to the label if no bit of VCC is set.", (Some(scalar::VCC), true)),
    ("s_cbranch_vccnz", "Jumps to the label if any bit of VCC is set.", (Some(scalar::VCC), false)),
    ("s_cbranch_execz", "Jumps to the label if no lane is active.", (Some(scalar::EXEC), true)),
    ("s_cbranch_execnz", "Jumps to the label if any lane is active.", (Some(scalar::EXEC), false)),
];

#[derive(Clone, Copy, Debug)]
pub struct Branch {
    pub tested: Plain,
    pub if_zero: bool,
    pub target: u64,
}

impl Branch {
    pub fn new((register, if_zero): Condition, instruction: &Instruction, target: u64) -> Self {
        let wide = register != Some(scalar::SCC) && instruction.isa().wave().lanes() == 64;
        let tested = register.map_or(Plain::ZERO, |first| Plain::registers(first as u8, wide));
        Self { tested, if_zero, target }
    }

    #[inline(always)]
    pub fn is_taken(&self, registers: &RegisterFile) -> bool {
        (self.tested.read(registers) == 0) == self.if_zero
    }
}
