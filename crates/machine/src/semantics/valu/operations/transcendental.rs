//! Reciprocals, roots, exponentials and trigonometry. The hardware is within about one unit in the last place; these
//! round an f64 result.

use std::f64::consts::TAU;
use std::hint::select_unpredictable as select;

use wavestep_code::isa::Capture;

use crate::semantics::float::{Bf16, Env, F16, F32, F64, Finite, Float, Number};
use crate::semantics::valu::operation::operations;
use crate::state::mode::{Exceptions, Rounding};

/// The first 1201 bits of the fraction of 2/π.
const TWO_OVER_PI: [u64; 19] = [
    0xa2f9_836e_4e44_1529,
    0xfc27_57d1_f534_ddc0,
    0xdb62_9599_3c43_9041,
    0xfe51_63ab_debb_c561,
    0xb724_6e3a_424d_d2e0,
    0x0649_2eea_09d1_921c,
    0xfe1d_eb1c_b129_a73e,
    0xe882_35f5_2ebb_4484,
    0xe99c_7026_b45f_7e41,
    0x3991_d639_8353_39f4,
    0x9c84_5f8b_bdf9_283b,
    0x1ff8_97ff_de05_980f,
    0xef2f_118b_5a0a_6d1f,
    0x6d36_7ecf_27cb_09b7,
    0x4f46_3f66_9e5f_ea2d,
    0x7527_bac7_ebe5_f17b,
    0x3d07_39f7_8a52_92ea,
    0x6bfb_5fb1_1f8d_5d08,
    0x5603_3046_fc7b_0000,
];

/// The f32 forms flush denormals whatever MODE says.
#[inline(always)]
fn approximate<T: Float>(e: &Env, a: T, function: impl FnOnce(&Env, f64) -> f64) -> T {
    let mode = if T::FORMAT.width() == 32 { e.mode().with_denormals(false) } else { e.mode() };
    e.under(
        mode,
        #[inline(always)]
        || e.evaluate(a, function),
    )
}

#[inline(always)]
fn reciprocal<T: Float>(e: &Env, a: T) -> T {
    approximate(e, a, |_, x| 1.0 / x)
}

#[inline(always)]
fn reciprocal_root<T: Float>(e: &Env, a: T) -> T {
    approximate(e, a, |_, x| 1.0 / x.sqrt())
}

/// gfx7's variants, which give this magnitude in place of an infinity.
fn instead_of_infinity<T: Float>(result: T, magnitude: u64) -> T {
    if result.is_infinite() { T::from_bits(magnitude).with_sign(result.is_negative()) } else { result }
}

/// The angle in turns, reduced to at most a half. Before gfx9, one of more than 256 turns counts as 0.
#[inline(always)]
fn reduced(e: &Env, turns: f64) -> f64 {
    let is_out_of_range = !e.mode().full_trig_range & turns.is_finite() & (turns.abs() > 256.0);
    select(is_out_of_range, 0.0, select(turns.abs() < 0.5, turns, turns - turns.round_ties_even()))
}

/// Folded to a quarter turn first, so that the zeros are exact.
#[inline(always)]
fn sine(e: &Env, turns: f64) -> f64 {
    let turns = reduced(e, turns);
    e.sin(TAU * select(turns.abs() > 0.25, 0.5f64.copysign(turns) - turns, turns))
}

#[inline(always)]
fn cosine(e: &Env, turns: f64) -> f64 {
    e.sin(TAU * (0.25 - reduced(e, turns).abs()))
}

fn two_over_pi_segment(e: &Env, a: F64, segment: u32) -> Number {
    let skipped = (segment % 32 * 53) as usize + (a.exponent() - 1077).max(0) as usize;
    // gfx12's table ends after 1184 bits, in the middle of the last word.
    let is_cut = |index: usize| e.mode().follows(Capture::Gfx1201) && index == TWO_OVER_PI.len() - 1;
    let word = |index: usize| {
        u128::from(TWO_OVER_PI.get(index).map_or(0, |&word| if is_cut(index) { word >> 32 << 32 } else { word }))
    };
    let significand = (word(skipped / 64) << 64 | word(skipped / 64 + 1)) << (skipped % 64) >> (128 - 53);
    let exponent = -53 - skipped as i32 + if a.exponent() >= 1968 { 128 } else { 0 };
    Number::Finite(Finite { negative: false, significand, exponent })
}

operations! {
    "Takes the reciprocal."
    [F32 hot "rcp_f32", F64 wide "rcp_f64", F16 quick "rcp_f16", Bf16 plain "rcp_bf16"]
    (e, a: T) -> T { reciprocal(e, a) }

    "Takes the reciprocal for an integer division, and raises no exception but that of dividing an integer by zero."
    [F32 quick "rcp_iflag_f32"]
    (e, a: T) -> T {
        e.raise_if(a.flushed().is_zero(), Exceptions::INTEGER_DIVIDE_BY_ZERO);
        e.silently(|| reciprocal(e, a))
    }

    "Takes the square root."
    [F32 quick "sqrt_f32", F64 quick "sqrt_f64", F16 quick "sqrt_f16", Bf16 plain "sqrt_bf16"]
    (e, a: T) -> T { approximate(e, a, |_, x| x.sqrt()) }

    "Takes the reciprocal of the square root."
    [F32 quick "rsq_f32", F64 wide "rsq_f64", F16 quick "rsq_f16", Bf16 plain "rsq_bf16"]
    (e, a: T) -> T { reciprocal_root(e, a) }

    "Raises two to this power."
    [F32 quick "exp_f32 exp_legacy_f32", F16 quick "exp_f16", Bf16 plain "exp_bf16"]
    (e, a: T) -> T { approximate(e, a, Env::exp2) }

    "Takes the logarithm to base two."
    [F32 quick "log_f32 log_legacy_f32", F16 quick "log_f16", Bf16 plain "log_bf16"]
    (e, a: T) -> T { approximate(e, a, Env::log2) }

    "Takes the sine of an angle in whole turns."
    [F32 quick "sin_f32", F16 quick "sin_f16", Bf16 plain "sin_bf16"]
    (e, a: T) -> T { e.evaluate(a, sine) }

    "Takes the cosine of an angle in whole turns."
    [F32 quick "cos_f32", F16 quick "cos_f16", Bf16 plain "cos_bf16"]
    (e, a: T) -> T { e.evaluate(a, cosine) }

    "Takes the hyperbolic tangent."
    [F32 quick "tanh_f32", F16 plain "tanh_f16", Bf16 plain "tanh_bf16"]
    (e, a: T) -> T { e.evaluate(a, Env::tanh) }

    "Takes the reciprocal, with the largest number in place of an infinity."
    [F32 plain "rcp_clamp_f32", F64 plain "rcp_clamp_f64"]
    (e, a: T) -> T { instead_of_infinity(reciprocal(e, a), T::FORMAT.largest()) }

    "Takes the reciprocal, with zero in place of an infinity."
    [F32 plain "rcp_legacy_f32"]
    (e, a: T) -> T { instead_of_infinity(reciprocal(e, a), 0) }

    "Takes the reciprocal of the square root, with the largest number in place of an infinity."
    [F32 plain "rsq_clamp_f32", F64 plain "rsq_clamp_f64"]
    (e, a: T) -> T { instead_of_infinity(reciprocal_root(e, a), T::FORMAT.largest()) }

    "Takes the reciprocal of the square root, with zero in place of an infinity."
    [F32 plain "rsq_legacy_f32"]
    (e, a: T) -> T { instead_of_infinity(reciprocal_root(e, a), 0) }

    "Takes the logarithm to base two, with the largest number in place of an infinity."
    [F32 plain "log_clamp_f32"]
    (e, a: T) -> T { instead_of_infinity(approximate(e, a, Env::log2), T::FORMAT.largest()) }

    "Looks up 53 bits of 2/π, scaled for the range reduction of the first source."
    [F64 plain "trig_preop_f64"]
    (e, a: T, segment: u32) -> T {
        F64(e.with_rounding(Rounding::TowardZero, || e.encode(T::FORMAT, two_over_pi_segment(e, a, segment))))
    }
}
