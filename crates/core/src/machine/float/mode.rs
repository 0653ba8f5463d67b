//! The MODE register and the arithmetic exception flags.

use crate::isa::Family;

/// In the order of MODE's two-bit fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rounding {
    NearestEven,
    Up,
    Down,
    TowardZero,
}

bitflags::bitflags! {
    /// The seven arithmetic exceptions, at their places in TRAPSTS and EXCP_FLAG_USER.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Exceptions: u8 {
        const INVALID = 1;
        const INPUT_DENORMAL = 1 << 1;
        const DIVIDE_BY_ZERO = 1 << 2;
        const OVERFLOW = 1 << 3;
        const UNDERFLOW = 1 << 4;
        const INEXACT = 1 << 5;
        const INTEGER_DIVIDE_BY_ZERO = 1 << 6;
    }
}

/// The MODE register of one family.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mode {
    /// As `s_getreg` reads it.
    pub bits: u32,
    family: Family,
}

impl Mode {
    const DX10_CLAMP: u32 = 1 << 8;
    const IEEE: u32 = 1 << 9;
    const FP16_OVERFLOW: u32 = 1 << 23;
    /// Set by `s_set_gpr_idx_on`, on gfx8 and gfx9.
    pub const GPR_INDEXING: u32 = 1 << 27;
    const VGPR_MSB_SHIFT: u32 = 12;

    pub const fn new(family: Family, bits: u32) -> Self {
        Self { bits, family }
    }

    pub fn family(self) -> Family {
        self.family
    }

    /// Whether a clamped NaN becomes 0. It always does from gfx12 on.
    pub fn clamps_nan_to_zero(self) -> bool {
        self.family >= Family::Gfx12 || self.bits & Self::DX10_CLAMP != 0
    }

    /// MODE.IEEE, which gfx12 no longer has.
    pub fn ieee(self) -> bool {
        self.family < Family::Gfx12 && self.bits & Self::IEEE != 0
    }

    /// Whether an f16 or fp8 result that overflows becomes the largest finite number.
    pub fn saturates_f16(self) -> bool {
        self.family >= Family::Gfx9 && self.bits & Self::FP16_OVERFLOW != 0
    }

    pub fn indexes_gprs(self) -> bool {
        matches!(self.family.generation(), 8 | 9) && self.bits & Self::GPR_INDEXING != 0
    }

    /// The low byte of the last `s_set_vgpr_msb`: two bits each for src0, src1, src2 and the destination.
    #[inline]
    pub fn vgpr_msb(self) -> u8 {
        // MODE keeps the destination's bits first.
        if self.family == Family::Gfx1250 { ((self.bits >> Self::VGPR_MSB_SHIFT) as u8).rotate_right(2) } else { 0 }
    }

    pub fn set_vgpr_msb(&mut self, msb: u8) {
        self.bits = self.bits & !(0xff << Self::VGPR_MSB_SHIFT) | u32::from(msb.rotate_left(2)) << Self::VGPR_MSB_SHIFT;
    }

    /// What to add to the number of a VGPR operand with this [`crate::isa::Operand::msb_slot`].
    #[inline]
    pub fn vgpr_bank(self, msb_slot: Option<u8>) -> u16 {
        msb_slot.map_or(0, |slot| u16::from(self.vgpr_msb() >> (2 * slot) & 3) << 8)
    }
}
