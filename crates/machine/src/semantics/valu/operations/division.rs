//! The helpers of a correctly rounded division: scale, refine a reciprocal, scale back, and mend special cases. The
//! manuals' pseudocode for the first two does not divide correctly; `docs/fidelity.md` says what we do instead.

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
    if quotient_is_huge {
        (step, 0)
    } else if denominator.exponent() == 0 {
        (step, step)
    } else if denominator.exponent() >= 2 * bias - 1 {
        (-step, if quotient_is_tiny { 0 } else { -step })
    } else if quotient_is_tiny {
        (0, step)
    } else if numerator.exponent() <= T::FORMAT.fraction_bits as i32 + 1 {
        (step, step)
    } else {
        (0, 0)
    }
}

#[inline(always)]
fn fix_up<T: Float>(e: &Env, quotient: T, denominator: T, numerator: T) -> T {
    let (format, negative) = (T::FORMAT, denominator.is_negative() != numerator.is_negative());
    let signed = |bits| T::from_bits(bits).with_sign(negative);
    let lowest_gap = -format.bias - format.fraction_bits as i32;
    if numerator.is_nan() | denominator.is_nan() {
        e.raise_if(numerator.is_signalling() | denominator.is_signalling(), Exceptions::INVALID);
        (if numerator.is_nan() { numerator } else { denominator }).quieted()
    } else if denominator.is_zero() & numerator.is_zero() | denominator.is_infinite() & numerator.is_infinite() {
        e.raise(Exceptions::INVALID);
        T::default_nan()
    } else if denominator.is_zero() | numerator.is_infinite() {
        e.raise_if(!numerator.is_infinite(), Exceptions::DIVIDE_BY_ZERO);
        signed(format.exponent_mask())
    } else if numerator.is_zero() | denominator.is_infinite() {
        signed(0)
    } else {
        // An underflow or overflow is rounded as MODE says.
        let underflows = format.width() > 16 && numerator.exponent() - denominator.exponent() < lowest_gap;
        let overflows = quotient.is_nan() | quotient.is_infinite();
        let power = if underflows {
            -4096
        } else if overflows {
            4096
        } else {
            0
        };
        let extreme = e.ldexp(signed(format.one()), power);
        if power == 0 { quotient.with_sign(negative) } else { extreme }
    }
}

operations! {
    "Scales a numerator or denominator for a division, and says in a mask whether the quotient must be scaled back."
    [F32 quick "div_scale_f32", F64 quick "div_scale_f64"]
    (e, value: T, denominator: T, numerator: T) -> (T, bool) {
        let (denominator, numerator) = (e.input(denominator), e.input(numerator));
        let (below, above) = scale_powers(denominator, numerator);
        let scaled = e.ldexp(value, if e.input(value) == denominator { below } else { above });
        (if denominator.is_zero() | numerator.is_zero() { T::default_nan() } else { scaled }, below != above)
    }

    "The last fused multiply-add of a division, which scales the quotient back in the lanes that VCC marks."
    [F32 quick "div_fmas_f32", F64 quick "div_fmas_f64"]
    (e, a: T, b: T, c: T) -> T {
        let power = if c.exponent() > T::FORMAT.bias { scale_step::<T>() } else { -scale_step::<T>() };
        e.keeping_inputs(|| e.scaled_fma(a, b, c, if e.carry { power } else { 0 }))
    }

    "Finishes a division: gives the quotient its sign, and handles zeros, infinities and NaNs."
    [F32 quick "div_fixup_f32", F64 quick "div_fixup_f64", F16 plain "div_fixup_f16 div_fixup_legacy_f16"]
    (e, quotient: T, denominator: T, numerator: T) -> T {
        fix_up(e, quotient, e.input(denominator), e.input(numerator))
    }
}
