//! The 64-byte kernel descriptor and its fields, as LLVM's AMDGPUUsage lays them out.

use crate::isa::{Family, Target, WaveSize};

/// A run of bits in a descriptor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bits {
    byte: u8,
    shift: u8,
    pub width: u8,
}

const fn bits(byte: u8, shift: u8, width: u8) -> Bits {
    Bits { byte, shift, width }
}

const RSRC3: u8 = 44;
const RSRC1: u8 = 48;
const RSRC2: u8 = 52;
const PROPERTIES: u8 = 56;

pub const GROUP_SEGMENT_FIXED_SIZE: Bits = bits(0, 0, 32);
pub const PRIVATE_SEGMENT_FIXED_SIZE: Bits = bits(4, 0, 32);
pub const KERNARG_SIZE: Bits = bits(8, 0, 32);

/// On gfx90a to gfx950: the first AGPR's place in the joint file, in fours, less one.
pub const ACCUM_OFFSET: Bits = bits(RSRC3, 0, 6);
pub const TG_SPLIT: Bits = bits(RSRC3, 16, 1);
pub const SHARED_VGPR_COUNT: Bits = bits(RSRC3, 0, 4);
/// Six bits on gfx11.
pub const INST_PREF_SIZE: Bits = bits(RSRC3, 4, 8);
pub const NAMED_BARRIER_COUNT: Bits = bits(RSRC3, 14, 3);

pub const VGPR_GRANULES: Bits = bits(RSRC1, 0, 6);
pub const SGPR_GRANULES: Bits = bits(RSRC1, 6, 4);
pub const FLOAT_ROUND_MODE_32: Bits = bits(RSRC1, 12, 2);
pub const FLOAT_ROUND_MODE_16_64: Bits = bits(RSRC1, 14, 2);
pub const FLOAT_DENORM_MODE_32: Bits = bits(RSRC1, 16, 2);
pub const FLOAT_DENORM_MODE_16_64: Bits = bits(RSRC1, 18, 2);
/// Before gfx12.
pub const DX10_CLAMP: Bits = bits(RSRC1, 21, 1);
/// From gfx12 on.
pub const ROUND_ROBIN_SCHEDULING: Bits = bits(RSRC1, 21, 1);
/// Before gfx12.
pub const IEEE_MODE: Bits = bits(RSRC1, 23, 1);
pub const FP16_OVERFLOW: Bits = bits(RSRC1, 26, 1);
pub const WORKGROUP_PROCESSOR_MODE: Bits = bits(RSRC1, 29, 1);
pub const MEMORY_ORDERED: Bits = bits(RSRC1, 30, 1);
pub const FORWARD_PROGRESS: Bits = bits(RSRC1, 31, 1);

/// Also known as the private segment wavefront offset.
pub const ENABLE_PRIVATE_SEGMENT: Bits = bits(RSRC2, 0, 1);
pub const WORKGROUP_ID_X: Bits = bits(RSRC2, 7, 1);
pub const WORKGROUP_ID_Y: Bits = bits(RSRC2, 8, 1);
pub const WORKGROUP_ID_Z: Bits = bits(RSRC2, 9, 1);
pub const WORKGROUP_INFO: Bits = bits(RSRC2, 10, 1);
/// 0 for x alone, 1 for x and y, 2 for all three.
pub const WORKITEM_ID: Bits = bits(RSRC2, 11, 2);
/// One bit each: invalid, denormal source, division by zero, overflow, underflow, inexact, integer division by zero.
pub const EXCEPTIONS: Bits = bits(RSRC2, 24, 7);

pub const PRIVATE_SEGMENT_BUFFER: Bits = bits(PROPERTIES, 0, 1);
pub const DISPATCH_PTR: Bits = bits(PROPERTIES, 1, 1);
pub const QUEUE_PTR: Bits = bits(PROPERTIES, 2, 1);
pub const KERNARG_SEGMENT_PTR: Bits = bits(PROPERTIES, 3, 1);
pub const DISPATCH_ID: Bits = bits(PROPERTIES, 4, 1);
pub const FLAT_SCRATCH_INIT: Bits = bits(PROPERTIES, 5, 1);
pub const PRIVATE_SEGMENT_SIZE: Bits = bits(PROPERTIES, 6, 1);
pub const WAVEFRONT_SIZE32: Bits = bits(PROPERTIES, 10, 1);
pub const USES_DYNAMIC_STACK: Bits = bits(PROPERTIES, 11, 1);
/// In dwords.
pub const KERNARG_PRELOAD_LENGTH: Bits = bits(PROPERTIES, 16, 7);
/// In dwords.
pub const KERNARG_PRELOAD_OFFSET: Bits = bits(PROPERTIES, 23, 9);

pub const fn user_sgpr_count(family: Family) -> Bits {
    bits(RSRC2, 1, if family as u8 >= Family::Gfx1250 as u8 { 6 } else { 5 })
}

/// Set if the kernel takes its VGPRs with `s_alloc_vgpr`.
pub const fn dynamic_vgprs(family: Family) -> Option<Bits> {
    match (family.features().dynamic_vgprs, user_sgpr_count(family).max() > 31) {
        (false, _) => None,
        (true, false) => Some(bits(RSRC2, 6, 1)),
        // The wider count of user SGPRs has taken that bit.
        (true, true) => Some(bits(RSRC3, 17, 1)),
    }
}

impl Bits {
    /// `width` bits of this field, from its bit `shift` on.
    pub const fn part(self, shift: u8, width: u8) -> Self {
        bits(self.byte, self.shift + shift, width)
    }

    pub const fn max(self) -> u32 {
        ((1u64 << self.width) - 1) as u32
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Descriptor(pub [u8; Self::SIZE]);

impl Default for Descriptor {
    fn default() -> Self {
        Self([0; Self::SIZE])
    }
}

impl Descriptor {
    pub const SIZE: usize = 64;
    /// Where the 64-bit distance from the descriptor to the kernel's code is.
    pub const ENTRY_OFFSET: usize = 16;

    fn word(&self, byte: u8) -> u32 {
        u32::from_le_bytes(self.0.as_chunks().0[usize::from(byte / 4)])
    }

    pub fn get(&self, field: Bits) -> u32 {
        self.word(field.byte) >> field.shift & field.max()
    }

    pub fn has(&self, field: Bits) -> bool {
        self.get(field) != 0
    }

    pub fn set(&mut self, field: Bits, value: u32) {
        let word = self.word(field.byte) & !(field.max() << field.shift) | (value & field.max()) << field.shift;
        self.0.as_chunks_mut().0[usize::from(field.byte / 4)] = word.to_le_bytes();
    }

    pub fn entry_offset(&self) -> i64 {
        i64::from_le_bytes(self.0.as_chunks().0[Self::ENTRY_OFFSET / 8])
    }

    pub fn wave(&self, target: Target) -> WaveSize {
        let said = if self.has(WAVEFRONT_SIZE32) { WaveSize::Wave32 } else { WaveSize::Wave64 };
        if target.supports(said) { said } else { target.default_wave() }
    }

    /// How many VGPRs one unit of [`VGPR_GRANULES`] stands for.
    pub fn vgpr_granule(&self, target: Target) -> u32 {
        target.features().vgpr_granule[usize::from(self.wave(target) == WaveSize::Wave64)]
    }

    /// How many VGPRs each wave gets. On gfx90a to gfx950 this includes the AGPRs.
    pub fn vgprs(&self, target: Target) -> u32 {
        (self.get(VGPR_GRANULES) + 1) * self.vgpr_granule(target)
    }
}
