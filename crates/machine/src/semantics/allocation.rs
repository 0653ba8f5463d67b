//! What an instruction does that names registers which the kernel's descriptor does not give the wave.
//!
//! The rules are those of "Out-of-range behavior" in the manuals. An instruction with a result past the allocation does
//! nothing at all, and a source there reads the first VGPRs.

use wavestep_code::isa::info::{Flags, Pattern};
use wavestep_code::isa::{File, Format, Instruction, Operand, Registers, Role, scalar};

use super::vmem::access::returns_in_place;
use crate::runtime::allocation::Allocation;
use crate::state::registers::RegisterFile;

/// A vector operand that reaches past the allocation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Unallocated {
    /// By their real numbers.
    pub registers: Registers,
    pub is_result: bool,
}

/// How far an instruction's vector operands can move before one lies past the allocation.
#[derive(Clone, Copy, Debug)]
pub struct Headroom {
    /// One lies past it as it stands.
    pub is_lacking: bool,
    /// In registers, for each slot of the VGPR-MSB mode.
    spare: [u16; 4],
    /// With a bit for each slot that `v_movrel` and its kin move by M0.
    relative: u8,
}

impl Headroom {
    pub const AMPLE: Self = Self { is_lacking: false, spare: [u16::MAX; 4], relative: 0 };

    /// If not, [`Allocation::unallocated`] says whether any does.
    #[inline]
    pub fn suffices(&self, file: &RegisterFile) -> bool {
        let (mode, m0) = (file.mode, file.scalar[usize::from(scalar::M0)]);
        if self.is_lacking || self.relative == 0 && !mode.moves_vgprs() {
            return !self.is_lacking;
        }
        let (indexed, index) = match self.relative {
            0 if mode.indexes_gprs() => ((m0 >> 12) as u8, m0 & 0xff),
            slots => (slots, m0),
        };
        (0..4).all(|slot| {
            let index = if indexed >> slot & 1 == 1 { index } else { 0 };
            index.saturating_add(mode.vgpr_bank(Some(slot)).into()) <= self.spare[usize::from(slot)].into()
        })
    }
}

fn vector_operands(instruction: &Instruction) -> impl Iterator<Item = (Operand, Registers)> + use<> {
    let operands = instruction.operations().flat_map(|half| half.operands());
    operands.filter_map(|operand| Some((operand, operand.registers().filter(|it| it.file != File::Scalar)?)))
}

/// Each vector operand with the registers that it means in this wave.
fn resolved(instruction: &Instruction, file: &RegisterFile) -> impl Iterator<Item = (Operand, Registers)> + use<> {
    let (instruction, mode, m0) = (*instruction, file.mode, file.scalar[usize::from(scalar::M0)]);
    let is_indexed =
        instruction.format().is_vector_alu() && (mode.indexes_gprs() || instruction.info().indexing.is_some());
    vector_operands(&instruction).map(move |(operand, mut registers)| {
        let offset = if is_indexed { instruction.index_offset(operand.role, m0) } else { 0 };
        // Any index so large is outside every file.
        registers.first += operand.bank(mode.vgpr_msb()) + offset.min(0x4000) as u16;
        if registers.count == 32 && instruction.info().pattern() == Pattern::Block {
            // A block load or store moves only the registers that M0 has bits for.
            registers.count = (32 - m0.leading_zeros() as u16).max(1);
        }
        (operand, registers)
    })
}

fn is_result(instruction: &Instruction, operand: &Operand) -> bool {
    match operand.role {
        Role::Data => operand.writes && returns_in_place(instruction),
        // It holds an address in LDS.
        Role::Dst if instruction.is(Flags::ASYNC) => false,
        _ => operand.writes,
    }
}

impl Allocation {
    pub fn headroom(self, instruction: &Instruction) -> Headroom {
        let mut headroom = Headroom::AMPLE;
        for (operand, registers) in vector_operands(instruction) {
            let spare = self.size(registers.file).checked_sub(registers.indices().end);
            headroom.is_lacking |= spare.is_none();
            let Some(slot) = operand.msb_slot else { continue };
            headroom.spare[usize::from(slot)] = headroom.spare[usize::from(slot)].min(spare.unwrap_or(0));
            let is_moved = registers.count == 1
                && instruction.info().indexing.is_some()
                && instruction.index_offset(operand.role, u32::MAX) != 0;
            headroom.relative |= u8::from(is_moved) << slot;
        }
        headroom
    }

    /// For an instruction that is about to run on `file`.
    pub fn unallocated(self, instruction: &Instruction, file: &RegisterFile) -> Vec<Unallocated> {
        let past = resolved(instruction, file).filter(|(_, it)| it.indices().end > self.size(it.file));
        past.map(|(operand, registers)| Unallocated { registers, is_result: is_result(instruction, &operand) })
            .collect()
    }

    /// Puts the values that hardware would read into the unallocated sources, so that the instruction can run as any
    /// other does. `None` if it must not run at all.
    pub(crate) fn substitute(self, instruction: &Instruction, file: &mut RegisterFile) -> Option<Substitution> {
        let sources = self.unallocated(instruction, file);
        if sources.iter().any(|it| it.is_result) {
            return None;
        }
        let mut values = Vec::new();
        for Unallocated { registers, .. } in sources {
            // Indexing that leads outside the file reads v0 by itself.
            for (register, place) in registers.each().zip(0..).filter(|it| it.0.first < file.family().vgprs()) {
                let is_allocated = register.first < self.size(register.file);
                let is_shared = || resolved(instruction, file).any(|(_, it)| it != registers && it.overlaps(register));
                let stand_in = match instruction.format() {
                    Format::Vopd => registers.first % 4 + place,
                    // The whole operand moves to v0, but for a register that another operand needs as it is.
                    format if format.is_vector_alu() && !(is_allocated && is_shared()) => place,
                    _ if is_allocated => continue,
                    _ => 0,
                };
                values.push((register, file.lanes(File::Vector, stand_in).to_vec()));
            }
        }
        values.iter_mut().for_each(|(it, lanes)| file.lanes_mut(it.file, it.first).swap_with_slice(lanes));
        Some(Substitution(values))
    }
}

/// What some registers held before [`Allocation::substitute`].
pub struct Substitution(Vec<(Registers, Vec<u32>)>);

impl Substitution {
    pub fn undo(self, file: &mut RegisterFile) {
        self.0.iter().rev().for_each(|(it, lanes)| file.lanes_mut(it.file, it.first).copy_from_slice(lanes));
    }
}
