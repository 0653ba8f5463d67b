//! Exponentials, logarithms and sines, for use within [`Env::evaluate`]. They mean what libm gives.
//!
//! libm's branches and tables would keep a loop from becoming SIMD, so a quick `Env` sums a short Taylor series
//! instead. `evaluate` vouches for such an estimate only if all numbers within [`ESTIMATE_ERROR`] of it round alike.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};

use super::env::Env;
use super::types::WHOLE_SHIFT;

/// A bound on the relative error of every estimate here.
pub(super) const ESTIMATE_ERROR: f64 = 1.0 / (1u64 << 37) as f64;

/// Beyond this power of two, an f32 is 0 or infinite.
const LARGEST_POWER: f64 = 200.0;

/// The first `N` coefficients of a series, from the first and the ratio of the one at `index` to the one before.
macro_rules! series {
    ($count:literal, $first:expr, |$index:ident| $ratio:expr) => {
        const {
            let (mut all, mut at) = ([$first; $count], 1);
            while at < $count {
                let $index = at as f64;
                all[at] = all[at - 1] * $ratio;
                at += 1;
            }
            all
        }
    };
}

impl Env {
    #[inline(always)]
    pub fn exp2(&self, x: f64) -> f64 {
        if !self.estimates() {
            return libm::exp2(x);
        }
        let (scale, excess) = split_exp2(x);
        scale + scale * excess
    }

    /// For the value of an f32, or of a narrower format.
    #[inline(always)]
    pub fn log2(&self, x: f64) -> f64 {
        if !self.estimates() {
            return libm::log2(x);
        }
        // The significand is taken between √½ and √2, where log(m) = 2 atanh((m - 1) / (m + 1)) converges quickly.
        let field = x.to_bits().wrapping_add(1f64.to_bits() - FRAC_1_SQRT_2.to_bits()) >> 52;
        let significand = f64::from_bits(x.to_bits().wrapping_add(1f64.to_bits()).wrapping_sub(field << 52));
        let exponent = f64::from_bits(WHOLE_SHIFT.to_bits() | field) - (WHOLE_SHIFT + 1023.0);
        let s = (significand - 1.0) / (significand + 1.0);
        let estimate = exponent + s * polynomial(s * s, series!(7, 2.0 * LOG2_E, |n| (n - 0.5) / (n + 0.5)));
        if (x > 0.0) & (x < f64::INFINITY) { estimate } else { f64::NAN }
    }

    /// For an angle of at most π/2.
    #[inline(always)]
    pub fn sin(&self, x: f64) -> f64 {
        if !self.estimates() {
            return libm::sin(x);
        }
        x * polynomial(x * x, series!(9, 1.0, |n| -1.0 / (2.0 * n * (2.0 * n + 1.0))))
    }

    #[inline(always)]
    pub fn tanh(&self, x: f64) -> f64 {
        if !self.estimates() {
            return libm::tanh(x);
        }
        let (scale, excess) = split_exp2(2.0 * LOG2_E * x);
        let less_one = (scale - 1.0) + scale * excess;
        (less_one / (less_one + 2.0)).copysign(x)
    }
}

/// Two to the power `x`, as a whole power of two and the fraction of it that is to be added.
#[inline(always)]
fn split_exp2(x: f64) -> (f64, f64) {
    let x = x.clamp(-LARGEST_POWER, LARGEST_POWER);
    let shifted = x + (WHOLE_SHIFT + 1023.0);
    let rest = x - (shifted - (WHOLE_SHIFT + 1023.0));
    (f64::from_bits(shifted.to_bits() << 52), rest * polynomial(rest, series!(10, LN_2, |n| LN_2 / (n + 1.0))))
}

/// The even and the odd terms are summed apart, so that the processor can overlap them.
#[inline(always)]
fn polynomial<const N: usize>(x: f64, coefficients: [f64; N]) -> f64 {
    let mut sums = [0.0; 2];
    for index in (0..N).rev() {
        let sum = &mut sums[index % 2];
        *sum = if index + 2 < N { *sum * (x * x) + coefficients[index] } else { coefficients[index] };
    }
    sums[0] + x * sums[1]
}
