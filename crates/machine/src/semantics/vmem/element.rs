//! What one lane loads or stores, and where in its register that lies.

use wavestep_code::isa::info::Part;

/// What one lane loads or stores.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Element {
    pub bytes: u32,
    pub signed: bool,
    pub part: Part,
}

impl Element {
    pub const DWORD: Self = Self { bytes: 4, signed: false, part: Part::Whole };

    /// Whether it fills every register that it reaches.
    #[inline(always)]
    pub fn is_whole_dwords(self) -> bool {
        self.bytes >= 4 && self.part == Part::Whole
    }

    pub fn dwords(self) -> usize {
        self.bytes.div_ceil(4) as usize
    }

    /// A register's value after `bits` are loaded into it.
    #[inline(always)]
    pub fn load(self, old: u32, bits: u32) -> u32 {
        let unused = 32 - 8 * self.bytes.min(4);
        let value = if self.signed { ((bits << unused) as i32 >> unused) as u32 } else { bits };
        match self.part {
            Part::Whole => value,
            Part::Low => old & 0xffff_0000 | value & 0xffff,
            Part::High => old & 0xffff | value << 16,
        }
    }

    /// The bits that a register gives to a store.
    #[inline(always)]
    pub fn store(self, register: u32) -> u32 {
        if self.part == Part::High { register >> 16 } else { register }
    }

    pub fn describe(self) -> String {
        let amount = match self.bytes {
            1 => "a byte".into(),
            2 => "16 bits".into(),
            4 => "a dword".into(),
            bytes => format!("{} dwords", bytes / 4),
        };
        let part = match self.part {
            Part::Whole => "",
            Part::Low => " (the register's low half)",
            Part::High => " (the register's high half)",
        };
        format!("{amount}{}{part}", if self.signed { ", sign-extended," } else { "" })
    }
}
