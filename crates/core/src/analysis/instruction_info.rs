//! An instruction as the checks see it: which unit runs it, and how it uses each register.

pub use crate::isa::info::Unit;
use crate::isa::info::{Class, Flags, Info};
use crate::isa::{Family, Features, Instruction, Registers, Role, scalar};
pub use crate::isa::{HIGH, LOW, Use, WHOLE};
use crate::machine::registers::RegisterFile;
use crate::syntax::instruction::text;

/// The bits of a register's halves.
pub fn bits_of_halves(halves: u8) -> u32 {
    u32::from(halves & LOW != 0) * 0x0000_ffff + u32::from(halves & HIGH != 0) * 0xffff_0000
}

#[derive(Clone, Debug)]
pub struct InstructionInfo {
    pub pc: u64,
    pub instruction: Instruction,
    pub unit: Unit,
    pub uses: Vec<Use>,
    /// Whether it may touch the VGPRs of lanes that EXEC has switched off.
    pub crosses_lanes: bool,
    /// Whether it copies between memory and LDS, past the registers.
    pub copies_lds: bool,
    /// Of all its uses.
    pub signature: Signature,
}

/// A quick test for shared registers: uses whose signatures have no bit in common share none.
pub type Signature = u128;

/// Its bits that stand for VGPRs and AGPRs.
pub const VECTORS: Signature = Signature::MAX << 32;

pub fn signature<'a>(uses: impl IntoIterator<Item = &'a Use>) -> Signature {
    // EXEC has a bit of its own, since all vector instructions read it.
    let bit = |it: &Use, index: u16| match it.is_vector() {
        true => 32 + (index + 48 * it.registers.file as u16) % 96,
        false if index >= scalar::EXEC => 31 - u16::from(index == scalar::SCC),
        false => index % 30,
    };
    uses.into_iter()
        .flat_map(|it| it.registers.indices().map(move |index| 1 << bit(it, index)))
        .fold(0, |all, bit: Signature| all | bit)
}

impl InstructionInfo {
    pub fn new(pc: u64, instruction: Instruction, vgpr_msb: u8) -> Self {
        let (crosses_lanes, copies_lds) = (instruction.crosses_lanes(), instruction.copies_lds());
        let mut uses: Vec<Use> = Vec::new();
        for it in instruction.uses(vgpr_msb) {
            // The tables list VCC and EXEC as implicit even where the text names them.
            let is_named = || uses.iter().any(|named| named.role.is_some() && Use { role: None, ..*named } == it);
            if it.role.is_some() || !is_named() {
                uses.push(it);
            }
        }
        Self {
            pc,
            instruction,
            unit: instruction.info().unit,
            signature: signature(&uses),
            uses,
            crosses_lanes,
            copies_lds,
        }
    }

    /// With the registers that it names in a wave that is about to run it.
    pub fn in_wave(pc: u64, instruction: Instruction, registers: &RegisterFile) -> Self {
        let inst = Self::new(pc, instruction, registers.mode.vgpr_msb());
        inst.index(inst.is_relative(), registers).map(|m0| inst.indexed_by(m0)).unwrap_or(inst)
    }

    /// M0, if that picks its registers. `is_relative` is what the method of that name says.
    #[inline]
    pub fn index(&self, is_relative: bool, registers: &RegisterFile) -> Option<u32> {
        // Higher bits take the index out of every file, as these do.
        const LARGEST: u32 = 0x03ff_ffff;
        let is_indexed = is_relative || self.unit == Unit::VectorAlu && registers.mode.indexes_gprs();
        is_indexed.then(|| registers.scalar[usize::from(scalar::M0)].min(LARGEST))
    }

    #[inline]
    pub fn info(&self) -> &'static Info {
        self.instruction.info()
    }

    #[inline]
    pub fn class(&self) -> Class {
        self.instruction.class()
    }

    /// Whether it has any of these flags.
    #[inline]
    pub fn is(&self, flags: Flags) -> bool {
        self.instruction.is(flags)
    }

    pub fn features(&self) -> &'static Features {
        self.instruction.isa().features()
    }

    /// Whether the two differ in nothing but their addresses.
    pub fn is_like(&self, other: &Self) -> bool {
        self.instruction == other.instruction && self.uses == other.uses
    }

    pub fn family(&self) -> Family {
        self.instruction.isa().family()
    }

    pub fn is_memory(&self) -> bool {
        self.unit.is_memory()
    }

    /// Whether it is a swizzle or a permute, which moves data between lanes through the LDS unit and touches no LDS.
    pub fn is_exchange(&self) -> bool {
        self.info().class.is_exchange()
    }

    pub fn immediate(&self) -> u32 {
        self.instruction.operand(Role::Immediate).and_then(|operand| operand.constant()).unwrap_or(0) as u32
    }

    pub fn get(&self, role: Role) -> Option<&Use> {
        self.uses.iter().find(|it| it.is(role))
    }

    /// Whether it calls, returns or jumps to an address in registers.
    pub fn jumps_far(&self) -> bool {
        self.info().flow.is_far()
    }

    /// Whether M0 picks its registers, whatever the mode.
    pub fn is_relative(&self) -> bool {
        self.info().indexing.is_some()
    }

    /// With the registers that M0 picks: for `movrel` and its kin, and else in the mode of `s_set_gpr_idx_on`.
    fn indexed_by(&self, m0: u32) -> Self {
        let offset = |role: Option<Role>| role.map_or(0, |role| self.instruction.index_offset(role, m0));
        let moved = |it: &Use| {
            let is_indexed = it.is_vector() == (self.unit == Unit::VectorAlu);
            let first = u32::from(it.registers.first).saturating_add(if is_indexed { offset(it.role) } else { 0 });
            let size = if it.is_vector() { self.family().vgprs() } else { scalar::COUNT as u16 };
            let fits = first <= u32::from(size - it.registers.count);
            fits.then_some(Use { registers: Registers { first: first as u16, ..it.registers }, ..*it })
        };
        let uses: Vec<_> = self.uses.iter().filter_map(moved).collect();
        Self { signature: signature(&uses), uses, ..self.clone() }
    }

    /// Its text, as a message quotes it.
    pub fn quoted(&self) -> String {
        format!("`{}`", text(&self.instruction))
    }
}
