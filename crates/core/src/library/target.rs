//! The processor and the wave size.

use std::fmt;
use std::str::FromStr;

use super::error::{Error, ErrorKind};
use crate::isa;

/// A processor, with the settings of its optional features. It parses from and displays as LLVM's target id.
///
/// ```
/// use wavestep_core::{Target, WaveSize};
///
/// let target: Target = "gfx90a:xnack+".parse()?;
/// assert_eq!((target.name(), target.default_wave()), ("gfx90a", WaveSize::Wave64));
/// assert!("sm_90".parse::<Target>().is_err());
/// # Ok::<(), wavestep_core::Error>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Target(pub(super) isa::Target);

impl Target {
    /// The processor's name without features, such as `gfx90a`.
    pub fn name(self) -> &'static str {
        self.0.name()
    }

    /// The wave size that LLVM picks when nothing says otherwise.
    pub fn default_wave(self) -> WaveSize {
        WaveSize::of(self.0.default_wave())
    }

    /// Whether the processor can run waves of this size.
    pub fn supports(self, wave: WaveSize) -> bool {
        self.0.supports(wave.inner())
    }
}

impl FromStr for Target {
    type Err = Error;

    fn from_str(id: &str) -> Result<Self, Error> {
        id.parse().map(Self).map_err(|error| ErrorKind::Target.with(error))
    }
}

impl fmt::Display for Target {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(&self.0.to_string())
    }
}

impl fmt::Debug for Target {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}

/// The number of lanes in a wave.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum WaveSize {
    /// 32 lanes, from gfx10 on.
    Wave32,
    /// 64 lanes, on all but gfx1250.
    Wave64,
}

impl WaveSize {
    /// 32 or 64.
    pub fn lanes(self) -> usize {
        self.inner().lanes()
    }

    pub(super) fn of(wave: isa::WaveSize) -> Self {
        match wave {
            isa::WaveSize::Wave32 => Self::Wave32,
            isa::WaveSize::Wave64 => Self::Wave64,
        }
    }

    pub(super) fn inner(self) -> isa::WaveSize {
        match self {
            Self::Wave32 => isa::WaveSize::Wave32,
            Self::Wave64 => isa::WaveSize::Wave64,
        }
    }
}

/// A silicon revision of gfx1250.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Stepping {
    /// The first, which has the errata.
    A0,
    /// The one that compilers target.
    B0,
}
