//! What an instruction does, once its [`Info`] and its operands and modifiers are taken together: above all, which
//! registers it reads and writes. Execution, liveness, the checks and the page all ask here.

use super::encoding::{Extension, Format};
use super::field::Field;
use super::info::{Class, Flags, Indexing, Info, MatrixType, Part, Pattern, Space, Unit};
use super::instruction::Instruction;
use super::operand::{Operand, Role, Special, Value};
use super::register::{Access, File, Registers, scalar};
use super::target::HalfWrite;

/// The halves of each register that a [`Use`] means.
pub const LOW: u8 = 1;
pub const HIGH: u8 = 2;
pub const WHOLE: u8 = LOW | HIGH;

/// An [`Access`] with the operand that makes it, and how much of each register it means.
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

impl Instruction {
    /// For VOPD, that of the X half.
    #[inline]
    pub fn info(&self) -> &'static Info {
        &self.form.info
    }

    /// Its class, with the `lds` bit of a buffer, global or scratch instruction taken into account.
    #[inline]
    pub fn class(&self) -> Class {
        match self.info().class {
            Class::Load if self.modifier(Field::Lds) != 0 => Class::LoadToLds,
            class => class,
        }
    }

    /// Whether it has any of these flags.
    #[inline]
    pub fn is(&self, flags: Flags) -> bool {
        self.info().is(flags)
    }

    /// Whether it copies between memory and LDS, past the registers.
    pub fn copies_lds(&self) -> bool {
        matches!(self.class(), Class::LoadToLds | Class::StoreFromLds)
    }

    /// Whether it copies a whole tile, once for the wave.
    pub fn is_tensor_copy(&self) -> bool {
        self.copies_lds() && self.info().space() == Some(Space::Tensor)
    }

    /// Whether it may touch the VGPRs of lanes that EXEC has switched off.
    pub fn crosses_lanes(&self) -> bool {
        self.is(Flags::CROSSES_LANES) || self.modifier(Field::Fi) != 0
    }

    /// Whether modifiers pick the formats of its A and B, and so their sizes.
    pub fn selects_matrix_formats(&self) -> bool {
        self.info().matrix.is_some_and(|matrix| matrix.input() == MatrixType::F8f6f4)
    }

    /// How many passes of four cycles an MFMA takes, and 0 for any other instruction.
    pub fn passes(&self) -> u8 {
        let Some(matrix) = self.info().matrix else { return 0 };
        let is_8_bit = |format| self.selects_matrix_formats() && self.modifier(format) < 2;
        matrix.passes << u8::from(is_8_bit(Field::Cbsz) || is_8_bit(Field::Blgp))
    }

    /// What M0 adds to the number of an operand's register: by its [`Indexing`], or else while `s_set_gpr_idx_on` holds.
    pub fn index_offset(&self, role: Role, m0: u32) -> u32 {
        let by_mode = |slot: u32| if m0 >> (12 + slot) & 1 == 1 { m0 & 0xff } else { 0 };
        match (self.info().indexing, role) {
            (Some(Indexing::Each), Role::Src0) => m0 & 0x3ff,
            (Some(Indexing::Each), Role::Dst) => m0 >> 16 & 0x3ff,
            (Some(Indexing::Source | Indexing::Both), Role::Src0) => m0,
            (Some(Indexing::Destination | Indexing::Both), Role::Dst) => m0,
            (None, Role::Src0) => by_mode(0),
            (None, Role::Src1) => by_mode(1),
            (None, Role::Src2) => by_mode(2),
            (None, Role::Dst) => by_mode(3),
            _ => 0,
        }
    }

    /// Whether a vector instruction's 16-bit result in the lower half leaves the upper half alone. Otherwise that is
    /// zeroed.
    pub fn keeps_upper_half(&self) -> bool {
        match self.isa().features().half_write {
            _ if self.is(Flags::KEEPS_UPPER_HALF | Flags::ZEROES_UPPER_HALF) => self.is(Flags::KEEPS_UPPER_HALF),
            HalfWrite::ZeroesUpper => false,
            HalfWrite::KeepsUpperWithOpSel => self.takes(Field::OpSel),
            HalfWrite::KeepsUpper => true,
        }
    }

    /// Whether a result leaves one half of its register as it was.
    pub fn keeps_half(&self, result: &Use) -> bool {
        let is_short = result.is(Role::Dst) && self.is(Flags::SHORT_RESULT) && self.extension() != Extension::Sdwa;
        result.halves != WHOLE || is_short && self.keeps_upper_half()
    }

    /// Whether a result replaces all that its registers held, in every active lane.
    pub fn overwrites(&self, result: &Use) -> bool {
        let may_skip_lanes = matches!(self.extension(), Extension::Dpp16 | Extension::Dpp8)
            || matches!(self.info().class, Class::WriteLane | Class::Permlane);
        let is_partial = self.keeps_half(result) || self.is(Flags::CONDITIONAL) || result.is_vector() && may_skip_lanes;
        result.writes && !is_partial
    }

    /// Every register that is read or written, the implicit SCC, VCC, EXEC and M0 included, and both VOPD halves.
    /// `vgpr_msb` is the low byte of the last `s_set_vgpr_msb`.
    pub fn uses(&self, vgpr_msb: u8) -> impl Iterator<Item = Use> + use<> {
        self.operations().flat_map(move |half| {
            half.operands().filter_map(move |operand| half.use_of(&operand, vgpr_msb)).chain(half.implicit_uses())
        })
    }

    /// Its [`uses`](Self::uses), without their roles and halves.
    pub fn accesses(&self, vgpr_msb: u8) -> impl Iterator<Item = Access> + use<> {
        self.uses(vgpr_msb).map(|Use { registers, reads, writes, .. }| Access { registers, reads, writes })
    }

    fn use_of(&self, operand: &Operand, vgpr_msb: u8) -> Option<Use> {
        let (reads, writes) = self.direction(operand);
        let unnamed =
            |first, count| Use { registers: Registers::scalar(first, count), role: None, reads, writes, halves: WHOLE };
        Some(match operand.value {
            Value::Registers(registers) => {
                let bank = if registers.file == File::Vector { operand.bank(vgpr_msb) } else { 0 };
                let is_one_vgpr = registers.file != File::Scalar && registers.count == 1;
                let halves = if is_one_vgpr { self.halves_of(operand) } else { WHOLE };
                let registers = Registers { first: registers.first + bank, ..registers };
                Use { registers, role: Some(operand.role), reads, writes, halves }
            }
            Value::Special(Special::Scc) => unnamed(scalar::SCC, 1),
            Value::Special(Special::Vccz) => unnamed(scalar::VCC, self.isa().mask_dwords()),
            Value::Special(Special::Execz) => unnamed(scalar::EXEC, self.isa().mask_dwords()),
            Value::Special(Special::LdsDirect) => unnamed(scalar::M0, 1),
            _ => return None,
        })
    }

    fn implicit_uses(self) -> impl Iterator<Item = Use> {
        let ignores_m0 = self.is(Flags::M0_FOR_GDS_ONLY) && self.modifier(Field::Gds) == 0;
        let implicit =
            self.form.shape.implicit.iter().filter(move |it| !ignores_m0 || it.registers.first != scalar::M0);
        implicit.map(|&Access { registers, reads, writes }| Use { registers, role: None, reads, writes, halves: WHOLE })
    }

    /// LLVM lists a register as read where it merely keeps a part, and as written where only one variant writes it.
    fn direction(&self, operand: &Operand) -> (bool, bool) {
        let returns = || [Field::Glc, Field::Sc0, Field::Th].iter().any(|&bit| self.modifier(bit) & 1 != 0);
        match operand.role {
            Role::Dst if self.is(Flags::LOW_RESULT | Flags::HIGH_RESULT) => (false, true),
            _ if !self.info().unit.is_memory() => (operand.reads, operand.writes),
            // It holds the address in LDS.
            Role::Dst if self.copies_lds() => (self.is(Flags::ASYNC), false),
            Role::Dst => (false, true),
            Role::Data => (operand.reads, operand.writes && returns()),
            _ => (operand.reads, operand.writes),
        }
    }

    /// For an operand of one VGPR.
    fn halves_of(&self, operand: &Operand) -> u8 {
        let half = |is_high| if is_high { HIGH } else { LOW };
        if let Some(memory) = self.info().memory {
            let element = memory.element;
            let is_half = match (operand.role, memory.pattern) {
                (_, Pattern::Formatted { channels: 2.. }) => false,
                (Role::Dst, _) => element.part != Part::Whole && !self.isa().target().has_sram_ecc(),
                (Role::Data, _) => matches!(element.bytes, 1 | 2) || element.part != Part::Whole,
                _ => false,
            };
            return if is_half && !self.copies_lds() { half(element.part == Part::High) } else { WHOLE };
        }
        let is_16_bit = operand.ty.is_16_bits()
            && self.info().unit == Unit::VectorAlu
            && self.format() != Format::Vop3p
            && self.extension() != Extension::Sdwa;
        match operand.role {
            Role::Dst if self.is(Flags::LOW_RESULT | Flags::HIGH_RESULT) => half(self.is(Flags::HIGH_RESULT)),
            Role::Dst if !operand.high && !self.keeps_upper_half() => WHOLE,
            _ if is_16_bit => half(operand.high),
            _ => WHOLE,
        }
    }
}
