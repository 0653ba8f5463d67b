//! Bits as text in each number format, and typed text as bits.

use crate::isa::Family;
use crate::machine::float::{self, Env};
use crate::text::{LOWER, push_hex};
use crate::view::NumberFormat;

/// A format on a target, since gfx942's 8-bit floats differ from everyone else's.
#[derive(Clone, Copy, Debug)]
pub struct Numbers {
    pub format: NumberFormat,
    family: Family,
}

impl Numbers {
    pub fn new(format: NumberFormat, family: Family) -> Self {
        Self { format, family }
    }

    fn width(self) -> u32 {
        8 * self.format.bytes()
    }

    fn mask(self) -> u64 {
        u64::MAX >> (64 - self.width())
    }

    fn is_signed(self) -> bool {
        matches!(self.format, NumberFormat::I8 | NumberFormat::I16 | NumberFormat::I32 | NumberFormat::I64)
    }

    fn signed(self, bits: u64) -> i64 {
        (bits << (64 - self.width())) as i64 >> (64 - self.width())
    }

    pub fn float_format(self) -> Option<float::FloatFormat> {
        Some(match self.format {
            NumberFormat::F64 => float::FloatFormat::F64,
            NumberFormat::F32 => float::FloatFormat::F32,
            NumberFormat::F16 => float::FloatFormat::F16,
            NumberFormat::Bf16 => float::FloatFormat::BF16,
            NumberFormat::Fp8 => float::FloatFormat::fp8(self.family),
            NumberFormat::Bf8 => float::FloatFormat::bf8(self.family),
            NumberFormat::E4m3 => float::FloatFormat::FP8,
            NumberFormat::E5m2 => float::FloatFormat::BF8,
            NumberFormat::E4m3Fnuz => float::FloatFormat::FP8_FNUZ,
            NumberFormat::E5m2Fnuz => float::FloatFormat::BF8_FNUZ,
            _ => return None,
        })
    }

    fn float(self, bits: u64) -> Option<f64> {
        Some(self.float_format()?.to_f64(bits & self.mask()))
    }

    /// The value of the low bits.
    pub fn value(self, bits: u64) -> f64 {
        let integer = if self.is_signed() { self.signed(bits) as f64 } else { (bits & self.mask()) as f64 };
        self.float(bits).unwrap_or(integer)
    }

    /// One value, from the low bits. A float gets the fewest digits that read back as the same bits.
    pub fn show(self, bits: u64) -> String {
        let bits = bits & self.mask();
        match (self.format, self.float(bits)) {
            (NumberFormat::Hex | NumberFormat::Hex8 | NumberFormat::Hex64, _) => {
                let mut digits = String::with_capacity(16);
                push_hex(&mut digits, bits, self.width() / 4, LOWER);
                digits
            }
            (format, Some(value)) if format == NumberFormat::F32 || format.bytes() == 1 => {
                format!("{:?}", value as f32)
            }
            (NumberFormat::F16 | NumberFormat::Bf16, Some(value)) if value.is_finite() => {
                let rounded = (2..5).filter_map(|digits| format!("{value:.digits$e}").parse().ok());
                format!("{:?}", rounded.into_iter().find(|&short| self.nearest(short) == Some(bits)).unwrap_or(value))
            }
            (_, Some(value)) => format!("{value:?}"),
            _ if self.is_signed() => self.signed(bits).to_string(),
            _ => bits.to_string(),
        }
    }

    /// All the values in the low `bytes`, lowest first.
    pub fn show_packed(self, bits: u64, bytes: u32) -> String {
        let higher = (1..bytes / self.format.bytes()).map(|index| self.show(bits >> (index * self.width())));
        higher.fold(self.show(bits), |text, value| text + " " + &value)
    }

    fn nearest(self, value: f64) -> Option<u64> {
        Some(Env::ieee().encode(self.float_format()?, float::FloatFormat::F64.decode(value.to_bits())))
    }

    fn parse_one(self, text: &str) -> Option<u64> {
        match self.format {
            NumberFormat::Hex | NumberFormat::Hex8 | NumberFormat::Hex64 => {
                u64::from_str_radix(text, 16).ok().filter(|&bits| bits <= self.mask())
            }
            NumberFormat::F32 => text.parse::<f32>().ok().map(|value| value.to_bits().into()),
            _ if self.float_format().is_some() => self.nearest(text.parse().ok()?),
            _ => {
                let fits = |value: &i128| (-(1 << (self.width() - 1))..1 << self.width()).contains(value);
                text.parse::<i128>().ok().filter(fits).map(|value| value as u64 & self.mask())
            }
        }
    }

    /// Reads what [`Self::show_packed`] writes, or `0x` and raw bits. Values that are left out are 0.
    pub fn parse_packed(self, text: &str, bytes: u32) -> Result<u64, String> {
        let clean = text.trim().to_ascii_lowercase().replace('_', "");
        let values: Vec<_> = clean.split([' ', ',']).filter(|value| !value.is_empty()).collect();
        let bits = match clean.strip_prefix("0x") {
            Some(digits) => u64::from_str_radix(digits, 16).ok(),
            None if values.is_empty() || values.len() as u32 > (bytes / self.format.bytes()).max(1) => None,
            None => values.iter().rev().try_fold(0_u64, |high, value| {
                Some(high.checked_shl(self.width()).unwrap_or(0) | self.parse_one(value)?)
            }),
        };
        bits.filter(|bits| bits.checked_shr(8 * bytes).unwrap_or(0) == 0).ok_or_else(|| {
            format!(
                "`{text}` is not {} bits of {}: write a number that fits, or 0x and the bits",
                8 * bytes,
                self.format.label()
            )
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn show(format: NumberFormat, bits: u64) -> String {
        Numbers::new(format, Family::Gfx950).show_packed(bits, format.bytes().max(4))
    }

    #[test]
    fn each_format_shows_its_values() {
        assert_eq!(show(NumberFormat::Hex, 0xbeef), "0000beef");
        assert_eq!(show(NumberFormat::I32, 0xffff_fffe), "-2");
        assert_eq!(show(NumberFormat::U32, 0xffff_fffe), "4294967294");
        assert_eq!(show(NumberFormat::F32, 0x3dcc_cccd), "0.1");
        assert_eq!(show(NumberFormat::F64, 0xc004 << 48), "-2.5");
        assert_eq!(show(NumberFormat::F16, 0x2e66_3c00), "1.0 0.1");
        assert_eq!(show(NumberFormat::Bf16, 0xff80_4040), "3.0 -inf");
        // The least, one, the greatest, and what follows it.
        assert_eq!(show(NumberFormat::Fp8, 0x7f7e_3801), "0.001953125 1.0 448.0 NaN");
        assert_eq!(show(NumberFormat::Bf8, 0x7c7b_3c80), "-0.0 1.0 57344.0 inf");
        assert_eq!(Numbers::new(NumberFormat::Fp8, Family::Gfx942).show_packed(0x807f_4000, 4), "0.0 1.0 240.0 NaN");
    }

    #[test]
    fn what_is_shown_reads_back_as_the_same_bits() {
        for numbers in NumberFormat::ALL.map(|format| Numbers::new(format, Family::Gfx12)) {
            let samples = (0..600_u64).map(|seed| seed.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - numbers.width()));
            for bits in samples.filter(|&bits| !numbers.value(bits).is_nan()) {
                assert_eq!(numbers.parse_packed(&numbers.show(bits), numbers.format.bytes()), Ok(bits), "{numbers:?}");
            }
        }
    }

    #[test]
    fn a_value_that_does_not_fit_is_refused() {
        let numbers = Numbers::new(NumberFormat::U32, Family::Gfx9);
        for text in ["4294967296", "0x100000000", "1 2", "", "1.5"] {
            assert!(numbers.parse_packed(text, 4).is_err(), "{text}");
        }
    }
}
