//! The helpers of a correctly rounded division: scale, refine a reciprocal, scale back, and mend special cases. The
//! manuals' pseudocode for the first two does not divide correctly; `docs/fidelity.md` says what we do instead.

use std::hint::select_unpredictable as select;

use crate::semantics::float::{Env, F16, F32, F64, Float};
use crate::semantics::valu::operation::operations;
use crate::state::mode::Exceptions;

/// The power of two by which operands are scaled.
#[inline(always)]
fn scale_step<T: Float>() -> i32 {
    if T::FORMAT.width() == 32 { 64 } else { 128 }
}

/// The powers of two for the denominator and the numerator that keep every step of the division clear of denormals.
#[inline(always)]
fn scale_powers<T: Float>(denominator: T, numerator: T) -> (i32, i32) {
    let (step, bias) = (scale_step::<T>(), T::FORMAT.bias);
    let (gap, limit) = (numerator.exponent() - denominator.exponent(), (bias + 1) / 4 * 3);
    let (quotient_is_huge, quotient_is_tiny) = (gap >= limit, gap <= -limit);
    // The last case that holds counts.
    let cases = [
        (numerator.exponent() <= T::FORMAT.fraction_bits as i32 + 1, step, step),
        (quotient_is_tiny, 0, step),
        (denominator.exponent() >= 2 * bias - 1, -step, select(quotient_is_tiny, 0, -step)),
        (denominator.exponent() == 0, step, step),
        (quotient_is_huge, step, 0),
    ];
    let mut powers = (0, 0);
    for (holds, below, above) in cases {
        powers = (select(holds, below, powers.0), select(holds, above, powers.1));
    }
    powers
}

#[inline(always)]
fn fix_up<T: Float>(e: &Env, quotient: T, denominator: T, numerator: T) -> T {
    let (format, negative) = (T::FORMAT, denominator.is_negative() != numerator.is_negative());
    let lowest_gap = -format.bias - format.fraction_bits as i32;
    let underflows = (format.width() > 16) & (numerator.exponent() - denominator.exponent() < lowest_gap);
    let is_zero = numerator.is_zero() | denominator.is_infinite();
    let has_special_source = !numerator.is_finite() | denominator.is_nan() | denominator.is_zero();
    let is_out_of_range = !is_zero & (underflows | !quotient.is_finite());
    let ordinary = quotient.unless(is_zero, T::from_bits(0)).with_sign(negative);
    e.usually(ordinary, has_special_source | is_out_of_range, || match (has_special_source, is_out_of_range) {
        (true, _) => special_quotient(e, denominator, numerator, negative),
        // An underflow or overflow is rounded as MODE says.
        (_, true) => e.ldexp(T::from_bits(format.one()).with_sign(negative), if underflows { -4096 } else { 4096 }),
        _ => ordinary,
    })
}

/// For a NaN, an infinite numerator or a denominator of zero.
fn special_quotient<T: Float>(e: &Env, denominator: T, numerator: T, negative: bool) -> T {
    if numerator.is_nan() || denominator.is_nan() {
        e.raise_if(numerator.is_signalling() || denominator.is_signalling(), Exceptions::INVALID);
        (if numerator.is_nan() { numerator } else { denominator }).quieted()
    } else if numerator.is_zero() || denominator.is_infinite() {
        e.raise(Exceptions::INVALID);
        T::default_nan()
    } else {
        e.raise_if(!numerator.is_infinite(), Exceptions::DIVIDE_BY_ZERO);
        T::from_bits(T::FORMAT.exponent_mask()).with_sign(negative)
    }
}

operations! {
    "Scales a numerator or denominator for a division, and says in a mask whether the quotient must be scaled back."
    [F32 hot "div_scale_f32", F64 hot "div_scale_f64"]
    (e, value: T, denominator: T, numerator: T) -> (T, bool) {
        let (denominator, numerator) = (e.input(denominator), e.input(numerator));
        let (below, above) = scale_powers(denominator, numerator);
        let has_zero = denominator.is_zero() | numerator.is_zero();
        let may_change = (below | above != 0) | (value.exponent() == 0) | !value.is_finite();
        let scale = || e.ldexp(value, if e.input(value) == denominator { below } else { above });
        (e.usually(value, may_change & !has_zero, scale).unless(has_zero, T::default_nan()), below != above)
    }

    "The last fused multiply-add of a division, which scales the quotient back in the lanes that VCC marks."
    [F32 hot "div_fmas_f32", F64 wide "div_fmas_f64"]
    (e, a: T, b: T, c: T) -> T {
        let power = if c.exponent() > T::FORMAT.bias { scale_step::<T>() } else { -scale_step::<T>() };
        e.keeping_inputs(#[inline(always)] || e.scaled_fma(a, b, c, if e.carry { power } else { 0 }))
    }

    "Finishes a division: gives the quotient its sign, and handles zeros, infinities and NaNs."
    [F32 hot "div_fixup_f32", F64 hot "div_fixup_f64", F16 quick "div_fixup_f16 div_fixup_legacy_f16"]
    (e, quotient: T, denominator: T, numerator: T) -> T {
        fix_up(e, quotient, e.input(denominator), e.input(numerator))
    }
}
