//! Processors, their families, and target ids such as `gfx90a:xnack+`.

mod costs;
mod family;
mod features;
mod processor;

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

pub use self::costs::{ComputeUnit, Figure, IssueCycles, LdsBanks};
pub use self::family::Family;
pub use self::features::{Agprs, BufferRules, Capture, Errata, Features, HalfWrite, Hazards, MatrixCore};
pub use self::processor::Processor;

/// A silicon revision of gfx1250.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Stepping {
    /// The first, which has the errata.
    #[serde(alias = "A0")]
    A0,
    /// The one that compilers target.
    #[default]
    #[serde(alias = "B0")]
    B0,
}

/// A processor with the settings of its optional features, written like `gfx90a:sramecc-:xnack+`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Target {
    pub processor: &'static Processor,
    /// `None` means either setting.
    pub xnack: Option<bool>,
    pub sramecc: Option<bool>,
    /// A target id cannot name it: a launch does.
    pub stepping: Stepping,
}

impl Target {
    /// The processor's name without features, such as `gfx90a`.
    pub fn name(self) -> &'static str {
        self.processor.name
    }

    pub fn family(self) -> Family {
        self.processor.family
    }

    #[inline(always)]
    pub fn features(self) -> &'static Features {
        self.family().features()
    }

    /// Whether it has the errata of gfx1250's first stepping.
    pub fn is_a0(self) -> bool {
        self.stepping == Stepping::A0
    }

    /// With SRAM ECC, a load into half a VGPR zeroes the other half.
    pub fn has_sram_ecc(self) -> bool {
        self.sramecc.unwrap_or(self.features().sram_ecc_by_default)
    }

    pub fn generation(self) -> u8 {
        self.family().generation()
    }

    /// The wave size that LLVM picks when nothing says otherwise.
    pub fn default_wave(self) -> WaveSize {
        if self.features().wave32 { WaveSize::Wave32 } else { WaveSize::Wave64 }
    }

    /// Whether the processor can run waves of this size.
    pub fn supports(self, wave: WaveSize) -> bool {
        match wave {
            WaveSize::Wave32 => self.features().wave32,
            WaveSize::Wave64 => self.features().wave64,
        }
    }
}

impl From<&'static Processor> for Target {
    fn from(processor: &'static Processor) -> Self {
        Self { processor, xnack: None, sramecc: None, stepping: Stepping::default() }
    }
}

/// Why a target id was not understood.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TargetError {
    /// No processor has this name.
    #[error("unknown target `{0}`: give an LLVM processor name from gfx700 to gfx1251, such as gfx942 or gfx1100")]
    UnknownProcessor(String),
    /// The processor lacks this feature, or its `+` or `-` is missing.
    #[error(
        "{0} has no setting `{1}`: the settings are xnack+, xnack-, sramecc+ and sramecc-, where the chip has them"
    )]
    UnknownFeature(&'static str, String),
    /// The processor cannot run waves of this size.
    #[error("{0} cannot run wave{1}: leave the wave size out, or pick another target")]
    UnsupportedWave(&'static str, usize),
}

impl FromStr for Target {
    type Err = TargetError;

    fn from_str(id: &str) -> Result<Self, TargetError> {
        let mut parts = id.trim().split(':');
        let name = parts.next().unwrap_or_default();
        let processor = Processor::by_name(name).ok_or_else(|| TargetError::UnknownProcessor(name.into()))?;
        let mut target = Self::from(processor);
        for feature in parts {
            let on = Some(feature.ends_with('+'));
            match feature.to_ascii_lowercase().strip_suffix(['+', '-']) {
                Some("xnack") if processor.supports_xnack => target.xnack = on,
                Some("sramecc") if processor.supports_sramecc => target.sramecc = on,
                _ => return Err(TargetError::UnknownFeature(processor.name, feature.into())),
            }
        }
        Ok(target)
    }
}

impl fmt::Display for Target {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.name())?;
        for (name, setting) in [("sramecc", self.sramecc), ("xnack", self.xnack)] {
            if let Some(on) = setting {
                write!(out, ":{name}{}", if on { '+' } else { '-' })?;
            }
        }
        Ok(())
    }
}

impl TryFrom<String> for Target {
    type Error = TargetError;

    fn try_from(id: String) -> Result<Self, TargetError> {
        id.parse()
    }
}

impl From<Target> for String {
    fn from(target: Target) -> Self {
        target.to_string()
    }
}

/// The number of lanes in a wave. In JSON it is the number 32 or 64.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "usize", into = "usize")]
pub enum WaveSize {
    /// 32 lanes, from gfx10 on.
    Wave32,
    /// 64 lanes, on all but gfx1250.
    Wave64,
}

impl WaveSize {
    /// 32 or 64.
    pub const fn lanes(self) -> usize {
        match self {
            Self::Wave32 => 32,
            Self::Wave64 => 64,
        }
    }
}

impl TryFrom<usize> for WaveSize {
    type Error = String;

    fn try_from(lanes: usize) -> Result<Self, String> {
        match lanes {
            32 => Ok(Self::Wave32),
            64 => Ok(Self::Wave64),
            _ => Err(format!("a wave has 32 or 64 lanes, not {lanes}")),
        }
    }
}

impl From<WaveSize> for usize {
    fn from(wave: WaveSize) -> Self {
        wave.lanes()
    }
}
