//! What M0 adds to the number of an operand's register: in `movrel` and its kin, and after `s_set_gpr_idx_on`.

use crate::isa::{Instruction, Role};

/// Whether M0 picks an instruction's registers, whatever the mode.
pub fn is_relative(instruction: &Instruction) -> bool {
    instruction.name().contains("_movrel") || instruction.name() == "v_swaprel_b32"
}

/// For an instruction that [`is_relative`], and else for a vector ALU instruction while GPR indexing is on.
pub fn index_offset(instruction: &Instruction, role: Role, m0: u32) -> u32 {
    let name = instruction.name();
    let by_mode = |slot: u32| if m0 >> (12 + slot) & 1 == 1 { m0 & 0xff } else { 0 };
    let has_two_indices = name.contains("movrelsd_2") || name.contains("swaprel");
    match role {
        Role::Src0 if has_two_indices => m0 & 0x3ff,
        Role::Dst if has_two_indices => m0 >> 16 & 0x3ff,
        Role::Src0 if name.contains("movrels") => m0,
        Role::Dst if name.contains("movreld") || name.contains("movrelsd") => m0,
        _ if is_relative(instruction) => 0,
        Role::Src0 => by_mode(0),
        Role::Src1 => by_mode(1),
        Role::Src2 => by_mode(2),
        Role::Dst => by_mode(3),
        _ => 0,
    }
}
