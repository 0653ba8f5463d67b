//! The setting of a computation: MODE going in, and exceptions coming out.

use std::cell::Cell;
use std::hint::select_unpredictable as select;

use wavestep_code::isa::{Capture, Family};

use super::types::{Float, Host};
use crate::state::float_format::{Finite, FloatFormat, Number};
use crate::state::mode::{Exceptions, Mode, Rounding};

/// Floating-point operations under one MODE. It gathers the exceptions that they raise.
#[derive(Clone, Debug)]
pub struct Env {
    mode: Cell<Mode>,
    raised: Cell<Exceptions>,
    /// A constant once an operation is inlined into its loop, so that only one of its two forms is compiled there.
    pub(super) quick: bool,
    /// Constants in the same way.
    passes_nans: bool,
    pub(super) has_estimated: Cell<bool>,
    doubted: Cell<bool>,
}

impl Env {
    #[inline(always)]
    pub fn new(mode: Mode) -> Self {
        Self {
            mode: Cell::new(mode),
            raised: Cell::new(Exceptions::empty()),
            quick: false,
            passes_nans: true,
            has_estimated: Cell::new(false),
            doubted: Cell::new(false),
        }
    }

    /// IEEE 754's defaults: round to nearest even, and keep denormals.
    pub fn ieee() -> Self {
        Self::new(Mode::new(Family::Gfx12, Mode::KEEP_DENORMALS))
    }

    /// Uses the host's arithmetic, and raises no exceptions. The mode must have none of [`Mode::unusual_rounding`], and
    /// a result counts only if [`Self::is_doubtful`] is false afterwards.
    #[inline(always)]
    pub fn quick(mode: Mode) -> Self {
        Self { quick: true, ..Self::new(mode.with_rounding(Rounding::NearestEven)) }
    }

    /// Quicker still, since it doubts every NaN.
    #[inline(always)]
    pub fn quickest(mode: Mode) -> Self {
        Self { passes_nans: false, ..Self::quick(mode) }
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

    /// The result of `work`, which has no SIMD form. A quick `Env` gives the `usual` one, in doubt if `is_unusual`.
    #[inline(always)]
    pub fn usually<R>(&self, usual: R, is_unusual: bool, work: impl FnOnce() -> R) -> R {
        self.doubt_if(is_unusual);
        if self.quick { usual } else { work() }
    }

    /// Whether a function may give an estimate, which [`Self::evaluate`] then allows for.
    #[inline(always)]
    pub(super) fn estimates(&self) -> bool {
        self.has_estimated.set(self.quick);
        self.quick
    }

    /// Does the work under another MODE.
    #[inline(always)]
    pub fn under<R>(&self, mode: Mode, work: impl FnOnce() -> R) -> R {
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
        let seen = value.flushed_if(self.mode().flushes_inputs(T::FORMAT));
        self.raise_if(seen.flushed() != seen, Exceptions::INPUT_DENORMAL);
        seen
    }

    /// A result as it is stored: flushed, if MODE says so.
    #[inline(always)]
    pub fn output<T: Float>(&self, value: T) -> T {
        value.flushed_if(self.mode().flushes_outputs(T::FORMAT))
    }

    /// A result of the host's arithmetic on these sources.
    #[inline(always)]
    pub(super) fn host_result<T: Float, const N: usize>(&self, value: T::Host, sources: [T; N]) -> T {
        self.unless_nan(T::from_host(value), value.is_nan(), sources)
    }

    /// A result as it is stored. Hosts differ in the bits of a NaN, so only one that is passed on as it is can be
    /// vouched for: the first among the sources, if that is quiet.
    #[inline(always)]
    pub(super) fn unless_nan<T: Float, const N: usize>(&self, result: T, is_nan: bool, sources: [T; N]) -> T {
        if !self.passes_nans || N == 0 {
            self.doubt_if(is_nan);
            return self.output(result);
        }
        let mut first = sources[N - 1];
        for index in (0..N - 1).rev() {
            first = select(sources[index].is_nan(), sources[index], first);
        }
        self.doubt_if(is_nan & !first.is_quiet_nan());
        select(is_nan, first, self.output(result))
    }

    /// Some chips flush what the host has rounded up to the smallest normal number. No sum is rounded there.
    #[inline(always)]
    pub(super) fn doubt_if_barely_normal<T: Float>(&self, result: T) -> T {
        self.doubt_if(self.mode().flushes_outputs(T::FORMAT) & (result.abs().bits() == 1 << T::FORMAT.fraction_bits));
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
