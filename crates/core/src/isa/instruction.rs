//! A decoded instruction.

use super::{Family, Field, Operand, Registers, Role, Target, TargetError, WaveSize};

/// A target at one wave size: all that decoding and encoding depend on. It is cheap to copy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Isa {
    target: Target,
    wave: WaveSize,
}

impl Isa {
    pub fn new(target: Target, wave: WaveSize) -> Result<Self, TargetError> {
        if !target.supports(wave) {
            return Err(TargetError::UnsupportedWave(target.name(), wave.lanes()));
        }
        Ok(Self { target, wave })
    }

    pub fn target(self) -> Target {
        self.target
    }

    pub fn wave(self) -> WaveSize {
        self.wave
    }

    pub fn family(self) -> Family {
        self.target.family()
    }

    /// The instruction at the start of `code`. Like the hardware, this overlooks set bits that mean nothing.
    pub fn decode(self, _code: &[u8]) -> Result<Instruction, DecodeError> {
        Err(DecodeError::UnknownOpcode)
    }

    /// One sample instruction for each form of each mnemonic of the target, sorted by mnemonic.
    pub fn samples(self) -> impl Iterator<Item = Instruction> {
        std::iter::empty()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum DecodeError {
    #[error("the code ends inside an instruction")]
    Truncated,
    #[error("no instruction of this target has this opcode")]
    UnknownOpcode,
    #[error("the {} field holds a value that this instruction does not take", .0.name())]
    BadOperand(Field),
}

/// The encoding families of the manuals. gfx12's VBUFFER is `Mubuf` or `Mtbuf`, and its VIMAGE and VSAMPLE are `Image`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Format {
    Sop1,
    Sop2,
    Sopc,
    Sopk,
    Sopp,
    Smem,
    Vop1,
    Vop2,
    Vopc,
    Vop3,
    Vop3p,
    Vopd,
    Interp,
    LdsDirect,
    Ds,
    Flat,
    Global,
    Scratch,
    Mubuf,
    Mtbuf,
    Image,
    Export,
}

/// The extra word that a vector ALU instruction may carry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Extension {
    None,
    Sdwa,
    Dpp16,
    Dpp8,
}

/// Registers that an instruction uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Access {
    pub registers: Registers,
    pub reads: bool,
    pub writes: bool,
}

/// An instruction's words and its row in the tables. Operands are read from the words on demand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Instruction {
    words: [u32; 5],
    length: u8,
}

impl Instruction {
    /// LLVM's mnemonic on this target, without `_e32`, `_e64`, `_dpp` or `_sdwa`. For VOPD, that of the X half.
    pub fn name(&self) -> &'static str {
        ""
    }
    pub fn format(&self) -> Format {
        Format::Sopp
    }
    pub fn extension(&self) -> Extension {
        Extension::None
    }
    pub fn words(&self) -> &[u32] {
        &self.words[..self.length.into()]
    }
    /// In bytes.
    pub fn size(&self) -> usize {
        4 * usize::from(self.length)
    }
    /// In the order of the text, without those that are `off`.
    pub fn operands(&self) -> impl Iterator<Item = Operand> + '_ {
        std::iter::empty()
    }
    pub fn operand(&self, role: Role) -> Option<Operand> {
        self.operands().find(|operand| operand.role == role)
    }
    /// Whether this instruction takes the modifier.
    pub fn takes(&self, _modifier: Field) -> bool {
        false
    }
    /// A modifier's raw bits, or 0 if the instruction does not take it.
    pub fn modifier(&self, _modifier: Field) -> u32 {
        0
    }
    /// A memory instruction's constant offset in bytes, sign-extended and scaled as the target does. For two-address DS
    /// instructions read `Offset0` and `Offset1` instead.
    pub fn offset(&self) -> i64 {
        0
    }
    /// For a branch or call with a 16-bit distance: where it goes, in bytes from this instruction's start.
    pub fn branch_distance(&self) -> Option<i64> {
        None
    }
    /// The X and Y halves of a VOPD instruction, each with a name (`v_dual_add_f32`) and operands of its own.
    pub fn halves(&self) -> Option<[Instruction; 2]> {
        None
    }
    /// Every register that is read or written, the implicit SCC, VCC, EXEC and M0 included, and both VOPD halves.
    /// `vgpr_msb` is the low byte of the last `s_set_vgpr_msb`.
    pub fn accesses(&self, _vgpr_msb: u8) -> impl Iterator<Item = Access> + '_ {
        std::iter::empty()
    }
    /// Each field of the encoding that this instruction uses, as (name, lowest bit, width).
    pub fn bit_fields(&self) -> Vec<(&'static str, u32, u32)> {
        Vec::new()
    }
    /// Why this instruction has no text that assembles to the same words, if so: stray bits, or a broken rule such as
    /// the constant bus limit. A listing then shows its words as `.long`, with this reason.
    pub fn flaw(&self) -> Option<String> {
        None
    }
    /// The same instruction with other bits in one field.
    pub fn with_field(&self, _field: Field, _bits: u32) -> Self {
        *self
    }
}
