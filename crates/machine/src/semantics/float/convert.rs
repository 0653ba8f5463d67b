//! Conversions between formats, and to and from integers.

use super::env::Env;
use super::types::{F32, Float, Host, WHOLE_SHIFT};
use crate::state::float_format::{Finite, Number};
use crate::state::mode::{Exceptions, Rounding};

impl Env {
    #[inline(always)]
    pub fn convert<From: Float, To: Float>(&self, a: From) -> To {
        let narrows = To::FORMAT.fraction_bits < From::FORMAT.fraction_bits;
        if self.quick {
            let result = self.host_result(Host::nearest(self.input(a).to_f64()), []);
            return if narrows { self.doubt_if_barely_normal(result) } else { result };
        }
        let number = match self.decode(From::FORMAT, a.bits()) {
            // Whatever MODE says, since the rest of its payload may not fit.
            Number::Nan { negative, payload } if narrows => Number::Nan { negative, payload: payload | 1 << 63 },
            number => number,
        };
        To::from_bits(self.encode(To::FORMAT, number))
    }

    /// To a narrower format, whatever MODE says about rounding.
    #[inline(always)]
    pub fn convert_toward_zero<To: Float>(&self, a: F32) -> To {
        if !self.quick {
            return self.with_rounding(Rounding::TowardZero, || self.convert(a));
        }
        let value = self.input(a).to_f64();
        let nearest = To::from_host(Host::nearest(value));
        let result = To::from_bits(nearest.bits() - u64::from(nearest.to_f64().abs() > value.abs()));
        self.unless_nan(result, value.is_nan(), [])
    }

    /// For an integer of at most 32 bits.
    #[inline(always)]
    pub fn int_to_float<T: Float>(&self, value: i64) -> T {
        if self.quick {
            return T::from_host(Host::nearest(value as f64));
        }
        let exact = Finite { negative: value < 0, significand: value.unsigned_abs().into(), exponent: 0 };
        T::from_bits(self.encode(T::FORMAT, Number::Finite(exact)))
    }

    /// Truncates, and saturates at limits of at most 32 bits. A NaN gives 0.
    #[inline(always)]
    pub fn to_int<T: Float>(&self, a: T, min: i64, max: i64) -> i64 {
        let value = self.input(a).to_f64();
        self.raise_if(!(value > (min - 1) as f64 && value < (max + 1) as f64), Exceptions::INVALID);
        // No host has a SIMD form of `as`.
        let whole = if value.is_nan() { 0.0 } else { value.clamp(min as f64, max as f64).trunc() };
        (whole + WHOLE_SHIFT).to_bits() as i64 - WHOLE_SHIFT.to_bits() as i64
    }

    /// Rounds to a whole number in the same format.
    #[inline(always)]
    pub fn round_to_integer<T: Float>(&self, a: T, rounding: Rounding) -> T {
        self.evaluate(a, |_, value| match rounding {
            Rounding::NearestEven => value.round_ties_even(),
            Rounding::Up => value.ceil(),
            Rounding::Down => value.floor(),
            Rounding::TowardZero => value.trunc(),
        })
    }
}
