//! Comparisons, and the three kinds of minimum and maximum. All of the latter put -0 below +0.

use std::cmp::Ordering;
use std::hint::select_unpredictable as select;

use super::env::Env;
use super::types::Float;
use crate::state::mode::Exceptions;

/// What a minimum or maximum makes of a NaN.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Nans {
    /// Before gfx12: passes over a NaN, but returns a signalling one, quieted, if MODE.IEEE is set.
    ByMode,
    /// IEEE 754's `minimumNumber`: passes over any NaN.
    Skip,
    /// IEEE 754's `minimum`: returns any NaN.
    Return,
}

macro_rules! extremes {
    ($($name:ident: $larger:literal, $nans:ident;)*) => {
        $(#[inline(always)]
        pub fn $name<T: Float>(&self, a: T, b: T) -> T {
            self.extreme(a, b, $larger, Nans::$nans)
        })*
    };
}

impl Env {
    /// `None` if either is a NaN.
    #[inline(always)]
    pub fn compare<T: Float>(&self, a: T, b: T) -> Option<Ordering> {
        let (a, b) = self.comparands(a, b);
        a.partial_cmp(&b)
    }

    /// Two sources as the host's numbers, which compare as the GPU's do.
    #[inline(always)]
    pub fn comparands<T: Float>(&self, a: T, b: T) -> (T::Host, T::Host) {
        self.raise_if(a.is_signalling() | b.is_signalling(), Exceptions::INVALID);
        (self.input(a).to_host(), self.input(b).to_host())
    }

    #[inline(always)]
    pub fn smaller<T: Float>(&self, a: T, b: T, nans: Nans) -> T {
        self.extreme(a, b, false, nans)
    }

    #[inline(always)]
    pub fn larger<T: Float>(&self, a: T, b: T, nans: Nans) -> T {
        self.extreme(a, b, true, nans)
    }

    extremes! {
        min: false, ByMode;
        max: true, ByMode;
        min_num: false, Skip;
        max_num: true, Skip;
        minimum: false, Return;
        maximum: true, Return;
    }

    #[inline(always)]
    fn extreme<T: Float>(&self, a: T, b: T, larger: bool, nans: Nans) -> T {
        let has_nan = a.to_host().partial_cmp(&b.to_host()).is_none();
        self.doubt_if(has_nan);
        // Before gfx9 these instructions only select, and so never flush.
        let (mode, is_arithmetic) = (self.mode(), self.mode().min_max_flushes);
        let has_denormal = (a.flushed() != a) | (b.flushed() != b);
        self.raise_if(is_arithmetic & has_denormal & !mode.flushes_inputs(T::FORMAT), Exceptions::INPUT_DENORMAL);
        // On captured chips, the flushing of outputs leaves what is selected alone.
        let flushes =
            is_arithmetic & (mode.flushes_inputs(T::FORMAT) | mode.flushes_outputs(T::FORMAT) & !mode.is_captured());
        let (a, b) = (a.flushed_if(flushes), b.flushed_if(flushes));
        if has_nan && !self.quick {
            return self.extreme_with_nan(a, b, nans);
        }
        let (x, y) = (a.to_host(), b.to_host());
        let tie = T::from_bits(if larger { a.bits() & b.bits() } else { a.bits() | b.bits() });
        select(x == y, tie, select((x > y) == larger, a, b))
    }

    fn extreme_with_nan<T: Float>(&self, a: T, b: T, nans: Nans) -> T {
        let signalling = [a, b].into_iter().find(|value| value.is_signalling());
        self.raise_if(signalling.is_some(), Exceptions::INVALID);
        let (nan, other) = if a.is_nan() { (a, b) } else { (b, a) };
        match (nans, signalling) {
            (Nans::Return, _) if self.mode().is_captured() => nan.quieted(),
            (Nans::Return, _) => signalling.unwrap_or(nan).quieted(),
            (Nans::ByMode, Some(signalling)) if self.mode().ieee() => signalling.quieted(),
            _ if !other.is_nan() => other,
            (Nans::ByMode, _) => nan,
            (Nans::Skip, _) => nan.quieted(),
        }
    }
}
