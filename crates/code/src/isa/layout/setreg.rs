//! What `s_setreg` writes, and how instructions change gfx1250's VGPR-MSB mode. Execution, the listing, the checks and
//! the rewrites all ask here.

use super::BitField;
use crate::isa::info::Class;
use crate::isa::{Instruction, Isa};

/// The ids of two hardware registers.
pub const MODE: u8 = 1;
pub const SCHED_MODE: u8 = 26;

const VGPR_MSB_SHIFT: u32 = 12;
const VGPR_MSB: u32 = 0xff << VGPR_MSB_SHIFT;

/// The register's id and the field that the immediate of `s_getreg` and `s_setreg` names.
pub fn selected_field(immediate: u32) -> (u8, BitField) {
    let (low, width) = ((immediate >> 6 & 31) as u8, (immediate >> 11 & 31) as u8 + 1);
    ((immediate & 63) as u8, BitField { name: "", low, width, meaning: "" })
}

/// What one `s_setreg` does to a hardware register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RegisterWrite {
    pub id: u8,
    /// Those that it writes.
    pub bits: u32,
    /// What they become, unless that comes from an SGPR whose value is not known.
    pub value: Option<u32>,
}

impl RegisterWrite {
    /// `None` for any other instruction.
    pub fn of(instruction: &Instruction) -> Option<Self> {
        match (instruction.info().class, instruction.words()) {
            (Class::SetReg, &[word]) => Some(Self::from_register(word, None)),
            (Class::SetReg, &[word, constant]) => Some(Self::from_constant(instruction.isa(), word, constant)),
            _ => None,
        }
    }

    /// Of `s_setreg_b32`.
    pub fn from_register(immediate: u32, source: Option<u32>) -> Self {
        let (id, field) = selected_field(immediate);
        let placed = |value: u32| field.set(0u32, value.into()) as u32;
        Self { id, bits: placed(u32::MAX), value: source.map(placed) }
    }

    /// Of `s_setreg_imm32_b32`.
    pub fn from_constant(isa: Isa, immediate: u32, constant: u32) -> Self {
        let write = Self::from_register(immediate, Some(constant));
        if write.id != MODE || !isa.target().processor.setreg_sets_vgpr_msb() {
            return write;
        }
        let value = write.value.map(|value| value & !VGPR_MSB | constant & VGPR_MSB);
        Self { bits: write.bits | VGPR_MSB, value, ..write }
    }

    /// The bits of `mask` afterwards, if they follow from what is known.
    pub fn after(self, before: Option<u32>, mask: u32) -> Option<u32> {
        let part = |value: Option<u32>, bits: u32| if bits == 0 { Some(0) } else { Some(value? & bits) };
        Some(part(self.value, mask & self.bits)? | part(before, mask & !self.bits)?)
    }
}

/// The VGPR-MSB mode after an instruction, in the order of `s_set_vgpr_msb`'s low byte. `None` is a mode that is not
/// known.
#[inline]
pub fn vgpr_msb_after(instruction: &Instruction, before: Option<u8>) -> Option<u8> {
    if !instruction.isa().features().vgpr_msb {
        return before;
    }
    if instruction.info().class == Class::SetVgprMsb {
        return Some(instruction.words()[0] as u8);
    }
    let Some(write) = RegisterWrite::of(instruction).filter(|write| write.id == MODE) else { return before };
    // MODE keeps the destination's bits first, and `s_set_vgpr_msb` last.
    let in_mode = before.map(|msb| u32::from(msb.rotate_left(2)) << VGPR_MSB_SHIFT);
    write.after(in_mode, VGPR_MSB).map(|bits| ((bits >> VGPR_MSB_SHIFT) as u8).rotate_right(2))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::isa::WaveSize;
    use crate::syntax::instruction::parse_plain;

    fn after(target: &str, line: &str, before: Option<u8>) -> Option<u8> {
        let isa = Isa::new(target.parse().unwrap(), WaveSize::Wave32).unwrap();
        vgpr_msb_after(&parse_plain(isa, line).unwrap(), before)
    }

    #[test]
    fn a_constant_for_mode_sets_the_vgpr_msb_mode_on_gfx1250_alone() {
        // clang 22 writes this where the destination and src1 lie above v255, and leaves 0x11 out for gfx1251.
        let line = "s_setreg_imm32_b32 hwreg(HW_REG_WAVE_MODE, 23, 1), 0x11001";
        assert_eq!([None, Some(0xff)].map(|before| after("gfx1250", line, before)), [Some(0x44); 2]);
        assert_eq!(after("gfx1251", line, Some(3)), Some(3));
        assert_eq!(after("gfx1251", "s_setreg_imm32_b32 hwreg(HW_REG_WAVE_MODE, 12, 2), 1", Some(3)), Some(0x43));
        assert_eq!(after("gfx1250", "s_setreg_imm32_b32 hwreg(HW_REG_WAVE_SCHED_MODE), 0x11002", Some(3)), Some(3));
    }

    #[test]
    fn an_sgpr_for_mode_changes_only_the_field_that_is_named() {
        assert_eq!(after("gfx1250", "s_setreg_b32 hwreg(HW_REG_WAVE_MODE, 0, 12), s0", Some(3)), Some(3));
        assert_eq!(after("gfx1250", "s_setreg_b32 hwreg(HW_REG_WAVE_MODE, 0, 13), s0", Some(3)), None);
    }
}
