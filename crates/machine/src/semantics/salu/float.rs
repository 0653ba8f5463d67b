//! The scalar floating-point ALU of gfx11.5 and later.

use std::cmp::Ordering::{Equal, Greater, Less};

use super::definition::Definition;
use crate::semantics::float::{Env, F16, F32};
use crate::state::mode::Rounding;

/// Takes the sources and then the destination's old value. Gives the destination's new value or, for a compare, SCC.
pub type Function = fn(&Env, [u32; 4]) -> u32;

fn half(bits: u32) -> F16 {
    F16(bits & 0xffff)
}

/// The rows of `$both` once for f32 and once for f16, those of `$compare` likewise, and then the rest.
macro_rules! rows {
    (
        both { $($($name:literal)+, $sentence:literal, |$env:ident, $sources:pat_param| $body:expr;)* }
        compare { $($relation:literal, $text:literal, $holds:expr,)* }
        $($rest:tt)*
    ) => {
        &[
            $((concat!($($name, "_f32 "),+), $sentence, |$env, bits| { let $sources = bits.map(F32); $body.0 }),)*
            $((concat!($($name, "_f16 "),+), $sentence,
                |$env, bits| { let $sources = bits.map(half); $body.0 }),)*
            $((concat!("s_cmp_", $relation, "_f32"), concat!("Sets SCC to whether ", $text, "."), |env, [a, b, ..]| {
                $holds.contains(&env.compare(F32(a), F32(b))).into()
            }),)*
            $((concat!("s_cmp_", $relation, "_f16"), concat!("Sets SCC to whether ", $text, "."), |env, [a, b, ..]| {
                $holds.contains(&env.compare(half(a), half(b))).into()
            }),)*
            $($rest)*
        ]
    };
}

pub const ROWS: &[Definition<Function>] = rows! {
    both {
        "s_add", "Adds two floats.", |env, [a, b, ..]| env.add(a, b);
        "s_sub", "Subtracts the second float from the first.", |env, [a, b, ..]| env.sub(a, b);
        "s_mul", "Multiplies two floats.", |env, [a, b, ..]| env.mul(a, b);
        "s_fmac", "Adds the product of the sources to the destination, rounding once.",
            |env, [a, b, _, old]| env.fma(a, b, old);
        "s_min", "Gives the smaller float, or the one that is not NaN.", |env, [a, b, ..]| env.min(a, b);
        "s_max", "Gives the larger float, or the one that is not NaN.", |env, [a, b, ..]| env.max(a, b);
        "s_min_num", "Gives the smaller float, or the one that is not NaN.", |env, [a, b, ..]| env.min_num(a, b);
        "s_max_num", "Gives the larger float, or the one that is not NaN.", |env, [a, b, ..]| env.max_num(a, b);
        "s_minimum", "Gives the smaller float, or NaN if either is.", |env, [a, b, ..]| env.minimum(a, b);
        "s_maximum", "Gives the larger float, or NaN if either is.", |env, [a, b, ..]| env.maximum(a, b);
        "s_ceil", "Rounds up to a whole number.", |env, [a, ..]| env.round_to_integer(a, Rounding::Up);
        "s_floor", "Rounds down to a whole number.", |env, [a, ..]| env.round_to_integer(a, Rounding::Down);
        "s_trunc", "Rounds toward zero to a whole number.",
            |env, [a, ..]| env.round_to_integer(a, Rounding::TowardZero);
        "s_rndne", "Rounds to the nearest whole number, ties to even.",
            |env, [a, ..]| env.round_to_integer(a, Rounding::NearestEven);
    }
    compare {
        "lt", "a < b", [Some(Less)],
        "eq", "a = b", [Some(Equal)],
        "le", "a <= b", [Some(Less), Some(Equal)],
        "gt", "a > b", [Some(Greater)],
        "lg", "a < b or a > b", [Some(Less), Some(Greater)],
        "ge", "a >= b", [Some(Greater), Some(Equal)],
        "o", "neither source is NaN", [Some(Less), Some(Equal), Some(Greater)],
        "u", "either source is NaN", [None],
        "nge", "a < b or either is NaN", [None, Some(Less)],
        "nlg", "a = b or either is NaN", [None, Some(Equal)],
        "ngt", "a <= b or either is NaN", [None, Some(Less), Some(Equal)],
        "nle", "a > b or either is NaN", [None, Some(Greater)],
        "neq", "the sources differ or either is NaN", [None, Some(Less), Some(Greater)],
        "nlt", "a >= b or either is NaN", [None, Some(Greater), Some(Equal)],
    }
    ("s_fmaak_f32 s_fmamk_f32", "Multiplies the first two sources and adds the third, rounding once.",
        |env, [a, b, c, _]| env.fma(F32(a), F32(b), F32(c)).0),
    ("s_cvt_f32_i32", "Converts a signed integer to f32.", |env, [a, ..]| env.int_to_float::<F32>((a as i32).into()).0),
    ("s_cvt_f32_u32", "Converts an unsigned integer to f32.", |env, [a, ..]| env.int_to_float::<F32>(a.into()).0),
    ("s_cvt_i32_f32", "Converts an f32 to a signed integer, toward zero and saturating.",
        |env, [a, ..]| env.to_int(F32(a), i32::MIN.into(), i32::MAX.into()) as u32),
    ("s_cvt_u32_f32", "Converts an f32 to an unsigned integer, toward zero and saturating.",
        |env, [a, ..]| env.to_int(F32(a), 0, u32::MAX.into()) as u32),
    ("s_cvt_f16_f32", "Converts an f32 to f16.", |env, [a, ..]| env.convert::<F32, F16>(F32(a)).0),
    ("s_cvt_f32_f16", "Converts the f16 in the low half to f32.", |env, [a, ..]| env.convert::<F16, F32>(half(a)).0),
    ("s_cvt_hi_f32_f16", "Converts the f16 in the high half to f32.",
        |env, [a, ..]| env.convert::<F16, F32>(half(a >> 16)).0),
    ("s_cvt_pk_rtz_f16_f32", "Converts two f32 to f16, toward zero, and packs them with the first lowest.",
        |env, [a, b, ..]| {
        let narrow = |bits| env.convert_toward_zero::<F16>(F32(bits)).0;
        narrow(a) | narrow(b) << 16
    }),
};
