//! An instruction as the checks see it: which unit runs it, and how it uses each register.

use crate::isa::{Extension, Family, Field, File, Format, Instruction, Operand, Registers, Role, Type, scalar};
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
        let wave_wide = ["lane_b32", "v_permlane", "mfma", "mma_", "mmac_", "_load_tr", "_tr_b", "permute_fi"];
        let mut facts = Self {
            pc,
            instruction,
            unit,
            uses: Vec::new(),
            crosses_lanes: wave_wide.iter().any(|part| name.contains(part)) && name != "v_readfirstlane_b32"
                || instruction.modifier(Field::Fi) != 0,
            copies_lds: unit == Unit::VectorMemory && (name.contains("_lds") || instruction.modifier(Field::Lds) != 0),
        };
        instruction.operations().for_each(|operation| facts.add_uses(&operation, vgpr_msb));
        facts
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
            // A load into half a register keeps the other half without reading it.
            Role::Dst => (false, !self.copies_lds),
            Role::Data => (operand.reads, operand.writes && returns),
            _ => (operand.reads, operand.writes),
        }
    }

    fn halves(&self, operand: &Operand) -> u8 {
        let name = self.name();
        let (is_half, is_high) = match (self.unit, operand.role) {
            (Unit::VectorAlu, _) => (
                matches!(operand.ty, Type::B16 | Type::F16 | Type::Bf16)
                    && self.instruction.format() != Format::Vop3p
                    && self.instruction.extension() != Extension::Sdwa,
                operand.high,
            ),
            (_, Role::Dst) => (name.contains("_d16") && !name.contains("_xy"), name.contains("_hi")),
            (_, Role::Data) => {
                (["_b8", "_b16", "_byte", "_short"].iter().any(|size| name.contains(size)), name.contains("_hi"))
            }
            _ => (false, false),
        };
        let is_one_vgpr = operand.registers().is_some_and(|it| it.file != File::Scalar && it.count == 1);
        match (is_half && is_one_vgpr && !self.copies_lds, is_high) {
            (false, _) => WHOLE,
            (true, false) => LOW,
            (true, true) => HIGH,
        }
    }

    pub fn name(&self) -> &'static str {
        self.instruction.name()
    }

    pub fn family(&self) -> Family {
        self.instruction.isa().family()
    }

    pub fn is_memory(&self) -> bool {
        matches!(self.unit, Unit::ScalarMemory | Unit::VectorMemory | Unit::Ds)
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
        self.unit == Unit::ScalarAlu && stems.iter().any(|stem| self.name().starts_with(stem))
    }

    /// Whether M0 picks its registers, whatever the mode.
    pub fn is_relative(&self) -> bool {
        self.name().contains("_movrel") || self.name() == "v_swaprel_b32"
    }

    /// With the registers that M0 picks: for `movrel` and its kin, and else in the mode of `s_set_gpr_idx_on`.
    pub fn indexed_by(&self, m0: u32) -> Self {
        let (name, is_relative) = (self.name(), self.is_relative());
        let by_mode = |slot: u32| if m0 >> (12 + slot) & 1 == 1 { m0 & 0xff } else { 0 };
        let has_two_indices = name.contains("movrelsd_2") || name.contains("swaprel");
        let offset = |role| match role {
            Some(Role::Src0) if has_two_indices => m0 & 0x3ff,
            Some(Role::Dst) if has_two_indices => m0 >> 16 & 0x3ff,
            Some(Role::Src0) if name.contains("movrels") => m0,
            Some(Role::Dst) if name.contains("movreld") || name.contains("movrelsd") => m0,
            _ if is_relative => 0,
            Some(Role::Src0) => by_mode(0),
            Some(Role::Src1) => by_mode(1),
            Some(Role::Src2) => by_mode(2),
            Some(Role::Dst) => by_mode(3),
            _ => 0,
        };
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
