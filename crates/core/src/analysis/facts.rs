//! An instruction as the checks see it: which unit runs it, and how it uses each register.

use crate::isa::{Extension, Family, Field, File, Format, Instruction, Operand, Registers, Role, Type, scalar};
use crate::machine::has_sram_ecc;
use crate::machine::indexing::{index_offset, is_relative};
use crate::machine::registers::RegisterFile;
use crate::syntax::instruction::text;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    ScalarAlu,
    ScalarMemory,
    VectorAlu,
    /// Buffer, image, flat, global and scratch instructions.
    VectorMemory,
    Ds,
    Graphics,
}

/// The halves of each register that a [`Use`] means.
pub const LOW: u8 = 1;
pub const HIGH: u8 = 2;
pub const WHOLE: u8 = LOW | HIGH;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Use {
    /// By their real numbers.
    pub registers: Registers,
    /// `None` if the text does not name them.
    pub role: Option<Role>,
    pub reads: bool,
    pub writes: bool,
    pub halves: u8,
}

impl Use {
    pub fn is(&self, role: Role) -> bool {
        self.role == Some(role)
    }

    pub fn is_vector(&self) -> bool {
        self.registers.file != File::Scalar
    }

    /// Whether it includes this place of the scalar file.
    pub fn has_scalar(&self, index: u16) -> bool {
        self.registers.overlaps(Registers::scalar(index, 1))
    }

    pub fn is_exec(&self) -> bool {
        self.registers.overlaps(Registers::scalar(scalar::EXEC, 2))
    }

    /// Whether it shares a half of some register with `other`.
    pub fn meets(&self, other: &Self) -> bool {
        self.registers.overlaps(other.registers) && self.halves & other.halves != 0
    }

    /// The registers that it shares with `other`.
    pub fn common(&self, other: Registers) -> Option<Registers> {
        let first = self.registers.first.max(other.first);
        let end = self.registers.indices().end.min(other.indices().end);
        self.registers.overlaps(other).then(|| Registers { first, count: end - first, ..other })
    }
}

#[derive(Clone, Debug)]
pub struct Facts {
    pub pc: u64,
    pub instruction: Instruction,
    pub unit: Unit,
    pub uses: Vec<Use>,
    /// Whether it may touch the VGPRs of lanes that EXEC has switched off.
    pub crosses_lanes: bool,
    /// Whether it copies between memory and LDS, past the registers.
    pub copies_lds: bool,
}

impl Facts {
    pub fn new(pc: u64, instruction: Instruction, vgpr_msb: u8) -> Self {
        let name = instruction.name();
        let unit = match instruction.format() {
            format if format.is_scalar_alu() => Unit::ScalarAlu,
            format if format.is_vector_alu() => Unit::VectorAlu,
            Format::Smem => Unit::ScalarMemory,
            Format::Ds => Unit::Ds,
            Format::Interp | Format::LdsDirect | Format::Export => Unit::Graphics,
            _ => Unit::VectorMemory,
        };
        let crosses_lanes = match instruction.format() {
            _ if unit == Unit::VectorAlu && ["lane", "mfma", "wmma"].iter().any(|part| name.contains(part)) => true,
            Format::Ds | Format::Global => ["_load_tr", "_tr_b", "permute_fi"].iter().any(|part| name.contains(part)),
            _ => instruction.modifier(Field::Fi) != 0,
        };
        let mut facts = Self {
            pc,
            instruction,
            unit,
            uses: Vec::new(),
            crosses_lanes,
            copies_lds: unit == Unit::VectorMemory && (name.contains("_lds") || instruction.modifier(Field::Lds) != 0),
        };
        instruction.operations().for_each(|operation| facts.add_uses(&operation, vgpr_msb));
        facts
    }

    /// With the registers that it names in a wave that is about to run it.
    pub fn in_wave(pc: u64, instruction: Instruction, registers: &RegisterFile) -> Self {
        let facts = Self::new(pc, instruction, registers.mode.vgpr_msb());
        facts.index(facts.is_relative(), registers).map(|m0| facts.indexed_by(m0)).unwrap_or(facts)
    }

    /// M0, if that picks its registers. `is_relative` is what the method of that name says.
    #[inline]
    pub fn index(&self, is_relative: bool, registers: &RegisterFile) -> Option<u32> {
        // Higher bits take the index out of every file, as these do.
        const LARGEST: u32 = 0x03ff_ffff;
        let is_indexed = is_relative || self.unit == Unit::VectorAlu && registers.mode.indexes_gprs();
        is_indexed.then(|| registers.scalar[usize::from(scalar::M0)].min(LARGEST))
    }

    fn add_uses(&mut self, operation: &Instruction, vgpr_msb: u8) {
        let mut named = Vec::new();
        for operand in operation.operands() {
            let Some(registers) = operand.registers() else { continue };
            let bank = if registers.file == File::Vector { operand.bank(vgpr_msb) } else { 0 };
            let registers = Registers { first: registers.first + bank, ..registers };
            named.push((registers, operand.reads, operand.writes));
            let (reads, writes) = self.direction(&operand);
            self.uses.push(Use { registers, role: Some(operand.role), reads, writes, halves: self.halves(&operand) });
        }
        for access in operation.accesses(vgpr_msb) {
            let (registers, reads, writes) = (access.registers, access.reads, access.writes);
            if !named.contains(&(registers, reads, writes)) {
                self.uses.push(Use { registers, role: None, reads, writes, halves: WHOLE });
            }
        }
    }

    fn direction(&self, operand: &Operand) -> (bool, bool) {
        let returns = [Field::Glc, Field::Sc0, Field::Th].iter().any(|&bit| self.instruction.modifier(bit) & 1 != 0);
        match operand.role {
            _ if !self.is_memory() => (operand.reads, operand.writes),
            // It holds the address in LDS.
            Role::Dst if self.copies_lds => (self.name().contains("_async_"), false),
            // A load into half a register keeps the other half without reading it.
            Role::Dst => (false, true),
            Role::Data => (operand.reads, operand.writes && returns),
            _ => (operand.reads, operand.writes),
        }
    }

    fn halves(&self, operand: &Operand) -> u8 {
        let (name, instruction) = (self.name(), &self.instruction);
        let is_half = match (self.unit, operand.role) {
            // Before gfx10, only an instruction that can pick a half is sure to leave the other alone.
            (Unit::VectorAlu, Role::Dst) if self.family().generation() < 10 && !instruction.takes(Field::OpSel) => {
                false
            }
            (Unit::VectorAlu, _) => {
                matches!(operand.ty, Type::B16 | Type::F16 | Type::Bf16)
                    && instruction.format() != Format::Vop3p
                    && instruction.extension() != Extension::Sdwa
            }
            (_, Role::Dst) => name.contains("_d16") && !name.contains("_xy") && !has_sram_ecc(instruction.isa()),
            (_, Role::Data) => ["_b8", "_b16", "_byte", "_short"].iter().any(|size| name.contains(size)),
            _ => false,
        };
        let is_one_vgpr = operand.registers().is_some_and(|it| it.file != File::Scalar && it.count == 1);
        match is_half && is_one_vgpr && !self.copies_lds {
            false => WHOLE,
            true if operand.high || self.is_memory() && name.contains("_hi") => HIGH,
            true => LOW,
        }
    }

    pub fn name(&self) -> &'static str {
        self.instruction.name()
    }

    /// Whether its mnemonic starts with any of these.
    pub fn is_named(&self, stems: &[&str]) -> bool {
        stems.iter().any(|stem| self.name().starts_with(stem))
    }

    /// Whether the two differ in nothing but their addresses.
    pub fn is_like(&self, other: &Self) -> bool {
        self.instruction == other.instruction && self.uses == other.uses
    }

    pub fn family(&self) -> Family {
        self.instruction.isa().family()
    }

    pub fn is_memory(&self) -> bool {
        matches!(self.unit, Unit::ScalarMemory | Unit::VectorMemory | Unit::Ds)
    }

    /// Whether it is a swizzle or a permute, which moves data between lanes through the LDS unit and touches no LDS.
    pub fn is_exchange(&self) -> bool {
        self.unit == Unit::Ds && self.is_named(&["ds_swizzle", "ds_permute", "ds_bpermute"])
    }

    pub fn immediate(&self) -> u32 {
        self.instruction.operand(Role::Immediate).and_then(|operand| operand.constant()).unwrap_or(0) as u32
    }

    pub fn get(&self, role: Role) -> Option<&Use> {
        self.uses.iter().find(|it| it.is(role))
    }

    /// Whether it calls, returns or jumps to an address in registers.
    pub fn jumps_far(&self) -> bool {
        let stems = ["s_setpc", "s_swappc", "s_set_pc", "s_swap_pc", "s_call", "s_rfe"];
        self.unit == Unit::ScalarAlu && self.is_named(&stems)
    }

    /// Whether M0 picks its registers, whatever the mode.
    pub fn is_relative(&self) -> bool {
        is_relative(&self.instruction)
    }

    /// With the registers that M0 picks: for `movrel` and its kin, and else in the mode of `s_set_gpr_idx_on`.
    fn indexed_by(&self, m0: u32) -> Self {
        let offset = |role: Option<Role>| role.map_or(0, |role| index_offset(&self.instruction, role, m0));
        let moved = |it: &Use| {
            let is_indexed = it.is_vector() == (self.unit == Unit::VectorAlu);
            let first = u32::from(it.registers.first).saturating_add(if is_indexed { offset(it.role) } else { 0 });
            let size = if it.is_vector() { self.family().vgprs() } else { scalar::COUNT as u16 };
            let fits = first <= u32::from(size - it.registers.count);
            fits.then_some(Use { registers: Registers { first: first as u16, ..it.registers }, ..*it })
        };
        Self { uses: self.uses.iter().filter_map(moved).collect(), ..self.clone() }
    }

    /// Its text, as a message quotes it.
    pub fn quoted(&self) -> String {
        format!("`{}`", text(&self.instruction))
    }
}
