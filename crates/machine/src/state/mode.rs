//! The MODE register and the arithmetic exception flags.

use wavestep_code::isa::{Capture, Family, Features};

/// In the order of MODE's two-bit fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rounding {
    NearestEven,
    Up,
    Down,
    TowardZero,
}

impl Rounding {
    /// Whether a directed rounding makes an inexact number of this sign larger in magnitude.
    pub fn leads_away_from_zero(self, negative: bool) -> bool {
        self == if negative { Self::Down } else { Self::Up }
    }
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
    /// The bits that change which VGPR an operand means on this family.
    indexing_bits: u32,
    /// The features that the SIMD loops ask for, which must not cost them a look-up.
    capture: Option<Capture>,
    has_ieee: bool,
    pub min_max_flushes: bool,
    pub median_tells_zeros_apart: bool,
    pub full_trig_range: bool,
    pub fnuz_fp8: bool,
}

impl Mode {
    pub const ROUNDING: u32 = 0x0f;
    pub const KEEP_DENORMALS: u32 = 0xf0;
    const DX10_CLAMP: u32 = 1 << 8;
    pub const IEEE: u32 = 1 << 9;
    pub const FP16_OVERFLOW: u32 = 1 << 23;
    /// Set by `s_set_gpr_idx_on`, on gfx8 and gfx9.
    pub const GPR_INDEXING: u32 = 1 << 27;
    const VGPR_MSB_SHIFT: u32 = 12;

    pub const fn new(family: Family, bits: u32) -> Self {
        let features = family.features();
        let indexing_bits = if features.gpr_indexing { Self::GPR_INDEXING } else { 0 }
            | if features.vgpr_msb { 0xff << Self::VGPR_MSB_SHIFT } else { 0 };
        let &Features { capture, ieee_mode: has_ieee, min_max_flushes, median_tells_zeros_apart, .. } = features;
        let &Features { full_trig_range, fnuz_fp8, .. } = features;
        Self {
            bits,
            family,
            indexing_bits,
            capture,
            has_ieee,
            min_max_flushes,
            median_tells_zeros_apart,
            full_trig_range,
            fnuz_fp8,
        }
    }

    /// Whether GPR indexing or VGPR-MSB may change which VGPR an operand means.
    #[inline(always)]
    pub fn moves_vgprs(self) -> bool {
        self.bits & self.indexing_bits != 0
    }

    pub fn indexing_bits(self) -> u32 {
        self.indexing_bits
    }

    #[inline(always)]
    pub fn with_rounding(self, rounding: Rounding) -> Self {
        Self { bits: self.bits & !Self::ROUNDING | (rounding as u32 * 0b0101), ..self }
    }

    #[inline(always)]
    pub fn with_denormals(self, keep: bool) -> Self {
        Self { bits: if keep { self.bits | Self::KEEP_DENORMALS } else { self.bits & !Self::KEEP_DENORMALS }, ..self }
    }

    #[inline(always)]
    pub fn keeping_inputs(self) -> Self {
        Self { bits: self.bits | 0x50, ..self }
    }

    #[inline(always)]
    pub fn family(self) -> Family {
        self.family
    }

    /// Whether captures of hardware stand for this family: those of gfx1100 for gfx11 and gfx11.5, and those of gfx1201
    /// for gfx12. Where they depart from the manuals, no other family follows them.
    #[inline(always)]
    pub fn is_captured(self) -> bool {
        self.capture.is_some()
    }

    /// Whether this chip's captures stand for the family.
    #[inline(always)]
    pub fn follows(self, capture: Capture) -> bool {
        self.capture == Some(capture)
    }

    #[inline(always)]
    pub fn features(self) -> &'static Features {
        self.family.features()
    }

    /// Whether arithmetic quiets a signalling NaN. gfx11 passes it on unless MODE.IEEE is set.
    #[inline(always)]
    pub fn quiets_nans(self) -> bool {
        !self.follows(Capture::Gfx1100) || self.ieee()
    }

    /// Whether a clamped NaN becomes 0. It always does from gfx12 on.
    pub fn clamps_nan_to_zero(self) -> bool {
        !self.has_ieee || self.bits & Self::DX10_CLAMP != 0
    }

    /// MODE.IEEE, which gfx12 no longer has.
    pub fn ieee(self) -> bool {
        self.has_ieee && self.bits & Self::IEEE != 0
    }

    /// Whether an f16 or fp8 result that overflows becomes the largest finite number.
    pub fn saturates_f16(self) -> bool {
        self.bits & Self::FP16_OVERFLOW != 0 && self.features().fp16_overflow
    }

    pub fn indexes_gprs(self) -> bool {
        self.bits & Self::GPR_INDEXING & self.indexing_bits != 0
    }

    /// The low byte of the last `s_set_vgpr_msb`: two bits each for src0, src1, src2 and the destination.
    #[inline]
    pub fn vgpr_msb(self) -> u8 {
        // MODE keeps the destination's bits first.
        (((self.bits & self.indexing_bits) >> Self::VGPR_MSB_SHIFT) as u8).rotate_right(2)
    }

    pub fn set_vgpr_msb(&mut self, msb: u8) {
        self.bits = self.bits & !(0xff << Self::VGPR_MSB_SHIFT) | u32::from(msb.rotate_left(2)) << Self::VGPR_MSB_SHIFT;
    }

    /// What to add to the number of a VGPR operand with this [`wavestep_code::isa::Operand::msb_slot`].
    #[inline]
    pub fn vgpr_bank(self, msb_slot: Option<u8>) -> u16 {
        msb_slot.map_or(0, |slot| u16::from(self.vgpr_msb() >> (2 * slot) & 3) << 8)
    }
}
