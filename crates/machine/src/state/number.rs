//! The numbers of a launch file, and the types of buffer elements that they become.

use serde::{Deserialize, Serialize};
use serde_json::Value;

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

/// The type of a buffer's elements or of a scalar argument.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs)]
pub enum ElementType {
    U8,
    I8,
    U16,
    I16,
    #[default]
    U32,
    I32,
    U64,
    I64,
    F16,
    Bf16,
    F32,
    F64,
}

impl ElementType {
    /// As in a launch file.
    pub fn name(self) -> &'static str {
        ["u8", "i8", "u16", "i16", "u32", "i32", "u64", "i64", "f16", "bf16", "f32", "f64"][self as usize]
    }

    /// In bytes.
    pub fn size(self) -> usize {
        match self {
            Self::U8 | Self::I8 => 1,
            Self::U16 | Self::I16 | Self::F16 | Self::Bf16 => 2,
            Self::U32 | Self::I32 | Self::F32 => 4,
            Self::U64 | Self::I64 | Self::F64 => 8,
        }
    }

    /// The bits of the nearest value, if this is a floating-point type.
    pub fn float_bits(self, value: f64) -> Option<u64> {
        match self {
            Self::F16 => Some(half::f16::from_f64_const(value).to_bits().into()),
            Self::Bf16 => Some(half::bf16::from_f64_const(value).to_bits().into()),
            Self::F32 => Some((value as f32).to_bits().into()),
            Self::F64 => Some(value.to_bits()),
            _ => None,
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
            let overflows = value.is_finite() && self.float_bits(f64::INFINITY.copysign(value)) == Some(bits);
            return if overflows { Err(misfit()) } else { Ok(bits) };
        }
        let width = 8 * self.size();
        let fitting = number.whole().filter(|value| (-(1 << (width - 1))..1 << width).contains(value));
        fitting.map(|value| value as u64 & u64::MAX >> (64 - width)).ok_or_else(misfit)
    }
}
