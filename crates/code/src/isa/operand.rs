//! A decoded operand.

use super::{Field, Registers};

/// What an operand is for, whichever field holds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// The result of an ALU instruction (a compare's mask too), or the data that a load or an atomic returns.
    Dst,
    /// The lane mask that `v_add_co_u32`, `v_div_scale` or `v_mad_u64_u32` writes besides its result.
    CarryOut,
    /// ALU sources, counted in the order of the text. The constant of `v_fmamk` and a written-out `vcc` count too.
    /// The accumulator of `v_mac` and `v_fmac` is `Dst`, which then both reads and writes.
    Src0,
    Src1,
    Src2,
    /// The scales of `v_mfma_scale` and `v_wmma_scale`.
    Src3,
    Src4,
    /// The 16-bit immediate of SOPP and SOPK, the 32-bit one of `s_setreg_imm32_b32` being `Src0`.
    Immediate,
    /// The VGPRs of an address, index or offset. An image instruction may have several such operands.
    Address,
    /// What a store or an atomic sends. Where an atomic returns into the same registers, this both reads and writes.
    Data,
    /// The second data operand of a DS instruction.
    Data1,
    /// The scalar base address of SMEM, global and scratch instructions; the descriptor of buffer (scalar ones too) and
    /// image instructions.
    Base,
    Sampler,
    /// The SGPR or constant that is added to an address, besides [`super::Instruction::offset`].
    ScalarOffset,
    /// Export targets, attributes and the like.
    Other,
}

/// How an operand's bits are read, as far as constants and modifiers depend on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    B16,
    F16,
    Bf16,
    /// 32 bits or, for matrix and memory operands, any number of dwords.
    B32,
    F32,
    B64,
    F64,
    PackedB16,
    PackedF16,
    PackedBf16,
    PackedB32,
    PackedF32,
    /// One bit for each lane, in one or two SGPRs.
    Mask,
}

impl Type {
    pub fn is_16_bits(self) -> bool {
        matches!(self, Self::B16 | Self::F16 | Self::Bf16)
    }
}

/// Values that can be read as a scalar source but are no registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Special {
    /// Reads as 0 and discards writes.
    Null,
    SharedBase,
    SharedLimit,
    PrivateBase,
    PrivateLimit,
    PopsExitingWaveId,
    FlatScratchBaseLo,
    FlatScratchBaseHi,
    Vccz,
    Execz,
    Scc,
    LdsDirect,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    /// On gfx1250 a VGPR's number is that of the text: `s_set_vgpr_msb` adds to it (see [`Operand::msb_slot`]).
    Registers(Registers),
    Special(Special),
    /// An inline constant, by its source code (128 to 248). [`Operand::constant`] gives its bits.
    Inline(u8),
    /// The 32 bits after the instruction, as stored. [`Operand::constant`] widens them.
    Literal(u32),
    Literal64(u64),
    /// The raw bits of an immediate field.
    Immediate(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operand {
    pub role: Role,
    /// The field that holds it.
    pub field: Field,
    pub value: Value,
    pub ty: Type,
    /// Its width in 32-bit registers.
    pub dwords: u16,
    pub reads: bool,
    pub writes: bool,
    /// Modifiers as the text shows them, from VOP3, DPP, SDWA and VOPD alike, and for `v_fma_mix`. The `neg_lo` and
    /// `neg_hi` of other VOP3P instructions are fields.
    pub neg: bool,
    pub abs: bool,
    pub sext: bool,
    /// The upper half is meant: `v0.h`, or this operand's `op_sel` bit in VOP3. Never set in VOP3P.
    pub high: bool,
    /// Which two bits of gfx1250's VGPR-MSB mode apply: 0 to 2 are src0 to src2, and 3 is the destination.
    pub msb_slot: Option<u8>,
}

impl Operand {
    /// What gfx1250's VGPR-MSB mode adds to this operand's register number.
    pub fn bank(&self, vgpr_msb: u8) -> u16 {
        self.msb_slot.map_or(0, |slot| 256 * u16::from(vgpr_msb >> (2 * slot) & 3))
    }

    pub fn registers(&self) -> Option<Registers> {
        match self.value {
            Value::Registers(registers) => Some(registers),
            _ => None,
        }
    }

    /// The bits that an inline constant or a literal supplies to an operand of this type. A 32-bit literal is the high
    /// half of an `F64`, and is zero-extended for `B64` (signed operations extend it themselves). For packed 16-bit
    /// types this is the whole 32-bit source, of which `op_sel` picks halves.
    pub fn constant(&self) -> Option<u64> {
        match self.value {
            Value::Inline(code) => Some(inline_bits(code, self.ty)),
            Value::Literal(bits) if self.ty == Type::F64 => Some(u64::from(bits) << 32),
            Value::Literal(bits) | Value::Immediate(bits) => Some(bits.into()),
            Value::Literal64(bits) => Some(bits),
            Value::Registers(_) | Value::Special(_) => None,
        }
    }
}

/// The source code of the first floating-point inline constant.
pub const FIRST_INLINE_FLOAT: u8 = 240;

/// The floating-point inline constants as f16, bf16, f32 and f64: 0.5, 1, 2 and 4 with both signs, then 1/(2π).
const INLINE_FLOATS: [(u16, u16, u32, u64); 9] = [
    (0x3800, 0x3f00, 0x3f00_0000, 0x3fe0 << 48),
    (0xb800, 0xbf00, 0xbf00_0000, 0xbfe0 << 48),
    (0x3c00, 0x3f80, 0x3f80_0000, 0x3ff0 << 48),
    (0xbc00, 0xbf80, 0xbf80_0000, 0xbff0 << 48),
    (0x4000, 0x4000, 0x4000_0000, 0x4000 << 48),
    (0xc000, 0xc000, 0xc000_0000, 0xc000 << 48),
    (0x4400, 0x4080, 0x4080_0000, 0x4010 << 48),
    (0xc400, 0xc080, 0xc080_0000, 0xc010 << 48),
    (0x3118, 0x3e22, 0x3e22_f983, 0x3fc4_5f30_6dc9_c882),
];

/// The value of an integer inline constant.
pub fn inline_integer(code: u8) -> Option<i64> {
    match code {
        128..=192 => Some(i64::from(code) - 128),
        193..=208 => Some(192 - i64::from(code)),
        _ => None,
    }
}

pub fn inline_bits(code: u8, ty: Type) -> u64 {
    let wide = matches!(ty, Type::B64 | Type::F64 | Type::Mask);
    if let Some(integer) = inline_integer(code) {
        return if wide { integer as u64 } else { u64::from(integer as u32) };
    }
    let (half, brain, single, double) = INLINE_FLOATS[usize::from(code - FIRST_INLINE_FLOAT)];
    match ty {
        Type::F16 | Type::PackedF16 => half.into(),
        Type::Bf16 | Type::PackedBf16 => brain.into(),
        _ if wide => double,
        _ => single.into(),
    }
}
