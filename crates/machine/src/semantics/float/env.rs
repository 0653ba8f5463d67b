//! The setting of a computation: MODE going in, and exceptions coming out.

use std::cell::Cell;

use wavestep_code::isa::{Capture, Family};

use super::types::Float;
use crate::state::float_format::{Finite, FloatFormat, Number};
use crate::state::mode::{Exceptions, Mode, Rounding};

/// Floating-point operations under one MODE. It gathers the exceptions that they raise.
#[derive(Clone, Debug)]
pub struct Env {
    mode: Cell<Mode>,
    raised: Cell<Exceptions>,
    /// A constant once an operation is inlined into its loop, so that only one of its two forms is compiled there.
    pub(super) quick: bool,
    doubted: Cell<bool>,
}

impl Env {
    #[inline(always)]
    pub fn new(mode: Mode) -> Self {
        Self { mode: Cell::new(mode), raised: Cell::new(Exceptions::empty()), quick: false, doubted: Cell::new(false) }
    }

    /// IEEE 754's defaults: round to nearest even, and keep denormals.
    pub fn ieee() -> Self {
        Self::new(Mode::new(Family::Gfx12, Mode::KEEP_DENORMALS))
    }

    /// Uses the host's arithmetic, and raises no exceptions. The mode must have none of [`Mode::UNUSUAL_ROUNDING`], and
    /// a result counts only if [`Self::is_doubtful`] is false afterwards.
    #[inline(always)]
    pub fn quick(mode: Mode) -> Self {
        Self { quick: true, ..Self::new(mode) }
    }

    #[inline(always)]
    pub fn mode(&self) -> Mode {
        self.mode.get()
    }

    pub fn raised(&self) -> Exceptions {
        self.raised.get()
    }

    #[inline(always)]
    pub fn raise(&self, exceptions: Exceptions) {
        if !self.quick {
            self.raised.set(self.raised.get() | exceptions);
        }
    }

    #[inline(always)]
    pub fn raise_if(&self, condition: bool, exceptions: Exceptions) {
        if condition {
            self.raise(exceptions);
        }
    }

    #[inline(always)]
    pub fn is_quick(&self) -> bool {
        self.quick
    }

    #[inline(always)]
    pub fn is_doubtful(&self) -> bool {
        self.doubted.get()
    }

    #[inline(always)]
    pub fn doubt_if(&self, condition: bool) {
        self.doubted.set(self.doubted.get() | condition);
    }

    #[inline(always)]
    fn under<R>(&self, mode: Mode, work: impl FnOnce() -> R) -> R {
        let outer = self.mode.replace(mode);
        let result = work();
        self.mode.set(outer);
        result
    }

    /// Does the work with this rounding, whatever MODE says.
    #[inline(always)]
    pub fn with_rounding<R>(&self, rounding: Rounding, work: impl FnOnce() -> R) -> R {
        self.doubt_if(rounding != Rounding::NearestEven);
        self.under(self.mode().with_rounding(rounding), work)
    }

    /// Does the work with denormals kept or flushed, whatever MODE says.
    #[inline(always)]
    pub fn with_denormals<R>(&self, keep: bool, work: impl FnOnce() -> R) -> R {
        self.under(self.mode().with_denormals(keep), work)
    }

    /// Does the work with denormal inputs kept, whatever MODE says.
    #[inline(always)]
    pub fn keeping_inputs<R>(&self, work: impl FnOnce() -> R) -> R {
        self.under(self.mode().keeping_inputs(), work)
    }

    /// Does the work, and forgets what it raised.
    #[inline(always)]
    pub fn silently<R>(&self, work: impl FnOnce() -> R) -> R {
        let before = self.raised.get();
        let result = work();
        self.raised.set(before);
        result
    }

    /// A source as arithmetic sees it: flushed, if MODE says so.
    #[inline(always)]
    pub fn input<T: Float>(&self, value: T) -> T {
        if self.mode().flushes_inputs(T::FORMAT) {
            return value.flushed();
        }
        self.raise_if(value.flushed() != value, Exceptions::INPUT_DENORMAL);
        value
    }

    /// A result as it is stored: flushed, if MODE says so.
    #[inline(always)]
    pub fn output<T: Float>(&self, value: T) -> T {
        if self.mode().flushes_outputs(T::FORMAT) { value.flushed() } else { value }
    }

    /// A result of the host's arithmetic. Hosts differ in the bits of a NaN.
    #[inline(always)]
    pub(super) fn host_result<T: Float>(&self, value: T::Host) -> T {
        self.doubt_if(value.partial_cmp(&value).is_none());
        self.output(T::from_host(value))
    }

    /// Some chips flush what the host has rounded up to the smallest normal number. No sum is rounded there.
    #[inline(always)]
    pub(super) fn doubt_if_barely_normal<T: Float>(&self, result: T) -> T {
        if self.mode().flushes_outputs(T::FORMAT) {
            self.doubt_if(result.abs().bits() == 1 << T::FORMAT.fraction_bits);
        }
        result
    }

    /// A NaN is quieted, as far as the chip does that. Any other value stays.
    #[inline(always)]
    pub fn pass<T: Float>(&self, value: T) -> T {
        if value.is_nan() & self.mode().quiets_nans() { value.quieted() } else { value }
    }

    /// A source as an exact number: flushed if MODE says so, and with the exceptions of reading it.
    pub fn decode(&self, format: FloatFormat, bits: u64) -> Number {
        let is_denormal = bits & format.exponent_mask() == 0 && bits & format.fraction_mask() != 0;
        if is_denormal && self.mode().flushes_inputs(format) {
            return format.decode(bits & format.sign_bit());
        }
        self.raise_if(is_denormal, Exceptions::INPUT_DENORMAL);
        let number = format.decode(bits);
        self.raise_if(matches!(number, Number::Nan { payload, .. } if payload >> 63 == 0), Exceptions::INVALID);
        number
    }

    /// Rounds an exact number as MODE says.
    pub fn encode(&self, format: FloatFormat, number: Number) -> u64 {
        let rounding = self.mode().rounding(format);
        match number {
            Number::Finite(value) => {
                let (magnitude, inexact) = format.round(value, rounding);
                // Captured chips flush before a denormal's coarser rounding can carry it to the smallest normal number.
                let is_flushed = magnitude == format.fraction_mask() + 1
                    && self.mode().is_captured()
                    && self.mode().flushes_outputs(format)
                    && format.is_tiny(value, rounding);
                self.finish(format, value.negative, (if is_flushed { 0 } else { magnitude }, inexact), rounding)
            }
            Number::Infinite { negative } => format.infinity(negative),
            Number::Nan { negative, payload } if payload >> 63 == 0 && !self.mode().quiets_nans() => {
                format.infinity(negative) | payload >> (64 - format.fraction_bits)
            }
            Number::Nan { negative, payload } => format.nan(negative, payload),
        }
    }

    /// Stochastic rounding: adds `random`, as a fraction of the last place that a normal result keeps, and truncates.
    /// gfx12 adds it below a denormal's last place, and only as many bits of it as an f32 has beyond the format's.
    pub fn encode_stochastic(&self, format: FloatFormat, number: Number, random: u32) -> u64 {
        let lowest = 1 - format.bias;
        match number {
            Number::Finite(value) if self.mode().follows(Capture::Gfx1201) && value.magnitude() < lowest => {
                let extra = FloatFormat::F32.fraction_bits - format.fraction_bits;
                let Finite { significand, exponent, .. } = value.normalised();
                let distance = (lowest - FloatFormat::F32.fraction_bits as i32).abs_diff(exponent);
                let units = significand.checked_shr(distance).unwrap_or(0) as u64;
                let magnitude = (units + u64::from(random >> (32 - extra))) >> extra;
                let inexact = format.round(value, Rounding::TowardZero).1;
                self.finish(format, value.negative, (magnitude, inexact), Rounding::NearestEven)
            }
            Number::Finite(value) if value.significand != 0 => {
                let value = value.normalised();
                let significand = value.significand + (u128::from(random) << (125 - 32 - format.fraction_bits));
                let truncated = format.round(Finite { significand, ..value }, Rounding::TowardZero);
                self.finish(format, value.negative, truncated, Rounding::NearestEven)
            }
            other => self.encode(format, other),
        }
    }

    /// Overflow, underflow and the sign of a rounded magnitude.
    fn finish(
        &self,
        format: FloatFormat,
        negative: bool,
        (magnitude, inexact): (u64, bool),
        rounding: Rounding,
    ) -> u64 {
        if magnitude > format.largest() {
            self.raise(Exceptions::OVERFLOW | Exceptions::INEXACT);
            let is_infinite = rounding == Rounding::NearestEven || rounding.leads_away_from_zero(negative);
            if is_infinite && !self.saturates(format) {
                return format.infinity(negative);
            }
            return format.with_sign(negative, format.largest());
        }
        let is_tiny = magnitude <= format.fraction_mask();
        let kept = if is_tiny && self.mode().flushes_outputs(format) { 0 } else { magnitude };
        if inexact || kept != magnitude {
            self.raise(Exceptions::INEXACT);
            self.raise_if(is_tiny, Exceptions::UNDERFLOW);
        }
        format.with_sign(negative, kept)
    }

    pub(super) fn saturates(&self, format: FloatFormat) -> bool {
        format.width() <= 16 && self.mode().saturates_f16()
    }

    pub(super) fn invalid(&self) -> Number {
        self.raise(Exceptions::INVALID);
        Number::DEFAULT_NAN
    }
}
