//! The numbers of a launch file, and the types of buffer elements that they become.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use wavestep_code::narrowing::{nearest_bf16, nearest_f16};

use super::float_format::FloatFormat;

/// The largest integer that JavaScript, and so the page, holds exactly.
const MAX_EXACT: i128 = (1 << 53) - 1;

/// A number as the user wrote it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Value", into = "Value")]
pub enum Number {
    /// A whole number.
    Integer(i128),
    /// A hex string, which gives the bits of a float rather than its value.
    Bits(u64),
    /// A number with a fraction or an exponent, or one of the strings `inf`, `-inf` and `nan`.
    Float(f64),
}

impl Number {
    fn parse(text: &str) -> Option<Self> {
        let text = text.trim().to_ascii_lowercase().replace('_', "");
        let hex = |digits| u64::from_str_radix(digits, 16).ok();
        if let Some(digits) = text.strip_prefix("0x") {
            hex(digits).map(Self::Bits)
        } else if let Some(digits) = text.strip_prefix("-0x") {
            hex(digits).map(|magnitude| Self::Integer(-i128::from(magnitude)))
        } else if text == "-0" {
            Some(Self::Float(-0.0))
        } else {
            text.parse().map(Self::Integer).or_else(|_| text.parse().map(Self::Float)).ok()
        }
    }

    fn whole(self) -> Option<i128> {
        match self {
            Self::Integer(value) => Some(value),
            Self::Bits(bits) => Some(bits.into()),
            Self::Float(value) => (value.fract() == 0.0).then_some(value as i128),
        }
    }
}

impl std::fmt::Display for Number {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Integer(value) => write!(out, "{value}"),
            Self::Bits(bits) => write!(out, "{bits:#x}"),
            Self::Float(value) if value.is_nan() && value.is_sign_negative() => write!(out, "-NaN"),
            Self::Float(value) => write!(out, "{value:?}"),
        }
    }
}

impl TryFrom<Value> for Number {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        let number = match &value {
            Value::Number(number) => number.as_i128().map(Self::Integer).or(number.as_f64().map(Self::Float)),
            Value::String(text) => Self::parse(text),
            _ => None,
        };
        number.ok_or_else(|| format!("{value} is not a number: write one like 12, -1.5 or \"0xff\""))
    }
}

impl From<Number> for Value {
    fn from(number: Number) -> Self {
        match number {
            Number::Integer(value) if (-MAX_EXACT..=MAX_EXACT).contains(&value) => (value as i64).into(),
            Number::Float(value) if value.is_finite() => value.into(),
            _ => number.to_string().into(),
        }
    }
}

/// A size, an offset or an address. In JSON it is a number or a hex string.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Number", into = "Number")]
pub struct Integer(pub u64);

impl TryFrom<Number> for Integer {
    type Error = String;

    /// A negative number wraps, which suits offsets and makes a size too large to accept.
    fn try_from(number: Number) -> Result<Self, String> {
        ElementType::U64.encode(number).map(Self).map_err(|_| format!("{number} is not a 64-bit integer"))
    }
}

impl From<Integer> for Number {
    fn from(Integer(value): Integer) -> Self {
        if value >> 32 == 0 { Self::Integer(value.into()) } else { Self::Bits(value) }
    }
}

/// The type of a buffer's elements or of a scalar argument. A launch may also give the name that numpy, ml_dtypes and
/// PyTorch have for it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ElementType {
    #[serde(alias = "uint8")]
    U8,
    #[serde(alias = "int8")]
    I8,
    #[serde(alias = "uint16")]
    U16,
    #[serde(alias = "int16")]
    I16,
    #[default]
    #[serde(alias = "uint32")]
    U32,
    #[serde(alias = "int32")]
    I32,
    #[serde(alias = "uint64")]
    U64,
    #[serde(alias = "int64")]
    I64,
    #[serde(alias = "float16")]
    F16,
    #[serde(alias = "bfloat16")]
    Bf16,
    #[serde(alias = "float32")]
    F32,
    #[serde(alias = "float64")]
    F64,
    #[serde(alias = "float8_e4m3fn")]
    E4m3,
    #[serde(alias = "float8_e5m2")]
    E5m2,
    #[serde(alias = "float8_e4m3fnuz")]
    E4m3Fnuz,
    #[serde(alias = "float8_e5m2fnuz")]
    E5m2Fnuz,
}

impl ElementType {
    pub const ALL: [Self; 16] = {
        use ElementType::*;
        [U8, I8, U16, I16, U32, I32, U64, I64, F16, Bf16, F32, F64, E4m3, E5m2, E4m3Fnuz, E5m2Fnuz]
    };

    /// As in a launch file.
    pub fn name(self) -> &'static str {
        const NAMES: [&str; 16] = [
            "u8", "i8", "u16", "i16", "u32", "i32", "u64", "i64", "f16", "bf16", "f32", "f64", "e4m3", "e5m2",
            "e4m3fnuz", "e5m2fnuz",
        ];
        NAMES[self as usize]
    }

    /// In bytes.
    pub fn size(self) -> usize {
        match self {
            Self::U8 | Self::I8 | Self::E4m3 | Self::E5m2 | Self::E4m3Fnuz | Self::E5m2Fnuz => 1,
            Self::U16 | Self::I16 | Self::F16 | Self::Bf16 => 2,
            Self::U32 | Self::I32 | Self::F32 => 4,
            Self::U64 | Self::I64 | Self::F64 => 8,
        }
    }

    /// `None` for an integer.
    pub fn float_format(self) -> Option<FloatFormat> {
        Some(match self {
            Self::F16 => FloatFormat::F16,
            Self::Bf16 => FloatFormat::BF16,
            Self::F32 => FloatFormat::F32,
            Self::F64 => FloatFormat::F64,
            Self::E4m3 => FloatFormat::FP8,
            Self::E5m2 => FloatFormat::BF8,
            Self::E4m3Fnuz => FloatFormat::FP8_FNUZ,
            Self::E5m2Fnuz => FloatFormat::BF8_FNUZ,
            _ => return None,
        })
    }

    /// The value of an element's bits, if this is an integer type.
    #[inline]
    pub fn integer(self, bits: u64) -> Option<i128> {
        match self {
            Self::U8 | Self::U16 | Self::U32 | Self::U64 => Some(bits.into()),
            Self::I8 => Some((bits as i8).into()),
            Self::I16 => Some((bits as i16).into()),
            Self::I32 => Some((bits as i32).into()),
            Self::I64 => Some((bits as i64).into()),
            _ => None,
        }
    }

    /// The value of an element's bits. It is exact for all but the 64-bit integers.
    #[inline]
    pub fn value(self, bits: u64) -> f64 {
        match self {
            Self::F16 => half::f16::from_bits(bits as u16).to_f64_const(),
            Self::Bf16 => f32::from_bits((bits as u32) << 16).into(),
            Self::F32 => f32::from_bits(bits as u32).into(),
            Self::F64 => f64::from_bits(bits),
            Self::U64 => bits as f64,
            _ => match self.integer(bits) {
                Some(integer) => integer as i64 as f64,
                None => self.float_format().map_or(f64::NAN, |format| format.to_f64(bits)),
            },
        }
    }

    /// The bits of the nearest value, if this is a floating-point type.
    #[inline]
    pub fn float_bits(self, value: f64) -> Option<u64> {
        match self {
            Self::F16 => Some(nearest_f16(value).to_bits().into()),
            Self::Bf16 => Some(nearest_bf16(value).to_bits().into()),
            Self::F32 => Some((value as f32).to_bits().into()),
            Self::F64 => Some(value.to_bits()),
            _ => self.float_format().map(|format| format.nearest(value)),
        }
    }

    /// The bits of a number in this type. An integer may be given signed or unsigned.
    pub fn encode(self, number: Number) -> Result<u64, String> {
        let value = match number {
            Number::Integer(value) => Some(value as f64),
            Number::Float(value) => Some(value),
            Number::Bits(_) => None,
        };
        let misfit = || format!("{number} does not fit in {}", self.name());
        if let Some((value, bits)) = value.and_then(|value| Some((value, self.float_bits(value)?))) {
            // Some 8-bit floats have only NaN for what is too large.
            let nearest = self.value(bits);
            let overflows = !value.is_nan() && !nearest.is_finite() && nearest != value;
            return if overflows { Err(misfit()) } else { Ok(bits) };
        }
        let width = 8 * self.size();
        let fitting = number.whole().filter(|value| (-(1 << (width - 1))..1 << width).contains(value));
        fitting.map(|value| value as u64 & u64::MAX >> (64 - width)).ok_or_else(misfit)
    }
}

#[cfg(test)]
mod tests {
    use super::ElementType::*;
    use super::*;

    /// The codes are those of the OCP 8-bit floating point specification, and of ml_dtypes for FNUZ.
    #[test]
    fn eight_bit_floats_have_their_own_ranges() {
        let cases = [(E4m3, 0x38, 448.0, 0x7e), (E5m2, 0x3c, 57344.0, 0x7b)];
        let fnuz = [(E4m3Fnuz, 0x40, 240.0, 0x7f), (E5m2Fnuz, 0x40, 57344.0, 0x7f)];
        for (element, one, largest, code) in cases.into_iter().chain(fnuz) {
            let encode = |value| element.encode(Number::Float(value));
            assert_eq!([1.0, largest, -largest].map(encode), [Ok(one), Ok(code), Ok(code | 0x80)]);
            assert!(encode(largest * 1.25).is_err() && element.value(encode(f64::NAN).unwrap()).is_nan());
            assert_eq!(encode(f64::INFINITY).is_ok(), element == E5m2);
        }
    }

    #[test]
    fn a_number_just_past_a_tie_is_rounded_up() {
        assert_eq!(F16.encode(Number::Float(1.000_488_282_2)), Ok(0x3c01));
        assert_eq!(Bf16.encode(Number::Float(1.003_906_251)), Ok(0x3f81));
    }

    #[test]
    fn a_sign_outlasts_being_written_and_read_again() {
        for (text, bits) in [("-nan", 0xffc0_0000), ("-0", 0x8000_0000)] {
            let written = Value::from(Number::try_from(Value::from(text)).unwrap());
            assert_eq!(F32.encode(written.try_into().unwrap()), Ok(bits), "{text}");
        }
    }

    #[test]
    fn a_double_is_read_to_its_last_bit() {
        for value in (1..2000).map(|n| 1.0 / f64::from(n)) {
            let number = serde_json::from_str(&format!("{value:?}")).unwrap();
            assert_eq!(F64.encode(number), Ok(value.to_bits()), "{value:?}");
        }
    }

    #[test]
    fn each_type_is_read_by_numpys_name() {
        let names = "uint8 int8 uint16 int16 uint32 int32 uint64 int64 float16 bfloat16 float32 float64 float8_e4m3fn \
                     float8_e5m2 float8_e4m3fnuz float8_e5m2fnuz";
        let read: Vec<ElementType> = names.split(' ').map(|it| serde_json::from_value(it.into()).unwrap()).collect();
        assert_eq!(read, ElementType::ALL);
    }

    #[test]
    fn each_type_is_read_by_its_name() {
        for element in ElementType::ALL {
            assert_eq!(serde_json::from_value::<ElementType>(element.name().into()).unwrap(), element);
        }
    }
}
