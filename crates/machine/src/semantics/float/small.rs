//! Between an f32 and a format with fewer exponent bits. There are no branches here, so that loops compile to SIMD.

use std::hint::select_unpredictable as select;

use crate::state::float_format::FloatFormat;

/// What a loop needs to know of f16, or of a float of at most 8 bits.
#[derive(Clone, Copy, Debug)]
pub struct Small {
    /// How many more fraction bits an f32 has.
    dropped: u32,
    /// The bits of the f32 that is its smallest normal number.
    smallest_normal: u32,
    sign_bit: u32,
    magnitude_mask: u32,
    exponent_mask: u32,
    largest: u32,
    has_negative_zero: bool,
}

impl Small {
    /// One unit of an f32's exponent field.
    const UNIT: u32 = 1 << FloatFormat::F32.fraction_bits;

    #[inline(always)]
    pub fn new(format: FloatFormat) -> Self {
        Self {
            dropped: FloatFormat::F32.fraction_bits - format.fraction_bits,
            smallest_normal: (FloatFormat::F32.bias + 1 - format.bias) as u32 * Self::UNIT,
            sign_bit: format.sign_bit() as u32,
            magnitude_mask: format.magnitude_mask() as u32,
            exponent_mask: format.exponent_mask() as u32,
            largest: format.largest() as u32,
            has_negative_zero: format.with_sign(true, 0) != 0,
        }
    }

    #[inline(always)]
    pub fn is_finite(self, code: u32) -> bool {
        let magnitude = code & self.magnitude_mask;
        (magnitude <= self.largest) & (self.has_negative_zero | (code == 0) | (magnitude != 0))
    }

    /// The value of a finite magnitude.
    #[inline(always)]
    pub fn widened(self, magnitude: u32) -> f32 {
        let moved = magnitude << self.dropped;
        let denormal = f32::from_bits(moved + self.smallest_normal) - f32::from_bits(self.smallest_normal);
        select(moved < Self::UNIT, denormal, f32::from_bits(moved + self.smallest_normal - Self::UNIT))
    }

    /// For a code that [is finite](Self::is_finite).
    #[inline(always)]
    pub fn finite_value(self, code: u32) -> f32 {
        let sign = select(code & self.sign_bit != 0, 1 << 31, 0);
        f32::from_bits(self.widened(code & self.magnitude_mask).to_bits() | sign)
    }

    /// A NaN gives some NaN.
    #[inline(always)]
    pub fn value(self, code: u32) -> f32 {
        let (value, is_infinite) = (self.finite_value(code), code & self.magnitude_mask == self.exponent_mask);
        select(self.is_finite(code), value, select(is_infinite, value * f32::INFINITY, f32::NAN))
    }

    /// The nearest magnitude, which is above the largest for an overflow or a NaN.
    #[inline(always)]
    pub fn narrowed(self, value: f32) -> u32 {
        let bits = value.abs().to_bits();
        // Adding this leaves multiples of the smallest denormal in the low bits, rounded by the host.
        let shift = self.smallest_normal + self.dropped * Self::UNIT;
        let denormal = (value.abs() + f32::from_bits(shift)).to_bits().wrapping_sub(shift);
        let rounded = bits + ((1 << (self.dropped - 1)) - 1) + (bits >> self.dropped & 1);
        select(
            bits < self.smallest_normal,
            denormal,
            rounded.wrapping_sub(self.smallest_normal - Self::UNIT) >> self.dropped,
        )
    }

    /// The nearest code, and whether that is wrong, as it is outside the format's range.
    #[inline(always)]
    pub fn code(self, value: f32) -> (u32, bool) {
        let magnitude = self.narrowed(value);
        let has_sign = value.is_sign_negative() & ((magnitude != 0) | self.has_negative_zero);
        (magnitude | select(has_sign, self.sign_bit, 0), (magnitude > self.largest) | has_sign & (self.sign_bit == 0))
    }
}
