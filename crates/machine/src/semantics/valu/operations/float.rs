//! Floating-point arithmetic.

use wavestep_code::isa::Capture;

use crate::semantics::float::{Bf16, Env, F16, F32, F64, Float, Nans};
use crate::semantics::valu::operation::{Lane, operations};
use crate::state::mode::{Exceptions, Rounding};

/// The unfused multiply-add, which knows no denormals.
#[inline(always)]
fn mad<T: Float>(e: &Env, a: T, b: T, c: T) -> T {
    e.with_denormals(
        false,
        #[inline(always)]
        || e.add(e.mul(a, b), c),
    )
}

/// DX9's rule: zero times anything, even infinity or NaN, is zero.
fn has_zero(e: &Env, a: F32, b: F32) -> bool {
    e.input(a).is_zero() || e.input(b).is_zero()
}

/// The sources of `v_fma_mix`, each of which is a `T` if its `op_sel_hi` bit is set, and otherwise an f32.
#[inline(always)]
fn mixed<T: Float>(e: &Lane, [a, b, c]: [F32; 3]) -> [F32; 3] {
    [widen::<T>(e, 0, a), widen::<T>(e, 1, b), widen::<T>(e, 2, c)]
}

#[inline(always)]
fn widen<T: Float>(e: &Lane, index: u32, source: F32) -> F32 {
    let is_narrow = e.controls.op_sel_hi >> index & 1 == 1;
    let widened = e.convert(T::from_bits(if is_narrow { source.bits() } else { 0 }));
    if is_narrow { widened } else { source }
}

#[inline(always)]
fn median<T: Float>(e: &Env, [a, b, c]: [T; 3], nans: Nans) -> T {
    // The manuals drop the first source that equals the largest. From gfx10 to gfx12, the two zeros are not equal.
    let tells_zeros_apart = e.mode().median_tells_zeros_apart;
    let largest = e.input(e.larger(e.larger(a, b, nans), c, nans));
    let is_largest = |x: T| (x == largest) | !tells_zeros_apart & (x.to_host() == largest.to_host());
    let (drops_a, drops_b) = (is_largest(e.input(a)), is_largest(e.input(b)));
    if (a.is_nan() | b.is_nan() | c.is_nan()) && !e.is_quick() {
        return e.smaller(e.smaller(a, b, nans), c, nans);
    }
    e.larger(a.unless(drops_a, b), b.unless(drops_a | drops_b, c), nans)
}

/// The exponent that puts a number's significand in [0.5, 1), or 0 if there is none.
#[inline(always)]
fn binary_exponent<T: Float>(e: &Env, a: T) -> i32 {
    e.raise_if(a.is_signalling(), Exceptions::INVALID);
    let a = e.input(a);
    // As an f64, and raised if it is small, even a denormal has an exponent field that tells.
    let (factor, power) = if a.exponent() == 0 { (u64::MAX as f64, 64) } else { (1.0, 0) };
    let exponent = F64::from_host(a.to_f64() * factor).exponent() - power + 1 - F64::FORMAT.bias;
    if a.is_zero() | !a.is_finite() { 0 } else { exponent }
}

operations! {
    "Adds two numbers."
    [F32 hot "add_f32", F16 hot "add_f16", F64 wide "add_f64", Bf16 quick "add_bf16"]
    (e, a: T, b: T) -> T { e.add(a, b) }

    "Subtracts the second source from the first."
    [F32 hot "sub_f32", F16 quick "sub_f16"]
    (e, a: T, b: T) -> T { e.sub(a, b) }

    "Subtracts the first source from the second."
    [F32 hot "subrev_f32", F16 plain "subrev_f16"]
    (e, a: T, b: T) -> T { e.sub(b, a) }

    "Multiplies two numbers."
    [F32 hot "mul_f32", F16 hot "mul_f16", F64 wide "mul_f64", Bf16 quick "mul_bf16"]
    (e, a: T, b: T) -> T { e.mul(a, b) }

    "Multiplies two numbers and adds a third, rounding once."
    [F32 fused "fma_f32 fmac_f32 fmaak_f32 fmamk_f32", F16 hot "fma_f16 fmac_f16 fmaak_f16 fmamk_f16 fma_legacy_f16",
     F64 wide "fma_f64 fmac_f64 fmaak_f64 fmamk_f64", Bf16 quick "fma_bf16"]
    (e, a: T, b: T, c: T) -> T { e.fma(a, b, c) }

    "Multiplies two numbers and adds a third, rounding twice and flushing denormals."
    [F32 quick "mad_f32 mac_f32 madak_f32 madmk_f32", F16 quick "mad_f16 mac_f16 madak_f16 madmk_f16 mad_legacy_f16"]
    (e, a: T, b: T, c: T) -> T { mad(e, a, b, c) }

    "Multiplies two numbers, where zero times anything is zero."
    [F32 plain "mul_legacy_f32 mul_dx9_zero_f32"]
    (e, a: T, b: T) -> T { if has_zero(e, a, b) { F32(0) } else { e.mul(a, b) } }

    "Multiplies two numbers and adds a third, rounding once, where zero times anything is zero."
    [F32 plain "fma_legacy_f32 fmac_legacy_f32 fma_dx9_zero_f32 fmac_dx9_zero_f32"]
    (e, a: T, b: T, c: T) -> T {
        let fma = || if has_zero(e, a, b) { e.add(F32(0), c) } else { e.fma(a, b, c) };
        if e.mode().is_captured() { e.with_denormals(false, fma) } else { fma() }
    }

    "Multiplies two numbers and adds a third, rounding twice, where zero times anything is zero."
    [F32 plain "mad_legacy_f32 mac_legacy_f32"]
    (e, a: T, b: T, c: T) -> T {
        if has_zero(e, a.flushed(), b.flushed()) { mad(e, F32(0), F32(0), c) } else { mad(e, a, b, c) }
    }

    "A fused multiply-add in f32, whose sources are each 16 or 32 bits wide as op_sel_hi says."
    [F16 quick "fma_mix_f32", Bf16 quick "fma_mix_f32_bf16"]
    (e, a: F32, b: F32, c: F32) -> F32 {
        let [a, b, c] = mixed::<T>(e, [a, b, c]);
        e.fma(a, b, c)
    }

    "A fused multiply-add in f32 on 16- or 32-bit sources, narrowed into one half of the destination."
    [F16 quick "fma_mixlo_f16 fma_mixhi_f16", Bf16 quick "fma_mixlo_bf16 fma_mixhi_bf16"]
    (e, a: F32, b: F32, c: F32) -> T {
        let [a, b, c] = mixed::<T>(e, [a, b, c]);
        e.convert(e.fma(a, b, c))
    }

    "An unfused multiply-add in f32, whose sources are each 16 or 32 bits wide as op_sel_hi says."
    [F16 plain "mad_mix_f32"]
    (e, a: F32, b: F32, c: F32) -> F32 {
        let [a, b, c] = mixed::<T>(e, [a, b, c]);
        mad(e, a, b, c)
    }

    "An unfused multiply-add in f32 on 16- or 32-bit sources, narrowed into one half of the destination."
    [F16 plain "mad_mixlo_f16 mad_mixhi_f16"]
    (e, a: F32, b: F32, c: F32) -> T {
        let [a, b, c] = mixed::<T>(e, [a, b, c]);
        e.convert(mad(e, a, b, c))
    }

    "Takes the smaller of two numbers, passing over a NaN unless it signals in IEEE mode."
    [F32 hot "min_f32", F16 quick "min_f16", F64 wide "min_f64"]
    (e, a: T, b: T) -> T { e.min(a, b) }

    "Takes the larger of two numbers, passing over a NaN unless it signals in IEEE mode."
    [F32 hot "max_f32", F16 quick "max_f16", F64 wide "max_f64"]
    (e, a: T, b: T) -> T { e.max(a, b) }

    "Takes the smaller of two numbers, passing over a NaN."
    [F32 hot "min_num_f32", F16 quick "min_num_f16", F64 wide "min_num_f64", Bf16 plain "min_num_bf16"]
    (e, a: T, b: T) -> T { e.min_num(a, b) }

    "Takes the larger of two numbers, passing over a NaN."
    [F32 hot "max_num_f32", F16 quick "max_num_f16", F64 wide "max_num_f64", Bf16 quick "max_num_bf16"]
    (e, a: T, b: T) -> T { e.max_num(a, b) }

    "Takes the smaller of two numbers, or a NaN if either is one."
    [F32 quick "minimum_f32", F16 plain "minimum_f16", F64 plain "minimum_f64"]
    (e, a: T, b: T) -> T { e.minimum(a, b) }

    "Takes the larger of two numbers, or a NaN if either is one."
    [F32 quick "maximum_f32", F16 plain "maximum_f16", F64 plain "maximum_f64"]
    (e, a: T, b: T) -> T { e.maximum(a, b) }

    "Takes the first source if it is less than the second, and otherwise the second."
    [F32 plain "min_legacy_f32"]
    (e, a: T, b: T) -> T { if e.compare(a, b).is_some_and(|order| order.is_lt()) { a } else { b } }

    "Takes the first source if it is at least the second, and otherwise the second."
    [F32 plain "max_legacy_f32"]
    (e, a: T, b: T) -> T { if e.compare(a, b).is_some_and(|order| order.is_ge()) { a } else { b } }

    "Takes the smallest of three numbers, passing over a NaN unless it signals in IEEE mode."
    [F32 quick "min3_f32", F16 plain "min3_f16"]
    (e, a: T, b: T, c: T) -> T { e.min(e.min(a, b), c) }

    "Takes the largest of three numbers, passing over a NaN unless it signals in IEEE mode."
    [F32 hot "max3_f32", F16 quick "max3_f16"]
    (e, a: T, b: T, c: T) -> T { e.max(e.max(a, b), c) }

    "Takes the smallest of three numbers, passing over a NaN."
    [F32 quick "min3_num_f32", F16 plain "min3_num_f16"]
    (e, a: T, b: T, c: T) -> T { e.min_num(e.min_num(a, b), c) }

    "Takes the largest of three numbers, passing over a NaN."
    [F32 hot "max3_num_f32", F16 quick "max3_num_f16"]
    (e, a: T, b: T, c: T) -> T { e.max_num(e.max_num(a, b), c) }

    "Takes the smallest of three numbers, or a NaN if any is one."
    [F32 quick "minimum3_f32", F16 plain "minimum3_f16"]
    (e, a: T, b: T, c: T) -> T { e.minimum(e.minimum(a, b), c) }

    "Takes the largest of three numbers, or a NaN if any is one."
    [F32 quick "maximum3_f32", F16 plain "maximum3_f16"]
    (e, a: T, b: T, c: T) -> T { e.maximum(e.maximum(a, b), c) }

    "Takes the smaller of two numbers and then the larger of that and the third, with the NaN rules of IEEE mode."
    [F32 quick "minmax_f32", F16 plain "minmax_f16"]
    (e, a: T, b: T, c: T) -> T { e.max(e.min(a, b), c) }

    "Takes the larger of two numbers and then the smaller of that and the third, with the NaN rules of IEEE mode."
    [F32 quick "maxmin_f32", F16 plain "maxmin_f16"]
    (e, a: T, b: T, c: T) -> T { e.min(e.max(a, b), c) }

    "Takes the smaller of two numbers and then the larger of that and the third, passing over NaNs."
    [F32 quick "minmax_num_f32", F16 plain "minmax_num_f16"]
    (e, a: T, b: T, c: T) -> T { e.max_num(e.min_num(a, b), c) }

    "Takes the larger of two numbers and then the smaller of that and the third, passing over NaNs."
    [F32 quick "maxmin_num_f32", F16 plain "maxmin_num_f16"]
    (e, a: T, b: T, c: T) -> T { e.min_num(e.max_num(a, b), c) }

    "Takes the smaller of two numbers and then the larger of that and the third, or a NaN if any is one."
    [F32 plain "minimummaximum_f32", F16 plain "minimummaximum_f16"]
    (e, a: T, b: T, c: T) -> T { e.maximum(e.minimum(a, b), c) }

    "Takes the larger of two numbers and then the smaller of that and the third, or a NaN if any is one."
    [F32 plain "maximumminimum_f32", F16 plain "maximumminimum_f16"]
    (e, a: T, b: T, c: T) -> T { e.minimum(e.maximum(a, b), c) }

    "Takes the median of three numbers or, if any is a NaN, what `v_min3` gives."
    [F32 quick "med3_f32", F16 plain "med3_f16"]
    (e, a: T, b: T, c: T) -> T { median(e, [a, b, c], Nans::ByMode) }

    "Takes the median of three numbers or, if any is a NaN, the smallest of the others."
    [F32 quick "med3_num_f32", F16 plain "med3_num_f16"]
    (e, a: T, b: T, c: T) -> T { median(e, [a, b, c], Nans::Skip) }

    "Rounds down to a whole number."
    [F32 quick "floor_f32", F16 plain "floor_f16", F64 quick "floor_f64"]
    (e, a: T) -> T { e.round_to_integer(a, Rounding::Down) }

    "Rounds up to a whole number."
    [F32 quick "ceil_f32", F16 plain "ceil_f16", F64 quick "ceil_f64"]
    (e, a: T) -> T { e.round_to_integer(a, Rounding::Up) }

    "Rounds toward zero to a whole number."
    [F32 quick "trunc_f32", F16 plain "trunc_f16", F64 quick "trunc_f64"]
    (e, a: T) -> T { e.round_to_integer(a, Rounding::TowardZero) }

    "Rounds to the nearest whole number, and to the even one from a tie."
    [F32 quick "rndne_f32", F16 plain "rndne_f16", F64 quick "rndne_f64"]
    (e, a: T) -> T { e.round_to_integer(a, Rounding::NearestEven) }

    "Takes what a number has above its floor, which is always less than 1."
    [F32 quick "fract_f32", F16 plain "fract_f16", F64 quick "fract_f64"]
    (e, a: T) -> T {
        let fraction = e.sub(a, e.round_to_integer(a, Rounding::Down));
        // Rounding down makes the difference of equal numbers -0, which gfx12 does not give.
        let fraction = if fraction.is_zero() & e.mode().follows(Capture::Gfx1201) { fraction.abs() } else { fraction };
        T::from_bits(fraction.bits() - u64::from(fraction.bits() == T::FORMAT.one()))
    }

    "Multiplies a number by two to the power of the second source."
    [F32 hot "ldexp_f32", F64 wide "ldexp_f64"]
    (e, a: T, power: i32) -> T { e.ldexp(a, power) }

    "Multiplies a number by two to the power of the 16-bit second source."
    [F16 plain "ldexp_f16"]
    (e, a: T, power: i16) -> T { e.ldexp(a, power.into()) }

    "Takes a number's significand, from 0.5 up to 1, with its sign."
    [F32 quick "frexp_mant_f32", F16 plain "frexp_mant_f16", F64 quick "frexp_mant_f64"]
    (e, a: T) -> T { e.ldexp(a, -binary_exponent(e, a)) }

    "Takes the exponent that goes with `v_frexp_mant`."
    [F32 quick "frexp_exp_i32_f32", F64 quick "frexp_exp_i32_f64"]
    (e, a: T) -> i32 { binary_exponent(e, a) }

    "Takes the exponent that goes with `v_frexp_mant_f16`."
    [F16 plain "frexp_exp_i16_f16"]
    (e, a: T) -> i16 { binary_exponent(e, a) as i16 }

    "Packs two f16 numbers into one register."
    [F16 quick "pack_b32_f16"]
    (e, a: T, b: T) -> [T; 2] {
        let half = |x: T| if e.mode().is_captured() { e.pass(e.input(x)) } else { e.input(x) };
        [half(a), half(b)]
    }
}
