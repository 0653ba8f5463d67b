//! Sums, products and functions of one number. Of several NaN sources, the first is returned, quieted.

use super::elementary::ESTIMATE_ERROR;
use super::env::Env;
use super::types::{Float, Host};
use crate::state::float_format::{Finite, FloatFormat, Number, shift_sticky};
use crate::state::mode::{Exceptions, Rounding};

impl Env {
    #[inline(always)]
    pub fn add<T: Float>(&self, a: T, b: T) -> T {
        if self.quick {
            return self.host_result(self.input(a).to_host() + self.input(b).to_host(), [a, b]);
        }
        T::from_bits(self.exact_fma(T::FORMAT, [a.bits(), T::FORMAT.one(), b.bits()], 0))
    }

    #[inline(always)]
    pub fn sub<T: Float>(&self, a: T, b: T) -> T {
        self.add(a, -b)
    }

    #[inline(always)]
    pub fn mul<T: Float>(&self, a: T, b: T) -> T {
        if self.quick {
            let product = self.input(a).to_host() * self.input(b).to_host();
            return self.doubt_if_barely_normal(self.host_result(product, [a, b]));
        }
        T::from_bits(self.encode(T::FORMAT, self.product(T::FORMAT, a.bits(), b.bits())))
    }

    #[inline(always)]
    pub fn fma<T: Float>(&self, a: T, b: T, c: T) -> T {
        self.scaled_fma(a, b, c, 0)
    }

    /// `(a * b + c)` times two to the `power`, rounded once.
    #[inline(always)]
    pub fn scaled_fma<T: Float>(&self, a: T, b: T, c: T, power: i32) -> T {
        if self.quick {
            let (a, b, c) = (self.input(a), self.input(b), self.input(c));
            let (result, is_doubtful) = T::host_fma(a, b, c);
            let is_nan = result.to_host().is_nan();
            self.doubt_if((is_doubtful | (power != 0)) & !is_nan);
            // An invalid product comes before a NaN that is added to it.
            let addend = if (a.to_host() * b.to_host()).is_nan() { a } else { c };
            return self.doubt_if_barely_normal(self.unless_nan(result, is_nan, [a, b, addend]));
        }
        T::from_bits(self.exact_fma(T::FORMAT, [a.bits(), b.bits(), c.bits()], power))
    }

    /// Times two to the `power`.
    #[inline(always)]
    pub fn ldexp<T: Float>(&self, a: T, power: i32) -> T {
        if self.quick {
            // Within this range the factor is an f64, and so is its exact product with any narrower number.
            self.doubt_if(power.unsigned_abs() > 800);
            let factor =
                f64::from_bits((power.wrapping_add(FloatFormat::F64.bias) as u64) << FloatFormat::F64.fraction_bits);
            return self.doubt_if_barely_normal(self.host_result(Host::nearest(self.input(a).to_f64() * factor), [a]));
        }
        T::from_bits(self.encode(T::FORMAT, self.decode(T::FORMAT, a.bits()).scaled(power)))
    }

    /// A function that is worked out in f64 and then rounded to nearest, as the transcendental unit ignores MODE's
    /// rounding. `function` must give the same bits on every host, and some NaN for a NaN.
    #[inline(always)]
    pub fn evaluate<T: Float>(&self, a: T, function: impl FnOnce(&Self, f64) -> f64) -> T {
        let source = self.input(a).to_f64();
        let result = function(self, source);
        if !self.quick {
            return T::from_bits(self.round_evaluated(T::FORMAT, a.bits(), source, result));
        }
        // The host rounds to 16 bits by way of an f32, which is as bad as an error of a few of its last places.
        let error = match (T::FORMAT.width(), self.has_estimated.take()) {
            (16, _) => 4.0 * f64::from(f32::EPSILON),
            (_, true) => 2.0 * ESTIMATE_ERROR,
            (_, false) => 0.0,
        };
        let low = Host::nearest(result * (1.0 - error));
        if error != 0.0 {
            self.doubt_if(T::from_host(low) != T::from_host(Host::nearest(result * (1.0 + error))));
        }
        self.doubt_if_barely_normal(self.host_result(low, [a]))
    }

    fn round_evaluated(&self, format: FloatFormat, bits: u64, source: f64, result: f64) -> u64 {
        let number = match self.decode(format, bits) {
            nan @ Number::Nan { .. } => nan,
            _ if result.is_nan() => self.invalid(),
            _ => FloatFormat::F64.decode(result.to_bits()),
        };
        if result.is_infinite() && source.is_finite() {
            self.raise(if source == 0.0 { Exceptions::DIVIDE_BY_ZERO } else { Exceptions::OVERFLOW });
        }
        if result.is_infinite() && source.is_finite() && self.mode().is_captured() && self.saturates(format) {
            return format.with_sign(result < 0.0, format.largest());
        }
        self.with_rounding(Rounding::NearestEven, || self.encode(format, number))
    }

    fn exact_fma(&self, format: FloatFormat, [a, b, c]: [u64; 3], power: i32) -> u64 {
        let sum = match (self.product(format, a, b), self.decode(format, c)) {
            (nan @ Number::Nan { .. }, _) | (_, nan @ Number::Nan { .. }) => nan,
            (Number::Finite(a), Number::Finite(b)) => Number::Finite(sum(a, b, self.mode().rounding(format))),
            (a @ Number::Infinite { .. }, b @ Number::Infinite { .. }) if a != b => self.invalid(),
            (infinite @ Number::Infinite { .. }, _) | (_, infinite) => infinite,
        };
        self.encode(format, sum.scaled(power))
    }

    fn product(&self, format: FloatFormat, a: u64, b: u64) -> Number {
        let negative = (a ^ b) & format.sign_bit() != 0;
        match (self.decode(format, a), self.decode(format, b)) {
            (nan @ Number::Nan { .. }, _) | (_, nan @ Number::Nan { .. }) => nan,
            (Number::Finite(a), Number::Finite(b)) => Number::Finite(Finite {
                negative,
                significand: a.significand * b.significand,
                exponent: a.exponent + b.exponent,
            }),
            (Number::Finite(Finite { significand: 0, .. }), _) | (_, Number::Finite(Finite { significand: 0, .. })) => {
                self.invalid()
            }
            _ => Number::Infinite { negative },
        }
    }
}

/// Exact, but for a sticky bit far below the last place of any format.
fn sum(a: Finite, b: Finite, rounding: Rounding) -> Finite {
    let (a, b) = (a.normalised(), b.normalised());
    let size = |value: Finite| (value.significand != 0, value.exponent, value.significand);
    let (large, small) = if size(a) >= size(b) { (a, b) } else { (b, a) };
    let aligned = shift_sticky(small.significand, large.exponent.abs_diff(small.exponent));
    if large.negative == small.negative {
        return Finite { significand: large.significand + aligned, ..large };
    }
    let significand = large.significand - aligned;
    Finite {
        significand,
        negative: if significand == 0 { rounding == Rounding::Down } else { large.negative },
        ..large
    }
}
