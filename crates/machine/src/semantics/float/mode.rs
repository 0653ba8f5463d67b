//! What MODE says about each float format.

use crate::state::float_format::FloatFormat;
use crate::state::mode::{Mode, Rounding};

impl Mode {
    /// Where a format's two bits lie within the rounding and denormal fields. MODE governs no other formats.
    #[inline(always)]
    fn field_of(format: FloatFormat) -> Option<u32> {
        match format.fraction_bits {
            23 => Some(0),
            10 | 52 => Some(2),
            _ => None,
        }
    }

    /// The bits that must be clear for the host to round a result as the GPU does. `None` stands for an integer.
    pub fn unusual_rounding(result: Option<FloatFormat>) -> u32 {
        Self::ROUNDING | if result.is_some_and(|format| format.width() <= 16) { Self::FP16_OVERFLOW } else { 0 }
    }

    #[inline(always)]
    pub fn rounding(self, format: FloatFormat) -> Rounding {
        let all = [Rounding::NearestEven, Rounding::Up, Rounding::Down, Rounding::TowardZero];
        all[Self::field_of(format).map_or(0, |shift| self.bits >> shift & 3) as usize]
    }

    /// The bits that keep this format's input and output denormals.
    #[inline(always)]
    pub fn denormal_bits(format: FloatFormat) -> u32 {
        match Self::field_of(format) {
            Some(shift) => 0x30 << shift,
            None => 0,
        }
    }

    #[inline(always)]
    pub fn flushes_inputs(self, format: FloatFormat) -> bool {
        !self.bits & Self::denormal_bits(format) & 0x50 != 0
    }

    #[inline(always)]
    pub fn flushes_outputs(self, format: FloatFormat) -> bool {
        !self.bits & Self::denormal_bits(format) & 0xa0 != 0
    }

    pub fn flushing_outputs(mut self, format: FloatFormat) -> Self {
        self.bits &= !(Self::denormal_bits(format) & 0xa0);
        self
    }
}
