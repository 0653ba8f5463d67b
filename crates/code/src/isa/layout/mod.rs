//! Named bit-field layouts of hardware registers, ttmps, and buffer and tensor descriptors.

pub mod buffer;
pub mod descriptor;
pub mod format;
pub mod hardware;
pub mod setreg;
pub mod tensor;
pub mod ttmp;

/// A named run of bits in a register, or in a descriptor read as one 128-bit number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BitField {
    pub name: &'static str,
    pub low: u8,
    pub width: u8,
    pub meaning: &'static str,
}

impl BitField {
    /// Bits `high` down to `low`, as the manuals write them.
    const fn new(name: &'static str, high: u8, low: u8, meaning: &'static str) -> Self {
        Self { name, low, width: high - low + 1, meaning }
    }

    pub const fn high(self) -> u8 {
        self.low + self.width - 1
    }

    /// The largest value that fits.
    pub const fn max(self) -> u64 {
        u64::MAX >> (64 - self.width)
    }

    #[inline]
    pub fn get(self, bits: impl Into<u128>) -> u64 {
        (bits.into() >> self.low) as u64 & self.max()
    }

    /// `bits` with this field replaced by the low bits of `value`.
    pub fn set(self, bits: impl Into<u128>, value: u64) -> u128 {
        bits.into() & !(u128::from(self.max()) << self.low) | u128::from(value & self.max()) << self.low
    }
}

/// The families that have a field or a register.
type Families = std::ops::RangeInclusive<super::Family>;
