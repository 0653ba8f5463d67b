//! Numbers as operands: which become inline constants and which literals, and how each is printed.

use half::{bf16, f16};

use super::digits::{push_decimal, push_hex};
use crate::isa::info::{self, Flags};
use crate::isa::{Class, FIRST_INLINE_FLOAT, Form, Kind, OperandSpec, Type, Value, inline_bits, inline_integer};
use crate::narrowing::{nearest_bf16, nearest_f16};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    Integer(i64),
    Float(f64),
}

/// `lit()` and `lit64()` ask for a literal even where something shorter would do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Width {
    Shortest,
    Literal32,
    Literal64,
}

const INLINE_FLOAT_NAMES: [&str; 9] = ["0.5", "-0.5", "1.0", "-1.0", "2.0", "-2.0", "4.0", "-4.0", "0.15915494"];
const INVERSE_TWO_PI: u8 = 248;

/// An operand that a constant goes into.
#[derive(Clone, Copy)]
pub struct Slot<'a> {
    pub form: &'a Form,
    pub spec: &'a OperandSpec,
}

fn fits(integer: i64, bits: u32) -> bool {
    (-1 << (bits - 1)..1 << bits).contains(&integer)
}

impl Slot<'_> {
    /// The bits of one element.
    fn size(self) -> u32 {
        match self.spec.ty {
            Type::B16 | Type::F16 | Type::Bf16 => 16,
            Type::B64 | Type::F64 => 64,
            Type::Mask if self.spec.dwords == 2 => 64,
            _ => 32,
        }
    }

    pub fn takes_literal64(self) -> bool {
        self.form.shape.isa.has_literal64() && self.size() == 64 && !self.form.shape.is_e64()
    }

    /// The constant of `v_fmaak_f64` has 64 bits, and a source shares it.
    fn has_only_literal64(self) -> bool {
        self.size() == 64 && self.form.shape.operands.iter().any(|spec| matches!(spec.kind, Kind::Constant { .. }))
    }

    fn inline_float(self, code: u8) -> u64 {
        let bits =
            inline_bits(code, if self.size() == 32 && self.spec.ty == Type::Mask { Type::B32 } else { self.spec.ty });
        let fills_both_halves = self.spec.ty == Type::PackedF16
            && self.form.info.is(Flags::ACCUMULATES)
            && self.form.info.class == info::Class::Valu
            && self.form.shape.isa.features().pk_fmac_repeats_constant;
        if fills_both_halves { bits * 0x1_0001 } else { bits }
    }

    fn inline(self, bits: u64) -> Option<Value> {
        let signed = match self.spec.ty {
            Type::F16 | Type::Bf16 => i64::from(bits as i16),
            _ if self.size() == 64 => bits as i64,
            _ => i64::from(bits as i32),
        };
        let code = match signed {
            0..=64 => 128 + signed as u8,
            -16..0 => (192 - signed) as u8,
            _ => (FIRST_INLINE_FLOAT..=INVERSE_TWO_PI).find(|&code| self.inline_float(code) == bits)?,
        };
        (self.spec.class().contains(Class::INLINE) && self.form.shape.isa.has_inline(code))
            .then_some(Value::Inline(code))
    }

    fn integer_bits(self, integer: i64, width: Width) -> Result<u64, &'static str> {
        let is_inline =
            width == Width::Shortest && (-16..=64).contains(&integer) && self.spec.class().contains(Class::INLINE);
        match self.spec.ty {
            // A short number for a double is its high half.
            Type::F64 if fits(integer, 32) && !is_inline && width != Width::Literal64 => Ok((integer as u64) << 32),
            _ if self.size() == 64 => Ok(integer as u64),
            _ if self.size() == 16 && width == Width::Shortest && !fits(integer, 16) => {
                Err("this number does not fit in 16 bits")
            }
            Type::F16 | Type::Bf16 if width == Width::Shortest && matches!(self.spec.kind, Kind::Source(_)) => {
                Ok((integer as u16).into())
            }
            _ if fits(integer, 32) => Ok((integer as u32).into()),
            _ => Err("this number does not fit in 32 bits"),
        }
    }

    fn float_bits(self, float: f64) -> Result<u64, &'static str> {
        let (bits, rounded, smallest_normal): (u32, f64, f64) = match self.spec.ty {
            _ if self.size() == 64 => return Ok(float.to_bits()),
            Type::F16 | Type::PackedF16 => {
                (nearest_f16(float).to_bits().into(), nearest_f16(float).to_f64(), f16::MIN_POSITIVE.to_f64())
            }
            // The inline constant is 1/(2π) cut short, not rounded.
            Type::Bf16 | Type::PackedBf16 if float == 0.159_154_94 => {
                return Ok(inline_bits(INVERSE_TWO_PI, Type::Bf16));
            }
            Type::Bf16 | Type::PackedBf16 => {
                (nearest_bf16(float).to_bits().into(), nearest_bf16(float).to_f64(), bf16::MIN_POSITIVE.to_f64())
            }
            _ => ((float as f32).to_bits(), (float as f32).into(), f32::MIN_POSITIVE.into()),
        };
        let is_lost = rounded != float && (rounded.is_infinite() || rounded.abs() < smallest_normal);
        if is_lost { Err("this number is out of range for the operand's type") } else { Ok(bits.into()) }
    }

    /// `abs` and `neg` are applied to the number's sign bit, for forms that have no bits for them.
    pub fn encode(self, number: Number, width: Width, abs: bool, neg: bool) -> Result<Value, &'static str> {
        let bits = match number {
            Number::Integer(_) if (abs || neg) && self.size() == 64 => {
                return Err("this form has no modifiers for an integer");
            }
            Number::Integer(integer) => self.integer_bits(integer, width)?,
            Number::Float(float) => self.float_bits(float)?,
        };
        let sign =
            if matches!(self.spec.ty, Type::PackedF16 | Type::PackedBf16) { 0x8000 } else { 1 << (self.size() - 1) };
        let bits = (bits & !(sign * u64::from(abs))) ^ (sign * u64::from(neg));
        if let Some(inline) = self.inline(bits).filter(|_| width == Width::Shortest) {
            return Ok(inline);
        }
        let may_be_long = width == Width::Shortest && self.takes_literal64();
        match (self.spec.ty, number) {
            _ if width == Width::Literal64 || self.has_only_literal64() => Ok(Value::Literal64(bits)),
            _ if self.size() < 64 => Ok(Value::Literal(bits as u32)),
            (Type::F64, _) if may_be_long && bits as u32 != 0 => Ok(Value::Literal64(bits)),
            (Type::F64, Number::Integer(_)) if bits as u32 != 0 => {
                Err("this operand takes only the high 32 bits of a double")
            }
            (Type::F64, _) => Ok(Value::Literal((bits >> 32) as u32)),
            (_, Number::Float(_)) => Err("a 64-bit integer operand takes a float only if it is an inline constant"),
            _ if may_be_long && bits > i32::MAX as u64 => Ok(Value::Literal64(bits)),
            _ if fits(bits as i64, 32) => Ok(Value::Literal(bits as u32)),
            _ => Err("this operand takes a literal of at most 32 bits"),
        }
    }

    pub fn print(self, value: Value, out: &mut String) {
        let bits = match value {
            Value::Inline(code) => return self.print_inline(code, out),
            Value::Literal(bits) => bits.into(),
            Value::Literal64(bits) => bits,
            _ => return,
        };
        if self.spec.kind == (Kind::Constant { short: true }) {
            let with_inlines = OperandSpec { kind: Kind::Source(Class::INLINE), ..*self.spec };
            if let Some(Value::Inline(code)) = (Slot { spec: &with_inlines, ..self }).inline(bits) {
                return self.print_inline(code, out);
            }
        }
        let reads_back = |number: i64| self.encode(Number::Integer(number), Width::Shortest, false, false) == Ok(value);
        let is_long = matches!(value, Value::Literal64(_));
        match bits {
            _ if !is_long
                && (-16..=64).contains(&(bits as i32))
                && matches!(self.spec.kind, Kind::Source(_))
                && reads_back((bits as i32).into()) =>
            {
                push_decimal(out, (bits as i32).into())
            }
            _ if is_long
                && self.spec.ty == Type::F64
                && bits != 0
                && bits as u32 == 0
                && reads_back((bits >> 32) as i64) =>
            {
                push_hex(out, bits >> 32)
            }
            _ if !(is_long && bits >> 32 == 0) && reads_back(bits as i64) => push_hex(out, bits),
            _ if self.size() == 16 && reads_back((bits as i32).into()) => push_decimal(out, (bits as i32).into()),
            _ => {
                out.push_str(if is_long { "lit64(" } else { "lit(" });
                push_hex(out, bits);
                out.push(')');
            }
        }
    }

    fn print_inline(self, code: u8, out: &mut String) {
        match inline_integer(code) {
            Some(integer) => push_decimal(out, integer),
            // As text, the float would be a literal for the low half alone.
            None if self.spec.ty == Type::PackedF16 && self.inline_float(code) > 0xffff => {
                push_hex(out, self.inline_float(code))
            }
            None if code == INVERSE_TWO_PI && self.size() == 64 => out.push_str("0.15915494309189532"),
            None => out.push_str(INLINE_FLOAT_NAMES[usize::from(code - FIRST_INLINE_FLOAT)]),
        }
    }
}
