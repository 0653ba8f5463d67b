//! Processors, their families, and target ids such as `gfx90a:xnack+`.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// Processors that behave alike. The order is by generation, and by age within one, so `family >= Family::Gfx11` reads
/// as "from gfx11 on". The CDNA families lie between `Gfx9` and `Gfx101`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Family {
    Gfx7,
    Gfx8,
    Gfx9,
    Gfx908,
    Gfx90a,
    Gfx942,
    Gfx950,
    Gfx101,
    Gfx103,
    Gfx11,
    Gfx115,
    Gfx12,
    Gfx1250,
}

impl Family {
    /// The major version, 7 to 12.
    pub const fn generation(self) -> u8 {
        match self {
            Self::Gfx7 => 7,
            Self::Gfx8 => 8,
            Self::Gfx9 | Self::Gfx908 | Self::Gfx90a | Self::Gfx942 | Self::Gfx950 => 9,
            Self::Gfx101 | Self::Gfx103 => 10,
            Self::Gfx11 | Self::Gfx115 => 11,
            Self::Gfx12 | Self::Gfx1250 => 12,
        }
    }

    pub const fn has_agprs(self) -> bool {
        matches!(self, Self::Gfx908 | Self::Gfx90a | Self::Gfx942 | Self::Gfx950)
    }

    /// How many SGPRs an instruction can name.
    pub const fn sgprs(self) -> u16 {
        match self.generation() {
            7 => 104,
            8 | 9 => 102,
            _ => 106,
        }
    }

    /// How many VGPRs a wave can have. Those past v255 are reached through `s_set_vgpr_msb`.
    pub const fn vgprs(self) -> u16 {
        if matches!(self, Self::Gfx1250) { 1024 } else { 256 }
    }
}

/// One processor name of LLVM 22.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Processor {
    pub name: &'static str,
    pub family: Family,
    /// `EF_AMDGPU_MACH` in a code object's flags.
    pub elf_machine: u8,
    /// Major, minor and stepping, as the `.amdgcn.gfx_generation_*` symbols give them.
    pub version: [u8; 3],
    pub supports_xnack: bool,
    pub supports_sramecc: bool,
}

const NEITHER: (bool, bool) = (false, false);
const XNACK: (bool, bool) = (true, false);
const BOTH: (bool, bool) = (true, true);

const fn processor(name: &'static str, family: Family, machine: u8, version: [u8; 3], has: (bool, bool)) -> Processor {
    Processor { name, family, elf_machine: machine, version, supports_xnack: has.0, supports_sramecc: has.1 }
}

static PROCESSORS: [Processor; Processor::COUNT] = [
    processor("gfx700", Family::Gfx7, 0x22, [7, 0, 0], NEITHER),
    processor("gfx701", Family::Gfx7, 0x23, [7, 0, 1], NEITHER),
    processor("gfx702", Family::Gfx7, 0x24, [7, 0, 2], NEITHER),
    processor("gfx703", Family::Gfx7, 0x25, [7, 0, 3], NEITHER),
    processor("gfx704", Family::Gfx7, 0x26, [7, 0, 4], NEITHER),
    processor("gfx705", Family::Gfx7, 0x3b, [7, 0, 5], NEITHER),
    processor("gfx801", Family::Gfx8, 0x28, [8, 0, 1], XNACK),
    processor("gfx802", Family::Gfx8, 0x29, [8, 0, 2], NEITHER),
    processor("gfx803", Family::Gfx8, 0x2a, [8, 0, 3], NEITHER),
    processor("gfx805", Family::Gfx8, 0x3c, [8, 0, 5], NEITHER),
    processor("gfx810", Family::Gfx8, 0x2b, [8, 1, 0], XNACK),
    processor("gfx9-generic", Family::Gfx9, 0x51, [9, 0, 0], XNACK),
    processor("gfx900", Family::Gfx9, 0x2c, [9, 0, 0], XNACK),
    processor("gfx902", Family::Gfx9, 0x2d, [9, 0, 2], XNACK),
    processor("gfx904", Family::Gfx9, 0x2e, [9, 0, 4], XNACK),
    processor("gfx909", Family::Gfx9, 0x31, [9, 0, 9], XNACK),
    processor("gfx90c", Family::Gfx9, 0x32, [9, 0, 12], XNACK),
    processor("gfx906", Family::Gfx9, 0x2f, [9, 0, 6], BOTH),
    processor("gfx908", Family::Gfx908, 0x30, [9, 0, 8], BOTH),
    processor("gfx90a", Family::Gfx90a, 0x3f, [9, 0, 10], BOTH),
    processor("gfx9-4-generic", Family::Gfx942, 0x5f, [9, 4, 0], BOTH),
    processor("gfx942", Family::Gfx942, 0x4c, [9, 4, 2], BOTH),
    processor("gfx950", Family::Gfx950, 0x4f, [9, 5, 0], BOTH),
    processor("gfx10-1-generic", Family::Gfx101, 0x52, [10, 1, 0], XNACK),
    processor("gfx1010", Family::Gfx101, 0x33, [10, 1, 0], XNACK),
    processor("gfx1011", Family::Gfx101, 0x34, [10, 1, 1], XNACK),
    processor("gfx1012", Family::Gfx101, 0x35, [10, 1, 2], XNACK),
    processor("gfx1013", Family::Gfx101, 0x42, [10, 1, 3], XNACK),
    processor("gfx10-3-generic", Family::Gfx103, 0x53, [10, 3, 0], NEITHER),
    processor("gfx1030", Family::Gfx103, 0x36, [10, 3, 0], NEITHER),
    processor("gfx1031", Family::Gfx103, 0x37, [10, 3, 1], NEITHER),
    processor("gfx1032", Family::Gfx103, 0x38, [10, 3, 2], NEITHER),
    processor("gfx1033", Family::Gfx103, 0x39, [10, 3, 3], NEITHER),
    processor("gfx1034", Family::Gfx103, 0x3e, [10, 3, 4], NEITHER),
    processor("gfx1035", Family::Gfx103, 0x3d, [10, 3, 5], NEITHER),
    processor("gfx1036", Family::Gfx103, 0x45, [10, 3, 6], NEITHER),
    processor("gfx11-generic", Family::Gfx11, 0x54, [11, 0, 3], NEITHER),
    processor("gfx1100", Family::Gfx11, 0x41, [11, 0, 0], NEITHER),
    processor("gfx1101", Family::Gfx11, 0x46, [11, 0, 1], NEITHER),
    processor("gfx1102", Family::Gfx11, 0x47, [11, 0, 2], NEITHER),
    processor("gfx1103", Family::Gfx11, 0x44, [11, 0, 3], NEITHER),
    processor("gfx1150", Family::Gfx115, 0x43, [11, 5, 0], NEITHER),
    processor("gfx1151", Family::Gfx115, 0x4a, [11, 5, 1], NEITHER),
    processor("gfx1152", Family::Gfx115, 0x55, [11, 5, 2], NEITHER),
    processor("gfx1153", Family::Gfx115, 0x58, [11, 5, 3], NEITHER),
    processor("gfx12-generic", Family::Gfx12, 0x59, [12, 0, 0], NEITHER),
    processor("gfx1200", Family::Gfx12, 0x48, [12, 0, 0], NEITHER),
    processor("gfx1201", Family::Gfx12, 0x4e, [12, 0, 1], NEITHER),
    processor("gfx1250", Family::Gfx1250, 0x49, [12, 5, 0], BOTH),
    processor("gfx1251", Family::Gfx1250, 0x5a, [12, 5, 1], BOTH),
];

/// Product names that LLVM accepts for the oldest processors.
const CODE_NAMES: [(&str, &str); 13] = [
    ("kaveri", "gfx700"),
    ("hawaii", "gfx701"),
    ("kabini", "gfx703"),
    ("mullins", "gfx703"),
    ("bonaire", "gfx704"),
    ("carrizo", "gfx801"),
    ("iceland", "gfx802"),
    ("tonga", "gfx802"),
    ("fiji", "gfx803"),
    ("polaris10", "gfx803"),
    ("polaris11", "gfx803"),
    ("tongapro", "gfx805"),
    ("stoney", "gfx810"),
];

impl Processor {
    pub const COUNT: usize = 50;

    /// Its place in [`Processor::all`].
    pub fn index(&self) -> usize {
        PROCESSORS.iter().position(|other| std::ptr::eq(self, other)).unwrap_or_default()
    }

    pub fn all() -> &'static [Processor] {
        &PROCESSORS
    }

    pub fn by_name(name: &str) -> Option<&'static Processor> {
        let name = CODE_NAMES.iter().find(|(code, _)| code.eq_ignore_ascii_case(name)).map_or(name, |(_, gfx)| gfx);
        PROCESSORS.iter().find(|processor| processor.name.eq_ignore_ascii_case(name))
    }

    pub fn by_elf_machine(machine: u8) -> Option<&'static Processor> {
        PROCESSORS.iter().find(|processor| processor.elf_machine == machine)
    }

    pub fn is_generic(&self) -> bool {
        self.name.ends_with("-generic")
    }
}

/// A processor with the settings of its optional features, written like `gfx90a:sramecc-:xnack+`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Target {
    pub processor: &'static Processor,
    /// `None` means either setting.
    pub xnack: Option<bool>,
    pub sramecc: Option<bool>,
}

impl Target {
    /// The processor's name without features, such as `gfx90a`.
    pub fn name(self) -> &'static str {
        self.processor.name
    }

    pub fn family(self) -> Family {
        self.processor.family
    }

    pub fn generation(self) -> u8 {
        self.family().generation()
    }

    /// The wave size that LLVM picks when nothing says otherwise.
    pub fn default_wave(self) -> WaveSize {
        if self.generation() >= 10 { WaveSize::Wave32 } else { WaveSize::Wave64 }
    }

    /// Whether the processor can run waves of this size.
    pub fn supports(self, wave: WaveSize) -> bool {
        wave == self.default_wave() || (self.generation() >= 10 && self.family() != Family::Gfx1250)
    }
}

impl From<&'static Processor> for Target {
    fn from(processor: &'static Processor) -> Self {
        Self { processor, xnack: None, sramecc: None }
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
