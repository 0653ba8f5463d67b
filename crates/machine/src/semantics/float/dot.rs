//! The adder behind the float dot products and WMMA of gfx11 and gfx12, as captured on gfx1100 and gfx1201.
//!
//! One step adds a few products to a sum. It works in fixed point: each term is cut to a grid that lies 24 bits below
//! the largest product or 26 below the sum, whichever is coarser, and the total is rounded once, to nearest even. A zero
//! result is positive. Of MODE, only FP16_OVFL counts.
//!
//! - gfx11 takes two products a step and cuts their magnitudes. It subtracts by ones' complement, so each product whose
//!   sign is not the sum's costs one unit of the grid, even if it is zero. It flushes f32 and bf16 denormals.
//! - gfx12 first adds the products in groups, each on a grid of its own, and cuts by rounding down.

use std::array::from_fn;

use wavestep_code::isa::Capture;

use super::env::Env;
use super::types::{F16, F32, Float, WHOLE_SHIFT};
use crate::state::float_format::{Finite, FloatFormat, Number};
use crate::state::mode::{Mode, Rounding};

/// A NaN among the factors gives the default NaN with as many of these bits as fit.
const FACTOR_NAN_PAYLOAD: u64 = 0xa3d;
/// How many fraction bits a factor is given, so that a product has 24.
const FACTOR_BITS: u32 = 12;
/// The exponent of a zero, which keeps a product from setting the grid.
const NO_EXPONENT: i32 = -1000;

/// Whether the host's SIMD can shift each lane by an amount of its own.
const HAS_LANE_SHIFTS: bool = !cfg!(target_family = "wasm");

/// A finite factor.
#[derive(Clone, Copy, Debug)]
pub struct Factor {
    pub significand: i32,
    /// A denormal has that of the smallest normal number.
    pub exponent: i32,
    /// All ones for a negative factor, even if it is zero.
    pub sign: i32,
}

impl Factor {
    pub const ZERO: Self = Self { significand: 0, exponent: NO_EXPONENT, sign: 0 };
}

#[derive(Clone, Copy, Debug)]
pub struct DotAdder {
    mode: Mode,
    /// Of the left and the right factors.
    factors: [FloatFormat; 2],
    /// Of the sum, going in and coming out.
    sum: FloatFormat,
}

impl DotAdder {
    /// `None` on a chip whose adder is not known.
    #[inline(always)]
    pub fn new(mode: Mode, factors: [FloatFormat; 2], sum: FloatFormat) -> Option<Self> {
        mode.is_captured().then_some(Self { mode, factors, sum })
    }

    #[inline(always)]
    pub fn is_gfx11(self) -> bool {
        !self.mode.follows(Capture::Gfx1201)
    }

    #[inline(always)]
    fn sums_f16(self) -> bool {
        self.sum.exponent_bits == FloatFormat::F16.exponent_bits
    }

    /// The same adder, if its sum is an f32, in such a way that the compiler knows that too.
    #[inline(always)]
    pub fn if_sums_f32(self) -> Option<Self> {
        (self.sum.width() == 32).then_some(Self { sum: FloatFormat::F32, ..self })
    }

    #[inline(always)]
    fn takes_bytes(self) -> bool {
        self.factors[0].width() == 8
    }

    /// Whether every one of these codes of the left (0) or the right (1) factors is finite.
    #[inline(always)]
    pub fn are_finite(self, side: usize, codes: &[u32]) -> bool {
        let (mask, largest) = (self.factors[side].magnitude_mask() as u32, self.factors[side].largest() as u32);
        codes.iter().fold(0, |most, code| most.max(code & mask)) <= largest
    }

    #[inline(always)]
    pub fn decode(self, side: usize, code: u32) -> Factor {
        let format = self.factors[side];
        let fraction_mask = format.fraction_mask() as u32;
        let denormal_mask = if self.is_gfx11() && format.exponent_bits == 8 { 0 } else { fraction_mask };
        let field = (code & format.exponent_mask() as u32) >> format.fraction_bits;
        let magnitude = if field == 0 { code & denormal_mask } else { code & fraction_mask | (fraction_mask + 1) };
        let sign = (code << (32 - format.width())) as i32 >> 31;
        Factor {
            significand: signed((magnitude << (FACTOR_BITS - format.fraction_bits)) as i32, sign),
            exponent: if magnitude == 0 { NO_EXPONENT } else { field.max(1) as i32 - format.bias },
            sign,
        }
    }

    /// One step, of at most eight products, on codes.
    pub fn add(self, left: &[u32], right: &[u32], sum: u32) -> u32 {
        if let Some(special) = self.special(left, right, sum) {
            return special as u32;
        }
        let product = |index: usize| match left.get(index).zip(right.get(index)) {
            Some((&left, &right)) => [self.decode(0, left), self.decode(1, right)],
            None => [Factor::ZERO; 2],
        };
        let (total, grid) = match self.widened(sum) {
            sum if self.is_gfx11() => self.total::<2, true>(from_fn(product), sum),
            sum if self.takes_bytes() => self.total::<8, false>(from_fn(product), sum),
            sum => self.total::<4, false>(from_fn(product), sum),
        };
        let exact = Finite { negative: total < 0, significand: total.unsigned_abs().into(), exponent: grid };
        // A bf16 is the upper half of the f32 result.
        let format = if self.sums_f16() { FloatFormat::F16 } else { FloatFormat::F32 };
        let keeps_denormals = !self.is_gfx11() || self.sums_f16();
        let env = Env::new(self.mode.with_rounding(Rounding::NearestEven).with_denormals(keeps_denormals));
        let code = env.encode(format, Number::Finite(exact));
        if code & format.magnitude_mask() == 0 { 0 } else { (code >> (format.width() - self.sum.width())) as u32 }
    }

    /// One step on finite factors and a [widened](Self::widened) sum, in a form that compiles to SIMD. Also says whether
    /// the result is in doubt, as it is near the ends of the range.
    #[inline(always)]
    pub fn add_quickly<const N: usize, const GFX11: bool>(self, products: [[Factor; 2]; N], sum: F32) -> (F32, bool) {
        let (total, grid) = self.total::<N, GFX11>(products, sum);
        // A sum that is not finite sets a grid above this range.
        let is_doubtful = (total != 0) & (grid < -126) | (grid > 96);
        let unit = f32::from_bits(((grid + 127).max(0) as u32) << 23);
        if !self.sums_f16() {
            return (F32((total as f32 * unit).to_bits() & u32::MAX << (32 - self.sum.width())), is_doubtful);
        }
        // Rounding to odd leaves an f32 that is exact, and rounds to the f16 that the total would.
        let odd = if total.unsigned_abs() >= 1 << 24 { (total | ((total & 0xff) + 0xff)) & !0xff } else { total };
        let value = odd as f32 * unit;
        (F32::from_host(F16::from_host(value).to_host() + 0.0), is_doubtful | (value.abs() > 65504.0))
    }

    /// The code of a sum as an f32.
    #[inline(always)]
    pub fn widened(self, sum: u32) -> F32 {
        if self.sums_f16() {
            F32::from_host(F16::from_bits(sum.into()).to_host())
        } else {
            F32(sum << (32 - self.sum.width()))
        }
    }

    #[inline(always)]
    pub fn narrowed(self, sum: F32) -> u32 {
        if self.sums_f16() { F16::from_host(sum.to_host()).0 } else { sum.0 >> (32 - self.sum.width()) }
    }

    /// The total in units of the grid, and the exponent of that unit. Eight products are two groups of four.
    #[inline(always)]
    fn total<const N: usize, const GFX11: bool>(self, products: [[Factor; 2]; N], sum: F32) -> (i32, i32) {
        let group_of = |index: usize| index / if N == 8 { 4 } else { 2 };
        let mut tops = [if N == 2 { 2 * NO_EXPONENT } else { i32::MIN }; 2];
        for (index, [left, right]) in products.iter().enumerate() {
            tops[group_of(index)] = tops[group_of(index)].max(left.exponent + right.exponent);
        }
        let (field, sign, lowest) = (sum.exponent(), sum.0 as i32 >> 31, 1 - self.sum.bias);
        let fraction = (sum.0 & FloatFormat::F32.fraction_mask() as u32) as i32;
        let magnitude = if field != 0 { fraction | 1 << 23 } else { fraction * i32::from(!GFX11) } << 3;
        let exponent = field.max(1) - FloatFormat::F32.bias;
        let grid = (tops[0].max(tops[1]) - 24).max(exponent.max(lowest) - 26);
        let cut = down(magnitude, grid + 26 - exponent);
        if GFX11 {
            let mut total = cut;
            for [left, right] in &products {
                let magnitude = (left.significand * right.significand).abs();
                total += down(magnitude, grid + 24 - left.exponent - right.exponent) ^ left.sign ^ right.sign ^ sign;
            }
            let is_all_zero = (tops[0] < NO_EXPONENT / 2) & (field == 0);
            return (if is_all_zero { 0 } else { signed(total, sign) }, grid);
        }
        let mut groups = [0; 2];
        for (index, [left, right]) in products.iter().enumerate() {
            let distance = tops[group_of(index)] - left.exponent - right.exponent;
            groups[group_of(index)] += down(left.significand * right.significand, distance);
        }
        // A sum that lies wholly below the grid is dropped, unless the grid is itself down among the denormals.
        let of_sum = if (cut == 0) & (grid > lowest) { 0 } else { down(signed(magnitude, sign), grid + 26 - exponent) };
        (of_sum + sum_down(groups[0], grid + 24 - tops[0]) + sum_down(groups[1], grid + 24 - tops[1]), grid)
    }

    /// The result, if any input is infinite or a NaN. Faults among the products come before a NaN in the sum.
    fn special(self, left: &[u32], right: &[u32], sum: u32) -> Option<u64> {
        let format = self.sum;
        let factor_nan = format.nan(true, 0) | FACTOR_NAN_PAYLOAD & format.fraction_mask();
        let invalid = if self.takes_bytes() { factor_nan } else { format.nan(true, 0) };
        let (mut infinities, mut is_invalid) = ([false; 2], false);
        for (&left, &right) in left.iter().zip(right) {
            let is_zero = |side: usize, code: u32| self.decode(side, code).significand == 0;
            let negative = self.decode(0, left).sign != self.decode(1, right).sign;
            match (self.factors[0].decode(left.into()), self.factors[1].decode(right.into())) {
                (Number::Nan { .. }, _) | (_, Number::Nan { .. }) => return Some(factor_nan),
                (Number::Finite(_), Number::Finite(_)) => {}
                _ if is_zero(0, left) || is_zero(1, right) => is_invalid = true,
                _ => infinities[usize::from(negative)] = true,
            }
        }
        match format.decode(sum.into()) {
            _ if is_invalid || infinities == [true; 2] => return Some(invalid),
            Number::Nan { negative, payload } => return Some(format.nan(negative, payload)),
            Number::Infinite { negative } => infinities[usize::from(negative)] = true,
            Number::Finite(_) => {}
        }
        match infinities {
            [false, false] => None,
            [true, true] => Some(invalid),
            [_, negative] => Some(format.infinity(negative)),
        }
    }
}

/// Divides by a power of two, rounding down, a value that an f32 holds exactly.
#[inline(always)]
fn down(value: i32, distance: i32) -> i32 {
    if HAS_LANE_SHIFTS {
        value >> (distance as u32).min(31)
    } else {
        (value as f32 * shrinking(distance)).floor() as i32
    }
}

/// The same for any value.
#[inline(always)]
fn sum_down(value: i32, distance: i32) -> i32 {
    if HAS_LANE_SHIFTS {
        return down(value, distance);
    }
    ((f64::from(value) * f64::from(shrinking(distance))).floor() + WHOLE_SHIFT).to_bits() as i32
}

/// The factor that does the work of a shift to the right.
#[inline(always)]
fn shrinking(distance: i32) -> f32 {
    f32::from_bits((127 - (distance as u32).min(31)) << 23)
}

/// Negated if `sign` is all ones.
#[inline(always)]
fn signed(value: i32, sign: i32) -> i32 {
    (value ^ sign) - sign
}
