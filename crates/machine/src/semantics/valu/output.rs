//! The output modifiers: `omod` multiplies each float of a result by a power of two, and `clamp` limits it to the range
//! from 0 to 1. Their loops work on dwords, so that one of each serves all formats and compiles to SIMD.

use multiversion::multiversion;

use super::operand::LANE_BITS;
use crate::semantics::float::{Env, FloatFormat, Number};
use crate::state::mode::{Exceptions, Mode};
use crate::state::registers::{LaneRow, ROW_LANES, active_lanes};

/// One float in each lane of a row of results.
pub struct Floats<'a> {
    format: FloatFormat,
    /// The dword with its sign and exponent, and how far up in that it lies.
    top: &'a mut LaneRow,
    shift: u32,
    /// The lower dword of an f64.
    rest: Option<&'a mut LaneRow>,
}

impl<'a> Floats<'a> {
    /// The one that starts at this bit of the results.
    pub fn at(bit: u32, format: FloatFormat, [low, high]: &'a mut [LaneRow; 2]) -> Self {
        let (top, rest) =
            if format.width() == 64 { (high, Some(low)) } else { (if bit < 32 { low } else { high }, None) };
        Self { format, top, shift: bit % 32, rest }
    }

    /// Some bits of the format, as they lie in the top dword.
    #[inline(always)]
    fn in_top(&self, bits: u64) -> u32 {
        ((bits >> if self.rest.is_some() { 32 } else { 0 }) as u32) << self.shift
    }

    /// `omod`, which flushes denormals and turns -0 into +0.
    pub fn scale(&mut self, env: &Env, power: i32, active: u32) {
        let format = self.format;
        let all = format.sign_bit() | format.magnitude_mask();
        for lane in active_lanes((active & !scale_ordinary(self, power)).into()) {
            let (others, top) = (self.top.0[lane] & !self.in_top(all), u64::from(self.top.0[lane] >> self.shift) & all);
            let bits = self.rest.as_ref().map_or(top, |rest| top << 32 | u64::from(rest.0[lane]));
            let scaled = match env.decode(format, bits) {
                Number::Finite(value) if value.significand == 0 => 0,
                Number::Finite(value) if value.magnitude() + power < 1 - format.bias => {
                    env.raise(Exceptions::UNDERFLOW | Exceptions::INEXACT);
                    bits & format.sign_bit()
                }
                number => env.encode(format, number.scaled(power)),
            };
            self.top.0[lane] = others | self.in_top(scaled);
            if let Some(rest) = &mut self.rest {
                rest.0[lane] = scaled as u32;
            }
        }
    }

    pub fn clamp(&mut self, mode: Mode) {
        clamp(self, mode.clamps_nan_to_zero());
    }
}

/// Scales the numbers that are far from the ends of the range, of which only the exponent changes. Returns their lanes.
#[multiversion(targets("x86_64+avx2+fma+bmi1+bmi2+lzcnt+popcnt"))]
fn scale_ordinary(floats: &mut Floats<'_>, power: i32) -> u32 {
    let (exponents, unit) =
        (floats.in_top(floats.format.exponent_mask()), floats.in_top(1 << floats.format.fraction_bits));
    let mut done = 0;
    for (top, &bit) in floats.top.0.iter_mut().zip(&LANE_BITS) {
        let is_ordinary = (*top & exponents > unit) & (*top & exponents < exponents - 2 * unit);
        *top = top.wrapping_add(if is_ordinary { unit.wrapping_mul(power as u32) } else { 0 });
        done |= if is_ordinary { bit } else { 0 };
    }
    done
}

#[multiversion(targets("x86_64+avx2+fma+bmi1+bmi2+lzcnt+popcnt"))]
fn clamp(floats: &mut Floats<'_>, zeroes_nans: bool) {
    let format = floats.format;
    let (sign, magnitudes) = (floats.in_top(format.sign_bit()), floats.in_top(format.magnitude_mask()));
    let (infinity, one) = (floats.in_top(format.exponent_mask()), floats.in_top(format.one()));
    let mut zeros = LaneRow::ZERO;
    let (tops, rests) = (&mut floats.top.0, &mut floats.rest.as_deref_mut().unwrap_or(&mut zeros).0);
    for lane in 0..ROW_LANES {
        let (top, rest) = (tops[lane], rests[lane]);
        let is_nan = top & magnitudes | u32::from(rest != 0) > infinity;
        let stays = if is_nan { !zeroes_nans } else { top & (sign | magnitudes) < one };
        let limit = if is_nan | (top & sign != 0) { 0 } else { one };
        (tops[lane], rests[lane]) = if stays { (top, rest) } else { (top & !(sign | magnitudes) | limit, 0) };
    }
}
