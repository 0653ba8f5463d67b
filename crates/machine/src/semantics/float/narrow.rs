//! Between an f32 and a format with a narrower exponent. These have no branches, so that loops over
//! them compile to SIMD.

use std::hint::select_unpredictable as select;

use crate::state::float_format::FloatFormat;

impl FloatFormat {
    /// What must be added to this format's exponent field, once that lies where an f32's does.
    #[inline(always)]
    fn rebias(self) -> u32 {
        ((Self::F32.bias - self.bias) as u32) << 23
    }

    /// The value of a finite magnitude.
    #[inline(always)]
    pub(super) fn widened(self, magnitude: u32) -> f32 {
        let (moved, smallest_normal) = (magnitude << (23 - self.fraction_bits), self.rebias() + (1 << 23));
        let denormal = f32::from_bits(moved + smallest_normal) - f32::from_bits(smallest_normal);
        select(moved < 1 << 23, denormal, f32::from_bits(moved + self.rebias()))
    }

    /// The nearest magnitude, which is above [`Self::largest`] for an overflow or a NaN.
    #[inline(always)]
    pub(super) fn narrowed(self, value: f32) -> u32 {
        let (bits, smallest_normal) = (value.abs().to_bits(), self.rebias() + (1 << 23));
        let dropped = 23 - self.fraction_bits;
        // Adding this leaves multiples of the smallest denormal in the low bits, rounded by the host.
        let shift = smallest_normal + (dropped << 23);
        let denormal = (value.abs() + f32::from_bits(shift)).to_bits().wrapping_sub(shift);
        let normal = (bits + ((1 << (dropped - 1)) - 1) + (bits >> dropped & 1)).wrapping_sub(self.rebias()) >> dropped;
        select(bits < smallest_normal, denormal, normal)
    }

    /// The value of a code, and whether that is wrong, as it is unless the code is finite.
    #[inline(always)]
    pub(crate) fn widen_finite(self, code: u32) -> (f32, bool) {
        let (magnitude, is_negative) = (code & self.magnitude_mask() as u32, code & self.sign_bit() as u32 != 0);
        let is_special =
            (magnitude > self.largest() as u32) | is_negative & (magnitude == 0) & !self.has_negative_zero();
        (f32::from_bits(self.widened(magnitude).to_bits() | u32::from(is_negative) << 31), is_special)
    }

    /// The nearest code, and whether that is wrong, as it is outside the format's range.
    #[inline(always)]
    pub(crate) fn narrow_finite(self, value: f32) -> (u32, bool) {
        let (magnitude, sign_bit) = (self.narrowed(value), self.sign_bit() as u32);
        let has_sign = value.is_sign_negative() & ((magnitude != 0) | self.has_negative_zero());
        let is_outside = (magnitude > self.largest() as u32) | has_sign & (sign_bit == 0);
        (magnitude | select(has_sign, sign_bit, 0), is_outside)
    }

    #[inline(always)]
    fn has_negative_zero(self) -> bool {
        self.with_sign(true, 0) != 0
    }
}
